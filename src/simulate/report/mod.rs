//! A study's results as tables, JSON and a web page.

mod html;
mod plots;

use comfy_table::{CellAlignment, LineStyle, Table, presets};
use faden_bdi::money::Currency;
use itertools::Itertools;
use serde::Serialize;

use super::contender::Contender;
use super::estimate::Estimate;
use super::scenario::Scenario;
use super::sessions::SessionOutcome;
use super::study::{Outcome, SweepPoint};

const CAVEAT: &str =
    "These figures compare policies under the scenario's assumptions. They forecast no shop's revenue.";
const NO_SESSIONS: &str = " Sessions were not simulated: an aside takes two categories with something to buy.";

#[derive(Serialize)]
pub(super) struct Report {
    pub currency: Currency,
    pub products: usize,
    pub seeds: Vec<u64>,
    pub policies: Vec<Outcome>,
    pub sessions: Vec<SessionOutcome>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sweep: Vec<SweepPoint>,
    pub scenario: Scenario,
}

/// A table, whatever it is printed on.
struct Figures {
    title: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Report {
    pub fn text(&self) -> String {
        let tables = self.figures().into_iter().map(|figures| {
            let mut table = Table::new();
            table.load_style(presets::NOTHING.header_separator(LineStyle::none().fill('─')));
            table.set_header(figures.header).add_rows(figures.rows);
            table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
            format!("{}\n{table}", figures.title)
        });
        [self.summary()].into_iter().chain(tables).chain([CAVEAT.to_owned()]).join("\n\n")
    }

    fn summary(&self) -> String {
        let seeds = match self.seeds.as_slice() {
            [first, .., last] => format!("means over seeds {first} to {last}, ± the 95 % interval"),
            seeds => format!("seed {}", seeds.iter().join("")),
        };
        let lack = if self.sessions.is_empty() { NO_SESSIONS } else { "" };
        format!("{} products, {} days, {seeds}.{lack}", self.products, self.scenario.days)
    }

    fn figures(&self) -> Vec<Figures> {
        let all = [self.strategy_figures(), self.sweep_figures(), self.session_figures()];
        all.into_iter().filter(|figures| !figures.rows.is_empty()).collect()
    }

    fn strategy_figures(&self) -> Figures {
        let header = [
            "policy",
            "gross\nprofit",
            "over\nnothing",
            "over\nfaden",
            "lost to\nstock-outs",
            "campaigns\nstarted",
            "campaigns\nabandoned",
            "deliberations",
        ];
        let row = |outcome: &Outcome| {
            let unless = |baseline, estimate: Option<Estimate>| {
                estimate.filter(|_| outcome.name != baseline).map(spread).unwrap_or_default()
            };
            let counts = [
                outcome.lost_to_stock_outs,
                outcome.campaigns_started,
                outcome.campaigns_abandoned,
                outcome.deliberations,
            ];
            let profits = [
                outcome.name.name(),
                whole(outcome.gross_profit),
                unless(Contender::Nothing, Some(outcome.over_nothing)),
                unless(Contender::Faden, outcome.over_faden),
            ];
            profits.into_iter().chain(counts.map(whole)).collect()
        };
        Figures {
            title: format!(
                "Strategy: gross profit in {} after the cost of campaigns, and sales lost in units",
                self.currency
            ),
            header: header.map(String::from).into(),
            rows: self.policies.iter().map(row).collect(),
        }
    }

    fn sweep_figures(&self) -> Figures {
        let costs = self.sweep.iter().map(|point| whole(point.campaign_cost)).unique();
        let best = |point: &SweepPoint| {
            // No shop can run the oracle, and the tuned policy was fitted to this market.
            let untuned = point
                .policies
                .iter()
                .filter(|outcome| !matches!(outcome.name, Contender::FadenTuned | Contender::Oracle));
            let Some(best) = untuned.max_by(|a, b| a.gross_profit.total_cmp(&b.gross_profit)) else {
                return String::new();
            };
            let lead = best.over_faden.filter(|_| best.name != Contender::Faden);
            let is_close = lead.is_some_and(|lead| lead.plus_minus.is_some_and(|half| lead.mean <= half));
            format!("{}{}", if is_close { "~" } else { "" }, best.name.name())
        };
        let by_speed = self.sweep.chunk_by(|a, b| a.speed == b.speed);
        Figures {
            title: format!(
                "The most profitable policy besides faden-tuned and oracle, by the market's speed and a campaign's \
                 cost in {} (~: level with faden within the interval)",
                self.currency
            ),
            header: ["speed".to_owned()].into_iter().chain(costs).collect(),
            rows: by_speed
                .map(|points| [format!("× {}", points[0].speed)].into_iter().chain(points.iter().map(best)).collect())
                .collect(),
        }
    }

    fn session_figures(&self) -> Figures {
        let row = |outcome: &SessionOutcome| {
            let figures = [outcome.achieved, outcome.abandoned, outcome.expired, outcome.threads_lost];
            [outcome.name.to_owned()].into_iter().chain(figures.map(spread)).collect()
        };
        Figures {
            title: "Sessions: purchase intentions per 1,000 sessions".to_owned(),
            header: ["commitment", "achieved", "abandoned", "expired", "threads lost"].map(String::from).into(),
            rows: self.sessions.iter().map(row).collect(),
        }
    }
}

/// Rounded, with commas between thousands.
fn whole(value: f64) -> String {
    let digits = format!("{:.0}", value.abs());
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",");
    if value <= -0.5 { format!("-{groups}") } else { groups }
}

fn spread(estimate: Estimate) -> String {
    [estimate.mean].into_iter().chain(estimate.plus_minus).map(whole).join(" ± ")
}
