//! δ: each standing desire is a function from beliefs to a priority, and δ ranks them.
//!
//! Before weighting, priorities lie between 0 and 1.

use rust_decimal::{Decimal, dec};
use serde::{Deserialize, Serialize};

use crate::policy::{Policy, Weights};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Desire {
    // Of two equal priorities, the earlier desire ranks first.
    AvoidStockOut,
    DefendMarketShare,
    ProtectMargin,
    ReduceBounce,
    Upsell,
    Convert,
}

/// What the beliefs say about one subject. A product and a session each fill their part.
#[derive(Clone, Debug, Default)]
pub struct Situation {
    pub undercut_percent: Option<Decimal>,
    /// A discount is answering the competitor already.
    pub is_defending: bool,
    /// The cost model says whether an answer pays, so even a small undercut is worth weighing.
    pub weighs_profit: bool,
    /// The largest discount that an answer could give.
    pub room_percent: Option<u8>,
    /// The units left of the scarcest variant in question.
    pub scarce_units: Option<u32>,
    pub purchase: Option<Progress>,
    /// Something has just gone into the cart, and no add-on has been offered yet.
    pub add_on_fits: bool,
    pub setbacks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Searching,
    Choosing,
    InCart,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    pub desire: Desire,
    pub priority: Decimal,
}

/// The desires with a priority above zero, the strongest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ranking(pub Vec<Ranked>);

impl Ranking {
    fn place(&self, desire: Desire) -> usize {
        self.0.iter().position(|ranked| ranked.desire == desire).unwrap_or(usize::MAX)
    }

    pub fn wants(&self, desire: Desire) -> bool {
        self.place(desire) != usize::MAX
    }

    pub fn prefers(&self, desire: Desire, over: Desire) -> bool {
        self.place(desire) < self.place(over)
    }
}

type Urge = fn(&Situation, &Policy) -> Decimal;

const POOL: [(Desire, Urge); 6] = [
    (Desire::AvoidStockOut, avoid_stock_out),
    (Desire::DefendMarketShare, defend_market_share),
    (Desire::ProtectMargin, protect_margin),
    (Desire::ReduceBounce, reduce_bounce),
    (Desire::Upsell, upsell),
    (Desire::Convert, convert),
];

/// δ.
pub fn rank(situation: &Situation, policy: &Policy) -> Ranking {
    let weighted = POOL.iter().map(|(desire, urge)| Ranked {
        desire: *desire,
        priority: urge(situation, policy).saturating_mul(weight(*desire, &policy.desires)).trunc_with_scale(3),
    });
    let mut ranked: Vec<_> = weighted.filter(|ranked| ranked.priority > Decimal::ZERO).collect();
    ranked.sort_by_key(|ranked| (std::cmp::Reverse(ranked.priority), ranked.desire));
    Ranking(ranked)
}

fn weight(desire: Desire, weights: &Weights) -> Decimal {
    match desire {
        Desire::AvoidStockOut => weights.avoid_stock_out,
        Desire::DefendMarketShare => weights.defend_market_share,
        Desire::ProtectMargin => weights.protect_margin,
        Desire::ReduceBounce => weights.reduce_bounce,
        Desire::Upsell => weights.upsell,
        Desire::Convert => weights.convert,
    }
}

/// From 0.8 for a variant that has just become scarce towards 1 for its last unit.
fn avoid_stock_out(situation: &Situation, policy: &Policy) -> Decimal {
    let Some(units) = situation.scarce_units else { return Decimal::ZERO };
    let threshold = policy.strategy.scarce_units.max(1);
    dec!(0.8) + dec!(0.2) * Decimal::from(threshold.saturating_sub(units)) / Decimal::from(threshold)
}

/// Reaches 0.5 at the threshold for defending, which is lower once a defence has begun, so that a jittering
/// competitor does not switch it on and off. Stays under a stock-out, which no discount can undo.
fn defend_market_share(situation: &Situation, policy: &Policy) -> Decimal {
    let Some(undercut) = situation.undercut_percent.filter(|percent| *percent > Decimal::ZERO) else {
        return Decimal::ZERO;
    };
    let policy = &policy.strategy;
    let threshold = match situation {
        Situation { weighs_profit: true, is_defending: true, .. } => dec!(0.1),
        Situation { weighs_profit: true, .. } => dec!(0.5),
        Situation { is_defending: true, .. } => policy.stop_under_percent,
        _ => policy.defend_at_percent,
    };
    dec!(0.5) * undercut.checked_div(threshold).unwrap_or(Decimal::MAX).min(dec!(1.5))
}

/// A steady 0.5, and 1 where even the smallest discount would pass the floor.
fn protect_margin(situation: &Situation, policy: &Policy) -> Decimal {
    match situation.room_percent {
        None => Decimal::ZERO,
        Some(room) if room < policy.strategy.min_discount_percent => Decimal::ONE,
        Some(_) => dec!(0.5),
    }
}

/// Passes converting at the second setback in a row.
fn reduce_bounce(situation: &Situation, _: &Policy) -> Decimal {
    (dec!(0.4) * Decimal::from(situation.setbacks)).min(Decimal::ONE)
}

fn upsell(situation: &Situation, _: &Policy) -> Decimal {
    if situation.add_on_fits { dec!(0.6) } else { Decimal::ZERO }
}

/// Strongest while the shopper has yet to choose, so that an add-on waits for that.
fn convert(situation: &Situation, _: &Policy) -> Decimal {
    match situation.purchase {
        None => Decimal::ZERO,
        Some(Progress::Searching) => dec!(0.3),
        Some(Progress::InCart) => dec!(0.5),
        Some(Progress::Choosing) => dec!(0.7),
    }
}
