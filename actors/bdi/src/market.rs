//! Figures that follow from the beliefs about a product: who undercuts it, what room it has, how long it lasts.

use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Serialize};

use crate::belief::Belief;
use crate::belief::product::{Product, Rival, Variant};
use crate::id::Sku;
use crate::money::{Money, float, percent_of, share};
use crate::policy::{Policy, StrategyPolicy};
use crate::time::Time;

const HUNDRED: Decimal = Decimal::ONE_HUNDRED;

/// The competitor who is furthest under our price.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threat {
    pub competitor: String,
    /// The variant that was compared, or none for the product at its lowest price.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sku: Option<Sku>,
    pub theirs: Belief<Money>,
    pub ours: Money,
}

impl Threat {
    pub fn to(product: &Product, now: Time, policy: &Policy) -> Option<Self> {
        let ours = product.prices();
        let prices = product
            .rivals()
            .iter()
            .filter_map(|rival| Some((rival, rival.current_price(now, &policy.beliefs)?, ours.of(rival.sku())?)));
        // Ties go by name, so that the order of observation does not pick the competitor.
        let (rival, theirs, ours) = prices
            .max_by_key(|(rival, theirs, ours)| (gap_percent(*ours, *theirs.value()), rival.name(), rival.sku()))?;
        Some(Self { competitor: rival.name().to_owned(), sku: rival.sku().cloned(), theirs: theirs.clone(), ours })
    }

    /// Whether this is the same competitor's offer for the compared variant or for the whole product.
    pub(crate) fn is_offer_of(&self, rival: &Rival) -> bool {
        rival.name() == self.competitor
            && (rival.sku().is_none() || self.sku.is_none() || rival.sku() == self.sku.as_ref())
    }

    /// Negative when the competitor is dearer.
    pub fn undercut_percent(&self) -> Decimal {
        gap_percent(self.ours, *self.theirs.value())
    }

    /// As a share of our price.
    pub(crate) fn undercut(&self) -> f32 {
        float(self.undercut_percent()) / 100.0
    }

    /// How far both prices have moved since `earlier`, as a percentage of our price.
    pub fn drift_percent(&self, earlier: &Self) -> Decimal {
        let theirs = (self.theirs.value().amount - earlier.theirs.value().amount).abs();
        percent_of(theirs + (self.ours.amount - earlier.ours.amount).abs(), self.ours.amount)
    }
}

pub fn gap_percent(ours: Money, theirs: Money) -> Decimal {
    percent_of(ours.amount - theirs.amount, ours.amount)
}

/// A price that a promotion covers.
#[derive(Clone, Copy, PartialEq)]
struct Covered {
    price: Decimal,
    /// Zero where `price` is net.
    vat_percent: Decimal,
    cost: Option<Decimal>,
}

/// Sold-out variants count, because a promotion covers them as soon as they are back.
fn covered_prices(product: &Product) -> impl Iterator<Item = Covered> {
    let all = product.variants().iter().flat_map(|variant| {
        let others = variant.other_prices().iter();
        Covered::of(variant).into_iter().chain(others.map(|point| Covered {
            price: point.net.amount,
            vat_percent: Decimal::ZERO,
            cost: point.cost,
        }))
    });
    // Most variants repeat the one before, and decimal division is the dearest part of a step.
    let mut previous = None;
    all.filter(move |covered| previous.replace(*covered) != Some(*covered))
}

impl Covered {
    fn of(variant: &Variant) -> Option<Self> {
        let (vat_percent, cost) = (variant.vat_percent(), variant.cost().map(|cost| cost.value().amount));
        variant.price().map(|price| Self { price: price.value().amount, vat_percent, cost })
    }

    /// A cost of zero is a field that nobody filled in.
    fn known_cost(&self) -> Option<Decimal> {
        self.cost.filter(|cost| *cost > Decimal::ZERO)
    }

    fn room_percent(&self, floor_percent: Decimal) -> Option<u8> {
        let lowest = self
            .known_cost()?
            .checked_mul(HUNDRED.checked_add(self.vat_percent)?)?
            .checked_div(HUNDRED - floor_percent)?;
        // The shop rounds the discounted price to the cent, possibly down.
        let lowest = lowest.round_dp_with_strategy(2, RoundingStrategy::AwayFromZero);
        (self.price > lowest).then(|| percent_of(self.price.saturating_sub(lowest), self.price).floor().to_u8())?
    }

    fn margin_percent(&self, discount_percent: u8) -> Option<Decimal> {
        let paid = share(HUNDRED - Decimal::from(discount_percent), self.price);
        let net = percent_of(paid, HUNDRED.checked_add(self.vat_percent)?);
        Some(percent_of(net.saturating_sub(self.known_cost()?), net))
    }
}

/// The largest whole discount that keeps every variant, tier price and currency on or above the margin floor.
///
/// A price of unknown cost leaves no room.
pub fn room_percent(product: &Product, policy: &StrategyPolicy) -> u8 {
    let floor = policy.floor_for(product.listing());
    covered_prices(product).map(|covered| covered.room_percent(floor).unwrap_or(0)).min().unwrap_or(0)
}

/// The lowest margin among all that a discount of `discount_percent` covers, unless a cost is unknown.
pub fn margin_percent(product: &Product, discount_percent: u8) -> Option<Decimal> {
    covered_prices(product).map(|covered| covered.margin_percent(discount_percent)).min()?
}

/// The same for one variant at its own price.
pub fn variant_margin_percent(variant: &Variant, discount_percent: u8) -> Option<Decimal> {
    Covered::of(variant)?.margin_percent(discount_percent)
}

/// The discount that brings `ours` down to `theirs`, as far as `room` and the settings allow.
pub fn matching_percent(ours: Money, theirs: Money, room: u8, policy: &StrategyPolicy) -> Option<u8> {
    let wanted = gap_percent(ours, theirs).ceil().to_u8().filter(|percent| *percent > 0)?;
    let most = room.min(policy.max_discount_percent);
    (most >= policy.min_discount_percent).then(|| wanted.max(policy.min_discount_percent).min(most))
}

/// Whether some units are left, but few, or too few for the rate at which they sell.
pub fn is_scarce(variant: &Variant, now: Time, policy: &StrategyPolicy) -> bool {
    let is_low = |units| units <= policy.scarce_units || !lasts(variant, units, policy.scarce_days, now);
    variant.units().is_some_and(|units| units > 0 && is_low(units))
}

pub fn is_ample(variant: &Variant, now: Time, policy: &StrategyPolicy) -> bool {
    variant.units().is_none_or(|units| units >= policy.ample_units && lasts(variant, units, policy.ample_days, now))
}

fn lasts(variant: &Variant, units: u32, days: u32, now: Time) -> bool {
    variant.daily_sales(now).is_none_or(|rate| Decimal::from(units) >= rate.saturating_mul(days.into()))
}
