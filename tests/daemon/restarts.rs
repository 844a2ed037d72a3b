//! What outlasts the daemon, and what outlasts its Redis.

use std::time::Duration;

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::TRAIL_SHOES;
use crate::daemon::{CATALOG, Daemon, answer, competitor, event, eventually, stock};
use crate::queue::units;
use crate::redis_server::Redis;

#[tokio::test]
async fn a_conversation_and_a_strategy_go_on_after_a_crash() {
    let redis = Redis::start();
    let settings = [("store.url", redis.url.as_str()), ("store.lease", "1s")];
    let daemon = Daemon::start(&settings).await;
    daemon.observe(json!([competitor("GRAT", "189.00"), stock("KAMM-42", 17)])).await;
    let (session, message) = (daemon.open_session(None).await, json!({"id": "m1", "text": TRAIL_SHOES}));
    let (reply, intentions) =
        (answer(daemon.message(&session, &message)).await.1, daemon.intentions("level=strategy").await);
    drop(daemon);
    let daemon = Daemon::start(&settings).await;
    assert_eq!(answer(daemon.message(&session, &message)).await.1, reply);
    let cart = daemon.say(&session, "Ich nehme den zweiten.").await["cart"].take();
    assert_eq!(cart[0]["sku"], format!("{}-43", reply["products"][1]["id"].as_str().unwrap()));
    assert_eq!((daemon.intentions("level=strategy").await, units(&daemon, "KAMM-42").await), (intentions, json!(17)));
}

#[tokio::test]
async fn deadlines_fire_without_traffic_after_a_restart() {
    let redis = Redis::start();
    let settings = [("store.url", &*redis.url), ("strategy.discount_duration", "3s"), ("chat.purchase_deadline", "3s")];
    let daemon = Daemon::start(&settings).await;
    let session = daemon.open_session(None).await;
    daemon.say(&session, TRAIL_SHOES).await;
    daemon.observe(competitor("GRAT", "189.00")).await;
    daemon.stop().await;
    // The stored deadlines count, and not what the settings say now.
    let daemon = Daemon::start(&settings[..1]).await;
    for query in ["level=strategy".to_owned(), format!("session={}", session.id)] {
        let has_expired = |intention: &Value| intention["status"] == "expired" && intention["reason"] == "deadline";
        eventually("it expires", async || daemon.intentions(&query).await.into_iter().find(has_expired)).await;
    }
    assert_eq!(daemon.get("/v1/kpi").await["expired"], 1);
}

#[tokio::test]
async fn with_redis_away_requests_get_503_and_work_resumes_by_itself() {
    let mut redis = Redis::start();
    redis.kill();
    let daemon = Daemon::launch(&[("store.url", &redis.url)]).await;
    assert_eq!([daemon.status("/readyz").await, daemon.status("/healthz").await], [503, 200]);
    redis.resume();
    daemon.ready().await;
    let session = daemon.open_session(None).await;
    daemon.say(&session, TRAIL_SHOES).await;
    redis.kill();
    let message = || daemon.message(&session, &json!({"id": "m2", "text": "Ich nehme den ersten."}));
    let percept = daemon.as_operator(Method::POST, "/v1/percepts").json(&stock("KAMM-42", 1));
    for request in
        [message(), percept, daemon.request(Method::POST, "/v1/sessions"), daemon.request(Method::GET, "/readyz")]
    {
        let response = request.send().await.unwrap();
        assert_eq!((response.status().as_u16(), response.headers().contains_key("retry-after")), (503, true));
    }
    assert_eq!(daemon.get("/healthz").await["status"], "degraded");
    redis.resume();
    daemon.ready().await;
    assert_eq!(answer(message()).await.1["cart"][0]["quantity"], 1);
    daemon.observe(stock("KAMM-42", 17)).await;
    assert_eq!(units(&daemon, "KAMM-42").await, 17);
    eventually("all is well", async || (daemon.get("/healthz").await["status"] == "ok").then_some(())).await;
}

#[tokio::test]
async fn every_key_of_a_session_expires_however_long_it_has_run() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let session = daemon.open_session(None).await;
    // The 513th reply opens a second hash.
    for (turns, expected) in [(1, 3), (511, 3), (1, 4)] {
        for _ in 0..turns {
            daemon.say(&session, "Hallo").await;
        }
        let keys: Vec<String> = redis.run(("KEYS", format!("*{}*", session.id)));
        assert_eq!(keys.len(), expected, "{keys:?}");
        keys.iter().for_each(|key| assert!(redis.run::<i64>(("TTL", key)) > 0, "{key}"));
    }
}

#[tokio::test]
async fn a_redis_that_comes_back_empty_gets_the_catalogue_again() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    redis.run::<()>("FLUSHALL");
    daemon.observe(stock("KAMM-42", 17)).await;
    assert_eq!(units(&daemon, "KAMM-42").await, 17);
    assert_eq!(
        daemon.say(&daemon.open_session(None).await, TRAIL_SHOES).await["products"].as_array().unwrap().len(),
        3
    );
}

#[tokio::test]
async fn sigterm_finishes_the_turn_in_flight_and_frees_the_lease() {
    let redis = Redis::start();
    let mut daemon =
        Daemon::start(&[("store.url", &redis.url), ("store.timeout", "60s"), ("store.lease", "10m")]).await;
    let session = daemon.open_session(None).await;
    redis.run::<()>(("CLIENT", "PAUSE", 60_000, "WRITE"));
    let stop = async {
        let is_held = || {
            redis
                .run::<String>(("CLIENT", "LIST"))
                .lines()
                .any(|client| client.contains("flags=b") && client.contains("cmd=evalsha"))
        };
        tokio::time::sleep(Duration::from_millis(500)).await;
        eventually("the turn waits for Redis", async || is_held().then_some(())).await;
        daemon.signal(Signal::TERM);
        daemon.logged("draining").await;
        assert_eq!(daemon.status("/readyz").await, 503);
        redis.run::<()>(("CLIENT", "UNPAUSE"));
    };
    let (reply, ()) = tokio::join!(daemon.say(&session, TRAIL_SHOES), stop);
    assert_eq!(reply["products"].as_array().unwrap().len(), 3);
    assert!(daemon.exit().await.success());
    assert!(!redis.run::<bool>(("EXISTS", "faden:lease")));
}

#[tokio::test]
async fn an_edited_product_file_is_read_while_serving_and_a_bad_row_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "id;title;price\nA;Bratpfanne;49.00\nB;Kochtopf;teuer\nC;Wok;89.00\n").unwrap();
    let daemon = Daemon::start(&[("shop.catalog", file.path().to_str().unwrap())]).await;
    assert!(daemon.log().contains("line 3"), "{}", daemon.log());
    assert_eq!(daemon.get("/v1/beliefs/C").await["price"]["value"], "89.00");
    daemon.observe(event("price.observed", "A", json!({"amount": "45.00", "currency": "CHF"}))).await;
    std::fs::write(&file, "no product file").unwrap();
    daemon.logged("degraded").await;
    assert_eq!(daemon.get("/v1/beliefs/A").await["price"]["value"], "45.00");
    std::fs::copy(CATALOG, &file).unwrap();
    let is_found = async || daemon.get("/v1/search?q=Stirnlampe").await["products"].get(0).map(drop);
    eventually("the new catalogue is searched", is_found).await;
    eventually("the old one is gone", async || (daemon.status("/v1/beliefs/A").await == 404).then_some(())).await;
}
