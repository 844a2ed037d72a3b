//! The shop's core on one course through the journal, and the intentions that it had on the way.

use std::collections::HashMap;

use faden_actors::store::journal::ShopStep;
use faden_bdi::belief::shop::{Revision, ShopBeliefs};
use faden_bdi::belief::{Verdict, Why};
use faden_bdi::id::IntentionId;
use faden_bdi::percept::{Percept, ShopEvent};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::{Decision, Strategy, StrategyIntention};
use faden_bdi::step::shop::Step;
use faden_bdi::time::Time;

#[derive(Clone, Default)]
pub(super) struct Run {
    pub beliefs: ShopBeliefs,
    pub strategy: Strategy,
    pub policy: Policy,
    /// Kept only while there is another run to compare them with.
    pub ended: Option<Vec<StrategyIntention>>,
    /// The step that proposed each of the intentions since then.
    pub origins: HashMap<IntentionId, u64>,
}

impl Run {
    /// The recorded step with its percept, or with `percept` in its place.
    pub fn repeat(&mut self, step: &ShopStep, percept: &Percept<ShopEvent>) -> (Revision, Decision) {
        // Only the store knows a repeat, so that is something the step read and not something it decided.
        if step.revision.verdict == Verdict::Rejected(Why::Duplicate) {
            return (step.revision.clone(), Decision::default());
        }
        step.repeats.iter().for_each(|repeat| drop(self.beliefs.revise(repeat, step.now, &self.policy)));
        self.step(percept, step.now, step.number)
    }

    pub fn step(&mut self, percept: &Percept<ShopEvent>, now: Time, number: u64) -> (Revision, Decision) {
        let (revision, mut decision) =
            Step { percept, policy: &self.policy, now }.run(number, &mut self.beliefs, &mut self.strategy);
        let ended = std::mem::take(&mut decision.ended);
        if let Some(kept) = &mut self.ended {
            kept.extend(ended);
            let proposed = decision.status_changes.iter().filter(|change| change.from.is_none());
            self.origins.extend(proposed.map(|change| (change.intention.clone(), number)));
        }
        (revision, decision)
    }

    pub fn intentions(&self) -> impl Iterator<Item = StrategyIntention> {
        let open = self.strategy.by_product().flat_map(|(_, intentions)| intentions.all());
        self.ended.iter().flatten().cloned().chain(open)
    }
}
