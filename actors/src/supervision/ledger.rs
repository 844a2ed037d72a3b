//! One actor's account of its work, and the health log that is written from it.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Role;
use crate::code;

const LATENCY_SAMPLES: usize = 256;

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
    /// From being given to being finished, over the latest jobs.
    pub latency_p50_ms: f64,
    pub latency_p99_ms: f64,
    pub troubles: Vec<String>,
}

pub(crate) struct Ledger {
    role: Role,
    book: Mutex<Book>,
}

#[derive(Default)]
struct Book {
    /// Overrides what the troubles say.
    phase: Option<State>,
    waiting: BTreeMap<u64, Instant>,
    next_ticket: u64,
    handled: u64,
    failed: u64,
    restarts: u64,
    latencies: VecDeque<Duration>,
    troubles: BTreeMap<&'static str, String>,
}

/// A job's place among the waiting ones, which it leaves however its asker ends.
pub(super) struct Ticket<'a> {
    ledger: &'a Ledger,
    number: u64,
}

impl Ticket<'_> {
    pub fn handled(self) {
        let mut book = self.ledger.book.lock();
        book.handled += 1;
        if book.latencies.len() == LATENCY_SAMPLES {
            book.latencies.pop_front();
        }
        let latency = book.waiting.get(&self.number).map(Instant::elapsed);
        book.latencies.extend(latency);
        drop(book);
        self.ledger.clear_stall();
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.ledger.book.lock().waiting.remove(&self.number);
    }
}

impl Ledger {
    pub(super) fn new(role: Role) -> Self {
        Self { role, book: Mutex::default() }
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub(super) fn admit(&self) -> Ticket<'_> {
        let mut book = self.book.lock();
        book.next_ticket += 1;
        let number = book.next_ticket;
        book.waiting.insert(number, Instant::now());
        Ticket { ledger: self, number }
    }

    pub(super) fn handled(&self) -> u64 {
        self.book.lock().handled
    }

    pub(super) fn count_failure(&self) {
        self.book.lock().failed += 1;
    }

    pub fn count_restart(&self) {
        self.book.lock().restarts += 1;
    }

    pub(super) fn enter(&self, phase: Option<State>) {
        if std::mem::replace(&mut self.book.lock().phase, phase) != phase {
            self.log();
        }
    }

    pub(super) fn clear_stall(&self) {
        let was_stalled = self.book.lock().phase.take_if(|phase| *phase == State::Stalled).is_some();
        if was_stalled {
            self.log();
        }
    }

    /// Says what is wrong with `dependency`, or that nothing is any more.
    pub fn report(&self, dependency: &'static str, trouble: Option<impl Display>) {
        let mut book = self.book.lock();
        let trouble = trouble.map(|trouble| trouble.to_string());
        let before = match &trouble {
            Some(trouble) => book.troubles.insert(dependency, trouble.clone()),
            None => book.troubles.remove(dependency),
        };
        drop(book);
        if before != trouble {
            self.log();
        }
    }

    /// Reports on `dependency` by how a call to it went.
    pub fn note<T, E: Display>(&self, dependency: &'static str, result: Result<T, E>) -> Result<T, E> {
        self.report(dependency, result.as_ref().err());
        result
    }

    pub fn health(&self) -> Health {
        let book = self.book.lock();
        let mut latencies = Vec::from(book.latencies.clone());
        latencies.sort();
        let percentile = |percent: usize| {
            latencies.get(latencies.len() * percent / 100).map_or(0.0, |latency| latency.as_micros() as f64 / 1000.0)
        };
        Health {
            actor: self.role,
            state: book.phase.unwrap_or(if book.troubles.is_empty() { State::Running } else { State::Degraded }),
            waiting: book.waiting.len(),
            oldest_ms: book.waiting.values().next().map_or(0, |since| since.elapsed().as_millis() as u64),
            handled: book.handled,
            failed: book.failed,
            restarts: book.restarts,
            latency_p50_ms: percentile(50),
            latency_p99_ms: percentile(99),
            troubles: book.troubles.values().cloned().collect(),
        }
    }

    pub fn log(&self) {
        let health = self.health();
        let troubles = (!health.troubles.is_empty()).then(|| health.troubles.join("; "));
        macro_rules! line {
            ($level:ident) => {
                tracing::$level!(
                    target: "faden::health",
                    actor = self.role.name(),
                    state = code(&health.state),
                    waiting = health.waiting,
                    oldest_ms = health.oldest_ms,
                    handled = health.handled,
                    failed = health.failed,
                    restarts = health.restarts,
                    latency_p50_ms = health.latency_p50_ms,
                    latency_p99_ms = health.latency_p99_ms,
                    troubles,
                    "health"
                )
            };
        }
        match health.state {
            State::Running | State::Stopped => line!(info),
            State::Degraded | State::Stalled | State::Restarting => line!(warn),
        }
    }
}
