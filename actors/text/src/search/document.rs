//! A product's texts as the words of each field.

use std::collections::HashSet;

use faden_bdi::belief::product::Product;
use faden_bdi::listing::Listing;
use faden_bdi::need::measure;
use itertools::Itertools;
use rust_decimal::Decimal;
use strum::VariantArray;

use super::hits::Part;
use super::subject;
use crate::language::cue::Cue;
use crate::language::token::{Shape, Token, tokenize};
use crate::language::{Language, Languages};

/// Longer words are codes or noise.
pub(super) const MAX_WORD_BYTES: usize = 48;
const LONG_TITLE_WORDS: usize = 10;
const NAME_WORDS: usize = 7;
const MAX_DESCRIPTION_TOKENS: usize = 2000;
/// Starts the index word for a figure with its unit, so that it cannot be taken for a word of the text.
pub(super) const MEASURE_MARK: char = '=';

#[derive(Debug, Default)]
pub struct Document([Vec<String>; Field::ALL.len()]);

impl Document {
    /// The catalogue's language is not known yet, so the negations and units of every language count.
    pub fn of(product: &Product, languages: &Languages) -> Self {
        let (listing, mut document) = (product.listing(), Self::default());
        let languages = languages.all();
        let (name, rest) = split_title(&listing.title);
        document.read(name, Field::Title, languages);
        document.read(rest, Field::Subtitle, languages);
        document.read(&listing.brand, Field::Brand, languages);
        let translated = listing.translations.values().flat_map(|texts| texts.category.split('>'));
        listing.keywords.iter().for_each(|keyword| document.read(keyword, Field::Title, languages));
        let further = listing.also_in.iter().flat_map(|category| category.levels());
        let further = further.filter(|level| !listing.category.levels().contains(level)).unique().collect_vec();
        let texts = titles(product).chain(listing.category.levels()).chain(translated);
        let texts = texts.chain(further.iter().copied()).chain(listing.keywords.iter().map(String::as_str));
        let parts = texts.flat_map(|text| subject::parts(text, languages)).collect_vec();
        let levels: Vec<_> = listing.category.levels().collect();
        // The narrowest level counts twice.
        for level in levels.iter().chain(levels.last()).chain(&further) {
            let joins = |(_, token, next): (&Token, &Token, &Token)| {
                token.shape == Shape::Comma || (has_cue(token, Cue::And, languages) && !next.is_glued)
            };
            let is_mixed = level.contains('/') || tokenize(level).iter().tuple_windows().any(joins);
            document.read(level, if is_mixed { Field::MixedCategory } else { Field::Category }, languages);
        }
        let mut values: Vec<_> = product.variants().iter().flat_map(|variant| variant.options().values()).collect();
        values.sort_unstable();
        values.dedup();
        values.into_iter().for_each(|value| document.read(value, Field::Attributes, languages));
        for (name, value) in &listing.attributes {
            document.read_attribute(name, value, languages);
        }
        document.read(&listing.description, Field::Description, languages);
        document.read_translations(listing, languages);
        let read: HashSet<_> = document.0[..Field::Denied as usize].iter().flatten().cloned().collect();
        for (word, part) in parts.into_iter().chain(subject::opening(&listing.description, languages)) {
            let field = if part == Part::Head { Field::Head } else { Field::Subject };
            document.0[field as usize].extend((part > Part::Object && read.contains(&word)).then_some(word));
        }
        document
    }

    /// Adds the words that are new, without the stop words.
    fn read_translations(&mut self, listing: &Listing, languages: &[Language]) {
        if listing.translations.is_empty() {
            return;
        }
        let mut foreign = Self::default();
        for texts in listing.translations.values() {
            foreign.read(&texts.title, Field::Title, languages);
            foreign.read(&texts.category, Field::Category, languages);
            foreign.read(&texts.description, Field::Description, languages);
        }
        let is_stop_word = |word: &String| languages.iter().any(|language| language.stop_words.contains(word));
        let known: HashSet<_> = self.0.iter().flatten().cloned().collect();
        for (own, words) in self.0.iter_mut().zip(foreign.0) {
            own.extend(words.into_iter().filter(|word| !is_stop_word(word) && !known.contains(word)));
        }
    }

    pub fn words(&self, field: Field) -> &[String] {
        &self.0[field as usize]
    }

    /// "Waterproof: no" denies its name.
    fn read_attribute(&mut self, name: &str, value: &str, languages: &[Language]) {
        let says = |cue| matches!(tokenize(value).as_slice(), [only] if has_cue(only, cue, languages));
        match (says(Cue::Yes), says(Cue::No)) {
            (true, _) => self.read(name, Field::Attributes, languages),
            (_, true) => self.read(name, Field::Denied, languages),
            _ => self.read(value, Field::Attributes, languages),
        }
    }

    fn read(&mut self, text: &str, field: Field, languages: &[Language]) {
        let mut tokens = tokenize(text);
        tokens.truncate(MAX_DESCRIPTION_TOKENS);
        let may_deny = matches!(field, Field::Title | Field::Subtitle | Field::Attributes | Field::Description);
        let mut is_denying = false;
        for (index, token) in tokens.iter().enumerate() {
            let is_word = token.is_text() && token.text.starts_with(|c: char| c.is_ascii_alphanumeric());
            if !is_word || token.text.len() > MAX_WORD_BYTES {
                is_denying = false;
                continue;
            }
            let next = tokens.get(index + 1);
            let is_stop_word = languages.iter().any(|language| language.stop_words.contains(&token.text));
            let is_free_of = next.is_some_and(|next| free_suffixes(languages).any(|suffix| *suffix == next.text));
            let lacking = free_suffixes(languages).find_map(|suffix| token.text.strip_suffix(suffix.as_str()));
            let lacking = lacking.filter(|word| word.len() > 2);
            // What is "not free of" something has it.
            if let Some(word) = lacking.filter(|_| is_denying) {
                self.0[field as usize].push(word.to_owned());
                is_denying = false;
                continue;
            }
            let is_denied = may_deny && !is_stop_word && !token.is_numeric() && is_denying != is_free_of;
            self.0[if is_denied { Field::Denied } else { field } as usize].push(token.text.clone());
            self.0[Field::Denied as usize].extend(lacking.map(str::to_owned));
            let prefixes = languages.iter().flat_map(|language| &language.negating_prefixes);
            let opposites = prefixes.filter_map(|prefix| token.text.strip_prefix(prefix.as_str()));
            self.0[Field::Denied as usize].extend(opposites.filter(|word| word.len() > 6).map(str::to_owned));
            if let Some(next) = next.filter(|next| next.is_glued && next.is_text() && !is_denying) {
                self.0[field as usize].push(format!("{}{}", token.text.trim_end_matches('\''), next.text));
                // The thread of an M8x20 is M8.
                let first = next.text.split_once('x').filter(|_| next.shape == Shape::Figure);
                self.0[field as usize].extend(first.map(|(first, _)| format!("{}{first}", token.text)));
            }
            let figure = next.and_then(|next| figure_with_unit(token, next, languages));
            self.0[field as usize].extend(figure.map(|(amount, unit)| measure_word(amount, unit)));
            let denies = languages.iter().any(|language| language.negators.contains(&token.text));
            is_denying = denies || (is_denying && is_stop_word);
        }
    }
}

/// A marketplace's title is a name, and then a description.
fn split_title(title: &str) -> (&str, &str) {
    let spaces = || title.match_indices(' ').map(|(at, _)| at);
    let is_pause = |at: &usize| title[..*at].ends_with([',', '-', '–', '|', ':']);
    let end = spaces().take(NAME_WORDS).skip(1).find(is_pause).or_else(|| spaces().nth(NAME_WORDS - 1));
    title.split_at(end.filter(|_| spaces().count() >= LONG_TITLE_WORDS).unwrap_or(title.len()))
}

pub(crate) fn has_long_title(product: &Product) -> bool {
    !split_title(&product.listing().title).1.is_empty()
}

/// What the product is called: its titles, or the start of a long one.
pub(crate) fn names(product: &Product) -> impl Iterator<Item = &str> {
    titles(product).map(|title| split_title(title).0)
}

/// In the catalogue's language, then in the others.
fn titles(product: &Product) -> impl Iterator<Item = &str> {
    let listing = product.listing();
    let translated = listing.translations.values().map(|texts| texts.title.as_str()).filter(|title| !title.is_empty());
    [listing.title.as_str()].into_iter().chain(translated)
}

fn has_cue(token: &Token, cue: Cue, languages: &[Language]) -> bool {
    languages.iter().any(|language| language.lexicon.word(&token.text).is_some_and(|meaning| meaning.cues.has(cue)))
}

fn free_suffixes(languages: &[Language]) -> impl Iterator<Item = &String> {
    languages.iter().flat_map(|language| &language.free_of)
}

/// "2,4 kg" or "two persons", in the base unit.
pub(crate) fn figure_with_unit<'a>(
    first: &Token,
    next: &Token,
    languages: &'a [Language],
) -> Option<(Decimal, &'a str)> {
    languages.iter().find_map(|language| {
        let unit = language.lexicon.word(&next.text)?.unit.as_deref()?;
        match first.shape {
            Shape::Number => measure(&first.text, unit),
            _ => measure(&language.lexicon.word(&first.text)?.number?.to_string(), unit),
        }
    })
}

pub(super) fn measure_word(amount: Decimal, unit: &str) -> String {
    format!("{MEASURE_MARK}{amount}{unit}")
}

/// The first figure in this base unit that the product's texts give.
pub(crate) fn figure_of(product: &Product, unit: &str, languages: &Languages) -> Option<Decimal> {
    let listing = product.listing();
    let mut texts = [&listing.title].into_iter().chain(listing.attributes.values()).chain([&listing.description]);
    texts.find_map(|text| {
        let tokens = tokenize(text);
        let mut figures = tokens.windows(2).filter_map(|pair| figure_with_unit(&pair[0], &pair[1], languages.all()));
        figures.find(|(_, found)| *found == unit).map(|(amount, _)| amount)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Field {
    Title,
    Brand,
    Category,
    /// The category levels that name several kinds, such as "Pots & Pans".
    MixedCategory,
    /// What a long title says after the product's name.
    Subtitle,
    /// Option and attribute values.
    Attributes,
    Description,
    /// What the texts deny: "not waterproof", "without leather".
    Denied,
    /// Once more, the words that may say what the product is, and those that surely do.
    Subject,
    Head,
}

impl Field {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();
}
