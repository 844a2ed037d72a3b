//! A transaction as the arguments of `commit.lua`.

use std::sync::LazyLock;

use faden_actors::ports::store::{EntryId, Guard, Transaction, Write};
use redis::{Script, ScriptInvocation, ToRedisArgs};

use super::keys::Keys;

/// Lua's `unpack` takes about 8,000 values.
const ITEMS_A_COMMAND: usize = 1000;
/// Redis refuses an expiry that overflows its clock.
const LONGEST_EXPIRY_MS: u128 = 1 << 45;

/// It never exists.
pub(super) const NO_KEY: &str = "faden:nothing";

static COMMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("commit.lua")));

pub(super) fn invocation(transaction: &Transaction, keys: &Keys) -> ScriptInvocation<'static> {
    let mut script = COMMIT.prepare_invoke();
    for guard in &transaction.guards {
        match guard {
            Guard::Holds { key, field, value: Some(value) } => {
                script.key(&*keys.name(key)).arg(("holds", field, value))
            }
            Guard::Holds { key, field, value: None } => script.key(&*keys.name(key)).arg(("exists", field, 0)),
            Guard::NoLongerThan { log, entries } => script.key(&*keys.name(log)).arg(("length", "", entries)),
            Guard::HasEntry { log, id } => script.key(&*keys.name(log)).arg(("entry", "", id.to_string())),
        };
    }
    transaction.writes.iter().for_each(|write| add(&mut script, write, keys));
    script
}

fn add(script: &mut ScriptInvocation, write: &Write, keys: &Keys) {
    match write {
        // Redis checks its limit only at a script's first write, and never refuses to remove something.
        Write::EvenIfFull => command(script, ("UNLINK", &*keys.name(NO_KEY))),
        Write::Set { key, fields } => chunked(script, ("HSET", &*keys.name(key)), fields),
        Write::Unset { key, fields } => chunked(script, ("HDEL", &*keys.name(key)), fields),
        Write::Increment { key, field, by } => command(script, ("HINCRBY", &*keys.name(key), field, by)),
        Write::Mark { key, members } => {
            chunked(
                script,
                ("ZADD", &*keys.name(key)),
                &members.iter().map(|(member, score)| (score, member)).collect::<Vec<_>>(),
            );
        }
        Write::Unmark { key, members } => chunked(script, ("ZREM", &*keys.name(key)), members),
        Write::UnmarkThrough { key, score } => command(script, ("ZREMRANGEBYSCORE", &*keys.name(key), "-inf", score)),
        Write::Append { log, id, fields, keep } => {
            let id = id.map_or("*".to_owned(), |id| id.to_string());
            command(script, ("XADD", &*keys.name(log), keep.map(|keep| ("MAXLEN", keep)), id, fields));
        }
        Write::Remove { log, ids } => {
            chunked(script, ("XDEL", &*keys.name(log)), &ids.iter().map(EntryId::to_string).collect::<Vec<_>>())
        }
        Write::Scrub { log } => command(script, ("rebuild", &*keys.name(log))),
        Write::TrimBefore { log, id } => command(script, ("XTRIM", &*keys.name(log), "MINID", id.to_string())),
        Write::Expire { key, after } => {
            command(script, ("PEXPIRE", &*keys.name(key), after.as_millis().min(LONGEST_EXPIRY_MS)))
        }
        Write::Delete { key } => command(script, ("UNLINK", &*keys.name(key))),
    }
}

fn chunked(script: &mut ScriptInvocation, head: impl ToRedisArgs, items: &[impl ToRedisArgs]) {
    items.chunks(ITEMS_A_COMMAND).for_each(|items| command(script, (&head, items)));
}

fn command(script: &mut ScriptInvocation, arguments: impl ToRedisArgs) {
    let arguments = arguments.to_redis_args();
    script.arg(arguments.len()).arg(arguments);
}
