//! The check on a model's advice. It sees to the form, and cannot tell whether a sentence follows from its passage.

use std::sync::LazyLock;

use faden_text::language::cue::Cue;
use faden_text::language::token::{Shape, Token, tokenize, words};
use faden_text::wording::{Piece, Source};
use itertools::Itertools;
use regex::Regex;

use super::advice::{Brief, Sentence};

const MAX_SENTENCES: usize = 5;
const MAX_SENTENCE_CHARS: usize = 300;
const MAX_OPENING_WORDS: usize = 16;
const PUNCTUATION: &str = " .,:;!'’-–()%°\u{a0}";
/// What only beliefs may tell.
const RESERVED: [Cue; 6] = [Cue::Currency, Cue::Cart, Cue::Bargain, Cue::Stock, Cue::Checkout, Cue::Pry];
const SURE_OF_LANGUAGE: f32 = 0.9;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(product|price|stock)([1-9])\}").expect("the pattern is a constant"));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{L}\.\p{L}{2}").expect("the pattern is a constant"));

type Verdict<T> = Result<T, &'static str>;

fn require(holds: bool, fault: &'static str) -> Verdict<()> {
    if holds { Ok(()) } else { Err(fault) }
}

pub(super) fn check(sentences: &[Sentence], brief: &Brief) -> Verdict<(Vec<Piece>, Vec<Source>)> {
    require((1..=MAX_SENTENCES).contains(&sentences.len()), "the advice is empty or too long")?;
    let (mut all, mut written) = (Vec::new(), Vec::new());
    for (place, sentence) in sentences.iter().enumerate() {
        let (pieces, own) = (pieces(sentence.text.trim(), brief)?, PLACEHOLDER.replace_all(&sentence.text, " "));
        let cited = sentence.passages.iter().map(|number| brief.passages.get(number.checked_sub(1)?));
        let cited: Vec<_> = cited.collect::<Option<_>>().ok_or("the advice cites a passage that it was not given")?;
        let named = pieces.iter().filter_map(|it| if let Piece::Product(at) = it { Some(*at) } else { None });
        let (named, citing) = (named.sorted().dedup().collect_vec(), cited.iter().map(|(of, _)| *of));
        let is_opening = place == 0 && words(&own).len() <= MAX_OPENING_WORDS;
        let is_cited = named == citing.sorted().dedup().collect_vec() && (is_opening || !named.is_empty());
        require(is_cited, "a sentence of the advice does not cite the products that it speaks of")?;
        check_words(&own, &cited.iter().map(|(_, text)| text).join(" "), brief)?;
        all.extend((place > 0).then(|| Piece::Text(" ".into())).into_iter().chain(pieces));
        written.extend(words(&own));
    }
    require(all.iter().any(|piece| matches!(piece, Piece::Product(_))), "the advice names no product")?;
    let (found, probability) = brief.languages.identify(&written.iter().map(String::as_str).collect_vec());
    let is_other = probability >= SURE_OF_LANGUAGE && found.is_none_or(|it| it.code() != brief.language.code());
    require(!(is_other && brief.language.is_built_in()), "the advice is in another language")?;
    let cited = sentences.iter().flat_map(|sentence| &sentence.passages).unique().map(|it| &brief.passages[it - 1]);
    Ok((all, cited.map(|(of, text)| Source { product: brief.offers[*of].id.clone(), text: text.clone() }).collect()))
}

fn pieces(text: &str, brief: &Brief) -> Verdict<Vec<Piece>> {
    require(text.chars().count() <= MAX_SENTENCE_CHARS, "the advice is empty or too long")?;
    let (mut pieces, mut done, mut latest) = (Vec::new(), 0, None);
    for found in PLACEHOLDER.captures_iter(text) {
        let at = usize::from(found[2].as_bytes()[0] - b'1');
        require(at < brief.offers.len(), "the advice names a product that it was not given")?;
        require(&found[1] == "product" || latest == Some(at), "a price or stock is not beside its product")?;
        pieces.push(Piece::Text(text[done..found.get_match().start()].to_owned()));
        pieces.push(match &found[1] {
            "product" => Piece::Product(at),
            "price" => Piece::Price(at),
            _ => Piece::Stock(at),
        });
        (done, latest) = (found.get_match().end(), Some(at));
    }
    pieces.push(Piece::Text(text[done..].to_owned()));
    Ok(pieces)
}

/// `own` is a sentence without its placeholders, and `cited` what it rests on.
fn check_words(own: &str, cited: &str, brief: &Brief) -> Verdict<()> {
    let is_plain = |c: char| c.is_alphabetic() || c.is_ascii_digit() || PUNCTUATION.contains(c);
    require(own.chars().all(is_plain) && !ADDRESS.is_match(own), "the advice holds markup, a link or a question")?;
    let (tokens, known, lexicon) = (tokenize(own), words(cited), &brief.language.lexicon);
    let is_new = |token: &Token| !known.contains(&token.text);
    let is_figure = |token: &Token| {
        let spelt = lexicon.word(&token.text).and_then(|meaning| meaning.number).filter(|number| *number > 4);
        (token.shape != Shape::Word && token.text.contains(|c: char| c.is_ascii_digit()))
            || spelt.is_some_and(|it| !known.contains(&it.to_string()))
    };
    let has_new_percent = own.contains('%') && !cited.contains('%');
    require(
        !has_new_percent && !tokens.iter().any(|it| is_new(it) && is_figure(it)),
        "the advice has a figure of its own",
    )?;
    let is_reserved = |at: usize| {
        let meaning = lexicon.phrase(&tokens[at..]).map(|(_, meaning)| meaning);
        is_new(&tokens[at]) && meaning.is_some_and(|it| it.cues.any(&RESERVED) || it.service.is_some())
    };
    require(!(0..tokens.len()).any(is_reserved), "the advice speaks of money, stock, the cart or the shop's terms")?;
    let has_title = |title: &str| {
        let title = words(title);
        let holds = |text: &[String]| !title.is_empty() && text.windows(title.len()).any(|window| window == title);
        holds(&words(own)) && !holds(&known)
    };
    require(!brief.offers.iter().any(|offer| has_title(&offer.title)), "the advice spells out a product's name")
}
