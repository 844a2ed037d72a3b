//! The figures on which a merchant decides a proposal. An approval holds for these and no others.

use rust_decimal::Decimal;
use sha2::{Digest, Sha256};

use super::Discount;
use crate::belief::product::{Product, Variant};
use crate::belief::shop::ShopBeliefs;
use crate::id::Sku;
use crate::intention::Intention;
use crate::market::{Threat, margin_percent, room_percent, variant_margin_percent};
use crate::money::{Money, share};
use crate::policy::Policy;
use crate::time::Time;

#[derive(Clone, Debug)]
pub struct Terms {
    /// As it is now, unless it is gone.
    pub threat: Threat,
    /// The variant whose price and margins these are.
    pub sku: Sku,
    pub price: Money,
    pub reduced_price: Money,
    pub margin_percent: Option<Decimal>,
    pub reduced_margin_percent: Option<Decimal>,
    /// Among all variants, tier prices and currencies.
    pub lowest_margin_percent: Option<Decimal>,
    pub floor_percent: Decimal,
    pub room_percent: u8,
    /// It changes with any of these, the plan, or a price, cost or stock figure of the products involved.
    pub digest: String,
}

impl Terms {
    /// `None` where the product has gone or has no price.
    pub fn of(discount: &Intention<Discount>, beliefs: &ShopBeliefs, now: Time, policy: &Policy) -> Option<Self> {
        let plan = &discount.plan;
        let (product, answered) = (beliefs.product(plan.product.as_str())?, beliefs.product(plan.answers.as_str())?);
        let threat = Threat::to(answered, now, policy).unwrap_or_else(|| discount.committed_on.threat.clone());
        let compared = threat.sku.as_ref().and_then(|sku| product.variant(sku.as_str()));
        let priced = product.variants().iter().filter_map(|it| Some((it.price()?.value().amount, it.as_ref())));
        let variant = compared.or_else(|| priced.min_by_key(|(amount, _)| *amount).map(|(_, variant)| variant))?;
        let (price, strategy) = (*variant.price()?.value(), &policy.strategy);
        let paid = share(Decimal::from(100u8.saturating_sub(plan.percent)), price.amount);
        let (floor_percent, lowest) = (strategy.floor_for(product.listing()), margin_percent(product, plan.percent));
        let forecast = plan.forecast.as_ref().map(|it| [it.gain, it.low, it.high]);
        let figures = format!(
            "{:?}",
            (
                (discount.id.as_str(), plan.percent, plan.is_trial, forecast, strategy.discount_duration),
                (&threat.competitor, threat.theirs.value().rounded(), variant.sku().as_str()),
                (floor_percent.normalize(), lowest.map(|it| it.normalize()), figures(product), figures(answered)),
            )
        );
        Some(Self {
            threat,
            sku: variant.sku().clone(),
            price,
            reduced_price: Money::new(paid, price.currency),
            margin_percent: variant_margin_percent(variant, 0),
            reduced_margin_percent: variant_margin_percent(variant, plan.percent),
            lowest_margin_percent: lowest,
            floor_percent,
            room_percent: room_percent(product, strategy),
            digest: hex::encode(&Sha256::digest(figures)[..6]),
        })
    }
}

fn figures(product: &Product) -> Vec<(Option<Decimal>, Option<Decimal>, Option<u32>)> {
    let of = |variant: &Variant| {
        let [price, cost] = [variant.price(), variant.cost()].map(|it| it.map(|it| it.value().amount.normalize()));
        (price, cost, variant.stock().map(|stock| *stock.value()))
    };
    product.variants().iter().map(|variant| of(variant)).collect()
}
