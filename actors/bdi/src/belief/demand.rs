//! How fast one product sells, and under which conditions it has.

use libm::{expf, sqrtf};
use serde::{Deserialize, Serialize};

use super::habits::Habits;
use crate::time::{Time, days_between};

/// A day on sale counts about a third after this many more.
const MEMORY_DAYS: f32 = 90.0;
/// The upper ends of the classes of undercut.
const CLASSES: [f32; 6] = [0.005, 0.02, 0.04, 0.08, 0.14, 0.22];
/// The variance of a campaign's units, over their mean.
const DISPERSION: f32 = 2.0;
/// Sales from before the first day, whose conditions are unknown, weigh at most as much as this many units since.
const MAX_HISTORY_WEIGHT: f32 = 20.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Demand {
    /// Sold before the shop's first day.
    pub(super) earlier_units: f32,
    /// Sold without a discount, on the days of `exposure`.
    units: f32,
    exposure: Vec<Exposure>,
    pub(super) spell: Spell,
    /// Of the latest discount, without the present spell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) tally: Option<Tally>,
}

/// Days on sale without a discount, under a class of undercut, with their means.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Exposure {
    days: f32,
    undercut: f32,
    pull: f32,
}

/// The present stretch of like conditions, of which nothing has been learned yet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Spell {
    pub since: Time,
    pub undercut: f32,
    /// The share of the variants that can be bought.
    pub stocked: f32,
    /// Days on sale up to `counted_at`, each weighed by what was stocked.
    pub days: f32,
    pub counted_at: Time,
    pub units: f32,
    /// Of those units, at list prices.
    pub revenue: f32,
    pub margin: f32,
}

/// A discount's time in the shop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Run {
    pub percent: u8,
    pub from: Time,
    pub until: Option<Time>,
}

/// What a discount has sold, and what was expected without it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub units: f32,
    pub profit: f32,
    pub units_without: f32,
    /// With what similar products would have earned.
    pub profit_without: f32,
}

/// A guess at a rate before a product's own days are counted, and how many units it is worth.
#[derive(Clone, Copy)]
pub(crate) struct Prior {
    rate: f32,
    weight: f32,
}

impl Prior {
    /// `typical` is the rate of the shop's average product, and `age` the days since the shop's first day.
    pub(super) fn new(typical: f32, earlier_units: f32, earlier_days: f32, age: f32) -> Self {
        let kept = expf(-age / MEMORY_DAYS);
        let rate = (1.0 + earlier_units * kept) / (1.0 / typical + earlier_days * kept);
        Self { rate, weight: 1.0 + earlier_units.min(MAX_HISTORY_WEIGHT) * kept }
    }
}

impl Tally {
    /// Whether it has earned less than expected without it, by more than chance explains.
    pub(crate) fn is_clear_loss(&self) -> bool {
        let chance = self.profit_without * sqrtf(DISPERSION / self.units_without);
        self.units_without >= 1.0 && self.profit < self.profit_without - 2.0 * chance.abs()
    }
}

impl Spell {
    pub fn starting(since: Time, undercut: f32, stocked: f32) -> Self {
        Self { since, undercut, stocked, days: 0.0, counted_at: since, units: 0.0, revenue: 0.0, margin: 0.0 }
    }

    pub fn counted_to(self, now: Time) -> Self {
        let days = self.days + self.stocked * days_between(self.counted_at, now);
        Self { days, counted_at: now.max(self.counted_at), ..self }
    }
}

impl Run {
    /// The discount between these times, on average.
    pub fn mean_between(&self, since: Time, now: Time) -> f32 {
        let share = match days_between(since, now) {
            0.0 => f32::from(self.until.is_none()),
            days => days_between(self.from.max(since), self.until.unwrap_or(now).min(now)) / days,
        };
        share * f32::from(self.percent) / 100.0
    }
}

impl Demand {
    pub(super) fn starting(spell: Spell) -> Self {
        Self { earlier_units: 0.0, units: 0.0, exposure: Vec::new(), spell, tally: None }
    }

    /// The units on which the rate rests.
    pub(crate) fn weight(&self, prior: Prior) -> f32 {
        self.units + prior.weight
    }

    /// Units a day at the list price, with no cheaper competitor and all variants in stock.
    pub(crate) fn rate(&self, prior: Prior, habits: &Habits) -> f32 {
        let days = self.exposure.iter().map(|it| it.days * habits.at_list_price(it.undercut, it.pull));
        self.weight(prior) / (days.sum::<f32>() + prior.weight / prior.rate)
    }

    /// Counts a spell without a discount.
    pub(super) fn add(&mut self, spell: &Spell, pull: f32) {
        let kept = expf(-spell.days / MEMORY_DAYS);
        // The spell's own first days have aged too.
        let own = if spell.days > 1.0 { (1.0 - kept) * MEMORY_DAYS / spell.days } else { 1.0 };
        self.units = self.units * kept + spell.units * own;
        self.exposure.iter_mut().for_each(|it| it.days *= kept);
        self.exposure.retain(|it| it.days > 0.001);
        let class = |undercut: f32| CLASSES.partition_point(|end| *end < undercut);
        let new = Exposure { days: spell.days * own, undercut: spell.undercut, pull };
        match self.exposure.iter_mut().find(|it| class(it.undercut) == class(new.undercut)) {
            Some(known) => {
                known.days += new.days;
                known.undercut += (new.undercut - known.undercut) * new.days / known.days;
                known.pull += (new.pull - known.pull) * new.days / known.days;
            }
            None => self.exposure.push(new),
        }
    }
}
