//! What is kept of a customer between visits.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::id::{CustomerId, SessionId};
use faden_bdi::percept::{Percept, SessionEvent};
use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};

use super::retry_on_conflict;
use crate::ports::store::{Bytes, Guard, Take, Transaction, Write};
use crate::shared::Shared;
use crate::store::journal::{self, CustomerEntry};
use crate::store::keys;
use crate::store::record::{decode_some, encode};
use crate::{Error, random_hex};

const JOURNAL_ENTRIES: usize = 1000;
pub(crate) const CHECKPOINT_EVERY: u64 = 50;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Customer {
    pub beliefs: Arc<CustomerBeliefs>,
    /// The markers of the latest queue events.
    pub seen: Vec<String>,
    /// What was observed before this time must not come back.
    pub erased_at: Option<Time>,
    /// The same for the notes of visits alone.
    pub notes_erased_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub views_erased_at: Option<Time>,
    /// How many entries the journal has been given.
    pub entries: u64,
}

/// The customer, who is empty if unknown, and the version as stored.
pub(crate) async fn load(shared: &Shared, id: &CustomerId) -> Result<(Customer, Option<Bytes>), Error> {
    let key = keys::customer(id);
    let mut found = shared.store().fields(&[(&key, keys::RECORD), (&key, keys::VERSION)]).await?.into_iter();
    Ok((decode_some(found.next().flatten())?.unwrap_or_default(), found.next().flatten()))
}

/// Replaces the record whatever its version, and makes every commit that read the old one fail.
pub(crate) fn write(shared: &Shared, id: &CustomerId, customer: &Customer) -> [Write; 2] {
    let key = keys::customer(id);
    let fields = vec![(keys::VERSION.into(), random_hex(8).into()), (keys::RECORD.into(), encode(customer))];
    [Write::Set { key: key.clone(), fields }, Write::Expire { key, after: shared.deps.tuning.retention.customers }]
}

/// Takes the notes of all visits out of the record and its journal.
pub(crate) async fn forget_notes(shared: &Shared, id: &CustomerId) -> Result<(), Error> {
    let note = |record: &mut Customer| record.notes_erased_at = Some(Utc::now());
    forget(shared, id, CustomerBeliefs::without_last_visit, is_note, note).await
}

/// Takes one kind of percept out of the journal, and what followed from it out of the beliefs.
pub(crate) async fn forget(
    shared: &Shared,
    id: &CustomerId,
    strip: fn(&CustomerBeliefs) -> CustomerBeliefs,
    is_meant: fn(&Percept<SessionEvent>) -> bool,
    note: fn(&mut Customer),
) -> Result<(), Error> {
    retry_on_conflict(|| async {
        let (mut customer, version) = load(shared, id).await?;
        customer.beliefs = strip(&customer.beliefs).into();
        note(&mut customer);
        let (mut writes, mut checkpoint) = (vec![Write::Delete { key: keys::customer_journal(id) }], None);
        for entry in journal_of(shared, id).await? {
            checkpoint = entry.checkpoint.as_ref().map(|beliefs| strip(beliefs).into()).or(checkpoint);
            if !is_meant(&entry.percept) {
                writes.push(append(id, &CustomerEntry { checkpoint: checkpoint.take(), ..entry }));
            }
        }
        // The next entry brings a checkpoint, in case the latest one has gone.
        customer.entries = 0;
        commit(shared, id, &customer, version, writes).await
    })
    .await
}

/// The oldest first.
pub(crate) async fn journal_of(shared: &Shared, id: &CustomerId) -> Result<Vec<CustomerEntry>, Error> {
    let entries = journal::whole(shared.store().as_ref(), &keys::customer_journal(id)).await?;
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

pub(crate) fn is_note(percept: &Percept<SessionEvent>) -> bool {
    matches!(percept.content, SessionEvent::Summarized { .. })
}

pub(crate) fn append(id: &CustomerId, entry: &CustomerEntry) -> Write {
    let fields = vec![(journal::RECORD, encode(entry))];
    Write::Append { log: keys::customer_journal(id), id: None, fields, keep: Some(JOURNAL_ENTRIES) }
}

pub(crate) async fn commit(
    shared: &Shared,
    id: &CustomerId,
    customer: &Customer,
    version: Option<Bytes>,
    mut writes: Vec<Write>,
) -> Result<(), Error> {
    writes.extend(write(shared, id, customer));
    writes.push(Write::expire(&keys::customer_journal(id), shared.deps.tuning.retention.customers));
    let guards = vec![Guard::holds(&keys::customer(id), keys::VERSION, version.as_deref())];
    let outcome = shared.store().commit(Transaction { guards, writes }).await?;
    if outcome.is_done() { Ok(()) } else { Err(Error::Conflict) }
}

/// The latest first.
pub(crate) async fn sessions_of(shared: &Shared, id: &CustomerId, limit: usize) -> Result<Vec<SessionId>, Error> {
    let marks = shared.store().marks(&keys::customer_sessions(id), 0..=i64::MAX, Take::Last(limit)).await?;
    Ok(marks.into_iter().map(|(id, _)| String::from_utf8_lossy(&id).as_ref().into()).collect())
}
