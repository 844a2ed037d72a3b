//! A rules engine: "undercut by so much, so match the competitor for some days". It keeps faden's margin floor.

use faden_bdi::policy::Policy;

use super::agent::deepest_discounts;
use super::assortment::Assortment;
use super::market::{Merchandiser, Signal, Storefront};
use super::scenario::Rule;

/// The guarded engine takes a deeper undercut for an error in the feed.
const MAX_CREDIBLE_PERCENT: f64 = 50.0;

pub(super) struct Rules {
    rule: Rule,
    min_percent: u8,
    products: Vec<Watched>,
    day: u32,
}

struct Watched {
    price: f64,
    room_percent: u8,
    stock: Vec<Option<u32>>,
    discounted_until: u32,
}

impl Rules {
    pub fn new(assortment: &Assortment, rule: Rule, policy: &Policy) -> Self {
        let (deepest, limits) = (deepest_discounts(assortment, policy), &policy.strategy);
        let products = assortment.products.iter().zip(deepest).map(|(product, room_percent)| Watched {
            price: product.price,
            room_percent,
            stock: product.variants.iter().map(|variant| variant.stock).collect(),
            discounted_until: 0,
        });
        Self { rule, min_percent: limits.min_discount_percent, products: products.collect(), day: 0 }
    }

    fn is_guarded(&self, product: usize) -> bool {
        let is_low = |guard| self.products[product].stock.iter().flatten().any(|units| (1..=guard).contains(units));
        self.rule.guard_units.is_some_and(is_low)
    }

    fn compare(&mut self, product: usize, theirs: f64, front: &mut Storefront) {
        let Watched { price, room_percent, .. } = self.products[product];
        let undercut = (1.0 - theirs / price) * 100.0;
        let is_credible = self.rule.guard_units.is_none() || undercut <= MAX_CREDIBLE_PERCENT;
        front.counters.deliberations += 1;
        let is_free = front.discounts[product] == 0 && room_percent >= self.min_percent && !self.is_guarded(product);
        if undercut >= self.rule.undercut_percent && is_credible && is_free {
            front.discounts[product] = (undercut.ceil() as u8).clamp(self.min_percent, room_percent);
            front.counters.campaigns_started += 1;
            self.products[product].discounted_until = self.day + self.rule.days;
        }
    }
}

impl Merchandiser for Rules {
    fn begin_day(&mut self, day: u32, front: &mut Storefront) {
        self.day = day;
        for (watched, discount) in self.products.iter().zip(&mut front.discounts) {
            if watched.discounted_until <= day {
                *discount = 0;
            }
        }
    }

    fn hear(&mut self, signal: Signal, front: &mut Storefront) {
        match signal {
            Signal::CompetitorPrice { product, price: Some(price), .. } => self.compare(product, price, front),
            Signal::Stock { product, variant, units: Some(units) } => {
                self.products[product].stock[variant] = Some(units);
                if front.discounts[product] > 0 && self.is_guarded(product) {
                    front.discounts[product] = 0;
                    front.counters.campaigns_abandoned += 1;
                }
            }
            _ => {}
        }
    }
}
