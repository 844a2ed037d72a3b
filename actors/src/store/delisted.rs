//! What was believed about products and variants that have gone, kept for their return.

use std::time::Duration;

use faden_bdi::belief::former::Former;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::percept::ProductSheet;
use itertools::Itertools;

use super::keys;
use super::record::{decode_some, encode};
use crate::Error;
use crate::ports::store::{Store, Write};

/// The field for the product as a whole. No SKU is empty.
const WHOLE: &str = "";

pub(crate) fn keep(product: &ProductId, former: &[Former], retention: Duration) -> Vec<Write> {
    if former.is_empty() {
        return Vec::new();
    }
    let fields = former.iter().map(|it| (it.sku().map_or(WHOLE, Sku::as_str).to_owned(), encode(it))).collect();
    vec![Write::Set { key: keys::delisted(product), fields }, Write::expire(&keys::delisted(product), retention)]
}

/// For each sheet, what is kept about those of its parts that `beliefs` lack.
pub(crate) async fn recall(
    store: &dyn Store,
    sheets: &[ProductSheet],
    beliefs: &ShopBeliefs,
) -> Result<Vec<Vec<Former>>, Error> {
    let lacking = sheets.iter().map(|sheet| (keys::delisted(&sheet.id), lacking(sheet, beliefs))).collect_vec();
    let wanted = lacking.iter().flat_map(|(key, fields)| fields.iter().map(move |field| (key.as_str(), *field)));
    let mut found = store.fields(&wanted.collect_vec()).await?.into_iter();
    lacking
        .iter()
        .map(|(_, fields)| found.by_ref().take(fields.len()).map(decode_some).flatten_ok().collect())
        .collect()
}

fn lacking<'a>(sheet: &'a ProductSheet, beliefs: &ShopBeliefs) -> Vec<&'a str> {
    let is_new = |sku: &&str| beliefs.product_of(sku).is_none_or(|product| *product.id() != sheet.id);
    let whole = beliefs.product(sheet.id.as_str()).is_none().then_some(WHOLE);
    sheet.variants.iter().map(|variant| variant.sku.as_str()).filter(is_new).chain(whole).collect()
}
