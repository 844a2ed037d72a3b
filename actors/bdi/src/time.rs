//! Points in time, and arithmetic on them that cannot overflow.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};

pub type Time = DateTime<Utc>;

pub fn after(time: Time, span: Duration) -> Time {
    let span = TimeDelta::from_std(span).ok();
    span.and_then(|span| time.checked_add_signed(span)).unwrap_or(Time::MAX_UTC)
}

pub fn before(time: Time, span: Duration) -> Time {
    let span = TimeDelta::from_std(span).ok();
    span.and_then(|span| time.checked_sub_signed(span)).unwrap_or(Time::MIN_UTC)
}

/// Zero where `until` is the earlier.
pub fn days_between(since: Time, until: Time) -> f32 {
    (until - since).num_seconds().max(0) as f32 / 86_400.0
}
