//! What is believed about one product.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::Belief;
use super::demand::{Demand, Run};
use super::sales::Sales;
use super::tracked::Tracked;
use crate::id::{Category, IntentionId, ProductId, Sku};
use crate::listing::{Limits, Listing, PricePoint};
use crate::money::{Currency, Money};
use crate::need::Options;
use crate::policy::StrategyPolicy;
use crate::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Product {
    pub(super) id: ProductId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) shop_id: Option<String>,
    pub(super) currency: Currency,
    pub(super) listing: Belief<Arc<Listing>>,
    /// Shared between versions, as a percept is nearly always about one of them.
    pub(super) variants: Vec<Arc<Variant>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) rivals: Vec<Rival>,
    /// The discount whose promotion the shop has confirmed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) promotion: Option<Belief<IntentionId>>,
    /// That of the latest promotion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) run: Option<Run>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) demand: Option<Arc<Demand>>,
}

// With `Eq`, two `Arc`s of one variant are equal by their address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    pub(super) sku: Sku,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) shop_id: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) gtin: Option<smol_str::SmolStr>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) mpn: Option<Arc<str>>,
    pub(super) options: Arc<Options>,
    pub(super) listed_at: Time,
    pub(super) vat_percent: Decimal,
    pub(super) price: Tracked<Money>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) regular_price: Option<Decimal>,
    pub(super) stock: Tracked<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) cost: Option<Belief<Money>>,
    #[serde(default, skip_serializing_if = "Limits::is_default")]
    pub(super) limits: Limits,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) other_prices: Vec<PricePoint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) sales: Option<Box<Sales>>,
}

/// One competitor's price for one variant or, without `sku`, for the product.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rival {
    pub(super) name: String,
    pub(super) sku: Option<Sku>,
    pub(super) price: Tracked<Money>,
    /// When it was seen sold out, which took its price away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) sold_out_at: Option<Time>,
}

impl Product {
    pub fn is_left_alone(&self, policy: &StrategyPolicy) -> bool {
        let mut names = self.variants.iter().map(|variant| variant.sku.as_str()).chain([self.id.as_str()]);
        !policy.leave_alone.is_empty() && names.any(|name| policy.leave_alone.contains(name))
    }

    pub fn id(&self) -> &ProductId {
        &self.id
    }

    pub fn shop_id(&self) -> Option<&str> {
        self.shop_id.as_deref()
    }

    pub fn currency(&self) -> Currency {
        self.currency
    }

    pub fn listing(&self) -> &Arc<Listing> {
        &self.listing.value
    }

    pub fn category(&self) -> &Category {
        &self.listing.value.category
    }

    pub fn variants(&self) -> &[Arc<Variant>] {
        &self.variants
    }

    pub fn variant(&self, sku: &str) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.sku.as_str() == sku).map(Arc::as_ref)
    }

    /// For many look-ups. Of two variants with one SKU, the first counts.
    pub fn by_sku(&self) -> BTreeMap<&str, &Variant> {
        self.variants.iter().rev().map(|variant| (variant.sku.as_str(), variant.as_ref())).collect()
    }

    /// [`Self::price_of`], for many look-ups.
    pub fn prices(&self) -> Prices<'_> {
        Prices { product: self, lowest: OnceCell::new(), by_sku: OnceCell::new() }
    }

    pub fn rivals(&self) -> &[Rival] {
        &self.rivals
    }

    pub fn promotion(&self) -> Option<&IntentionId> {
        self.promotion.as_ref().map(Belief::value)
    }

    /// The units ordered in the last four weeks.
    pub fn recent_sales(&self, now: Time) -> u64 {
        self.variants.iter().map(|variant| variant.recent_sales(now)).sum()
    }

    pub(super) fn listed_at(&self) -> Time {
        self.variants.iter().map(|variant| variant.listed_at).min().unwrap_or(self.listing.observed_at)
    }

    /// As a share of the price.
    pub(super) fn running_discount(&self) -> Option<f32> {
        self.run.filter(|run| run.until.is_none()).map(|run| f32::from(run.percent) / 100.0)
    }

    /// One variant's price or, without `sku`, the lowest of all.
    pub fn price_of(&self, sku: Option<&Sku>) -> Option<Money> {
        let meant = self.variants.iter().filter(|variant| sku.is_none_or(|sku| variant.sku == *sku));
        meant.filter_map(|variant| variant.price.value()).min_by_key(|price| price.amount)
    }
}

pub struct Prices<'a> {
    product: &'a Product,
    lowest: OnceCell<Option<Money>>,
    by_sku: OnceCell<BTreeMap<&'a str, &'a Variant>>,
}

impl Prices<'_> {
    pub fn of(&self, sku: Option<&Sku>) -> Option<Money> {
        match sku {
            Some(sku) => self.by_sku.get_or_init(|| self.product.by_sku()).get(sku.as_str())?.price.value(),
            None => *self.lowest.get_or_init(|| self.product.price_of(None)),
        }
    }
}

impl Variant {
    pub fn sku(&self) -> &Sku {
        &self.sku
    }

    pub fn shop_id(&self) -> Option<&str> {
        self.shop_id.as_deref()
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    pub fn other_prices(&self) -> &[PricePoint] {
        &self.other_prices
    }

    /// The units ordered in the last four weeks.
    pub fn recent_sales(&self, now: Time) -> u64 {
        self.sales.as_ref().map_or(0, |sales| sales.units(now))
    }

    /// Units sold a day, where recent orders give a rate.
    pub fn daily_sales(&self, now: Time) -> Option<Decimal> {
        self.sales.as_ref()?.per_day(now)
    }

    pub fn gtin(&self) -> Option<&str> {
        self.gtin.as_deref()
    }

    pub fn mpn(&self) -> Option<&str> {
        self.mpn.as_deref()
    }

    /// What it costs when it is not on sale, while it is.
    pub fn regular_price(&self) -> Option<Money> {
        let price = self.price.value()?;
        self.regular_price.filter(|regular| *regular > price.amount).map(|regular| Money::new(regular, price.currency))
    }

    pub fn options(&self) -> &Arc<Options> {
        &self.options
    }

    pub fn listed_at(&self) -> Time {
        self.listed_at
    }

    pub fn vat_percent(&self) -> Decimal {
        self.vat_percent
    }

    pub fn price(&self) -> Option<&Belief<Money>> {
        self.price.believed.as_ref()
    }

    pub fn stock(&self) -> Option<&Belief<u32>> {
        self.stock.believed.as_ref()
    }

    /// The latest reports of the believed price and stock. They are for showing: ρ must not read them.
    pub fn last_reports(&self) -> (Option<&Belief<Money>>, Option<&Belief<u32>>) {
        (self.price.last_report(), self.stock.last_report())
    }

    pub fn cost(&self) -> Option<&Belief<Money>> {
        self.cost.as_ref()
    }

    /// How many can be sold, or `None` where stock sets no limit.
    pub fn units(&self) -> Option<u32> {
        self.stock.value().filter(|_| !self.limits.sells_without_stock)
    }

    pub fn is_buyable(&self) -> bool {
        self.price().is_some() && self.units() != Some(0)
    }
}

impl Rival {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn sku(&self) -> Option<&Sku> {
        self.sku.as_ref()
    }

    /// The latest report of the believed price. It is for showing: ρ must not read it.
    pub fn last_report(&self) -> Option<&Belief<Money>> {
        self.price.last_report()
    }

    pub fn is_sold_out(&self) -> bool {
        self.sold_out_at.is_some()
    }

    pub fn price(&self) -> Option<&Belief<Money>> {
        self.price.believed.as_ref()
    }
}
