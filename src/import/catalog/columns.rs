//! The names that a product file's columns go by.

use faden_bdi::need::{COLOR, SIZE};

use crate::import::table::Names;

pub(super) const ID: Names = &["id", "sku", "artikelnummer", "artikelnr", "produktnummer", "productnumber"];
pub(super) const TITLE: Names = &["title", "titel", "name", "produktname", "bezeichnung"];
pub(super) const GROUP: Names = &["itemgroupid", "artikelgruppenid"];
pub(super) const BRAND: Names = &["brand", "marke", "hersteller", "manufacturer"];
pub(super) const CATEGORY: Names = &["producttype", "produkttyp", "category", "kategorie", "googleproductcategory"];
pub(super) const FURTHER_CATEGORIES: Names = &["furthercategories"];
pub(super) const ACTIVE: Names = &["active", "aktiv", "enabled", "published", "status"];
pub(super) const VAT: Names = &["vatpercent"];
pub(super) const DESCRIPTION: Names = &["description", "beschreibung"];
pub(super) const PRICE: Names = &["price", "preis", "verkaufspreis"];
pub(super) const SALE_PRICE: Names = &["saleprice", "sonderangebotspreis", "aktionspreis"];
pub(super) const SALE_PERIOD: Names = &["salepriceeffectivedate", "sonderangebotszeitraum"];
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
    ("vat_percent", VAT), ("sale_price", SALE_PRICE), ("sale_price_effective_date", SALE_PERIOD),
    ("cost_of_goods_sold", COST), ("currency", CURRENCY), ("quantity", QUANTITY), ("availability", AVAILABILITY),
    ("gtin", GTIN), ("mpn", MPN), ("rating", RATING), ("cross_sellings", CROSS_SELLINGS), ("link", LINK),
    ("image_link", IMAGE),
];
