//! What the cart holds, and what has just changed in it.

use faden_bdi::cart::Shortage;
use faden_bdi::command::LineChange;
use faden_bdi::id::Sku;

use super::Writer;
use crate::action::Action;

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
        let (lines, offers) = (&self.setting.beliefs.cart().lines, self.setting.offers);
        if !lines.is_empty() {
            self.tell("cart", &[]);
        }
        for line in lines {
            let shortage = line.shortage(offers).map(|shortage| self.shortage(shortage));
            let price = shortage.or_else(|| line.sum(offers).map(|sum| self.money(sum))).unwrap_or_default();
            let (product, quantity) = (self.variant_name(&line.sku), line.quantity.to_string());
            self.line("cart-line", &[("quantity", &quantity), ("product", &product), ("price", &price)]);
        }
        self.total();
    }

    pub(super) fn total(&mut self) {
        let (cart, offers) = (self.setting.beliefs.cart(), self.setting.offers);
        if cart.lines.is_empty() {
            return self.tell("cart-empty", &[]);
        }
        let is_short = cart.lines.iter().any(|line| line.shortage(offers).is_some());
        if let Some(total) = cart.sum(offers) {
            self.tell(if is_short { "total-available" } else { "total" }, &[("total", &self.money(total))]);
        }
        self.suggest("choice-checkout", Action::Checkout);
    }
}
