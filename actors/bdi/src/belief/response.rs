//! The belief about how this shop's sales answer to being undercut and to a discount, pooled over all its products.
//!
//! It is a normal distribution over the [`Habits`], on scales without bounds, and a square-root Kalman filter revises
//! it. Its figures are `f32` and its functions are `libm`'s, so that they are stored and replayed to the bit.

use std::array;

use libm::{expf, sqrtf};
use serde::{Deserialize, Serialize};

use super::habits::Habits;
use crate::policy::Audience;
use crate::time::{Time, days_between};

const HABITS: usize = 5;
type Figures = [f32; HABITS];

/// Before any sale: half compare, with a loyalty of 8 %; 60 % subscribe; an elasticity of 1.6; 45 % would switch.
const PRIOR_MEAN: Figures = [0.0, -2.5, 0.4, 0.5, -0.2];
const PRIOR_DEVIATION: Figures = [1.8, 1.1, 0.8, 0.8, 0.9];
/// No guess goes further from the prior than this many of its deviations.
const FURTHEST: f32 = 4.0;
/// Evidence loses about two thirds of its weight in this time.
const MEMORY_DAYS: f32 = 365.0;
/// A bulk order or a newspaper's praise counts as no more than this many deviations.
const MAX_SURPRISE: f32 = 4.0;
/// Less than this says nothing about how fast products sell.
const TELLING: (u64, f32) = (20, 3.0);
/// Until discounts have sold this many units, or run this many days, the evidence on them is thin.
const THIN: (f32, f32) = (150.0, 150.0);
/// A shallower undercut is mostly jitter, and passes sooner.
const DEEP_UNDERCUT: f32 = 0.05;
/// Orders from longer before the first day are of no use.
pub const HISTORY_DAYS: u16 = 90;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    mean: Figures,
    /// Times its own transpose, this is the covariance.
    root: [Figures; HABITS],
    aged_at: Time,
    /// When the first sale was reported, and when the earliest one was made.
    began_at: Time,
    earliest_sale: Time,
    units: u64,
    /// The days, summed over products, that it has learned from.
    undercut_days: f32,
    discount_days: f32,
    /// Their units and days, which fade.
    recent_discounts: (f32, f32),
    /// For shallow and deep undercuts: their days, and how many of them have ended.
    undercuts: [(f32, f32); 2],
}

impl Response {
    pub(super) fn starting(now: Time) -> Self {
        let root = array::from_fn(|row| array::from_fn(|at| if at == row { PRIOR_DEVIATION[row] } else { 0.0 }));
        Self {
            mean: PRIOR_MEAN,
            root,
            aged_at: now,
            began_at: now,
            earliest_sale: now,
            units: 0,
            undercut_days: 0.0,
            discount_days: 0.0,
            recent_discounts: (0.0, 0.0),
            undercuts: [(8.0, 2.0), (24.0, 2.0)],
        }
    }

    pub fn began_at(&self) -> Time {
        self.began_at
    }

    /// How long before the first day its orders reach back.
    pub(super) fn history_days(&self) -> f32 {
        days_between(self.earliest_sale, self.began_at)
    }

    pub fn units(&self) -> u64 {
        self.units
    }

    pub fn undercut_days(&self) -> u32 {
        self.undercut_days as u32
    }

    pub fn discount_days(&self) -> u32 {
        self.discount_days as u32
    }

    /// Whether there is enough on record to put a figure on a discount.
    pub fn is_telling(&self, now: Time) -> bool {
        self.units >= TELLING.0 && days_between(self.earliest_sale, now) >= TELLING.1
    }

    pub fn is_thin(&self) -> bool {
        self.recent_discounts.0 < THIN.0 && self.recent_discounts.1 < THIN.1
    }

    /// Units a day in the whole shop.
    pub(super) fn rate(&self, now: Time) -> f32 {
        self.units.max(1) as f32 / days_between(self.earliest_sale, now).max(1.0)
    }

    /// How many of the next `days` such an undercut is expected to last.
    pub fn lasting(&self, undercut: f32, days: f32) -> f32 {
        let (observed, ends) = self.undercuts[usize::from(undercut >= DEEP_UNDERCUT)];
        let mean = (observed / ends).max(1.0);
        mean * (1.0 - expf(-days / mean))
    }

    /// The best guess.
    pub fn habits(&self, audience: Audience) -> Habits {
        habits_of(self.mean, audience)
    }

    /// By how much `figure` moves with one deviation along each axis of the uncertainty.
    fn slopes(&self, audience: Audience, figure: impl Fn(&Habits) -> f32) -> Figures {
        let at = |axis: usize, side: f32| {
            figure(&habits_of(array::from_fn(|row| self.mean[row] + side * self.root[row][axis]), audience))
        };
        array::from_fn(|axis| (at(axis, 1.0) - at(axis, -1.0)) / 2.0)
    }

    /// The standard deviation of a figure that follows from the habits.
    pub fn deviation(&self, audience: Audience, figure: impl Fn(&Habits) -> f32) -> f32 {
        length(&self.slopes(audience, figure))
    }

    pub(super) fn note_sale(&mut self, units: u32, at: Time) {
        (self.units, self.earliest_sale) = (self.units.saturating_add(units.into()), self.earliest_sale.min(at));
    }

    pub(super) fn note_undercut(&mut self, undercut: f32, days: f32, has_ended: bool) {
        let (observed, ends) = &mut self.undercuts[usize::from(undercut >= DEEP_UNDERCUT)];
        (*observed, *ends) = (*observed + days, *ends + f32::from(has_ended));
        self.undercut_days += days;
    }

    pub(super) fn note_discount(&mut self, days: f32, units: f32) {
        self.discount_days += days;
        self.recent_discounts = (self.recent_discounts.0 + units, self.recent_discounts.1 + days);
    }

    /// Takes in that `units` were sold where the habits let one expect `expected`, give or take `variance`.
    pub(super) fn learn(&mut self, audience: Audience, expected: impl Fn(&Habits) -> f32, units: f32, variance: f32) {
        let slopes = self.slopes(audience, &expected);
        let total = variance + slopes.iter().map(|slope| slope * slope).sum::<f32>();
        let most = MAX_SURPRISE * sqrtf(total.max(1.0));
        let surprise = (units - expected(&self.habits(audience))).clamp(-most, most);
        let shrink = 1.0 / (1.0 + sqrtf(variance / total));
        if !(surprise / total).is_finite() || !shrink.is_finite() {
            return;
        }
        for (at, row) in self.root.iter_mut().enumerate() {
            let gain = row.iter().zip(&slopes).map(|(factor, slope)| factor * slope).sum::<f32>() / total;
            let reach = FURTHEST * PRIOR_DEVIATION[at];
            self.mean[at] = (self.mean[at] + gain * surprise).clamp(PRIOR_MEAN[at] - reach, PRIOR_MEAN[at] + reach);
            row.iter_mut().zip(&slopes).for_each(|(factor, slope)| *factor -= shrink * gain * slope);
        }
    }

    /// Shoppers change, so certainty fades, though never below that of the first day.
    pub(super) fn age(&mut self, now: Time) {
        let days = days_between(self.aged_at, now).min(MEMORY_DAYS);
        if days < 1.0 {
            return;
        }
        let kept = expf(-days / MEMORY_DAYS);
        for (row, prior) in self.root.iter_mut().zip(PRIOR_DEVIATION) {
            let growth = (1.0 / sqrtf(kept)).min(prior / length(row));
            row.iter_mut().for_each(|factor| *factor *= growth);
        }
        for (observed, ends) in self.undercuts.iter_mut().filter(|(_, ends)| *ends > 2.0) {
            (*observed, *ends) = (*observed * kept, *ends * kept);
        }
        self.recent_discounts = (self.recent_discounts.0 * kept, self.recent_discounts.1 * kept);
        self.aged_at = now;
    }
}

fn length(figures: &Figures) -> f32 {
    sqrtf(figures.iter().map(|figure| figure * figure).sum())
}

fn habits_of([comparing, loyalty, reach, elasticity, switching]: Figures, audience: Audience) -> Habits {
    let share = |odds: f32| 1.0 / (1.0 + expf(-odds));
    Habits {
        comparing: share(comparing),
        loyalty: expf(loyalty),
        reach: if audience == Audience::Everyone { 1.0 } else { share(reach) },
        elasticity: expf(elasticity),
        switching: share(switching),
    }
}
