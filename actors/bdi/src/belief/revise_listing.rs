//! τ for the shop's own description of a product.

use std::sync::Arc;

use rust_decimal::Decimal;

use super::demand::Spell;
use super::former::Former;
use super::outlook::stocked;
use super::product::{Product, Variant};
use super::revise_market::note_change;
use super::tracked::Tracked;
use super::{Belief, Change, Verdict, Why};
use crate::id::Sku;
use crate::money::Money;
use crate::percept::{Percept, ProductSheet, ShopEvent, VariantSheet};
use crate::time::Time;

/// A product may have hundreds of variants.
const MAX_CHANGES: usize = 24;

pub(super) fn list(
    known: Option<&Product>,
    (sheet, former): (&ProductSheet, &[Former]),
    percept: &Percept<ShopEvent>,
    now: Time,
) -> (Verdict, Product) {
    // Figures in another currency say nothing about the new ones.
    let earlier = known.filter(|product| product.currency == sheet.currency);
    let mut by_sku = earlier.map(Product::by_sku).unwrap_or_default();
    let is_away = |sku: Option<&Sku>| sku.map_or(known.is_none(), |sku| !by_sku.contains_key(sku.as_str()));
    let former: Vec<_> = former.iter().filter(|it| it.currency == sheet.currency && is_away(it.sku())).collect();
    let returned = former.iter().filter_map(|it| it.variant.as_deref());
    let returned: Vec<_> = returned.map(|variant| Variant { listed_at: now, ..variant.clone() }).collect();
    by_sku.extend(returned.iter().map(|variant| (variant.sku.as_str(), variant)));
    let variants = sheet
        .variants
        .iter()
        .map(|variant| list_variant(by_sku.get(variant.sku.as_str()).copied(), variant, sheet, percept, now));
    let listing = known.map(|product| &product.listing).filter(|listing| *listing.value == sheet.listing);
    let mut product = Product {
        id: sheet.id.clone(),
        shop_id: sheet.shop_id.clone(),
        currency: sheet.currency,
        listing: listing
            .cloned()
            .unwrap_or_else(|| Belief::from_percept(Arc::new(sheet.listing.clone()), percept, now)),
        variants: variants.map(Arc::new).collect(),
        rivals: Vec::new(),
        promotion: known.and_then(|product| product.promotion.clone()),
        run: known.and_then(|product| product.run),
        demand: earlier.and_then(|product| product.demand.clone()),
    };
    let rivals = earlier.iter().flat_map(|product| &product.rivals).chain(former.iter().flat_map(|it| &it.rivals));
    let ours = product.prices();
    product.rivals = rivals.filter(|rival| ours.of(rival.sku()).is_some()).cloned().collect();
    if let Some(demand) = former.iter().find_map(|it| it.demand.as_deref()) {
        // Its time away was no time without sales.
        let mut demand = demand.clone();
        (demand.spell, demand.tally) = (Spell::starting(now, demand.spell.undercut, stocked(&product)), None);
        product.demand = Some(Arc::new(demand));
    }
    let verdict = match known {
        None => Verdict::Adopted(Why::FirstObservation),
        Some(known) if *known == product => Verdict::Unchanged(Why::SameValue),
        Some(_) => Verdict::Adopted(Why::ShopSaysSo),
    };
    (verdict, product)
}

/// The prices, costs and stock figures that a listing has changed, in that order.
pub(super) fn changes(old: &Product, new: &Product) -> Vec<Change> {
    let [mut prices, mut costs, mut stock] = Default::default();
    let olds = old.by_sku();
    for (old, new) in new.variants.iter().filter_map(|new| Some((*olds.get(new.sku.as_str())?, new))) {
        let (sku, cost) = (new.sku.as_str(), |variant: &Variant| variant.cost.as_ref().map(|cost| cost.value));
        note_change(&mut prices, "price", sku, old.price.value(), new.price.value());
        note_change(&mut costs, "cost", sku, cost(old), cost(new));
        note_change(&mut stock, "stock", sku, old.stock.value(), new.stock.value());
    }
    [prices, costs, stock].into_iter().flatten().take(MAX_CHANGES).collect()
}

fn list_variant(
    known: Option<&Variant>,
    listed: &VariantSheet,
    sheet: &ProductSheet,
    percept: &Percept<ShopEvent>,
    now: Time,
) -> Variant {
    let money = |amount: Option<Decimal>| {
        let money = amount.map(|amount| Money::new(amount, sheet.currency));
        money.filter(|money| money.is_price()).map(|money| Belief::from_percept(money, percept, now))
    };
    let known_cost = known.and_then(|variant| variant.cost.clone());
    let mut variant = Variant {
        sku: listed.sku.clone(),
        shop_id: listed.shop_id.as_deref().map(Arc::from),
        gtin: listed.gtin.as_deref().map(Into::into),
        mpn: listed.mpn.as_deref().map(Arc::from),
        regular_price: listed.regular_price,
        limits: listed.limits,
        other_prices: listed.other_prices.clone(),
        sales: known.and_then(|variant| variant.sales.clone()),
        options: Arc::new(listed.options.clone()),
        listed_at: known.map_or(now, |variant| variant.listed_at),
        vat_percent: listed.vat_percent,
        price: known.map_or_else(Tracked::default, |variant| variant.price.clone()),
        stock: known.map_or_else(Tracked::default, |variant| variant.stock.clone()),
        cost: money(listed.cost).map(|cost| known_cost.filter(|known| known.value == cost.value).unwrap_or(cost)),
    };
    let (price, stock) = (money(listed.price), listed.stock.map(|units| Belief::from_percept(units, percept, now)));
    if sheet.shop_id.is_some() {
        match known.filter(|known| listed.is_price_unsure && known.price().is_some()) {
            Some(known) => variant.regular_price = known.regular_price,
            None => variant.price.dictate(price),
        }
        variant.stock.dictate(stock);
    } else {
        variant.price.list(price);
        variant.stock.list(stock);
    }
    variant
}
