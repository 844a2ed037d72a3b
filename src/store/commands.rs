//! The Redis commands that each write stands for.

use faden_actors::store::{EntryId, Write};
use redis::ToRedisArgs;

/// Lua's `unpack` takes about 8,000 values.
const ITEMS_A_COMMAND: usize = 1000;
/// Redis refuses an expiry that overflows its clock.
const LONGEST_EXPIRY_MS: u128 = 1 << 45;

pub(super) trait Commands {
    fn command(&mut self, arguments: impl ToRedisArgs);

    fn chunked(&mut self, head: impl ToRedisArgs, items: &[impl ToRedisArgs]) {
        items.chunks(ITEMS_A_COMMAND).for_each(|items| self.command((&head, items)));
    }

    fn add(&mut self, write: &Write) {
        match write {
            Write::Set { key, fields } => self.chunked(("HSET", key), fields),
            Write::Unset { key, fields } => self.chunked(("HDEL", key), fields),
            Write::Increment { key, field, by } => self.command(("HINCRBY", key, field, by)),
            Write::Mark { key, members } => {
                self.chunked(("ZADD", key), &members.iter().map(|(member, score)| (score, member)).collect::<Vec<_>>());
            }
            Write::Unmark { key, members } => self.chunked(("ZREM", key), members),
            Write::UnmarkThrough { key, score } => self.command(("ZREMRANGEBYSCORE", key, "-inf", score)),
            Write::Append { log, id, fields, keep } => {
                let id = id.map_or("*".to_owned(), |id| id.to_string());
                self.command(("XADD", log, keep.map(|keep| ("MAXLEN", keep)), id, fields));
            }
            Write::Remove { log, ids } => {
                self.chunked(("XDEL", log), &ids.iter().map(EntryId::to_string).collect::<Vec<_>>())
            }
            Write::Scrub { log } => self.command(("rebuild", log)),
            Write::TrimBefore { log, id } => self.command(("XTRIM", log, "MINID", id.to_string())),
            Write::Expire { key, after } => self.command(("PEXPIRE", key, after.as_millis().min(LONGEST_EXPIRY_MS))),
            Write::Delete { key } => self.command(("UNLINK", key)),
        }
    }
}
