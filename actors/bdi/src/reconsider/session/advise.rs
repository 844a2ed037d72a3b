//! Advice: narrowing a search by questions, recommending one of several, and shipping.

use super::turn::Deliberation;
use super::{Awaited, Search};
use crate::act::{Item, Manner};
use crate::advice::{Pick, Rationale, Split};
use crate::command::{Say, SessionCommand, Showing};
use crate::delivery::{Delivery, Shipment};
use crate::id::{IntentionId, ProductId};
use crate::need::Need;
use crate::offer::Offer;

impl Deliberation<'_> {
    /// A shopper who has named something sees products at once. One who only answers questions gets the next.
    pub(super) fn asks_first(&self, id: &IntentionId, search: &Search, manner: Manner) -> bool {
        let has_shown = self.purchase(id).is_some_and(|plan| !plan.shown.is_empty());
        search.need == Need::vague() || (manner == Manner::Chosen && !has_shown)
    }

    pub(super) fn ask_split(&mut self, id: &IntentionId, split: Split) {
        let Some(plan) = self.purchase_mut(id) else { return };
        plan.asked.push(split.facet.clone());
        self.agenda.work.is_on_topic = true;
        self.say(Say::AskSplit { split });
    }

    /// A reply asks one thing, and a question about the cart goes first.
    pub(super) fn settle_split(&mut self) {
        let is_asking = self.agenda.question.is_some();
        let speech = &mut self.agenda.work.speech;
        speech.retain(|say| !(is_asking && matches!(say, Say::AskSplit { .. })));
        self.agenda.split = speech.iter().find_map(|say| match say {
            Say::AskSplit { split } => Some(split.clone()),
            _ => None,
        });
    }

    /// What suits the shopper's own words is recommended even if it is scarce.
    pub(super) fn recommend(&mut self, products: &[ProductId], picks: &[Pick]) {
        let picks = picks.iter().filter_map(|pick| Some((self.offer(&pick.product)?, &pick.rationale)));
        let picks = picks.map(|(offer, rationale)| (offer, rationale, self.showing(offer, &Default::default())));
        let best = picks.filter(|(.., showing)| showing.is_buyable).min_by_key(|(offer, rationale, showing)| {
            !matches!(rationale, Rationale::Words(_)) && offer.is_steered(&showing.options)
        });
        let Some((offer, rationale, showing)) = best else {
            self.say(Say::NoPick);
            return self.compare(products);
        };
        self.focus_on(&offer.id, Default::default());
        self.say(Say::Pick { item: Showing { rationale: Some(rationale.clone()), ..showing } });
        self.weigh_aside(offer);
    }

    pub(super) fn ask_delivery(&mut self, item: &Item, entry: Option<String>) {
        let cart = self.inputs.beliefs.cart();
        let is_outside = |offer: &&Offer| offer.variants.iter().all(|variant| cart.quantity(&variant.sku) == 0);
        // A product that is merely in view gives way to the cart.
        let meant = item.only().filter(|_| !item.is_guess || cart.lines.is_empty());
        let named = meant.and_then(|product| self.offer(product)).filter(is_outside);
        let showing = named.map(|offer| self.showing(offer, &item.options)).filter(|showing| showing.is_buyable);
        let shipment = match showing.and_then(|showing| showing.sku) {
            Some(sku) => Shipment::Variant(sku),
            None if cart.lines.is_empty() => Shipment::Anything,
            None => Shipment::Cart,
        };
        self.agenda.focus = named.map(|_| Item { is_guess: false, ..item.clone() }).or(self.agenda.focus.take());
        self.order(SessionCommand::QuoteDelivery { shipment: shipment.clone() }, Awaited::Delivery { shipment, entry });
    }

    /// The shop's figures do not say where it ships to, or with whom. The FAQ or staff can.
    pub(super) fn tell_delivery(&mut self, deliveries: &[Delivery]) {
        let Some(Awaited::Delivery { shipment, entry }) = self.agenda.work.awaited.take() else { return };
        if !deliveries.is_empty() {
            self.say(Say::Delivery { shipment, deliveries: deliveries.to_vec() });
        }
        self.aside(if entry.is_some() || deliveries.is_empty() { Say::Service { entry } } else { Say::Contact });
    }
}
