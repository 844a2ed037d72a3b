//! Percepts go through the Retriever and the Planner in batches, each into one commit.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::{Verdict, Why};
use faden_bdi::id::IntentionId;
use faden_bdi::percept::{MerchantDecision, Percept, ShopEvent};
use faden_bdi::time::Time;

use super::writer::Writer;
use crate::messages::{Arrival, Revise};
use crate::ports::store::{Entry, EntryId, Guard, Write};
use crate::queue::event::{Body, Event};
use crate::queue::{OWN, SHOP_SOURCE, dead_letters};
use crate::store::journal::{ShopEntry, ShopStep};
use crate::store::keys;
use crate::store::record::encode;
use crate::store::shop_transaction::ShopTransaction;
use crate::store::unread::Unread;
use crate::supervision::ATTEMPTS;
use crate::world::World;
use crate::{Error, random_hex};

/// Redis answers nobody else during a commit.
pub(crate) const BATCH: usize = 500;
/// A step on a whole product may start or end an intention for each of its variants.
const VARIANTS_A_BATCH: usize = 2500;

/// What one queue entry, or one percept of faden's own, asks of the writer.
#[derive(Default)]
pub(crate) struct Unit {
    pub entry: Option<Entry>,
    pub marker: Option<String>,
    pub arrivals: Vec<Arrival>,
    pub unread: Vec<Unread>,
    /// It is a webhook of the shop's.
    pub is_announcement: bool,
    /// They land with its duplicate marker, and so count once.
    pub counts: Vec<Write>,
    /// Why it goes to the dead letters.
    pub fault: Option<String>,
}

impl Writer {
    /// Takes in percepts of faden's own, from any thread. Returns whether none of them was quarantined.
    pub async fn submit(self: &Arc<Self>, percepts: Vec<Percept<ShopEvent>>) -> Result<bool, Error> {
        let unit = |percept| Unit {
            arrivals: vec![Arrival { percept, event_id: None, is_duplicate: false }],
            ..Unit::default()
        };
        let (writer, units) = (self.clone(), Vec::from_iter(percepts.into_iter().map(unit)));
        let work = self.lease()?.ended.run_until_cancelled_owned(async move { writer.work_off(&units).await });
        let outcome = self.shared.runtime.spawn(work).await.map_err(|panic| Error::Failed(panic.to_string()))?;
        outcome.ok_or(Error::Conflict)?
    }

    /// The merchant has switched off the promotions of these intentions in the shop.
    pub async fn submit_switched_off(self: &Arc<Self>, intentions: &[IntentionId]) -> Result<(), Error> {
        let (world, source) = (self.shared.world(), self.shared.deps.shop.source());
        let percepts = intentions.iter().filter_map(|id| {
            let (product, decision) = (world.strategy.holder_of(id)?.clone(), MerchantDecision::SwitchedOff);
            let event = ShopEvent::MerchantDecision { product, intention: id.clone(), decision, terms: None };
            Some(Percept::new(source.clone(), Utc::now(), event))
        });
        self.submit(percepts.collect()).await.map(drop)
    }

    /// Returns whether no unit was quarantined.
    pub async fn work_off(&self, units: &[Unit]) -> Result<bool, Error> {
        let (mut is_whole, mut rest) = (true, units);
        while !rest.is_empty() {
            let _alone = self.write_lock.lock().await;
            let batch;
            (batch, rest) = rest.split_at(batch_size(rest, &self.shared.world()));
            if batch.len() > 1 {
                match self.commit_batch(batch, 1).await {
                    // One of them breaks an actor, so each goes alone to find which.
                    Err(Error::Quarantined { .. }) => {}
                    other => {
                        other?;
                        continue;
                    }
                }
            }
            for unit in batch {
                match self.commit_batch(std::slice::from_ref(unit), ATTEMPTS).await {
                    Err(cause @ Error::Quarantined { .. }) => {
                        is_whole = false;
                        self.commit_batch(&[unit.quarantined(&cause)], ATTEMPTS).await?;
                    }
                    other => other?,
                }
            }
        }
        Ok(is_whole)
    }

    async fn commit_batch(&self, units: &[Unit], attempts: u32) -> Result<(), Error> {
        let (arrivals, now) = (Vec::from_iter(units.iter().flat_map(|unit| unit.arrivals.iter().cloned())), Utc::now());
        let mut change = match arrivals.is_empty() {
            true => self.begin(),
            false => self.revise.ask(Revise { arrivals: arrivals.into(), now, attempts }).await?,
        };
        let mut unread = Vec::from_iter(units.iter().flat_map(|unit| unit.unread.iter().cloned()));
        if let Some(ShopEntry::Steps(steps)) = &change.entry {
            unread.extend(steps.iter().filter_map(|step| reread_after(step, &change.world)));
        }
        Unread::ask(unread, &mut change);
        if units.iter().any(|unit| unit.is_announcement) {
            (change.world.head.announced_at, change.world.head.unannounced_at) = (Some(now), None);
        }
        settle_entries(units, now, &mut change);
        change.is_urgent = units.iter().all(|unit| unit.entry.is_none() && unit.arrivals.iter().all(stops_a_loss));
        if change.entry.is_none() && change.writes.is_empty() { Ok(()) } else { self.commit(change).await }
    }
}

/// How many of the first units go into one commit.
fn batch_size(units: &[Unit], world: &World) -> usize {
    let variants = |arrival: &Arrival| match &arrival.percept.content {
        ShopEvent::Listed { sheet, .. } => sheet.variants.len(),
        ShopEvent::Due { product } | ShopEvent::Delisted { product } => {
            world.beliefs.product(product.as_str()).map_or(0, |product| product.variants().len())
        }
        _ => 0,
    };
    let mut sum = 0;
    let fits = |unit: &&Unit| {
        sum += unit.arrivals.iter().map(variants).sum::<usize>();
        sum <= VARIANTS_A_BATCH
    };
    units.iter().take(BATCH).take_while(fits).count().max(1)
}

/// A promotion can be ended while the store is full.
fn stops_a_loss(arrival: &Arrival) -> bool {
    matches!(
        arrival.percept.content,
        ShopEvent::Pause { .. } | ShopEvent::MerchantDecision { .. } | ShopEvent::Done { .. }
    )
}

/// A feed has told of something that only the connected shop can confirm.
fn reread_after(step: &ShopStep, world: &World) -> Option<Unread> {
    let is_foreign_sale =
        matches!(step.percept.content, ShopEvent::Sold { .. }) && step.percept.source.as_str() != SHOP_SOURCE;
    if step.revision.verdict != Verdict::Held(Why::ShopOutranks) && !is_foreign_sale {
        return None;
    }
    let product = world.beliefs.product(step.revision.product.as_ref()?.as_str())?;
    Some(Unread::Product(product.shop_id()?.to_owned()))
}

fn settle_entries(units: &[Unit], now: Time, change: &mut ShopTransaction) {
    for (entry, cause) in units.iter().filter_map(|unit| unit.entry.as_ref().zip(unit.fault.as_ref())) {
        // An event that was erased after it was read must not come back as a dead letter.
        let is_queued = || Guard::HasEntry { log: keys::QUEUE.into(), id: entry.id };
        change.guards.extend((entry.id != EntryId::MIN).then(is_queued));
        change.writes.push(dead_letters::bury(entry, cause));
    }
    change.writes.extend(units.iter().flat_map(|unit| unit.counts.iter().cloned()));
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
