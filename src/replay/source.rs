//! Where a journal comes from: the store, or an exported file with one JSON value on each line.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, Read, Write};

use anyhow::{Context, bail, ensure};
use faden_actors::ports::store::{Entry, EntryId, Store, Take};
use faden_actors::store::journal::record_of;
use faden_actors::store::record::decode;
use faden_actors::store::{keys, offered};
use faden_bdi::id::SessionId;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

const FILE_FORMAT: u32 = 1;
/// One entry can hold hundreds of products.
const ENTRIES_A_READ: usize = 16;
const SESSIONS_A_READ: usize = 1_000;
const MAX_LINE_BYTES: u64 = 256 << 20;

/// A record exactly as the store holds it, under its own format version.
pub(super) type Record = Box<RawValue>;

/// The shop's entries come first, in their order.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Part {
    Shop {
        id: EntryId,
        entry: Record,
    },
    Session {
        id: SessionId,
        entries: Vec<Record>,
        /// The variants that the entries name by a digest.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        offered: BTreeMap<String, Record>,
    },
}

#[derive(Serialize, Deserialize)]
struct Header {
    faden_journal: u32,
}

/// Tells a whole file from one that was cut off at the end of a line.
#[derive(Serialize, Deserialize)]
struct Footer {
    parts: u64,
}

pub(super) async fn read_store(
    store: &dyn Store,
    with_sessions: bool,
    mut take: impl FnMut(Part) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let last = store.entries(keys::JOURNAL, EntryId::MIN..=EntryId::MAX, Take::Last(1)).await?;
    // A daemon may be adding entries faster than they are read.
    let last = last.first().context("there is no journal at store.url: has `faden serve` run on this Redis?")?.id;
    let mut from = EntryId::MIN;
    while from <= last {
        let entries = store.entries(keys::JOURNAL, from..=last, Take::First(ENTRIES_A_READ)).await?;
        from = entries.last().map_or(last, |entry| entry.id).next();
        for entry in entries {
            take(Part::Shop { id: entry.id, entry: record(&entry)? })?;
        }
    }
    for id in if with_sessions { sessions(store).await? } else { Vec::new() } {
        let (log, all) = (keys::session_journal(&id), EntryId::MIN..=EntryId::MAX);
        let entries = store.entries(&log, all, Take::First(usize::MAX)).await?;
        if !entries.is_empty() {
            let entries: Vec<_> = entries.iter().map(record).try_collect()?;
            let decoded = entries.iter().filter_map(|entry| decode(entry.get().as_bytes()).ok()).collect_vec();
            let offered = offered::read(store, &decoded).await?.into_iter();
            let offered =
                offered.map(|(digest, it)| serde_json::from_slice(&it).map(|it| (digest, it))).try_collect()?;
            take(Part::Session { id, entries, offered })?;
        }
    }
    Ok(())
}

fn record(entry: &Entry) -> anyhow::Result<Record> {
    serde_json::from_slice(&record_of(entry)?).with_context(|| format!("the journal entry {} is damaged", entry.id))
}

async fn sessions(store: &dyn Store) -> anyhow::Result<Vec<SessionId>> {
    let (mut ids, mut seen, mut from) = (Vec::new(), HashSet::new(), 0);
    loop {
        // Each page begins with the millisecond in which the one before ended.
        let page = store.marks(keys::SESSIONS, from..=i64::MAX, Take::First(SESSIONS_A_READ)).await?;
        let (is_last, known) = (page.len() < SESSIONS_A_READ, ids.len());
        for (id, at) in page {
            from = at;
            let id = SessionId::from(String::from_utf8_lossy(&id).as_ref());
            ids.extend(seen.insert(id.clone()).then_some(id));
        }
        if is_last {
            return Ok(ids);
        }
        from += i64::from(ids.len() == known);
    }
}

pub(super) async fn export(store: &dyn Store, with_sessions: bool, mut out: impl Write) -> anyhow::Result<()> {
    let mut parts = 0;
    read_store(store, with_sessions, |part| {
        if parts == 0 {
            write_line(&mut out, &Header { faden_journal: FILE_FORMAT })?;
        }
        parts += 1;
        write_line(&mut out, &part)
    })
    .await?;
    write_line(&mut out, &Footer { parts })?;
    Ok(out.flush()?)
}

fn write_line(out: &mut impl Write, value: &impl Serialize) -> anyhow::Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string(value)?)?)
}

pub(super) fn read_file(
    mut file: impl BufRead,
    mut take: impl FnMut(Part) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut number = 0;
    let mut next_line = || -> anyhow::Result<Option<(u64, Vec<u8>)>> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            number += 1;
            if file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
        }
        Ok(Some((number, line)))
    };
    let (_, first) = next_line()?.context("it is empty")?;
    let Ok(Header { faden_journal: format }) = serde_json::from_str(&encoding_rs::UTF_8.decode(&first).0) else {
        bail!("it is not what `faden journal export` writes; if it is compressed, unpack it");
    };
    ensure!(format == FILE_FORMAT, "it has format {format} and this faden reads format {FILE_FORMAT}: upgrade faden");
    let mut read = 0;
    while let Some((number, line)) = next_line()? {
        let part = match serde_json::from_slice(&line) {
            Ok(part) => part,
            Err(error) => {
                let footer = serde_json::from_slice(&line).map_err(|_| error);
                let Footer { parts } = footer.with_context(|| format!("line {number} is damaged or cut off"))?;
                ensure!(parts == read, "it has {read} entries where its last line counts {parts}");
                ensure!(next_line()?.is_none(), "more follows after its end on line {number}");
                return Ok(());
            }
        };
        take(part).with_context(|| format!("line {number}"))?;
        read += 1;
    }
    bail!("it is cut off after {read} entries: export it again")
}
