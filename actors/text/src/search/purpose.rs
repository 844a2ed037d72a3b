//! From what a thing is to be used for to the products that serve it.
//!
//! A word counts for a product that has it in its texts, that is of a kind which `uses.txt` lists for it, or whose
//! texts tell of a quality listed there. The fewer products a word counts for, the more it weighs.

use std::collections::BTreeMap;

use faden_bdi::belief::product::Product;
use faden_bdi::need::Need;
use itertools::Itertools;

use super::Scene;
use super::concept::Matcher;
use super::filter::{is_within, prices};
use super::hits::{Hit, Hits, Level, Part};
use super::select::Selection;
use crate::language::token::words;
use crate::language::uses::Names;

pub(crate) const MAX_WORDS: usize = 24;
const MAX_EVIDENCE_WORDS: usize = 8;
/// What a word gives a product in each way.
const AS_KIND: f32 = 1.0;
const IN_TEXT: f32 = 0.8;
const IN_COMPOUND: f32 = 0.5;
const AS_QUALITY: f32 = 0.6;
/// The ways do not simply add up, since a second word says more than a second way.
const MOST_FOR_A_WORD: f32 = 1.4;
/// Of the best score. Under it, a product only shares a word with the need.
const NEAR_BEST: f32 = 0.8;
const MIN_PART: usize = 4;

/// A word or a known pair of words, with the keys under which `uses.txt` has it or its parts.
struct Clue {
    words: Vec<String>,
    keys: Vec<String>,
}

fn clues(purpose: &[String], matcher: &Matcher) -> Vec<Clue> {
    let language = matcher.language;
    let pairs = purpose.windows(2).map(|pair| Clue { words: Vec::new(), keys: vec![language.key(pair)] });
    let singles = purpose.iter().unique().map(|word| {
        let mut keys = vec![language.stem(word)];
        if language.compounds.is_some() && !language.uses.knows(&keys[0]) {
            let cuts = (MIN_PART..=word.len().saturating_sub(MIN_PART)).filter_map(|at| word.split_at_checked(at));
            let (firsts, lasts): (Vec<_>, Vec<_>) = cuts.map(|(a, b)| (language.stem(a), language.stem(b))).unzip();
            let first = firsts.into_iter().rfind(|key| language.uses.knows(key));
            keys = first.into_iter().chain(lasts.into_iter().find(|key| language.uses.knows(key))).collect();
        }
        Clue { words: Vec::from_iter((!language.lexicon.knows(word)).then(|| word.clone())), keys }
    });
    pairs.filter(|pair| language.uses.knows(&pair.keys[0])).chain(singles).collect()
}

/// The products that are of one of these kinds.
pub(super) fn of_kind(names: &Names, matcher: &Matcher) -> Hits {
    let of_name = |name: &Vec<String>| {
        let mut concepts = matcher.concepts(name);
        if matcher.language.is_head_first {
            concepts.reverse();
        }
        let is_exact = concepts.iter().all(|concept| concept.edits == 0 && !concept.is_loose);
        let mut selection = Some(Selection::of_noun(concepts, matcher)).filter(|it| is_exact && it.is_met())?;
        selection.hits.0.retain(|hit| hit.part == Part::Head || hit.level == Level::Kind);
        Some(selection.hits)
    };
    names.iter().filter_map(of_name).fold(Hits::default(), Hits::or)
}

/// The products whose texts have all of a phrase, and those that deny it.
fn telling(phrase: &[String], matcher: &Matcher) -> (Hits, Hits) {
    let (language, concepts) = (matcher.language, matcher.concepts(phrase));
    let concepts = concepts.into_iter().filter(|it| it.words.iter().any(|word| !language.stop_words.contains(word)));
    let is_negated = phrase.len() > 1 && language.negators.contains(&phrase[0]);
    let found = concepts.skip(is_negated.into()).map(|it| match it.edits > 0 || it.is_loose {
        true => Default::default(),
        false if is_negated => (it.denied, it.hits),
        false => (it.hits, it.denied),
    });
    found.reduce(|all, next| (all.0.and(&next.0, Level::min), Hits::default())).unwrap_or_default()
}

fn quality_names<'a>(clue: &'a Clue, matcher: &Matcher<'a>) -> impl Iterator<Item = &'a Vec<String>> {
    let qualities = &matcher.language.uses.qualities;
    clue.keys.iter().flat_map(|key| qualities.get(key)).flatten()
}

/// By document. A denial counts against a product.
fn scores(purpose: &[String], with_kinds: bool, matcher: &Matcher) -> BTreeMap<u32, f32> {
    let (mut totals, all) = (BTreeMap::new(), matcher.vocabulary().products() as f32);
    for clue in clues(purpose, matcher) {
        let listed = clue.keys.iter().flat_map(|key| matcher.language.uses.goods.get(key)).filter(|_| with_kinds);
        let kinds = listed.map(|names| of_kind(names, matcher)).fold(Hits::default(), Hits::or);
        let (told, denied) = telling(&clue.words, matcher);
        let qualities = quality_names(&clue, matcher).map(|name| telling(name, matcher));
        let (having, lacking) = qualities.fold(Default::default(), |(a, b): (Hits, Hits), (has, lacks)| {
            (a.or(has.at_least(Level::Mention)), b.or(lacks))
        });
        let in_text = |hit: &Hit| (hit.document, if hit.level == Level::Hint { IN_COMPOUND } else { IN_TEXT });
        let gains = (kinds.0.iter().map(|hit| (hit.document, AS_KIND)))
            .chain(told.0.iter().map(in_text))
            .chain(having.0.iter().map(|hit| (hit.document, AS_QUALITY)))
            .chain(denied.or(lacking).0.iter().map(|hit| (hit.document, -AS_QUALITY)).collect_vec());
        let gains = gains.into_grouping_map().sum();
        let weight = (1.0 + all / gains.len().max(1) as f32).ln();
        for (document, gain) in gains {
            *totals.entry(document).or_default() += weight * gain.min(MOST_FOR_A_WORD);
        }
    }
    totals
}

fn as_hits(scores: BTreeMap<u32, f32>) -> Hits {
    let hit = |(document, score)| Hit { document, score, level: Level::Kind, part: Part::Head };
    Hits(scores.into_iter().filter(|(_, score)| *score > 0.0).map(hit).collect())
}

/// How well each product's own texts speak for the purpose.
pub(super) fn qualities(purpose: &[String], matcher: &Matcher) -> Hits {
    as_hits(scores(purpose, false, matcher))
}

/// The products that serve the need's purpose best. Those within its budget go before better ones outside it.
pub(crate) fn suited(need: &Need, matcher: &Matcher, scene: &Scene) -> Hits {
    let product = |hit: &Hit| &*matcher.snapshot.entry(hit.document).product;
    let mut hits = as_hits(scores(&need.purpose, true, matcher));
    hits.0.retain(|hit| need.kinds.is_empty() || need.kinds.contains(product(hit).category()));
    let fits = |hit: &&Hit| prices(product(hit), need, scene).any(|price| is_within(price, need));
    let best = |hits: &mut dyn Iterator<Item = &Hit>| hits.map(|hit| hit.score).reduce(f32::max);
    let top = best(&mut hits.0.iter()).unwrap_or_default();
    let top = best(&mut hits.0.iter().filter(fits)).filter(|score| 2.0 * score >= top).unwrap_or(top);
    hits.0.retain(|hit| hit.score >= NEAR_BEST * top);
    hits
}

/// The words of a product's description and attributes that speak for the purpose.
pub(crate) fn evidence(product: &Product, purpose: &[String], matcher: &Matcher) -> Vec<String> {
    let (clues, listing) = (clues(purpose, matcher), product.listing());
    let texts = listing.attributes.iter().flat_map(|(name, value)| [name, value]).chain([&listing.description]);
    let present = texts.flat_map(|text| words(text)).collect_vec();
    let Some(document) = matcher.snapshot.document(product.id()) else { return Vec::new() };
    let phrases = clues.iter().map(|clue| &clue.words).chain(clues.iter().flat_map(|it| quality_names(it, matcher)));
    let told = phrases.filter(|phrase| telling(phrase, matcher).0.get(document).is_some()).flatten();
    let told = told.filter(|word| !matcher.language.stop_words.contains(*word));
    let found = told.flat_map(|word| matcher.spellings(word)).filter(|word| present.contains(word));
    found.unique().take(MAX_EVIDENCE_WORDS).collect()
}
