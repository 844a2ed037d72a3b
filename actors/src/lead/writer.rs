//! A term as the shop's writer: its lease, and its commits.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::Utc;
use faden_bdi::id::ProductId;

use super::{BEAT, HEAD, HOLDER, follow};
use crate::store::journal::{self, ShopEntry};
use crate::store::record::encode;
use crate::store::{Bytes, EntryId, Guard, Transaction, Write, keys};
use crate::world::World;
use crate::{Agent, Error};

pub(super) struct Term {
    pub agent: Agent,
    /// The lease's value: its epoch and the replica's name.
    holder: String,
    /// Held from reading the world to publishing the next one.
    pen: tokio::sync::Mutex<()>,
    /// Held while promotions are started, ended or audited.
    pub promotions: tokio::sync::Mutex<()>,
}

/// The next world, and the writes that make it so.
pub(super) struct Change {
    pub world: World,
    pub touched: BTreeSet<ProductId>,
    /// The products that the search index may have to see again.
    pub relisted: BTreeSet<ProductId>,
    pub entry: Option<ShopEntry>,
    /// Besides those of the lease and the shop's version.
    pub guards: Vec<Guard>,
    pub writes: Vec<Write>,
}

/// A change as one transaction, which holds only on top of the world that the change began with.
pub(super) struct Sealed {
    pub world: Arc<World>,
    relisted: BTreeSet<ProductId>,
    transaction: Transaction,
}

impl Term {
    /// Takes the lease, if it is still as seen, in one commit with the journal's note of the new settings.
    pub async fn begin(agent: Agent, name: &str, seen: Option<Bytes>) -> Result<Self, Error> {
        let epoch = agent.world().head.epoch + 1;
        let term =
            Self { agent, holder: format!("{epoch} {name}"), pen: Default::default(), promotions: Default::default() };
        let mut change = term.blank();
        change.world.head.epoch = epoch;
        change.entry = Some(ShopEntry::Lead { epoch, policy: Box::new(term.agent.policy().clone()) });
        change.writes = vec![Write::set(keys::LEASE, HOLDER, term.holder.as_str()), term.lease_time()];
        term.store(change.sealed(seen.as_deref())).await?;
        Ok(term)
    }

    fn lease_time(&self) -> Write {
        Write::expire(keys::LEASE, self.agent.parts.tuning.lease)
    }

    /// Makes writes that change no belief, as long as the lease holds.
    pub async fn write(&self, writes: Vec<Write>) -> Result<(), Error> {
        let guards = vec![Guard::holds(keys::LEASE, HOLDER, Some(self.holder.as_bytes()))];
        let outcome = self.agent.store().commit(Transaction { guards, writes }).await?;
        if outcome.is_done() { Ok(()) } else { Err(Error::Conflict) }
    }

    pub async fn renew(&self) -> Result<(), Error> {
        // The expiry comes first: a full Redis takes that, and then lets the rest of the script through.
        self.write(vec![self.lease_time(), Write::Increment { key: keys::LEASE.into(), field: BEAT.into(), by: 1 }])
            .await
    }

    pub async fn keep_lease(self: Arc<Self>) -> Result<(), Error> {
        loop {
            tokio::time::sleep(self.agent.parts.tuning.lease / 8).await;
            self.renew().await?;
        }
    }

    pub async fn resign(&self) -> Result<(), Error> {
        match self.write(vec![Write::Delete { key: keys::LEASE.into() }]).await {
            Err(Error::Conflict) => Ok(()),
            other => other,
        }
    }

    pub fn blank(&self) -> Change {
        Change::of(&self.agent.world())
    }

    pub async fn take_pen(&self) -> tokio::sync::MutexGuard<'_, ()> {
        self.pen.lock().await
    }

    /// Commits a change that no percept has caused.
    pub async fn amend(&self, amend: impl FnOnce(&mut Change)) -> Result<(), Error> {
        let _pen = self.take_pen().await;
        let mut change = self.blank();
        amend(&mut change);
        self.commit(change).await
    }

    /// The caller holds the pen.
    pub async fn commit(&self, change: Change) -> Result<(), Error> {
        self.store(self.seal(change)).await
    }

    pub fn seal(&self, change: Change) -> Sealed {
        change.sealed(Some(self.holder.as_bytes()))
    }

    pub async fn store(&self, Sealed { world, relisted, transaction }: Sealed) -> Result<(), Error> {
        if !self.agent.store().commit(transaction).await?.is_done() {
            return Err(Error::Conflict);
        }
        follow::publish(&self.agent, world, &relisted).await;
        Ok(())
    }
}

impl Change {
    pub fn of(world: &World) -> Self {
        let (touched, relisted, entry, guards, writes) = Default::default();
        Self { world: world.clone(), touched, relisted, entry, guards, writes }
    }

    fn sealed(self, holder: Option<&[u8]>) -> Sealed {
        let Change { mut world, touched, relisted, entry, mut guards, mut writes } = self;
        let head = &mut world.head;
        let version = (head.version > 0).then(|| head.version.to_string());
        guards.push(Guard::holds(keys::LEASE, HOLDER, holder));
        guards.push(Guard::holds(keys::SHOP, keys::VERSION, version.as_deref().map(str::as_bytes)));
        head.pauses += u64::from(head.is_paused != world.beliefs.is_paused());
        (head.version, head.is_paused) = (head.version + 1, world.beliefs.is_paused());
        if let Some(entry) = entry {
            head.journal = EntryId::at(Utc::now()).max(head.journal.next());
            let fields = vec![(journal::TOUCHED, encode(&touched)), entry.as_field()];
            // It is the one write that can be refused for its content, and a script does not roll back.
            writes.insert(0, Write::Append { log: keys::JOURNAL.into(), id: Some(head.journal), fields, keep: None });
        }
        let fields = vec![(keys::VERSION.into(), head.version.to_string().into()), (HEAD.into(), encode(head))];
        writes.push(Write::Set { key: keys::SHOP.into(), fields });
        Sealed { world: Arc::new(world), relisted, transaction: Transaction { guards, writes } }
    }
}
