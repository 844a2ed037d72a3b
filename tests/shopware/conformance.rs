//! Holds the stand-in to the recordings: each recorded request must get the recorded answer.
//! What merchant and shopper did between the requests is redone here.

use serde_json::{Value, json};

use crate::harness::connected;
use crate::recorded::{self, id, list, text};
use crate::stand_in::{StandIn, TaxState, World};

const OURS: &str = "5b7ea4ba37406a76a056a98510a26000";

/// Leaves out what the stand-in does not copy: error prose, an order's ids and most of a line's payload.
fn comparable(value: &Value) -> Value {
    let Value::Object(fields) = value else {
        return match value {
            Value::Array(items) => items.iter().map(comparable).collect(),
            Value::Number(number) => json!(number.as_f64()),
            other => other.clone(),
        };
    };
    let is_order = fields.get("apiAlias").is_some_and(|alias| alias == "order");
    let field = |(name, value): (&String, &Value)| match (name.as_str(), value) {
        ("errors", Value::Array(errors)) => {
            errors.iter().map(|error| json!([error["status"], error["code"]])).collect()
        }
        ("errors", Value::Object(errors)) => {
            errors.iter().map(|(key, error)| json!([key, error["messageKey"]])).collect()
        }
        ("payload", _) => json!([value["faden"], value["productNumber"]]),
        ("access_token", _) => Value::Null,
        ("id", _) if is_order => Value::Null,
        _ => comparable(value),
    };
    fields.iter().map(|entry| (entry.0.clone(), field(entry))).collect()
}

async fn replay(shop: &StandIn, file: &str, mut before: impl FnMut(&mut World, &str, &str)) -> usize {
    shop.world().clock = Some("2026-12-25T23:14:30.686Z".parse().unwrap());
    shop.world().ships_free = true;
    let client = shop.world().app.client_id.clone();
    shop.world().tokens.insert("<access_token>".into(), client);
    let exchanges = recorded::sent_by("app", file);
    for exchange in &exchanges {
        let (note, mut exchange) = (text(&exchange["note"]), exchange.clone());
        before(&mut shop.world(), note, text(&exchange["request"]["headers"]["sw-context-token"]));
        if let Some(order) = shop.world().orders.first().filter(|_| note.starts_with("the order,")) {
            exchange["request"]["body"]["ids"][0] = order["id"].clone();
        }
        let response = recorded::request(&shop.url, &exchange).send().await.unwrap();
        assert_eq!(exchange["response"]["status"], response.status().as_u16(), "{note}");
        let body = response.text().await.unwrap().replace(&shop.url, recorded::SHOP_URL);
        let (mut actual, mut expected) =
            (serde_json::from_str(&body).unwrap_or_default(), exchange["response"]["body"].take());
        for body in [&mut actual, &mut expected] {
            reduce(body, &exchange["request"], note);
        }
        assert_eq!(comparable(&actual), comparable(&expected), "{note}");
    }
    exchanges.len()
}

fn reduce(body: &mut Value, request: &Value, note: &str) {
    if note.starts_with("without Accept") {
        *body = json!([body["data"][0]["attributes"]["taxRate"].is_number(), body["total"], body["meta"]["total"]]);
    } else if let Some(rows) = body.get_mut("data").and_then(Value::as_array_mut)
        && request["body"]["sort"].is_null()
    {
        rows.sort_by_key(|row| row["id"].to_string());
    }
}

#[tokio::test]
async fn it_answers_the_catalogue_requests_as_recorded() {
    let shop = StandIn::start();
    let replayed = replay(&shop, "2-catalogue", |world, note, _| match note {
        "a bad token" => drop(world.tokens.remove("<access_token>")),
        _ => drop(world.tokens.insert("<access_token>".into(), world.app.client_id.clone())),
    });
    assert_eq!(replayed.await, 20);
}

#[tokio::test]
async fn it_treats_rotated_and_deactivated_credentials_as_recorded() {
    let shop = StandIn::start();
    let first = recorded::noted("1-registration", "a token from")["request"]["body"].clone();
    let second = recorded::noted("1-registration", "a token for")["request"]["body"].clone();
    let replayed = replay(&shop, "1-registration", |world, note, _| {
        let client = if note.starts_with("a token from") { &first } else { &second };
        (world.app.client_id, world.app.client_secret) =
            (text(&client["client_id"]).into(), text(&client["client_secret"]).into());
        world.app.is_active = !note.contains("deactivated");
    });
    assert_eq!(replayed.await, 3);
    assert_eq!(
        replay(&shop, "7-delivery", |world, _, _| {
            world.app.is_active = true;
            world.app.webhooks[0]["active"] = false.into();
        })
        .await,
        1
    );
}

#[tokio::test]
async fn it_answers_the_cart_requests_as_recorded() {
    let shop = StandIn::start();
    let replayed = replay(&shop, "4-cart", |world, note, token| match note {
        "a customer group that sees net prices" => world.visitor(token).tax = TaxState::Net,
        "a tax-free country" => world.visitor(token).tax = TaxState::Free,
        "a line sold out while in the cart" => {
            world.put_in_cart(token, "GRAT-43", 1);
            world.edit("GRAT-43", "stock", 0.into());
        }
        "one of six writes at once" => world.lock_cart(1),
        "maintenance mode" => world.set_maintenance(true),
        _ => {}
    });
    assert_eq!(replayed.await, 30);
}

#[tokio::test]
async fn it_gives_the_recorded_shipping_costs_and_dates() {
    let shop = StandIn::start();
    shop.world().clock = Some("2026-12-29T10:00:00Z".parse().unwrap());
    for (note, sku) in [("an empty cart", None), ("under the", Some("GLIMM")), ("over the", Some("TAG22"))] {
        let exchange = recorded::noted(recorded::ADVICE, &format!("shipping: {note}"));
        let token = text(&exchange["request"]["headers"]["sw-context-token"]);
        shop.world().channels[0]["accessKey"] = exchange["request"]["headers"]["sw-access-key"].clone();
        sku.into_iter().for_each(|sku| shop.world().put_in_cart(token, sku, 1));
        let cart: Value = recorded::request(&shop.url, &exchange).send().await.unwrap().json().await.unwrap();
        assert_eq!(comparable(&cart["deliveries"]), comparable(&exchange["response"]["body"]["deliveries"]), "{note}");
    }
}

/// Logs in, and renames the new token to the recorded one.
fn log_in_as(world: &mut World, from: &str, name: &str, token: &str) {
    let issued = world.log_in(from, name);
    let visitor = world.visitors.remove(&issued).unwrap();
    world.visitors.insert(token.into(), visitor);
}

#[tokio::test]
async fn it_answers_about_customers_and_orders_as_recorded() {
    const FIRST: &str = "Xc8MFK8Lwz3ihRkleLKY3btIdAeWgdgg";
    const PLAIN: &str = "zPooD5lSabGqpUxxcDr6Y0sozniIzCYI";
    const GUEST: &str = "01a2af7c0a607cc4ab2920c7a8b3446d";
    let shop = StandIn::start();
    let replayed = replay(&shop, "5-customers-and-orders", |world, note, token| match note {
        "the token from before the login" => log_in_as(world, FIRST, "plain", PLAIN),
        "a subscriber" => {
            world.customer("subscriber").newsletter = Some("optIn");
            log_in_as(world, "", "subscriber", token);
        }
        "the stock fell" => {
            world.order(PLAIN);
            world.catalogue.own(&id("GRAT-43"))["updatedAt"] = "2026-12-25T23:14:30.000+00:00".into();
        }
        "the token from before the logout" => drop(world.log_out(token)),
        "a guest, after the address form" => {
            world.customers.entry(GUEST.into()).or_default().is_guest = true;
            world.put_in_cart(token, "LUX400", 2);
            world.visitor(token).customer = Some(GUEST.into());
            world.visitor(token).lines[0].payload = json!({"faden": "intention-2"});
        }
        "after the order, the cart is empty" => {
            world.clock = Some("2026-12-25T23:14:31.878Z".parse().unwrap());
            world.order(token);
        }
        _ if note.starts_with("a login on a second device") => {
            ["phone", "laptop"].iter().for_each(|device| world.put_in_cart(device, "LUX400", 1));
            world.log_in("phone", "twice");
            log_in_as(world, "laptop", "twice", token);
        }
        _ if note.starts_with("newsletter sign-up 4") => world.sign_ups += 2,
        _ => {}
    });
    assert_eq!(replayed.await, 18);
}

/// Adds a promotion like the recorded one, and returns it for changes.
fn another<'w>(world: &'w mut World, name: &str, note: &str) -> &'w mut Value {
    let mut promotion = recorded::noted("6-promotions", "create the promotion")["request"]["body"].take();
    let cart = recorded::noted("6-promotions", note)["response"]["body"].take();
    let line = list(&cart["lineItems"]).iter().find(|line| line["label"] == name);
    promotion["discounts"][0]["id"] = line.map_or(json!(id(name)), |line| line["id"].clone());
    (promotion["id"], promotion["name"], promotion["exclusionIds"]) = (id(name).into(), name.into(), json!([]));
    world.add_promotion(promotion);
    world.promotion(&id(name))
}

fn fill_cart(world: &mut World, note: &str, token: &str) {
    let name = if note.contains("unconfirmed") { "unconfirmed" } else { "subscriber" };
    world.customer(name).newsletter = Some(if name == "subscriber" { "optIn" } else { "notSet" });
    let visitor = world.visitor(token);
    visitor.lines.clear();
    visitor.customer = (!note.contains("visitor")).then(|| id(name));
    visitor.codes =
        Vec::from_iter((note.contains("voucher") || note.contains("exclusionIds")).then(|| "WINTER".into()));
    let skus: &[&str] = if note.contains("another product") { &["LUX400"] } else { &["KAMM-43", "GRAT-43"] };
    skus.iter().for_each(|sku| world.put_in_cart(token, sku, 1));
}

fn set_up_promotions(world: &mut World, note: &str) {
    if note.starts_with("trap") || note.starts_with("the active promotions:") {
        world
            .promotions
            .retain(|promotion| ["Winter", "Lampenwoche", "Gratisversand"].contains(&text(&promotion["name"])));
    }
    match note {
        "the active promotions" => {
            world.merchant_promotion("Winter", Some("WINTER"))["discounts"][0]["id"] =
                "2ad45631b9654aaba65163e922d614b3".into();
            world.promotion(&id("Winter"))["id"] = "25a8ce08b56217eff55cc0cca382613d".into();
        }
        "two of ours, on different products" => {
            let rule = world.product_rule("GRAT");
            let second = another(world, "second", note);
            (second["cartRules"], second["discounts"][0]["discountRules"]) = (rule.clone(), rule);
            second["discounts"][0]["value"] = 10.into();
        }
        "a repeated create does not switch it on again" => assert_eq!(world.promotion(OURS)["active"], false),
        "trap: without considerAdvancedRules" => {
            another(world, "whole cart", note)["discounts"][0]["considerAdvancedRules"] = false.into();
        }
        "trap: without exclusionIds" => drop(another(world, "stacks", note)),
        _ if note.starts_with("trap: preventCombination") => {
            let alone = another(world, "alone", note);
            (alone["preventCombination"], alone["cartRules"]) = (true.into(), json!([]));
        }
        _ if note.starts_with("the active promotions:") => {
            let rule = world.product_rule("LUX400");
            let lamps = &mut world.merchant_promotion("Lampenwoche", None)["discounts"][0];
            (lamps["considerAdvancedRules"], lamps["discountRules"]) = (true.into(), rule);
            world.merchant_promotion("Gratisversand", None)["discounts"][0]["scope"] = "delivery".into();
            another(world, "short", note)["validUntil"] = "2026-12-25T23:14:41Z".into();
            another(world, "masked", note)["validUntil"] = "2027-01-04T23:14:44Z".into();
            for row in list(&recorded::noted("6-promotions", note)["response"]["body"]["data"]) {
                let named = world.promotions.iter_mut().find(|known| known["name"] == row["translated"]["name"]);
                named.unwrap()["id"] = row["id"].clone();
            }
        }
        _ if note.starts_with("trap: excluding") => {
            let name = if note.contains("shipping") { "Gratisversand" } else { "Lampenwoche" };
            another(world, "masked", note);
            world.promotions.iter_mut().find(|known| known["name"] == name).unwrap()["exclusionIds"] =
                json!([id("masked")]);
        }
        _ if note.starts_with("the app is deactivated") => {
            world.promotions.clear();
            another(world, "masked", note);
            world.app.is_active = false;
        }
        _ => {}
    }
}

#[tokio::test]
async fn it_applies_promotions_as_recorded_with_every_trap() {
    let shop = StandIn::start();
    let replayed = replay(&shop, "6-promotions", |world, note, token| {
        set_up_promotions(world, note);
        if !token.is_empty() {
            fill_cart(world, note, token);
        }
    });
    assert_eq!(replayed.await, 21);
}

#[tokio::test]
async fn it_answers_a_browser_as_recorded() {
    let shop = StandIn::start();
    for exchange in recorded::sent_by("browser", "4-cart") {
        shop.world().set_maintenance(exchange["note"] == "maintenance mode");
        let response = recorded::request(&shop.url, &exchange).send().await.unwrap();
        assert_eq!(exchange["response"]["status"], response.status().as_u16(), "{}", exchange["note"]);
        if response.status() == 200 {
            let cart: Value = response.json().await.unwrap();
            assert!(cart["token"].is_string() && exchange["response"]["body"]["token"].is_string());
        }
    }
}

#[tokio::test]
async fn its_webhooks_have_the_recorded_form() {
    fn outline(value: &Value) -> Value {
        match value {
            Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), outline(value))).collect(),
            Value::Array(items) => items.iter().take(1).map(outline).collect(),
            other => json!([other.is_string(), other.is_number()]),
        }
    }
    let (shop, _client) = connected().await;
    let mut world = shop.world();
    world.edit("GRAT-43", "stock", 4.into());
    world.delete("KAMM");
    for ((event, payload), note) in world.outbox.iter().zip(["a variant's stock changes", "the parent is deleted"]) {
        let (_, body, _) = world.app.webhook(&shop.url, event, payload).unwrap();
        let real = recorded::noted("3-webhooks", note);
        let [sent, real] = [&body, text(&real["request"]["raw_body"])].map(|body| serde_json::from_str(body).unwrap());
        assert_eq!(outline(&sent), outline(&real), "{note}");
    }
}

#[tokio::test]
async fn it_refuses_a_route_field_or_header_that_no_recording_backs() {
    let shop = StandIn::start();
    let changes: [fn(&mut Value); 5] = [
        |request| request["path"] = "/api/search/customer".into(),
        |request| request["body"]["includes"]["product"][0] = "translated.name".into(),
        |request| request["body"]["filter"][0]["field"] = "updatedAt".into(),
        |request| request["body"]["page"] = 2.into(),
        |request| request["headers"]["cookie"] = "session-=1".into(),
    ];
    for change in changes {
        let mut exchange = recorded::noted("2-catalogue", "the whole catalogue");
        change(&mut exchange["request"]);
        assert_eq!(recorded::request(&shop.url, &exchange).send().await.unwrap().status(), 400);
        assert_eq!(std::mem::take(&mut shop.world().refused).len(), 1);
    }
}
