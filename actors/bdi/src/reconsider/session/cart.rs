//! Cart changes: checked before they are ordered, and believed only once the shop reports them.

use super::seek::need_like;
use super::turn::Deliberation;
use super::{Awaited, Question};
use crate::act::{Act, Item};
use crate::cart::Cart;
use crate::command::{LineChange, Say, SessionCommand, Showing};
use crate::desire::Progress;
use crate::need::{Options, SIZE, fits, has_options};
use crate::offer::{Offer, OfferedVariant};

impl<'a> Deliberation<'a> {
    /// Adds, sets, raises, lowers or removes one line.
    pub(super) fn change_line(&mut self, mut act: Act) {
        let Some(item) = act.item().cloned() else { return };
        if self.change_delisted(&item, &act) {
            return;
        }
        let is_reduction = matches!(
            act,
            Act::Remove { .. } | Act::ChangeQuantity { by: ..0, .. } | Act::SetQuantity { quantity: 0, .. }
        );
        if is_reduction && item.candidates.is_empty() {
            return self.say(Say::NotInCart);
        }
        let Some(offer) = self.settle_product(&item, &act) else { return };
        let lines = self.lines_of(offer, &item);
        if is_reduction && lines.is_empty() {
            return self.say(Say::NotInCart);
        }
        if item.is_guess {
            return self.confirm(offer, act);
        }
        self.take_over_quantity(offer, &mut act);
        let variant = match lines.as_slice() {
            [line] if !matches!(act, Act::Add { .. }) => Some(*line),
            [_, _, ..] if !matches!(act, Act::Add { .. }) => return self.ask_which_line(offer, &lines, act),
            _ => self.choose(offer, &item, act.clone()),
        };
        let Some(variant) = variant else { return };
        let from = self.inputs.beliefs.cart().quantity(&variant.sku);
        let to = match act {
            Act::Add { quantity: None, .. } => i64::from(from.max(variant.limits.min)),
            Act::Add { quantity: Some(..=0), .. } => -1,
            Act::Add { quantity: Some(quantity), .. } | Act::SetQuantity { quantity, .. } => quantity,
            Act::ChangeQuantity { by, .. } => i64::from(from).saturating_add(by).max(0),
            _ => 0,
        };
        if let Some(change) = self.checked(offer, variant, to, &act) {
            self.write(vec![change], None, false);
        }
    }

    /// "I'll take the blue one" after "three shirts, please" still means three.
    fn take_over_quantity(&self, offer: &Offer, act: &mut Act) {
        if let Act::Add { quantity: unstated @ None, .. } = act
            && let Some(Act::Add { item, quantity }) = self.agenda.work.asked.as_ref().and_then(Question::act)
            && item.candidates.contains(&offer.id)
        {
            *unstated = *quantity;
        }
    }

    fn lines_of(&self, offer: &'a Offer, item: &Item) -> Vec<&'a OfferedVariant> {
        let options = offer.applicable(&item.options);
        let is_meant = |variant: &&OfferedVariant| {
            self.inputs.beliefs.cart().quantity(&variant.sku) > 0
                && has_options(&variant.options, &options)
                && item.sku.as_ref().is_none_or(|sku| *sku == variant.sku)
        };
        offer.variants.iter().filter(is_meant).collect()
    }

    fn choose(&mut self, offer: &'a Offer, item: &Item, mut act: Act) -> Option<&'a OfferedVariant> {
        let named = offer.variants.iter().find(|variant| Some(&variant.sku) == item.sku.as_ref());
        if let Some(variant) = named.filter(|variant| variant.is_buyable()) {
            return Some(variant);
        }
        let mut options =
            named.map_or_else(|| self.inherited_options(offer), |variant| Options::clone(&variant.options));
        options.extend(offer.applicable(&item.options));
        if let Some(waiting) = act.item_mut() {
            *waiting = Item { options: options.clone(), ..Item::of(offer.id.clone()) };
        }
        if self.agenda.active().is_none() && self.find_purchase(|plan| plan.covers(offer)).is_none() {
            self.queue(need_like(offer));
        }
        self.settle_variant(offer, &options, act)
    }

    fn confirm(&mut self, offer: &Offer, mut act: Act) {
        let product = offer.id.clone();
        let Some(item) = act.item_mut() else { return };
        item.is_guess = false;
        let showing = self.showing(offer, &item.options);
        let in_cart: u32 = offer.variants.iter().map(|variant| self.inputs.beliefs.cart().quantity(&variant.sku)).sum();
        let say = match act {
            Act::Remove { .. } => Say::AskRemove { product },
            Act::SetQuantity { quantity, .. } | Act::Add { quantity: Some(quantity @ 2..), .. } => {
                Say::AskQuantity { product, quantity }
            }
            Act::ChangeQuantity { by, .. } => Say::AskQuantity { product, quantity: by.saturating_add(in_cart.into()) },
            _ => Say::AskAdd { item: showing.clone() },
        };
        self.focus_on(&offer.id, showing.options);
        self.ask(Question::Confirm { act }, say);
    }

    fn ask_which_line(&mut self, offer: &Offer, lines: &[&OfferedVariant], act: Act) {
        for (axis, first) in lines[0].options.iter() {
            let values: Vec<_> = lines.iter().filter_map(|line| line.options.get(axis)).cloned().collect();
            if values.iter().any(|value| value != first) {
                let say = Say::AskOption { product: offer.id.clone(), axis: axis.clone(), values };
                return self.ask(Question::Variant { act, offered: None }, say);
            }
        }
        self.say(Say::Cart);
    }

    /// The change that sets this line to `to`, unless the shopper is told why not.
    fn checked(&mut self, offer: &Offer, variant: &OfferedVariant, to: i64, act: &Act) -> Option<LineChange> {
        let (product, sku) = (offer.id.clone(), variant.sku.clone());
        let from = self.inputs.beliefs.cart().quantity(&sku);
        let (min, step) = (variant.limits.min.max(1), variant.limits.step.max(1));
        let max = variant.limits.max.unwrap_or(u32::MAX).min(self.inputs.policy.chat.max_quantity);
        let is_allowed = |to: &u32| *to == 0 || ((min..=max.max(from)).contains(to) && (to - min).is_multiple_of(step));
        self.agenda.work.asked = None;
        self.focus_on(&product, Options::clone(&variant.options));
        match (u32::try_from(to).ok().filter(is_allowed), variant.units) {
            (None, _) => self.say(Say::BadQuantity { min, max, step }),
            (Some(to), _) if to == from => self.say(Say::AlreadyInCart { product, sku, quantity: from }),
            (Some(to), Some(units)) if to > from && to > units => self.say(Say::OnlyLeft { product, sku, units }),
            (Some(to), _) if to > from && self.has_risen(offer, variant, act) => {}
            (Some(to), _) => return Some(LineChange { product, sku, from, to }),
        }
        None
    }

    pub(super) fn swap(&mut self, item: Item, mut to: Item) {
        if item.candidates.is_empty() {
            return self.say(Say::NotInCart);
        }
        let act = Act::Swap { item: item.clone(), to: to.clone() };
        let Some(offer) = self.settle_product(&item, &act) else { return };
        let old = match self.lines_of(offer, &item).as_slice() {
            [] => return self.say(Say::NotInCart),
            [line] => *line,
            _ => return self.say(Say::Cart),
        };
        if to.candidates.is_empty() {
            to.candidates.push(offer.id.clone());
        }
        let Some(target) = self.settle_product(&to, &act) else { return };
        let mut options = target.applicable(&old.options);
        options.retain(|axis, value| {
            target.id == offer.id
                || (axis == SIZE && target.fitting(&[(axis.clone(), value.clone())].into()).next().is_some())
        });
        options.extend(target.applicable(&to.options));
        if let Some(size) = with_other_half(target, &old.options, &options) {
            options.insert(SIZE.to_owned(), size);
        }
        let is_guess = item.is_guess || to.is_guess;
        let act = Act::Swap {
            item: Item { sku: Some(old.sku.clone()), ..Item::of(offer.id.clone()) },
            to: Item { options: options.clone(), ..Item::of(target.id.clone()) },
        };
        if is_guess {
            let say = Say::AskSwap { product: offer.id.clone(), to: Showing::of(target, &options) };
            return self.ask(Question::Confirm { act }, say);
        }
        let Some(new) = self.settle_variant(target, &options, act.clone()) else { return };
        let cart = self.inputs.beliefs.cart();
        let moved = if new.sku == old.sku { 0 } else { cart.quantity(&old.sku) };
        if let Some(change) = self.checked(target, new, i64::from(cart.quantity(&new.sku)) + i64::from(moved), &act) {
            let then = LineChange { product: offer.id.clone(), sku: old.sku.clone(), from: moved, to: 0 };
            self.write(vec![change], Some(then), false);
        }
    }

    pub(super) fn undo(&mut self) {
        let mut changes: Vec<LineChange> = Vec::new();
        // A line that changed twice goes back to where it stood first.
        for done in &self.agenda.undo {
            if changes.iter().all(|change| change.sku != done.sku) {
                changes.push(LineChange {
                    from: self.inputs.beliefs.cart().quantity(&done.sku),
                    to: done.from,
                    ..done.clone()
                });
            }
        }
        changes.retain(|change| change.from != change.to);
        if changes.is_empty() {
            return self.say(Say::NothingToUndo);
        }
        for change in changes.iter().filter(|change| change.to > change.from) {
            let Some((offer, variant)) = self.inputs.offers.variant(&change.sku) else {
                return self.say(Say::NotForSale { product: change.product.clone() });
            };
            if let Some(units) = variant.units.filter(|units| *units < change.to) {
                return self.say(Say::OnlyLeft { product: change.product.clone(), sku: change.sku.clone(), units });
            }
            if self.has_risen(offer, variant, &Act::Undo) {
                return;
            }
        }
        self.write(changes, None, true);
    }

    pub(super) fn clear(&mut self) {
        let changes = self.inputs.beliefs.cart().lines.iter().map(|line| self.line_change(line, 0));
        match changes.collect::<Vec<_>>() {
            changes if changes.is_empty() => self.say(Say::Cart),
            changes => self.write(changes, None, false),
        }
    }

    pub(super) fn show_cart(&mut self, is_checkout: bool) {
        if self.agenda.work.is_cart_unread {
            return self.say(Say::CartUnavailable);
        }
        // The cart's lines tell their own shortages.
        self.agenda.work.speech.retain(|say| !matches!(say, Say::Total | Say::LineShort { is_corrected: false, .. }));
        self.say(Say::Cart);
        if is_checkout {
            self.check_out();
        }
    }

    pub(super) fn write(&mut self, changes: Vec<LineChange>, then: Option<LineChange>, is_undo: bool) {
        self.order(SessionCommand::SetLines { changes }, Awaited::Cart { then, is_undo });
    }

    pub(super) fn written(
        &mut self,
        asked: &[LineChange],
        cart: Option<&Cart>,
        then: Option<LineChange>,
        is_undo: bool,
    ) {
        let Some(cart) = cart else {
            self.agenda.work.is_cart_unread = true;
            return self.say(Say::CartUnavailable);
        };
        let turn = self.inputs.beliefs.turn_count();
        if std::mem::replace(&mut self.agenda.undo_turn, turn) != turn || is_undo {
            self.agenda.undo.clear();
        }
        self.agenda.work.speech.retain(|say| *say != Say::Total);
        for change in asked {
            let actual = cart.quantity(&change.sku);
            self.agenda.work.speech.retain(|say| !matches!(say, Say::LineShort { sku, .. } if *sku == change.sku));
            if actual != change.from && !is_undo {
                self.agenda.undo.push(LineChange { to: actual, ..change.clone() });
            }
            self.say(match actual == change.to {
                true => Say::LineSet { change: change.clone() },
                false => Say::LineCorrected { change: change.clone(), actual },
            });
            if change.from == 0 && actual > 0 {
                self.note_choice(change, then.is_none() && !is_undo);
            }
        }
        self.watch_discounts();
        self.say(Say::Total);
        self.reopen_emptied();
        if let Some(then) = then.filter(|_| asked.iter().all(|change| cart.quantity(&change.sku) == change.to)) {
            self.write(vec![then], None, false);
        }
    }

    /// Records a new line in its purchase. A second purchase has then had its turn, and the first resumes.
    fn note_choice(&mut self, change: &LineChange, is_fresh: bool) {
        let Some((offer, variant)) = self.inputs.offers.variant(&change.sku) else { return };
        let id = self.find_purchase(|plan| plan.covers(offer)).unwrap_or_else(|| self.queue(need_like(offer)));
        if let Some(plan) = self.purchase_mut(&id) {
            (plan.progress, plan.drift) = (Progress::InCart, None);
            plan.chosen = Some(Showing::of_variant(offer, variant));
            if let (Some(wanted), Some(size)) = (plan.need.options.get_mut(SIZE), variant.options.get(SIZE))
                && !fits(size, wanted)
            {
                wanted.clone_from(size);
            }
        }
        if !is_fresh {
            return;
        }
        self.agenda.work.added = Some(offer.id.clone());
        if self.active_id().as_ref() == Some(&id)
            && let Some(first) = self.waiting_id()
        {
            self.activate(&first);
        }
        let is_choosing = self.agenda.active().is_some_and(|active| !active.plan.is_in_cart());
        (self.agenda.work.is_aside, self.agenda.work.is_on_topic) = (is_choosing, !is_choosing);
    }
}

/// `L34` in place of `W32/L32` is `W32/L34`, even where that is sold out.
fn with_other_half(offer: &Offer, old: &Options, new: &Options) -> Option<String> {
    let (first, second) = old.get(SIZE)?.split_once('/')?;
    let half = new.get(SIZE).filter(|half| half.ends_with(|c: char| c.is_ascii_digit()))?;
    let letter = half.chars().next().filter(|letter| letter.is_alphabetic())?;
    let size = if first.starts_with(letter) { format!("{half}/{second}") } else { format!("{first}/{half}") };
    offer.variants.iter().any(|variant| variant.options.get(SIZE) == Some(&size)).then_some(size)
}
