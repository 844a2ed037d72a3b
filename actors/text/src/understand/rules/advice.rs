//! Wishes for advice. They are read from the whole message, once the rules have read its clauses.

use faden_bdi::act::{Act, Item, Manner};
use faden_bdi::belief::product::Product;
use faden_bdi::need::{Need, Record};
use faden_classifier::kind::Kind;
use itertools::Itertools;

use super::Reader;
use super::clause::Clause;
use super::kind::{ASIDE, LIKELY, POSSIBLE, SERVICE, SURE};
use super::mention::{MentionWord, Pointer};
use super::refer::Scope;
use crate::language::cue::Cue;
use crate::language::token::words;
use crate::language::uses::Names;
use crate::search::Scene;
use crate::search::hits::Level;
use crate::search::overview::by_record;
use crate::search::purpose::{MAX_WORDS, suited};
use crate::search::recommend::recommend;
use crate::search::select::Selection;

/// Whether the message has one of these phrases.
pub(super) fn holds(said: &[Clause], phrases: &Names) -> bool {
    let has = |clause: &Clause, phrase: &Vec<String>| clause.words.windows(phrase.len()).any(|it| it == phrase);
    said.iter().cartesian_product(phrases).any(|(clause, phrase)| has(clause, phrase))
}

fn has(said: &[Clause], cues: &[Cue]) -> bool {
    said.iter().any(|clause| clause.any(cues))
}

/// What the rules have found of a wish.
fn wish(acts: &[Act]) -> Need {
    let sought = acts.iter().find_map(|act| if let Act::Seek { need, .. } = act { Some(need) } else { None });
    sought.cloned().unwrap_or_default()
}

impl Reader<'_> {
    pub(super) fn advise(&mut self, acts: Vec<Act>, said: &[Clause]) -> Vec<Act> {
        let is_open = |act: &Act| {
            matches!(
                act,
                Act::Seek { .. }
                    | Act::Ask { .. }
                    | Act::Point { .. }
                    | Act::Compare { .. }
                    | Act::Help { .. }
                    | Act::More
                    | Act::Remark
                    | Act::Unclear
                    | Act::Wait
                    | Act::Greet
                    | Act::Thank
                    | Act::No
            )
        };
        let readings = [Self::ranked, Self::choice, Self::use_for, Self::anything];
        let readings = readings.into_iter().filter(|_| acts.iter().all(is_open) && self.kinds.share(&SERVICE) < LIKELY);
        let advice = readings.into_iter().find_map(|reading| reading(self, &acts, said));
        advice.unwrap_or_else(|| self.delivery(acts, said))
    }

    fn is_choosing(&self) -> bool {
        self.context.agenda.active().is_some_and(|purchase| purchase.plan.chosen.is_none())
    }

    /// The words that may tell a use, without those that the shopper excludes.
    fn purpose(&self, said: &[Clause]) -> Vec<String> {
        let language = self.matcher.language;
        let told = said.iter().flat_map(|clause| &clause.words).filter(|word| {
            let is_use = || language.uses.knows(&language.stem(word));
            word.len() > 2
                && word.starts_with(char::is_alphabetic)
                && !language.stop_words.contains(*word)
                && (!language.lexicon.knows(word) || is_use())
        });
        told.take(MAX_WORDS).cloned().collect()
    }

    /// What sells best, what is new, and the cheapest of all.
    fn ranked(&self, acts: &[Act], said: &[Clause]) -> Option<Vec<Act>> {
        let (mut need, is_whole_shop) = (wish(acts), holds(said, &self.matcher.language.whole_shop));
        let record = match self.kinds.likeliest(&[Kind::Bestsellers, Kind::Novelties]) {
            Some(Kind::Novelties) => Record::Novelty,
            _ => Record::Sales,
        };
        let by_price = said.iter().flat_map(|clause| &clause.mentions).find_map(|mention| match &mention.pointer {
            Some(Pointer::Extreme(order)) if order.unit.is_none() => Some(order.clone()),
            _ => None,
        });
        let is_general = need.kinds.is_empty() && (is_whole_shop || self.context.agenda.active().is_none());
        let names_goods = said
            .iter()
            .flat_map(Clause::terms)
            .any(|term| term.goods >= LIKELY && self.matcher.language.is_noun(&term.folded));
        if need.kinds.is_empty() && names_goods {
            return None;
        }
        need.order = match self.kinds.share(&[Kind::Bestsellers, Kind::Novelties]) >= LIKELY {
            true => Some(by_record(record)),
            false => Some(by_price.filter(|_| is_general && self.kinds.share(&ASIDE) < SURE)?),
        };
        if need.kinds.is_empty() {
            let is_any_kind = is_general || !self.is_choosing() || !has(said, &[Cue::Which, Cue::Pronoun]);
            need = Need { order: need.order, budget: need.budget, is_any_kind, ..Need::default() };
        }
        Some(vec![Act::Seek { need: Need { with: Vec::new(), ..need }, manner: Manner::Also }])
    }

    /// "Which is better for wet rock?"
    fn choice(&self, acts: &[Act], said: &[Clause]) -> Option<Vec<Act>> {
        let products = self.weighed(acts, said);
        let is_of_these = |need: &Need| products.iter().any(|it| need.kinds.contains(it.category()));
        let (need, share) = (wish(acts), self.kinds.share(&[Kind::Recommend]));
        let is_measured =
            said.iter().flat_map(|it| &it.mentions).any(|it| matches!(it.pointer, Some(Pointer::Extreme(_))));
        let purpose = self.besides_names(self.purpose(said), &products);
        let is_told = |word: &String| {
            let language = self.matcher.language;
            let is_meant = |term: &MentionWord| term.folded == *word && term.is_purpose && !language.is_everyday(word);
            language.uses.knows(&language.stem(word)) || said.iter().flat_map(Clause::terms).any(is_meant)
        };
        let is_asked = share >= LIKELY
            || (has(said, &[Cue::Which])
                && share + self.kinds.share(&[Kind::Question, Kind::Advice, Kind::Refine]) >= LIKELY
                && !purpose.is_empty()
                && !said.iter().any(Clause::is_topical)
                && !has(said, &[Cue::Size, Cue::Color]));
        if products.len() < 2
            || !is_asked
            || is_measured
            || !need.budget.is_open()
            || (!need.kinds.is_empty() && !is_of_these(&need))
        {
            return None;
        }
        let (agenda, scene) = (self.context.agenda, &Scene { language: self.matcher.language, ..*self.scene });
        let act = match recommend(&products, &purpose, scene, agenda) {
            act @ Act::Recommend { .. } if !purpose.is_empty() && has_pick(&act) => act,
            _ if has(said, &[Cue::Compare]) && acts.iter().any(|act| matches!(act, Act::Compare { .. })) => {
                return None;
            }
            act if purpose.iter().any(is_told) => act,
            _ if share < LIKELY => return None,
            _ => recommend(&products, &[], scene, agenda),
        };
        Some(vec![act])
    }

    /// The products that the message names, or else those on the screen.
    fn weighed(&self, acts: &[Act], said: &[Clause]) -> Vec<&Product> {
        let named =
            said.iter().flat_map(|clause| clause.mentions.iter().map(move |it| self.refer(it, clause, Scope::View)));
        let named = named
            .filter(|it| it.is_explicit && (it.is_proper || it.is_in_view))
            .filter_map(|it| it.item.only().cloned());
        let compared = acts.iter().filter(|act| matches!(act, Act::Compare { .. })).flat_map(Act::products).cloned();
        let lists = [compared.collect_vec(), named.unique().collect_vec(), self.screen.clone()];
        lists.iter().find(|list| list.len() > 1).map(|list| self.products(list)).unwrap_or_default()
    }

    /// Without the words that only say which products are meant.
    fn besides_names(&self, mut purpose: Vec<String>, products: &[&Product]) -> Vec<String> {
        let documents = products.iter().filter_map(|it| self.matcher.snapshot.document(it.id())).collect_vec();
        purpose.retain(|word| {
            let concept = self.matcher.concepts(std::slice::from_ref(word)).pop().unwrap_or_default();
            let is_kind = documents
                .iter()
                .all(|at| concept.hits.get(*at).is_some_and(|hit| hit.level >= Level::Name || hit.is_subject()));
            let is_name = !self.matcher.language.uses.knows(&self.matcher.language.stem(word))
                && products.iter().any(|it| words(&it.listing().title).contains(word));
            !is_kind && !is_name
        });
        purpose
    }

    /// A need that is told by its use, a person or an occasion.
    fn use_for(&self, acts: &[Act], said: &[Clause]) -> Option<Vec<Act>> {
        let (stated, language) = (wish(acts), self.matcher.language);
        let (advice, seeking) =
            (self.kinds.share(&[Kind::Advice]), self.kinds.share(&[Kind::Advice, Kind::Need, Kind::Help]));
        let is_goods = |word: &String| words(word).last().is_some_and(|word| language.is_noun(word));
        let is_asked_for = |term: &MentionWord| !term.is_purpose && !term.is_place && term.goods >= SURE;
        let names_goods = stated.words.iter().any(is_goods) && said.iter().flat_map(Clause::terms).any(is_asked_for);
        let active = self.context.agenda.active().map(|purchase| &purchase.plan.need);
        let is_free = active.is_none_or(|need| need.is_any_kind);
        let is_new = has(said, &[Cue::Seek, Cue::Want]) && advice >= if self.is_choosing() { SURE } else { LIKELY };
        let is_unread =
            stated.kinds.is_empty() && !acts.iter().any(|act| matches!(act, Act::Ask { .. } | Act::Point { .. }));
        let is_advice = match () {
            () if !is_free => is_new && !names_goods,
            () if advice >= LIKELY => !names_goods || stated.kinds.is_empty(),
            () if names_goods => false,
            () => is_unread && (seeking >= POSSIBLE || (active.is_some() && self.kinds.share(&ASIDE) < SURE)),
        };
        if !is_advice {
            return None;
        }
        let earlier = active.filter(|need| need.is_any_kind && stated.budget.is_open()).map(|need| need.budget);
        let budget = earlier.unwrap_or(stated.budget);
        let mut need = Need { purpose: self.purpose(said), budget, order: stated.order, ..Need::default() };
        let hits = suited(&need, &self.matcher, self.scene);
        need.kinds = Selection { hits, unmet: Vec::new() }.kinds(&self.matcher);
        let manner = if has(said, &[Cue::Change, Cue::InsteadOf]) { Manner::Instead } else { Manner::Plain };
        (!need.kinds.is_empty()).then(|| vec![Act::Seek { need, manner }])
    }

    /// A budget alone, a vague wish, and "I don't know" to a question about it.
    fn anything(&self, acts: &[Act], said: &[Clause]) -> Option<Vec<Act>> {
        let (stated, agenda) = (wish(acts), self.context.agenda);
        let is_lost = |act: &Act| matches!(act, Act::Help { .. } | Act::Remark | Act::Unclear | Act::Wait | Act::No);
        let is_vague = self.kinds.share(&[Kind::Advice, Kind::Help]) >= LIKELY;
        let is_general = !stated.names_a_kind() || (stated.kinds.is_empty() && is_vague && !has(said, &[Cue::Stock]));
        let has_search = acts.iter().any(|act| matches!(act, Act::Seek { .. }));
        let need = Need { budget: stated.budget, ..Need::vague() };
        let Some(purchase) = agenda.active().map(|purchase| &purchase.plan).filter(|_| self.is_choosing()) else {
            let is_help = acts.iter().any(|act| matches!(act, Act::Help { .. }));
            let has_budget = !need.budget.is_open() && stated.options.is_empty() && agenda.active().is_none();
            let is_wish = (is_vague && (has_search || acts.iter().all(is_lost))) || is_help || has_budget;
            return (is_general && is_wish).then(|| vec![Act::Seek { need, manner: Manner::Plain }]);
        };
        let is_waiting = purchase.need.is_any_kind || purchase.shown.is_empty();
        let is_elsewhere = self.kinds.share(&[Kind::Other, Kind::Thanks, Kind::Greeting, Kind::GiveUp]) >= LIKELY;
        let is_blank =
            (acts.iter().all(is_lost) || (has_search && is_general && stated.options.is_empty())) && !is_elsewhere;
        match (is_waiting && is_blank, purchase.shown.is_empty() && need.budget.is_open()) {
            (false, _) => None,
            (true, true) => Some(vec![Act::More]),
            (true, false) => Some(vec![Act::Seek { need: Need { is_any_kind: false, ..need }, manner: Manner::Plain }]),
        }
    }

    /// A question about shipping goes to the shop, where that can answer it.
    fn delivery(&self, mut acts: Vec<Act>, said: &[Clause]) -> Vec<Act> {
        let is_named = said.iter().flat_map(|it| &it.meanings).any(|it| it.service.as_deref() == Some("shipping"));
        let is_shipping =
            if self.kinds.is_known() { self.kinds.likeliest(&SERVICE) == Some(Kind::Shipping) } else { is_named };
        let is_answer =
            |act: &Act| matches!(act, Act::Service { entry } if entry.as_deref().is_none_or(|it| it == "shipping"));
        let Some(at) = acts.iter().position(is_answer).filter(|_| is_shipping && self.context.knows_delivery) else {
            return acts;
        };
        let is_about_cart = has(said, &[Cue::Cart]) || !self.context.beliefs.cart().lines.is_empty();
        let focus = self.focus.clone().filter(|_| !is_about_cart || holds(said, &self.matcher.language.demonstratives));
        let item = said.iter().find_map(|clause| self.spoken_of(clause)).or(focus).map(Item::of).unwrap_or_default();
        acts[at] = Act::Delivery { item, entry: self.context.faq.covers("shipping").then(|| "shipping".to_owned()) };
        acts
    }
}

fn has_pick(act: &Act) -> bool {
    matches!(act, Act::Recommend { picks, .. } if !picks.is_empty())
}
