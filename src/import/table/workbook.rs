//! A workbook's sheets, each as the CSV file that it could have been saved as.

use std::collections::HashMap;
use std::io::Cursor;

use anyhow::{anyhow, ensure};
use calamine::{Data, Dimensions, Reader, Sheets};
use itertools::Itertools;

use super::MAX_COLUMNS;
use crate::import::{MAX_BYTES, cell};

const MAX_COPIES_A_CELL: usize = 16;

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
        drop(reader);
        fill_merged(&mut cells, &workbook.merge_cells_by_sheet_name(name)?);
        return Ok(cells);
    }
    let range = workbook.worksheet_range(name)?;
    let (top, left) = range.start().unwrap_or_default();
    Ok(range.used_cells().map(|(row, column, it)| (row + top as usize, column + left as usize, it.clone())).collect())
}

/// A cell that is merged down a column holds for each of those rows that has a cell of its own.
fn fill_merged(cells: &mut Vec<Cell>, merged: &[Dimensions]) {
    let rows = cells.iter().map(|(row, ..)| *row).sorted().dedup().collect_vec();
    let values: HashMap<_, _> =
        cells.iter().take_while(|_| !merged.is_empty()).map(|(row, column, value)| ((*row, *column), value)).collect();
    let copies = merged.iter().flat_map(|Dimensions { start: (top, column), end: (bottom, _) }| {
        let (top, column) = (*top as usize, *column as usize);
        let below = rows[rows.partition_point(|row| *row <= top)..].iter().take_while(|row| **row <= *bottom as usize);
        let value = values.get(&(top, column));
        below.map_while(move |row| Some((*row, column, Data::clone(value?))))
    });
    // Ranges that overlap, as in a damaged file, would fill the memory.
    let copies = copies.take(cells.len() * MAX_COPIES_A_CELL).collect_vec();
    cells.extend(copies);
    cells.sort_by_key(|(row, ..)| *row);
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
