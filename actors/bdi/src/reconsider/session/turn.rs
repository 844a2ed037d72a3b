//! Works off a message's acts, and closes the turn with the follow-up that δ ranks first.

use std::mem::take;

use super::{Agenda, Awaited, Decision, Inputs, Question, Work};
use crate::act::{Act, Item};
use crate::command::{Say, SessionCommand, Showing, cards};
use crate::desire::{Desire, Ranking, Situation, rank};
use crate::id::ProductId;
use crate::intention::{Reason, Status, StatusChange};
use crate::need::Options;
use crate::offer::Offer;
use crate::percept::{Findings, SessionEvent};
use crate::policy::Edition;
use crate::request::News;

const MAX_ACTS: usize = 16;

/// One step of ρ.
pub(super) struct Deliberation<'a> {
    pub agenda: &'a mut Agenda,
    pub inputs: Inputs<'a>,
    pub status_changes: Vec<StatusChange>,
    command: Option<SessionCommand>,
}

impl<'a> Deliberation<'a> {
    pub(super) fn new(agenda: &'a mut Agenda, inputs: Inputs<'a>) -> Self {
        Self { agenda, inputs, status_changes: Vec::new(), command: None }
    }

    pub(super) fn run(mut self, event: &SessionEvent) -> Decision {
        match event {
            SessionEvent::Ordered { lines } => self.achieve(lines),
            SessionEvent::CartRead { .. } => self.keep_lines(),
            SessionEvent::EndedByHand { intention } => {
                self.turn(intention, Status::Abandoned, Reason::EndedByHand);
                self.end_request(intention, Status::Abandoned, Reason::EndedByHand);
            }
            SessionEvent::Closed { intention } => self.end_request(intention, Status::Achieved, Reason::Closed),
            _ => {}
        }
        self.expire();
        self.expire_request();
        let is_in_turn = self.take_in(event);
        while is_in_turn
            && self.command.is_none()
            && let Some(act) = self.agenda.work.acts.pop_front()
        {
            self.perform(act);
        }
        let desires = self.desires();
        if is_in_turn && self.command.is_none() {
            self.close(&desires);
        }
        Decision { desires, status_changes: self.status_changes, command: self.command }
    }

    /// Whether the event belongs to a turn, which must end in a reply.
    fn take_in(&mut self, event: &SessionEvent) -> bool {
        match event {
            SessionEvent::Message { acts, cart, .. } => self.begin(acts, cart.is_none()),
            SessionEvent::Found { findings } => match self.agenda.work.awaited.take() {
                Some(Awaited::Findings(search)) => self.found(*search, findings),
                Some(Awaited::AddOn) => self.offer_add_on(findings),
                _ => {}
            },
            SessionEvent::CartWritten { asked, cart } => {
                let (then, is_undo) = match self.agenda.work.awaited.take() {
                    Some(Awaited::Cart { then, is_undo }) => (then, is_undo),
                    _ => (None, false),
                };
                self.written(asked, cart.as_ref(), then, is_undo);
            }
            SessionEvent::DeliveryQuoted { deliveries } => self.tell_delivery(deliveries),
            SessionEvent::OrdersRead { orders } => self.orders_read(orders),
            _ => return false,
        }
        true
    }

    fn begin(&mut self, acts: &[Act], is_cart_unread: bool) {
        let mut work = Work { asked: self.agenda.question.take(), is_cart_unread, ..Work::default() };
        self.agenda.page = None;
        for act in acts.iter().take(MAX_ACTS) {
            match act {
                Act::Recall { size } => work.usual_sizes.push(size.clone()),
                Act::OnPage { product } => self.agenda.page = Some(product.clone()),
                Act::SwitchLanguage { .. } | Act::Unmatched { .. } => {}
                act => work.acts.push_back(act.clone()),
            }
        }
        self.agenda.work = work;
        self.extend_deadlines();
        self.watch();
    }

    pub(super) fn perform(&mut self, mut act: Act) {
        if let Some(name) = act.item_mut().and_then(|item| item.missing_name.take()) {
            self.say(Say::NotListed { name });
        }
        if act.changes_cart() && self.agenda.work.is_cart_unread {
            return self.say(Say::CartUnavailable);
        }
        if let Act::Ask { item, .. } | Act::Point { item } = &mut act
            && let Some((_, variant)) = item.sku.as_ref().and_then(|sku| self.inputs.offers.variant(sku))
            && item.options.is_empty()
            && self.inputs.policy.edition >= Edition::Third
        {
            item.options.clone_from(&variant.options);
        }
        match act {
            Act::Seek { need, manner } => self.seek(need, manner),
            Act::Cheaper { than } => self.cheaper(than.as_ref()),
            Act::Dearer => self.dearer(),
            Act::More => self.more(),
            Act::Resume { need } => self.resume(&need),
            Act::Drop { need } => self.drop_purchase(&need),
            Act::GiveUp => self.give_up(),
            Act::Dislike { item } => self.dislike(&item),
            Act::Add { .. } | Act::SetQuantity { .. } | Act::ChangeQuantity { .. } | Act::Remove { .. } => {
                self.change_line(act);
            }
            Act::Swap { item, to } => self.swap(item, to),
            Act::Undo => self.undo(),
            Act::ClearCart => self.clear(),
            Act::FitCart => self.fit_cart(),
            Act::ShowCart => self.show_cart(false),
            Act::Checkout => self.show_cart(true),
            Act::Point { item } => self.point(item),
            Act::Ask { item, topic } => self.answer(item, topic),
            Act::Compare { products } => self.compare(&products),
            Act::Recommend { products, picks } => self.recommend(&products, &picks),
            Act::Delivery { item, entry } => self.ask_delivery(&item, entry),
            Act::Outdated => self.aside(Say::Outdated),
            Act::Yes => self.agree(),
            Act::No => self.decline(),
            Act::Wait => self.say(Say::Noted),
            Act::Bye => self.say(Say::Farewell),
            Act::Remark => self.remark(),
            Act::Confirm { change } => {
                let say = match *change {
                    Act::Undo => Say::AskUndo,
                    Act::FitCart => Say::AskFitCart,
                    _ => Say::AskClear,
                };
                self.ask(Question::Confirm { act: *change }, say);
            }
            Act::Bargain { reduced } => self.bargain(&reduced),
            Act::Contact => self.aside(Say::Contact),
            Act::Foreign => self.say(Say::Languages),
            Act::Greet => self.aside(Say::Greeting),
            Act::Thank => self.aside(Say::Welcome),
            Act::Help { departments } => self.aside(Say::Help { departments }),
            Act::Service { entry } => self.aside(Say::Service { entry }),
            Act::OrderStatus { number, entry } => self.ask_orders(number, entry),
            Act::Request { details } => self.request(details),
            Act::WithdrawRequest => self.withdraw_request(),
            Act::Human => self.say(Say::HandOver),
            Act::Pry => self.aside(Say::Confidential),
            Act::Unclear
            | Act::Recall { .. }
            | Act::OnPage { .. }
            | Act::SwitchLanguage { .. }
            | Act::Unmatched { .. } => self.aside(Say::Unclear),
        }
    }

    fn desires(&self) -> Ranking {
        let situation = Situation {
            purchase: self.agenda.active().map(|intention| intention.plan.progress),
            add_on_fits: self.agenda.work.added.is_some() && !self.agenda.has_offered_add_on,
            setbacks: self.inputs.beliefs.setbacks(),
            ..Situation::default()
        };
        rank(&situation, self.inputs.policy)
    }

    fn close(&mut self, desires: &Ranking) {
        self.resume_if_idle();
        let is_asking = self.has_said(|say| matches!(say, Say::AfterSale { news: News::Ask { .. } }));
        if !is_asking {
            self.repeat_question();
        }
        let is_leaving = self.has_said(|say| matches!(say, Say::Checkout | Say::Farewell | Say::HandOver));
        if self.agenda.question.is_none() && !is_leaving && !is_asking {
            desires.0.iter().any(|ranked| self.follow_up(ranked.desire, desires));
        }
        if self.command.is_some() {
            return;
        }
        self.tell_discounts();
        self.settle_split();
        let Work { mut speech, is_cart_unread, .. } = take(&mut self.agenda.work);
        if speech.is_empty() {
            speech.push(Say::Unclear);
        }
        let cards = cards(&speech, self.inputs.policy.chat.max_products);
        if cards.len() > 1 {
            self.agenda.screen = cards.iter().map(|card| card.product.clone()).collect();
        }
        self.note_quotes(&speech);
        if !is_cart_unread {
            self.note_lines(&speech);
        }
        self.command = Some(SessionCommand::Reply { speech });
    }

    /// Whether this desire had something to add to the reply.
    fn follow_up(&mut self, desire: Desire, desires: &Ranking) -> bool {
        match desire {
            Desire::ReduceBounce if self.has_said(|say| matches!(say, Say::List { .. } | Say::AskSplit { .. })) => {
                false
            }
            Desire::ReduceBounce if self.agenda.active().is_some() && !desires.prefers(desire, Desire::Convert) => {
                false
            }
            Desire::ReduceBounce => {
                self.say(Say::OfferHelp);
                true
            }
            Desire::Upsell => {
                let Some(product) = self.agenda.work.added.take() else { return false };
                self.order(SessionCommand::FindAddOn { product }, Awaited::AddOn);
                true
            }
            Desire::Convert => self.lead_back(),
            _ => false,
        }
    }

    fn lead_back(&mut self) -> bool {
        let Work { is_aside, is_on_topic, .. } = self.agenda.work;
        let Some(plan) = self.agenda.active().map(|active| &active.plan).filter(|_| is_aside && !is_on_topic) else {
            return false;
        };
        let products = plan.shown.iter().map(|showing| showing.product.clone()).collect();
        let say = match &plan.chosen {
            Some(chosen) => Say::LeadBackToCart { product: chosen.product.clone() },
            None => Say::LeadBackToList { label: plan.need.label(), products },
        };
        self.say(say);
        true
    }

    /// An aside does not cancel a question about the variant.
    fn repeat_question(&mut self) {
        let work = &self.agenda.work;
        if self.agenda.question.is_none()
            && !self.has_said(|say| matches!(say, Say::Noted | Say::Farewell | Say::LineSet { .. } | Say::List { .. }))
            && let Some(Question::Variant { act, .. }) = &work.asked
        {
            self.ask_again(act.clone());
        }
    }

    fn offer_add_on(&mut self, findings: &Findings) {
        let Some(offer) = findings.products.first().and_then(|product| self.offer(product)) else { return };
        self.agenda.has_offered_add_on = true;
        let item = Showing::of(offer, &self.inherited_options(offer));
        self.ask(Question::AddOn { product: offer.id.clone() }, Say::OfferAddOn { item });
    }

    fn tell_discounts(&mut self) {
        let quoting = self.agenda.work.speech.iter().filter(|say| match say {
            Say::LineSet { change } => change.from == 0,
            say => matches!(
                say,
                Say::List { .. }
                    | Say::Comparison { .. }
                    | Say::Answer { .. }
                    | Say::Pick { .. }
                    | Say::ReducedElsewhere { .. }
            ),
        });
        let discounted = |product: &&ProductId| self.offer(product).is_some_and(|offer| offer.discount.is_some());
        let products: Vec<_> = quoting.flat_map(Say::products).filter(discounted).cloned().collect();
        for product in products {
            self.say(Say::Discount { product });
        }
    }

    fn remark(&mut self) {
        self.aside(Say::Noted);
        if self.agenda.active().is_none() {
            self.say(Say::OfferHelp);
        }
    }

    pub(super) fn offer(&self, product: &ProductId) -> Option<&'a Offer> {
        self.inputs.offers.offer(product)
    }

    pub(super) fn order(&mut self, command: SessionCommand, awaited: Awaited) {
        self.command = Some(command);
        self.agenda.work.awaited = Some(awaited);
    }

    pub(super) fn say(&mut self, say: Say) {
        if !self.agenda.work.speech.contains(&say) {
            self.agenda.work.speech.push(say);
        }
    }

    pub(super) fn has_said(&self, test: impl Fn(&Say) -> bool) -> bool {
        self.agenda.work.speech.iter().any(test)
    }

    pub(super) fn aside(&mut self, say: Say) {
        self.agenda.work.is_aside = true;
        self.say(say);
    }

    pub(super) fn ask(&mut self, question: Question, say: Say) {
        self.agenda.question = Some(question);
        self.say(say);
    }

    pub(super) fn focus_on(&mut self, product: &ProductId, options: Options) {
        self.agenda.focus = Some(Item { options, ..Item::of(product.clone()) });
    }
}
