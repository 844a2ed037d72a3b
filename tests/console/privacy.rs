//! Export and erasure, checked against all of Redis and the log.

use futures_util::future::join_all;
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::TRAIL_SHOES;
use crate::daemon::{Daemon, Session, answer, event, eventually, stock};
use crate::harness::{Visitor, assert_holds};
use crate::redis_server::Redis;

/// A customer who has left traces of every kind.
struct Shopper {
    customer: String,
    words: String,
    order: String,
    session: Session,
}

impl Shopper {
    async fn visit(daemon: &Daemon, redis: &Redis, name: &str) -> Self {
        let (customer, words, order) = (format!("{name}/4711"), format!("quux{name}"), format!("order-of-{name}"));
        let session = daemon.open_session(Some(&customer)).await;
        for text in [
            TRAIL_SHOES,
            "Das zweite bitte.",
            &format!("Ich suche einen {words}"),
            "Ich will mit einem Menschen sprechen.",
        ] {
            daemon.say(&session, text).await;
        }
        let lines = json!([{"sku": "GRAT-43", "quantity": 1}]);
        let mut ordered = event("order.placed", &order, json!({"customer": customer, "lines": lines}));
        ordered["id"] = order.clone().into();
        let malformed = [
            event("order.placed", &order, json!({"customer": customer, "lines": "none"})).to_string(),
            format!("{{\"session\": \"{}\", \"note\": \"{words}", session.id),
        ];
        for event in malformed {
            redis.run::<()>(("XADD", "faden:percepts", "*", "event", event));
        }
        daemon.observe(json!([event("product.viewed", "MORAENE", json!({"customer": customer})), ordered])).await;
        Self { customer, words, order, session }
    }

    fn traces(&self) -> [&str; 4] {
        [&self.customer, &self.words, &self.order, &self.session.id]
    }

    fn path(&self) -> String {
        format!("/v1/customers/{}", self.customer.replace('/', "%2F"))
    }
}

fn found<'a>(traces: &[&'a str], text: &str) -> Vec<&'a str> {
    traces.iter().copied().filter(|trace| text.contains(trace)).collect()
}

#[tokio::test]
async fn erasure_leaves_nothing_in_redis_or_the_log_and_spares_everyone_else() {
    let redis = Redis::start();
    let settings = [("store.url", redis.url.as_str()), ("log.level", "trace"), ("store.lease", "1m")];
    let (leader, daemon) = (Daemon::start(&settings).await, Daemon::start(&settings).await);
    let (erika, other) = (Shopper::visit(&daemon, &redis, "erika").await, Shopper::visit(&daemon, &redis, "max").await);
    // While the writer stands still, events wait on the queue. It has read the first ones already.
    leader.freeze();
    let view = event("product.viewed", "SAUM", json!({"customer": erika.customer}));
    for event in [format!("not JSON about {}", erika.customer), view.to_string()] {
        redis.run::<()>(("XADD", "faden:percepts", "*", "event", event));
    }
    assert_eq!(found(&erika.traces(), &redis.contents()), erika.traces());

    let export = daemon.json_of(&["customer", "export", &erika.customer]).await;
    assert_eq!(export["customer"]["beliefs"]["views"][0]["value"], "MORAENE");
    assert_holds(&export["sessions"][0]["journal"].to_string(), &[TRAIL_SHOES, &erika.words]);
    let count = |part: &str| export[part].as_array().unwrap().len();
    assert_eq!([count("sessions"), count("queued"), count("dead_letters")], [1, 2, 2]);
    assert_eq!(found(&other.traces(), &export.to_string()), [""; 0]);

    let erased = daemon.json_of(&["customer", "erase", &erika.customer]).await;
    assert_eq!(erased, json!({"customers": 1, "sessions": 1, "queued": 2, "dead_letters": 2}));
    leader.signal(Signal::CONT);
    // The sender delivers an event again, and the shopper's browser still has its token.
    daemon.observe(view).await;
    assert_eq!(answer(daemon.message(&erika.session, &json!({"text": erika.words}))).await.0, 401);

    let (stored, logged) = (redis.contents(), leader.log() + &daemon.log());
    assert_eq!(found(&erika.traces(), &stored), [""; 0]);
    assert!(!stored.contains("\"SAUM\",\"source\":\"test\""), "the late view is back");
    assert_eq!(found(&other.traces(), &stored), other.traces());
    assert_eq!(found(&[erika.traces(), other.traces()].concat(), &logged), [""; 0]);
    let nothing = json!({"customer": null, "sessions": [], "queued": [], "dead_letters": []});
    assert_eq!(daemon.get(&format!("{}/export", erika.path())).await, nothing);
    assert_holds(&daemon.get("/v1/actions").await.to_string(), &["export", "erase", "export"]);

    // What docs/privacy.md says of the append-only file.
    let on_disk = || {
        let files = redis.folder().join("appendonlydir").read_dir().unwrap();
        let bytes = files.filter_map(|file| std::fs::read(file.ok()?.path()).ok()).collect::<Vec<_>>().concat();
        String::from_utf8_lossy(&bytes).contains(&erika.words)
    };
    assert!(on_disk());
    redis.run::<()>(("CONFIG", "SET", "rdbcompression", "no"));
    redis.run::<()>("BGREWRITEAOF");
    eventually("the file is rewritten", async || (!on_disk()).then_some(())).await;
}

#[tokio::test]
async fn turns_that_are_under_way_bring_nothing_back() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let erika = Shopper::visit(&daemon, &redis, "erika").await;
    let texts = [TRAIL_SHOES, "Das erste bitte.", &erika.words, "Ich will mit einem Menschen sprechen."];
    let turns =
        texts.iter().cycle().take(40).map(|text| answer(daemon.message(&erika.session, &json!({"text": text}))));
    let erasure = async {
        daemon.say(&erika.session, "Hallo").await;
        answer(daemon.as_operator(Method::DELETE, &erika.path())).await
    };
    let ((erased, _), turns) = tokio::join!(erasure, join_all(turns));
    assert!(erased == 200 && turns.iter().all(|(status, _)| [200, 401].contains(status)), "{turns:?}");
    // A stop waits for the Summarizer.
    daemon.stop().await;
    assert_eq!(found(&erika.traces(), &redis.contents()), [""; 0]);
}

#[tokio::test]
async fn erasing_a_session_takes_its_note_from_the_customer_and_leaves_the_rest() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let erika = Shopper::visit(&daemon, &redis, "erika").await;
    end_visit(&redis, &erika.session);
    let beliefs = async || daemon.get(&erika.path()).await["beliefs"].take();
    eventually("the note is written", async || beliefs().await.to_string().contains(&erika.words).then_some(())).await;

    let visitor = Visitor::logged_in(&daemon).await;
    let whom = [("id", erika.session.id.as_str()), ("is_sure", "on")];
    let download: Value = visitor.submit("/console/export", &whom).await.json().await.unwrap();
    assert_eq!(download["sessions"][0]["id"], erika.session.id);
    assert_holds(&visitor.submit("/console/erase", &whom[..1]).await.text().await.unwrap(), &["Nothing was erased"]);
    assert_holds(&visitor.submit("/console/erase", &whom).await.text().await.unwrap(), &["Erased.", "sessions: 1"]);

    daemon.observe(stock("GRAT-43", 11)).await;
    assert_eq!(found(&[&erika.words, &erika.session.id], &redis.contents()), [""; 0]);
    let (present, at) = (beliefs().await, crate::harness::now().await);
    assert_eq!(present["views"][0]["value"], "MORAENE");
    assert_eq!(daemon.get(&format!("{}?at={at}", erika.path())).await["beliefs"], present);
}

#[tokio::test]
async fn a_short_id_reaches_only_its_own_dead_letters_and_the_guest_session_that_its_order_named() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let guest = daemon.open_session(None).await;
    daemon.say(&guest, TRAIL_SHOES).await;
    for (customer, total) in [("77", "42.50"), ("42", "1.00")] {
        let malformed = event("order.placed", "1", json!({"customer": customer, "total": total}));
        redis.run::<()>(("XADD", "faden:percepts", "*", "event", malformed.to_string()));
    }
    let lines = json!([{"sku": "GRAT-43", "quantity": 1}]);
    daemon.observe(event("order.placed", "2", json!({"customer": "42", "session": guest.id, "lines": lines}))).await;
    assert_eq!(daemon.json_of(&["customer", "erase", "1"]).await["dead_letters"], 0);
    let export = daemon.get("/v1/customers/42/export").await;
    assert_eq!((export["dead_letters"].as_array().unwrap().len(), &export["sessions"][0]["id"]), (1, &json!(guest.id)));
    assert!(!export["dead_letters"].to_string().contains("42.50"));
    daemon.json_of(&["customer", "erase", "42"]).await;
    assert_eq!(found(&[&guest.id, "42.50"], &redis.contents()), ["42.50"]);
}

/// Makes it seem that the shopper's last message was an hour ago.
fn end_visit(redis: &Redis, session: &Session) {
    let key = format!("faden:{{s:{}}}", session.id);
    let mut stored: Value = serde_json::from_str(&redis.run::<String>(("HGET", &key, "record"))).unwrap();
    stored["record"]["unnoted_since"] = json!(chrono::Utc::now() - chrono::TimeDelta::hours(1));
    redis.run::<()>(("HSET", &key, "record", stored.to_string()));
    redis.run::<()>(("HINCRBY", &key, "version", 100));
    redis.run::<()>(("ZADD", "faden:deadlines", 0, &session.id));
}
