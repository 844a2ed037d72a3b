//! ρ for the shop: which scarce variants to steer away from, and which products to discount.

mod discount;
mod neighbour;
mod review;
mod ruling;
mod stance;
mod steer;
mod weigh;

use std::sync::Arc;

use imbl::{OrdMap, OrdSet};
use serde::{Deserialize, Serialize};

pub use self::stance::{Awaited, Discount, Grounds, Stance, Steer, StrategyIntention, Wait};
use crate::belief::shop::{Revision, ShopBeliefs};
use crate::command::ShopCommand;
use crate::desire::Ranking;
use crate::id::{IntentionId, ProductId, Sku};
use crate::intention::{Intention, Shift};
use crate::market::is_ample;
use crate::percept::ShopNews;
use crate::policy::Policy;
use crate::time::Time;
use review::Review;

/// The open strategy intentions. As cheap to clone as the beliefs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strategy {
    stances: OrdMap<ProductId, Arc<Stance>>,
    /// From a discounted product to the one whose stance holds the discount.
    discounted: OrdMap<ProductId, ProductId>,
    waiting: OrdMap<Awaited, OrdSet<ProductId>>,
    with_commands: OrdSet<ProductId>,
}

/// δ's and ρ's account of one percept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    /// Left out where a product's steering is unchanged and it has no competitor, or the news is only stock.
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
    /// The merchant has turned it down or ended it, and nothing material has changed.
    Rejection,
    SwitchCost,
    LeftAlone,
    /// The pause after the product's last discount.
    Resting,
    TooManyRunning,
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
        let mut review = Review::new(self, step);
        match (news, &revision.product) {
            _ if revision.verdict.is_rejected() => {}
            (ShopNews::Pause { paused: true }, _) => review.pause(),
            (ShopNews::Done { product: holder, command }, _) => review.settle(holder, command),
            (ShopNews::Ruling { intention, ruling, .. }, Some(product)) => review.follow(product, intention, *ruling),
            (_, Some(product)) => review.run(product, news, revision.is_delivery()),
            (_, None) => {}
        }
        review.finish()
    }

    /// The products on which the mere passing of time has an effect by `now`. One `Due` for each settles it.
    pub fn due<'a>(
        &'a self,
        beliefs: &'a ShopBeliefs,
        now: Time,
        policy: &'a Policy,
    ) -> impl Iterator<Item = &'a ProductId> {
        let is_due = move |id: &ProductId, stance: &Stance| {
            let steers = stance.steers.iter().map(|steer| steer.deadline);
            let mut deadlines =
                steers.chain(stance.discounts().map(|discount| discount.deadline)).chain(stance.rests_until);
            let has_aged = || {
                let Some(product) = beliefs.product(id.as_str()) else { return false };
                // Days of cover grow as the orders behind the sales rate get old.
                let mut steered = stance.steers.iter().filter_map(|steer| product.variant(&steer.subject));
                steered.any(|variant| is_ample(variant, now, &policy.strategy))
                    || (stance.discount.is_some() && product.has_outdated_rival(now, &policy.beliefs))
            };
            deadlines.any(|deadline| deadline <= now)
                || stance.wait.as_ref().is_some_and(|wait| wait.awaited == Awaited::Turn)
                || has_aged()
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
        if let Some(old) = self.stances.remove(id) {
            self.unindex(id, &old);
        }
        if let Some(discount) = &stance.discount {
            self.discounted.insert(discount.plan.product.clone(), id.clone());
        }
        if let Some(wait) = &stance.wait {
            self.waiting.entry(wait.awaited.clone()).or_default().insert(id.clone());
        }
        if !stance.outbox.is_empty() {
            self.with_commands.insert(id.clone());
        }
        if stance != Stance::default() {
            self.stances.insert(id.clone(), Arc::new(stance));
        }
    }

    fn unindex(&mut self, id: &ProductId, old: &Stance) {
        if let Some(discount) = &old.discount
            && self.discounted.get(&discount.plan.product) == Some(id)
        {
            self.discounted.remove(&discount.plan.product);
        }
        if let Some(wait) = &old.wait
            && let Some(waiting) = self.waiting.get_mut(&wait.awaited)
        {
            waiting.remove(id);
            if waiting.is_empty() {
                self.waiting.remove(&wait.awaited);
            }
        }
        if !old.outbox.is_empty() {
            self.with_commands.remove(id);
        }
    }

    fn waiting_for(&self, awaited: &Awaited) -> impl Iterator<Item = &ProductId> + use<'_> {
        self.waiting.get(awaited).into_iter().flatten()
    }

    pub fn stance(&self, product: &ProductId) -> Option<&Stance> {
        self.stances.get(product).map(Arc::as_ref)
    }

    pub fn stances(&self) -> impl Iterator<Item = (&ProductId, &Stance)> {
        self.stances.iter().map(|(id, stance)| (id, stance.as_ref()))
    }

    /// The product whose stance holds this open intention, for a `ShopNews::Ruling`.
    pub fn holder_of(&self, intention: &IntentionId) -> Option<&ProductId> {
        self.stances().find(|(_, stance)| stance.holds(intention)).map(|(id, _)| id)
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
