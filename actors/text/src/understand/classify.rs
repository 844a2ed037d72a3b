//! What the classifiers make of a message before any rule reads it: its language, its kind, and its words for goods.

use std::ops::Range;

use faden_classifier::goods::{self, Label};
use faden_classifier::kind::{self, Kind, Kinds};

use super::Context;
use crate::language::Language;
use crate::language::cue::Cue;
use crate::language::token::{Shape, Token};
use crate::search::concept::Matcher;
use crate::search::hits::{Hit, Level, Part};
use crate::search::{Field, Vocabulary};

pub(super) const NAMING: [Field; 4] = [Field::Title, Field::Brand, Field::Category, Field::MixedCategory];
/// The probabilities from which something is possible, likely and sure. Under the second, a classifier does not know.
pub(super) const POSSIBLE: f32 = 0.2;
pub(super) const LIKELY: f32 = 0.5;
pub(super) const SURE: f32 = 0.8;
/// A message with no more words than this, besides names and figures, is terse.
const MAX_TERSE_WORDS: usize = 7;
/// Fewer words may be borrowed ones. A message is read in another language from two on, and answered in it from three.
const MIN_READ_WORDS: usize = 2;
const MIN_ANSWERED_WORDS: usize = 3;
/// More words than this around the goods are a sentence, and no search box's text.
const MAX_KEYWORDS: usize = 4;
const SURE_OF_LANGUAGE: f32 = 0.9;

pub(super) enum Written<'a> {
    In { language: &'a Language, is_switch: bool },
    Foreign,
}

pub(super) fn language<'a>(
    text: &str,
    tokens: &[Token],
    usual: &'a Language,
    vocabulary: &'a Vocabulary,
) -> Written<'a> {
    let languages = vocabulary.languages();
    let is_grammar = |word: &str| languages.all().iter().any(|language| language.lexicon.knows(word));
    let words = tokens.iter().filter(|token| token.shape == Shape::Word).map(|token| token.text.as_str());
    let words: Vec<_> = words.filter(|word| is_grammar(word) || !vocabulary.has(word, &NAMING)).collect();
    let is_known = usual.is_built_in();
    let known = |language: &Language| words.iter().filter(|word| language.lexicon.knows(word)).count();
    let (found, probability) = languages.identify(&words);
    let is_sure = probability >= SURE_OF_LANGUAGE && words.len() >= MIN_READ_WORDS;
    let is_sentence = words.len() >= MIN_ANSWERED_WORDS;
    // The tokenizer spells every script in Latin letters, which then say nothing.
    let (latin, other): (Vec<_>, Vec<_>) = text.chars().filter(|c| c.is_alphabetic()).partition(|c| *c < '\u{370}');
    match found.filter(|found| found.code() != usual.code()) {
        _ if other.len() > latin.len() => Written::Foreign,
        // A list of names and nouns is in no language.
        Some(language) if is_sure && known(language) > known(usual) => Written::In { language, is_switch: is_sentence },
        // The model takes a language that a merchant has added for a foreign one.
        None if found.is_none() && is_known && is_sure && is_sentence && 2 * known(usual) < words.len() => {
            Written::Foreign
        }
        _ => Written::In { language: usual, is_switch: false },
    }
}

pub(super) struct Classified<'a> {
    pub tokens: &'a [Token],
    pub is_terse: bool,
    language: &'a Language,
    context: &'a Context<'a>,
    /// For each token, the probability that it is goods and that it is a name.
    scores: Vec<(f32, f32)>,
    labels: Vec<Label>,
}

impl<'a> Classified<'a> {
    pub(super) fn new(text: &str, tokens: &'a [Token], matcher: Matcher<'a>, context: &'a Context<'a>) -> Self {
        let (language, vocabulary) = (matcher.language, matcher.vocabulary());
        let scores = language.classifier.as_ref().map(|classifier| goods::predict(&classifier.goods, text, tokens));
        let mut scores = scores.unwrap_or_else(|| vec![(0.0, 0.0); tokens.len()]);
        // The examples know no shop's names and few of its nouns. The catalogue does.
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| !language.lexicon.knows(&token.text)) {
            let (word, (goods, name)) = (token.text.as_str(), scores[at]);
            let is_in = |fields: &[Field]| !token.is_numeric() && vocabulary.has(word, fields);
            let is_rare = !language.is_everyday(word);
            let is_noun = [language, vocabulary.language()].iter().any(|it| it.is_noun(word) || it.is_common(word));
            let goes_on = at > 0
                && scores[at - 1].0 + scores[at - 1].1 >= LIKELY
                && vocabulary.is_title_pair(&tokens[at - 1].text, word);
            let is_kind = || {
                let names_kind = |hit: &Hit| {
                    hit.level == Level::CategoryPart
                        || (hit.level == Level::Kind && (is_rare || hit.part == Part::Head))
                };
                let concepts = matcher.concepts(&[word.to_owned()]);
                !token.is_numeric() && concepts.iter().any(|it| !it.is_loose && it.hits.0.iter().any(names_kind))
            };
            let has_article =
                at > 0 && language.lexicon.word(&tokens[at - 1].text).is_some_and(|it| it.cues.has(Cue::Indefinite));
            let ends = tokens.get(at + 1).is_none_or(|next| !next.is_text() || language.lexicon.knows(&next.text));
            let is_asked_category = tokens.len() <= MAX_KEYWORDS + 1 && ends && is_in(&[Field::Category]);
            scores[at] = match () {
                () if (is_rare || goods >= 0.05 || is_asked_category) && is_kind() => (goods.max(SURE), name.min(0.1)),
                () if is_noun && is_in(&[Field::Head]) => {
                    (goods.max((if is_rare { 4.0 } else { 2.0 } * goods).min(SURE)), name)
                }
                () if is_rare && has_article && ends && vocabulary.has_long_titles() && is_in(&[Field::Head]) => {
                    (goods.max(LIKELY), name)
                }
                () if !is_noun && !is_rare && !goes_on => (goods.min(LIKELY - POSSIBLE), name),
                () if vocabulary.has_long_titles() && !is_in(&[Field::Brand]) => (goods, name),
                () if !is_noun && is_rare && is_in(&[Field::Title, Field::Brand]) && goods < SURE => {
                    (goods, name.max(SURE))
                }
                () if goes_on && goods < LIKELY && (!is_noun || token.is_numeric()) => (goods, name.max(LIKELY)),
                () => (goods, name),
            };
        }
        let label = |(goods, name): &(f32, f32)| match goods + name {
            ..LIKELY => Label::Other,
            _ if goods > name => Label::Goods,
            _ => Label::Name,
        };
        let is_word = |token: &&Token| {
            token.shape == Shape::Word && (language.lexicon.knows(&token.text) || !vocabulary.has(&token.text, &NAMING))
        };
        let is_terse = tokens.iter().filter(is_word).count() <= MAX_TERSE_WORDS;
        Self { tokens, is_terse, language, context, labels: scores.iter().map(label).collect(), scores }
    }

    /// These bytes of the message are a product's code.
    pub(super) fn mark_name(&mut self, span: &Range<usize>) {
        let part = self.within(span);
        self.labels[part].fill(Label::Name);
    }

    fn within(&self, span: &Range<usize>) -> Range<usize> {
        let start = self.tokens.partition_point(|token| token.span.end <= span.start);
        start..self.tokens.partition_point(|token| token.span.start < span.end).max(start)
    }

    /// The probability that these bytes of the message are goods, and that they are a name.
    pub(super) fn scores(&self, span: &Range<usize>) -> (f32, f32) {
        self.scores[self.within(span)].iter().fold((0.0, 0.0), |best, next| (best.0.max(next.0), best.1.max(next.1)))
    }

    /// The kind of these bytes of the message, where the conversation stands.
    pub(super) fn kinds(&self, span: &Range<usize>, asks_for_goods: bool) -> Kinds {
        let Some(classifier) = &self.language.classifier else { return Kinds::default() };
        let mut part = self.within(span);
        part.end += usize::from(self.tokens.get(part.end).is_some_and(|next| next.shape == Shape::QuestionMark));
        let Context { agenda, beliefs, .. } = self.context;
        let (has_cart, is_shopping) = (!beliefs.cart().lines.is_empty(), agenda.active().is_some());
        let has_goods = self.labels.iter().any(|label| *label != Label::Other);
        let has_just_changed = !agenda.changes_in(beliefs.turn_count()).is_empty();
        let words = part.clone().filter(|at| self.labels[*at] == Label::Other && self.tokens[*at].shape == Shape::Word);
        let is_told = !asks_for_goods && words.count() > MAX_KEYWORDS;
        let prior = |kind| match kind {
            // A sentence that names goods and asks for none tells of them.
            Kind::Need if is_told => 0.2,
            Kind::Complaint | Kind::OrderStatus | Kind::Return if is_told && has_goods && !is_shopping => 4.0,
            Kind::CartEdit if has_just_changed => 3.0,
            Kind::Need | Kind::Question | Kind::Order if !has_goods && !is_shopping && agenda.focus().is_none() => 0.3,
            Kind::CartView if !has_cart => 0.5,
            Kind::CartEdit | Kind::Checkout if !has_cart => 0.3,
            Kind::Refine | Kind::Others | Kind::Cheaper | Kind::Indifferent | Kind::Musing | Kind::Recommend => {
                if is_shopping {
                    2.0
                } else {
                    0.3
                }
            }
            Kind::Question | Kind::Order if is_shopping => 1.5,
            _ => 1.0,
        };
        kind::predict(&classifier.kinds, &self.tokens[part.clone()], &self.labels[part.clone()]).weighted(prior)
    }
}
