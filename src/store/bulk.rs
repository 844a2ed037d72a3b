//! A large transaction as `WATCH` and `MULTI`. That takes a second round trip, and spares Redis passing every value
//! through Lua, which is a third of its work.

use faden_actors::store::{Guard, Outcome, Transaction, Write};
use redis::aio::MultiplexedConnection;
use redis::{FromRedisValue, Pipeline, RedisResult, ServerErrorKind, ToRedisArgs, Value};

use super::commands::Commands;

const LARGE_FROM_ITEMS: usize = 100;

pub(super) struct Bulk {
    /// Watches and reads all that the writes depend on.
    checks: Pipeline,
    expected: Vec<Value>,
    writes: Pipeline,
}

impl Bulk {
    /// `None` for a transaction that is small, or needs the script.
    pub fn of(transaction: &Transaction) -> Option<Self> {
        let needs_script = transaction.writes.iter().any(|write| matches!(write, Write::Scrub { .. }));
        if needs_script || transaction.writes.iter().map(items).sum::<usize>() < LARGE_FROM_ITEMS {
            return None;
        }
        let mut bulk = Self { checks: redis::pipe(), expected: Vec::new(), writes: redis::pipe() };
        bulk.checks.cmd("UNWATCH").ignore();
        for guard in &transaction.guards {
            // The other guards are about logs, which change too often to be watched.
            let Guard::Holds { key, field, value } = guard else { return None };
            bulk.check(key, ("HGET", key, field), value.clone().map_or(Value::Nil, Value::BulkString));
        }
        for write in &transaction.writes {
            // Unlike the script, `MULTI` would go on after an id that Redis refuses.
            if let Write::Append { log, id: Some(id), .. } = write {
                bulk.check(log, ("XRANGE", log, id.to_string(), "+", "COUNT", 1), Value::Array(Vec::new()));
            }
            bulk.writes.add(write);
        }
        bulk.writes.atomic();
        Some(bulk)
    }

    fn check(&mut self, key: &str, read: impl ToRedisArgs, expected: Value) {
        self.checks.cmd("WATCH").arg(key).ignore().command(read);
        self.expected.push(expected);
    }

    /// `None` if nothing was written, and the script must decide: a renewed lease ends a watch just as a lost one does.
    /// A watch belongs to the connection, so only one bulk at a time may use it.
    pub async fn commit(self, mut redis: MultiplexedConnection) -> RedisResult<Option<Outcome>> {
        if self.checks.query_async::<Vec<Value>>(&mut redis).await? != self.expected {
            return Ok(None);
        }
        let replies: Option<Vec<Value>> = match self.writes.query_async(&mut redis).await {
            // A full Redis refuses any `MULTI` that adds something, and takes a script that starts by deleting.
            Err(error) if error.kind() == ServerErrorKind::ExecAbort.into() => None,
            other => other?,
        };
        Ok(replies.map(|replies| {
            // Of all writes, only an append is answered with text.
            let id = replies.into_iter().rfind(|reply| matches!(reply, Value::BulkString(_)));
            Outcome::Done { last_appended: id.and_then(|id| String::from_redis_value(id).ok()?.parse().ok()) }
        }))
    }
}

fn items(write: &Write) -> usize {
    match write {
        Write::Set { fields, .. } => fields.len(),
        Write::Mark { members, .. } => members.len(),
        _ => 1,
    }
}

impl Commands for Pipeline {
    fn command(&mut self, arguments: impl ToRedisArgs) {
        self.add_command(redis::Cmd::new()).arg(arguments);
    }
}
