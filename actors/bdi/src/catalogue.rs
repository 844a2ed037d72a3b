//! The whole shop at one shopper's prices, and the offers that are made from it.

use std::collections::BTreeSet;

use crate::belief::product::{Product, Variant};
use crate::belief::quotes::{Displacement, Quotes};
use crate::belief::shop::ShopBeliefs;
use crate::cart::Shortage;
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

    /// Whether this shopper can have it, as far as stock goes.
    pub fn is_available(&self, variant: &Variant) -> bool {
        variant.units() != Some(0) && self.quotes.shortage(variant.sku(), self.now).is_none()
    }

    /// Here the strategy meets a session. Products that are not listed are left out.
    pub fn offers<'p>(&self, strategy: &Strategy, products: impl IntoIterator<Item = &'p ProductId>) -> OfferSnapshot {
        let listed = products.into_iter().filter_map(|id| self.beliefs.product(id.as_str()));
        listed.map(|product| self.offer(product, strategy)).filter(|offer| !offer.variants.is_empty()).collect()
    }

    fn offer(&self, product: &Product, strategy: &Strategy) -> Offer {
        let Self { quotes, now, .. } = *self;
        // A pause ends many steers in many steps, and their effect at once.
        let steered = strategy.steered(product).filter(|_| !self.beliefs.is_paused());
        let steered: BTreeSet<_> = steered.map(Variant::sku).collect();
        let variants = product.variants().iter().filter_map(|variant| {
            let (quote, shortage) = (quotes.current(variant), quotes.shortage(variant.sku(), now));
            (shortage != Some(Shortage::Delisted)).then(|| OfferedVariant {
                sku: variant.sku().clone(),
                options: variant.options().clone(),
                // An estimate is never shown: without a quote, the catalogue's price stands in its own currency.
                price: quote.map(|quote| quote.price).or(variant.price().map(|price| *price.value())),
                regular_price: quote.map_or(variant.regular_price(), |quote| quote.regular_price),
                details: quote.and_then(|quote| quote.details.clone()),
                shop_id: variant.shop_id().map(str::to_owned),
                tiers: quote.map(|quote| quote.tiers.clone()).unwrap_or_default(),
                limits: variant.limits(),
                units: shortage.map(Shortage::units).or(variant.units()),
                is_steered: steered.contains(variant.sku()),
            })
        });
        let eligibility = quotes.eligibility();
        // A discount is promised only once the shop has confirmed it.
        let running = strategy.discount_on(product.id()).filter(|discount| {
            discount.is_active()
                && discount.deadline > now
                && product.promotion() == Some(&discount.id)
                && eligibility.displacement != Displacement::Everywhere
        });
        Offer {
            id: product.id().clone(),
            title: product.listing().title.clone(),
            category: product.category().clone(),
            listing: product.listing().clone(),
            variants: variants.collect(),
            stored_variants: None,
            discount: running.map(|discount| OfferedDiscount {
                percent: discount.plan.percent,
                until: discount.deadline,
                audience: discount.plan.audience,
                eligibility,
            }),
            comes_at: product.listing().released_at.filter(|release| *release > now),
        }
    }
}
