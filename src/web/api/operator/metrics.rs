//! The figures for Prometheus, read anew for each scrape. `docs/api.md` lists them.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use actix_web::HttpResponse;
use actix_web::web::Data;
use chrono::NaiveDate;
use faden_actors::counters::Counters;
use faden_actors::store::kpi::{Counts, by_day};
use faden_actors::supervision::{ComponentHealth, Health, State};
use faden_actors::{Error, code};
use prometheus_client::encoding::prometheus_text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::status::{Status, first_of};
use crate::web::problem::Problem;
use crate::web::site::Site;
use crate::web::token::Operator;

type Labels = Vec<(&'static str, String)>;

const STATES: [State; 5] = [State::Running, State::Degraded, State::Stalled, State::Restarting, State::Stopped];
const WINDOWS: [(&str, u64); 3] = [("today", 1), ("7d", 7), ("30d", 30)];

struct Page(Registry);

/// Prometheus metrics
#[utoipa::path(get, path = "/metrics", responses((status = OK, body = String, content_type = "text/plain")))]
pub(crate) async fn metrics(_: Operator, site: Data<Site>) -> Result<HttpResponse, Problem> {
    let (agent, mut page) = (&site.agent, Page(Registry::with_prefix("faden")));
    // A scrape matters most while the store is away, so that must not fail it.
    let (status, days) = tokio::join!(Status::of(agent), by_day(agent.store().as_ref()));
    page.gauge("store_up", "Whether the store answered this scrape", u8::from(status.is_ok() && days.is_ok()).into());
    page.gauge("leading", "Whether this replica holds the shop's lease", u8::from(agent.is_leading()).into());
    page.actors(&agent.health());
    page.components(&agent.component_health());
    page.activity(&agent.counters());
    crate::adapters::models::metrics::register(agent.models(), &mut page.0);
    if let (Ok(status), Ok(days)) = (status, days) {
        page.shop(&status);
        page.kpi(&days);
    }
    let mut text = String::new();
    encode(&mut text, &page.0).map_err(|error| Error::Failed(error.to_string()))?;
    Ok(HttpResponse::Ok().content_type("text/plain; version=0.0.4; charset=utf-8").body(text))
}

fn label(name: &'static str, value: &str) -> Labels {
    vec![(name, value.to_owned())]
}

fn with(mut labels: Labels, name: &'static str, value: &str) -> Labels {
    labels.push((name, value.to_owned()));
    labels
}

impl Page {
    fn gauge(&mut self, name: &str, help: &str, value: f64) {
        let gauge = Gauge::<f64, AtomicU64>::default();
        gauge.set(value);
        self.0.register(name, help, gauge);
    }

    fn counter(&mut self, name: &str, help: &str, value: u64) {
        let counter = Counter::<u64>::default();
        counter.inc_by(value);
        self.0.register(name, help, counter);
    }

    fn gauges(&mut self, name: &str, help: &str, values: impl IntoIterator<Item = (Labels, f64)>) {
        let family = Family::<Labels, Gauge<f64, AtomicU64>>::default();
        for (labels, value) in values {
            family.get_or_create(&labels).set(value);
        }
        self.0.register(name, help, family);
    }

    fn counters(&mut self, name: &str, help: &str, values: impl IntoIterator<Item = (Labels, u64)>) {
        let family = Family::<Labels, Counter>::default();
        for (labels, value) in values {
            family.get_or_create(&labels).inc_by(value);
        }
        self.0.register(name, help, family);
    }

    fn actors(&mut self, actors: &[Health]) {
        let each = || actors.iter().map(|health| (label("actor", health.actor.name()), health));
        let states = each().flat_map(|(actor, health)| {
            STATES.map(|state| (with(actor.clone(), "state", &code(&state)), u8::from(state == health.state).into()))
        });
        self.gauges("actor_state", "1 for the state that an actor is in", states);
        let waiting = each().map(|(actor, health)| (actor, health.waiting as f64));
        self.gauges("actor_waiting_jobs", "Jobs that an actor has been given and has not finished", waiting);
        let latencies = each().flat_map(|(actor, health)| {
            let percentiles = [("50", health.latency_p50_ms), ("99", health.latency_p99_ms)];
            percentiles.map(|(percentile, ms)| (with(actor.clone(), "percentile", percentile), ms / 1000.0))
        });
        self.gauges("actor_latency_seconds", "From being given a job to finishing it, over the latest", latencies);
        self.counters("actor_jobs", "Jobs finished", each().map(|(actor, health)| (actor, health.handled)));
        self.counters("actor_failures", "Jobs failed", each().map(|(actor, health)| (actor, health.failed)));
        self.counters("actor_restarts", "Times rebuilt", each().map(|(actor, health)| (actor, health.restarts)));
    }

    fn components(&mut self, components: &[ComponentHealth]) {
        let each = || components.iter().map(|health| (label("component", &code(&health.component)), health));
        let is_up = each().map(|(part, health)| (part, u8::from(health.state == State::Running).into()));
        self.gauges("component_up", "Whether a part that is no actor is free of trouble", is_up);
        self.counters("component_restarts", "Panics in its task", each().map(|(part, health)| (part, health.restarts)));
    }

    fn activity(&mut self, counters: &Counters) {
        let verdicts = counters.verdicts.iter().map(|((level, verdict, why), count)| {
            (with(with(label("level", level), "verdict", verdict), "reason", &code(why)), *count)
        });
        self.counters("percepts", "Percepts, by the verdict of belief revision", verdicts);
        let outcomes =
            [(label("weighing", "run"), counters.weighed), (label("weighing", "skipped"), counters.not_weighed)];
        self.counters("reconsiderations", "Shop percepts, by whether alternatives were weighed", outcomes);
        self.counter("turns", "Shoppers' messages answered", counters.turns);
    }

    fn shop(&mut self, status: &Status) {
        self.gauge("queue_length", "Events that wait", status.queue.length as f64);
        self.gauge("queue_lag_seconds", "The age of the oldest event that waits", status.queue.lag_seconds);
        self.gauge("open_requests", "Shoppers' requests that staff have yet to close", status.open_requests as f64);
        self.gauge("dead_letters", "Events that could not be used", status.dead_letters as f64);
        self.gauge("products", "Products believed to be listed", status.products as f64);
        self.gauge("strategy_paused", "Whether all strategy is paused", u8::from(status.paused).into());
        self.gauge("open_commands", "Commands that the shop has not confirmed", status.open_commands as f64);
        let open = [
            ("discount", "proposed", status.proposals),
            ("discount", "active", status.discounts),
            ("steer", "active", status.steers),
        ];
        let open = open.map(|(kind, status, count)| (with(label("kind", kind), "status", status), count as f64));
        self.gauges("strategy_intentions", "Open strategy intentions", open);
    }

    /// Gauges over windows: a counter would seem to reset whenever retention drops a day.
    fn kpi(&mut self, days: &BTreeMap<NaiveDate, Counts>) {
        let sum = |length| Counts::sum(days.range(first_of(length)..).map(|(_, counts)| counts));
        let windows = WINDOWS.map(|(name, length)| (label("window", name), sum(length)));
        let sessions = windows.iter().map(|(window, counts)| (window.clone(), counts.sessions as f64));
        self.gauges("sessions", "Sessions opened on all replicas", sessions);
        let rates = |count: fn(&Counts) -> u64| {
            windows.iter().map(move |(window, counts)| (window.clone(), counts.per_1k_sessions(count(counts))))
        };
        self.gauges("abandoned_per_1k_sessions", "Purchases abandoned", rates(|counts| counts.abandoned));
        self.gauges("achieved_per_1k_sessions", "Purchases achieved", rates(|counts| counts.achieved));
        self.gauges("expired_per_1k_sessions", "Purchases expired", rates(|counts| counts.expired));
        let reasons = windows.iter().flat_map(|(window, counts)| {
            let reasons = counts.abandoned_by_reason.iter();
            reasons.map(|(reason, count)| (with(window.clone(), "reason", reason), counts.per_1k_sessions(*count)))
        });
        self.gauges("abandoned_by_reason_per_1k_sessions", "Purchases abandoned, by reason", reasons);
    }
}
