//! The life of a discount: the checks that are always made, and committing to or ending one.

use rust_decimal::Decimal;

use super::review::Review;
use super::{Discount, Grounds, StrategyIntention};
use crate::belief::product::{Product, Variant};
use crate::command::ShopCommand;
use crate::id::{IntentionId, ProductId};
use crate::intention::{Commitment, Intention, Proposal, Reason, Status};
use crate::market::{gap_percent, room_percent};
use crate::policy::Mode;
use crate::time::after;

/// Nothing has been staked on a proposal, so it follows desires under any commitment strategy.
pub(super) fn commitment_of(discount: &Intention<Discount>) -> Commitment {
    if discount.is_active() { discount.commitment } else { Commitment::OpenMinded }
}

impl Review<'_> {
    pub(super) fn discount_for(&self, holder: &ProductId) -> Option<&Intention<Discount>> {
        self.strategy.stance(holder)?.discount.as_ref()
    }

    pub(super) fn check_discount(&mut self, holder: &ProductId) {
        if let Some((status, reason)) = self.discount_for(holder).and_then(|discount| self.end_of_discount(discount)) {
            self.end_discount(holder, status, reason);
        }
    }

    fn end_of_discount(&self, discount: &Intention<Discount>) -> Option<(Status, Reason)> {
        let abandoned = |reason| Some((Status::Abandoned, reason));
        let (Some(product), Some(undercut)) =
            (self.product(&discount.plan.product), self.product(&discount.plan.answers))
        else {
            return abandoned(Reason::Delisted);
        };
        let (policy, commitment) = (&self.step.policy.strategy, commitment_of(discount));
        if discount.deadline <= self.step.now {
            return Some((Status::Expired, Reason::Deadline));
        }
        if self.has_matched_price(discount, product) {
            let status = if discount.is_active() { Status::Achieved } else { Status::Abandoned };
            return Some((status, Reason::PriceMatched));
        }
        if discount.plan.percent > room_percent(product, policy) {
            return abandoned(Reason::MarginFloor);
        }
        if !self.strategy.steers_on(product.id()).is_empty() {
            return abandoned(Reason::StockScarce);
        }
        if commitment.drops_the_unattainable() {
            if !product.variants().iter().any(Variant::is_buyable) {
                return abandoned(Reason::SoldOut);
            }
            if product.category() != undercut.category() || !self.covers(product, undercut, 1) {
                return abandoned(Reason::NeighbourUnfit);
            }
        }
        match self.threat(undercut) {
            _ if !commitment.follows_desires() => None,
            None => abandoned(Reason::CompetitorPriceStale),
            Some(threat) if threat.undercut_percent() < policy.stop_under_percent => {
                abandoned(Reason::CompetitorRetreated)
            }
            Some(_) => None,
        }
    }

    /// The merchant has lowered the list price to where the discount was aiming.
    fn has_matched_price(&self, discount: &Intention<Discount>, product: &Product) -> bool {
        let aim = *discount.committed_on.threat.theirs.value();
        let threat = self.product(&discount.plan.answers).and_then(|undercut| self.threat(undercut));
        let price = threat.and_then(|threat| self.price_in_answer(product, &discount.plan.answers, &threat));
        price.is_some_and(|price| price != discount.committed_on.price && gap_percent(price, aim) <= Decimal::ZERO)
    }

    pub(super) fn follow_ruling(&mut self, holder: &ProductId, intention: &IntentionId, approved: bool) {
        let proposal = self.discount_for(holder).filter(|discount| discount.id == *intention);
        let Some(proposal) = proposal.filter(|discount| discount.status() == Status::Proposed) else { return };
        if approved {
            return self.activate(holder, Reason::Approved);
        }
        let threat = self.product(holder).and_then(|product| self.threat(product));
        let mut grounds = proposal.committed_on.clone();
        grounds.threat = threat.unwrap_or(grounds.threat);
        self.end_discount(holder, Status::Abandoned, Reason::Rejected);
        self.edit(holder, |stance, _| stance.rejected = Some(grounds));
    }

    pub(super) fn commit(&mut self, plan: Discount, grounds: Grounds) {
        let (now, policy) = (self.step.now, &self.step.policy.strategy);
        let holder = plan.answers.clone();
        let reason = if plan.product == holder { Reason::Undercut } else { Reason::NeighbourUndercut };
        let proposal = Proposal {
            seed: self.seed(),
            subject: plan.product.to_string(),
            plan,
            grounds,
            commitment: policy.commitment,
            deadline: after(now, policy.proposal_duration),
            reason,
        };
        self.edit(&holder, |stance, decision| {
            stance.discount = Some(Intention::propose(proposal, now, &mut decision.shifts));
        });
        if policy.mode == Mode::Auto {
            self.activate(&holder, reason);
        }
    }

    fn activate(&mut self, holder: &ProductId, reason: Reason) {
        let (now, duration) = (self.step.now, self.step.policy.strategy.discount_duration);
        self.edit(holder, |stance, decision| {
            let Some(discount) = &mut stance.discount else { return };
            discount.turn(Status::Active, reason, now, &mut decision.shifts);
            discount.deadline = after(now, duration);
            let command = ShopCommand::StartPromotion {
                intention: discount.id.clone(),
                product: discount.plan.product.clone(),
                percent: discount.plan.percent,
                until: discount.deadline,
            };
            stance.outbox.push(command.clone());
            decision.commands.push(command);
        });
    }

    pub(super) fn end_discount(&mut self, holder: &ProductId, status: Status, reason: Reason) {
        let now = self.step.now;
        let Some(product) = self.discount_for(holder).map(|discount| discount.plan.product.clone()) else { return };
        self.edit(holder, |stance, decision| {
            let Some(mut discount) = stance.discount.take() else { return };
            if discount.is_active() {
                // An unconfirmed start may have reached the shop all the same, so it is always ended.
                let command = ShopCommand::EndPromotion { intention: discount.id.clone(), product: product.clone() };
                stance.outbox.retain(|pending| *pending.intention() != discount.id);
                stance.outbox.push(command.clone());
                decision.commands.push(command);
            }
            discount.plan.is_running = false;
            discount.turn(status, reason, now, &mut decision.shifts);
            decision.ended.push(StrategyIntention::Discount(discount));
        });
        self.wake_those_waiting_for(&product);
    }
}
