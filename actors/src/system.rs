//! Wires the five actors, and starts the leader's tasks. `messages` lists what travels between them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use faden_bdi::money::Currency;
use faden_bdi::policy::Policy;
use faden_text::language::Languages;
use futures_util::FutureExt;
use rust_decimal::Decimal;
use tokio::sync::watch;

use crate::admin::approvals::Approvals;
use crate::admin::audit::AuditLog;
use crate::admin::inbox::Inbox;
use crate::admin::inspect::Inspector;
use crate::admin::privacy::Privacy;
use crate::admin::sessions::Sessions;
use crate::admin::teaching::Teaching;
use crate::cart_manager::CartManager;
use crate::chat::Chat;
use crate::chatter::Chatter;
use crate::counters::Counters;
use crate::deadlines::Deadlines;
use crate::leader::{self, Task, Writer, retention, urgent};
use crate::llm::Models;
use crate::planner::{Planner, outbox};
use crate::ports::shop::ShopError;
use crate::ports::store::{EntryId, Store};
use crate::queue::Queue;
use crate::retriever::{Retriever, audit, catalogue};
use crate::session::locks::Locks;
use crate::shared::{Dependencies, Shared};
use crate::store::keys;
use crate::summarizer::Summarizer;
use crate::supervision::{Component, ComponentHealth, Health, Mailbox, Role, State};
use crate::world::World;
use crate::{Error, queue_consumer, store_health};

/// Longer than a turn with a slow shop and model, and shorter than systemd's patience.
const DRAIN_LIMIT: Duration = Duration::from_secs(30);

/// The running actors, as everything outside reaches them.
#[derive(Clone)]
pub struct Agent {
    pub chat: Chat,
    pub inspector: Inspector,
    pub sessions: Sessions,
    pub approvals: Approvals,
    pub audit: AuditLog,
    pub privacy: Privacy,
    pub inbox: Inbox,
    pub teaching: Teaching,
    shared: Arc<Shared>,
    writer: Arc<Writer>,
    mailboxes: Arc<Mailboxes>,
}

struct Mailboxes {
    retriever: Arc<Mailbox<Retriever>>,
    planner: Arc<Mailbox<Planner>>,
    cart_manager: Arc<Mailbox<CartManager>>,
    chatter: Arc<Mailbox<Chatter>>,
    summarizer: Arc<Mailbox<Summarizer>>,
}

impl Mailboxes {
    fn new(Shared { health, supervisor, .. }: &Shared) -> Arc<Self> {
        Arc::new(Self {
            retriever: Mailbox::new(Role::Retriever, health, supervisor),
            planner: Mailbox::new(Role::Planner, health, supervisor),
            cart_manager: Mailbox::new(Role::CartManager, health, supervisor),
            chatter: Mailbox::new(Role::Chatter, health, supervisor),
            summarizer: Mailbox::new(Role::Summarizer, health, supervisor),
        })
    }
}

impl Agent {
    /// Starts the actors and, on the current tokio runtime, the contest for the lease.
    pub fn start(deps: Dependencies) -> Self {
        let (snapshot, worlds) = watch::channel(Arc::default());
        let (shared, locks) = (Shared::new(deps, worlds), Arc::<Locks>::default());
        let mailboxes = Mailboxes::new(&shared);
        let Mailboxes { retriever, planner, .. } = &*mailboxes;
        let agent = Self {
            chat: Chat {
                shared: shared.clone(),
                locks: locks.clone(),
                read_shopper: retriever.recipient(),
                perceive: retriever.recipient(),
                remember: retriever.recipient(),
                finish_turn: planner.recipient(),
            },
            inspector: Inspector { shared: shared.clone(), rank: retriever.recipient() },
            sessions: Sessions { shared: shared.clone() },
            approvals: Approvals { shared: shared.clone(), locks: locks.clone(), perceive: retriever.recipient() },
            audit: AuditLog { shared: shared.clone() },
            privacy: Privacy { shared: shared.clone() },
            inbox: Inbox { shared: shared.clone(), locks: locks.clone(), perceive: retriever.recipient() },
            teaching: Teaching::new(shared.clone()),
            writer: Writer::new(shared.clone(), retriever.recipient(), retriever.recipient()),
            shared,
            mailboxes,
        };
        agent.start_actors(snapshot, locks);
        let leading = agent.clone();
        agent.shared.work.spawn(leader::run(agent.writer.clone(), move || leading.leader_tasks()));
        agent.shared.work.spawn(agent.teaching.clone().follow());
        agent.shared.work.spawn(log_health(agent.shared.clone()));
        let watch = store_health::run(agent.shared.clone());
        agent.shared.work.spawn(agent.shared.stopping.clone().run_until_cancelled_owned(watch));
        agent
    }

    fn start_actors(&self, snapshot: watch::Sender<Arc<World>>, locks: Arc<Locks>) {
        let (shared, Mailboxes { retriever, planner, cart_manager, chatter, summarizer }) =
            (&self.shared, &*self.mailboxes);
        retriever.start(Retriever {
            shared: shared.clone(),
            snapshot,
            reconsider: planner.recipient(),
            deliberate: planner.recipient(),
            committed: planner.recipient(),
        });
        planner.start(Planner {
            shared: shared.clone(),
            strategy: Default::default(),
            retries: Default::default(),
            retrieve: retriever.recipient(),
            set_lines: cart_manager.recipient(),
            promote: cart_manager.recipient(),
            speak: chatter.recipient(),
            summarize: summarizer.recipient(),
        });
        cart_manager.start(CartManager {
            shared: shared.clone(),
            retrieve: retriever.recipient(),
            writer: self.writer.clone(),
        });
        chatter.start(Chatter { shared: shared.clone() });
        summarizer.start(Summarizer {
            shared: shared.clone(),
            locks,
            perceive: retriever.recipient(),
            remember: retriever.recipient(),
        });
    }

    /// What runs while this replica holds the lease, each with the part whose health a panic in it counts against.
    fn leader_tasks(&self) -> Vec<Task> {
        let (health, writer, Mailboxes { retriever, planner, summarizer, .. }) =
            (&self.shared.health, || self.writer.clone(), &*self.mailboxes);
        let (actor, component) = (|role| health.actor(role).clone(), |component| health.component(component).clone());
        let deadlines =
            Deadlines { writer: writer(), perceive: retriever.recipient(), summarize: summarizer.recipient() };
        vec![
            (component(Component::Lease), writer().keep_lease().boxed()),
            (component(Component::Queue), queue_consumer::run(writer(), retriever.recipient()).boxed()),
            (component(Component::Queue), urgent::run(writer()).boxed()),
            (actor(Role::Retriever), catalogue::run(writer()).boxed()),
            (actor(Role::Retriever), audit::run(writer()).boxed()),
            (actor(Role::Planner), outbox::run(writer(), planner.recipient()).boxed()),
            (component(Component::Deadlines), deadlines.run().boxed()),
            (component(Component::Retention), retention::run(writer()).boxed()),
        ]
    }

    pub fn health(&self) -> [Health; 5] {
        self.shared.health.actors()
    }

    pub fn component_health(&self) -> Vec<ComponentHealth> {
        self.shared.health.components()
    }

    /// Shows a component's trouble in the health log, or that it is over.
    pub fn report(&self, component: Component, trouble: Option<String>) {
        self.shared.health.component(component).report("itself", trouble);
    }

    /// Whether a message could be answered right now.
    pub async fn readiness(&self) -> Result<(), Error> {
        let open = self.shared.check_open();
        if matches!(open, Err(Error::Stopping)) {
            return open;
        }
        // A store that is away or full is also why no catalogue is loaded.
        let (version, ()) = tokio::try_join!(self.store().field(keys::SHOP, keys::VERSION), self.store().check_room())?;
        open?;
        version.map(drop).ok_or(Error::NotReady)
    }

    /// Returns once the catalogue is loaded.
    pub async fn ready(&self) {
        while !self.shared.is_ready.load(Ordering::Acquire) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    /// Fails, with the cause, while an actor has work and makes no progress, or nothing rebuilds it any more.
    pub fn liveness(&self) -> Result<(), String> {
        match self.health().iter().find(|health| health.state == State::Stalled) {
            Some(stalled) => Err(format!("the {} is stalled", stalled.actor.name())),
            None if self.shared.supervisor.has_given_up() => Err("the supervisor has given up".to_owned()),
            None => Ok(()),
        }
    }

    /// Waits until the queue is worked off through `entry` and what followed from it is done.
    pub async fn settled(&self, entry: EntryId, patience: Duration) -> bool {
        self.shared.settled(entry, patience).await
    }

    pub fn world(&self) -> Arc<World> {
        self.shared.world()
    }

    pub fn queue(&self) -> &Queue {
        &self.shared.queue
    }

    pub fn store(&self) -> &Arc<dyn Store> {
        self.shared.store()
    }

    pub fn languages(&self) -> &Languages {
        &self.shared.deps.languages
    }

    /// What one unit of each of a connected shop's currencies is worth in the catalogue's.
    pub async fn rates(&self) -> Result<BTreeMap<Currency, Decimal>, ShopError> {
        self.shared.deps.shop.rates().await
    }

    pub fn policy(&self) -> &Policy {
        &self.shared.deps.policy
    }

    pub fn models(&self) -> &Models {
        &self.shared.deps.models
    }

    pub fn counters(&self) -> Counters {
        self.shared.counters.lock().clone()
    }

    /// Whether this replica holds the shop's lease.
    pub fn is_leading(&self) -> bool {
        self.writer.is_leading()
    }

    /// Returns, with the cause, once the supervisor has given up and the process should end.
    pub async fn given_up(&self) -> String {
        self.shared.supervisor.given_up().await
    }

    /// Takes no new work, finishes what is in flight, gives up the lease and stops the actors.
    pub async fn drain(&self) {
        let (Shared { stopping, work, .. }, Mailboxes { retriever, planner, cart_manager, chatter, summarizer }) =
            (&*self.shared, &*self.mailboxes);
        stopping.cancel();
        work.close();
        if tokio::time::timeout(DRAIN_LIMIT, work.wait()).await.is_err() {
            tracing::warn!(unfinished = work.len(), "stopping with work in flight");
        }
        retriever.stop();
        planner.stop();
        cart_manager.stop();
        chatter.stop();
        summarizer.stop();
    }
}

async fn log_health(shared: Arc<Shared>) {
    let for_ever = async {
        loop {
            shared.health.write();
            tokio::time::sleep(shared.supervisor.settings.log_every).await;
        }
    };
    shared.stopping.run_until_cancelled(for_ever).await;
}
