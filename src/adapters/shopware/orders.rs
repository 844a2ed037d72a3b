//! Orders, read without their personal data.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use faden_actors::digest_hex;
use faden_actors::ports::shop::{Order, PastSale, ShopError};
use faden_bdi::id::{SessionId, Sku};
use faden_bdi::time::Time;
use itertools::Itertools;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

use super::admin::{Admin, page};
use super::cart::MARK;
use super::channel::Channels;
use super::row::or_default;

const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 100;
const MAX_PAST_SALES: usize = 50_000;
/// A mark comes from a client, and may be anything.
const MAX_MARK_BYTES: usize = 64;
const MAX_MARKS: usize = 8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OrderRow {
    id: String,
    auto_increment: u64,
    order_number: Option<String>,
    order_date_time: Time,
    sales_channel_id: Option<String>,
    /// What one unit of the shop's default currency was worth in the order's.
    currency_factor: Option<Decimal>,
    order_customer: Option<Buyer>,
    #[serde(default, deserialize_with = "or_default")]
    line_items: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Buyer {
    customer_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    #[serde(rename = "type")]
    kind: Option<String>,
    product_id: Option<String>,
    quantity: u32,
    unit_price: Option<Decimal>,
    #[serde(default)]
    payload: Value,
}

pub(super) async fn search(admin: &Admin, mut criteria: Value) -> Result<Vec<OrderRow>, ShopError> {
    criteria["associations"] = json!({"orderCustomer": {}, "lineItems": {}});
    criteria["includes"] = json!({
        "order": ["id", "autoIncrement", "orderNumber", "orderDateTime", "salesChannelId", "orderCustomer", "lineItems",
            "currencyFactor"],
        "order_customer": ["customerId"],
        "order_line_item": ["type", "productId", "quantity", "unitPrice", "payload"],
    });
    admin.search("order", &criteria).await
}

pub(super) async fn read(admin: &Admin, channels: &Channels, id: &str) -> Result<Option<Order>, ShopError> {
    if !super::is_id(id) {
        return Ok(None);
    }
    let Some(row) = search(admin, json!({"ids": [id]})).await?.pop() else { return Ok(None) };
    let channel = channels.current().await?;
    let is_own = row.sales_channel_id.as_ref().is_none_or(|id| *id == channel.id);
    let order = describe(row, channel.currency.factor);
    // Another channel's order takes from the same stock, and owes nothing to this one's assistant.
    Ok(Some(if is_own { order } else { Order { customer: None, sessions: Vec::new(), ..order } }))
}

/// What each SKU came to after its share of the promotions, in the currency that has this factor.
fn amounts(row: &OrderRow, factor: Decimal) -> BTreeMap<Sku, Decimal> {
    let mut shares =
        row.line_items.iter().filter_map(|item| item.payload["composition"].as_array()).flatten().collect_vec();
    let rate = row.currency_factor.and_then(|own| factor.checked_div(own)).unwrap_or(Decimal::ONE);
    let mut amounts = BTreeMap::<Sku, Decimal>::new();
    for item in &row.line_items {
        let Some((sku, price)) = item.payload["productNumber"].as_str().zip(item.unit_price) else { continue };
        let own = shares.extract_if(.., |share| item.product_id.as_deref().is_some_and(|id| share["id"] == id));
        let discounts = own.filter_map(|share| serde_json::from_value::<Decimal>(share["discount"].clone()).ok());
        let paid = discounts.fold(price.saturating_mul(item.quantity.into()), Decimal::saturating_sub);
        let sum = amounts.entry(sku.into()).or_default();
        *sum = sum.saturating_add(paid.saturating_mul(rate).round_dp(2));
    }
    amounts
}

fn lines(row: &OrderRow) -> impl Iterator<Item = (Sku, u32)> {
    let items = row.line_items.iter().filter(|item| item.kind.as_deref() == Some("product"));
    items.filter_map(|item| Some((item.payload["productNumber"].as_str()?.into(), item.quantity)))
}

fn describe(row: OrderRow, factor: Decimal) -> Order {
    let items = row.line_items.iter().filter(|item| item.kind.as_deref() == Some("product"));
    let marks = items.filter_map(|item| item.payload[MARK].as_str()).filter(|mark| mark.len() <= MAX_MARK_BYTES);
    let mut sessions: Vec<SessionId> = marks.map(SessionId::from).collect();
    sessions.sort();
    sessions.dedup();
    sessions.truncate(MAX_MARKS);
    Order {
        lines: lines(&row).collect(),
        amounts: amounts(&row, factor),
        sessions,
        number: row.order_number.unwrap_or(row.id),
        placed_at: row.order_date_time,
        customer: row.order_customer.and_then(|buyer| buyer.customer_id).map(Into::into),
    }
}

/// The ids of the variants in these orders.
pub(super) async fn products(admin: &Admin, orders: &[&str]) -> Result<Vec<String>, ShopError> {
    let rows = search(admin, json!({"ids": orders})).await?;
    Ok(rows.into_iter().flat_map(|row| row.line_items).filter_map(|item| item.product_id).collect())
}

/// The ids of the orders placed since then.
pub(super) async fn since(admin: &Admin, time: Time) -> Result<Vec<String>, ShopError> {
    let (mut after, mut ids) = (skip_history(admin, time).await?, Vec::new());
    for _ in 0..MAX_PAGES {
        let rows = search(admin, page(PAGE_SIZE, after, None)).await?;
        let next = rows.last().map(|row| row.auto_increment).filter(|_| is_full(&rows, admin));
        ids.extend(rows.into_iter().filter(|row| row.order_date_time >= time).map(|row| row.id));
        let Some(next) = next else { break };
        after = next;
    }
    Ok(ids)
}

/// It needs no permission on states, so a cancelled order counts, as one does that is reported when it is placed.
pub(super) async fn past_sales(admin: &Admin, placed: Range<Time>) -> Result<Vec<PastSale>, ShopError> {
    let (mut after, mut sales) = (skip_history(admin, placed.start).await?, VecDeque::new());
    loop {
        let rows = search(admin, page(PAGE_SIZE, after, None)).await?;
        for row in rows.iter().filter(|row| placed.contains(&row.order_date_time)) {
            sales.extend(lines(row).enumerate().map(|(place, (sku, quantity))| {
                let id = digest_hex(format!("past {} {place}", row.id), 12);
                PastSale { id, sku, quantity, at: row.order_date_time }
            }));
        }
        sales.drain(..sales.len().saturating_sub(MAX_PAST_SALES));
        match rows.last().map(|row| row.auto_increment).filter(|next| is_full(&rows, admin) && *next > after) {
            Some(next) => after = next,
            None => return Ok(sales.into()),
        }
    }
}

fn is_full(page: &[OrderRow], admin: &Admin) -> bool {
    page.len() >= PAGE_SIZE.min(admin.limit())
}

/// A position at most a page before the first order since `time`. It bisects, so a million old orders cost
/// some thirty requests and no position needs to be stored.
async fn skip_history(admin: &Admin, time: Time) -> Result<u64, ShopError> {
    let is_old = |after| async move {
        let next = search(admin, page(1, after, None)).await?.pop();
        Ok::<_, ShopError>(next.is_some_and(|row| row.auto_increment > after && row.order_date_time < time))
    };
    let (mut after, mut step) = (0_u64, PAGE_SIZE as u64);
    while is_old(after.saturating_add(step)).await? {
        (after, step) = (after.saturating_add(step), step.saturating_mul(2));
    }
    while step > PAGE_SIZE as u64 {
        step /= 2;
        if is_old(after.saturating_add(step)).await? {
            after = after.saturating_add(step);
        }
    }
    Ok(after)
}
