//! `faden replay` on journals that the real daemon has written.

use std::time::Duration;

use faden_actors::queue::event::{Body, Event};
use faden_actors::store::keys;
use faden_actors::store::record::encode;
use faden_bdi::percept::{MerchantDecision, ShopEvent};
use serde_json::{Value, json};

use crate::command::{Ran, run};
use crate::daemon::{Daemon, Session, competitor, event, eventually, stock};
use crate::redis_server::Redis;

pub const SAME: &str = "Every decision comes out the same.";
pub const TRAIL_SHOES: &str = "Ich suche Trail-Running-Schuhe, Grösse 43, rund 220 Franken.";

pub struct Recording {
    pub redis: Redis,
    pub daemon: Daemon,
    settings: Vec<(&'static str, &'static str)>,
}

impl Recording {
    pub async fn start(settings: &[(&'static str, &'static str)]) -> Self {
        let redis = Redis::start();
        let daemon = Daemon::start(&[&[("store.url", redis.url.as_str())], settings].concat()).await;
        Self { redis, daemon, settings: settings.to_vec() }
    }

    /// Under the daemon's settings, with `changes`.
    pub fn run(&self, changes: &[(&str, &str)], arguments: &[&str]) -> Ran {
        run(&[&[("store.url", self.redis.url.as_str())], &self.settings[..], changes].concat(), arguments)
    }

    fn replay(&self, changes: &[(&str, &str)]) -> Ran {
        self.run(changes, &["replay"])
    }

    async fn restart(self, settings: &[(&'static str, &'static str)]) -> Self {
        self.daemon.stop().await;
        let daemon = Daemon::start(&[&[("store.url", self.redis.url.as_str())], settings].concat()).await;
        Self { redis: self.redis, daemon, settings: settings.to_vec() }
    }

    async fn undercut(&self, prices: &[(&str, &str)]) {
        for (product, price) in prices {
            self.daemon.observe(competitor(product, price)).await;
        }
    }

    /// Puts the merchant's word on the queue, as the operator routes do, and waits for it.
    async fn operate(&self, event: ShopEvent) {
        let (source, id) = ("operator".into(), faden_actors::random_hex(8));
        let event = Event { source, id, time: Some(chrono::Utc::now()), body: Body::Shop(event) };
        self.redis.run::<String>(("XADD", keys::QUEUE, "*", "own", encode(&event).as_slice()));
        self.daemon.observe(stock("FLASCHE", 50)).await;
    }

    async fn rule(&self, product: &str, decision: MerchantDecision) {
        let intentions = self.daemon.intentions("level=strategy").await;
        let id = intentions.iter().find(|intention| intention["subject"] == product).unwrap()["id"].as_str().unwrap();
        self.operate(ShopEvent::MerchantDecision {
            product: product.into(),
            intention: id.into(),
            decision,
            terms: None,
        })
        .await;
    }
}

/// The four worked examples, with a repeated event and some worthless ones.
pub async fn a_busy_day(daemon: &Daemon) -> Session {
    let session = daemon.open_session(Some("c-1")).await;
    let [near, far] = ["216.00", "189.00"].map(|price| competitor("GRAT", price));
    daemon.observe(event("product.viewed", "MORAENE", json!({"customer": "c-1"}))).await;
    daemon.observe(json!([near, far, far, competitor("GRAT", "1.89")])).await;
    daemon.observe(event("price.observed", "KAMM", json!({"amount": null, "currency": "CHF"}))).await;
    for text in [TRAIL_SHOES, "Das zweite sieht gut aus.", "Was kostet der Moräne Dry?"] {
        daemon.say(&session, text).await;
    }
    daemon.observe(json!([stock("GRAT-43", 4), stock("GRAT-44", 6), competitor("GRAT", "153.00")])).await;
    daemon.observe(event("order.placed", "1", json!({"lines": [{"sku": "TOBEL-42", "quantity": 1}]}))).await;
    daemon.observe(event("price.observed", "TOBEL", json!({"amount": "199.00", "currency": "CHF"}))).await;
    session
}

fn divergences(ran: &Ran) -> Vec<Value> {
    serde_json::from_value(ran.json()["intentions"].take()).unwrap()
}

#[tokio::test]
async fn the_same_settings_reproduce_every_decision_and_nothing_is_written() {
    let shop = Recording::start(&[]).await;
    a_busy_day(&shop.daemon).await;
    let shop = shop.restart(&[]).await;
    shop.undercut(&[("GRAT", "225.00")]).await;
    shop.daemon.stop().await;
    let (settings, before) = ([("store.url", shop.redis.url.as_str())], shop.redis.contents());
    run(&settings, &["replay"]).says(0, &[SAME, "of 1 session"]);
    let report = run(&settings, &["replay", "--json"]).json();
    assert!(report["shop_steps"].as_u64().unwrap() > 35 && report["session_steps"].as_u64().unwrap() >= 5);
    assert_eq!(shop.redis.contents(), before);
}

#[tokio::test]
async fn another_floor_names_the_discounts_that_would_have_differed() {
    let shop = Recording::start(&[]).await;
    shop.undercut(&[("GRAT", "153.00"), ("ULTRA", "280.00"), ("MERINO", "21.00")]).await;
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("other.toml");
    std::fs::write(&other, "[strategy]\nmargin_floor_percent = 35\n").unwrap();
    let ran = shop.run(&[], &["replay", "--config", other.to_str().unwrap()]);
    let phrases = [
        "With strategy.margin_floor_percent = 35 instead of 22:",
        "This discount would not have run:\n  ULTRA: 13 % from",
        "because the margin floor leaves no room",
        "This discount would have run otherwise:\n  GRAT: 8 % from",
        "instead of 24 % from",
    ];
    assert!(!ran.says(1, &phrases).out.contains("MERINO"));
    shop.run(&[], &["replay", "--as-recorded", "--config", other.to_str().unwrap()]).says(0, &[SAME]);
}

#[tokio::test]
async fn settings_that_change_priorities_and_no_action_are_no_difference() {
    let shop = Recording::start(&[]).await;
    a_busy_day(&shop.daemon).await;
    let changes = [("strategy.defend_at_percent", "11"), ("desires.convert", "1.01")];
    shop.replay(&changes).says(0, &["strategy.defend_at_percent = 11 instead of 10", SAME]);
}

#[tokio::test]
async fn other_thresholds_add_and_drop_discounts_steers_and_verdicts() {
    let shop = Recording::start(&[]).await;
    shop.undercut(&[("QUAI", "168.00"), ("SAUM", "160.00"), ("ALP", "60.00")]).await;
    shop.daemon.observe(stock("GRAT-43", 4)).await;
    shop.replay(&[("strategy.defend_at_percent", "5")]).says(1, &["would also have run:\n  QUAI: 7 %"]);
    shop.replay(&[("strategy.scarce_units", "2")]).says(1, &["This steer would not have run:\n  GRAT-43"]);
    shop.replay(&[("strategy.mode", "propose")]).says(1, &["would only have been proposed:\n  SAUM: 16 % proposed"]);
    let phrases = ["would have been judged otherwise:\n  ALP: competitor price", "instead of held (implausible)"];
    shop.replay(&[("beliefs.hold_factor", "3")]).says(1, &phrases);
}

#[tokio::test]
async fn a_deadline_that_only_the_other_settings_have_fires() {
    let shop = Recording::start(&[]).await;
    shop.undercut(&[("GRAT", "189.00")]).await;
    tokio::time::sleep(Duration::from_millis(100)).await;
    shop.daemon.observe(stock("FLASCHE", 50)).await;
    let changes = [("strategy.discount_duration", "50ms"), ("strategy.pause_between_discounts", "1d")];
    let found = divergences(&shop.run(&changes, &["replay", "--json"]));
    let statuses = |side: &str| found.iter().map(|one| one[side]["status"].clone()).collect::<Vec<_>>();
    assert_eq!((statuses("recorded"), statuses("replayed")), (vec![json!("active")], vec![json!("expired")]));
}

#[tokio::test]
async fn the_merchants_decisions_and_pauses_are_carried_over() {
    let shop = Recording::start(&[("strategy.mode", "propose")]).await;
    shop.undercut(&[("GRAT", "205.00"), ("GRAT", "153.00"), ("SAUM", "160.00")]).await;
    shop.rule("GRAT", MerchantDecision::Approve).await;
    shop.rule("SAUM", MerchantDecision::Reject).await;
    shop.replay(&[]).says(0, &[SAME]);
    let changes = [("strategy.margin_floor_percent", "25"), ("strategy.defend_at_percent", "6")];
    let ran = shop.replay(&changes);
    assert!(!ran.says(1, &["would have run otherwise:\n  GRAT: 21 % from"]).out.contains("SAUM"));
    shop.undercut(&[("QUAI", "165.00")]).await;
    shop.operate(ShopEvent::Pause { paused: true }).await;
    shop.operate(ShopEvent::Pause { paused: false }).await;
    let found = divergences(&shop.run(&changes, &["replay", "--json"]));
    let of_quai = found.iter().filter(|one| one["subject"] == "QUAI").map(|one| &one["replayed"]["reason"]);
    assert_eq!(of_quai.collect::<Vec<_>>(), ["paused", "undercut"]);
}

#[tokio::test]
async fn settings_that_changed_on_the_way_reproduce_as_recorded() {
    let shop = Recording::start(&[]).await;
    shop.undercut(&[("GRAT", "153.00")]).await;
    let shop = shop.restart(&[("strategy.margin_floor_percent", "25")]).await;
    eventually("the discount is replaced", async || {
        shop.daemon.intentions("level=strategy").await.iter().any(|one| one["percent"] == 21).then_some(())
    })
    .await;
    shop.run(&[], &["replay", "--as-recorded"]).says(0, &[SAME]);
    shop.replay(&[]).says(1, &["margin_floor_percent = 25 instead of 22:", "GRAT"]);
}

#[tokio::test]
async fn other_chat_settings_name_the_conversation_that_would_have_differed() {
    let shop = Recording::start(&[]).await;
    let session = shop.daemon.open_session(None).await;
    for text in [TRAIL_SHOES, "Leg den ersten in den Warenkorb.", "Noch ein Paar davon."] {
        shop.daemon.say(&session, text).await;
    }
    shop.replay(&[("chat.max_quantity", "1")])
        .says(1, &["This conversation would have taken another turn", &session.id]);
}

#[tokio::test]
async fn trimmed_journals_are_taken_up_at_a_snapshot_and_at_a_checkpoint() {
    let shop = Recording::start(&[("retention.journal", "1s")]).await;
    shop.undercut(&[("GRAT", "189.00")]).await;
    eventually("the discount's step is trimmed", async || {
        (!shop.run(&[], &["journal", "export"]).out.contains(r#"{"steps":"#)).then_some(())
    })
    .await;
    let shop = shop.restart(&[]).await;
    shop.undercut(&[("GRAT", "153.00")]).await;
    let session = shop.daemon.open_session(None).await;
    for text in [TRAIL_SHOES, "Was kostet der Moräne Dry?"].repeat(18) {
        shop.daemon.say(&session, text).await;
    }
    let log = keys::session_journal(&session.id.as_str().into());
    shop.redis.run::<usize>(("XTRIM", &log, "MAXLEN", shop.redis.run::<usize>(("XLEN", &log)) - 3));
    let report = shop.run(&[], &["replay", "--json"]).says(0, &[]).json();
    assert!(report["shop_steps"].as_u64().unwrap() < 10 && report["session_steps"].as_u64().unwrap() > 0, "{report}");
    shop.replay(&[("strategy.max_discount_percent", "10")]).says(1, &["GRAT: 10 %"]);
}

#[test]
fn a_store_without_a_journal_is_trouble_and_no_difference() {
    let mut redis = Redis::start();
    run(&[], &["replay"]).says(2, &["store.url is \"memory\""]);
    run(&[("strategy.mode", "bold")], &["replay"]).says(2, &["strategy.mode"]);
    run(&[("store.url", &redis.url)], &["replay"]).says(2, &["there is no journal"]);
    redis.kill();
    run(&[("store.url", &redis.url)], &["replay"]).says(2, &[]);
}
