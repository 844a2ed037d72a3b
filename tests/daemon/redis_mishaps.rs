//! A Redis that is full, emptied, ahead of the clock, or sparing with its commands.

use std::time::Duration;

use itertools::Itertools;
use reqwest::Method;
use serde_json::{Value, json};

use crate::daemon::{ADMIN_TOKEN, Daemon, answer, competitor, eventually, faden, stock};
use crate::product_file::{command, is};
use crate::queue::units;
use crate::redis_server::Redis;

fn info(redis: &Redis, field: &str) -> u64 {
    redis.run::<redis::InfoDict>("INFO").get(field).unwrap()
}

fn doctor(settings: &[(&str, &str)]) -> (bool, String) {
    let output = faden(settings).arg("doctor").output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

async fn running_discounts(daemon: &Daemon) -> Vec<Value> {
    let all = daemon.intentions("level=strategy").await;
    all.into_iter().filter(|it| it["kind"] == "discount" && it["status"] == "active").collect()
}

#[tokio::test]
async fn after_an_id_from_the_future_undated_events_and_the_operators_commands_work() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    redis.run::<()>(("XADD", "faden:percepts", "4102444800000-0", "event", stock("KAMM-41", 30).to_string()));
    let mut undated = [stock("KAMM-42", 17), competitor("GRAT", "189.00"), competitor("KAMM", "199.00")];
    undated.iter_mut().for_each(|event| event["time"] = Value::Null);
    daemon.observe(json!(undated)).await;
    let running = running_discounts(&daemon).await;
    assert_eq!((units(&daemon, "KAMM-42").await, running.is_empty()), (json!(17), false));
    assert!(command(&daemon, &["end", running[0]["id"].as_str().unwrap()]).status.success());

    // The queue takes no further entry now.
    redis.run::<()>(("XADD", "faden:percepts", format!("{0}-{0}", u64::MAX), "event", "{}"));
    assert!(command(&daemon, &["pause"]).status.success());
    assert_eq!(
        (daemon.get("/v1/status").await["paused"].take(), running_discounts(&daemon).await),
        (json!(true), vec![])
    );
}

#[tokio::test]
async fn a_full_redis_is_foretold_and_told_takes_a_pause_and_is_freed_by_a_shorter_retention() {
    let redis = Redis::start();
    let settings = [("store.url", redis.url.as_str())];
    let daemon = Daemon::start(&settings).await;
    daemon.observe(competitor("GRAT", "189.00")).await;
    let before = info(&redis, "used_memory");
    for _ in 0..8 {
        daemon.observe(json!((0..1000).map(|n| stock("KAMM-42", 20 + n % 9)).collect_vec())).await;
    }
    let used = info(&redis, "used_memory");
    redis.run::<()>(("CONFIG", "SET", "maxmemory", used * 11 / 10));
    daemon.logged("of its maxmemory").await;
    assert!(matches!(doctor(&settings), (true, text) if text.contains("of its maxmemory")));

    redis.run::<()>(("CONFIG", "SET", "maxmemory", (before + used) / 2));
    daemon.logged("Redis is full").await;
    let refused = answer(daemon.as_operator(Method::POST, "/v1/percepts").json(&stock("KAMM-42", 1))).await;
    assert_eq!((refused.0, daemon.status("/readyz").await), (503, 503));
    assert!(matches!(doctor(&settings), (false, text) if text.contains("Redis is full")));
    let browser = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let login = browser.post(format!("{}/console/login", daemon.url)).body(format!("admin_token={ADMIN_TOKEN}"));
    let login = login.header("content-type", "application/x-www-form-urlencoded").header("origin", &daemon.url);
    assert_eq!(login.send().await.unwrap().status(), 303);
    assert_eq!(daemon.post("/v1/strategy/pause", &json!({})).await, json!({"paused": true, "open_commands": 0}));
    assert_eq!(running_discounts(&daemon).await, [Value::Null; 0]);

    daemon.stop().await;
    let daemon =
        Daemon::start(&[settings[0], ("retention.journal", "1s"), ("retention.duplicate_markers", "1s")]).await;
    daemon.observe(stock("KAMM-42", 17)).await;
}

#[tokio::test]
async fn an_emptied_redis_is_named_and_the_pause_holds() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    daemon.post("/v1/strategy/pause", &json!({})).await;
    daemon.freeze();
    redis.run::<()>("FLUSHALL");
    redis.run::<()>(("XADD", "faden:percepts", "*", "event", competitor("GRAT", "189.00").to_string()));
    daemon.signal(rustix::process::Signal::CONT);
    daemon.logged("Redis has been emptied").await;
    daemon.ready().await;
    daemon.observe(stock("KAMM-41", 30)).await;
    assert_eq!(
        (daemon.get("/v1/status").await["paused"].take(), running_discounts(&daemon).await),
        (json!(true), vec![])
    );
    assert_eq!(
        daemon.say(&daemon.open_session(None).await, crate::TRAIL_SHOES).await["products"][0]["available"],
        true
    );
    is(&daemon, "degraded").await;
    let (_, report) = doctor(&[("store.url", &redis.url)]);
    assert!(report.contains("warn  Redis has been emptied"), "{report}");
    daemon.stop().await;
    is(&Daemon::start(&[("store.url", &redis.url)]).await, "degraded").await;
}

#[tokio::test]
async fn a_redis_that_denies_info_serves_on_the_same_connections() {
    let redis = Redis::start();
    redis.run::<()>(("ACL", "SETUSER", "shop", "on", ">word", "~*", "+@all", "-@dangerous"));
    let url = format!("redis://shop:word@127.0.0.1:{}", redis.port);
    assert!(matches!(doctor(&[("store.url", &url)]), (true, text) if text.contains("denies INFO")));
    let daemon = Daemon::start(&[("store.url", &url)]).await;
    daemon.observe(stock("KAMM-42", 17)).await;
    let connections = info(&redis, "total_connections_received");
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert_eq!(info(&redis, "total_connections_received"), connections + 1);
    eventually("it is said once", async || (daemon.log().matches("denies INFO").count() == 1).then_some(())).await;
}

#[test]
fn a_redis_that_denies_scripts_fails_the_doctor() {
    let redis = Redis::start();
    redis.run::<()>(("ACL", "SETUSER", "shop", "on", ">word", "~*", "+@all", "-@scripting"));
    let url = format!("redis://shop:word@127.0.0.1:{}", redis.port);
    assert!(matches!(doctor(&[("store.url", &url)]), (false, text) if text.contains("evalsha")));
}
