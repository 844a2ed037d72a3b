//! A term as the shop's writer: percepts go through the Retriever and the Planner, and into one commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::{Verdict, Why};
use faden_bdi::id::ProductId;
use faden_bdi::percept::{Percept, ShopNews};
use faden_bdi::time::Time;
use itertools::izip;

use super::reader::Unread;
use super::{BEAT, HEAD, HOLDER, archive, follow};
use crate::planner::Deliberate;
use crate::queue::event::{Body, Event};
use crate::queue::{OWN, SHOP_SOURCE, dead_letters};
use crate::retriever::{Arrival, Revise};
use crate::store::journal::{self, ShopEntry, ShopStep};
use crate::store::record::encode;
use crate::store::{Bytes, Entry, EntryId, Guard, Transaction, Write, keys};
use crate::world::World;
use crate::{Agent, Error, random_hex};

pub(super) const BATCH: usize = 500;

pub(super) struct Term {
    pub agent: Agent,
    /// The lease's value: its epoch and the replica's name.
    holder: String,
    /// Held from reading the world to publishing the next one.
    pen: tokio::sync::Mutex<()>,
    /// Held while promotions are started, ended or audited.
    pub promotions: tokio::sync::Mutex<()>,
}

/// What one queue entry, or one percept of faden's own, asks of the writer.
#[derive(Default)]
pub(super) struct Unit {
    pub entry: Option<Entry>,
    pub marker: Option<String>,
    pub arrivals: Vec<Arrival>,
    pub unread: Vec<Unread>,
    /// Why it goes to the dead letters.
    pub fault: Option<String>,
}

/// The next world, and the writes that make it so.
pub(super) struct Change {
    pub world: World,
    pub touched: BTreeSet<ProductId>,
    pub entry: Option<ShopEntry>,
    /// Besides those of the lease and the shop's version.
    guards: Vec<Guard>,
    pub writes: Vec<Write>,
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
        term.commit_as(seen.as_deref(), change).await?;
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
        let (touched, entry, guards, writes) = Default::default();
        Change { world: World::clone(&self.agent.world()), touched, entry, guards, writes }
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
        self.commit_as(Some(self.holder.as_bytes()), change).await
    }

    async fn commit_as(&self, holder: Option<&[u8]>, change: Change) -> Result<(), Error> {
        let Change { mut world, touched, entry, mut guards, mut writes } = change;
        let head = &mut world.head;
        let version = (head.version > 0).then(|| head.version.to_string());
        guards.push(Guard::holds(keys::LEASE, HOLDER, holder));
        guards.push(Guard::holds(keys::SHOP, keys::VERSION, version.as_deref().map(str::as_bytes)));
        head.pauses += u64::from(head.is_paused != world.beliefs.is_paused());
        (head.version, head.is_paused) = (head.version + 1, world.beliefs.is_paused());
        if let Some(entry) = entry {
            head.journal = EntryId::at(Utc::now()).max(head.journal.next());
            let fields = vec![(journal::TOUCHED, encode(&touched)), (journal::RECORD, encode(&entry))];
            // It is the one write that can be refused for its content, and a script does not roll back.
            writes.insert(0, Write::Append { log: keys::JOURNAL.into(), id: Some(head.journal), fields, keep: None });
        }
        let fields = vec![(keys::VERSION.into(), head.version.to_string().into()), (HEAD.into(), encode(head))];
        writes.push(Write::Set { key: keys::SHOP.into(), fields });
        if !self.agent.store().commit(Transaction { guards, writes }).await?.is_done() {
            return Err(Error::Conflict);
        }
        follow::publish(&self.agent, world, &touched).await;
        Ok(())
    }

    /// Takes in percepts of faden's own. Returns whether none of them was quarantined.
    pub async fn absorb(&self, percepts: Vec<Percept<ShopNews>>) -> Result<bool, Error> {
        let unit =
            |percept| Unit { arrivals: vec![Arrival { percept, event: None, is_duplicate: false }], ..Unit::default() };
        let (mut units, mut is_whole) = (percepts.into_iter().map(unit).peekable(), true);
        while units.peek().is_some() {
            let batch = units.by_ref().take(BATCH).collect();
            is_whole &= self.work_off(batch).await?;
        }
        Ok(is_whole)
    }

    /// All units share a commit, unless one breaks an actor: then each goes alone, to find which.
    pub async fn work_off(&self, units: Vec<Unit>) -> Result<bool, Error> {
        let _pen = self.take_pen().await;
        if units.len() > 1 {
            match self.try_units(&units, 1).await {
                Err(Error::Quarantined { .. }) => {}
                other => return other.map(|()| true),
            }
        }
        let mut is_whole = true;
        for unit in units {
            match self.try_units(std::slice::from_ref(&unit), 3).await {
                Err(cause @ Error::Quarantined { .. }) => {
                    is_whole = false;
                    self.try_units(&[unit.quarantined(&cause)], 3).await?;
                }
                other => other?,
            }
        }
        Ok(is_whole)
    }

    async fn try_units(&self, units: &[Unit], attempts: u32) -> Result<(), Error> {
        let (mut change, now) = (self.blank(), Utc::now());
        let arrivals: Vec<_> = units.iter().flat_map(|unit| unit.arrivals.iter().cloned()).collect();
        let steps =
            if arrivals.is_empty() { Vec::new() } else { self.think(arrivals, attempts, now, &mut change).await? };
        let rereads = steps.iter().filter_map(|step| reread_after(step, &change.world));
        let unread: Vec<_> = units.iter().flat_map(|unit| unit.unread.iter().cloned()).chain(rereads).collect();
        Unread::ask(unread, &mut change);
        settle_entries(units, now, &mut change);
        if steps.is_empty() && change.writes.is_empty() {
            return Ok(());
        }
        let counted: Vec<_> = steps.iter().map(|step| (step.revision.verdict, step.decision.weighed)).collect();
        change.entry = (!steps.is_empty()).then_some(ShopEntry::Steps(steps));
        self.commit(change).await?;
        let mut tally = self.agent.tally.lock();
        for (verdict, weighed) in counted {
            tally.count("shop", verdict);
            *(if weighed { &mut tally.weighed } else { &mut tally.not_weighed }) += 1;
        }
        Ok(())
    }

    async fn think(
        &self,
        arrivals: Vec<Arrival>,
        attempts: u32,
        now: Time,
        change: &mut Change,
    ) -> Result<Vec<ShopStep>, Error> {
        let (agent, world, arrivals) = (&self.agent, self.agent.world(), Arc::new(arrivals));
        let job = Revise { world: world.clone(), arrivals: arrivals.clone(), now };
        let revised = Arc::new(agent.retriever.ask_up_to(attempts, job).await?);
        let job = Deliberate { world: world.clone(), arrivals: arrivals.clone(), revised: revised.clone(), now };
        let deliberated = agent.planner.ask_up_to(attempts, job).await?;
        let mut archive = archive::Archive::new(agent.parts.tuning.retention.journal);
        let (mut steps, mut before) = (Vec::with_capacity(arrivals.len()), &world.beliefs);
        for (arrival, revised, decision) in izip!(Arc::unwrap_or_clone(arrivals), revised.iter(), deliberated.decisions)
        {
            if let Some(decision) = decision {
                change.world.head.steps += 1;
                let (number, revision) = (change.world.head.steps, revised.revision.clone());
                let step = ShopStep { number, now, event: arrival.event, percept: arrival.percept, revision, decision };
                archive.add(&step, before, &revised.beliefs);
                steps.push(step);
            }
            before = &revised.beliefs;
        }
        (change.world.beliefs, change.world.strategy) = (before.clone(), deliberated.strategy);
        archive.close(change);
        Ok(steps)
    }
}

/// A feed has told of something that only the connected shop can confirm.
fn reread_after(step: &ShopStep, world: &World) -> Option<Unread> {
    let is_foreign_sale =
        matches!(step.percept.content, ShopNews::Sold { .. }) && step.percept.source.as_str() != SHOP_SOURCE;
    if step.revision.verdict != Verdict::Held(Why::ShopOutranks) && !is_foreign_sale {
        return None;
    }
    let product = world.beliefs.product(step.revision.product.as_ref()?.as_str())?;
    Some(Unread::Product(product.shop_id()?.to_owned()))
}

fn settle_entries(units: &[Unit], now: Time, change: &mut Change) {
    for (entry, cause) in units.iter().filter_map(|unit| unit.entry.as_ref().zip(unit.fault.as_ref())) {
        // An event that was erased after it was read must not come back as a dead letter.
        let is_queued = || Guard::HasEntry { log: keys::QUEUE.into(), id: entry.id };
        change.guards.extend((entry.id != EntryId::MIN).then(is_queued));
        change.writes.push(dead_letters::bury(entry, cause));
    }
    let markers = units.iter().filter_map(|unit| Some((unit.marker.clone()?.into(), now.timestamp_millis())));
    let members: Vec<_> = markers.collect();
    change.writes.extend((!members.is_empty()).then(|| Write::Mark { key: keys::SEEN.into(), members }));
    let ids: Vec<_> =
        units.iter().filter_map(|unit| Some(unit.entry.as_ref()?.id)).filter(|id| *id != EntryId::MIN).collect();
    if let Some(last) = ids.last() {
        change.world.head.queue = *last;
        change.writes.push(Write::Acknowledge { ids });
    }
}

impl Unit {
    /// It gets no duplicate marker, so that it can be retried.
    fn quarantined(self, cause: &Error) -> Self {
        let as_entry = |Arrival { percept, .. }| {
            let Percept { source, observed_at, content } = percept;
            let event = Event { source, id: random_hex(8), time: Some(observed_at), body: Body::Shop(content) };
            Entry { id: EntryId::MIN, fields: vec![(OWN.to_owned(), encode(&event))] }
        };
        let entry = self.entry.or(self.arrivals.into_iter().next().map(as_entry));
        Self { entry, fault: Some(cause.to_string()), ..Self::default() }
    }
}
