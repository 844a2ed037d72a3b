//! Price, size and availability: hard filters on the current beliefs.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use chrono::TimeDelta;
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::catalogue::Catalogue;
use faden_bdi::id::ProductId;
use faden_bdi::need::{Need, Options, Order, Record, SIZE, Unmet, fits};
use faden_bdi::percept::Findings;
use itertools::Itertools;
use rust_decimal::Decimal;

use super::Scene;
use super::document::figure_of;
use crate::language::Languages;
use crate::language::token::words;

/// Reading a figure means reading the product's text, so only the best matches are ordered by one.
const MAX_MEASURED: usize = 50;
const NEW_FOR_DAYS: i64 = 60;

/// Products whose words fit, the best first.
pub(super) struct Candidates<'a> {
    /// As the index has them, which is enough to rule out most by their options.
    pub listed: Vec<&'a Product>,
    pub scene: &'a Scene<'a>,
    pub languages: &'a Languages,
}

impl Candidates<'_> {
    pub(super) fn findings(&self, need: &Need, earlier_sizes: &[String]) -> Findings {
        let mut need = need.clone();
        let has_sizes = self.listed.iter().any(|product| has_axis(product, SIZE));
        if !has_sizes && let Some(size) = need.options.get(SIZE) {
            let is_told = self.listed.iter().any(|product| tells(product, size));
            need.options.retain(|axis, _| axis != SIZE || is_told);
        }
        for size in earlier_sizes.iter().filter(|_| has_sizes && !need.options.contains_key(SIZE)) {
            let mut sized = need.clone();
            sized.options.insert(SIZE.to_owned(), size.clone());
            let findings = self.strict(&sized);
            if !findings.products.is_empty() {
                return Findings { kept_size: Some(size.clone()), ..findings };
            }
        }
        let findings = self.strict(&need);
        if findings.products.is_empty() { self.nearest(&need) } else { findings }
    }

    fn strict(&self, need: &Need) -> Findings {
        let fitting = self.listed.iter().filter_map(|listed| {
            let mut prices = self.prices(listed, need).filter(|price| is_within(*price, need));
            Some((*listed, if need.order.is_some() { prices.min()? } else { prices.next()? }))
        });
        match &need.order {
            None if need.is_any_kind => self.first(self.varied(fitting).into_iter()),
            None => self.first(fitting.map(|(product, _)| product.id())),
            Some(Order { record: Some(record), .. }) => {
                let recorded = self.recorded(fitting.map(|(product, _)| product), *record);
                if recorded.is_empty() {
                    return Findings {
                        unmet: vec![Unmet::Record(*record)],
                        ..self.strict(&Need { order: None, ..need.clone() })
                    };
                }
                self.first(recorded.into_iter())
            }
            Some(order) => self.first(self.ordered(fitting, order).into_iter()),
        }
    }

    fn sales(&self, listed: &Product) -> u64 {
        let Catalogue { beliefs, now, .. } = self.scene.catalogue;
        beliefs.product(listed.id().as_str()).map_or(0, |product| product.recent_sales(now))
    }

    /// Where any kind will do: one of each kind before a second of any, and what sells before what does not.
    fn varied<'p>(&self, fitting: impl Iterator<Item = (&'p Product, Option<Decimal>)>) -> Vec<&'p ProductId> {
        let mut taken = HashMap::new();
        let best_first = fitting.map(|(product, _)| product).sorted_by_cached_key(|it| Reverse(self.sales(it)));
        let rounds = best_first.map(|it| (*taken.entry(it.category()).and_modify(|n| *n += 1).or_insert(0), it.id()));
        rounds.sorted_by_key(|(round, _)| *round).map(|(_, product)| product).collect()
    }

    /// Those of which there is such a record, the best first.
    fn recorded<'p>(&self, fitting: impl Iterator<Item = &'p Product>, record: Record) -> Vec<&'p ProductId> {
        let Catalogue { beliefs, now, .. } = self.scene.catalogue;
        let listed_at = |product: &Product| product.variants().iter().map(|variant| variant.listed_at()).min();
        // What came with the first reading of the catalogue may be years old.
        let start = beliefs.products().filter_map(|product| listed_at(product)).min().unwrap_or(now);
        let new_from = (start + TimeDelta::days(1)).max(now - TimeDelta::days(NEW_FOR_DAYS));
        let key = |product: &Product| match record {
            Record::Sales => i64::try_from(self.sales(product)).ok().filter(|units| *units > 0),
            Record::Novelty => listed_at(product).filter(|at| *at > new_from).map(|at| at.timestamp()),
        };
        fitting.filter_map(|it| Some((Reverse(key(it)?), it.id()))).sorted().map(|(_, product)| product).collect()
    }

    fn ordered<'p>(
        &self,
        fitting: impl Iterator<Item = (&'p Product, Option<Decimal>)>,
        order: &Order,
    ) -> Vec<&'p ProductId> {
        let mut keyed: Vec<_> = match &order.unit {
            None => fitting.collect(),
            Some(unit) => fitting
                .take(MAX_MEASURED)
                .map(|(product, _)| (product, figure_of(product, unit, self.languages)))
                .collect(),
        };
        keyed.sort_by_key(|(_, key)| (key.is_none(), key.map(|key| if order.highest { -key } else { key })));
        keyed.into_iter().map(|(product, _)| product.id()).collect()
    }

    /// Gives up as little as possible: the budget first, then one option, then all of them.
    fn nearest(&self, need: &Need) -> Findings {
        let without = |axes: &[&String]| Need {
            options: need.options.clone().into_iter().filter(|(axis, _)| !axes.contains(&axis)).collect::<Options>(),
            without_options: need.without_options.iter().filter(|(axis, _)| !axes.contains(&axis)).cloned().collect(),
            ..need.clone()
        };
        let mut axes: Vec<_> = need.options.keys().chain(need.without_options.iter().map(|(axis, _)| axis)).collect();
        // Another colour may do. Another size rarely does.
        axes.sort_by_key(|axis| (*axis == SIZE, *axis));
        axes.dedup();
        let all = (axes.len() > 1).then_some(axes.as_slice());
        for waived in [&[][..]].into_iter().chain(axes.chunks(1)).chain(all) {
            let relaxed = without(waived);
            let misses = self.listed.iter().filter_map(|listed| {
                let miss = self
                    .prices(listed, &relaxed)
                    .map(|price| price.map_or(Decimal::MAX, |price| need.budget.miss(price)));
                Some((miss.min()?, listed.id()))
            });
            let mut misses: Vec<_> = misses.collect();
            misses.sort_by_key(|(miss, _)| *miss);
            let Some(is_affordable) = misses.first().map(|(miss, _)| miss.is_zero() || need.budget.is_open()) else {
                continue;
            };
            misses.retain(|(miss, _)| !is_affordable || miss.is_zero() || need.budget.is_open());
            let unmet = waived.iter().map(|axis| Unmet::Option((*axis).clone()));
            let unmet = unmet.chain((!is_affordable).then_some(Unmet::Budget)).collect();
            return Findings { unmet, ..self.first(misses.into_iter().map(|(_, product)| product)) };
        }
        Findings { unmet: vec![Unmet::Availability], ..Findings::default() }
    }

    fn first<'p>(&self, mut products: impl Iterator<Item = &'p ProductId>) -> Findings {
        let shown = products.by_ref().take(self.scene.policy.chat.max_products).cloned().collect();
        Findings { products: shown, has_more: products.next().is_some(), ..Findings::default() }
    }

    fn prices<'n>(&'n self, listed: &'n Product, need: &'n Need) -> impl Iterator<Item = Option<Decimal>> {
        prices(listed, need, self.scene)
    }
}

/// This shopper's price for each variant that has the options and is not sold out. `None` is one without a price.
pub(crate) fn prices<'a>(
    listed: &'a Product,
    need: &'a Need,
    scene: &'a Scene,
) -> impl Iterator<Item = Option<Decimal>> {
    let has_options = move |variant: &&Arc<Variant>| {
        let has = |(axis, value): (&String, &String)| match variant.options().get(axis) {
            Some(offered) => fits(offered, value),
            None => tells(listed, value),
        };
        need.options.iter().all(has) && !need.excludes(variant.options())
    };
    let may_fit = listed.variants().iter().any(|variant| has_options(&variant));
    let current = may_fit.then(|| scene.catalogue.beliefs.product(listed.id().as_str())).flatten();
    let variants = current.into_iter().flat_map(|product| product.variants());
    let available = variants.filter(|variant| scene.catalogue.is_available(variant)).filter(has_options);
    available.map(|variant| scene.catalogue.price(variant).map(|price| price.amount))
}

pub(crate) fn is_within(price: Option<Decimal>, need: &Need) -> bool {
    need.budget.is_open() || price.is_some_and(|price| need.budget.allows(price))
}

fn has_axis(product: &Product, axis: &str) -> bool {
    product.variants().first().is_some_and(|variant| variant.options().contains_key(axis))
}

/// Whether a product that has no such axis gives the value in its title or attributes.
fn tells(product: &Product, value: &str) -> bool {
    let listing = product.listing();
    let wanted = words(value);
    let in_title = !wanted.is_empty() && words(&listing.title).windows(wanted.len()).any(|window| window == wanted);
    in_title || listing.attributes.values().any(|offered| fits(offered, value))
}
