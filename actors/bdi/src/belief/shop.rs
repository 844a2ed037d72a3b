//! The beliefs about the shop, and the way into τ for them.

use std::sync::Arc;

use imbl::{OrdMap, OrdSet};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::product::Product;
use super::response::Response;
use super::{Belief, Change, Verdict, Why, revise_listing, revise_market, revise_repeat};
use crate::command::ShopCommand;
use crate::id::{Category, ProductId, Sku};
use crate::percept::{Percept, ShopEvent};
use crate::policy::{BeliefPolicy, Edition, Policy};
use crate::time::{Time, after};

/// Cloning is cheap and shares structure, so a revision can be tried on a copy and published once stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShopBeliefs {
    products: OrdMap<ProductId, Arc<Product>>,
    skus: OrdMap<Sku, ProductId>,
    gtins: OrdMap<String, Sku>,
    shop_ids: OrdMap<Arc<str>, Sku>,
    categories: OrdMap<Category, OrdSet<ProductId>>,
    /// Each product that has a price and a category, at its lowest price.
    by_price: OrdSet<(Category, Decimal, ProductId)>,
    /// From the first sale on.
    pub(super) response: Option<Arc<Response>>,
    is_paused: bool,
}

/// τ's account of one percept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    #[serde(flatten)]
    pub verdict: Verdict,
    pub product: Option<ProductId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// A figure was reported again, and only its time is new. That is never journaled.
    #[serde(skip)]
    pub is_repeat: bool,
}

impl Revision {
    fn new(verdict: Verdict, product: Option<&ProductId>) -> Self {
        Self { verdict, product: product.cloned(), changes: Vec::new(), is_repeat: false }
    }

    pub fn rejected(why: Why) -> Self {
        Self::new(Verdict::Rejected(why), None)
    }

    /// Whether a variant now has more in stock than was believed.
    pub(crate) fn is_delivery(&self) -> bool {
        let units = |figure: &Option<String>| figure.as_deref().and_then(|units| units.parse::<u32>().ok());
        self.changes.iter().any(|change| change.belief == "stock" && units(&change.to) > units(&change.from))
    }
}

impl ShopBeliefs {
    /// τ. Dropping repeats takes a memory of ids, which is the store's part.
    pub fn revise(&mut self, percept: &Percept<ShopEvent>, now: Time, policy: &Policy) -> Revision {
        let before = self.product_in(&percept.content).filter(|_| policy.edition != Edition::First).cloned();
        let mut revision = self.revise_product(percept, now, policy);
        // A routine look that changes nothing is not journaled, so nothing may be learned from it.
        let is_news = revision.verdict.is_adopted()
            || (matches!(percept.content, ShopEvent::CompetitorPrice { .. }) && !revision.verdict.is_rejected());
        if let Some(before) = before.filter(|_| is_news && !revision.is_repeat) {
            if let (ShopEvent::Listed { .. }, Some(listed)) = (&percept.content, self.products.get(&before.id)) {
                revision.changes = revise_listing::changes(&before, listed);
            }
            self.revise_demand(&before, percept, now, policy);
        }
        revision
    }

    fn product_in(&self, event: &ShopEvent) -> Option<&Arc<Product>> {
        match event {
            ShopEvent::Listed { sheet, .. } => self.products.get(&sheet.id),
            ShopEvent::Done { command, .. } => self.products.get(command.product()),
            ShopEvent::Due { product } => self.products.get(product),
            event => Some(self.resolve(event.subject()?)?.0),
        }
    }

    fn revise_product(&mut self, percept: &Percept<ShopEvent>, now: Time, policy: &Policy) -> Revision {
        if percept.observed_at > after(now, policy.beliefs.max_clock_skew) {
            return Revision::rejected(Why::FromTheFuture);
        }
        let (verdict, product) = match &percept.content {
            ShopEvent::Listed { sheet, former } => {
                let known = self.products.get(&sheet.id).map(Arc::as_ref);
                let (verdict, product) = revise_listing::list(known, (sheet, former), percept, now);
                if verdict.is_adopted() {
                    self.replace(&sheet.id, Some(product));
                }
                (verdict, &sheet.id)
            }
            ShopEvent::Delisted { product } if self.products.contains_key(product) => {
                self.replace(product, None);
                (Verdict::Adopted(Why::ShopSaysSo), product)
            }
            ShopEvent::Delisted { .. } => return Revision::rejected(Why::UnknownSubject),
            ShopEvent::Price { subject, .. }
            | ShopEvent::Stock { subject, .. }
            | ShopEvent::Sold { subject, .. }
            | ShopEvent::SoldEarlier { subject, .. }
            | ShopEvent::CompetitorSoldOut { subject, .. }
            | ShopEvent::CompetitorPrice { subject, .. } => return self.observe(subject, percept, now, policy),
            ShopEvent::Pause { paused } => {
                let changes = std::mem::replace(&mut self.is_paused, *paused) != *paused;
                let verdict =
                    if changes { Verdict::Adopted(Why::OperatorSaysSo) } else { Verdict::Unchanged(Why::SameValue) };
                return Revision::new(verdict, None);
            }
            ShopEvent::MerchantDecision { product, .. } => (Verdict::Unchanged(Why::NoClaim), product),
            ShopEvent::Done { command, .. } => (self.note_outcome(command, percept, now), command.product()),
            ShopEvent::Due { product } => (self.forget_outdated(product, now, &policy.beliefs), product),
        };
        Revision::new(verdict, Some(product))
    }

    fn observe(&mut self, subject: &str, percept: &Percept<ShopEvent>, now: Time, policy: &Policy) -> Revision {
        let Some((old, sku)) = self.resolve(subject) else {
            return Revision::rejected(Why::UnknownSubject);
        };
        let (id, knows_repeats) = (old.id.clone(), policy.edition >= Edition::Third);
        if let Some(noted) =
            knows_repeats.then(|| revise_repeat::note(old, sku, percept, now, &policy.beliefs)).flatten()
        {
            self.products.insert(id.clone(), noted);
            return Revision { is_repeat: true, ..Revision::new(Verdict::Unchanged(Why::SameValue), Some(&id)) };
        }
        let (mut product, mut changes) = (Product::clone(old), Vec::new());
        let verdict = revise_market::observe(&mut product, sku, percept, now, policy, &mut changes);
        if verdict.is_adopted() && matches!(percept.content, ShopEvent::Price { .. }) {
            price_key(old).and_then(|key| self.by_price.remove(&key));
            self.by_price.extend(price_key(&product));
        }
        if !verdict.is_rejected() {
            self.products.insert(id.clone(), Arc::new(product));
        }
        Revision { changes, ..Revision::new(verdict, Some(&id)) }
    }

    /// For a change that no index depends on.
    pub(super) fn amend(&mut self, id: &ProductId, change: impl FnOnce(&mut Product)) {
        if let Some(product) = self.products.get_mut(id) {
            change(Arc::make_mut(product));
        }
    }

    fn note_outcome(&mut self, command: &ShopCommand, percept: &Percept<ShopEvent>, now: Time) -> Verdict {
        let Some(product) = self.products.get_mut(command.product()) else {
            return Verdict::Unchanged(Why::UnknownSubject);
        };
        let running = match command {
            ShopCommand::StartPromotion { intention, .. } => Some(intention.clone()),
            ShopCommand::EndPromotion { intention, .. } => product.promotion().filter(|id| *id != intention).cloned(),
        };
        if running.as_ref() == product.promotion() {
            return Verdict::Unchanged(Why::SameValue);
        }
        Arc::make_mut(product).promotion = running.map(|id| Belief::from_percept(id, percept, now));
        Verdict::Adopted(Why::Outcome)
    }

    fn forget_outdated(&mut self, id: &ProductId, now: Time, policy: &BeliefPolicy) -> Verdict {
        if !self.product(id.as_str()).is_some_and(|product| product.has_outdated_rival(now, policy)) {
            return Verdict::Unchanged(Why::NoClaim);
        }
        if let Some(product) = self.products.get_mut(id) {
            revise_market::forget_outdated(Arc::make_mut(product), now, policy);
        }
        Verdict::Adopted(Why::Outdated)
    }

    /// These beliefs with stored records in place of the present ones: τ's earlier work, read back.
    pub fn restored(mut self, records: impl IntoIterator<Item = (ProductId, Option<Product>)>) -> Self {
        for (id, product) in records {
            self.replace(&id, product);
        }
        self
    }

    /// These beliefs with the stored position of the pause switch.
    pub fn with_pause(self, is_paused: bool) -> Self {
        Self { is_paused, ..self }
    }

    /// These beliefs with what was stored about the shop's demand.
    pub fn with_response(self, response: Option<Response>) -> Self {
        Self { response: response.map(Arc::new), ..self }
    }

    pub fn response(&self) -> Option<&Response> {
        self.response.as_deref()
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    fn replace(&mut self, id: &ProductId, product: Option<Product>) {
        if let Some(old) = self.products.remove(id) {
            for variant in &old.variants {
                // The variant may have moved to a product that was listed before this one.
                if self.skus.get(&variant.sku) != Some(id) {
                    continue;
                }
                self.skus.remove(&variant.sku);
                if let Some(key) = variant.shop_id().filter(|key| self.sku_of(key) == Some(&variant.sku)) {
                    self.shop_ids.remove(key);
                }
                if let Some(gtin) =
                    variant.gtin().map(gtin_key).filter(|key| self.gtins.get(*key) == Some(&variant.sku))
                {
                    self.gtins.remove(gtin);
                }
            }
            price_key(&old).and_then(|key| self.by_price.remove(&key));
            if let Some(members) = self.categories.get_mut(old.category()) {
                members.remove(id);
                if members.is_empty() {
                    self.categories.remove(old.category());
                }
            }
        }
        let Some(product) = product else { return };
        for variant in &product.variants {
            self.skus.insert(variant.sku.clone(), id.clone());
            self.shop_ids.extend(variant.shop_id.clone().map(|key| (key, variant.sku.clone())));
            if let Some(gtin) = variant.gtin() {
                self.gtins.insert(gtin_key(gtin).to_owned(), variant.sku.clone());
            }
        }
        self.by_price.extend(price_key(&product));
        self.categories.entry(product.category().clone()).or_default().insert(id.clone());
        self.products.insert(id.clone(), Arc::new(product));
    }

    pub fn product(&self, id: &str) -> Option<&Arc<Product>> {
        self.products.get(id)
    }

    pub fn products(&self) -> impl ExactSizeIterator<Item = &Arc<Product>> {
        self.products.values()
    }

    pub fn product_of(&self, sku: &str) -> Option<&Arc<Product>> {
        self.products.get(self.skus.get(sku)?)
    }

    /// The variant that a connected shop knows by this key.
    pub fn sku_of(&self, shop_id: &str) -> Option<&Sku> {
        self.shop_ids.get(shop_id)
    }

    pub fn in_category(&self, category: &Category) -> impl Iterator<Item = &Arc<Product>> {
        self.categories.get(category).into_iter().flatten().filter_map(|id| self.products.get(id))
    }

    /// Up to `count` others of its category on either side of its price, each with its price.
    pub(crate) fn around_in_price(&self, product: &Product, count: usize) -> Vec<(Decimal, &ProductId)> {
        let Some(key) = price_key(product) else { return Vec::new() };
        let is_alike = |(category, ..): &&(Category, _, _)| *category == key.0;
        let below = self.by_price.range(..key.clone()).rev().take_while(is_alike).take(count);
        let above = self.by_price.range(key.clone()..).take_while(is_alike).filter(|other| **other != key).take(count);
        below.chain(above).map(|(_, price, id)| (*price, id)).collect()
    }

    /// Up to `count` others of its category, each with its price.
    pub(super) fn nearest_in_price(
        &self,
        product: &Product,
        count: usize,
    ) -> impl Iterator<Item = (Decimal, &Arc<Product>)> {
        let (mut around, own) = (self.around_in_price(product, count), product.price_of(None));
        around.sort_by_key(|(price, _)| own.map(|own| (*price - own.amount).abs()));
        around.into_iter().take(count).filter_map(|(price, id)| Some((price, self.products.get(id)?)))
    }

    pub fn categories(&self) -> impl Iterator<Item = &Category> {
        self.categories.keys()
    }

    /// Finds what a SKU, a product id or a GTIN stands for. No SKU comes back for a whole product.
    pub fn resolve(&self, subject: &str) -> Option<(&Arc<Product>, Option<&Sku>)> {
        let by_sku = |sku: &str| {
            let product = self.product_of(sku)?;
            Some((product, Some(product.variant(sku)?.sku())))
        };
        by_sku(subject)
            .or_else(|| Some((self.product(subject)?, None)))
            .or_else(|| by_sku(self.gtins.get(gtin_key(subject))?.as_str()))
    }
}

/// Products without a category have nothing in common.
fn price_key(product: &Product) -> Option<(Category, Decimal, ProductId)> {
    product.category().levels().next()?;
    Some((product.category().clone(), product.price_of(None)?.amount, product.id.clone()))
}

/// GTIN-8, -12, -13 and -14 are one number with more or fewer leading zeros.
fn gtin_key(gtin: &str) -> &str {
    gtin.trim_start_matches('0')
}
