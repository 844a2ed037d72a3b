//! ρ for the shop: which scarce variants to steer away from, and which products to discount.

mod discount;
mod neighbour;
mod review;
mod steer;
mod weigh;

use std::sync::Arc;

use imbl::{OrdMap, OrdSet};
use serde::{Deserialize, Serialize};

use crate::belief::Belief;
use crate::belief::shop::{Revision, ShopBeliefs};
use crate::command::ShopCommand;
use crate::desire::Ranking;
use crate::id::{IntentionId, ProductId, Sku};
use crate::intention::{Intention, Kind, Plan, Shift};
use crate::market::Threat;
use crate::percept::ShopNews;
use crate::policy::Policy;
use crate::time::Time;
use review::Review;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steer {
    pub product: ProductId,
}

impl Plan for Steer {
    const KIND: Kind = Kind::Steer;
    type Grounds = Belief<u32>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Discount {
    /// The discounted product: the undercut one, or its neighbour.
    pub product: ProductId,
    /// The undercut product.
    pub answers: ProductId,
    pub percent: u8,
    /// The shop has confirmed the promotion.
    pub is_running: bool,
}

impl Plan for Discount {
    const KIND: Kind = Kind::Discount;
    type Grounds = Grounds;
}

/// The market as it was when a discount was chosen. Later change is measured from here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grounds {
    pub threat: Threat,
    pub scarce: Vec<Sku>,
    /// The discounted product's price and room.
    pub price: crate::money::Money,
    pub room_percent: u8,
}

/// All that is intended on account of one product. It is stored as one record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stance {
    pub steers: Vec<Intention<Steer>>,
    pub discount: Option<Intention<Discount>>,
    /// The grounds of a proposal that the operator turned down.
    pub rejected: Option<Grounds>,
    /// An answer is wanted, but has to wait for a change in another product of the category.
    pub is_waiting: bool,
    /// Commands that the shop has not confirmed yet.
    pub outbox: Vec<ShopCommand>,
}

/// The open strategy intentions. As cheap to clone as the beliefs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strategy {
    stances: OrdMap<ProductId, Arc<Stance>>,
    /// From a discounted product to the one whose stance holds the discount.
    discounted: OrdMap<ProductId, ProductId>,
    waiting: OrdSet<ProductId>,
    with_commands: OrdSet<ProductId>,
}

/// δ's and ρ's account of one percept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub desires: Vec<(ProductId, Ranking)>,
    /// Whether alternatives were weighed, beyond the checks that are always made.
    pub weighed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocked: Vec<Blocked>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shifts: Vec<Shift>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<ShopCommand>,
    /// The products whose stance changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<ProductId>,
    /// Intentions that have left the set, for the archive.
    #[serde(skip)]
    pub ended: Vec<StrategyIntention>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum StrategyIntention {
    Steer(Intention<Steer>),
    Discount(Intention<Discount>),
}

/// A discount that was wanted and not given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blocked {
    pub discount_on: ProductId,
    pub by: Blocker,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blocker {
    Intention(IntentionId),
    MarginFloor,
    SoldOut,
    NoNeighbour,
    AlreadyCheaper,
    Rejection,
    SwitchCost,
}

/// What one step may read.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub beliefs: &'a ShopBeliefs,
    pub policy: &'a Policy,
    pub now: Time,
    /// The step's place in the journal.
    pub number: u64,
}

impl Strategy {
    /// δ and ρ, after τ has made `revision` of `news`.
    pub fn reconsider(&mut self, news: &ShopNews, revision: &Revision, step: Step) -> Decision {
        match &revision.product {
            Some(product) if !revision.verdict.is_rejected() => Review::new(self, step).run(product, news),
            _ => Decision::default(),
        }
    }

    /// The products on which the mere passing of time has an effect by `now`.
    pub fn due<'a>(
        &'a self,
        beliefs: &'a ShopBeliefs,
        now: Time,
        policy: &'a Policy,
    ) -> impl Iterator<Item = &'a ProductId> {
        let is_due = move |id: &ProductId, stance: &Stance| {
            let has_outdated_rival =
                || beliefs.product(id.as_str()).is_some_and(|product| product.has_outdated_rival(now, &policy.beliefs));
            stance.steers.iter().any(|steer| steer.deadline <= now)
                || stance.discount.as_ref().is_some_and(|discount| discount.deadline <= now || has_outdated_rival())
        };
        self.stances.iter().filter(move |(id, stance)| is_due(id, stance)).map(|(id, _)| id)
    }

    /// This set with stored records in place of the present ones.
    pub fn restored(mut self, records: impl IntoIterator<Item = (ProductId, Option<Stance>)>) -> Self {
        for (id, stance) in records {
            self.put(&id, stance.unwrap_or_default());
        }
        self
    }

    fn put(&mut self, id: &ProductId, stance: Stance) {
        let old = self.stances.remove(id);
        if let Some(discount) = old.as_ref().and_then(|old| old.discount.as_ref())
            && self.discounted.get(&discount.plan.product) == Some(id)
        {
            self.discounted.remove(&discount.plan.product);
        }
        if let Some(discount) = &stance.discount {
            self.discounted.insert(discount.plan.product.clone(), id.clone());
        }
        for (set, belongs) in
            [(&mut self.waiting, stance.is_waiting), (&mut self.with_commands, !stance.outbox.is_empty())]
        {
            let _ = if belongs { set.insert(id.clone()) } else { set.remove(id) };
        }
        if stance != Stance::default() {
            self.stances.insert(id.clone(), Arc::new(stance));
        }
    }

    pub fn stance(&self, product: &ProductId) -> Option<&Stance> {
        self.stances.get(product).map(Arc::as_ref)
    }

    pub fn stances(&self) -> impl Iterator<Item = (&ProductId, &Stance)> {
        self.stances.iter().map(|(id, stance)| (id, stance.as_ref()))
    }

    pub fn discount_on(&self, product: &ProductId) -> Option<&Intention<Discount>> {
        self.stance(self.discounted.get(product)?)?.discount.as_ref()
    }

    pub fn steers_on(&self, product: &ProductId) -> &[Intention<Steer>] {
        self.stance(product).map_or(&[], |stance| &stance.steers)
    }

    pub fn steers(&self, product: &ProductId, sku: &Sku) -> bool {
        self.steers_on(product).iter().any(|steer| steer.subject == sku.as_str())
    }

    /// The unconfirmed commands, each with the product whose stance holds it.
    pub fn outbox(&self) -> impl Iterator<Item = (&ProductId, &ShopCommand)> {
        let stances = self.with_commands.iter().filter_map(|id| Some((id, self.stance(id)?)));
        stances.flat_map(|(id, stance)| stance.outbox.iter().map(move |command| (id, command)))
    }
}
