//! Figures that follow from the beliefs about a product: who undercuts it, and what room it has.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};

use crate::belief::Belief;
use crate::belief::product::{Product, Variant};
use crate::money::{Money, percent_of};
use crate::policy::{Policy, StrategyPolicy};
use crate::time::Time;

/// The competitor who is furthest under our price.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threat {
    pub competitor: String,
    pub theirs: Belief<Money>,
    pub ours: Money,
}

impl Threat {
    pub fn to(product: &Product, now: Time, policy: &Policy) -> Option<Self> {
        let prices = product.rivals().iter().filter_map(|rival| {
            Some((rival, rival.current_price(now, &policy.beliefs)?, product.price_of(rival.sku())?))
        });
        let (rival, theirs, ours) = prices.max_by_key(|(_, theirs, ours)| gap_percent(*ours, *theirs.value()))?;
        Some(Self { competitor: rival.name().to_owned(), theirs: theirs.clone(), ours })
    }

    /// Negative when the competitor is dearer.
    pub fn undercut_percent(&self) -> Decimal {
        gap_percent(self.ours, *self.theirs.value())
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

/// The largest whole discount that keeps every variant on or above the margin floor.
///
/// Sold-out variants count, because a promotion covers them as soon as they are back. A priced variant
/// of unknown cost leaves no room.
pub fn room_percent(product: &Product, policy: &StrategyPolicy) -> u8 {
    let priced = product.variants().iter().filter(|variant| variant.price().is_some());
    priced.map(|variant| variant_room(variant, policy).unwrap_or(0)).min().unwrap_or(0)
}

fn variant_room(variant: &Variant, policy: &StrategyPolicy) -> Option<u8> {
    let hundred = Decimal::ONE_HUNDRED;
    let lowest_gross = (variant.cost()?.value().amount)
        .checked_mul(hundred + variant.vat_percent())?
        .checked_div(hundred - policy.margin_floor_percent)?;
    // The shop rounds the discounted price to the cent, possibly down.
    let lowest_gross = lowest_gross.round_dp_with_strategy(2, rust_decimal::RoundingStrategy::AwayFromZero);
    let price = variant.price()?.value().amount;
    percent_of(price - lowest_gross, price).floor().to_u8()
}

/// The discount that brings `ours` down to `theirs`, as far as `room` allows.
pub fn matching_percent(ours: Money, theirs: Money, room: u8, policy: &StrategyPolicy) -> Option<u8> {
    let wanted = gap_percent(ours, theirs).ceil().to_u8().filter(|percent| *percent > 0)?;
    (room >= policy.min_discount_percent).then(|| wanted.max(policy.min_discount_percent).min(room))
}
