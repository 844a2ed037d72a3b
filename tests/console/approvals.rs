//! Approving, rejecting, ending and pausing, and the webhook that tells of proposals.

use serde_json::{Value, json};

use crate::daemon::{Daemon, competitor, eventually};
use crate::harness::{Peer, Visitor, assert_holds, file};
use crate::redis_server::Redis;
use crate::{PROPOSE, TRAIL_SHOES};

async fn proposing() -> (Daemon, String) {
    let daemon = Daemon::start(&[PROPOSE]).await;
    daemon.observe(competitor("GRAT", "189.00")).await;
    let id = daemon.only_discount("proposed").await;
    (daemon, id)
}

#[tokio::test]
async fn an_approval_starts_the_promotion_and_its_story_has_every_stage() {
    let (daemon, id) = proposing().await;
    for _ in 0..2 {
        assert_eq!(
            daemon.rule(&id, "approve").await,
            (200, json!({"id": id, "status": "active", "reason": "approved"}))
        );
    }
    let why = daemon.get(&format!("/v1/intentions/{id}/why")).await;
    let lines = why["steps"].as_array().unwrap().iter().flat_map(|step| step["lines"].as_array().unwrap());
    let story: String = lines.map(|line| format!("{}: {}\n", line["stage"], line["text"]).replace('"', "")).collect();
    let stages = [
        "percept: rival offers Gratläufer 2026 for CHF 189.00",
        "belief: The competitor’s price: unknown → CHF 189.00",
        "desires: For Gratläufer 2026: defend market share",
        "is now proposed",
        "percept: The merchant approved",
        "is now active",
        "command: Start a promotion of 14",
        "outcome: The shop confirmed",
    ];
    assert_holds(&story, &stages);
    let actions = daemon.get("/v1/actions").await["actions"].take();
    assert_eq!([&actions[0]["action"], &actions[0]["via"], &actions[0]["subject"]], ["approve", "api", &id]);
    assert_eq!(daemon.rule(&id, "reject").await.0, 409);
    assert_eq!(daemon.rule("discount-000000000000", "approve").await.0, 404);
}

#[tokio::test]
async fn an_approval_that_the_market_has_overtaken_starts_nothing_and_says_why() {
    let (daemon, id) = proposing().await;
    let visitor = Visitor::logged_in(&daemon).await;
    daemon.observe(competitor("GRAT", "219.00")).await;
    let (status, problem) = daemon.rule(&id, "approve").await;
    assert_eq!(status, 409);
    assert_holds(problem["detail"].as_str().unwrap(), &["cannot approve", "the competitor raised the price"]);
    let led_on = visitor.submit(&format!("/console/intentions/{id}"), &[("ruling", "approve")]).await;
    let page = visitor.text(led_on.headers()["location"].to_str().unwrap()).await;
    assert_holds(&page, &["That was not carried out", "the competitor raised the price"]);
    assert!(daemon.discounts("active").await.is_empty());
}

#[tokio::test]
async fn a_rejected_proposal_returns_only_after_a_material_change() {
    let (daemon, id) = proposing().await;
    assert_eq!(daemon.rule(&id, "reject").await.1["reason"], "rejected");
    daemon.observe(json!([competitor("GRAT", "189.00"), competitor("GRAT", "187.00")])).await;
    assert!(daemon.discounts("proposed").await.is_empty());
    daemon.observe(competitor("GRAT", "169.00")).await;
    assert_ne!(daemon.only_discount("proposed").await, id);
}

#[tokio::test]
async fn a_discount_and_a_purchase_can_be_ended_by_hand() {
    let (daemon, discount) = proposing().await;
    daemon.rule(&discount, "approve").await;
    let session = daemon.open_session(None).await;
    daemon.say(&session, TRAIL_SHOES).await;
    let purchase = daemon.intentions(&format!("session={}", session.id)).await[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(daemon.rule(&purchase, "approve").await.0, 409);
    for (id, told) in [(&discount, "the promotion has ended"), (&purchase, "ended an intention by hand")] {
        let ended = json!({"id": id, "status": "abandoned", "reason": "ended_by_hand"});
        assert_eq!(daemon.rule(id, "end").await, (200, ended));
        assert_holds(&daemon.get(&format!("/v1/intentions/{id}/why")).await.to_string(), &[told]);
    }
    assert_eq!(daemon.get("/v1/kpi").await["abandoned_by_reason"], json!({"ended_by_hand": 1}));
    assert!(!daemon.say(&session, "Ich suche eine Stirnlampe").await["products"].as_array().unwrap().is_empty());
}

#[tokio::test]
async fn the_pause_ends_all_promotions_outlives_a_restart_and_is_lifted_again() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    daemon.observe(competitor("GRAT", "189.00")).await;
    let id = daemon.only_discount("active").await;
    assert_eq!(daemon.post("/v1/strategy/pause", &json!({})).await, json!({"paused": true, "open_commands": 0}));
    let why = daemon.get(&format!("/v1/intentions/{id}/why")).await.to_string();
    assert_holds(&why, &["paused all strategy", "End the promotion", "the promotion has ended"]);
    daemon.stop().await;

    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    daemon.observe(competitor("KAMM", "189.00")).await;
    let status = daemon.get("/v1/status").await;
    assert_eq!([&status["paused"], &status["discounts"], &status["steers"]], [&json!(true), &json!(0), &json!(0)]);
    daemon.post("/v1/strategy/resume", &json!({})).await;
    eventually("both are discounted", async || (daemon.discounts("active").await.len() == 2).then_some(())).await;
}

#[tokio::test]
async fn a_pause_of_many_discounts_gives_each_only_its_own_part_of_the_story() {
    let (redis, ids) = (Redis::start(), (0..40).map(|number| format!("P{number}")));
    let rows: String = ids.clone().map(|id| format!("{id},Product {id},100.00 CHF,30.00 CHF\n")).collect();
    let catalog = file(format!("id,title,price,cost_of_goods_sold\n{rows}"));
    let daemon = Daemon::start(&[("store.url", &redis.url), ("shop.catalog", catalog.to_str().unwrap())]).await;
    daemon.observe(ids.map(|id| competitor(&id, "80.00")).collect()).await;
    let running = daemon.discounts("active").await;
    assert_eq!(running.len(), 40);
    daemon.post("/v1/strategy/pause", &json!({})).await;
    let trail = redis.run::<Vec<String>>(("HVALS", format!("faden:intention:{}", running[0]))).concat();
    assert!(trail.contains("paused") && !trail.contains(&running[1]));
    let why = daemon.get(&format!("/v1/intentions/{}/why", running[0])).await.to_string();
    assert_holds(&why, &["paused all strategy", "is now abandoned", "End the promotion"]);
}

#[tokio::test]
async fn each_proposal_reaches_the_webhook_once_also_after_a_failure_and_a_restart() {
    let (redis, chat) = (Redis::start(), Peer::start(500, ""));
    let hook = format!("{}/hooks/very-secret", chat.url);
    let settings = [
        PROPOSE,
        ("store.url", &redis.url),
        ("announce.url", &hook),
        ("announce.language", "de"),
        ("http.public_url", "https://faden.example"),
    ];
    let message = async |number: usize| -> Value {
        serde_json::from_str(&eventually("the webhook is told", async || chat.accepted().get(number).cloned()).await)
            .unwrap()
    };
    let daemon = Daemon::start(&settings).await;
    let mut undercut = competitor("GRAT", "189.00");
    undercut["data"]["competitor"] = "<!channel>".into();
    daemon.observe(undercut).await;
    daemon.logged("the webhook answered with 500").await;
    chat.answer_with(200, "");
    let first = message(0).await;
    assert_eq!(first["proposals"][0]["id"], daemon.only_discount("proposed").await);
    let text = ["Ein Rabatt wartet", "Gratläufer", "&lt;!channel&gt;", "https://faden.example/console/proposals"];
    assert_holds(first["text"].as_str().unwrap(), &text);
    eventually("it is on record", async || redis.run::<bool>(("EXISTS", "faden:announced")).then_some(())).await;
    assert!(!daemon.log().contains("very-secret"));
    daemon.stop().await;

    let daemon = Daemon::start(&settings).await;
    daemon.observe(competitor("KAMM", "189.00")).await;
    let second = message(1).await["proposals"].take();
    assert_eq!((second.as_array().unwrap().len(), &second[0]["product"]), (1, &json!("KAMM")));
}
