//! A shopper's cart.

use serde::{Deserialize, Serialize};

use crate::id::Sku;
use crate::money::Money;
use crate::offer::OfferSnapshot;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cart {
    pub lines: Vec<CartLine>,
    /// What a connected shop would charge for the goods, after its promotions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<Money>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CartLine {
    pub sku: Sku,
    pub quantity: u32,
    /// The unit price that a connected shop charges on this line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Money>,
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
            None => self.lines.push(CartLine { sku: sku.clone(), quantity, price: None }),
        }
        self.lines.retain(|line| line.quantity > 0);
    }
}
