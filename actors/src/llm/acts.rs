//! Asks for the dialogue acts of a message.

use std::mem::discriminant;

use faden_bdi::act::{Act, Item};
use faden_bdi::id::ProductId;
use faden_bdi::need::{Need, Options, has_options};
use faden_bdi::offer::Offer;
use faden_bdi::reconsider::session::Question;
use faden_bdi::reconsider::strategy::Strategy;
use faden_text::ranking::rank;
use faden_text::search::Scene;
use faden_text::understand::{Context, Understanding, guard, with_request};
use itertools::Itertools;
use serde_json::{Value, json};

use super::mask::mask;
use super::proposal::{Proposal, Reading};
use super::slots::Evidence;
use super::{LanguageModel, schema};
use crate::ports::model::{Prompt, Task};
use crate::supervision::Monitor;

const MAX_ACTS: usize = 3;
pub(super) const MAX_MESSAGE_CHARS: usize = 1000;
const EARLIER_TURNS: usize = 3;
const MAX_EARLIER_CHARS: usize = 200;
const MAX_PRODUCTS: usize = 12;
const MAX_CART_PRODUCTS: usize = 5;
const MAX_NAMED_PRODUCTS: usize = 5;
const MAX_NAME_CHARS: usize = 80;
const MAX_OPTIONS_CHARS: usize = 100;
const MAX_KINDS_CHARS: usize = 1500;
const MAX_TOPICS_CHARS: usize = 300;

pub(super) fn prompt(input: &Value) -> Prompt {
    let instructions = include_str!("instructions/understand.txt");
    Prompt { task: Task::Understand, instructions, input: input.to_string(), schema: schema::of::<Reading>() }
}

impl LanguageModel {
    /// The model's reading of a message, where it should replace that of the rules.
    pub(crate) async fn understand(
        &self,
        text: &str,
        rules: &Understanding,
        scene: &Scene<'_>,
        context: &Context<'_>,
        monitor: &Monitor,
    ) -> Option<Vec<Act>> {
        let is_settled =
            rules.is_plain_order || (self.uses.only_when_unsure && (rules.is_sure || !rules.orders.is_empty()));
        // The model has no acts for these, and a request holds the shopper's contact.
        let is_after_sale =
            |act: &Act| matches!(act, Act::Request { .. } | Act::OrderStatus { .. } | Act::WithdrawRequest);
        if is_settled
            || rules.acts.iter().any(is_after_sale)
            || rules.acts == [Act::Foreign]
            || !text.chars().any(char::is_alphanumeric)
        {
            return None;
        }
        let message = mask(text, MAX_MESSAGE_CHARS);
        let offers = offers_at_hand(&message, rules, scene, context);
        let prompt = prompt(&input(&message, &offers, scene, context));
        let check = |Reading { acts }| {
            if acts.len() > MAX_ACTS {
                return Err("it has too many acts");
            }
            let evidence = Evidence::new(&message, &offers, scene, context);
            let needs_staff = acts.iter().any(|proposal| matches!(proposal, Proposal::AfterSales { .. }));
            let checked = acts.into_iter().map(|proposal| evidence.act(proposal));
            checked.chain(needs_staff.then_some(Ok(Act::Contact))).collect::<Result<Vec<_>, _>>()
        };
        let mut acts = self.consult(prompt, monitor, check).await?;
        acts.retain(|act| *act != Act::Unclear);
        if acts.is_empty() {
            return None;
        }
        let is_beyond_the_model =
            |act: &&Act| matches!(act, Act::Recall { .. } | Act::OnPage { .. } | Act::SwitchLanguage { .. } | Act::Pry);
        let acts = acts.into_iter().map(|act| with_details(act, rules));
        let acts = acts.chain(rules.acts.iter().filter(is_beyond_the_model).cloned());
        Some(with_request(guard(acts.collect(), &rules.orders, scene, context), text, scene, context))
    }
}

/// Where the rules read the same, their act has what the schema has no words for: a SKU, a fact, "the cheapest".
fn with_details(proposed: Act, rules: &Understanding) -> Act {
    if let Some(advice) = rules.acts.iter().find(|ours| is_advice_for(ours, &proposed)) {
        return advice.clone();
    }
    let agree = |ours: &&Act| match (&proposed, ours) {
        (Act::Seek { need, .. }, Act::Seek { need: ours, .. }) => {
            need.shares_kind_with(ours) || (!need.names_a_kind() && !ours.names_a_kind())
        }
        (Act::Add { quantity, .. }, Act::Add { quantity: ours, .. }) if quantity.unwrap_or(1) != ours.unwrap_or(1) => {
            false
        }
        (Act::SetQuantity { quantity: a, .. }, Act::SetQuantity { quantity: b, .. })
        | (Act::ChangeQuantity { by: a, .. }, Act::ChangeQuantity { by: b, .. })
            if a != b =>
        {
            false
        }
        (Act::Swap { to, .. }, Act::Swap { to: ours, .. }) if !has_options(&ours.options, &to.options) => false,
        (proposed, ours) => {
            let is_same_item = |(a, b): (&Item, &Item)| has_options(&b.options, &a.options);
            discriminant(proposed) == discriminant(*ours)
                && proposed.products().all(|product| ours.products().contains(product))
                && ours.item().is_none_or(|item| item.only().is_some())
                && proposed.item().zip(ours.item()).is_none_or(is_same_item)
                && !matches!(proposed, Act::Seek { .. } | Act::Service { .. } | Act::Bargain { .. })
        }
    };
    match (proposed.clone(), rules.orders.iter().chain(&rules.acts).find(agree)) {
        (Act::Seek { need, manner }, Some(Act::Seek { need: ours, .. })) => {
            let Need { with, without, options, budget, .. } = need;
            let mut need = Need { with, without, ..ours.clone() };
            // A word that the model leaves out still orders the matches, and a figure's bound is beyond the model.
            let left_out = ours.with.iter().filter(|word| !need.with.contains(word)).cloned().collect_vec();
            let (words, figures): (Vec<_>, Vec<_>) =
                left_out.into_iter().partition(|it| it.starts_with(char::is_alphabetic));
            need.likes.extend(words);
            need.with.extend(figures);
            need.options = options.into_iter().chain(need.options).collect();
            need.budget = if need.budget.is_open() { budget } else { need.budget };
            Act::Seek { need, manner }
        }
        (proposed, ours) => ours.cloned().unwrap_or(proposed),
    }
}

/// Whether the rules have a piece of advice, for which the schema has only this coarser act.
fn is_advice_for(ours: &Act, proposed: &Act) -> bool {
    match (ours, proposed) {
        (Act::Recommend { .. }, Act::Compare { .. }) | (Act::Delivery { .. }, Act::Service { .. }) => true,
        (Act::Seek { need, .. }, Act::Help { .. }) => need.is_any_kind || !need.purpose.is_empty(),
        _ => false,
    }
}

/// All that the model may refer to: what is on the screen or in the cart, and what the message's words find.
fn offers_at_hand(message: &str, rules: &Understanding, scene: &Scene, context: &Context) -> Vec<Offer> {
    let lines = context.beliefs.cart().lines.iter().rev();
    let in_cart =
        lines.filter_map(|line| scene.catalogue.beliefs.product_of(line.sku.as_str())).map(|found| found.id());
    let named = rank(message, MAX_NAMED_PRODUCTS, scene);
    let products: Vec<&ProductId> = (context.agenda.screen().iter())
        .chain(context.agenda.focus().and_then(|item| item.only()))
        .chain(context.page.map(|page| page.product.id()))
        .chain(in_cart.take(MAX_CART_PRODUCTS))
        .chain(context.agenda.question().and_then(Question::act).into_iter().flat_map(Act::products))
        .chain(rules.acts.iter().filter_map(|act| act.item()?.only()))
        .chain(&named)
        .unique()
        .take(MAX_PRODUCTS)
        .collect();
    let offers = scene.catalogue.offers(&Strategy::default(), products.iter().copied());
    products.into_iter().filter_map(|product| offers.offer(product)).cloned().collect()
}

fn input(message: &str, offers: &[Offer], scene: &Scene, context: &Context) -> Value {
    let Context { beliefs, agenda, faq, .. } = context;
    let describe = |(offer, number): (&Offer, usize)| {
        let axes = offer.variants.iter().flat_map(|variant| variant.options.iter()).sorted_by_key(|(axis, _)| *axis);
        let is_in_cart = offer.variants.iter().any(|variant| beliefs.cart().quantity(&variant.sku) > 0);
        let is_in_focus = agenda.focus().and_then(|item| item.only()) == Some(&offer.id);
        let states = [
            (agenda.screen().contains(&offer.id), "shown"),
            (is_in_focus, "spoken of"),
            (context.page.is_some_and(|page| *page.product.id() == offer.id), "its page is open"),
            (is_in_cart, "in cart"),
        ];
        json!({
            "number": number,
            "title": mask(&offer.title, MAX_NAME_CHARS),
            "price": offer.price(&Options::new()).map(|price| price.amount),
            "options": mask(&axes.map(|(_, value)| value).unique().take(MAX_OPTIONS_CHARS).join(", "), MAX_OPTIONS_CHARS),
            "state": states.iter().filter(|(holds, _)| *holds).map(|(_, state)| state).join(", "),
        })
    };
    let turns = beliefs.turns().iter().rev().take(EARLIER_TURNS).rev();
    let near = offers.iter().map(|offer| &offer.category);
    let kinds = near.chain(scene.catalogue.beliefs.categories()).filter_map(|kind| kind.levels().next_back());
    let asked = agenda.question().map(|question| match question {
        Question::Variant { .. } => "which size or colour",
        Question::Which { .. } => "which product",
        Question::Confirm { .. } => "whether to go ahead",
        Question::AddOn { .. } => "whether to add an accessory",
        Question::Direction { .. } => "whether to switch to another kind of product",
    });
    json!({
        "assistant_asked": asked,
        "earlier_messages": turns.map(|turn| mask(&turn.text, MAX_EARLIER_CHARS)).collect_vec(),
        "earlier_summary": beliefs.summary().and_then(|summary| summary.gist.as_ref()),
        "kinds": within(kinds.unique(), MAX_KINDS_CHARS),
        "looking_for": agenda.active().map(|purchase| mask(&purchase.plan.need.label(), MAX_NAME_CHARS)),
        "message": message,
        "products": offers.iter().zip(1..).map(describe).collect_vec(),
        "service_topics": within(faq.topics(), MAX_TOPICS_CHARS),
    })
}

/// The first names that fit into `chars`, with their quotes and commas.
fn within<'a>(names: impl Iterator<Item = &'a str>, mut chars: usize) -> Vec<&'a str> {
    let fits = |name: &&str| chars.checked_sub(name.chars().count() + 3).inspect(|left| chars = *left).is_some();
    names.take_while(fits).collect()
}
