//! What is kept of a customer between visits.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::id::CustomerId;
use faden_bdi::percept::{Percept, SessionNews};
use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};

use super::draft::until_unopposed;
use super::news::is_new;
use crate::retriever::Remember;
use crate::store::journal::{self, CustomerEntry};
use crate::store::record::{decode_some, encode};
use crate::store::{Bytes, Guard, Transaction, Write, keys};
use crate::{Agent, Error, random_hex};

const JOURNAL_ENTRIES: usize = 1000;
const CHECKPOINT_EVERY: u64 = 50;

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
    /// How many entries the journal has been given.
    pub entries: u64,
}

/// The customer, who is empty if unknown, and the version as stored.
pub(crate) async fn load(agent: &Agent, id: &CustomerId) -> Result<(Customer, Option<Bytes>), Error> {
    let key = keys::customer(id);
    let mut found = agent.store().fields(&[(&key, keys::RECORD), (&key, keys::VERSION)]).await?.into_iter();
    Ok((decode_some(found.next().flatten())?.unwrap_or_default(), found.next().flatten()))
}

/// Replaces the record whatever its version, and makes every commit that read the old one fail.
pub(crate) fn write(agent: &Agent, id: &CustomerId, customer: &Customer) -> [Write; 2] {
    let key = keys::customer(id);
    let fields = vec![(keys::VERSION.into(), random_hex(8).into()), (keys::RECORD.into(), encode(customer))];
    [Write::Set { key: key.clone(), fields }, Write::Expire { key, after: agent.parts.tuning.retention.customers }]
}

pub(super) async fn notice(
    agent: &Agent,
    id: &CustomerId,
    percept: &Arc<Percept<SessionNews>>,
    marker: Option<&str>,
) -> Result<(), Error> {
    until_unopposed(|| async {
        let ((mut customer, version), now) = (load(agent, id).await?, Utc::now());
        let erased_at = customer.erased_at.max(customer.notes_erased_at.filter(|_| is_note(percept)));
        if erased_at.is_some_and(|erased_at| percept.observed_at <= erased_at) || !is_new(&mut customer.seen, marker) {
            return Ok(());
        }
        let checkpoint = customer.entries.is_multiple_of(CHECKPOINT_EVERY).then(|| customer.beliefs.clone());
        let job = Remember { beliefs: customer.beliefs, percept: percept.clone(), now };
        let (verdict, beliefs) = agent.retriever.ask(job).await?;
        (customer.beliefs, customer.entries) = (beliefs, customer.entries + 1);
        let entry = CustomerEntry { checkpoint, now, percept: Percept::clone(percept), verdict };
        commit(agent, id, &customer, version, vec![append(id, &entry)]).await?;
        agent.tally.lock().count("customer", verdict);
        Ok(())
    })
    .await
}

/// Takes the notes of all visits out of the record and its journal.
pub(crate) async fn forget_notes(agent: &Agent, id: &CustomerId) -> Result<(), Error> {
    until_unopposed(|| async {
        let (mut customer, version) = load(agent, id).await?;
        (customer.beliefs, customer.notes_erased_at) = (customer.beliefs.without_last_visit().into(), Some(Utc::now()));
        let (mut writes, mut checkpoint) = (vec![Write::Delete { key: keys::customer_journal(id) }], None);
        for entry in journal_of(agent, id).await? {
            checkpoint = entry.checkpoint.as_ref().map(|beliefs| beliefs.without_last_visit().into()).or(checkpoint);
            if !is_note(&entry.percept) {
                writes.push(append(id, &CustomerEntry { checkpoint: checkpoint.take(), ..entry }));
            }
        }
        // The next entry brings a checkpoint, in case the latest one went with a note.
        customer.entries = 0;
        commit(agent, id, &customer, version, writes).await
    })
    .await
}

/// The oldest first.
pub(crate) async fn journal_of(agent: &Agent, id: &CustomerId) -> Result<Vec<CustomerEntry>, Error> {
    let entries = journal::whole(agent.store().as_ref(), &keys::customer_journal(id)).await?;
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

fn is_note(percept: &Percept<SessionNews>) -> bool {
    matches!(percept.content, SessionNews::Summarized { .. })
}

fn append(id: &CustomerId, entry: &CustomerEntry) -> Write {
    let fields = vec![(journal::RECORD, encode(entry))];
    Write::Append { log: keys::customer_journal(id), id: None, fields, keep: Some(JOURNAL_ENTRIES) }
}

async fn commit(
    agent: &Agent,
    id: &CustomerId,
    customer: &Customer,
    version: Option<Bytes>,
    mut writes: Vec<Write>,
) -> Result<(), Error> {
    writes.extend(write(agent, id, customer));
    writes.push(Write::expire(&keys::customer_journal(id), agent.parts.tuning.retention.customers));
    let guards = vec![Guard::holds(&keys::customer(id), keys::VERSION, version.as_deref())];
    let outcome = agent.store().commit(Transaction { guards, writes }).await?;
    if outcome.is_done() { Ok(()) } else { Err(Error::Conflict) }
}
