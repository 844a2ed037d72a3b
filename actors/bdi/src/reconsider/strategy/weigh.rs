//! Weighing alternatives: the costly part of ρ, done only when enough has changed since commitment.

use std::time::Duration;

use rust_decimal::Decimal;

use super::discount::commitment_of;
use super::review::Review;
use super::{Awaited, Blocked, Blocker, Discount, Grounds, Wait};
use crate::belief::product::{Product, Variant};
use crate::desire::{Desire, Ranking, Situation};
use crate::id::ProductId;
use crate::intention::{Intention, Reason};
use crate::market::{Threat, matching_percent, room_percent};
use crate::policy::Mode;
use crate::time::after;

const FORECAST_LIFE: Duration = Duration::from_secs(20 * 60 * 60);

impl<'a> Review<'a> {
    pub(super) fn weigh(&mut self, id: &ProductId) {
        let is_woken = self.woken.remove(id);
        let Some(product) = self.product(id) else {
            return self.edit(id, |intentions, _| (intentions.wait, intentions.declined) = (None, None));
        };
        let grounds = self.grounds_for(product);
        let has_steered = self.decision.status_changes.iter().any(|change| product.variant(&change.subject).is_some());
        if grounds.is_none() && !has_steered {
            return self.set_wait(id, None);
        }
        let desires = self.note_desires(product, grounds.as_ref());
        let Some(grounds) = grounds.filter(|grounds| self.calls_for_answer(product, grounds, &desires)) else {
            return self.set_wait(id, None);
        };
        if !is_woken && self.is_still_waiting(id, &grounds) {
            return;
        }
        self.decision.weighed = true;
        let awaited = self.answer(product, &grounds.threat).err();
        // Under the cost model, the wait also says when a discount was last weighed.
        let is_watched =
            self.weighs_profit() && self.latest_for(id).is_some_and(|it| commitment_of(it).follows_desires());
        let awaited = awaited.or(is_watched.then_some(Awaited::Market));
        self.set_wait(id, awaited.zip(self.grounds_for(product)));
    }

    /// The present market around `undercut` and the product that answers for it, if there is a competitor.
    pub(super) fn grounds_for(&self, undercut: &Product) -> Option<Grounds> {
        let threat = self.threat(undercut)?;
        let target = self.discount_for(undercut.id()).and_then(|discount| self.product(&discount.plan.product));
        Some(self.grounds(undercut, target.unwrap_or(undercut), threat))
    }

    fn grounds(&self, undercut: &Product, target: &Product, threat: Threat) -> Grounds {
        let neighbours_price = (target.id() != undercut.id()).then(|| target.price_of(None)).flatten();
        Grounds {
            scarce: self.strategy.steered(undercut).map(|variant| variant.sku().clone()).collect(),
            price: neighbours_price.unwrap_or(threat.ours),
            room_percent: room_percent(target, self.limits),
            threat,
        }
    }

    fn note_desires(&mut self, product: &Product, grounds: Option<&Grounds>) -> Ranking {
        let scarce_units = self.strategy.steered(product).filter_map(Variant::units).min();
        let is_defending = self.discount_for(product.id()).is_some();
        // A scarce product is answered through a neighbour, whose room is checked when it is chosen.
        let room_percent =
            grounds.filter(|_| scarce_units.is_none() && !is_defending).map(|grounds| grounds.room_percent);
        let threat = grounds.map(|grounds| &grounds.threat);
        let desires =
            self.desires(threat, Situation { scarce_units, is_defending, room_percent, ..Situation::default() });
        if self.decision.desires.iter().all(|(id, _)| id != product.id()) {
            self.decision.desires.push((product.id().clone(), desires.clone()));
        }
        desires
    }

    fn calls_for_answer(&mut self, product: &Product, grounds: &Grounds, desires: &Ranking) -> bool {
        let id = product.id();
        let is_declined = self.is_still_declined(id, grounds);
        let is_wanted = desires.prefers(Desire::DefendMarketShare, Desire::ProtectMargin);
        let blocker = match self.latest_for(id) {
            Some(latest) if !self.is_worth_replanning(latest, grounds) => return false,
            None if !is_wanted && !self.lacks_only_room(grounds) => return false,
            None if !is_wanted => Blocker::MarginFloor,
            _ if product.is_left_alone(self.limits) => Blocker::LeftAlone,
            _ if is_declined => Blocker::Rejection,
            _ => return true,
        };
        self.block(id, blocker);
        false
    }

    fn lacks_only_room(&self, grounds: &Grounds) -> bool {
        let with_room = || self.desires(Some(&grounds.threat), Situation::default());
        grounds.room_percent < self.limits.min_discount_percent
            && with_room().prefers(Desire::DefendMarketShare, Desire::ProtectMargin)
    }

    pub(super) fn is_material(&self, drift_percent: Decimal) -> bool {
        drift_percent >= self.limits.replan_after_percent
    }

    fn is_worth_replanning(&self, latest: &Intention<Discount>, grounds: &Grounds) -> bool {
        let then = &latest.committed_on;
        commitment_of(latest).follows_desires()
            && (self.weighs_profit() || self.is_material(grounds.drift_percent(then)) || grounds.scarce != then.scarce)
    }

    /// A refusal holds until a price moves, or until the answer would fall on another product.
    fn is_still_declined(&mut self, id: &ProductId, grounds: &Grounds) -> bool {
        let Some(then) = self.strategy.intentions_for(id).and_then(|intentions| intentions.declined.as_ref()) else {
            return false;
        };
        let drift = grounds.threat.drift_percent(&then.threat);
        let holds =
            (drift.is_zero() || !self.is_material(drift)) && grounds.scarce.is_empty() == then.scarce.is_empty();
        if !holds {
            self.edit(id, |intentions, _| intentions.declined = None);
        }
        holds
    }

    fn is_still_waiting(&self, id: &ProductId, grounds: &Grounds) -> bool {
        let Some(wait) = self.strategy.intentions_for(id).and_then(|intentions| intentions.wait.as_ref()) else {
            return false;
        };
        let drift = grounds.drift_percent(&wait.weighed_on);
        // Next to a discount the move since commitment is material already, so any further one may tip the scales.
        let has_moved = self.is_material(drift) || (self.discount_for(id).is_some() && !drift.is_zero());
        // Sales and stock move a forecast too, so it is made again with each day's price.
        let seen_at = |grounds: &Grounds| grounds.threat.theirs.observed_at();
        let is_outdated = self.weighs_profit()
            && (drift >= Decimal::ONE || after(seen_at(&wait.weighed_on), FORECAST_LIFE) <= seen_at(grounds));
        let has_come = match wait.awaited {
            Awaited::Stock => {
                self.product(id).is_some_and(|product| product.variants().iter().any(|variant| variant.is_buyable()))
            }
            Awaited::Turn => true,
            _ => false,
        };
        !has_moved && !is_outdated && !has_come && grounds.scarce == wait.weighed_on.scarce
    }

    pub(super) fn set_wait(&mut self, id: &ProductId, wait: Option<(Awaited, Grounds)>) {
        let wait = wait.map(|(awaited, weighed_on)| Wait { awaited, weighed_on });
        if self.strategy.intentions_for(id).and_then(|intentions| intentions.wait.as_ref()) != wait.as_ref() {
            self.edit(id, |intentions, _| intentions.wait = wait);
        }
    }

    pub(super) fn block(&mut self, product: &ProductId, by: Blocker) {
        let blocked = Blocked { discount_on: product.clone(), by };
        if !self.decision.blocked.contains(&blocked) {
            self.decision.blocked.push(blocked);
        }
    }

    pub(super) fn wait_for<T>(&mut self, awaited: Awaited, product: &ProductId, by: Blocker) -> Result<T, Awaited> {
        self.block(product, by);
        Err(awaited)
    }

    /// Commits to the best discount, or says what has to happen first.
    fn answer(&mut self, undercut: &'a Product, threat: &Threat) -> Result<(), Awaited> {
        let id = undercut.id();
        // Nothing new is promised on a price that only a running discount still holds to.
        if self.current_threat(undercut).as_ref() != Some(threat) {
            return Err(Awaited::Market);
        }
        let target = self.choose_target(undercut)?;
        let grounds = self.grounds(undercut, target, threat.clone());
        let Some(percent) = matching_percent(grounds.price, *threat.theirs.value(), grounds.room_percent, self.limits)
        else {
            // What is running no longer serves: the scarcity that led to a neighbour, or the gap, is gone.
            if self.discount_for(id).is_some() {
                self.end_discounts(id, Reason::Replanned, |_| true);
                self.wake(id);
            }
            let blocker = if self.has_room(target) { Blocker::AlreadyCheaper } else { Blocker::MarginFloor };
            return self.wait_for(Awaited::Product(target.id().clone()), target.id(), blocker);
        };
        let (product, answers, audience) = (target.id().clone(), id.clone(), self.limits.audience);
        let matching = Discount { product, answers, percent, audience, ..Discount::default() };
        let plan = self.choose_depth(matching, target, threat)?;
        self.make_way_for(&plan, threat)?;
        self.commit(plan, grounds);
        Ok(())
    }

    fn choose_target(&mut self, undercut: &'a Product) -> Result<&'a Product, Awaited> {
        let id = undercut.id();
        let Some(steer) = self.strategy.steers_on(id).first() else {
            if !undercut.variants().iter().any(|variant| variant.is_buyable()) {
                return self.wait_for(Awaited::Stock, id, Blocker::SoldOut);
            }
            return Ok(undercut);
        };
        self.block(id, Blocker::Intention(steer.id.clone()));
        // A neighbour that still serves is kept, even if another has come nearer in price.
        let serving = self.discount_for(id).and_then(|current| self.product(&current.plan.product));
        match serving
            .filter(|serving| self.is_neighbour(serving, undercut))
            .or_else(|| self.nearest_neighbour(undercut))
        {
            Some(neighbour) => Ok(neighbour),
            None => self.wait_for(Awaited::Neighbour(undercut.category().clone()), id, Blocker::NoNeighbour),
        }
    }

    /// A new depth for the same product must gain more than the switch costs.
    pub(super) fn justify_switch(&mut self, plan: &Discount) -> Result<(), Awaited> {
        let holder = &plan.answers;
        let gain_over = |other: Option<&Intention<Discount>>| {
            other
                .filter(|other| other.plan.product == plan.product)
                .map(|other| plan.percent.abs_diff(other.plan.percent))
        };
        let running = self.discount_for(holder).filter(|discount| discount.is_active());
        if let Some(gain) = gain_over(running).filter(|gain| *gain <= self.limits.switch_cost_percent) {
            self.end_discounts(holder, Reason::Replanned, |discount| !discount.is_active());
            if gain > 0 {
                self.block(&plan.product, Blocker::SwitchCost);
            }
            return Err(Awaited::Market);
        }
        // Replacing a proposal costs nothing in the shop.
        if gain_over(self.latest_for(holder)) == Some(0) { Err(Awaited::Market) } else { Ok(()) }
    }

    /// A product carries one discount. Another one inhibits this plan, unless it gives way to a deeper one.
    fn make_way_for(&mut self, plan: &Discount, threat: &Threat) -> Result<(), Awaited> {
        let (product, awaited) = (&plan.product, Awaited::Product(plan.product.clone()));
        if self.is_resting(product) {
            return self.wait_for(awaited, product, Blocker::Resting);
        }
        let Some(other) = self.strategy.discount_on(product).filter(|other| other.plan.answers != plan.answers) else {
            let has_place = self.discount_for(&plan.answers).is_some() || self.has_place_for(&plan.answers, threat);
            return if has_place { Ok(()) } else { self.wait_for(Awaited::Place, product, Blocker::TooManyRunning) };
        };
        let gain = plan.percent.saturating_sub(other.plan.percent);
        // What the merchant has approved does not give way to a mere proposal.
        let is_approved = other.is_active() && self.limits.mode == Mode::Propose;
        if is_approved || !commitment_of(other).follows_desires() || gain <= self.limits.switch_cost_percent {
            return self.wait_for(awaited, product, Blocker::Intention(other.id.clone()));
        }
        let displaced = other.plan.answers.clone();
        self.end_discounts(&displaced, Reason::Superseded, |_| true);
        self.wake(&displaced);
        Ok(())
    }
}
