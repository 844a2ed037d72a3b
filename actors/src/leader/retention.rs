//! Old data goes. A full store takes all of these commits, since each begins by removing something or is urgent.

use std::sync::Arc;
use std::time::Duration;

use chrono::{NaiveDate, Utc};
use faden_bdi::time::{Time, after, before};
use itertools::Itertools;

use super::batches::BATCH;
use super::writer::Writer;
use crate::Error;
use crate::ports::store::{EntryId, Take, Write};
use crate::session::selections;
use crate::session::transaction::unlist;
use crate::settings::Retention;
use crate::store::journal::{ShopEntry, SnapshotPart};
use crate::store::keys;
use crate::store_health::is_short_of_room;

/// The journal holds between one and one and a third times its retention.
const SNAPSHOTS_A_RETENTION: u32 = 3;
const SOON: Duration = Duration::from_secs(60);

pub(crate) async fn run(writer: Arc<Writer>) -> Result<(), Error> {
    let retention = &writer.shared.deps.tuning.retention;
    let shortest =
        retention.journal.min(retention.sessions).min(retention.duplicate_markers).min(retention.dead_letters);
    let every = (shortest / 10).clamp(Duration::from_millis(100), Duration::from_secs(3600));
    let store = writer.shared.store().as_ref();
    // The first sweep comes early, since a daemon may never live as long as the interval.
    let (mut pause, mut is_migrated) = (every.min(SOON), false);
    loop {
        if !is_migrated && store.check_room().await.is_ok() {
            is_migrated = selections::migrate(&writer.shared).await.map(|()| true).or_else(unless_full)?;
        }
        if !is_short_of_room(store).await {
            tokio::time::sleep(pause).await;
        }
        let is_short = is_short_of_room(store).await;
        sweep(&writer, retention, Utc::now()).await?;
        trim_journal(&writer, retention.journal, is_short, Utc::now()).await?;
        if is_short {
            tokio::time::sleep(every.min(SOON)).await;
        }
        pause = every;
    }
}

fn unless_full(error: Error) -> Result<bool, Error> {
    if error.is_store_full() { Ok(false) } else { Err(error) }
}

/// Deletes what a timeline leads to before its time. It expires by itself too, but under the retention of its day.
async fn delete_outlived<K: IntoIterator<Item = String>>(
    writer: &Writer,
    (timeline, until): (&str, Time),
    keys_of: impl Fn(&str) -> K,
) -> Result<(), Error> {
    loop {
        let store = writer.shared.store();
        let marks = store.marks(timeline, i64::MIN..=until.timestamp_millis(), Take::First(BATCH)).await?;
        if marks.is_empty() {
            return Ok(());
        }
        let members = marks.into_iter().map(|(member, _)| member).collect_vec();
        let keys = members.iter().flat_map(|member| keys_of(&String::from_utf8_lossy(member)));
        let mut writes = keys.map(|key| Write::Delete { key }).collect_vec();
        writes.push(Write::Unmark { key: timeline.to_owned(), members });
        writer.write(writes).await?;
    }
}

async fn sweep(writer: &Writer, retention: &Retention, now: Time) -> Result<(), Error> {
    let trim =
        |key: &str, kept| Write::UnmarkThrough { key: key.to_owned(), score: before(now, kept).timestamp_millis() };
    let trim_log = |log: &str, kept| Write::TrimBefore { log: log.to_owned(), id: EntryId::at(before(now, kept)) };
    let is_outlived = |field: &String| {
        let day = field.split(' ').next().and_then(|day| day.parse::<NaiveDate>().ok());
        day.is_some_and(|day| day < before(now, retention.kpi).date_naive())
    };
    let old_days = writer.shared.store().hash(keys::KPI).await?.into_keys().filter(is_outlived).collect();
    writer
        .write(vec![
            trim(keys::SEEN, retention.duplicate_markers),
            trim_log(keys::DEAD_LETTERS, retention.dead_letters),
            trim_log(keys::ACTIONS, retention.journal),
            Write::Unset { key: keys::KPI.into(), fields: old_days },
        ])
        .await?;
    let (sessions, ended) = (before(now, retention.sessions), before(now, retention.journal));
    delete_outlived(writer, (keys::SESSIONS, sessions), |id| keys::of_session(&id.into())).await?;
    delete_outlived(writer, (keys::ENDED, ended), |id| [keys::intention(&id.into())]).await?;
    for key in keys::SELECTIONS {
        let gone = selections::gone(&writer.shared, key).await?;
        for part in gone.chunks(BATCH) {
            writer.write(part.iter().flat_map(unlist).collect()).await?;
        }
    }
    let histories = writer.shared.world().beliefs.products().map(|product| keys::history(product.id())).collect_vec();
    for keys in histories.chunks(BATCH) {
        let writes =
            keys.iter().flat_map(|key| [trim_log(key, retention.journal), Write::expire(key, retention.journal)]);
        writer.write(writes.collect()).await?;
    }
    Ok(())
}

/// Writes a snapshot when one is due, and drops all before the latest one that is older than `kept`.
async fn trim_journal(writer: &Writer, kept: Duration, is_short: bool, now: Time) -> Result<(), Error> {
    let _alone = writer.write_lock.lock().await;
    let mut snapshots = writer.shared.world().head.snapshots.clone();
    let first = writer.shared.store().entries(keys::JOURNAL, EntryId::MIN..=EntryId::MAX, Take::First(1)).await?;
    let latest = snapshots.last().copied().or(first.first().map(|entry| entry.id));
    if latest.is_some_and(|latest| after(latest.time(), kept / SNAPSHOTS_A_RETENTION) <= now) {
        snapshots.push(write_snapshot(writer).await?);
    }
    snapshots.drain(..snapshots.iter().rposition(|start| after(start.time(), kept) <= now).unwrap_or(0));
    let mut change = writer.begin();
    change.is_urgent = true;
    // A retention that has just been shortened has no snapshot of its age yet, and a full store cannot wait for one.
    let cannot_wait = is_short && first.first().is_some_and(|entry| after(entry.id.time(), kept) <= now);
    let outlived = snapshots.first().filter(|start| cannot_wait || after(start.time(), kept) <= now);
    change.writes.extend(outlived.map(|id| Write::TrimBefore { log: keys::JOURNAL.into(), id: *id }));
    change.world.head.snapshots = snapshots;
    writer.commit(change).await
}

async fn write_snapshot(writer: &Writer) -> Result<EntryId, Error> {
    let world = writer.shared.world();
    let (products, by_product) = (world.beliefs.products().collect_vec(), world.strategy.by_product().collect_vec());
    let (parts, mut start) = (products.len().max(by_product.len()).div_ceil(BATCH).max(1), None);
    for part in 0..parts {
        let products = products.iter().skip(part * BATCH).take(BATCH).map(|product| Arc::clone(product)).collect();
        let by_product = by_product
            .iter()
            .skip(part * BATCH)
            .take(BATCH)
            .map(|(id, intentions)| ((*id).clone(), (*intentions).clone()));
        let (is_paused, policy) = (world.beliefs.is_paused(), &writer.shared.deps.policy);
        let policy = (part + 1 == parts).then(|| Box::new(policy.clone()));
        let response = world.beliefs.response().cloned().map(Box::new);
        let snapshot =
            SnapshotPart { part, parts, is_paused, response, products, by_product: by_product.collect(), policy };
        let mut change = writer.begin();
        (change.entry, change.is_urgent) = (Some(ShopEntry::Snapshot(snapshot)), true);
        writer.commit(change).await?;
        start.get_or_insert(writer.shared.world().head.journal);
    }
    Ok(start.unwrap_or_default())
}
