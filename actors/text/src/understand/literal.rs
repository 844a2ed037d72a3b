//! Messages that only repeat one of the answers that the latest reply offered.

use faden_bdi::act::{Act, Item};
use faden_bdi::advice::Choice;
use faden_bdi::reconsider::session::Question;
use itertools::Itertools;

use super::Context;
use crate::language::token::words;
use crate::search::Scene;

/// As a client without actions sends it.
pub(super) fn choice<'a>(text: &str, context: &Context<'a>) -> Option<&'a Choice> {
    let mut choices = context.agenda.split()?.choices.iter();
    choices.find(|choice| choice.name().is_some_and(|name| !words(name).is_empty() && words(name) == words(text)))
}

/// A value of an option that was asked for, with or without the option's name. It may be any word, such as "No".
pub(super) fn option(text: &str, scene: &Scene, context: &Context) -> Option<Act> {
    let Question::Variant { act: Act::Add { item, .. }, offered: None } = context.agenda.question()? else {
        return None;
    };
    let (product, said) = (scene.catalogue.beliefs.product(item.only()?.as_str())?, words(text));
    let open = product.variants().iter().flat_map(|variant| variant.options().iter()).unique();
    let is_said = |(axis, value): &(&String, &String)| {
        // Numbers are left to the rules, which know them from quantities and places in a list.
        value.contains(char::is_alphabetic)
            && !item.options.contains_key(*axis)
            && (said == words(value) || said == words(&format!("{axis} {value}")))
    };
    let (axis, value) = open.filter(is_said).exactly_one().ok()?;
    Some(Act::Point {
        item: Item { options: [(axis.clone(), value.clone())].into(), ..Item::of(product.id().clone()) },
    })
}
