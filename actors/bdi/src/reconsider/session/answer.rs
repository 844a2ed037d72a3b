//! Questions about products, and the shopper's answers to ours.

use super::Question;
use super::seek::need_like;
use super::turn::Deliberation;
use crate::act::{Act, Item, Manner, Topic};
use crate::command::{ListKind, Say, Showing};
use crate::id::ProductId;
use crate::need::{Need, Options, SIZE};
use crate::offer::Offer;

impl Deliberation<'_> {
    pub(super) fn answer(&mut self, item: Item, topic: Topic) {
        let limit = self.inputs.policy.chat.max_products;
        let offers: Vec<_> = item.candidates.iter().filter_map(|product| self.offer(product)).take(limit).collect();
        let Some(first) = offers.first() else {
            return self.aside(if item.is_remembered { Say::NotRemembered } else { Say::AskWhat });
        };
        for offer in &offers {
            let mut showing = self.showing(offer, &item.options);
            if topic == Topic::Stock && item.options.is_empty() {
                showing = Showing::of(offer, &item.options);
            }
            self.say(Say::Answer { item: showing, topic: topic.clone(), is_remembered: item.is_remembered });
        }
        if let [offer] = offers.as_slice() {
            let mut options = offer.applicable(&item.options);
            if let Some(known) = self.agenda.focus.as_ref().filter(|known| known.only() == Some(&offer.id)) {
                options = known.options.clone().into_iter().chain(options).collect();
            }
            if offer.buyable(&options).next().is_none() {
                options.remove(SIZE);
                if offer.buyable(&options).next().is_none() && !item.options.contains_key(SIZE) {
                    options.clear();
                }
            }
            self.focus_on(&offer.id, options);
        } else {
            self.agenda.compared = offers.iter().map(|offer| offer.id.clone()).collect();
            self.agenda.focus = None;
        }
        self.weigh_aside(first);
    }

    pub(super) fn compare(&mut self, products: &[ProductId]) {
        let limit = self.inputs.policy.chat.max_products.max(2);
        let offers: Vec<_> = products.iter().filter_map(|product| self.offer(product)).take(limit).collect();
        if offers.len() < 2 {
            return self.say(Say::AskWhat);
        }
        let items = offers.iter().map(|offer| self.showing(offer, &Default::default())).collect();
        self.agenda.compared = offers.iter().map(|offer| offer.id.clone()).collect();

        self.agenda.focus = None;
        self.say(Say::Comparison { items });
        self.weigh_aside(offers[0]);
    }

    /// Lists what is on sale or has a discount. The purchase stays as it is.
    pub(super) fn bargain(&mut self, reduced: &[ProductId]) {
        let showing = |offer: &Offer| {
            let on_sale =
                offer.variants.iter().filter(|variant| variant.regular_price.is_some() && variant.is_buyable());
            let cheapest = on_sale.min_by_key(|variant| variant.price.map(|price| price.amount));
            let mut showing = Showing::of(offer, &Options::new());
            if let Some(variant) = cheapest.filter(|variant| variant.price != showing.price) {
                showing = Showing::of(offer, &variant.options);
            }
            (cheapest.is_some() || offer.discount.is_some()).then_some(showing)
        };
        let items = reduced.iter().filter_map(|product| showing(self.offer(product)?));
        let items: Vec<_> = items.take(self.inputs.policy.chat.max_products).collect();
        if let Some(first) = items.first().and_then(|item| self.offer(&item.product)) {
            return match self.agenda.active().is_none_or(|purchase| purchase.plan.covers(first)) {
                true => self.show_list(items, ListKind::Reduced, false),
                false => self.aside(Say::ReducedElsewhere { items }),
            };
        }
        let offers = self.inputs.offers.iter().filter(|offer| offer.discount.is_some());
        let discounts: Vec<_> = offers.map(|offer| Say::Discount { product: offer.id.clone() }).collect();
        if discounts.is_empty() {
            self.aside(Say::NoBargain);
        }
        discounts.into_iter().for_each(|say| self.aside(say));
    }

    /// One question about another kind of product is an aside. Several add up until the shopper is asked.
    pub(super) fn weigh_aside(&mut self, offer: &Offer) {
        let threshold = self.inputs.policy.chat.asides_before_asking;
        let is_known = self.find_purchase(|plan| plan.covers(offer)).is_some();
        let Some(plan) = self.active_id().and_then(|id| self.purchase_mut(&id)) else { return };
        if plan.covers(offer) {
            plan.drift = None;
            self.agenda.work.is_on_topic = true;
            return;
        }
        let category = &offer.category;
        let count = plan.drift.take().filter(|(kind, _)| kind == category).map_or(1, |(_, count)| count + 1);
        if is_known || count < threshold {
            plan.drift = (!is_known).then(|| (category.clone(), count));
            self.agenda.work.is_aside = true;
            return;
        }
        let (current, other) = (plan.need.label(), need_like(offer));
        let say = Say::AskDirection { current, other: other.label() };
        self.ask(Question::Direction { other }, say);
    }

    pub(super) fn point(&mut self, item: Item) {
        match self.agenda.work.asked.clone() {
            Some(Question::Variant { act, .. } | Question::Which { act }) if answers(&item, &act) => {
                self.agenda.work.asked = None;
                self.perform(completed(act, item));
            }
            _ if item.only().is_some() => {
                let Some(offer) = item.only().and_then(|product| self.offer(product)) else { return };
                self.answer(item.clone(), Topic::Details);
                let showing = self.showing(offer, &item.options);
                if showing.is_buyable && self.agenda.question.is_none() {
                    let act = Act::Add { item: Item { is_guess: false, ..item }, quantity: None };
                    self.ask(Question::Confirm { act }, Say::AskAdd { item: showing });
                }
            }
            _ => {
                self.settle_product(&item, &Act::Point { item: item.clone() });
            }
        }
    }

    pub(super) fn agree(&mut self) {
        match self.agenda.work.asked.take() {
            Some(Question::Confirm { act }) => self.perform(act),
            Some(Question::AddOn { product }) => self.perform(Act::Add { item: Item::of(product), quantity: None }),
            Some(Question::Direction { other }) => self.seek(other, Manner::Instead),
            Some(Question::Variant { act, offered: Some(size) }) => {
                self.perform(completed(act, Item { options: [(SIZE.to_owned(), size)].into(), ..Item::default() }));
            }
            Some(Question::Which { act }) => self.perform(act),
            Some(question @ Question::Variant { .. }) => self.agenda.work.asked = Some(question),
            None => self.aside(Say::Noted),
        }
    }

    pub(super) fn decline(&mut self) {
        match self.agenda.work.asked.take() {
            Some(Question::Direction { .. }) => self.resume(&Need::default()),
            Some(Question::Variant { act, offered: Some(_) }) => {
                self.agenda.work.usual_sizes.clear();
                self.ask_again(act);
            }
            _ => self.say(Say::Noted),
        }
    }
}

/// The item that a question about `act` is about: of a swap, it is the new one.
fn open_item(act: &mut Act) -> Option<&mut Item> {
    match act {
        Act::Swap { item, to } => Some(if item.only().is_some() { to } else { item }),
        act => act.item_mut(),
    }
}

fn answers(item: &Item, act: &Act) -> bool {
    let is_asked_about = |product| act.products().any(|candidate| candidate == product);
    item.candidates.iter().all(is_asked_about)
}

fn completed(mut act: Act, answer: Item) -> Act {
    if let Some(item) = open_item(&mut act) {
        if !answer.candidates.is_empty() {
            item.candidates = answer.candidates;
        }
        item.options.extend(answer.options);
        item.is_guess = answer.is_guess;
    }
    act
}
