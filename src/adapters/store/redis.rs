//! The store on Redis 7 or later.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use faden_actors::ports::store::{Bytes, Entry, EntryId, Outcome, Store, StoreError, Take, Transaction};
use faden_actors::store::keys;
use itertools::Itertools;
use redis::{Cmd, FromRedisValue, InfoDict, Script, ToRedisArgs, Value, cmd};

use super::keys::Keys;
use super::link::Link;
use super::{Settings, script};

const LONGEST_BLOCK: Duration = Duration::from_secs(2);
const GROUP: &str = "faden";
/// Only the lease's holder reads, so one name serves all replicas.
const CONSUMER: &str = "lead";

pub(super) struct RedisStore {
    keys: Keys,
    link: Link,
    /// A blocking read would hold up every command behind it.
    queue_link: Link,
    /// The group exists, and had skipped nothing at the last look.
    is_queue_in_order: AtomicBool,
}

impl RedisStore {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let (link, queue_link) = (Link::new(settings, Duration::ZERO)?, Link::new(settings, LONGEST_BLOCK)?);
        Ok(Self { keys: Keys::of(settings), link, queue_link, is_queue_in_order: AtomicBool::new(false) })
    }

    async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, StoreError> {
        self.link.run(|mut redis| async move { command.query_async(&mut redis).await }).await
    }

    /// `None` where an ACL denies the command, or it is renamed, as managed servers have it.
    async fn info(&self, section: &str) -> Result<Option<InfoDict>, StoreError> {
        let ask = |mut redis| async move {
            match cmd("INFO").arg(section).query_async(&mut redis).await {
                Err(error) if matches!(error.code(), Some("NOPERM" | "ERR")) => Ok(None),
                answer => answer.map(Some),
            }
        };
        self.link.run(ask).await
    }

    /// Makes the group anew, so that all that is in the stream is delivered again, whoever had it before.
    async fn rewind(&self) -> Result<(), StoreError> {
        let (rewind, queue) = (Script::new(include_str!("rewind.lua")), &*self.keys.name(keys::QUEUE));
        self.queue_link
            .run(|mut redis| async move { rewind.key(queue).arg(GROUP).invoke_async(&mut redis).await })
            .await
    }

    /// The group's next entries, if they are the stream's first. They are not if some were delivered
    /// and never acknowledged, or a replica that has lost the lease has taken them.
    async fn read_on(&self, options: impl ToRedisArgs) -> Result<Option<Vec<Entry>>, StoreError> {
        let (mut pipeline, queue) = (redis::pipe(), &*self.keys.name(keys::QUEUE));
        // An entry stays in the stream until its commit, so Redis need not list it as pending too.
        pipeline.cmd("XREADGROUP").arg(("GROUP", GROUP, CONSUMER, options, "NOACK", "STREAMS", queue, ">"));
        pipeline.cmd("XRANGE").arg((queue, "-", "+", "COUNT", 1));
        let reply = self.queue_link.run(|mut redis| async move { pipeline.query_async(&mut redis).await });
        let (streams, first): (Value, Value) = reply.await?;
        let received = items(streams).next().and_then(|stream| items(stream).nth(1)).map(entries).unwrap_or_default();
        let is_in_order = received.first() == entries(first).first();
        self.is_queue_in_order.store(is_in_order, Ordering::Release);
        Ok(is_in_order.then_some(received))
    }
}

fn items(value: Value) -> std::vec::IntoIter<Value> {
    match value {
        Value::Array(items) => items,
        Value::Map(pairs) => pairs.into_iter().map(|(key, value)| Value::Array(vec![key, value])).collect(),
        _ => Vec::new(),
    }
    .into_iter()
}

/// The library's own reply type fails as a whole on one field name that is not UTF-8.
fn entries(list: Value) -> Vec<Entry> {
    let bytes = |value| Bytes::from_redis_value(value).unwrap_or_default();
    let entry = |entry| {
        let (id, fields) = items(entry).next_tuple()?;
        let field = |(name, value)| (String::from_utf8_lossy(&bytes(name)).into_owned(), bytes(value));
        Some(Entry {
            id: String::from_redis_value(id).ok()?.parse().ok()?,
            fields: items(fields).tuples().map(field).collect(),
        })
    };
    items(list).filter_map(entry).collect()
}

fn count(limit: usize) -> usize {
    limit.min(i32::MAX as usize)
}

#[async_trait]
impl Store for RedisStore {
    async fn fields(&self, wanted: &[(&str, &str)]) -> Result<Vec<Option<Bytes>>, StoreError> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let mut pipeline = redis::pipe();
        for same_key in wanted.chunk_by(|one, other| one.0 == other.0) {
            pipeline
                .cmd("HMGET")
                .arg(&*self.keys.name(same_key[0].0))
                .arg(same_key.iter().map(|(_, field)| field).collect_vec());
        }
        let found: Vec<Vec<_>> =
            self.link.run(|mut redis| async move { pipeline.query_async(&mut redis).await }).await?;
        Ok(found.into_iter().flatten().collect())
    }

    async fn scan(&self, key: &str, cursor: u64) -> Result<(Vec<(String, Bytes)>, u64), StoreError> {
        let (next, fields): (u64, HashMap<_, _>) =
            self.query(cmd("HSCAN").arg((&*self.keys.name(key), cursor, "COUNT", 500))).await?;
        Ok((fields.into_iter().collect(), next))
    }

    async fn are_marked(&self, key: &str, members: &[Bytes]) -> Result<Vec<bool>, StoreError> {
        if members.is_empty() {
            return Ok(Vec::new());
        }
        let scores: Vec<Option<f64>> = self.query(cmd("ZMSCORE").arg(&*self.keys.name(key)).arg(members)).await?;
        Ok(scores.iter().map(Option::is_some).collect())
    }

    async fn marks(&self, key: &str, scores: RangeInclusive<i64>, take: Take) -> Result<Vec<(Bytes, i64)>, StoreError> {
        let (low, high) = scores.into_inner();
        let (name, from, to, limit) = match take {
            Take::First(limit) => ("ZRANGEBYSCORE", low, high, limit),
            Take::Last(limit) => ("ZREVRANGEBYSCORE", high, low, limit),
        };
        let marks: Vec<(Bytes, f64)> = self
            .query(cmd(name).arg((&*self.keys.name(key), from, to, "WITHSCORES", "LIMIT", 0, count(limit))))
            .await?;
        Ok(marks.into_iter().map(|(member, score)| (member, score as i64)).collect())
    }

    async fn entries(&self, key: &str, ids: RangeInclusive<EntryId>, take: Take) -> Result<Vec<Entry>, StoreError> {
        let (low, high) = (ids.start().to_string(), ids.end().to_string());
        let (name, from, to, limit) = match take {
            Take::First(limit) => ("XRANGE", low, high, limit),
            Take::Last(limit) => ("XREVRANGE", high, low, limit),
        };
        Ok(entries(self.query(cmd(name).arg((&*self.keys.name(key), from, to, "COUNT", count(limit)))).await?))
    }

    async fn length(&self, log: &str) -> Result<usize, StoreError> {
        self.query(cmd("XLEN").arg(&*self.keys.name(log))).await
    }

    async fn receive(&self, limit: usize, patience: Duration) -> Result<Vec<Entry>, StoreError> {
        let block = patience.min(LONGEST_BLOCK).as_millis().max(1);
        loop {
            if !self.is_queue_in_order.swap(false, Ordering::AcqRel) {
                self.rewind().await?;
            }
            if let Some(received) = self.read_on(("COUNT", limit, "BLOCK", block)).await? {
                return Ok(received);
            }
        }
    }

    async fn commit(&self, transaction: Transaction) -> Result<Outcome, StoreError> {
        let script = script::invocation(&transaction, &self.keys);
        drop(transaction);
        let appended: Option<String> =
            self.link.run(|mut redis| async move { script.invoke_async(&mut redis).await }).await?;
        Ok(appended.map_or(Outcome::Refused, |id| Outcome::Done { last_appended: id.parse().ok() }))
    }

    async fn check_room(&self) -> Result<(), StoreError> {
        self.query(cmd("ZADD").arg((&*self.keys.name(script::NO_KEY), "XX", 0, ""))).await
    }

    async fn usage(&self) -> Result<Option<f64>, StoreError> {
        let Some(info) = self.info("memory").await? else { return Ok(None) };
        let figure = |name| info.get::<f64>(name).unwrap_or_default();
        let (used, limit) = (figure("used_memory") - figure("mem_not_counted_for_evict"), figure("maxmemory"));
        Ok((limit > 0.0).then(|| used / limit))
    }

    async fn risks(&self) -> Result<Vec<String>, StoreError> {
        let Some(info) = self.info("default").await? else {
            let risk = "Redis denies INFO, so faden cannot warn before it is full. Watch its memory, and see that it is \
                        7.0 or later, with maxmemory-policy noeviction and appendonly yes";
            return Ok(vec![risk.to_owned()]);
        };
        let value = |name| info.get::<String>(name).unwrap_or_default();
        let (policy, version) = (value("maxmemory_policy"), value("redis_version"));
        let risks = [
            (policy != "noeviction").then(|| {
                format!(
                    "Redis may evict beliefs, sessions or the lease: maxmemory-policy is {policy}; set it to noeviction"
                )
            }),
            (value("aof_enabled") != "1")
                .then(|| "a Redis restart loses all since its last snapshot: set appendonly to yes".to_owned()),
            (version.split('.').next().and_then(|major| major.parse::<u32>().ok()) < Some(7))
                .then(|| format!("Redis {version} is too old: faden needs 7.0 or later")),
            (value("cluster_enabled") == "1").then(|| "Redis Cluster is not supported: use one master".to_owned()),
        ];
        Ok(risks.into_iter().flatten().collect())
    }
}
