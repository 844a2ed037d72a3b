//! Whom an entry of the queue, or a dead letter, is about.

use std::sync::LazyLock;

use faden_bdi::id::{CustomerId, SessionId};
use itertools::Itertools;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::dead_letters::CAUSE;
use super::event::{Body, unwrap};
use crate::ports::store::Entry;

/// An id as long as this, and not only of digits or of letters, is no price, number or word by chance.
const DISTINCTIVE_CHARS: usize = 8;

/// A field for a person and its value, in JSON, a query, XML, PHP's serialization or plain words, however broken.
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?ix) (customer|session) (?:[\ _-]?id)?
        (?: "?\s*:\s*\{\s*"id" | ";s:\d+ | ";i )?
        (?: ["']?\s*[:=]\s*\[?\s* | > | \ + )
        (?: "((?:[^"\\]|\\.)*) | '([^']*) | ([^\s"'&,;<>}\]]+) )"#;
    Regex::new(pattern).expect("the pattern is a constant")
});

pub(crate) fn concerns(entry: &Entry, customer: Option<&CustomerId>, sessions: &[SessionId]) -> bool {
    match super::read(entry).map(|event| event.body) {
        Ok(Body::Viewed { who, .. } | Body::Ordered { who, .. }) => {
            (customer.is_some() && who.customer.as_ref() == customer)
                || who.sessions.iter().any(|it| sessions.contains(it))
        }
        Ok(_) => false,
        Err(_) => entry.fields.iter().filter(|(name, _)| name != CAUSE).any(|(name, bytes)| {
            let text = unwrap(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into(), |json| json.to_string());
            names(&format!("{name}={text}"), customer.map(CustomerId::as_str), sessions)
        }),
    }
}

fn names(text: &str, customer: Option<&str>, sessions: &[SessionId]) -> bool {
    // A message inside an envelope has its quotes escaped.
    let (plain, decoded) =
        (text.replace("\\\"", "\"").replace("\\/", "/"), percent_decode_str(text).decode_utf8_lossy());
    let spellings = [text, &plain, &decoded];
    if sessions.iter().cartesian_product(spellings).any(|(id, text)| holds_word(text, id.as_str())) {
        return true;
    }
    let Some(id) = customer else { return false };
    let fields = spellings.into_iter().flat_map(|text| FIELD.captures_iter(text));
    let values = fields.filter(|field| field[1].eq_ignore_ascii_case("customer"));
    let values = values.filter_map(|field| Some(field.iter().skip(2).flatten().next()?.as_str().trim())).collect_vec();
    let is_distinctive =
        id.len() >= DISTINCTIVE_CHARS && id.contains(char::is_alphabetic) && !id.chars().all(char::is_alphabetic);
    values.iter().any(|value| *value == id || percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy() == id)
        || (is_distinctive && spellings.iter().any(|text| holds_word(text, id)))
}

fn holds_word(text: &str, word: &str) -> bool {
    let is_part_of_id = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    // "anna@example.ch" is a part of "lisa.anna@example.ch".
    let goes_on = |mut beside: std::vec::IntoIter<char>| match beside.next() {
        Some('.') => beside.next().is_some_and(is_part_of_id),
        next => next.is_some_and(is_part_of_id),
    };
    text.match_indices(word).any(|(at, _)| {
        let (before, after) = (text[..at].chars().rev().take(2), text[at + word.len()..].chars().take(2));
        !goes_on(before.collect_vec().into_iter()) && !goes_on(after.collect_vec().into_iter())
    })
}

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn a_customer_is_found_in_a_field_however_it_is_written() {
        let cases = [
            ("42", r#"{"data": {"customer": 42, "lines": "none"}}"#),
            ("42", r#"{"data": {"customerId": " 42"#),
            ("42", r#"{"data":{"customer":{"id":"42"}}}"#),
            ("42", r#"{"body": "{\"customer\":\"42\""#),
            ("42", r#"a:1:{s:8:"customer";s:2:"42";}"#),
            ("42", "<order><customer>42</customer>"),
            ("42", "order=7&customer_id=42&sum=1"),
            ("a b/1", "customer=a+b%2F1"),
            ("a/1", r#"{"customer": "a\/1""#),
            ("anna@example.ch", "GET /orders?by=anna%40example.ch"),
        ];
        for (id, text) in cases {
            assert!(names(text, Some(id), &[]), "{text}");
        }
    }

    #[test]
    fn a_word_that_looks_like_the_id_is_not_the_customer() {
        let cases = [
            ("42", r#"{"data": {"customer": "77", "total": "42.50", "size": 42}}"#),
            ("42", r#"{"data": {"customer": "42.1", "session": "42"}}"#),
            ("1", r#"{"specversion": "1.0", "id": 1}"#),
            ("20261229", r#"{"subject": "20261229"}"#),
            ("specversion", r#"{"specversion": "1.0"}"#),
            ("anna@example.ch", r#"{"customer": "lisa.anna@example.ch"}"#),
        ];
        for (id, text) in cases {
            assert!(!names(text, Some(id), &[]), "{text}");
        }
    }
}
