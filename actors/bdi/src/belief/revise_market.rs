//! τ for what feeds say about prices, stock and competitors.

use std::sync::Arc;

use rust_decimal::Decimal;

use super::product::{Product, Rival, Variant};
use super::sales::Sales;
use super::tracked::{Tracked, is_about};
use super::{Belief, Change, Verdict, Why};
use crate::id::Sku;
use crate::market::gap_percent;
use crate::money::Money;
use crate::percept::{ClaimedPrice, Percept, ShopEvent};
use crate::policy::{BeliefPolicy, Edition, Policy};
use crate::time::{Time, after};

const MAX_RIVALS: usize = 256;

pub(super) fn observe(
    product: &mut Product,
    sku: Option<&Sku>,
    percept: &Percept<ShopEvent>,
    now: Time,
    settings: &Policy,
    changes: &mut Vec<Change>,
) -> Verdict {
    let (policy, at) = (&settings.beliefs, percept.observed_at.min(now));
    let price = |claim: &ClaimedPrice| check(claim, product).map(|money| Belief::from_percept(money, percept, now));
    let verdict = match &percept.content {
        ShopEvent::Price { price: claim, .. } if product.shop_id.is_some() => price(claim)
            .map(|seen| compare_with_shop(product, sku, |variant| variant.price.value() == Some(seen.value))),
        ShopEvent::Stock { quantity, .. } if product.shop_id.is_some() => {
            quantity.ok_or(Why::NoValue).map(|quantity| {
                compare_with_shop(product, sku, |variant| variant.stock.value().map(i64::from) == Some(quantity.max(0)))
            })
        }
        ShopEvent::Sold { quantity, .. } => note_sale(product, sku, *quantity, at, now),
        // What was sold since the variant was listed has been counted.
        ShopEvent::SoldEarlier { quantity, .. } => match variant_mut(product, sku) {
            Ok(variant) if at >= variant.listed_at => Ok(Verdict::Adopted(Why::ShopSaysSo)),
            _ => note_sale(product, sku, *quantity, at, now),
        },
        ShopEvent::CompetitorSoldOut { competitor, .. } => withdraw_rival(product, sku, competitor, at, changes),
        ShopEvent::Price { price: claim, .. } => {
            price(claim).map(|seen| observe_price(product, sku, &seen, policy, changes))
        }
        ShopEvent::CompetitorPrice { competitor, price: claim, evidence, .. } => price(claim).and_then(|seen| {
            if is_outdated(&seen, now, policy) {
                return Err(Why::TooOld);
            }
            forget_outdated(product, now, policy);
            let verdict = observe_rival(product, sku, competitor, seen, evidence.as_deref(), policy, changes);
            limit_rivals(product, settings);
            verdict
        }),
        ShopEvent::Stock { quantity, .. } => quantity.ok_or(Why::NoValue).and_then(|quantity| {
            // An oversold variant has none left.
            let units = u32::try_from(quantity.max(0)).unwrap_or(u32::MAX);
            observe_stock(product, sku, Belief::from_percept(units, percept, now), changes)
        }),
        _ => Err(Why::NoClaim),
    };
    verdict.unwrap_or_else(Verdict::Rejected)
}

fn check(claim: &ClaimedPrice, product: &Product) -> Result<Money, Why> {
    let money = Money::new(claim.amount.ok_or(Why::NoValue)?, claim.currency.ok_or(Why::NoCurrency)?);
    match money {
        _ if !money.is_price() => Err(Why::NotAPrice),
        _ if money.currency != product.currency => Err(Why::ForeignCurrency),
        _ => Ok(money),
    }
}

/// A feed cannot overrule a connected shop. Where it disagrees, the shop is read again.
fn compare_with_shop(product: &Product, sku: Option<&Sku>, agrees: impl Fn(&Variant) -> bool) -> Verdict {
    let mut meant = product.variants.iter().filter(|variant| sku.is_none_or(|sku| variant.sku == *sku));
    if meant.all(|variant| agrees(variant)) {
        Verdict::Unchanged(Why::SameValue)
    } else {
        Verdict::Held(Why::ShopOutranks)
    }
}

fn variant_mut<'a>(product: &'a mut Product, sku: Option<&Sku>) -> Result<&'a mut Variant, Why> {
    product.variants.iter_mut().find(|variant| Some(&variant.sku) == sku).map(Arc::make_mut).ok_or(Why::UnknownSubject)
}

fn note_sale(product: &mut Product, sku: Option<&Sku>, units: u32, at: Time, now: Time) -> Result<Verdict, Why> {
    let variant = variant_mut(product, sku)?;
    variant.sales.get_or_insert_with(|| Box::new(Sales::starting(at))).note(units, at, now);
    Ok(Verdict::Adopted(Why::NewerObservation))
}

fn is_far_under(amount: Decimal, reference: Decimal, policy: &BeliefPolicy) -> bool {
    amount.saturating_mul(policy.hold_factor) < reference
}

fn observe_price(
    product: &mut Product,
    sku: Option<&Sku>,
    seen: &Belief<Money>,
    policy: &BeliefPolicy,
    changes: &mut Vec<Change>,
) -> Verdict {
    let meant = product.variants.iter_mut().filter(|variant| sku.is_none_or(|sku| variant.sku == *sku));
    let verdicts = meant.map(Arc::make_mut).map(|variant| {
        let (before, amount) = (variant.price.value(), seen.value.amount);
        let plausible = before.is_none_or(|known| {
            !is_far_under(amount, known.amount, policy) && !is_far_under(known.amount, amount, policy)
        });
        let verdict = variant.price.observe_price(seen.clone(), plausible, None, policy);
        note_change(changes, "price", variant.sku.as_str(), before, variant.price.value());
        verdict
    });
    verdicts.min().unwrap_or(Verdict::Rejected(Why::UnknownSubject))
}

fn observe_stock(
    product: &mut Product,
    sku: Option<&Sku>,
    seen: Belief<u32>,
    changes: &mut Vec<Change>,
) -> Result<Verdict, Why> {
    let variant = variant_mut(product, sku)?;
    let before = variant.stock.value();
    let verdict = variant.stock.observe(seen);
    note_change(changes, "stock", variant.sku.as_str(), before, variant.stock.value());
    Ok(verdict)
}

fn observe_rival(
    product: &mut Product,
    sku: Option<&Sku>,
    competitor: &str,
    seen: Belief<Money>,
    evidence: Option<&str>,
    policy: &BeliefPolicy,
    changes: &mut Vec<Change>,
) -> Result<Verdict, Why> {
    let ours = product.price_of(sku).ok_or(Why::UnknownSubject)?;
    let (amount, seen_at, lower_case) = (seen.value.amount, seen.observed_at, competitor.trim().to_lowercase());
    // A competitor keeps the spelling under which it was first seen.
    let namesake = product.rivals.iter().find(|rival| rival.name.to_lowercase() == lower_case);
    let name = namesake.map_or(competitor.trim(), |rival| &rival.name).to_owned();
    // A price for the product and one for a variant that we sell at the same price are the same offer.
    let is_same_offer = |rival: &Rival, product: &Product| {
        rival.name == name && rival.sku.is_some() != sku.is_some() && product.price_of(rival.sku()) == Some(ours)
    };
    let knows_newer = |rival: &Rival| rival.price.knows_newer_than(seen_at);
    let has_sold_out = |rival: &Rival| rival.name == name && rival.sku() == sku && rival.sold_out_at > Some(seen_at);
    if product.rivals.iter().any(|rival| (is_same_offer(rival, product) && knows_newer(rival)) || has_sold_out(rival)) {
        return Err(Why::OlderObservation);
    }
    let mut rivals = std::mem::take(&mut product.rivals);
    let known = rivals.iter().position(|rival| rival.name == name && rival.sku() == sku);
    let mut rival = known.map_or_else(
        || Rival { name: name.clone(), sku: sku.cloned(), price: Tracked::default(), sold_out_at: None },
        |position| rivals.remove(position),
    );
    let before = rival.price.value();
    let plausible = !is_far_under(amount, ours.amount, policy)
        || before.is_some_and(|known| is_about(amount, known.amount, policy));
    let verdict = rival.price.observe_price(seen, plausible, evidence, policy);
    if matches!(verdict, Verdict::Adopted(_) | Verdict::Unchanged(_)) {
        rival.sold_out_at = None;
        rivals.retain(|other| !is_same_offer(other, product));
    }
    let subject = format!("{} at {name}", sku.map_or(product.id.as_str(), Sku::as_str));
    note_change(changes, "competitor_price", &subject, before, rival.price.value());
    rivals.push(rival);
    product.rivals = rivals;
    Ok(verdict)
}

/// The offer that goes is the one that undercuts the least.
fn limit_rivals(product: &mut Product, policy: &Policy) {
    if product.rivals.len() <= MAX_RIVALS {
        return;
    }
    let ours = product.prices();
    let gap = |rival: &Rival| Some(gap_percent(ours.of(rival.sku())?, rival.price.latest()?.value));
    let least = (0..product.rivals.len()).min_by_key(|at| gap(&product.rivals[*at]));
    product.rivals.remove(least.filter(|_| policy.edition != Edition::First).unwrap_or_default());
}

/// Without `sku`, all of the competitor's offers for the product go. One size does not take the others with it.
fn withdraw_rival(
    product: &mut Product,
    sku: Option<&Sku>,
    competitor: &str,
    at: Time,
    changes: &mut Vec<Change>,
) -> Result<Verdict, Why> {
    let (name, is_whole) = (competitor.trim().to_lowercase(), sku.is_none() || product.variants.len() == 1);
    let is_meant = |rival: &&mut Rival| rival.name.to_lowercase() == name && (is_whole || rival.sku() == sku);
    let mut verdicts = Vec::new();
    for rival in product.rivals.iter_mut().filter(is_meant) {
        verdicts.push(match rival.price.latest() {
            Some(known) if known.observed_at > at || rival.price.knows_newer_than(at) => {
                Verdict::Rejected(Why::OlderObservation)
            }
            known => {
                let verdict = known.map_or(Verdict::Unchanged(Why::SoldOut), |_| Verdict::Adopted(Why::SoldOut));
                let subject = format!("{} at {}", rival.sku().map_or(product.id.as_str(), Sku::as_str), rival.name);
                note_change(changes, "competitor_price", &subject, rival.price.value(), None);
                (rival.price, rival.sold_out_at) = (Tracked::default(), rival.sold_out_at.max(Some(at)));
                verdict
            }
        });
    }
    Ok(verdicts.into_iter().min().unwrap_or(Verdict::Unchanged(Why::SoldOut)))
}

pub(super) fn note_change<T: PartialEq + ToString>(
    changes: &mut Vec<Change>,
    belief: &str,
    subject: &str,
    from: Option<T>,
    to: Option<T>,
) {
    if from != to {
        let (from, to) = (from.map(|value| value.to_string()), to.map(|value| value.to_string()));
        changes.push(Change { belief: belief.to_owned(), subject: subject.to_owned(), from, to });
    }
}

fn is_outdated(price: &Belief<Money>, now: Time, policy: &BeliefPolicy) -> bool {
    after(price.observed_at, policy.competitor_price_max_age) < now
}

pub(super) fn forget_outdated(product: &mut Product, now: Time, policy: &BeliefPolicy) {
    for rival in &mut product.rivals {
        rival.price.forget_if(|price| is_outdated(price, now, policy));
    }
    product.rivals.retain(|rival| {
        rival.price.latest().is_some_and(|price| !is_outdated(price, now, policy))
            || rival.sold_out_at.is_some_and(|at| after(at, policy.competitor_price_max_age) >= now)
    });
}

impl Rival {
    /// The believed price, unless it is too old to count.
    pub fn current_price(&self, now: Time, policy: &BeliefPolicy) -> Option<&Belief<Money>> {
        self.price().filter(|price| !is_outdated(price, now, policy))
    }
}

impl Product {
    pub fn has_outdated_rival(&self, now: Time, policy: &BeliefPolicy) -> bool {
        self.rivals.iter().filter_map(Rival::price).any(|price| is_outdated(price, now, policy))
    }
}
