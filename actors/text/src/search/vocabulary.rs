//! The catalogue's own words, arranged to find forms, compounds, typos and option values without a dictionary.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Bound;
use std::sync::Arc;

use faden_bdi::belief::product::Product;
use faden_bdi::listing::Listing;
use faden_bdi::need::split_unit;
use itertools::Itertools;
use rust_decimal::Decimal;

use super::document::{MEASURE_MARK, measure_word, names};
use super::memo::Memo;
use super::{Document, Field};
use crate::language::token::words;
use crate::language::{Language, Languages, Thesaurus};

/// An option's name and one of its values.
type NamedValue = (Arc<str>, Arc<str>);

/// Bounds the work for a short part that very many words contain.
const MAX_SCANNED_STEMS: usize = 500;
const ANY_FIRST_PART: &str = "kompakt";
const MAX_ENDING: usize = 3;
const MAX_MEASURES: usize = 300;
/// So much of a text tells its language, if the model is this sure.
const TELLING_BYTES: usize = 100;
const MIN_PROBABILITY: f32 = 0.8;

/// In how many places of each field a word stands.
pub(super) type Counts = [u32; Field::ALL.len()];
type Stems = BTreeMap<Arc<str>, Vec<Arc<str>>>;

#[derive(Clone)]
pub struct Vocabulary {
    pub(super) memo: Memo,
    languages: Arc<Languages>,
    /// The position of the catalogue's language among them.
    language: usize,
    /// The language that a setting gives, or else how many products are in each.
    given_language: Option<usize>,
    products_by_language: Vec<u32>,
    merchant_synonyms: Arc<Vec<Thesaurus>>,
    products: u32,
    long_titles: u32,
    words: HashMap<Arc<str>, Counts>,
    by_stem: Stems,
    by_reversed_stem: Stems,
    measures: BTreeSet<(Arc<str>, Decimal)>,
    /// Hashes of the words that follow each other in a title.
    title_pairs: HashMap<u64, u32>,
    /// Each axis and value, with the number of products that have it.
    options: HashMap<(Arc<str>, Arc<str>), u32>,
    /// By the stems of a value, and of each word in it.
    options_by_key: HashMap<String, BTreeSet<NamedValue>>,
}

impl Vocabulary {
    pub fn new(languages: Arc<Languages>, given_language: Option<usize>, synonyms: &[Vec<String>]) -> Self {
        Self {
            merchant_synonyms: thesauri(synonyms, &languages),
            memo: Memo::default(),
            products_by_language: vec![0; languages.all().len()],
            languages,
            language: given_language.unwrap_or_default(),
            given_language,
            products: 0,
            long_titles: 0,
            words: HashMap::new(),
            by_stem: Stems::new(),
            by_reversed_stem: Stems::new(),
            measures: BTreeSet::new(),
            title_pairs: HashMap::new(),
            options: HashMap::new(),
            options_by_key: HashMap::new(),
        }
    }

    pub fn set_synonyms(&mut self, synonyms: &[Vec<String>]) {
        (self.merchant_synonyms, self.memo) = (thesauri(synonyms, &self.languages), Memo::default());
    }

    pub fn learn(&mut self, product: &Product, document: &Document) {
        self.count(product, document, 1);
    }

    pub fn forget(&mut self, product: &Product, document: &Document) {
        self.count(product, document, -1);
    }

    fn count(&mut self, product: &Product, document: &Document, by: i32) {
        self.products = self.products.saturating_add_signed(by);
        if !document.words(Field::Subtitle).is_empty() {
            self.long_titles = self.long_titles.saturating_add_signed(by);
        }
        if let Some(language) = self.given_language.or_else(|| language_of(product.listing(), &self.languages)) {
            self.products_by_language[language] = self.products_by_language[language].saturating_add_signed(by);
        }
        for field in Field::ALL {
            document.words(field).iter().for_each(|word| self.count_word(word, field, by));
        }
        for (first, second) in names(product).flat_map(|title| words(title).into_iter().tuple_windows()) {
            counters(&mut self.title_pairs, pair_hash(&first, &second), by);
        }
        let options: BTreeSet<_> = product.variants().iter().flat_map(|variant| variant.options().iter()).collect();
        for (axis, value) in options {
            let option = (Arc::from(axis.as_str()), Arc::from(value.as_str()));
            if counters(&mut self.options, option.clone(), by) {
                self.file_option(option, by > 0);
            }
        }
    }

    fn count_word(&mut self, word: &str, field: Field, by: i32) {
        if !self.words.contains_key(word) {
            let word = Arc::<str>::from(word);
            self.words.insert(word.clone(), Counts::default());
            self.file_word(&word, true);
        }
        let Some(counts) = self.words.get_mut(word) else { return };
        counts[field as usize] = counts[field as usize].saturating_add_signed(by);
        if *counts == Counts::default()
            && let Some((word, _)) = self.words.remove_entry(word)
        {
            self.file_word(&word, false);
        }
    }

    fn file_word(&mut self, word: &Arc<str>, is_known: bool) {
        if let Some((figure, unit)) = word.strip_prefix(MEASURE_MARK).map(split_unit) {
            let key = (Arc::from(unit), figure.parse().unwrap_or_default());
            let _ = if is_known { self.measures.insert(key) } else { self.measures.remove(&key) };
            return;
        }
        let stem = self.language().stem(word);
        let reversed: String = stem.chars().rev().collect();
        for (stems, key) in [(&mut self.by_stem, stem), (&mut self.by_reversed_stem, reversed)] {
            let forms = stems.entry(key.as_str().into()).or_default();
            forms.retain(|form| form != word);
            forms.extend(is_known.then(|| word.clone()));
            forms.sort_unstable();
            if forms.is_empty() {
                stems.remove(key.as_str());
            }
        }
    }

    fn file_option(&mut self, (axis, value): (Arc<str>, Arc<str>), is_known: bool) {
        let whole = (self.language().key(&words(&value)), value.clone());
        let parts = value.split(|c: char| !c.is_alphanumeric());
        let parts = parts.filter(|part| part.chars().all(char::is_alphabetic) && part.len() < value.len());
        let parts = parts.filter(|part| part.len() > 3 || part.chars().all(char::is_uppercase));
        let mut keys: Vec<_> = parts.map(|part| (self.language().key(&words(part)), Arc::from(part))).collect();
        let figure = words(&value).into_iter().next().filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        keys.extend(figure.map(|figure| (figure, value.clone())));
        keys.extend(self.lettered_keys(&value));
        // Another value may share a part, and a part that no value has any more matches no variant.
        keys.retain(|(key, _)| is_known && !key.is_empty());
        for (key, value) in keys.into_iter().chain([whole]) {
            let options = self.options_by_key.entry(key).or_default();
            let _ =
                if is_known { options.insert((axis.clone(), value)) } else { options.remove(&(axis.clone(), value)) };
        }
    }

    /// `W34/L32` is also `34x32`, and each of its halves is a value.
    fn lettered_keys(&self, value: &Arc<str>) -> Vec<(String, Arc<str>)> {
        let halves = value.split(['/', ' ', '-']).filter(|half| !half.is_empty());
        let Some((first, second)) = halves.collect_tuple() else { return Vec::new() };
        let figure = |half: &str| {
            let figure = half.strip_prefix(char::is_alphabetic)?;
            figure.parse::<u16>().ok()
        };
        let Some((a, b)) = figure(first).zip(figure(second)) else { return Vec::new() };
        let key = |half: &str| (self.language().key(&words(half)), Arc::from(half));
        vec![(format!("{a}x{b}"), value.clone()), key(first), key(second)]
    }

    /// Ends a batch of changes. The catalogue's language is that of most products.
    pub fn settle(&mut self) {
        let counts = self.products_by_language.iter().enumerate().filter(|(_, count)| **count > 0);
        let likeliest = counts.rev().max_by_key(|(_, count)| **count).map_or(self.language, |(index, _)| index);
        if std::mem::replace(&mut self.language, likeliest) == likeliest {
            return;
        }
        (self.by_stem, self.by_reversed_stem, self.options_by_key) = Default::default();
        self.words.clone().keys().for_each(|word| self.file_word(word, true));
        self.options.clone().into_keys().for_each(|option| self.file_option(option, true));
    }

    pub fn languages(&self) -> &Languages {
        &self.languages
    }

    pub fn language(&self) -> &Language {
        &self.languages.all()[self.language]
    }

    pub(super) fn merchant_synonyms(&self) -> &Thesaurus {
        &self.merchant_synonyms[self.language]
    }

    pub(super) fn products(&self) -> u32 {
        self.products
    }

    /// As on a marketplace. Such titles hold all of a language's words, so that one of them names nothing.
    pub fn has_long_titles(&self) -> bool {
        3 * self.long_titles > self.products
    }

    pub(super) fn counts(&self, word: &str) -> Counts {
        self.words.get(word).copied().unwrap_or_default()
    }

    /// Whether some form of the word stands in one of these fields.
    pub fn has(&self, word: &str, fields: &[Field]) -> bool {
        let stands = |form: &Arc<str>| fields.iter().any(|field| self.counts(form)[*field as usize] > 0);
        self.forms(&self.language().stem(word)).iter().any(stands)
    }

    pub(super) fn forms(&self, stem: &str) -> &[Arc<str>] {
        self.by_stem.get(stem).map_or(&[], Vec::as_slice)
    }

    /// The words whose stem starts with this one and has at least `extra` letters more.
    pub(super) fn starting_with(&self, stem: &str, extra: usize) -> impl Iterator<Item = &Arc<str>> {
        extensions(&self.by_stem, stem, extra).flat_map(|(_, forms)| forms)
    }

    /// The compounds whose last part has this stem, and that are a kind of it.
    pub(super) fn ending_in(&self, stem: &str, extra: usize) -> Vec<&Arc<str>> {
        let opaque = self.language().compounds.as_ref().map(|compounds| &compounds.opaque);
        // A stemmer cuts more off a long word: "Scheren" keeps the "er" that "Gartenscheren" loses.
        let within = self.language().stem(&format!("{ANY_FIRST_PART}{stem}"));
        let shortened =
            within.strip_prefix(ANY_FIRST_PART).filter(|tail| !tail.is_empty() && *tail != stem && stem.len() > 3);
        let mut found = Vec::new();
        for tail in [stem].into_iter().chain(shortened) {
            let hides_part = |key: &str| {
                let whole: String = key.chars().rev().collect();
                let mut tails = (0..whole.len() - tail.len()).filter_map(|start| whole.get(start..));
                opaque.is_some_and(|opaque| tails.any(|tail| opaque.contains(tail)))
            };
            let reversed: String = tail.chars().rev().collect();
            let keys = extensions(&self.by_reversed_stem, &reversed, extra).filter(|(key, _)| !hides_part(key));
            let is_end =
                |form: &&Arc<str>| form.rfind(stem).is_some_and(|at| form.len() - at <= stem.len() + MAX_ENDING);
            found.extend(keys.flat_map(|(_, forms)| forms).filter(|form| tail == stem || is_end(form)));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The stem that is most likely meant by a misspelt word, and how many edits away it is.
    pub(super) fn correct(&self, word: &str) -> Option<(&Arc<str>, usize)> {
        let limit = match word.len() {
            0..=2 => return None,
            3..=4 => return self.with_other_doubling(word),
            5..=8 => 1,
            _ => 2,
        };
        let (stem, letters) = (self.language().stem(word), letter_set(word));
        let is_close = |other: &str| {
            other.len().abs_diff(word.len()) <= limit + 2
                && (letter_set(other) ^ letters).count_ones() as usize <= 2 * limit + 1
        };
        let same_start = self.by_stem.range::<str, _>((Bound::Included(word.get(..1)?), Bound::Unbounded));
        let candidates = same_start
            .take_while(|(key, _)| key.get(..1) == word.get(..1))
            .flat_map(|(key, forms)| forms.iter().filter(|form| is_close(form)).map(move |form| (key, form)));
        let scored = candidates.filter_map(|(key, form)| {
            let by_stem = if stem.len() > 5 { strsim::osa_distance(key, &stem) } else { usize::MAX };
            let edits = strsim::osa_distance(form, word).min(by_stem);
            let counts = self.counts(form);
            let names: u32 = counts[..Field::Description as usize].iter().sum();
            // A description holds so many words that a short one is likelier another word than a typo.
            let is_likely = edits <= limit && (names > 0 || (word.len() > 6 && edits == 1));
            is_likely.then_some((edits, std::cmp::Reverse(names), key))
        });
        scored.min().map(|(edits, _, key)| (key, edits))
    }

    /// A short word is another word after any edit, unless that only doubles a letter or undoes so: "pul", "rugg".
    fn with_other_doubling(&self, word: &str) -> Option<(&Arc<str>, usize)> {
        let edit = |at: usize| {
            let (start, rest) = word.split_at_checked(at)?;
            let letter = rest.get(..1)?;
            Some(if start.ends_with(letter) {
                format!("{start}{}", &rest[1..])
            } else {
                format!("{start}{letter}{rest}")
            })
        };
        let meant = (1..word.len()).filter_map(edit).find(|meant| self.has(meant, &[Field::Head]))?;
        Some((self.by_stem.get_key_value(self.language().stem(&meant).as_str())?.0, 1))
    }

    /// The index words of the figures in this unit that lie in this range.
    pub(super) fn measures(&self, unit: &str, from: Decimal, to: Decimal) -> impl Iterator<Item = String> {
        let range = (Arc::from(unit), from)..=(Arc::from(unit), to.max(from));
        self.measures.range(range).take(MAX_MEASURES).map(|(unit, amount)| measure_word(*amount, unit))
    }

    pub fn is_title_pair(&self, first: &str, second: &str) -> bool {
        self.title_pairs.contains_key(&pair_hash(first, second))
    }

    /// The axes and values that these words can stand for.
    pub fn options(&self, words: &[impl AsRef<str>]) -> impl Iterator<Item = (&str, &str)> {
        let found = self.options_by_key.get(&self.language().key(words));
        found.into_iter().flatten().map(|(axis, value)| (&**axis, &**value))
    }
}

fn thesauri(synonyms: &[Vec<String>], languages: &Languages) -> Arc<Vec<Thesaurus>> {
    let thesaurus = |language: &Language| {
        let mut thesaurus = Thesaurus::new();
        for group in synonyms {
            let phrases: Vec<_> = group.iter().map(|text| words(text)).filter(|words| !words.is_empty()).collect();
            language.relate(&mut thesaurus, phrases.iter().cloned(), &phrases);
        }
        thesaurus
    };
    Arc::new(languages.all().iter().map(thesaurus).collect())
}

/// The shop's word, or else a guess. Filler text is in no language, and then the names decide.
pub fn language_of(listing: &Listing, languages: &Languages) -> Option<usize> {
    let guess = |texts: &[&str]| {
        let openings = texts.iter().flat_map(|text| words(&text[..text.floor_char_boundary(TELLING_BYTES)]));
        let words = openings.filter(|word| word.starts_with(char::is_alphabetic)).collect_vec();
        let (language, probability) = languages.identify(&words.iter().map(String::as_str).collect_vec());
        languages.position(language.filter(|_| probability >= MIN_PROBABILITY)?.code())
    };
    let given = listing.language.as_ref().and_then(|code| languages.position(code));
    given.or_else(|| guess(&[&listing.description])).or_else(|| guess(&[listing.category.as_str(), &listing.title]))
}

/// Counts up or down, and tells whether the key has just come or gone.
fn counters<K: Hash + Eq + Clone>(counts: &mut HashMap<K, u32>, key: K, by: i32) -> bool {
    let before = counts.get(&key).copied().unwrap_or_default();
    match before.saturating_add_signed(by) {
        0 => counts.remove(&key).is_some(),
        after => counts.insert(key, after).is_none(),
    }
}

fn extensions<'a>(
    stems: &'a Stems,
    start: &str,
    extra: usize,
) -> impl Iterator<Item = (&'a Arc<str>, &'a Vec<Arc<str>>)> {
    let following = stems.range::<str, _>((Bound::Excluded(start), Bound::Unbounded));
    let extended = following.take_while(move |(key, _)| key.starts_with(start)).take(MAX_SCANNED_STEMS);
    extended.filter(move |(key, _)| key.len() >= start.len() + extra)
}

fn pair_hash(first: &str, second: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (first, second).hash(&mut hasher);
    hasher.finish()
}

fn letter_set(word: &str) -> u32 {
    word.bytes().fold(0, |set, byte| set | 1 << (byte % 32))
}
