//! The journals. A step holds all that it read, so running it again needs nothing else.

use std::borrow::Cow;
use std::sync::Arc;

use faden_bdi::belief::Verdict;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::product::Product;
use faden_bdi::belief::response::Response;
use faden_bdi::belief::shop::Revision;
use faden_bdi::id::{ProductId, SessionId};
use faden_bdi::offer::OfferSnapshot;
use faden_bdi::percept::{Percept, SessionEvent, ShopEvent};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::session;
use faden_bdi::reconsider::strategy::{self, ProductIntentions};
use faden_bdi::step::session::SessionState;
use faden_bdi::time::Time;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::record::{decode, encode};
use super::{keys, offered};
use crate::Error;
use crate::answer::{Answer, Exchange};
use crate::ports::store::{Bytes, Entry, EntryId, Store, Take};

/// The field of a log entry that holds its record.
pub const RECORD: &str = "record";
/// Stands for `RECORD` in a large entry of the shop's journal: the same bytes, compressed with Zstandard.
const ZSTD: &str = "zstd";
/// Formats 1 and 2 have an LZ4 block behind its length instead, which is twice as large.
const LZ4: &str = "packed";
const ZSTD_LEVEL: i32 = 1;
/// A smaller entry would gain little, and stays readable with `redis-cli`.
const PACK_FROM_BYTES: usize = 16 << 10;
const SESSION_ENTRIES_A_READ: usize = 16;
/// The field of a shop entry that tells other replicas which products to load again.
pub const TOUCHED: &str = "touched";

/// What one commit of the shop's writer added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShopEntry {
    Steps(Vec<ShopStep>),
    /// A replica has taken the lease, and decides under these settings from here on.
    #[serde(rename = "lead")]
    NewLeader {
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
            record => (ZSTD, zstd::bulk::compress(&record, ZSTD_LEVEL).expect("any bytes can be compressed")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShopStep {
    pub number: u64,
    pub now: Time,
    /// The `id` of the CloudEvent, unless it changed neither a value nor an intention.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "event")]
    pub event_id: Option<String>,
    pub percept: Percept<ShopEvent>,
    /// Unchanged figures are not journaled. These were reported before this step, and are newer than its percept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<Percept<ShopEvent>>,
    /// A step that was rejected as a duplicate reached neither τ nor ρ.
    pub revision: Revision,
    pub decision: strategy::Decision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SnapshotPart {
    pub part: usize,
    pub parts: usize,
    pub is_paused: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<Box<Response>>,
    pub products: Vec<Arc<Product>>,
    #[serde(rename = "stances")]
    pub by_product: Vec<(ProductId, ProductIntentions)>,
    /// In the last part, since trimming takes the `NewLeader` entry away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<Box<Policy>>,
}

/// What one commit of a session added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionEntry {
    /// The state before these steps. The first entry has it, and then one in every few.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<SessionState>,
    #[serde(serialize_with = "write_steps", deserialize_with = "read_steps")]
    pub steps: Vec<SessionStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    /// The id of the message that `answer` is to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// A message that made an actor fail again and again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quarantined: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionStep {
    pub now: Time,
    pub percept: Arc<Percept<SessionEvent>>,
    pub verdict: Verdict,
    #[serde(rename = "shelf")]
    pub offers: Arc<OfferSnapshot>,
    pub decision: session::Decision,
}

/// τ's verdict on a percept about a customer. No intention depends on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CustomerEntry {
    /// The beliefs before this percept. The first entry has them, and then one in every few.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<Arc<CustomerBeliefs>>,
    pub now: Time,
    pub percept: Percept<SessionEvent>,
    pub verdict: Verdict,
}

/// Entries of the shop's journal from `from` on.
pub async fn of_shop(store: &dyn Store, from: EntryId, take: Take) -> Result<Vec<(EntryId, ShopEntry)>, Error> {
    records(store.entries(keys::JOURNAL, from..=EntryId::MAX, take).await?)
}

/// All that is kept of a session's journal, which is bounded, but for the variants of wide products.
pub async fn of_session(store: &dyn Store, session: &SessionId) -> Result<Vec<(EntryId, SessionEntry)>, Error> {
    let (log, mut all) = (keys::session_journal(session), Vec::<(EntryId, SessionEntry)>::new());
    loop {
        let from = all.last().map_or(EntryId::MIN, |(id, _)| id.next());
        let entries = store.entries(&log, from..=EntryId::MAX, Take::First(SESSION_ENTRIES_A_READ)).await?;
        for entry in &entries {
            let mut record = decode(&record_of(entry)?)?;
            offered::drop_variants(&mut record);
            all.push((entry.id, record));
        }
        if entries.len() < SESSION_ENTRIES_A_READ {
            return Ok(all);
        }
    }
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
    let of_zstd = || Some(zstd::decode_all(entry.field(ZSTD)?).ok()?.into());
    let of_lz4 = || Some(lz4_flex::decompress_size_prepended(entry.field(LZ4)?).ok()?.into());
    let damaged = || Error::Unreadable(format!("the journal entry {} is damaged", entry.id));
    entry.field(RECORD).map(Cow::from).or_else(of_zstd).or_else(of_lz4).ok_or_else(damaged)
}

/// A session's step as it is stored. The offers are most of it, so they are left out where they repeat.
#[derive(Serialize, Deserialize)]
struct StoredStep<'a> {
    now: Time,
    percept: Arc<Percept<SessionEvent>>,
    verdict: Verdict,
    #[serde(rename = "shelf", skip_serializing_if = "Option::is_none")]
    offers: Option<Arc<OfferSnapshot>>,
    decision: Cow<'a, session::Decision>,
}

fn write_steps<S: Serializer>(steps: &[SessionStep], serializer: S) -> Result<S::Ok, S::Error> {
    let mut latest = None;
    serializer.collect_seq(steps.iter().map(|SessionStep { now, percept, verdict, offers, decision }| {
        let offers = (latest.replace(offers) != Some(offers)).then(|| offers.clone());
        StoredStep { now: *now, percept: percept.clone(), verdict: *verdict, offers, decision: Cow::Borrowed(decision) }
    }))
}

fn read_steps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SessionStep>, D::Error> {
    let mut latest = None;
    let complete = |StoredStep { now, percept, verdict, offers, decision }| {
        latest = offers.or(latest.take());
        let offers = latest.clone().ok_or_else(|| D::Error::missing_field("shelf"))?;
        Ok(SessionStep { now, percept, verdict, offers, decision: decision.into_owned() })
    };
    Vec::deserialize(deserializer)?.into_iter().map(complete).collect()
}

/// The conversation in a session's journal.
pub fn transcript(journal: impl IntoIterator<Item = SessionEntry>) -> Vec<Exchange> {
    let (mut exchanges, mut heard) = (Vec::new(), None);
    for entry in journal {
        for step in &entry.steps {
            if let SessionEvent::Message { text, .. } = &step.percept.content {
                heard = Some(text.clone());
            }
        }
        exchanges
            .extend(entry.answer.and_then(|answer| Some(Exchange { id: entry.message, text: heard.take()?, answer })));
    }
    exchanges
}
