//! The part of the shop's beliefs that one turn may use.
//!
//! Session planning and the Chatter see the shop through these types alone, and they have no field for a
//! cost, a margin or a competitor.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::belief::product::{Limits, Listing, Product, Variant};
use crate::belief::quotes::{Quotes, Tier};
use crate::belief::shop::ShopBeliefs;
use crate::id::{Category, ProductId, Sku};
use crate::money::Money;
use crate::need::{Options, has_options};
use crate::reconsider::strategy::Strategy;
use crate::time::Time;

/// The whole shop, at one shopper's prices.
#[derive(Clone, Copy)]
pub struct Catalogue<'a> {
    pub beliefs: &'a ShopBeliefs,
    pub strategy: &'a Strategy,
    pub quotes: &'a Quotes,
    pub now: Time,
}

impl Catalogue<'_> {
    /// What this shopper would pay, for comparing with a budget.
    pub fn price(&self, variant: &Variant) -> Option<Money> {
        self.quotes.estimate(variant)
    }

    pub fn shelf<'p>(&self, products: impl IntoIterator<Item = &'p ProductId>) -> Shelf {
        let mut shelf = Shelf::default();
        for id in products {
            if let Some(product) = self.beliefs.product(id.as_str()).filter(|_| shelf.offer(id).is_none()) {
                shelf.put(Offer::of(product, self));
            }
        }
        shelf
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Shelf(BTreeMap<ProductId, Offer>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub id: ProductId,
    pub title: String,
    pub category: Category,
    /// For the Chatter alone: the journal leaves it out, so ρ must not depend on it.
    #[serde(skip)]
    pub listing: Arc<Listing>,
    pub variants: Vec<OfferedVariant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub discount: Option<OfferedDiscount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OfferedVariant {
    pub sku: Sku,
    pub options: Arc<Options>,
    pub price: Option<Money>,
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
}

impl Shelf {
    pub fn put(&mut self, offer: Offer) {
        self.0.insert(offer.id.clone(), offer);
    }

    pub fn offer(&self, product: &ProductId) -> Option<&Offer> {
        self.0.get(product)
    }

    pub fn offers(&self) -> impl Iterator<Item = &Offer> {
        self.0.values()
    }

    pub fn variant(&self, sku: &Sku) -> Option<(&Offer, &OfferedVariant)> {
        self.offers().find_map(|offer| Some((offer, offer.variants.iter().find(|variant| variant.sku == *sku)?)))
    }
}

impl Offer {
    fn of(product: &Product, catalogue: &Catalogue) -> Self {
        let Catalogue { strategy, quotes, now, .. } = *catalogue;
        let variants = product.variants().iter().map(|variant| OfferedVariant {
            sku: variant.sku().clone(),
            options: variant.options().clone(),
            // An estimate is never shown: without a quote, the catalogue's price stands in its own currency.
            price: quotes.current(variant).map(|quote| quote.price).or(variant.price().map(|price| *price.value())),
            tiers: quotes.current(variant).map(|quote| quote.tiers.clone()).unwrap_or_default(),
            limits: variant.limits(),
            units: variant.units(),
            is_steered: strategy.steers(product.id(), variant.sku()),
        });
        // A discount is promised only once the shop has confirmed it.
        let running = strategy.discount_on(product.id()).filter(|discount| {
            discount.is_active() && discount.deadline > now && product.promotion() == Some(&discount.id)
        });
        Self {
            id: product.id().clone(),
            title: product.listing().title.clone(),
            category: product.category().clone(),
            listing: product.listing().clone(),
            variants: variants.collect(),
            discount: running
                .map(|discount| OfferedDiscount { percent: discount.plan.percent, until: discount.deadline }),
        }
    }

    pub fn has_axis(&self, axis: &str) -> bool {
        self.variants.iter().any(|variant| variant.options.contains_key(axis))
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
