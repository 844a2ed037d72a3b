//! Steering shoppers away from scarce variants.

use super::review::Review;
use super::{Steer, StrategyIntention};
use crate::belief::product::{Product, Variant};
use crate::desire::Desire;
use crate::id::ProductId;
use crate::intention::{Intention, Proposal, Reason, Status};
use crate::time::after;

impl Review<'_> {
    pub(super) fn review_steering(&mut self, id: &ProductId) {
        let product = self.product(id);
        let mut lapsed = Vec::new();
        for steer in self.strategy.steers_on(id).to_vec() {
            let Some((status, reason)) = self.end_of_steer(&steer, product) else { continue };
            if status == Status::Expired {
                lapsed.push(steer.subject.clone());
            }
            self.end_steer(id, steer, status, reason);
        }
        let Some(product) = product else { return };
        for variant in product.variants() {
            // Scarcity lasts until stock is ample, also across a deadline.
            let was_scarce = lapsed.iter().any(|sku| sku == variant.sku().as_str());
            let limit = if was_scarce { u32::MAX } else { self.step.policy.strategy.scarce_units };
            let is_scarce = variant.units().is_some_and(|units| (1..=limit).contains(&units));
            if is_scarce && !self.strategy.steers(id, variant.sku()) && self.wants_to_steer(product, variant) {
                self.start_steer(id, variant);
            }
        }
    }

    fn wants_to_steer(&self, product: &Product, variant: &Variant) -> bool {
        self.desires(product, variant.units()).prefers(Desire::AvoidStockOut, Desire::DefendMarketShare)
    }

    fn end_of_steer(&self, steer: &Intention<Steer>, product: Option<&Product>) -> Option<(Status, Reason)> {
        let Some((product, variant)) = product.and_then(|product| Some((product, product.variant(&steer.subject)?)))
        else {
            return Some((Status::Abandoned, Reason::Delisted));
        };
        if variant.units().is_none_or(|units| units >= self.step.policy.strategy.ample_units) {
            Some((Status::Achieved, Reason::Restocked))
        } else if steer.deadline <= self.step.now {
            Some((Status::Expired, Reason::Deadline))
        } else if steer.commitment.drops_the_unattainable() && variant.units() == Some(0) {
            Some((Status::Abandoned, Reason::SoldOut))
        } else if steer.commitment.follows_desires() && !self.wants_to_steer(product, variant) {
            Some((Status::Abandoned, Reason::Outranked))
        } else {
            None
        }
    }

    fn end_steer(&mut self, id: &ProductId, mut steer: Intention<Steer>, status: Status, reason: Reason) {
        let now = self.step.now;
        self.edit(id, |stance, decision| {
            stance.steers.retain(|open| open.id != steer.id);
            steer.turn(status, reason, now, &mut decision.shifts);
            decision.ended.push(StrategyIntention::Steer(steer));
        });
    }

    fn start_steer(&mut self, id: &ProductId, variant: &Variant) {
        let Some(stock) = variant.stock() else { return };
        let (now, policy) = (self.step.now, &self.step.policy.strategy);
        let proposal = Proposal {
            seed: self.seed(),
            subject: variant.sku().to_string(),
            plan: Steer { product: id.clone() },
            grounds: stock.clone(),
            commitment: policy.commitment,
            deadline: after(now, policy.steer_duration),
            reason: Reason::StockScarce,
        };
        self.edit(id, |stance, decision| {
            let mut steer = Intention::propose(proposal, now, &mut decision.shifts);
            // Steering moves no money, so it needs no approval.
            steer.turn(Status::Active, Reason::StockScarce, now, &mut decision.shifts);
            stance.steers.push(steer);
        });
    }
}
