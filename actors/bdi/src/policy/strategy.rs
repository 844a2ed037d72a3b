//! The settings of the strategy level.

use std::time::Duration;

use rust_decimal::{Decimal, dec};
use serde::{Deserialize, Serialize};

use super::DAY;
use crate::intention::Commitment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Propose,
    Auto,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StrategyPolicy {
    pub mode: Mode,
    pub commitment: Commitment,
    pub margin_floor_percent: Decimal,
    pub defend_at_percent: Decimal,
    pub stop_under_percent: Decimal,
    pub replan_after_percent: Decimal,
    pub switch_cost_percent: u8,
    pub min_discount_percent: u8,
    #[serde(with = "humantime_serde")]
    pub discount_duration: Duration,
    #[serde(with = "humantime_serde")]
    pub proposal_duration: Duration,
    #[serde(with = "humantime_serde")]
    pub steer_duration: Duration,
    pub scarce_units: u32,
    pub ample_units: u32,
}

impl Default for StrategyPolicy {
    fn default() -> Self {
        Self {
            mode: Mode::Propose,
            commitment: Commitment::OpenMinded,
            margin_floor_percent: dec!(22),
            defend_at_percent: dec!(10),
            stop_under_percent: dec!(5),
            replan_after_percent: dec!(5),
            switch_cost_percent: 3,
            min_discount_percent: 3,
            discount_duration: 10 * DAY,
            proposal_duration: 3 * DAY,
            steer_duration: 30 * DAY,
            scarce_units: 4,
            ample_units: 8,
        }
    }
}
