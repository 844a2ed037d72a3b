//! Many runs on paired seeds: the comparison, the sweeps and the tuning.

use faden_bdi::policy::Policy;
use indicatif::ProgressBar;
use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use serde::Serialize;

use super::assortment::Assortment;
use super::contender::Contender;
use super::estimate::Estimate;
use super::market::{self, Counters};
use super::scenario::{Rule, Scenario, Tuning};

const SPEEDS: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
const CAMPAIGN_COSTS: [f64; 6] = [0.0, 10.0, 25.0, 50.0, 100.0, 200.0];
/// Both tuned policies get a grid of the same size.
const THRESHOLDS: [u32; 5] = [3, 5, 7, 10, 15];
const GUARD_UNITS: [u32; 4] = [0, 2, 4, 8];
const RULE_DAYS: [u32; 3] = [3, 6, 12];
const COVER_DAYS: [u32; 3] = [0, 7, 14];

pub(super) struct Study<'a> {
    pub assortment: &'a Assortment,
    pub scenario: &'a Scenario,
    pub settings: &'a Policy,
    pub contenders: &'a [Contender],
    pub seeds: &'a [u64],
    pub progress: &'a ProgressBar,
}

/// One policy's means over the seeds.
#[derive(Serialize)]
pub(super) struct Outcome {
    pub name: Contender,
    /// Net revenue, less the cost of the goods and of the campaigns.
    pub gross_profit: f64,
    /// The differences in gross profit, seed by seed.
    pub over_nothing: Estimate,
    pub over_faden: Option<Estimate>,
    pub units_sold: f64,
    pub lost_to_stock_outs: f64,
    pub lost_to_competitors: f64,
    pub campaigns_started: f64,
    pub campaigns_abandoned: f64,
    pub deliberations: f64,
}

#[derive(Serialize)]
pub(super) struct SweepPoint {
    pub speed: f64,
    pub campaign_cost: f64,
    pub policies: Vec<Outcome>,
}

#[derive(Serialize)]
pub(super) struct Tuned {
    pub rules_guarded: Rule,
    pub faden_tuned: Tuning,
}

/// Each contender's tallies, by seed.
struct Runs(Vec<(Contender, Vec<Counters>)>);

impl Study<'_> {
    fn tallies(&self, contender: Contender, scenario: &Scenario) -> Vec<Counters> {
        let run = |seed: &u64| {
            let mut policy = contender.policy(self.assortment, scenario, self.settings, *seed);
            market::run(self.assortment, scenario, *seed, policy.as_mut(), || self.progress.inc(1))
        };
        self.seeds.par_iter().map(run).collect()
    }

    fn expect_runs(&self, count: usize) {
        self.progress.inc_length((count * self.seeds.len()) as u64 * u64::from(self.scenario.days));
    }

    /// Those of `known` are from the same market with another cost of a campaign, which most policies do not mind.
    fn runs(&self, scenario: &Scenario, known: Option<&Runs>) -> Runs {
        let run = |contender: &Contender| {
            let same = known.filter(|_| !contender.minds_cost()).and_then(|known| known.of(*contender));
            (*contender, same.map_or_else(|| self.tallies(*contender, scenario), <[_]>::to_vec))
        };
        Runs(self.contenders.par_iter().map(run).collect())
    }

    /// The outcomes in the scenario and, with `sweep`, at other speeds and campaign costs.
    pub fn compare(&self, sweep: bool) -> (Vec<Outcome>, Vec<SweepPoint>) {
        let (speeds, own_cost) = (if sweep { &SPEEDS[..] } else { &[] }, self.scenario.costs.campaign);
        let costs = CAMPAIGN_COSTS.into_iter().chain([own_cost]).sorted_by(f64::total_cmp).dedup().collect_vec();
        let minding = self.contenders.iter().filter(|contender| contender.minds_cost()).count();
        self.expect_runs(self.contenders.len() * (1 + speeds.len()) + minding * speeds.len() * (costs.len() - 1));
        let (own, mut points) = (self.runs(self.scenario, None), Vec::new());
        for &speed in speeds {
            let (mut scenario, mut known) = (self.scenario.clone(), None);
            for &campaign_cost in &costs {
                (scenario.competitors.speed, scenario.costs.campaign) = (speed, campaign_cost);
                let runs = self.runs(&scenario, known.as_ref());
                points.push(SweepPoint { speed, campaign_cost, policies: runs.outcomes(campaign_cost) });
                known = Some(runs);
            }
        }
        (own.outcomes(own_cost), points)
    }

    pub fn tune(&self) -> Tuned {
        let with = |change: &dyn Fn(&mut Scenario)| {
            let mut scenario = self.scenario.clone();
            change(&mut scenario);
            scenario
        };
        let rules = iproduct!(THRESHOLDS, GUARD_UNITS, RULE_DAYS).map(|(percent, units, days)| {
            with(&|scenario| {
                scenario.rules_guarded = Rule { undercut_percent: percent.into(), days, guard_units: Some(units) }
            })
        });
        let tunings =
            iproduct!(THRESHOLDS, GUARD_UNITS, COVER_DAYS).map(|(defend_at_percent, scarce_units, scarce_days)| {
                with(&|scenario| scenario.faden_tuned = Tuning { defend_at_percent, scarce_units, scarce_days })
            });
        let (rules, tunings) = (rules.collect_vec(), tunings.collect_vec());
        self.expect_runs(rules.len() + tunings.len());
        Tuned {
            rules_guarded: self.best(Contender::RulesGuarded, &rules).rules_guarded,
            faden_tuned: self.best(Contender::FadenTuned, &tunings).faden_tuned,
        }
    }

    fn best<'s>(&'s self, contender: Contender, candidates: &'s [Scenario]) -> &'s Scenario {
        let profit = |scenario: &Scenario| -> f64 {
            self.tallies(contender, scenario)
                .iter()
                .map(|counters| counters.gross_profit(scenario.costs.campaign))
                .sum()
        };
        let profits: Vec<_> = candidates.par_iter().map(|scenario| (profit(scenario), scenario)).collect();
        profits.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.scenario, |(_, scenario)| scenario)
    }
}

impl Runs {
    fn of(&self, wanted: Contender) -> Option<&[Counters]> {
        self.0.iter().find(|(contender, _)| *contender == wanted).map(|(_, tallies)| tallies.as_slice())
    }

    fn outcomes(&self, campaign_cost: f64) -> Vec<Outcome> {
        let profit = |counters: &Counters| counters.gross_profit(campaign_cost);
        let outcome = |(name, tallies): &(Contender, Vec<Counters>)| {
            let over = |others: &[Counters]| {
                Estimate::of(tallies.iter().zip(others).map(|(own, other)| profit(own) - profit(other)))
            };
            let mean = |figure: fn(&Counters) -> u64| {
                Estimate::of(tallies.iter().map(|counters| figure(counters) as f64)).mean
            };
            Outcome {
                name: *name,
                gross_profit: Estimate::of(tallies.iter().map(profit)).mean,
                over_nothing: over(self.of(Contender::Nothing).unwrap_or(tallies)),
                over_faden: self.of(Contender::Faden).map(over),
                units_sold: mean(|counters| counters.units_sold),
                lost_to_stock_outs: mean(|counters| counters.lost_to_stock_outs),
                lost_to_competitors: mean(|counters| counters.lost_to_competitors),
                campaigns_started: mean(|counters| counters.campaigns_started),
                campaigns_abandoned: mean(|counters| counters.campaigns_abandoned),
                deliberations: mean(|counters| counters.deliberations),
            }
        };
        self.0.iter().map(outcome).collect()
    }
}
