//! Puts a message's dialect, slips and spelt-out numbers into its language's plain words.

use rust_decimal::Decimal;

use crate::language::Language;
use crate::language::cue::Cue;
use crate::language::token::{Shape, Token};
use crate::language::typo::is_slip;
use crate::search::Field;
use crate::search::concept::Matcher;
use crate::search::hits::Level;
use crate::understand::classify::NAMING;

const MAX_CORRECTIONS: usize = 6;

pub(super) fn respell(tokens: &[Token], matcher: Matcher) -> Vec<Token> {
    let (lexicon, vocabulary) = (&matcher.language.lexicon, matcher.vocabulary());
    let (mut plain, mut at, mut corrections) = (Vec::new(), 0, 0);
    while let Some(token) = tokens.get(at) {
        let put = |text: &str, shape| Token { text: text.to_owned(), shape, is_respelt: true, ..token.clone() };
        let word = token.text.as_str();
        let is_unknown = || {
            !lexicon.knows(word)
                && !matcher.language.is_common(word)
                && !vocabulary.has(word, &Field::ALL)
                && matcher.translations(&[word]).is_empty()
        };
        at += 1;
        if let Some((length, number)) = amount(&tokens[at - 1..], matcher) {
            at += length - 1;
            plain.push(Token {
                span: token.span.start..tokens[at - 1].span.end,
                ..put(&number.to_string(), Shape::Number)
            });
        } else if token.shape != Shape::Word {
            plain.push(token.clone());
        } else if let Some((elided, rest)) =
            elision(word, plain.last(), tokens.get(at), matcher).filter(|(_, rest)| rest.is_empty() || is_unknown())
        {
            plain.extend(
                [elided.as_str(), rest].into_iter().filter(|part| !part.is_empty()).map(|part| put(part, Shape::Word)),
            );
        } else if let Some((length, number)) = lexicon.number(&tokens[at - 1..]) {
            at += length - 1;
            let span = token.span.start..tokens[at - 1].span.end;
            plain.push(Token { span, ..put(&number.to_string(), Shape::Number) });
        } else if let Some(words) = lexicon.spelling(word).filter(|_| !vocabulary.has(word, &NAMING)) {
            plain.extend(words.iter().map(|word| put(word, Shape::Word)));
        } else if let Some(shade) = shade_in(word, matcher).filter(|_| is_unknown()) {
            plain.push(put(shade, Shape::Word));
        } else if let Some(sounded) =
            Some(lexicon.sounded(word)).filter(|it| it != word && is_unknown() && vocabulary.has(it, &NAMING))
        {
            plain.push(put(&sounded, Shape::Word));
        } else if corrections < MAX_CORRECTIONS && is_unknown() {
            corrections += 1;
            plain.push(corrected(word, matcher).map_or_else(|| token.clone(), |word| put(word, Shape::Word)));
        } else {
            plain.push(token.clone());
        }
    }
    plain
}

/// "2k" and "seven and a half", with their length in tokens.
fn amount(tokens: &[Token], matcher: Matcher) -> Option<(usize, Decimal)> {
    let (lexicon, word) = (&matcher.language.lexicon, tokens[0].text.as_str());
    let number = |word: &str| {
        word.parse()
            .ok()
            .or_else(|| lexicon.word(word).filter(|it| !it.cues.has(Cue::Indefinite))?.number.map(Decimal::from))
    };
    let half = Decimal::new(5, 1);
    let is_half = |last: &str| lexicon.word(last).is_some_and(|meaning| meaning.cues.has(Cue::Half));
    if let Some((first, _)) =
        (3..word.len().min(12)).filter_map(|at| word.split_at_checked(at)).find(|(_, last)| is_half(last))
    {
        return Some((1, number(first)?.checked_add(half)?));
    }
    let (whole, next) = (number(word)?, tokens.get(1)?);
    // A "4K" television is no amount.
    if next.text == "k" && next.is_glued && !matcher.vocabulary().has(&format!("{word}k"), &Field::ALL) {
        return Some((2, whole.checked_mul(Decimal::ONE_THOUSAND)?.normalize()));
    }
    let (length, _) = lexicon.phrase(&tokens[1..]).filter(|(_, meaning)| meaning.cues.has(Cue::Half))?;
    Some((1 + length, whole.checked_add(half)?))
}

/// An elision whose apostrophe was left out, and what follows it in the same token: "lecharpe", "d oreille".
fn elision<'w>(
    word: &'w str,
    before: Option<&Token>,
    next: Option<&Token>,
    matcher: Matcher,
) -> Option<(String, &'w str)> {
    let lexicon = &matcher.language.lexicon;
    let is_open = |word: &str| word.starts_with(['a', 'e', 'i', 'o', 'u', 'h']);
    let is_known = |word: &str| {
        lexicon.knows(word) || matcher.vocabulary().has(word, &Field::ALL) || matcher.language.is_common(word)
    };
    // After "in", "size" or a number, an "l" is a size or a litre.
    let is_measure = before.is_some_and(|it| {
        it.is_numeric() || lexicon.word(&it.text).is_some_and(|it| it.cues.any(&[Cue::In, Cue::Size]))
    });
    let leads = !is_measure
        && next.is_some_and(|next| {
            is_open(&next.text)
                && lexicon
                    .word(&next.text)
                    .is_none_or(|it| !it.cues.any(&[Cue::And, Cue::Or, Cue::Also, Cue::In, Cue::With]))
        });
    let mut cuts = (1..=word.len().min(4)).filter_map(|at| word.split_at_checked(at));
    cuts.find_map(|(first, rest)| {
        let fits = if rest.is_empty() { leads && word.len() == 1 } else { is_open(rest) && is_known(rest) };
        Some((format!("{first}'"), rest)).filter(|(elided, _)| fits && lexicon.word(elided).is_some())
    })
}

/// The option value that a word such as "sand-coloured" starts with.
fn shade_in<'w>(word: &'w str, matcher: Matcher) -> Option<&'w str> {
    let is_color = |last| matcher.language.lexicon.word(last).is_some_and(|meaning| meaning.cues.has(Cue::Color));
    let mut cuts = (3..word.len()).filter_map(|at| word.split_at_checked(at));
    cuts.find(|(_, last)| is_color(*last))
        .map(|(first, _)| first)
        .filter(|it| matcher.vocabulary().options(&[it]).next().is_some())
}

/// A word that can be a misspelt product is left to the search.
fn corrected<'a>(word: &'a str, matcher: Matcher<'a>) -> Option<&'a str> {
    let language = matcher.language;
    let glossed = language.glossed.get(matcher.vocabulary().language().code());
    let near = language.lexicon.near(word).or_else(|| glossed?.near(word, |_| true));
    // A word that the examples use is meant as it stands: "Wetter" is no "weiter".
    let near = near.filter(|meant| !language.is_everyday(word) || is_slip(meant, word));
    let meant = near.or_else(|| topic_in(word, language))?;
    let concepts = matcher.concepts(&[word.to_owned()]);
    concepts.iter().all(|concept| concept.hits.top_level() <= Some(Level::Hint)).then_some(meant)
}

/// The part of a compound that tells what a question is about: "shipping" in "shippingfees", "total" in "subtotal".
fn topic_in<'w>(word: &'w str, language: &Language) -> Option<&'w str> {
    const MIN_PART: usize = 5;
    language.compounds.as_ref()?;
    let meaning = |part: &str| language.lexicon.word(part).filter(|_| part.len() >= MIN_PART);
    let is_topic =
        |part: &&str| meaning(part).is_some_and(|it| it.service.is_some() || it.cues.any(&[Cue::Total, Cue::Pry]));
    let cuts = (3..word.len()).filter_map(|at| word.split_at_checked(at));
    cuts.flat_map(|(first, last)| [first, last]).find(is_topic)
}
