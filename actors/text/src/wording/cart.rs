//! What the cart holds, and what has just changed in it.

use faden_bdi::cart::{Cart, Extra, ExtraKind, Shortage};
use faden_bdi::command::LineChange;
use faden_bdi::id::Sku;
use faden_bdi::money::Money;
use itertools::Itertools;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Style, Writer};
use crate::action::Action;

/// A part of the total that is no line of the catalogue's: a bundle, a discount, a credit, shipping or tax.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Charge {
    pub label: String,
    /// Negative for a discount. A voucher for free shipping has none.
    pub amount: Option<Decimal>,
    pub amount_text: Option<String>,
    /// For goods alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quantity: Option<u32>,
}

impl Charge {
    pub fn all_in(cart: &Cart, style: &Style) -> Vec<Self> {
        let Some(bill) = cart.bill.as_ref().filter(|_| !cart.is_empty()) else { return Vec::new() };
        let charge = |label, sum: Option<Money>, quantity| {
            let sum = sum.filter(|sum| !sum.amount.is_zero());
            Self { label, amount: sum.map(Money::rounded), amount_text: sum.map(|sum| style.money(sum)), quantity }
        };
        let extras =
            bill.extras.iter().map(|it| charge(name(it), it.sum, (it.kind == ExtraKind::Goods).then_some(it.quantity)));
        let fees = [("charge-shipping", bill.shipping), ("charge-tax", bill.added_tax)];
        let fees = fees.into_iter().map(|(id, sum)| charge(style.fill(id, &[]), sum, None));
        extras.chain(fees.filter(|fee| fee.amount.is_some())).collect()
    }
}

fn name(extra: &Extra) -> String {
    match extra.parts.iter().map(|(label, quantity)| format!("{quantity} × {label}")).join(", ") {
        parts if parts.is_empty() => extra.label.clone(),
        parts => format!("{} ({parts})", extra.label),
    }
}

impl Writer<'_> {
    pub(super) fn tell_line(&mut self, id: &str, sku: &Sku, quantity: u32) {
        self.tell(id, &[("product", &self.variant_name(sku)), ("quantity", &quantity.to_string())]);
    }

    pub(super) fn line_set(&mut self, change: &LineChange) {
        let id = match (change.from, change.to) {
            (_, 0) => "line-removed",
            (0, _) => "line-added",
            _ => "line-set",
        };
        self.tell_line(id, &change.sku, change.to);
        let added = self.offer(&change.product).filter(|_| change.from == 0);
        if let Some(release) = added.and_then(|offer| self.release_sentence(offer)) {
            self.push(&release);
        }
    }

    pub(super) fn line_corrected(&mut self, change: &LineChange, actual: u32) {
        let id = if actual == 0 { "line-refused" } else { "line-corrected" };
        let (product, quantity, actual) = (self.variant_name(&change.sku), change.to.to_string(), actual.to_string());
        self.tell(id, &[("product", &product), ("quantity", &quantity), ("actual", &actual)]);
    }

    pub(super) fn line_short(&mut self, sku: &Sku, shortage: Shortage, is_corrected: bool) {
        let id = if is_corrected { "line-short-corrected" } else { "line-short" };
        self.tell(id, &[("product", &self.variant_name(sku)), ("shortage", &self.shortage(shortage))]);
    }

    fn shortage(&self, shortage: Shortage) -> String {
        match shortage {
            Shortage::Delisted => self.fill("short-delisted", &[]),
            Shortage::SoldOut => self.fill("short-sold-out", &[]),
            Shortage::OnlyLeft(units) => self.fill("short-only-left", &[("units", &units.to_string())]),
        }
    }

    pub(super) fn cart(&mut self) {
        let (cart, offers) = (self.setting.beliefs.cart(), self.setting.offers);
        if !cart.is_empty() {
            self.tell("cart", &[]);
        }
        for line in &cart.lines {
            let shortage = line.shortage(offers).map(|shortage| self.shortage(shortage));
            let price = shortage.or_else(|| line.sum(offers).map(|sum| self.money(sum))).unwrap_or_default();
            let (product, quantity) = (self.variant_name(&line.sku), line.quantity.to_string());
            self.line("cart-line", &[("quantity", &quantity), ("product", &product), ("price", &price)]);
        }
        for Charge { label, amount_text, quantity, .. } in Charge::all_in(cart, &self.style) {
            let label = quantity.map_or(label.clone(), |quantity| format!("{quantity} × {label}"));
            let id = if amount_text.is_some() { "charge-line" } else { "charge-name" };
            self.line(id, &[("name", &label), ("price", &amount_text.unwrap_or_default())]);
        }
        self.bare_total();
    }

    /// With what explains it, since the lines are not listed.
    pub(super) fn total(&mut self) {
        self.bare_total();
        let charges = Charge::all_in(self.setting.beliefs.cart(), &self.style).into_iter();
        let parts = charges.filter_map(|it| Some(format!("{} {}", it.label, it.amount_text?))).collect_vec();
        if !parts.is_empty() {
            self.tell("total-includes", &[("parts", &self.enumerate("and", &parts))]);
        }
    }

    fn bare_total(&mut self) {
        let (cart, offers) = (self.setting.beliefs.cart(), self.setting.offers);
        if cart.is_empty() {
            return self.tell("cart-empty", &[]);
        }
        let is_short = cart.lines.iter().any(|line| line.shortage(offers).is_some());
        if let Some(total) = cart.sum(offers) {
            self.tell(if is_short { "total-available" } else { "total" }, &[("total", &self.money(total))]);
        }
        self.suggest("choice-checkout", Action::Checkout);
    }
}
