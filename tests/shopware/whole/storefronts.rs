//! Two storefronts of one shop, each with its own faden, in one Redis.

use serde_json::json;

use super::site::Site;
use crate::browser::Browser;
use crate::daemon::{competitor, eventually};
use crate::recorded::{self, id};

#[tokio::test]
async fn two_fadens_run_side_by_side() {
    let site = Site::start_with(&[("shopware.reconcile_every", "1s")]).await;
    site.shop.world().merchant_promotion("Winter", Some("WINTER"));
    site.shop.world().add_outlet();
    let outlet = site.beside(&[("shopware.sales_channel", "Outlet")], "FadenOutlet").await;
    for daemon in [&site.daemon, &outlet] {
        assert_eq!(daemon.get("/v1/status").await["leading"], true);
        daemon.observe(competitor("KAMM", "199.00")).await;
    }
    let audits = site.shop.calls("/search/webhook").len();
    eventually("both have audited", async || (site.shop.calls("/search/webhook").len() > audits + 4).then_some(()))
        .await;
    let promotions = || -> Vec<_> {
        let terms = |it: &serde_json::Value| {
            json!([it["salesChannels"][0]["salesChannelId"], it["active"], it["exclusionIds"]])
        };
        site.shop.world().promotions[1..].iter().map(terms).collect()
    };
    let running = |channel: &str| json!([channel, true, [id("Winter")]]);
    assert_eq!(promotions(), [running(recorded::CHANNEL), running(&id("outlet"))]);
    outlet.post("/v1/strategy/pause", &json!({})).await;
    eventually("the outlet's has ended", async || (promotions()[1][1] == false).then_some(())).await;
    assert_eq!(
        (&promotions()[0], &site.daemon.get("/v1/status").await["paused"]),
        (&running(recorded::CHANNEL), &json!(false))
    );

    let browser = Browser::start().await;
    for (path, own, other) in [("/", &site.daemon, &outlet), ("/en/", &outlet, &site.daemon)] {
        site.visit(&browser, path).await;
        let before = other.get("/v1/kpi").await["sessions"].take();
        browser.open_chat().await;
        browser.ask("LUX400").await;
        assert_eq!(browser.eval("document.querySelectorAll('faden-chat').length").await, 1);
        assert_eq!(
            [&own.get("/v1/kpi").await["sessions"], &other.get("/v1/kpi").await["sessions"]],
            [&json!(1), &before]
        );
    }
    assert!(site.redis.run::<bool>(("EXISTS", "fadenoutlet:shop")));
    site.shop.act(|world| world.edit("KAMM-43", "stock", 15.into())).await;
    site.believes("KAMM-43", "stock", 15).await;
    assert!(site.run(&["doctor"]).await.0);
}
