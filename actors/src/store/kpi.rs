//! How purchases end, and what conversations lead to. Each is counted by day, in the commit that causes it.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use faden_bdi::intention::{Reason, Status};
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::Serialize;

use super::keys;
use crate::code;
use crate::ports::store::{Store, StoreError, Write};

/// Of one order.
const MAX_REVENUE: Decimal = Decimal::from_parts(1_000_000_000, 0, 0, false, 0);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Counts {
    pub sessions: u64,
    pub achieved: u64,
    pub abandoned: u64,
    pub expired: u64,
    pub abandoned_by_reason: BTreeMap<String, u64>,
    pub conversations: u64,
    pub assisted_carts: u64,
    pub assisted_orders: u64,
    assisted_cents: u64,
}

fn count(name: &str, by: i64, now: Time) -> Write {
    Write::Increment { key: keys::KPI.to_owned(), field: format!("{} {name}", now.date_naive()), by }
}

fn ending(status: Status, reason: Reason) -> String {
    format!("{} {}", code(&status), code(&reason))
}

pub(crate) fn count_session(now: Time) -> Write {
    count("sessions", 1, now)
}

pub(crate) fn count_conversation(now: Time) -> Write {
    count("conversations", 1, now)
}

pub(crate) fn count_cart(now: Time) -> Write {
    count("assisted_carts", 1, now)
}

pub(crate) fn count_order(revenue: Decimal, now: Time) -> [Write; 2] {
    // Redis fails a commit whose sum overflows.
    let cents = (revenue.clamp(Decimal::ZERO, MAX_REVENUE) * Decimal::ONE_HUNDRED).round().to_i64().unwrap_or(0);
    [count("assisted_orders", 1, now), count("assisted_cents", cents, now)]
}

/// A purchase that was ordered through another conversation has been counted there.
pub(crate) fn count_end(status: Status, reason: Reason, now: Time) -> Option<Write> {
    (!status.is_open() && reason != Reason::OrderedElsewhere).then(|| count(&ending(status, reason), 1, now))
}

/// For purchases that a logout ended before word of their order had come.
pub(crate) fn recount_as_ordered(purchases: u32, ended_at: Time) -> [Write; 2] {
    let (wrong, right) = (ending(Status::Abandoned, Reason::LoggedOut), ending(Status::Achieved, Reason::Ordered));
    [count(&wrong, -i64::from(purchases), ended_at), count(&right, purchases.into(), ended_at)]
}

pub async fn by_day(store: &(dyn Store + 'static)) -> Result<BTreeMap<NaiveDate, Counts>, StoreError> {
    let mut days = BTreeMap::<NaiveDate, Counts>::new();
    for (field, value) in store.hash(keys::KPI).await? {
        let mut parts = field.split(' ');
        let Some(day) = parts.next().and_then(|day| day.parse().ok()) else { continue };
        let (counts, number) = (days.entry(day).or_default(), String::from_utf8_lossy(&value).parse().unwrap_or(0));
        match (parts.next(), parts.next()) {
            (Some("sessions"), _) => counts.sessions += number,
            (Some("conversations"), _) => counts.conversations += number,
            (Some("assisted_carts"), _) => counts.assisted_carts += number,
            (Some("assisted_orders"), _) => counts.assisted_orders += number,
            (Some("assisted_cents"), _) => counts.assisted_cents += number,
            (Some("achieved"), _) => counts.achieved += number,
            (Some("expired"), _) => counts.expired += number,
            (Some("abandoned"), Some(reason)) if number > 0 => {
                counts.abandoned += number;
                counts.abandoned_by_reason.insert(reason.to_owned(), number);
            }
            _ => {}
        }
    }
    Ok(days)
}

impl Counts {
    pub fn sum<'a>(days: impl IntoIterator<Item = &'a Self>) -> Self {
        days.into_iter().fold(Self::default(), |mut sum, day| {
            sum.sessions += day.sessions;
            sum.conversations += day.conversations;
            sum.assisted_carts += day.assisted_carts;
            sum.assisted_orders += day.assisted_orders;
            sum.assisted_cents += day.assisted_cents;
            sum.achieved += day.achieved;
            sum.abandoned += day.abandoned;
            sum.expired += day.expired;
            for (reason, number) in &day.abandoned_by_reason {
                *sum.abandoned_by_reason.entry(reason.clone()).or_default() += number;
            }
            sum
        })
    }

    pub fn assisted_revenue(&self) -> Decimal {
        Decimal::from_i128_with_scale(self.assisted_cents.into(), 2)
    }

    pub fn per_1k_sessions(&self, number: u64) -> f64 {
        if self.sessions == 0 { 0.0 } else { number as f64 * 1000.0 / self.sessions as f64 }
    }
}
