//! The shop as a product file, with each session's cart kept in the store.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use async_trait::async_trait;
use chrono::Utc;
use faden_actors::queue::Intake;
use faden_actors::shop::{Audit, Claim, LineTarget, Order, Page, Promotion, Shop, ShopError, Shopper, Visit};
use faden_actors::store::record::{decode_some, encode};
use faden_actors::store::{Bytes, Guard, Store, Transaction, Write, keys};
use faden_bdi::belief::product::Product;
use faden_bdi::belief::quotes::Quote;
use faden_bdi::belief::session::Cart;
use faden_bdi::id::{IntentionId, SessionId, Sku, Source};
use faden_bdi::time::Time;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryFutureExt};
use itertools::Itertools;
use parking_lot::Mutex;

use crate::files::catalog::{self, Catalog, Defaults};

const PRODUCTS_A_PAGE: usize = 2000;
const PROBLEMS_LOGGED: usize = 100;
const LOOK_EVERY: Duration = Duration::from_secs(1);
const CART_ATTEMPTS: usize = 8;

#[derive(Clone, Debug)]
pub enum ProductFile {
    At(PathBuf),
    BuiltIn(&'static [u8]),
}

pub struct FileShop {
    file: ProductFile,
    defaults: Defaults,
    store: Arc<dyn Store>,
    /// Read at the start, so that a bad file stops it, and kept for the first sync.
    unlisted: Mutex<Option<Vec<Page>>>,
    /// When a sale price next begins or ends.
    changes_at: Mutex<Option<Time>>,
}

impl FileShop {
    pub fn open(file: ProductFile, defaults: Defaults, store: Arc<dyn Store>) -> anyhow::Result<Self> {
        let (pages, changes_at) = read(&file, &defaults).context("shop.catalog")?;
        Ok(Self { file, defaults, store, unlisted: Mutex::new(Some(pages)), changes_at: Mutex::new(changes_at) })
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

    /// `stored` is a guess at the cart's record. A wrong one costs a second attempt.
    async fn set_lines(
        &self,
        session: &SessionId,
        mut stored: Option<Bytes>,
        lines: &[(Sku, u32)],
        claim: Option<&Claim>,
    ) -> Result<Cart, ShopError> {
        let key = keys::session(session);
        for _ in 0..CART_ATTEMPTS {
            let mut cart = cart_in(stored.as_ref())?;
            claim.map(Claim::check).transpose()?;
            lines.iter().for_each(|(sku, quantity)| cart.set(sku, *quantity));
            // A cart must not outlive a session that has just been erased.
            let is_alive = Guard::Exists { key: key.clone(), field: keys::VERSION.to_owned() };
            let guards = vec![is_alive, Guard::holds(&key, keys::CART, stored.as_deref())];
            let writes = vec![Write::set(&key, keys::CART, encode(&cart))];
            if self.store.commit(Transaction { guards, writes }).await.map_err(unavailable)?.is_done() {
                return Ok(cart);
            }
            stored = self.store.field(&key, keys::CART).await.map_err(unavailable)?;
        }
        Err(ShopError::Refused("the session is gone".to_owned()))
    }
}

fn cart_in(stored: Option<&Bytes>) -> Result<Cart, ShopError> {
    Ok(decode_some(stored).map_err(unavailable)?.unwrap_or_default())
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

    async fn visit(&self, shopper: &Shopper) -> Result<Visit, ShopError> {
        Ok(Visit { cart: cart_in(shopper.kept_cart.as_ref())?, ..Visit::default() })
    }

    async fn quote(&self, _: &Shopper, _: &[Arc<Product>]) -> Result<Vec<Quote>, ShopError> {
        Ok(Vec::new())
    }

    async fn set_line(&self, shopper: &Shopper, line: &LineTarget) -> Result<Cart, ShopError> {
        let lines = [(line.sku.clone(), line.quantity)];
        self.set_lines(&shopper.session, shopper.kept_cart.clone(), &lines, Some(&line.claim)).await
    }

    async fn after_order(&self, session: &SessionId, lines: &[(Sku, u32)]) -> Result<(), ShopError> {
        self.set_lines(session, None, lines, None).await.map(drop)
    }

    // A file has no checkout: a discount exists as its intention, which the chat mentions and the API lists.
    async fn start_promotion(&self, _: &Promotion) -> Result<Audit, ShopError> {
        Ok(Audit::default())
    }

    async fn end_promotion(&self, _: &IntentionId) -> Result<(), ShopError> {
        Ok(())
    }
}
