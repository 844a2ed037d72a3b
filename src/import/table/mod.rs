//! Bytes to a table, whatever their format and encoding.

mod delimited;
mod feed;
mod workbook;

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;

use anyhow::{anyhow, bail, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::StringRecord;
use encoding_rs::Encoding;
use faden_bdi::money::Currency;
use flate2::read::MultiGzDecoder;
use itertools::Itertools;

use super::{MAX_BYTES, Problem, cell};
use crate::explain::words::{Language, say};

const MAX_COLUMNS: usize = 1_000;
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
    /// The last line has no line break, so the file may be cut off inside it.
    pub is_open_ended: bool,
    language: Language,
}

/// A row of a source without a header: values under their labels.
pub(super) struct Record {
    line: u64,
    cells: Vec<(String, String)>,
}

impl Record {
    pub fn new(line: u64) -> Self {
        Self { line, cells: Vec::new() }
    }

    pub fn has(&self, label: &str) -> bool {
        self.cells.iter().any(|(known, _)| known == label)
    }

    /// The first value for a label counts, unless it is empty.
    pub fn set(&mut self, label: &str, value: impl AsRef<str>) {
        if !value.as_ref().trim().is_empty() && !self.has(label) && self.cells.len() < MAX_COLUMNS {
            self.cells.push((label.to_owned(), cell::clean(value.as_ref()).into_owned()));
        }
    }

    pub fn append(&mut self, label: &str, separator: &str, value: &str) {
        match self.cells.iter_mut().find(|(known, _)| known == label) {
            Some((_, known)) => known.extend([separator, &cell::clean(value)]),
            None => self.set(label, value),
        }
    }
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

    pub fn rewrite(&mut self, change: impl Fn(usize, &str) -> Cow<str>) {
        self.cells = self.cells.iter().enumerate().map(|(column, text)| change(column, text)).collect();
    }

    pub fn problem(&self, message: String) -> Problem {
        Problem { line: self.line, message }
    }
}

impl Table {
    /// Reads the table whose header is the first line with a column for each of `required`.
    pub fn parse(bytes: &[u8], required: &[Required], renamed: &[Renamed], l: Language) -> anyhow::Result<Self> {
        ensure!(bytes.len() <= MAX_BYTES, say!(l, "file-too-large", limit = MAX_BYTES >> 20));
        if let [0x1f, 0x8b, ..] = bytes {
            let mut unpacked = Vec::new();
            let read = MultiGzDecoder::new(bytes).take(MAX_BYTES as u64 + 1).read_to_end(&mut unpacked);
            read.map_err(|error| anyhow!(say!(l, "file-gzip", cause = error.to_string())))?;
            ensure!(unpacked.len() <= MAX_BYTES, say!(l, "file-too-large", limit = MAX_BYTES >> 20));
            // Its checksum has shown that it is whole.
            return Ok(Self { is_open_ended: false, ..Self::of_unpacked(&unpacked, required, renamed, l)? });
        }
        Self::of_unpacked(bytes, required, renamed, l)
    }

    fn of_unpacked(bytes: &[u8], required: &[Required], renamed: &[Renamed], l: Language) -> anyhow::Result<Self> {
        if workbook::is_one(bytes) {
            let sheets =
                workbook::sheets(bytes).map_err(|it| anyhow!(say!(l, "file-workbook", cause = it.to_string())))?;
            let tables = sheets.iter().filter(|text| !text.is_empty()).map(|it| Self::of_csv(it, required, renamed, l));
            return tables.find_or_first(Result::is_ok).unwrap_or_else(|| bail!(say!(l, "file-empty")));
        }
        let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        if !feed::is_xml(&text) {
            return Self::of_csv(&text, required, renamed, l);
        }
        let mut table = Self::of_records(feed::items(&text, l)?, l);
        rename(&mut table.columns, renamed);
        let (lacking, labels) = (lacks(&table.columns, required), table.columns.iter().map(|it| &it.label).join(", "));
        ensure!(lacking.is_empty(), no_column(&lacking, table.header_line, &labels, l));
        Ok(table)
    }

    /// Labels that differ only in their spelling are one column.
    pub fn of_records(records: Vec<Record>, language: Language) -> Self {
        let (mut columns, mut places, mut rows) = (Vec::<Column>::new(), HashMap::new(), Vec::new());
        for Record { line, cells } in records {
            let mut values = Vec::new();
            for (label, value) in cells {
                let place = *places.entry(label).or_insert_with_key(|label| {
                    let column = Column::new(label);
                    columns.iter().position(|known| known.key == column.key).or_else(|| {
                        (columns.len() < MAX_COLUMNS).then(|| columns.push(column)).map(|()| columns.len() - 1)
                    })
                });
                let Some(place) = place else { continue };
                values.resize(values.len().max(place + 1), None);
                values[place].get_or_insert(value);
            }
            rows.push(Row { line, cells: values.into_iter().map(Option::unwrap_or_default).collect() });
        }
        let header_line = rows.first().map_or(1, |row| row.line);
        Self { columns, header_line, rows, problems: Vec::new(), is_open_ended: false, language }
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

/// A column that had the name loses it.
fn rename(columns: &mut [Column], renamed: &[Renamed]) {
    for (label, name) in renamed {
        let Some(place) = columns.iter().position(|column| column.is_labelled(label)) else { continue };
        columns.iter_mut().filter(|other| other.key == *name).for_each(|other| other.key = "other".into());
        columns[place].key = (*name).to_owned();
    }
}

fn lacks<'a>(columns: &[Column], required: &[Required<'a>]) -> Vec<&'a str> {
    let has = |names: Names| columns.iter().any(|column| names.contains(&column.key.as_str()));
    required.iter().filter(|(_, names)| !has(names)).map(|(called, _)| *called).collect()
}

fn no_column(lacking: &[&str], line: u64, start: &str, l: Language) -> String {
    let lacking = lacking.join(&format!(" {} ", say!(l, "file-nor-column")));
    say!(l, "file-no-column", column = lacking, line = line, start = cell::quote(start))
}
