//! A shop whose webhooks do not arrive.

use super::site::{Site, cart};
use crate::daemon::{eventually, stock};
use crate::recorded::id;
use crate::stand_in::{price, random_id};

/// Over a quarter of the SKUs.
const SHOES: [&str; 8] = ["GRAT", "KAMM", "WIESE", "MORAENE", "SAUM", "BISE", "ALLEE", "QUAI"];

#[tokio::test]
async fn changes_that_nobody_announced_fail_the_doctor_until_a_webhook_comes() {
    let site = Site::start_with(&[("shopware.reconcile_every", "1s")]).await;
    let synced = async || assert!(site.run(&["sync"]).await.0);
    synced().await;
    site.shop.act(|world| world.edit("KAMM-43", "stock", 15.into())).await;
    site.shop.world().catalogue.own(&id("ZELT"))["visibilities"][0]["visibility"] = 20.into();
    for _ in 0..2 {
        synced().await;
    }
    assert!(site.run(&["doctor"]).await.0, "a visibility changes without a webhook");

    site.shop.world().catalogue.own(&id("KAMM-43"))["stock"] = 14.into();
    site.daemon.logged("webhooks do not arrive").await;
    let (has_passed, said) = site.run(&["doctor"]).await;
    assert!(!has_passed && said.contains("messenger:consume") && said.contains("move-shop-permanently"), "{said}");
    site.shop.act(|world| world.edit("KAMM-43", "stock", 13.into())).await;
    eventually("the doctor is content", async || site.run(&["doctor"]).await.0.then_some(())).await;
}

#[tokio::test]
async fn the_floor_needs_no_webhook() {
    let mut site = Site::start().await;
    site.discount("KAMM", "199.00").await;
    site.stop().await;
    site.resume().await;
    let reads = || site.shop.calls("/search/product").into_iter().filter(|it| it.body["filter"][0]["type"] == "multi");
    let is_alone =
        |call: &crate::stand_in::Call| call.body["filter"][0]["queries"][0]["value"] == serde_json::json!([id("KAMM")]);
    eventually("the audit has it read", async || reads().find(is_alone)).await;
    site.shop.world().catalogue.own(&id("KAMM"))["purchasePrices"] = price(200.0);
    assert!(site.run(&["sync"]).await.1.contains("28 products"));
    assert_eq!(site.intends("level=strategy", "discount", "abandoned").await["reason"], "margin_floor");
}

#[tokio::test]
async fn a_sync_that_fails_says_why() {
    let site = Site::start().await;
    site.shop.world().app.privileges.retain(|privilege| privilege != "category:read");
    let (has_passed, said) = site.run(&["sync"]).await;
    assert!(!has_passed && said.contains("category:read"), "{said}");
}

#[tokio::test]
async fn a_shop_that_suddenly_lists_little_is_believed_only_when_confirmed() {
    let site = Site::start().await;
    let products = async || site.daemon.get("/v1/status").await["products"].as_u64().unwrap();
    let all = products().await;
    SHOES.iter().for_each(|number| site.shop.world().catalogue.own(&id(number))["active"] = false.into());
    assert!(!site.run(&["sync"]).await.0);
    site.daemon.logged("sync --confirm").await;
    assert_eq!(products().await, all);
    assert!(site.run(&["sync", "--confirm"]).await.0);
    assert_eq!(products().await, all - SHOES.len() as u64);
}

#[tokio::test]
async fn a_mass_delisting_that_a_webhook_announces_is_held_too_and_nothing_of_it_is_sold() {
    let site = Site::start().await;
    site.discount("KAMM", "199.00").await;
    let products = async || site.daemon.get("/v1/status").await["products"].as_u64().unwrap();
    let all = products().await;
    let switch = |is_active: bool| {
        site.shop.act(move |world| {
            SHOES.iter().for_each(|number| world.catalogue.own(&id(number))["active"] = is_active.into());
            world.announce("product.written", SHOES.map(id));
        })
    };
    switch(false).await;
    site.daemon.logged("sync --confirm").await;
    assert_eq!(products().await, all);
    let (session, token) = (site.daemon.open_session(None).await, random_id());
    let reply = site.say(&session, &token, "Ich nehme den Kammflug Pro in Grösse 43.").await;
    assert_eq!((cart(&reply), &reply["products"]), (Vec::new(), &serde_json::json!([])), "{reply}");

    switch(true).await;
    let is_well = async || (site.daemon.get("/healthz").await["status"] == "ok").then_some(());
    eventually("the hold has ended", is_well).await;
    site.intends("level=strategy", "discount", "active").await;
}

#[tokio::test]
async fn the_audit_ends_no_discount_of_a_range_that_is_hidden_without_a_word() {
    let mut site = Site::start().await;
    site.discount("KAMM", "199.00").await;
    SHOES.iter().for_each(|number| site.shop.world().catalogue.own(&id(number))["active"] = false.into());
    // As after an audit or a shopper's quote, one product is read alone: first before any sync, then during the hold.
    let read_alone = async |site: &Site| {
        site.shop.act(|world| world.announce("product.written", [id("KAMM")])).await;
        site.daemon.observe(stock("ZELT", 1)).await;
    };
    read_alone(&site).await;
    site.daemon.logged("sync --confirm").await;
    read_alone(&site).await;
    site.stop().await;
    site.resume().await;
    assert!(!site.run(&["sync"]).await.0);
    assert_eq!(site.daemon.get("/v1/status").await["discounts"], 1);

    assert!(site.run(&["sync", "--confirm"]).await.0);
    assert_eq!(site.intends("level=strategy", "discount", "abandoned").await["reason"], "delisted");
}

#[tokio::test]
async fn a_single_discounted_product_that_goes_is_delisted() {
    let site = Site::start().await;
    site.discount("KAMM", "199.00").await;
    site.shop.act(|world| world.edit("KAMM", "active", false.into())).await;
    assert_eq!(site.intends("level=strategy", "discount", "abandoned").await["reason"], "delisted");
}

#[tokio::test]
async fn with_its_redis_emptied_faden_is_not_ready_until_the_shop_has_registered_again() {
    let site = Site::start().await;
    site.redis.run::<()>("FLUSHALL");
    site.daemon.logged("Redis has been emptied").await;
    assert_eq!(site.daemon.status("/readyz").await, 503);
    site.install().await;
    site.daemon.ready().await;
    site.believes("KAMM-43", "price", "229.00").await;
}
