//! The product whose page is open, and when a message means it.

use faden_bdi::act::{Act, Topic};
use faden_bdi::belief::product::Product;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::id::Sku;

use super::Context;
use super::guard::asking;

#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub product: &'a Product,
    /// The variant that the page shows.
    pub sku: Option<&'a Sku>,
}

impl<'a> Page<'a> {
    pub fn of(subject: &str, beliefs: &'a ShopBeliefs) -> Option<Self> {
        beliefs.resolve(subject).map(|(product, sku)| Self { product, sku })
    }

    /// "This" always means it. "It" does on a page that was opened after the latest reply, or with nothing else in view.
    pub(super) fn is_meant(&self, says_this: bool, Context { agenda, .. }: &Context) -> bool {
        says_this
            || agenda.page() != Some(self.product.id())
            || (agenda.focus().is_none() && agenda.screen().is_empty())
    }

    /// For an act that has come to the page's product through a pronoun.
    pub(super) fn complete(&self, mut act: Act, says_this: bool, context: &Context) -> Act {
        if act.item().and_then(|item| item.only()) != Some(self.product.id()) {
            return act;
        }
        let shown = self.sku.and_then(|sku| self.product.variant(sku.as_str()));
        if let (Act::Add { item, .. } | Act::Ask { item, topic: Topic::Price }, Some(variant)) = (&mut act, shown) {
            let stated = std::mem::take(&mut item.options);
            item.options = variant.options().iter().map(|(a, b)| (a.clone(), b.clone())).chain(stated).collect();
        }
        let (agenda, turn) = (context.agenda, context.beliefs.turn_count());
        let has_rival = agenda.focus().and_then(|item| item.only()).is_some_and(|it| it != self.product.id());
        let is_in_doubt = agenda.question().is_some_and(|it| it.act().is_some())
            || (!says_this && !agenda.changes_in(turn).is_empty());
        if act.changes_cart() && has_rival && is_in_doubt { asking(act) } else { act }
    }
}
