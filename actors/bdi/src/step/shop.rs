//! A step for the shop.

use crate::belief::shop::{Revision, ShopBeliefs};
use crate::percept::{Percept, ShopEvent};
use crate::policy::Policy;
use crate::reconsider::strategy::{Decision, Inputs, Strategy};
use crate::time::Time;

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub percept: &'a Percept<ShopEvent>,
    pub policy: &'a Policy,
    pub now: Time,
}

impl Step<'_> {
    /// `number` is the step's place in the journal, from which new intentions take their ids.
    pub fn run(self, number: u64, beliefs: &mut ShopBeliefs, strategy: &mut Strategy) -> (Revision, Decision) {
        let revision = self.revise(beliefs);
        let decision = self.deliberate(number, beliefs, &revision, strategy);
        (revision, decision)
    }

    /// τ.
    pub fn revise(self, beliefs: &mut ShopBeliefs) -> Revision {
        beliefs.revise(self.percept, self.now, self.policy)
    }

    /// δ and ρ, on the beliefs as `revise` left them.
    pub fn deliberate(
        self,
        number: u64,
        beliefs: &ShopBeliefs,
        revision: &Revision,
        strategy: &mut Strategy,
    ) -> Decision {
        strategy.reconsider(
            &self.percept.content,
            revision,
            Inputs { beliefs, policy: self.policy, now: self.now, number },
        )
    }
}
