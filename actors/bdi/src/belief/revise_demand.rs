//! τ for what sales say about demand. It runs after a percept has revised a product's other beliefs.

use std::sync::Arc;

use chrono::TimeDelta;

use super::demand::{Demand, Run, Spell, Tally};
use super::habits::Habits;
use super::outlook::{earnings, stocked, undercut};
use super::product::Product;
use super::response::{HISTORY_DAYS, Response};
use super::shop::ShopBeliefs;
use crate::command::ShopCommand;
use crate::percept::{Percept, ShopEvent};
use crate::policy::Policy;
use crate::time::{Time, days_between};

/// A spell under unchanged conditions is learned from after this many days.
const SPELL_DAYS: f32 = 2.0;
/// A smaller move of the undercut begins no new spell, and a smaller undercut is none.
const NOTICEABLE: f32 = 0.005;
/// A wholesaler's order is one shopper's decision.
const MAX_UNITS_A_LINE: u32 = 10;
/// Demand comes in waves, which last days. Sales vary as if this many days' worth came together.
const WAVE_DAYS: f32 = 1.5;
/// An error in a product's rate is repeated in about this many spells.
const SPELLS_ON_ONE_RATE: f32 = 4.0;

impl ShopBeliefs {
    /// `before` is the product as it was. Until the first sale, only a discount's time is noted.
    pub(super) fn revise_demand(&mut self, before: &Product, percept: &Percept<ShopEvent>, now: Time, policy: &Policy) {
        let Some(product) = self.product(before.id.as_str()).cloned() else { return };
        let run = run_after(&product, &percept.content, now);
        let is_sale = matches!(percept.content, ShopEvent::Sold { .. } | ShopEvent::SoldEarlier { .. });
        if is_sale && self.response.is_none() {
            self.response = Some(Arc::new(Response::starting(now)));
        }
        let Some(response) = self.response() else {
            if run != product.run {
                self.amend(&product.id, |product| product.run = run);
            }
            return;
        };
        let demand = Self::demand_of(before, response, now, policy);
        let (old, stocked) = (demand.spell, stocked(&product));
        let undercut = match percept.content {
            ShopEvent::Stock { .. } if stocked == old.stocked => return,
            ShopEvent::Stock { .. } => old.undercut,
            _ => undercut(&product, now, policy),
        };
        let (mut response, mut demand) = (response.clone(), demand.into_owned());
        let has_changed = run != product.run || (undercut - old.undercut).abs() >= NOTICEABLE;
        demand.spell = Spell { stocked, ..old.counted_to(now) };
        if has_changed || days_between(old.since, now) >= SPELL_DAYS {
            if old.undercut >= NOTICEABLE {
                response.note_undercut(old.undercut, days_between(old.since, now), undercut < old.undercut / 2.0);
            }
            self.learn_from_spell(before, &mut demand, &mut response, now, policy);
            demand.spell = Spell::starting(now, undercut, stocked);
        } else if !is_sale && stocked == old.stocked {
            return;
        }
        if run != product.run {
            demand.tally = run.filter(|run| run.until.is_none()).map(|_| Tally::default());
        }
        note_sale(&product, percept, &mut demand, &mut response);
        self.response = Some(Arc::new(response));
        self.amend(&product.id, |product| (product.demand, product.run) = (Some(Arc::new(demand)), run));
    }

    fn learn_from_spell(
        &self,
        product: &Product,
        demand: &mut Demand,
        response: &mut Response,
        now: Time,
        policy: &Policy,
    ) {
        let (spell, discount) = (demand.spell, product.running_discount());
        let Some(outlook) = self.outlook(product, spell.since, now, policy) else { return };
        let expected = |habits: &Habits| {
            let (unreached, reached) = outlook.sales(habits, spell.undercut, discount.unwrap_or_default());
            spell.days * (unreached + reached)
        };
        if spell.days > 0.0 {
            let (mean, weight) = (expected(&outlook.habits), outlook.demand.weight(outlook.prior));
            let waves = WAVE_DAYS * mean / spell.days;
            let variance = mean * (1.0 + waves + SPELLS_ON_ONE_RATE * mean / weight);
            response.age(now);
            response.learn(policy.strategy.audience, expected, spell.units, variance);
        }
        match discount {
            Some(discount) => {
                response.note_discount(days_between(spell.since, now), spell.units);
                demand.tally = Some(outlook.tally_with(&spell, discount));
            }
            None => demand.add(&spell, outlook.habits.pull(0.0, &outlook.similar)),
        }
    }
}

fn run_after(product: &Product, event: &ShopEvent, now: Time) -> Option<Run> {
    match event {
        ShopEvent::Done { command: ShopCommand::StartPromotion { percent, .. }, .. } => {
            Some(Run { percent: *percent, from: now, until: None })
        }
        _ if product.promotion.is_none() => product.run.map(|run| Run { until: run.until.or(Some(now)), ..run }),
        _ => product.run,
    }
}

fn note_sale(product: &Product, percept: &Percept<ShopEvent>, demand: &mut Demand, response: &mut Response) {
    let (subject, units, is_earlier) = match &percept.content {
        // The first order is reported a little after it was placed.
        ShopEvent::Sold { subject, quantity } => {
            (subject, *quantity, percept.observed_at < response.began_at() - TimeDelta::days(1))
        }
        ShopEvent::SoldEarlier { subject, quantity } if percept.observed_at < response.began_at() => {
            (subject, *quantity, true)
        }
        _ => return,
    };
    let units = units.min(MAX_UNITS_A_LINE);
    if !is_earlier {
        let (net, margin) = product.variant(subject).map(earnings).unwrap_or_default();
        let (spell, count) = (&mut demand.spell, units as f32);
        (spell.units, spell.revenue, spell.margin) =
            (spell.units + count, spell.revenue + count * net, spell.margin + count * margin);
        response.note_sale(units, response.began_at());
    } else if days_between(percept.observed_at, response.began_at()) <= HISTORY_DAYS.into() {
        demand.earlier_units += units as f32;
        response.note_sale(units, percept.observed_at);
    }
}
