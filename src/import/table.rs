//! Bytes to a table: the encoding, the separator, the header's line and the rows under it.

use std::borrow::Cow;

use anyhow::{bail, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord};
use encoding_rs::Encoding;
use faden_bdi::money::Currency;

use super::{MAX_BYTES, Problem, cell};
use crate::explain::words::{Language, say};

const SEPARATORS: [u8; 4] = *b",;\t|";
const HEADER_WITHIN_LINES: usize = 50;
const MAX_COLUMNS: usize = 1_000;
/// Each one has the rest of the file read again.
const MAX_OPEN_QUOTES: usize = 100;
/// How much text the encoding is told from, counted from the first byte that is not ASCII.
const ENCODING_SAMPLE_BYTES: usize = 32 << 10;

/// The names that one column goes by, the preferred first, in lower case and without punctuation.
pub(super) type Names = &'static [&'static str];

/// A column that the header must have, and what a message calls it.
type Required<'a> = (&'a str, Names);

/// A column's label, and the name that it is to go by.
pub(super) type Renamed<'a> = (&'a str, &'static str);

pub(super) struct Column {
    pub label: String,
    /// The label as [`Names`] spells it.
    pub key: String,
    /// From a label such as `Price (CHF)`.
    pub currency: Option<Currency>,
}

pub(super) struct Row {
    pub line: u64,
    cells: StringRecord,
}

pub(super) struct Table {
    pub columns: Vec<Column>,
    pub header_line: u64,
    /// The rows that have a cell for every column.
    pub rows: Vec<Row>,
    pub problems: Vec<Problem>,
    language: Language,
}

impl Column {
    pub fn is_labelled(&self, label: &str) -> bool {
        self.label.to_lowercase() == label.to_lowercase()
    }

    fn new(label: &str) -> Self {
        let label = cell::clean(label.trim().trim_matches('"')).into_owned();
        let lower = label.to_lowercase();
        let name = lower.strip_prefix("g:").or(lower.strip_prefix("c:")).unwrap_or(&lower);
        let mut words: Vec<_> = name.split(|c: char| !c.is_alphanumeric() && c != '€').collect();
        words.retain(|word| !word.is_empty());
        let currency = words.iter().skip(1).find_map(|word| cell::common_currency(word));
        if currency.is_some() {
            words.retain(|word| *word != "in" && cell::common_currency(word).is_none());
        }
        Self { key: words.concat(), label, currency }
    }
}

impl Row {
    /// The cell, or nothing where the file lacks the column.
    pub fn get(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|column| self.cells.get(column)).unwrap_or_default()
    }

    pub fn problem(&self, message: String) -> Problem {
        Problem { line: self.line, message }
    }
}

impl Table {
    /// Reads the table whose header is the first line with a column for each of `required`.
    pub fn parse(bytes: &[u8], required: &[Required], renamed: &[Renamed], l: Language) -> anyhow::Result<Self> {
        ensure!(bytes.len() <= MAX_BYTES, say!(l, "file-too-large", limit = MAX_BYTES >> 20));
        ensure!(
            !matches!(bytes, [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..]),
            say!(l, "file-workbook")
        );
        let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let header = find_header(&text, required, renamed, l)?;
        let body = text.splitn(header.index + 2, '\n').nth(header.index + 1).unwrap_or_default();
        let separator = char::from(header.separator);
        // A quote opens a field only directly after the separator.
        let body = match header.is_padded {
            true => Cow::Owned(body.replace(&format!("{separator} \""), &format!("{separator}\""))),
            false => Cow::Borrowed(body),
        };
        let header_line = header.index as u64 + 1;
        let mut table =
            Self { columns: header.columns, header_line, rows: Vec::new(), problems: Vec::new(), language: l };
        let mut rest = Some((body.as_bytes(), header_line + 1));
        for _ in 0..=MAX_OPEN_QUOTES {
            let Some((text, line)) = rest else { return Ok(table) };
            rest = table.read_rows(text, line, header.separator)?;
        }
        bail!(say!(l, "file-open-quotes", limit = MAX_OPEN_QUOTES))
    }

    /// Reads up to the end, or up to a quote that swallows later lines: then it returns where to go on.
    fn read_rows<'a>(&mut self, text: &'a [u8], mut line: u64, separator: u8) -> csv::Result<Option<(&'a [u8], u64)>> {
        let count = |bytes: &[u8], byte: u8| bytes.iter().filter(|other| **other == byte).count();
        let (mut reader, mut record, mut start) = (reader(text, separator), StringRecord::new(), 0);
        while reader.read_record(&mut record)? {
            let (end, next_line) = (reader.position().byte() as usize, reader.position().line());
            let blank = text[start..end].iter().take_while(|byte| **byte == b'\n').count();
            let (raw, row_line) = (&text[start + blank..end], line + blank as u64);
            let lines = next_line - record.position().map_or(1, csv::Position::line);
            let spans_lines = record.as_slice().contains('\n');
            if spans_lines && (count(raw, b'"') % 2 == 1 || record.len() != self.columns.len()) {
                self.leave_out(row_line, &say!(self.language, "row-open-quote"));
                let first_line = raw.iter().take_while(|byte| **byte != b'\n').count();
                return Ok(Some((&text[start + blank + first_line..], row_line)));
            }
            self.add(&record, row_line);
            (start, line) = (end, line + lines);
        }
        Ok(None)
    }

    fn add(&mut self, record: &StringRecord, line: u64) {
        let cells: StringRecord = record.iter().map(cell::clean).collect();
        let repeats_header = cells.iter().zip(&self.columns).all(|(cell, column)| cell == column.label);
        if cells.as_slice().is_empty() || repeats_header {
            return;
        }
        let named = self.columns.iter().rposition(|column| !column.key.is_empty()).map_or(0, |last| last + 1);
        // Cells that have slid sideways would put a cost where the price belongs.
        let cause = if cells.len() < named {
            say!(self.language, "row-few-fields", found = cells.len(), named = named)
        } else if cells.iter().skip(self.columns.len()).any(|cell| !cell.is_empty()) {
            say!(self.language, "row-many-fields", found = cells.len(), named = named)
        } else {
            return self.rows.push(Row { line, cells });
        };
        self.leave_out(line, &cause);
    }

    fn leave_out(&mut self, line: u64, cause: &str) {
        self.problems.push(Problem { line, message: say!(self.language, "row-left-out", cause = cause) });
    }

    /// Every column that goes by one of `names`, the preferred first.
    pub fn all_named(&self, names: Names) -> impl Iterator<Item = usize> {
        let named = |name| self.columns.iter().enumerate().filter(move |(_, column)| column.key == name);
        names.iter().copied().flat_map(named).map(|(index, _)| index)
    }

    /// The column with the most preferred of `names`. Two of that name leave it open which is meant.
    pub fn column(&self, names: Names) -> anyhow::Result<Option<usize>> {
        let mut found = self.all_named(names);
        let first = found.next();
        if let Some((first, second)) = first.zip(found.next()) {
            let (first, second) = (&self.columns[first], &self.columns[second]);
            let (line, a, b) = (self.header_line, cell::quote(&first.label), cell::quote(&second.label));
            ensure!(
                first.key != second.key,
                say!(self.language, "file-same-columns", line = line, first = a, second = b)
            );
        }
        Ok(first)
    }

    pub fn cells(&self, column: Option<usize>) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row.get(column))
    }
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let sample = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + ENCODING_SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sample], sample == bytes.len());
    detector.guess(Some(b"ch"), Utf8Detection::Allow).decode(bytes).0
}

fn reader(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

struct Header {
    index: usize,
    separator: u8,
    columns: Vec<Column>,
    /// A space follows each separator.
    is_padded: bool,
}

impl Header {
    fn split(index: usize, line: &str, separator: u8) -> Option<Self> {
        let record = reader(line.as_bytes(), separator).into_records().next()?.ok()?;
        let is_padded = record.iter().skip(1).all(|label| label.starts_with(' '));
        let columns = record.iter().take(MAX_COLUMNS).map(Column::new).collect();
        Some(Self { index, separator, columns, is_padded })
    }

    /// A column that had the name loses it.
    fn rename(&mut self, renamed: &[Renamed]) {
        for (label, name) in renamed {
            let Some(place) = self.columns.iter().position(|column| column.is_labelled(label)) else { continue };
            self.columns.iter_mut().filter(|other| other.key == *name).for_each(|other| other.key = "other".into());
            self.columns[place].key = (*name).to_owned();
        }
    }

    fn lacks<'a>(&self, required: &[Required<'a>]) -> Vec<&'a str> {
        let has = |names: Names| self.columns.iter().any(|column| names.contains(&column.key.as_str()));
        required.iter().filter(|(_, names)| !has(names)).map(|(called, _)| *called).collect()
    }
}

fn find_header(text: &str, required: &[Required], renamed: &[Renamed], l: Language) -> anyhow::Result<Header> {
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).take(HEADER_WITHIN_LINES);
    let mut nearest: Option<Header> = None;
    for header in lines.flat_map(|(index, line)| SEPARATORS.map(|separator| Header::split(index, line, separator))) {
        let Some(mut header) = header else { continue };
        header.rename(renamed);
        if header.lacks(required).is_empty() {
            return Ok(header);
        }
        if nearest.as_ref().is_none_or(|nearest| header.lacks(required).len() < nearest.lacks(required).len()) {
            nearest = Some(header);
        }
    }
    let Some(nearest) = nearest else { bail!(say!(l, "file-empty")) };
    let line = text.lines().nth(nearest.index).unwrap_or_default();
    let lacking = nearest.lacks(required).join(&format!(" {} ", say!(l, "file-nor-column")));
    bail!(say!(l, "file-no-column", column = lacking, line = nearest.index + 1, start = cell::quote(line)))
}
