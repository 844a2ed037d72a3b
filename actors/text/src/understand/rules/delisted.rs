//! Cart lines that the shop no longer lists. The index has forgotten them, so only the session knows their names.

use faden_bdi::act::{Act, Item};
use faden_bdi::reconsider::session::KnownLine;
use itertools::Itertools;

use super::Reader;
use super::clause::Clause;
use super::refer::Scope;
use crate::language::cue::Cue;
use crate::language::token::words;

impl Reader<'_> {
    pub(super) fn remove_delisted(&self, clause: &Clause) -> Option<Act> {
        let (cart, language) = (self.context.beliefs.cart(), self.matcher.language);
        let is_removal = clause.any(&[Cue::Remove, Cue::Away, Cue::Forget]) && clause.is_firm() && !clause.is_denied;
        let is_delisted = |line: &&KnownLine| {
            cart.quantity(&line.sku) > 0 && self.scene.catalogue.beliefs.product_of(line.sku.as_str()).is_none()
        };
        let delisted =
            self.context.agenda.known_lines().iter().filter(|_| is_removal && !clause.excludes()).filter(is_delisted);
        let said = clause.terms().flat_map(|term| words(&term.text)).map(|word| language.stem(&word)).collect_vec();
        let shared = |line: &KnownLine| {
            let name = words(&format!("{} {} {}", line.title, line.sku, line.options.values().join(" ")));
            said.iter().filter(|word| name.iter().any(|it| language.stem(it) == **word)).count()
        };
        let line = delisted.max_set_by_key(|line| shared(line)).into_iter().exactly_one().ok()?;
        // Words that fit a line which is still listed just as well are read as about that one.
        let fits_listed = clause
            .mentions
            .iter()
            .map(|mention| self.refer(mention, clause, Scope::Cart))
            .any(|it| it.unexplained == 0 && it.item.candidates.iter().any(|product| self.is_in_cart(product)));
        let mut listed = self.context.agenda.known_lines().iter().filter(|it| !is_delisted(it));
        let is_meant = !fits_listed || (shared(line) > 1 && listed.all(|other| shared(other) < shared(line)));
        let is_pointed = clause.has_pronoun && clause.mentions.is_empty();
        let is_guess = if is_pointed { cart.lines.len() > 1 } else { shared(line) < said.len() };
        let item = Item { sku: Some(line.sku.clone()), is_guess, ..Item::of(line.product.clone()) };
        (is_pointed || (shared(line) > 0 && is_meant)).then_some(Act::Remove { item })
    }
}
