//! The shop as a product file.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use async_trait::async_trait;
use chrono::Utc;
use faden_actors::ports::shop::{
    Audit, Goods, LineTarget, Order, Page, Promotion, Shop, ShopError, Shopper, ShopperContext,
};
use faden_actors::queue::Intake;
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::belief::quotes::Quoted;
use faden_bdi::cart::Cart;
use faden_bdi::delivery::Delivery;
use faden_bdi::id::{IntentionId, Source};
use faden_bdi::order::Orders;
use faden_bdi::time::Time;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use crate::import::catalog::file::{Contents, ProductFile};
use crate::import::catalog::{Catalog, Defaults};

const PROBLEMS_LOGGED: usize = 100;
const LOOK_EVERY: Duration = Duration::from_secs(1);

pub struct FileShop {
    file: ProductFile,
    defaults: Defaults,
    /// For a URL.
    fetch_every: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Read at the start, so that a bad file stops it, and kept for the first sync.
    unlisted: Option<Page>,
    /// When a sale price next begins or ends.
    changes_at: Option<Time>,
    /// The digest of the latest contents, and their time.
    version: Option<(String, Time)>,
}

impl FileShop {
    /// A URL is not asked yet.
    pub fn open(file: ProductFile, defaults: Defaults, fetch_every: Duration) -> anyhow::Result<Self> {
        let shop = Self { file, defaults, fetch_every, state: Mutex::default() };
        if let Some(contents) = shop.file.load_local() {
            let read = contents.and_then(|it| Ok((shop.note(&it), shop.file.parse(&it, &defaults)?)));
            let (saved_at, catalog) = read.context("shop.catalog")?;
            let page = shop.page(catalog, saved_at);
            shop.state.lock().unlisted = Some(page);
        }
        Ok(shop)
    }

    /// Has the file read again when it has changed and then stayed the same for a moment, or a sale price is due.
    pub async fn watch(self: Arc<Self>, intake: Arc<dyn Intake>) {
        let modified = || self.file.path().and_then(modified);
        let (mut announced, mut latest) = (modified(), modified());
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let is_at_rest = std::mem::replace(&mut latest, modified()) == latest;
            let due = self.state.lock().changes_at.filter(|at| *at <= Utc::now());
            if latest != announced || due.is_some() {
                self.state.lock().unlisted = None;
                if is_at_rest && intake.shop_changed().await.is_ok() {
                    self.state.lock().changes_at.take_if(|at| Some(*at) == due);
                    // Only the leader reads it, and the others compare theirs with that.
                    if std::mem::replace(&mut announced, latest) != latest {
                        self.file.load().await.inspect(|contents| _ = self.note(contents)).ok();
                    }
                }
            }
        }
    }

    /// Returns since when the file has these contents. Without a date, that is their first sight.
    fn note(&self, Contents { digest, saved_at, .. }: &Contents) -> Time {
        let version = &mut self.state.lock().version;
        let first_seen = version.take().filter(|(known, _)| known == digest).map(|(_, at)| at);
        version.insert((digest.clone(), saved_at.or(first_seen).into_iter().fold(Utc::now(), Time::min))).1
    }

    fn page(&self, Catalog { sheets, problems, changes_at, end, .. }: Catalog, observed_at: Time) -> Page {
        for problem in problems.iter().take(PROBLEMS_LOGGED) {
            tracing::warn!("product file, line {}: {}", problem.line, problem.message);
        }
        if problems.len() > PROBLEMS_LOGGED {
            tracing::warn!("product file: {} more problems", problems.len() - PROBLEMS_LOGGED);
        }
        self.state.lock().changes_at = changes_at;
        Page { sheets, gone: Vec::new(), observed_at, expected: None, file_end: Some(end) }
    }

    async fn read(&self) -> anyhow::Result<Page> {
        if let Some(page) = self.state.lock().unlisted.take() {
            return Ok(page);
        }
        let (contents, file, defaults) = (self.file.load().await?, self.file.clone(), self.defaults);
        let saved_at = self.note(&contents);
        Ok(self.page(spawn_blocking(move || file.parse(&contents, &defaults)).await??, saved_at))
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

#[async_trait]
impl Shop for FileShop {
    fn source(&self) -> Source {
        "catalog".into()
    }

    fn reconcile_every(&self) -> Option<Duration> {
        matches!(self.file, ProductFile::Url(_)).then_some(self.fetch_every)
    }

    fn file_digest(&self) -> Option<String> {
        let Defaults { currency, vat_percent } = self.defaults;
        let of_contents = || self.state.lock().version.as_ref().map(|(digest, _)| digest.clone());
        let digest = self.file.url_digest().or_else(of_contents)?;
        Some(format!("{digest} {currency} {}", vat_percent.normalize()))
    }

    fn catalogue(&self) -> BoxStream<'_, Result<Page, ShopError>> {
        self.read().map(|read| read.map_err(|it| ShopError::Unavailable(format!("{it:#}")))).into_stream().boxed()
    }

    async fn products(&self, _: &[String]) -> Result<Page, ShopError> {
        Err(ShopError::Refused("a product file is only read whole".to_owned()))
    }

    async fn order(&self, _: &str) -> Result<Option<Order>, ShopError> {
        Ok(None)
    }

    async fn audit(&self, _: &[Promotion], _: Time) -> Result<Audit, ShopError> {
        Ok(Audit::default())
    }

    fn has_carts(&self) -> bool {
        false
    }

    async fn shopper_context(&self, _: &Shopper) -> Result<ShopperContext, ShopError> {
        Ok(ShopperContext::default())
    }

    async fn quote(&self, _: &Shopper, _: &[&Variant]) -> Result<Quoted, ShopError> {
        Ok(Quoted::default())
    }

    async fn cross_sellings(&self, _: &Shopper, _: &Product) -> Result<Vec<String>, ShopError> {
        Ok(Vec::new())
    }

    async fn deliveries(&self, _: &Shopper, _: Goods<'_>) -> Result<Vec<Delivery>, ShopError> {
        Ok(Vec::new())
    }

    async fn own_orders(&self, _: &Shopper, _: Option<&str>) -> Result<Orders, ShopError> {
        Ok(Orders::Unavailable)
    }

    async fn set_line(&self, _: &Shopper, _: &LineTarget) -> Result<Cart, ShopError> {
        Err(ShopError::Refused("a product file has no carts".to_owned()))
    }

    // A file has no checkout: a discount exists as its intention, which the chat mentions and the API lists.
    async fn start_promotion(&self, _: &Promotion) -> Result<Audit, ShopError> {
        Ok(Audit::default())
    }

    async fn end_promotion(&self, _: &IntentionId) -> Result<(), ShopError> {
        Ok(())
    }
}
