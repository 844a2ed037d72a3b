//! The proposals that wait, each with its present terms: for the console, the API and the command line.

use std::cmp::Reverse;

use chrono::Utc;
use faden_actors::world::World;
use faden_bdi::intention::Intention;
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::{Discount, Terms};
use faden_text::language::token::words;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams, clap::Args)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub(crate) struct Selection {
    /// Words of the product's title, number or category, or of the competitor's name
    #[arg(long = "search", value_name = "WORDS", default_value = "")]
    pub q: String,
    /// Which ones
    #[arg(long, value_enum, default_value_t)]
    #[param(inline)]
    pub only: Only,
    /// Their order
    #[arg(long, value_enum, default_value_t)]
    #[param(inline)]
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Only {
    #[default]
    All,
    /// Even the low end of their range is a gain
    Sure,
    Trials,
    /// They answer for a scarce product
    Neighbours,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sort {
    #[default]
    Gain,
    Undercut,
    Deadline,
}

pub(crate) type Waiting<'a> = (&'a Intention<Discount>, Terms);

impl Selection {
    pub fn of<'a>(&self, world: &'a World, policy: &Policy) -> Vec<Waiting<'a>> {
        let (sought, now) = (words(&self.q), Utc::now());
        let is_wanted = |(proposal, terms): &Waiting| {
            let plan = &proposal.plan;
            let products =
                [&plan.product, &plan.answers].into_iter().filter_map(|id| world.beliefs.product(id.as_str()));
            let texts = products.map(|it| format!("{} {} {}", it.id(), it.listing().title, it.category()));
            let text = words(&texts.chain([terms.threat.competitor.clone()]).join(" ")).join(" ");
            let is_named = world.beliefs.resolve(self.q.trim()).is_some_and(|(it, _)| *it.id() == plan.product);
            let passes = match self.only {
                Only::All => true,
                Only::Sure => plan.forecast.as_ref().is_some_and(|it| it.low > 0.into()),
                Only::Trials => plan.is_trial,
                Only::Neighbours => plan.product != plan.answers,
            };
            passes && (is_named || sought.iter().all(|word| text.contains(word)))
        };
        let all = world.strategy.proposals().filter_map(|it| Some((it, Terms::of(it, &world.beliefs, now, policy)?)));
        let by_undercut = all.filter(is_wanted).sorted_by_cached_key(|(_, terms)| -terms.threat.undercut_percent());
        match self.sort {
            Sort::Gain => by_undercut.sorted_by_key(|(it, _)| Reverse(it.plan.forecast.as_ref().map(|it| it.gain))),
            Sort::Undercut => by_undercut,
            Sort::Deadline => by_undercut.sorted_by_key(|(it, _)| it.deadline),
        }
        .collect()
    }
}
