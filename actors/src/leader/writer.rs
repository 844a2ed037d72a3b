//! The lease, and the commits that it allows.

use std::collections::BTreeSet;
use std::sync::Arc;

use faden_bdi::belief::{Verdict, Why};
use faden_bdi::id::ProductId;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::indexer::Indexer;
use super::setup::Setup;
use crate::Error;
use crate::messages::{Committed, Revise};
use crate::ports::store::{Bytes, Guard, Transaction, Write};
use crate::shared::Shared;
use crate::store::journal::ShopEntry;
use crate::store::keys;
use crate::store::record::encode;
use crate::store::shop_transaction::ShopTransaction;
use crate::supervision::Recipient;
use crate::world::World;

/// The only way to change the shop's beliefs and strategy. It refuses while this replica lacks the lease.
pub(crate) struct Writer {
    pub shared: Arc<Shared>,
    pub(super) revise: Recipient<Revise>,
    committed: Recipient<Committed>,
    pub(super) setup: Setup,
    indexer: Indexer,
    lease: Mutex<Option<Lease>>,
    /// Held from reading the world to publishing the next one.
    pub(super) write_lock: tokio::sync::Mutex<()>,
    /// Held while promotions are started, ended or audited.
    pub promotions: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
pub(super) struct Lease {
    /// Its value in the store: its epoch and the replica's name.
    holder: String,
    pub ended: CancellationToken,
}

impl Writer {
    pub fn new(shared: Arc<Shared>, revise: Recipient<Revise>, committed: Recipient<Committed>) -> Arc<Self> {
        let (indexer, lease, write_lock, promotions) = Default::default();
        Arc::new(Self {
            setup: Setup::of(&shared.deps),
            shared,
            revise,
            committed,
            indexer,
            lease,
            write_lock,
            promotions,
        })
    }

    pub fn is_leading(&self) -> bool {
        self.lease().is_ok()
    }

    pub(super) fn lease(&self) -> Result<Lease, Error> {
        self.lease.lock().clone().filter(|lease| !lease.ended.is_cancelled()).ok_or(Error::Conflict)
    }

    /// Takes the lease, if it is still as seen, in one commit with the journal's note of the new settings.
    pub(super) async fn take_lease(&self, replica: &str, seen: Option<Bytes>) -> Result<(), Error> {
        let mut change = self.begin();
        let epoch = change.world.head.epoch + 1;
        let holder = format!("{epoch} {replica}");
        change.world.head.epoch = epoch;
        change.entry = Some(ShopEntry::NewLeader { epoch, policy: Box::new(self.shared.deps.policy.clone()) });
        change.writes = vec![Write::set(keys::LEASE, keys::HOLDER, holder.as_str()), self.setup(), self.lease_time()];
        change.is_urgent = true;
        self.commit_as(seen.as_deref(), change).await?;
        *self.lease.lock() = Some(Lease { holder, ended: CancellationToken::new() });
        Ok(())
    }

    /// Stops all writing. The lease itself runs out, or is taken up again.
    pub(super) async fn step_down(&self) {
        self.lease.lock().as_ref().inspect(|lease| lease.ended.cancel());
        drop(self.write_lock.lock().await);
    }

    /// Hands the lease back, so that another replica need not wait for it.
    pub(super) async fn resign(&self) -> Result<(), Error> {
        self.step_down().await;
        let Some(lease) = self.lease.lock().take() else { return Ok(()) };
        match self.write_as(&lease, vec![Write::Delete { key: keys::LEASE.into() }]).await {
            Err(Error::Conflict) => Ok(()),
            other => other,
        }
    }

    fn lease_time(&self) -> Write {
        Write::expire(keys::LEASE, self.shared.deps.tuning.lease)
    }

    fn setup(&self) -> Write {
        Write::set(keys::LEASE, keys::SETUP, encode(&self.setup.now()))
    }

    pub async fn renew(&self) -> Result<(), Error> {
        let beat = Write::Increment { key: keys::LEASE.into(), field: keys::BEAT.into(), by: 1 };
        self.write(vec![Write::EvenIfFull, self.lease_time(), beat, self.setup()]).await
    }

    pub async fn keep_lease(self: Arc<Self>) -> Result<(), Error> {
        loop {
            tokio::time::sleep(self.shared.deps.tuning.lease / 8).await;
            self.renew().await?;
        }
    }

    /// Makes writes that change no belief, as long as the lease holds.
    pub async fn write(&self, writes: Vec<Write>) -> Result<(), Error> {
        self.write_as(&self.lease()?, writes).await
    }

    async fn write_as(&self, lease: &Lease, writes: Vec<Write>) -> Result<(), Error> {
        let guards = vec![Guard::holds(keys::LEASE, keys::HOLDER, Some(lease.holder.as_bytes()))];
        self.store(Transaction { guards, writes }).await
    }

    /// Commits a change that no percept has caused.
    pub async fn amend(&self, amend: impl FnOnce(&mut ShopTransaction)) -> Result<(), Error> {
        let _alone = self.write_lock.lock().await;
        let mut change = self.begin();
        amend(&mut change);
        self.commit(change).await
    }

    pub(super) fn begin(&self) -> ShopTransaction {
        ShopTransaction::on(&self.shared.world())
    }

    /// The caller has held `write_lock` since it began the transaction.
    pub(super) async fn commit(&self, change: ShopTransaction) -> Result<(), Error> {
        self.commit_as(Some(self.lease()?.holder.as_bytes()), change).await
    }

    async fn commit_as(&self, holder: Option<&[u8]>, mut change: ShopTransaction) -> Result<(), Error> {
        self.store(change.seal(holder)).await?;
        if let Some(ShopEntry::Steps(steps)) = &change.entry {
            let mut counters = self.shared.counters.lock();
            for step in steps {
                counters.count("shop", step.revision.verdict);
                *(if step.decision.weighed { &mut counters.weighed } else { &mut counters.not_weighed }) += 1;
            }
        }
        self.count_repeats(change.repeated.len());
        self.publish(Arc::new(change.world), &change.touched).await
    }

    fn count_repeats(&self, repeats: usize) {
        let mut counters = self.shared.counters.lock();
        (0..repeats).for_each(|_| counters.count("shop", Verdict::Unchanged(Why::SameValue)));
        counters.not_weighed += repeats as u64;
    }

    async fn store(&self, transaction: Transaction) -> Result<(), Error> {
        if self.shared.store().commit(transaction).await?.is_done() { Ok(()) } else { Err(Error::Conflict) }
    }

    /// Returns once the actors hold `world`, and a search finds what it lists.
    pub(super) async fn publish(&self, world: Arc<World>, touched: &BTreeSet<ProductId>) -> Result<(), Error> {
        self.indexer.note_changes(&self.shared.world().beliefs, &world.beliefs, touched);
        // The commit has landed, so this failure must not pass for a percept that is to be tried again.
        self.committed.ask(Committed(world.clone())).await.map_err(|error| Error::Failed(error.to_string()))?;
        self.indexer.update(&self.shared, &world).await;
        Ok(())
    }
}
