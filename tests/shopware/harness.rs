//! The Shopware client with its routes, but without the rest of the daemon.

use std::collections::HashMap;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use actix_web::dev::ServerHandle;
use actix_web::{App, HttpServer};
use async_trait::async_trait;
use chrono::{TimeDelta, Utc};
use faden::adapters::shopware::{self, Settings, Shopware};
use faden_actors::ports::shop::{Claim, LineTarget, Pass, Promotion, Shop, ShopError, Shopper};
use faden_actors::ports::store::{StoreError, Vault};
use faden_actors::queue::{Intake, Offered};
use faden_bdi::belief::product::Product;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::cart::Cart;
use faden_bdi::command::ShopCommand;
use faden_bdi::percept::{Percept, ProductSheet, ShopEvent};
use futures_util::TryStreamExt;
use parking_lot::Mutex;
use url::Url;

use crate::recorded::{self, id};
use crate::stand_in::StandIn;

#[derive(Default)]
pub struct MemoryVault(pub Mutex<HashMap<String, Vec<u8>>>);

#[async_trait]
impl Vault for MemoryVault {
    async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.0.lock().get(name).cloned())
    }

    async fn replace(&self, name: &str, expected: Option<&[u8]>, value: Option<&[u8]>) -> Result<bool, StoreError> {
        let mut entries = self.0.lock();
        let is_as_expected = entries.get(name).map(Vec::as_slice) == expected;
        if is_as_expected {
            entries.remove(name);
            entries.extend(value.map(|value| (name.to_owned(), value.to_vec())));
        }
        Ok(is_as_expected)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Queued {
    Message(String),
    Products { event: String, keys: Vec<String> },
    Order(String),
    Shop,
}

#[derive(Default)]
pub struct Inbox {
    pub queued: Mutex<Vec<Queued>>,
    pub is_down: AtomicBool,
    pub attempts: AtomicUsize,
}

impl Inbox {
    fn store(&self, entry: Queued) -> Result<(), StoreError> {
        self.attempts.fetch_add(1, Ordering::SeqCst);
        if self.is_down.load(Ordering::SeqCst) {
            return Err(StoreError("it is down".into()));
        }
        self.queued.lock().push(entry);
        Ok(())
    }

    pub fn take(&self) -> Vec<Queued> {
        std::mem::take(&mut self.queued.lock())
    }

    /// The keys of all products that were queued since the last look.
    pub fn keys(&self) -> Vec<String> {
        let keys = |entry| if let Queued::Products { keys, .. } = entry { keys } else { Vec::new() };
        self.take().into_iter().flat_map(keys).collect()
    }
}

#[async_trait]
impl Intake for Inbox {
    async fn offer(&self, message: &[u8]) -> Result<Offered, StoreError> {
        if let Err(error) = serde_json::from_slice::<serde_json::Value>(message) {
            return Ok(Offered::Malformed(error.to_string()));
        }
        self.store(Queued::Message(String::from_utf8_lossy(message).into())).map(|()| Offered::Queued)
    }

    async fn products_changed(&self, event: &str, keys: Vec<String>) -> Result<(), StoreError> {
        self.store(Queued::Products { event: event.into(), keys })
    }

    async fn order_placed(&self, shop_id: &str) -> Result<(), StoreError> {
        self.store(Queued::Order(shop_id.into()))
    }

    async fn shop_changed(&self) -> Result<(), StoreError> {
        self.store(Queued::Shop)
    }
}

pub fn settings(shop_url: &str) -> Settings {
    Settings {
        url: Some(shop_url.parse().unwrap()),
        app_secret: Some(recorded::APP_SECRET.into()),
        page_size: 100,
        retry_after: Duration::from_millis(1),
        store_timeout: Duration::from_secs(60),
        admin_timeout: Duration::from_secs(120),
        ..Settings::default()
    }
}

pub struct Client {
    pub shopware: Arc<Shopware>,
    pub settings: Settings,
    pub url: Url,
    pub vault: Arc<MemoryVault>,
    pub inbox: Arc<Inbox>,
    server: ServerHandle,
}

/// A stand-in on which the client's app is installed.
pub async fn connected() -> (StandIn, Client) {
    connected_with(|_| {}).await
}

pub async fn connected_with(change: impl FnOnce(&mut Settings)) -> (StandIn, Client) {
    let shop = StandIn::start();
    let mut settings = settings(&shop.url);
    change(&mut settings);
    let client = Client::start(settings);
    client.install(&shop).await.unwrap();
    client.inbox.take();
    (shop, client)
}

impl Client {
    pub fn start(settings: Settings) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url: Url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let (vault, inbox) = (Arc::new(MemoryVault::default()), Arc::new(Inbox::default()));
        let shopware = Arc::new(Shopware::new(settings.clone(), url.clone(), vault.clone(), inbox.clone()).unwrap());
        let routes = shopware::routes(shopware.clone());
        let server = HttpServer::new(move || App::new().configure(routes.clone())).workers(1).disable_signals();
        let server = server.client_request_timeout(Duration::ZERO).listen(listener).unwrap().run();
        let handle = server.handle();
        tokio::spawn(server);
        Self { shopware, settings, url, vault, inbox, server: handle }
    }

    pub fn base(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    /// Another process on the same store, with these settings.
    pub fn replica(&self, change: impl FnOnce(&mut Settings)) -> Shopware {
        let mut settings = self.settings.clone();
        change(&mut settings);
        Shopware::new(settings, self.url.clone(), self.vault.clone(), self.inbox.clone()).unwrap()
    }

    pub async fn install(&self, shop: &StandIn) -> Result<(), String> {
        let folder = tempfile::tempdir().unwrap();
        shop.install(&shopware::write_app(&self.settings, &self.url, folder.path()).unwrap()).await
    }

    /// The whole catalogue by product number. A later page wins.
    pub async fn catalogue(&self) -> Result<HashMap<String, ProductSheet>, ShopError> {
        let pages: Vec<_> = self.shopware.catalogue().try_collect().await?;
        Ok(pages.into_iter().flat_map(|page| page.sheets).map(|sheet| (sheet.id.to_string(), sheet)).collect())
    }

    pub async fn sheet(&self, number: &str) -> ProductSheet {
        self.shopware.products(&[id(number)]).await.unwrap().sheets.remove(0)
    }

    /// The product as it is believed after the shop's description, and after these further events.
    async fn believed(&self, number: &str, event: Option<ShopEvent>) -> Arc<Product> {
        let (mut beliefs, now) = (ShopBeliefs::default(), Utc::now());
        for event in [ShopEvent::listed(self.sheet(number).await)].into_iter().chain(event) {
            beliefs.revise(&Percept::new("shopware", now, event), now, &Default::default());
        }
        beliefs.product(number).unwrap().clone()
    }

    pub async fn product(&self, number: &str) -> Arc<Product> {
        self.believed(number, None).await
    }

    /// A promotion whose start faden has confirmed.
    pub async fn promotion(&self, intention: &str, number: &str, percent: u8) -> Promotion {
        let (until, audience) = (Utc::now() + TimeDelta::days(10), Default::default());
        let command = ShopCommand::StartPromotion {
            intention: intention.into(),
            product: number.into(),
            percent,
            until,
            audience,
        };
        let product = self.believed(number, Some(ShopEvent::Done { product: number.into(), command })).await;
        Promotion { intention: intention.into(), product, percent, until, audience }
    }

    pub async fn set_line(&self, token: &str, sku: &str, quantity: u32) -> Result<Cart, ShopError> {
        self.shopware.set_line(&shopper(token), &line(sku, quantity)).await
    }

    pub async fn cart(&self, token: &str) -> Cart {
        self.shopware.shopper_context(&shopper(token)).await.unwrap().cart
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stop(false));
    }
}

pub fn shopper(token: &str) -> Shopper {
    Shopper {
        session: "visit-1".into(),
        pass: Some(Pass { token: token.into(), language_id: None, currency_id: None }),
    }
}

pub fn line(sku: &str, quantity: u32) -> LineTarget {
    let claim = Claim::until(std::time::Instant::now() + Duration::from_secs(3600));
    LineTarget { sku: sku.into(), shop_id: Some(id(sku)), quantity, claim }
}

/// As in "2 × GRAT-43 at CHF 219.00 = CHF 438.00".
pub fn spelled(cart: &Cart) -> String {
    let lines = cart.lines.iter().map(|line| format!("{} × {} at {}", line.quantity, line.sku, line.price.unwrap()));
    format!("{} = {}", lines.collect::<Vec<_>>().join(" + "), cart.total.unwrap()).trim_start().into()
}

/// Waits until `look` finds something. The limit is generous, and only there to end a hung test.
pub async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = tokio::time::Instant::now() + Duration::from_secs(180);
    while tokio::time::Instant::now() < deadline {
        if let Some(found) = look().await {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("waited in vain for {what}");
}
