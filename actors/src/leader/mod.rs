//! The shop's beliefs and strategy have one writer: the leader, which is the replica that holds the lease. The others
//! follow its journal.
//!
//! Any error but a full store ends the leadership, because after a failed commit nobody knows whether it landed. The
//! next one starts from what the store holds.

mod batches;
mod follower;
mod indexer;
mod loss;
pub(crate) mod retention;
mod setup;
mod tasks;
pub(crate) mod urgent;
mod writer;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

pub(crate) use self::batches::{BATCH, Unit};
pub(crate) use self::tasks::Task;
pub(crate) use self::writer::Writer;
use crate::ports::store::Bytes;
use crate::store::keys;
use crate::store::record::decode_some;
use crate::supervision::Component;
use crate::{Error, random_hex};

const FOLLOW_EVERY: Duration = Duration::from_millis(100);
/// A new product file reaches the replicas at different times.
const MAY_DIFFER_FOR: Duration = Duration::from_secs(3);

pub(crate) async fn run(writer: Arc<Writer>, tasks: impl Fn() -> Vec<Task>) {
    let mut replica = Replica { writer: &writer, name: random_hex(8), first_beat: None, differs_since: None };
    writer.shared.stopping.run_until_cancelled(replica.serve(tasks)).await;
    if let Err(error) = writer.resign().await {
        tracing::warn!(%error, "the lease is left to run out");
    }
}

struct Replica<'a> {
    writer: &'a Arc<Writer>,
    name: String,
    /// The lease as first seen. Once it differs, its holder is alive.
    first_beat: Option<(Option<Bytes>, Option<Bytes>)>,
    differs_since: Option<Instant>,
}

impl Replica<'_> {
    async fn serve(&mut self, tasks: impl Fn() -> Vec<Task>) {
        let shared = &self.writer.shared;
        let [store, lease] = [Component::Store, Component::Lease].map(|part| shared.health.component(part));
        loop {
            let mut outcome = self.follow().await;
            if let Ok(is_leader) = outcome {
                [store, lease].iter().for_each(|part| part.report("leader", None::<Error>));
                if is_leader {
                    outcome = self.lead(&tasks).await.map(|()| false);
                }
            }
            match outcome {
                Err(error @ Error::Unreadable(_)) => return shared.supervisor.give_up(error.to_string()),
                Err(Error::Conflict) => {
                    tracing::info!("a commit was refused, so the lease and the queue are read again")
                }
                Err(error @ Error::Store(_)) => store.report("leader", Some(error)),
                Err(error) => lease.report("leader", Some(error)),
                Ok(_) => {}
            }
            tokio::time::sleep(FOLLOW_EVERY).await;
        }
    }

    /// Catches up with the store, and takes the lease if it is free. Returns whether it did.
    async fn follow(&mut self) -> Result<bool, Error> {
        let shared = &self.writer.shared;
        let of_lease = |field| (keys::LEASE, field);
        let wanted = [(keys::SHOP, keys::HEAD), of_lease(keys::HOLDER), of_lease(keys::BEAT), of_lease(keys::SETUP)];
        let [head, holder, beat, setup] = <[_; 4]>::try_from(shared.store().fields(&wanted).await?).unwrap_or_default();
        let head = decode_some(head)?.unwrap_or_default();
        loss::notice(shared, &head).await?;
        follower::catch_up(self.writer, head).await?;
        let lease = (holder.clone(), beat);
        let has_live_leader = holder.is_some() && *self.first_beat.get_or_insert_with(|| lease.clone()) != lease;
        // A product file may have been edited since the last start, so someone must have read it since.
        let is_current = has_live_leader || shared.deps.shop.reconcile_every().is_some();
        if shared.world().head.listed_at.is_some() && is_current {
            shared.is_ready.store(true, Ordering::Release);
        }
        let is_taken = holder.as_ref().is_some_and(|holder| !holder.ends_with(self.name.as_bytes()));
        let leaders = decode_some(setup.filter(|_| is_taken && has_live_leader))?;
        let differences = leaders.and_then(|leaders| self.writer.setup.differences_from(&leaders));
        self.differs_since = differences.as_ref().map(|_| self.differs_since.unwrap_or_else(Instant::now));
        let lasts = self.differs_since.is_some_and(|since| since.elapsed() >= MAY_DIFFER_FOR);
        shared.health.component(Component::Lease).report("setup", differences.filter(|_| lasts));
        if is_taken {
            return Ok(false);
        }
        self.writer.take_lease(&self.name, holder).await.map(|()| true)
    }

    async fn lead(&self, tasks: &impl Fn() -> Vec<Task>) -> Result<(), Error> {
        let shared = &self.writer.shared;
        tracing::info!(epoch = shared.world().head.epoch, "this replica has the lease");
        // A pause that waits comes before any other decision.
        let outcome = match urgent::work_off(self.writer).await {
            Ok(()) => tasks::run(shared, tasks).await,
            Err(error) => Err(error),
        };
        self.writer.step_down().await;
        // A task may have been cut off between telling the Retriever of a commit and telling the Planner.
        self.writer.publish(shared.world(), &BTreeSet::new()).await?;
        outcome
    }
}
