//! The names that a product file's columns go by.

use faden_bdi::need::{COLOR, SIZE};
use rust_decimal::Decimal;

use crate::import::cell::{Notation, stated};
use crate::import::table::{Names, Table};

pub(super) const ID: Names = &["id", "sku", "artikelnummer", "artikelnr", "produktnummer", "productnumber"];
pub(super) const TITLE: Names = &["title", "titel", "name", "produktname", "bezeichnung"];
pub(super) const GROUP: Names = &["itemgroupid", "artikelgruppenid"];
pub(super) const BRAND: Names = &["brand", "marke", "hersteller", "manufacturer"];
pub(super) const CATEGORY: Names = &["producttype", "produkttyp", "category", "kategorie", "googleproductcategory"];
pub(super) const FURTHER_CATEGORIES: Names = &["furthercategories"];
pub(super) const ACTIVE: Names = &["active", "aktiv", "enabled", "published", "status", "visible", "sichtbar"];
pub(super) const BLOCKED: Names = &["blocked", "gesperrt", "disabled", "deaktiviert", "inactive", "inaktiv"];
pub(super) const VAT: Names = &["vatpercent"];
pub(super) const DESCRIPTION: Names = &["description", "beschreibung"];
pub(super) const PRICE: Names = &["price", "preis", "verkaufspreis"];
pub(super) const SALE_PRICE: Names = &["saleprice", "sonderangebotspreis", "aktionspreis"];
pub(super) const COST: Names = &["costofgoodssold", "cost", "einkaufspreis", "selbstkosten"];
pub(super) const CURRENCY: Names = &["currency", "währung", "waehrung"];
pub(super) const QUANTITY: Names = &["quantity", "stock", "bestand", "lagerbestand"];
pub(super) const AVAILABILITY: Names = &["availability", "verfügbarkeit"];
pub(super) const GTIN: Names = &["gtin", "ean"];
pub(super) const MPN: Names = &["mpn", "manufacturernumber", "herstellernummer", "herstellerartikelnummer"];
pub(super) const RATING: Names = &["rating", "ratingaverage", "averagerating", "bewertung"];
pub(super) const CROSS_SELLINGS: Names = &["crosssellings", "crossselling", "crosssells", "crosssellskus"];
pub(super) const LINK: Names = &["link", "url"];
pub(super) const IMAGE: Names = &["imagelink", "bildlink"];
pub(super) const AXES: [(&str, Names); 4] = [
    (SIZE, &["size", "grösse", "größe", "groesse"]),
    (COLOR, &["color", "colour", "farbe"]),
    ("material", &["material"]),
    ("pattern", &["pattern", "muster"]),
];
/// What a column is taken for, as the manual calls it.
#[rustfmt::skip]
pub(super) const ROLES: [(&str, Names); 22] = [
    ("id", ID), ("title", TITLE), ("item_group_id", GROUP), ("brand", BRAND), ("product_type", CATEGORY),
    ("further_categories", FURTHER_CATEGORIES), ("active", ACTIVE), ("description", DESCRIPTION), ("price", PRICE),
    ("vat_percent", VAT), ("sale_price", SALE_PRICE), ("blocked", BLOCKED),
    ("cost_of_goods_sold", COST), ("currency", CURRENCY), ("quantity", QUANTITY), ("availability", AVAILABILITY),
    ("gtin", GTIN), ("mpn", MPN), ("rating", RATING), ("cross_sellings", CROSS_SELLINGS), ("link", LINK),
    ("image_link", IMAGE),
];

const MAYBE_VAT: Names = &["mwstsatz", "ustsatz", "steuersatz", "vatrate", "taxrate", "mwst", "ust", "vat"];
#[rustfmt::skip]
const MAYBE_QUANTITY: Names = &[
    "lagermenge", "verfügbaremenge", "stockquantity", "inventoryquantity", "inventory", "qty", "quantitytosellonfacebook",
    "sellongooglequantity",
];
/// Those of Switzerland and its neighbours.
const VAT_RATES: &str = "0 2.1 2.5 2.6 3.7 3.8 5.5 7 7.7 8.1 10 13 19 20 22";

/// A spreadsheet keeps `19%` as 0.19, and no country's rate is under one percent.
pub(super) fn vat_percent(notation: Notation, text: &str) -> Result<Decimal, String> {
    match notation.amount(text.trim_end_matches(['%', ' ']))?.value {
        share if (Decimal::ZERO..Decimal::ONE).contains(&share) => Ok((share * Decimal::ONE_HUNDRED).normalize()),
        percent if (Decimal::ONE..Decimal::ONE_HUNDRED).contains(&percent) => Ok(percent),
        _ => Err("is not between 0 and 100".to_owned()),
    }
}

/// Some names may also stand over an amount, a code or a word. Such a column counts if all its values fit.
pub(super) fn settle_by_values(table: &mut Table) {
    let is_rate: fn(Notation, &str) -> bool = |notation, text| {
        vat_percent(notation, text).is_ok_and(|it| VAT_RATES.split(' ').any(|rate| rate.parse().ok() == Some(it)))
    };
    let is_count = |notation: Notation, text: &str| notation.whole_number(text).is_ok();
    for (sure, doubtful, fits) in [(VAT, MAYBE_VAT, is_rate), (QUANTITY, MAYBE_QUANTITY, is_count)] {
        let all_fit = |column: &usize| {
            let notation = Notation::of(table.cells(Some(*column)));
            table.cells(Some(*column)).all(|text| text.is_empty() || stated(text).is_some_and(|it| fits(notation, it)))
        };
        let column = table.all_named(doubtful).find(all_fit).filter(|_| table.all_named(sure).next().is_none());
        column.into_iter().for_each(|column| table.columns[column].key = sure[0].to_owned());
    }
}
