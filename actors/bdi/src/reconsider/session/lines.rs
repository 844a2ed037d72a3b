//! Cart lines that the world has moved under: sold out, short, delisted or repriced.

use serde::{Deserialize, Serialize};

use super::turn::Deliberation;
use super::{Agenda, Question};
use crate::act::{Act, Item};
use crate::cart::{Cart, CartLine, Shortage};
use crate::command::{LineChange, Say};
use crate::id::{ProductId, Sku};
use crate::need::Options;
use crate::offer::OfferSnapshot;

/// A cart line as of the latest reply. It keeps a name for what the shop no longer lists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownLine {
    pub sku: Sku,
    pub product: ProductId,
    pub title: String,
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    pub options: Options,
    quantity: u32,
    /// As the shopper has been told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shortage: Option<Shortage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shop_id: Option<String>,
}

impl KnownLine {
    /// A connected shop takes out what it cannot deliver, without a word.
    fn correction(&self, cart: &Cart, offers: &OfferSnapshot) -> Option<Say> {
        let has_new_sku =
            |line: &CartLine| line.shop_id.is_some() && line.shop_id == self.shop_id && line.sku != self.sku;
        let left = cart.quantity(&self.sku);
        if cart.total.is_none() || left >= self.quantity || cart.lines.iter().any(has_new_sku) {
            return None;
        }
        let shortage = Shortage::of(&self.sku, self.quantity, offers).filter(|shortage| shortage.units() == left)?;
        Some(Say::LineShort { sku: self.sku.clone(), shortage, is_corrected: true })
    }
}

impl Agenda {
    /// What the shop has done to the cart since the latest reply.
    pub fn corrections(&self, cart: &Cart, offers: &OfferSnapshot) -> Vec<Say> {
        self.lines.iter().filter_map(|known| known.correction(cart, offers)).collect()
    }
}

impl Deliberation<'_> {
    fn known_line(&self, sku: &Sku) -> Option<&KnownLine> {
        self.agenda.lines.iter().find(|known| known.sku == *sku)
    }

    /// Tells, once, what has happened to each line since the latest reply.
    pub(super) fn watch_lines(&mut self) {
        let (cart, offers) = (self.inputs.beliefs.cart(), self.inputs.offers);
        let corrected = self.agenda.corrections(cart, offers).into_iter();
        let news = |line: &CartLine| match line.shortage(offers) {
            Some(shortage) if self.known_line(&line.sku).is_some_and(|it| it.shortage == Some(shortage)) => None,
            Some(shortage) => Some(Say::LineShort { sku: line.sku.clone(), shortage, is_corrected: false }),
            None => {
                let (offer, variant) = offers.variant(&line.sku)?;
                let (from, to) = self.agenda.quoted.of(offer, variant).zip(variant.price)?;
                (from != to).then(|| Say::PriceMoved { product: offer.id.clone(), from, to })
            }
        };
        let news: Vec<_> = corrected.chain(cart.lines.iter().filter_map(news)).collect();
        news.into_iter().for_each(|say| self.say(say));
    }

    pub(super) fn watch_discounts(&mut self) {
        let cart = self.inputs.beliefs.cart();
        let present = cart.discounts().map(|discount| discount.label.clone()).collect();
        for label in std::mem::replace(&mut self.agenda.discounts, present) {
            if !cart.is_empty() && !self.agenda.discounts.contains(&label) {
                self.say(Say::DiscountGone { label });
            }
        }
    }

    /// Follows the cart between replies. A line that the shop has corrected stays as it was, until a reply tells of it.
    pub(super) fn keep_lines(&mut self) {
        let (cart, offers) = (self.inputs.beliefs.cart(), self.inputs.offers);
        let mut untold = self.agenda.lines.clone();
        untold.retain(|known| known.correction(cart, offers).is_some());
        self.note_lines(&[]);
        self.agenda.lines.retain(|line| untold.iter().all(|known| known.sku != line.sku));
        self.agenda.lines.extend(untold);
    }

    /// A line that this reply speaks of as gone keeps its name until the next.
    pub(super) fn note_lines(&mut self, speech: &[Say]) {
        let (cart, offers) = (self.inputs.beliefs.cart(), self.inputs.offers);
        let known = |line: &CartLine| {
            let (quantity, shortage) = (line.quantity, line.shortage(offers));
            let Some((offer, variant)) = offers.variant(&line.sku) else {
                return Some(KnownLine { quantity, shortage, ..self.known_line(&line.sku)?.clone() });
            };
            let (product, title, options) = (offer.id.clone(), offer.title.clone(), Options::clone(&variant.options));
            Some(KnownLine {
                sku: line.sku.clone(),
                product,
                title,
                options,
                quantity,
                shortage,
                shop_id: line.shop_id.clone(),
            })
        };
        let gone = speech.iter().filter_map(|say| match say {
            Say::LineShort { sku, .. } | Say::LineSet { change: LineChange { sku, .. } } if cart.quantity(sku) == 0 => {
                Some(KnownLine { quantity: 0, ..self.known_line(sku)?.clone() })
            }
            _ => None,
        });
        self.agenda.lines = cart.lines.iter().filter_map(known).chain(gone).collect();
    }

    pub(super) fn line_change(&self, line: &CartLine, to: u32) -> LineChange {
        let offered = self.inputs.offers.variant(&line.sku).map(|(offer, _)| &offer.id);
        let product = offered.or(self.known_line(&line.sku).map(|known| &known.product));
        LineChange { product: product.cloned().unwrap_or_default(), sku: line.sku.clone(), from: line.quantity, to }
    }

    /// Whether the item is a cart line that the shop no longer lists. Removing is all that can be done with it.
    pub(super) fn change_delisted(&mut self, item: &Item, act: &Act) -> bool {
        let lines = self.inputs.beliefs.cart().lines.iter();
        let mut delisted = lines.filter(|line| self.inputs.offers.variant(&line.sku).is_none());
        let Some(line) = delisted.find(|line| item.sku.as_ref() == Some(&line.sku)) else { return false };
        let change = self.line_change(line, 0);
        if matches!(act, Act::Remove { .. }) && !item.is_guess {
            self.write(vec![change], None, false);
        } else {
            let act = Act::Remove { item: Item { is_guess: false, ..item.clone() } };
            self.ask(Question::Confirm { act }, Say::AskRemove { product: change.product });
        }
        true
    }

    fn fitting_changes(&self) -> Vec<LineChange> {
        let lines = self.inputs.beliefs.cart().lines.iter();
        lines.filter_map(|line| Some(self.line_change(line, line.shortage(self.inputs.offers)?.units()))).collect()
    }

    /// A cart that the shop has just changed must be seen first.
    pub(super) fn check_out(&mut self) {
        let has_changed = self.has_said(|say| matches!(say, Say::LineShort { .. } | Say::DiscountGone { .. }));
        if !self.fitting_changes().is_empty() {
            self.ask(Question::Confirm { act: Act::FitCart }, Say::AskFitCart);
        } else if !has_changed && !self.inputs.beliefs.cart().is_empty() {
            self.say(Say::Checkout);
        }
    }

    pub(super) fn fit_cart(&mut self) {
        if !self.agenda.work.acts.contains(&Act::Checkout) {
            self.agenda.work.acts.push_front(Act::Checkout);
        }
        // The yes was to the lines as they were told. Further ones need their own.
        let changes = self.fitting_changes();
        if !changes.is_empty() && !self.has_said(|say| matches!(say, Say::LineShort { .. })) {
            self.write(changes, None, false);
        }
    }
}
