//! A transaction as the arguments of `commit.lua`.

use std::sync::LazyLock;

use faden_actors::store::{EntryId, Guard, Transaction, Write, keys};
use redis::{Script, ScriptInvocation, ToRedisArgs};

pub(super) const GROUP: &str = "faden";

/// Lua's `unpack` takes about 8,000 values.
const ITEMS_A_COMMAND: usize = 1000;
/// Redis refuses an expiry that overflows its clock.
const LONGEST_EXPIRY_MS: u128 = 1 << 45;

static COMMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("commit.lua")));

pub(super) fn invocation(transaction: &Transaction) -> ScriptInvocation<'static> {
    let mut script = COMMIT.prepare_invoke();
    for guard in &transaction.guards {
        match guard {
            Guard::Holds { key, field, value: Some(value) } => script.key(key).arg(("holds", field, value)),
            Guard::Holds { key, field, value: None } => script.key(key).arg(("exists", field, 0)),
            Guard::Exists { key, field } => script.key(key).arg(("exists", field, 1)),
            Guard::NoLongerThan { log, entries } => script.key(log).arg(("length", "", entries)),
            Guard::HasEntry { log, id } => script.key(log).arg(("entry", "", id.to_string())),
        };
    }
    transaction.writes.iter().for_each(|write| add(&mut script, write));
    script
}

fn add(script: &mut ScriptInvocation, write: &Write) {
    let texts = |ids: &[EntryId]| ids.iter().map(EntryId::to_string).collect::<Vec<_>>();
    match write {
        Write::Set { key, fields } => chunked(script, ("HSET", key), fields),
        Write::Unset { key, fields } => chunked(script, ("HDEL", key), fields),
        Write::Increment { key, field, by } => command(script, ("HINCRBY", key, field, by)),
        Write::Mark { key, members } => {
            chunked(script, ("ZADD", key), &members.iter().map(|(member, score)| (score, member)).collect::<Vec<_>>());
        }
        Write::Unmark { key, members } => chunked(script, ("ZREM", key), members),
        Write::UnmarkThrough { key, score } => command(script, ("ZREMRANGEBYSCORE", key, "-inf", score)),
        Write::Append { log, id, fields, keep } => {
            let id = id.map_or("*".to_owned(), |id| id.to_string());
            command(script, ("XADD", log, keep.map(|keep| ("MAXLEN", keep)), id, fields));
        }
        Write::Remove { log, ids } => chunked(script, ("XDEL", log), &texts(ids)),
        Write::Scrub { log } => command(script, ("rebuild", log)),
        Write::TrimBefore { log, id } => command(script, ("XTRIM", log, "MINID", id.to_string())),
        Write::Acknowledge { ids } => {
            chunked(script, ("XACK", keys::QUEUE, GROUP), &texts(ids));
            // `receive` goes in order and leaves nothing out, so all before the last is done too.
            ids.iter()
                .max()
                .into_iter()
                .for_each(|last| command(script, ("XTRIM", keys::QUEUE, "MINID", last.next().to_string())));
        }
        Write::Expire { key, after } => command(script, ("PEXPIRE", key, after.as_millis().min(LONGEST_EXPIRY_MS))),
        Write::Delete { key } => command(script, ("UNLINK", key)),
    }
}

fn command(script: &mut ScriptInvocation, arguments: impl ToRedisArgs) {
    let mut count = Count(0);
    arguments.write_redis_args(&mut count);
    script.arg(count.0).arg(arguments);
}

fn chunked(script: &mut ScriptInvocation, head: impl ToRedisArgs, items: &[impl ToRedisArgs]) {
    items.chunks(ITEMS_A_COMMAND).for_each(|items| command(script, (&head, items)));
}

/// Counts arguments without copying them.
struct Count(usize);

impl redis::RedisWrite for Count {
    fn write_arg(&mut self, _: &[u8]) {
        self.0 += 1;
    }

    fn writer_for_next_arg(&mut self) -> impl std::io::Write + '_ {
        self.0 += 1;
        std::io::sink()
    }
}
