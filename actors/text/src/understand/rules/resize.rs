//! Sizes that are given by comparison: "the big one", "a size up".

use faden_bdi::act::{Act, Item, Manner};
use faden_bdi::belief::product::Product;
use faden_bdi::need::{Need, Options, SIZE, fits};
use faden_bdi::reconsider::session::Question;
use itertools::Itertools;

use super::Reader;
use super::clause::Clause;
use super::mention::{Mention, Pointer};
use super::refer::Scope;
use crate::language::cue::Cue;
use crate::sizes;

impl Reader<'_> {
    pub(super) fn resize(&mut self, clause: &Clause) -> Vec<Act> {
        let is_order = clause.is_firm() && !clause.is_denied && !clause.any(&[Cue::Dislike, Cue::Remove, Cue::Price]);
        if !is_order || clause.has(Cue::Larger) == clause.has(Cue::Smaller) || clause.mentions.len() > 1 {
            return Vec::new();
        }
        let mut mention = clause.mentions.first().cloned().unwrap_or_default();
        mention.terms.retain(|term| !term.lead.any(&[Cue::Larger, Cue::Smaller]));
        mention.pointer.take_if(|pointer| matches!(pointer, Pointer::Extreme(_)));
        Vec::from_iter(self.resized(&mention, clause))
    }

    fn resized(&self, mention: &Mention, clause: &Clause) -> Option<Act> {
        let (is_up, referent) = (clause.has(Cue::Larger), self.refer(mention, clause, Scope::View));
        if referent.unexplained > 0 || referent.item.options.contains_key(SIZE) {
            return None;
        }
        let sized = |size: &str| Options::from([(SIZE.to_owned(), size.to_owned())]);
        let is_asked = matches!(self.context.agenda.question(), Some(Question::Variant { .. }));
        let line = self.refer(mention, clause, Scope::Cart);
        let is_change = clause.any(&[Cue::Size, Cue::Change, Cue::Exchange, Cue::Anyway]) || self.has_objected;
        let mut lines = self.sized_lines().filter(|(it, _)| !line.is_explicit || line.item.only() == Some(it.id()));
        if !is_asked
            && is_change
            && (self.is_at_cart() || referent.is_explicit)
            && let Some((product, size)) = lines.next()
        {
            let to = Item { options: sized(next_size(&[product], size, is_up)?), ..Item::default() };
            return Some(Act::Swap {
                item: Item { is_guess: lines.next().is_some(), ..Item::of(product.id().clone()) },
                to,
            });
        }
        let is_taken = clause.any(&[Cue::Take, Cue::Put]) && (referent.is_proper || self.focus.is_some());
        if is_asked || (is_taken && !clause.has(Cue::Size)) {
            let sizes = sizes(&self.products(referent.item.only()));
            let mut item = referent.item;
            item.options.extend(sized(if is_up { sizes.last()? } else { sizes.first()? }));
            // Of three or more, "the larger" may be any but the smallest.
            item.is_guess |= sizes.len() > 2 && clause.mentions.iter().all(|it| it.pointer.is_none()) && !is_asked;
            return Some(if is_asked { Act::Point { item } } else { Act::Add { item, quantity: referent.quantity } });
        }
        let stated = self.context.agenda.active()?.plan.need.options.get(SIZE);
        let size =
            next_size(&self.in_view(), stated.filter(|_| clause.has(Cue::Size) && !referent.is_explicit)?, is_up)?;
        Some(Act::Seek { need: Need { options: sized(size), ..Need::default() }, manner: Manner::Plain })
    }
}

impl<'a> Reader<'a> {
    fn sized_lines(&self) -> impl Iterator<Item = (&'a Product, &'a String)> {
        let beliefs = self.scene.catalogue.beliefs;
        self.context.beliefs.cart().lines.iter().rev().filter_map(|line| {
            let product = beliefs.product_of(line.sku.as_str())?;
            Some((&**product, product.variant(line.sku.as_str())?.options().get(SIZE)?))
        })
    }
}

/// From small to large, or none where they have no order.
fn sizes<'a>(products: &[&'a Product]) -> Vec<&'a str> {
    let variants = products.iter().flat_map(|product| product.variants());
    let mut sizes = variants.filter_map(|it| it.options().get(SIZE)).map(String::as_str).unique().collect_vec();
    sizes::sort(&mut sizes);
    if sizes.iter().all(|size| sizes::is_ordered(size)) { sizes } else { Vec::new() }
}

fn next_size<'a>(products: &[&'a Product], size: &str, is_up: bool) -> Option<&'a str> {
    let sizes = sizes(products);
    let place = sizes.iter().position(|offered| fits(offered, size))?;
    sizes.get(if is_up { place + 1 } else { place.checked_sub(1)? }).copied()
}
