//! The shopper's own cart. Shopware answers 200 also to a write that it corrects or loses, so only a read counts.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use faden_actors::ports::shop::{Claim, LineTarget, Pass, ShopError, Shopper, ShopperContext};
use faden_bdi::cart::Cart;
use faden_bdi::id::Sku;
use faden_bdi::money::Currency;
use parking_lot::Mutex;
use reqwest::{Method, StatusCode};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::contents::{self, Contents, units, with_includes};
use super::http::Failure;
use super::ids::Ids;
use super::store::Store;

/// The key in a line's payload that ties an order to the session that filled the cart.
pub(super) const MARK: &str = "faden";
pub(super) const CART: &str = "/store-api/checkout/cart";
pub(super) const LINES: &str = "/store-api/checkout/cart/line-item";
const REMOVE: &str = "/store-api/checkout/cart/line-item/delete";
const MAX_WRITES: usize = 4;
const MAX_KNOWN_SKUS: usize = 10_000;
const SKU_LIFE: Duration = Duration::from_secs(10 * 60);

pub(super) struct Carts {
    ids: Ids,
    /// A cart names its products by id only.
    skus: Mutex<HashMap<String, (Sku, Instant)>>,
    /// By a digest of the token, while a write runs. A customer's tabs and devices share one cart.
    writers: Mutex<HashMap<[u8; 32], Weak<tokio::sync::Mutex<()>>>>,
}

impl Carts {
    pub fn new(ids: Ids) -> Self {
        Self { ids, skus: Mutex::default(), writers: Mutex::default() }
    }

    pub async fn shopper_context(&self, store: &Store, shopper: &Shopper) -> Result<ShopperContext, ShopError> {
        let pass = pass_of(shopper)?;
        let (context, contents) = tokio::try_join!(store.context(pass), read(store, pass))?;
        Ok(ShopperContext {
            cart: self.describe(store, pass, &contents, context.currency()).await?,
            identity: context.identity(),
        })
    }

    pub async fn set_line(&self, store: &Store, shopper: &Shopper, line: &LineTarget) -> Result<Cart, ShopError> {
        let pass = pass_of(shopper)?;
        let product = line.shop_id.as_deref().filter(|id| super::is_id(id));
        let product = product.ok_or_else(|| ShopError::Refused(format!("{} is no product of Shopware's", line.sku)))?;
        self.remember(product, line.sku.clone());
        let writer = self.writer(pass);
        let _turn = writer.lock().await;
        let context = store.context(pass).await?;
        let change = Change {
            store,
            pass,
            product,
            quantity: line.quantity,
            claim: &line.claim,
            mark: shopper.session.as_str(),
        };
        let contents = store.patience.retry(|| change.settle()).await.map_err(|failure| failure.at(LINES))?;
        self.describe(store, pass, &contents, context.currency()).await
    }

    fn writer(&self, pass: &Pass) -> Arc<tokio::sync::Mutex<()>> {
        let mut writers = self.writers.lock();
        writers.retain(|_, writer| writer.strong_count() > 0);
        let entry = writers.entry(Sha256::digest(pass.token.expose_secret()).into()).or_default();
        let writer = entry.upgrade().unwrap_or_default();
        *entry = Arc::downgrade(&writer);
        writer
    }

    fn remember(&self, product: &str, sku: Sku) {
        let mut skus = self.skus.lock();
        if skus.len() >= MAX_KNOWN_SKUS {
            skus.clear();
        }
        skus.insert(product.to_owned(), (sku, Instant::now()));
    }

    async fn skus(&self, store: &Store, pass: &Pass, contents: &Contents) -> Result<HashMap<String, Sku>, ShopError> {
        let (mut skus, mut unknown) = (HashMap::new(), Vec::new());
        for id in contents.products().filter(|id| super::is_id(id)) {
            match self.skus.lock().get(id).filter(|(_, since)| since.elapsed() < SKU_LIFE) {
                Some((sku, _)) => drop(skus.insert(id.to_owned(), sku.clone())),
                None => unknown.push(id),
            }
        }
        for offer in store.products(pass, &unknown).await? {
            let sku = Sku::from(offer.product_number);
            self.remember(&offer.id, sku.clone());
            skus.insert(offer.id, sku);
        }
        Ok(skus)
    }

    async fn describe(
        &self,
        store: &Store,
        pass: &Pass,
        contents: &Contents,
        currency: Currency,
    ) -> Result<Cart, ShopError> {
        Ok(contents.describe(&self.skus(store, pass, contents).await?, currency, &self.ids))
    }
}

fn pass_of(shopper: &Shopper) -> Result<&Pass, ShopError> {
    shopper
        .pass
        .as_ref()
        .ok_or_else(|| ShopError::Refused("the message carries no shop.token, so it has no cart".into()))
}

pub(super) async fn read(store: &Store, pass: &Pass) -> Result<Contents, ShopError> {
    store.read(pass, CART, &contents::whole()).await
}

pub(super) fn new_line(product: &str, quantity: u32, mark: &str) -> Value {
    let payload = json!({MARK: mark});
    json!({"items": [{"id": product, "referencedId": product, "type": "product", "quantity": quantity, "payload": payload}]})
}

struct Change<'a> {
    store: &'a Store,
    pass: &'a Pass,
    product: &'a str,
    quantity: u32,
    claim: &'a Claim,
    mark: &'a str,
}

impl Change<'_> {
    /// Safe to repeat, since it reads before each write.
    async fn settle(&self) -> Result<Contents, Failure> {
        let mut contents = read(self.store, self.pass).await?;
        for _ in 0..MAX_WRITES {
            if contents.quantity(self.product) == self.quantity {
                break;
            }
            let (method, route, body) = self.next_write(&contents);
            self.claim.check()?;
            let answer = self.store.once::<Contents>(self.pass, method, route, Some(&with_includes(body))).await;
            let answered = match answer {
                Ok(answer) => Ok(Some(answer.quantity(self.product))),
                // The shopper has removed the line meanwhile.
                Err(failure) if failure.status() == Some(StatusCode::NOT_FOUND) => Ok(None),
                Err(failure) if failure.is_in_flight() => Err(failure),
                Err(failure) => return Err(failure),
            };
            contents = read(self.store, self.pass).await?;
            let actual = contents.quantity(self.product);
            match answered {
                // The write may still land, and adding again would add up.
                Err(failure) if actual != self.quantity => return Err(failure),
                // Shopware has had its say, which may be another quantity.
                Ok(Some(answered)) if answered == actual && route != REMOVE => break,
                _ => {}
            }
        }
        Ok(contents)
    }

    /// Adding adds up, and PATCH refuses both zero and a missing line.
    fn next_write(&self, contents: &Contents) -> (Method, &'static str, Value) {
        let mut lines = contents.lines_of(self.product);
        lines.sort_by_key(|line| line.id != self.product);
        let Some((first, others)) = lines.split_first() else {
            return (Method::POST, LINES, new_line(self.product, self.quantity, self.mark));
        };
        match self.quantity.saturating_sub(units(others)) {
            0 => (Method::POST, REMOVE, json!({"ids": [first.id]})),
            quantity => (Method::PATCH, LINES, json!({"items": [{"id": first.id, "quantity": quantity}]})),
        }
    }
}
