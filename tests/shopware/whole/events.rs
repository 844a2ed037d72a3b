//! From the shop's webhooks and queues to beliefs, and from intentions to promotions.

use serde_json::{Value, json};

use super::site::{Site, TRAIL_SHOES, assert_says};
use crate::daemon::{competitor, event, eventually};
use crate::rabbit::Rabbit;
use crate::recorded::{self, http, id, list, text};
use crate::stand_in::price;

const STRATEGY: &str = "level=strategy";

impl Site {
    async fn active_promotion(&self) -> Value {
        let active = || self.shop.world().promotions.iter().find(|promotion| promotion["active"] == true).cloned();
        eventually("a promotion runs", async || active()).await
    }

    async fn no_promotion_runs(&self) {
        let is_quiet = || self.shop.world().promotions.iter().all(|promotion| promotion["active"] == false);
        eventually("no promotion runs", async || is_quiet().then_some(())).await;
    }

    async fn forgets(&self, sku: &str) {
        let path = format!("/v1/beliefs/{sku}");
        eventually(&format!("{sku} is gone"), async || (self.daemon.status(&path).await == 404).then_some(())).await;
    }
}

#[tokio::test]
async fn from_nothing_to_ready_with_the_doctor_saying_what_is_missing() {
    let site = Site::before_installing(&[]).await;
    assert_eq!((site.daemon.status("/healthz").await, site.daemon.status("/readyz").await), (200, 503));
    let (is_well, report) = site.run(&["doctor"]).await;
    assert!(!is_well && report.contains("app:install"), "{report}");

    site.install().await;
    site.daemon.ready().await;
    let (is_well, report) = site.run(&["doctor"]).await;
    assert!(is_well && report.contains("Redis") && report.contains("Store API"), "{report}");
    let beliefs = site.daemon.get("/v1/beliefs/GRAT-43").await;
    assert_eq!((&beliefs["price"]["value"], &beliefs["price"]["source"]), (&json!("219.00"), &json!("shopware")));

    site.shop.world().app.shop_secret = None;
    assert!(site.shop.register().await.unwrap_err().contains("faden shopware forget"));
    assert!(site.run(&["shopware", "forget"]).await.0);
    site.shop.register().await.unwrap();
    site.shop.act(|world| world.edit("GRAT-43", "stock", 11.into())).await;
    site.believes("GRAT-43", "stock", 11).await;
}

#[tokio::test]
async fn scarce_sizes_and_a_competitor_at_153_end_in_a_promotion_on_the_neighbour() {
    let site = Site::start().await;
    site.shop.act(|world| world.edit("GRAT-43", "stock", 4.into())).await;
    site.shop.act(|world| world.edit("GRAT-44", "stock", 6.into())).await;
    site.believes("GRAT-44", "stock", 6).await;
    assert_eq!(site.intends(STRATEGY, "steer", "active").await["subject"], "GRAT-43");

    site.daemon.observe(competitor("GRAT", "153.00")).await;
    let discount = site.intends(STRATEGY, "discount", "active").await;
    assert_eq!((&discount["subject"], &discount["percent"]), (&json!("KAMM"), &json!(24)));
    assert_eq!(site.active_promotion().await["discounts"][0]["value"], 24);

    let (session, token) = (site.daemon.open_session(None).await, site.shop.world().subscriber("anna"));
    let offered = site.say(&session, &token, TRAIL_SHOES).await;
    assert_ne!(offered["products"][0]["id"], "GRAT");
    assert_says(&offered, "24");
    site.shop.world().put_in_cart(&token, "GRAT-43", 1);
    let reply = site.say(&session, &token, "Leg den Kammflug Pro in Grösse 43 in den Warenkorb.").await;
    // 219 in full, and 229 less 24 %.
    assert_eq!(reply["total"], "393.04", "{reply}");

    site.daemon.observe(competitor("GRAT", "225.00")).await;
    site.no_promotion_runs().await;
    assert_eq!(site.shop.world().promotions.len(), 1);
    let (is_same, report) = site.run(&["replay"]).await;
    assert!(is_same, "{report}");
}

#[tokio::test]
async fn a_rising_cost_ends_a_promotion_that_would_pass_the_floor() {
    let site = Site::start().await;
    site.daemon.observe(competitor("GRAT", "189.00")).await;
    site.active_promotion().await;
    site.shop.act(|world| world.edit("GRAT-45", "purchasePrices", price(172.0))).await;
    assert_eq!(site.intends(STRATEGY, "discount", "abandoned").await["reason"], "margin_floor");
    let on_flagship =
        |promotion: &Value| promotion["active"] == true && text(&promotion["name"]).contains("Gratläufer");
    eventually("it is off", async || (!site.shop.world().promotions.iter().any(on_flagship)).then_some(())).await;
}

#[tokio::test]
async fn a_new_tier_or_currency_price_under_the_floor_ends_a_promotion() {
    let in_euros = json!([price(219.0)[0], {"currencyId": recorded::EUROS, "net": 165, "gross": 178.37}]);
    let tier = json!([
        {"ruleId": id("all"), "quantityStart": 1, "quantityEnd": 9, "price": price(219.0)},
        {"ruleId": id("all"), "quantityStart": 10, "quantityEnd": null, "price": price(168.0)},
    ]);
    for (field, value) in [("price", in_euros), ("prices", tier)] {
        let site = Site::start().await;
        site.daemon.observe(competitor("GRAT", "189.00")).await;
        let promotion = site.active_promotion().await;
        site.shop.act(|world| world.edit("GRAT-45", field, value)).await;
        assert_eq!(site.intends(STRATEGY, "discount", "abandoned").await["reason"], "margin_floor", "{field}");
        let is_off = || site.shop.world().promotion(text(&promotion["id"]))["active"] == false;
        eventually("it is off", async || is_off().then_some(())).await;
    }
}

#[tokio::test]
async fn a_merchant_who_switches_a_promotion_off_is_obeyed() {
    let site = Site::start_with(&[("shopware.reconcile_every", "500ms")]).await;
    site.daemon.observe(competitor("GRAT", "189.00")).await;
    let promotion = site.active_promotion().await;
    site.shop.world().promotion(text(&promotion["id"]))["active"] = false.into();
    assert_eq!(site.intends(STRATEGY, "discount", "abandoned").await["reason"], "switched_off");
    site.daemon.observe(competitor("GRAT", "188.00")).await;
    assert_eq!(site.shop.world().promotions.len(), 1);
    site.no_promotion_runs().await;
}

#[tokio::test]
async fn webhooks_change_beliefs_and_a_forged_one_or_a_feed_does_not() {
    let site = Site::start().await;
    site.shop.act(|world| world.edit("KAMM", "price", price(239.0))).await;
    site.believes("KAMM-43", "price", "239.00").await;
    site.shop.act(|world| world.delete("TOBEL-43")).await;
    site.forgets("TOBEL-43").await;
    site.shop.act(|world| world.edit("QUAI", "active", false.into())).await;
    site.forgets("QUAI-43").await;

    site.shop.world().catalogue.own(&id("SAUM-43"))["stock"] = 9.into();
    let forged = recorded::request(&site.daemon.url, &recorded::noted("3-webhooks", "a variant's stock"));
    let forged = forged.build().unwrap();
    let request = http().post(format!("{}/shopware/webhook", site.daemon.url)).headers(forged.headers().clone());
    assert_eq!(request.body(forged.body().unwrap().as_bytes().unwrap().to_vec()).send().await.unwrap().status(), 401);
    site.believes("SAUM-43", "stock", 14).await;
    // A feed that disagrees has the shop read again.
    site.daemon.observe(event("stock.observed", "SAUM-43", json!({"quantity": 2}))).await;
    site.believes("SAUM-43", "stock", 9).await;
}

#[tokio::test]
async fn the_reconciliation_catches_what_no_webhook_told() {
    let site = Site::start_with(&[("shopware.reconcile_every", "500ms")]).await;
    let (session, token) = (site.daemon.open_session(None).await, site.shop.world().log_in("first", "anna"));
    site.say(&session, &token, TRAIL_SHOES).await;
    site.say(&session, &token, "Ich nehme den Kammflug Pro.").await;
    {
        let mut world = site.shop.world();
        world.app.webhooks.iter_mut().for_each(|webhook| webhook["active"] = false.into());
        world.order(&token);
        world.delete("ALLEE");
        world.catalogue.own(&id("QUAI"))["visibilities"] = json!([]);
    }
    site.believes("KAMM-43", "stock", 19).await;
    site.forgets("ALLEE-43").await;
    site.forgets("QUAI-43").await;
    site.intends(&format!("session={}", session.id), "purchase", "achieved").await;
    site.daemon.logged("webhook is switched off").await;
}

#[tokio::test]
async fn a_webhook_naming_twenty_thousand_products_is_worked_off() {
    let site = Site::start().await;
    {
        let mut world = site.shop.world();
        world.catalogue.own(&id("GRAT-43"))["stock"] = 9.into();
        world.announce("product.written", (1..20_000).map(|number| id(&number.to_string())).chain([id("GRAT-43")]));
    }
    assert_eq!(site.shop.deliver().await, [204]);
    site.believes("GRAT-43", "stock", 9).await;
}

/// The recorded message, observed now, with another amount and id.
fn from_symfony(message: &str, amount: &str) -> String {
    let now = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true);
    // The same length keeps PHP's byte count true.
    message.replace("2026-12-01T08:00:00Z", &now).replace("199.00", amount).replace("e1", &amount[1..3])
}

impl Site {
    /// Waits until the journal holds a feed's claim of this price.
    async fn has_heard(&self, amount: &str) {
        let is_it = |step: &Value| step["percept"]["source"] == "erp" && step["percept"].to_string().contains(amount);
        let look = async || list(&self.daemon.get("/v1/journal?limit=100").await["steps"]).iter().any(is_it);
        eventually(&format!("{amount} is journaled"), async || look().await.then_some(())).await;
    }
}

#[tokio::test]
async fn symfonys_redis_transport_reaches_the_daemon_in_both_its_forms() {
    let site = Site::start().await;
    site.redis.run::<()>(("XGROUP", "CREATE", "faden:percepts", "symfony", "0", "MKSTREAM"));
    for (note, amount) in [("Redis transport, default", "171.00"), ("Redis transport, serializer=0", "172.00")] {
        let message = from_symfony(text(&recorded::noted("8-messenger", note)["fields"]["message"]), amount);
        site.redis.run::<String>(("XADD", "faden:percepts", "*", "message", message));
        site.has_heard(amount).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn amqp_reaches_the_daemon_and_its_outage_shows_in_the_health_log() {
    let mut rabbit = Rabbit::start().await;
    let site = Site::start_with(&[("amqp.url", &rabbit.url)]).await;
    site.daemon.logged("reading percepts from AMQP").await;
    let bare = from_symfony(text(&recorded::noted("8-messenger", "AMQP transport")["body"]), "171.00");
    let undercut = competitor("GRAT", "189.00");
    let enveloped = json!({"body": undercut.to_string(), "headers": {}}).to_string();
    rabbit.publish("faden", &[&bare, "{broken", &enveloped, &enveloped]).await;

    site.has_heard("171.00").await;
    assert_eq!(site.active_promotion().await["discounts"][0]["value"], 14);
    assert_eq!(eventually("the dead letter", async || rabbit.take("faden.percepts.dead").await).await, "{broken");
    assert_eq!(site.daemon.intentions(STRATEGY).await.iter().filter(|it| it["kind"] == "discount").count(), 1);
    assert!(site.run(&["doctor"]).await.1.contains("ok    AMQP"));

    rabbit.kill();
    site.daemon.logged("the AMQP queue is not being read: ").await;
    assert_eq!(site.daemon.status("/readyz").await, 200);
}
