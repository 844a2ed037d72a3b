//! How each actor and each other component is doing, and the log that is written from it.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};
use utoipa::ToSchema;

use crate::code;

const LATENCY_SAMPLES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Retriever,
    Planner,
    CartManager,
    Chatter,
    Summarizer,
}

impl Role {
    pub const ALL: [Self; 5] = [Self::Retriever, Self::Planner, Self::CartManager, Self::Chatter, Self::Summarizer];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A part of the daemon that is no actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Component {
    Store,
    Lease,
    Queue,
    Deadlines,
    Retention,
    SearchIndex,
    Embeddings,
    Amqp,
    Announcements,
    PricePoll,
    HandoverMail,
    HandoverWebhook,
    Teaching,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Running,
    /// It works, and something that it depends on does not.
    Degraded,
    /// It has work and makes no progress.
    Stalled,
    Restarting,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Health {
    pub actor: Role,
    pub state: State,
    /// Jobs that it has been given and has not finished.
    pub waiting: usize,
    pub oldest_ms: u64,
    pub handled: u64,
    pub failed: u64,
    pub restarts: u64,
    /// From being given to being finished, less the wait for other actors, over the latest jobs.
    pub latency_p50_ms: f64,
    pub latency_p99_ms: f64,
    pub troubles: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ComponentHealth {
    pub component: Component,
    pub state: State,
    pub restarts: u64,
    pub troubles: Vec<String>,
}

pub(crate) struct HealthLog {
    actors: [Arc<Monitor>; Role::ALL.len()],
    components: Vec<Arc<Monitor>>,
}

impl HealthLog {
    pub fn new() -> Self {
        let monitor = |subject| Arc::new(Monitor { subject, stats: Mutex::default() });
        Self {
            actors: Role::ALL.map(Subject::Actor).map(monitor),
            components: Component::VARIANTS.iter().copied().map(Subject::Component).map(monitor).collect(),
        }
    }

    pub fn actor(&self, role: Role) -> &Arc<Monitor> {
        &self.actors[role as usize]
    }

    pub fn component(&self, component: Component) -> &Arc<Monitor> {
        &self.components[component as usize]
    }

    pub fn actors(&self) -> [Health; 5] {
        Role::ALL.map(|role| self.actor(role).stats.lock().of_actor(role))
    }

    pub fn components(&self) -> Vec<ComponentHealth> {
        Component::VARIANTS.iter().map(|&part| self.component(part).stats.lock().of_component(part)).collect()
    }

    /// A line for each actor, and for each other component that is in trouble.
    pub fn write(&self) {
        let in_trouble = self.components.iter().filter(|monitor| monitor.stats.lock().state() != State::Running);
        self.actors.iter().chain(in_trouble).for_each(|monitor| monitor.log());
    }
}

/// The statistics of one actor or component. It logs a line whenever the state or a trouble changes.
pub(crate) struct Monitor {
    subject: Subject,
    stats: Mutex<Stats>,
}

#[derive(Clone, Copy)]
enum Subject {
    Actor(Role),
    Component(Component),
}

#[derive(Default)]
struct Stats {
    /// Overrides what the jobs and the troubles say.
    phase: Option<State>,
    /// By ticket: since when, and whether the job seems to have stalled.
    waiting: BTreeMap<u64, (Instant, bool)>,
    tickets: u64,
    handled: u64,
    failed: u64,
    restarts: u64,
    latencies: VecDeque<Duration>,
    troubles: BTreeMap<&'static str, String>,
}

impl Monitor {
    /// Returns the job's ticket.
    pub(super) fn admit(&self) -> u64 {
        let stats = &mut *self.stats.lock();
        stats.tickets += 1;
        stats.waiting.insert(stats.tickets, (Instant::now(), false));
        stats.tickets
    }

    pub(super) fn count_handled(&self, ticket: u64, spent_elsewhere: Duration) {
        self.update(|stats| {
            let Some((since, _)) = stats.waiting.remove(&ticket) else { return };
            stats.handled += 1;
            stats.latencies.push_front(since.elapsed().saturating_sub(spent_elsewhere));
            stats.latencies.truncate(LATENCY_SAMPLES);
        });
    }

    pub(super) fn withdraw(&self, ticket: u64) {
        self.update(|stats| _ = stats.waiting.remove(&ticket));
    }

    pub(super) fn set_stalled(&self, ticket: u64, is_stalled: bool) {
        self.update(|stats| _ = stats.waiting.entry(ticket).and_modify(|job| job.1 = is_stalled));
    }

    pub(super) fn handled(&self) -> u64 {
        self.stats.lock().handled
    }

    pub(super) fn count_failure(&self) {
        self.stats.lock().failed += 1;
    }

    pub fn count_restart(&self) {
        self.update(|stats| (stats.restarts, stats.phase) = (stats.restarts + 1, Some(State::Restarting)));
        self.update(|stats| stats.phase = None);
    }

    pub(super) fn stop(&self) {
        self.update(|stats| stats.phase = Some(State::Stopped));
    }

    fn update(&self, change: impl FnOnce(&mut Stats)) {
        let mut stats = self.stats.lock();
        let before = stats.state();
        change(&mut stats);
        if stats.state() != before {
            drop(stats);
            self.log();
        }
    }

    /// Says what is wrong with `dependency`, or that nothing is any more.
    pub fn report(&self, dependency: &'static str, trouble: Option<impl Display>) {
        let trouble = trouble.map(|trouble| trouble.to_string());
        let before = match &trouble {
            Some(trouble) => self.stats.lock().troubles.insert(dependency, trouble.clone()),
            None => self.stats.lock().troubles.remove(dependency),
        };
        if before != trouble {
            self.log();
        }
    }

    /// Reports on `dependency` by how a call to it went.
    pub fn note<T, E: Display>(&self, dependency: &'static str, result: Result<T, E>) -> Result<T, E> {
        self.report(dependency, result.as_ref().err());
        result
    }

    fn log(&self) {
        macro_rules! line {
            ($kind:ident = $name:expr, $health:ident: $($field:ident),*) => {{
                let (state, troubles) = (code(&$health.state), Some($health.troubles.join("; ")).filter(|all| !all.is_empty()));
                match $health.state {
                    State::Running | State::Stopped => tracing::info!(target: "faden::health", $kind = $name, state, $($field = $health.$field,)* troubles, "health"),
                    _ => tracing::warn!(target: "faden::health", $kind = $name, state, $($field = $health.$field,)* troubles, "health"),
                }
            }};
        }
        match self.subject {
            Subject::Actor(role) => {
                let health = self.stats.lock().of_actor(role);
                line!(actor = role.name(), health: waiting, oldest_ms, handled, failed, restarts, latency_p50_ms, latency_p99_ms);
            }
            Subject::Component(component) => {
                let health = self.stats.lock().of_component(component);
                line!(component = code(&component), health: restarts);
            }
        }
    }
}

impl Stats {
    fn state(&self) -> State {
        match self.phase {
            Some(phase) => phase,
            None if self.waiting.values().any(|(_, is_stalled)| *is_stalled) => State::Stalled,
            None if self.troubles.is_empty() => State::Running,
            None => State::Degraded,
        }
    }

    fn of_component(&self, component: Component) -> ComponentHealth {
        let troubles = self.troubles.values().cloned().collect();
        ComponentHealth { component, state: self.state(), restarts: self.restarts, troubles }
    }

    fn of_actor(&self, actor: Role) -> Health {
        let mut latencies = Vec::from(self.latencies.clone());
        latencies.sort();
        let percentile = |percent: usize| {
            latencies.get(latencies.len() * percent / 100).map_or(0.0, |latency| latency.as_micros() as f64 / 1000.0)
        };
        Health {
            actor,
            state: self.state(),
            waiting: self.waiting.len(),
            oldest_ms: self.waiting.values().next().map_or(0, |(since, _)| since.elapsed().as_millis() as u64),
            handled: self.handled,
            failed: self.failed,
            restarts: self.restarts,
            latency_p50_ms: percentile(50),
            latency_p99_ms: percentile(99),
            troubles: self.troubles.values().cloned().collect(),
        }
    }
}
