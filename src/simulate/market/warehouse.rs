//! Stock, and a buyer who reorders for the usual demand and knows nothing of campaigns.

use std::collections::BTreeMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Stream, stream};
use crate::simulate::assortment::Product;
use crate::simulate::scenario::Stock;

pub(super) struct Warehouse<'a> {
    terms: &'a Stock,
    /// By product and variant.
    bins: Vec<Vec<Bin>>,
    /// Product and variant, by day of arrival.
    deliveries: BTreeMap<u32, Vec<(usize, usize)>>,
}

struct Bin {
    /// `None` where stock is not tracked.
    units: Option<u32>,
    on_order: u32,
    reorder_at: u32,
    order_size: u32,
    /// Its own, so that a variant's nth delivery takes as long under every policy.
    delays: Xoshiro256PlusPlus,
}

impl<'a> Warehouse<'a> {
    pub fn new(terms: &'a Stock, products: &[Product], daily_sales: &[f64], seed: u64) -> Self {
        let mut rng = stream(seed, Stream::Deliveries);
        let bins = products.iter().zip(daily_sales).map(|(product, sales)| {
            let bins = product.variants.iter().map(|variant| Bin {
                units: variant.stock,
                on_order: 0,
                reorder_at: (sales * variant.share * terms.reorder_at_days).ceil() as u32,
                order_size: ((sales * variant.share * terms.order_days).ceil() as u32).max(1),
                delays: Xoshiro256PlusPlus::from_rng(&mut rng),
            });
            bins.collect()
        });
        let mut warehouse = Self { terms, bins: bins.collect(), deliveries: BTreeMap::new() };
        for (index, product) in products.iter().enumerate() {
            (0..product.variants.len()).for_each(|variant| warehouse.reorder(index, variant, 0));
        }
        warehouse
    }

    pub fn units(&self, product: usize, variant: usize) -> Option<u32> {
        self.bins[product][variant].units
    }

    pub fn take(&mut self, product: usize, variant: usize, day: u32) {
        if let Some(units) = &mut self.bins[product][variant].units {
            *units -= 1;
            self.reorder(product, variant, day);
        }
    }

    fn reorder(&mut self, product: usize, variant: usize, day: u32) {
        let bin = &mut self.bins[product][variant];
        if bin.units.is_some_and(|units| units.saturating_add(bin.on_order) <= bin.reorder_at) {
            bin.on_order += bin.order_size;
            let delay = bin.delays.random_range(self.terms.min_delivery_days..=self.terms.max_delivery_days);
            self.deliveries.entry(day + delay).or_default().push((product, variant));
        }
    }

    /// Shelves today's deliveries, and names their variants.
    pub fn receive(&mut self, day: u32) -> Vec<(usize, usize)> {
        let delivered = self.deliveries.remove(&day).unwrap_or_default();
        for &(product, variant) in &delivered {
            let bin = &mut self.bins[product][variant];
            bin.on_order -= bin.order_size;
            bin.units = bin.units.map(|units| units.saturating_add(bin.order_size));
        }
        delivered
    }
}
