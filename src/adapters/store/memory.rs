//! The store in this process's memory. It behaves like the one on Redis, and is gone when the process is.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use chrono::Utc;
use faden_actors::ports::store::{Bytes, Entry, EntryId, Guard, Outcome, Store, StoreError, Take, Transaction, Write};
use faden_actors::store::keys;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;

/// Nobody can replay this store's journal after the process, so only its latest part is worth the memory.
const JOURNAL_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct MemoryStore {
    data: Mutex<Data>,
    appended: Notify,
}

#[derive(Default)]
struct Data {
    hashes: HashMap<String, HashMap<String, Bytes>>,
    timelines: HashMap<String, Timeline>,
    logs: HashMap<String, Log>,
    expiries: HashMap<String, Instant>,
    by_expiry: BTreeSet<(Instant, String)>,
}

#[derive(Default)]
struct Timeline {
    scores: HashMap<Arc<[u8]>, i64>,
    in_order: BTreeSet<(i64, Arc<[u8]>)>,
}

#[derive(Default)]
struct Log {
    entries: BTreeMap<EntryId, Vec<(&'static str, Bytes)>>,
    latest: EntryId,
    bytes: usize,
}

impl Timeline {
    fn unmark(&mut self, member: &[u8]) {
        if let Some((member, score)) = self.scores.remove_entry(member) {
            self.in_order.remove(&(score, member));
        }
    }

    fn mark(&mut self, member: Arc<[u8]>, score: i64) {
        self.unmark(&member);
        self.in_order.insert((score, member.clone()));
        self.scores.insert(member, score);
    }
}

impl Log {
    fn remove(&mut self, id: EntryId) {
        self.bytes -= self.entries.remove(&id).iter().flatten().map(|(_, value)| value.len()).sum::<usize>();
    }

    fn trim_while(&mut self, goes: impl Fn(&Self, EntryId) -> bool) {
        while let Some(first) = self.entries.keys().next().copied().filter(|first| goes(self, *first)) {
            self.remove(first);
        }
    }
}

impl Data {
    fn field(&self, key: &str, field: &str) -> Option<&Bytes> {
        self.hashes.get(key)?.get(field)
    }

    fn length(&self, log: &str) -> usize {
        self.logs.get(log).map_or(0, |log| log.entries.len())
    }

    fn holds(&self, guard: &Guard) -> bool {
        match guard {
            Guard::Holds { key, field, value } => self.field(key, field) == value.as_ref(),
            Guard::NoLongerThan { log, entries } => self.length(log) <= *entries,
            Guard::HasEntry { log, id } => self.logs.get(log).is_some_and(|log| log.entries.contains_key(id)),
        }
    }

    fn persist(&mut self, key: &str) {
        if let Some((key, at)) = self.expiries.remove_entry(key) {
            self.by_expiry.remove(&(at, key));
        }
    }

    fn delete(&mut self, key: &str) {
        self.persist(key);
        self.hashes.remove(key);
        self.timelines.remove(key);
        self.logs.remove(key);
    }

    fn expire(&mut self, key: String, after: Duration) {
        let exists =
            self.hashes.contains_key(&key) || self.timelines.contains_key(&key) || self.logs.contains_key(&key);
        self.persist(&key);
        if let Some(at) = Instant::now().checked_add(after).filter(|_| exists) {
            self.by_expiry.insert((at, key.clone()));
            self.expiries.insert(key, at);
        }
    }

    fn append(
        &mut self,
        name: String,
        id: Option<EntryId>,
        fields: Vec<(&'static str, Bytes)>,
        keep: Option<usize>,
    ) -> EntryId {
        let room = if name == keys::JOURNAL { JOURNAL_BYTES } else { usize::MAX };
        let log = self.logs.entry(name).or_default();
        log.latest = id.unwrap_or_else(|| EntryId::at(Utc::now()).max(log.latest.next()));
        log.bytes += fields.iter().map(|(_, value)| value.len()).sum::<usize>();
        log.entries.insert(log.latest, fields);
        log.trim_while(|log, _| log.entries.len() > keep.unwrap_or(usize::MAX) || log.bytes > room);
        log.latest
    }

    fn with_timeline(&mut self, key: &str, change: impl FnOnce(&mut Timeline)) {
        let Some(timeline) = self.timelines.get_mut(key) else { return };
        change(timeline);
        if timeline.scores.is_empty() {
            self.delete(key);
        }
    }

    fn with_log(&mut self, key: &str, change: impl FnOnce(&mut Log)) {
        self.logs.get_mut(key).map(change);
    }

    fn write(&mut self, write: Write) -> Option<EntryId> {
        match write {
            Write::Append { log, id, fields, keep } => return Some(self.append(log, id, fields, keep)),
            Write::Set { key, fields } => self.hashes.entry(key).or_default().extend(fields),
            Write::Unset { key, fields } => {
                fields.iter().for_each(|field| drop(self.hashes.get_mut(&key).map(|hash| hash.remove(field))))
            }
            Write::Increment { key, field, by } => {
                let value = self.hashes.entry(key).or_default().entry(field).or_default();
                *value = (String::from_utf8_lossy(value).parse::<i64>().unwrap_or(0) + by).to_string().into();
            }
            Write::Mark { key, members } => {
                let timeline = self.timelines.entry(key).or_default();
                members.into_iter().for_each(|(member, score)| timeline.mark(member.into(), score));
            }
            Write::Unmark { key, members } => {
                self.with_timeline(&key, |timeline| members.iter().for_each(|member| timeline.unmark(member)));
            }
            Write::UnmarkThrough { key, score } => self.with_timeline(&key, |timeline| {
                while let Some((_, member)) = timeline.in_order.first().filter(|(first, _)| *first <= score).cloned() {
                    timeline.unmark(&member);
                }
            }),
            Write::Remove { log, ids } => self.with_log(&log, |log| ids.into_iter().for_each(|id| log.remove(id))),
            Write::EvenIfFull | Write::Scrub { .. } => {}
            Write::TrimBefore { log, id } => self.with_log(&log, |log| log.trim_while(|_, first| first < id)),
            Write::Expire { key, after } => self.expire(key, after),
            Write::Delete { key } => self.delete(&key),
        }
        None
    }
}

impl MemoryStore {
    fn data(&self) -> MutexGuard<'_, Data> {
        let mut data = self.data.lock();
        while let Some((_, key)) = data.by_expiry.first().filter(|(at, _)| *at <= Instant::now()).cloned() {
            data.delete(&key);
        }
        data
    }
}

fn taken<I: DoubleEndedIterator, T>(items: I, take: Take, convert: impl Fn(I::Item) -> T) -> Vec<T> {
    match take {
        Take::First(limit) => items.take(limit).map(convert).collect(),
        Take::Last(limit) => items.rev().take(limit).map(convert).collect(),
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn fields(&self, wanted: &[(&str, &str)]) -> Result<Vec<Option<Bytes>>, StoreError> {
        let data = self.data();
        Ok(wanted.iter().map(|(key, field)| data.field(key, field).cloned()).collect())
    }

    async fn scan(&self, key: &str, _: u64) -> Result<(Vec<(String, Bytes)>, u64), StoreError> {
        Ok((self.data().hashes.get(key).cloned().into_iter().flatten().collect(), 0))
    }

    async fn are_marked(&self, key: &str, members: &[Bytes]) -> Result<Vec<bool>, StoreError> {
        let data = self.data();
        let timeline = data.timelines.get(key);
        Ok(members
            .iter()
            .map(|member| timeline.is_some_and(|timeline| timeline.scores.contains_key(&member[..])))
            .collect())
    }

    async fn marks(&self, key: &str, scores: RangeInclusive<i64>, take: Take) -> Result<Vec<(Bytes, i64)>, StoreError> {
        let data = self.data();
        let Some(timeline) = data.timelines.get(key).filter(|_| !scores.is_empty()) else { return Ok(Vec::new()) };
        let within = (*scores.start(), Arc::default())..(scores.end().saturating_add(1), Arc::default());
        Ok(taken(timeline.in_order.range(within), take, |(score, member)| (member.to_vec(), *score)))
    }

    async fn entries(&self, key: &str, ids: RangeInclusive<EntryId>, take: Take) -> Result<Vec<Entry>, StoreError> {
        let data = self.data();
        let Some(log) = data.logs.get(key).filter(|_| !ids.is_empty()) else { return Ok(Vec::new()) };
        Ok(taken(log.entries.range(ids), take, |(id, fields)| Entry {
            id: *id,
            fields: fields.iter().map(|(name, value)| ((*name).to_owned(), value.clone())).collect(),
        }))
    }

    async fn length(&self, log: &str) -> Result<usize, StoreError> {
        Ok(self.data().length(log))
    }

    async fn receive(&self, limit: usize, patience: Duration) -> Result<Vec<Entry>, StoreError> {
        let appended = self.appended.notified();
        if self.length(keys::QUEUE).await? == 0 {
            let _ = tokio::time::timeout(patience, appended).await;
        }
        self.entries(keys::QUEUE, EntryId::MIN..=EntryId::MAX, Take::First(limit)).await
    }

    async fn commit(&self, transaction: Transaction) -> Result<Outcome, StoreError> {
        let mut data = self.data();
        if !transaction.guards.iter().all(|guard| data.holds(guard)) {
            return Ok(Outcome::Refused);
        }
        let last_appended = transaction.writes.into_iter().filter_map(|write| data.write(write)).last();
        if data.length(keys::QUEUE) > 0 {
            self.appended.notify_waiters();
        }
        Ok(Outcome::Done { last_appended })
    }

    async fn risks(&self) -> Result<Vec<String>, StoreError> {
        Ok(vec!["the memory store loses everything when faden stops: set store.url to a Redis".to_owned()])
    }
}
