//! From a shopper's word to the documents that match it, scored by BM25F.
//!
//! A word matches through its forms, the compounds that contain it, its own parts, its synonyms and its
//! translations. Only a word that matches in none of these ways is taken for a typo.

use std::sync::Arc;

use faden_bdi::need::{measure, split_unit};
use rust_decimal::Decimal;

use super::hits::{Hit, Hits, Level};
use super::{Field, Snapshot, Vocabulary};
use crate::language::Language;
use crate::language::token::words;

const K1: f32 = 1.6;
/// In the order of `Field::ALL`.
const FIELD_WEIGHTS: [f32; Field::ALL.len()] = [3.0, 3.0, 1.5, 1.0, 1.0, 0.5, 1.0];
const OTHER_FORM: f32 = 0.8;
const LAST_PART: f32 = 0.7;
const FIRST_PART: f32 = 0.4;
const SYNONYM: f32 = 0.8;
const TYPO: f32 = 0.7;
const MAX_COMPOUNDS: usize = 24;
const MAX_PHRASE_WORDS: usize = 3;
const MIN_PART: usize = 3;

/// One word, or a few that belong together, with all that matches it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Concept {
    /// The words as they were given.
    pub words: Vec<String>,
    pub hits: Hits,
    /// The documents whose texts deny it.
    pub denied: Hits,
    /// The edits by which it was corrected.
    pub edits: usize,
    /// Only the last part of the compound matches.
    pub is_loose: bool,
}

/// Looks up words for a shopper who writes in `language`.
#[derive(Clone, Copy)]
pub(crate) struct Matcher<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub language: &'a Language,
}

struct Term<'a> {
    word: &'a str,
    weight: f32,
    is_first_part: bool,
}

impl<'a> Matcher<'a> {
    pub(crate) fn vocabulary(&self) -> &'a Vocabulary {
        self.snapshot.vocabulary()
    }

    /// The concepts in a run of words. Neighbours that are a known phrase or compound make one.
    pub(crate) fn concepts(&self, given: &[String]) -> Vec<Concept> {
        let folded: Vec<_> = given.iter().map(|word| fold(word)).collect();
        let (mut concepts, mut at) = (Vec::new(), 0);
        while at < given.len() {
            let lengths = (2..=MAX_PHRASE_WORDS.min(given.len() - at)).rev();
            let joined = lengths.into_iter().find_map(|length| Some((length, self.phrase(&folded[at..at + length])?)));
            let (length, mut concept) = joined.unwrap_or_else(|| (1, self.word(&folded[at])));
            concept.words = given[at..at + length].to_vec();
            let (denied, hits) = concept.hits.0.iter().partition(|hit| hit.level == Level::Denied);
            (concept.denied, concept.hits) = (Hits(denied), Hits(hits));
            concepts.push(concept);
            at += length;
        }
        concepts
    }

    fn phrase(&self, phrase: &[String]) -> Option<Concept> {
        let joined = phrase.concat();
        let is_known = phrase.iter().all(|word| word.len() > 1) && !self.forms(&joined).is_empty();
        let mut hits = self.equivalents(phrase);
        if is_known {
            hits = hits.or(self.direct(&joined)).or(self.equivalents(&[joined]));
        }
        (!hits.is_empty()).then(|| Concept { hits: hits.or(self.all_of(phrase)), ..Concept::default() })
    }

    fn word(&self, word: &str) -> Concept {
        if let Some(hits) = self.figure(word) {
            return Concept { hits, ..Concept::default() };
        }
        let hits = self.direct(word).or(self.equivalents(&[word]));
        if hits.top_level() > Some(Level::Hint) || !word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Concept { hits, ..Concept::default() };
        }
        if let Some((stem, edits)) = self.vocabulary().correct(word)
            && let Some(meant) = self.vocabulary().forms(stem).first()
        {
            return Concept { hits: self.direct(meant).scaled(TYPO).or(hits), edits, ..Concept::default() };
        }
        match self.last_part(word).filter(|_| hits.is_empty()) {
            Some(hits) => Concept { hits, is_loose: true, ..Concept::default() },
            None => Concept { hits, ..Concept::default() },
        }
    }

    /// `22l`, `<300g` or `>400lm`.
    fn figure(&self, word: &str) -> Option<Hits> {
        let (figure, unit) = split_unit(word.trim_start_matches(['<', '>', '~']));
        let (amount, unit) = measure(figure, unit).filter(|_| !unit.is_empty())?;
        let (from, to) = match word.as_bytes()[0] {
            b'<' => (Decimal::ZERO, amount),
            b'>' => (amount, Decimal::MAX),
            b'~' => (amount - amount / Decimal::from(5), amount.saturating_add(amount / Decimal::from(5))),
            _ => (amount, amount),
        };
        let found: Vec<_> = self.vocabulary().measures(unit, from, to).collect();
        let terms = found.iter().map(|word| Term { word, weight: 1.0, is_first_part: false });
        Some(self.score(terms).or(self.simple(word)))
    }

    /// The word as the catalogue has it: whole, or in its two parts.
    fn direct(&self, word: &str) -> Hits {
        self.simple(word).or(self.parts(word))
    }

    fn forms(&self, word: &str) -> &'a [Arc<str>] {
        self.vocabulary().forms(&self.vocabulary().language().stem(word))
    }

    /// The word's forms, and the compounds that it ends or starts.
    fn terms(&self, word: &str) -> Vec<Term<'a>> {
        let vocabulary = self.vocabulary();
        let stem = vocabulary.language().stem(word);
        let term = |word: &'a Arc<str>, weight, is_first_part| Term { word, weight, is_first_part };
        let forms = vocabulary.forms(&stem).iter();
        let mut terms: Vec<_> =
            forms.map(|form| term(form, if **form == *word { 1.0 } else { OTHER_FORM }, false)).collect();
        if vocabulary.language().compounds.is_none()
            || stem.len() < MIN_PART
            || !stem.bytes().all(|b| b.is_ascii_alphabetic())
        {
            return terms;
        }
        let extra = if stem.len() == MIN_PART { MIN_PART + 1 } else { MIN_PART };
        let mut compounds: Vec<_> =
            vocabulary.ending_in(&stem, extra).into_iter().map(|word| term(word, LAST_PART, false)).collect();
        compounds.extend(vocabulary.starting_with(&stem, extra).map(|word| term(word, FIRST_PART, true)));
        if compounds.len() > MAX_COMPOUNDS {
            let naming = |term: &Term| vocabulary.counts(term.word)[..Field::Attributes as usize].iter().sum::<u32>();
            compounds.sort_by_cached_key(|term| std::cmp::Reverse(naming(term)));
            compounds.truncate(MAX_COMPOUNDS);
        }
        terms.extend(compounds);
        terms
    }

    fn simple(&self, word: &str) -> Hits {
        self.score(self.terms(word).into_iter())
    }

    /// The ways to cut a compound in two, the longest last part first.
    fn cuts<'w>(&self, word: &'w str) -> impl Iterator<Item = (&'w str, &'w str)> {
        let language = self.vocabulary().language();
        let is_opaque = language.compounds.as_ref().is_some_and(|known| known.opaque.contains(&language.stem(word)));
        // Where words are written apart, only an unknown one can be two that were run together.
        let may_cut = word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && if language.compounds.is_some() { !is_opaque } else { self.forms(word).is_empty() };
        (MIN_PART..=word.len().saturating_sub(MIN_PART)).filter(move |_| may_cut).map(|at| word.split_at(at))
    }

    /// Of the ways to cut the word, the one that names most products most directly.
    fn parts(&self, word: &str) -> Hits {
        let compounds = self.vocabulary().language().compounds.as_ref();
        let linkers = compounds.map_or(&[][..], |compounds| &compounds.linkers);
        let with_synonyms = |part: &str| self.simple(part).or(self.synonyms(&[part], |word| self.simple(word)));
        let readings = self.cuts(word).filter_map(|(first, last)| {
            let head = Some(with_synonyms(last).at_least(Level::Mention)).filter(|head| !head.is_empty())?;
            let unlinked = linkers.iter().filter_map(|linker| first.strip_suffix(linker.as_str()));
            let modifiers = [first].into_iter().chain(unlinked).filter(|modifier| modifier.len() >= MIN_PART);
            let mut both =
                modifiers.map(|modifier| head.and(&with_synonyms(modifier).at_least(Level::Hint), qualified));
            both.find(|both| !both.is_empty())
        });
        let best = readings.max_by_key(|hits| (hits.top_level(), hits.0.len()));
        best.unwrap_or_default().scaled(0.5 * LAST_PART)
    }

    fn last_part(&self, word: &str) -> Option<Hits> {
        let language = self.vocabulary().language();
        let vague = &language.compounds.as_ref()?.vague_heads;
        let heads = self.cuts(word).filter(|(_, last)| last.len() > MIN_PART && !vague.contains(&language.stem(last)));
        heads.map(|(_, last)| self.simple(last).at_least(Level::Name)).find(|hits| !hits.is_empty())
    }

    fn all_of(&self, phrase: &[String]) -> Hits {
        self.each_of(phrase, |word| self.direct(word))
    }

    fn each_of(&self, phrase: &[String], look_up: impl Fn(&str) -> Hits) -> Hits {
        let mut parts = phrase.iter().rev().map(|word| look_up(word));
        let head = parts.next().unwrap_or_default();
        parts.fold(head, |hits, modifier| hits.and(&modifier.at_least(Level::Hint), qualified))
    }

    fn synonyms(&self, phrase: &[impl AsRef<str>], look_up: impl Fn(&str) -> Hits + Copy) -> Hits {
        let vocabulary = self.vocabulary();
        let key = vocabulary.language().key(phrase);
        let thesauri = [vocabulary.merchant_synonyms(), &vocabulary.language().synonyms];
        let others = thesauri.into_iter().filter_map(|thesaurus| thesaurus.get(&key)).flatten();
        others.fold(Hits::default(), |hits, other| hits.or(self.each_of(other, look_up).scaled(SYNONYM)))
    }

    fn equivalents(&self, phrase: &[impl AsRef<str>]) -> Hits {
        let direct = |word: &str| self.direct(word);
        let translated =
            self.translations(phrase).iter().map(|other| self.all_of(other).or(self.synonyms(other, direct)));
        translated.fold(self.synonyms(phrase, direct), Hits::or)
    }

    /// The phrase in the catalogue's language, where the shopper writes another.
    pub(crate) fn translations(&self, phrase: &[impl AsRef<str>]) -> &'a [Vec<String>] {
        let glossary = self.language.glossaries.get(self.vocabulary().language().code());
        glossary.and_then(|glossary| glossary.get(&self.language.key(phrase))).map_or(&[], Vec::as_slice)
    }

    /// The catalogue's words that this one can stand for.
    pub(crate) fn spellings(&self, word: &str) -> Vec<String> {
        let vocabulary = self.vocabulary();
        let synonyms = vocabulary.language().synonyms.get(&vocabulary.language().stem(word)).into_iter().flatten();
        let others = synonyms.chain(self.translations(&[word])).flatten().map(String::as_str);
        [word].into_iter().chain(others).flat_map(|word| self.terms(word)).map(|term| term.word.to_owned()).collect()
    }

    /// BM25F: the weighted frequencies in all fields add up before they saturate.
    fn score<'t>(&self, terms: impl Iterator<Item = Term<'t>>) -> Hits {
        let mut places: Vec<(u32, f32, u8)> = Vec::new();
        for term in terms {
            let counts = self.vocabulary().counts(term.word);
            for field in Field::ALL.into_iter().filter(|field| counts[*field as usize] > 0) {
                let (weight, mark) = (term.weight * FIELD_WEIGHTS[field as usize], mark(field, term.is_first_part));
                let mut note = |document, frequency| places.push((document, weight * frequency, mark));
                self.snapshot.postings(term.word, field, &mut note);
            }
        }
        places.sort_by_key(|(document, ..)| *document);
        let documents = places.chunk_by(|a, b| a.0 == b.0).map(|places| {
            let (frequency, marks) =
                places.iter().fold((0.0, 0), |(sum, marks), place| (sum + place.1, marks | place.2));
            Hit { document: places[0].0, score: frequency * (K1 + 1.0) / (frequency + K1), level: level(marks) }
        });
        let hits = Hits(documents.collect());
        let (all, found) = (self.vocabulary().products() as f32, hits.0.len() as f32);
        hits.scaled((1.0 + (all - found + 0.5) / (found + 0.5)).ln())
    }
}

/// A need may hold words as they were written, and figures with a bound.
fn fold(word: &str) -> String {
    let is_folded = word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_folded { word.to_owned() } else { words(word).concat() }
}

const MIXED: u8 = 1 << 7;

/// One bit for each level, and one for a mixed category.
fn mark(field: Field, is_first_part: bool) -> u8 {
    let level = match (field, is_first_part) {
        (Field::Denied, _) => Level::Denied,
        (Field::Category, false) => Level::Kind,
        (Field::MixedCategory, false) => return MIXED,
        (Field::Category | Field::MixedCategory, true) => Level::CategoryPart,
        (Field::Title | Field::Brand, false) => Level::Name,
        (Field::Title, true) => Level::TitlePart,
        (_, false) => Level::Mention,
        (_, true) => Level::Hint,
    };
    1 << level as u8
}

fn level(marks: u8) -> Level {
    let has = |level: Level| marks & 1 << level as u8 != 0;
    if marks & MIXED != 0 {
        // Under "Pots & Pans", the product's own texts must tell which of the two it is.
        let is_told = has(Level::Kind) || has(Level::Name) || has(Level::Mention);
        return if is_told { Level::Kind } else { Level::CategoryPart };
    }
    let order = [Level::Kind, Level::Name, Level::Denied, Level::CategoryPart, Level::TitlePart, Level::Mention];
    order.into_iter().find(|level| has(*level)).unwrap_or(Level::Hint)
}

/// The level of a compound whose last part matches at `head`: a modifier from the description makes it less sure.
fn qualified(head: Level, modifier: Level) -> Level {
    if modifier > Level::Mention { head } else { head.min(Level::Name) }
}
