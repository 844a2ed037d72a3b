//! How fast a variant sells.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::time::Time;

const WINDOW_DAYS: i64 = 28;
/// One order on the first day is not seven a week.
const SHORTEST_DAYS: i64 = 7;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Sales {
    first_day: i64,
    /// Units by day since 1970, within the window.
    days: Vec<(i64, u32)>,
}

fn day_of(time: Time) -> i64 {
    time.timestamp().div_euclid(24 * 60 * 60)
}

impl Sales {
    pub fn starting(at: Time) -> Self {
        Self { first_day: day_of(at), days: Vec::new() }
    }

    pub fn note(&mut self, units: u32, at: Time, now: Time) {
        let day = day_of(at);
        match self.days.iter_mut().find(|(known, _)| *known == day) {
            Some((_, sum)) => *sum = sum.saturating_add(units),
            None => self.days.push((day, units)),
        }
        self.first_day = self.first_day.min(day);
        self.days.retain(|(day, _)| day_of(now) - day < WINDOW_DAYS);
    }

    pub fn units(&self, now: Time) -> u64 {
        let today = day_of(now);
        self.days.iter().filter(|(day, _)| today - day < WINDOW_DAYS).map(|(_, units)| u64::from(*units)).sum()
    }

    pub fn per_day(&self, now: Time) -> Option<Decimal> {
        let (today, units) = (day_of(now), self.units(now));
        let days = (today - self.first_day + 1).clamp(SHORTEST_DAYS, WINDOW_DAYS);
        (units > 0).then(|| Decimal::from(units) / Decimal::from(days))
    }
}
