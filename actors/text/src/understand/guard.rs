//! The one guard between every reading of a message and the cart. What it does not let through becomes a question.

use faden_bdi::act::Act;
use faden_bdi::policy::Confirmation;
use faden_bdi::reconsider::session::Question;

use super::Context;
use crate::search::Scene;

/// Lets a proposed change stand only if it is among the message's `orders`: what it orders unmistakably.
pub fn guard(proposed: Vec<Act>, orders: &[Act], scene: &Scene, context: &Context) -> Vec<Act> {
    let question = context.agenda.question();
    let is_guessed = |act: &Act| act.item().is_some_and(|item| item.is_guess);
    let check = |act: Act| {
        let is_answer = match (question, &act) {
            (Some(Question::Confirm { act: asked } | Question::Variant { act: asked, .. }), Act::Add { item, .. }) => {
                matches!(asked, Act::Add { item: asked, .. } if asked.candidates == item.candidates)
            }
            (Some(Question::AddOn { product }), Act::Add { item, .. }) => item.only() == Some(product),
            _ => false,
        };
        // Only the shopper's own yes counts. For any other, the question is asked again.
        let act = match question {
            Some(Question::Confirm { act: asked }) if act == Act::Yes && !orders.contains(&act) => {
                return asking(asked.clone());
            }
            Some(_) if act == Act::Yes && !orders.contains(&act) => Act::Wait,
            _ => act,
        };
        let may_stand = is_answer || scene.policy.chat.confirm == Confirmation::InDoubt;
        let is_doubtful = match (question, &act) {
            // Saying which product it would be is no yes.
            (Some(Question::Which { act: asked }), Act::Point { .. }) => {
                asked.changes_cart() && (is_guessed(asked) || !orders.contains(&act))
            }
            (Some(_), Act::Point { .. }) => !orders.contains(&act),
            _ => act.changes_cart() && !(may_stand && orders.contains(&act)),
        };
        if is_doubtful { asking(act) } else { act }
    };
    proposed.into_iter().map(check).collect()
}

/// The act, to be done only on a yes.
pub(super) fn asking(mut act: Act) -> Act {
    if matches!(act, Act::Undo | Act::ClearCart | Act::FitCart) {
        return Act::Confirm { change: Box::new(act) };
    }
    act.item_mut().into_iter().for_each(|item| item.is_guess = true);
    act
}
