//! How the shop describes what it sells.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::id::Category;
use crate::money::Money;
use crate::time::Time;

/// A product's texts, which anyone may see. With `Eq`, an `Arc` of them is compared by its address first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    pub title: String,
    pub brand: String,
    pub category: Category,
    /// The further categories that list it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also_in: Vec<Category>,
    pub description: String,
    /// The merchant's further search terms. They are never shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The code of the texts' language, where the shop tells it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// The texts in further languages, by language code.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub translations: BTreeMap<String, Translation>,
    /// The shop sells it to whoever has its link, and keeps it out of search results.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_hidden: bool,
    /// The customers' average, out of five.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<Decimal>,
    /// The products or SKUs that the merchant offers with it, in a product file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cross_sellings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub released_at: Option<Time>,
}

impl Listing {
    /// Its own comes first.
    pub fn categories(&self) -> impl Iterator<Item = &Category> {
        std::iter::once(&self.category).chain(&self.also_in)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Translation {
    pub title: String,
    pub description: String,
    pub category: String,
}

/// The quantities in which a variant is sold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limits {
    pub min: u32,
    pub step: u32,
    pub max: Option<u32>,
    /// It stays for sale when the stock runs out.
    pub sells_without_stock: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { min: 1, step: 1, max: None, sells_without_stock: false }
    }
}

impl Limits {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// A tier price, or the price in another currency, which a discount would cover too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PricePoint {
    pub net: Money,
    /// Net, in the same currency.
    pub cost: Option<Decimal>,
}

/// The unit price from a quantity on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tier {
    pub from: u32,
    pub price: Money,
}

/// What a shop shows beside a price.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PriceDetails {
    /// The price for a quantity of its contents, and that quantity, such as `100 Gramm`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_unit: Option<(Money, String)>,
    /// The lowest of the 30 days before a reduction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lowest_before: Option<Money>,
}
