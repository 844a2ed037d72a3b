//! One pass of ρ: from the product that a percept touched to all whose intentions depend on it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::Decimal;

use super::{Awaited, Decision, Inputs, ProductIntentions, Strategy};
use crate::belief::product::Product;
use crate::command::ShopCommand;
use crate::desire::{Ranking, Situation, rank};
use crate::id::ProductId;
use crate::market::Threat;
use crate::percept::ShopEvent;
use crate::policy::{Edition, StrategyPolicy};

/// Bounds one step. Whatever is left over becomes due, and gets a step of its own.
const MAX_WEIGHINGS: usize = 64;

pub(super) struct Review<'a> {
    pub strategy: &'a mut Strategy,
    pub inputs: Inputs<'a>,
    pub limits: &'a StrategyPolicy,
    pub decision: Decision,
    /// Products whose wait is over, so that they are weighed even if the market has not moved.
    pub woken: BTreeSet<ProductId>,
    /// Products whose discount has ended in this step, and may yet be replaced in it.
    pub interrupted: Vec<ProductId>,
    /// A stack, with the product of the event on top.
    to_weigh: Vec<ProductId>,
    changed: BTreeSet<ProductId>,
    /// The beliefs stand still during a step, and a product may have hundreds of offers.
    threats: RefCell<BTreeMap<ProductId, Option<Threat>>>,
}

impl<'a> Review<'a> {
    pub fn new(strategy: &'a mut Strategy, inputs: Inputs<'a>) -> Self {
        let (woken, interrupted, to_weigh, changed, threats) = Default::default();
        Self {
            strategy,
            inputs,
            limits: &inputs.policy.strategy,
            decision: Decision::default(),
            woken,
            interrupted,
            to_weigh,
            changed,
            threats,
        }
    }

    pub fn run(&mut self, id: &ProductId, event: &ShopEvent, is_delivery: bool) {
        let now = self.inputs.now;
        let has_rested = self
            .strategy
            .intentions_for(id)
            .and_then(|intentions| intentions.rests_until)
            .is_some_and(|end| end <= now);
        if has_rested {
            self.edit(id, |intentions, _| intentions.rests_until = None);
        }
        if self.inputs.beliefs.is_paused() {
            return self.stand_down(id);
        }
        let status_changes = self.decision.status_changes.len();
        self.review_steering(id);
        let holder = self.strategy.discounted.get(id).filter(|holder| *holder != id).cloned();
        holder.iter().chain([id]).for_each(|id| self.check_discounts(id));
        let has_moved = has_rested || self.decision.status_changes.len() > status_changes;
        let is_about_stock =
            matches!(event, ShopEvent::Stock { .. } | ShopEvent::Sold { .. } | ShopEvent::SoldEarlier { .. });
        let may_be_freer = has_moved || !(is_about_stock || matches!(event, ShopEvent::CompetitorPrice { .. }));
        if may_be_freer {
            self.wake_those_waiting_for(id);
        }
        if matches!(event, ShopEvent::Due { .. } | ShopEvent::Listed { .. }) {
            self.wake(id);
        }
        // It is held against all who wait in its category, which is too dear for every sale.
        if may_be_freer || is_delivery {
            self.offer_as_neighbour(id);
        }
        // Stock bears on a discount only through an intention that it has shifted, or a wait that it may end.
        if !is_about_stock
            || has_moved
            || self.strategy.intentions_for(id).is_some_and(|intentions| intentions.wait.is_some())
        {
            holder.iter().chain([id]).for_each(|id| self.weigh_later(id));
        }
        self.weigh_all();
    }

    pub fn weigh_all(&mut self) {
        for _ in 0..MAX_WEIGHINGS {
            if self.to_weigh.is_empty() {
                self.fill_free_place();
            }
            let Some(id) = self.to_weigh.pop() else { return };
            self.weigh(&id);
        }
        self.fill_free_place();
        for id in std::mem::take(&mut self.to_weigh) {
            let weighed_on = self.product(&id).and_then(|product| self.grounds_for(product));
            self.set_wait(&id, weighed_on.map(|grounds| (Awaited::Turn, grounds)));
        }
    }

    pub fn finish(mut self) -> Decision {
        for id in std::mem::take(&mut self.interrupted) {
            if self.strategy.discount_on(&id).is_none() {
                self.rest(&id);
            }
        }
        Decision { changed: self.changed.into_iter().collect(), ..self.decision }
    }

    pub fn settle(&mut self, holder: &ProductId, command: &ShopCommand) {
        self.edit(holder, |intentions, _| {
            intentions.outbox.retain(|pending| pending != command);
            if let Some(discount) = intentions.discount.as_mut().filter(|discount| discount.id == *command.intention())
            {
                discount.plan.is_running = discount.is_active();
            }
        });
    }

    pub fn weigh_later(&mut self, id: &ProductId) {
        self.to_weigh.retain(|queued| queued != id);
        self.to_weigh.push(id.clone());
    }

    pub fn wake(&mut self, id: &ProductId) {
        if self.woken.insert(id.clone()) {
            self.to_weigh.push(id.clone());
        }
    }

    pub fn wake_those_waiting_for(&mut self, id: &ProductId) {
        let waiting: Vec<_> = self.strategy.waiting_for(&Awaited::Product(id.clone())).cloned().collect();
        waiting.iter().for_each(|id| self.wake(id));
    }

    fn fill_free_place(&mut self) {
        if let Some((_, id)) = self.has_free_place().then(|| self.first_in_line()).flatten() {
            self.wake(&id.clone());
        }
        let has_place = self.strategy.trials.len() < self.limits.max_trials;
        let next = self.strategy.waiting_for(&Awaited::Trial).next().filter(|_| has_place).cloned();
        next.iter().for_each(|id| self.wake(id));
    }

    fn has_free_place(&self) -> bool {
        self.strategy.discounted.len() < self.limits.max_running_discounts
    }

    /// Of the products that wait for a place, the one that is undercut the most, and by how much.
    fn first_in_line(&self) -> Option<(Decimal, &ProductId)> {
        self.strategy.in_line.get_max().map(|(undercut, id)| (*undercut, id))
    }

    pub fn has_place_for(&self, id: &ProductId, threat: &Threat) -> bool {
        self.has_free_place()
            && self.first_in_line().is_none_or(|(undercut, first)| first == id || undercut <= threat.undercut_percent())
    }

    pub fn product(&self, id: &ProductId) -> Option<&'a Product> {
        self.inputs.beliefs.product(id.as_str()).map(AsRef::as_ref)
    }

    pub fn current_threat(&self, product: &Product) -> Option<Threat> {
        let find = || Threat::to(product, self.inputs.now, self.inputs.policy);
        self.threats.borrow_mut().entry(product.id().clone()).or_insert_with(find).clone()
    }

    /// A running discount was promised for its whole time, so its competitor's price stands until there is news of it.
    pub fn threat(&self, product: &Product) -> Option<Threat> {
        let Inputs { policy, now, .. } = self.inputs;
        let running = self.discount_for(product.id()).filter(|it| it.is_active() && policy.edition != Edition::First);
        let unheard_of = running.map(|discount| &discount.committed_on.threat).filter(|then| {
            let mut offers = product.rivals().iter().filter(|rival| then.is_offer_of(rival));
            !offers.any(|rival| rival.is_sold_out() || rival.current_price(now, &policy.beliefs).is_some())
        });
        let standing =
            unheard_of.and_then(|it| Some(Threat { ours: product.price_of(it.sku.as_ref())?, ..it.clone() }));
        standing.into_iter().chain(self.current_threat(product)).max_by_key(Threat::undercut_percent)
    }

    /// δ, for a product that has room for a discount unless `situation` says otherwise.
    pub fn desires(&self, threat: Option<&Threat>, situation: Situation) -> Ranking {
        let room_percent = situation.room_percent.or(Some(self.limits.min_discount_percent));
        let undercut_percent = threat.map(Threat::undercut_percent);
        rank(
            &Situation { undercut_percent, room_percent, weighs_profit: self.weighs_profit(), ..situation },
            self.inputs.policy,
        )
    }

    pub fn edit(&mut self, id: &ProductId, change: impl FnOnce(&mut ProductIntentions, &mut Decision)) {
        let before = self.strategy.intentions_for(id);
        let mut intentions = before.cloned().unwrap_or_default();
        change(&mut intentions, &mut self.decision);
        if *before.unwrap_or(&ProductIntentions::default()) != intentions {
            self.strategy.put(id, intentions);
            self.changed.insert(id.clone());
        }
    }

    pub fn seed(&self) -> String {
        seed(self.inputs.number, &self.decision)
    }
}

/// What a new intention's id is made from.
pub(super) fn seed(step: u64, so_far: &Decision) -> String {
    format!("{step} {}", so_far.status_changes.len())
}
