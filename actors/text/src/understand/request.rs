//! What a message says to staff. It is read last, whoever has read the rest.

use faden_bdi::act::{Act, Topic};
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::request::{Details, Matter, Missing};

use super::{Context, figures};
use crate::language::token::words;
use crate::search::Scene;

const MAX_MESSAGE_CHARS: usize = 2000;
/// No more words than these go with a bare wish for a person, or with a bare number or address.
const MAX_BARE_WORDS: usize = 12;

/// What the latest reply has asked for the open request.
pub(super) fn asked(context: &Context) -> Option<Missing> {
    context.agenda.request()?.plan.asked_in(context.beliefs.turn_count())
}

/// An act that only says where and how the message was written.
fn is_incidental(act: &Act) -> bool {
    matches!(act, Act::Recall { .. } | Act::OnPage { .. } | Act::SwitchLanguage { .. } | Act::Unmatched { .. })
}

fn is_unanswerable(act: &Act) -> bool {
    matches!(act, Act::Service { entry: None } | Act::Contact | Act::Ask { topic: Topic::Unstated, .. })
}

/// Nothing useful would come of it, so it is dropped where the message is for staff.
fn is_idle(act: &Act) -> bool {
    match act {
        Act::Seek { need, .. } => need.kinds.is_empty(),
        Act::Ask { item, .. } | Act::Point { item } => item.candidates.is_empty() || is_unanswerable(act),
        act => {
            is_unanswerable(act)
                || matches!(act, Act::Unclear | Act::Remark | Act::Wait | Act::Foreign | Act::Help { .. })
        }
    }
}

fn is_courtesy(act: &Act) -> bool {
    matches!(act, Act::Yes | Act::No | Act::Thank | Act::Greet | Act::Bye)
}

/// The message before this one, if the assistant could not settle it.
fn unsettled(beliefs: &SessionBeliefs) -> Option<&String> {
    let is_open = |act: &Act| is_unanswerable(act) || matches!(act, Act::OrderStatus { .. });
    match beliefs.turns().last() {
        Some(turn) => turn.acts.iter().any(is_open).then_some(&turn.text),
        None => beliefs.summary()?.unanswered.last(),
    }
}

/// Makes one request of the acts that are for staff, with the message's words, contact and order number.
/// `text` is empty for a tap.
pub fn with_request(mut acts: Vec<Act>, text: &str, scene: &Scene, context: &Context) -> Vec<Act> {
    let (asked, is_open) = (asked(context), context.agenda.request().is_some());
    let (contact, rest) = figures::contact(text, asked.is_some(), scene);
    let (order, said) = (figures::order_number(&rest, scene), words(&rest));
    let is_bare = said.len() <= MAX_BARE_WORDS;
    let all = |acts: &[Act], test: &dyn Fn(&Act) -> bool| acts.iter().all(|act| is_incidental(act) || test(act));
    if order.is_some() {
        let is_listed = context.beliefs.turns().last().is_some_and(|turn| turn.acts.iter().any(is_order_status));
        if is_listed && asked.is_none() && is_bare && all(&acts, &is_idle) {
            acts.retain(is_incidental);
            acts.insert(0, Act::OrderStatus { number: None, entry: None });
        }
        for act in &mut acts {
            if let Act::OrderStatus { number, .. } = act {
                number.clone_from(&order);
            }
        }
    }
    if !context.can_hand_over {
        return acts;
    }
    if asked.is_some() && acts.contains(&Act::GiveUp) {
        return vec![Act::WithdrawRequest];
    }
    let stated = acts.iter().find_map(|act| if let Act::Request { details } = act { Some(details) } else { None });
    let (stated, wants_person) = (stated.cloned(), acts.contains(&Act::Human));
    let is_service = acts.iter().any(|act| matches!(act, Act::Service { .. } | Act::Contact) || is_order_status(act));
    let is_aimless = all(&acts, &|act| is_idle(act) || is_courtesy(act));
    let is_answer = match asked {
        _ if text.is_empty()
            || (all(&acts, &is_courtesy) && is_bare)
            || (contact.is_some() && is_bare && is_aimless) =>
        {
            false
        }
        Some(Missing::Contact) => is_aimless && !acts.contains(&Act::Wait),
        Some(_) => !acts.iter().any(|act| act.changes_cart() || matches!(act, Act::Checkout | Act::ShowCart)),
        None => false,
    };
    let contact = contact.filter(|_| is_open || stated.is_some() || wants_person || is_service || is_aimless);
    if stated.is_none() && !wants_person && !is_answer && contact.is_none() {
        return acts;
    }
    let earlier = unsettled(context.beliefs).filter(|_| !is_open && stated.is_none() && is_bare);
    let is_telling = stated.is_some() || is_service || !is_bare || (is_answer && !wants_person);
    let own = Some(text).filter(|_| !text.is_empty() && (is_telling || wants_person || !said.is_empty()));
    let details = Details {
        matter: stated.as_ref().map_or(Matter::Question, |stated| stated.matter),
        messages: earlier.map(String::as_str).into_iter().chain(own).map(cut).collect(),
        is_explained: earlier.is_some() || (is_telling && own.is_some()),
        contact,
        order: order.or_else(|| stated.as_ref()?.order.clone()).or_else(|| figures::order_number(earlier?, scene)),
        reads_orders: context.is_connected,
    };
    // A language model may yet find the answer in the product's text.
    let is_asked_too =
        |act: &Act| !is_answer && stated.is_none() && matches!(act, Act::Ask { item, .. } if item.only().is_some());
    acts.retain(|act| {
        is_asked_too(act) || !(is_idle(act) || is_courtesy(act) || matches!(act, Act::Request { .. } | Act::Human))
    });
    // It comes last, since it may end the reply with a question.
    acts.push(Act::Request { details });
    acts
}

fn is_order_status(act: &Act) -> bool {
    matches!(act, Act::OrderStatus { .. })
}

fn cut(text: &str) -> String {
    text.trim().chars().take(MAX_MESSAGE_CHARS).collect()
}
