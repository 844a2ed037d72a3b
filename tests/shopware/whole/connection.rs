//! A shop whose webhooks do not arrive.

use super::site::Site;
use crate::daemon::eventually;
use crate::recorded::id;
use crate::stand_in::price;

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
    let (all, gone) = (products().await, ["GRAT", "KAMM", "WIESE", "MORAENE", "SAUM", "BISE", "ALLEE", "QUAI"]);
    gone.iter().for_each(|number| site.shop.world().catalogue.own(&id(number))["active"] = false.into());
    assert!(!site.run(&["sync"]).await.0);
    site.daemon.logged("sync --confirm").await;
    assert_eq!(products().await, all);
    assert!(site.run(&["sync", "--confirm"]).await.0);
    assert_eq!(products().await, all - gone.len() as u64);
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
