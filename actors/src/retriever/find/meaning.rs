//! Joins what an embedding model finds with what the words find. The hard filters hold for both.

use std::collections::BTreeMap;

use faden_bdi::belief::product::Product;
use faden_bdi::command::Query;
use faden_bdi::id::ProductId;
use faden_bdi::percept::{Findings, Unmet};
use itertools::Itertools;

use super::concept::Matcher;
use super::filter::{Candidates, is_within, prices};
use super::{Scene, Snapshot, rank};
use crate::retriever::understand::{code_in, search_terms};

/// Reciprocal rank fusion: a product scores `weight / (DAMPING + place)` in each of the two rankings.
const DAMPING: f32 = 20.0;
/// That of the words is 1.
const MEANING_WEIGHT: f32 = 0.5;
const FUSED_PLACES: usize = 100;
/// In the chat, a product that is this much less similar than the best one is no longer the same kind of answer.
const SPREAD: f32 = 0.1;

#[derive(Clone, Debug)]
pub struct Similar {
    pub product: ProductId,
    /// The cosine.
    pub similarity: f32,
    /// Similar enough to be shown though no word matches.
    pub is_close: bool,
}

/// The vectors follow the word index with a delay, so only that tells what is listed.
fn listed<'a>(similar: &Similar, snapshot: &'a dyn Snapshot) -> Option<&'a Product> {
    Some(&snapshot.entry(snapshot.document(&similar.product)?).product)
}

/// The ranked search, with the products in `similar` fused in.
pub fn rank_with(similar: &[Similar], text: &str, limit: usize, scene: &Scene) -> Vec<ProductId> {
    if similar.is_empty() || code_in(text.trim(), scene.stock.beliefs).is_some() {
        return rank(text, limit, scene);
    }
    let (by_words, snapshot) = (rank(text, limit.max(FUSED_PLACES), scene), scene.index.snapshot());
    let need = search_terms(text, scene, &Matcher { snapshot: &*snapshot, language: scene.language });
    let fits = |product| prices(product, &need, scene).any(|price| is_within(price, &need));
    // A vector cannot tell "without leather" from "leather".
    let by_meaning = similar.iter().filter(|_| need.without.is_empty());
    let by_meaning = by_meaning.filter(|similar| similar.is_close || by_words.contains(&similar.product));
    let by_meaning = by_meaning.filter(|similar| listed(similar, &*snapshot).is_some_and(fits));
    let places = by_words.iter().enumerate().map(|(place, product)| (product, place, 1.0));
    let places = places.chain(by_meaning.enumerate().map(|(place, it)| (&it.product, place, MEANING_WEIGHT)));
    let mut scores: BTreeMap<&ProductId, f32> = BTreeMap::new();
    for (product, place, weight) in places {
        *scores.entry(product).or_default() += weight / (DAMPING + place as f32);
    }
    let best_first = scores.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1));
    best_first.take(limit).map(|(product, _)| product.clone()).collect()
}

/// For a need whose words name no product: those that are close in meaning, given as the nearest and not as matches.
pub(crate) fn find_similar(query: &Query, similar: &[Similar], scene: &Scene) -> Option<Findings> {
    let (need, snapshot) = (&query.need, scene.index.snapshot());
    let excluded = Matcher { snapshot: &*snapshot, language: scene.language }.concepts(&need.without);
    let is_excluded = |product: &Product| {
        let document = snapshot.document(product.id());
        excluded.iter().any(|concept| document.is_some_and(|document| concept.hits.get(document).is_some()))
    };
    let floor = similar.first()?.similarity - SPREAD;
    let close = similar.iter().filter(|similar| similar.is_close && similar.similarity >= floor);
    let listed = close
        .filter_map(|similar| listed(similar, &*snapshot))
        .filter(|product| need.kinds.is_empty() || need.kinds.contains(product.category()))
        .filter(|product| !is_excluded(product) && !query.skip.contains(product.id()));
    let candidates = Candidates { listed: listed.collect(), scene, languages: snapshot.vocabulary().languages() };
    let mut findings = candidates.findings(need, &query.earlier_sizes);
    // A purchase that has its kinds was told so when they were found.
    if need.kinds.is_empty() {
        findings.unmet.insert(0, Unmet::Word(need.label()));
    }
    (!findings.products.is_empty()).then_some(findings)
}
