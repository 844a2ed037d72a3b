//! The timelines that lead to some of the sessions, and reading a field of many at once.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::id::SessionId;
use faden_bdi::time::{Time, before};
use itertools::Itertools;
use serde::de::DeserializeOwned;

use super::retry_on_conflict;
use super::transaction::SessionTransaction;
use crate::Error;
use crate::ports::store::{Bytes, Take, Write};
use crate::shared::Shared;
use crate::store::keys;
use crate::store::record::decode_some;

pub(crate) const SESSIONS_A_READ: usize = 200;

fn id(member: &[u8]) -> SessionId {
    String::from_utf8_lossy(member).as_ref().into()
}

pub(crate) async fn raw(shared: &Shared, ids: &[SessionId], field: &str) -> Result<Vec<Option<Bytes>>, Error> {
    let mut found = Vec::with_capacity(ids.len());
    for part in ids.chunks(SESSIONS_A_READ) {
        let keys = part.iter().map(keys::session).collect_vec();
        found.extend(shared.store().fields(&keys.iter().map(|key| (key.as_str(), field)).collect_vec()).await?);
    }
    Ok(found)
}

/// Without the sessions that are gone.
pub(crate) async fn read<T: DeserializeOwned>(
    shared: &Shared,
    ids: &[SessionId],
    field: &str,
) -> Result<Vec<(SessionId, T)>, Error> {
    let found = raw(shared, ids, field).await?.into_iter().zip(ids);
    found.filter_map(|(bytes, id)| decode_some(bytes).transpose().map(|it| Ok((id.clone(), it?)))).collect()
}

/// A session outlives its place in a timeline if it has had other activity since.
pub(crate) async fn gone(shared: &Shared, key: &str) -> Result<Vec<SessionId>, Error> {
    let outlived = before(Utc::now(), shared.deps.tuning.retention.sessions).timestamp_millis();
    let marks = shared.store().marks(key, i64::MIN..=outlived, Take::First(usize::MAX)).await?;
    let old = marks.iter().map(|(member, _)| id(member)).collect_vec();
    let versions = raw(shared, &old, keys::VERSION).await?;
    Ok(old.into_iter().zip(versions).filter(|(_, version)| version.is_none()).map(|(id, _)| id).collect())
}

/// The latest first.
pub(crate) async fn members(shared: &Shared, key: &str) -> Result<Vec<SessionId>, Error> {
    let gone = std::collections::BTreeSet::from_iter(gone(shared, key).await?);
    let marks = shared.store().marks(key, 0..=Time::MAX_UTC.timestamp_millis(), Take::Last(usize::MAX)).await?;
    Ok(marks.iter().map(|(member, _)| id(member)).filter(|id| !gone.contains(id)).collect())
}

/// Gives a digest, once, to the conversations of a faden that kept none.
pub(crate) async fn migrate(shared: &Arc<Shared>) -> Result<(), Error> {
    if shared.store().field(keys::MIGRATED, keys::DIGEST).await?.is_some() {
        return Ok(());
    }
    for part in members(shared, keys::SESSIONS).await?.chunks(SESSIONS_A_READ) {
        let lacking = raw(shared, part, keys::DIGEST).await?.into_iter().zip(part).filter(|(it, _)| it.is_none());
        for (_, id) in lacking {
            let add_digest = || async {
                let Some(session) = SessionTransaction::load(shared, id, None).await? else { return Ok(()) };
                session.commit_digest().await
            };
            match retry_on_conflict(add_digest).await {
                Err(error @ Error::Unreadable(_)) => {
                    tracing::warn!(%error, "a session is left out of the console's lists")
                }
                other => other?,
            }
        }
    }
    shared.store().commit(vec![Write::set(keys::MIGRATED, keys::DIGEST, "1")].into()).await?;
    Ok(())
}
