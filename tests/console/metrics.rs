//! `/metrics`, and the example alert rules.

use regex::Regex;
use reqwest::Method;
use serde_json::{Value, json};

use crate::daemon::{Daemon, competitor, event};
use crate::redis_server::Redis;
use crate::{PROPOSE, TRAIL_SHOES};

async fn scrape(daemon: &Daemon) -> String {
    let response = daemon.as_operator(Method::GET, "/metrics").send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "text/plain; version=0.0.4; charset=utf-8");
    response.text().await.unwrap()
}

#[track_caller]
fn value(metrics: &str, series: &str) -> f64 {
    let value = metrics.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok());
    value.unwrap_or_else(|| panic!("{series} is missing in:\n{metrics}"))
}

#[tokio::test]
async fn the_metrics_count_what_happened_and_hold_all_that_the_rules_and_docs_name() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[PROPOSE, ("store.url", &redis.url)]).await;
    let (session, _) = (daemon.open_session(None).await, daemon.open_session(None).await);
    daemon.say(&session, TRAIL_SHOES).await;
    daemon.say(&session, "Vergiss die Trailschuhe.").await;
    redis.run::<()>(("XADD", "faden:percepts", "*", "event", "no JSON"));
    let worthless = event("price.observed", "GRAT", json!({"amount": Value::Null, "currency": "CHF"}));
    daemon.observe(json!([competitor("GRAT", "189.00"), competitor("GRAT", "188.00"), worthless])).await;
    let metrics = scrape(&daemon).await;
    let expected = [
        (r#"faden_abandoned_per_1k_sessions{window="7d"}"#, 500.0),
        (r#"faden_actor_state{actor="planner",state="running"}"#, 1.0),
        (r#"faden_percepts_total{level="shop",verdict="rejected",reason="no_value"}"#, 1.0),
        (r#"faden_reconsiderations_total{weighing="run"}"#, 1.0),
        (r#"faden_strategy_intentions{kind="discount",status="proposed"}"#, 1.0),
        ("faden_turns_total", 2.0),
        ("faden_dead_letters", 1.0),
        ("faden_queue_lag_seconds", 0.0),
    ];
    for (series, expected) in expected {
        assert_eq!(value(&metrics, series), expected, "{series}");
    }
    assert!(value(&metrics, r#"faden_reconsiderations_total{weighing="skipped"}"#) >= 2.0);
    let (name, docs) = (Regex::new(r"\bfaden_\w+").unwrap(), include_str!("../../docs/api.md"));
    // These are there only with a model.
    let needs_no_model = |name: &&str| !name.starts_with("faden_model") && !name.starts_with("faden_embeddings");
    let named = [docs, include_str!("../../scripts/alerts.yml")].into_iter().flat_map(|text| name.find_iter(text));
    for name in named.map(|name| name.as_str()).filter(needs_no_model) {
        assert!(metrics.contains(&format!("# TYPE {name} ")), "{name} is no metric");
    }
    for name in name.find_iter(&metrics).map(|name| name.as_str()) {
        assert!(docs.contains(&format!("`{name}`")), "{name} is missing in docs/api.md");
    }
}

#[tokio::test]
async fn the_queue_lags_while_nobody_works_it_off_and_a_scrape_outlives_redis() {
    let mut redis = Redis::start();
    let settings = [("store.url", redis.url.as_str()), ("store.lease", "1m")];
    let (leader, follower) = (Daemon::start(&settings).await, Daemon::start(&settings).await);
    leader.freeze();
    let a_minute_ago = format!("{}-0", chrono::Utc::now().timestamp_millis() - 60_000);
    redis.run::<()>(("XADD", "faden:percepts", a_minute_ago, "event", competitor("GRAT", "189.00").to_string()));
    let metrics = scrape(&follower).await;
    assert!(value(&metrics, "faden_queue_lag_seconds") >= 60.0);
    assert_eq!(
        ["faden_queue_length", "faden_store_up", "faden_leading"].map(|it| value(&metrics, it)),
        [1.0, 1.0, 0.0]
    );
    redis.kill();
    assert_eq!(value(&scrape(&follower).await, "faden_store_up"), 0.0);
}
