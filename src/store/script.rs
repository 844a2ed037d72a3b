//! A transaction as the arguments of `commit.lua`.

use std::sync::LazyLock;

use faden_actors::store::{Guard, Transaction};
use redis::{Script, ScriptInvocation, ToRedisArgs};

use super::commands::Commands;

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
    transaction.writes.iter().for_each(|write| script.add(write));
    script
}

impl Commands for ScriptInvocation<'_> {
    fn command(&mut self, arguments: impl ToRedisArgs) {
        let mut count = Count(0);
        arguments.write_redis_args(&mut count);
        self.arg(count.0).arg(arguments);
    }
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
