//! From a shopper's message to dialogue acts, without a language model.
//!
//! Classifiers tell its language and its kind, the rules read its words, and the guard has the last word on the cart.

mod classify;
mod figures;
mod guard;
mod literal;
mod page;
mod request;
mod rules;

use faden_bdi::act::Act;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::need::SIZE;
use faden_bdi::reconsider::session::Agenda;
use itertools::Itertools;

use self::classify::{Classified, Written};
pub use self::guard::guard;
pub use self::page::Page;
pub use self::request::with_request;
pub(crate) use self::rules::search_terms;
use crate::action::{self, Action};
use crate::language::Faq;
use crate::language::token::tokenize;
use crate::search::Scene;
use crate::search::concept::Matcher;
use crate::search::overview::narrow;

const MAX_TOKENS: usize = 160;
const MAX_USUAL_SIZES: usize = 3;

/// The conversation before this message.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub beliefs: &'a SessionBeliefs,
    pub agenda: &'a Agenda,
    pub customer: Option<&'a CustomerBeliefs>,
    pub faq: &'a Faq,
    pub page: Option<Page<'a>>,
    /// The shop can be asked for shipping terms and for a customer's orders.
    pub is_connected: bool,
    /// The session is stored, so a request would reach staff.
    pub can_hand_over: bool,
    /// Products can be found by meaning, where the words name none.
    pub knows_meaning: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Understanding {
    /// Never empty.
    pub acts: Vec<Act>,
    /// The cart changes that the message orders unmistakably, and its answers to a question about one.
    pub orders: Vec<Act>,
    /// False where words were left unexplained, or a reading is a guess.
    pub is_sure: bool,
    /// It is a short order or a short answer to a question, and nothing else.
    pub is_plain_order: bool,
}

pub fn understand(text: &str, scene: &Scene, context: &Context) -> Understanding {
    // Digits may be a product's code, unless staff wait for them.
    let (contact, rest) = figures::contact(text, request::asked(context).is_some(), scene);
    let is_certain = contact.is_some_and(|it| context.agenda.request().is_some() || it.contains(char::is_alphabetic));
    let understood = read(if is_certain { &rest } else { text }, scene, context);
    Understanding { acts: with_request(understood.acts, text, scene, context), ..understood }
}

fn read(text: &str, scene: &Scene, context: &Context) -> Understanding {
    if let Some(choice) = literal::choice(text, context) {
        let acts = [narrow(choice, scene, context.agenda)].into_iter().chain(on_page(context)).collect();
        return Understanding { acts, orders: Vec::new(), is_sure: true, is_plain_order: true };
    }
    let (snapshot, mut tokens) = (scene.index.snapshot(), tokenize(text));
    let is_whole = tokens.len() <= MAX_TOKENS;
    tokens.truncate(MAX_TOKENS);
    let Written::In { language, is_switch } = classify::language(text, &tokens, scene.language, snapshot.vocabulary())
    else {
        return Understanding { acts: vec![Act::Foreign], orders: Vec::new(), is_sure: true, is_plain_order: false };
    };
    let matcher = Matcher { snapshot: &*snapshot, language };
    let classified = Classified::new(text, &tokens, matcher, context);
    let is_terse = classified.is_terse;
    let (mut acts, is_sure) = match literal::option(text, scene, context) {
        Some(answer) => (vec![answer], true),
        None => rules::read(text, classified, scene, matcher, context),
    };
    let is_guess = |act: &Act| act.item().is_some_and(|item| item.is_guess);
    let is_answer =
        |act: &Act| context.agenda.question().is_some() && matches!(act, Act::Yes | Act::No | Act::Point { .. });
    // The part of a long message that was not read may take an order back.
    let orders = acts.iter().filter(|act| is_whole && (act.changes_cart() || is_answer(act)) && !is_guess(act));
    let orders = orders.cloned().collect_vec();
    let is_sure =
        is_sure && is_whole && !acts.iter().any(|act| matches!(act, Act::Unclear | Act::Remark) || is_guess(act));
    let is_plain_order = is_terse && acts.iter().all(|act| orders.contains(act));
    if acts.iter().any(|act| matches!(act, Act::Seek { .. } | Act::Add { .. } | Act::Point { .. } | Act::Yes)) {
        acts.extend(usual_sizes(scene, context));
    }
    acts.extend(on_page(context));
    acts.extend(is_switch.then(|| Act::SwitchLanguage { code: language.code().to_owned() }));
    Understanding { acts: guard(acts, &orders, scene, context), orders, is_sure, is_plain_order }
}

/// A tap is the shopper's own order, so it passes no guard.
pub fn understand_tap(action: &Action, scene: &Scene, context: &Context) -> Vec<Act> {
    let acts = [action::act(action, scene, context)].into_iter().chain(on_page(context));
    with_request(acts.collect(), "", scene, context)
}

fn on_page(context: &Context) -> Option<Act> {
    context.page.map(|page| Act::OnPage { product: page.product.id().clone() })
}

fn usual_sizes(scene: &Scene, context: &Context) -> Vec<Act> {
    let Some(customer) = context.customer else { return Vec::new() };
    let bought = customer.bought().iter().filter_map(|line| {
        let sku = line.value().as_str();
        scene.catalogue.beliefs.product_of(sku)?.variant(sku)?.options().get(SIZE)
    });
    let stated = customer.last_visit().into_iter().flat_map(|visit| &visit.value().sizes);
    bought.chain(stated).dedup().take(MAX_USUAL_SIZES).map(|size| Act::Recall { size: size.clone() }).collect()
}
