//! A read that lacks much of the catalogue is more often a mishap than news. It is held, as τ holds an absurd price,
//! until the operator confirms it or it has lasted.

use std::time::Duration;

use chrono::Utc;
use faden_bdi::belief::product::Variant;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::percept::ProductSheet;
use faden_bdi::time::{Time, after};
use rust_decimal::Decimal;

use crate::Error;
use crate::leader::BATCH;
use crate::ports::shop::FileEnd;
use crate::ports::store::Write;
use crate::shared::Shared;
use crate::store::keys;
use crate::world::World;

/// A catalogue may shrink by this many variants, or by a quarter, without a question.
const ALWAYS_BELIEVED: usize = 10;
/// Time for the sync that it comes with to begin.
const CONFIRMATION_LASTS: Duration = Duration::from_secs(10 * 60);

pub(crate) fn confirmation() -> [Write; 2] {
    let key = keys::DELISTING_CONFIRMED;
    [Write::set(key, keys::RECORD, "1"), Write::expire(key, CONFIRMATION_LASTS)]
}

pub(super) async fn is_confirmed(shared: &Shared) -> Result<bool, Error> {
    let has_lasted = held_until(shared).is_some_and(|until| until <= Utc::now());
    Ok(has_lasted || shared.store().field(keys::DELISTING_CONFIRMED, keys::RECORD).await?.is_some())
}

pub(super) fn held_until(shared: &Shared) -> Option<Time> {
    shared.world().head.delisting_held_at.map(|since| after(since, shared.deps.tuning.delisting_hold))
}

pub(super) fn variants(beliefs: &ShopBeliefs) -> usize {
    beliefs.products().map(|product| product.variants().len()).sum()
}

fn is_much(lost: usize, known: usize) -> bool {
    lost > ALWAYS_BELIEVED.max(known / 4)
}

/// Why a catalogue of `known` variants is not believed to have only `left`.
pub(super) fn doubt_size(known: usize, left: usize) -> Option<String> {
    is_much(known.saturating_sub(left), known).then(|| format!("the catalogue now lists only {left} of {known} SKUs"))
}

/// Whether products that a read of a few has missed must wait for a sync, which sees how much is gone. The audit reads
/// discounted products alone, and would end their discounts one by one before any sync has seen a mishap.
pub(super) fn is_for_a_sync(missing: &[ProductId], World { beliefs, strategy, .. }: &World) -> bool {
    let has_discount = |id: &ProductId| {
        strategy.discount_on(id).is_some() || strategy.intentions_for(id).is_some_and(|it| it.discount.is_some())
    };
    let lost: usize = missing.iter().filter_map(|id| beliefs.product(id.as_str())).map(|it| it.variants().len()).sum();
    // A full batch is the first of several.
    missing.len() >= BATCH / 2 || missing.iter().any(has_discount) || (lost > 0 && is_much(lost, variants(beliefs)))
}

/// The file's last SKU, if its row has a line break.
pub(super) fn whole_end(sheets: &[ProductSheet], end: &FileEnd) -> Option<Sku> {
    Some(sheets.last()?.variants.last()?.sku.clone()).filter(|_| *end == FileEnd::Whole)
}

/// Why a file is taken to be half written, or written wrongly. `former_end` is the `whole_end` of the one before it.
pub(super) fn doubt_file(
    sheets: &[ProductSheet],
    (end, former_end): (&FileEnd, Option<&Sku>),
    beliefs: &ShopBeliefs,
) -> Option<String> {
    let (known, left) = (variants(beliefs), sheets.iter().map(|sheet| sheet.variants.len()).sum());
    let of_end = || match end {
        FileEnd::Open(sku) => doubt_last_row(sheets, sku, former_end, beliefs),
        FileEnd::Broken if left < known => Some("the product file ends in the middle of a row".to_owned()),
        _ => None,
    };
    let of_prices = || {
        let lost = sheets.iter().map(|sheet| lost_prices(sheet, beliefs)).sum();
        is_much(lost, known).then(|| format!("the product file has lost the prices of {lost} of {known} SKUs"))
    };
    doubt_size(known, left).or_else(of_end).or_else(of_prices)
}

fn lost_prices(sheet: &ProductSheet, beliefs: &ShopBeliefs) -> usize {
    let has_price = |sku: &str| beliefs.product_of(sku).and_then(|it| it.variant(sku)?.price()).is_some();
    sheet.variants.iter().filter(|variant| variant.price.is_none() && has_price(variant.sku.as_str())).count()
}

/// A file that is cut inside `219.00` says 21. Where it used to end with a line break, any other last row is in doubt.
fn doubt_last_row(
    sheets: &[ProductSheet],
    sku: &Sku,
    former_end: Option<&Sku>,
    beliefs: &ShopBeliefs,
) -> Option<String> {
    let read = sheets.iter().flat_map(|sheet| &sheet.variants).find(|variant| variant.sku == *sku)?;
    let is_cut = |(known, read): (Option<Decimal>, Option<Decimal>)| {
        let digits = |amount: Decimal| amount.normalize().to_string();
        known.is_some_and(|known| read.is_none_or(|read| read < known && digits(known).starts_with(&digits(read))))
    };
    let known = beliefs.product_of(sku.as_str()).and_then(|product| product.variant(sku.as_str()));
    let [price, cost] = [Variant::price, Variant::cost].map(|figure| Some(figure(known?)?.value().amount));
    let stock = known.and_then(Variant::stock).map(|it| *it.value());
    let is_news = |former: &Sku| (former, price, cost, stock) != (sku, read.price, read.cost, read.stock);
    let is_in_doubt =
        former_end.is_some_and(is_news) || [(price, read.price), (cost, read.cost)].into_iter().any(is_cut);
    is_in_doubt.then(|| {
        format!("the product file has no line break after its last row, and that of {:?} looks cut off", sku.as_str())
    })
}

/// Whether the sheet can be taken from a file that is in doubt.
pub(super) fn is_whole(sheet: &ProductSheet, end: &FileEnd, beliefs: &ShopBeliefs) -> bool {
    beliefs.product(sheet.id.as_str()).is_none_or(|known| known.variants().len() <= sheet.variants.len())
        && sheet.variants.iter().all(|variant| !matches!(end, FileEnd::Open(sku) if *sku == variant.sku))
        && lost_prices(sheet, beliefs) == 0
}

pub(super) fn message(doubt: &str, until: Time) -> String {
    format!(
        "{doubt}. Nothing is delisted before {} UTC. If it is meant, run `faden sync --confirm`",
        until.format("%Y-%m-%d %H:%M")
    )
}
