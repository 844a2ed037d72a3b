//! The steps of a session's entry as they are stored. A shelf is most of a step, so one that repeats is left out.

use std::borrow::Cow;
use std::sync::Arc;

use faden_bdi::belief::Verdict;
use faden_bdi::percept::{Percept, SessionNews};
use faden_bdi::reconsider::session::Decision;
use faden_bdi::shelf::Shelf;
use faden_bdi::time::Time;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::journal::SessionStep;

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    #[serde(serialize_with = "faden_bdi::time::serialize")]
    now: Time,
    percept: Arc<Percept<SessionNews>>,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    shelf: Option<Arc<Shelf>>,
    decision: Cow<'a, Decision>,
}

pub(super) fn serialize<S: Serializer>(steps: &[SessionStep], serializer: S) -> Result<S::Ok, S::Error> {
    let mut latest = None;
    serializer.collect_seq(steps.iter().map(|SessionStep { now, percept, verdict, shelf, decision }| {
        let shelf = (latest.replace(shelf) != Some(shelf)).then(|| shelf.clone());
        Stored { now: *now, percept: percept.clone(), verdict: *verdict, shelf, decision: Cow::Borrowed(decision) }
    }))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SessionStep>, D::Error> {
    let mut latest = None;
    let complete = |Stored { now, percept, verdict, shelf, decision }| {
        latest = shelf.or(latest.take());
        let shelf = latest.clone().ok_or_else(|| D::Error::missing_field("shelf"))?;
        Ok(SessionStep { now, percept, verdict, shelf, decision: decision.into_owned() })
    };
    Vec::deserialize(deserializer)?.into_iter().map(complete).collect()
}
