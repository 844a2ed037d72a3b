//! The part of the shop's beliefs that one turn may use.
//!
//! Session planning and the Chatter see the shop through these types alone, and they have no field for a
//! cost, a margin or a competitor.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::belief::quotes::Eligibility;
use crate::id::{Category, ProductId, Sku};
use crate::listing::{Limits, Listing, PriceDetails, Tier};
use crate::money::Money;
use crate::need::{Options, SIZE, has_options};
use crate::policy::Audience;
use crate::time::Time;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OfferSnapshot(BTreeMap<ProductId, Offer>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub id: ProductId,
    pub title: String,
    pub category: Category,
    /// For the Chatter alone: the journal leaves it out, so ρ must not depend on it.
    #[serde(skip)]
    pub listing: Arc<Listing>,
    pub variants: Vec<OfferedVariant>,
    /// In a journal, the name of the record that holds many variants in place of `variants`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stored_variants: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub discount: Option<OfferedDiscount>,
    /// The day of its release, while that is to come. It can be ordered before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comes_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OfferedVariant {
    pub sku: Sku,
    pub options: Arc<Options>,
    pub price: Option<Money>,
    /// What it costs when it is not on sale.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub regular_price: Option<Money>,
    /// These two are for the Chatter alone, as the listing is.
    #[serde(skip)]
    pub details: Option<Box<PriceDetails>>,
    #[serde(skip)]
    pub shop_id: Option<String>,
    /// `None` where stock sets no limit.
    pub units: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiers: Vec<Tier>,
    #[serde(default, skip_serializing_if = "Limits::is_default")]
    pub limits: Limits,
    /// A `steer` intention wants alternatives shown before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_steered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OfferedDiscount {
    pub percent: u8,
    pub until: Time,
    #[serde(default, skip_serializing_if = "Audience::is_default")]
    pub audience: Audience,
    #[serde(default, skip_serializing_if = "Eligibility::is_default")]
    pub eligibility: Eligibility,
}

impl FromIterator<Offer> for OfferSnapshot {
    fn from_iter<I: IntoIterator<Item = Offer>>(offers: I) -> Self {
        Self(offers.into_iter().map(|offer| (offer.id.clone(), offer)).collect())
    }
}

impl OfferSnapshot {
    pub fn offer(&self, product: &ProductId) -> Option<&Offer> {
        self.0.get(product)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Offer> {
        self.0.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Offer> {
        self.0.values_mut()
    }

    pub fn variant(&self, sku: &Sku) -> Option<(&Offer, &OfferedVariant)> {
        self.iter().find_map(|offer| Some((offer, offer.variants.iter().find(|variant| variant.sku == *sku)?)))
    }
}

impl Offer {
    pub fn has_axis(&self, axis: &str) -> bool {
        self.variants.iter().any(|variant| variant.options.contains_key(axis))
    }

    pub fn sizes(&self) -> impl Iterator<Item = &str> {
        self.variants.iter().filter_map(|variant| variant.options.get(SIZE)).map(String::as_str)
    }

    /// Those of `options` whose axis this product has.
    pub fn applicable(&self, options: &Options) -> Options {
        options.clone().into_iter().filter(|(axis, _)| self.has_axis(axis)).collect()
    }

    pub fn fitting<'a>(&'a self, options: &Options) -> impl Iterator<Item = &'a OfferedVariant> {
        self.variants.iter().filter(|variant| has_options(&variant.options, options))
    }

    pub fn buyable<'a>(&'a self, options: &Options) -> impl Iterator<Item = &'a OfferedVariant> {
        self.fitting(options).filter(|variant| variant.is_buyable())
    }

    /// Whether a `steer` intention protects all that can be bought with these options.
    pub fn is_steered(&self, options: &Options) -> bool {
        let mut buyable = self.buyable(options).peekable();
        buyable.peek().is_some() && buyable.all(|variant| variant.is_steered)
    }

    /// The lowest price among the fitting variants, preferring those that can be bought.
    pub fn price(&self, options: &Options) -> Option<Money> {
        let prices = self.fitting(options).filter_map(|variant| Some((!variant.is_buyable(), variant.price?)));
        prices.min_by_key(|(is_gone, price)| (*is_gone, price.amount)).map(|(_, price)| price)
    }

    /// The values that can still be bought on one axis, in the catalogue's order.
    pub fn values(&self, axis: &str, options: &Options) -> Vec<String> {
        let mut values = Vec::new();
        for value in self.buyable(options).filter_map(|variant| variant.options.get(axis)) {
            if !values.contains(value) {
                values.push(value.clone());
            }
        }
        values
    }
}

impl OfferedVariant {
    pub fn is_buyable(&self) -> bool {
        self.price.is_some() && self.units != Some(0)
    }
}
