//! The four worked examples, with events from the Redis stream.

use serde_json::{Value, json};

use crate::TRAIL_SHOES;
use crate::daemon::{Daemon, competitor, event, eventually, stock};
use crate::redis_server::Redis;

struct Shop {
    daemon: Daemon,
    redis: Redis,
}

impl Shop {
    async fn open() -> Self {
        let redis = Redis::start();
        Self { daemon: Daemon::start(&[("store.url", &redis.url)]).await, redis }
    }

    async fn publish(&self, event: Value) {
        self.redis.run::<String>(("XADD", "faden:percepts", "*", "event", event.to_string()));
        // The queue is worked off in order, so an event that changes nothing marks the end.
        self.daemon.observe(stock("NO-SUCH-SKU", 1)).await;
    }

    async fn active(&self) -> Vec<String> {
        let all = self.daemon.intentions("level=strategy").await;
        let named = |it: &Value| format!("{} {} {}", it["kind"], it["subject"], it["percent"]).replace(['"'], "");
        let is_ours = |it: &&Value| it["kind"] == "discount" || it["subject"].as_str().unwrap().starts_with("GRAT");
        let mut active: Vec<_> = all.iter().filter(|it| it["status"] == "active").filter(is_ours).map(named).collect();
        active.sort();
        active
    }
}

#[tokio::test]
async fn an_aside_keeps_the_purchase_until_the_order_achieves_it() {
    let shop = Shop::open().await;
    let mut view = event("product.viewed", "MORAENE", json!({"customer": "c-1"}));
    view["time"] = json!(chrono::Utc::now() - chrono::TimeDelta::days(7));
    shop.publish(view).await;
    let (daemon, session) = (&shop.daemon, shop.daemon.open_session(Some("c-1")).await);
    let second = daemon.say(&session, TRAIL_SHOES).await["products"][1].take();
    let sku = format!("{}-43", second["id"].as_str().unwrap());
    assert_eq!(daemon.say(&session, "Das zweite sieht gut aus.").await["cart"][0]["sku"], sku);
    let aside =
        daemon.say(&session, "Übrigens, was kostet der Wanderschuh, den ich letzte Woche angeschaut habe?").await;
    let text = aside["text"].as_str().unwrap();
    assert!(
        text.contains("Moräne") && text.contains("259") && text.contains(second["title"].as_str().unwrap()),
        "{text}"
    );
    let statuses = async || {
        let purchases = daemon.intentions(&format!("session={}", session.id)).await;
        purchases.into_iter().map(|mut purchase| purchase["status"].take()).collect::<Vec<_>>()
    };
    assert_eq!(statuses().await, ["active"]);
    shop.publish(event("order.placed", "1", json!({"session": session.id, "lines": [{"sku": sku, "quantity": 1}]})))
        .await;
    assert_eq!(statuses().await, ["achieved"]);
    assert_eq!(daemon.say(&session, "Was ist im Warenkorb?").await["cart"], json!([]));
    let kpi = daemon.get("/v1/kpi").await;
    assert_eq!(
        (&kpi["sessions"], &kpi["achieved"], &kpi["abandoned_per_1k_sessions"]),
        (&json!(1), &json!(1), &json!(0.0))
    );
}

#[tokio::test]
async fn a_flickering_feed_changes_the_belief_once() {
    let shop = Shop::open().await;
    let before = chrono::Utc::now().to_rfc3339();
    for amount in [json!("199.00"), Value::Null] {
        shop.publish(event("price.observed", "GRAT", json!({"amount": amount, "currency": "CHF"}))).await;
        assert_eq!(shop.daemon.get("/v1/beliefs/GRAT-43").await["price"]["value"], "199.00");
    }
    let then = shop.daemon.get(&format!("/v1/beliefs/GRAT-43?at={before}")).await;
    assert_eq!((&then["price"]["value"], &then["price"]["source"]), (&json!("219.00"), &json!("catalog")));
    let null = &shop.daemon.get("/v1/journal?limit=2").await["steps"][1]["revision"];
    assert_eq!((&null["verdict"], &null["reason"]), (&json!("rejected"), &json!("no_value")));
}

#[tokio::test]
async fn only_a_large_cut_starts_a_discount_and_the_chat_names_its_condition() {
    let shop = Shop::open().await;
    shop.publish(competitor("GRAT", "216.00")).await;
    assert_eq!(shop.active().await, [""; 0]);
    shop.publish(competitor("GRAT", "189.00")).await;
    let [discount] = &shop.active().await[..] else { panic!("expected one discount") };
    let percent = discount.strip_prefix("discount GRAT ").unwrap();
    let reply = shop.daemon.say(&shop.daemon.open_session(None).await, "Was kostet der Gratläufer?").await;
    let text = reply["text"].as_str().unwrap();
    assert!(["13", "14"].contains(&percent) && text.contains(percent) && text.contains("Newsletter"), "{text}");
}

#[tokio::test]
async fn scarce_stock_moves_the_discount_to_the_neighbour_and_steers_shoppers() {
    let shop = Shop::open().await;
    for event in [stock("GRAT-43", 4), stock("GRAT-44", 6), competitor("GRAT", "153.00")] {
        shop.publish(event).await;
    }
    assert_eq!(shop.active().await, ["discount KAMM 24", "steer GRAT-43 null"]);
    let session = shop.daemon.open_session(None).await;
    assert_ne!(shop.daemon.say(&session, TRAIL_SHOES).await["products"][0]["id"], "GRAT");
    assert_eq!(shop.daemon.say(&session, "Ich nehme den Gratläufer 2026.").await["cart"][0]["sku"], "GRAT-43");
}

#[tokio::test]
async fn a_price_that_moves_mid_purchase_is_told() {
    let shop = Shop::open().await;
    let session = shop.daemon.open_session(None).await;
    shop.daemon.say(&session, TRAIL_SHOES).await;
    shop.daemon.say(&session, "Ich nehme den Gratläufer 2026.").await;
    shop.publish(event("price.observed", "GRAT", json!({"amount": "239.00", "currency": "CHF"}))).await;
    let reply = shop.daemon.say(&session, "Danke!").await;
    assert!(["219", "239"].iter().all(|price| reply["text"].as_str().unwrap().contains(price)), "{reply}");
}

#[tokio::test]
async fn a_session_stays_bounded_however_long_it_runs() {
    let shop = Shop::open().await;
    let session = shop.daemon.open_session(None).await;
    let size = || shop.redis.run::<usize>(("HSTRLEN", format!("faden:{{s:{}}}", session.id), "record"));
    let mut sizes = Vec::new();
    for _ in 0..30 {
        for text in [TRAIL_SHOES, "Was kostet der Moräne Dry?", "Vergiss das, ich brauche Wanderschuhe.", "Vergiss es."]
        {
            shop.daemon.say(&session, text).await;
        }
        sizes.push(size());
    }
    let (early, late) = (sizes[10..20].iter().max().unwrap(), sizes[20..].iter().min().unwrap());
    assert!(*late <= early + early / 20, "{sizes:?}");
    let summary =
        async || Some(shop.daemon.get(&format!("/v1/sessions/{}", session.id)).await["beliefs"]["summary"].take());
    eventually("there is a summary", async || summary().await.filter(|summary| !summary.is_null())).await;
}
