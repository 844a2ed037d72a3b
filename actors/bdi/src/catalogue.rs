//! The whole shop at one shopper's prices, and the offers that are made from it.

use crate::belief::Belief;
use crate::belief::product::{Product, Variant};
use crate::belief::quotes::Quotes;
use crate::belief::shop::ShopBeliefs;
use crate::id::ProductId;
use crate::money::Money;
use crate::offer::{Offer, OfferSnapshot, OfferedDiscount, OfferedVariant};
use crate::reconsider::strategy::Strategy;
use crate::time::Time;

#[derive(Clone, Copy)]
pub struct Catalogue<'a> {
    pub beliefs: &'a ShopBeliefs,
    pub quotes: &'a Quotes,
    pub now: Time,
}

impl Catalogue<'_> {
    /// What this shopper would pay, for comparing with a budget.
    pub fn price(&self, variant: &Variant) -> Option<Money> {
        self.quotes.estimate(variant)
    }

    /// Here the strategy meets a session. Products that are not listed are left out.
    pub fn offers<'p>(&self, strategy: &Strategy, products: impl IntoIterator<Item = &'p ProductId>) -> OfferSnapshot {
        let listed = products.into_iter().filter_map(|id| self.beliefs.product(id.as_str()));
        listed.map(|product| self.offer(product, strategy)).collect()
    }

    fn offer(&self, product: &Product, strategy: &Strategy) -> Offer {
        let Self { quotes, now, .. } = *self;
        let variants = product.variants().iter().map(|variant| OfferedVariant {
            sku: variant.sku().clone(),
            options: variant.options().clone(),
            // An estimate is never shown: without a quote, the catalogue's price stands in its own currency.
            price: quotes.current(variant).map(|quote| quote.price).or(variant.price().map(|price| *price.value())),
            // It says nothing about a price that the shop has quoted to this shopper alone.
            regular_price: variant
                .regular_price()
                .filter(|_| self.price(variant).as_ref() == variant.price().map(Belief::value)),
            tiers: quotes.current(variant).map(|quote| quote.tiers.clone()).unwrap_or_default(),
            limits: variant.limits(),
            units: variant.units(),
            is_steered: strategy.steers(product.id(), variant.sku()),
        });
        // A discount is promised only once the shop has confirmed it.
        let running = strategy.discount_on(product.id()).filter(|discount| {
            discount.is_active() && discount.deadline > now && product.promotion() == Some(&discount.id)
        });
        Offer {
            id: product.id().clone(),
            title: product.listing().title.clone(),
            category: product.category().clone(),
            listing: product.listing().clone(),
            variants: variants.collect(),
            discount: running.map(|discount| OfferedDiscount {
                percent: discount.plan.percent,
                until: discount.deadline,
                audience: discount.plan.audience,
            }),
        }
    }
}
