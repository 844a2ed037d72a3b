//! The shopper's own cart, prices, identity and orders.

use reqwest::Method;
use serde_json::json;

use super::site::{Site, TRAIL_SHOES, assert_says, cart, lines};
use crate::daemon::{answer, eventually, succeed};
use crate::recorded::{self, id, list};
use crate::stand_in::{Fault, TaxState};

const TOKEN: &str = "TokenOfAnAnonymousVisitor0123456";
const KAMM: &str = "Ich nehme den Kammflug Pro.";
const LAST_BOOT: &str = "Was kostet der Wanderschuh, den ich zuletzt angeschaut habe?";

#[tokio::test]
async fn the_chat_and_the_storefront_share_one_cart() {
    let site = Site::start().await;
    let session = site.daemon.open_session(None).await;
    site.say(&session, TOKEN, TRAIL_SHOES).await;
    site.shop.world().lock_cart(2);
    assert_eq!(cart(&site.say(&session, TOKEN, KAMM).await), lines(&[("KAMM-43", 1)]));
    assert_eq!(site.shop.world().cart(TOKEN), lines(&[("KAMM-43", 1)]));

    site.shop.world().put_in_cart(TOKEN, "KAMM-43", 1);
    let message = json!({"id": "twice", "text": "Noch ein Paar davon."});
    for _ in 0..2 {
        assert_eq!(cart(&site.call(&session, "messages", TOKEN, message.clone()).await), lines(&[("KAMM-43", 3)]));
    }
    assert_eq!(site.shop.world().cart(TOKEN), lines(&[("KAMM-43", 3)]));

    // No webhook has told of this yet, so it is Shopware that corrects the line.
    site.shop.world().catalogue.own(&id("KAMM-43"))["stock"] = 4.into();
    let corrected = site.say(&session, TOKEN, "Mach 6 Paar daraus.").await;
    assert_eq!(cart(&corrected), lines(&[("KAMM-43", 4)]));
    assert_says(&corrected, "4");
}

#[tokio::test]
async fn prices_are_the_ones_that_this_shopper_would_pay() {
    let site = Site::start().await;
    let question = "Was kostet der Gratläufer in Grösse 43?";
    site.shop.world().visitor("net").tax = TaxState::Net;
    assert_says(&site.say(&site.daemon.open_session(None).await, "net", question).await, "202.59");
    assert_says(&site.say(&site.daemon.open_session(None).await, TOKEN, question).await, "219");

    let session = serde_json::from_value(site.daemon.post("/v1/sessions", &json!({"locale": "en-GB"})).await).unwrap();
    let shop = json!({"token": TOKEN, "language_id": recorded::ENGLISH, "currency_id": recorded::EUROS});
    let message = json!({"id": "1", "text": "How much is the Ridge Runner in size 43?", "shop": shop});
    let card = succeed(site.daemon.message(&session, &message)).await["products"][0].take();
    assert_eq!([&card["title"], &card["price"], &card["currency"]], ["Ridge Runner 2026", "234.33", "EUR"]);
}

#[tokio::test]
async fn a_guests_order_closes_the_purchase_and_moves_the_stock() {
    let site = Site::start().await;
    let session = site.daemon.open_session(None).await;
    site.say(&session, TOKEN, TRAIL_SHOES).await;
    site.say(&session, TOKEN, KAMM).await;
    // The chat never sees the guest's token.
    let order = site.shop.act(|world| {
        world.customer("guest").is_guest = true;
        let token = world.log_in(TOKEN, "guest");
        world.order(&token)
    });
    let order = order.await;
    assert_eq!(site.intends(&format!("session={}", session.id), "purchase", "achieved").await["reason"], "ordered");
    site.believes("KAMM-43", "stock", 19).await;
    site.shop.act(|world| world.cancel(&order)).await;
    site.believes("KAMM-43", "stock", 20).await;
}

#[tokio::test]
async fn a_guest_who_is_logged_out_right_after_ordering_counts_as_a_buyer() {
    let site = Site::start().await;
    let (session, token) = (site.daemon.open_session(None).await, site.shop.world().log_in(TOKEN, "guest"));
    site.say(&session, &token, TRAIL_SHOES).await;
    site.say(&session, &token, KAMM).await;
    site.shop.world().order(&token);
    let anonymous = site.shop.world().log_out(&token);
    assert_eq!(site.call(&session, "resume", &anonymous, json!({})).await["transcript"], json!([]));
    // A worker sends the webhook only now.
    site.shop.deliver().await;
    let counted = async || Some(site.daemon.get("/v1/kpi").await).filter(|kpi| kpi["achieved"] == 1);
    assert_eq!(eventually("the order counts", counted).await["abandoned"], 0);
    assert!(!site.daemon.get(&format!("/v1/sessions/{}", session.id)).await.to_string().contains("KAMM"));
}

#[tokio::test]
async fn a_login_keeps_the_thread_and_a_logout_leaves_nothing_of_the_customer() {
    let site = Site::start().await;
    let (earlier, laptop) = (site.daemon.open_session(None).await, site.shop.world().log_in("laptop", "anna"));
    site.call(&earlier, "views", &laptop, json!({"subject": "SAUM-43"})).await;
    site.shop.world().put_in_cart(&laptop, "KAMM-43", 1);
    site.shop.world().log_out(&laptop);

    let session = site.daemon.open_session(None).await;
    site.say(&session, TOKEN, TRAIL_SHOES).await;
    site.say(&session, TOKEN, KAMM).await;
    assert!(!site.say(&session, TOKEN, LAST_BOOT).await.to_string().contains("Saumpfad"));
    let token = site.shop.world().log_in(TOKEN, "anna");
    let reply = site.say(&session, &token, LAST_BOOT).await;
    assert_says(&reply, "Saumpfad");
    assert_eq!(cart(&reply), lines(&[("KAMM-43", 2)]), "the login has merged the saved cart in");
    assert_eq!(list(&site.call(&session, "resume", &token, json!({})).await["transcript"]).len(), 4);

    let anonymous = site.shop.world().log_out(&token);
    // Whoever comes next may also leave the cart's token out, so that the shop cannot be asked.
    for (route, body) in [("resume", json!({})), ("messages", json!({"text": "Was ist in meinem Warenkorb?"}))] {
        let request = site.daemon.request(Method::POST, &format!("/v1/sessions/{}/{route}", session.id));
        let (_, unproven) = answer(request.bearer_auth(&session.token).json(&body)).await;
        assert!(!["Saumpfad", "Kammflug", "KAMM"].iter().any(|word| unproven.to_string().contains(word)), "{unproven}");
    }
    let resumed = site.call(&session, "resume", &anonymous, json!({})).await;
    assert_eq!([&resumed["transcript"], &resumed["cart"], &resumed["epoch"]], [&json!([]), &json!([]), &json!(1)]);
    assert!(!site.say(&session, &anonymous, LAST_BOOT).await.to_string().contains("Saumpfad"));
}

#[tokio::test]
async fn a_browser_cannot_claim_to_be_a_customer_nor_call_from_another_origin() {
    let site = Site::start().await;
    let open =
        |origin: &str, body| site.daemon.request(Method::POST, "/v1/sessions").header("origin", origin).json(&body);
    assert_eq!(answer(open(&site.shop.url, json!({"customer": id("anna")}))).await.0, 403);
    assert_eq!(answer(open("https://elsewhere.example", json!({}))).await.0, 403);
    let allowed = open(&site.shop.url, json!({})).send().await.unwrap();
    assert_eq!(allowed.headers()["access-control-allow-origin"], site.shop.url);
}

#[tokio::test]
async fn a_visitor_who_only_views_products_does_not_flatter_the_health_figure() {
    let site = Site::start().await;
    let session = serde_json::from_value(site.daemon.post("/v1/sessions", &json!({"idle": true})).await).unwrap();
    site.call(&session, "views", TOKEN, json!({"subject": "SAUM-43"})).await;
    assert_eq!(site.daemon.get("/v1/kpi").await["sessions"], 0);
    site.say(&session, TOKEN, TRAIL_SHOES).await;
    site.say(&session, TOKEN, KAMM).await;
    assert_eq!(site.daemon.get("/v1/kpi").await["sessions"], 1);
}

#[tokio::test]
async fn no_token_and_nothing_of_an_orders_webhook_reaches_redis_the_log_or_an_export() {
    let mut site = Site::start_with(&[("log.level", "trace")]).await;
    let session = site.daemon.open_session(None).await;
    site.say(&session, TOKEN, TRAIL_SHOES).await;
    // Shopware's error for a locked cart quotes the token.
    let locked =
        crate::stand_in::Answer::error(409, "CHECKOUT__CART_LOCKED", &format!("Cart with token {TOKEN} is locked"));
    site.shop.fail("/line-item", vec![Fault::Answer(locked); 4]);
    site.say(&session, TOKEN, KAMM).await;
    let token = site.shop.world().log_in(TOKEN, "anna");
    site.call(&session, "views", &token, json!({"subject": "SAUM"})).await;
    site.say(&session, &token, KAMM).await;
    site.call(&session, "resume", &token, json!({})).await;
    let (status, malformed) = answer(site.daemon.message(&session, &json!({"text": "Hallo", "shop": token}))).await;
    assert_eq!(status, 400, "{malformed}");
    site.shop.act(|world| world.order(&token)).await;
    site.intends(&format!("session={}", session.id), "purchase", "achieved").await;
    let shown = site.daemon.get(&format!("/v1/sessions/{}", session.id)).await.to_string();
    let (is_exported, export) = site.run(&["customer", "export", &id("anna")]).await;
    site.stop().await;

    let webhook = recorded::noted("5-customers-and-orders", "the only webhook");
    let webhook: serde_json::Value = serde_json::from_str(recorded::text(&webhook["request"]["raw_body"])).unwrap();
    let order = &webhook["data"]["payload"]["order"];
    let (stored, log) = (site.ever_stored(), site.daemon.log());
    assert!(is_exported && [&stored, &shown, &export].iter().all(|text| text.contains("KAMM")), "{export}");
    for secret in
        [TOKEN, &token, recorded::text(&order["deepLinkCode"]), recorded::text(&order["orderCustomer"]["email"])]
    {
        for (place, text) in [("Redis", &stored), ("the log", &log), ("the session", &shown), ("the export", &export)] {
            assert!(!text.contains(secret), "{place} holds {secret}");
        }
    }
    let app = site.shop.world().app.clone();
    assert!(!log.contains(&app.client_secret) && !log.contains(&app.shop_secret.unwrap()));
    assert!(site.shop.calls("newsletter").is_empty(), "sign-ups are limited per address, and left to the storefront");
}
