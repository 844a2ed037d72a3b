//! What the actors need from a store: hashes, timelines, logs, one queue and a guarded transaction.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use async_trait::async_trait;
use derive_more::Display;
use faden_bdi::time::Time;
use serde_with::{DeserializeFromStr, SerializeDisplay};

pub type Bytes = Vec<u8>;

#[async_trait]
pub trait Store: Send + Sync {
    /// The values of these `(key, field)` pairs, in one round trip.
    async fn fields(&self, wanted: &[(&str, &str)]) -> Result<Vec<Option<Bytes>>, StoreError>;

    /// One part of a hash and the cursor of the next. A scan starts and ends at 0, and may repeat a field.
    async fn scan(&self, key: &str, cursor: u64) -> Result<(Vec<(String, Bytes)>, u64), StoreError>;

    async fn are_marked(&self, key: &str, members: &[Bytes]) -> Result<Vec<bool>, StoreError>;

    /// Members of a timeline with their scores.
    async fn marks(&self, key: &str, scores: RangeInclusive<i64>, take: Take) -> Result<Vec<(Bytes, i64)>, StoreError>;

    async fn entries(&self, key: &str, ids: RangeInclusive<EntryId>, take: Take) -> Result<Vec<Entry>, StoreError>;

    async fn length(&self, log: &str) -> Result<usize, StoreError>;

    /// The oldest entries of the queue that have not been acknowledged, whoever received them before.
    /// Waits up to `patience` for one. It leaves none out, so `Write::TrimBefore` acknowledges them.
    async fn receive(&self, limit: usize, patience: Duration) -> Result<Vec<Entry>, StoreError>;

    /// Makes all writes if all guards hold, and none otherwise. After an error, either may have happened.
    async fn commit(&self, transaction: Transaction) -> Result<Outcome, StoreError>;

    /// Settings of the backend under which data can be lost, each with how to mend it.
    async fn risks(&self) -> Result<Vec<String>, StoreError>;

    /// Fails if new data would be refused. It writes nothing.
    async fn check_room(&self) -> Result<(), StoreError> {
        Ok(())
    }

    /// The share of its memory limit that is in use, if it has one and tells.
    async fn usage(&self) -> Result<Option<f64>, StoreError> {
        Ok(None)
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("the store is unavailable: {0}")]
pub struct StoreError(pub String);

const FULL: &str = "Redis is full. Raise its maxmemory, or shorten the [retention] settings and restart faden";

impl StoreError {
    /// Unlike after other errors, it is certain that nothing was written.
    pub fn full() -> Self {
        Self(FULL.to_owned())
    }

    pub fn is_full(&self) -> bool {
        self.0 == FULL
    }
}

/// A durable place for a shop connection's credentials, which all replicas share.
#[async_trait]
pub trait Vault: Send + Sync {
    async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError>;

    /// Writes `value`, or deletes the entry, if it still holds `expected`. Returns whether it did.
    async fn replace(&self, name: &str, expected: Option<&[u8]>, value: Option<&[u8]>) -> Result<bool, StoreError>;
}

#[derive(Clone, Copy, Debug)]
pub enum Take {
    First(usize),
    /// The latest comes first.
    Last(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Transaction {
    pub guards: Vec<Guard>,
    pub writes: Vec<Write>,
}

#[derive(Clone, Debug)]
pub enum Guard {
    Holds { key: String, field: String, value: Option<Bytes> },
    NoLongerThan { log: String, entries: usize },
    HasEntry { log: String, id: EntryId },
}

#[derive(Clone, Debug)]
pub enum Write {
    /// As the first write, it lets the others into a store that is full. It is for what stops a loss or frees room.
    EvenIfFull,
    Set {
        key: String,
        fields: Vec<(String, Bytes)>,
    },
    Unset {
        key: String,
        fields: Vec<String>,
    },
    Increment {
        key: String,
        field: String,
        by: i64,
    },
    Mark {
        key: String,
        members: Vec<(Bytes, i64)>,
    },
    Unmark {
        key: String,
        members: Vec<Bytes>,
    },
    UnmarkThrough {
        key: String,
        score: i64,
    },
    /// Without `id`, the store's clock gives one. With `keep`, older entries beyond that many go.
    Append {
        log: String,
        id: Option<EntryId>,
        fields: Vec<(&'static str, Bytes)>,
        keep: Option<usize>,
    },
    Remove {
        log: String,
        ids: Vec<EntryId>,
    },
    /// Leaves no byte of the entries that were removed. Redis only flags them, and saves them with their neighbours.
    Scrub {
        log: String,
    },
    TrimBefore {
        log: String,
        id: EntryId,
    },
    Expire {
        key: String,
        after: Duration,
    },
    Delete {
        key: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done { last_appended: Option<EntryId> },
    Refused,
}

impl Outcome {
    pub fn is_done(self) -> bool {
        self != Self::Refused
    }
}

impl Guard {
    pub fn holds(key: &str, field: &str, value: Option<&[u8]>) -> Self {
        Self::Holds { key: key.to_owned(), field: field.to_owned(), value: value.map(<[u8]>::to_vec) }
    }
}

impl Write {
    pub fn set(key: &str, field: &str, value: impl Into<Bytes>) -> Self {
        Self::Set { key: key.to_owned(), fields: vec![(field.to_owned(), value.into())] }
    }

    pub fn mark(key: &str, member: impl Into<Bytes>, at: Time) -> Self {
        Self::Mark { key: key.to_owned(), members: vec![(member.into(), at.timestamp_millis())] }
    }

    pub fn unmark(key: &str, member: impl Into<Bytes>) -> Self {
        Self::Unmark { key: key.to_owned(), members: vec![member.into()] }
    }

    pub fn expire(key: &str, after: Duration) -> Self {
        Self::Expire { key: key.to_owned(), after }
    }
}

impl From<Vec<Write>> for Transaction {
    fn from(writes: Vec<Write>) -> Self {
        Self { guards: Vec::new(), writes }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: EntryId,
    pub fields: Vec<(String, Bytes)>,
}

impl Entry {
    pub fn field(&self, name: &str) -> Option<&[u8]> {
        self.fields.iter().find(|(field, _)| field == name).map(|(_, value)| value.as_slice())
    }
}

/// A place in a log: milliseconds since 1970, and a number among the entries of that millisecond.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Display, SerializeDisplay, DeserializeFromStr,
)]
#[display("{_0}-{_1}")]
pub struct EntryId(pub u64, pub u64);

impl EntryId {
    pub const MIN: Self = Self(0, 0);
    pub const MAX: Self = Self(u64::MAX, u64::MAX);

    pub fn at(time: Time) -> Self {
        Self(time.timestamp_millis().try_into().unwrap_or_default(), 0)
    }

    pub fn next(self) -> Self {
        self.1.checked_add(1).map_or(Self(self.0.saturating_add(1), 0), |number| Self(self.0, number))
    }

    pub fn time(self) -> Time {
        i64::try_from(self.0).ok().and_then(Time::from_timestamp_millis).unwrap_or(Time::MAX_UTC)
    }
}

impl FromStr for EntryId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('-').and_then(|(ms, number)| Some(Self(ms.parse().ok()?, number.parse().ok()?)));
        parts.ok_or("expected an entry id such as 1798761600000-0")
    }
}

impl dyn Store + '_ {
    pub async fn field(&self, key: &str, field: &str) -> Result<Option<Bytes>, StoreError> {
        Ok(self.fields(&[(key, field)]).await?.pop().flatten())
    }

    /// A whole hash, for those known to be small.
    pub async fn hash(&self, key: &str) -> Result<std::collections::BTreeMap<String, Bytes>, StoreError> {
        let (mut all, mut cursor) = (std::collections::BTreeMap::new(), 0);
        loop {
            let (fields, next) = self.scan(key, cursor).await?;
            all.extend(fields);
            if next == 0 {
                return Ok(all);
            }
            cursor = next;
        }
    }
}
