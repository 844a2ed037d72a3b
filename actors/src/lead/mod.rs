//! The shop's beliefs and strategy have one writer: the replica that holds the lease. The others follow.
//!
//! Any error ends a term, because after a failed commit nobody knows whether it landed. The next term starts
//! from what the store holds.

mod archive;
mod batches;
mod consume;
mod follow;
mod outbox;
mod reader;
mod upkeep;
mod writer;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::task::JoinSet;

use self::writer::Term;
use crate::store::record::decode_some;
use crate::store::{Bytes, keys};
use crate::{Agent, Error, random_hex};

/// The fields of the lease.
pub(crate) const HOLDER: &str = "holder";
const BEAT: &str = "beat";
/// The field of the shop's hash.
const HEAD: &str = "head";

const FOLLOW_EVERY: Duration = Duration::from_millis(100);

pub(crate) async fn run(agent: Agent) {
    let mut replica = Replica { agent: agent.clone(), name: random_hex(8), first_beat: None, term: None };
    agent.stopping.run_until_cancelled(replica.serve()).await;
    agent.is_leading.store(false, Ordering::Release);
    if let Some(term) = replica.term
        && let Err(error) = term.resign().await
    {
        tracing::warn!(%error, "the lease is left to run out");
    }
}

struct Replica {
    agent: Agent,
    name: String,
    /// The lease as first seen. Once it differs, its holder is alive.
    first_beat: Option<(Option<Bytes>, Option<Bytes>)>,
    term: Option<Arc<Term>>,
}

impl Replica {
    async fn serve(&mut self) {
        loop {
            let outcome = self.follow_or_lead().await;
            self.agent.is_leading.store(false, Ordering::Release);
            match outcome {
                Err(error @ Error::Unreadable(_)) => return self.agent.supervisor.give_up(error.to_string()),
                Err(Error::Conflict) => {
                    tracing::info!("a commit was refused, so the lease and the queue are read again")
                }
                Err(error) => self.agent.report("store", Some(error.to_string())),
                Ok(()) => {}
            }
            tokio::time::sleep(FOLLOW_EVERY).await;
        }
    }

    async fn follow_or_lead(&mut self) -> Result<(), Error> {
        let agent = &self.agent;
        let wanted = [(keys::SHOP, HEAD), (keys::LEASE, HOLDER), (keys::LEASE, BEAT)];
        let [head, holder, beat] = <[_; 3]>::try_from(agent.store().fields(&wanted).await?).unwrap_or_default();
        follow::catch_up(agent, decode_some(head)?.unwrap_or_default()).await?;
        let lease = (holder.clone(), beat);
        let has_live_leader = holder.is_some() && *self.first_beat.get_or_insert_with(|| lease.clone()) != lease;
        // A product file may have been edited since the last start, so someone must have read it since.
        let is_current = has_live_leader || agent.parts.shop.reconcile_every().is_some();
        if agent.world().head.listed_at.is_some() && is_current {
            agent.is_ready.store(true, Ordering::Release);
        }
        if holder.as_ref().is_some_and(|holder| !holder.ends_with(self.name.as_bytes())) {
            agent.report("store", None);
            return Ok(());
        }
        let term = Arc::new(Term::begin(agent.clone(), &self.name, holder).await?);
        agent.report("store", None);
        self.term = Some(term.clone());
        self.lead(term).await
    }

    async fn lead(&self, term: Arc<Term>) -> Result<(), Error> {
        self.agent.is_leading.store(true, Ordering::Release);
        tracing::info!(epoch = self.agent.world().head.epoch, "this replica has the lease");
        let mut duties = JoinSet::new();
        duties.spawn(term.clone().keep_lease());
        duties.spawn(reader::run(term.clone()));
        duties.spawn(consume::run(term.clone()));
        duties.spawn(outbox::run(term.clone()));
        duties.spawn(outbox::keep_auditing(term.clone()));
        duties.spawn(upkeep::mind_deadlines(term.clone()));
        duties.spawn(upkeep::mind_retention(term));
        let ended = duties.join_next().await;
        duties.shutdown().await;
        ended.unwrap_or(Ok(Ok(()))).unwrap_or_else(|panic| {
            self.agent.retriever.ledger.count_restart();
            self.agent.supervisor.count_restart();
            Err(Error::Failed(panic.to_string()))
        })
    }
}

/// Doubles from one second to one minute.
#[derive(Default)]
struct Backoff(Duration);

impl Backoff {
    fn next(&mut self) -> Duration {
        self.0 = (self.0 * 2).clamp(Duration::from_secs(1), Duration::from_secs(60));
        self.0
    }
}
