//! What follows from the kind of a message or clause, where no rule has to read its words.

use faden_bdi::act::{Act, Item, Topic};
use faden_classifier::kind::Kind::{self, *};
use faden_classifier::kind::Kinds;
use itertools::Itertools;

use super::Reader;
use super::clause::Clause;
use super::mention::{Mention, MentionWord, Pointer};
use super::tag::Sort;
use crate::language::cue::Cue;
use crate::search::Field;
use crate::search::overview::{bargain, help};
pub(super) use crate::understand::classify::{LIKELY, POSSIBLE, SURE};

pub(super) const SEEKING: [Kind; 3] = [Need, Advice, Refine];
pub(super) const ASIDE: [Kind; 2] = [SmallTalk, Other];
pub(super) const AFTER_SALES: [Kind; 7] = [OrderStatus, OrderChange, Return, Complaint, Invoice, Account, Voucher];
#[rustfmt::skip]
pub(super) const SERVICE: [Kind; 13] = [
    OrderStatus, OrderChange, Return, Complaint, Invoice, Account, Voucher, Shipping, Payment, Warranty, Hours, ShopOther,
    Human,
];
/// The kinds whose words besides the product say nothing that matters.
const FORMULAS: [Kind; 8] = [Order, CartEdit, CartView, Checkout, Cheaper, Yes, No, Thanks];

impl Reader<'_> {
    /// A sure kind stands in for a verb that the word lists lack, and explains the words that they lack.
    pub(super) fn apply_kind(&self, clause: &mut Clause) {
        let is_titled =
            |term: &MentionWord| self.matcher.vocabulary().has(&term.folded, &[Field::Title, Field::Category]);
        let is_pointed = clause.has_pronoun || clause.mentions.iter().any(|mention| mention.pointer.is_some());
        let is_named = |mention: &Mention| mention.pointer.is_some() || mention.terms.iter().any(is_titled);
        let (has_product, is_order) = (clause.mentions.iter().any(is_named), clause.kinds.share(&[Order]) >= SURE);
        let is_sure = |kinds: &[Kind]| clause.kinds.share(kinds).min(self.kinds.share(kinds) + POSSIBLE) >= SURE;
        if is_sure(&FORMULAS)
            && !clause.is_denied
            && (has_product || is_pointed || clause.kinds.share(&[Order]) < POSSIBLE)
        {
            let clause_orders =
                clause.any(&[Cue::Take, Cue::Put, Cue::Remove]) && !clause.has(Cue::Cart) && !clause.has(Cue::Please);
            let is_talk = |term: &MentionWord| {
                let is_everyday = term.is_strange || self.matcher.language.is_everyday(&term.folded);
                // Before the verb, it may be the verb that counts: "I refuse to buy it".
                let is_harmless = !(clause_orders && term.is_before_verb);
                term.is_plain_word() && term.is_apart && is_harmless && is_everyday && term.goods + term.name < LIKELY
            };
            clause.mentions.iter_mut().for_each(|mention| mention.terms.retain(|term| !is_talk(term)));
            clause.mentions.retain(|mention| !mention.is_empty());
        }
        // Statements start with their verb too: "è troppo caro", "ist mir egal".
        let asks = clause.has_question_mark || clause.any(&[Cue::Ask, Cue::Which, Cue::May, Cue::Polite]);
        if !asks && is_sure(&[CartEdit, Cheaper, Others, Indifferent, Refine, Need]) {
            (clause.is_question, clause.is_inverted) = (false, false);
        }
        let has_verb = clause.any(&[Cue::Take, Cue::Put, Cue::Remove, Cue::Seek, Cue::Exchange, Cue::Compare]);
        let cue = match () {
            () if has_verb => None,
            () if is_order && self.kinds.share(&[Order]) >= SURE && has_product && !clause.has_reservation => {
                Some(Cue::Take)
            }
            () if clause.kinds.share(&[CartEdit]) >= SURE
                && self.has_just_added()
                && clause.mentions.iter().all(|it| !it.has_head())
                && !clause.any(&[Cue::Undo, Cue::Back]) =>
            {
                Some(Cue::Change)
            }
            () if clause.kinds.share(&[Cheaper]) >= SURE && !clause.has(Cue::Dearer) => Some(Cue::Cheaper),
            () if clause.kinds.share(&[Indifferent]) >= SURE && !clause.excludes() => Some(Cue::Whatever),
            () => None,
        };
        cue.into_iter().for_each(|cue| clause.cues.insert(cue));
    }

    /// The FAQ's answer or the contact, if the clause or its message is about the shop's service.
    pub(super) fn service(&self, clause: &Clause) -> Vec<Act> {
        let faq = self.context.faq;
        let kinds = if self.kinds.share(&SERVICE) >= LIKELY { &self.kinds } else { &clause.kinds };
        let (share, keyword) = (kinds.share(&SERVICE), faq.by_keyword(&clause.words, self.matcher.language));
        let topics = clause.meanings.iter().filter_map(|meaning| meaning.service.as_deref()).collect_vec();
        // Without examples, only the verb tells "I want to pay" from a question about payment.
        let is_paying = clause.has(Cue::Checkout) && clause.is_firm() && share < LIKELY;
        let is_named = !topics.is_empty() && !is_paying && (share >= POSSIBLE / 2.0 || !kinds.is_known());
        let kind = kinds.likeliest(&SERVICE).filter(|_| share >= SURE || self.kinds.share(&SERVICE) >= LIKELY);
        if keyword.is_none() && !is_named && kind.is_none() {
            return Vec::new();
        }
        if keyword.is_none() && kind == Some(Human) && !topics.contains(&"hours") && kinds.share(&[Hours]) < POSSIBLE {
            return vec![Act::Human];
        }
        let answered = kinds.likeliest(&SERVICE.into_iter().filter(|kind| faq.covers(topic(*kind))).collect_vec());
        let sure = kind.filter(|kind| kinds.share(&[*kind]) >= SURE).map(topic);
        let named = keyword.or_else(|| sure.into_iter().chain(topics).find(|topic| faq.covers(topic)));
        let entry = named.or(answered.filter(|kind| kinds.share(&[*kind]) >= share / 3.0).map(topic));
        let is_settled = keyword.is_some()
            || !kinds.is_known()
            || [Shipping, Hours].iter().any(|kind| kinds.share(&[*kind]) >= SURE);
        let contact = (entry.is_some() && !is_settled).then_some(Act::Contact);
        [Act::Service { entry: entry.map(str::to_owned) }].into_iter().chain(contact).collect()
    }

    /// Whether a clause still shops, in a message that is about the shop's service.
    pub(super) fn shops(&self, clause: &Clause) -> bool {
        if self.is_only_clause && self.context.faq.by_keyword(&clause.words, self.matcher.language).is_some() {
            return false;
        }
        let is_spelt_out = clause.has(Cue::Cart) && clause.has(Cue::Put) && clause.is_firm();
        let is_shopping = clause.kinds.share(&[Need, Order, Question, Checkout]) >= SURE;
        // The rules know every word of "back to the boots" and "do you have the basin?", and none is about a service.
        let is_about_cart = self.has_just_added()
            && !clause.has(Cue::Speaker)
            && !clause.terms().any(is_order_number)
            && clause.any(&[Cue::Retract, Cue::Remove, Cue::Exchange]);
        let is_plain = self.is_terse
            && clause.is_understood()
            && clause.terms().count() > 0
            && !clause.any(&[Cue::Past, Cue::Human, Cue::Remembered, Cue::Bought, Cue::Not])
            && (self.kinds.share(&AFTER_SALES) < SURE || clause.has(Cue::Back) || is_about_cart)
            && clause.meanings.iter().all(|meaning| meaning.service.is_none());
        // A question for a named product's price or weight is none about payment or shipping.
        let is_named = |term: &MentionWord| term.name >= SURE && !term.is_strange;
        let is_named = clause.is_topical() && clause.terms().any(is_named) && self.kinds.share(&AFTER_SALES) < POSSIBLE;
        // "The boot that I looked at" tells of the past, and of no order.
        let is_seen = clause.has(Cue::Remembered) && !clause.has(Cue::Bought) && self.kinds.share(&AFTER_SALES) < SURE;
        // A product's number looks like that of an order.
        let is_coded = clause.mentions.iter().any(|mention| matches!(mention.pointer, Some(Pointer::Code(_))))
            && self.is_terse
            && clause.asks_for_goods()
            && clause.terms().count() == 0
            && !clause.any(&[Cue::Past, Cue::Human, Cue::Bought, Cue::Not]);
        let is_about_product =
            (is_named || is_seen || is_coded) && clause.meanings.iter().all(|it| it.service.is_none());
        is_plain
            || is_about_product
            || (!self.is_only_clause && (is_spelt_out || (is_shopping && self.kinds.share(&AFTER_SALES) < LIKELY)))
    }

    /// The meaning of a message in which the rules found nothing to do.
    pub(super) fn by_kind(&self, kinds: &Kinds) -> Option<Act> {
        let agenda = self.context.agenda;
        let is_likely = |these: &[Kind]| kinds.share(these) >= LIKELY;
        let is_shopping = agenda.active().is_some();
        Some(match () {
            () if is_likely(&[Others]) && is_shopping => Act::More,
            () if is_likely(&[Cheaper]) && is_shopping => Act::Cheaper { than: None },
            () if is_likely(&[Recommend]) && self.screen.len() > 1 => Act::Compare { products: self.screen.clone() },
            () if is_likely(&[Question, Recommend]) && self.focus.is_some() => {
                Act::Ask { item: Item::of(self.focus.clone()?), topic: Topic::Unstated }
            }
            () if is_likely(&[Discounts]) => bargain(&[], self.scene, agenda),
            () if is_likely(&[CartView]) => Act::ShowCart,
            () if is_likely(&[Checkout]) => Act::Checkout,
            () if is_likely(&[Thanks]) => Act::Thank,
            () if is_likely(&[Greeting]) => Act::Greet,
            () if is_likely(&[No]) => Act::No,
            () if kinds.share(&SERVICE) >= POSSIBLE || kinds.share(&[Other]) >= LIKELY => Act::Unclear,
            () if is_likely(&[Help, Advice, Need]) && !is_shopping => help(self.scene),
            () if is_likely(&[SmallTalk, Musing, Indifferent, Refine, Need, Advice, Yes, No, Thanks, Greeting]) => {
                Act::Remark
            }
            () => return None,
        })
    }
}

/// No size or count has four digits.
fn is_order_number(term: &MentionWord) -> bool {
    matches!(term.sort, Sort::Number { .. }) && term.text.len() > 3
}

/// The FAQ topic that answers a kind.
fn topic(kind: Kind) -> &'static str {
    if kind == Return { "returns" } else { kind.into() }
}
