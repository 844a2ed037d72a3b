//! The merchant's word: approving, rejecting or ending an intention, and pausing them all.

use super::review::Review;
use super::{Awaited, Inputs, ProductIntentions, Terms};
use crate::id::{IntentionId, ProductId};
use crate::intention::{Reason, Status};
use crate::percept::{MerchantDecision, ShopEvent};
use crate::policy::Edition;

const MAX_ENDED_AT_ONCE: usize = 1000;

impl Review<'_> {
    /// A decision on an intention that has ended, or that it does not fit, changes nothing.
    pub(super) fn follow(
        &mut self,
        product: &ProductId,
        id: &IntentionId,
        decision: MerchantDecision,
        seen: Option<&str>,
    ) {
        let holds =
            |holder: &&ProductId| self.strategy.intentions_for(holder).is_some_and(|intentions| intentions.holds(id));
        let Some(holder) = [product].into_iter().chain(self.strategy.discounted.get(product)).find(holds).cloned()
        else {
            return;
        };
        let is_proposal =
            |review: &Self| review.latest_for(&holder).is_some_and(|last| last.id == *id && !last.is_active());
        let due = ShopEvent::Due { product: holder.clone() };
        match decision {
            MerchantDecision::Approve | MerchantDecision::Reject if !is_proposal(self) => return,
            MerchantDecision::Approve if seen.is_some() && seen != self.terms_for(&holder).as_deref() => {}
            MerchantDecision::Approve => {
                // Time has passed since the proposal was last checked, and the settings may have changed.
                let discounted = self.latest_for(&holder).map(|proposal| proposal.plan.product.clone());
                discounted.iter().chain([&holder]).for_each(|product| self.run(product, &due, false));
                if is_proposal(self) {
                    self.activate(&holder, Some(Reason::Approved));
                }
            }
            MerchantDecision::Reject => self.decline(&holder, id, Reason::Rejected),
            MerchantDecision::End => self.decline(&holder, id, Reason::EndedByHand),
            MerchantDecision::SwitchedOff => self.decline(&holder, id, Reason::SwitchedOff),
        }
        self.wake_those_waiting_for(&holder);
        self.run(&holder, &due, false);
    }

    fn terms_for(&self, holder: &ProductId) -> Option<String> {
        let Inputs { beliefs, policy, now, .. } = self.inputs;
        Terms::of(self.latest_for(holder)?, beliefs, now, policy).map(|terms| terms.digest)
    }

    fn decline(&mut self, holder: &ProductId, id: &IntentionId, reason: Reason) {
        if let Some(steer) = self.strategy.steers_on(holder).iter().find(|steer| steer.id == *id) {
            let sku = steer.subject.as_str().into();
            self.edit(holder, |intentions, _| intentions.unsteered.push(sku));
            return self.end_steers(holder, |steer| (steer.id == *id).then_some((Status::Abandoned, reason)));
        }
        let Some(discounted) = self.discount_for(holder).map(|discount| discount.plan.product.clone()) else { return };
        // Whoever waits for this product would put a discount straight back on it.
        let waiting = self.strategy.waiting_for(&Awaited::Product(discounted));
        for product in waiting.chain([holder]).cloned().collect::<Vec<_>>() {
            let grounds = self.product(&product).and_then(|product| self.grounds_for(product));
            let grounds = grounds.or_else(|| Some(self.discount_for(&product)?.committed_on.clone()));
            self.edit(&product, |intentions, _| intentions.declined = grounds);
        }
        self.end_discounts(holder, reason, |discount| discount.id == *id || !discount.is_active());
    }

    /// Every discount ends at once. Steers have no effect during a pause, so those that are left over fall due.
    pub(super) fn pause(&mut self) {
        let is_bounded = self.inputs.policy.edition >= Edition::Third;
        let mut room = if is_bounded { MAX_ENDED_AT_ONCE } else { usize::MAX };
        let fits = |(_, intentions): &(&ProductId, &ProductIntentions)| {
            room.checked_sub(intentions.steers.len().max(1)).map(|left| room = left).is_some()
        };
        let products: Vec<_> = self.strategy.by_product().take_while(fits).map(|(id, _)| id.clone()).collect();
        products.iter().for_each(|product| self.stand_down(product));
        for holder in self.strategy.discounted.values().cloned().collect::<Vec<_>>() {
            self.end_paused_discounts(&holder);
        }
    }

    pub(super) fn stand_down(&mut self, product: &ProductId) {
        self.end_steers(product, |_| Some((Status::Abandoned, Reason::Paused)));
        self.end_paused_discounts(product);
        self.set_wait(product, None);
    }

    fn end_paused_discounts(&mut self, holder: &ProductId) {
        self.end_discounts(holder, Reason::Paused, |discount| !discount.is_active());
        self.end_discounts(holder, Reason::Paused, |_| true);
    }
}
