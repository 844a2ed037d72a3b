//! The prices that the shopper has been told. One that has risen since needs a new yes.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::Question;
use super::turn::Deliberation;
use crate::act::Act;
use crate::command::{Say, Showing};
use crate::id::{ProductId, Sku};
use crate::money::Money;
use crate::need::has_options;
use crate::offer::{Offer, OfferedVariant};

const MAX_PRODUCTS: usize = 200;
const MAX_HIGHER_VARIANTS: usize = 24;

/// The product that was quoted last comes last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct QuotedPrices(Vec<Quoted>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Quoted {
    product: ProductId,
    /// It stands for every variant that `higher` lacks, which errs towards asking.
    lowest: Money,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    higher: Vec<(Sku, Decimal)>,
}

impl QuotedPrices {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What the shopper takes the variant to cost, unless that was in another currency.
    pub(super) fn of(&self, offer: &Offer, variant: &OfferedVariant) -> Option<Money> {
        let quoted = self.0.iter().find(|quoted| quoted.product == offer.id)?;
        let own = quoted.higher.iter().find(|(sku, _)| *sku == variant.sku);
        let price = own.map_or(quoted.lowest, |(_, amount)| Money::new(*amount, quoted.lowest.currency));
        (variant.price?.currency == price.currency).then_some(price)
    }

    /// The variants that are not `told` keep the price that they were first seen at.
    fn note(&mut self, offer: &Offer, told: impl Fn(&OfferedVariant) -> bool) {
        let price = |variant| self.of(offer, variant).filter(|_| !told(variant)).or(variant.price);
        let mut prices: Vec<_> = offer.variants.iter().filter_map(|it| Some((it, price(it)?))).collect();
        let Some(lowest) = prices.iter().map(|(_, price)| *price).min_by_key(|price| price.amount) else { return };
        prices.retain(|(_, price)| price.amount > lowest.amount);
        prices.sort_by_key(|(variant, _)| !told(variant));
        let higher = prices.iter().take(MAX_HIGHER_VARIANTS).map(|(it, price)| (it.sku.clone(), price.amount));
        let quoted = Quoted { product: offer.id.clone(), lowest, higher: higher.collect() };
        self.0.retain(|known| known.product != offer.id);
        self.0.drain(..(self.0.len() + 1).saturating_sub(MAX_PRODUCTS));
        self.0.push(quoted);
    }
}

impl Deliberation<'_> {
    /// Whether the variant costs more than the shopper has seen. She is then told, and `act` waits for a yes.
    pub(super) fn has_risen(&mut self, offer: &Offer, variant: &OfferedVariant, act: &Act) -> bool {
        let Some(to) = variant.price else { return false };
        let mut act = act.clone();
        let tapped = act.item_mut().and_then(|item| item.seen_price.take());
        let seen = tapped.map(|amount| Money::new(amount, to.currency)).or(self.agenda.quoted.of(offer, variant));
        let Some(from) = seen.filter(|seen| seen.rounded() < to.rounded()) else { return false };
        let (product, item) = (offer.id.clone(), Showing::of_variant(offer, variant));
        self.agenda.work.speech.retain(|say| !matches!(say, Say::PriceMoved { product, .. } if *product == offer.id));
        self.say(Say::PriceMoved { product: product.clone(), from, to });
        let in_cart = self.inputs.beliefs.cart().quantity(&variant.sku);
        let say = match &act {
            Act::Undo => Say::AskUndo,
            Act::Swap { item: old, .. } => Say::AskSwap { product: old.only().cloned().unwrap_or(product), to: item },
            Act::SetQuantity { quantity, .. } | Act::Add { quantity: Some(quantity @ 2..), .. } => {
                Say::AskQuantity { product, quantity: *quantity }
            }
            Act::ChangeQuantity { by, .. } => Say::AskQuantity { product, quantity: by.saturating_add(in_cart.into()) },
            _ => Say::AskAdd { item },
        };
        if let Act::Add { item, .. } = &mut act {
            item.options.clone_from(&variant.options);
        }
        self.ask(Question::Confirm { act }, say);
        true
    }

    /// Notes the prices that a reply tells.
    pub(super) fn note_quotes(&mut self, speech: &[Say]) {
        let (offers, quoted) = (self.inputs.offers, &mut self.agenda.quoted);
        for say in speech {
            for Showing { product, options, price, .. } in say.showings() {
                let told = |variant: &OfferedVariant| variant.price == *price && has_options(&variant.options, options);
                offers.offer(product).into_iter().for_each(|offer| quoted.note(offer, told));
            }
            match say {
                Say::PriceMoved { product, to, .. } => {
                    offers.offer(product).into_iter().for_each(|offer| quoted.note(offer, |it| it.price == Some(*to)));
                }
                Say::LineSet { change } if change.to > 0 => {
                    offers.offer(&change.product).into_iter().for_each(|it| quoted.note(it, |it| it.sku == change.sku));
                }
                _ => {}
            }
        }
    }
}
