//! Wishes for advice. They are read from the whole message, once the rules have read its clauses.

use faden_bdi::act::{Act, Item, Manner};
use faden_bdi::advice::Rationale;
use faden_bdi::belief::product::Product;
use faden_bdi::need::{Need, Order, Record};
use faden_classifier::kind::Kind;
use itertools::Itertools;

use super::Reader;
use super::clause::Clause;
use super::kind::{ASIDE, LIKELY, POSSIBLE, SEEKING, SERVICE, SURE};
use super::mention::{MentionWord, Pointer, Role};
use super::refer::Scope;
use crate::language::cue::Cue;
use crate::language::token::{Shape, Token, words};
use crate::language::uses::Names;
use crate::search::Scene;
use crate::search::hits::Level;
use crate::search::overview::by_record;
use crate::search::purpose::{MAX_WORDS, NOT, Support, suited};
use crate::search::recommend::recommend;
use crate::search::select::Selection;

const ADVICE: [Kind; 3] = [Kind::Advice, Kind::Recommend, Kind::Help];

/// Whether the message has one of these phrases.
pub(super) fn holds(said: &[Clause], phrases: &Names) -> bool {
    let has = |clause: &Clause, phrase: &Vec<String>| clause.words.windows(phrase.len()).any(|it| it == phrase);
    said.iter().cartesian_product(phrases).any(|(clause, phrase)| has(clause, phrase))
}

fn has(said: &[Clause], cues: &[Cue]) -> bool {
    said.iter().any(|clause| clause.any(cues))
}

/// A message as a whole, with what the rules have made of its clauses.
struct Message<'m, 'a> {
    acts: &'m [Act],
    clauses: &'m [Clause<'a>],
    /// What the rules have found of a wish.
    stated: Need,
    /// The words that may tell a use.
    purpose: Vec<String>,
}

impl Message<'_, '_> {
    fn has(&self, cues: &[Cue]) -> bool {
        has(self.clauses, cues)
    }

    fn terms(&self) -> impl Iterator<Item = &MentionWord> {
        self.clauses.iter().flat_map(Clause::terms)
    }

    fn ranks_by_price(&self) -> bool {
        self.extreme().is_some_and(|order| order.unit.is_none())
    }

    fn extreme(&self) -> Option<&Order> {
        let mut pointers = self.clauses.iter().flat_map(|it| &it.mentions).filter_map(|it| it.pointer.as_ref());
        pointers.find_map(|pointer| if let Pointer::Extreme(order) = pointer { Some(order) } else { None })
    }
}

impl Reader<'_> {
    pub(super) fn advise(&mut self, acts: Vec<Act>, clauses: &[Clause], tokens: &[Token]) -> Vec<Act> {
        let stated =
            acts.iter().find_map(|act| if let Act::Seek { need, .. } = act { Some(need.clone()) } else { None });
        let message = Message {
            acts: &acts,
            clauses,
            stated: stated.unwrap_or_default(),
            purpose: self.purpose(clauses, tokens),
        };
        let names_service = clauses.iter().flat_map(|it| &it.meanings).any(|it| it.service.is_some());
        let has_keyword =
            clauses.iter().any(|it| self.context.faq.by_keyword(&it.words, self.matcher.language).is_some());
        let may_shop =
            !has_keyword && (self.kinds.share(&ADVICE) >= POSSIBLE || (message.ranks_by_price() && !names_service));
        let is_open = |act: &Act| match act {
            Act::Service { .. } | Act::Contact | Act::Human => self.kinds.share(&SERVICE) < SURE && may_shop,
            Act::Seek { .. }
            | Act::Ask { .. }
            | Act::Point { .. }
            | Act::Compare { .. }
            | Act::Help { .. }
            | Act::More => true,
            Act::Remark | Act::Unclear | Act::Wait | Act::Greet | Act::Thank | Act::No | Act::Dislike { .. } => true,
            Act::Add { item, .. } => item.is_guess && self.kinds.share(&ADVICE) >= LIKELY,
            Act::Cheaper { .. } => self.context.agenda.active().is_none(),
            _ => false,
        };
        let readings = [Self::ranked, Self::choice, Self::use_for, Self::anything];
        let advice =
            readings.into_iter().filter(|_| acts.iter().all(is_open)).find_map(|reading| reading(self, &message));
        let Some(advice) = advice else { return self.delivery(acts.clone(), clauses) };
        let is_vague = matches!(&advice, Act::Seek { need, .. } if need.is_any_kind && need.order.is_none());
        let words = if message.stated.words.is_empty() { message.purpose } else { message.stated.words };
        let unmatched = (is_vague && !words.is_empty()).then_some(Act::Unmatched { words });
        [advice].into_iter().chain(unmatched).collect()
    }

    fn is_choosing(&self) -> bool {
        self.context.agenda.active().is_some_and(|purchase| purchase.plan.chosen.is_none())
    }

    /// As they were written, since a correction only knows the words of the shop and of the rules.
    fn purpose(&self, clauses: &[Clause], tokens: &[Token]) -> Vec<String> {
        let language = self.matcher.language;
        let plain = |token: &Token| match language.lexicon.spelling(&token.text) {
            Some(words) => words.to_vec(),
            None => vec![
                Some(language.lexicon.sounded(&token.text))
                    .filter(|it| language.uses.knows(&language.stem(it)))
                    .unwrap_or(token.text.clone()),
            ],
        };
        let said = tokens.iter().filter(|token| token.shape == Shape::Word).flat_map(plain);
        let said = said.filter(|word| word.len() > 2 && !language.stop_words.contains(word)).collect_vec();
        let is_paired = |at: usize| {
            said[at.saturating_sub(1)..said.len().min(at + 2)]
                .windows(2)
                .any(|it| language.uses.knows(&language.key(it)))
        };
        let is_denied = |word: &String| {
            clauses.iter().flat_map(Clause::terms).any(|it| it.role == Role::Without && it.folded == *word)
        };
        let is_telling = |(at, word): (usize, &String)| !language.is_chat(word) || is_paired(at);
        let tells = said.iter().enumerate().any(is_telling);
        let told = said
            .iter()
            .enumerate()
            .filter(|it| is_telling(*it) || (tells && language.uses.knows(&language.stem(it.1))));
        told.map(|(_, word)| if is_denied(word) { format!("{NOT}{word}") } else { word.clone() })
            .take(MAX_WORDS)
            .collect()
    }

    /// What sells best, what is new, and the cheapest of all.
    fn ranked(&self, message: &Message) -> Option<Act> {
        let language = self.matcher.language;
        let is_goods = |term: &MentionWord| {
            term.goods >= POSSIBLE && !language.is_chat(&term.folded) && !language.is_collective(&term.folded)
        };
        let mut need = if message.terms().any(is_goods) || self.names_kind(&message.stated.words) {
            message.stated.clone()
        } else {
            Need::default()
        };
        let is_general = !need.names_a_kind()
            && (holds(message.clauses, &language.whole_shop) || self.context.agenda.active().is_none());
        let (kinds, budget) = ([Kind::Bestsellers, Kind::Novelties], message.stated.budget);
        let order = match self
            .kinds
            .likeliest(&kinds)
            .filter(|_| self.kinds.share(&kinds) >= if message.ranks_by_price() { SURE } else { LIKELY })
        {
            _ if need.kinds.is_empty() && need.words.iter().any(|word| language.is_noun(&words(word).concat())) => {
                return None;
            }
            Some(kind) => by_record(if kind == Kind::Novelties { Record::Novelty } else { Record::Sales }),
            None if is_general
                && message.has(&[Cue::Cheaper])
                && !message.has(&[Cue::Not])
                && self.kinds.share(&ASIDE) < LIKELY =>
            {
                Order::default()
            }
            None => message
                .extreme()
                .filter(|it| it.unit.is_none() && is_general && self.kinds.share(&ASIDE) < SURE)?
                .clone(),
        };
        if need.kinds.is_empty() {
            let is_any_kind = is_general || !self.is_choosing() || !message.has(&[Cue::Which, Cue::Pronoun]);
            need = Need { is_any_kind, ..Need::default() };
        }
        Some(Act::Seek { need: Need { with: Vec::new(), order: Some(order), budget, ..need }, manner: Manner::Also })
    }

    /// "Which is better for wet rock?"
    fn choice(&self, message: &Message) -> Option<Act> {
        let (products, language) = (self.weighed(message.acts, message.clauses), self.matcher.language);
        let (need, share) = (&message.stated, self.kinds.share(&[Kind::Recommend]));
        let is_plain =
            !message.clauses.iter().any(Clause::is_topical) && !message.has(&[Cue::Size, Cue::Color, Cue::Seek]);
        let is_asked = share >= LIKELY || (message.has(&[Cue::Which]) && is_plain && share >= POSSIBLE / 2.0);
        let is_other =
            !need.kinds.is_empty() && share < SURE && products.iter().all(|it| !need.kinds.contains(it.category()));
        if products.len() < 2 || !is_asked || is_other || message.extreme().is_some() || !need.budget.is_open() {
            return None;
        }
        let purpose = self.besides_names(message.purpose.clone(), &products);
        let is_told = |word: &String| {
            (purpose.len() > 1 && language.uses.knows(&language.stem(word)))
                || message.terms().any(|term| term.folded == *word && term.role == Role::With)
        };
        let is_comparison =
            message.has(&[Cue::Compare]) && message.acts.iter().any(|act| matches!(act, Act::Compare { .. }));
        let is_named = !products.iter().map(|it| it.id()).sorted().eq(self.screen.iter().sorted());
        let (agenda, scene) = (self.context.agenda, &Scene { language, ..*self.scene });
        match recommend(&products, &purpose, scene, agenda) {
            act if !purpose.is_empty() && has_pick(&act) => Some(act),
            _ if is_comparison || share < LIKELY => None,
            act if purpose.iter().any(is_told) => Some(act),
            // Who names the products herself learns more from a comparison than from the lower price.
            _ => Some(recommend(&products, &[], scene, agenda)).filter(|act| !is_named || !rests_on_price(act)),
        }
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

    /// A need that is told by its use, a person or an occasion. The surer the kind of message, the less it takes.
    fn use_for(&self, message: &Message) -> Option<Act> {
        let (stated, advice) = (&message.stated, self.kinds.share(&[Kind::Advice]));
        let is_head = |term: &MentionWord| term.role == Role::Head && !term.is_place && term.goods >= LIKELY;
        let is_noun_sought = |clause: &Clause| clause.terms().any(is_head) && !clause.has(Cue::Generic);
        let is_requested = message.clauses.iter().any(|it| it.any(&[Cue::Seek, Cue::Want]) && is_noun_sought(it));
        let says_something = message
            .clauses
            .iter()
            .any(|it| it.has(Cue::Generic) && it.any(&[Cue::Seek, Cue::Want, Cue::With]) && !it.terms().any(is_head));
        let active = self.context.agenda.active().map(|purchase| &purchase.plan.need);
        let is_read =
            stated.names_a_kind() || message.acts.iter().any(|act| act.item().is_some_and(|it| it.only().is_some()));
        let is_named = message.terms().any(|term| term.name >= SURE && !term.is_strange);
        let least = match () {
            () if is_named && message.acts.iter().any(|act| act.products().next().is_some()) => return None,
            () if self.kinds.share(&[Kind::Need]) >= SURE && message.terms().any(is_head) => return None,
            () if is_requested && stated.names_a_kind() && advice < SURE => return None,
            () if message.clauses.first().is_some_and(|clause| self.opens_with_goods(clause))
                && message.clauses.len() == 1 =>
            {
                return None;
            }
            () if active.is_some_and(|need| !need.is_any_kind) => {
                let is_new =
                    message.has(&[Cue::Seek, Cue::Want]) && advice >= if self.is_choosing() { SURE } else { LIKELY };
                is_new.then_some(Support::Firm)?
            }
            () if !stated.budget.is_open() => (!is_read || advice >= POSSIBLE).then_some(Support::Firm)?,
            () if advice >= LIKELY || (says_something && self.kinds.share(&SEEKING) >= POSSIBLE) => Support::Kind,
            () if is_read => (advice >= POSSIBLE).then_some(Support::Firm)?,
            () if active.is_some() || advice >= POSSIBLE => Support::Kind,
            () => (self.kinds.share(&ASIDE) < LIKELY && self.kinds.share(&[Kind::Help]) < POSSIBLE)
                .then_some(Support::Firm)?,
        };
        let earlier = active.filter(|need| need.is_any_kind && stated.budget.is_open()).map(|need| need.budget);
        let (budget, purpose) = (earlier.unwrap_or(stated.budget), message.purpose.clone());
        let mut need = Need { purpose, budget, order: stated.order.clone(), ..Need::default() };
        let (hits, support) = suited(&need, &self.matcher, self.scene);
        need.kinds = Selection { hits, unmet: Vec::new() }.kinds(&self.matcher);
        let manner = if message.has(&[Cue::Change, Cue::InsteadOf]) { Manner::Instead } else { Manner::Plain };
        (support >= least).then_some(Act::Seek { need, manner })
    }

    /// As in a search box: "cat food with fish".
    fn opens_with_goods(&self, clause: &Clause) -> bool {
        let language = self.matcher.language;
        let is_noun = clause.words.first().is_some_and(|word| language.uses.nouns.contains(&language.stem(word)));
        is_noun && self.is_terse && !clause.any(&[Cue::Auxiliary, Cue::Speaker, Cue::Not])
    }

    /// A budget alone, a vague wish, and "I don't know" to a question about it.
    fn anything(&self, message: &Message) -> Option<Act> {
        let (stated, agenda) = (&message.stated, self.context.agenda);
        let vagueness = self.kinds.share(&[Kind::Advice, Kind::Help, Kind::Indifferent]);
        let is_opening = message.acts == [Act::Unclear] && agenda.active().is_none();
        let is_vague = vagueness >= if is_opening && self.kinds.share(&SERVICE) < POSSIBLE { POSSIBLE } else { LIKELY };
        let is_paraphrase = self.context.knows_meaning && !message.purpose.is_empty();
        let is_lacking = stated.kinds.is_empty() && is_vague && !is_paraphrase;
        let is_general = (stated.options.is_empty() || vagueness >= SURE) && (!stated.names_a_kind() || is_lacking);
        let is_help = message.acts.iter().any(|act| matches!(act, Act::Help { .. }));
        let is_about_product = message.acts.iter().any(|act| act.products().next().is_some());
        let seek = |budget, is_any_kind| Act::Seek {
            need: Need { budget, is_any_kind, ..Need::default() },
            manner: Manner::Plain,
        };
        if !is_general || is_about_product {
            return None;
        }
        let Some(purchase) = agenda.active().map(|purchase| &purchase.plan).filter(|_| self.is_choosing()) else {
            let has_budget = !stated.budget.is_open() && agenda.active().is_none();
            let is_at_a_loss = !stated.without.is_empty() && stated.with.is_empty() && agenda.active().is_none();
            return (is_vague || is_help || has_budget || is_at_a_loss).then(|| seek(stated.budget, true));
        };
        let is_elsewhere = self.kinds.share(&[Kind::Other, Kind::Thanks, Kind::Greeting, Kind::GiveUp]) >= LIKELY;
        let is_by_use = purchase.need.words.is_empty() && !purchase.need.purpose.is_empty();
        let budget = if stated.budget.is_open() { purchase.need.budget } else { stated.budget };
        match () {
            () if is_elsewhere || (message.acts.contains(&Act::More) && !is_by_use) => None,
            () if purchase.shown.is_empty() && stated.budget.is_open() => Some(Act::More),
            () if purchase.need.is_any_kind && (is_vague || is_help || message.has(&[Cue::Seek])) => {
                Some(seek(budget, false))
            }
            () => (is_by_use && !budget.is_open() && (is_vague || is_help || message.acts.contains(&Act::More)))
                .then(|| seek(budget, true)),
        }
    }

    /// A question about shipping goes to the shop, where that can answer it.
    fn delivery(&self, mut acts: Vec<Act>, said: &[Clause]) -> Vec<Act> {
        let is_named = said.iter().flat_map(|it| &it.meanings).any(|it| it.service.as_deref() == Some("shipping"));
        let is_shipping =
            if self.kinds.is_known() { self.kinds.likeliest(&SERVICE) == Some(Kind::Shipping) } else { is_named };
        let is_answer =
            |act: &Act| matches!(act, Act::Service { entry } if entry.as_deref().is_none_or(|it| it == "shipping"));
        let Some(at) = acts.iter().position(is_answer).filter(|_| is_shipping && self.context.is_connected) else {
            return acts;
        };
        let is_pointed = holds(said, &self.matcher.language.demonstratives);
        let in_view = self.focus.clone().filter(|_| is_pointed || !has(said, &[Cue::Cart]));
        let in_view = in_view.map(|product| Item { is_guess: !is_pointed, ..Item::of(product) });
        let item = said.iter().find_map(|clause| self.spoken_of(clause)).map(Item::of).or(in_view).unwrap_or_default();
        acts[at] = Act::Delivery { item, entry: self.context.faq.covers("shipping").then(|| "shipping".to_owned()) };
        acts
    }
}

fn has_pick(act: &Act) -> bool {
    matches!(act, Act::Recommend { picks, .. } if !picks.is_empty())
}

fn rests_on_price(act: &Act) -> bool {
    matches!(act, Act::Recommend { picks, .. } if picks.iter().all(|pick| pick.rationale == Rationale::Cheapest))
}
