//! From a shopper's word to the documents that match it, scored by BM25F.
//!
//! A word matches through its forms, the compounds that contain it, its own parts, its synonyms and its
//! translations. Only a word that matches in none of these ways is taken for a typo.

use std::sync::Arc;

use faden_bdi::need::{measure, split_unit};
use itertools::Itertools;
use rust_decimal::Decimal;

use super::document::MAX_WORD_BYTES;
use super::hits::{Concept, Hit, Hits, Level, Part};
use super::{Field, Snapshot, Vocabulary};
use crate::language::Language;
use crate::language::token::words;
use crate::language::typo::is_slip;

/// Joins words of which one must match.
pub const EITHER: char = '|';

const K1: f32 = 1.6;
/// In the order of `Field::ALL`.
const FIELD_WEIGHTS: [f32; Field::ALL.len()] = [3.0, 3.0, 1.5, 1.0, 2.0, 1.0, 0.5, 1.0, 0.0, 0.0];
const OTHER_FORM: f32 = 0.8;
const LAST_PART: f32 = 0.7;
const FIRST_PART: f32 = 0.4;
const SYNONYM: f32 = 0.8;
const TYPO: f32 = 0.7;
const MAX_COMPOUNDS: usize = 24;
const MAX_PHRASE_WORDS: usize = 3;
const MIN_PART: usize = 3;
/// A shorter part of a compound must be known as a word: else it is likelier the end of another.
const MIN_UNKNOWN_PART: usize = 5;

/// Looks up words for a shopper who writes in `language`.
#[derive(Clone, Copy)]
pub struct Matcher<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub language: &'a Language,
}

struct SearchTerm<'a> {
    word: &'a str,
    weight: f32,
    is_first_part: bool,
}

impl<'a> Matcher<'a> {
    pub fn vocabulary(&self) -> &'a Vocabulary {
        self.snapshot.vocabulary()
    }

    /// The concepts in a run of words. Neighbours that are a known phrase or compound make one.
    pub fn concepts(&self, given: &[String]) -> Vec<Concept> {
        let folded: Vec<_> = given.iter().map(|word| fold(word)).collect();
        let (mut concepts, mut at) = (Vec::new(), 0);
        while at < given.len() {
            let lengths = (2..=MAX_PHRASE_WORDS.min(given.len() - at)).rev();
            let mut found =
                lengths.chain([1]).filter_map(|length| Some((length, self.look_up(&folded[at..][..length])?)));
            let (length, mut concept) = found.next().unwrap_or((1, Concept::default()));
            concept.words = given[at..at + length].to_vec();
            concepts.push(concept);
            at += length;
        }
        concepts
    }

    fn look_up(&self, words: &[String]) -> Option<Concept> {
        let key = format!("{} {}", self.language.code(), words.join(" "));
        self.vocabulary().memo.recall(key, || {
            let concept = if let [word] = words { self.word(word) } else { self.phrase(words)? };
            let (denied, hits) = concept.hits.0.iter().partition(|hit| hit.level == Level::Denied);
            Some(Concept { denied: Hits(denied), hits: Hits(hits), ..concept })
        })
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
        let exact = |hits| Concept { hits, ..Concept::default() };
        if word.contains(EITHER) {
            return exact(word.split(EITHER).map(|word| self.word(word).hits).fold(Hits::default(), Hits::or));
        }
        if let Some(hits) = self.figure(word) {
            return exact(hits);
        }
        let (direct, mut others) = (self.direct(word), self.equivalents(&[word]));
        // A synonym counts by the word that was said, and not by how rare it is itself.
        if let Some((own, other)) = direct.top_score().zip(others.top_score()) {
            others = others.scaled(SYNONYM * own / other);
        }
        let mut hits = direct.or(others);
        if hits.top_level() > Some(Level::Mention) || !word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return exact(hits);
        }
        hits = hits.or(self.relatives(word)).or(self.suited_to(word));
        if hits.0.iter().any(|hit| hit.level != Level::Hint) {
            return exact(hits);
        }
        // "Speakers" are no misspelt sneakers. The examples have slips too, such as "Schue".
        let is_word = self.language.is_common(word) || self.language.is_everyday(word);
        let is_meant = |(stem, _): &(&Arc<str>, usize)| {
            !self.language.is_noun(word) || self.vocabulary().forms(stem).iter().any(|form| is_slip(form, word))
        };
        if let Some((stem, edits)) = (!is_word).then(|| self.vocabulary().correct(word)).flatten().filter(is_meant)
            && let Some(meant) = self.vocabulary().forms(stem).first()
        {
            let meant = self.direct(meant).or(self.synonyms(&[meant], |word| self.direct(word)));
            return Concept { hits: meant.scaled(TYPO).or(hits), edits, ..Concept::default() };
        }
        let part = hits.is_empty().then(|| self.last_part(word).or_else(|| self.first_part(word))).flatten();
        part.map_or(exact(hits), |hits| Concept { hits, is_loose: true, ..Concept::default() })
    }

    /// A relative describes a product and never names it.
    fn relatives(&self, word: &str) -> Hits {
        let language = self.vocabulary().language();
        let family = language.relatives(&language.stem(word));
        let terms = family.iter().flat_map(|stem| self.stem_terms(word, stem)).filter(|term| !term.is_first_part);
        self.score(terms).at_most(Level::Mention).scaled(SYNONYM)
    }

    /// "Ovenproof" is met by "for the oven".
    fn suited_to(&self, word: &str) -> Hits {
        let language = self.vocabulary().language();
        let is_suited =
            |last| language.compounds.as_ref().is_some_and(|it| it.suited_to.contains(&language.stem(last)));
        let firsts = self.cuts(word).filter(|(_, last)| is_suited(last)).flat_map(|(first, _)| self.unlinked(first));
        let found = firsts.map(|first| self.with_synonyms(first)).fold(Hits::default(), Hits::or);
        found.at_most(Level::Mention).scaled(SYNONYM)
    }

    /// `22l`, `20-30l`, `<300g` or `>400lm`.
    fn figure(&self, word: &str) -> Option<Hits> {
        let (figure, unit) = split_unit(word.trim_start_matches(['<', '>', '~']));
        let (low, high) = figure.split_once('-').unwrap_or((figure, figure));
        let ((least, _), (amount, unit)) = measure(low, unit).zip(measure(high, unit)).filter(|_| !unit.is_empty())?;
        let (from, to) = match word.as_bytes()[0] {
            b'<' => (Decimal::ZERO, amount),
            b'>' => (amount, Decimal::MAX),
            b'~' => (amount - amount / Decimal::from(5), amount.saturating_add(amount / Decimal::from(5))),
            _ => (least, amount),
        };
        let found: Vec<_> = self.vocabulary().measures(unit, from, to).collect();
        let terms = found.iter().map(|word| SearchTerm { word, weight: 1.0, is_first_part: false });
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
    fn terms(&self, word: &str) -> Vec<SearchTerm<'a>> {
        self.stem_terms(word, &self.vocabulary().language().stem(word))
    }

    fn stem_terms(&self, word: &str, stem: &str) -> Vec<SearchTerm<'a>> {
        let vocabulary = self.vocabulary();
        let term = |word: &'a Arc<str>, weight, is_first_part| SearchTerm { word, weight, is_first_part };
        let forms = vocabulary.forms(stem).iter();
        let describes =
            |form: &str| vocabulary.language().is_participle(form) && !vocabulary.language().is_participle(word);
        let mut terms: Vec<_> =
            forms.map(|form| term(form, if **form == *word { 1.0 } else { OTHER_FORM }, describes(form))).collect();
        if vocabulary.language().compounds.is_none()
            || stem.len() < MIN_PART
            || !stem.bytes().all(|b| b.is_ascii_alphabetic())
        {
            return terms;
        }
        let extra = if stem.len() == MIN_PART { MIN_PART + 1 } else { MIN_PART };
        let mut compounds: Vec<_> =
            vocabulary.ending_in(stem, extra).into_iter().map(|word| term(word, LAST_PART, false)).collect();
        compounds.extend(vocabulary.starting_with(stem, extra).map(|word| term(word, FIRST_PART, true)));
        // A few letters that are no known word may be any word's end or start, as "uber" is of "Zauber".
        if word.len() < MIN_UNKNOWN_PART
            && terms.is_empty()
            && !vocabulary.language().is_common(word)
            && compounds.len() < 3
        {
            compounds.retain(|term| vocabulary.has(term.word, &[Field::Category, Field::MixedCategory]));
        }
        if compounds.len() > MAX_COMPOUNDS {
            let naming =
                |term: &SearchTerm| vocabulary.counts(term.word)[..Field::Attributes as usize].iter().sum::<u32>();
            compounds.sort_by_cached_key(|term| std::cmp::Reverse(naming(term)));
            compounds.truncate(MAX_COMPOUNDS);
        }
        terms.extend(compounds);
        terms
    }

    fn simple(&self, word: &str) -> Hits {
        self.score(self.terms(word).into_iter())
    }

    /// The ways to cut a compound in two, the longest last part first. Each costs a stemming, so a word that is
    /// too long for the index has none.
    fn cuts<'w>(&self, word: &'w str) -> impl Iterator<Item = (&'w str, &'w str)> {
        let language = self.vocabulary().language();
        let is_opaque = language.compounds.as_ref().is_some_and(|known| known.opaque.contains(&language.stem(word)));
        // Where words are written apart, only an unknown one can be two that were run together.
        let may_cut = word.len() <= MAX_WORD_BYTES
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && if language.compounds.is_some() { !is_opaque } else { self.forms(word).is_empty() };
        (MIN_PART..=word.len().saturating_sub(MIN_PART)).filter(move |_| may_cut).map(|at| word.split_at(at))
    }

    /// A compound's first part with and without the letters that link it to the last.
    fn unlinked<'w>(&self, first: &'w str) -> impl Iterator<Item = &'w str> {
        let linkers = self.vocabulary().language().compounds.iter().flat_map(|compounds| &compounds.linkers);
        let unlinked = linkers.filter_map(|linker| first.strip_suffix(linker.as_str()));
        [first].into_iter().chain(unlinked).filter(|part| self.is_part(part, MIN_PART + 1))
    }

    fn is_part(&self, part: &str, sure_length: usize) -> bool {
        let is_known = || !self.forms(part).is_empty() || self.vocabulary().language().is_common(part);
        part.len() >= sure_length || (part.len() >= MIN_PART && is_known())
    }

    fn with_synonyms(&self, part: &str) -> Hits {
        self.simple(part).or(self.synonyms(&[part], |word| self.simple(word)))
    }

    /// Of the ways to cut the word, the one that names most products most directly. One that ends in a word goes first,
    /// since "Wanders-ocken" would find "Wanderstöcke".
    fn parts(&self, word: &str) -> Hits {
        let readings =
            self.cuts(word).filter(|(_, last)| self.is_part(last, MIN_PART + 1)).filter_map(|(first, last)| {
                let head = Some(self.with_synonyms(last).at_least(Level::Mention)).filter(|head| !head.is_empty())?;
                let modifiers = self.unlinked(first).map(|modifier| self.with_synonyms(modifier).at_least(Level::Hint));
                let both = modifiers.map(|modifier| head.and(&modifier, qualified)).find(|both| !both.is_empty())?;
                Some((self.is_part(last, usize::MAX), both))
            });
        let best = readings.max_by_key(|(is_word, hits)| (*is_word, hits.top_level(), hits.0.len()));
        best.unwrap_or_default().1.scaled(0.5 * LAST_PART)
    }

    fn last_part(&self, word: &str) -> Option<Hits> {
        let language = self.vocabulary().language();
        let vague = &language.compounds.as_ref()?.vague_heads;
        let lasts = || self.cuts(word).map(|(_, last)| last);
        let too_vague =
            lasts().find(|last| vague.contains(&language.stem(last))).map_or(0, |last| last.len() + MIN_PART);
        let heads = lasts().filter(|last| last.len() > MIN_PART.max(too_vague) && self.is_part(last, MIN_UNKNOWN_PART));
        heads.map(|last| self.with_synonyms(last).at_least(Level::Name)).find(|hits| !hits.is_empty())
    }

    /// "Induction hob" hints at what is made for induction, and names nothing.
    fn first_part(&self, word: &str) -> Option<Hits> {
        self.vocabulary().language().compounds.as_ref()?;
        let firsts = self.cuts(word).map(|(first, _)| first).filter(|first| first.len() >= MIN_UNKNOWN_PART);
        let first = firsts.filter(|first| !self.forms(first).is_empty()).last()?;
        Some(self.simple(first).at_most(Level::Hint))
    }

    fn all_of(&self, phrase: &[String]) -> Hits {
        self.each_of(phrase, |word| self.direct(word))
    }

    fn each_of(&self, phrase: &[String], look_up: impl Fn(&str) -> Hits) -> Hits {
        let language = self.vocabulary().language();
        let words = phrase.iter().filter(|word| phrase.len() < 3 || !language.stop_words.contains(*word));
        let mut parts = words.map(|word| look_up(word)).collect_vec();
        if !language.is_head_first {
            parts.reverse();
        }
        let mut parts = parts.into_iter();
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

    /// The phrase in the catalogue's language. A word that the catalogue lacks may be borrowed from any other.
    pub fn translations(&self, phrase: &[impl AsRef<str>]) -> &'a [Vec<String>] {
        let (vocabulary, target) = (self.vocabulary(), self.vocabulary().language().code());
        let from = |language: &'a Language| language.glossaries.get(target)?.get(&language.key(phrase));
        let is_foreign =
            || phrase.iter().all(|word| word.as_ref().len() > MIN_PART && self.forms(word.as_ref()).is_empty());
        let borrowed = || vocabulary.languages().all().iter().find_map(from).filter(|_| is_foreign());
        from(self.language).or_else(borrowed).map_or(&[], Vec::as_slice)
    }

    /// The catalogue's words that this one can stand for.
    pub fn spellings(&self, word: &str) -> Vec<String> {
        let language = self.vocabulary().language();
        let stem = language.stem(word);
        let synonyms = language.synonyms.get(&stem).into_iter().flatten();
        let others = synonyms.chain(self.translations(&[word])).flatten().map(String::as_str);
        let terms = [word].into_iter().chain(others).flat_map(|word| self.terms(word));
        let family = language.relatives(&stem).into_iter().flat_map(|stem| self.stem_terms(word, &stem));
        terms.chain(family).map(|term| term.word.to_owned()).collect()
    }

    /// BM25F: the weighted frequencies in all fields add up before they saturate.
    fn score<'t>(&self, terms: impl Iterator<Item = SearchTerm<'t>>) -> Hits {
        let mut places: Vec<(u32, f32, u16)> = Vec::new();
        for term in terms {
            let counts = self.vocabulary().counts(term.word);
            // A brand's name is no compound.
            let counts_in = |field: &Field| *field != Field::Brand || term.weight > LAST_PART;
            for field in Field::ALL.into_iter().filter(|field| counts[*field as usize] > 0).filter(counts_in) {
                let (weight, mark) = (term.weight * FIELD_WEIGHTS[field as usize], mark(field, term.is_first_part));
                let mut note = |document, frequency| places.push((document, weight * frequency, mark));
                self.snapshot.postings(term.word, field, &mut note);
            }
        }
        places.sort_by_key(|(document, ..)| *document);
        let documents = places.chunk_by(|a, b| a.0 == b.0).map(|places| {
            let (frequency, marks) =
                places.iter().fold((0.0, 0), |(sum, marks), place| (sum + place.1, marks | place.2));
            let score = frequency * (K1 + 1.0) / (frequency + K1);
            Hit { document: places[0].0, score, level: level(marks), part: part(marks) }
        });
        let hits = Hits(documents.collect());
        let (all, found) = (self.vocabulary().products() as f32, hits.0.len() as f32);
        hits.scaled((1.0 + (all - found + 0.5) / (found + 0.5)).ln())
    }
}

/// A need may hold words as they were written, and figures with a bound.
fn fold(word: &str) -> String {
    let is_folded = word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase() && byte != b'\'');
    if is_folded {
        word.to_owned()
    } else {
        word.split(EITHER).map(|word| words(word).concat()).join(&EITHER.to_string())
    }
}

const MIXED: u16 = 1 << 7;
const ATTRIBUTE: u16 = 1 << 8;
const HEAD: u16 = 1 << 9;

/// One bit for each level and part, and one for a mixed category.
fn mark(field: Field, is_first_part: bool) -> u16 {
    let level = match (field, is_first_part) {
        (Field::Subject | Field::Head, true) => return 0,
        (Field::Subject, false) => return ATTRIBUTE,
        (Field::Head, false) => return HEAD,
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

fn part(marks: u16) -> Part {
    let parts = [(HEAD, Part::Head), (ATTRIBUTE, Part::Attribute)];
    parts.into_iter().find(|(mark, _)| marks & mark != 0).map_or(Part::Object, |(_, part)| part)
}

fn level(marks: u16) -> Level {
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
