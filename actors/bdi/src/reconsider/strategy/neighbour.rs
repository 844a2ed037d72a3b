//! Finding the product that can answer a competitor in place of a scarce one.

use std::collections::BTreeSet;

use rust_decimal::Decimal;

use super::Awaited;
use super::review::Review;
use crate::belief::product::{Product, Variant};
use crate::id::ProductId;
use crate::market::{gap_percent, is_ample, room_percent};
use crate::need::{SIZE, fits};
use crate::policy::Edition;

/// A neighbour is sought among this many cheaper and as many dearer products, however large the category is.
const CANDIDATES_A_SIDE: usize = 100;
/// Fewer recent sales than this say nothing about how well a product sells.
const TELLING_SALES: u64 = 10;

impl<'a> Review<'a> {
    /// Whether `candidate` has a variant that `will_do` for every size that is scarce in `scarce`.
    pub(super) fn covers(&self, candidate: &Product, scarce: &Product, will_do: impl Fn(&Variant) -> bool) -> bool {
        let wanted: BTreeSet<_> = self.strategy.steered(scarce).map(|variant| variant.options().get(SIZE)).collect();
        let usable = candidate.variants().iter().filter(|variant| will_do(variant));
        let offered: BTreeSet<_> = usable.map(|variant| variant.options().get(SIZE)).collect();
        wanted.into_iter().all(|wanted| match wanted {
            Some(size) => offered.contains(&wanted) || offered.iter().flatten().any(|offered| fits(offered, size)),
            None => !offered.is_empty(),
        })
    }

    pub(super) fn has_room(&self, product: &Product) -> bool {
        room_percent(product, self.limits) >= self.limits.min_discount_percent
    }

    fn could_be_a_neighbour(&self, candidate: &Product) -> bool {
        // Products without a category have nothing in common.
        self.limits.discount_neighbours
            && candidate.category().levels().next().is_some()
            && !candidate.listing().is_hidden
            && self.strategy.steers_on(candidate.id()).is_empty()
            && !self.is_resting(candidate.id())
            && !candidate.is_left_alone(self.limits)
            && self.has_room(candidate)
    }

    fn can_stand_in(&self, candidate: &Product, scarce: &Product) -> bool {
        let is_plentiful = |variant: &Variant| variant.is_buyable() && is_ample(variant, self.inputs.now, self.limits);
        candidate.category() == scarce.category()
            && candidate.currency() == scarce.currency()
            && !self.sells_too_well(candidate, scarce)
            && self.covers(candidate, scarce, is_plentiful)
            && self.comes_within_reach(candidate, scarce)
    }

    /// Nobody undercuts the neighbour, so its discount is a gift to all who would have bought it anyway.
    fn sells_too_well(&self, candidate: &Product, scarce: &Product) -> bool {
        let sold = candidate.recent_sales(self.inputs.now);
        sold >= TELLING_SALES && sold > scarce.recent_sales(self.inputs.now) / 2
    }

    /// Who finds our price too high is not won by a product that costs more even at its deepest discount.
    fn comes_within_reach(&self, candidate: &Product, scarce: &Product) -> bool {
        let deepest = room_percent(candidate, self.limits).min(self.limits.max_discount_percent);
        let prices = candidate.price_of(None).zip(scarce.price_of(None));
        prices.is_some_and(|(its, ours)| gap_percent(its, ours) <= deepest.into())
    }

    pub(super) fn is_neighbour(&self, candidate: &Product, scarce: &Product) -> bool {
        self.could_be_a_neighbour(candidate) && self.can_stand_in(candidate, scarce)
    }

    /// One product is around another if that is around it.
    fn around(&self, product: &Product) -> Vec<(Decimal, &'a ProductId)> {
        let count = if self.inputs.policy.edition >= Edition::Third { CANDIDATES_A_SIDE } else { usize::MAX };
        self.inputs.beliefs.around_in_price(product, count)
    }

    pub(super) fn nearest_neighbour(&self, scarce: &Product) -> Option<&'a Product> {
        let (own, mut around) = (scarce.price_of(None)?.amount, self.around(scarce));
        around.retain(|(_, id)| self.strategy.steers_on(id).is_empty());
        around.sort_by_cached_key(|(price, id)| ((*price - own).abs(), *id));
        around.into_iter().filter_map(|(_, id)| self.product(id)).find(|other| self.is_neighbour(other, scarce))
    }

    /// Wakes the products that lack a neighbour and could use this one.
    pub(super) fn offer_as_neighbour(&mut self, id: &ProductId) {
        let Some(candidate) = self.product(id).filter(|_| !self.strategy.waiting.is_empty()) else { return };
        let waiting = self.strategy.waiting.get(&Awaited::Neighbour(candidate.category().clone()));
        let Some(waiting) = waiting.filter(|_| self.could_be_a_neighbour(candidate)) else { return };
        let can_use_it = |id: &&ProductId| self.product(id).is_some_and(|scarce| self.can_stand_in(candidate, scarce));
        let near = self.around(candidate).into_iter().map(|(_, id)| id).chain([id]).filter(|id| waiting.contains(*id));
        let woken: BTreeSet<_> = near.filter(can_use_it).cloned().collect();
        woken.iter().for_each(|id| self.wake(id));
    }
}
