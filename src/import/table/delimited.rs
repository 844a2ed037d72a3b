//! Text to a table: the separator, the header's line and the rows under it.

use std::borrow::Cow;

use anyhow::bail;
use csv::{ReaderBuilder, StringRecord};

use super::{Column, MAX_COLUMNS, Renamed, Required, Row, Table, lacks, no_column, rename};
use crate::explain::words::{Language, say};
use crate::import::{Problem, cell};

const SEPARATORS: [u8; 4] = *b",;\t|";
const HEADER_WITHIN_LINES: usize = 50;
/// Each one has the rest of the file read again.
const MAX_OPEN_QUOTES: usize = 100;

impl Table {
    pub(super) fn of_csv(text: &str, required: &[Required], renamed: &[Renamed], l: Language) -> anyhow::Result<Self> {
        let header = find_header(text, required, renamed, l)?;
        let body = text.splitn(header.index + 2, '\n').nth(header.index + 1).unwrap_or_default();
        let separator = char::from(header.separator);
        // A quote opens a field only directly after the separator.
        let body = match header.is_padded {
            true => Cow::Owned(body.replace(&format!("{separator} \""), &format!("{separator}\""))),
            false => Cow::Borrowed(body),
        };
        let header_line = header.index as u64 + 1;
        let mut table = Self {
            columns: header.columns,
            header_line,
            rows: Vec::new(),
            problems: Vec::new(),
            is_open_ended: !text.ends_with('\n'),
            language: l,
        };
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
            // A stray quote that a later line happens to close has swallowed whole rows.
            let is_row = |line: &[u8]| count(line, separator) + 1 == self.columns.len();
            let own_lines = || raw.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
            let first_line = own_lines().next().unwrap_or_default();
            let is_stray = || own_lines().nth(1).is_some() && own_lines().all(is_row);
            if spans_lines && (count(raw, b'"') % 2 == 1 || record.len() != self.columns.len() || is_stray()) {
                // Many tab-separated files know no quoting at all.
                match separator == b'\t' && is_row(first_line) {
                    true => self.add(&String::from_utf8_lossy(first_line).split('\t').collect(), row_line),
                    false => self.leave_out(row_line, &say!(self.language, "row-open-quote")),
                }
                return Ok(Some((&text[start + blank + first_line.len()..], row_line)));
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
}

fn find_header(text: &str, required: &[Required], renamed: &[Renamed], l: Language) -> anyhow::Result<Header> {
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).take(HEADER_WITHIN_LINES);
    let mut nearest: Option<Header> = None;
    for header in lines.flat_map(|(index, line)| SEPARATORS.map(|separator| Header::split(index, line, separator))) {
        let Some(mut header) = header else { continue };
        rename(&mut header.columns, renamed);
        if lacks(&header.columns, required).is_empty() {
            return Ok(header);
        }
        if nearest
            .as_ref()
            .is_none_or(|nearest| lacks(&header.columns, required).len() < lacks(&nearest.columns, required).len())
        {
            nearest = Some(header);
        }
    }
    let Some(nearest) = nearest else { bail!(say!(l, "file-empty")) };
    let line = text.lines().nth(nearest.index).unwrap_or_default();
    bail!(no_column(&lacks(&nearest.columns, required), nearest.index as u64 + 1, line, l))
}
