//! The life of a discount: the checks that are always made, and committing to or ending one.

use rust_decimal::Decimal;

use super::review::Review;
use super::{Discount, Grounds, Inputs, StrategyIntention};
use crate::belief::product::{Product, Variant};
use crate::command::ShopCommand;
use crate::desire::{Desire, Situation};
use crate::forecast::Outcome;
use crate::id::{IntentionId, ProductId};
use crate::intention::{Intention, Proposal, Reason, Status};
use crate::market::{gap_percent, room_percent};
use crate::policy::{Commitment, Edition, Mode};
use crate::time::after;

/// Nothing has been staked on a proposal, so it follows desires under any commitment strategy.
pub(super) fn commitment_of(discount: &Intention<Discount>) -> Commitment {
    if discount.is_active() { discount.commitment } else { Commitment::OpenMinded }
}

impl Review<'_> {
    pub(super) fn discount_for(&self, holder: &ProductId) -> Option<&Intention<Discount>> {
        self.strategy.intentions_for(holder)?.discount.as_ref()
    }

    /// The proposal that waits for approval, or else the running discount.
    pub(super) fn latest_for(&self, holder: &ProductId) -> Option<&Intention<Discount>> {
        self.strategy.intentions_for(holder)?.discounts().last()
    }

    pub(super) fn check_discounts(&mut self, holder: &ProductId) {
        let Some(intentions) = self.strategy.intentions_for(holder) else { return };
        let ends =
            intentions.discounts().filter_map(|discount| Some((discount.id.clone(), self.end_of_discount(discount)?)));
        for (id, (status, reason)) in ends.collect::<Vec<_>>() {
            self.end_discount(holder, &id, status, reason);
        }
        // The mode may have changed since the proposal was made.
        if self.limits.mode == Mode::Auto {
            self.activate(holder, None);
        }
    }

    fn end_of_discount(&self, discount: &Intention<Discount>) -> Option<(Status, Reason)> {
        let Some((product, undercut)) = self.product(&discount.plan.product).zip(self.product(&discount.plan.answers))
        else {
            return Some((Status::Abandoned, Reason::Delisted));
        };
        if discount.deadline <= self.inputs.now {
            return Some((Status::Expired, Reason::Deadline));
        }
        if has_matched_price(discount, product) {
            let status = if discount.is_active() { Status::Achieved } else { Status::Abandoned };
            return Some((status, Reason::PriceMatched));
        }
        let commitment = commitment_of(discount);
        let reason = (self.why_forbidden(discount.plan.percent, product, undercut))
            .or_else(|| commitment.drops_the_unattainable().then(|| self.why_unattainable(product, undercut))?)
            .or_else(|| commitment.follows_desires().then(|| self.why_unwanted(discount, undercut))?);
        reason.map(|reason| (Status::Abandoned, reason))
    }

    fn why_forbidden(&self, percent: u8, product: &Product, undercut: &Product) -> Option<Reason> {
        if percent > room_percent(product, self.limits) {
            Some(Reason::MarginFloor)
        } else if !self.strategy.steers_on(product.id()).is_empty() {
            Some(Reason::StockScarce)
        } else if product.is_left_alone(self.limits) || undercut.is_left_alone(self.limits) {
            Some(Reason::LeftAlone)
        } else if !self.limits.discount_neighbours && product.id() != undercut.id() {
            Some(Reason::LimitReached)
        } else {
            let are_too_many = self.strategy.discounted.len() > self.limits.max_running_discounts;
            (are_too_many || percent > self.limits.max_discount_percent).then_some(Reason::LimitReached)
        }
    }

    fn why_unattainable(&self, product: &Product, undercut: &Product) -> Option<Reason> {
        if !product.variants().iter().any(|variant| variant.is_buyable()) {
            return Some(Reason::SoldOut);
        }
        let stands_in =
            product.category() == undercut.category() && self.covers(product, undercut, Variant::is_buyable);
        (!stands_in).then_some(Reason::NeighbourUnfit)
    }

    fn why_unwanted(&self, discount: &Intention<Discount>, undercut: &Product) -> Option<Reason> {
        let then = &discount.committed_on.threat;
        let threat = if discount.is_active() { self.threat(undercut) } else { self.current_threat(undercut) };
        let desires = self.desires(threat.as_ref(), Situation { is_defending: true, ..Situation::default() });
        if desires.prefers(Desire::DefendMarketShare, Desire::ProtectMargin) {
            return None;
        }
        if undercut.rivals().iter().any(|rival| then.is_offer_of(rival) && rival.is_sold_out()) {
            return Some(Reason::CompetitorSoldOut);
        }
        let Some(threat) = threat else { return Some(Reason::CompetitorPriceStale) };
        let our_cut = then.ours.amount - undercut.price_of(then.sku.as_ref()).unwrap_or(then.ours).amount;
        let their_rise = threat.theirs.value().amount - then.theirs.value().amount;
        Some(match () {
            () if threat.undercut_percent() >= self.limits.defend_at_percent => Reason::DesireShifted,
            () if self.inputs.policy.edition == Edition::First => Reason::CompetitorRetreated,
            () if our_cut > their_rise.max(Decimal::ZERO) => Reason::OwnPriceCut,
            () if their_rise > Decimal::ZERO => Reason::CompetitorRetreated,
            () => Reason::DesireShifted,
        })
    }

    /// Proposes the discount, as the successor of one that runs on the same product.
    pub(super) fn commit(&mut self, plan: Discount, grounds: Grounds) {
        let (now, holder) = (self.inputs.now, plan.answers.clone());
        let reason = if plan.product == holder { Reason::Undercut } else { Reason::NeighbourUndercut };
        self.end_discounts(&holder, Reason::Replanned, |old| !old.is_active() || old.plan.product != plan.product);
        let proposal = Proposal {
            seed: self.seed(),
            subject: plan.product.to_string(),
            plan,
            grounds,
            commitment: self.limits.commitment,
            deadline: after(now, self.limits.proposal_duration),
            reason,
        };
        self.edit(&holder, |intentions, decision| {
            let place =
                if intentions.discount.is_some() { &mut intentions.successor } else { &mut intentions.discount };
            *place = Some(Intention::propose(proposal, now, &mut decision.status_changes));
        });
        if self.limits.mode == Mode::Auto {
            self.activate(&holder, None);
        }
    }

    /// Starts the proposal, if there is one, in place of what runs.
    pub(super) fn activate(&mut self, holder: &ProductId, reason: Option<Reason>) {
        if self.latest_for(holder).is_none_or(Intention::is_active) {
            return;
        }
        self.end_discounts(holder, Reason::Replanned, Intention::is_active);
        let (now, duration) = (self.inputs.now, self.limits.discount_duration);
        self.edit(holder, |intentions, decision| {
            let Some(discount) = &mut intentions.discount else { return };
            discount.turn(Status::Active, reason.unwrap_or(discount.reason()), now, &mut decision.status_changes);
            discount.deadline = after(now, duration);
            let command = ShopCommand::StartPromotion {
                intention: discount.id.clone(),
                product: discount.plan.product.clone(),
                percent: discount.plan.percent,
                until: discount.deadline,
                audience: discount.plan.audience,
            };
            intentions.outbox.push(command.clone());
            decision.commands.push(command);
        });
    }

    /// Abandons those of `holder`'s discounts that are `meant`.
    pub(super) fn end_discounts(
        &mut self,
        holder: &ProductId,
        reason: Reason,
        meant: impl Fn(&Intention<Discount>) -> bool,
    ) {
        let discounts = self.strategy.intentions_for(holder).into_iter().flat_map(|intentions| intentions.discounts());
        for id in discounts.filter(|discount| meant(discount)).map(|discount| discount.id.clone()).collect::<Vec<_>>() {
            self.end_discount(holder, &id, Status::Abandoned, reason);
        }
    }

    fn end_discount(&mut self, holder: &ProductId, id: &IntentionId, status: Status, reason: Reason) {
        let Inputs { beliefs, policy, now, .. } = self.inputs;
        let mut ended = None;
        self.edit(holder, |intentions, decision| {
            let is_meant = |discount: &mut Intention<Discount>| discount.id == *id;
            let Some(mut discount) = intentions.discount.take_if(is_meant).or(intentions.successor.take_if(is_meant))
            else {
                return;
            };
            if intentions.discount.is_none() {
                intentions.discount = intentions.successor.take();
            }
            if discount.is_active() {
                // An unconfirmed start may have reached the shop all the same, so it is always ended.
                let command =
                    ShopCommand::EndPromotion { intention: id.clone(), product: discount.plan.product.clone() };
                intentions.outbox.retain(|pending| pending.intention() != id);
                intentions.outbox.push(command.clone());
                decision.commands.push(command);
            }
            ended = Some((discount.plan.product.clone(), discount.is_active()));
            intentions.wait = None;
            let promoted = beliefs.product(discount.plan.product.as_str()).filter(|it| it.promotion() == Some(id));
            let tally = promoted.and_then(|product| beliefs.tally(product, now, policy));
            discount.plan.outcome = tally.map(|tally| Outcome::new(tally, policy.strategy.campaign_cost).into());
            discount.plan.is_running = false;
            discount.turn(status, reason, now, &mut decision.status_changes);
            decision.ended.push(StrategyIntention::Discount(discount));
        });
        let Some((product, was_active)) = ended else { return };
        match reason {
            _ if !was_active => {}
            Reason::Replanned | Reason::Superseded | Reason::MarginFloor | Reason::LimitReached => {
                self.interrupted.push(product.clone());
            }
            _ => self.rest(&product),
        }
        self.wake_those_waiting_for(&product);
    }

    /// Begins the pause before this product's next discount, which a proposal has to sit out too.
    pub(super) fn rest(&mut self, product: &ProductId) {
        if self.limits.pause_between_discounts.is_zero() {
            return;
        }
        let until = after(self.inputs.now, self.limits.pause_between_discounts);
        self.edit(product, |intentions, _| intentions.rests_until = Some(until));
        if let Some(holder) = self.strategy.discounted.get(product).cloned() {
            self.end_discounts(&holder, Reason::LimitReached, |discount| !discount.is_active());
        }
    }

    pub(super) fn is_resting(&self, product: &ProductId) -> bool {
        self.strategy
            .intentions_for(product)
            .and_then(|intentions| intentions.rests_until)
            .is_some_and(|end| end > self.inputs.now)
    }
}

/// The merchant has lowered the list price to where the discount was aiming.
fn has_matched_price(discount: &Intention<Discount>, product: &Product) -> bool {
    let threat = &discount.committed_on.threat;
    let compared = threat.sku.as_ref().filter(|_| discount.plan.product == discount.plan.answers);
    product.price_of(compared).is_some_and(|price| gap_percent(price, *threat.theirs.value()) <= Decimal::ZERO)
}
