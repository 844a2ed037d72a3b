//! The policies that are compared.

use faden_bdi::policy::{Commitment, Mode, Policy, Rule, StrategyPolicy};
use rust_decimal::Decimal;
use serde::Serialize;

use super::agent::Agent;
use super::assortment::Assortment;
use super::market::{Merchandiser, Signal, Storefront};
use super::oracle::Oracle;
use super::rules::Rules;
use super::scenario::{Scenario, Tuning};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Contender {
    /// List prices, no steering
    Nothing,
    /// Undercut by 20 %, so discount
    Rules,
    /// The rules engine with a stock guard and tuned thresholds
    RulesGuarded,
    /// The core, choosing afresh on every percept
    Replan,
    /// The core with blind commitment
    Blind,
    /// The core with single-minded commitment
    SingleMinded,
    /// The present settings: by default open-minded, with the cost model
    Faden,
    /// The core with the rule `match`
    FadenMatch,
    /// The core with the rule `match` and tuned thresholds
    FadenTuned,
    /// The ceiling: it knows the market's parameters
    Oracle,
}

impl Contender {
    pub(super) fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub(super) fn meaning(self) -> String {
        let value = clap::ValueEnum::to_possible_value(&self);
        value.and_then(|value| Some(value.get_help()?.to_string())).unwrap_or_default()
    }

    /// Whether what it does depends on the cost of a campaign.
    pub(super) fn minds_cost(self) -> bool {
        matches!(self, Self::Blind | Self::SingleMinded | Self::Faden | Self::Oracle)
    }

    pub(super) fn policy<'a>(
        self,
        assortment: &'a Assortment,
        scenario: &Scenario,
        settings: &Policy,
        seed: u64,
    ) -> Box<dyn Merchandiser + 'a> {
        let agent = |change: &dyn Fn(&mut StrategyPolicy)| {
            let mut policy = settings.clone();
            // Nobody is there to approve.
            policy.strategy.mode = Mode::Auto;
            policy.strategy.campaign_cost = Decimal::try_from(scenario.costs.campaign).unwrap_or_default();
            change(&mut policy.strategy);
            Box::new(Agent::new(assortment, policy))
        };
        match self {
            Self::Nothing => Box::new(Idle),
            Self::Rules => Box::new(Rules::new(assortment, scenario.rules, settings)),
            Self::RulesGuarded => Box::new(Rules::new(assortment, scenario.rules_guarded, settings)),
            Self::Replan => agent(&without_commitment),
            Self::Blind => agent(&|strategy| strategy.commitment = Commitment::Blind),
            Self::SingleMinded => agent(&|strategy| strategy.commitment = Commitment::SingleMinded),
            Self::Faden => agent(&|_| {}),
            Self::FadenMatch => agent(&|strategy| strategy.rule = Rule::Match),
            Self::FadenTuned => agent(&|strategy| tune(strategy, scenario.faden_tuned)),
            Self::Oracle => Box::new(Oracle::new(assortment, scenario, settings, seed)),
        }
    }
}

/// No cost model and no hysteresis: what runs is always what would be chosen now.
fn without_commitment(strategy: &mut StrategyPolicy) {
    (strategy.rule, strategy.commitment) = (Rule::Match, Commitment::OpenMinded);
    strategy.replan_after_percent = Decimal::ZERO;
    strategy.switch_cost_percent = 0;
    strategy.stop_under_percent = strategy.defend_at_percent;
    strategy.ample_units = strategy.scarce_units.saturating_add(1);
    strategy.ample_days = strategy.scarce_days;
}

/// Each second threshold keeps the proportion that it has by default.
fn tune(strategy: &mut StrategyPolicy, tuning: Tuning) {
    (strategy.rule, strategy.defend_at_percent) = (Rule::Match, tuning.defend_at_percent.into());
    strategy.stop_under_percent = strategy.defend_at_percent / Decimal::TWO;
    (strategy.scarce_units, strategy.ample_units) = (tuning.scarce_units, (2 * tuning.scarce_units).max(1));
    (strategy.scarce_days, strategy.ample_days) = (tuning.scarce_days, 2 * tuning.scarce_days);
}

struct Idle;

impl Merchandiser for Idle {
    fn begin_day(&mut self, _: u32, _: &mut Storefront) {}

    fn hear(&mut self, _: Signal, _: &mut Storefront) {}
}
