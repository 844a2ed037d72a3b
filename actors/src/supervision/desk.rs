//! Desks: threads on which a shopper's flow runs next to actors of its own.
//!
//! A turn passes between its flow and the actors about ten times. Between threads, each pass wakes a core, and
//! together they cost more than the turn's work. The price is that a stalled actor holds up its whole desk.

use std::any::Any;
use std::future::poll_fn;
use std::num::NonZeroUsize;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Poll;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::{LOOKS_TO_A_STALL, Ledger, Role, State, Supervisor};
use crate::Error;

tokio::task_local! {
    static DESK: Arc<Desk>;
}

pub(crate) struct Desks {
    supervisor: Arc<Supervisor>,
    open: Mutex<Vec<Arc<Desk>>>,
    /// One for each core. They are opened as flows come to need them.
    most: usize,
    closed: CancellationToken,
}

pub(super) struct Desk {
    tasks: mpsc::UnboundedSender<BoxFuture<'static, ()>>,
    /// Ends its thread, unless that is stuck, and sends its flows elsewhere.
    retired: CancellationToken,
    /// Each flow at this desk holds a clone.
    flows: Arc<()>,
    /// Rises whenever the thread takes up a task.
    pulse: Arc<AtomicU64>,
    /// By role. Only a role's `Post` knows the type.
    seats: [Mutex<Option<Arc<dyn Any + Send + Sync>>>; Role::ALL.len()],
    /// The actor that had the thread last, and so takes the blame for a stall.
    last_at_work: Mutex<Option<Arc<Ledger>>>,
}

impl Desks {
    pub fn new(supervisor: Arc<Supervisor>) -> Self {
        // With two, one long job does not hold up everybody.
        let most = std::thread::available_parallelism().map_or(0, NonZeroUsize::get).max(2);
        Self { supervisor, open: Mutex::default(), most, closed: CancellationToken::new() }
    }

    /// If the desk stalls, the flow starts again on the caller's thread, with the actors that have threads of their
    /// own. There a post can tell the job that stalls from the others. So a flow must bear being cut off and repeated.
    pub async fn run<T, F>(&self, flow: impl Fn() -> F) -> Result<T, Error>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Error>> + Send + 'static,
    {
        let (desk, _counted) = self.least_busy();
        let flow_at_desk = Arc::new(Mutex::new(Some(Box::pin(DESK.scope(desk.clone(), flow())))));
        let outcome = tokio::select! {
            biased;
            outcome = desk.start(flow_at_desk.clone()) => outcome.ok(),
            () = desk.retired.cancelled() => None,
            () = self.watch(&desk) => None,
        };
        match outcome {
            Some(outcome) => outcome,
            None if desk.retired.is_cancelled() => {
                // A stuck thread would keep the flow for ever, and with it its place among the waiting jobs.
                drop(flow_at_desk.try_lock().and_then(|mut flow| flow.take()));
                Box::pin(flow()).await
            }
            None => Err(Error::Failed("the work on a session has panicked".to_owned())),
        }
    }

    fn least_busy(&self) -> (Arc<Desk>, Arc<()>) {
        let mut open = self.open.lock();
        open.retain(|desk| !desk.retired.is_cancelled());
        let flows_at = |desk: &Desk| Arc::strong_count(&desk.flows) - 1;
        let desk = match open.iter().min_by_key(|desk| flows_at(desk)) {
            Some(desk) if flows_at(desk) == 0 || open.len() == self.most => desk.clone(),
            _ => open.push_mut(Desk::open(&self.supervisor, self.closed.child_token())).clone(),
        };
        let counted = desk.flows.clone();
        (desk, counted)
    }

    /// Returns once the desk has stalled and is retired.
    async fn watch(&self, desk: &Desk) {
        let (mut looks_in_vain, mut pulse, mut suspicion) = (0, desk.pulse(), None);
        while looks_in_vain < LOOKS_TO_A_STALL {
            tokio::time::sleep(self.supervisor.settings.stall_after / LOOKS_TO_A_STALL).await;
            let has_moved = std::mem::replace(&mut pulse, desk.pulse()) != pulse;
            looks_in_vain = if has_moved { 0 } else { looks_in_vain + 1 };
            if looks_in_vain > LOOKS_TO_A_STALL / 2 {
                suspicion = suspicion.or_else(|| desk.last_at_work.lock().clone().map(Suspicion::raise));
            } else {
                suspicion = None;
            }
            // A desk whose flows all wait for the shop has no pulse of its own.
            desk.spawn(Box::pin(async {}));
        }
        let _one_at_a_time = self.open.lock();
        if desk.retired.is_cancelled() {
            return;
        }
        if let Some(Suspicion(ledger)) = &suspicion {
            tracing::error!(actor = ledger.role().name(), cause = "stalled", "a job failed");
            ledger.count_failure();
            ledger.count_restart();
            ledger.enter(Some(State::Restarting));
            ledger.enter(None);
        }
        self.supervisor.count_restart();
        desk.retired.cancel();
    }

    pub fn close(&self) {
        self.closed.cancel();
    }
}

impl Drop for Desks {
    fn drop(&mut self) {
        self.close();
    }
}

/// Shows an actor as stalled for as long as it lives.
struct Suspicion(Arc<Ledger>);

impl Suspicion {
    fn raise(ledger: Arc<Ledger>) -> Self {
        ledger.enter(Some(State::Stalled));
        Self(ledger)
    }
}

impl Drop for Suspicion {
    fn drop(&mut self) {
        self.0.clear_stall();
    }
}

impl Desk {
    fn open(supervisor: &Supervisor, retired: CancellationToken) -> Arc<Self> {
        let ((tasks, mut inbox), pulse) = (mpsc::unbounded_channel(), Arc::<AtomicU64>::default());
        let beats = pulse.clone();
        supervisor.start_thread("desk", &retired, async move {
            while let Some(task) = inbox.recv().await {
                beats.fetch_add(1, Ordering::Relaxed);
                actix::spawn(task);
            }
        });
        let (flows, seats, last_at_work) = Default::default();
        Arc::new(Self { tasks, retired, flows, pulse, seats, last_at_work })
    }

    /// The desk at which the calling flow runs.
    pub fn current() -> Option<Arc<Self>> {
        DESK.try_with(Arc::clone).ok()
    }

    fn pulse(&self) -> u64 {
        self.pulse.load(Ordering::Relaxed)
    }

    /// The task is dropped if the desk is retired.
    fn spawn(&self, task: BoxFuture<'static, ()>) {
        drop(self.tasks.send(task));
    }

    fn start<F>(&self, flow: Arc<Mutex<Option<Pin<Box<F>>>>>) -> oneshot::Receiver<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let (sender, outcome) = oneshot::channel();
        let flow = poll_fn(move |task| flow.lock().as_mut().map_or(Poll::Pending, |flow| flow.as_mut().poll(task)));
        self.spawn(Box::pin(async move { drop(sender.send(flow.await)) }));
        outcome
    }

    pub fn seat<S: Any + Send + Sync>(&self, role: Role, fill: impl FnOnce() -> S) -> Arc<S> {
        let seat = self.seats[role as usize].lock().get_or_insert_with(|| Arc::new(fill())).clone();
        seat.downcast().expect("a role has one kind of actor")
    }

    /// Runs an actor on this desk, from whose thread it must be called.
    pub fn host(self: Arc<Self>, ledger: Arc<Ledger>, actor: impl Future + 'static) {
        let mut actor = Box::pin(actor);
        actix::spawn(poll_fn(move |task| {
            *self.last_at_work.lock() = Some(ledger.clone());
            actor.as_mut().poll(task).map(drop)
        }));
    }
}
