//! The settings of the strategy level.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use rust_decimal::{Decimal, dec};
use serde::{Deserialize, Serialize};

use super::{Commitment, DAY};
use crate::id::Category;
use crate::listing::Listing;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Propose,
    Auto,
}

/// What decides on a discount and its depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// Its expected extra gross profit.
    Profit,
    /// The competitor's price, from a threshold on.
    Match,
}

/// Who gets a discount.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    #[default]
    Subscribers,
    Everyone,
}

impl Audience {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StrategyPolicy {
    pub mode: Mode,
    pub rule: Rule,
    pub audience: Audience,
    pub campaign_cost: Decimal,
    pub max_trials: usize,
    #[serde(with = "humantime_serde")]
    pub restock_duration: Duration,
    pub commitment: Commitment,
    pub margin_floor_percent: Decimal,
    pub margin_floor_by_category: BTreeMap<String, Decimal>,
    pub margin_floor_by_brand: BTreeMap<String, Decimal>,
    /// Product ids, or a SKU for its whole product.
    pub leave_alone: BTreeSet<String>,
    pub defend_at_percent: Decimal,
    pub stop_under_percent: Decimal,
    pub replan_after_percent: Decimal,
    pub switch_cost_percent: u8,
    pub min_discount_percent: u8,
    pub max_discount_percent: u8,
    pub max_running_discounts: usize,
    pub discount_neighbours: bool,
    #[serde(with = "humantime_serde")]
    pub pause_between_discounts: Duration,
    #[serde(with = "humantime_serde")]
    pub discount_duration: Duration,
    #[serde(with = "humantime_serde")]
    pub proposal_duration: Duration,
    #[serde(with = "humantime_serde")]
    pub steer_duration: Duration,
    pub scarce_units: u32,
    pub ample_units: u32,
    pub scarce_days: u32,
    pub ample_days: u32,
}

impl Default for StrategyPolicy {
    fn default() -> Self {
        Self {
            mode: Mode::Propose,
            rule: Rule::Profit,
            audience: Audience::Subscribers,
            campaign_cost: dec!(25),
            max_trials: 3,
            restock_duration: 35 * DAY,
            commitment: Commitment::OpenMinded,
            margin_floor_percent: dec!(22),
            margin_floor_by_category: BTreeMap::new(),
            margin_floor_by_brand: BTreeMap::new(),
            leave_alone: BTreeSet::new(),
            defend_at_percent: dec!(10),
            stop_under_percent: dec!(5),
            replan_after_percent: dec!(5),
            switch_cost_percent: 3,
            min_discount_percent: 3,
            max_discount_percent: 50,
            max_running_discounts: 1_000,
            discount_neighbours: true,
            pause_between_discounts: Duration::ZERO,
            discount_duration: 10 * DAY,
            proposal_duration: 3 * DAY,
            steer_duration: 30 * DAY,
            scarce_units: 4,
            ample_units: 8,
            scarce_days: 7,
            ample_days: 14,
        }
    }
}

impl StrategyPolicy {
    /// The highest of those that are set for its categories and its brand. On one path, the narrowest level's counts.
    pub fn floor_for(&self, listing: &Listing) -> Decimal {
        let narrowest = |category| {
            let floors = self.margin_floor_by_category.iter();
            floors.filter_map(|(path, floor)| Some((depth_of(path, category)?, *floor))).max()
        };
        let by_brand = self.margin_floor_by_brand.iter().filter(|(brand, _)| is_same_name(brand, &listing.brand));
        let floors =
            listing.categories().filter_map(narrowest).map(|(_, floor)| floor).chain(by_brand.map(|(_, floor)| *floor));
        floors.max().unwrap_or(self.margin_floor_percent)
    }

    /// Names the first setting that makes no sense.
    pub fn check(&self) -> Result<(), String> {
        let named = |table: &str, (name, floor): (&String, &Decimal)| (format!("{table}.{name:?}"), *floor);
        let percentages = [
            ("margin_floor_percent", self.margin_floor_percent),
            ("defend_at_percent", self.defend_at_percent),
            ("stop_under_percent", self.stop_under_percent),
            ("replan_after_percent", self.replan_after_percent),
            ("switch_cost_percent", self.switch_cost_percent.into()),
            ("max_discount_percent", self.max_discount_percent.into()),
        ];
        let mut percentages = (percentages.into_iter().map(|(key, percent)| (key.to_owned(), percent)))
            .chain(self.margin_floor_by_category.iter().map(|entry| named("margin_floor_by_category", entry)))
            .chain(self.margin_floor_by_brand.iter().map(|entry| named("margin_floor_by_brand", entry)));
        if let Some((key, percent)) = percentages.find(|(_, percent)| !(dec!(0)..dec!(100)).contains(percent)) {
            return Err(format!("strategy.{key} is {percent}, but must be at least 0 and under 100"));
        }
        let rules = [
            (
                (dec!(0)..=dec!(1_000_000_000)).contains(&self.campaign_cost),
                "campaign_cost must be from 0 to 1000000000",
            ),
            (self.defend_at_percent > Decimal::ZERO, "defend_at_percent must be above 0"),
            (self.stop_under_percent <= self.defend_at_percent, "stop_under_percent must not exceed defend_at_percent"),
            (self.min_discount_percent > 0, "min_discount_percent must be at least 1"),
            (
                self.min_discount_percent <= self.max_discount_percent,
                "max_discount_percent must be at least min_discount_percent",
            ),
            (self.scarce_units < self.ample_units, "ample_units must be above scarce_units"),
            (self.scarce_days <= self.ample_days, "ample_days must be at least scarce_days"),
            (!self.discount_duration.is_zero(), "discount_duration must be above 0"),
            (!self.proposal_duration.is_zero(), "proposal_duration must be above 0"),
            (!self.steer_duration.is_zero(), "steer_duration must be above 0"),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(format!("strategy.{rule}")))
    }
}

fn is_same_name(a: &str, b: &str) -> bool {
    let letters = |name| str::trim(name).chars().flat_map(char::to_lowercase);
    letters(a).eq(letters(b))
}

/// Where in `category` the levels of `path` end, and how many they are. A path need not start at the top.
fn depth_of(path: &str, category: &Category) -> Option<(usize, usize)> {
    let path = Category::from(path);
    let (wanted, levels): (Vec<_>, Vec<_>) = (path.levels().collect(), category.levels().collect());
    let matches = |window: &[&str]| !wanted.is_empty() && window.iter().zip(&wanted).all(|(a, b)| is_same_name(a, b));
    let start = levels.windows(wanted.len().max(1)).rposition(matches)?;
    Some((start + wanted.len(), wanted.len()))
}
