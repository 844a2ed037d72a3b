//! How to reach the shopper, and an order's number, as she has written them.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::language::token::words;
use crate::search::Scene;

const MAX_CONTACTS: usize = 2;
const MAX_ADDRESS_BYTES: usize = 254;
const PHONE_DIGITS: std::ops::RangeInclusive<usize> = 9..=15;
/// So many digits without a gap are likelier a GTIN.
const CODE_DIGITS: usize = 12;
const MAX_NUMBER_BYTES: usize = 64;
/// An order's number has this many digits, or this many after a word such as "order".
const ORDER_DIGITS: [usize; 2] = [5, 3];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

static EMAIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\w[\w.%+'-]*(?:@|\s?[(\[]at[)\]]\s?)[\w-]+(?:\.[\w-]+)*\.\p{L}{2,}"));
static PHONE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\(?\+ ?|\(|\b)[0-9](?:[ ./()\-–]{0,3}[0-9])+\b"));
static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9]{1,2}[./][0-9]{1,2}[./](?:20)?[0-9]{2}(?: |$)"));
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"#?\b[A-Za-z]{0,6}[-_]?[0-9][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*"));

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

fn follows_marker(before: &str, scene: &Scene) -> bool {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(MAX_NUMBER_BYTES))..];
    words(near)
        .iter()
        .rfind(|word| word.starts_with(char::is_alphanumeric))
        .is_some_and(|word| scene.language.order_markers.contains(word))
}

/// The e-mail addresses and phone numbers in a message, and the message without them. Unless a number `is_expected`,
/// it must start as a phone number does.
pub(super) fn contact(text: &str, is_expected: bool, scene: &Scene) -> (Option<String>, String) {
    let addresses = EMAIL.find_iter(text).filter(|found| found.len() <= MAX_ADDRESS_BYTES);
    let numbers = PHONE.find_iter(text).filter(|found| {
        let (number, count) = (found.as_str(), digits(found.as_str()));
        let is_plain =
            number.trim_start_matches('(').starts_with(['+', '0']) && (count < CODE_DIGITS || count < number.len());
        PHONE_DIGITS.contains(&count)
            && (is_plain || (is_expected && !follows_marker(&text[..found.start()], scene)))
            && !DATE.is_match(number)
            && scene.catalogue.beliefs.resolve(number).is_none()
    });
    let mut spans: Vec<Range<usize>> = Vec::new();
    for span in addresses.chain(numbers).map(|found| found.range()) {
        let is_apart = spans.iter().all(|known| known.end <= span.start || span.end <= known.start);
        spans.extend(is_apart.then_some(span));
    }
    let contact = spans.iter().take(MAX_CONTACTS).map(|span| &text[span.clone()]).join(", ");
    let mut rest = text.to_owned();
    spans.into_iter().sorted_by_key(|span| span.start).rev().for_each(|span| rest.replace_range(span, " "));
    ((!contact.is_empty()).then_some(contact), rest)
}

pub(super) fn order_number(text: &str, scene: &Scene) -> Option<String> {
    let candidates = NUMBER.find_iter(text).filter_map(|found| {
        let number = found.as_str().trim_start_matches('#');
        let is_marked = number.len() < found.len() || follows_marker(&text[..found.start()], scene);
        let fits = digits(number) >= ORDER_DIGITS[usize::from(is_marked)] && number.len() <= MAX_NUMBER_BYTES;
        (fits && (is_marked || scene.catalogue.beliefs.resolve(number).is_none())).then_some((!is_marked, number))
    });
    candidates.min_by_key(|(is_bare, _)| *is_bare).map(|(_, number)| number.to_owned())
}
