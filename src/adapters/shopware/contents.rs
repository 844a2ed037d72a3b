//! A cart as Shopware shows it, and what it will charge for it.

use std::collections::HashMap;

use faden_bdi::cart::{Bill, Cart, CartLine, Extra, ExtraKind};
use faden_bdi::id::Sku;
use faden_bdi::money::{Currency, Money};
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

use super::ids::Ids;
use super::row::{Name, Translated, or_default};

const MAX_EXTRAS: usize = 50;
const MAX_PARTS: usize = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Contents {
    price: Sum,
    line_items: Vec<Item>,
    #[serde(default, deserialize_with = "or_default")]
    pub deliveries: Vec<Delivery>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sum {
    /// Goods and discounts in the shopper's tax state, without shipping.
    position_price: Decimal,
    total_price: Decimal,
    tax_status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Item {
    pub id: String,
    referenced_id: Option<String>,
    #[serde(rename = "type")]
    kind: String,
    label: Option<String>,
    pub quantity: u32,
    price: Option<Price>,
    #[serde(default, deserialize_with = "or_default")]
    children: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Price {
    unit_price: Decimal,
    total_price: Decimal,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Delivery {
    pub delivery_date: Dates,
    pub shipping_method: Translated<Name>,
    shipping_costs: Price,
}

#[derive(Deserialize)]
pub(super) struct Dates {
    pub earliest: Time,
    pub latest: Time,
}

/// Adds the fields of the lines to a request.
pub(super) fn with_includes(mut body: Value) -> Value {
    body["includes"] = json!({
        "cart": ["token", "price", "lineItems", "errors"],
        "cart_price": ["totalPrice", "positionPrice", "taxStatus"],
        "cart_line_item": ["id", "referencedId", "type", "label", "quantity", "price"],
        "calculated_price": ["unitPrice", "totalPrice"],
    });
    body
}

/// The request for all of a cart.
pub(super) fn whole() -> Value {
    json!({"includes": {
        "cart": ["token", "price", "lineItems", "errors", "deliveries"],
        "cart_price": ["totalPrice", "positionPrice", "taxStatus"],
        "cart_line_item": ["id", "referencedId", "type", "label", "quantity", "price", "children"],
        "calculated_price": ["unitPrice", "totalPrice"],
        "cart_delivery": ["shippingCosts", "deliveryDate", "shippingMethod"],
        "shipping_method": ["translated", "name"],
    }})
}

pub(super) fn units(lines: &[&Item]) -> u32 {
    lines.iter().fold(0, |sum, line| sum.saturating_add(line.quantity))
}

impl Item {
    /// A plugin's line may have any id of its own.
    fn product(&self) -> Option<&str> {
        self.referenced_id.as_deref().filter(|_| self.kind == "product")
    }

    fn as_extra(&self, currency: Currency, ids: &Ids) -> Extra {
        let kind = match self.kind.as_str() {
            "promotion" if ids.is_own(&self.id) => ExtraKind::OwnPromotion,
            "promotion" => ExtraKind::Promotion,
            "credit" | "discount" => ExtraKind::Credit,
            _ => ExtraKind::Goods,
        };
        let parts = self.children.iter().filter_map(|part| Some((part.label.clone()?, part.quantity)));
        Extra {
            kind,
            label: self.label.clone().unwrap_or_default(),
            quantity: self.quantity,
            sum: self.price.as_ref().map(|price| Money::new(price.total_price, currency)),
            parts: parts.take(MAX_PARTS).collect(),
        }
    }
}

impl Contents {
    pub fn products(&self) -> impl Iterator<Item = &str> {
        self.line_items.iter().filter_map(Item::product)
    }

    pub fn lines_of(&self, product: &str) -> Vec<&Item> {
        self.line_items.iter().filter(|item| item.product() == Some(product)).collect()
    }

    pub fn quantity(&self, product: &str) -> u32 {
        units(&self.lines_of(product))
    }

    pub fn is_gross(&self) -> bool {
        self.price.tax_status == "gross"
    }

    /// A promotion on shipping is a further delivery, with negative costs.
    pub fn shipping(&self) -> Decimal {
        let costs = self.deliveries.iter().map(|delivery| delivery.shipping_costs.total_price);
        costs.fold(Decimal::ZERO, Decimal::saturating_add).max(Decimal::ZERO)
    }

    /// `skus` are by the products' ids.
    pub fn describe(&self, skus: &HashMap<String, Sku>, currency: Currency, ids: &Ids) -> Cart {
        let (mut lines, mut extras) = (Vec::<CartLine>::new(), Vec::new());
        let money = |amount| Money::new(amount, currency);
        for item in &self.line_items {
            match item.product().and_then(|id| skus.get_key_value(id)) {
                Some((_, sku)) if lines.iter().any(|line| line.sku == *sku) => {}
                Some((id, sku)) => lines.push(CartLine {
                    sku: sku.clone(),
                    quantity: self.quantity(id),
                    price: item.price.as_ref().map(|price| money(price.unit_price)),
                    shop_id: Some(id.clone()),
                }),
                None => extras.extend((extras.len() < MAX_EXTRAS).then(|| item.as_extra(currency, ids))),
            }
        }
        let (Sum { position_price, total_price, tax_status }, shipping) = (&self.price, self.shipping());
        let tax = total_price.saturating_sub(*position_price).saturating_sub(shipping);
        let added_tax = (tax_status == "net").then(|| money(tax));
        let bill = Bill { extras, shipping: Some(money(shipping)), added_tax, is_net: !self.is_gross() };
        Cart { lines, total: Some(money(*total_price)), bill: Some(bill.into()) }
    }
}
