//! All that the stand-in knows, and what shoppers do to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::app::Installed;
use super::cart::{self, Line, Visitor};
use super::catalogue::Catalogue;
use super::{Answer, Call, Fault};
use crate::recorded::{self, list, text};

#[derive(Default)]
pub struct World {
    pub url: String,
    /// Stands still when set.
    pub clock: Option<DateTime<Utc>>,
    pub channels: Vec<Value>,
    pub catalogue: Catalogue,
    pub euro_factor: f64,
    /// The one that was installed last.
    pub app: Installed,
    pub other_apps: Vec<Installed>,
    /// A lowered `shopware.api.max_limit`.
    pub max_limit: Option<u64>,
    /// As in the first recordings.
    pub ships_free: bool,
    /// The products that the Store API leaves out, as a plugin may have it.
    pub withheld: BTreeSet<String>,
    /// The rules of advanced prices that hold for no visitor.
    pub closed_rules: BTreeSet<String>,
    /// By context token.
    pub visitors: HashMap<String, Visitor>,
    pub customers: HashMap<String, Customer>,
    pub orders: Vec<Value>,
    pub rules: BTreeMap<String, Value>,
    pub promotions: Vec<Value>,
    /// Access tokens, each with the client it was issued to.
    pub tokens: HashMap<String, String>,
    pub faults: Vec<(String, Fault)>,
    pub calls: Vec<Call>,
    pub refused: BTreeSet<String>,
    pub sign_ups: u32,
    pub hides_reviews: bool,
    /// Webhooks to be sent: event and payload.
    pub outbox: Vec<(&'static str, Value)>,
}

#[derive(Clone, Default)]
pub struct Customer {
    pub is_guest: bool,
    /// `optIn` or `direct` once confirmed, `notSet` before.
    pub newsletter: Option<&'static str>,
    /// All of a customer's devices share it.
    token: Option<String>,
    saved_cart: Vec<Line>,
}

pub fn random_id() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

impl World {
    pub fn as_recorded(url: &str) -> Self {
        let channels =
            recorded::noted("2-catalogue", "the storefront channels")["response"]["body"]["data"].to_string();
        Self {
            url: url.into(),
            channels: serde_json::from_str(&channels.replace(recorded::SHOP_URL, url)).unwrap(),
            catalogue: Catalogue::as_recorded(url),
            euro_factor: 1.07,
            app: Installed::as_recorded(),
            ..Self::default()
        }
    }

    pub fn apps(&self) -> impl Iterator<Item = &Installed> {
        self.other_apps.iter().chain([&self.app])
    }

    /// Adds the storefront `Outlet`, which takes over the English domain and sells all that the first one does.
    pub fn add_outlet(&mut self) {
        let mut outlet = self.channels[0].clone();
        (outlet["id"], outlet["translated"]["name"]) = (recorded::id("outlet").into(), "Outlet".into());
        outlet["domains"] = json!([self.channels[0]["domains"].as_array_mut().unwrap().remove(1)]);
        outlet["accessKey"] = "SWSCOUTLET".into();
        self.catalogue.show_all_in(&recorded::id("outlet"));
        self.channels.push(outlet);
    }

    /// The merchant changes the quantity of an order's first line, or reopens it.
    pub fn edit_order(&mut self, order: &str, more: i64) {
        let product =
            text(&self.orders.iter().find(|it| it["id"] == order).unwrap()["lineItems"][0]["productId"]).to_owned();
        let stock = &mut self.catalogue.own(&product)["stock"];
        *stock = (stock.as_i64().unwrap() - more).into();
        self.announce("order.written", [order.to_owned()]);
    }

    pub fn now(&self) -> DateTime<Utc> {
        self.clock.unwrap_or_else(Utc::now)
    }

    pub fn refuse(&mut self, what: String) -> Answer {
        let answer = Answer::error(400, "STAND_IN__NOT_RECORDED", &what);
        self.refused.insert(what);
        answer
    }

    pub fn set_maintenance(&mut self, is_on: bool) {
        self.channels[0]["maintenance"] = is_on.into();
    }

    /// The next writes to any cart find it locked.
    pub fn lock_cart(&mut self, writes: usize) {
        let locked = Answer::recorded(&recorded::noted("4-cart", "one of six writes"));
        self.faults.extend(vec![("/line-item".into(), Fault::Answer(locked)); writes]);
    }

    pub fn is_in_maintenance(&self) -> bool {
        self.channels[0]["maintenance"] == true
    }

    pub fn visitor(&mut self, token: &str) -> &mut Visitor {
        self.visitors.entry(token.into()).or_default()
    }

    pub fn customer(&mut self, name: &str) -> &mut Customer {
        self.customers.entry(recorded::id(name)).or_default()
    }

    /// Adds to the cart as the storefront's button does.
    pub fn put_in_cart(&mut self, token: &str, sku: &str, quantity: u64) {
        self.visitor(token).add(Line::of(&recorded::id(sku), quantity));
    }

    /// The cart's lines as product number and quantity.
    pub fn cart(&self, token: &str) -> Vec<(String, u64)> {
        let lines = self.visitors.get(token).into_iter().flat_map(|visitor| &visitor.lines);
        lines.map(|line| (self.catalogue.number(&line.product), line.quantity)).collect()
    }

    /// Returns the token that replaces `token`, which is left an empty, anonymous cart.
    pub fn log_in(&mut self, token: &str, name: &str) -> String {
        let brought = self.visitors.remove(token).unwrap_or_default();
        let customer = self.customer(name);
        let token = customer.token.get_or_insert_with(random_id).clone();
        let saved = std::mem::take(&mut customer.saved_cart);
        let visitor = self.visitor(&token);
        visitor.customer = Some(recorded::id(name));
        saved.into_iter().chain(brought.lines).for_each(|line| visitor.add(line));
        token
    }

    pub fn log_out(&mut self, token: &str) -> String {
        let visitor = self.visitors.remove(token).unwrap_or_default();
        if let Some(customer) = visitor.customer.and_then(|id| self.customers.get_mut(&id)) {
            (customer.token, customer.saved_cart) = (None, visitor.lines);
        }
        random_id()
    }

    /// The token of a confirmed newsletter subscriber who has just logged in.
    pub fn subscriber(&mut self, name: &str) -> String {
        self.customer(name).newsletter = Some("optIn");
        self.log_in(&random_id(), name)
    }

    /// Orders the cart and returns the order's id. Stock falls, and no `product.written` is sent.
    pub fn order(&mut self, token: &str) -> String {
        let cart = cart::calculate(self, token, None, None);
        let visitor = self.visitor(token);
        let customer = visitor.customer.clone().expect("only a customer or a guest can order");
        let lines = std::mem::take(&mut visitor.lines);
        let items = list(&cart["lineItems"]).iter().map(|item| {
            let line = lines.iter().find(|line| item["id"] == line.id);
            json!({
                "productId": line.map(|line| &line.product), "quantity": item["quantity"], "type": item["type"],
                "unitPrice": item["price"]["unitPrice"], "payload": line.map(|line| self.payload(line)),
                "label": item["label"], "apiAlias": "order_line_item",
            })
        });
        let new = recorded_order(0);
        let order = json!({
            "amountTotal": cart["price"]["totalPrice"], "currency": new["currency"], "currencyFactor": 1,
            "stateMachineState": new["stateMachineState"], "transactions": new["transactions"],
            "deliveries": new["deliveries"],
            "id": random_id(), "autoIncrement": self.orders.len() + 1, "salesChannelId": recorded::CHANNEL,
            "orderNumber": (10_000 + self.orders.len()).to_string(), "orderDateTime": stamp(self.now()),
            "orderCustomer": {"customerId": customer, "apiAlias": "order_customer"},
            "lineItems": items.collect::<Vec<_>>(), "apiAlias": "order",
        });
        self.move_stock(&order, -1, "checkout.order.placed");
        self.orders.push(order.clone());
        text(&order["id"]).into()
    }

    pub fn cancel(&mut self, order: &str) {
        let order = self.set_states(order, recorded_order(1));
        self.move_stock(&order, 1, "state_enter.order.state.cancelled");
    }

    /// It is paid, and on its way in two parcels.
    pub fn ship(&mut self, order: &str) {
        self.set_states(order, recorded_order(2));
    }

    fn set_states(&mut self, order: &str, like: Value) -> Value {
        let order = self.orders.iter_mut().find(|known| known["id"] == order).unwrap();
        ["stateMachineState", "transactions", "deliveries"]
            .into_iter()
            .for_each(|field| order[field] = like[field].clone());
        order.clone()
    }

    fn payload(&self, line: &Line) -> Value {
        let mut payload = json!({"productNumber": self.catalogue.number(&line.product), "customFields": []});
        payload.as_object_mut().unwrap().extend(line.payload.as_object().cloned().unwrap_or_default());
        payload
    }

    fn move_stock(&mut self, order: &Value, sign: i64, event: &'static str) {
        for item in list(&order["lineItems"]).iter().filter(|item| item["type"] == "product") {
            let stock = &mut self.catalogue.own(text(&item["productId"]))["stock"];
            *stock = (stock.as_i64().unwrap() + sign * item["quantity"].as_i64().unwrap()).into();
        }
        // The recorded webhook, with all its personal data, under this order's id.
        let recorded = recorded::noted("5-customers-and-orders", "the only webhook");
        let mut body: Value = serde_json::from_str(text(&recorded["request"]["raw_body"])).unwrap();
        body["data"]["payload"]["order"]["id"] = order["id"].clone();
        self.outbox.push((event, body["data"]["payload"].take()));
    }
}

/// A new, a cancelled and a shipped one.
fn recorded_order(place: usize) -> Value {
    recorded::noted(recorded::ORDERS, "this customer's orders")["response"]["body"]["orders"]["elements"][place].take()
}

pub fn stamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(chrono::SecondsFormat::Millis, false)
}
