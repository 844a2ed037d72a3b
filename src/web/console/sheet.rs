//! Lists as CSV files that a spreadsheet opens with a double click, and in which text stays text.

use actix_web::HttpResponse;
use actix_web::http::header::ContentDisposition;
use faden_actors::Error;
use faden_bdi::time::Time;
use itertools::Itertools;

use super::Page;
use crate::explain::words::Language;

/// Tells a spreadsheet that the file is UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Whether a sign that starts this text could call a function or a program. "- Franken" cannot.
fn may_call(text: &str) -> bool {
    text.contains('|') || text.chars().tuple_windows().any(|(name, next)| name.is_alphanumeric() && next == '(')
}

/// A spreadsheet runs a cell that starts like a formula, also one that begins where it splits by another separator.
fn inert(cell: &str) -> String {
    let (mut text, mut may_begin, mut is_start) = (String::with_capacity(cell.len()), true, true);
    for (at, character) in cell.char_indices() {
        let is_sign = matches!(character, '+' | '-' | '＋' | '－') && (is_start || may_call(&cell[at..]));
        if may_begin && (is_sign || matches!(character, '=' | '@' | '＝' | '＠')) {
            text.push('\'');
        }
        text.push(character);
        let is_blank = character.is_whitespace() || character.is_control() || character == '"';
        may_begin = matches!(character, ',' | ';' | '\t' | '\r' | '\n') || (may_begin && is_blank);
        is_start &= is_blank;
    }
    text
}

/// A spreadsheet would make a number or a date of "0791234567" or "1/2".
pub(super) fn text(text: String) -> String {
    let is_figure =
        text.contains(|c: char| c.is_ascii_digit()) && !text.contains(|c: char| c.is_alphabetic() && !"eE".contains(c));
    if is_figure { format!("'{text}") } else { text }
}

pub(super) fn time(time: Time) -> String {
    time.format("%Y-%m-%d %H:%M:%S").to_string()
}

pub(super) fn download<const N: usize>(
    name: &str,
    language: Language,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Page {
    let delimiter = if language == Language::De { b';' } else { b',' };
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::from(BYTE_ORDER_MARK));
    for row in [header.map(str::to_owned)].into_iter().chain(rows) {
        writer.write_record(row.iter().map(|cell| inert(cell))).map_err(|error| Error::Failed(error.to_string()))?;
    }
    let bytes = writer.into_inner().map_err(|error| Error::Failed(error.to_string()))?;
    let attachment = ContentDisposition::attachment(format!("faden-{name}.csv"));
    Ok(HttpResponse::Ok().content_type("text/csv; charset=utf-8").insert_header(attachment).body(bytes))
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn only_what_could_start_a_formula_is_marked_as_text() {
        assert_eq!(inert("=1+1"), "'=1+1");
        assert_eq!(inert(" @SUM(A1);\"-2\t+cmd|x"), " '@SUM(A1);\"'-2\t'+cmd|x");
        assert_eq!([inert("-5"), inert("a,-SUM(A1)")], ["'-5", "a,'-SUM(A1)"]);
        for text in ["T-Shirt, 2 + 1 = 3", "50,- Franken (mit Versand)", "Tel., +41 79"] {
            assert_eq!(inert(text), text);
        }
    }
}
