//! The settings that τ, δ and ρ read. `settings.toml` explains each.

mod strategy;

use std::time::Duration;

use rust_decimal::{Decimal, dec};
use serde::{Deserialize, Serialize};

pub use self::strategy::*;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How long an intention is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Commitment {
    /// Keeps an intention until it is achieved or cannot be executed.
    Blind,
    /// Also drops it when its goal is believed unattainable.
    #[serde(alias = "single_minded")]
    SingleMinded,
    /// Also drops it when desires shift.
    #[serde(alias = "open_minded")]
    OpenMinded,
}

impl Commitment {
    pub fn drops_the_unattainable(self) -> bool {
        self >= Self::SingleMinded
    }

    pub fn follows_desires(self) -> bool {
        self == Self::OpenMinded
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    #[serde(default = "Edition::first")]
    pub edition: Edition,
    pub beliefs: BeliefPolicy,
    pub desires: Weights,
    pub strategy: StrategyPolicy,
    pub chat: ChatPolicy,
}

/// Which faden's way of deciding applies. It is no setting: a journal names it, so that it replays as it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edition {
    /// That of format 1. It learns nothing, and ends a discount whose competitor's price has grown old.
    First,
    /// That of format 2. It takes each repeated figure as news, and bounds neither a pause nor a neighbour search.
    Second,
    #[default]
    Third,
}

impl Edition {
    fn first() -> Self {
        Self::First
    }
}

impl Policy {
    pub fn seeks_profit(&self) -> bool {
        self.edition != Edition::First && self.strategy.rule == Rule::Profit
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BeliefPolicy {
    pub hold_factor: Decimal,
    pub confirm_within_percent: Decimal,
    #[serde(with = "humantime_serde")]
    pub competitor_price_max_age: Duration,
    #[serde(with = "humantime_serde")]
    pub max_clock_skew: Duration,
}

impl Default for BeliefPolicy {
    fn default() -> Self {
        Self {
            hold_factor: dec!(2),
            confirm_within_percent: dec!(5),
            competitor_price_max_age: 7 * DAY,
            max_clock_skew: Duration::from_secs(5 * 60),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    pub convert: Decimal,
    pub protect_margin: Decimal,
    pub defend_market_share: Decimal,
    pub avoid_stock_out: Decimal,
    pub upsell: Decimal,
    pub reduce_bounce: Decimal,
}

impl Default for Weights {
    fn default() -> Self {
        let one = Decimal::ONE;
        Self {
            convert: one,
            protect_margin: one,
            defend_market_share: one,
            avoid_stock_out: one,
            upsell: one,
            reduce_bounce: one,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChatPolicy {
    pub commitment: Commitment,
    pub max_products: usize,
    pub around_percent: Decimal,
    pub max_quantity: u32,
    pub asides_before_asking: u32,
    #[serde(with = "humantime_serde")]
    pub purchase_deadline: Duration,
    #[serde(with = "humantime_serde")]
    pub request_deadline: Duration,
    pub kept_turns: usize,
    #[serde(skip_serializing_if = "Confirmation::is_default")]
    pub confirm: Confirmation,
}

/// When a cart change needs the shopper's yes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Confirmation {
    #[default]
    InDoubt,
    Always,
}

impl Confirmation {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Default for ChatPolicy {
    fn default() -> Self {
        Self {
            commitment: Commitment::SingleMinded,
            max_products: 4,
            around_percent: dec!(15),
            max_quantity: 100,
            asides_before_asking: 3,
            purchase_deadline: Duration::from_secs(4 * 60 * 60),
            request_deadline: 5 * DAY,
            kept_turns: 8,
            confirm: Confirmation::InDoubt,
        }
    }
}
