//! Magento 2's product export. A configurable product names its variants, each of which has a row of its own.

use std::collections::HashMap;

use itertools::Itertools;
use rust_decimal::Decimal;

use super::{Export, Field, Source, Variant, set_categories};
use crate::import::cell::quote;
use crate::import::table::{Record, Row};

const SKU: Field = (&["sku"], "id");
const VIEW: Field = (&["storeviewcode"], "rows of a single store view are skipped");
const TYPE: Field = (&["producttype"], "the kind of row");
const ONLINE: Field = (&["productonline"], "active");
const VISIBILITY: Field = (&["visibility"], "active");
const CATEGORIES: Field = (&["categories"], "product_type");
const VARIATIONS: Field = (&["configurablevariations"], "item_group_id and options");
const ATTRIBUTES: Field = (&["additionalattributes"], "brand, cost, gtin, size, color and material");
const PRICE: Field = (&["price"], "price");
const SPECIAL: Field = (&["specialprice"], "sale_price");
const FROM: Field = (&["specialpricefromdate"], "sale_price_start");
const TO: Field = (&["specialpricetodate"], "sale_price_end");
const QUANTITY: Field = (&["qty"], "quantity");
const IN_STOCK: Field = (&["isinstock"], "availability");
const MANAGED: Field = (&["managestock"], "availability");
const AS_CONFIGURED: Field = (&["useconfigmanagestock"], "availability");
const BACKORDERS: Field = (&["allowbackorders"], "availability");
const BACKORDERS_AS_CONFIGURED: Field = (&["useconfigbackorders"], "availability");
const RESERVE: Field = (&["outofstockqty"], "quantity");
const RESERVE_AS_CONFIGURED: Field = (&["useconfigminqty"], "quantity");
const WEBSITES: Field = (&["productwebsites"], "active");
const NAME: Field = (&["name"], "title");
const DESCRIPTION: Field = (&["description"], "description");
const SUMMARY: Field = (&["shortdescription"], "description");
const CROSS_SELLS: Field = (&["crosssellskus"], "cross_sellings");
/// Those of the additional attributes that are read, with the feed's column.
const KNOWN_ATTRIBUTES: [(&str, &str); 9] = [
    ("manufacturer", "brand"),
    ("brand", "brand"),
    ("cost", "cost_of_goods_sold"),
    ("ean", "gtin"),
    ("gtin", "gtin"),
    ("mpn", "mpn"),
    ("size", "size"),
    ("color", "color"),
    ("material", "material"),
];

pub(super) const EXPORT: Export = Export {
    name: "Magento",
    marks: &[SKU, (&["productonline", "storeviewcode", "attributesetcode"], "")],
    fields: &[
        SKU,
        VIEW,
        TYPE,
        ONLINE,
        VISIBILITY,
        CATEGORIES,
        VARIATIONS,
        ATTRIBUTES,
        PRICE,
        SPECIAL,
        FROM,
        TO,
        QUANTITY,
        IN_STOCK,
        MANAGED,
        AS_CONFIGURED,
        BACKORDERS,
        BACKORDERS_AS_CONFIGURED,
        RESERVE,
        RESERVE_AS_CONFIGURED,
        WEBSITES,
        NAME,
        DESCRIPTION,
        SUMMARY,
        CROSS_SELLS,
    ],
    variants,
};

/// `size=M,color=Blue`
fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(',').filter_map(|pair| pair.split_once('=')).map(|(name, value)| (name.trim(), value.trim_matches('"')))
}

/// A path begins with the store's root, which no shopper sees. The deepest comes first.
fn categories(text: &str) -> impl Iterator<Item = String> {
    let paths = text.split(',').map(|path| path.split('/').skip(1).collect_vec()).filter(|levels| !levels.is_empty());
    paths.sorted_by_key(|levels| std::cmp::Reverse(levels.len())).map(|levels| levels.join(" > "))
}

/// A reader of a product's own setting. Where the shop's holds instead, the export does not tell it.
fn unless_configured<'a>(source: &Source<'a>, fields: (Field, Field)) -> impl Fn(&'a Row) -> &'a str + use<'a> {
    let (own, as_configured) = (source.column(fields.0), source.column(fields.1));
    move |row| if as_configured(row) == "1" { "" } else { own(row) }
}

/// The whole units above the reserve. What is no number stays, and is reported.
fn salable(quantity: &str, reserve: &str) -> String {
    let reserve = reserve.parse().unwrap_or(Decimal::ZERO).max(Decimal::ZERO);
    quantity.parse::<Decimal>().map_or_else(|_| quantity.into(), |it| it.saturating_sub(reserve).floor().to_string())
}

fn variants(source: &Source) -> anyhow::Result<Vec<Variant>> {
    let [sku, view, kind, online, visibility, variations] =
        [SKU, VIEW, TYPE, ONLINE, VISIBILITY, VARIATIONS].map(|field| source.column(field));
    let [in_stock, attributes, paths] = [IN_STOCK, ATTRIBUTES, CATEGORIES].map(|field| source.column(field));
    let [texts, figures] = [&[SKU, NAME, DESCRIPTION, SUMMARY, CROSS_SELLS][..], &[PRICE, SPECIAL, FROM, TO]]
        .map(|fields| fields.iter().map(|field| (source.column(*field), field.1)).collect_vec());
    let (rows, is_nowhere) = (source.0.rows.iter().filter(|row| view(row).is_empty()), source.is_left_empty(WEBSITES));
    let is_enabled = |row| matches!(online(row), "" | "1") && !is_nowhere(row);
    let is_on = |row| is_enabled(row) && !visibility(row).eq_ignore_ascii_case("Not Visible Individually");
    let mut parents = HashMap::new();
    for (row, options) in
        rows.clone().filter(|row| is_on(row)).flat_map(|row| variations(row).split('|').map(move |it| (row, it)))
    {
        parents.extend(pairs(options).find(|(name, _)| *name == "sku").map(|(_, child)| (child, (row, options))));
    }
    let [managed, backorders, reserve] =
        [(MANAGED, AS_CONFIGURED), (BACKORDERS, BACKORDERS_AS_CONFIGURED), (RESERVE, RESERVE_AS_CONFIGURED)]
            .map(|fields| unless_configured(source, fields));
    let quantity = source.column(QUANTITY);
    let variant = |row| {
        let (parent, is_parent) = (parents.get(sku(row)).copied(), kind(row) == "configurable");
        let mut record = Record::new(row.line);
        texts.iter().for_each(|(column, label)| record.set(label, column(row)));
        set_categories(&mut record, categories(paths(row)));
        let options = pairs(parent.map_or("", |(_, options)| options)).filter(|(name, _)| *name != "sku");
        options.for_each(|(axis, value)| record.set(axis, value));
        for (name, value) in pairs(attributes(row)) {
            let known = KNOWN_ATTRIBUTES.iter().find(|(known, _)| *known == name);
            let is_option = |label: &str| matches!(label, "size" | "color" | "material");
            let known = known.filter(|(_, label)| !(is_parent && is_option(label)));
            known.into_iter().for_each(|(_, label)| record.set(label, value.replace('|', ", ")));
        }
        if !is_parent {
            figures.iter().for_each(|(column, label)| record.set(label, column(row)));
            record.set("quantity", salable(quantity(row), reserve(row)));
            let is_out = |row| in_stock(row) == "0";
            let availability = match () {
                () if managed(row) == "0" => "backorder",
                () if is_out(row) || parent.is_some_and(|(parent, _)| is_out(parent)) => "out_of_stock",
                () if matches!(backorders(row), "1" | "2") => "backorder",
                () => "in_stock",
            };
            record.set("availability", availability);
        }
        Variant {
            line: row.line,
            group: parent.map(|(parent, _)| sku(parent).to_owned()),
            parent_of: is_parent.then(|| sku(row).to_owned()),
            is_active: if parent.is_some() { is_enabled(row) } else { is_on(row) },
            record: match kind(row) {
                "" | "simple" | "virtual" | "downloadable" | "configurable" => Ok(record),
                other => Err(format!("a product of the type {} has no price of its own", quote(other))),
            },
        }
    };
    Ok(rows.map(variant).collect())
}
