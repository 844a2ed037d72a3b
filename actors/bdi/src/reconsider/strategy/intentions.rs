//! What is intended on account of one product.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::belief::Belief;
use crate::command::ShopCommand;
use crate::forecast::{Forecast, Outcome};
use crate::id::{Category, IntentionId, ProductId, Sku};
use crate::intention::{Intention, Kind, Plan, Transition};
use crate::market::Threat;
use crate::money::{Money, percent_of};
use crate::policy::Audience;
use crate::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steer {
    pub product: ProductId,
}

impl Plan for Steer {
    const KIND: Kind = Kind::Steer;
    type Grounds = Belief<u32>;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Discount {
    /// The discounted product: the undercut one, or its neighbour.
    pub product: ProductId,
    /// The undercut product.
    pub answers: ProductId,
    pub percent: u8,
    /// The shop has confirmed the promotion.
    pub is_running: bool,
    #[serde(default, skip_serializing_if = "Audience::is_default")]
    pub audience: Audience,
    /// It is given to learn from, and may not pay.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_trial: bool,
    /// Where the cost model has chosen it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forecast: Option<Box<Forecast>>,
    /// Once it has run and ended, in a shop with sales on record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Box<Outcome>>,
}

impl Plan for Discount {
    const KIND: Kind = Kind::Discount;
    type Grounds = Grounds;
}

/// The market as it was when a discount was chosen. Later change is measured from here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grounds {
    pub threat: Threat,
    /// The undercut product's scarce variants.
    pub scarce: Vec<Sku>,
    /// The discounted product's price and room.
    pub price: Money,
    pub room_percent: u8,
}

impl Grounds {
    /// The largest move since `earlier`, as a percentage of our price. Lost room is the cheap checks' matter.
    pub(super) fn drift_percent(&self, earlier: &Self) -> Decimal {
        let price = percent_of((self.price.amount - earlier.price.amount).abs(), self.price.amount);
        let room_gained = self.room_percent.saturating_sub(earlier.room_percent);
        self.threat.drift_percent(&earlier.threat).max(price).max(room_gained.into())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StrategyIntention {
    Steer(Intention<Steer>),
    Discount(Intention<Discount>),
}

impl StrategyIntention {
    pub fn id(&self) -> &IntentionId {
        match self {
            Self::Steer(steer) => &steer.id,
            Self::Discount(discount) => &discount.id,
        }
    }

    /// The steered or discounted product.
    pub fn product(&self) -> &ProductId {
        match self {
            Self::Steer(steer) => &steer.plan.product,
            Self::Discount(discount) => &discount.plan.product,
        }
    }

    pub fn transitions(&self) -> &[Transition] {
        match self {
            Self::Steer(steer) => steer.transitions(),
            Self::Discount(discount) => discount.transitions(),
        }
    }
}

/// A weighing that came to nothing. It is not repeated until the market has moved or `awaited` has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    pub awaited: Awaited,
    pub weighed_on: Grounds,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    /// Nothing but the market.
    Market,
    /// A delivery: the undercut product is sold out.
    Stock,
    /// A product of this category that can serve as a neighbour.
    Neighbour(Category),
    /// This product, to become free for a discount.
    Product(ProductId),
    /// A place among the discounts that may run at once.
    Place,
    /// A place among the trials.
    Trial,
    /// A step of its own: the last one had too much to weigh.
    Turn,
}

/// It is stored as one record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProductIntentions {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steers: Vec<Intention<Steer>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discount: Option<Intention<Discount>>,
    /// A proposal to change the depth of `discount`, which runs on until this is approved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor: Option<Intention<Discount>>,
    /// The market in which the merchant last turned a discount down or ended it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declined: Option<Grounds>,
    /// Scarce variants that the merchant wants sold as usual.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsteered: Vec<Sku>,
    /// The end of the pause that follows a discount on this product.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rests_until: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait: Option<Wait>,
    /// Commands that the shop has not confirmed yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outbox: Vec<ShopCommand>,
}

impl ProductIntentions {
    /// The open intentions.
    pub fn all(&self) -> impl Iterator<Item = StrategyIntention> {
        let steers = self.steers.iter().cloned().map(StrategyIntention::Steer);
        steers.chain(self.discounts().cloned().map(StrategyIntention::Discount))
    }

    pub fn discounts(&self) -> impl Iterator<Item = &Intention<Discount>> {
        self.discount.iter().chain(&self.successor)
    }

    /// Whether a pause has something to end.
    pub(super) fn is_at_work(&self) -> bool {
        !self.steers.is_empty() || self.discount.is_some() || self.wait.is_some()
    }

    pub(super) fn place_in_line(&self, holder: &ProductId) -> Option<(Decimal, ProductId)> {
        let wait = self.wait.as_ref().filter(|wait| wait.awaited == Awaited::Place)?;
        Some((wait.weighed_on.threat.undercut_percent(), holder.clone()))
    }

    pub(super) fn holds(&self, id: &IntentionId) -> bool {
        self.steers.iter().any(|steer| steer.id == *id) || self.discounts().any(|discount| discount.id == *id)
    }
}
