//! What conversations lead to, the health figure, the actors and the queue.

use std::collections::BTreeMap;

use actix_web::web::Query;
use chrono::{Days, NaiveDate, NaiveTime, Utc};
use faden_actors::store::kpi::{self, Counts};
use faden_bdi::money::{Currency, percent_of};
use itertools::Itertools;
use maud::{Markup, html};

use super::campaigns;
use super::proposals::pause_switch;
use crate::explain::words::{Language, percent, say};
use crate::web::api::operator::status::{Status, currency};
use crate::web::console::Page;
use crate::web::console::chart::{Chart, Kind, Series};
use crate::web::console::layout::{Section, View, badge};
use crate::web::console::request::ConsoleRequest;

type Ending = (&'static str, fn(&Counts) -> u64);

const ENDINGS: [Ending; 3] = [
    ("abandoned", |counts| counts.abandoned),
    ("achieved", |counts| counts.achieved),
    ("expired", |counts| counts.expired),
];

pub(in crate::web::console) async fn show(request: ConsoleRequest, view: Query<View>) -> Page {
    let (l, status, today) = (request.language, Status::of(request.agent()).await?, Utc::now().date_naive());
    let first = today - Days::new(u64::from(view.days()) - 1);
    let days = kpi::by_day(request.agent().store().as_ref()).await?.split_off(&first);
    let counts = Counts::sum(days.values());
    let campaigns = campaigns::summary(&request, first.and_time(NaiveTime::MIN).and_utc()).await?;
    let content = html! {
        .row.spread { h1 { (say!(l, "menu-overview")) } (pause_switch(&request)) }
        (tiles(l, &status))
        section.card {
            .row.spread { h2 { (say!(l, "funnel")) } (request.periods(&view)) }
            (funnel(l, &counts, currency(request.agent())))
        }
        (campaigns)
        section.card {
            h2 { (say!(l, "kpi")) }
            dl.facts {
                @for (name, count) in ENDINGS {
                    div {
                        dt { (l.term("kpi", &name)) }
                        dd.figure.(name) { (format!("{:.0}", counts.per_1k_sessions(count(&counts)))) }
                        dd { small { (say!(l, "kpi-purchases", count = count(&counts))) } }
                    }
                }
                div { dt { (say!(l, "menu-sessions")) } dd.figure { (counts.sessions) } }
            }
            @if counts.sessions == 0 { p.empty { (say!(l, "kpi-none")) } } @else { (chart(l, first, today, &days).draw()) }
        }
        .columns { (reasons(l, &counts)) (actors(l, &status)) }
    };
    Ok(request.page(Section::Overview, &say!(l, "menu-overview"), content))
}

fn funnel(l: Language, counts: &Counts, currency: Option<Currency>) -> Markup {
    let share = |count: u64| percent(percent_of(count.into(), counts.conversations.max(1).into()));
    html! {
        dl.facts {
            div { dt { (say!(l, "funnel-conversations")) } dd.figure { (counts.conversations) } }
            @for (name, count) in [("carts", counts.assisted_carts), ("orders", counts.assisted_orders)] {
                div {
                    dt { "→ " (l.term("funnel", &name)) }
                    dd.figure { (count) }
                    dd { small { (say!(l, "funnel-share", percent = share(count))) } }
                }
            }
            div {
                dt { (say!(l, "funnel-revenue")) }
                dd.figure.good { @if let Some(currency) = currency { (currency) " " } (counts.assisted_revenue()) }
                dd { small { (say!(l, "funnel-lines")) } }
            }
        }
        small { (say!(l, "funnel-about")) }
    }
}

fn tiles(l: Language, status: &Status) -> Markup {
    let tile = |href: &str, label: String, figure: usize, tone: Option<&str>, note: String| {
        html! {
            a.card href=(href) {
                span.label { (label) }
                span.figure.(tone.filter(|_| figure > 0).unwrap_or_default()) { (figure) }
                small { (note) }
            }
        }
    };
    let Status { queue, proposals, discounts, steers, dead_letters, .. } = status;
    let lag = say!(l, "tile-lag", seconds = format!("{:.1}", queue.lag_seconds));
    html! {
        .tiles {
            (tile("/console/proposals", say!(l, "menu-proposals"), *proposals, Some("warn"), l.term("mode", &status.mode)))
            (tile("/console/intentions", say!(l, "tile-discounts"), *discounts, None, say!(l, "tile-steers", count = steers)))
            (tile("/console/activity", say!(l, "tile-queue"), queue.length, None, lag))
            (tile("/console/activity", say!(l, "dead-letters"), *dead_letters, Some("bad"), say!(l, "tile-dead-letters")))
        }
    }
}

fn chart(l: Language, first: NaiveDate, last: NaiveDate, days: &BTreeMap<NaiveDate, Counts>) -> Chart {
    let start = |day: NaiveDate| day.and_time(NaiveTime::MIN).and_utc();
    let series = ENDINGS.map(|(name, count)| {
        let rate = |day| days.get(&day).filter(|day| day.sessions > 0).map(|day| day.per_1k_sessions(count(day)));
        let points = first.iter_days().take_while(|day| *day <= last).map(|day| (start(day), rate(day)));
        Series { name: l.term("kpi", &name), colour: name.to_owned(), points: points.collect() }
    });
    let (from, to, label) = (start(first), start(last), say!(l, "kpi"));
    Chart { label, from, to, kind: Kind::Daily, series: series.into(), bands: Vec::new(), marks: Vec::new() }
}

fn reasons(l: Language, counts: &Counts) -> Markup {
    let reasons = counts.abandoned_by_reason.iter().sorted_by_key(|(_, count)| std::cmp::Reverse(**count));
    html! {
        section.card {
            h2 { (say!(l, "kpi-reasons")) }
            @if counts.abandoned == 0 { p.empty { (say!(l, "kpi-no-reasons")) } } @else {
                table {
                    tr { th colspan="2" { (say!(l, "reason")) } th.number { (say!(l, "kpi-per-1k")) } }
                    @for (reason, count) in reasons {
                        tr {
                            td { (l.term("reason", reason)) }
                            td width="30%" {
                                svg.bar aria-hidden="true" {
                                    rect width={ ((count * 100).div_ceil(counts.abandoned)) "%" } height="100%" rx="3" {}
                                }
                            }
                            td.number { (format!("{:.1}", counts.per_1k_sessions(*count))) }
                        }
                    }
                }
            }
        }
    }
}

fn actors(l: Language, status: &Status) -> Markup {
    html! {
        section.card {
            .row.spread { h2 { (say!(l, "actors")) } small { (say!(l, "actors-replica")) } }
            .scroll { table {
                tr {
                    th { (say!(l, "actor")) } th { (say!(l, "status")) }
                    th.number { (say!(l, "actor-waiting")) } th.number.wide { "p99" } th.number { (say!(l, "actor-restarts")) }
                }
                @for health in &status.actors {
                    tr {
                        td { (l.term("actor", &health.actor)) }
                        td { (badge(l, "state", &health.state)) }
                        td.number { (health.waiting) }
                        td.number.wide { (format!("{:.1} ms", health.latency_p99_ms)) }
                        td.number { (health.restarts) }
                    }
                }
            } }
            @for trouble in status.troubles() { p.notice.warn lang="en" { (trouble) } }
        }
    }
}
