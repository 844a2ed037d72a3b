//! The product file: a Google Merchant feed with one row per variant.

mod extra;
mod item;
mod product;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, bail};
use chrono::Utc;
use faden_bdi::money::Currency;
use faden_bdi::percept::ProductSheet;
use faden_bdi::time::Time;
use item::{ID, Item, Layout, TITLE};
use rust_decimal::Decimal;

pub use super::Problem;
use super::cell::quote;
use super::table::Table;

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
}

pub fn read(path: &Path, defaults: &Defaults) -> anyhow::Result<Catalog> {
    parse(&super::load(path)?, defaults).with_context(|| format!("the product file {}", path.display()))
}

/// Fails only where no product can be loaded. Sale prices are those in force now.
pub fn parse(bytes: &[u8], defaults: &Defaults) -> anyhow::Result<Catalog> {
    let mut table = Table::parse(bytes, &[("id", ID), ("title", TITLE)], &[], Default::default())?;
    let mut problems = std::mem::take(&mut table.problems);
    let layout = Layout::of(&table, defaults, Utc::now(), &mut problems)?;
    let items = read_items(&table, &layout, &mut problems);
    problems.sort_by_key(|problem| problem.line);
    match problems.first() {
        Some(problem) if items.is_empty() => bail!("no row can be loaded: {problem}"),
        None if items.is_empty() => bail!("there is no product under the header"),
        _ => {}
    }
    let changes_at = items.iter().filter_map(|item| item.changes_at).min();
    let sheets = group(items).into_iter().map(|items| product::sheet(items, &layout)).collect();
    Ok(Catalog { sheets, problems, changes_at })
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
