//! What all parts of the agent share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use faden_bdi::belief::quotes::Quotes;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::catalogue::Catalogue;
use faden_bdi::policy::Policy;
use faden_bdi::time::Time;
use faden_text::language::{Faq, Languages};
use faden_text::search::{Index, Scene};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Error;
use crate::counters::Counters;
use crate::llm::Models;
use crate::ports::shop::Shop;
use crate::ports::store::{EntryId, Store, Take};
use crate::queue::Queue;
use crate::settings::Tuning;
use crate::store::keys;
use crate::supervision::{Component, HealthLog, Probe, Supervisor};
use crate::world::{Head, World};

const LOOK_EVERY: Duration = Duration::from_millis(20);

/// What the agent is given.
#[derive(Clone)]
pub struct Dependencies {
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

impl Dependencies {
    /// The shop as one shopper meets it.
    pub(crate) fn scene<'a>(
        &'a self,
        locale: &str,
        beliefs: &'a ShopBeliefs,
        quotes: &'a Quotes,
        now: Time,
    ) -> Scene<'a> {
        let (language, catalogue) = (self.languages.for_locale(locale), Catalogue { beliefs, quotes, now });
        Scene { language, index: self.index.as_ref(), catalogue, policy: &self.policy }
    }
}

pub(crate) struct Shared {
    pub deps: Dependencies,
    pub queue: Queue,
    pub supervisor: Arc<Supervisor>,
    pub health: HealthLog,
    pub counters: Mutex<Counters>,
    /// The file's, with what has been taught.
    pub faq: Mutex<Arc<Faq>>,
    /// The last commit, as the Retriever has published it.
    pub worlds: watch::Receiver<Arc<World>>,
    /// The catalogue is loaded.
    pub is_ready: AtomicBool,
    pub stopping: CancellationToken,
    /// Turns and what follows them, which a shutdown waits for.
    pub work: TaskTracker,
    /// The daemon's own. Whatever holds a lock runs there, since an actor's thread may get stuck.
    pub runtime: Handle,
    permits: Arc<Semaphore>,
}

impl Shared {
    pub fn new(deps: Dependencies, worlds: watch::Receiver<Arc<World>>) -> Arc<Self> {
        Arc::new(Self {
            queue: Queue::new(deps.store.clone(), deps.tuning.queue_length),
            supervisor: Arc::new(Supervisor::new(deps.tuning.supervision.clone(), deps.probe.clone())),
            health: HealthLog::new(),
            counters: Mutex::default(),
            faq: Mutex::new(deps.faq.clone().into()),
            worlds,
            is_ready: AtomicBool::new(false),
            stopping: CancellationToken::new(),
            work: TaskTracker::new(),
            runtime: Handle::current(),
            permits: Arc::new(Semaphore::new(deps.tuning.in_flight)),
            deps,
        })
    }

    pub fn store(&self) -> &Arc<dyn Store> {
        &self.deps.store
    }

    pub fn world(&self) -> Arc<World> {
        self.worlds.borrow().clone()
    }

    pub fn faq(&self) -> Arc<Faq> {
        self.faq.lock().clone()
    }

    pub fn check_open(&self) -> Result<(), Error> {
        if self.stopping.is_cancelled() || self.supervisor.has_given_up() {
            return Err(Error::Stopping);
        }
        if self.is_ready.load(Ordering::Acquire) { Ok(()) } else { Err(Error::NotReady) }
    }

    /// Runs `work` to its end, also if the caller goes away, unless too much is in flight already.
    pub async fn admit<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        self.check_open()?;
        let permit = self.permits.clone().try_acquire_owned().map_err(|_| Error::Busy)?;
        let task = self.work.spawn(async move {
            let _permit = permit;
            work.await
        });
        let outcome = task.await.map_err(|error| Error::Failed(error.to_string()))?;
        // That it is full is for `store_health` to tell, which also sees the end of it.
        let failure = outcome.as_ref().err().filter(|error| matches!(error, Error::Store(_)) && !error.is_store_full());
        self.health.component(Component::Store).report("sessions", failure);
        outcome
    }

    /// Waits until the queue is worked off through `entry` and what followed from it is done.
    pub async fn settled(&self, entry: EntryId, patience: Duration) -> bool {
        let settle = async {
            let mut world = self.worlds.clone();
            world.wait_for(|world| world.head.queue >= entry).await.ok()?;
            let asked = self.taken(keys::QUEUE, entry).await?.head.reads_asked;
            let then = world.wait_for(|world| world.head.reads_done >= asked).await.ok()?.clone();
            self.commands_done(&then).await
        };
        self.within(patience, settle).await.is_some()
    }

    /// The world once `entry` has left `log`. Ids alone do not tell, since the store's clock may have jumped.
    pub async fn taken(&self, log: &str, entry: EntryId) -> Option<Arc<World>> {
        let (store, mut world) = (self.store(), self.worlds.clone());
        loop {
            if store.entries(log, entry..=entry, Take::First(1)).await.is_ok_and(|left| left.is_empty())
                && let Ok(head) = Head::read(store.as_ref()).await
            {
                return Some(world.wait_for(|world| world.head.version >= head.version).await.ok()?.clone());
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// Waits until the shop has confirmed the commands that were open `then`.
    pub async fn commands_done(&self, then: &World) -> Option<()> {
        let (commands, mut world) = (Vec::from_iter(then.strategy.outbox()), self.worlds.clone());
        world.wait_for(|world| world.strategy.outbox().all(|open| !commands.contains(&open))).await.ok().map(drop)
    }

    pub async fn within<T>(&self, patience: Duration, wait: impl Future<Output = Option<T>>) -> Option<T> {
        tokio::time::timeout(patience, self.stopping.run_until_cancelled(wait)).await.ok()??
    }
}
