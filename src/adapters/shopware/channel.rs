//! The storefront that faden serves: its key, languages, currency and domains.

use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwapOption;
use faden_actors::ports::shop::ShopError;
use faden_actors::ports::store::{StoreError, Vault};
use faden_bdi::money::Currency;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::admin::Admin;
use super::row::Name;

const STOREFRONT_TYPE: &str = "8a243080f92e4c719546314b577cf82b";
/// Its id is the same in every shop.
const SYSTEM_LANGUAGE: &str = "2fbb5fe2e29a4d70aa5854ce7ce3e20b";
/// The name carries the format. An entry that cannot be read is simply fetched again.
const ENTRY: &str = "shopware-channel-1";
const REFRESH_EVERY: Duration = Duration::from_secs(120);
const REFRESH_WHILE_UNKNOWN: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Channel {
    pub id: String,
    pub translated: Name,
    pub active: bool,
    pub maintenance: bool,
    /// Public by design: every headless storefront ships it to browsers.
    pub access_key: String,
    pub language_id: String,
    pub currency: ShopCurrency,
    navigation_category_id: Option<String>,
    footer_category_id: Option<String>,
    service_category_id: Option<String>,
    domains: Vec<Domain>,
    languages: Vec<Language>,
    /// The domains of the shop's other storefronts.
    #[serde(default)]
    pub elsewhere: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ShopCurrency {
    pub id: String,
    pub iso_code: Currency,
    /// Units of this currency per unit of the shop's default one.
    pub factor: Decimal,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Domain {
    url: String,
    language_id: String,
    currency_id: String,
}

#[derive(Serialize, Deserialize)]
struct Language {
    id: String,
    locale: Option<Locale>,
}

#[derive(Serialize, Deserialize)]
struct Locale {
    code: String,
}

impl Channel {
    pub fn has_root(&self, category: &str) -> bool {
        let roots = [&self.navigation_category_id, &self.footer_category_id, &self.service_category_id];
        roots.into_iter().flatten().any(|root| root == category)
    }

    pub fn urls(&self) -> impl Iterator<Item = Url> {
        self.domains.iter().filter_map(|domain| Url::parse(&domain.url).ok())
    }

    /// The domain with the channel's own language and currency, or the nearest to that.
    pub fn home(&self) -> Option<&str> {
        let best = self.domains.iter().min_by_key(|domain| {
            let is_foreign = (domain.language_id != self.language_id, domain.currency_id != self.currency.id);
            (is_foreign, !domain.url.starts_with("https:"), domain.url.len(), &domain.url)
        });
        best.map(|domain| domain.url.trim_end_matches('/'))
    }

    /// Code, such as `en`, and id of each language.
    fn coded_languages(&self) -> impl Iterator<Item = (&str, &str)> {
        let languages = self.languages.iter();
        languages.filter_map(|language| Some((language.locale.as_ref()?.code.split('-').next()?, language.id.as_str())))
    }

    /// The id of its language, unless the Admin API answers in that by itself.
    pub fn foreign_language(&self) -> Option<&str> {
        Some(self.language_id.as_str()).filter(|id| *id != SYSTEM_LANGUAGE)
    }

    pub fn language(&self) -> Option<&str> {
        self.coded_languages().find(|(_, id)| *id == self.language_id).map(|(code, _)| code)
    }

    /// Code and id of each language besides the channel's own. Regional forms count as one.
    pub fn other_languages(&self) -> Vec<(&str, &str)> {
        let (mut languages, own) = (self.coded_languages().collect::<Vec<_>>(), self.language());
        languages.retain(|(code, _)| Some(*code) != own);
        languages.sort_unstable();
        languages.dedup_by_key(|(code, _)| *code);
        languages
    }
}

pub(super) struct Channels {
    wanted: Option<String>,
    admin: Arc<Admin>,
    /// Holds a copy, so that a restart serves shoppers while the Admin API is down.
    vault: Arc<dyn Vault>,
    known: ArcSwapOption<Channel>,
}

impl Channels {
    pub fn new(wanted: Option<String>, admin: Arc<Admin>, vault: Arc<dyn Vault>) -> Self {
        let wanted = wanted.map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty());
        Self { wanted, admin, vault, known: ArcSwapOption::empty() }
    }

    pub fn known(&self) -> Option<Arc<Channel>> {
        self.known.load_full()
    }

    pub async fn current(&self) -> Result<Arc<Channel>, ShopError> {
        if self.known().is_none() {
            self.restore().await;
        }
        match self.known() {
            Some(channel) => Ok(channel),
            None => self.refresh().await,
        }
    }

    pub async fn refresh(&self) -> Result<Arc<Channel>, ShopError> {
        let criteria = json!({
            "filter": [{"type": "equals", "field": "typeId", "value": STOREFRONT_TYPE}],
            "associations": {"domains": {}, "currency": {}, "languages": {"associations": {"locale": {}}}},
            "includes": {
                "sales_channel": [
                    "id", "translated", "active", "maintenance", "accessKey", "languageId", "navigationCategoryId",
                    "footerCategoryId", "serviceCategoryId", "currency", "domains", "languages",
                ],
                "currency": ["id", "isoCode", "factor"],
                "sales_channel_domain": ["url", "languageId", "currencyId"],
                "language": ["id", "locale"],
                "locale": ["code"],
            },
        });
        if self.known().is_none() {
            self.restore().await;
        }
        let channel = Arc::new(self.choose(self.admin.search("sales-channel", &criteria).await?)?);
        self.known.store(Some(channel.clone()));
        if let Err(error) = self.keep(&channel).await {
            tracing::warn!(%error, "the sales channel is not stored");
        }
        Ok(channel)
    }

    pub async fn watch(&self) {
        loop {
            // The reconciliation meets the same error, and reports it.
            if let Err(error) = self.refresh().await {
                tracing::debug!(%error, "the sales channel was not read");
            }
            tokio::time::sleep(if self.known().is_some() { REFRESH_EVERY } else { REFRESH_WHILE_UNKNOWN }).await;
        }
    }

    fn is_wanted(&self, channel: &Channel) -> bool {
        self.wanted
            .as_ref()
            .is_none_or(|wanted| channel.id == *wanted || channel.translated.text().to_lowercase() == *wanted)
    }

    fn choose(&self, mut channels: Vec<Channel>) -> Result<Channel, ShopError> {
        let all: Vec<_> =
            channels.iter().map(|channel| format!("{:?} ({})", channel.translated.text(), channel.id)).collect();
        let mut elsewhere: Vec<_> = channels.iter().flat_map(Channel::urls).collect();
        // A storefront that is added later, or one that is renamed, must not end the service of this one.
        match self.known().filter(|known| channels.iter().any(|channel| channel.id == known.id)) {
            Some(known) => channels.retain(|channel| channel.id == known.id),
            None => channels.retain(|channel| self.is_wanted(channel)),
        }
        if channels.len() > 1 {
            channels.retain(|channel| channel.active);
        }
        match <[Channel; 1]>::try_from(channels) {
            Ok([channel]) => {
                elsewhere.retain(|url| channel.urls().all(|own| own != *url));
                Ok(Channel { elsewhere: elsewhere.iter().map(|url| super::base(url).to_owned()).collect(), ..channel })
            }
            Err(_) if all.is_empty() => {
                Err(ShopError::NotConnected("it has no sales channel of the type Storefront".into()))
            }
            Err(_) => Err(ShopError::NotConnected(format!("set shopware.sales_channel to one of {}", all.join(", ")))),
        }
    }

    async fn restore(&self) {
        let stored = self.vault.read(ENTRY).await.ok().flatten();
        let channel = stored.and_then(|stored| serde_json::from_slice(&stored).ok());
        let channel = channel.filter(|channel| self.is_wanted(channel)).map(Arc::new);
        self.known.rcu(|known| known.clone().or_else(|| channel.clone()));
    }

    async fn keep(&self, channel: &Channel) -> Result<(), StoreError> {
        let (stored, fresh) = (self.vault.read(ENTRY).await?, serde_json::to_vec(channel).ok());
        if stored != fresh {
            self.vault.replace(ENTRY, stored.as_deref(), fresh.as_deref()).await?;
        }
        Ok(())
    }
}
