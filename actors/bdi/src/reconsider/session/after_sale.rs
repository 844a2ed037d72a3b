//! After the sale: where an order stands, and the request that staff take over.

use super::Awaited;
use super::turn::Deliberation;
use crate::command::{Say, SessionCommand};
use crate::id::IntentionId;
use crate::intention::{Intention, Proposal, Reason, Status};
use crate::order::{Orders, PlacedOrder};
use crate::policy::Commitment;
use crate::request::{Attachment, Details, Matter, News, Occasion, Request};
use crate::time::after;

const ORDERS_TOLD: usize = 3;
/// With these bounds, one session cannot flood staff.
const MAX_REQUESTS: usize = 5;
const MAX_NOTICES: u32 = 4;
const MAX_MESSAGES: usize = 8;

impl Deliberation<'_> {
    fn tell(&mut self, news: News) {
        self.say(Say::AfterSale { news });
    }

    pub(super) fn ask_orders(&mut self, number: Option<String>, entry: Option<String>) {
        self.order(SessionCommand::ReadOrders { number: number.clone() }, Awaited::OrderStatus { number, entry });
    }

    pub(super) fn orders_read(&mut self, orders: &Orders) {
        match self.agenda.work.awaited.take() {
            Some(Awaited::OrderStatus { number, entry }) => self.tell_orders(orders, number, entry),
            Some(Awaited::Attachment(details)) => self.pass_on(*details, orders),
            _ => {}
        }
    }

    fn tell_orders(&mut self, orders: &Orders, number: Option<String>, entry: Option<String>) {
        self.agenda.work.is_aside = true;
        let own = own(orders);
        if let Some(named) = number.as_deref().and_then(|number| own.iter().find(|it| it.has_number(number))) {
            return self.tell(News::Orders { orders: vec![named.clone()], others: Vec::new() });
        }
        if let Some(number) = number.filter(|_| !own.is_empty()) {
            self.tell(News::NoSuchOrder { number });
        }
        let (told, others) = own.split_at(own.len().min(ORDERS_TOLD));
        self.tell(match orders {
            Orders::NotLoggedIn => News::LogIn,
            Orders::Unavailable => News::OrdersUnavailable,
            Orders::Own(_) if own.is_empty() => News::NoOrders,
            Orders::Own(_) => News::Orders { orders: told.to_vec(), others: numbers(others, "") },
        });
        if own.is_empty() {
            entry.into_iter().for_each(|entry| self.say(Say::Service { entry: Some(entry) }));
            self.say(Say::Contact);
        }
    }

    pub(super) fn request(&mut self, details: Details) {
        let has_order = self.agenda.request().is_some_and(|open| open.plan.order.is_some());
        let needs_order = details.order.is_some() || (details.matter != Matter::Question && !has_order);
        if details.reads_orders && needs_order {
            let command = SessionCommand::ReadOrders { number: details.order.clone() };
            return self.order(command, Awaited::Attachment(details.into()));
        }
        self.pass_on(details, &Orders::Unavailable);
    }

    fn pass_on(&mut self, details: Details, orders: &Orders) {
        let is_new = self.agenda.request().is_none();
        if is_new && !self.open_request() {
            return self.say(Say::HandOver);
        }
        let Some(intention) = self.agenda.requests.last_mut() else { return };
        let (turn, before) = (self.inputs.beliefs.turn_count(), intention.plan.clone());
        let plan = &mut intention.plan;
        plan.take(&details, own(orders));
        let is_changed = is_new || *plan != before;
        plan.revision += u32::from(is_changed);
        let is_reachable_now = before.contact.is_none() && plan.contact.is_some();
        plan.notices += u32::from(is_reachable_now || (is_changed && plan.notices < MAX_NOTICES));
        // The same question twice in a row would be no help.
        let asks = plan.missing().filter(|missing| before.asked_in(turn.saturating_sub(1)) != Some(*missing));
        plan.asked = asks.map(|missing| (turn, missing));
        intention.subject = plan.matter.as_str().to_owned();

        let has_words = plan.messages != before.messages;
        let attached = plan.order.as_ref().filter(|_| plan.order != before.order).map(|order| match order {
            Attachment::Unverified(number) if !own(orders).is_empty() => News::NoSuchOrder { number: number.clone() },
            Attachment::Assumed(order) => {
                News::Attached { number: order.number.clone(), others: numbers(own(orders), &order.number) }
            }
            order => News::Attached { number: order.number().to_owned(), others: Vec::new() },
        });
        let opening = match () {
            () if is_new => Some(News::PassedOn),
            () if !is_changed && details.contact.is_none() => Some(News::AlreadyPassedOn),
            () => (has_words && details.contact.is_none()).then_some(News::Added),
        };
        let stands = (details.matter == Matter::OrderChange).then_some(News::OrderStands);
        let is_unreachable = plan.contact.is_none() && asks.is_none();
        let noted = details.contact.map(|contact| News::ContactNoted { contact });
        let news = [opening, attached, stands, noted, is_unreachable.then_some(News::Unreachable)];
        news.into_iter().flatten().for_each(|news| self.tell(news));
        if is_new || is_unreachable || !is_changed {
            self.say(Say::Contact);
        }
        asks.into_iter().for_each(|missing| self.tell(News::Ask { missing }));
        self.agenda.work.is_aside = true;
    }

    fn open_request(&mut self) -> bool {
        let (inputs, count) = (self.inputs, self.agenda.requests.len());
        if count >= MAX_REQUESTS {
            return false;
        }
        let proposal = Proposal {
            seed: format!("{} {count}", inputs.session),
            subject: Matter::default().as_str().to_owned(),
            plan: Request::default(),
            grounds: Occasion { turn: inputs.beliefs.turn_count() },
            commitment: Commitment::Blind,
            deadline: after(inputs.now, inputs.policy.chat.request_deadline),
            reason: Reason::NeedsStaff,
        };
        let mut intention = Intention::propose(proposal, inputs.now, &mut self.status_changes);
        intention.turn(Status::Active, Reason::NeedsStaff, inputs.now, &mut self.status_changes);
        self.agenda.requests.push(intention);
        true
    }

    pub(super) fn withdraw_request(&mut self) {
        let Some(id) = self.agenda.request().map(|open| open.id.clone()) else { return self.say(Say::Noted) };
        self.end_request(&id, Status::Abandoned, Reason::Withdrawn);
        self.aside(Say::AfterSale { news: News::Withdrawn });
    }

    pub(super) fn expire_request(&mut self) {
        if let Some(id) = self.agenda.request().filter(|it| it.deadline <= self.inputs.now).map(|it| it.id.clone()) {
            self.end_request(&id, Status::Expired, Reason::Deadline);
        }
    }

    /// Staff are told of an end that is not their own doing.
    pub(super) fn end_request(&mut self, id: &IntentionId, status: Status, reason: Reason) {
        let Some(request) = self.agenda.requests.iter_mut().find(|it| it.id == *id && it.is_open()) else { return };
        request.turn(status, reason, self.inputs.now, &mut self.status_changes);
        request.plan.notices += u32::from(matches!(reason, Reason::Withdrawn | Reason::Deadline));
    }
}

impl Request {
    fn take(&mut self, details: &Details, own: &[PlacedOrder]) {
        if details.matter != Matter::Question {
            self.matter = details.matter;
        }
        // Asking for a person once more tells staff nothing.
        let is_telling = details.is_explained || self.messages.is_empty();
        for message in details.messages.iter().filter(|_| is_telling) {
            self.messages.extend((!self.messages.contains(message)).then(|| message.clone()));
        }
        // The first message says what it is about, and the conversation keeps the others.
        while self.messages.len() > MAX_MESSAGES {
            self.messages.remove(1);
        }
        self.is_explained |= details.is_explained;
        self.contact = details.contact.clone().or(self.contact.take());
        let known = self.order.take();
        self.order = match (&details.order, own) {
            (Some(number), _) => match own.iter().find(|order| order.has_number(number)) {
                Some(order) => Some(Attachment::Own(order.clone())),
                // A postcode in a later message must not displace the order.
                None => {
                    known.filter(|it| matches!(it, Attachment::Own(_))).or(Some(Attachment::Unverified(number.clone())))
                }
            },
            (None, []) => known,
            (None, [only]) => Some(Attachment::Own(only.clone())),
            (None, _) => likeliest(own, &details.messages).cloned().map(Attachment::Assumed),
        };
    }
}

/// The latest of those orders whose goods share most words with the messages.
fn likeliest<'a>(orders: &'a [PlacedOrder], messages: &[String]) -> Option<&'a PlacedOrder> {
    let said = messages.join(" ").to_lowercase();
    let shared = |order: &&PlacedOrder| {
        let words = order.goods.iter().flat_map(|(name, _)| name.split_whitespace());
        words.filter(|word| word.chars().count() > 3 && said.contains(&word.to_lowercase())).count()
    };
    orders.iter().rev().max_by_key(shared)
}

fn own(orders: &Orders) -> &[PlacedOrder] {
    if let Orders::Own(orders) = orders { orders } else { &[] }
}

fn numbers(orders: &[PlacedOrder], except: &str) -> Vec<String> {
    orders.iter().map(|order| order.number.clone()).filter(|number| number != except).collect()
}
