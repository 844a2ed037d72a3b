//! WooCommerce's product export, with English or German labels. A variation names its parent.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::ensure;
use itertools::Itertools;
use regex::Regex;

use super::{Export, Field, Source, Variant, lacks_parent, set_categories};
use crate::import::cell::quote;
use crate::import::table::{Record, Row};

const KEY: Field = (&["id"], "id, where there is no SKU");
const TYPE: Field = (&["type", "typ"], "the kind of row");
const SKU: Field = (&["sku", "artikelnummer"], "id");
const PUBLISHED: Field = (&["published", "veröffentlicht"], "active");
const VISIBILITY: Field = (&["visibilityincatalog", "visibilityincatalogue", "sichtbarkeitimkatalog"], "active");
const PARENT: Field = (&["parent", "übergeordnetesprodukt"], "item_group_id");
const CATEGORIES: Field = (&["categories", "kategorien"], "product_type");
const IMAGES: Field = (&["images", "bilder"], "image_link");
const PRICE: Field = (&["regularprice", "regulärerpreis"], "price");
const SALE: Field = (&["saleprice", "angebotspreis"], "sale_price");
const FROM: Field = (
    &["datesalepricestarts", "datumandemangebotspreisbeginnt", "datumandemderangebotspreisbeginnt"],
    "sale_price_start",
);
const TO: Field =
    (&["datesalepriceends", "datumandemangebotspreisendet", "datumandemderangebotspreisendet"], "sale_price_end");
const IN_STOCK: Field = (&["instock", "vorrätig"], "availability");
const STOCK: Field = (&["stock", "bestand", "lager"], "quantity");
const BACKORDERS: Field =
    (&["backordersallowed", "lieferrückstandeerlaubt", "lieferrückständeerlaubt"], "availability");
const NAME: Field = (&["name"], "title");
const DESCRIPTION: Field = (&["description", "beschreibung"], "description");
const SUMMARY: Field = (&["shortdescription", "kurzbeschreibung"], "description");
const BRAND: Field = (&["brands", "marken"], "brand");
const GTIN: Field = (&["gtinupceanorisbn", "gtinupceanoderisbn"], "gtin");
const CROSS_SELLS: Field = (&["crosssells", "crosssellsquerverkäufe"], "cross_sellings");
const COST: Field = (&["costofgoods"], "cost_of_goods_sold");

pub(super) const EXPORT: Export = Export {
    name: "WooCommerce",
    marks: &[TYPE, PRICE],
    fields: &[
        KEY,
        TYPE,
        SKU,
        PUBLISHED,
        VISIBILITY,
        PARENT,
        CATEGORIES,
        IMAGES,
        PRICE,
        SALE,
        FROM,
        TO,
        IN_STOCK,
        STOCK,
        BACKORDERS,
        NAME,
        DESCRIPTION,
        SUMMARY,
        BRAND,
        GTIN,
        CROSS_SELLS,
        COST,
    ],
    variants,
};

static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^attribute?(\d+)(?:(name)|(values|werte)|(visible|sichtbar))$").expect("the pattern is valid")
});

pub(super) fn attribute_role(key: &str) -> Option<&'static str> {
    ATTRIBUTE.is_match(key).then_some("option or attribute")
}

/// The columns of each attribute's name, values and visibility.
fn attributes(source: &Source) -> Vec<[Option<usize>; 3]> {
    let found = source.0.columns.iter().enumerate().filter_map(|(at, it)| Some((at, ATTRIBUTE.captures(&it.key)?)));
    let by_number =
        found.into_group_map_by(|(_, parts)| parts[1].to_owned()).into_iter().sorted_by_key(|it| it.0.clone());
    by_number.map(|(_, all)| [2, 3, 4].map(|part| Some(all.iter().find(|it| it.1.get(part).is_some())?.0))).collect()
}

/// A comma within a value has a backslash before it.
fn list(text: &str) -> Vec<String> {
    text.replace("\\,", "\0").split(',').map(|value| value.trim().replace('\0', ",")).collect()
}

fn variants(source: &Source) -> anyhow::Result<Vec<Variant>> {
    let lacking =
        [(PUBLISHED, "Published"), (IN_STOCK, "In stock?")].into_iter().find(|(field, _)| !source.has(*field));
    ensure!(
        lacking.is_none(),
        "this export of WooCommerce's has no column {:?}: export all columns",
        lacking.map_or("", |(_, label)| label)
    );
    let [key, kind, sku, published, visibility, parent_name] =
        [KEY, TYPE, SKU, PUBLISHED, VISIBILITY, PARENT].map(|field| source.column(field));
    let [in_stock, stock, backorders, paths, images] =
        [IN_STOCK, STOCK, BACKORDERS, CATEGORIES, IMAGES].map(|field| source.column(field));
    let [texts, figures] =
        [&[NAME, DESCRIPTION, SUMMARY, BRAND, CROSS_SELLS][..], &[PRICE, SALE, FROM, TO, COST, GTIN]]
            .map(|fields| fields.iter().map(|field| (source.column(*field), field.1)).collect_vec());
    let (rows, attributes) = (&source.0.rows, attributes(source));
    let names = |row| [format!("id:{}", key(row)), sku(row).to_owned()].map(|name| (name, row));
    let by_name: HashMap<String, &Row> = rows.iter().flat_map(names).filter(|(name, _)| !name.is_empty()).collect();
    let id = |row| if sku(row).is_empty() { key(row) } else { sku(row) };
    let is_on = |row| published(row) == "1" && visibility(row) != "hidden";
    let variant = |row| {
        let (parent, kind) = (by_name.get(parent_name(row)).copied(), kind(row).split(',').next().unwrap_or_default());
        let mut record = Record::new(row.line);
        record.set("id", id(row));
        texts.iter().for_each(|(column, label)| record.set(label, column(row).replace("\\n", " ")));
        record.set("image_link", &list(images(row))[0]);
        set_categories(&mut record, list(paths(row)).into_iter().filter(|path| !path.is_empty()));
        if kind != "variable" {
            figures.iter().for_each(|(column, label)| record.set(label, column(row)));
            let stocked = parent.filter(|_| stock(row) == "parent").unwrap_or(row);
            // A spreadsheet would take a leading minus for a formula.
            record.set("quantity", stock(stocked).trim_start_matches('\''));
            let availability = match (in_stock(row), backorders(stocked)) {
                ("0", _) => "out_of_stock",
                ("backorder", _) | (_, "1" | "notify") => "backorder",
                _ => "in_stock",
            };
            record.set("availability", availability);
            let shown = attributes.iter().filter(|[.., visible]| row.get(*visible) != "0");
            shown.for_each(|[name, values, _]| {
                record.set(&format!("c:{}", row.get(*name)), list(row.get(*values)).join(", "))
            });
        }
        Variant {
            line: row.line,
            group: parent.map(|parent| id(parent).to_owned()),
            parent_of: (kind == "variable").then(|| id(row).to_owned()),
            is_active: is_on(row) && parent.is_none_or(is_on),
            record: match kind {
                "variation" if parent.is_none() => Err(lacks_parent(parent_name(row))),
                "simple" | "variable" | "variation" => Ok(record),
                other => Err(format!("a product of the type {} cannot be put in a cart", quote(other))),
            },
        }
    };
    Ok(rows.iter().map(variant).collect())
}
