//! What must happen without any traffic: deadlines fire, and old data goes.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use chrono::{NaiveDate, Utc};
use faden_bdi::id::{ProductId, SessionId};
use faden_bdi::percept::{Percept, ShopNews};
use faden_bdi::time::{Time, after, before};
use itertools::Itertools;

use super::batches::BATCH;
use super::writer::Term;
use crate::settings::Retention;
use crate::store::journal::{ShopEntry, SnapshotPart};
use crate::store::{EntryId, Take, Write, keys};
use crate::{Agent, Error};

const TICK: Duration = Duration::from_millis(500);
const SESSIONS_A_READ: usize = 200;
/// How long a session that cannot take its deadline is left alone.
const AFTER_A_FAILURE: Duration = Duration::from_secs(3600);
/// The journal holds between one and one and a third times its retention.
const SNAPSHOTS_A_RETENTION: u32 = 3;

pub(super) async fn mind_deadlines(term: Arc<Term>) -> Result<(), Error> {
    let (agent, mut quarantined) = (&term.agent, HashSet::new());
    // A new term may bring new settings, so it starts with a look at everything. So does the end of a pause.
    let mut reviewed_at_pause_count = None;
    loop {
        let (world, now) = (agent.world(), Utc::now());
        let is_new = reviewed_at_pause_count.replace(world.head.pauses) != Some(world.head.pauses);
        let due = match is_new {
            true => world.beliefs.products().map(|product| product.id().clone()).collect_vec(),
            false => Vec::new(),
        };
        review(&term, due).await?;
        let due = world.strategy.due(&world.beliefs, now, agent.policy()).filter(|id| !quarantined.contains(*id));
        for id in due.cloned().collect_vec() {
            if !review(&term, vec![id.clone()]).await? {
                quarantined.insert(id);
            }
        }
        drop(world);
        if !wake_sessions(agent, now).await? {
            tokio::time::sleep(TICK).await;
        }
    }
}

async fn review(term: &Term, products: Vec<ProductId>) -> Result<bool, Error> {
    let due = |product| Percept::new("clock", Utc::now(), ShopNews::Due { product });
    term.absorb(products.into_iter().map(due).collect()).await
}

/// Returns whether more are due.
async fn wake_sessions(agent: &Agent, now: Time) -> Result<bool, Error> {
    let due = agent
        .store()
        .marks(keys::DEADLINES, i64::MIN..=now.timestamp_millis() - 1, Take::First(SESSIONS_A_READ))
        .await?;
    for (member, _) in &due {
        match agent.fall_due(&SessionId::from(String::from_utf8_lossy(member).as_ref())).await {
            Ok(()) | Err(Error::Conflict) => {}
            Err(error @ (Error::Quarantined { .. } | Error::Unreadable(_))) => {
                tracing::error!(%error, "a session's deadline is put off");
                let later = Write::mark(keys::DEADLINES, member.clone(), after(now, AFTER_A_FAILURE));
                agent.store().commit(vec![later].into()).await?;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(due.len() == SESSIONS_A_READ)
}

pub(super) async fn mind_retention(term: Arc<Term>) -> Result<(), Error> {
    let retention = &term.agent.parts.tuning.retention;
    let shortest =
        retention.journal.min(retention.sessions).min(retention.duplicate_markers).min(retention.dead_letters);
    let every = (shortest / 10).clamp(Duration::from_millis(100), Duration::from_secs(3600));
    // The first sweep comes early, since a daemon may never live as long as the interval.
    tokio::time::sleep(every.min(Duration::from_secs(60))).await;
    loop {
        sweep(&term, retention, Utc::now()).await?;
        trim_journal(&term, retention.journal, Utc::now()).await?;
        tokio::time::sleep(every).await;
    }
}

async fn sweep(term: &Term, retention: &Retention, now: Time) -> Result<(), Error> {
    let trim =
        |key: &str, kept| Write::UnmarkThrough { key: key.to_owned(), score: before(now, kept).timestamp_millis() };
    let trim_log = |log: &str, kept| Write::TrimBefore { log: log.to_owned(), id: EntryId::at(before(now, kept)) };
    let is_outlived = |field: &String| {
        let day = field.split(' ').next().and_then(|day| day.parse::<NaiveDate>().ok());
        day.is_some_and(|day| day < before(now, retention.kpi).date_naive())
    };
    let old_days = term.agent.store().hash(keys::KPI).await?.into_keys().filter(is_outlived).collect();
    term.write(vec![
        trim(keys::SEEN, retention.duplicate_markers),
        trim(keys::SESSIONS, retention.sessions),
        trim(keys::MISSES, retention.sessions),
        trim(keys::ENDED, retention.journal),
        trim_log(keys::DEAD_LETTERS, retention.dead_letters),
        trim_log(keys::ACTIONS, retention.journal),
        Write::Unset { key: keys::KPI.into(), fields: old_days },
    ])
    .await?;
    let histories = term.agent.world().beliefs.products().map(|product| keys::history(product.id())).collect_vec();
    for keys in histories.chunks(BATCH) {
        let writes =
            keys.iter().flat_map(|key| [trim_log(key, retention.journal), Write::expire(key, retention.journal)]);
        term.write(writes.collect()).await?;
    }
    Ok(())
}

/// Writes a snapshot when one is due, and drops all before the latest one that is older than `kept`.
async fn trim_journal(term: &Term, kept: Duration, now: Time) -> Result<(), Error> {
    let _pen = term.take_pen().await;
    let mut snapshots = term.agent.world().head.snapshots.clone();
    let first = term.agent.store().entries(keys::JOURNAL, EntryId::MIN..=EntryId::MAX, Take::First(1)).await?;
    let latest = snapshots.last().copied().or(first.first().map(|entry| entry.id));
    if latest.is_some_and(|latest| after(latest.time(), kept / SNAPSHOTS_A_RETENTION) <= now) {
        snapshots.push(write_snapshot(term).await?);
    }
    snapshots.drain(..snapshots.iter().rposition(|start| after(start.time(), kept) <= now).unwrap_or(0));
    let mut change = term.blank();
    let outlived = snapshots.first().filter(|start| after(start.time(), kept) <= now);
    change.writes.extend(outlived.map(|id| Write::TrimBefore { log: keys::JOURNAL.into(), id: *id }));
    change.world.head.snapshots = snapshots;
    term.commit(change).await
}

async fn write_snapshot(term: &Term) -> Result<EntryId, Error> {
    let world = term.agent.world();
    let (products, stances) = (world.beliefs.products().collect_vec(), world.strategy.stances().collect_vec());
    let (parts, mut start) = (products.len().max(stances.len()).div_ceil(BATCH).max(1), None);
    for part in 0..parts {
        let products = products.iter().skip(part * BATCH).take(BATCH).map(|product| Arc::clone(product)).collect();
        let stances =
            stances.iter().skip(part * BATCH).take(BATCH).map(|(id, stance)| ((*id).clone(), (*stance).clone()));
        let (is_paused, policy) = (world.beliefs.is_paused(), term.agent.policy());
        let policy = (part + 1 == parts).then(|| Box::new(policy.clone()));
        let snapshot = SnapshotPart { part, parts, is_paused, products, stances: stances.collect(), policy };
        let mut change = term.blank();
        change.entry = Some(ShopEntry::Snapshot(snapshot));
        term.commit(change).await?;
        start.get_or_insert(term.agent.world().head.journal);
    }
    Ok(start.unwrap_or_default())
}
