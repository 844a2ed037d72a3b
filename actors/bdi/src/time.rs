//! Points in time, and arithmetic on them that cannot overflow.

use std::time::Duration;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::Serializer;

pub type Time = DateTime<Utc>;

pub fn after(time: Time, span: Duration) -> Time {
    let span = TimeDelta::from_std(span).ok();
    span.and_then(|span| time.checked_add_signed(span)).unwrap_or(Time::MAX_UTC)
}

pub fn before(time: Time, span: Duration) -> Time {
    let span = TimeDelta::from_std(span).ok();
    span.and_then(|span| time.checked_sub_signed(span)).unwrap_or(Time::MIN_UTC)
}

/// The same text as chrono's own `Serialize`, which hands it to the serializer digit by digit.
pub fn serialize<S: Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&time.to_rfc3339_opts(SecondsFormat::AutoSi, true))
}

#[cfg(test)]
mod tests {
    use super::Time;

    #[test]
    fn a_time_is_written_as_chrono_writes_it() {
        let times = [0, 5_000_000, 5_000, 5].map(|nanos| Time::from_timestamp(1_798_761_600, nanos).unwrap());
        for time in times.into_iter().chain([Time::MIN_UTC, Time::MAX_UTC]) {
            assert_eq!(super::serialize(&time, serde_json::value::Serializer).unwrap(), serde_json::json!(time));
        }
    }
}
