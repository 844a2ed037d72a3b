//! ρ for the shop: which scarce variants to steer away from, and which products to discount.

mod depth;
mod discount;
mod intentions;
mod merchant;
mod neighbour;
mod review;
mod steer;
mod terms;
mod weigh;

use std::collections::BTreeSet;
use std::sync::Arc;

use imbl::{OrdMap, OrdSet};
use review::Review;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

pub use self::intentions::{Awaited, Discount, Grounds, ProductIntentions, Steer, StrategyIntention, Wait};
pub use self::terms::Terms;
use crate::belief::product::{Product, Variant};
use crate::belief::shop::{Revision, ShopBeliefs};
use crate::command::ShopCommand;
use crate::desire::Ranking;
use crate::forecast::Forecast;
use crate::id::{IntentionId, ProductId, Sku};
use crate::intention::{Intention, Status, StatusChange};
use crate::market::is_ample;
use crate::percept::ShopEvent;
use crate::policy::Policy;
use crate::time::Time;

/// The open strategy intentions. As cheap to clone as the beliefs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strategy {
    by_product: OrdMap<ProductId, Arc<ProductIntentions>>,
    /// From a discounted product to the one whose intentions hold the discount.
    discounted: OrdMap<ProductId, ProductId>,
    waiting: OrdMap<Awaited, OrdSet<ProductId>>,
    /// Those that wait for a place, by how far they are undercut.
    in_line: OrdSet<(Decimal, ProductId)>,
    with_commands: OrdSet<ProductId>,
    /// The products whose intentions hold a trial.
    trials: OrdSet<ProductId>,
}

/// δ's and ρ's account of one percept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    /// Left out where a product's steering is unchanged and it has no competitor, or the event is only stock.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub desires: Vec<(ProductId, Ranking)>,
    /// Whether alternatives were weighed, beyond the checks that are always made.
    pub weighed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocked: Vec<Blocked>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "shifts")]
    pub status_changes: Vec<StatusChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<ShopCommand>,
    /// The products whose intentions changed.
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
    /// With the forecast of the best depth, or of the one that ran.
    Unprofitable(Box<Forecast>),
    TooManyTrials,
}

/// What one step may read.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub beliefs: &'a ShopBeliefs,
    pub policy: &'a Policy,
    pub now: Time,
    /// The step's place in the journal.
    pub number: u64,
}

impl Strategy {
    /// δ and ρ, after τ has made `revision` of `event`.
    pub(crate) fn reconsider(&mut self, event: &ShopEvent, revision: &Revision, inputs: Inputs) -> Decision {
        let mut review = Review::new(self, inputs);
        match (event, &revision.product) {
            _ if revision.verdict.is_rejected() || revision.is_repeat => {}
            (ShopEvent::Pause { paused: true }, _) => review.pause(),
            (ShopEvent::Done { product: holder, command }, _) => review.settle(holder, command),
            (ShopEvent::MerchantDecision { intention, decision, terms, .. }, Some(product)) => {
                review.follow(product, intention, *decision, terms.as_deref())
            }
            (_, Some(product)) => review.run(product, event, revision.is_delivery()),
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
        let is_due = move |id: &ProductId, intentions: &ProductIntentions| {
            let steers = intentions.steers.iter().map(|steer| steer.deadline);
            let mut deadlines =
                steers.chain(intentions.discounts().map(|discount| discount.deadline)).chain(intentions.rests_until);
            let has_aged = || {
                let Some(product) = beliefs.product(id.as_str()) else { return false };
                // Days of cover grow as the orders behind the sales rate get old.
                self.steered(product).any(|variant| is_ample(variant, now, &policy.strategy))
                    || (intentions.discount.is_some() && product.has_outdated_rival(now, &policy.beliefs))
            };
            deadlines.any(|deadline| deadline <= now)
                || intentions.wait.as_ref().is_some_and(|wait| wait.awaited == Awaited::Turn)
                || (beliefs.is_paused() && intentions.is_at_work())
                || has_aged()
        };
        self.by_product.iter().filter(move |(id, intentions)| is_due(id, intentions)).map(|(id, _)| id)
    }

    /// This set with stored records in place of the present ones.
    pub fn restored(mut self, records: impl IntoIterator<Item = (ProductId, Option<ProductIntentions>)>) -> Self {
        for (id, intentions) in records {
            self.put(&id, intentions.unwrap_or_default());
        }
        self
    }

    fn put(&mut self, id: &ProductId, intentions: ProductIntentions) {
        if let Some(old) = self.by_product.remove(id) {
            self.unindex(id, &old);
        }
        if let Some(discount) = &intentions.discount {
            self.discounted.insert(discount.plan.product.clone(), id.clone());
        }
        if let Some(wait) = &intentions.wait {
            self.waiting.entry(wait.awaited.clone()).or_default().insert(id.clone());
        }
        self.in_line.extend(intentions.place_in_line(id));
        if !intentions.outbox.is_empty() {
            self.with_commands.insert(id.clone());
        }
        if intentions.discounts().any(|discount| discount.plan.is_trial) {
            self.trials.insert(id.clone());
        }
        if intentions != ProductIntentions::default() {
            self.by_product.insert(id.clone(), Arc::new(intentions));
        }
    }

    fn unindex(&mut self, id: &ProductId, old: &ProductIntentions) {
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
        old.place_in_line(id).and_then(|place| self.in_line.remove(&place));
        if !old.outbox.is_empty() {
            self.with_commands.remove(id);
        }
        self.trials.remove(id);
    }

    fn waiting_for(&self, awaited: &Awaited) -> impl Iterator<Item = &ProductId> + use<'_> {
        self.waiting.get(awaited).into_iter().flatten()
    }

    pub fn intentions_for(&self, product: &ProductId) -> Option<&ProductIntentions> {
        self.by_product.get(product).map(Arc::as_ref)
    }

    pub fn by_product(&self) -> impl Iterator<Item = (&ProductId, &ProductIntentions)> {
        self.by_product.iter().map(|(id, intentions)| (id, intentions.as_ref()))
    }

    /// The product whose intentions hold this open intention, for a `ShopEvent::MerchantDecision`.
    pub fn holder_of(&self, intention: &IntentionId) -> Option<&ProductId> {
        self.by_product().find(|(_, intentions)| intentions.holds(intention)).map(|(id, _)| id)
    }

    /// The discounts that wait for approval.
    pub fn proposals(&self) -> impl Iterator<Item = &Intention<Discount>> {
        let discounts = self.by_product().flat_map(|(_, intentions)| intentions.discounts());
        discounts.filter(|discount| discount.status() == Status::Proposed)
    }

    pub fn discount_on(&self, product: &ProductId) -> Option<&Intention<Discount>> {
        self.intentions_for(self.discounted.get(product)?)?.discount.as_ref()
    }

    pub fn steers_on(&self, product: &ProductId) -> &[Intention<Steer>] {
        self.intentions_for(product).map_or(&[], |intentions| &intentions.steers)
    }

    pub fn steers(&self, product: &ProductId, sku: &Sku) -> bool {
        self.steers_on(product).iter().any(|steer| steer.subject == sku.as_str())
    }

    /// The variants that a `steer` intention protects, in the catalogue's order.
    pub fn steered<'p>(&self, product: &'p Product) -> impl Iterator<Item = &'p Variant> {
        let skus: BTreeSet<_> = self.steers_on(product.id()).iter().map(|steer| steer.subject.as_str()).collect();
        product.variants().iter().map(AsRef::as_ref).filter(move |it: &&Variant| skus.contains(it.sku().as_str()))
    }

    /// The unconfirmed commands, each with the product whose intentions hold it.
    pub fn outbox(&self) -> impl Iterator<Item = (&ProductId, &ShopCommand)> {
        let by_product = self.with_commands.iter().filter_map(|id| Some((id, self.intentions_for(id)?)));
        by_product.flat_map(|(id, intentions)| intentions.outbox.iter().map(move |command| (id, command)))
    }
}
