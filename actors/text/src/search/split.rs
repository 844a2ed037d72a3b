//! The question that best splits the products that fit, with its choices from the catalogue.

use std::collections::BTreeMap;

use faden_bdi::advice::{Choice, Facet, Split};
use faden_bdi::belief::product::Product;
use faden_bdi::need::{Budget, Need};
use itertools::Itertools;
use rust_decimal::Decimal;

use super::Scene;
use super::filter::{is_within, prices};
use crate::sizes;

/// Of more products, an even sample is weighed.
const MAX_WEIGHED: usize = 200;
const MAX_CHOICES: usize = 10;
const MAX_CHOICE_CHARS: usize = 30;
/// A question is worth asking if an answer rules out this share of the products, on average.
const MIN_GAIN: f32 = 0.1;

/// Nearly everyone can say which kind or size she wants. Few can say which brand.
fn ease(facet: &Facet) -> f32 {
    match facet {
        Facet::Kind => 2.0,
        Facet::Option(_) => 1.0,
        Facet::Attribute(_) => 0.8,
        Facet::Budget => 0.6,
        Facet::Brand => 0.4,
    }
}

pub(super) fn best(listed: &[&Product], need: &Need, asked: &[Facet], scene: &Scene) -> Option<Split> {
    let sample = listed.iter().step_by(listed.len().div_ceil(MAX_WEIGHED).max(1));
    let price =
        |product: &Product| prices(product, need, scene).filter(|price| is_within(*price, need)).flatten().min();
    let (products, prices): (Vec<_>, Vec<_>) = sample.filter_map(|it| Some((*it, price(it)?))).unzip();
    let groups = values(&products, need, scene).into_iter().map(|(facet, counts)| choices(facet, counts));
    let groups = groups.chain(need.budget.is_open().then(|| (Facet::Budget, price_bands(prices))));
    let open = groups.filter(|(facet, groups)| groups.len() > 1 && (*facet == Facet::Kind || !asked.contains(facet)));
    let weighed = open.map(|(facet, groups)| (gain(&groups, products.len()), facet, groups));
    let (_, facet, groups) = weighed
        .filter(|(gain, ..)| *gain >= MIN_GAIN)
        .max_by(|a, b| (a.0 * ease(&a.1)).total_cmp(&(b.0 * ease(&b.1))))?;
    Some(Split { facet, choices: groups.into_iter().map(|(choice, _)| choice).collect() })
}

/// The share of the products that an answer is expected to rule out. It is no help with those that no choice has.
fn gain(groups: &[(Choice, usize)], products: usize) -> f32 {
    let (counts, products) = (groups.iter().map(|(_, count)| *count as f32), products as f32);
    let (sum, squares) = counts.fold((0.0, 0.0), |(sum, squares), count| (sum + count, squares + count * count));
    (sum / products).min(1.0) * (1.0 - squares / sum / products)
}

/// How many of the products have each value of each facet.
fn values(products: &[&Product], need: &Need, scene: &Scene) -> BTreeMap<Facet, BTreeMap<String, usize>> {
    let path = |product: &Product, depth: usize| product.category().levels().take(depth).join(" > ");
    let deepest = products.iter().map(|product| product.category().levels().count()).max().unwrap_or(0);
    let depth = (1..deepest).find(|depth| !products.iter().map(|it| path(it, *depth)).all_equal()).unwrap_or(deepest);
    // A size or a material says little across kinds.
    let is_one_kind =
        products.iter().map(|product| path(product, deepest.saturating_sub(1))).all_equal() && !need.is_any_kind;
    let mut counts: BTreeMap<Facet, BTreeMap<String, usize>> = BTreeMap::new();
    for product in products {
        let (listing, current) = (product.listing(), scene.catalogue.beliefs.product(product.id().as_str()));
        let variants = current.into_iter().flat_map(|product| product.variants());
        let options = variants
            .filter(|it| it.is_buyable() && need.allows_options(it.options()))
            .flat_map(|it| it.options().iter());
        let options = options.filter(|(axis, _)| !need.options.contains_key(*axis)).unique();
        let attributes = listing.attributes.iter().flat_map(|(name, all)| all.split(", ").map(move |it| (name, it)));
        // A choice is sought as a word, which "yes" and a bare figure are not.
        let is_word = |value: &str| value.contains(char::is_alphabetic) && value.chars().count() > 3;
        let traits = (options.map(|(axis, value)| (Facet::Option(axis.clone()), value.clone())))
            .chain(
                attributes.filter(|(_, it)| is_word(it)).map(|(name, it)| (Facet::Attribute(name.clone()), it.into())),
            )
            .chain([(Facet::Brand, listing.brand.clone())])
            .filter(|(_, value)| is_one_kind && value.chars().count() <= MAX_CHOICE_CHARS);
        for (facet, value) in traits.chain([(Facet::Kind, path(product, depth))]).filter(|(_, it)| !it.is_empty()) {
            *counts.entry(facet).or_default().entry(value).or_default() += 1;
        }
    }
    counts
}

/// The commonest values, with sizes in their order.
fn choices(facet: Facet, counts: BTreeMap<String, usize>) -> (Facet, Vec<(Choice, usize)>) {
    let commonest = counts.iter().sorted_by_key(|(_, count)| std::cmp::Reverse(**count)).take(MAX_CHOICES);
    let mut values = commonest.map(|(value, _)| value).collect_vec();
    sizes::sort(&mut values);
    let choice = |value: &String| match &facet {
        Facet::Kind => Choice::Kind(value.as_str().into()),
        Facet::Option(axis) => Choice::Option(axis.clone(), value.clone()),
        _ => Choice::Word(value.clone()),
    };
    let groups = values.into_iter().map(|value| (choice(value), counts[value])).collect();
    (facet, groups)
}

/// Up to three bands of about as many products each, with round bounds.
fn price_bands(mut prices: Vec<Decimal>) -> Vec<(Choice, usize)> {
    prices.sort();
    let thirds = [1, 2].into_iter().filter_map(|third| prices.get(prices.len() * third / 3));
    let round = |price: &Decimal| price.round_sf(if *price < Decimal::ONE_HUNDRED { 1 } else { 2 });
    let bounds = thirds.filter_map(round).map(|bound| Some(bound.normalize())).dedup();
    let bands = [None].into_iter().chain(bounds).chain([None]).tuple_windows().map(|(min, max)| Budget { min, max });
    let counted = bands.map(|band| (Choice::Budget(band), prices.iter().filter(|price| band.allows(**price)).count()));
    counted.filter(|(_, count)| *count > 0).collect()
}
