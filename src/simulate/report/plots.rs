//! Plots as SVG.

use itertools::Itertools;
use plotters::prelude::*;

use super::{Report, whole};
use crate::simulate::contender::Contender;
use crate::simulate::estimate::Estimate;
use crate::simulate::study::{Outcome, SweepPoint};

const SIZE: (u32, u32) = (860, 400);
const LEGEND_WIDTH: u32 = 150;
/// Between the series at one place, so that their intervals do not hide each other.
const STAGGER: f64 = 0.05;
const FONT: &str = "sans-serif";

pub(in crate::simulate) struct Plot {
    pub file: &'static str,
    pub svg: String,
}

/// Estimates over named places on the x axis.
struct Chart {
    title: String,
    x_title: String,
    places: Vec<String>,
    series: Vec<Series>,
}

struct Series {
    name: String,
    colour: RGBColor,
    /// By place.
    points: Vec<(usize, Estimate)>,
}

/// From a palette that colour-blind readers can tell apart.
fn colour(contender: Contender) -> RGBColor {
    match contender {
        Contender::Nothing => RGBColor(150, 150, 150),
        Contender::Rules => RGBColor(230, 159, 0),
        Contender::RulesGuarded => RGBColor(213, 94, 0),
        Contender::Replan => RGBColor(204, 121, 167),
        Contender::Blind => RGBColor(40, 40, 40),
        Contender::SingleMinded => RGBColor(0, 158, 115),
        Contender::Faden => RGBColor(0, 94, 178),
        Contender::FadenMatch => RGBColor(120, 94, 240),
        Contender::Oracle => RGBColor(176, 160, 20),
        Contender::FadenTuned => RGBColor(86, 180, 233),
    }
}

impl Report {
    pub fn plots(&self) -> anyhow::Result<Vec<Plot>> {
        let (speed, cost) = (self.scenario.competitors.speed, self.scenario.costs.campaign);
        let by_speed = self.sweep.iter().filter(|point| point.campaign_cost == cost);
        let distance = |point: &&SweepPoint| (point.speed / speed).ln().abs();
        let usual_speed =
            self.sweep.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(speed, |point| point.speed);
        let by_cost = self.sweep.iter().filter(|point| point.speed == usual_speed);
        let cost_title = format!("cost of a campaign in {}, at speed × {usual_speed}", self.currency);
        let charts = [
            ("profit.svg", self.profit_chart()),
            (
                "speed.svg",
                self.sweep_chart(
                    "speed of the market".into(),
                    by_speed.map(|point| (format!("× {}", point.speed), point)),
                ),
            ),
            (
                "campaign-cost.svg",
                self.sweep_chart(cost_title, by_cost.map(|point| (whole(point.campaign_cost), point))),
            ),
            ("sessions.svg", self.session_chart()),
        ];
        let filled = charts.into_iter().filter(|(_, chart)| !chart.places.is_empty() && !chart.series.is_empty());
        filled.map(|(file, chart)| Ok(Plot { file, svg: chart.draw()? })).collect()
    }

    fn profit_title(&self, baseline: Contender) -> String {
        let baseline = if baseline == Contender::Nothing { "doing nothing".to_owned() } else { baseline.name() };
        format!("Gross profit compared with {baseline}, in {}", self.currency)
    }

    fn profit_chart(&self) -> Chart {
        let outcomes = self.policies.iter().filter(|outcome| outcome.name != Contender::Nothing);
        let series = outcomes.enumerate().map(|(place, outcome)| Series {
            name: outcome.name.name(),
            colour: colour(outcome.name),
            points: vec![(place, outcome.over_nothing)],
        });
        let series = series.collect_vec();
        let places = series.iter().map(|series| series.name.clone()).collect();
        Chart { title: self.profit_title(Contender::Nothing), x_title: "policy".into(), places, series }
    }

    /// Against faden where it has run, since two policies that both discount share most of their luck.
    fn sweep_chart<'a>(&self, x_title: String, points: impl Iterator<Item = (String, &'a SweepPoint)>) -> Chart {
        let (places, points): (Vec<_>, Vec<_>) = points.unzip();
        let has_faden = self.policies.iter().any(|outcome| outcome.name == Contender::Faden);
        let baseline = if has_faden { Contender::Faden } else { Contender::Nothing };
        let contenders = self.policies.iter().enumerate().filter(|(_, outcome)| outcome.name != baseline);
        let gain = |outcome: &Outcome| outcome.over_faden.unwrap_or(outcome.over_nothing);
        let series = contenders.map(|(index, outcome)| Series {
            name: outcome.name.name(),
            colour: colour(outcome.name),
            points: points.iter().map(|point| gain(&point.policies[index])).enumerate().collect(),
        });
        Chart { title: self.profit_title(baseline), x_title, places, series: series.collect() }
    }

    fn session_chart(&self) -> Chart {
        let outcomes = self.sessions.iter();
        let series = [
            ("achieved", Contender::SingleMinded, outcomes.clone().map(|outcome| outcome.achieved).collect_vec()),
            ("abandoned", Contender::RulesGuarded, outcomes.clone().map(|outcome| outcome.abandoned).collect()),
            ("expired", Contender::Nothing, outcomes.clone().map(|outcome| outcome.expired).collect()),
        ];
        let series = series.map(|(name, like, points)| Series {
            name: name.into(),
            colour: colour(like),
            points: points.into_iter().enumerate().collect(),
        });
        Chart {
            title: "Purchase intentions per 1,000 sessions".into(),
            x_title: "commitment, from the weakest to the strongest".into(),
            places: outcomes.map(|outcome| outcome.name.to_owned()).collect(),
            series: series.into(),
        }
    }
}

fn interval(estimate: &Estimate) -> (f64, f64) {
    let half = estimate.plus_minus.unwrap_or_default();
    (estimate.mean - half, estimate.mean + half)
}

impl Chart {
    /// Always with zero, so that differences look as large as they are.
    fn y_range(&self) -> std::ops::Range<f64> {
        let intervals = self.series.iter().flat_map(|series| &series.points).map(|(_, estimate)| interval(estimate));
        let (low, high) = intervals.fold((0.0_f64, 1.0_f64), |(low, high), (from, to)| (low.min(from), high.max(to)));
        low * 1.05..high + (high - low) * 0.05
    }

    fn draw(&self) -> anyhow::Result<String> {
        let mut svg = String::new();
        let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let has_lines = self.series.iter().any(|series| series.points.len() > 1);
        let (area, legend) = page.split_horizontally(SIZE.0 - if has_lines { LEGEND_WIDTH } else { 1 });
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, (FONT, 20))
            .margin(12)
            .x_label_area_size(48)
            .y_label_area_size(72)
            .build_cartesian_2d(-0.5..self.places.len() as f64 - 0.5, self.y_range())?;
        let place = |x: &f64| {
            self.places.get(x.round() as usize).filter(|_| (x - x.round()).abs() < 0.01).cloned().unwrap_or_default()
        };
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().max_light_lines(0).bold_line_style(RGBColor(225, 228, 233)).label_style((FONT, 15));
        mesh.x_labels(self.places.len())
            .x_label_formatter(&place)
            .y_label_formatter(&|y| whole(*y))
            .x_desc(&self.x_title)
            .draw()?;
        chart.draw_series(LineSeries::new([(-0.5, 0.0), (self.places.len() as f64 - 0.5, 0.0)], BLACK))?;
        for (row, Series { name, colour, points }) in (0..).zip(&self.series) {
            let middle = (self.series.len() - 1) as f64 / 2.0;
            let x = |place: usize| place as f64 + if has_lines { (f64::from(row) - middle) * STAGGER } else { 0.0 };
            let means = points.iter().map(|(place, estimate)| (x(*place), estimate.mean));
            chart.draw_series(LineSeries::new(means, colour.stroke_width(2)))?;
            chart.draw_series(points.iter().map(|(place, estimate)| {
                let (low, high) = interval(estimate);
                ErrorBar::new_vertical(x(*place), low, estimate.mean, high, colour.filled(), 8)
            }))?;
            if has_lines {
                legend.draw(&Circle::new((10, 60 + 24 * row), 5, colour.filled()))?;
                legend.draw(&Text::new(name.as_str(), (22, 54 + 24 * row), (FONT, 16)))?;
            }
        }
        page.present()?;
        drop((chart, area, legend, page));
        Ok(svg)
    }
}
