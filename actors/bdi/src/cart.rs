//! A shopper's cart.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::belief::shop::ShopBeliefs;
use crate::id::Sku;
use crate::money::Money;
use crate::offer::OfferSnapshot;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cart {
    pub lines: Vec<CartLine>,
    /// What a connected shop would charge in all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<Money>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bill: Option<Box<Bill>>,
}

/// What a connected shop's total holds besides the lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bill {
    pub extras: Vec<Extra>,
    pub shipping: Option<Money>,
    /// The tax on top of net prices.
    pub added_tax: Option<Money>,
    /// This shopper sees all prices without tax.
    pub is_net: bool,
}

/// A line that is no variant of the catalogue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extra {
    pub kind: ExtraKind,
    pub label: String,
    pub quantity: u32,
    pub sum: Option<Money>,
    /// The label and quantity of each line inside it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<(String, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExtraKind {
    /// Such as a bundle, or a fee.
    Goods,
    Credit,
    /// The merchant's, with or without a code.
    Promotion,
    OwnPromotion,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CartLine {
    pub sku: Sku,
    pub quantity: u32,
    /// The unit price that a connected shop charges on this line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Money>,
    /// The connected shop's key, which outlasts a new SKU.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shop_id: Option<String>,
}

/// Why a line cannot be ordered as it stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shortage {
    Delisted,
    SoldOut,
    OnlyLeft(u32),
}

impl Shortage {
    /// What the offers lack of this many units.
    pub fn of(sku: &Sku, quantity: u32, offers: &OfferSnapshot) -> Option<Self> {
        let Some((_, variant)) = offers.variant(sku).filter(|(_, variant)| variant.price.is_some()) else {
            return Some(Self::Delisted);
        };
        let units = variant.units.filter(|units| *units < quantity)?;
        Some(if units == 0 { Self::SoldOut } else { Self::OnlyLeft(units) })
    }

    pub fn units(self) -> u32 {
        if let Self::OnlyLeft(units) = self { units } else { 0 }
    }
}

impl CartLine {
    /// A connected shop corrects its own carts, so a line that it has priced can be ordered.
    pub fn shortage(&self, offers: &OfferSnapshot) -> Option<Shortage> {
        Shortage::of(&self.sku, self.quantity, offers).filter(|_| self.price.is_none())
    }

    pub fn unit_price(&self, offers: &OfferSnapshot) -> Option<Money> {
        self.price.or_else(|| offers.variant(&self.sku)?.1.price)
    }

    /// The price of the units that can be had.
    pub fn sum(&self, offers: &OfferSnapshot) -> Option<Money> {
        Some(self.unit_price(offers)?.times(self.shortage(offers).map_or(self.quantity, Shortage::units)))
    }
}

impl Cart {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.extras().iter().all(|extra| extra.kind != ExtraKind::Goods)
    }

    pub fn extras(&self) -> &[Extra] {
        self.bill.as_ref().map_or(&[], |bill| &bill.extras)
    }

    /// The promotions that take something off the goods.
    pub fn discounts(&self) -> impl Iterator<Item = &Extra> {
        let promotions =
            self.extras().iter().filter(|it| matches!(it.kind, ExtraKind::Promotion | ExtraKind::OwnPromotion));
        promotions.filter(|it| it.sum.is_some_and(|sum| sum.amount < Decimal::ZERO))
    }

    /// Each line under the SKU that is believed for it. The shop and the beliefs learn of a new one at different times.
    pub fn named_by(mut self, beliefs: &ShopBeliefs) -> Self {
        for line in &mut self.lines {
            if let Some(sku) = line.shop_id.as_deref().and_then(|id| beliefs.sku_of(id)) {
                line.sku = sku.clone();
            }
        }
        self
    }

    /// The shop's own total, or the sum of what can be had where that is in one currency.
    pub fn sum(&self, offers: &OfferSnapshot) -> Option<Money> {
        let mut sums = self.lines.iter().filter_map(|line| line.sum(offers));
        let add = |sum: Money, line: Money| {
            (sum.currency == line.currency).then(|| Money::new(sum.amount.saturating_add(line.amount), sum.currency))
        };
        self.total.or_else(|| sums.next().and_then(|first| sums.try_fold(first, add)))
    }

    pub fn quantity(&self, sku: &Sku) -> u32 {
        self.lines.iter().find(|line| line.sku == *sku).map_or(0, |line| line.quantity)
    }

    pub fn take_out(&mut self, sku: &Sku, quantity: u32) {
        self.set(sku, self.quantity(sku).saturating_sub(quantity));
    }

    pub fn set(&mut self, sku: &Sku, quantity: u32) {
        match self.lines.iter_mut().find(|line| line.sku == *sku) {
            Some(line) => line.quantity = quantity,
            None => self.lines.push(CartLine { sku: sku.clone(), quantity, price: None, shop_id: None }),
        }
        self.lines.retain(|line| line.quantity > 0);
    }
}
