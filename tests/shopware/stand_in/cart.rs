//! A visitor's cart, recalculated at every look as Shopware does.

use serde_json::{Value, json};

use super::{World, advice, promotions};
use crate::recorded::{self, list};

/// Shopware's default for `core.cart.maxQuantity`.
const MAX_QUANTITY: i64 = 100;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum TaxState {
    #[default]
    Gross,
    Net,
    Free,
}

#[derive(Clone, Default)]
pub struct Visitor {
    pub lines: Vec<Line>,
    pub customer: Option<String>,
    pub tax: TaxState,
    pub codes: Vec<String>,
    /// Bundles and credits, as a cart shows them.
    pub extras: Vec<Value>,
    /// The id of the sales channel whose key came last.
    pub channel: Option<String>,
}

#[derive(Clone)]
pub struct Line {
    pub id: String,
    pub product: String,
    pub quantity: u64,
    pub payload: Value,
}

impl Line {
    pub fn of(product: &str, quantity: u64) -> Self {
        Self { id: product.into(), product: product.into(), quantity, payload: Value::Null }
    }
}

impl Visitor {
    /// Adding to a line that is there adds up, and keeps that line's payload.
    pub fn add(&mut self, line: Line) {
        match self.lines.iter_mut().find(|known| known.id == line.id) {
            Some(known) => known.quantity += line.quantity,
            None => self.lines.push(line),
        }
    }
}

pub fn cents(amount: f64) -> f64 {
    (amount * 100.0).round() / 100.0
}

pub fn item(id: &str, kind: &str, referenced: &str, label: &Value, quantity: u64, unit: f64) -> Value {
    let price = json!({"unitPrice": unit, "totalPrice": cents(unit * quantity as f64), "apiAlias": "calculated_price"});
    json!({
        "id": id, "type": kind, "referencedId": referenced, "label": label, "quantity": quantity, "price": price,
        "apiAlias": "cart_line_item",
    })
}

/// A currency's own price if there is one, or else the default currency's, converted.
pub fn unit_price(world: &World, prices: &Value, tax: TaxState, currency: Option<&str>) -> f64 {
    let side = if tax == TaxState::Gross { "gross" } else { "net" };
    let of = |currency| list(prices).iter().find(|price| price["currencyId"] == currency)?[side].as_f64();
    let converted = || of(recorded::FRANCS).unwrap() * world.euro_factor;
    cents(if currency == Some(recorded::EUROS) {
        of(recorded::EUROS).unwrap_or_else(converted)
    } else {
        of(recorded::FRANCS).unwrap()
    })
}

pub fn tiers<'p>(world: &World, product: &'p Value) -> Vec<&'p Value> {
    let holds = |tier: &&Value| !world.closed_rules.contains(recorded::text(&tier["ruleId"]));
    let mut tiers: Vec<_> = list(&product["prices"]).iter().filter(holds).collect();
    tiers.sort_by_key(|tier| tier["quantityStart"].as_u64());
    tiers
}

/// The least, the most and the step.
pub fn limits(product: &Value) -> (u64, u64, u64) {
    let (min, step) = (product["minPurchase"].as_i64().unwrap_or(1), product["purchaseSteps"].as_i64().unwrap_or(1));
    let mut max = product["maxPurchase"].as_i64().unwrap_or(MAX_QUANTITY);
    if product["isCloseout"] == true {
        max = max.min(product["stock"].as_i64().unwrap());
    }
    (min as u64, ((max - min).div_euclid(step) * step + min).max(0) as u64, step as u64)
}

/// The quantity that Shopware allows, and its reason for any change.
fn allowed(product: Option<&Value>, wanted: u64) -> (u64, Option<&'static str>) {
    match product.map(limits) {
        None => (0, Some("product-not-found")),
        Some((min, max, _)) if max < min => (0, Some("product-out-of-stock")),
        Some((_, max, _)) if wanted > max => (max, Some("product-stock-reached")),
        Some((min, ..)) if wanted < min => (min, Some("min-order-quantity")),
        Some((min, _, step)) => {
            let off_step = (wanted - min) % step;
            (wanted - off_step, (off_step > 0).then_some("purchase-steps-quantity"))
        }
    }
}

pub fn calculate(world: &mut World, token: &str, language: Option<&str>, currency: Option<&str>) -> Value {
    let mut visitor = world.visitor(token).clone();
    let (mut items, mut errors) = (Vec::new(), Vec::new());
    for line in &mut visitor.lines {
        let product = world.catalogue.on_sale(&line.product, language);
        let (quantity, reason) = allowed(product.as_ref(), line.quantity);
        line.quantity = quantity;
        errors.extend(reason.map(|reason| (reason.to_owned(), line.product.clone())));
        let Some(product) = product.filter(|_| quantity > 0) else { continue };
        let tier = tiers(world, &product).into_iter().rfind(|tier| tier["quantityStart"].as_u64() <= Some(quantity));
        let unit = unit_price(world, &tier.unwrap_or(&product)["price"], visitor.tax, currency);
        items.push(item(&line.id, "product", &line.product, &product["translated"]["name"], quantity, unit));
    }
    visitor.lines.retain(|line| line.quantity > 0);
    let discounts = promotions::apply(world, &visitor, &items, &mut errors);
    items.extend(discounts.into_iter().chain(visitor.extras.clone()));
    let positions = cents(items.iter().filter_map(|item| item["price"]["totalPrice"].as_f64()).sum());
    let shipping = if items.is_empty() { 0.0 } else { advice::costs(world, positions, visitor.tax) };
    let (status, total) = match visitor.tax {
        TaxState::Gross => ("gross", cents(positions + shipping)),
        TaxState::Net => ("net", cents((positions + shipping) * 1.081)),
        TaxState::Free => ("tax-free", cents(positions + shipping)),
    };
    *world.visitor(token) = visitor;
    let keyed = errors.iter().map(|(reason, id)| (format!("{reason}{id}"), json!({"messageKey": reason})));
    json!({
        "price": {"totalPrice": total, "positionPrice": positions, "taxStatus": status, "apiAlias": "cart_price"},
        "errors": if errors.is_empty() { json!([]) } else { keyed.collect() },
        "lineItems": items, "token": token, "apiAlias": "cart",
    })
}
