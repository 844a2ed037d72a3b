//! The Store API.

use serde_json::{Value, json};

use super::cart::{self, Line};
use super::wire::project;
use super::world::random_id;
use super::{Answer, Call, World, advice};
use crate::recorded::{self, list, text};

const SIGN_UPS_PER_ADDRESS: u32 = 3;
const MAX_LIMIT: usize = 100;

pub fn answer(world: &mut World, call: &Call) -> Answer {
    let Some(channel) = world.channels.iter().find(|it| it["accessKey"].as_str() == call.header("sw-access-key"))
    else {
        return Answer::recorded(&recorded::noted("4-cart", "a wrong access key"));
    };
    let channel = text(&channel["id"]).to_owned();
    if world.is_in_maintenance() {
        return Answer::recorded(&recorded::noted("4-cart", "maintenance mode"));
    }
    let token = call.header("sw-context-token").map_or_else(random_id, Into::into);
    world.visitor(&token).channel = Some(channel);
    let answer = route(world, call, &token).map(|mut body| {
        project(&mut body, &call.body["includes"]);
        Answer::json(200, &body)
    });
    let answer = answer.unwrap_or_else(|refusal| refusal);
    answer.with("set-cookie", format!("session-={}; path=/store-api", random_id())).with("sw-context-token", token)
}

fn route(world: &mut World, call: &Call, token: &str) -> Result<Value, Answer> {
    let (language, currency) = (call.header("sw-language-id"), call.header("sw-currency-id"));
    if language.is_some_and(|id| ![recorded::GERMAN, recorded::ENGLISH].contains(&id))
        || currency.is_some_and(|id| ![recorded::FRANCS, recorded::EUROS].contains(&id))
    {
        return Err(Answer::error(412, "STAND_IN__NOT_IN_CHANNEL", "The channel has no such language or currency."));
    }
    let customer = world.visitor(token).customer.clone();
    let logged_in = || {
        customer.clone().ok_or_else(|| Answer::recorded(&recorded::noted("5-customers-and-orders", "not logged in")))
    };
    match call.path.trim_start_matches("/store-api/") {
        "context" => Ok(context(world, customer.as_deref(), currency)),
        "product" => Ok(quotes(world, call, token)),
        "order" => Ok(orders(world, &logged_in()?, &call.body)),
        "account/newsletter-recipient" => {
            let status = world.customers[&logged_in()?].newsletter.unwrap_or("undefined");
            Ok(json!({"status": status, "apiAlias": "account_newsletter_recipient"}))
        }
        "newsletter/subscribe" => sign_up(world),
        "checkout/cart" => {
            // A mere look corrects the cart without a word.
            cart::calculate(world, token, language, currency);
            let cart = cart::calculate(world, token, language, currency);
            Ok(advice::with_deliveries(world, cart, world.visitors[token].tax))
        }
        "shipping-method" => Ok(advice::methods()),
        path if path.ends_with("/cross-selling") => Ok(advice::cross_sellings(world, path.split('/').nth(1).unwrap())),
        path if path.ends_with("/reviews") => advice::reviews(world),
        _ => write(world, call, token).map(|()| cart::calculate(world, token, language, currency)),
    }
}

fn write(world: &mut World, call: &Call, token: &str) -> Result<(), Answer> {
    let visitor = world.visitor(token);
    let missing = || Answer::error(404, "CHECKOUT__CART_LINE_ITEM_NOT_FOUND", "Line item not found.");
    for id in list(&call.body["ids"]) {
        let at = visitor.lines.iter().position(|line| *id == line.id).ok_or_else(missing)?;
        visitor.lines.remove(at);
    }
    for item in list(&call.body["items"]) {
        let refusal = || Answer::recorded(&recorded::noted("4-cart", "zero is refused"));
        let quantity = item["quantity"].as_u64().filter(|quantity| *quantity > 0).ok_or_else(refusal)?;
        if call.method == "PATCH" {
            visitor.lines.iter_mut().find(|line| item["id"] == line.id).ok_or_else(missing)?.quantity = quantity;
        } else {
            let (id, product) = (text(&item["id"]).into(), text(&item["referencedId"]).into());
            visitor.add(Line { id, product, quantity, payload: item["payload"].clone() });
        }
    }
    Ok(())
}

fn context(world: &World, customer: Option<&str>, currency: Option<&str>) -> Value {
    let customer = customer.map(|id| json!({"id": id, "guest": world.customers[id].is_guest, "apiAlias": "customer"}));
    let code = if currency == Some(recorded::EUROS) { "EUR" } else { "CHF" };
    json!({"currency": {"isoCode": code, "apiAlias": "currency"}, "customer": customer, "apiAlias": "sales_channel_context"})
}

fn quotes(world: &World, call: &Call, token: &str) -> Value {
    let tax = world.visitors[token].tax;
    let priced = |product: &Value, prices: &Value, quantity: &Value| {
        let unit = cart::unit_price(world, prices, tax, call.header("sw-currency-id"));
        let reference = product["purchaseUnit"].as_f64().zip(product["referenceUnit"].as_f64()).map(|(contents, per)| {
            let name = &product["unit"]["translated"]["name"];
            json!({"price": cart::cents(unit / contents * per), "referenceUnit": product["referenceUnit"], "unitName": name})
        });
        let stated = |field: &str| prices[0][field]["gross"].as_f64().map(|price| json!({"price": price}));
        json!({
            "unitPrice": unit, "quantity": quantity, "referencePrice": reference, "listPrice": stated("listPrice"),
            "regulationPrice": stated("regulationPrice"), "apiAlias": "calculated_price",
        })
    };
    let ids = list(&call.body["ids"]).iter().map(text).filter(|id| !world.withheld.contains(*id));
    let products = ids.filter_map(|id| world.catalogue.on_sale(id, None));
    let elements = products.take(MAX_LIMIT).map(|product| {
        let bound =
            |tier: &Value| tier[if tier["quantityEnd"].is_null() { "quantityStart" } else { "quantityEnd" }].clone();
        let tiers: Vec<_> = cart::tiers(world, &product)
            .into_iter()
            .map(|tier| priced(&product, &tier["price"], &bound(tier)))
            .collect();
        let (min, max, _) = cart::limits(&product);
        json!({
            "id": product["id"], "productNumber": product["productNumber"], "available": max >= min,
            "calculatedPrice": priced(&product, &product["price"], &json!(1)), "calculatedPrices": tiers,
            "calculatedMaxPurchase": max, "apiAlias": "product",
        })
    });
    search_result("product", elements.collect(), None)
}

fn orders(world: &World, customer: &str, criteria: &Value) -> Value {
    let (limit, number) = (criteria["limit"].as_u64().unwrap() as usize, &criteria["filter"][0]["value"]);
    let own = world.orders.iter().rev().filter(|order| order["orderCustomer"]["customerId"] == customer);
    let own = own.filter(|order| number.is_null() || order["orderNumber"] == *number);
    let orders = search_result("order", own.take(limit).cloned().collect(), Some(limit));
    json!({"orders": orders, "paymentChangeable": [], "apiAlias": "order-route-response-struct"})
}

fn search_result(entity: &str, elements: Vec<Value>, limit: Option<usize>) -> Value {
    json!({
        "entity": entity, "total": elements.len(), "elements": elements, "aggregations": [], "page": 1, "limit": limit,
        "states": [], "apiAlias": "dal_entity_search_result",
    })
}

fn sign_up(world: &mut World) -> Result<Value, Answer> {
    world.sign_ups += 1;
    if world.sign_ups > SIGN_UPS_PER_ADDRESS {
        return Err(Answer::recorded(&recorded::noted("5-customers-and-orders", "newsletter sign-up 4")));
    }
    Ok(json!({"apiAlias": "newsletter_subscribe", "status": "notSet", "success": true}))
}
