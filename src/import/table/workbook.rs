//! A workbook's sheets, each as the CSV file that it could have been saved as.

use std::io::Cursor;

use anyhow::{anyhow, ensure};
use calamine::{Data, Reader, Sheets};
use itertools::Itertools;

use super::MAX_COLUMNS;
use crate::import::{MAX_BYTES, cell};

/// A cell's row, column and value.
type Cell = (usize, usize, Data);

pub(super) fn is_one(bytes: &[u8]) -> bool {
    matches!(bytes, [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..])
}

/// A line of the text is a row of the sheet.
pub(super) fn sheets(bytes: &[u8]) -> anyhow::Result<Vec<String>> {
    let unpacked = zip::ZipArchive::new(Cursor::new(bytes)).ok().and_then(|archive| archive.decompressed_size());
    ensure!(unpacked.is_none_or(|size| size <= MAX_BYTES as u128), "it unpacks to over {} MiB", MAX_BYTES >> 20);
    // The library trusts some lengths in a damaged file.
    std::panic::catch_unwind(|| read(bytes)).unwrap_or_else(|_| Err(anyhow!("it is damaged")))
}

fn read(bytes: &[u8]) -> anyhow::Result<Vec<String>> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?;
    let shown = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.visible == calamine::SheetVisible::Visible && sheet.typ == calamine::SheetType::WorkSheet
    });
    let names = shown.map(|sheet| sheet.name.clone()).collect_vec();
    names.iter().map(|name| as_csv(cells(&mut workbook, name)?)).collect()
}

fn cells(workbook: &mut Sheets<Cursor<&[u8]>>, name: &str) -> anyhow::Result<Vec<Cell>> {
    // A range takes memory for every empty cell up to the farthest full one.
    if let Sheets::Xlsx(workbook) = workbook {
        let (mut reader, mut cells) = (workbook.worksheet_cells_reader(name)?, Vec::new());
        while let Some(cell) = reader.next_cell()? {
            let ((row, column), value) = (cell.get_position(), Data::from(cell.get_value().clone()));
            cells.extend((value != Data::Empty).then_some((row as usize, column as usize, value)));
        }
        return Ok(cells);
    }
    let range = workbook.worksheet_range(name)?;
    let (top, left) = range.start().unwrap_or_default();
    Ok(range.used_cells().map(|(row, column, it)| (row + top as usize, column + left as usize, it.clone())).collect())
}

fn as_csv(mut cells: Vec<Cell>) -> anyhow::Result<String> {
    cells.retain(|(_, column, _)| *column < MAX_COLUMNS);
    let width = cells.iter().map(|(_, column, _)| column + 1).max().unwrap_or_default();
    let (mut text, mut lines) = (String::new(), 0);
    for row in cells.chunk_by(|one, other| one.0 == other.0) {
        let mut fields = vec![String::new(); width];
        row.iter()
            .for_each(|(_, column, value)| fields[*column] = format!("\"{}\"", spell(value).replace('"', "\"\"")));
        let empty = row[0].0.saturating_sub(lines);
        ensure!(text.len() + empty <= MAX_BYTES, "a sheet holds over {} MiB", MAX_BYTES >> 20);
        text.extend(["\n".repeat(empty), fields.join(","), "\n".into()]);
        lines += empty + 1;
    }
    Ok(text)
}

fn spell(value: &Data) -> String {
    match value {
        // A spreadsheet shows 15 digits, and the rest is noise.
        Data::Float(number) => cell::unambiguous(format!("{number:.14e}").parse().unwrap_or(*number).to_string()),
        Data::DateTime(time) => match time.as_datetime() {
            Some(time) if time.time() == chrono::NaiveTime::MIN => time.date().to_string(),
            time => time.map(|time| time.format("%Y-%m-%dT%H:%M:%S").to_string()).unwrap_or_default(),
        },
        other => cell::clean(&other.to_string()).into_owned(),
    }
}
