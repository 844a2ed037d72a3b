//! One cell's text as an amount, a count, a GTIN or a time.

use std::borrow::Cow;
use std::sync::LazyLock;

use chrono::{DateTime, NaiveDate, NaiveDateTime};
use faden_bdi::money::Currency;
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use unicode_normalization::UnicodeNormalization;

use crate::explain::words::{Language, say};

const QUOTED_CHARS: usize = 60;
const PLACEHOLDERS: [&str; 7] = ["-", "–", "n/a", "nan", "null", "k.a.", "\\n"];
const SPREADSHEET_ERRORS: [&str; 8] = ["#n/a", "#nv", "#value!", "#wert!", "#ref!", "#bezug!", "#div/0!", "#name?"];

/// One line of composed characters with plain spaces.
pub(super) fn clean(text: &str) -> Cow<'_, str> {
    static UNUSUAL: LazyLock<regex::Regex> = LazyLock::new(|| {
        regex::Regex::new(r"[\p{Cc}\p{M}\x{200B}\x{FEFF}[\s--\x20]]|\x20\x20").expect("the pattern is valid")
    });
    let text = text.trim();
    // Spreadsheet exports keep leading zeros this way.
    let text = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
    if !UNUSUAL.is_match(text) {
        return Cow::Borrowed(text);
    }
    let composed: String = text.nfc().filter(|c| !matches!(c, '\u{200b}' | '\u{feff}')).collect();
    let words = composed.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    Cow::Owned(words.collect::<Vec<_>>().join(" "))
}

/// A value for a message: short, and harmless in a terminal or a log.
pub(super) fn quote(text: &str) -> String {
    let start: String = text.chars().take(QUOTED_CHARS).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

/// The text, unless it only stands for "nothing".
pub(super) fn stated(text: &str) -> Option<&str> {
    let mut blanks = PLACEHOLDERS.iter().chain(&SPREADSHEET_ERRORS);
    let is_blank = text.is_empty() || (text.len() <= 7 && blanks.any(|blank| blank.eq_ignore_ascii_case(text)));
    (!is_blank).then_some(text)
}

/// The currencies that can be told from a word without being sure that it is one.
pub(super) fn common_currency(word: &str) -> Option<Currency> {
    let code = match word.trim_matches('.').to_lowercase().as_str() {
        "chf" | "fr" | "sfr" | "franken" => "CHF",
        "eur" | "€" | "euro" => "EUR",
        "usd" | "$" | "us$" => "USD",
        "gbp" | "£" => "GBP",
        _ => return None,
    };
    code.parse().ok()
}

pub(super) fn currency(word: &str) -> Option<Currency> {
    common_currency(word).or_else(|| word.parse().ok().filter(|_| word.bytes().all(|byte| byte.is_ascii_uppercase())))
}

/// How a column writes its numbers, as far as its unambiguous cells tell.
#[derive(Clone, Copy, Default)]
pub(super) struct Notation {
    point: bool,
    comma: bool,
    /// Some cell has more than two decimals.
    is_fine: bool,
    language: Language,
}

#[derive(Clone, Copy)]
pub(super) struct Amount {
    pub value: Decimal,
    pub currency: Option<Currency>,
}

impl Notation {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut notation = Self::default();
        for (digits, _) in cells.filter_map(split_amount) {
            if let Some(mark) = decimal_mark(digits).filter(|_| !is_ambiguous(digits)) {
                *(if mark == '.' { &mut notation.point } else { &mut notation.comma }) = true;
                notation.is_fine |= digits.rsplit(mark).next().is_some_and(|decimals| decimals.len() > 2);
            }
        }
        notation
    }

    /// Where this column shows no mark, another one of the file may.
    pub fn or(self, other: Self) -> Self {
        if self.point || self.comma { self } else { Self { point: other.point, comma: other.comma, ..self } }
    }

    pub fn speaking(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// The error completes a sentence about the cell.
    pub fn amount(self, text: &str) -> Result<Amount, String> {
        let not_a_number = || say!(self.language, "cell-no-number");
        let (digits, currency) = split_amount(text).ok_or_else(not_a_number)?;
        let mut mark = decimal_mark(digits);
        if is_ambiguous(digits) {
            let is_usual_mark = (mark == Some('.')) == self.point;
            if self.point == self.comma || (is_usual_mark && !self.is_fine) {
                let whole = digits.replace(['.', ','], "");
                return Err(say!(self.language, "cell-unclear-number", whole = whole));
            }
            mark = mark.filter(|_| is_usual_mark);
        }
        Ok(Amount { value: number(digits, mark).ok_or_else(not_a_number)?, currency })
    }

    pub fn whole_number(self, text: &str) -> Result<i64, String> {
        let lower = text.to_lowercase();
        let units = ["stück", "stk.", "stk", "pcs"];
        let value = self.amount(units.iter().find_map(|unit| lower.strip_suffix(unit)).unwrap_or(text))?.value;
        value.to_i64().filter(|_| value.is_integer()).ok_or_else(|| "is not a whole number".to_owned())
    }
}

/// The number in `Fr. 1'199.–`, with its sign, and the currency beside it.
fn split_amount(text: &str) -> Option<(&str, Option<Currency>)> {
    let mut start = text.find(|c: char| c.is_ascii_digit())?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    if text[..start].ends_with('-') {
        start -= 1;
    }
    let (before, after) = (text[..start].trim(), &text[end..]);
    let no_cents = after.strip_prefix(['.', ',']).map(|rest| rest.trim_start_matches(['-', '–', '—']));
    let currency = match (before, no_cents.unwrap_or(after).trim()) {
        ("", "") => None,
        (word, "") | ("", word) => Some(currency(word)?),
        _ => return None,
    };
    Some((&text[start..end], currency))
}

/// The last point or comma, unless it repeats and so groups thousands.
fn decimal_mark(digits: &str) -> Option<char> {
    let mark = digits.chars().rfind(|c| matches!(c, '.' | ','))?;
    (digits.find(mark) == digits.rfind(mark)).then_some(mark)
}

/// `1.249` and `1,249`.
fn is_ambiguous(digits: &str) -> bool {
    digits.trim_start_matches('-').split_once(['.', ',']).is_some_and(|(whole, rest)| {
        let is_plain = whole.bytes().chain(rest.bytes()).all(|byte| byte.is_ascii_digit());
        is_plain && whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3
    })
}

/// A number whose mark is known to be the decimal one, spelled so that it shows.
pub(super) fn unambiguous(digits: String) -> String {
    if is_ambiguous(&digits) { digits + "0" } else { digits }
}

fn number(digits: &str, mark: Option<char>) -> Option<Decimal> {
    if let Some((_, exponent)) = digits.split_once(['e', 'E']) {
        exponent.parse::<i8>().ok()?;
        return Decimal::from_scientific(&digits.replace(',', ".")).ok();
    }
    let (whole, decimals) = mark.and_then(|mark| digits.split_once(mark)).unwrap_or((digits, ""));
    let (sign, whole) = whole.strip_prefix('-').map_or(("", whole), |whole| ("-", whole));
    let groups: Vec<_> = whole.split(['.', ',', ' ', '\'', '’', '`', '´']).collect();
    let is_grouped = groups.len() == 1 || (groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3));
    let whole = groups.concat();
    let is_plain = whole.bytes().chain(decimals.bytes()).all(|byte| byte.is_ascii_digit());
    (is_grouped && is_plain).then(|| format!("{sign}{whole}.{decimals}").trim_end_matches('.').parse().ok())?
}

/// A bare number in the spelling that a person would choose: `43` for `43.0` and `4.3E+01`.
pub(super) fn plain_number(text: &str) -> Cow<'_, str> {
    let is_respelled = text.ends_with(".0") || text.ends_with(",0") || text.contains("E+") || text.contains("e+");
    let value = is_respelled.then(|| number(text, decimal_mark(text))).flatten();
    value.map_or(Cow::Borrowed(text), |value| Cow::Owned(value.normalize().to_string()))
}

/// The error completes a sentence about the cell.
pub(super) fn gtin(text: &str) -> Result<String, String> {
    let is_gtin = |digits: &str| (8..=14).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    // A feed may list several.
    if let Some(first) = text.trim_start_matches('\'').split([',', ';']).next().filter(|first| is_gtin(first)) {
        return Ok(first.to_owned());
    }
    let digits = plain_number(text).replace([' ', '-', '.', ',', '\'', '’'], "");
    let mantissa = text.split_once(['E', 'e']).map(|(mantissa, _)| mantissa.matches(|c: char| c.is_ascii_digit()));
    match mantissa.map(Iterator::count) {
        _ if !is_gtin(&digits) => Err("is not a GTIN of 8 to 14 digits".to_owned()),
        // A mantissa drops trailing zeros, of which a GTIN seldom has more than two.
        Some(kept) if kept + 2 < digits.len() => {
            Err("has lost digits in a spreadsheet: format the column as text and export again".to_owned())
        }
        _ => Ok(digits),
    }
}

/// An ISO 8601 time. Without an offset it is taken as UTC, and without a time of day as the day's start.
pub(super) fn iso_time(text: &str) -> Option<Time> {
    let text = text.trim().replacen(' ', "T", 1).replace(" UTC", "Z");
    let zoned = ["%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M%#z"];
    let local = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"];
    let time =
        zoned.iter().find_map(|format| DateTime::parse_from_str(&text, format).ok()).map(|time| time.naive_utc());
    time.or_else(|| local.iter().find_map(|format| NaiveDateTime::parse_from_str(&text, format).ok()))
        .or_else(|| NaiveDate::parse_from_str(&text, "%Y-%m-%d").ok().map(NaiveDateTime::from))
        .filter(|_| text.find('-') == Some(4))
        .map(|time| time.and_utc())
}
