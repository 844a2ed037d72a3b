//! Whether a clause orders a cart change unmistakably. "Set a timer for two minutes" has a verb and a count, and does not.

use faden_bdi::act::{Act, Manner};
use faden_bdi::id::ProductId;
use faden_classifier::kind::Kind;
use itertools::Itertools;

use super::Reader;
use super::clause::Clause;
use super::kind::{AFTER_SALES, ASIDE, LIKELY, POSSIBLE, SURE};
use super::mention::{Article, MentionWord, Pointer};
use crate::language::cue::Cue;
use crate::search::hits::Level;
use crate::understand::guard::asking;

impl Reader<'_> {
    /// The clause's acts, each as firm as the evidence for it.
    pub(super) fn weigh(&mut self, clause: &Clause, acts: Vec<Act>) -> Vec<Act> {
        let products = self.products(acts.iter().flat_map(Act::products));
        let documents = products.iter().filter_map(|it| self.matcher.snapshot.document(it.id())).collect_vec();
        let hits = |term: &MentionWord| {
            let concepts = self.matcher.concepts(&term.words().collect_vec()).into_iter().filter(|it| !it.is_loose);
            concepts
                .flat_map(|it| documents.iter().filter_map(|at| it.hits.get(*at).copied()).collect_vec())
                .collect_vec()
        };
        let words = || clause.terms().filter(|term| term.is_plain_word());
        let is_named = words().any(|term| {
            term.goods + term.name >= POSSIBLE / 2.0
                && hits(term).iter().any(|it| it.level >= Level::TitlePart || it.is_subject())
        }) || clause.mentions.iter().any(|mention| matches!(mention.pointer, Some(Pointer::Code(..))));
        let is_anchored = is_named || clause.has(Cue::Cart);
        // "For my brother" may follow an addition.
        let is_addition = acts.iter().any(|act| matches!(act, Act::Add { .. } | Act::ChangeQuantity { by: 1.., .. }));
        let stray = words().filter(|term| {
            !(term.is_purpose && is_addition)
                && hits(term).is_empty()
                && (term.is_strange || term.is_place || term.goods.max(term.name) >= SURE)
        });
        let (stray, strange) = (stray.count(), words().filter(|term| term.is_strange).count());
        // After "I booked a table", "cancel it" is about the table.
        let is_elsewhere =
            self.has_other_topic && (clause.has_pronoun || clause.any(&[Cue::Another, Cue::Forget, Cue::Retract]));
        self.has_other_topic |= strange > 0
            && clause.any(&[Cue::Speaker, Cue::Want, Cue::Set])
            && clause.terms().all(|it| it.is_strange || it.goods + it.name < POSSIBLE);
        let is_aside = self.kinds.share(&ASIDE) >= LIKELY;
        let is_called =
            words().any(|term| term.name >= LIKELY) || clause.mentions.iter().any(|it| it.pointer.is_some());
        let is_told_aside = self.kinds.is_known()
            && self.context.agenda.question().is_none()
            && !clause.is_question
            && !clause.is_topical()
            && !clause.asks_for_goods()
            && words().count() > 0
            && (!self.is_terse || (!is_called && self.context.agenda.active().is_some()));
        let weigh = |act: Act| match act {
            Act::GiveUp if is_aside || (is_elsewhere && !clause.any(&[Cue::GiveUp, Cue::All])) => Act::Unclear,
            Act::Seek { manner: Manner::Instead, need } if strange > usize::from(need.kinds.len() == 1) => {
                Act::Seek { need, manner: Manner::Plain }
            }
            // A remark may hold a word of some title. Only a question or a name leads away from what is shown.
            Act::Ask { ref item, .. } | Act::Point { ref item }
                if is_told_aside
                    && item.only().is_some_and(|it| !self.screen.contains(it) && !self.is_in_cart(it))
                    && !item.is_remembered =>
            {
                Act::Unclear
            }
            _ if !act.changes_cart() => act,
            Act::Remove { ref item } if item.candidates.iter().any(|it| self.kept.contains(it)) => Act::Wait,
            // "It is 50 less elsewhere" is no count of a line that holds one.
            Act::ChangeQuantity { by: by @ ..0, .. } if by.unsigned_abs() > self.most_of_a_line().into() => {
                Act::Unclear
            }
            _ if clause.kinds.share(&[Kind::CartView, Kind::Discounts, Kind::Shipping]) >= SURE => Act::Unclear,
            _ if !is_anchored && (stray > 1 || (is_aside && stray > 0)) => Act::Unclear,
            _ if !is_anchored && clause.mentions.is_empty() && !self.is_ordered_by(clause, &act, false) => Act::Unclear,
            // It may be about an order that was placed.
            _ if self.kinds.share(&AFTER_SALES) >= SURE && !clause.any(&[Cue::Cart, Cue::Anyway, Cue::Retract]) => {
                asking(act)
            }
            _ if !is_anchored && self.kinds.share(&[Kind::Discounts]) >= LIKELY => asking(act),
            _ if stray > 0 && !(is_named && clause.has(Cue::Cart)) => asking(act),
            _ if is_elsewhere && !is_anchored && !is_addition => asking(act),
            _ if self.is_ordered_by(clause, &act, is_anchored) && !self.is_half_read(clause, &act) => act,
            _ => asking(act),
        };
        acts.into_iter().map(weigh).collect()
    }

    /// "I want one" orders nothing that only the same message's search by kind has brought up.
    pub(super) fn doubt_unseen(&self, acts: Vec<Act>, said: &[Clause]) -> Vec<Act> {
        let is_spelt_out = |it: &Clause| {
            it.any(&[Cue::Cart, Cue::Put])
                || it.terms().any(|term| term.name >= LIKELY || (term.is_plain_word() && it.has(Cue::Take)))
        };
        if said.iter().any(is_spelt_out) || !acts.iter().any(|act| matches!(act, Act::Seek { .. })) {
            return acts;
        }
        let is_unseen = |product: &ProductId| !self.screen.contains(product) && !self.is_in_cart(product);
        let weigh = |act: Act| match &act {
            Act::Add { item, .. } if !item.is_remembered && item.only().is_some_and(is_unseen) => asking(act),
            _ => act,
        };
        acts.into_iter().map(weigh).collect()
    }

    fn most_of_a_line(&self) -> u32 {
        self.context.beliefs.cart().lines.iter().map(|line| line.quantity).max().unwrap_or(u32::MAX)
    }

    /// The classifier agrees, or the words leave it nothing to say.
    fn is_ordered_by(&self, clause: &Clause, act: &Act, is_anchored: bool) -> bool {
        let is_addition = matches!(act, Act::Add { .. });
        let fitting: &[Kind] = match act {
            Act::Add { .. } if is_anchored && clause.any(&[Cue::Take, Cue::Put, Cue::Want]) => {
                &[Kind::Order, Kind::CartEdit, Kind::Checkout, Kind::Need]
            }
            Act::Add { .. } => &[Kind::Order, Kind::CartEdit, Kind::Checkout, Kind::Yes],
            _ => &[Kind::CartEdit, Kind::Order, Kind::GiveUp],
        };
        let share = clause.kinds.share(fitting).max(self.kinds.share(fitting));
        // "Lamp off" and "turn it up to 5" are as often said to a device.
        let is_ambiguous =
            (clause.has(Cue::Away) && !clause.any(&[Cue::Remove, Cue::Take]) && clause.terms().count() > 0)
                || (clause.any(&[Cue::Raise, Cue::Lower]) && !clause.any(&[Cue::Quantity, Cue::Piece]));
        let is_definite = clause.has_pronoun
            || clause.mentions.iter().any(|it| it.pointer.is_some() || it.article == Article::Definite);
        // A few words that the rules all know, such as "the second looks good".
        let is_formula = self.is_terse && (is_definite || !is_addition) && self.kinds.share(&[Kind::Others]) < LIKELY;
        let is_undisputed = !clause.mentions.is_empty()
            && [&[Kind::Musing][..], &AFTER_SALES, &ASIDE].iter().all(|it| self.kinds.share(it) < LIKELY);
        match () {
            () if !self.kinds.is_known() || clause.has(Cue::Cart) => true,
            () if is_ambiguous => share >= LIKELY,
            () if clause.is_understood() && (is_formula || is_undisputed || self.has_ordered) => true,
            () => share >= if is_addition { POSSIBLE } else { LIKELY } && self.kinds.share(&AFTER_SALES) < POSSIBLE,
        }
    }

    /// A count, a denial or a condition that the reading has no use for.
    fn is_half_read(&self, clause: &Clause, act: &Act) -> bool {
        let is_unread = match act {
            // "Enlève-en une", "tout sauf le sac".
            Act::Remove { .. } => {
                (clause.has(Cue::Indefinite) && !clause.any(&[Cue::Definite, Cue::Not]))
                    || (clause.has(Cue::All) && clause.excludes() && !clause.any(&[Cue::Remove, Cue::Clear]))
            }
            // "Kein zweites Mal", "the first but bigger", and a name with no verb that the message goes on about.
            Act::Add { item, .. } => {
                let has_verb =
                    clause.asks_for_goods() || clause.any(&[Cue::Cart, Cue::Also, Cue::Yet]) || self.has_ordered;
                (clause.any(&[Cue::Not, Cue::Without, Cue::Larger, Cue::Smaller]) && item.options.is_empty())
                    || (clause.has(Cue::Back) && !clause.has(Cue::Cart))
                    || (!has_verb && (clause.has_reservation || !self.is_terse))
            }
            // "Une paire de plus".
            Act::SetQuantity { .. } => clause.any(&[Cue::More, Cue::Fewer, Cue::Another]),
            Act::Undo => {
                !clause.has(Cue::Undo)
                    && !self.is_only_clause
                    && self.kinds.share(&[Kind::CartEdit, Kind::Order, Kind::No]) < POSSIBLE
            }
            _ => false,
        };
        // "Le tout dernier" points at one, and "take 20 francs off" at no line.
        let pointers = clause.mentions.iter().filter_map(|mention| mention.pointer.as_ref()).collect_vec();
        let is_all_and_one = pointers.len() > 1 && pointers.contains(&&Pointer::All);
        let has_amount =
            clause.mentions.iter().any(|it| !it.budget.is_open() && it.article != Article::Definite && !it.has_head());
        is_unread || is_all_and_one || has_amount || clause.is_doubted || clause.has(Cue::Bargain)
    }
}
