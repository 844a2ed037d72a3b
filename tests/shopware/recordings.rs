//! The client against the recorded bytes themselves, with no stand-in's logic between.

use std::time::Duration;

use chrono::Utc;
use faden_actors::ports::shop::{Identity, Shop, ShopError};
use faden_bdi::order::Orders;
use serde_json::Value;

use crate::harness::{Client, Queued, connected, settings, shopper};
use crate::recorded::{self, id, list, text};
use crate::stand_in::{Answer, Fault, StandIn};

/// A client that takes the recordings' old timestamps.
fn timeless() -> Client {
    let mut settings = settings(recorded::SHOP_URL);
    settings.max_clock_skew = Duration::from_secs(100 * 365 * 24 * 3600);
    Client::start(settings)
}

/// Sends a recorded request. A secret that the client issues is swapped for the one that was issued back then.
async fn receive(client: &Client, exchange: &Value) -> u16 {
    let response = recorded::request(client.base(), exchange).send().await.unwrap();
    let status = response.status().as_u16();
    let (answer, then) = (response.json::<Value>().await.unwrap_or_default(), &exchange["response"]["body"]);
    if let Some(issued) = answer["secret"].as_str() {
        assert_eq!(answer["proof"], then["proof"]);
        for entry in client.vault.0.lock().values_mut() {
            *entry = String::from_utf8_lossy(entry).replace(issued, text(&then["secret"])).into_bytes();
        }
    }
    status
}

async fn registered_as_recorded() -> Client {
    let client = timeless();
    for exchange in recorded::sent_by("shopware", "1-registration") {
        assert_eq!(exchange["response"]["status"], receive(&client, &exchange).await, "{}", exchange["note"]);
    }
    client.inbox.take();
    client
}

#[tokio::test]
async fn every_recorded_signature_is_accepted_and_none_with_a_byte_changed() {
    let client = registered_as_recorded().await;
    let files = ["3-webhooks", "5-customers-and-orders", "7-delivery"];
    let webhooks: Vec<_> = files.iter().flat_map(|file| recorded::sent_by("shopware", file)).collect();
    assert_eq!(webhooks.len(), 14);
    for mut webhook in webhooks {
        assert_eq!(receive(&client, &webhook).await, 204, "{}", webhook["note"]);
        client.inbox.take();
        webhook["request"]["raw_body"] = text(&webhook["request"]["raw_body"]).replace("0.1.0", "0.1.1").into();
        assert_eq!(receive(&client, &webhook).await, 401, "{}", webhook["note"]);
        assert_eq!(client.inbox.take(), []);
    }
}

#[tokio::test]
async fn a_recorded_rotation_is_refused_without_either_signature_of_the_previous_secret() {
    let exchanges = recorded::sent_by("shopware", "1-registration");
    let client = timeless();
    for exchange in &exchanges[..3] {
        receive(&client, exchange).await;
    }
    for (exchange, header) in exchanges[3..].iter().zip(["shopware-shop-signature", "shopware-shop-signature-previous"])
    {
        let mut stripped = exchange.clone();
        stripped["request"]["headers"].as_object_mut().unwrap().remove(header).unwrap();
        assert_eq!(receive(&client, &stripped).await, 401);
        assert_eq!(exchange["response"]["status"], receive(&client, exchange).await);
    }
}

#[tokio::test]
async fn of_an_orders_webhook_only_the_id_is_queued() {
    let client = registered_as_recorded().await;
    receive(&client, &recorded::noted("5-customers-and-orders", "the only webhook")).await;
    assert_eq!(client.inbox.take(), [Queued::Order("01a2af7c06a174878b5b8e8e2a15fae2".into())]);
    receive(&client, &recorded::noted("5-customers-and-orders", "the merchant cancels")).await;
    assert_eq!(client.inbox.keys(), ["order:01a2af7c06a174878b5b8e8e2a15fae2"]);
}

#[tokio::test]
async fn the_attempts_of_one_webhook_share_an_event_id() {
    let client = registered_as_recorded().await;
    for attempt in recorded::sent_by("shopware", "7-delivery") {
        receive(&client, &attempt).await;
    }
    let expected = Queued::Products { event: "01a2af7c7e427ae5bef9b57c87b2fe2f".into(), keys: vec![id("LUX400")] };
    assert_eq!(client.inbox.take(), vec![expected; 4]);
}

/// Every recorded exchange whose path starts with `route`, and whose answer passes the test.
fn answers(route: &str, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
    let all = recorded::FILES.iter().flat_map(|file| recorded::sent_by("app", file));
    let found: Vec<_> =
        all.filter(|it| text(&it["request"]["path"]).starts_with(route) && wanted(&it["response"])).collect();
    assert!(!found.is_empty(), "no recording of {route}");
    found
}

fn next_answer(shop: &StandIn, route: &str, exchange: &Value) {
    shop.fail(route, [Fault::Answer(Answer::recorded(exchange))]);
}

#[tokio::test]
async fn every_recorded_cart_is_read_with_its_quantities_and_total() {
    let (shop, client) = connected().await;
    for exchange in answers("/store-api/checkout/cart", |response| response["status"] == 200) {
        next_answer(&shop, "/checkout/cart", &exchange);
        let (cart, body) = (client.cart("t").await, &exchange["response"]["body"]);
        let products = list(&body["lineItems"]).iter().filter(|line| line["type"] == "product");
        let expected: Vec<_> = products.map(|line| (line["referencedId"].clone(), line["quantity"].clone())).collect();
        let actual: Vec<(Value, Value)> =
            cart.lines.iter().map(|line| (id(line.sku.as_str()).into(), line.quantity.into())).collect();
        assert_eq!(actual, expected, "{}", exchange["note"]);
        assert_eq!(cart.total.unwrap().amount.to_string(), body["price"]["totalPrice"].to_string());
    }
}

#[tokio::test]
async fn every_recorded_context_names_its_customer() {
    let (shop, client) = connected().await;
    for exchange in answers("/store-api/context", |_| true) {
        next_answer(&shop, "/context", &exchange);
        let customer = exchange["response"]["body"]["customer"]["id"].as_str();
        let identity = client.shopware.shopper_context(&shopper("t")).await.unwrap().identity;
        assert_eq!(identity, customer.map_or(Identity::Anonymous, |id| Identity::Customer(id.into())));
    }
}

#[tokio::test]
async fn every_recorded_product_order_promotion_and_quote_is_read() {
    let (shop, client) = connected().await;
    let has = |field| move |response: &Value| response["body"]["data"][0].get(field).is_some();
    for exchange in answers("/api/search/product", has("productNumber")) {
        next_answer(&shop, "/search/product", &exchange);
        assert!(!client.shopware.products(&[id("GRAT")]).await.unwrap().sheets.is_empty(), "{}", exchange["note"]);
    }
    for exchange in answers("/api/search/order", |_| true) {
        next_answer(&shop, "/search/order", &exchange);
        let order = client.shopware.order(&id("any")).await.unwrap().unwrap();
        assert!(
            order.sessions[0].as_str().starts_with("intention-") && order.lines[0].1 == 2 && order.customer.is_some()
        );
    }
    let promotion = client.promotion("d-1", "KAMM", 25).await;
    for exchange in answers("/api/search/promotion", |_| true) {
        if exchange["request"]["body"].get("ids").is_some() {
            next_answer(&shop, "/search/promotion", &recorded::noted("6-promotions", "the active promotions"));
        }
        next_answer(&shop, "/search/promotion", &exchange);
        let audit = client.shopware.audit(std::slice::from_ref(&promotion), Utc::now()).await.unwrap();
        assert_eq!(audit.switched_off, ["d-1".into()], "none of the recorded ones is this promotion");
    }
    let bottle = client.product("FLASCHE").await;
    next_answer(&shop, "/store-api/product", &recorded::noted("4-cart", "what this shopper"));
    let quotes = client.shopware.quote(&shopper("t"), &[&bottle.variants()[0]]).await.unwrap().quotes;
    assert_eq!((quotes[0].price.to_string(), quotes[0].tiers[0].from), ("CHF 32.90".into(), 3));
}

#[tokio::test]
async fn every_recorded_error_is_named_and_only_the_passing_ones_are_worth_a_retry() {
    let (shop, client) = connected().await;
    let exchanges = answers("/", |response| response["status"].as_u64() >= Some(400));
    for exchange in exchanges.iter().filter(|exchange| exchange["request"]["path"] != "/api/oauth/token") {
        let is_store = text(&exchange["request"]["path"]).starts_with("/store-api");
        let route = if is_store { "/checkout/cart" } else { "/search/order" };
        shop.fail(route, vec![Fault::Answer(Answer::recorded(exchange)); 10]);
        let error = match is_store {
            true => client.shopware.shopper_context(&shopper("t")).await.unwrap_err(),
            false => client.shopware.order(&id("any")).await.unwrap_err(),
        };
        shop.world().faults.clear();
        let is_passing = [409, 429, 503].iter().any(|status| exchange["response"]["status"] == *status);
        assert_eq!(matches!(error, ShopError::Unavailable(_)), is_passing, "{error}");
        assert!(error.to_string().contains(text(&exchange["response"]["body"]["errors"][0]["code"])), "{error}");
        let token = exchange["request"]["headers"]["sw-context-token"].as_str();
        assert!(token.is_none_or(|token| !format!("{error} {error:?}").contains(token)), "{error}");
    }
}

#[tokio::test]
async fn a_customers_recorded_orders_are_read_without_the_open_states_of_a_cancelled_one() {
    let (shop, client) = connected().await;
    let read = async |note| {
        next_answer(&shop, "/store-api/order", &recorded::noted(recorded::ORDERS, note));
        client.shopware.own_orders(&shopper("t"), None).await.unwrap()
    };
    let Orders::Own(orders) = read("this customer's orders").await else { panic!("no orders") };
    let states = orders.iter().map(|it| (it.state.as_str(), it.payment.as_deref(), it.parcels.len(), it.goods.len()));
    let expected =
        [("Offen", Some("Offen"), 1, 1), ("Abgebrochen", None, 0, 1), ("In Bearbeitung", Some("Bezahlt"), 1, 2)];
    assert_eq!(states.collect::<Vec<_>>(), expected);
    let Orders::Own(english) = read("one of them by its number").await else { panic!("no orders") };
    assert_eq!(english[0].parcels[0].tracking[1], "https://post.example/track?code=99.00.123456.00000002");
    assert_eq!(read("a customer without").await, Orders::Own(Vec::new()));
    next_answer(&shop, "/store-api/order", &recorded::lines(recorded::ORDERS)[7]);
    assert_eq!(client.shopware.own_orders(&shopper("t"), None).await.unwrap(), Orders::NotLoggedIn);
}

#[tokio::test]
async fn a_recorded_orders_amounts_are_after_its_promotion_and_in_the_catalogues_currency() {
    let (shop, client) = connected().await;
    for (place, expected) in [(0, vec![("GLIMM", "29.5"), ("KAMM-43", "206.1")]), (3, vec![("TAG22", "109")])] {
        let mut exchange = recorded::noted(recorded::ORDERS, "a year's orders");
        let orders = &mut exchange["response"]["body"]["data"];
        *orders = serde_json::json!([orders[place]]);
        next_answer(&shop, "/search/order", &exchange);
        let order = client.shopware.order(&id("any")).await.unwrap().unwrap();
        assert_eq!(
            order.amounts,
            expected.iter().map(|(sku, amount)| ((*sku).into(), amount.parse().unwrap())).collect()
        );
    }
}
