//! One suite for both stores.

use std::sync::Arc;
use std::time::Duration;

use faden_actors::store::record::{decode, encode};
use faden_actors::store::{Bytes, EntryId, Guard, Outcome, Store, Take, Transaction, Write, keys};

use crate::daemon::eventually;
use crate::redis_server::Redis;

const ALL: std::ops::RangeInclusive<EntryId> = EntryId::MIN..=EntryId::MAX;

pub fn open(url: &str) -> Arc<dyn Store> {
    faden::store::open(&faden::store::Settings { url: url.into(), ..Default::default() }).unwrap()
}

macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {
        mod in_memory {
            $(#[tokio::test]
            async fn $test() {
                super::$test(super::open("memory")).await;
            })*
        }

        mod on_redis {
            $(#[tokio::test]
            async fn $test() {
                let redis = super::Redis::start();
                super::$test(super::open(&redis.url)).await;
            })*
        }
    };
}

on_both_stores!(
    a_failed_guard_leaves_every_write_undone,
    of_racing_commits_on_one_version_exactly_one_lands,
    a_large_hash_is_scanned_whole,
    a_timeline_is_read_by_score_from_either_end,
    a_log_keeps_its_order_and_is_trimmed,
    the_queue_repeats_what_is_not_acknowledged,
    a_waiting_reader_is_woken_by_an_entry,
    an_expired_key_is_gone,
);

async fn write(store: &Arc<dyn Store>, writes: Vec<Write>) -> Option<EntryId> {
    match store.commit(writes.into()).await.unwrap() {
        Outcome::Done { last_appended } => last_appended,
        Outcome::Refused => panic!("a commit without guards was refused"),
    }
}

fn append(log: &str, text: &str, keep: Option<usize>) -> Write {
    Write::Append { log: log.into(), id: None, fields: vec![("event", text.into())], keep }
}

fn texts(entries: &[faden_actors::store::Entry]) -> Vec<&str> {
    entries.iter().map(|entry| str::from_utf8(entry.field("event").unwrap()).unwrap()).collect()
}

async fn a_failed_guard_leaves_every_write_undone(store: Arc<dyn Store>) {
    write(&store, vec![Write::set("h", "version", "1"), append("log", "a", None)]).await;
    let failing = [
        Guard::holds("h", "version", Some(b"2")),
        Guard::holds("h", "version", None),
        Guard::holds("h", "other", Some(b"")),
        Guard::Exists { key: "h".into(), field: "other".into() },
        Guard::NoLongerThan { log: "log".into(), entries: 0 },
        Guard::HasEntry { log: "log".into(), id: EntryId::MIN.next() },
    ];
    for guard in failing {
        let guards = vec![Guard::holds("h", "version", Some(b"1")), guard.clone()];
        let writes = vec![Write::set("h", "version", "9"), append("log", "b", None)];
        assert_eq!(store.commit(Transaction { guards, writes }).await.unwrap(), Outcome::Refused, "{guard:?}");
    }
    assert_eq!(store.field("h", "version").await.unwrap().unwrap(), b"1");
    assert_eq!(store.length("log").await.unwrap(), 1);
}

async fn of_racing_commits_on_one_version_exactly_one_lands(store: Arc<dyn Store>) {
    let race = (0..20).map(|_| {
        let writes =
            vec![Write::set("h", "version", "1"), Write::Increment { key: "h".into(), field: "won".into(), by: 1 }];
        store.commit(Transaction { guards: vec![Guard::holds("h", "version", None)], writes })
    });
    let outcomes = futures_util::future::try_join_all(race).await.unwrap();
    assert_eq!(outcomes.iter().filter(|outcome| outcome.is_done()).count(), 1);
    assert_eq!(store.field("h", "won").await.unwrap().unwrap(), b"1");
}

async fn a_large_hash_is_scanned_whole(store: Arc<dyn Store>) {
    let fields: Vec<_> = (0..9000).map(|number| (format!("ü{number}"), vec![0, 255, (number % 256) as u8])).collect();
    write(&store, vec![Write::Set { key: "h".into(), fields: fields.clone() }]).await;
    assert_eq!(store.hash("h").await.unwrap(), fields.into_iter().collect());
    write(&store, vec![Write::Unset { key: "h".into(), fields: vec!["ü1".into()] }]).await;
    let found = store.fields(&[("h", "ü1"), ("none", "ü2"), ("h", "ü2")]).await.unwrap();
    assert_eq!(found, [None, None, Some(vec![0, 255, 2])]);
}

async fn a_timeline_is_read_by_score_from_either_end(store: Arc<dyn Store>) {
    let marks =
        |marks: &[(&str, i64)]| marks.iter().map(|(member, score)| (Bytes::from(*member), *score)).collect::<Vec<_>>();
    let members = marks(&[("a", 1), ("b", 2), ("c", 3), ("d", 1_798_761_600_001), ("a", 4)]);
    write(&store, vec![Write::Mark { key: "t".into(), members }]).await;
    assert_eq!(store.marks("t", 2..=4, Take::First(2)).await.unwrap(), marks(&[("b", 2), ("c", 3)]));
    assert_eq!(
        store.marks("t", 0..=i64::MAX, Take::Last(2)).await.unwrap(),
        marks(&[("d", 1_798_761_600_001), ("a", 4)])
    );
    write(&store, vec![Write::UnmarkThrough { key: "t".into(), score: 2 }, Write::unmark("t", "a")]).await;
    let asked = ["a", "b", "c"].map(Bytes::from);
    assert_eq!(store.are_marked("t", &asked).await.unwrap(), [false, false, true]);
}

async fn a_log_keeps_its_order_and_is_trimmed(store: Arc<dyn Store>) {
    let last = write(&store, ["a", "b", "c", "d", "e"].map(|text| append("log", text, Some(4))).into()).await.unwrap();
    let entries = store.entries("log", ALL, Take::First(usize::MAX)).await.unwrap();
    assert_eq!((texts(&entries), entries[3].id), (vec!["b", "c", "d", "e"], last));
    let (trim, remove) = (Write::TrimBefore { log: "log".into(), id: entries[1].id }, vec![entries[2].id]);
    write(&store, vec![trim, Write::Remove { log: "log".into(), ids: remove }]).await;
    assert_eq!(texts(&store.entries("log", ALL, Take::Last(9)).await.unwrap()), ["e", "c"]);
}

async fn the_queue_repeats_what_is_not_acknowledged(store: Arc<dyn Store>) {
    write(&store, ["a", "b", "c"].map(|text| append(keys::QUEUE, text, None)).into()).await;
    let first = store.receive(2, Duration::ZERO).await.unwrap();
    assert_eq!(texts(&first), ["a", "b"]);
    assert_eq!(store.receive(2, Duration::ZERO).await.unwrap(), first);
    write(&store, vec![Write::Acknowledge { ids: first.iter().map(|entry| entry.id).collect() }]).await;
    assert_eq!(texts(&store.receive(2, Duration::ZERO).await.unwrap()), ["c"]);
    assert_eq!(store.length(keys::QUEUE).await.unwrap(), 1);
}

async fn a_waiting_reader_is_woken_by_an_entry(store: Arc<dyn Store>) {
    assert_eq!(store.receive(1, Duration::from_millis(1)).await.unwrap(), []);
    let read =
        eventually("the entry is received", async || store.receive(1, Duration::from_secs(600)).await.unwrap().pop());
    let (entry, id) = tokio::join!(read, write(&store, vec![append(keys::QUEUE, "a", None)]));
    assert_eq!(Some(entry.id), id);
}

async fn an_expired_key_is_gone(store: Arc<dyn Store>) {
    let expiries = [("brief", Duration::from_millis(1)), ("lasting", Duration::MAX)];
    write(
        &store,
        expiries.iter().flat_map(|(key, after)| [Write::set(key, "f", "v"), Write::expire(key, *after)]).collect(),
    )
    .await;
    eventually("the key expires", async || store.field("brief", "f").await.unwrap().is_none().then_some(())).await;
    assert!(store.field("lasting", "f").await.unwrap().is_some());
}

#[test]
fn a_record_of_a_later_format_is_refused_by_name() {
    assert_eq!(decode::<u8>(&encode(&7)).unwrap(), 7);
    let error = decode::<u8>(br#"{"format": 99, "record": {"new": true}}"#).unwrap_err().to_string();
    assert!(error.contains("format 99") && error.contains("upgrade faden"), "{error}");
}

#[tokio::test]
async fn redis_settings_that_lose_data_are_named() {
    let (safe, unsafe_one) =
        (Redis::start(), Redis::start_with(&["--appendonly", "no", "--maxmemory-policy", "allkeys-lru"]));
    assert_eq!(open(&safe.url).risks().await.unwrap(), [""; 0]);
    let risks = open(&unsafe_one.url).risks().await.unwrap().join("\n");
    assert!(risks.contains("allkeys-lru") && risks.contains("appendonly"), "{risks}");
}
