//! The Redis stream and `POST /v1/percepts`.

use faden_actors::ports::store::EntryId;
use reqwest::Method;
use serde_json::{Value, json};

use crate::daemon::{Daemon, answer, eventually, stock};
use crate::redis_server::Redis;

const QUEUE: &str = "faden:percepts";

pub async fn units(daemon: &Daemon, sku: &str) -> Value {
    daemon.get(&format!("/v1/beliefs/{sku}")).await["stock"]["value"].take()
}

#[tokio::test]
async fn malformed_entries_become_dead_letters_with_their_cause_and_block_nothing() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let with = |field: &str, value: Value| {
        let mut event = stock("KAMM-42", 1);
        event[field] = value;
        event.to_string().into_bytes()
    };
    let malformed: [(&[u8], Vec<u8>, &str); 7] = [
        (b"event", b"{not json".into(), "not JSON"),
        (b"event", vec![0xff, 0xfe], "not JSON"),
        (&[0xff], b"x".into(), "no field `event`"),
        (b"event", with("type", json!("weather.observed")), "unknown `type`"),
        (b"event", with("time", json!("yesterday")), "`time` must be"),
        (b"event", with("data", json!({"quantity": "many"})), "`quantity` must be"),
        (b"event", "[".repeat(100_000).into(), "recursion limit"),
    ];
    for (field, value, _) in &malformed {
        redis.run::<String>(("XADD", QUEUE, "*", field, value));
    }
    daemon.observe(stock("KAMM-42", 17)).await;
    assert_eq!(units(&daemon, "KAMM-42").await, 17);
    let dead = crate::store::open(&redis.url);
    let dead = faden_actors::queue::Queue::new(dead, 1).dead_letters(EntryId::MAX, 99).await.unwrap();
    assert_eq!(dead.len(), malformed.len());
    for (letter, (.., cause)) in dead.iter().rev().zip(malformed) {
        assert!(letter.cause.contains(cause), "{}", letter.cause);
    }
    assert_eq!(redis.run::<usize>(("XLEN", QUEUE)), 0);
}

#[tokio::test]
async fn entries_from_before_the_start_and_those_of_a_dead_consumer_are_worked_off() {
    let redis = Redis::start();
    redis.run::<()>(("XGROUP", "CREATE", QUEUE, "faden", 0, "MKSTREAM"));
    redis.run::<String>(("XADD", QUEUE, "*", "event", stock("KAMM-42", 17).to_string()));
    redis.run::<redis::Value>(("XREADGROUP", "GROUP", "faden", "crashed", "STREAMS", QUEUE, ">"));
    redis.run::<String>(("XADD", QUEUE, "*", "event", stock("KAMM-41", 18).to_string()));
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    eventually("the queue is empty", async || (redis.run::<usize>(("XLEN", QUEUE)) == 0).then_some(())).await;
    daemon.observe(stock("KAMM-44", 19)).await;
    assert_eq!([units(&daemon, "KAMM-42").await, units(&daemon, "KAMM-41").await], [17, 18]);
    assert_eq!(redis.run::<Vec<redis::Value>>(("XPENDING", QUEUE, "faden"))[0], redis::Value::Int(0));
}

#[tokio::test]
async fn a_repeated_event_changes_nothing_even_after_a_restart() {
    let redis = Redis::start();
    let (settings, mut repeated) = ([("store.url", redis.url.as_str())], stock("KAMM-42", 17));
    let daemon = Daemon::start(&settings).await;
    daemon.observe(json!([repeated, repeated])).await;
    daemon.stop().await;
    let daemon = Daemon::start(&settings).await;
    (repeated["time"], repeated["data"]["quantity"]) = (json!(chrono::Utc::now()), json!(9));
    daemon.observe(repeated.clone()).await;
    assert_eq!(units(&daemon, "KAMM-42").await, 17);
    repeated["source"] = json!("another");
    daemon.observe(repeated).await;
    assert_eq!(units(&daemon, "KAMM-42").await, 9);
}

#[tokio::test]
async fn a_batch_with_one_malformed_event_is_refused_whole_and_the_event_is_named() {
    let daemon = Daemon::start(&[]).await;
    let post = async |body: Value| answer(daemon.as_operator(Method::POST, "/v1/percepts").json(&body)).await;
    let (status, problem) = post(json!([stock("KAMM-42", 17), {"specversion": "1.0", "source": "erp"}])).await;
    assert_eq!(status, 400);
    assert!(problem["detail"].as_str().unwrap().contains("index 1: `id` is missing"), "{problem}");
    assert_eq!(post(json!([stock("KAMM-41", 18)])).await, (202, json!({"stored": 1})));
    daemon.observe(json!([])).await;
    daemon.observe(stock("KAMM-44", 19)).await;
    assert_eq!([units(&daemon, "KAMM-42").await, units(&daemon, "KAMM-41").await], [20, 18]);
}

#[tokio::test]
async fn an_event_in_binary_mode_counts_as_the_structured_one() {
    let daemon = Daemon::start(&[]).await;
    let post = |kind: &str, data: Value| {
        let headers = [
            ("specversion", "1.0"),
            ("id", "e%C3%A4"),
            ("source", r#""e\rp""#),
            ("type", kind),
            ("subject", "KAMM%2D42"),
        ];
        let request = daemon.as_operator(Method::POST, "/v1/percepts?wait=true").json(&data);
        answer(headers.into_iter().fold(request, |request, (name, value)| request.header(format!("ce-{name}"), value)))
    };
    assert!(post("weather", json!({})).await.1["detail"].as_str().unwrap().contains("unknown `type`"));
    assert_eq!(post("stock.observed", json!({"quantity": 17})).await.0, 200);
    let mut again = stock("KAMM-42", 3);
    (again["id"], again["source"]) = ("eä".into(), "erp".into());
    daemon.observe(again.clone()).await;
    (again["data"], again["data_base64"]) = (Value::Null, "e30=".into());
    let (_, refusal) = answer(daemon.as_operator(Method::POST, "/v1/percepts").json(&again)).await;
    assert!(refusal["detail"].as_str().unwrap().contains("`data_base64` is not read"));
    assert_eq!(units(&daemon, "KAMM-42").await, 17);
}
