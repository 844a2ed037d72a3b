//! The cheap checks at the start of each turn: has the world moved under a purchase?

use super::turn::Deliberation;
use crate::command::{Say, Showing};
use crate::desire::Progress;
use crate::offer::OfferSnapshot;

impl Deliberation<'_> {
    /// Tells the shopper, once, what has happened to the cart and to the active purchase's list.
    pub(super) fn watch(&mut self) {
        if !self.agenda.work.is_cart_unread {
            self.reopen_emptied();
            self.watch_lines();
            self.watch_discounts();
        }
        let active = self.agenda.intentions.iter_mut().filter(|intention| intention.is_active());
        let shown = active.flat_map(|intention| &mut intention.plan.shown);
        let news = shown.filter_map(|showing| Some((refresh(showing, self.inputs.offers)?, showing.sku.clone())));
        for (say, sku) in news.collect::<Vec<_>>() {
            if !self.has_said(|said| matches!(said, Say::LineShort { sku: line, .. } if Some(line) == sku.as_ref())) {
                self.say(say);
            }
        }
    }

    /// A purchase whose choice has left the cart is to be decided again.
    pub(super) fn reopen_emptied(&mut self) {
        let cart = self.inputs.beliefs.cart();
        for plan in self.agenda.intentions.iter_mut().filter(|known| known.is_open()).map(|known| &mut known.plan) {
            if plan.chosen.as_ref().and_then(|chosen| chosen.sku.as_ref()).is_some_and(|sku| cart.quantity(sku) == 0) {
                (plan.chosen, plan.progress) = (None, Progress::Choosing);
            }
        }
    }
}

fn refresh(showing: &mut Showing, offers: &OfferSnapshot) -> Option<Say> {
    let offer = offers.offer(&showing.product)?;
    let product = offer.id.clone();
    let is_buyable = offer.buyable(&showing.options).next().is_some();
    if std::mem::replace(&mut showing.is_buyable, is_buyable) && !is_buyable {
        return Some(Say::SoldOut { product, options: showing.options.clone() });
    }
    let to = offer.variants.iter().find(|variant| Some(&variant.sku) == showing.sku.as_ref())?.price?;
    let from = showing.price.replace(to)?;
    (from != to && from.currency == to.currency).then_some(Say::PriceMoved { product, from, to })
}
