//! The ranked search: every word adds to the score, and none must match.

use std::collections::HashMap;

use faden_bdi::id::ProductId;

use super::Scene;
use super::concept::Matcher;
use super::filter::{is_within, prices};
use super::hits::Level;
use crate::retriever::understand::{code_in, search_terms};

/// What is left of the score of a product that has what the query excludes.
const EXCLUDED: f32 = 0.5;
/// How strongly the share of matching words counts.
const COORDINATION: f32 = 1.0;

/// The products for a search box's text, the best first. Budget, size and availability are hard filters.
pub fn rank(text: &str, limit: usize, scene: &Scene) -> Vec<ProductId> {
    if let Some((product, _)) = code_in(text.trim(), scene.stock.beliefs) {
        return [product].into_iter().take(limit).collect();
    }
    let snapshot = scene.index.snapshot();
    let matcher = Matcher { snapshot: &*snapshot, language: scene.language };
    let need = search_terms(text, scene, &matcher);
    let concepts = matcher.concepts(&need.words);
    let mut totals: HashMap<u32, (f32, f32)> = HashMap::new();
    for hit in concepts.iter().flat_map(|concept| &concept.hits.0) {
        let (score, matched) = totals.entry(hit.document).or_default();
        (*score, *matched) = (*score + hit.score, *matched + 1.0);
    }
    for concept in matcher.concepts(&need.without) {
        for hit in concept.hits.0.iter().chain(&concept.denied.0) {
            totals.entry(hit.document).and_modify(|(score, _)| match hit.level {
                Level::Denied => *score += hit.score,
                _ => *score *= EXCLUDED,
            });
        }
    }
    let scored = totals.into_iter().map(|(document, (score, matched))| (score * matched.powf(COORDINATION), document));
    let mut scored: Vec<_> = scored.collect();
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let products = scored.into_iter().map(|(_, document)| &snapshot.entry(document).product);
    let fitting = products.filter(|product| prices(product, &need, scene).any(|price| is_within(price, &need)));
    fitting.take(limit).map(|product| product.id().clone()).collect()
}
