//! τ for a figure that is reported again, unchanged. Feeds do that all day, so it reaches neither ρ nor the journal.

use std::sync::Arc;
use std::time::Duration;

use super::Belief;
use super::product::{Product, Rival, Variant};
use crate::id::Sku;
use crate::money::Money;
use crate::percept::{ClaimedPrice, Percept, ShopEvent};
use crate::policy::BeliefPolicy;
use crate::time::{Time, after};

/// ρ reads the age of a competitor's price, so about once a day a report of it is news.
const RENEW_RIVAL_AFTER: Duration = Duration::from_secs(20 * 60 * 60);

/// The product with the report noted, if that is a mere repeat.
pub(super) fn note(
    product: &Arc<Product>,
    sku: Option<&Sku>,
    percept: &Percept<ShopEvent>,
    now: Time,
    policy: &BeliefPolicy,
) -> Option<Arc<Product>> {
    let (at, money) = (percept.observed_at.min(now), |it: &ClaimedPrice| Some(Money::new(it.amount?, it.currency?)));
    let is_meant = |variant: &Variant| sku.is_none_or(|sku| variant.sku == *sku);
    let mut meant = product.variants.iter().filter(|variant| is_meant(variant));
    let with = |note: &dyn Fn(&mut Variant)| {
        let mut noted = Product::clone(product);
        noted.variants.iter_mut().filter(|variant| is_meant(variant)).map(Arc::make_mut).for_each(note);
        Arc::new(noted)
    };
    // A feed has no say over a connected shop's figures, not even over their time.
    let is_connected = product.shop_id.is_some();
    match &percept.content {
        ShopEvent::Stock { quantity, .. } if sku.is_some() => {
            let units = u32::try_from((*quantity)?.max(0)).ok()?;
            if is_connected {
                return meant.all(|it| it.stock.value() == Some(units)).then(|| product.clone());
            }
            let note = |it: &mut Variant| it.stock.note_repeat(Belief::from_percept(units, percept, now));
            meant.all(|it| it.stock.is_repeated_by(units, at)).then(|| with(&note))
        }
        ShopEvent::Price { price, .. } => {
            let price = money(price)?;
            if is_connected {
                return meant.all(|it| it.price.value() == Some(price)).then(|| product.clone());
            }
            let note = |it: &mut Variant| it.price.note_repeat(Belief::from_percept(price, percept, now));
            meant.all(|it| it.price.is_repeated_by(price, at)).then(|| with(&note))
        }
        ShopEvent::CompetitorPrice { competitor, price, .. } => {
            let (price, name) = (money(price)?, competitor.trim().to_lowercase());
            let place = product.rivals.iter().position(|it| it.sku() == sku && it.name.to_lowercase() == name)?;
            let (rival, lasts) = (&product.rivals[place], RENEW_RIVAL_AFTER.min(policy.competitor_price_max_age / 8));
            let is_fresh = rival.current_price(now, policy).is_some_and(|known| at < after(known.observed_at, lasts));
            // An offer for the product may replace one for a variant, and the other way round.
            let may_replace = |other: &Rival| other.name == rival.name && other.sku.is_some() != sku.is_some();
            (is_fresh && rival.price.is_repeated_by(price, at) && !product.rivals.iter().any(may_replace)).then(|| {
                let mut noted = Product::clone(product);
                noted.rivals[place].price.note_repeat(Belief::from_percept(price, percept, now));
                Arc::new(noted)
            })
        }
        _ => None,
    }
}

impl Product {
    /// The repeats that are newer than a percept and may outdate it. A replay has to hear of them first.
    pub fn repeats_after(&self, percept: &Percept<ShopEvent>, sku: Option<&Sku>) -> Vec<Percept<ShopEvent>> {
        fn report<T>(seen: &Belief<T>, event: ShopEvent) -> Percept<ShopEvent> {
            Percept::new(seen.source.clone(), seen.observed_at, event)
        }
        let claim = |money: Money| ClaimedPrice { amount: Some(money.amount), currency: Some(money.currency) };
        let (mut repeats, at) = (Vec::new(), percept.observed_at);
        match percept.content {
            ShopEvent::CompetitorPrice { .. } | ShopEvent::CompetitorSoldOut { .. } => {
                for (rival, seen) in self.rivals.iter().filter_map(|it| Some((it, it.price.repeat_after(at)?))) {
                    let subject = rival.sku().map_or(self.id.as_str(), Sku::as_str).to_owned();
                    let (competitor, price) = (rival.name.clone(), claim(seen.value));
                    repeats
                        .push(report(seen, ShopEvent::CompetitorPrice { subject, competitor, price, evidence: None }));
                }
            }
            ShopEvent::Listed { .. } | ShopEvent::Price { .. } | ShopEvent::Stock { .. } => {
                for variant in self.variants.iter().filter(|variant| sku.is_none_or(|sku| variant.sku == *sku)) {
                    let subject = || variant.sku.to_string();
                    let price =
                        |seen: &Belief<Money>| ShopEvent::Price { subject: subject(), price: claim(seen.value) };
                    let stock =
                        |seen: &Belief<u32>| ShopEvent::Stock { subject: subject(), quantity: Some(seen.value.into()) };
                    repeats.extend(variant.price.repeat_after(at).map(|seen| report(seen, price(seen))));
                    repeats.extend(variant.stock.repeat_after(at).map(|seen| report(seen, stock(seen))));
                }
            }
            _ => {}
        }
        repeats
    }
}
