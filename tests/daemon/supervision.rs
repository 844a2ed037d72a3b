//! Panics and stalls in the actors.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use faden_actors::ports::store::EntryId;
use faden_actors::store::journal;
use faden_actors::supervision::{Probe, Role, State};
use faden_actors::{Agent, Error};
use faden_bdi::belief::product::Product;
use faden_bdi::id::ProductId;
use faden_text::search::{Index, IndexError, Snapshot};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::agent::{self, observe, say, shopper, units};
use crate::daemon::{Daemon, PATIENCE, competitor, eventually, stock};
use crate::redis_server::Redis;
use crate::{TRAIL_SHOES, store};

/// Breaks the next `times` takings-up of the job that it is armed with.
#[derive(Clone, Default)]
struct Trap(Arc<Mutex<(&'static str, usize)>>);

impl Trap {
    fn arm(&self, job: &'static str, times: usize) {
        *self.0.lock() = (job, times);
    }

    fn has_sprung(&self) -> bool {
        self.0.lock().1 == 0
    }

    fn probe(&self, fault: impl Fn() + Send + Sync + 'static) -> Option<Probe> {
        let trap = self.clone();
        Some(Arc::new(move |_, job| {
            let mut armed = trap.0.lock();
            if armed.0 == job && armed.1 > 0 {
                armed.1 -= 1;
                drop(armed);
                fault();
            }
        }))
    }
}

fn restarts(agent: &Agent, role: Role) -> u64 {
    agent.health().iter().find(|health| health.actor == role).unwrap().restarts
}

/// Gives all five actors work, and checks that each piece took effect exactly once.
async fn work_without_loss(agent: &Agent) {
    let caller = shopper(agent).await;
    observe(agent, &[stock("KAMM-42", 17), stock("KAMM-41", 18), competitor("GRAT", "189.00")]).await;
    let second = say(agent, &caller, TRAIL_SHOES).await.unwrap().reply.products[1].id.clone();
    say(agent, &caller, "Ich nehme den zweiten.").await.unwrap();
    let cart = say(agent, &caller, "Noch ein Paar davon.").await.unwrap().cart.cart;
    assert_eq!((cart.len(), cart[0].sku.to_string(), cart[0].quantity), (1, format!("{second}-43"), 2));
    assert_eq!((units(agent, "KAMM-42").await, units(agent, "KAMM-41").await), ("17".into(), "18".into()));
    assert!(agent.world().beliefs.product("GRAT").unwrap().promotion().is_some());
    assert_eq!(
        agent
            .inspector
            .strategy_intentions(10)
            .await
            .unwrap()
            .iter()
            .filter(|open| open.product().as_str() == "GRAT")
            .count(),
        1
    );
    let beliefs = async || agent.sessions.record(&caller.session).await.unwrap().state.beliefs;
    eventually("the turns are folded", async || beliefs().await.summary().map(drop)).await;
    assert_eq!(beliefs().await.turn_count(), 3);
    assert_eq!(agent.queue().dead_letters(EntryId::MAX, 9).await.unwrap(), []);
}

const JOBS: [(Role, &str); 9] = [
    (Role::Retriever, "revise"),
    (Role::Retriever, "perceive"),
    (Role::Retriever, "read shopper"),
    (Role::Planner, "deliberate"),
    (Role::Planner, "reconsider"),
    (Role::CartManager, "set lines"),
    (Role::CartManager, "promote"),
    (Role::Chatter, "speak"),
    (Role::Summarizer, "summarize"),
];

#[tokio::test(flavor = "multi_thread")]
async fn each_actor_recovers_from_a_panic_and_no_percept_is_lost() {
    for (role, job) in JOBS {
        let (redis, trap) = (Redis::start(), Trap::default());
        let agent = agent::start(store::open(&redis.url), |dependencies| {
            (dependencies.probe, dependencies.policy.chat.kept_turns) =
                (trap.probe(|| panic!("a fault of the test's")), 1);
        });
        let agent = agent.await;
        trap.arm(job, 2);
        work_without_loss(&agent).await;
        assert!(trap.has_sprung(), "{job}");
        for health in agent.health() {
            let expected = if health.actor == role { 2 } else { 0 };
            assert_eq!((health.state, health.restarts, health.failed), (State::Running, expected, expected), "{job}");
        }
        agent.drain().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_actor_recovers_from_a_stall_and_no_percept_is_lost() {
    let jobs = ["perceive", "deliberate", "set lines", "speak", "summarize"];
    let runs = JOBS.into_iter().filter(|(_, job)| jobs.contains(job)).map(async |(role, job)| {
        let trap = Trap::default();
        let agent = agent::start(store::open("memory"), |dependencies| {
            (dependencies.probe, dependencies.policy.chat.kept_turns) =
                (trap.probe(|| std::thread::sleep(PATIENCE)), 1);
            dependencies.tuning.supervision.stall_after =
                Duration::from_secs(if role == Role::CartManager { 1 } else { 3 });
        });
        let agent = agent.await;
        trap.arm(job, 1);
        let is_seen = eventually("the stall shows", async || agent.liveness().err());
        let (cause, ()) = tokio::join!(is_seen, work_without_loss(&agent));
        assert!(cause.contains("is stalled") && restarts(&agent, role) > 0, "{job}: {cause}");
        assert_eq!(agent.liveness(), Ok(()));
        agent.drain().await;
    });
    futures_util::future::join_all(runs).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_percept_that_fails_three_times_is_quarantined_and_can_be_retried() {
    let trap = Trap::default();
    let agent =
        agent::start(store::open("memory"), |dependencies| dependencies.probe = trap.probe(|| panic!("a fault"))).await;
    observe(&agent, &[stock("KAMM-41", 15)]).await;
    // Once with its batch, and then three times alone.
    trap.arm("revise", 4);
    observe(&agent, &[stock("KAMM-42", 17), stock("KAMM-41", 18)]).await;
    assert_eq!((units(&agent, "KAMM-42").await, units(&agent, "KAMM-41").await), ("20".into(), "18".into()));
    let [dead] = &agent.queue().dead_letters(EntryId::MAX, 9).await.unwrap()[..] else {
        panic!("expected one dead letter")
    };
    assert!(dead.cause.contains("quarantined") && dead.event.contains("KAMM-42"), "{dead:?}");
    assert!(agent.settled(agent.queue().retry(dead.id).await.unwrap(), PATIENCE).await);
    assert_eq!(units(&agent, "KAMM-42").await, "17");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_message_that_fails_three_times_is_quarantined_and_the_session_goes_on() {
    let trap = Trap::default();
    let agent =
        agent::start(store::open("memory"), |dependencies| dependencies.probe = trap.probe(|| panic!("a fault"))).await;
    let caller = shopper(&agent).await;
    trap.arm("perceive", 3);
    assert!(matches!(say(&agent, &caller, "poison").await, Err(Error::Quarantined { actor: "retriever", .. })));
    let journal = journal::of_session(agent.store().as_ref(), &caller.session).await.unwrap();
    assert_eq!(journal[0].1.quarantined.as_deref(), Some("poison"));
    assert_eq!(say(&agent, &caller, TRAIL_SHOES).await.unwrap().reply.products.len(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_that_fails_after_its_cart_change_leaves_a_product_files_cart_alone() {
    let trap = Trap::default();
    let agent =
        agent::start(store::open("memory"), |dependencies| dependencies.probe = trap.probe(|| panic!("a fault"))).await;
    let caller = shopper(&agent).await;
    say(&agent, &caller, TRAIL_SHOES).await.unwrap();
    trap.arm("speak", 3);
    assert!(matches!(say(&agent, &caller, "Ich nehme den ersten.").await, Err(Error::Quarantined { .. })));
    assert!(agent.chat.resume(caller.clone()).await.unwrap().cart.cart.is_empty());
    say(&agent, &caller, "Ich nehme den ersten.").await.unwrap();
    assert_eq!(agent.chat.resume(caller).await.unwrap().cart.cart[0].quantity, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn turns_that_only_waited_behind_a_panic_are_all_answered() {
    let taken = AtomicUsize::new(0);
    let probe: Probe = Arc::new(move |_, job| assert!(job != "speak" || taken.fetch_add(1, Ordering::SeqCst) != 3));
    let agent = agent::start(store::open("memory"), |dependencies| dependencies.probe = Some(probe)).await;
    let turns =
        (0..24).map(async |_| say(&agent, &shopper(&agent).await, TRAIL_SHOES).await.unwrap().reply.products.len());
    assert_eq!(futures_util::future::join_all(turns).await, [3; 24]);
    assert_eq!(restarts(&agent, Role::Chatter), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn turns_that_only_waited_behind_a_stall_are_all_answered_once() {
    let trap = Trap::default();
    let agent = agent::start(store::open("memory"), |dependencies| {
        dependencies.probe = trap.probe(|| std::thread::sleep(PATIENCE));
        dependencies.tuning.supervision.stall_after = Duration::from_secs(3);
    });
    let agent = agent.await;
    trap.arm("speak", 1);
    let turns = (0..24).map(async |_| {
        let caller = shopper(&agent).await;
        let shown = say(&agent, &caller, TRAIL_SHOES).await.unwrap().reply.products.len();
        (shown, agent.sessions.record(&caller.session).await.unwrap().state.beliefs.turn_count())
    });
    assert_eq!(futures_util::future::join_all(turns).await, [(3, 1); 24]);
    assert!(restarts(&agent, Role::Chatter) > 0);
    eventually("no job waits", async || agent.health().iter().all(|health| health.waiting == 0).then_some(())).await;
    assert_eq!(agent.liveness(), Ok(()));
}

#[tokio::test(flavor = "multi_thread")]
async fn too_many_restarts_end_the_daemon_with_an_error() {
    let environment = [("FADEN_SHOP__CATALOG", crate::daemon::CATALOG), ("FADEN_HTTP__LISTEN", "127.0.0.1:0")];
    let (settings, store) = (faden::settings::Settings::from_layers(None, environment).unwrap(), store::open("memory"));
    let shop = faden::daemon::assembly::AnyShop::open(&settings, &store).unwrap();
    let mut dependencies = faden::daemon::assembly::dependencies(&settings, store, &shop).unwrap();
    dependencies.tuning.supervision.max_restarts = 2;
    dependencies.probe = Some(Arc::new(|_, _| panic!("a fault of the test's")));
    let daemon = faden::daemon::Daemon::start(settings, dependencies, shop, false).unwrap();
    let error = tokio::time::timeout(PATIENCE, daemon.run()).await.unwrap().unwrap_err().to_string();
    assert!(error.contains("more than 2 restarts"), "{error}");
}

#[tokio::test]
async fn each_actor_logs_its_health_again_and_again_as_json() {
    let daemon = Daemon::start(&[("log.format", "json"), ("supervision.log_every", "50ms")]).await;
    daemon.say(&daemon.open_session(None).await, TRAIL_SHOES).await;
    let lines = || daemon.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect::<Vec<Value>>();
    let has_spoken = |line: &Value| line["actor"] == "chatter" && line["handled"] == 1;
    let line = eventually("the Chatter logs its work", async || lines().into_iter().find(has_spoken)).await;
    assert_eq!((&line["state"], &line["waiting"], &line["restarts"]), (&"running".into(), &0.into(), &0.into()));
    assert!(line["oldest_ms"].is_number() && line["failed"].is_number() && line["latency_p99_ms"].as_f64() > Some(0.0));
    for role in Role::ALL {
        let count = || lines().iter().filter(|line| line["actor"] == role.name()).count();
        eventually("each actor has logged twice", async || (count() > 1).then_some(())).await;
    }
}

/// An index that holds up whoever takes a snapshot of it while it is closed, as a very long message would.
struct GatedIndex {
    index: Arc<dyn Index>,
    closed_for: AtomicUsize,
    gate: Semaphore,
}

impl Index for GatedIndex {
    fn update(&self, changed: &[Arc<Product>], gone: &[ProductId]) -> Result<(), IndexError> {
        self.index.update(changed, gone)
    }

    fn teach(&self, synonyms: &[Vec<String>]) -> Result<(), IndexError> {
        self.index.teach(synonyms)
    }

    fn snapshot(&self) -> Arc<dyn Snapshot> {
        if self.closed_for.swap(0, Ordering::SeqCst) > 0 {
            while !self.gate.is_closed() {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        self.index.snapshot()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_message_that_takes_long_to_understand_holds_up_no_other_turn_and_no_event() {
    let mut gated = None;
    let agent = agent::start(store::open("memory"), |dependencies| {
        let (index, gate) = (dependencies.index.clone(), Semaphore::new(0));
        dependencies.index =
            gated.insert(Arc::new(GatedIndex { index, closed_for: AtomicUsize::new(0), gate })).clone();
        dependencies.tuning.supervision.stall_after = PATIENCE;
    });
    let (agent, gated) = (agent.await, gated.unwrap());
    let (slow, quick) = (shopper(&agent).await, shopper(&agent).await);
    gated.closed_for.store(1, Ordering::SeqCst);
    let meanwhile = async {
        eventually("the slow one is at work", async || (gated.closed_for.load(Ordering::SeqCst) == 0).then_some(()))
            .await;
        observe(&agent, &[stock("KAMM-42", 17)]).await;
        let answer = say(&agent, &quick, TRAIL_SHOES).await;
        gated.gate.close();
        answer
    };
    let (late, early) = tokio::join!(say(&agent, &slow, TRAIL_SHOES), meanwhile);
    assert_eq!([late, early].map(|answer| answer.unwrap().reply.products.len()), [3, 3]);
    assert_eq!(restarts(&agent, Role::Retriever), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rebuilt_planner_holds_the_strategy_of_the_last_commit() {
    let trap = Trap::default();
    let agent = agent::start(store::open("memory"), |it| it.probe = trap.probe(|| panic!("a fault"))).await;
    observe(&agent, &[competitor("GRAT", "189.00")]).await;
    let before = agent.world().strategy.clone();
    trap.arm("deliberate", 1);
    observe(&agent, &[competitor("GRAT", "189.00")]).await;
    assert_eq!(restarts(&agent, Role::Planner), 1);
    assert!(before.discount_on(&"GRAT".into()).is_some() && agent.world().strategy == before);
}
