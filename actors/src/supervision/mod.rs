//! Supervision: health logs, and rebuilding an actor that has panicked or stalled.
//!
//! actix restarts nothing after a panic and bounds no mailbox. So every actor is reached through a [`Post`], and all
//! state travels in the messages: a rebuilt actor has lost nothing, and any instance of an actor can take any job.

mod desk;
mod ledger;
mod letter;
mod post;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use actix::System;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

pub(crate) use self::desk::Desks;
pub(crate) use self::ledger::Ledger;
pub use self::ledger::{Health, State};
pub(crate) use self::letter::{Job, Letter};
pub(crate) use self::post::{ATTEMPTS, Post};

/// Time is counted in looks, not read from a clock, so that a frozen process does not blame its actors.
const LOOKS_TO_A_STALL: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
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
        match self {
            Self::Retriever => "retriever",
            Self::Planner => "planner",
            Self::CartManager => "cart_manager",
            Self::Chatter => "chatter",
            Self::Summarizer => "summarizer",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Supervision {
    #[serde(with = "humantime_serde")]
    pub log_every: Duration,
    #[serde(with = "humantime_serde")]
    pub stall_after: Duration,
    pub max_restarts: usize,
    #[serde(with = "humantime_serde")]
    pub restart_window: Duration,
}

impl Default for Supervision {
    fn default() -> Self {
        let minute = Duration::from_secs(60);
        Self { log_every: minute, stall_after: Duration::from_secs(10), max_restarts: 20, restart_window: minute }
    }
}

/// Runs on an actor's thread as it takes up a job, whose name it gets. Tests inject faults through it.
pub type Probe = Arc<dyn Fn(Role, &'static str) + Send + Sync>;

/// What the posts and the desks share.
pub(crate) struct Supervisor {
    pub settings: Supervision,
    pub probe: Option<Probe>,
    restarts: Mutex<VecDeque<Instant>>,
    cause_of_giving_up: Mutex<Option<String>>,
    given_up: CancellationToken,
}

impl Supervisor {
    pub fn new(settings: Supervision, probe: Option<Probe>) -> Self {
        let (restarts, cause_of_giving_up, given_up) = Default::default();
        Self { settings, probe, restarts, cause_of_giving_up, given_up }
    }

    /// An actix system on a thread of its own. It begins with `first`, and ends when it is `retired`.
    fn start_thread(&self, name: &str, retired: &CancellationToken, first: impl Future<Output = ()> + Send + 'static) {
        let until = retired.clone();
        let thread = std::thread::Builder::new().name(name.to_owned()).spawn(move || {
            System::new().block_on(async move {
                actix::spawn(first);
                until.cancelled().await;
            });
        });
        if let Err(error) = thread {
            self.give_up(format!("cannot start a thread for the {name}: {error}"));
            retired.cancel();
        }
    }

    pub fn count_restart(&self) {
        let Supervision { max_restarts, restart_window, .. } = self.settings;
        let mut restarts = self.restarts.lock();
        restarts.retain(|restart| restart.elapsed() < restart_window);
        restarts.push_back(Instant::now());
        if restarts.len() > max_restarts {
            self.give_up(format!("more than {max_restarts} restarts in {restart_window:?}"));
        }
    }

    pub fn give_up(&self, cause: String) {
        self.cause_of_giving_up.lock().get_or_insert(cause);
        self.given_up.cancel();
    }

    pub fn has_given_up(&self) -> bool {
        self.given_up.is_cancelled()
    }

    pub async fn given_up(&self) -> String {
        self.given_up.cancelled().await;
        self.cause_of_giving_up.lock().clone().unwrap_or_default()
    }
}
