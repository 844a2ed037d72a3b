//! Which lines of an order a conversation has had a part in.

use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::percept::OrderLine;
use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};

const MAX_SHOWN: usize = 200;

/// The products that the assistant has shown or added and that no order has used up, each with its first time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Shown(Vec<(ProductId, Time)>);

/// What one order owes to a session, or to all of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Credit {
    pub assisted: Vec<Sku>,
    /// The lines that have achieved a purchase.
    pub achieving: Vec<Sku>,
}

impl Shown {
    pub fn note(&mut self, product: &ProductId, now: Time) {
        let at = self.0.iter().position(|(known, _)| known == product);
        let latest = at.map_or_else(|| (product.clone(), now), |at| self.0.remove(at));
        self.0.push(latest);
        self.0.drain(..self.0.len().saturating_sub(MAX_SHOWN));
    }

    pub fn has(&self, sku: &Sku, shop: &ShopBeliefs, by: Time) -> bool {
        shop.product_of(sku.as_str()).is_some_and(|it| self.0.iter().any(|(shown, at)| shown == it.id() && *at <= by))
    }

    /// The lines that were shown by then. A later order of the same needs a new showing.
    pub fn use_up(&mut self, lines: &[OrderLine], shop: &ShopBeliefs, by: Time) -> Vec<Sku> {
        let assisted = Vec::from_iter(lines.iter().map(|line| line.sku.clone()).filter(|sku| self.has(sku, shop, by)));
        let products = Vec::from_iter(assisted.iter().filter_map(|sku| Some(shop.product_of(sku.as_str())?.id())));
        self.0.retain(|(shown, _)| !products.contains(&shown));
        assisted
    }
}

impl Credit {
    /// Of several conversations that showed a line, only the first that is asked has led to its cart.
    pub fn lacks_any(&self, assisted: &[Sku]) -> bool {
        assisted.iter().any(|sku| !self.assisted.contains(sku))
    }

    pub fn add(&mut self, other: Self) {
        self.assisted.extend(other.assisted);
        self.achieving.extend(other.achieving);
    }
}
