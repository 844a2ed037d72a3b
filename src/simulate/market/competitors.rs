//! Competitors who jitter around our list price, cut and retreat. They never react to us.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::{DAYS_PER_YEAR, Stream, happens, stream};
use crate::simulate::assortment::Product;
use crate::simulate::scenario::Competitors;

pub(super) struct Rivals<'a> {
    habits: &'a Competitors,
    products: &'a [Product],
    rng: ChaCha8Rng,
    /// By product.
    offers: Vec<Vec<Offer>>,
}

struct Offer {
    competitor: usize,
    jitter_percent: f64,
    cut_percent: Option<f64>,
}

impl Offer {
    /// As a share of our list price.
    fn level(&self) -> f64 {
        (1.0 + self.jitter_percent / 100.0).max(0.1) * (1.0 - self.cut_percent.unwrap_or(0.0) / 100.0)
    }

    fn pass_day(&mut self, habits: &Competitors, rng: &mut ChaCha8Rng) {
        let mut after = |days: f64| happens(rng, days / habits.speed);
        let jitters = after(DAYS_PER_YEAR / habits.jitters_per_year);
        let (retreats, cuts) = match self.cut_percent {
            Some(_) => (after(habits.cut_days), after(habits.days_between_moves)),
            None => (false, after(DAYS_PER_YEAR / habits.cuts_per_year)),
        };
        if jitters {
            self.jitter_percent = habits.jitter_percent * rng.sample::<f64, _>(StandardNormal);
        }
        if retreats {
            self.cut_percent = None;
        } else if cuts {
            self.cut_percent = Some(rng.random_range(habits.min_cut_percent..=habits.max_cut_percent));
        }
    }
}

impl<'a> Rivals<'a> {
    pub fn new(habits: &'a Competitors, products: &'a [Product], seed: u64) -> Self {
        let mut rng = stream(seed, Stream::Competitors);
        let offers = products.iter().map(|_| {
            let sellers = (0..habits.count).filter(|_| rng.random_bool(habits.overlap_share));
            sellers.map(|competitor| Offer { competitor, jitter_percent: 0.0, cut_percent: None }).collect()
        });
        Self { habits, products, offers: offers.collect(), rng }
    }

    /// Moves on a day, and lists every offer as product, competitor and price.
    pub fn reprice(&mut self) -> Vec<(usize, usize, f64)> {
        let mut prices = Vec::new();
        for (product, offers) in self.offers.iter_mut().enumerate() {
            for offer in offers {
                offer.pass_day(self.habits, &mut self.rng);
                prices.push((product, offer.competitor, self.products[product].price * offer.level()));
            }
        }
        prices
    }

    /// The best offer for a product, as a share of our list price.
    pub fn lowest_level(&self, product: usize) -> Option<f64> {
        self.offers[product].iter().map(Offer::level).reduce(f64::min)
    }
}
