//! Percepts go through the Retriever and the Planner in batches, each into one commit.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::{Verdict, Why};
use faden_bdi::percept::{Percept, ShopNews};
use faden_bdi::time::Time;
use itertools::izip;

use super::archive::Archive;
use super::reader::Unread;
use super::writer::{Change, Sealed, Term};
use crate::planner::Deliberate;
use crate::queue::event::{Body, Event};
use crate::queue::{OWN, SHOP_SOURCE, dead_letters};
use crate::retriever::{Arrival, Revise, Revised};
use crate::store::journal::{ShopEntry, ShopStep};
use crate::store::record::encode;
use crate::store::{Entry, EntryId, Guard, Write, keys};
use crate::supervision::ATTEMPTS;
use crate::world::World;
use crate::{Error, random_hex};

/// Redis answers nobody else during a commit.
pub(super) const BATCH: usize = 500;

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

/// A batch that only lacks its commit.
struct Prepared {
    sealed: Sealed,
    /// For each step, τ's verdict and whether ρ weighed alternatives.
    counted: Vec<(Verdict, bool)>,
}

impl Term {
    /// Takes in percepts of faden's own. Returns whether none of them was quarantined.
    pub async fn absorb(&self, percepts: Vec<Percept<ShopNews>>) -> Result<bool, Error> {
        let unit =
            |percept| Unit { arrivals: vec![Arrival { percept, event: None, is_duplicate: false }], ..Unit::default() };
        let (mut units, mut is_whole) = (percepts.into_iter().map(unit).peekable(), true);
        while units.peek().is_some() {
            let batch: Vec<_> = units.by_ref().take(BATCH).collect();
            is_whole &= self.work_off(&batch).await?;
        }
        Ok(is_whole)
    }

    /// While Redis commits one batch, the actors work on the next. Returns whether no unit was quarantined.
    pub async fn work_off(&self, units: &[Unit]) -> Result<bool, Error> {
        let _pen = self.take_pen().await;
        if let [unit] = units {
            return self.work_off_alone(unit).await;
        }
        let (mut pending, mut is_whole) = (None::<Prepared>, true);
        for batch in units.chunks(BATCH) {
            let world = pending.as_ref().map_or_else(|| self.agent.world(), |pending| pending.sealed.world.clone());
            // The actors get their work first, so that they are busy while the commit is being sent.
            let (next, finished) = tokio::join!(self.prepare(&world, batch, 1), self.finish(pending.take()));
            finished?;
            match next {
                // One of them breaks an actor, so each goes alone to find which.
                Err(Error::Quarantined { .. }) => {
                    for unit in batch {
                        is_whole &= self.work_off_alone(unit).await?;
                    }
                }
                other => pending = other?,
            }
        }
        self.finish(pending).await.map(|()| is_whole)
    }

    async fn work_off_alone(&self, unit: &Unit) -> Result<bool, Error> {
        let world = self.agent.world();
        let (prepared, is_whole) = match self.prepare(&world, std::slice::from_ref(unit), ATTEMPTS).await {
            Err(cause @ Error::Quarantined { .. }) => {
                (self.prepare(&world, &[unit.quarantined(&cause)], ATTEMPTS).await?, false)
            }
            other => (other?, true),
        };
        self.finish(prepared).await.map(|()| is_whole)
    }

    /// `None` if nothing comes of the units.
    async fn prepare(&self, world: &Arc<World>, units: &[Unit], attempts: u32) -> Result<Option<Prepared>, Error> {
        let (mut change, now) = (Change::of(world), Utc::now());
        let arrivals: Vec<_> = units.iter().flat_map(|unit| unit.arrivals.iter().cloned()).collect();
        let steps = match arrivals.is_empty() {
            true => Vec::new(),
            false => self.think(world, arrivals, attempts, now, &mut change).await?,
        };
        let rereads = steps.iter().filter_map(|step| reread_after(step, &change.world));
        let unread: Vec<_> = units.iter().flat_map(|unit| unit.unread.iter().cloned()).chain(rereads).collect();
        Unread::ask(unread, &mut change);
        settle_entries(units, now, &mut change);
        if steps.is_empty() && change.writes.is_empty() {
            return Ok(None);
        }
        let counted = steps.iter().map(|step| (step.revision.verdict, step.decision.weighed)).collect();
        change.entry = (!steps.is_empty()).then_some(ShopEntry::Steps(steps));
        Ok(Some(Prepared { sealed: self.seal(change), counted }))
    }

    async fn finish(&self, prepared: Option<Prepared>) -> Result<(), Error> {
        let Some(Prepared { sealed, counted }) = prepared else { return Ok(()) };
        self.store(sealed).await?;
        let mut tally = self.agent.tally.lock();
        for (verdict, weighed) in counted {
            tally.count("shop", verdict);
            *(if weighed { &mut tally.weighed } else { &mut tally.not_weighed }) += 1;
        }
        Ok(())
    }

    async fn think(
        &self,
        world: &Arc<World>,
        arrivals: Vec<Arrival>,
        attempts: u32,
        now: Time,
        change: &mut Change,
    ) -> Result<Vec<ShopStep>, Error> {
        let (agent, arrivals) = (&self.agent, Arc::new(arrivals));
        let job = Revise { world: world.clone(), arrivals: arrivals.clone(), now };
        let Revised { revisions, beliefs } = agent.retriever.ask_up_to(attempts, job).await?;
        let job = Deliberate { world: world.clone(), arrivals: arrivals.clone(), revisions: revisions.clone(), now };
        let deliberated = agent.planner.ask_up_to(attempts, job).await?;
        let mut archive = Archive::new(agent.parts.tuning.retention.journal);
        let mut steps = Vec::with_capacity(arrivals.len());
        let (arrivals, revisions) = (Arc::unwrap_or_clone(arrivals), Arc::unwrap_or_clone(revisions));
        for (arrival, (revision, trace), decision) in izip!(arrivals, revisions, deliberated.decisions) {
            let Some(decision) = decision else { continue };
            change.world.head.steps += 1;
            let number = change.world.head.steps;
            let step = ShopStep { number, now, event: arrival.event, percept: arrival.percept, revision, decision };
            archive.add(&step, &trace);
            steps.push(step);
        }
        (change.world.beliefs, change.world.strategy) = (beliefs, deliberated.strategy);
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
    if let Some(last) = units.iter().filter_map(|unit| Some(unit.entry.as_ref()?.id)).rfind(|id| *id != EntryId::MIN) {
        change.world.head.queue = last;
        change.writes.push(Write::TrimBefore { log: keys::QUEUE.into(), id: last.next() });
    }
}

impl Unit {
    /// It gets no duplicate marker, so that it can be retried.
    fn quarantined(&self, cause: &Error) -> Self {
        let as_entry = |Arrival { percept, .. }| {
            let Percept { source, observed_at, content } = percept;
            let event = Event { source, id: random_hex(8), time: Some(observed_at), body: Body::Shop(content) };
            Entry { id: EntryId::MIN, fields: vec![(OWN.to_owned(), encode(&event))] }
        };
        let entry = self.entry.clone().or_else(|| self.arrivals.first().cloned().map(as_entry));
        Self { entry, fault: Some(cause.to_string()), ..Self::default() }
    }
}
