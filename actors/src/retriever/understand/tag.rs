//! Gives each token its part: a cue from the language, or a word, option value or code from the catalogue.

use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::need::{Budget, COLOR, SIZE};

use crate::language::cue::{Cue, Cues};
use crate::language::lexicon::Meaning;
use crate::language::token::{Shape, Token, tokenize};
use crate::retriever::find::Field;
use crate::retriever::find::concept::Matcher;

const MAX_TOKENS: usize = 160;
const MAX_VALUE_WORDS: usize = 4;
const MIN_CORRECTED_LETTERS: usize = 6;
const MAX_CORRECTIONS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Sort {
    /// All that it says is in its cues.
    Function,
    Word,
    /// In digits or spelt out. `text` holds the digits.
    Number {
        is_spelt: bool,
    },
    /// A number with its unit, or numbers that belong together.
    Measure,
    Ordinal(usize),
    Code(ProductId, Option<Sku>),
    Budget(Budget),
    Comma,
    Stop,
    QuestionMark,
}

#[derive(Clone, Debug)]
pub(super) struct Tag<'a> {
    pub sort: Sort,
    /// A word as it was written, or a figure in its one spelling.
    pub text: String,
    pub folded: String,
    pub cues: Cues,
    pub meaning: Option<&'a Meaning>,
    /// The axes and values that it can stand for.
    pub values: Vec<(String, String)>,
}

impl Tag<'_> {
    pub(super) fn new(sort: Sort, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { sort, folded: text.clone(), text, cues: Cues::default(), meaning: None, values: Vec::new() }
    }

    pub(super) fn has(&self, cue: Cue) -> bool {
        self.cues.has(cue)
    }

    pub(super) fn is_pause(&self) -> bool {
        matches!(self.sort, Sort::Comma | Sort::Stop | Sort::QuestionMark)
    }
}

struct Tagger<'a, 't> {
    text: &'t str,
    matcher: Matcher<'a>,
    beliefs: &'t ShopBeliefs,
    tags: Vec<Tag<'a>>,
    corrections: usize,
}

/// The tags, and whether they cover the whole text.
pub(super) fn tag<'a>(text: &str, matcher: Matcher<'a>, beliefs: &ShopBeliefs) -> (Vec<Tag<'a>>, bool) {
    let tokens = tokenize(text);
    let mut tagger = Tagger { text, matcher, beliefs, tags: Vec::new(), corrections: 0 };
    let mut at = 0;
    while at < tokens.len().min(MAX_TOKENS) {
        let (length, tag) = tagger.next(&tokens[at..]);
        tagger.tags.extend(tag);
        at += length;
    }
    (tagger.tags, at >= tokens.len())
}

/// What a SKU, product number or GTIN stands for.
pub(crate) fn code_in(text: &str, beliefs: &ShopBeliefs) -> Option<(ProductId, Option<Sku>)> {
    let (product, sku) = beliefs.resolve(text).or_else(|| beliefs.resolve(&text.to_uppercase()))?;
    Some((product.id().clone(), sku.cloned()))
}

impl<'a> Tagger<'a, '_> {
    fn next(&mut self, tokens: &[Token]) -> (usize, Option<Tag<'a>>) {
        let token = &tokens[0];
        let sort = match token.shape {
            Shape::Stop if token.text == "." && self.follows(Cue::Abbreviation) => return (1, None),
            Shape::Comma if self.follows(Cue::Size) || self.follows(Cue::Max) || self.follows(Cue::Quantity) => {
                if self.text[token.span.clone()] == *":" {
                    return (1, None);
                }
                Sort::Comma
            }
            Shape::Comma => Sort::Comma,
            Shape::Stop => Sort::Stop,
            Shape::QuestionMark => Sort::QuestionMark,
            _ => {
                let found = self.code(tokens).or_else(|| self.figure(tokens));
                let (length, tag) = found.unwrap_or_else(|| self.phrase(tokens));
                return (length, Some(tag));
            }
        };
        (1, Some(Tag::new(sort, "")))
    }

    fn follows(&self, cue: Cue) -> bool {
        self.tags.last().is_some_and(|tag| tag.has(cue))
    }

    fn meaning(&self, token: Option<&Token>) -> Option<&'a Meaning> {
        self.matcher.language.lexicon.word(&token?.text)
    }

    fn code(&self, tokens: &[Token]) -> Option<(usize, Tag<'a>)> {
        let start = tokens[0].span.start;
        let chunk = self.text[start..].split_whitespace().next()?.trim_end_matches(|c: char| !c.is_alphanumeric());
        let digits = chunk.bytes().filter(u8::is_ascii_digit).count();
        // A plain word or a short number is a code only where the shopper says so.
        let is_code_like = if digits == chunk.len() { digits >= 5 } else { digits > 0 || chunk.contains(['-', '_']) };
        if tokens[0].is_glued || !(is_code_like || (self.follows(Cue::Position) && chunk.len() > 2)) {
            return None;
        }
        let (product, sku) = code_in(chunk, self.beliefs)?;
        let length = tokens.iter().take_while(|token| token.span.start < start + chunk.len()).count();
        Some((length.max(1), Tag::new(Sort::Code(product, sku), chunk)))
    }

    fn figure(&self, tokens: &[Token]) -> Option<(usize, Tag<'a>)> {
        let (token, next) = (&tokens[0], tokens.get(1));
        let spelt = self.meaning(Some(token)).filter(|meaning| !meaning.cues.has(Cue::Indefinite));
        let digits = if token.is_numeric() { token.text.clone() } else { spelt?.number?.to_string() };
        let after = self.meaning(next);
        let touches = next.is_some_and(|next| next.span.start == token.span.end);
        let has = |cue| after.is_some_and(|meaning| meaning.cues.has(cue));
        if let Some(unit) = after.and_then(|meaning| meaning.unit.as_ref())
            && (token.is_numeric() || after.is_some_and(|meaning| meaning.size.is_none()))
        {
            return Some((2, Tag::new(Sort::Measure, format!("{digits}{unit}"))));
        }
        if !token.is_numeric() {
            return None;
        }
        let is_dotted = touches && next.is_some_and(|next| next.text == ".") && self.follows(Cue::Definite);
        if let Ok(place @ 1..=9) = digits.parse()
            && (is_dotted || (touches && has(Cue::OrdinalSuffix)))
        {
            return Some((2, Tag::new(Sort::Ordinal(place), digits)));
        }
        if touches && next.is_some_and(|next| next.text == "xl") {
            let size = format!("{digits}XL");
            return Some((2, Tag { values: vec![(SIZE.to_owned(), size.clone())], ..Tag::new(Sort::Word, size) }));
        }
        if self.continues_title(token) && !has(Cue::Currency) && !has(Cue::Piece) {
            return Some((1, Tag::new(Sort::Word, digits)));
        }
        let sort = if token.shape == Shape::Figure { Sort::Measure } else { Sort::Number { is_spelt: false } };
        let mut tag = Tag::new(sort, digits);
        if touches && has(Cue::SizeSuffix) {
            tag.cues.insert(Cue::SizeSuffix);
            return Some((2, tag));
        }
        Some((1, tag))
    }

    fn continues_title(&self, token: &Token) -> bool {
        let before = self.tags.last().filter(|tag| tag.sort == Sort::Word);
        before.is_some_and(|tag| self.matcher.vocabulary().is_title_pair(&tag.folded, &token.text))
    }

    /// A word of a product's name is no cue, whatever else it can mean.
    fn is_in_title(&self, tokens: &[Token]) -> bool {
        let (token, language) = (&tokens[0], self.matcher.language);
        let next = tokens.get(1).filter(|next| next.shape == Shape::Word && !language.stop_words.contains(&next.text));
        let starts_title = next.is_some_and(|next| self.matcher.vocabulary().is_title_pair(&token.text, &next.text));
        !language.stop_words.contains(&token.text) && (starts_title || self.continues_title(token))
    }

    fn phrase(&mut self, tokens: &[Token]) -> (usize, Tag<'a>) {
        let known = self.matcher.language.lexicon.phrase(tokens);
        if known.is_none_or(|(length, _)| length == 1) && self.is_in_title(tokens) {
            return (1, self.word(&tokens[..1]));
        }
        let reach = tokens.iter().take(MAX_VALUE_WORDS).take_while(|token| token.is_text()).count();
        let mut lengths = (known.map_or(1, |(length, _)| length + 1)..=reach).rev();
        let value = lengths
            .find_map(|length| Some((length, self.values(&tokens[..length]))).filter(|(_, values)| !values.is_empty()));
        if let Some((length, values)) = value {
            return (length, Tag { values, ..self.word(&tokens[..length]) });
        }
        match known.or_else(|| self.corrected(&tokens[0]).map(|meaning| (1, meaning))) {
            Some((length, meaning)) => (length, self.known(&tokens[..length], meaning)),
            None => (1, self.word(&tokens[..1])),
        }
    }

    fn word(&self, tokens: &[Token]) -> Tag<'a> {
        let written = &self.text[tokens[0].span.start..tokens[tokens.len() - 1].span.end];
        let folded = tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ");
        Tag { folded, ..Tag::new(Sort::Word, written) }
    }

    fn values(&self, tokens: &[Token]) -> Vec<(String, String)> {
        let (vocabulary, words) =
            (self.matcher.vocabulary(), tokens.iter().map(|token| &token.text).collect::<Vec<_>>());
        let translated = self.matcher.translations(&words).iter().flat_map(|phrase| vocabulary.options(phrase));
        let found = vocabulary.options(&words).chain(translated);
        found.take(8).map(|(axis, value)| (axis.to_owned(), value.to_owned())).collect()
    }

    fn known(&self, tokens: &[Token], meaning: &'a Meaning) -> Tag<'a> {
        let mut tag = Tag { cues: meaning.cues, meaning: Some(meaning), ..self.word(tokens) };
        if meaning.size.is_some() || tag.has(Cue::Shade) {
            tag.values = self.values(tokens);
            let translated = self.matcher.translations(&[&tag.folded]).first().map(|phrase| phrase.join(" "));
            tag.values.push(match &meaning.size {
                Some(size) => (SIZE.to_owned(), size.clone()),
                None => (COLOR.to_owned(), translated.unwrap_or_else(|| self.plain_form(&tag))),
            });
        } else if let Some(place) = meaning.ordinal {
            tag.sort = Sort::Ordinal(place);
        } else if let Some(number) = meaning.number {
            (tag.sort, tag.text) = (Sort::Number { is_spelt: true }, number.to_string());
        } else if self.is_merchandise(&tag, meaning) {
            (tag.cues, tag.meaning) = (Cues::default(), None);
        } else if meaning.unit.is_none() || tag.cues != Cues::default() {
            tag.sort = Sort::Function;
        }
        tag
    }

    /// A colour word without its ending.
    fn plain_form(&self, tag: &Tag) -> String {
        let (lexicon, lower) = (&self.matcher.language.lexicon, tag.text.to_lowercase());
        let is_shade = |cut: &usize| {
            tag.folded
                .get(..tag.folded.len().saturating_sub(*cut))
                .and_then(|start| lexicon.word(start))
                .is_some_and(|meaning| meaning.cues.has(Cue::Shade))
        };
        let cut = (1..=2).rev().find(is_shade).unwrap_or(0);
        lower.get(..lower.len().saturating_sub(cut)).unwrap_or(&lower).to_owned()
    }

    /// A shop may sell baskets, sets or cards: there, such a noun is the goods unless it reads "into the basket".
    fn is_merchandise(&self, tag: &Tag, meaning: &Meaning) -> bool {
        let is_noun = meaning.service.is_some() || tag.cues.any(&[Cue::Cart, Cue::Generic, Cue::Piece, Cue::Set]);
        let is_goal = self.tags.iter().rev().take(2).any(|before| before.cues.any(&[Cue::In, Cue::To, Cue::From]));
        let counts = self.tags.last().is_some_and(|before| matches!(before.sort, Sort::Number { .. }));
        if !is_noun || is_goal || (counts && tag.has(Cue::Piece)) || tag.folded.contains(' ') {
            return false;
        }
        let translated = self.matcher.translations(&[&tag.folded]).iter().flatten();
        [&tag.folded]
            .into_iter()
            .chain(translated)
            .any(|word| self.matcher.vocabulary().has(word, &[Field::Category, Field::MixedCategory]))
    }

    /// The cue word that an unknown word misspells. A guessed verb never changes a cart.
    fn corrected(&mut self, token: &Token) -> Option<&'a Meaning> {
        let (word, lexicon) = (&token.text, &self.matcher.language.lexicon);
        let is_known =
            || self.matcher.vocabulary().has(word, &Field::ALL) || !self.matcher.translations(&[word]).is_empty();
        if word.len() < MIN_CORRECTED_LETTERS || self.corrections == MAX_CORRECTIONS || is_known() {
            return None;
        }
        self.corrections += 1;
        let meaning = lexicon.word(lexicon.near(word)?)?;
        let is_risky = meaning.cues.any(&[Cue::Take, Cue::Put, Cue::Clear, Cue::GiveUp, Cue::Forget, Cue::Yes]);
        let is_product =
            || self.matcher.concepts(std::slice::from_ref(word)).iter().any(|concept| !concept.hits.is_empty());
        (!is_risky && !is_product()).then_some(meaning)
    }
}
