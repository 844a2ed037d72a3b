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
const AS_KIND: f32 = 1.2;
/// As one word of a phrase that is listed for its kind.
const AS_PART: f32 = 0.5;
const IN_TEXT: f32 = 0.8;
/// In a name, or as the start of a longer word.
const IN_PASSING: f32 = 0.4;
const AS_QUALITY: f32 = 0.6;
/// The ways do not simply add up, since a second word says more than a second way.
const MOST_FOR_A_WORD: f32 = 1.8;
/// Of the best score. Under it, a product only shares a word with the need.
const NEAR_BEST: f32 = 0.85;
/// What is left of the score of a product whose kind no word speaks for.
const OTHER_KIND: f32 = 0.6;
/// Marks a word that the shopper denies.
pub(crate) const NOT: char = '-';
/// A word that `uses.txt` lists for many goods, as "kitchen", weighs less by this power of their number.
const GENERALITY: f32 = 0.2;
const COMMON: f32 = 0.35;
const MIN_PART: usize = 4;

/// A word or a known pair of words, with the keys under which `uses.txt` has it or its parts.
struct Clue {
    words: Vec<String>,
    keys: Vec<String>,
    is_denied: bool,
    /// A word of any talk with a shop, which only tips the balance.
    is_common: bool,
}

/// In a search, a product's sum over the clues.
#[derive(Clone, Copy, Default)]
struct Score {
    sum: f32,
    /// How many clues speak for it, and how many of them for its kind.
    clues: usize,
    kind_clues: usize,
}

fn clues(purpose: &[String], matcher: &Matcher) -> Vec<Clue> {
    let language = matcher.language;
    let plain = purpose.iter().map(|word| word.trim_start_matches(NOT)).collect_vec();
    let pairs = plain.windows(2).map(|pair| language.key(pair)).filter(|key| language.uses.knows(key));
    let singles = purpose.iter().zip(&plain).unique().map(|(given, word)| {
        let mut keys = vec![language.stem(word)];
        if language.compounds.is_some() && !language.uses.knows(&keys[0]) {
            let cuts = (MIN_PART..=word.len().saturating_sub(MIN_PART)).filter_map(|at| word.split_at_checked(at));
            let (firsts, lasts): (Vec<_>, Vec<_>) = cuts.unzip();
            let known = |part: &str| {
                Some(language.stem(part)).filter(|key| language.uses.knows(key) && !language.is_chat(part))
            };
            keys =
                firsts.into_iter().rev().find_map(known).into_iter().chain(lasts.into_iter().find_map(known)).collect();
        }
        Clue {
            words: vec![(*word).to_owned()],
            keys,
            is_denied: given.starts_with(NOT),
            is_common: language.is_chat(word),
        }
    });
    pairs
        .map(|key| Clue { words: Vec::new(), keys: vec![key], is_denied: false, is_common: false })
        .chain(singles)
        .collect()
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
fn scores(purpose: &[String], matcher: &Matcher) -> BTreeMap<u32, Score> {
    let (mut totals, all) = (BTreeMap::<u32, Score>::new(), matcher.vocabulary().products() as f32);
    for clue in clues(purpose, matcher) {
        let listed = clue.keys.iter().flat_map(|key| matcher.language.uses.goods.get(key));
        let kinds = listed.map(|names| of_kind(names, matcher)).fold(Hits::default(), Hits::or);
        let hinted = clue.keys.iter().flat_map(|key| matcher.language.uses.goods.with_part(key));
        let mut hinted = hinted.map(|names| of_kind(names, matcher)).fold(Hits::default(), Hits::or);
        hinted.0.retain(|hit| kinds.get(hit.document).is_none());
        let (mut told, mut denied) = telling(&clue.words, matcher);
        if clue.is_denied {
            (told, denied) = (denied, Hits::default());
        }
        let qualities = quality_names(&clue, matcher).map(|name| telling(name, matcher));
        let (having, lacking) = qualities.fold(Default::default(), |(a, b): (Hits, Hits), (has, lacks)| {
            (a.or(has.at_least(Level::Mention)), b.or(lacks))
        });
        let in_text = |hit: &Hit| {
            (hit.document, if matches!(hit.level, Level::Mention | Level::Kind) { IN_TEXT } else { IN_PASSING })
        };
        let gains = (kinds.0.iter().map(|hit| (hit.document, AS_KIND)))
            .chain(hinted.0.iter().map(|hit| (hit.document, AS_PART)))
            .chain(told.0.iter().map(in_text))
            .chain(having.0.iter().map(|hit| (hit.document, AS_QUALITY)))
            .chain(denied.or(lacking).0.iter().map(|hit| (hit.document, -AS_QUALITY)).collect_vec());
        let gains = gains.into_grouping_map().sum();
        let listings: usize = clue.keys.iter().map(|key| matcher.language.uses.goods.get(key).len()).sum();
        let weight = (1.0 + all / gains.len().max(1) as f32).ln() / (listings.max(2) as f32).powf(GENERALITY);
        for (document, gain) in gains {
            let score = totals.entry(document).or_default();
            score.sum += weight * gain.min(MOST_FOR_A_WORD) * if clue.is_common { COMMON } else { 1.0 };
            score.clues += usize::from(gain > 0.0 && !clue.is_common);
            score.kind_clues += usize::from(kinds.get(document).is_some() && !clue.is_common);
        }
    }
    totals.retain(|_, score| score.clues > 0 || score.sum < 0.0);
    totals
}

fn as_hits(scores: impl Iterator<Item = (u32, f32)>) -> Hits {
    let hit = |(document, score)| Hit { document, score, level: Level::Kind, part: Part::Head };
    Hits(scores.filter(|(_, score)| *score > 0.0).map(hit).collect())
}

/// How well each product speaks for the purpose. It is negative where its texts deny what is wanted.
pub(super) fn fitness(purpose: &[String], matcher: &Matcher) -> impl Fn(u32) -> f32 {
    let scores = scores(purpose, matcher);
    move |document| scores.get(&document).map_or(0.0, |score| score.sum)
}

/// How firmly the words lead to the best of the products.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Support {
    None,
    /// One word of its text.
    Word,
    /// One word for its kind, or several of its text.
    Kind,
    /// Several words, one of them for its kind.
    Firm,
}

/// The products that serve the need's purpose best. Those within its budget go before better ones outside it.
pub(crate) fn suited(need: &Need, matcher: &Matcher, scene: &Scene) -> (Hits, Support) {
    let (product, scores) =
        (|hit: &Hit| &*matcher.snapshot.entry(hit.document).product, scores(&need.purpose, matcher));
    let mut hits =
        as_hits(scores.iter().map(|(at, it)| (*at, it.sum * if it.kind_clues > 0 { 1.0 } else { OTHER_KIND })));
    hits.0.retain(|hit| need.kinds.is_empty() || need.kinds.contains(product(hit).category()));
    let fits = |hit: &&Hit| prices(product(hit), need, scene).any(|price| is_within(price, need));
    let better = |a: &&Hit, b: &&Hit| a.score.total_cmp(&b.score);
    let Some(best) = hits.0.iter().max_by(better).copied() else { return (hits, Support::None) };
    let affordable = hits.0.iter().filter(fits).max_by(better).filter(|hit| 2.0 * hit.score >= best.score).copied();
    let top = affordable.unwrap_or(best);
    let support = match scores[&top.document] {
        _ if affordable.is_none() => Support::Word,
        Score { clues: 2.., kind_clues: 1.., .. } => Support::Firm,
        Score { clues: 2.., .. } | Score { kind_clues: 1.., .. } => Support::Kind,
        _ => Support::Word,
    };
    hits.0.retain(|hit| hit.score >= NEAR_BEST * top.score);
    (hits, support)
}

/// The words of a product's description and attributes that speak for the purpose.
pub(crate) fn evidence(product: &Product, purpose: &[String], matcher: &Matcher) -> Vec<String> {
    let (clues, listing) = (clues(purpose, matcher), product.listing());
    let texts = listing.attributes.iter().flat_map(|(name, value)| [name, value]).chain([&listing.description]);
    let present = texts.flat_map(|text| words(text)).collect_vec();
    let Some(document) = matcher.snapshot.document(product.id()) else { return Vec::new() };
    let phrases = clues
        .iter()
        .filter(|clue| !clue.is_denied && !clue.is_common)
        .map(|clue| &clue.words)
        .chain(clues.iter().flat_map(|it| quality_names(it, matcher)));
    let told = phrases.filter(|phrase| telling(phrase, matcher).0.get(document).is_some()).flatten();
    let told = told.filter(|word| !matcher.language.stop_words.contains(*word));
    let found = told.flat_map(|word| matcher.spellings(word)).filter(|word| present.contains(word));
    found.unique().take(MAX_EVIDENCE_WORDS).collect()
}
