//! The journals. A step holds all that it read, so running it again needs nothing else.

use std::borrow::Cow;
use std::sync::Arc;

use faden_bdi::belief::Verdict;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::product::Product;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::belief::shop::Revision;
use faden_bdi::command::{Query, SessionCommand};
use faden_bdi::id::{ProductId, SessionId};
use faden_bdi::percept::{Findings, Percept, SessionNews, ShopNews};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::session::{self, Agenda};
use faden_bdi::reconsider::strategy::{self, Stance};
use faden_bdi::shelf::Shelf;
use faden_bdi::time::Time;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::record::{decode, encode};
use super::{Bytes, Entry, EntryId, Store, Take, keys};
use crate::Error;
use crate::session::Answer;

/// The field of a log entry that holds its record.
pub const RECORD: &str = "record";
/// Stands for `RECORD` in a large entry of the shop's journal: the same bytes, as an LZ4 block behind its length.
const PACKED: &str = "packed";
/// A smaller entry would gain little, and stays readable with `redis-cli`.
const PACK_FROM_BYTES: usize = 16 << 10;
/// The field of a shop entry that tells other replicas which products to load again.
pub const TOUCHED: &str = "touched";

/// What one commit of the shop's writer added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShopEntry {
    Steps(Vec<ShopStep>),
    /// A replica has taken the lease, and decides under these settings from here on.
    Lead {
        epoch: u64,
        policy: Box<Policy>,
    },
    /// The journal is only ever trimmed to the first part of a complete snapshot.
    Snapshot(SnapshotPart),
}

impl ShopEntry {
    pub(crate) fn as_field(&self) -> (&'static str, Bytes) {
        match encode(self) {
            record if record.len() < PACK_FROM_BYTES => (RECORD, record),
            record => (PACKED, lz4_flex::compress_prepend_size(&record)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShopStep {
    pub number: u64,
    #[serde(serialize_with = "faden_bdi::time::serialize")]
    pub now: Time,
    /// The `id` of the CloudEvent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    pub percept: Percept<ShopNews>,
    /// A step that was rejected as a duplicate reached neither τ nor ρ.
    pub revision: Revision,
    pub decision: strategy::Decision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SnapshotPart {
    pub part: usize,
    pub parts: usize,
    pub is_paused: bool,
    pub products: Vec<Arc<Product>>,
    pub stances: Vec<(ProductId, Stance)>,
    /// In the last part, since trimming takes the `Lead` entry away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<Box<Policy>>,
}

/// A session's beliefs and intentions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mind {
    pub beliefs: Arc<SessionBeliefs>,
    pub agenda: Arc<Agenda>,
}

/// What one commit of a session added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionEntry {
    /// The state before these steps. The first entry has it, and then one in every few.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<Mind>,
    #[serde(with = "super::session_steps")]
    pub steps: Vec<SessionStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    /// A message that made an actor fail again and again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quarantined: Option<String>,
}

impl SessionEntry {
    /// The searches that found nothing, or nothing that met every wish. An add-on that was not found is none of them.
    pub(crate) fn misses(&self) -> impl Iterator<Item = (Time, &Query, &Findings)> {
        self.steps.windows(2).filter_map(|pair| match (&pair[0].decision.command, &pair[1].percept.content) {
            (Some(SessionCommand::Search { query }), SessionNews::Found { findings })
                if findings.products.is_empty() || !findings.unmet.is_empty() =>
            {
                Some((pair[1].now, query.as_ref(), findings))
            }
            _ => None,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionStep {
    pub now: Time,
    pub percept: Arc<Percept<SessionNews>>,
    pub verdict: Verdict,
    pub shelf: Arc<Shelf>,
    pub decision: session::Decision,
}

/// τ's verdict on a percept about a customer. No intention depends on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CustomerEntry {
    /// The beliefs before this percept. The first entry has them, and then one in every few.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<Arc<CustomerBeliefs>>,
    pub now: Time,
    pub percept: Percept<SessionNews>,
    pub verdict: Verdict,
}

/// Entries of the shop's journal from `from` on.
pub async fn of_shop(store: &dyn Store, from: EntryId, take: Take) -> Result<Vec<(EntryId, ShopEntry)>, Error> {
    records(store.entries(keys::JOURNAL, from..=EntryId::MAX, take).await?)
}

/// All that is kept of a session's journal, which is bounded.
pub async fn of_session(store: &dyn Store, session: &SessionId) -> Result<Vec<(EntryId, SessionEntry)>, Error> {
    whole(store, &keys::session_journal(session)).await
}

pub(crate) async fn whole<T: DeserializeOwned>(store: &dyn Store, log: &str) -> Result<Vec<(EntryId, T)>, Error> {
    records(store.entries(log, EntryId::MIN..=EntryId::MAX, Take::First(usize::MAX)).await?)
}

/// The sessions with a journal, by the time of their latest activity.
pub async fn sessions(store: &dyn Store, take: Take) -> Result<Vec<(SessionId, Time)>, Error> {
    let marks = store.marks(keys::SESSIONS, 0..=i64::MAX, take).await?;
    let session =
        |(id, ms): (Vec<u8>, i64)| Some((String::from_utf8(id).ok()?.into(), Time::from_timestamp_millis(ms)?));
    Ok(marks.into_iter().filter_map(session).collect())
}

pub(crate) fn records<T: DeserializeOwned>(entries: Vec<Entry>) -> Result<Vec<(EntryId, T)>, Error> {
    entries.iter().map(|entry| Ok((entry.id, decode(&record_of(entry)?)?))).collect()
}

/// An entry's record, not yet decoded.
pub fn record_of(entry: &Entry) -> Result<Cow<'_, [u8]>, Error> {
    let unpacked = || Some(lz4_flex::decompress_size_prepended(entry.field(PACKED)?).ok()?.into());
    let damaged = || Error::Unreadable(format!("the journal entry {} is damaged", entry.id));
    entry.field(RECORD).map(Cow::from).or_else(unpacked).ok_or_else(damaged)
}
