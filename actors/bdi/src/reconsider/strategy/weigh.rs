//! Weighing alternatives: the costly part of ρ, done only when enough has changed since commitment.

use super::discount::commitment_of;
use super::review::Review;
use super::{Blocked, Blocker, Discount, Grounds};
use crate::belief::product::{Product, Variant};
use crate::desire::Desire;
use crate::id::{ProductId, Sku};
use crate::intention::{Intention, Reason, Status};
use crate::market::{Threat, matching_percent, room_percent};
use crate::money::{Money, percent_of};

type Answer = (Discount, Grounds);

impl Review<'_> {
    pub(super) fn weigh(&mut self, id: &ProductId) {
        let answer = self.product(id).map(|product| self.weigh_product(product));
        let is_waiting =
            matches!(answer, Some(Err(Blocker::Intention(_) | Blocker::NoNeighbour | Blocker::AlreadyCheaper)));
        let stance = self.strategy.stance(id);
        if stance.is_some_and(|stance| stance.is_waiting) != is_waiting || (answer.is_none() && stance.is_some()) {
            self.edit(id, |stance, _| {
                stance.is_waiting = is_waiting;
                stance.rejected.take_if(|_| answer.is_none());
            });
        }
    }

    fn weigh_product(&mut self, product: &Product) -> Result<(), Blocker> {
        let id = product.id();
        let scarce_units = self.scarce_variants(product).filter_map(Variant::units).min();
        let desires = self.desires(product, scarce_units);
        let wants_answer = desires.prefers(Desire::DefendMarketShare, Desire::ProtectMargin);
        self.decision.desires.push((id.clone(), desires));
        let Some(threat) = self.threat(product) else { return Ok(()) };
        let current = self.discount_for(id).cloned();
        match &current {
            Some(current) if !self.is_worth_replanning(current, product, &threat) => return Ok(()),
            Some(_) => {}
            None if wants_answer => self.respect_rejection(product, &threat)?,
            None if threat.undercut_percent() < self.step.policy.strategy.defend_at_percent => return Ok(()),
            None if scarce_units.is_none() && !self.has_room(product) => return self.block(id, Blocker::MarginFloor),
            None => return Ok(()),
        }
        self.decision.weighed = true;
        let (plan, grounds) = self.best_answer(product, threat, current.as_ref())?;
        if let Some(current) = current.as_ref().filter(|current| current.plan.product == plan.product) {
            let gain = plan.percent.abs_diff(current.plan.percent);
            // Replacing a proposal costs nothing in the shop.
            let cost = if current.is_active() { self.step.policy.strategy.switch_cost_percent } else { 0 };
            if gain <= cost {
                return if gain == 0 { Ok(()) } else { self.block(&plan.product, Blocker::SwitchCost) };
            }
        }
        self.make_way_for(&plan)?;
        self.end_discount(id, Status::Abandoned, Reason::Replanned);
        self.commit(plan, grounds);
        Ok(())
    }

    fn has_room(&self, product: &Product) -> bool {
        let policy = &self.step.policy.strategy;
        room_percent(product, policy) >= policy.min_discount_percent
    }

    fn block<T>(&mut self, product: &ProductId, by: Blocker) -> Result<T, Blocker> {
        self.decision.blocked.push(Blocked { discount_on: product.clone(), by: by.clone() });
        Err(by)
    }

    fn scarce_skus(&self, product: &Product) -> Vec<Sku> {
        self.scarce_variants(product).map(|variant| variant.sku().clone()).collect()
    }

    /// The price from which a discount on `product` aims at the competitor.
    pub(super) fn price_in_answer(&self, product: &Product, answers: &ProductId, threat: &Threat) -> Option<Money> {
        if product.id() == answers { Some(threat.ours) } else { product.price_of(None) }
    }

    fn has_changed_since(&self, grounds: &Grounds, product: &Product, threat: &Threat) -> bool {
        threat.drift_percent(&grounds.threat) >= self.step.policy.strategy.replan_after_percent
            || self.scarce_skus(product) != grounds.scarce
    }

    fn is_worth_replanning(&self, current: &Intention<Discount>, product: &Product, threat: &Threat) -> bool {
        let (grounds, policy) = (&current.committed_on, &self.step.policy.strategy);
        let has_moved_itself = self.product(&current.plan.product).is_some_and(|discounted| {
            let price = self.price_in_answer(discounted, product.id(), threat).unwrap_or(grounds.price);
            let drift = percent_of((price.amount - grounds.price.amount).abs(), price.amount);
            let room_gained = room_percent(discounted, policy).saturating_sub(grounds.room_percent);
            drift.max(room_gained.into()) >= policy.replan_after_percent
        });
        commitment_of(current).follows_desires()
            && (has_moved_itself || self.has_changed_since(grounds, product, threat))
    }

    fn respect_rejection(&mut self, product: &Product, threat: &Threat) -> Result<(), Blocker> {
        let id = product.id();
        let Some(rejected) = self.strategy.stance(id).and_then(|stance| stance.rejected.as_ref()) else {
            return Ok(());
        };
        if !self.has_changed_since(rejected, product, threat) {
            return self.block(id, Blocker::Rejection);
        }
        self.edit(id, |stance, _| stance.rejected = None);
        Ok(())
    }

    fn best_answer(
        &mut self,
        product: &Product,
        threat: Threat,
        current: Option<&Intention<Discount>>,
    ) -> Result<Answer, Blocker> {
        let id = product.id();
        let target = match self.strategy.steers_on(id).first().map(|steer| steer.id.clone()) {
            None if product.variants().iter().any(Variant::is_buyable) => product,
            None => return self.block(id, Blocker::SoldOut),
            Some(steer) => {
                self.decision.blocked.push(Blocked { discount_on: id.clone(), by: Blocker::Intention(steer) });
                // A neighbour that still serves is kept, even if another has come nearer in price.
                let serving = current.and_then(|current| self.product(&current.plan.product));
                match serving
                    .filter(|serving| self.is_neighbour(serving, product))
                    .or_else(|| self.nearest_neighbour(product))
                {
                    Some(neighbour) => neighbour,
                    None => return self.block(id, Blocker::NoNeighbour),
                }
            }
        };
        let policy = &self.step.policy.strategy;
        let (price, room) =
            (self.price_in_answer(target, id, &threat).unwrap_or(threat.ours), room_percent(target, policy));
        let Some(percent) = matching_percent(price, *threat.theirs.value(), room, policy) else {
            let blocker = if self.has_room(target) { Blocker::AlreadyCheaper } else { Blocker::MarginFloor };
            if target.id() == id || blocker == Blocker::AlreadyCheaper {
                // What is running no longer serves: the scarcity that led to a neighbour, or the gap, is gone.
                self.end_discount(id, Status::Abandoned, Reason::Replanned);
            }
            return self.block(target.id(), blocker);
        };
        let plan = Discount { product: target.id().clone(), answers: id.clone(), percent, is_running: false };
        Ok((plan, Grounds { threat, scarce: self.scarce_skus(product), price, room_percent: room }))
    }

    /// A product carries one discount. Another one inhibits this plan, unless it gives way to a deeper one.
    fn make_way_for(&mut self, plan: &Discount) -> Result<(), Blocker> {
        let other = self.strategy.discount_on(&plan.product).filter(|other| other.plan.answers != plan.answers);
        let Some(other) = other.cloned() else { return Ok(()) };
        let gain = plan.percent.saturating_sub(other.plan.percent);
        if !commitment_of(&other).follows_desires() || gain <= self.step.policy.strategy.switch_cost_percent {
            return self.block(&plan.product, Blocker::Intention(other.id));
        }
        self.end_discount(&other.plan.answers, Status::Abandoned, Reason::Superseded);
        self.weigh_later(&other.plan.answers);
        Ok(())
    }
}
