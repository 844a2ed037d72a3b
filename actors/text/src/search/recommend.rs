//! Why each product of a list is there, and which of several to take.

use std::collections::BTreeMap;

use faden_bdi::act::Act;
use faden_bdi::advice::{Pick, Rationale};
use faden_bdi::belief::product::Product;
use faden_bdi::id::ProductId;
use faden_bdi::need::{Need, Order, Record, split_unit};
use faden_bdi::percept::Findings;
use faden_bdi::reconsider::session::Agenda;
use itertools::Itertools;

use super::Scene;
use super::concept::Matcher;
use super::filter::prices;
use super::purpose::{evidence, fitness};
use crate::language::token::words;

/// What the shopper has asked of the products, besides their kind.
fn wishes(need: &Need) -> Vec<String> {
    need.with.iter().chain(&need.likes).chain(&need.purpose).flat_map(|word| words(word)).collect()
}

pub(super) fn rationales(
    findings: &Findings,
    need: &Need,
    matcher: &Matcher,
    scene: &Scene,
) -> BTreeMap<ProductId, Rationale> {
    let figures = need.with.iter().map(|word| split_unit(word)).filter(|(figure, _)| !figure.is_empty());
    let units = figures.map(|(_, unit)| unit.to_owned()).filter(|unit| !unit.is_empty()).collect_vec();
    let (wishes, order) = (wishes(need), need.order.as_ref().filter(|_| findings.unmet.is_empty()));
    let rationale = |place: usize, product: &Product| match order {
        Some(Order { record: Some(Record::Sales), .. }) => Some(Rationale::Sales),
        Some(Order { record: Some(Record::Novelty), .. }) => Some(Rationale::Novelty),
        Some(Order { unit: Some(unit), .. }) => Some(Rationale::Words(vec![unit.clone()])),
        Some(Order { highest: true, .. }) if place == 0 => Some(Rationale::Dearest),
        Some(_) if place == 0 => Some(Rationale::Cheapest),
        _ if wishes.is_empty() => None,
        _ => Some([evidence(product, &wishes, matcher), units.clone()].concat())
            .filter(|it| !it.is_empty())
            .map(Rationale::Words),
    };
    let products = findings.products.iter().filter_map(|product| scene.catalogue.beliefs.product(product.as_str()));
    products.enumerate().filter_map(|(at, product)| Some((product.id().clone(), rationale(at, product)?))).collect()
}

/// For a `purpose`, only the products' texts decide. Without one, ratings do, then orders, then the price.
pub fn recommend(products: &[&Product], purpose: &[String], scene: &Scene, agenda: &Agenda) -> Act {
    let snapshot = scene.index.snapshot();
    let matcher = Matcher { snapshot: &*snapshot, language: scene.language };
    let any = Need::default();
    let need = agenda.active().map_or(&any, |purchase| &purchase.plan.need);
    let price = |product: &Product| prices(product, &any, scene).flatten().min();
    let buyable = products.iter().copied().filter(|product| price(product).is_some()).collect_vec();
    let mut picks = by_texts(&buyable, purpose, &matcher);
    if purpose.is_empty() {
        let sales = |product: &Product| Some(product.recent_sales(scene.catalogue.now)).filter(|units| *units > 0);
        let stated = by_texts(&buyable, &wishes(need), &matcher);
        picks.extend(stated.into_iter().exactly_one());
        picks.extend(leader(&buyable, |product| product.listing().rating, Rationale::Rating));
        picks.extend(leader(&buyable, sales, Rationale::Sales));
        let cheapest = buyable.iter().min_by_key(|product| price(product));
        picks.extend(cheapest.map(|it| Pick { product: it.id().clone(), rationale: Rationale::Cheapest }));
    }
    Act::Recommend { products: products.iter().map(|product| product.id().clone()).collect(), picks }
}

/// Those that speak best for the purpose. What all have alike, and no text tells, speaks for none.
fn by_texts(products: &[&Product], purpose: &[String], matcher: &Matcher) -> Vec<Pick> {
    let fitness = fitness(purpose, matcher);
    let scored = products.iter().filter_map(|product| {
        Some((fitness(matcher.snapshot.document(product.id())?), product, evidence(product, purpose, matcher)))
    });
    let scored = scored.collect_vec();
    let best = scored.iter().max_set_by(|a, b| a.0.total_cmp(&b.0).then(a.2.len().cmp(&b.2.len())));
    let stands_out = best.len() == 1;
    let founded = best.into_iter().filter(|(score, _, words)| *score > 0.0 && (stands_out || !words.is_empty()));
    founded
        .map(|(_, it, words)| Pick { product: it.id().clone(), rationale: Rationale::Words(words.clone()) })
        .collect()
}

fn leader<K: Ord>(products: &[&Product], key: impl Fn(&Product) -> Option<K>, rationale: Rationale) -> Option<Pick> {
    let best = products.iter().filter(|product| key(product).is_some()).max_set_by_key(|product| key(product));
    Some(Pick { product: best.into_iter().exactly_one().ok()?.id().clone(), rationale })
}
