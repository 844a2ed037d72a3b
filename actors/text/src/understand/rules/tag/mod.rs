//! Gives each token its part: a cue from the language, or a word, option value or code from the catalogue.

mod dimension;
mod spell;

use std::ops::Range;

use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::need::{Budget, COLOR, SIZE};

use self::dimension::dimensions;
use self::spell::respell;
use super::kind::LIKELY;
use crate::language::cue::{Cue, Cues};
use crate::language::lexicon::Meaning;
use crate::language::token::{Shape, Token};
use crate::search::Field;
use crate::search::code::{self, Coded};
use crate::search::concept::Matcher;
use crate::search::hits::Level;

#[rustfmt::skip]
const VERBS: [Cue; 10] =
    [Cue::Take, Cue::Put, Cue::Remove, Cue::Clear, Cue::Keep, Cue::Double, Cue::Lower, Cue::Approve, Cue::Human, Cue::Bargain];
/// Looking for a part of a code reads every variant.
const MAX_CODE_SCANS: usize = 2;
const MAX_VALUE_WORDS: usize = 4;
/// In "Model 2 pieces", so small a number counts the pieces.
const MAX_TRAILING_COUNT: u32 = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Sort {
    /// All that it says is in its cues.
    #[default]
    Function,
    Word,
    /// In digits or spelt out. `text` holds the digits.
    Number {
        is_spelt: bool,
    },
    /// A number with its unit, or numbers that belong together.
    Measure,
    Ordinal(usize),
    Code(Coded),
    Budget(Budget),
    Comma,
    Stop,
    QuestionMark,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tag<'a> {
    /// In bytes of the message.
    pub span: Range<usize>,
    pub sort: Sort,
    /// A word as it was written, or a figure in its one spelling.
    pub text: String,
    pub folded: String,
    pub cues: Cues,
    pub meaning: Option<&'a Meaning>,
    /// The axes and values that it can stand for.
    pub values: Vec<(String, String)>,
    /// Neither the language nor the catalogue knows it.
    pub is_strange: bool,
    /// The probability that it is goods, and that it is a name.
    pub goods: f32,
    pub name: f32,
}

impl Tag<'_> {
    pub(super) fn new(sort: Sort, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { sort, folded: text.clone(), text, ..Self::default() }
    }

    pub(super) fn has(&self, cue: Cue) -> bool {
        self.cues.has(cue)
    }

    pub(super) fn is_pause(&self) -> bool {
        matches!(self.sort, Sort::Comma | Sort::Stop | Sort::QuestionMark)
    }
}

/// For some bytes of the message, the probability that they are goods and that they are a name.
type Scores<'t> = &'t dyn Fn(&Range<usize>) -> (f32, f32);

struct Tagger<'a, 't> {
    scores: Scores<'t>,
    text: &'t str,
    matcher: Matcher<'a>,
    beliefs: &'t ShopBeliefs,
    tags: Vec<Tag<'a>>,
    /// The word before this token, while the two may be part of a title.
    titled: Option<String>,
    code_scans: usize,
}

pub(super) fn tag<'a>(
    text: &str,
    tokens: &[Token],
    matcher: Matcher<'a>,
    beliefs: &ShopBeliefs,
    scores: Scores,
) -> Vec<Tag<'a>> {
    let plain = respell(tokens, matcher);
    let mut tagger = Tagger { text, matcher, beliefs, scores, tags: Vec::new(), titled: None, code_scans: 0 };
    let mut at = 0;
    while at < plain.len() {
        if let Some(link) = tagger.title_link(&plain[at..]) {
            (tagger.titled, at) = (Some(link), at + 1);
            continue;
        }
        let (length, tag) = tagger.next(&plain[at..]);
        let span = plain[at].span.start..plain[at + length - 1].span.end;
        let (mut goods, name) = scores(&span);
        let head = if matcher.language.is_head_first { &plain[at] } else { &plain[at + length - 1] };
        if length > 1 && matcher.language.is_noun(&head.text) {
            goods = goods.max(LIKELY);
        }
        at += length;
        tagger.titled = tag.as_ref().filter(|tag| tag.sort == Sort::Word).map(|_| plain[at - 1].text.clone());
        tagger.tags.extend(tag.map(|tag| Tag { goods: goods.max(tag.goods), name, span, ..tag }));
    }
    tagger.tags
}

impl<'a> Tagger<'a, '_> {
    fn next(&mut self, tokens: &[Token]) -> (usize, Option<Tag<'a>>) {
        let token = &tokens[0];
        let sort = match token.shape {
            Shape::Stop if token.text == "." && self.follows_abbreviation() => return (1, None),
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
                let found = self
                    .code(tokens)
                    .or_else(|| self.model_name(tokens))
                    .or_else(|| self.unknown_code(tokens))
                    .or_else(|| dimensions(tokens, self.matcher))
                    .or_else(|| self.figure(tokens));
                let (length, tag) = found.unwrap_or_else(|| self.phrase(tokens));
                return (length, Some(tag));
            }
        };
        (1, Some(Tag::new(sort, "")))
    }

    fn follows_abbreviation(&self) -> bool {
        self.tags.last().is_some_and(|tag| tag.has(Cue::Abbreviation) || (tag.is_strange && tag.folded.len() <= 3))
    }

    fn follows(&self, cue: Cue) -> bool {
        self.tags.last().is_some_and(|tag| tag.has(cue))
    }

    fn meaning(&self, token: Option<&Token>) -> Option<&'a Meaning> {
        self.matcher.language.lexicon.word(&token?.text)
    }

    fn code(&mut self, tokens: &[Token]) -> Option<(usize, Tag<'a>)> {
        let start = tokens[0].span.start;
        let chunk = self.text[start..].split_whitespace().next()?.trim_end_matches(|c: char| !c.is_alphanumeric());
        let digits = chunk.bytes().filter(u8::is_ascii_digit).count();
        // A plain word or a short number is a code only where the shopper says so.
        let is_code_like = if digits == chunk.len() { digits >= 5 } else { digits > 0 || chunk.contains(['-', '_']) };
        let is_capitals = |text: &str| !text.contains(char::is_lowercase);
        let stands_out = is_capitals(chunk)
            && digits == 0
            && self.tags.last().is_some_and(|tag| tag.has(Cue::Generic) && !is_capitals(&tag.text));
        if tokens[0].is_glued || !(is_code_like || ((self.follows(Cue::Position) || stands_out) && chunk.len() > 2)) {
            return None;
        }
        let may_scan = code::may_be_loose(chunk) && self.code_scans < MAX_CODE_SCANS && !self.follows(Cue::Max);
        let coded = code::look_up(chunk, self.beliefs).or_else(|| {
            self.code_scans += usize::from(may_scan);
            may_scan.then(|| code::scan(chunk, self.beliefs))?
        })?;
        let length = tokens.iter().take_while(|token| token.span.start < start + chunk.len()).count();
        Some((length.max(1), Tag::new(Sort::Code(coded), chunk)))
    }

    /// Letters and digits that are one word of a title, as `X5`. It may be a size too, as `A4` is.
    fn model_name(&self, tokens: &[Token]) -> Option<(usize, Tag<'a>)> {
        let [letters, digits, ..] = tokens else { return None };
        let is_glued = letters.shape == Shape::Word && digits.is_numeric() && digits.is_glued;
        let name = is_glued.then(|| format!("{}{}", letters.text, digits.text))?;
        let is_titled = self.matcher.vocabulary().has(&name, &[Field::Title]);
        is_titled.then(|| (2, Tag { values: self.values(&tokens[..2]), ..Tag::new(Sort::Word, name) }))
    }

    /// A number that starts like the shop's SKUs and is none. Its letters alone would find other products.
    fn unknown_code(&mut self, tokens: &[Token]) -> Option<(usize, Tag<'a>)> {
        let [letters, digits, ..] = tokens else { return None };
        let is_glued = letters.shape == Shape::Word && digits.is_glued && digits.text.starts_with(char::is_numeric);
        let name = is_glued.then(|| format!("{}{}", letters.text, digits.text)).filter(|it| code::may_be_loose(it))?;
        let is_known = self.meaning(Some(letters)).is_some()
            || self.matcher.vocabulary().has(&letters.text, &[Field::Title, Field::Brand, Field::Category]);
        if is_known || self.code_scans >= MAX_CODE_SCANS {
            return None;
        }
        self.code_scans += 1;
        let is_strange = self.matcher.concepts(std::slice::from_ref(&name)).iter().all(|it| it.hits.is_empty());
        let values = self.values(&tokens[..2]);
        let tag = Tag { folded: name, is_strange, goods: 1.0, values, ..self.word(&tokens[..2]) };
        code::is_prefix(&letters.text, self.beliefs).then_some((2, tag))
    }

    fn figure(&self, tokens: &[Token]) -> Option<(usize, Tag<'a>)> {
        let (token, next) = (&tokens[0], tokens.get(1));
        let spelt = self.meaning(Some(token)).filter(|meaning| !meaning.cues.has(Cue::Indefinite));
        let digits = if token.is_numeric() { token.text.clone() } else { spelt?.number?.to_string() };
        let after = self.meaning(next);
        let touches = next.is_some_and(|next| next.span.start == token.span.end);
        let has = |cue| after.is_some_and(|meaning| meaning.cues.has(cue));
        if let Some(unit) = after.and_then(|meaning| meaning.unit.as_ref())
            && (token.is_numeric() || next.is_some_and(|next| next.text.len() > 1))
        {
            return Some((2, Tag::new(Sort::Measure, format!("{digits}{unit}"))));
        }
        let is_pack_size = has(Cue::Piece)
            && self.tags.last().is_some_and(|it| matches!(it.sort, Sort::Number { .. }) || it.has(Cue::Indefinite));
        if !token.is_numeric() && !is_pack_size {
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
        if let Some(value) = (2..=tokens.len().min(3)).rev().find_map(|length| self.coded_value(&tokens[..length])) {
            return Some(value);
        }
        let is_count = has(Cue::Piece) && digits.parse().is_ok_and(|count: u32| count <= MAX_TRAILING_COUNT);
        // A title's own number: "the 5-Minute Garden", "a 6 pack". In "2 packs", it counts all the same.
        let (vocabulary, language) = (self.matcher.vocabulary(), self.matcher.language);
        let is_pair = |next: &Token| {
            [&next.text, &language.stem(&next.text)].iter().any(|it| vocabulary.is_title_pair(&digits, it))
        };
        let is_led = self.continues_title(token)
            || self.tags.last().is_some_and(|it| {
                it.cues.any(&[Cue::Definite, Cue::Indefinite]) || matches!(it.sort, Sort::Number { .. })
            });
        let starts_name = next.is_some_and(|next| next.shape == Shape::Word && is_pair(next))
            && (after.is_none() || (is_led && has(Cue::Piece)));
        if starts_name && after.is_some() {
            return Some((2, Tag::new(Sort::Word, format!("{digits} {}", next?.text))));
        }
        if starts_name || (self.continues_title(token) && !has(Cue::Currency) && !is_count) {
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

    /// An option value of a figure and letters that are no unit: `4-5Y`, `75B`, `6 months`.
    fn coded_value(&self, tokens: &[Token]) -> Option<(usize, Tag<'a>)> {
        let is_count = self.meaning(tokens.get(1)).is_some_and(|it| it.cues.any(&[Cue::Piece, Cue::SizeSuffix]));
        let values = Some(tokens).filter(|it| !is_count && it.iter().all(Token::is_text)).map(|it| self.values(it))?;
        (!values.is_empty()).then(|| (tokens.len(), Tag { values, ..self.word(tokens) }))
    }

    /// Two words that the catalogue writes as one, though one of them is a cue: "back pack".
    fn is_split_word(&self, tokens: &[Token]) -> bool {
        let [first, second, ..] = tokens else { return false };
        let is_part = |token: &Token| token.shape == Shape::Word && token.text.len() > 3;
        let joined = || format!("{}{}", first.text, second.text);
        is_part(first) && is_part(second) && self.matcher.vocabulary().has(&joined(), &[Field::Title, Field::Category])
    }

    fn continues_title(&self, token: &Token) -> bool {
        self.titled.as_ref().is_some_and(|before| self.matcher.vocabulary().is_title_pair(before, &token.text))
    }

    /// A small word inside a title, as the title has it: the "and" of "Salt & Pepper".
    fn title_link(&self, tokens: &[Token]) -> Option<String> {
        let ([token, next, ..], Some(before)) = (tokens, &self.titled) else { return None };
        let vocabulary = self.matcher.vocabulary();
        let is_and = self.meaning(Some(token)).is_some_and(|meaning| meaning.cues.has(Cue::And));
        let spellings: &[&str] = match is_and {
            true => &[&token.text, "&", "+"],
            false if vocabulary.language().stop_words.contains(&token.text) => &[&token.text],
            false => &[],
        };
        let links = |link: &&&str| vocabulary.is_title_pair(before, link) && vocabulary.is_title_pair(link, &next.text);
        spellings.iter().find(links).map(|link| (*link).to_owned())
    }

    /// A word of a product's name is no cue, whatever else it can mean.
    fn is_in_title(&self, tokens: &[Token]) -> bool {
        let (token, language) = (&tokens[0], self.matcher.language);
        let next = tokens.get(1).filter(|next| next.shape == Shape::Word && !language.stop_words.contains(&next.text));
        let starts_title = next.is_some_and(|next| self.matcher.vocabulary().is_title_pair(&token.text, &next.text));
        !language.stop_words.contains(&token.text) && (starts_title || self.continues_title(token))
    }

    /// The length of a name for goods that has a word of the grammar in it: "sac à main", "sans fil", "take away box".
    fn fixed_name(&self, tokens: &[Token]) -> Option<usize> {
        let language = self.matcher.language;
        let words: Vec<_> =
            tokens.iter().take(MAX_VALUE_WORDS).take_while(|it| it.shape == Shape::Word).map(|it| &it.text).collect();
        let is_name = |name: &[&String]| {
            let has_cue =
                name.iter().any(|word| language.lexicon.word(word).is_some_and(|it| it.cues != Cues::default()));
            has_cue && language.is_common_phrase(name)
        };
        (2..=words.len()).rev().find(|length| is_name(&words[..*length]))
    }

    fn phrase(&self, tokens: &[Token]) -> (usize, Tag<'a>) {
        let known = self.matcher.language.lexicon.phrase(tokens);
        if (known.is_some() || self.meaning(tokens.get(1)).is_some()) && self.is_split_word(tokens) {
            return (2, Tag::new(Sort::Word, format!("{}{}", tokens[0].text, tokens[1].text)));
        }
        if let Some(length) = self.fixed_name(tokens).filter(|length| known.is_none_or(|(known, _)| known < *length)) {
            let named = tokens[..length]
                .iter()
                .enumerate()
                .filter(|(at, token)| *at == 0 || !self.matcher.language.stop_words.contains(&token.text));
            let text = named.map(|(_, token)| &self.text[token.span.clone()]).collect::<Vec<_>>().join(" ");
            return (length, Tag { text, values: self.values(&tokens[..length]), ..self.word(&tokens[..length]) });
        }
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
        match known {
            Some((length, meaning)) => (length, self.known(&tokens[..length], meaning, tokens.get(length))),
            None => {
                let concepts = self.matcher.concepts(std::slice::from_ref(&tokens[0].text));
                let is_strange =
                    concepts.iter().all(|it| it.hits.top_level() <= Some(Level::Hint) && it.denied.is_empty());
                (1, Tag { is_strange, ..self.word(&tokens[..1]) })
            }
        }
    }

    fn word(&self, tokens: &[Token]) -> Tag<'a> {
        let written = &self.text[tokens[0].span.start..tokens[tokens.len() - 1].span.end];
        let folded = tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ");
        let written = if tokens.iter().any(|token| token.is_respelt) { &folded } else { written };
        Tag { folded: folded.clone(), ..Tag::new(Sort::Word, written) }
    }

    fn values(&self, tokens: &[Token]) -> Vec<(String, String)> {
        let (vocabulary, words) =
            (self.matcher.vocabulary(), tokens.iter().map(|token| &token.text).collect::<Vec<_>>());
        let synonyms = vocabulary.language().synonyms.get(&vocabulary.language().key(&words)).into_iter().flatten();
        let translated =
            self.matcher.translations(&words).iter().chain(synonyms).flat_map(|phrase| vocabulary.options(phrase));
        let found = vocabulary.options(&words).chain(translated);
        found.take(8).map(|(axis, value)| (axis.to_owned(), value.to_owned())).collect()
    }

    fn known(&self, tokens: &[Token], meaning: &'a Meaning, next: Option<&Token>) -> Tag<'a> {
        let mut tag = Tag { cues: meaning.cues, meaning: Some(meaning), ..self.word(tokens) };
        if let Some(amount) = meaning.size.as_ref().filter(|size| size.starts_with(|c: char| c.is_ascii_digit())) {
            tag = Tag::new(Sort::Measure, amount);
        } else if meaning.size.is_some() || tag.has(Cue::Shade) {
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
        } else if self.is_goods(&tag, tokens, next) || self.is_short_name(&tag, next) {
            (tag.cues, tag.meaning, tag.values) = (tag.cues.among(&[Cue::Piece]), None, self.values(tokens));
        } else if !is_describing(meaning) {
            tag.sort = Sort::Function;
            // "Pack" is a noun after its size or number, and else a verb.
            if tag.has(Cue::Piece) && tag.has(Cue::Put) {
                let is_noun = self.tags.last().is_some_and(|it| matches!(it.sort, Sort::Measure | Sort::Number { .. }));
                tag.cues.remove(if is_noun { Cue::Put } else { Cue::Piece });
            }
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

    /// A title's word between "the" and the phrase's end, whatever else it can mean: "the Plus".
    fn is_short_name(&self, tag: &Tag, next: Option<&Token>) -> bool {
        let ends = next.is_none_or(|next| !next.is_text())
            || self.meaning(next).is_some_and(|it| it.cues.any(&[Cue::Please, Cue::Generic]));
        self.follows(Cue::Definite)
            && ends
            && tag.cues.any(&[Cue::Another, Cue::Filler, Cue::Max, Cue::Min, Cue::Later, Cue::Double, Cue::Set])
            && !self.matcher.language.stop_words.contains(&tag.folded)
            && self.matcher.vocabulary().has(&tag.folded, &[Field::Title])
    }

    /// A word of the grammar may be goods, as "throw", "display" and "basket" are, or a variant, as "clear" is. It is
    /// not before an object, in "into the basket", or in "two bottles of oil".
    fn is_goods(&self, tag: &Tag, tokens: &[Token], next: Option<&Token>) -> bool {
        let (vocabulary, [token]) = (self.matcher.vocabulary(), tokens) else { return false };
        let objects = [Cue::Definite, Cue::Indefinite, Cue::Pronoun, Cue::Cart, Cue::All, Cue::Speaker];
        let has_object =
            next.is_some_and(Token::is_numeric) || self.meaning(next).is_some_and(|it| it.cues.any(&objects));
        let is_counted =
            self.follows(Cue::Currency) || self.tags.last().is_some_and(|it| matches!(it.sort, Sort::Number { .. }));
        let is_goal = self.tags.iter().rev().take(2).any(|before| before.cues.any(&[Cue::In, Cue::To, Cue::From]));
        let leads_on =
            next.is_some_and(|next| next.is_text() && self.meaning(Some(next)).is_none_or(|it| it.cues.any(&objects)));
        let is_kind = vocabulary.has(&token.text, &[Field::Category, Field::MixedCategory]) && token.text.len() > 2;
        let is_tagged = (self.scores)(&token.span).0 >= LIKELY && token.text.len() > 2;
        let is_own = vocabulary.language().code() == self.matcher.language.code();
        match () {
            () if tag.has(Cue::Piece) => (is_kind && !(is_counted && leads_on)) || (is_tagged && !is_counted),
            () if tag.cues.any(&[Cue::Cart, Cue::Generic]) => is_kind && !is_goal,
            () if tag.has(Cue::Max) => {
                is_kind
                    && !is_counted
                    && !has_object
                    && self.meaning(next).is_none_or(|it| !it.cues.any(&[Cue::Currency, Cue::Auxiliary, Cue::Around]))
            }
            () if tag.cues.any(&VERBS) => {
                !has_object && is_own && (is_kind || vocabulary.options(&[&token.text]).next().is_some())
            }
            () if tag.cues.any(&[Cue::With, Cue::Filler]) || tag.cues.any(&objects) => false,
            () => is_tagged || (is_kind && tag.meaning.is_some_and(|meaning| meaning.service.is_some())),
        }
    }
}

/// A unit on its own, or a word such as "big", which a product's text may hold too.
fn is_describing(meaning: &Meaning) -> bool {
    let sizing = meaning.cues.among(&[Cue::Larger, Cue::Smaller]);
    meaning.cues == sizing && meaning.order.is_none() && (meaning.unit.is_some() || sizing != Cues::default())
}
