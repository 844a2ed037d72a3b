//! From settings to the parts of an agent.

use std::sync::Arc;

use anyhow::{Context, bail};
use faden_actors::Dependencies;
use faden_actors::llm::Models;
use faden_actors::ports::shop::Shop;
use faden_actors::ports::store::Store;
use faden_actors::queue::Queue;
use faden_text::language::Languages;

use crate::adapters::index::SearchIndex;
use crate::adapters::models;
use crate::adapters::product_file::FileShop;
use crate::adapters::shopware::Shopware;
use crate::import::catalog::file::ProductFile;
use crate::import::faq;
use crate::settings::Settings;

#[derive(Clone)]
pub enum AnyShop {
    File(Arc<FileShop>),
    Shopware(Arc<Shopware>),
}

impl AnyShop {
    /// The shop that the settings name. A product file is read at once; Shopware is not asked yet.
    pub fn open(settings: &Settings, store: &Arc<dyn Store>) -> anyhow::Result<Self> {
        match (&settings.shop.catalog, &settings.shopware.url) {
            (Some(path), None) => Self::of_file(ProductFile::named(path), settings),
            (None, Some(_)) => {
                let queue = Arc::new(Queue::new(store.clone(), settings.limits.queue_length.get()));
                let shopware =
                    Shopware::new(settings.shopware.clone(), public_url(settings)?, Arc::new(store.clone()), queue)?;
                Ok(Self::Shopware(Arc::new(shopware)))
            }
            (Some(_), Some(_)) => bail!("shop.catalog and shopware.url are both set: keep one"),
            (None, None) => {
                bail!("there is no shop: set shop.catalog to a product file, or shopware.url, or try `faden demo`")
            }
        }
    }

    pub fn of_file(file: ProductFile, settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self::File(Arc::new(FileShop::open(file, settings.shop.defaults(), settings.shop.fetch_every)?)))
    }

    pub fn as_shop(&self) -> Arc<dyn Shop> {
        match self {
            Self::File(shop) => shop.clone(),
            Self::Shopware(shop) => shop.clone(),
        }
    }

    pub fn shopware(&self) -> Option<Arc<Shopware>> {
        match self {
            Self::Shopware(shopware) => Some(shopware.clone()),
            Self::File(_) => None,
        }
    }
}

pub fn public_url(settings: &Settings) -> anyhow::Result<url::Url> {
    settings.http.public_url.clone().context("http.public_url is not set: say where the shop and browsers reach faden")
}

pub fn dependencies(settings: &Settings, store: Arc<dyn Store>, shop: &AnyShop) -> anyhow::Result<Dependencies> {
    let languages =
        Arc::new(Languages::load(settings.shop.languages.as_deref(), settings.shop.address).context("shop.languages")?);
    let words =
        Arc::new(SearchIndex::new(languages.clone(), settings.shop.language.as_deref(), &settings.search.synonyms)?);
    let (index, embeddings) = models::with_embeddings(words, &settings.embeddings)?;
    Ok(Dependencies {
        store,
        shop: shop.as_shop(),
        index,
        models: Models { language: models::language_model(&settings.model, settings.shop.address)?, embeddings },
        languages,
        faq: settings.shop.faq.as_ref().map(faq::read).transpose().context("shop.faq")?.unwrap_or_default(),
        policy: settings.policy(),
        tuning: settings.tuning(),
        probe: None,
    })
}
