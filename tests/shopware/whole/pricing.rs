//! What the shop adds to the cost model and to a price file.

use chrono::{TimeDelta, Utc};

use super::site::Site;
use crate::daemon::{competitor, eventually};

#[tokio::test]
async fn past_orders_give_the_cost_model_its_start_and_count_once() {
    let mut site = Site::before_installing(&[("strategy.campaign_cost", "5000")]).await;
    for days_ago in (0..130).map(|at| 100 - at * 3 / 4) {
        let mut world = site.shop.world();
        let token = world.log_in("none", "anna");
        world.put_in_cart(&token, "LUX400", 1);
        let order = world.order(&token);
        // It puts the lamp back on the shelf.
        world.cancel(&order);
        let order = world.orders.last_mut().unwrap();
        order["orderDateTime"] = (Utc::now() - TimeDelta::days(days_ago) - TimeDelta::hours(1)).to_rfc3339().into();
    }
    // No webhook is sent to an app that is not installed.
    site.shop.world().outbox.clear();
    site.install().await;
    site.daemon.ready().await;
    let steps = async || site.daemon.get("/v1/journal?limit=1000").await.to_string().matches("sold_earlier").count();
    eventually("the last 90 days are read", async || (steps().await >= 115).then_some(())).await;
    site.daemon.observe(competitor("KAMM", "206.00")).await;
    for _ in 0..2 {
        let why = site.daemon.get("/v1/products/KAMM/why").await.to_string();
        assert!(why.contains("rests on 115 units"), "{why}");
        site.stop().await;
        site.resume().await;
    }
}

#[tokio::test]
async fn a_price_in_another_of_the_shops_currencies_is_converted() {
    let site = Site::start().await;
    site.shop.world().euro_factor = 1.25;
    let file = "sku,competitor,price\nKAMM,rival,250.00 EUR\nGRAT,rival,200 USD";
    let report = crate::daemon::succeed(site.daemon.as_operator(reqwest::Method::POST, "/v1/prices").body(file)).await;
    assert_eq!((report["prices"][0]["price"].as_str(), report["left_out"].as_u64()), (Some("200.00"), Some(1)));
}
