//! Shopware 6's default product profile. A variant inherits each cell that it leaves empty.

use std::collections::{HashMap, HashSet};

use anyhow::ensure;

use super::{Export, Field, Source, Variant, lacks_parent};
use crate::import::table::{Record, Row};

const KEY: Field = (&["id"], "what parent_id refers to");
const PARENT: Field = (&["parentid"], "item_group_id");
const NUMBER: Field = (&["productnumber"], "id");
const ACTIVE: Field = (&["active"], "active");
const GROSS: Field = (&["pricegross"], "price");
const STOCK: Field = (&["availablestock", "stock"], "quantity");
const CHANNELS: Field = (&["saleschannel"], "active");
/// The role is the feed's column.
const INHERITED: [Field; 8] = [
    (&["name"], "title"),
    (&["description"], "description"),
    (&["purchasepricesnet"], "cost_of_goods_sold"),
    (&["taxrate"], "vat_percent"),
    (&["manufacturername"], "brand"),
    (&["covermediaurl"], "image_link"),
    (&["ean"], "gtin"),
    (&["manufacturernumber"], "mpn"),
];

pub(super) const EXPORT: Export = Export {
    name: "Shopware",
    marks: &[NUMBER, (&["pricegross", "pricenet"], "")],
    fields: &[
        KEY,
        PARENT,
        NUMBER,
        ACTIVE,
        GROSS,
        STOCK,
        CHANNELS,
        INHERITED[0],
        INHERITED[1],
        INHERITED[2],
        INHERITED[3],
        INHERITED[4],
        INHERITED[5],
        INHERITED[6],
        INHERITED[7],
    ],
    variants,
};

fn variants(source: &Source) -> anyhow::Result<Vec<Variant>> {
    ensure!(source.has(GROSS), "this export of Shopware's has no column price_gross: add it to the profile");
    let [key, parent_key, number, active, gross, stock] =
        [KEY, PARENT, NUMBER, ACTIVE, GROSS, STOCK].map(|field| source.column(field));
    let (rows, inherited) = (&source.0.rows, INHERITED.map(|field| (source.column(field), field.1)));
    let by_key: HashMap<_, _> = rows.iter().filter(|row| !key(row).is_empty()).map(|row| (key(row), row)).collect();
    let parents: HashSet<_> = rows.iter().map(parent_key).filter(|key| !key.is_empty()).collect();
    let is_nowhere = source.is_left_empty(CHANNELS);
    let variant = |row| {
        let (parent, is_parent) = (by_key.get(parent_key(row)).copied(), parents.contains(key(row)));
        let inherit = |column| own_or_parents(column, row, parent);
        let mut record = Record::new(row.line);
        record.set("id", number(row));
        // A purchase price that nobody has entered is 0.
        let is_known = |label: &str, text: &str| label != "cost_of_goods_sold" || text.parse() != Ok(0.0);
        let values = inherited.iter().map(|(column, label)| (label, inherit(*column)));
        values.filter(|(label, text)| is_known(label, text)).for_each(|(label, text)| record.set(label, text));
        if !is_parent {
            record.set("price", inherit(gross));
            record.set("quantity", stock(row));
        }
        // Shopware writes nothing for false, too.
        let is_on = ["1", "true"].contains(&inherit(active).to_lowercase().as_str()) || !source.has(ACTIVE);
        let is_on = is_on && !(is_nowhere(row) && parent.is_none_or(is_nowhere));
        let is_orphan = parent.is_none() && !parent_key(row).is_empty();
        Variant {
            line: row.line,
            group: parent.map(|parent| number(parent).to_owned()),
            parent_of: is_parent.then(|| number(row).to_owned()),
            is_active: is_on || is_parent || is_orphan,
            record: if is_orphan { Err(lacks_parent(parent_key(row))) } else { Ok(record) },
        }
    };
    Ok(rows.iter().map(variant).collect())
}

fn own_or_parents<'a>(column: impl Fn(&'a Row) -> &'a str, row: &'a Row, parent: Option<&'a Row>) -> &'a str {
    parent.filter(|_| column(row).is_empty()).map_or(column(row), &column)
}
