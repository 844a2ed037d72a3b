//! The settings that the actors read besides the policy. `settings.toml` explains each.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::supervision::Supervision;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug)]
pub struct Tuning {
    pub supervision: Supervision,
    pub retention: Retention,
    pub lease: Duration,
    /// How long a mass delisting waits for the operator.
    pub delisting_hold: Duration,
    pub in_flight: usize,
    pub queue_length: usize,
    /// How a shopper reaches a person.
    pub contact: String,
    /// Takes the cart of a shop that has none of its own.
    pub checkout_url: Option<String>,
    pub ways_to_staff: Vec<Way>,
}

/// How staff are told of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Way {
    #[display("mail")]
    Mail,
    #[display("webhook")]
    Webhook,
}

impl Way {
    pub const ALL: [Self; 2] = [Self::Mail, Self::Webhook];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    #[serde(with = "humantime_serde")]
    pub sessions: Duration,
    #[serde(with = "humantime_serde")]
    pub customers: Duration,
    #[serde(with = "humantime_serde")]
    pub journal: Duration,
    #[serde(with = "humantime_serde")]
    pub dead_letters: Duration,
    #[serde(with = "humantime_serde")]
    pub duplicate_markers: Duration,
    #[serde(with = "humantime_serde")]
    pub kpi: Duration,
}

impl Default for Retention {
    fn default() -> Self {
        Self {
            sessions: 7 * DAY,
            customers: 90 * DAY,
            journal: 90 * DAY,
            dead_letters: 14 * DAY,
            duplicate_markers: 7 * DAY,
            kpi: 730 * DAY,
        }
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            supervision: Supervision::default(),
            retention: Retention::default(),
            lease: Duration::from_secs(4),
            delisting_hold: Duration::from_secs(60 * 60),
            in_flight: 512,
            queue_length: 500_000,
            contact: String::new(),
            checkout_url: None,
            ways_to_staff: Vec::new(),
        }
    }
}
