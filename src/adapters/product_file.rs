//! The shop as a product file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use async_trait::async_trait;
use chrono::Utc;
use faden_actors::ports::shop::{
    Audit, Goods, LineTarget, Order, Page, Promotion, Shop, ShopError, Shopper, ShopperContext,
};
use faden_actors::queue::Intake;
use faden_bdi::belief::product::Product;
use faden_bdi::belief::quotes::Quote;
use faden_bdi::cart::Cart;
use faden_bdi::delivery::Delivery;
use faden_bdi::id::{IntentionId, Source};
use faden_bdi::order::Orders;
use faden_bdi::time::Time;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryFutureExt};
use itertools::Itertools;
use parking_lot::Mutex;

use crate::import::catalog::{self, Catalog, Defaults};

const PRODUCTS_A_PAGE: usize = 2000;
const PROBLEMS_LOGGED: usize = 100;
const LOOK_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub enum ProductFile {
    At(PathBuf),
    BuiltIn(&'static [u8]),
}

pub struct FileShop {
    file: ProductFile,
    defaults: Defaults,
    /// Read at the start, so that a bad file stops it, and kept for the first sync.
    unlisted: Mutex<Option<Vec<Page>>>,
    /// When a sale price next begins or ends.
    changes_at: Mutex<Option<Time>>,
}

impl FileShop {
    pub fn open(file: ProductFile, defaults: Defaults) -> anyhow::Result<Self> {
        let (pages, changes_at) = read(&file, &defaults).context("shop.catalog")?;
        Ok(Self { file, defaults, unlisted: Mutex::new(Some(pages)), changes_at: Mutex::new(changes_at) })
    }

    /// Has the file read again when it has changed and then stayed the same for a moment, or a sale price is due.
    pub async fn watch(self: Arc<Self>, intake: Arc<dyn Intake>) {
        let ProductFile::At(path) = &self.file else { return };
        let (mut announced, mut latest) = (modified(path), modified(path));
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let is_at_rest = std::mem::replace(&mut latest, modified(path)) == latest;
            let is_due = |at: &mut Time| *at <= Utc::now();
            if latest != announced || self.changes_at.lock().as_mut().is_some_and(is_due) {
                self.unlisted.lock().take();
                let due = self.changes_at.lock().take_if(is_due);
                if is_at_rest && intake.shop_changed().await.is_ok() {
                    announced = latest;
                } else if due.is_some() {
                    *self.changes_at.lock() = due;
                }
            }
        }
    }
}

fn unavailable(error: impl ToString) -> ShopError {
    ShopError::Unavailable(error.to_string())
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

fn read(file: &ProductFile, defaults: &Defaults) -> anyhow::Result<(Vec<Page>, Option<Time>)> {
    let (Catalog { sheets, problems, changes_at }, saved_at) = match file {
        ProductFile::At(path) => (catalog::read(path, defaults)?, modified(path).map(Time::from)),
        ProductFile::BuiltIn(bytes) => (catalog::parse(bytes, defaults)?, None),
    };
    for problem in problems.iter().take(PROBLEMS_LOGGED) {
        tracing::warn!("product file, line {}: {}", problem.line, problem.message);
    }
    if problems.len() > PROBLEMS_LOGGED {
        tracing::warn!("product file: {} more problems", problems.len() - PROBLEMS_LOGGED);
    }
    let observed_at = saved_at.into_iter().fold(Utc::now(), Time::min);
    let expected = Some(sheets.iter().map(|sheet| sheet.variants.len()).sum());
    let pages = sheets.into_iter().chunks(PRODUCTS_A_PAGE);
    let pages =
        pages.into_iter().map(|sheets| Page { sheets: sheets.collect(), gone: Vec::new(), observed_at, expected });
    Ok((pages.collect(), changes_at))
}

#[async_trait]
impl Shop for FileShop {
    fn source(&self) -> Source {
        "catalog".into()
    }

    fn reconcile_every(&self) -> Option<Duration> {
        None
    }

    fn catalogue(&self) -> BoxStream<'_, Result<Page, ShopError>> {
        let (file, defaults, unlisted) = (self.file.clone(), self.defaults, self.unlisted.lock().take());
        let pages = async move {
            let pages = match unlisted {
                Some(pages) => pages,
                None => {
                    let read =
                        tokio::task::spawn_blocking(move || read(&file, &defaults)).await.map_err(unavailable)?;
                    let (pages, changes_at) = read.map_err(|error| unavailable(format!("{error:#}")))?;
                    *self.changes_at.lock() = changes_at;
                    pages
                }
            };
            Ok(stream::iter(pages).map(Ok))
        };
        pages.try_flatten_stream().boxed()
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

    async fn quote(&self, _: &Shopper, _: &[Arc<Product>]) -> Result<Vec<Quote>, ShopError> {
        Ok(Vec::new())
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
