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

const JOURNAL_ENTRIES: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Customer {
    pub beliefs: Arc<CustomerBeliefs>,
    /// The markers of the latest queue events.
    pub seen: Vec<String>,
    /// What was observed before this time must not come back.
    pub erased_at: Option<Time>,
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
        if customer.erased_at.is_some_and(|erased_at| percept.observed_at <= erased_at)
            || !is_new(&mut customer.seen, marker)
        {
            return Ok(());
        }
        let job = Remember { beliefs: customer.beliefs, percept: percept.clone(), now };
        let (verdict, beliefs) = agent.retriever.ask(job).await?;
        customer.beliefs = beliefs;
        let (log, entry) =
            (keys::customer_journal(id), CustomerEntry { now, percept: Percept::clone(percept), verdict });
        let mut writes = Vec::from(write(agent, id, &customer));
        let fields = vec![(journal::RECORD, encode(&entry))];
        writes.push(Write::Append { log: log.clone(), id: None, fields, keep: Some(JOURNAL_ENTRIES) });
        writes.push(Write::Expire { key: log, after: agent.parts.tuning.retention.customers });
        let guards = vec![Guard::holds(&keys::customer(id), keys::VERSION, version.as_deref())];
        if !agent.store().commit(Transaction { guards, writes }).await?.is_done() {
            return Err(Error::Conflict);
        }
        agent.tally.lock().count("customer", verdict);
        Ok(())
    })
    .await
}
