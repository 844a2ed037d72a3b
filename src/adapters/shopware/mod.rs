//! A Shopware 6 shop, reached as an app. `docs/shopware.md` lists each request that no recording backs.

mod active;
mod admin;
mod advice;
mod app;
mod audit;
mod cart;
mod catalogue;
mod categories;
mod channel;
mod contents;
mod delivery;
mod doctor;
mod http;
mod ids;
mod module;
mod orders;
mod own_orders;
mod prices;
mod promotion;
mod quotes;
mod registration;
mod remedy;
mod routes;
mod row;
mod settings;
mod sheet;
mod store;
mod terms;
mod webhook;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use faden_actors::ports::shop::{
    Audit, Goods, LineTarget, Order, Page, PastSale, Promotion, Shop, ShopError, Shopper, ShopperContext,
};
use faden_actors::ports::store::Vault;
use faden_actors::queue::Intake;
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::belief::quotes::{Quoted, Subscription};
use faden_bdi::cart::Cart;
use faden_bdi::delivery::Delivery;
use faden_bdi::id::{IntentionId, Source};
use faden_bdi::money::Currency;
use faden_bdi::order::Orders;
use faden_bdi::time::Time;
use futures_util::stream::BoxStream;
use rust_decimal::Decimal;
use tokio_util::sync::CancellationToken;
use url::Url;

use self::admin::Admin;
pub use self::app::write_app;
use self::cart::Carts;
use self::channel::Channels;
pub use self::doctor::Check;
use self::ids::Ids;
pub use self::module::AdminUser;
use self::registration::Registry;
pub use self::registration::forget;
pub use self::routes::routes;
pub use self::settings::{DEFAULT_APP_NAME, Settings};
use self::store::Store;

pub struct Shopware {
    settings: Settings,
    shop_url: Url,
    public_url: Url,
    intake: Arc<dyn Intake>,
    registry: Arc<Registry>,
    admin: Arc<Admin>,
    channels: Arc<Channels>,
    store: Store,
    carts: Carts,
    ids: Ids,
    learned: catalogue::Learned,
}

impl Shopware {
    /// Sends nothing yet. It fails only on settings that are missing or wrong.
    pub fn new(
        settings: Settings,
        public_url: Url,
        vault: Arc<dyn Vault>,
        intake: Arc<dyn Intake>,
    ) -> anyhow::Result<Self> {
        settings.check(&public_url)?;
        let shop_url = settings.url()?.clone();
        // A redirect would turn a POST into a GET, or carry credentials elsewhere. No cookies are kept, since
        // Shopware runs the requests of one session one after another.
        let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let client = client.user_agent(concat!("faden/", env!("CARGO_PKG_VERSION"))).build();
        let client = client.context("cannot set up the HTTP client for Shopware")?;
        let registry = Arc::new(Registry::new(&settings, vault.clone())?);
        let admin = Arc::new(Admin::new(client.clone(), &shop_url, &settings, registry.clone()));
        let channels = Arc::new(Channels::new(settings.sales_channel.clone(), admin.clone(), vault));
        let store = Store::new(client, &shop_url, &settings, channels.clone());
        let ids = Ids::of(&settings.app_name);
        let (carts, learned) = (Carts::new(ids.clone()), Default::default());
        Ok(Self { settings, shop_url, public_url, intake, registry, admin, channels, store, carts, ids, learned })
    }

    /// Whether a page of this origin, as in the `Origin` header, belongs to the shop.
    pub fn allows_origin(&self, origin: &str) -> bool {
        let is_it = |url: &Url| url.origin().is_tuple() && url.origin().ascii_serialization() == origin;
        is_it(&self.shop_url) || self.channels.known().is_some_and(|channel| channel.urls().any(|url| is_it(&url)))
    }

    /// The code of the sales channel's language, once the channel has been read.
    pub fn language(&self) -> Option<String> {
        self.channels.known()?.language().map(str::to_owned)
    }

    pub(crate) fn channel_id(&self) -> Option<String> {
        self.channels.known().map(|channel| channel.id.clone())
    }

    /// The domains that load the widget, as all storefronts do, although faden does not serve them.
    pub(crate) fn other_storefronts(&self) -> Vec<String> {
        self.channels.known().map(|channel| channel.elsewhere.clone()).unwrap_or_default()
    }

    /// Keeps the sales channel's domains and access key current. Every replica runs this.
    pub async fn watch(self: Arc<Self>, shutdown: CancellationToken) {
        shutdown.run_until_cancelled(self.channels.watch()).await;
    }

    fn own_url(&self, path: &str) -> String {
        format!("{}{path}", base(&self.public_url))
    }
}

/// A URL to which a path can be appended.
fn base(url: &Url) -> &str {
    url.as_str().trim_end_matches('/')
}

/// Shopware fails a whole request over one malformed id.
fn is_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

#[async_trait]
impl Shop for Shopware {
    fn source(&self) -> Source {
        "shopware".into()
    }

    fn reconcile_every(&self) -> Option<Duration> {
        Some(self.settings.reconcile_every)
    }

    fn catalogue(&self) -> BoxStream<'_, Result<Page, ShopError>> {
        catalogue::pages(self)
    }

    async fn products(&self, shop_ids: &[String]) -> Result<Page, ShopError> {
        catalogue::reread(self, shop_ids).await
    }

    async fn order(&self, shop_id: &str) -> Result<Option<Order>, ShopError> {
        orders::read(&self.admin, &self.channels, shop_id).await
    }

    async fn past_sales(&self, placed: Range<Time>) -> Result<Vec<PastSale>, ShopError> {
        orders::past_sales(&self.admin, placed).await
    }

    async fn rates(&self) -> Result<BTreeMap<Currency, Decimal>, ShopError> {
        let (own, all) = (self.channels.current().await?.currency.factor, prices::all_currencies(&self.admin).await?);
        Ok(all.into_iter().filter_map(|other| Some((other.iso_code, own.checked_div(other.factor)?))).collect())
    }

    async fn audit(&self, running: &[Promotion], orders_since: Time) -> Result<Audit, ShopError> {
        audit::run(self, running, orders_since).await
    }

    fn silence(&self, since: Time) -> String {
        let (since, remedy) = (since.format("%Y-%m-%d %H:%M UTC"), remedy::silence(&self.settings.app_name));
        format!("Shopware's webhooks do not arrive: at {since}, changes were found that none had announced. {remedy}")
    }

    fn has_carts(&self) -> bool {
        true
    }

    async fn shopper_context(&self, shopper: &Shopper) -> Result<ShopperContext, ShopError> {
        self.carts.shopper_context(&self.store, shopper).await
    }

    async fn quote(&self, shopper: &Shopper, variants: &[&Variant]) -> Result<Quoted, ShopError> {
        quotes::read(&self.store, shopper, variants).await
    }

    async fn subscription(&self, shopper: &Shopper) -> Result<Subscription, ShopError> {
        quotes::subscription(&self.store, shopper).await
    }

    async fn cross_sellings(&self, shopper: &Shopper, product: &Product) -> Result<Vec<String>, ShopError> {
        advice::cross_sellings(&self.store, shopper, product).await
    }

    async fn deliveries(&self, shopper: &Shopper, goods: Goods<'_>) -> Result<Vec<Delivery>, ShopError> {
        delivery::read(self, shopper, goods).await
    }

    async fn own_orders(&self, shopper: &Shopper, number: Option<&str>) -> Result<Orders, ShopError> {
        own_orders::read(&self.store, shopper, number).await
    }

    async fn set_line(&self, shopper: &Shopper, line: &LineTarget) -> Result<Cart, ShopError> {
        self.carts.set_line(&self.store, shopper, line).await
    }

    async fn start_promotion(&self, promotion: &Promotion) -> Result<Audit, ShopError> {
        promotion::start(self, promotion).await
    }

    async fn end_promotion(&self, intention: &IntentionId) -> Result<(), ShopError> {
        promotion::end(self, intention).await
    }
}
