//! Who comes, and what they choose.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, Poisson, StandardNormal};

use super::competitors::Rivals;
use super::warehouse::Warehouse;
use super::{DAYS_PER_YEAR, Storefront, Stream, happens, stream};
use crate::simulate::assortment::{Product, SIMILAR};
use crate::simulate::scenario::Shoppers;

/// The buyer's estimate of the share of arrivals who buy, made from this many imagined shoppers.
const SAMPLE: u32 = 2_000;

pub(super) struct Crowd<'a> {
    habits: &'a Shoppers,
    rng: ChaCha8Rng,
    /// Usual arrivals a day, by product.
    arrivals: Vec<f64>,
    is_surging: Vec<bool>,
}

/// Sums of money are shares of the first choice's list price.
pub(super) struct Shopper {
    product: usize,
    variant: usize,
    budget: f64,
    /// What buying here is worth, to one who compares prices.
    loyalty: Option<f64>,
    subscribes: bool,
    /// How much less each similar product is worth, to one who would take it.
    preferences: Option<[f64; SIMILAR]>,
    /// What being shown first is worth.
    first_place: f64,
}

pub(super) struct Shelves<'a> {
    pub products: &'a [Product],
    pub front: &'a Storefront,
    pub warehouse: &'a Warehouse<'a>,
    pub rivals: &'a Rivals<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Buy {
        product: usize,
        variant: usize,
        paid_share: f64,
    },
    Competitor,
    /// The shopper would have bought here, had the size been in stock.
    SizeGone,
    Nothing,
}

impl<'a> Crowd<'a> {
    pub fn new(habits: &'a Shoppers, products: usize, seed: u64) -> Self {
        let (mut rng, spread) = (stream(seed, Stream::Shoppers), habits.popularity_spread);
        let popularity = |_| (spread * rng.sample::<f64, _>(StandardNormal) - spread * spread / 2.0).exp();
        let arrivals = (0..products).map(popularity).map(|factor| factor * habits.per_product_and_day).collect();
        Self { habits, rng, arrivals, is_surging: vec![false; products] }
    }

    /// Units a day by product, at list prices and with no competitor.
    pub fn usual_sales(&mut self) -> Vec<f64> {
        let buying = (0..SAMPLE).filter(|_| self.budget() >= 1.0).count() as f64 / f64::from(SAMPLE);
        self.arrivals.iter().map(|arrivals| arrivals * buying).collect()
    }

    fn budget(&mut self) -> f64 {
        self.habits.budget_median * (self.habits.budget_spread * self.rng.sample::<f64, _>(StandardNormal)).exp()
    }

    /// The next day's shoppers, in the order in which they come.
    pub fn arrivals(&mut self, products: &[Product]) -> Vec<Shopper> {
        let habits = self.habits;
        let mut shoppers = Vec::new();
        for (index, product) in products.iter().enumerate() {
            let lasts_days =
                if self.is_surging[index] { habits.surge_days } else { DAYS_PER_YEAR / habits.surges_per_year };
            self.is_surging[index] ^= happens(&mut self.rng, lasts_days);
            let expected = self.arrivals[index] * if self.is_surging[index] { habits.surge_factor } else { 1.0 };
            let count = Poisson::new(expected).map_or(0.0, |arrivals| self.rng.sample(arrivals));
            shoppers.extend((0..count as u64).map(|_| self.shopper(index, product)));
        }
        shoppers.shuffle(&mut self.rng);
        shoppers
    }

    fn shopper(&mut self, index: usize, product: &Product) -> Shopper {
        let (habits, budget, rng) = (self.habits, self.budget(), &mut self.rng);
        let around = |rng: &mut ChaCha8Rng, percent: f64| rng.sample::<f64, _>(Exp1) * percent / 100.0;
        let mut luck = rng.random::<f64>();
        let variant = product.variants.iter().position(|variant| {
            luck -= variant.share;
            luck < 0.0
        });
        Shopper {
            product: index,
            variant: variant.unwrap_or_default(),
            budget,
            loyalty: rng.random_bool(habits.comparing_share).then(|| around(rng, habits.loyalty_percent)),
            subscribes: rng.random_bool(habits.subscribing_share),
            preferences: rng
                .random_bool(habits.flexible_share)
                .then(|| [(); SIMILAR].map(|()| around(rng, habits.preference_percent))),
            first_place: if rng.random_bool(habits.assisted_share) { habits.first_place_percent / 100.0 } else { 0.0 },
        }
    }
}

/// One way to go, with what it costs in the shopper's eyes.
type Way = (f64, Choice);

impl Shopper {
    /// The cheapest way within the budget, once preferences and loyalty are counted as money.
    pub fn choose(&self, shelves: &Shelves) -> Choice {
        let wanted = self.offer(shelves, self.product, self.variant, 0.0);
        let is_there = shelves.warehouse.units(self.product, self.variant) != Some(0);
        let elsewhere = self.loyalty.zip(shelves.rivals.lowest_level(self.product));
        let elsewhere = elsewhere
            .filter(|(_, level)| *level <= self.budget)
            .map(|(loyalty, level)| (level + loyalty, Choice::Competitor));
        let ways = wanted.filter(|_| is_there).into_iter().chain(self.alternatives(shelves)).chain(elsewhere);
        let would_have_bought = wanted.is_some_and(|(felt, _)| elsewhere.is_none_or(|(theirs, _)| felt <= theirs));
        match ways.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, bought @ Choice::Buy { .. })) => bought,
            _ if would_have_bought => Choice::SizeGone,
            other => other.map_or(Choice::Nothing, |(_, choice)| choice),
        }
    }

    fn alternatives(&self, shelves: &Shelves) -> impl Iterator<Item = Way> {
        let first_choice = &shelves.products[self.product];
        let size = &first_choice.variants[self.variant].size;
        let similar = first_choice.similar.iter().zip(self.preferences.into_iter().flatten());
        similar.filter_map(move |(&product, preference)| {
            let mut variants = shelves.products[product].variants.iter().enumerate();
            let (variant, _) = variants.find(|(index, variant)| {
                variant.size == *size && shelves.warehouse.units(product, *index) != Some(0)
            })?;
            let is_shown_first =
                shelves.front.steered[self.product][self.variant] && !shelves.front.steered[product][variant];
            self.offer(shelves, product, variant, preference - if is_shown_first { self.first_place } else { 0.0 })
        })
    }

    /// A dearer product is that much better, so only its discount makes it look cheaper. The budget binds all the same.
    fn offer(&self, shelves: &Shelves, product: usize, variant: usize, reluctance: f64) -> Option<Way> {
        let discount = if self.subscribes { shelves.front.discounts[product] } else { 0 };
        let paid_share = 1.0 - f64::from(discount) / 100.0;
        let price = |product: usize, variant: usize| shelves.products[product].variants[variant].price;
        let relative = price(product, variant) / price(self.product, self.variant);
        // One who cannot afford the first choice does not settle for any cheap thing.
        let is_affordable = paid_share * relative.max(1.0) <= self.budget;
        is_affordable.then_some((paid_share + reluctance, Choice::Buy { product, variant, paid_share }))
    }
}
