//! Figures over time as inline SVG. Positions are percentages, so a chart fits any width and its text keeps its size.

use chrono::TimeDelta;
use faden_bdi::time::Time;
use itertools::Itertools;
use maud::{Markup, html};

const TICKS: u32 = 4;
/// With more points than this, dots would hide the line.
const DOTS_UP_TO: usize = 32;

pub(super) struct Chart {
    pub label: String,
    pub from: Time,
    pub to: Time,
    pub kind: Kind,
    pub series: Vec<Series>,
    pub bands: Vec<Band>,
    pub marks: Vec<(Time, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A value holds until the next one.
    Price,
    /// Likewise, on an axis from zero.
    Units,
    /// One value a day, on an axis from zero.
    Daily,
}

pub(super) struct Series {
    pub name: String,
    /// A class of the style sheet.
    pub colour: String,
    /// The oldest first. `None` begins a gap.
    pub points: Vec<(Time, Option<f64>)>,
}

#[derive(Clone)]
pub(super) struct Band {
    pub from: Time,
    pub to: Time,
    pub class: &'static str,
    pub label: String,
    pub href: String,
}

/// Round values that enclose `low` and `high`, at least 1 apart where they are `whole`.
fn axis(low: f64, high: f64, whole: bool) -> Vec<f64> {
    let rough = ((high - low) / f64::from(TICKS)).max(high.abs() / 100.0).max(if whole { 1.0 } else { 0.01 });
    let power = 10f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power).into_iter().find(|step| *step >= rough).unwrap_or(rough);
    // A line must not lie on the frame, unless it is zero.
    let (first, last) = (((low / step).ceil() as i64 - 1).max(0), (high / step).floor() as i64 + 1);
    (first..=last).map(|number| (number as f64 * step * 100.0).round() / 100.0).collect()
}

fn share(value: f64) -> String {
    format!("{value:.2}%")
}

impl Chart {
    fn x(&self, time: Time) -> f64 {
        let span = (self.to - self.from).num_milliseconds().max(1);
        ((time - self.from).num_milliseconds() as f64 * 100.0 / span as f64).clamp(0.0, 100.0)
    }

    fn path(&self, series: &Series, y: impl Fn(f64) -> f64) -> String {
        let (mut path, mut is_drawing) = (String::new(), false);
        let end = series.points.last().filter(|_| self.kind != Kind::Daily).map(|_| (self.to, None));
        for (time, value) in series.points.iter().copied().chain(end) {
            let x = self.x(time);
            path += &match (is_drawing, value.map(&y), self.kind) {
                (false, Some(y), _) => format!("M{x:.2} {y:.2}"),
                (true, Some(y), Kind::Daily) => format!("L{x:.2} {y:.2}"),
                (true, Some(y), _) => format!("H{x:.2}V{y:.2}"),
                (true, None, Kind::Price | Kind::Units) => format!("H{x:.2}"),
                (_, None, _) => String::new(),
            };
            is_drawing = value.is_some();
        }
        path
    }

    /// A day without neighbours has no line, and so always gets a dot.
    fn dots(&self, Series { points, .. }: &Series) -> Vec<(Time, f64)> {
        let has_value = |at: Option<usize>| at.and_then(|at| points.get(at)?.1).is_some();
        let is_alone =
            |at: usize| self.kind == Kind::Daily && !has_value(at.checked_sub(1)) && !has_value(Some(at + 1));
        let shown = points.iter().enumerate().filter(|(at, _)| points.len() <= DOTS_UP_TO || is_alone(*at));
        shown.filter_map(|(_, (time, value))| Some((*time, (*value)?))).collect()
    }

    fn time_labels(&self) -> Markup {
        let span = self.to - self.from;
        let (style, format) = match self.kind {
            Kind::Daily => ("utc-day", "%d.%m."),
            _ if span > TimeDelta::days(2) => ("day", "%d.%m."),
            _ if span > TimeDelta::minutes(10) => ("minute", "%H:%M"),
            _ => ("second", "%H:%M:%S"),
        };
        let time = |tick: i32| match self.kind {
            Kind::Daily => self.from + TimeDelta::days(span.num_days() * i64::from(tick) / 3),
            _ => self.from + span * tick / 3,
        };
        html! {
            @for (tick, anchor) in (0..).zip(["start", "middle", "middle", "end"]) {
                text x=(share(self.x(time(tick)))) y="100%" dy="20" text-anchor=(anchor)
                    data-time=(time(tick).to_rfc3339()) data-style=(style) { (time(tick).format(format)) }
            }
        }
    }

    pub fn draw(&self) -> Markup {
        let values = self.series.iter().flat_map(|series| &series.points).filter_map(|(_, value)| *value);
        let (low, high) = values.minmax().into_option().unwrap_or_default();
        let ticks = if self.kind == Kind::Price { axis(low, high, false) } else { axis(0.0, high, true) };
        let (bottom, top) = ticks.iter().copied().minmax().into_option().unwrap_or((0.0, 1.0));
        let y = |value: f64| 100.0 - (value - bottom) * 100.0 / (top - bottom);
        html! {
            figure.chart {
                svg role="group" aria-label=(self.label) {
                    @for band in &self.bands {
                        @let (left, right) = (self.x(band.from), self.x(band.to));
                        a href=(band.href) {
                            rect.band.(band.class) x=(share(left)) y="0" width=(share((right - left).max(0.4))) height="100%" {}
                            title { (band.label) }
                        }
                    }
                    @for tick in &ticks {
                        line.grid x1="0" x2="100%" y1=(share(y(*tick))) y2=(share(y(*tick))) {}
                        text x="-8" y=(share(y(*tick))) dy="4" text-anchor="end" { (tick) }
                    }
                    (self.time_labels())
                    svg viewBox="0 0 100 100" preserveAspectRatio="none" {
                        @for series in self.series.iter().rev() { path.(series.colour) d=(self.path(series, y)) {} }
                    }
                    @for series in self.series.iter().rev() {
                        @for (time, value) in self.dots(series) {
                            circle.(series.colour) cx=(share(self.x(time))) cy=(share(y(value))) r="2.5" {
                                title { (series.name) ": " ((value * 100.0).round() / 100.0) }
                            }
                        }
                    }
                    @for (time, label) in &self.marks {
                        text.mark x=(share(self.x(*time))) y="100%" dy="5" text-anchor="middle" { "×" title { (label) } }
                    }
                }
                figcaption.legend {
                    @for series in &self.series { span { i.(series.colour) {} (series.name) } }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::axis;

    #[test]
    fn an_axis_is_round_and_encloses_its_values() {
        assert_eq!(axis(153.0, 219.0, false), [140.0, 160.0, 180.0, 200.0, 220.0]);
        assert_eq!(axis(219.0, 219.0, false), [215.0, 220.0]);
        assert_eq!(axis(0.0, 0.0, true), [0.0, 1.0]);
        assert_eq!(axis(0.0, 12.0, true), [0.0, 5.0, 10.0, 15.0]);
    }
}
