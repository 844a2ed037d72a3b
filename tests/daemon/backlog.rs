//! A backlog of several reads. The load of `tests/faults` is too light for one.

use faden_actors::ports::store::{EntryId, Take};
use faden_actors::store::journal::{self, ShopEntry};
use faden_actors::store::keys::{DEAD_LETTERS, QUEUE};
use itertools::Itertools;
use rustix::process::Signal;

use crate::daemon::{Daemon, eventually, faden, stock};
use crate::queue::units;
use crate::redis_server::Redis;

const ENTRIES_A_READ: usize = 4000;
const WAVE: usize = 3 * ENTRIES_A_READ;

fn backlog(redis: &Redis) -> usize {
    redis.run(("XLEN", QUEUE))
}

/// Adds events that are numbered from `first`, and returns once a part is committed.
async fn flood(redis: &Redis, first: usize) {
    let mut wave = redis::pipe();
    for number in first..first + WAVE {
        let mut event = stock(["KAMM-41", "KAMM-42", "KAMM-44"][number % 3], 100 + number as u32 % 50);
        event["id"] = number.to_string().into();
        wave.xadd(QUEUE, "*", &[("event", event.to_string())]).ignore();
    }
    let mut connection = redis::Client::open(redis.url.as_str()).unwrap().get_connection().unwrap();
    let (whole,): (usize,) = wave.xlen(QUEUE).atomic().query(&mut connection).unwrap();
    let is_under_way = async || (backlog(redis) < whole).then_some(());
    eventually("the backlog is being worked off", is_under_way).await;
}

#[tokio::test]
async fn a_backlog_is_journaled_once_and_in_order_though_its_readers_freeze_and_crash() {
    let redis = Redis::start();
    let settings = [("store.url", redis.url.as_str()), ("store.lease", "2s")];
    let (first, second) = (Daemon::start(&settings).await, Daemon::start(&settings).await);

    flood(&redis, 0).await;
    first.freeze();
    let left = backlog(&redis);
    eventually("the other replica is at work", async || (backlog(&redis) + 1000 < left).then_some(())).await;
    first.signal(Signal::CONT);
    flood(&redis, WAVE).await;
    drop(second);
    eventually("the queue is empty", async || (backlog(&redis) == 0).then_some(())).await;

    let store = crate::store::open(&redis.url);
    let entries = journal::of_shop(store.as_ref(), EntryId::MIN, Take::First(usize::MAX)).await.unwrap();
    let steps = entries.into_iter().flat_map(|(_, entry)| match entry {
        ShopEntry::Steps(steps) => steps,
        _ => Vec::new(),
    });
    let numbers = steps.filter_map(|step| step.event_id?.parse::<usize>().ok()).collect_vec();
    assert_eq!(numbers.iter().enumerate().find(|(place, number)| place != *number), None);
    assert_eq!((numbers.len(), redis.run::<usize>(("XLEN", DEAD_LETTERS))), (2 * WAVE, 0));
    assert!(faden(&settings).arg("replay").output().unwrap().status.success());
}

#[tokio::test]
async fn a_repeat_is_known_while_its_original_is_still_being_worked_off() {
    let (redis, mut wave) = (Redis::start(), redis::pipe());
    let mut events = (1..ENTRIES_A_READ).map(|_| stock("KAMM-41", 20)).collect_vec();
    let (original, mut repeat) = (stock("KAMM-42", 17), stock("KAMM-42", 9));
    repeat["id"] = original["id"].clone();
    events.extend([original, repeat]);
    events.iter().for_each(|event| _ = wave.xadd(QUEUE, "*", &[("event", event.to_string())]));
    wave.exec(&mut redis::Client::open(redis.url.as_str()).unwrap()).unwrap();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    eventually("the queue is empty", async || (backlog(&redis) == 0).then_some(())).await;
    assert_eq!(units(&daemon, "KAMM-42").await, 17);
}
