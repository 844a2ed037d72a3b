//! What advice takes from Shopware: cross-sellings, ratings, and shipping.

use chrono::{TimeDelta, Utc};
use serde_json::json;

use super::site::{Site, TRAIL_SHOES, assert_says, cart, lines};
use crate::daemon::eventually;
use crate::recorded::id;

#[tokio::test]
async fn the_add_on_is_the_merchants_cross_selling_that_can_be_bought() {
    let site = Site::start().await;
    for (token, add_on) in [("first", "WESTE"), ("second", "MERINO")] {
        let session = site.daemon.open_session(None).await;
        let reply = site.say(&session, token, "Leg den Gratläufer in 43 in den Warenkorb").await;
        assert_eq!(reply["products"][0]["id"], add_on, "{reply}");
        site.shop.act(|world| world.edit("WESTE", "stock", 0.into())).await;
        site.believes("WESTE", "stock", 0).await;
    }
}

#[tokio::test]
async fn shipping_is_told_in_general_for_a_product_and_for_the_cart() {
    let site = Site::start().await;
    let (session, day) =
        (site.daemon.open_session(None).await, |days| (Utc::now() + TimeDelta::days(days)).format("%d.%m.%Y"));
    let general = site.say(&session, "t", "Was kostet der Versand?").await;
    assert_says(&general, "Standard: CHF 7.90, kostenlos ab CHF 100.00, 1-3 Tage");

    let on_page = json!({"id": "1", "text": "Wie lange dauert die Lieferung?", "page": {"product": "GLIMM"}});
    let product = site.call(&session, "messages", "t", on_page).await;
    assert_says(
        &product,
        &format!("Glimmer Mini allein:\nStandard: CHF 7.90, voraussichtlich zwischen {} und {}", day(1), day(3)),
    );
    assert_eq!(site.shop.world().cart("t"), [], "the trial leaves the shopper's cart alone");

    site.shop.world().put_in_cart("t", "TAG22", 1);
    assert_says(&site.say(&session, "t", "Wie hoch sind die Versandkosten?").await, "Warenkorb:\nStandard: kostenlos,");

    let release = Utc::now() + TimeDelta::days(30);
    site.shop.world().catalogue.own(&id("TAG22"))["releaseDate"] = release.to_rfc3339().into();
    site.shop.act(|world| world.edit("TAG22", "stock", 77.into())).await;
    site.believes("TAG22", "stock", 77).await;
    let early = site.say(&session, "t", "Wie lange dauert die Lieferung?").await;
    assert_says(&early, &format!("Standard: kostenlos\nTagestour 22 erscheint am {}", day(30)));
}

#[tokio::test]
async fn the_best_rated_is_recommended_unless_the_merchant_has_switched_reviews_off() {
    let site = Site::start().await;
    for (hides_reviews, reason) in [(false, "mit 4.5 von 5 Sternen"), (true, "kostet am wenigsten")] {
        site.shop.world().hides_reviews = hides_reviews;
        site.shop.act(|world| world.edit("KAMM", "ratingAverage", 4.5.into())).await;
        let advice = async || {
            let session = site.daemon.open_session(None).await;
            site.say(&session, "t", TRAIL_SHOES).await;
            let reply = site.say(&session, "t", "Welchen würden Sie empfehlen?").await;
            reply["text"].as_str().unwrap().contains(reason).then_some(reply)
        };
        assert_eq!(eventually(reason, advice).await["products"][0]["id"] == "KAMM", !hides_reviews);
    }
}

#[tokio::test]
async fn a_line_that_the_shop_takes_out_is_told() {
    let site = Site::start().await;
    let session = site.daemon.open_session(None).await;
    site.say(&session, "t", "Leg den Kammflug Pro in 43 in den Warenkorb").await;
    site.say(&session, "t", "Leg die Nachtsteig 400 in den Warenkorb").await;
    site.shop.act(|world| world.edit("KAMM-43", "stock", 0.into())).await;
    site.believes("KAMM-43", "stock", 0).await;
    let reply = site.say(&session, "t", "Zur Kasse").await;
    assert_says(&reply, "Kammflug Pro (Grösse 43): ausverkauft. Der Shop hat Ihren Warenkorb angepasst.");
    assert_eq!((cart(&reply), &reply["wants_checkout"]), (lines(&[("LUX400", 1)]), &json!(false)));
}
