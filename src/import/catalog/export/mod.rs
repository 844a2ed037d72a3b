//! The product exports of shop systems, rewritten as the feed that says the same. Only the columns that are known here
//! are read, since an export holds much that is not for shoppers.

mod magento;
mod shopware;
mod woocommerce;

use std::collections::HashSet;

use super::IGNORED;
use super::columns::PRICE;
use crate::import::Problem;
use crate::import::cell::quote;
use crate::import::table::{Names, Record, Row, Table};

/// The names of a column, and what it is taken for.
type Field = (Names, &'static str);
/// Each column's label, and what it is taken for.
type Roles = Vec<(String, &'static str)>;

struct Export {
    name: &'static str,
    /// It is known by having all of these.
    marks: &'static [Field],
    fields: &'static [Field],
    variants: fn(&Source) -> anyhow::Result<Vec<Variant>>,
}

/// A row of the feed, or why there is none.
struct Variant {
    line: u64,
    /// Its parent's SKU.
    group: Option<String>,
    /// Its own, if it is the row of a product that has variants.
    parent_of: Option<String>,
    is_active: bool,
    record: Result<Record, String>,
}

struct Source<'a>(&'a Table);

impl<'a> Source<'a> {
    fn has(&self, (names, _): Field) -> bool {
        self.0.all_named(names).next().is_some()
    }

    /// A reader of the field's cells.
    fn column(&self, (names, _): Field) -> impl Fn(&'a Row) -> &'a str + Copy + use<'a> {
        let column = self.0.all_named(names).next();
        move |row| row.get(column)
    }

    /// Whether a row's cell is empty although others are filled, as for a product that is in no storefront.
    fn is_left_empty(&self, field: Field) -> impl Fn(&'a Row) -> bool + Copy + use<'a> {
        let column = self.column(field);
        let is_in_use = self.0.rows.iter().any(|row| !column(row).is_empty());
        move |row| is_in_use && column(row).is_empty()
    }
}

fn set_categories(record: &mut Record, paths: impl IntoIterator<Item = String>) {
    paths.into_iter().for_each(|path| record.append("further_categories", "|", &path.replace('|', "/")));
}

fn lacks_parent(parent: &str) -> String {
    format!("its parent {} is not in the file", quote(parent))
}

/// Leaves a table that is no export as it is.
pub(super) fn as_feed(table: &mut Table, problems: &mut Vec<Problem>) -> anyhow::Result<Option<(&'static str, Roles)>> {
    let source = Source(table);
    let is_it = |export: &&Export| {
        // A column `price` that the shop does not write shows a file of the merchant's own making.
        let is_its_own = |at: usize| export.fields.iter().any(|(names, _)| names.contains(&&*table.columns[at].key));
        export.marks.iter().all(|mark| source.has(*mark)) && table.all_named(PRICE).all(is_its_own)
    };
    let Some(export) = [&shopware::EXPORT, &magento::EXPORT, &woocommerce::EXPORT].into_iter().find(is_it) else {
        return Ok(None);
    };
    let role = |key: &str| {
        let field = export.fields.iter().find(|(names, _)| names.contains(&key));
        field.map(|(_, role)| *role).or(woocommerce::attribute_role(key)).unwrap_or(IGNORED)
    };
    let roles = table.columns.iter().map(|column| (column.label.clone(), role(&column.key))).collect();
    let variants = (export.variants)(&source)?;
    let sold = variants.iter().filter(|variant| variant.is_active && variant.record.is_ok());
    let groups: HashSet<_> = sold.filter_map(|variant| variant.group.clone()).collect();
    let mut records = Vec::new();
    for Variant { line, group, parent_of, is_active, record } in variants {
        let is_active = is_active && parent_of.is_none_or(|own| groups.contains(&own));
        match record {
            Ok(mut record) => {
                record.set("item_group_id", group.unwrap_or_default());
                record.set("active", is_active.to_string());
                records.push(record);
            }
            Err(cause) if is_active => {
                problems.push(Problem { line, message: format!("{cause}; the row is left out") })
            }
            Err(_) => {}
        }
    }
    *table = Table::of_records(records, Default::default());
    Ok(Some((export.name, roles)))
}
