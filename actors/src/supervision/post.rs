//! The way to one actor: it delivers a job, watches it, rebuilds the actor if need be, and tries again.

use std::sync::Arc;

use actix::dev::channel::channel;
use actix::{Actor, Addr, Context, Handler};
use parking_lot::RwLock;
use tokio_util::sync::CancellationToken;

use super::desk::Desk;
use super::letter::Receipt;
use super::{Job, LOOKS_TO_A_STALL, Ledger, Letter, Role, State, Supervisor};
use crate::Error;

pub(crate) const ATTEMPTS: u32 = 3;
/// A slow job's own time-outs and retries must have run out long before it counts as stalled.
const SLOW_JOB_FACTOR: u32 = 18;

type Factory<A> = Box<dyn Fn(Arc<Ledger>) -> A + Send + Sync>;

pub(crate) struct Post<A: Actor> {
    pub ledger: Arc<Ledger>,
    supervisor: Arc<Supervisor>,
    factory: Factory<A>,
    /// The instance with a thread of its own, for every flow that is not at a desk.
    home: Arc<Seat<A>>,
}

type Seat<A> = RwLock<Arc<Incarnation<A>>>;

struct Incarnation<A: Actor> {
    address: Addr<A>,
    /// Ends it, unless its thread is stuck, and wakes all who wait for it.
    retired: CancellationToken,
}

enum Mishap {
    Panicked,
    Stalled,
    /// Another job broke the actor.
    Bystander,
}

impl<A: Actor<Context = Context<A>> + Send> Incarnation<A> {
    fn start(
        factory: &Factory<A>,
        ledger: &Arc<Ledger>,
        supervisor: &Supervisor,
        desk: Option<Arc<Desk>>,
    ) -> Arc<Self> {
        // The asker's permit bounds the work in flight; a capacity of 0 leaves the mailbox open.
        let (sender, mailbox) = channel(0);
        let (actor, retired) = (factory(ledger.clone()), CancellationToken::new());
        match desk {
            Some(desk) => {
                let actor = Context::with_receiver(mailbox).into_future(actor);
                desk.host(ledger.clone(), retired.clone().run_until_cancelled_owned(actor));
            }
            None => supervisor.start_thread(ledger.role().name(), &retired, async move {
                Context::with_receiver(mailbox).run(actor);
            }),
        }
        Arc::new(Self { address: Addr::new(sender), retired })
    }
}

impl<A: Actor<Context = Context<A>> + Send> Post<A> {
    pub fn new(
        role: Role,
        supervisor: &Arc<Supervisor>,
        factory: impl Fn(Arc<Ledger>) -> A + Send + Sync + 'static,
    ) -> Self {
        let (ledger, factory): (_, Factory<A>) = (Arc::new(Ledger::new(role)), Box::new(factory));
        let home = Arc::new(RwLock::new(Incarnation::start(&factory, &ledger, supervisor, None)));
        Self { ledger, supervisor: supervisor.clone(), factory, home }
    }

    /// A new instance, at the desk of the calling flow if it has one.
    fn incarnate(&self) -> Arc<Incarnation<A>> {
        Incarnation::start(&self.factory, &self.ledger, &self.supervisor, Desk::current())
    }

    /// Fails only for a job that has broken the actor three times, or when the daemon is ending.
    pub async fn ask<J: Job>(&self, job: J) -> Result<J::Output, Error>
    where
        A: Handler<Letter<J>>,
    {
        self.ask_up_to(ATTEMPTS, job).await
    }

    pub async fn ask_up_to<J: Job>(&self, mut attempts: u32, job: J) -> Result<J::Output, Error>
    where
        A: Handler<Letter<J>>,
    {
        let (ticket, desk) = (self.ledger.admit(), Desk::current());
        let seat = match &desk {
            Some(desk) => desk.seat(self.ledger.role(), || RwLock::new(self.incarnate())),
            None => self.home.clone(),
        };
        // A quick job that stalls at a desk stops this flow's clock too. The desk is watched from outside.
        let is_watched = desk.is_none() || J::IS_SLOW;
        // A bystander's retries are free, and end with the supervisor's patience for restarts.
        while attempts > 0 {
            let incarnation = seat.read().clone();
            if self.supervisor.has_given_up() {
                return Err(Error::Stopping);
            }
            let cause = match self.deliver(&incarnation, job.clone(), is_watched).await {
                Ok(output) => {
                    ticket.handled();
                    return Ok(output);
                }
                Err(Mishap::Panicked) => Some("panicked"),
                Err(Mishap::Stalled) => Some("stalled"),
                Err(Mishap::Bystander) => None,
            };
            if let Some(cause) = cause {
                attempts -= 1;
                self.ledger.count_failure();
                tracing::error!(actor = self.ledger.role().name(), job = J::NAME, cause, "a job failed");
            }
            self.rebuild(&seat, &incarnation)?;
        }
        Err(Error::Quarantined { actor: self.ledger.role().name(), job: J::NAME })
    }

    async fn deliver<J: Job>(&self, incarnation: &Incarnation<A>, job: J, is_watched: bool) -> Result<J::Output, Mishap>
    where
        A: Handler<Letter<J>>,
    {
        let receipt = Receipt::default();
        let probe = self.supervisor.probe.clone().map(|probe| (probe, self.ledger.role()));
        let reply = incarnation.address.send(Letter { job, receipt: receipt.clone(), probe });
        tokio::select! {
            biased;
            Ok(output) = async { reply.await.inspect_err(|_| incarnation.retired.cancel()) } => return Ok(output),
            () = incarnation.retired.cancelled() => {}
            mishap = self.watch::<J>(&receipt), if is_watched => return Err(mishap),
        }
        match receipt {
            _ if receipt.has_panicked() => Err(Mishap::Panicked),
            _ if receipt.is_at_work() && !J::IS_SLOW => Err(Mishap::Stalled),
            _ => Err(Mishap::Bystander),
        }
    }

    /// Returns once the job, or the actor that it waits for, has made no progress for too long.
    async fn watch<J: Job>(&self, receipt: &Receipt) -> Mishap {
        let (mut looks_at_work, mut looks_in_vain, mut handled) = (0, 0, self.ledger.handled());
        loop {
            tokio::time::sleep(self.supervisor.settings.stall_after / LOOKS_TO_A_STALL).await;
            let has_progressed = std::mem::replace(&mut handled, self.ledger.handled()) != handled;
            if receipt.is_at_work() {
                looks_at_work += 1;
            } else {
                looks_in_vain = if has_progressed { 0 } else { looks_in_vain + 1 };
            }
            let patience = LOOKS_TO_A_STALL * if J::IS_SLOW { SLOW_JOB_FACTOR } else { 1 };
            if looks_at_work >= patience {
                return Mishap::Stalled;
            }
            if looks_in_vain > LOOKS_TO_A_STALL {
                return Mishap::Bystander;
            }
            if looks_at_work > patience / 2 || looks_in_vain > LOOKS_TO_A_STALL / 2 {
                self.ledger.enter(Some(State::Stalled));
            }
        }
    }

    fn rebuild(&self, seat: &Seat<A>, broken: &Arc<Incarnation<A>>) -> Result<(), Error> {
        let mut current = seat.write();
        if self.ledger.health().state == State::Stopped {
            return Err(Error::Stopping);
        }
        if Arc::ptr_eq(&current, broken) {
            self.ledger.count_restart();
            self.ledger.enter(Some(State::Restarting));
            *current = self.incarnate();
            broken.retired.cancel();
            self.ledger.enter(None);
            self.supervisor.count_restart();
        }
        Ok(())
    }

    pub fn stop(&self) {
        let current = self.home.write();
        self.ledger.enter(Some(State::Stopped));
        current.retired.cancel();
    }
}

impl<A: Actor> Drop for Post<A> {
    fn drop(&mut self) {
        self.home.read().retired.cancel();
    }
}
