//! A customer's orders, by her own token. Shopware lists nobody else's, and gives only the fields that are named here.

use chrono::Utc;
use faden_actors::ports::shop::{Pass, ShopError, Shopper};
use faden_bdi::money::Money;
use faden_bdi::order::{Orders, Parcel, PlacedOrder};
use faden_bdi::time::Time;
use reqwest::Method;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::json;
use url::{Url, form_urlencoded};

use super::row::{Name, or_default};
use super::store::{Coded, Store};

const ROUTE: &str = "/store-api/order";
/// The route's own refusal, and that of the routing in front of it.
const NOT_LOGGED_IN: [&str; 2] = ["CHECKOUT__CUSTOMER_NOT_LOGGED_IN", "FRAMEWORK__ROUTING_CUSTOMER_NOT_LOGGED_IN"];
const LATEST: usize = 5;
const MAX_GOODS: usize = 20;
const MAX_TRACKING_CODES: usize = 10;

#[derive(Deserialize)]
struct Listed {
    orders: Elements,
}

#[derive(Deserialize)]
struct Elements {
    elements: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    order_number: Option<String>,
    order_date_time: Time,
    amount_total: Decimal,
    currency: Coded,
    state_machine_state: State,
    #[serde(default, deserialize_with = "or_default")]
    transactions: Vec<Payment>,
    #[serde(default, deserialize_with = "or_default")]
    deliveries: Vec<Delivery>,
    #[serde(default, deserialize_with = "or_default")]
    line_items: Vec<Line>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct State {
    technical_name: String,
    translated: Name,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Payment {
    state_machine_state: State,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Delivery {
    state_machine_state: State,
    #[serde(default, deserialize_with = "or_default")]
    tracking_codes: Vec<String>,
    shipping_date_earliest: Time,
    shipping_date_latest: Time,
    shipping_method: Carrier,
}

#[derive(Deserialize)]
struct Carrier {
    translated: CarrierTexts,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CarrierTexts {
    name: Option<String>,
    tracking_url: Option<String>,
}

#[derive(Deserialize)]
struct Line {
    #[serde(rename = "type")]
    kind: Option<String>,
    label: String,
    quantity: u32,
}

pub(super) async fn read(store: &Store, shopper: &Shopper, number: Option<&str>) -> Result<Orders, ShopError> {
    let Some(pass) = &shopper.pass else { return Ok(Orders::NotLoggedIn) };
    let Some(mut orders) = list(store, pass, None).await? else { return Ok(Orders::NotLoggedIn) };
    if orders.len() == LATEST && number.is_some_and(|number| !orders.iter().any(|order| order.has_number(number))) {
        orders.extend(list(store, pass, number).await?.into_iter().flatten());
    }
    Ok(Orders::Own(orders))
}

/// `None` for a visitor.
async fn list(store: &Store, pass: &Pass, number: Option<&str>) -> Result<Option<Vec<PlacedOrder>>, ShopError> {
    let mut body = json!({
        "limit": LATEST,
        "sort": [{"field": "orderDateTime", "order": "DESC"}],
        "associations": {
            "stateMachineState": {}, "lineItems": {}, "currency": {},
            "transactions": {"associations": {"stateMachineState": {}}, "sort": [{"field": "createdAt"}]},
            "deliveries": {"associations": {"stateMachineState": {}, "shippingMethod": {}}},
        },
        "includes": {
            "order": [
                "orderNumber", "orderDateTime", "amountTotal", "currency", "stateMachineState", "transactions",
                "deliveries", "lineItems",
            ],
            "currency": ["isoCode"],
            "state_machine_state": ["technicalName", "translated", "name"],
            "order_transaction": ["stateMachineState"],
            "order_delivery":
                ["stateMachineState", "trackingCodes", "shippingDateEarliest", "shippingDateLatest", "shippingMethod"],
            "shipping_method": ["translated", "name", "trackingUrl"],
            "order_line_item": ["type", "productId", "label", "quantity"],
        },
    });
    if let Some(number) = number {
        body["filter"] = json!([{"type": "equals", "field": "orderNumber", "value": number}]);
    }
    match store.patience.retry(|| store.once::<Listed>(pass, Method::POST, ROUTE, Some(&body))).await {
        Ok(listed) => Ok(Some(listed.orders.elements.into_iter().map(describe).collect())),
        Err(failure) if NOT_LOGGED_IN.iter().any(|code| failure.has_code(code)) => Ok(None),
        Err(failure) => Err(failure.at(ROUTE)),
    }
}

fn describe(mut row: Row) -> PlacedOrder {
    // A cancelled order's payment and delivery stay open, which would read as if they were still to come.
    let is_cancelled = row.state_machine_state.technical_name == "cancelled";
    let is_told = |state: &State| !is_cancelled || state.technical_name != "open";
    let goods = row.line_items.into_iter().filter(|line| !matches!(line.kind.as_deref(), Some("promotion" | "credit")));
    let deliveries = row.deliveries.into_iter().filter(|delivery| is_told(&delivery.state_machine_state));
    let mut parcels: Vec<_> = deliveries.map(parcel).collect();
    // A promotion on shipping is a further delivery.
    parcels.dedup();
    let payment = row.transactions.pop().map(|latest| latest.state_machine_state).filter(is_told);
    PlacedOrder {
        number: row.order_number.unwrap_or_default(),
        placed_at: row.order_date_time,
        total: Money::new(row.amount_total, row.currency.iso_code),
        state: row.state_machine_state.translated.text().to_owned(),
        payment: payment.map(|state| state.translated.text().to_owned()),
        goods: goods.take(MAX_GOODS).map(|line| (line.label, line.quantity)).collect(),
        parcels,
    }
}

fn parcel(delivery: Delivery) -> Parcel {
    let (CarrierTexts { name, tracking_url }, state) =
        (delivery.shipping_method.translated, delivery.state_machine_state);
    let link = |code: &str| {
        let escaped: String = form_urlencoded::byte_serialize(code.as_bytes()).collect();
        let url = Url::parse(&tracking_url.as_ref().filter(|url| url.contains("%s"))?.replace("%s", &escaped)).ok()?;
        matches!(url.scheme(), "http" | "https").then(|| url.to_string())
    };
    let codes = delivery.tracking_codes.iter().map(|code| code.trim()).filter(|code| !code.is_empty());
    let is_to_come =
        state.technical_name == "open" && delivery.shipping_date_latest.date_naive() >= Utc::now().date_naive();
    Parcel {
        method: name.unwrap_or_default(),
        state: state.translated.text().to_owned(),
        arrives: is_to_come.then_some((delivery.shipping_date_earliest, delivery.shipping_date_latest)),
        tracking: codes.take(MAX_TRACKING_CODES).map(|code| link(code).unwrap_or_else(|| code.to_owned())).collect(),
    }
}
