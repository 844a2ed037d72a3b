//! Quotes from a product's own text.

use std::cmp::Reverse;

use faden_bdi::need::measure;
use faden_bdi::offer::Offer;
use itertools::Itertools;

use crate::language::Language;
use crate::language::token::{Token, tokenize};

const MAX_CHARS: usize = 320;
const MAX_PHRASE_WORDS: usize = 9;
const MAX_PASSAGES: usize = 40;

/// The start of the description, and the attributes as far as there is room.
pub(super) fn outline(offer: &Offer, language: &Language) -> String {
    bounded(passages(offer, language))
}

/// The sentences of the description, then the attributes.
pub fn passages(offer: &Offer, language: &Language) -> impl Iterator<Item = String> {
    let translated = offer.listing.translations.get(language.code()).map(|texts| texts.description.as_str());
    let description = translated.filter(|text| !text.is_empty()).unwrap_or(&offer.listing.description);
    sentences(description).chain(attributes(offer))
}

/// How many of these words, and of figures in these units, a passage holds.
fn matches(passage: &str, words: &[String], language: &Language) -> usize {
    let base = |unit| measure("1", unit).map(|(_, base)| base);
    let is_unit = |token: &Token| {
        let unit = language.lexicon.word(&token.text).and_then(|meaning| meaning.unit.as_deref());
        unit.is_some_and(|unit| words.iter().any(|word| base(word) == base(unit)))
    };
    tokenize(passage).iter().filter(|token| words.contains(&token.text) || is_unit(token)).count()
}

/// The sentences and attributes that hold one of these words, or a figure in one of these units.
pub(super) fn about(words: &[String], offer: &Offer, language: &Language) -> String {
    let listing = &offer.listing;
    let all = attributes(offer).chain(sentences(&listing.description)).chain(sentences(&listing.brand));
    let found = bounded(all.filter(|passage| matches(passage, words, language) > 0));
    if found.is_empty() { outline(offer, language) } else { found }
}

/// A few words of the product's own: the phrase that holds most of `words` or, without any, the first.
pub(super) fn phrase(words: &[String], offer: &Offer, language: &Language) -> Option<String> {
    let original = sentences(&offer.listing.description).filter(|_| !words.is_empty());
    let phrases = passages(offer, language).chain(original).take(MAX_PASSAGES).flat_map(|it| phrases(&it));
    let count = |phrase: &String| matches(phrase, words, language);
    let best = phrases.min_by_key(|phrase| Reverse(count(phrase))).filter(|it| words.is_empty() || count(it) > 0)?;
    let all = best.split(' ').collect_vec();
    // A cut after the word keeps a "not" that comes before it.
    let end =
        all.iter().position(|word| matches(word, words, language) > 0).map_or(0, |at| at + 2).max(MAX_PHRASE_WORDS);
    let start = end.min(all.len()).saturating_sub(MAX_PHRASE_WORDS);
    let marks = [(start > 0).then_some("…"), (end < all.len()).then_some("…")];
    Some(marks[0].into_iter().chain(all[start..end.min(all.len())].iter().copied()).chain(marks[1]).join(" "))
}

/// A sentence, or the parts between its commas if it is long. A single word stays with the next.
fn phrases(sentence: &str) -> Vec<String> {
    let sentence = sentence.trim_end_matches(['.', '!']);
    let is_short = |text: &str| text.split(' ').count() <= MAX_PHRASE_WORDS;
    let join = |a: String, b: String| {
        let both = format!("{a}, {b}");
        if !a.contains(' ') || is_short(&both) { Ok(both) } else { Err((a, b)) }
    };
    sentence.split(", ").map(str::to_owned).coalesce(join).filter(|phrase| !phrase.is_empty()).collect()
}

fn attributes(offer: &Offer) -> impl Iterator<Item = String> {
    offer.listing.attributes.iter().map(|(name, value)| {
        let mut letters = name.chars();
        let name: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        format!("{name}: {value}")
    })
}

fn sentences(text: &str) -> impl Iterator<Item = String> {
    let pieces = text.lines().flat_map(|line| line.split_inclusive(". "));
    pieces.map(str::trim).filter(|piece| !piece.is_empty()).map(str::to_owned)
}

/// Whole passages up to the limit. Only a first one that is too long by itself is cut.
pub(super) fn bounded(passages: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for passage in passages {
        if text.chars().count() + passage.chars().count() > MAX_CHARS {
            if text.is_empty() {
                let start: String = passage.chars().take(MAX_CHARS).collect();
                text = format!("{} …", start.rsplit_once(' ').map_or(start.as_str(), |(whole_words, _)| whole_words));
            }
            break;
        }
        text.push_str(&passage);
        text.push_str(if passage.ends_with(['.', '!', '?']) { " " } else { ". " });
    }
    text.trim_end().to_owned()
}
