//! The agent: five actors, and the handle through which everything outside reaches them.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use faden_bdi::id::ProductId;
use faden_bdi::policy::Policy;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::cart_manager::CartManager;
use crate::chatter::Chatter;
use crate::language::{Faq, Languages};
use crate::model::Models;
use crate::planner::Planner;
use crate::queue::Queue;
use crate::retriever::Retriever;
use crate::retriever::find::Index;
use crate::session::Locks;
use crate::settings::Tuning;
use crate::shop::Shop;
use crate::store::{EntryId, Store, keys};
use crate::summarizer::Summarizer;
use crate::supervision::{Desks, Health, Ledger, Post, Probe, Role, State, Supervisor};
use crate::tally::Tally;
use crate::world::World;
use crate::{Error, lead};

/// Longer than a turn with a slow shop and model, and shorter than systemd's patience.
const DRAIN_LIMIT: Duration = Duration::from_secs(30);

/// What the agent is made of.
#[derive(Clone)]
pub struct Parts {
    pub store: Arc<dyn Store>,
    pub shop: Arc<dyn Shop>,
    pub index: Arc<dyn Index>,
    pub languages: Arc<Languages>,
    pub faq: Faq,
    pub models: Models,
    pub policy: Policy,
    pub tuning: Tuning,
    pub probe: Option<Probe>,
}

#[derive(Clone)]
pub struct Agent(Arc<Inner>);

pub struct Inner {
    pub(crate) parts: Arc<Parts>,
    pub(crate) queue: Queue,
    pub(crate) supervisor: Arc<Supervisor>,
    pub(crate) retriever: Post<Retriever>,
    pub(crate) planner: Post<Planner>,
    pub(crate) cart_manager: Post<CartManager>,
    pub(crate) chatter: Post<Chatter>,
    pub(crate) summarizer: Post<Summarizer>,
    pub(crate) desks: Desks,
    /// Only `lead` sends, after a commit or after loading one.
    pub(crate) world: watch::Sender<Arc<World>>,
    /// Products whose listing the index has yet to see. The lock is held until it has.
    pub(crate) unindexed: tokio::sync::Mutex<BTreeSet<ProductId>>,
    pub(crate) is_ready: AtomicBool,
    pub(crate) is_leading: AtomicBool,
    pub(crate) locks: Locks,
    pub(crate) tally: Mutex<Tally>,
    permits: Arc<Semaphore>,
    /// Turns and what follows them, which a shutdown waits for.
    pub(crate) work: TaskTracker,
    /// For work that must outlive a desk.
    pub(crate) runtime: Handle,
    pub(crate) stopping: CancellationToken,
}

impl Deref for Agent {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.0
    }
}

impl Agent {
    /// Starts the actors and, on the current tokio runtime, the work on the queue.
    pub fn start(parts: Parts) -> Self {
        let supervisor = Arc::new(Supervisor::new(parts.tuning.supervision.clone(), parts.probe.clone()));
        let parts = Arc::new(parts);
        macro_rules! post {
            ($actor:ident) => {{
                let parts = parts.clone();
                Post::new(Role::$actor, &supervisor, move |ledger| $actor::new(parts.clone(), ledger))
            }};
        }
        let agent = Self(Arc::new(Inner {
            queue: Queue::new(parts.store.clone(), parts.tuning.queue_length),
            retriever: post!(Retriever),
            planner: post!(Planner),
            cart_manager: post!(CartManager),
            chatter: post!(Chatter),
            summarizer: post!(Summarizer),
            desks: Desks::new(supervisor.clone()),
            world: watch::Sender::default(),
            unindexed: Default::default(),
            is_ready: AtomicBool::new(false),
            is_leading: AtomicBool::new(false),
            locks: Locks::default(),
            tally: Mutex::default(),
            permits: Arc::new(Semaphore::new(parts.tuning.in_flight)),
            work: TaskTracker::new(),
            runtime: Handle::current(),
            stopping: CancellationToken::new(),
            supervisor,
            parts,
        }));
        agent.work.spawn(lead::run(agent.clone()));
        agent.work.spawn(agent.clone().log_health());
        agent
    }

    async fn log_health(self) {
        let log_for_ever = async {
            loop {
                self.ledgers().iter().for_each(|ledger| ledger.log());
                tokio::time::sleep(self.supervisor.settings.log_every).await;
            }
        };
        self.stopping.run_until_cancelled(log_for_ever).await;
    }

    fn ledgers(&self) -> [&Ledger; 5] {
        let Inner { retriever, planner, cart_manager, chatter, summarizer, .. } = &**self;
        [&retriever.ledger, &planner.ledger, &cart_manager.ledger, &chatter.ledger, &summarizer.ledger]
    }

    pub fn health(&self) -> [Health; 5] {
        self.ledgers().map(Ledger::health)
    }

    /// Shows trouble with a part outside the actors in the Retriever's health log, or that it is over.
    pub fn report(&self, dependency: &'static str, trouble: Option<String>) {
        self.retriever.ledger.report(dependency, trouble);
    }

    /// Whether a message could be answered right now.
    pub async fn readiness(&self) -> Result<(), Error> {
        self.check_open()?;
        self.parts.store.field(keys::LEASE, lead::HOLDER).await?;
        Ok(())
    }

    /// Returns once the catalogue is loaded.
    pub async fn ready(&self) {
        while !self.is_ready.load(Ordering::Acquire) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    /// Fails, with the cause, while an actor has work and makes no progress, or nothing rebuilds it any more.
    pub fn liveness(&self) -> Result<(), String> {
        match self.health().iter().find(|health| health.state == State::Stalled) {
            Some(stalled) => Err(format!("the {} is stalled", stalled.actor.name())),
            None if self.supervisor.has_given_up() => Err("the supervisor has given up".to_owned()),
            None => Ok(()),
        }
    }

    fn check_open(&self) -> Result<(), Error> {
        match () {
            () if self.stopping.is_cancelled() || self.supervisor.has_given_up() => Err(Error::Stopping),
            () if !self.is_ready.load(Ordering::Acquire) => Err(Error::NotReady),
            () => Ok(()),
        }
    }

    /// Runs `work` to its end, also if the caller goes away, unless too much is in flight already.
    pub(crate) async fn admit<T, F>(&self, work: impl FnOnce(Self) -> F) -> Result<T, Error>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Error>> + Send + 'static,
    {
        self.check_open()?;
        let permit = self.permits.clone().try_acquire_owned().map_err(|_| Error::Busy)?;
        let work = work(self.clone());
        let task = self.work.spawn(async move {
            let _permit = permit;
            work.await
        });
        let outcome = task.await.map_err(|error| Error::Failed(error.to_string()))?;
        // A full Redis still renews the lease, so only a refused commit shows that it is full.
        self.retriever
            .ledger
            .report("sessions", outcome.as_ref().err().filter(|error| matches!(error, Error::Store(_))));
        outcome
    }

    /// Waits until the queue is worked off through `entry` and what followed from it is done.
    pub async fn settled(&self, entry: EntryId, patience: Duration) -> bool {
        let settle = async {
            let mut world = self.world.subscribe();
            let asked = world.wait_for(|world| world.head.queue >= entry).await.ok()?.head.reads_asked;
            let then = world.wait_for(|world| world.head.reads_done >= asked).await.ok()?.clone();
            let commands: Vec<_> = then.strategy.outbox().collect();
            world.wait_for(|world| world.strategy.outbox().all(|open| !commands.contains(&open))).await.ok().map(drop)
        };
        matches!(tokio::time::timeout(patience, self.stopping.run_until_cancelled(settle)).await, Ok(Some(Some(()))))
    }

    pub fn world(&self) -> Arc<World> {
        self.world.borrow().clone()
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    pub fn store(&self) -> &Arc<dyn Store> {
        &self.parts.store
    }

    pub fn policy(&self) -> &Policy {
        &self.parts.policy
    }

    pub fn models(&self) -> &Models {
        &self.parts.models
    }

    pub fn tally(&self) -> Tally {
        self.tally.lock().clone()
    }

    /// Whether this replica holds the shop's lease.
    pub fn is_leading(&self) -> bool {
        self.is_leading.load(Ordering::Acquire)
    }

    /// Returns, with the cause, once the supervisor has given up and the process should end.
    pub async fn given_up(&self) -> String {
        self.supervisor.given_up().await
    }

    /// Takes no new work, finishes what is in flight, gives up the lease and stops the actors.
    pub async fn drain(&self) {
        self.stopping.cancel();
        self.work.close();
        if tokio::time::timeout(DRAIN_LIMIT, self.work.wait()).await.is_err() {
            tracing::warn!(unfinished = self.work.len(), "stopping with work in flight");
        }
        self.retriever.stop();
        self.planner.stop();
        self.cart_manager.stop();
        self.chatter.stop();
        self.summarizer.stop();
        self.desks.close();
    }
}
