//! Queue entries that could not be used, each with its cause.

use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::event::{MAX_EVENT_BYTES, unwrap};
use super::{EVENT, MESSAGE, OWN, Queue};
use crate::Error;
use crate::ports::store::{Bytes, Entry, EntryId, Take, Write};
use crate::store::keys;

pub(super) const CAUSE: &str = "cause";
const KEPT: usize = 10_000;
const MAX_NAME_CHARS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DeadLetter {
    #[schema(value_type = String)]
    pub id: EntryId,
    #[schema(value_type = String, format = DateTime)]
    pub at: Time,
    pub cause: String,
    pub event: String,
    /// These three as far as the event can be read.
    pub source: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub subject: Option<String>,
}

fn payload(entry: &Entry) -> (&'static str, Bytes) {
    match (entry.field(OWN), entry.field(EVENT).or(entry.field(MESSAGE))) {
        (Some(own), _) => (OWN, own.to_vec()),
        // One byte over the limit shows why it was refused, and keeps a retry from taking the stump for an event.
        (None, Some(message)) => (EVENT, message[..message.len().min(MAX_EVENT_BYTES + 1)].to_vec()),
        (None, None) => {
            let fields = entry.fields.iter().map(|(name, value)| [name.as_bytes(), b"=", value, b"\n"].concat());
            (EVENT, fields.flatten().take(MAX_EVENT_BYTES).collect())
        }
    }
}

pub(crate) fn bury(entry: &Entry, cause: &str) -> Write {
    tracing::warn!(entry = %entry.id, cause, "an event went to the dead letters");
    let fields = vec![payload(entry), (CAUSE, cause.into())];
    Write::Append { log: keys::DEAD_LETTERS.to_owned(), id: None, fields, keep: Some(KEPT) }
}

/// Leaves no byte of them, since they may be personal.
pub(crate) fn destroy(ids: Vec<EntryId>) -> [Write; 2] {
    let log = || keys::DEAD_LETTERS.to_owned();
    [Write::Remove { log: log(), ids }, Write::Scrub { log: log() }]
}

impl From<&Entry> for DeadLetter {
    fn from(entry: &Entry) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let cause = text(entry.field(CAUSE).unwrap_or_default());
        let event = payload(entry).1;
        let json = unwrap(&event).unwrap_or_default();
        let [source, kind, subject] = ["source", "type", "subject"].map(|field| match &json[field] {
            Value::String(text) => Some(text.chars().take(MAX_NAME_CHARS).collect()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        });
        Self { id: entry.id, at: entry.id.time(), cause, event: text(&event), source, kind, subject }
    }
}

impl Queue {
    /// The latest first, from `latest` on.
    pub async fn dead_letters(&self, latest: EntryId, limit: usize) -> Result<Vec<DeadLetter>, Error> {
        let entries = self.store.entries(keys::DEAD_LETTERS, EntryId::MIN..=latest, Take::Last(limit)).await?;
        Ok(entries.iter().map(DeadLetter::from).collect())
    }

    /// Moves a dead letter back onto the queue, and returns its place there.
    pub async fn retry(&self, id: EntryId) -> Result<EntryId, Error> {
        let found = self.store.entries(keys::DEAD_LETTERS, id..=id, Take::First(1)).await?;
        let entry = found.first().ok_or(Error::NotFound("dead letter"))?;
        // If the removal is lost, the duplicate marker absorbs a second retry.
        let place = self.append(vec![payload(entry)], true).await?;
        self.store.commit(vec![Write::Remove { log: keys::DEAD_LETTERS.to_owned(), ids: vec![id] }].into()).await?;
        Ok(place)
    }
}
