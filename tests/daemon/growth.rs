//! What must not grow: the store with repeated figures, a session with its products, a commit with the shop.

use chrono::{TimeDelta, Utc};
use faden_actors::ports::store::{EntryId, Take};
use faden_actors::store::journal::{self, ShopEntry, ShopStep};
use faden_bdi::percept::ShopEvent;
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::daemon::{Daemon, competitor, event, eventually, faden, stock};
use crate::product_file::name;
use crate::redis_server::Redis;
use crate::shapes::{VISIT, long_tailed, one_category};

#[tokio::test]
async fn a_repeated_figure_is_kept_nowhere_and_still_outdates_an_older_one_on_any_replica() {
    let redis = Redis::start();
    let settings = [("store.url", redis.url.as_str())];
    let (leader, follower) = (Daemon::start(&settings).await, Daemon::start(&settings).await);
    let figures = |units, amount: &str, hours_ago| {
        let price = event("price.observed", "KAMM", json!({"amount": amount, "currency": "CHF"}));
        let mut events = [stock("KAMM-42", units), price, competitor("KAMM", amount)];
        events.iter_mut().for_each(|event| event["time"] = json!(Utc::now() - TimeDelta::hours(hours_ago)));
        json!(events)
    };
    leader.observe(figures(30, "240.00", 9)).await;
    let kept = || (redis.run::<usize>(("XLEN", "faden:journal")), redis.bytes_of("faden:history:*"));
    let before = kept();
    for hours_ago in [8, 5, 2] {
        leader.observe(figures(30, "240.00", hours_ago)).await;
    }
    assert_eq!(kept(), before);
    leader.stop().await;
    follower.observe(figures(7, "200.00", 4)).await;
    let believed = follower.get("/v1/beliefs/KAMM-42").await;
    assert!(believed["stock"]["value"] == 30 && !believed.to_string().contains("200.00"), "{believed}");
    let reported: chrono::DateTime<Utc> = believed["stock"]["observed_at"].as_str().unwrap().parse().unwrap();
    assert_eq!((Utc::now() - reported).num_hours(), 2);
    assert!(faden(&settings).arg("replay").output().unwrap().status.success());
}

#[tokio::test]
async fn a_price_that_only_renews_its_age_is_journaled_without_its_id() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let mut offers = ["320.00", "320.00", "321.00"].map(|amount| competitor("KAMM", amount));
    for (offer, days_ago) in offers.iter_mut().zip([2, 1, 0]) {
        offer["time"] = json!(Utc::now() - TimeDelta::days(days_ago));
        daemon.observe(offer.clone()).await;
    }
    let steps = entries(&redis).await.into_iter().flatten();
    let ids = steps.filter(|it| matches!(it.percept.content, ShopEvent::CompetitorPrice { .. })).map(|it| it.event_id);
    assert_eq!(json!(ids.collect::<Vec<_>>()), json!([offers[0]["id"], null, offers[2]["id"]]));
}

/// The steps of each commit in the shop's journal.
async fn entries(redis: &Redis) -> Vec<Vec<ShopStep>> {
    let all = journal::of_shop(crate::store::open(&redis.url).as_ref(), EntryId::MIN, Take::First(usize::MAX)).await;
    let steps = |(_, entry)| if let ShopEntry::Steps(steps) = entry { Some(steps) } else { None };
    all.unwrap().into_iter().filter_map(steps).collect()
}

#[tokio::test]
async fn a_session_about_wide_products_is_small_and_replays() {
    let size = async |variants| {
        let (redis, file) = (Redis::start(), one_category(6, variants, long_tailed));
        let settings = [("store.url", redis.url.as_str()), ("shop.catalog", name(&file))];
        let daemon = Daemon::start(&settings).await;
        let (session, mut reply) = (daemon.open_session(None).await, Value::Null);
        for text in VISIT {
            reply = daemon.say(&session, text).await;
        }
        assert_eq!(reply["cart"][0]["sku"], "P0-2", "{reply}");
        let replayed = faden(&settings).args(["replay", "--json"]).output().unwrap();
        let report: Value = serde_json::from_slice(&replayed.stdout).unwrap();
        assert!(replayed.status.success() && report["session_steps"].as_u64() >= Some(5), "{report}");
        redis.bytes_of("faden:{s:*") + redis.bytes_of("faden:offered:*")
    };
    let (narrow, wide) = (size(5).await, size(500).await);
    assert!(wide < 3 * narrow, "{wide} bytes against {narrow}");
}

#[tokio::test]
async fn a_pause_ends_discounts_at_once_and_many_steers_in_several_commits() {
    let (redis, file) = (Redis::start(), one_category(301, 20, |product, _| if product == 300 { 50 } else { 2 }));
    let settings = [("store.url", redis.url.as_str()), ("shop.catalog", name(&file))];
    let daemon = Daemon::start(&settings).await;
    daemon.observe(competitor("P300", "180.00")).await;
    let status = daemon.get("/v1/status").await;
    assert_eq!([&status["steers"], &status["discounts"]], [6000, 1]);
    daemon.post("/v1/strategy/pause", &json!({})).await;
    assert_eq!(daemon.get("/v1/status").await["discounts"], 0);
    eventually("no steer is left", async || (daemon.get("/v1/status").await["steers"] == 0).then_some(())).await;
    let ended = |steps: Vec<ShopStep>| {
        steps.iter().flat_map(|it| &it.decision.status_changes).filter(|it| !it.to.is_open()).count()
    };
    assert!(entries(&redis).await.into_iter().map(ended).max().is_some_and(|most| (1000..=2500).contains(&most)));
    assert!(faden(&settings).arg("replay").output().unwrap().status.success());
}

#[tokio::test]
async fn small_events_without_a_length_take_only_the_room_that_they_need() {
    let daemon = Daemon::start(&[]).await;
    let begin = async |units| daemon.begin_chunked_post(&stock("KAMM-42", units)).await;
    let posts = join_all((20..36).map(begin)).await;
    daemon.observe(stock("KAMM-41", 9)).await;
    for post in posts {
        assert_eq!(post.end().await, 202);
    }
}
