//! What is stored by product: a record for its outline, one for each variant, and one for its intentions.

use std::sync::Arc;

use faden_bdi::belief::outline::Outline;
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::reconsider::strategy::ProductIntentions;
use itertools::Itertools;
use serde::Serialize;

use super::keys;
use super::record::{decode_some, encode};
use crate::Error;
use crate::ports::store::{Bytes, Store, Write};

/// A SKU that moves is listed under two products for a moment.
fn variant_field(product: &ProductId, sku: &Sku) -> String {
    [product.as_str(), "\t", sku.as_str()].concat()
}

/// The records of one hash that are to be written or removed.
#[derive(Default)]
struct Edits {
    set: Vec<(String, Bytes)>,
    unset: Vec<String>,
}

impl Edits {
    fn put(&mut self, id: &ProductId, record: Option<impl Serialize>) {
        match record {
            Some(record) => self.set.push((id.to_string(), encode(&record))),
            None => self.unset.push(id.to_string()),
        }
    }

    fn into_writes(self, key: &str) -> impl Iterator<Item = Write> {
        let set = (!self.set.is_empty()).then(|| Write::Set { key: key.to_owned(), fields: self.set });
        let unset = (!self.unset.is_empty()).then(|| Write::Unset { key: key.to_owned(), fields: self.unset });
        set.into_iter().chain(unset)
    }
}

/// The writes that turn each stored product, the first of a pair, into the second.
pub(crate) fn save<'a>(changes: impl Iterator<Item = [Option<&'a Product>; 2]>) -> impl Iterator<Item = Write> {
    let (mut outlines, mut variants) = (Edits::default(), Edits::default());
    for [old, new] in changes {
        let Some(id) = old.or(new).map(Product::id) else { continue };
        let [olds, news] = [old, new].map(|product| product.map_or(&[][..], Product::variants));
        // Nearly always the same SKU stands in the same place.
        let differing = news.iter().enumerate().filter(|(place, variant)| olds.get(*place) != Some(variant));
        variants.set.extend(differing.map(|(_, variant)| (variant_field(id, variant.sku()), encode(variant))));
        if old.zip(new).is_some_and(|(old, new)| Outline::is_shared_by(old, new)) {
            continue;
        }
        let kept = new.map(Product::by_sku).unwrap_or_default();
        let gone = olds.iter().map(|variant| variant.sku()).filter(|sku| !kept.contains_key(sku.as_str()));
        variants.unset.extend(gone.map(|sku| variant_field(id, sku)));
        outlines.put(id, new.map(Outline::of));
    }
    outlines.into_writes(keys::BELIEFS).chain(variants.into_writes(keys::VARIANTS))
}

pub(crate) fn save_intentions<'a>(
    by_product: impl Iterator<Item = (&'a ProductId, Option<&'a ProductIntentions>)>,
) -> impl Iterator<Item = Write> {
    let mut edits = Edits::default();
    by_product.for_each(|(id, intentions)| edits.put(id, intentions));
    edits.into_writes(keys::PRODUCT_INTENTIONS)
}

/// Reads the variants of `outlines`. One that has been delisted since its outline was read is left out.
pub(crate) async fn complete(
    store: &dyn Store,
    outlines: Vec<(ProductId, Option<Outline>)>,
) -> Result<Vec<(ProductId, Option<Product>)>, Error> {
    let listed = outlines.iter().filter_map(|(_, outline)| outline.as_ref());
    let fields = listed.flat_map(|outline| outline.skus().iter().map(|sku| variant_field(outline.id(), sku)));
    let fields = fields.collect_vec();
    let wanted = fields.iter().map(|field| (keys::VARIANTS, field.as_str())).collect_vec();
    let mut records = store.fields(&wanted).await?.into_iter();
    let mut fill = |outline: Outline| -> Result<Option<Product>, Error> {
        let own = records.by_ref().take(outline.skus().len());
        let variants: Vec<Arc<Variant>> = own.map(decode_some).flatten_ok().try_collect()?;
        Ok((!variants.is_empty() || outline.skus().is_empty()).then(|| outline.filled(variants)))
    };
    outlines.into_iter().map(|(id, outline)| Ok((id, outline.map(&mut fill).transpose()?.flatten()))).collect()
}
