//! The chat while Shopware is in trouble.

use std::time::Duration;

use serde_json::json;

use super::site::{Site, TRAIL_SHOES, assert_says, cart, lines};
use crate::daemon::{Session, competitor, eventually};
use crate::recorded::list;
use crate::stand_in::{Answer, Fault};

const TOKEN: &str = "TokenOfAnAnonymousVisitor0123456";
const KAMM: &str = "Ich nehme den Kammflug Pro.";

fn always(status: u16) -> Vec<Fault> {
    vec![Fault::Answer(Answer::page(status, "<h1>Sorry</h1>".into())); 10_000]
}

impl Site {
    async fn advises_without_a_cart(&self) -> Session {
        let session = self.daemon.open_session(None).await;
        assert_eq!(list(&self.say(&session, TOKEN, TRAIL_SHOES).await["products"]).len(), 3);
        let refused = self.say(&session, TOKEN, KAMM).await;
        assert_says(&refused, "Warenkorb gerade nicht");
        assert_eq!((cart(&refused), self.shop.world().cart(TOKEN)), (vec![], vec![]));
        session
    }
}

#[tokio::test]
async fn through_every_fault_the_chat_advises_and_says_that_the_cart_is_unavailable() {
    let site = Site::start().await;
    for status in [429, 502] {
        site.shop.fail("/store-api/", always(status));
        site.advises_without_a_cart().await;
        site.shop.world().faults.clear();
    }
    site.shop.world().set_maintenance(true);
    let session = site.advises_without_a_cart().await;
    assert!(
        site.daemon.log().lines().any(|line| line.contains("degraded") && line.contains("the shop is unavailable"))
    );
    assert_eq!(site.daemon.get("/healthz").await["status"], "degraded");

    site.shop.world().set_maintenance(false);
    assert_eq!(cart(&site.say(&session, TOKEN, KAMM).await), lines(&[("KAMM-43", 1)]));
}

#[tokio::test]
async fn a_shop_that_hangs_costs_a_time_out_and_not_the_answer() {
    let site = Site::start_with(&[("shopware.store_timeout", "200ms")]).await;
    site.shop.fail("/store-api/", vec![Fault::Stall(Duration::from_secs(600)); 100]);
    site.advises_without_a_cart().await;
    site.daemon.logged("no answer in time").await;
}

#[tokio::test]
async fn changes_and_promotions_wait_out_an_admin_api_that_is_down() {
    let site = Site::start().await;
    site.shop.fail("/api/", always(503));
    site.shop.act(|world| world.edit("KAMM-43", "stock", 17.into())).await;
    site.daemon.post("/v1/percepts", &competitor("GRAT", "189.00")).await;
    site.daemon.logged("cannot start the promotion").await;
    let session = site.daemon.open_session(None).await;
    let reply = site.say(&session, TOKEN, "Was kostet der Gratläufer?").await;
    assert!(!reply["text"].to_string().contains('%'), "a discount is promised only once it runs: {reply}");

    {
        let mut world = site.shop.world();
        world.faults = vec![("/api/promotion".into(), Fault::LostAnswer)];
        world.tokens.clear();
    }
    site.believes("KAMM-43", "stock", 17).await;
    let is_running = async || site.intends("level=strategy", "discount", "active").await["plan"]["is_running"] == true;
    eventually("the promotion runs", async || is_running().await.then_some(())).await;
    assert_eq!(site.shop.world().promotions.len(), 1);
}

#[tokio::test]
async fn a_sync_that_breaks_off_or_brings_nothing_keeps_the_catalogue() {
    let site = Site::start_with(&[("shopware.reconcile_every", "300ms"), ("shopware.page_size", "50")]).await;
    site.shop.fail("/search/product", [vec![Fault::Pass; 3], always(500)].concat());
    site.daemon.logged("/api/search/product: 500").await;
    let empty = Fault::Answer(Answer::json(200, &json!({"total": 0, "data": []})));
    site.shop.world().faults = vec![("/search/product".into(), empty); 10_000];
    let is_refused = || site.daemon.log().contains("lists no product at all");
    eventually("the empty read is refused", async || is_refused().then_some(())).await;
    for sku in ["GRAT-43", "MORAENE-43", "FOEHN-schwarz-XL"] {
        assert_eq!(site.daemon.status(&format!("/v1/beliefs/{sku}")).await, 200);
    }
}

#[tokio::test]
async fn a_restart_serves_from_stored_beliefs_while_no_sync_can_run() {
    let mut site = Site::start().await;
    let session = site.daemon.open_session(None).await;
    site.say(&session, TOKEN, TRAIL_SHOES).await;
    site.stop().await;
    site.shop.fail("/api/", always(503));
    site.resume().await;
    assert_eq!(cart(&site.say(&session, TOKEN, KAMM).await), lines(&[("KAMM-43", 1)]));
    assert!(!site.daemon.log().contains("the catalogue is read"));
}
