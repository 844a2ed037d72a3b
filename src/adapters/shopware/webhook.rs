//! What a webhook means. Only ids are taken from it: an order's holds personal data and a credential.

use std::collections::BTreeSet;

use faden_actors::ports::store::StoreError;
use faden_actors::queue::Intake;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::is_id;
use super::registration::Refusal;

/// The events that every app's manifest asks for.
pub(super) const EVENTS: [&str; 9] = [
    "product.written",
    "product.deleted",
    "product_price.written",
    "product_price.deleted",
    "checkout.order.placed",
    "state_enter.order.state.cancelled",
    "app.activated",
    "app.deactivated",
    "app.deleted",
];

/// An app that was written by an earlier faden lacks it.
pub(super) const ORDER_EDITS: &str = "order.written";

/// Prefixes of keys that name products by way of something else. The re-read looks them up.
pub(super) const VIA_PRICE: &str = "price:";
pub(super) const VIA_ORDER: &str = "order:";

pub(super) enum Notification {
    Products { event_id: String, keys: Vec<String> },
    Order { id: String },
    App { is_uninstalled: bool },
    Nothing,
}

#[derive(Deserialize)]
struct Webhook<P> {
    data: Data<P>,
    source: Source,
}

#[derive(Deserialize)]
struct Data<P> {
    event: String,
    payload: P,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    event_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    primary_key: String,
}

#[derive(Deserialize)]
struct Ordered {
    order: Keyed,
}

#[derive(Deserialize)]
struct Keyed {
    id: String,
}

pub(super) fn parse(body: &[u8]) -> Result<Notification, Refusal> {
    let Webhook { data, source } = decode::<IgnoredAny>(body)?;
    let event_id = source.event_id.unwrap_or_else(|| hex::encode(rand::random::<[u8; 16]>()));
    let keys = match data.event.as_str() {
        "product.written" | "product.deleted" => written(body, "")?,
        // Deleting a price also sends `product.written`, and the deleted row could not be looked up.
        "product_price.written" => written(body, VIA_PRICE)?,
        ORDER_EDITS => written(body, VIA_ORDER)?,
        "state_enter.order.state.cancelled" => vec![format!("{VIA_ORDER}{}", order(body)?)],
        "checkout.order.placed" => return Ok(Notification::Order { id: order(body)? }),
        "app.activated" => return Ok(Notification::App { is_uninstalled: false }),
        "app.deactivated" | "app.deleted" => {
            tracing::warn!("the app is being switched off in Shopware: promotions of faden's run on until their end");
            return Ok(Notification::App { is_uninstalled: data.event == "app.deleted" });
        }
        _ => Vec::new(),
    };
    Ok(if keys.is_empty() { Notification::Nothing } else { Notification::Products { event_id, keys } })
}

fn written(body: &[u8], prefix: &str) -> Result<Vec<String>, Refusal> {
    let rows = decode::<Vec<Written>>(body)?.data.payload;
    let ids: BTreeSet<_> = rows.into_iter().map(|row| row.primary_key).filter(|id| is_id(id)).collect();
    Ok(ids.into_iter().map(|id| format!("{prefix}{id}")).collect())
}

fn order(body: &[u8]) -> Result<String, Refusal> {
    let id = decode::<Ordered>(body)?.data.payload.order.id;
    if is_id(&id) { Ok(id) } else { Err(Refusal::Malformed("data.payload.order.id is no id".into())) }
}

fn decode<P: DeserializeOwned>(body: &[u8]) -> Result<Webhook<P>, Refusal> {
    serde_json::from_slice(body).map_err(|error| Refusal::Malformed(error.to_string()))
}

impl Notification {
    pub async fn queue(self, intake: &dyn Intake) -> Result<(), StoreError> {
        match self {
            Self::Products { event_id, keys } => intake.products_changed(&event_id, keys).await,
            Self::Order { id } => intake.order_placed(&id).await,
            Self::App { .. } => intake.shop_changed().await,
            Self::Nothing => Ok(()),
        }
    }
}
