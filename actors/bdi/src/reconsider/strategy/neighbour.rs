//! Finding the product that can answer a competitor in place of a scarce one.

use super::review::Review;
use crate::belief::product::{Product, Variant};
use crate::market::room_percent;
use crate::need::{SIZE, fits};

impl<'a> Review<'a> {
    pub(super) fn scarce_variants<'p>(&self, product: &'p Product) -> impl Iterator<Item = &'p Variant> {
        product.variants().iter().filter(|variant| self.strategy.steers(product.id(), variant.sku()))
    }

    /// Whether `candidate` has at least `units` of every size that is scarce in `scarce`.
    pub(super) fn covers(&self, candidate: &Product, scarce: &Product, units: u32) -> bool {
        self.scarce_variants(scarce).all(|wanted| {
            candidate.variants().iter().any(|variant| {
                let has_size = match (variant.options().get(SIZE), wanted.options().get(SIZE)) {
                    (Some(offered), Some(wanted)) => fits(offered, wanted),
                    (offered, wanted) => wanted.is_none() || offered == wanted,
                };
                has_size && variant.is_buyable() && variant.units().is_none_or(|left| left >= units)
            })
        })
    }

    pub(super) fn is_neighbour(&self, candidate: &Product, scarce: &Product) -> bool {
        let policy = &self.step.policy.strategy;
        // Products without a category have nothing in common.
        candidate.category().levels().next().is_some()
            && candidate.category() == scarce.category()
            && !self.strategy.steers_on(scarce.id()).is_empty()
            && self.strategy.steers_on(candidate.id()).is_empty()
            && self.covers(candidate, scarce, policy.ample_units)
            && room_percent(candidate, policy) >= policy.min_discount_percent
    }

    pub(super) fn nearest_neighbour(&self, scarce: &Product) -> Option<&'a Product> {
        let price = scarce.price_of(None)?.amount;
        let candidates = self.step.beliefs.in_category(scarce.category()).map(AsRef::as_ref);
        let distances = candidates
            .filter(|candidate| self.is_neighbour(candidate, scarce))
            .filter_map(|candidate| Some((candidate, (candidate.price_of(None)?.amount - price).abs())));
        distances.min_by_key(|(_, distance)| *distance).map(|(candidate, _)| candidate)
    }
}
