//! Tries the readings of a clause in turn, from the most particular to the most general.

use faden_bdi::act::{Act, Item, Topic};
use faden_bdi::reconsider::session::Question;
use faden_classifier::kind::Kind;
use itertools::Itertools;

use super::Reader;
use super::clause::Clause;
use super::kind::{ASIDE, LIKELY, POSSIBLE, SERVICE, SURE};
use super::mention::{Article, Mention, Pointer, Role};
use super::refer::Scope;
use crate::language::cue::Cue;
use crate::search::overview::{bargain, help};

impl Reader<'_> {
    pub(super) fn decide(&mut self, clause: &Clause) -> Vec<Act> {
        if clause.has(Cue::Because) && !self.is_only_clause && !clause.has(Cue::Want) {
            return vec![Act::Wait];
        }
        let service = if self.kinds.share(&SERVICE) < LIKELY { self.service(clause) } else { Vec::new() };
        let is_also_order =
            clause.is_firm() && clause.any(&[Cue::Take, Cue::Put]) && clause.mentions.iter().any(Mention::has_head);
        if !service.is_empty() && !is_also_order {
            return service;
        }

        if clause.kinds.share(&ASIDE).min(self.kinds.share(&ASIDE) + POSSIBLE) >= SURE
            && !clause.names_something()
            && clause.terms().count() > 0
        {
            return vec![Act::Unclear];
        }
        let readings: [fn(&mut Self, &Clause) -> Vec<Act>; 11] = [
            Self::about_shop,
            Self::keep,
            Self::about_cart,
            Self::second_thought,
            Self::denial,
            Self::resize,
            Self::change,
            Self::other_prices,
            Self::question,
            Self::search,
            Self::remark,
        ];
        let acts = readings.into_iter().map(|reading| reading(self, clause)).find(|acts| !acts.is_empty());
        let about = || self.spoken_of(clause).filter(|_| self.is_only_clause).map(Item::of);
        let fallback = || vec![about().map_or(Act::Unclear, |item| Act::Ask { item, topic: Topic::Details })];
        acts.unwrap_or_else(fallback).into_iter().chain(service).collect()
    }

    fn about_shop(&mut self, clause: &Clause) -> Vec<Act> {
        let is_plain = clause.mentions.is_empty();
        let is_possible = |kinds: &[Kind]| clause.kinds.share(kinds) >= POSSIBLE / 4.0 || !clause.kinds.is_known();
        Vec::from_iter(match () {
            () if clause.has(Cue::Pry) => Some(Act::Pry),
            () if clause.has(Cue::Human) && !clause.is_denied && is_possible(&SERVICE) => Some(Act::Human),
            () if (clause.has(Cue::Bargain) && is_possible(&[Kind::Discounts, Kind::Cheaper, Kind::Voucher]))
                || clause.kinds.share(&[Kind::Discounts]) >= SURE =>
            {
                let named = clause.mentions.iter().map(|mention| self.refer(mention, clause, Scope::View));
                let named =
                    named.filter(|referent| referent.is_explicit).flat_map(|it| self.products(&it.item.candidates));
                Some(bargain(&named.collect_vec(), self.scene, self.context.agenda))
            }
            () if clause.has(Cue::Help) && is_plain => Some(help(self.scene)),
            () => None,
        })
    }

    fn about_cart(&mut self, clause: &Clause) -> Vec<Act> {
        let is_plain =
            clause.mentions.iter().all(|mention| mention.pointer == Some(Pointer::All) && mention.terms.is_empty());
        let has_goods = !self.context.beliefs.cart().lines.is_empty();
        let is_change =
            clause.any(&[Cue::Remove, Cue::Clear]) || (clause.any(&[Cue::Put, Cue::Take]) && !clause.has(Cue::Ask));
        let is_going = clause.is_firm() && !clause.is_denied;
        // "I'd like to order" names no product, and the one that was spoken of is in the cart.
        let is_ordering = clause.has(Cue::Take)
            && !clause.has_pronoun
            && is_going
            && has_goods
            && !clause.any(&[Cue::Put, Cue::Remove, Cue::Away, Cue::Also, Cue::Another, Cue::Undo])
            && !self.has_agreed
            && clause.mentions.is_empty()
            && self.focus.as_ref().is_none_or(|product| self.is_in_cart(product));
        let asks_total = clause.has(Cue::Total) || (clause.has(Cue::Price) && has_goods && !clause.mentions.is_empty());
        let is_looking = clause.has(Cue::Cart)
            && !is_change
            && !clause.is_denied
            && (clause.is_question
                || clause.has(Cue::Seek)
                || !(clause.has_pronoun || clause.any(&[Cue::In, Cue::To])));
        let is_inside = clause.has(Cue::Cart)
            || (clause.has(Cue::Inside) && has_goods && (is_plain || clause.has(Cue::Speaker)) && !clause.has_pronoun);
        let is_checking = is_inside && clause.is_question && !clause.has(Cue::Polite) && !is_change;
        Vec::from_iter(match () {
            () if is_plain
                && (is_ordering
                    || (clause.has(Cue::Checkout)
                        && !clause.is_denied
                        && !clause.any(&[Cue::Later, Cue::Hedge, Cue::If])
                        && !asks_total)) =>
            {
                Some(Act::Checkout)
            }
            () if (is_plain && !is_change && (asks_total || is_looking)) || is_checking => Some(Act::ShowCart),
            () => None,
        })
    }

    fn change(&mut self, clause: &Clause) -> Vec<Act> {
        if !clause.is_firm() || clause.is_denied {
            return self.permission(clause);
        }
        let reply = self.reply(clause);
        if !reply.is_empty() {
            return reply;
        }
        if clause.any(&[Cue::Remove, Cue::Clear, Cue::Fewer, Cue::Away]) {
            let acts = self.remove(clause);
            return if acts.is_empty() { vec![Act::Unclear] } else { acts };
        }
        let is_definite = |mention: &Mention| mention.article == Article::Definite;
        let is_comparative = clause.any(&[Cue::Cheaper, Cue::Dearer])
            && !clause
                .mentions
                .iter()
                .any(|mention| is_definite(mention) && matches!(mention.pointer, Some(Pointer::Extreme(_))));
        let is_reverted = clause.has(Cue::Back) && self.is_at_cart() && clause.mentions.iter().any(|it| !it.has_head());
        self.has_objected |= is_reverted;
        let is_inquiry = clause.is_topical() || clause.has(Cue::Compare) || (clause.has(Cue::Back) && !is_reverted);
        let has_object = !clause.has(Cue::Compare) && clause.mentions.iter().any(Mention::has_head);
        if is_comparative
            || (is_inquiry && !(clause.has(Cue::Put) && (clause.has(Cue::Cart) || has_object)))
            || clause.has(Cue::Or)
        {
            return Vec::new();
        }
        self.order(clause)
    }

    /// "May I have the second?" changes nothing, and is met with the offer to do it.
    fn permission(&mut self, clause: &Clause) -> Vec<Act> {
        let has_options = clause.terms().any(|term| !term.is_plain_word());
        let is_deed = clause.any(&[Cue::Take, Cue::Put, Cue::Remove, Cue::Exchange, Cue::Change]);
        let is_wish = is_deed || (clause.has(Cue::Get) && !has_options);
        if !(clause.has(Cue::May) && is_wish && clause.is_present())
            || clause.is_denied
            || clause.any(&[Cue::Ask, Cue::Which])
        {
            return Vec::new();
        }
        let mut firm = Clause { is_question: false, is_inverted: false, ..clause.clone() };
        firm.cues.insert(Cue::Want);
        firm.cues.remove(Cue::Auxiliary);
        let mut acts = self.change(&firm);
        // Nobody asks for "three of them" or for "44 instead" without wanting it so.
        let is_correction = clause.any(&[Cue::Change, Cue::Exchange])
            && matches!(acts[..], [Act::Swap { .. } | Act::SetQuantity { .. }]);
        if (is_correction || matches!(acts[..], [Act::Add { quantity: Some(2..), .. }])) && !clause.has(Cue::Also) {
            return acts;
        }
        acts.retain_mut(|act| act.changes_cart() && act.item_mut().map(|item| item.is_guess = true).is_some());
        acts
    }

    fn other_prices(&mut self, clause: &Clause) -> Vec<Act> {
        let is_pointing = (clause.has(Cue::Which) && clause.mentions.iter().any(|mention| mention.pointer.is_some()))
            || clause.mentions.iter().any(|mention| {
                mention.article == Article::Definite && matches!(mention.pointer, Some(Pointer::Extreme(_)))
            });
        let is_weighing = (clause.has(Cue::Or)
            || (clause.is_question
                && (clause.has(Cue::Than) || !clause.is_topical() && !clause.any(&[Cue::Seek, Cue::For])))
            || !clause.any(&[Cue::Seek, Cue::Want, Cue::Price, Cue::Stock, Cue::Than])
                && clause.terms().all(|term| !term.is_purpose))
            && clause.mentions.iter().filter(|mention| mention.has_head()).count() > 1;
        let comparison = if clause.has(Cue::Compare) || is_weighing { self.compare(clause) } else { Vec::new() };
        if comparison.is_empty() && clause.any(&[Cue::Cheaper, Cue::Dearer]) && !is_pointing {
            self.cheaper(clause)
        } else {
            comparison
        }
    }

    fn question(&mut self, clause: &Clause) -> Vec<Act> {
        let is_topical = clause.is_topical();
        let is_singular =
            clause.has(Cue::Remembered) || clause.mentions.iter().any(|mention| mention.pointer.is_some());
        if clause.any(&[Cue::Back, Cue::Again]) && !is_topical && !is_singular {
            let acts = self.go_back(clause);
            if !acts.is_empty() {
                return acts;
            }
        }
        let is_vague = clause.has(Cue::More)
            && clause.has(Cue::Seek)
            && clause.terms().exactly_one().is_ok_and(|term| term.is_strange);
        let is_plain = clause.mentions.iter().all(|mention| {
            (is_vague || mention.terms.is_empty()) && mention.pointer.is_none() && mention.budget.is_open()
        });
        if is_plain
            && !is_topical
            && (clause.any(&[Cue::More, Cue::Other])
                || (clause.any(&[Cue::Yet, Cue::Another, Cue::Also]) && clause.has(Cue::Seek) && !clause.has_pronoun))
            && !clause.any(&[Cue::Size, Cue::Color])
        {
            return vec![Act::More];
        }
        if is_topical || clause.is_question || clause.has(Cue::Seek) { self.ask(clause) } else { Vec::new() }
    }

    fn search(&mut self, clause: &Clause) -> Vec<Act> {
        let is_idle = (clause.any(&[Cue::Past, Cue::Later]) && !clause.has(Cue::Remembered))
            || (clause.any(&[Cue::If, Cue::Hedge]) && clause.any(&[Cue::Take, Cue::Put]));
        let acts = self.point(clause);
        if !acts.is_empty() {
            return if is_idle { vec![Act::Wait] } else { acts };
        }
        if clause.has(Cue::Past) && !clause.any(&[Cue::Seek, Cue::Want]) && !self.is_preamble {
            return Vec::new();
        }
        let mut acts = self.seek(clause);
        let only_names = |mention: &Mention| {
            mention.budget.is_open() && mention.terms.iter().all(|term| term.is_plain_word() && term.role == Role::Head)
        };
        if let [Act::Seek { need, .. }] = acts.as_slice()
            && clause.any(&[Cue::More, Cue::Other])
            && clause.mentions.iter().all(only_names)
            && self.context.agenda.active().is_some_and(|active| active.plan.need.shares_kind_with(need))
        {
            acts = vec![Act::More];
        }
        acts
    }

    fn remark(&mut self, clause: &Clause) -> Vec<Act> {
        let is_plain = clause.mentions.iter().all(|mention| mention.terms.is_empty());
        let question = self.context.agenda.question();
        // An "ok" after an offer may only acknowledge the cart.
        let awaits_yes =
            matches!(question, Some(Question::Confirm { .. } | Question::Variant { offered: Some(_), .. }));
        let is_undecided = clause.is_question
            && (clause.has(Cue::Which) && clause.mentions.len() <= 1 || is_plain && clause.has(Cue::Seek));
        let is_refusal = self.kinds.share(&[Kind::No, Kind::GiveUp]) >= LIKELY;
        let is_assent = is_plain && clause.is_firm() && !clause.has_reservation && !is_refusal;
        let is_yes = self.kinds.share(&[Kind::Yes]) >= SURE && !clause.is_denied;
        Vec::from_iter(match () {
            () if clause.has(Cue::No) && is_plain => Some(Act::No),
            () if clause.has(Cue::Yes) && is_assent => Some(Act::Yes),
            () if clause.has(Cue::Bye) => Some(Act::Bye),
            () if clause.has(Cue::Thank) => Some(Act::Thank),
            () if clause.has(Cue::Greet) => Some(Act::Greet),
            () if (clause.any(&[Cue::Okay, Cue::Please, Cue::Approve, Cue::Set]) || is_yes)
                && is_assent
                && awaits_yes =>
            {
                Some(Act::Yes)
            }
            () if is_undecided && self.screen.len() > 1 => Some(Act::Compare { products: self.screen.clone() }),
            () if is_plain && clause.any(&[Cue::Seek, Cue::Want]) && !clause.has_pronoun && clause.is_firm() => {
                Some(help(self.scene))
            }
            () if is_plain && (!clause.is_question || clause.any(&[Cue::Take, Cue::Put, Cue::Remove, Cue::If])) => {
                Some(Act::Wait)
            }
            () => None,
        })
    }
}
