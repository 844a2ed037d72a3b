//! Finds products: words select them from the index, and the current beliefs filter them.

mod add_on;
pub(crate) mod code;
pub mod concept;
pub mod document;
pub(crate) mod filter;
pub mod hits;
mod index;
mod meaning;
mod memo;
pub mod overview;
pub(crate) mod purpose;
pub mod recommend;
pub mod select;
mod split;
mod subject;
mod vocabulary;

use std::collections::HashMap;

use faden_bdi::advice::MAX_QUESTIONS;
use faden_bdi::belief::product::Product;
use faden_bdi::catalogue::Catalogue;
use faden_bdi::command::Query;
use faden_bdi::need::{Need, SIZE, Unmet};
use faden_bdi::percept::Findings;
use faden_bdi::policy::Policy;
use itertools::Itertools;

pub use self::add_on::find_add_on;
use self::concept::Matcher;
pub use self::document::{Document, Field};
use self::filter::Candidates;
use self::hits::{Hit, Hits, Level, Part};
pub use self::index::{Entry, Index, IndexError, Snapshot};
pub(crate) use self::meaning::listed;
pub use self::meaning::{Similar, find_similar};
use self::select::Selection;
pub use self::vocabulary::{Vocabulary, language_of};
use crate::language::Language;

/// What is left of the score for each earlier title that starts alike.
const REPEATED: f32 = 0.85;

/// The shop as one shopper meets it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub language: &'a Language,
    pub index: &'a dyn Index,
    pub catalogue: Catalogue<'a>,
    pub policy: &'a Policy,
}

/// The products that meet a need or else the nearest, with the constraints that they miss.
pub fn find(query: &Query, scene: &Scene) -> Findings {
    let snapshot = scene.index.snapshot();
    let matcher = Matcher { snapshot: &*snapshot, language: scene.language };
    let (mut listed, unmet) = select(&query.need, &matcher, scene);
    if listed.is_empty() {
        return Findings { unmet: vec![Unmet::Kind], ..Findings::default() };
    }
    listed.retain(|product| !query.skip.contains(product.id()));
    if listed.is_empty() {
        return Findings::default();
    }
    let candidates = Candidates { listed, scene, languages: snapshot.vocabulary().languages() };
    let mut findings = candidates.findings(&query.need, &query.earlier_sizes);
    findings.unmet.splice(..0, unmet);
    findings.rationales = recommend::rationales(&findings, &query.need, &matcher, scene);
    if findings.has_more && findings.unmet.is_empty() && query.need.order.is_none() && query.asked.len() < MAX_QUESTIONS
    {
        let mut need = query.need.clone();
        need.options.extend(findings.kept_size.clone().map(|size| (SIZE.to_owned(), size)));
        findings.split = split::best(&candidates.listed, &need, &query.asked, scene);
    }
    findings
}

fn select<'a>(need: &Need, matcher: &Matcher<'a>, scene: &Scene) -> (Vec<&'a Product>, Vec<Unmet>) {
    let mut selection = if !need.words.is_empty() {
        if need.kinds.is_empty() {
            return Default::default();
        }
        Selection::of_noun(matcher.concepts(&need.words), matcher)
    } else if !need.purpose.is_empty() {
        Selection { hits: purpose::suited(need, matcher, scene).0, unmet: Vec::new() }
    } else if need.kinds.is_empty() && !need.is_any_kind {
        Selection::of(matcher.concepts(&need.with))
    } else {
        Selection { hits: members(need, matcher), unmet: Vec::new() }
    };
    if need.names_a_kind() || need.is_any_kind {
        // Of two words that no product has both of, the later one counts.
        matcher.concepts(&need.with).iter().rev().for_each(|concept| selection.require(concept));
    }
    matcher.concepts(&need.likes).iter().for_each(|concept| selection.prefer(concept));
    if !need.words.is_empty() && !need.purpose.is_empty() {
        let fitness = purpose::fitness(&need.purpose, matcher);
        selection.hits.0.iter_mut().for_each(|hit| hit.score += fitness(hit.document));
    }
    matcher.concepts(&need.without).iter().for_each(|concept| selection.exclude(concept));
    if matcher.vocabulary().has_long_titles() {
        diversify(&mut selection.hits, matcher);
    }
    let products =
        selection.hits.best(usize::MAX).into_iter().map(|hit| &*matcher.snapshot.entry(hit.document).product);
    (products.collect(), selection.unmet)
}

/// A marketplace lists each colour of a product on its own. Titles that start alike must not fill the whole list.
fn diversify(hits: &mut Hits, matcher: &Matcher) {
    let mut factors = HashMap::new();
    for hit in hits.0.iter_mut().sorted_by(|a, b| b.score.total_cmp(&a.score)) {
        let title = &matcher.snapshot.entry(hit.document).product.listing().title;
        let factor = factors.entry(title.split(' ').take(2).collect_vec()).or_insert(1.0);
        hit.score *= *factor;
        *factor *= REPEATED;
    }
}

/// The products in the need's categories, or all where any kind will do.
pub(crate) fn members(need: &Need, matcher: &Matcher) -> Hits {
    let documents = 0..matcher.vocabulary().products();
    let members =
        documents.filter(|it| need.is_any_kind || need.kinds.contains(matcher.snapshot.entry(*it).product.category()));
    Hits(members.map(|document| Hit { document, score: 0.0, level: Level::Kind, part: Part::Head }).collect())
}
