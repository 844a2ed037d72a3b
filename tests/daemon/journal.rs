//! The shop's journal and a product's history, where they grow large.

use chrono::Utc;
use faden_actors::ports::store::{EntryId, Take, Transaction, Write};
use faden_actors::store::journal::{self, RECORD, ShopEntry};
use faden_actors::store::keys;
use itertools::Itertools;

use crate::agent::{self, observe};
use crate::daemon::stock;
use crate::redis_server::Redis;
use crate::store;

#[tokio::test(flavor = "multi_thread")]
async fn a_large_entry_is_packed_and_reads_back_whole() {
    let redis = Redis::start();
    let agent = agent::start(store::open(&redis.url), |_| {}).await;
    let (store, events) = (agent.store().as_ref(), (0..200).map(|step| stock("KAMM-42", 15 + step % 9)).collect_vec());
    observe(&agent, &events).await;
    let mut read = journal::of_shop(store, EntryId::MIN, Take::First(99)).await.unwrap().into_iter();
    let of_the_events = |(id, entry)| match entry {
        ShopEntry::Steps(steps) if steps[0].event_id.is_some() => Some((id, steps)),
        _ => None,
    };
    let (id, steps) = read.find_map(of_the_events).unwrap();
    assert_eq!(store.entries(keys::JOURNAL, id..=id, Take::First(1)).await.unwrap()[0].field(RECORD), None);
    let ids = events.iter().map(|event| event["id"].as_str());
    itertools::assert_equal(steps.iter().map(|step| step.event_id.as_deref()), ids);
}

#[tokio::test]
async fn a_packed_entry_that_is_cut_off_is_named() {
    for field in [("packed", vec![0, 1, 0, 0, 0xf0]), ("zstd", vec![0x28, 0xb5, 0x2f, 0xfd, 0])] {
        let (store, fields) = (store::open("memory"), vec![field]);
        let writes = vec![Write::Append { log: keys::JOURNAL.into(), id: "5-1".parse().ok(), fields, keep: None }];
        store.commit(Transaction { guards: Vec::new(), writes }).await.unwrap();
        let error = journal::of_shop(store.as_ref(), EntryId::MIN, Take::First(1)).await.unwrap_err();
        assert!(error.to_string().contains("5-1 is damaged"), "{error}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_belief_is_recalled_from_behind_more_commits_than_one_read_holds() {
    let agent = agent::start(store::open("memory"), |_| {}).await;
    observe(&agent, &[stock("KAMM-42", 14)]).await;
    let then = Utc::now();
    for step in 0..520 {
        observe(&agent, &[stock("KAMM-42", 15 + step % 9)]).await;
    }
    assert_eq!(agent.inspector.beliefs("KAMM-42", Some(then)).await.unwrap().stock.unwrap().value.to_string(), "14");
}

#[tokio::test(flavor = "multi_thread")]
async fn offers_that_repeat_are_stored_once_and_read_with_each_step() {
    let agent = agent::start(store::open("memory"), |_| {}).await;
    let (caller, store) = (agent::shopper(&agent).await, agent.store().as_ref());
    for text in ["Ich suche Trailrunning-Schuhe in Grösse 43, rund 220 Franken.", "Lieber bis 225 Franken."] {
        agent::say(&agent, &caller, text).await.unwrap();
    }
    let log = keys::session_journal(&caller.session);
    let stored = store.entries(&log, EntryId::MIN..=EntryId::MAX, Take::First(2)).await.unwrap();
    let shelves =
        stored.iter().map(|it| str::from_utf8(it.field(RECORD).unwrap()).unwrap().matches("\"shelf\"").count());
    assert_eq!(shelves.collect_vec(), [2, 1]);
    let (_, refined) = journal::of_session(store, &caller.session).await.unwrap().pop().unwrap();
    let [asked, found] = &refined.steps[..] else { panic!("{refined:?}") };
    assert!(found.offers.iter().count() > 1 && found.offers == asked.offers);
}
