//! Steering shoppers away from scarce variants.

use std::collections::{BTreeMap, BTreeSet};

use super::review::{Review, seed};
use super::{Inputs, Steer, StrategyIntention};
use crate::belief::product::{Product, Variant};
use crate::desire::{Desire, Situation};
use crate::id::{ProductId, Sku};
use crate::intention::{Intention, Proposal, Reason, Status};
use crate::market::{is_ample, is_scarce};
use crate::time::after;

impl Review<'_> {
    pub(super) fn review_steering(&mut self, id: &ProductId) {
        let (product, steers) = (self.product(id), self.strategy.steers_on(id));
        let variants = product.filter(|_| !steers.is_empty()).map(Product::by_sku).unwrap_or_default();
        let is_left_alone = product.is_some_and(|product| product.is_left_alone(self.limits));
        let end = |steer: &Intention<Steer>| {
            let steered = product.zip(variants.get(steer.subject.as_str()).copied());
            Some((steer.subject.clone(), self.end_of_steer(steer, steered, is_left_alone)?))
        };
        let ends: BTreeMap<_, _> = steers.iter().filter_map(end).collect();
        if !ends.is_empty() {
            self.end_steers(id, |steer| ends.get(&steer.subject).copied());
        }
        self.forget_unsteered(id, product);
        let Some(product) = product.filter(|_| !is_left_alone) else { return };
        let unsteered = self.strategy.intentions_for(id).into_iter().flat_map(|it| &it.unsteered).map(Sku::as_str);
        let taken: BTreeSet<_> =
            self.strategy.steers_on(id).iter().map(|it| it.subject.as_str()).chain(unsteered).collect();
        let needs_it = |variant: &&Variant| {
            // Scarcity lasts until stock is ample, also across a deadline.
            let has_lapsed = matches!(ends.get(variant.sku().as_str()), Some((Status::Expired, _)));
            (is_scarce(variant, self.inputs.now, self.limits) || (has_lapsed && variant.units() != Some(0)))
                && !taken.contains(variant.sku().as_str())
                && self.wants_to_steer(product, variant)
        };
        let scarce: Vec<_> = product.variants().iter().map(AsRef::as_ref).filter(needs_it).collect();
        if !scarce.is_empty() {
            self.start_steers(id, &scarce);
        }
    }

    /// The merchant's word holds for this shortage, not for the next.
    fn forget_unsteered(&mut self, id: &ProductId, product: Option<&Product>) {
        let (now, limits) = (self.inputs.now, self.limits);
        let is_short = |sku: &Sku| {
            product
                .and_then(|product| product.variant(sku.as_str()))
                .is_some_and(|variant| !is_ample(variant, now, limits))
        };
        if self.strategy.intentions_for(id).is_some_and(|intentions| !intentions.unsteered.iter().all(is_short)) {
            self.edit(id, |intentions, _| intentions.unsteered.retain(is_short));
        }
    }

    fn wants_to_steer(&self, product: &Product, variant: &Variant) -> bool {
        let situation = Situation { scarce_units: variant.units(), ..Situation::default() };
        self.desires(self.threat(product).as_ref(), situation).prefers(Desire::AvoidStockOut, Desire::DefendMarketShare)
    }

    fn end_of_steer(
        &self,
        steer: &Intention<Steer>,
        steered: Option<(&Product, &Variant)>,
        is_left_alone: bool,
    ) -> Option<(Status, Reason)> {
        let Some((product, variant)) = steered else { return Some((Status::Abandoned, Reason::Delisted)) };
        if is_ample(variant, self.inputs.now, self.limits) {
            Some((Status::Achieved, Reason::Restocked))
        } else if is_left_alone {
            Some((Status::Abandoned, Reason::LeftAlone))
        } else if steer.deadline <= self.inputs.now {
            Some((Status::Expired, Reason::Deadline))
        } else if steer.commitment.drops_the_unattainable() && variant.units() == Some(0) {
            Some((Status::Abandoned, Reason::SoldOut))
        } else if steer.commitment.follows_desires() && !self.wants_to_steer(product, variant) {
            Some((Status::Abandoned, Reason::Outranked))
        } else {
            None
        }
    }

    /// All in one edit, which copies the product's intentions.
    pub(super) fn end_steers(&mut self, id: &ProductId, end: impl Fn(&Intention<Steer>) -> Option<(Status, Reason)>) {
        let now = self.inputs.now;
        self.edit(id, |intentions, decision| {
            for mut steer in std::mem::take(&mut intentions.steers) {
                let Some((status, reason)) = end(&steer) else {
                    intentions.steers.push(steer);
                    continue;
                };
                steer.turn(status, reason, now, &mut decision.status_changes);
                decision.ended.push(StrategyIntention::Steer(steer));
            }
        });
    }

    fn start_steers(&mut self, id: &ProductId, variants: &[&Variant]) {
        let (Inputs { now, number, .. }, limits) = (self.inputs, self.limits);
        self.edit(id, |intentions, decision| {
            for (variant, stock) in variants.iter().filter_map(|variant| Some((variant, variant.stock()?))) {
                let proposal = Proposal {
                    seed: seed(number, decision),
                    subject: variant.sku().to_string(),
                    plan: Steer { product: id.clone() },
                    grounds: stock.clone(),
                    commitment: limits.commitment,
                    deadline: after(now, limits.steer_duration),
                    reason: Reason::StockScarce,
                };
                let mut steer = Intention::propose(proposal, now, &mut decision.status_changes);
                // Steering moves no money, so it needs no approval.
                steer.turn(Status::Active, Reason::StockScarce, now, &mut decision.status_changes);
                intentions.steers.push(steer);
            }
        });
    }
}
