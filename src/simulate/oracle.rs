//! The ceiling: a policy that knows the market's parameters, each product's popularity and the buyer's habits.
//!
//! It does not know the future. Like faden, it keeps the margin floor and goes no deeper than the competitor.

use faden_bdi::policy::Policy;

use super::agent::deepest_discounts;
use super::assortment::{Assortment, Product};
use super::market::{Merchandiser, Signal, Storefront, usual_sales};
use super::scenario::Scenario;

/// A price under this share of ours is the feed's error.
const GARBLED: f64 = 0.02;
/// Waits for a delivery are averaged over this many.
const WAITS: u32 = 6;

pub(super) struct Oracle<'a> {
    products: &'a [Product],
    scenario: Scenario,
    min_percent: u8,
    max_days: u32,
    known: Vec<Known>,
    day: u32,
}

struct Known {
    room_percent: u8,
    /// Units a day at the list price, with no competitor.
    usual: f64,
    /// Each competitor's price, as a share of ours.
    levels: Vec<f64>,
    /// By variant: the units, and the day of the order that is under way.
    bins: Vec<(Option<u32>, Option<u32>)>,
    /// The products whose shoppers would take this one.
    similar_to: Vec<usize>,
    discounted_until: u32,
}

impl Known {
    fn undercut(&self) -> f64 {
        1.0 - self.levels.iter().copied().fold(f64::INFINITY, f64::min)
    }
}

impl<'a> Oracle<'a> {
    pub fn new(assortment: &'a Assortment, scenario: &Scenario, policy: &Policy, seed: u64) -> Self {
        let (deepest, limits, products) =
            (deepest_discounts(assortment, policy), &policy.strategy, &assortment.products);
        let usual = usual_sales(scenario, products.len(), seed);
        let known = products.iter().zip(deepest).zip(usual).map(|((product, room_percent), usual)| Known {
            room_percent,
            usual,
            levels: vec![f64::INFINITY; scenario.competitors.count],
            bins: product.variants.iter().map(|variant| (variant.stock, None)).collect(),
            similar_to: Vec::new(),
            discounted_until: 0,
        });
        let mut known: Vec<_> = known.collect();
        for (index, product) in products.iter().enumerate() {
            product.similar.iter().for_each(|other| known[*other].similar_to.push(index));
        }
        let max_days = limits.discount_duration.as_secs().div_ceil(24 * 60 * 60).min(3650) as u32;
        Self { products, scenario: scenario.clone(), min_percent: limits.min_discount_percent, max_days, known, day: 0 }
    }

    /// How many can pay this share of the list price, for each who can pay all of it.
    fn affording(&self, paid: f64) -> f64 {
        let shoppers = &self.scenario.shoppers;
        let spread = shoppers.budget_spread.max(1e-6) * std::f64::consts::SQRT_2;
        let share = |paid: f64| libm::erfc((paid / shoppers.budget_median).ln() / spread);
        share(paid) / share(1.0).max(1e-9)
    }

    fn staying(&self, undercut: f64) -> f64 {
        let shoppers = &self.scenario.shoppers;
        let loyal = (-undercut.max(0.0) * 100.0 / shoppers.loyalty_percent.max(1e-6)).exp();
        1.0 - shoppers.comparing_share * (1.0 - loyal)
    }

    /// The share of flexible shoppers who prefer a product that is this much cheaper.
    fn tempted(&self, advantage: f64) -> f64 {
        1.0 - (-advantage.max(0.0) * 100.0 / self.scenario.shoppers.preference_percent.max(1e-6)).exp()
    }

    /// The units that a variant is expected to lack before its delivery, if `extra` more go.
    fn shortfall(&self, product: usize, variant: usize, extra: f64) -> f64 {
        let (known, terms) = (&self.known[product], &self.scenario.stock);
        let (Some(units), ordered) = known.bins[variant] else { return 0.0 };
        let rate = known.usual * self.products[product].variants[variant].share;
        let waited = f64::from(ordered.map_or(0, |day| self.day - day));
        let left = f64::from(units) - extra;
        // Above the point of reordering, selling more only brings the order forward.
        let left = if ordered.is_some() { left } else { left.min(rate * terms.reorder_at_days) };
        let [least, most] =
            [terms.min_delivery_days, terms.max_delivery_days].map(|it| (f64::from(it) - waited).max(0.0));
        let waits = (0..WAITS).map(|step| least + (most - least) * (f64::from(step) + 0.5) / f64::from(WAITS));
        waits.map(|wait| (rate * wait - left).max(0.0)).sum::<f64>() / f64::from(WAITS)
    }

    /// What a discount adds to the shop's margin in so many days.
    fn gain(&self, index: usize, percent: u8, days: f64, front: &Storefront) -> f64 {
        let (shoppers, product, known) = (&self.scenario.shoppers, &self.products[index], &self.known[index]);
        let (discount, undercut) = (f64::from(percent) / 100.0, known.undercut());
        let discount_of = |other: usize| f64::from(front.discounts[other]) / 100.0;
        let kept = |own: f64| {
            let stay = product.similar.iter().map(|other| 1.0 - self.tempted(discount_of(*other) - own));
            1.0 - shoppers.flexible_share * (1.0 - stay.product::<f64>())
        };
        let before = known.usual * self.staying(undercut) * kept(0.0);
        let after = known.usual * self.staying(undercut - discount) * self.affording(1.0 - discount) * kept(discount);
        let (reached, mut gain) = (days * shoppers.subscribing_share, 0.0);
        for (place, variant) in product.variants.iter().enumerate().filter(|(at, _)| known.bins[*at].0 != Some(0)) {
            let (margin, rebate) = (variant.net_price - variant.cost, discount * variant.net_price);
            let (mut extra, mut given) = (variant.share * (after - before), variant.share * before * rebate);
            let is_first = product.variants.iter().position(|other| other.size == variant.size) == Some(place);
            for &other in known.similar_to.iter().filter(|other| is_first && discount_of(**other) < discount) {
                let (its_discount, its) = (discount_of(other), &self.known[other]);
                let (gap, advantage) = (its.undercut() - its_discount, discount - its_discount);
                for wanted in self.products[other].variants.iter().filter(|wanted| wanted.size == variant.size) {
                    let (open, buying) =
                        (its.usual * wanted.share * shoppers.flexible_share, self.affording(1.0 - its_discount));
                    let affording = self.affording((1.0 - discount) * (variant.price / wanted.price).max(1.0));
                    let switching = open * self.tempted(advantage) * affording.min(buying);
                    extra += switching * self.staying(gap - advantage / 2.0);
                    extra += open * (affording - buying).max(0.0) * self.staying(gap);
                    given += switching * self.staying(gap) * (wanted.net_price * (1.0 - its_discount) - wanted.cost);
                }
            }
            let lacking = self.shortfall(index, place, reached * extra) - self.shortfall(index, place, 0.0);
            gain += reached * (extra * (margin - rebate) - given) - lacking * margin;
        }
        gain
    }

    /// How many of a campaign's days such an undercut is expected to last.
    fn lasting(&self, undercut: f64) -> f64 {
        let habits = &self.scenario.competitors;
        let is_cut = undercut * 100.0 >= habits.min_cut_percent.min(2.5 * habits.jitter_percent);
        let mean = (if is_cut { habits.cut_days } else { 365.0 / habits.jitters_per_year } / habits.speed).max(1.0);
        let going_on = (1.0 - 1.0 / mean).min(1.0 - 1e-9);
        (1.0 - going_on.powf(self.max_days.into())) / (1.0 - going_on)
    }

    fn decide(&mut self, index: usize, front: &mut Storefront) {
        let (undercut, running) = (self.known[index].undercut(), front.discounts[index]);
        if undercut <= 0.0 && running == 0 {
            return;
        }
        front.counters.deliberations += 1;
        let (days, matching) = (self.lasting(undercut), ((undercut * 100.0).ceil() as u8).max(self.min_percent));
        let depths = (self.min_percent..=matching.min(self.known[index].room_percent)).filter(|_| undercut > 0.0);
        let gains = depths.map(|percent| (self.gain(index, percent, days, front), percent));
        let best = gains.max_by(|a, b| a.0.total_cmp(&b.0));
        let kept = if running > 0 { self.gain(index, running, days, front) } else { 0.0 };
        let next = match best.filter(|(gain, _)| gain - self.scenario.costs.campaign > kept.max(0.0)) {
            Some((_, percent)) => {
                front.counters.campaigns_started += 1;
                self.known[index].discounted_until = self.day + self.max_days;
                percent
            }
            None if kept < 0.0 => 0,
            None => running,
        };
        front.counters.campaigns_abandoned += u64::from(running > 0 && next != running);
        front.discounts[index] = next;
    }
}

impl Merchandiser for Oracle<'_> {
    fn begin_day(&mut self, day: u32, front: &mut Storefront) {
        self.day = day;
        for ((known, product), discount) in self.known.iter_mut().zip(self.products).zip(&mut front.discounts) {
            *discount = if known.discounted_until <= day { 0 } else { *discount };
            for ((units, ordered), variant) in known.bins.iter_mut().zip(&product.variants) {
                let reorder_at = (known.usual * variant.share * self.scenario.stock.reorder_at_days).ceil();
                *ordered = ordered.or(units.is_some_and(|units| f64::from(units) <= reorder_at).then_some(day));
            }
        }
    }

    fn hear(&mut self, signal: Signal, front: &mut Storefront) {
        match signal {
            Signal::CompetitorPrice { product, competitor, price: Some(price) } => {
                let level = price / self.products[product].price;
                if level >= GARBLED {
                    self.known[product].levels[competitor] = level;
                    self.decide(product, front);
                }
            }
            Signal::Stock { product, variant, units: Some(units) } => {
                let (known, ordered) = &mut self.known[product].bins[variant];
                (*ordered, *known) = (ordered.filter(|_| Some(units) <= *known), Some(units));
            }
            _ => {}
        }
    }
}
