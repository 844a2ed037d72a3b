//! The product file: a Google Merchant feed with one row per variant, or a shop's export.

mod columns;
mod export;
mod extra;
pub mod file;
mod item;
mod product;

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::bail;
use chrono::Utc;
use columns::{GROUP, ID, TITLE};
use faden_actors::ports::shop::FileEnd;
use faden_bdi::money::Currency;
use faden_bdi::percept::ProductSheet;
use faden_bdi::time::Time;
use item::{Item, Layout};
use itertools::Itertools;
use rust_decimal::Decimal;

pub use super::Problem;
use super::cell::{clean, quote};
use super::table::Table;

pub const IGNORED: &str = "ignored";

/// What the file may leave unsaid.
#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    /// Applies where no price names a currency.
    pub currency: Currency,
    pub vat_percent: Decimal,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Catalog {
    /// In the file's order.
    pub sheets: Vec<ProductSheet>,
    pub problems: Vec<Problem>,
    /// When a `sale_price` next begins or ends, so that the same file gives other prices.
    pub changes_at: Option<Time>,
    pub end: FileEnd,
    pub reading: Reading,
}

/// How the file was understood.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// The shop whose export it is.
    pub export_of: Option<&'static str>,
    /// Each column's label, and what it is taken for.
    pub columns: Vec<(String, &'static str)>,
    /// The rows that are marked as not for sale.
    pub inactive: usize,
}

/// Fails only where no product can be loaded. Sale prices are those in force now.
pub fn parse(bytes: &[u8], defaults: &Defaults) -> anyhow::Result<Catalog> {
    let mut table = Table::parse(bytes, &[("id", ID), ("title", TITLE)], &[], Default::default())?;
    let mut problems = std::mem::take(&mut table.problems);
    let lines = table.rows.last().map(|row| row.line).into_iter().chain(problems.last().map(|problem| problem.line));
    let open_line = lines.max().filter(|_| table.is_open_ended);
    let export = export::as_feed(&mut table, &mut problems)?;
    decode_entities(&mut table);
    columns::settle_by_values(&mut table);
    let layout = Layout::of(&table, defaults, Utc::now(), &mut problems)?;
    let rows = table.rows.len();
    table.rows.retain(|row| layout.is_for_sale(row));
    let (export_of, columns) = export.unzip();
    let columns = columns.unwrap_or_else(|| layout.roles(&table));
    let reading = Reading { export_of, columns, inactive: rows - table.rows.len() };
    let items = read_items(&table, &layout, &mut problems);
    let end = match items.iter().find(|item| Some(item.row.line) == open_line) {
        Some(item) => FileEnd::Open(item.variant.sku.clone()),
        None if problems.iter().any(|problem| Some(problem.line) == open_line) => FileEnd::Broken,
        None => FileEnd::Whole,
    };
    problems.sort_by_key(|problem| problem.line);
    match problems.first() {
        Some(problem) if items.is_empty() => bail!("no row can be loaded: {problem}"),
        None if items.is_empty() => bail!("there is no product for sale under the header"),
        _ => {}
    }
    let changes_at = items.iter().filter_map(|item| item.changes_at).min();
    let sheets = group(items).into_iter().map(|items| product::sheet(items, &layout)).collect();
    Ok(Catalog { sheets, problems, changes_at, end, reading })
}

/// Many feeds are written by a template for web pages. An id is taken as it stands.
fn decode_entities(table: &mut Table) {
    let (ids, width) = (table.all_named(ID).chain(table.all_named(GROUP)).collect_vec(), table.columns.len());
    for row in table.rows.iter_mut().filter(|row| (0..width).any(|column| row.get(column).contains('&'))) {
        row.rewrite(|column, text| match html_escape::decode_html_entities(text) {
            Cow::Owned(decoded) if !ids.contains(&column) => clean(&decoded).into_owned().into(),
            _ => text.into(),
        });
    }
}

fn read_items<'a>(table: &'a Table, layout: &Layout, problems: &mut Vec<Problem>) -> Vec<Item<'a>> {
    let mut lines = HashMap::new();
    let mut items = Vec::with_capacity(table.rows.len());
    for row in &table.rows {
        let mut remarks = Vec::new();
        let item = layout.item(row, &mut remarks).and_then(|item| {
            match *lines.entry(item.variant.sku.clone()).or_insert(row.line) {
                line if line == row.line => Ok(item),
                line => Err(format!("id {} is already on line {line}", quote(item.variant.sku.as_str()))),
            }
        });
        match item {
            Ok(item) => {
                problems.extend(remarks.iter().map(|remark| row.problem(format!("{remark}; loaded without it"))));
                items.push(item);
            }
            Err(cause) => problems.push(row.problem(format!("{cause}; the row is left out"))),
        }
    }
    items
}

fn group(items: Vec<Item<'_>>) -> Vec<Vec<Item<'_>>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<Item>> = Vec::new();
    for item in items {
        let place = *places.entry(item.product.clone()).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
