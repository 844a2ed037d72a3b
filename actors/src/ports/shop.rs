//! What the actors need from a shop.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::belief::quotes::{Displacement, Quoted, Subscription};
use faden_bdi::cart::Cart;
use faden_bdi::delivery::Delivery;
use faden_bdi::id::{CustomerId, IntentionId, SessionId, Sku, Source};
use faden_bdi::money::Currency;
use faden_bdi::order::Orders;
use faden_bdi::percept::ProductSheet;
use faden_bdi::policy::Audience;
use faden_bdi::time::Time;
use futures_util::stream::BoxStream;
use parking_lot::Mutex;
use rust_decimal::Decimal;
use secrecy::SecretString;
use serde::Deserialize;
use utoipa::ToSchema;

/// No message in here may hold a credential: they reach the log.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ShopError {
    /// Nothing can be read until the merchant has done something, such as installing the app.
    #[error("the shop is not connected: {0}")]
    NotConnected(String),
    #[error("the shop is unavailable: {0}")]
    Unavailable(String),
    /// Asking again in the same way will not help.
    #[error("the shop refused: {0}")]
    Refused(String),
}

/// One shopper, for one turn.
#[derive(Clone, Debug)]
pub struct Shopper {
    pub session: SessionId,
    pub pass: Option<Pass>,
}

/// The browser's key to its cart. It cannot be serialised, so it cannot be stored.
#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct Pass {
    #[schema(value_type = String)]
    pub token: SecretString,
    pub language_id: Option<String>,
    pub currency_id: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct ShopperContext {
    pub cart: Cart,
    pub identity: Identity,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Identity {
    /// This shop has no say in who a shopper is.
    #[default]
    Unknown,
    Anonymous,
    /// Proven by the shop.
    Customer(CustomerId),
}

/// What a question about shipping is about.
#[derive(Clone, Copy)]
pub enum Goods<'a> {
    Cart,
    Variant(&'a Variant),
    Any,
}

/// "Set this line to `quantity`."
#[derive(Clone, Debug)]
pub struct LineTarget {
    pub sku: Sku,
    pub shop_id: Option<String>,
    pub quantity: u32,
    pub claim: Claim,
}

/// A turn's sole right to write its cart. It lapses unless the turn renews it in the store, since another replica
/// then takes the turn over. A shop cannot refuse a late write, so the writer must look just before it sends one.
#[derive(Clone, Debug)]
pub struct Claim(Arc<Mutex<Instant>>);

impl Claim {
    pub fn until(end: Instant) -> Self {
        Self(Arc::new(Mutex::new(end)))
    }

    pub(crate) fn extend(&self, end: Instant) {
        *self.0.lock() = end;
    }

    pub fn check(&self) -> Result<(), ShopError> {
        match Instant::now() < *self.0.lock() {
            true => Ok(()),
            false => Err(ShopError::Refused("this turn has been held up for too long to write the cart".to_owned())),
        }
    }
}

/// Whole products, each with all its variants that are for sale.
#[derive(Clone, Debug)]
pub struct Page {
    pub sheets: Vec<ProductSheet>,
    /// The keys of products and variants that were asked for and are not for sale, or no longer exist.
    pub gone: Vec<String>,
    pub observed_at: Time,
    /// How many variants the whole read will bring, roughly.
    pub expected: Option<usize>,
    /// It is the whole read, from a file that may have been caught while it was being written.
    pub file_end: Option<FileEnd>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileEnd {
    Whole,
    /// The last line lacks its line break, and is about this SKU.
    Open(Sku),
    /// It lacks its line break, and cannot be read.
    Broken,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub number: String,
    pub placed_at: Time,
    pub customer: Option<CustomerId>,
    /// The sessions that `set_line` has marked its lines with. A hint that opens nothing.
    pub sessions: Vec<SessionId>,
    pub lines: Vec<(Sku, u32)>,
    /// What was charged for each SKU after promotions, in the catalogue's currency.
    pub amounts: BTreeMap<Sku, Decimal>,
}

#[derive(Clone, Debug)]
pub struct Promotion {
    pub intention: IntentionId,
    pub product: Arc<Product>,
    pub percent: u8,
    pub until: Time,
    pub audience: Audience,
}

/// One line of a past order.
#[derive(Clone, Debug, PartialEq)]
pub struct PastSale {
    /// The same on every read, and no way to the order.
    pub id: String,
    pub sku: Sku,
    pub quantity: u32,
    pub at: Time,
}

/// What a look at the shop has turned up, beyond its catalogue.
#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// Promotions that the merchant has switched off or deleted.
    pub switched_off: Vec<IntentionId>,
    /// The keys of recent orders, in case their webhooks were lost.
    pub orders: Vec<String>,
    /// For the merchant, through the health log. Each says what is wrong and how to mend it.
    pub warnings: Vec<String>,
    pub displacement: Displacement,
}

/// Each call retries briefly by itself. The actors try again later whatever is `Unavailable`.
#[async_trait]
pub trait Shop: Send + Sync {
    fn source(&self) -> Source;

    /// How often to read the catalogue again and to `audit`. `None` reads it once, at the start.
    fn reconcile_every(&self) -> Option<Duration>;

    /// Of the product file as this replica sees it.
    fn file_digest(&self) -> Option<String> {
        None
    }

    /// Every product for sale. Only a read that ends without an error delists what it did not bring.
    fn catalogue(&self) -> BoxStream<'_, Result<Page, ShopError>>;

    /// The products that these keys, of products or of variants, belong to. At most 500 keys come at once.
    async fn products(&self, shop_ids: &[String]) -> Result<Page, ShopError>;

    async fn order(&self, shop_id: &str) -> Result<Option<Order>, ShopError>;

    /// The oldest first. Of very many, only the latest.
    async fn past_sales(&self, _placed: Range<Time>) -> Result<Vec<PastSale>, ShopError> {
        Ok(Vec::new())
    }

    /// What one unit of each of the shop's currencies is worth in the catalogue's.
    async fn rates(&self) -> Result<BTreeMap<Currency, Decimal>, ShopError> {
        Ok(BTreeMap::new())
    }

    /// Checks the shop's side of the connection, and of the `running` promotions.
    async fn audit(&self, running: &[Promotion], orders_since: Time) -> Result<Audit, ShopError>;

    /// What the merchant is told when changes have been found, from this time on, that the shop has not announced.
    fn silence(&self, since: Time) -> String {
        format!("the shop has not announced its changes since {since}")
    }

    /// Where it has none, each session keeps its own, and `set_line` is never called.
    fn has_carts(&self) -> bool;

    async fn shopper_context(&self, shopper: &Shopper) -> Result<ShopperContext, ShopError>;

    /// This shopper's prices. Empty where everyone pays the catalogue price.
    async fn quote(&self, shopper: &Shopper, variants: &[&Variant]) -> Result<Quoted, ShopError>;

    async fn subscription(&self, _shopper: &Shopper) -> Result<Subscription, ShopError> {
        Ok(Subscription::Unknown)
    }

    /// The products or SKUs that the merchant offers with this product, beyond those that its listing names.
    async fn cross_sellings(&self, shopper: &Shopper, product: &Product) -> Result<Vec<String>, ShopError>;

    /// Asked only of a shop that has carts.
    async fn deliveries(&self, shopper: &Shopper, goods: Goods<'_>) -> Result<Vec<Delivery>, ShopError>;

    /// This shopper's latest orders, and the one with this number if it is hers.
    async fn own_orders(&self, shopper: &Shopper, number: Option<&str>) -> Result<Orders, ShopError>;

    /// Returns the cart as read back.
    async fn set_line(&self, shopper: &Shopper, line: &LineTarget) -> Result<Cart, ShopError>;

    /// Repeating it makes no second promotion. Returns what it found on reading the promotion back.
    async fn start_promotion(&self, promotion: &Promotion) -> Result<Audit, ShopError>;

    /// Succeeds also where the promotion was never created.
    async fn end_promotion(&self, intention: &IntentionId) -> Result<(), ShopError>;
}

impl ShopError {
    /// Itself, unless it may be no more than one shopper's bad token or language.
    pub(crate) fn as_outage(&self) -> Option<&Self> {
        (!matches!(self, Self::Refused(_))).then_some(self)
    }
}

/// For what the shop could not do: they double from one second to one minute, and never end.
pub(crate) fn retry_pauses() -> ExponentialBackoff {
    let pauses =
        ExponentialBuilder::new().with_min_delay(Duration::from_secs(1)).with_max_delay(Duration::from_secs(60));
    pauses.without_max_times().build()
}
