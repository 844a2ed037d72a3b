//! The same percepts under other settings.
//!
//! Some percepts were echoes of what faden had decided: confirmations, deadlines, the merchant's decisions. They are
//! made anew, or carried over to the intention that stands in the recorded one's place.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use faden_actors::store::journal::ShopStep;
use faden_bdi::belief::Verdict;
use faden_bdi::id::{IntentionId, ProductId};
use faden_bdi::intention::Status;
use faden_bdi::percept::{Percept, ShopEvent};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::{Blocker, StrategyIntention};
use faden_bdi::time::Time;
use itertools::Itertools;

use super::run::Run;

/// How late a deadline can be noticed that only the trial has.
const TICK: TimeDelta = TimeDelta::minutes(15);
const MAX_TICKS_BETWEEN_STEPS: i32 = 10_000;

pub(super) struct Trial {
    pub run: Run,
    /// What stood in the way here, by the step in which the record proposed a discount and by its product.
    pub blockers: HashMap<(u64, ProductId), Blocker>,
    looked_at: Time,
    number: u64,
}

impl Trial {
    pub fn fork(recorded: &mut Run, policy: Policy, now: Time) -> Self {
        recorded.ended = Some(Vec::new());
        let run = Run { policy, ..recorded.clone() };
        let mut trial = Self { run, blockers: HashMap::new(), looked_at: now, number: 0 };
        trial.review_all(now);
        trial
    }

    /// `recorded` is the state before the step. Returns τ's verdict where the percept came from outside.
    pub fn follow(&mut self, step: &ShopStep, recorded: &Run) -> Option<Verdict> {
        let stride = TICK.max((step.now - self.looked_at) / MAX_TICKS_BETWEEN_STEPS);
        while let Some(tick) = self.looked_at.checked_add_signed(stride).filter(|tick| *tick <= step.now) {
            self.look(tick, recorded);
        }
        self.number = step.number;
        let percept = match &step.percept.content {
            ShopEvent::Done { .. } => return None,
            // The record did not follow it, since the figures had changed.
            ShopEvent::MerchantDecision { terms: Some(_), .. } if step.decision.status_changes.is_empty() => {
                return None;
            }
            ShopEvent::MerchantDecision { intention, decision, .. } => {
                let (product, intention) = self.counterpart(intention, recorded)?;
                let content = ShopEvent::MerchantDecision { product, intention, decision: *decision, terms: None };
                &Percept { content, ..step.percept.clone() }
            }
            _ => &step.percept,
        };
        let was_paused = self.run.beliefs.is_paused();
        let (revision, decision) = self.run.repeat(step, percept);
        if step.decision.status_changes.iter().any(|change| change.from.is_none()) {
            let blockers = decision.blocked.into_iter().map(|blocked| ((step.number, blocked.discount_on), blocked.by));
            self.blockers.extend(blockers);
        }
        self.confirm(step.now);
        if was_paused && !self.run.beliefs.is_paused() {
            self.review_untouched(step.now, recorded);
        }
        (!matches!(percept.content, ShopEvent::Due { .. })).then_some(revision.verdict)
    }

    /// What is due in the record too is left to the record's own step, so that equal decisions get equal times.
    pub fn look(&mut self, now: Time, recorded: &Run) {
        let due = |run: &Run| run.strategy.due(&run.beliefs, now, &run.policy).cloned().collect_vec();
        let mut own = due(&self.run);
        if !own.is_empty() {
            let shared = HashSet::<_>::from_iter(due(recorded));
            own.retain(|product| !shared.contains(product));
        }
        self.review(own, now);
        self.looked_at = now;
    }

    /// The daemon does so when it starts with new settings.
    fn review_all(&mut self, now: Time) {
        self.review(self.run.beliefs.products().map(|product| product.id().clone()).collect(), now);
    }

    /// After a pause the daemon looks at every product, but journals only the looks that changed something.
    fn review_untouched(&mut self, now: Time, recorded: &Run) {
        let (strategy, policy) = (recorded.strategy.clone(), recorded.policy.clone());
        let mut probe = Run { beliefs: recorded.beliefs.clone().with_pause(false), strategy, policy, ..Run::default() };
        let mut products = recorded.beliefs.products().map(|product| product.id().clone()).collect_vec();
        products.retain(|product| probe.step(&due(product.clone(), now), now, 0).1.changed.is_empty());
        self.review(products, now);
    }

    fn review(&mut self, products: Vec<ProductId>, now: Time) {
        for product in products {
            self.run.step(&due(product, now), now, self.number);
            self.confirm(now);
        }
    }

    fn confirm(&mut self, now: Time) {
        let outbox = self.run.strategy.outbox();
        let done =
            outbox.map(|(product, command)| ShopEvent::Done { product: product.clone(), command: command.clone() });
        for event in done.collect_vec() {
            self.run.step(&Percept::new("shop", now, event), now, self.number);
        }
    }

    /// The open intention that is most like a recorded one, with the product whose intentions hold it.
    fn counterpart(&self, id: &IntentionId, recorded: &Run) -> Option<(ProductId, IntentionId)> {
        let holder = recorded.strategy.holder_of(id)?;
        let meant = recorded.strategy.intentions_for(holder)?.all().find(|intention| intention.id() == id)?;
        let alike = self.run.strategy.intentions_for(holder)?.all().filter(|own| subject(own) == subject(&meant));
        let own = alike.max_by_key(|own| is_proposal(own) == is_proposal(&meant))?;
        Some((holder.clone(), own.id().clone()))
    }
}

fn due(product: ProductId, now: Time) -> Percept<ShopEvent> {
    Percept::new("clock", now, ShopEvent::Due { product })
}

fn subject(intention: &StrategyIntention) -> (bool, &str) {
    match intention {
        StrategyIntention::Steer(steer) => (false, &steer.subject),
        StrategyIntention::Discount(discount) => (true, &discount.subject),
    }
}

fn is_proposal(intention: &StrategyIntention) -> bool {
    intention.transitions().last().is_some_and(|latest| latest.status == Status::Proposed)
}
