//! What there is to say about the whole shop: what it sells, what is reduced, and where a choice leads.

use std::collections::BTreeSet;

use faden_bdi::act::{Act, Manner};
use faden_bdi::advice::Choice;
use faden_bdi::belief::product::Product;
use faden_bdi::need::{Need, Order, Record};
use faden_bdi::reconsider::session::Agenda;
use itertools::Itertools;

use super::Scene;
use crate::language::token::words;

const MAX_DEPARTMENTS: usize = 6;
const MAX_SCANNED_CATEGORIES: usize = 500;
const MAX_REDUCED: usize = 8;
const MAX_CHOICE_WORDS: usize = 4;

/// With the shop's kinds of goods where they are few, else its top-level categories.
pub fn help(scene: &Scene) -> Act {
    let categories = || scene.catalogue.beliefs.categories().take(MAX_SCANNED_CATEGORIES);
    let is_small = categories().count() <= MAX_DEPARTMENTS;
    let names = categories().filter_map(|it| if is_small { it.levels().next_back() } else { it.levels().next() });
    Act::Help { departments: names.dedup().take(MAX_DEPARTMENTS).map(str::to_owned).collect() }
}

/// With what is reduced: of the `named` products if any is, else of the purchase's kind, else in the whole shop.
pub fn bargain(named: &[&Product], scene: &Scene, agenda: &Agenda) -> Act {
    let is_reduced = |product: &&Product| {
        let mut buyable = product.variants().iter().filter(|variant| variant.is_buyable());
        !product.listing().is_hidden && buyable.any(|it| it.regular_price().is_some() || product.promotion().is_some())
    };
    let sought = agenda.active().map(|purchase| &purchase.plan.need.kinds);
    let distance = |product: &&Product| {
        let is_sought = sought.is_some_and(|kinds| kinds.contains(product.category()));
        (named.iter().all(|named| named.id() != product.id()), !is_sought && !agenda.screen().contains(product.id()))
    };
    let reduced = scene.catalogue.beliefs.products().map(|product| &**product).filter(is_reduced);
    let nearest = reduced.min_set_by_key(distance).into_iter().take(MAX_REDUCED);
    Act::Bargain { reduced: nearest.map(|product| product.id().clone()).collect() }
}

pub(crate) fn by_record(record: Record) -> Order {
    Order { unit: None, highest: true, record: Some(record) }
}

/// The wish that a choice states. A category may be given by its path or by its name.
pub(crate) fn narrow(choice: &Choice, scene: &Scene, agenda: &Agenda) -> Act {
    let mut need = Need::default();
    match choice {
        Choice::Kind(path) => {
            let under = scene.catalogue.beliefs.categories().filter(|kind| {
                let (levels, chosen) = (kind.levels().collect_vec(), path.levels().collect_vec());
                !chosen.is_empty() && (levels.starts_with(&chosen) || levels.ends_with(&chosen))
            });
            let under: BTreeSet<_> = under.cloned().collect();
            let sought = agenda.active().map(|purchase| &purchase.plan.need).filter(|it| !it.kinds.is_disjoint(&under));
            need.kinds = sought.map_or(under.clone(), |sought| &sought.kinds & &under);
            // A choice among the kinds that "merino" has led to is still merino.
            need.with = sought.map(|sought| sought.words.clone()).unwrap_or_default();
            if need.kinds.is_empty() {
                need.words = words(path.as_str()).into_iter().take(MAX_CHOICE_WORDS).collect();
            }
        }
        Choice::Option(axis, value) => need.options = [(axis.clone(), value.clone())].into(),
        Choice::Word(name) => need.with = words(name).into_iter().take(MAX_CHOICE_WORDS).collect(),
        Choice::Budget(budget) => need.budget = *budget,
    }
    Act::Seek { need, manner: Manner::Chosen }
}
