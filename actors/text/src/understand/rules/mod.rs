//! The rules: sizes, budgets, quantities and references. A message is tagged from the language's word lists and the
//! catalogue's vocabulary, cut into clauses, and each clause is read against what is on the screen, in the cart and
//! under question.

mod advice;
mod after_sale;
mod ask;
mod bind;
mod budget;
mod cart;
mod clause;
mod combine;
mod correction;
mod decide;
mod delisted;
mod evidence;
mod kind;
mod mention;
mod noun;
mod refer;
mod refine;
mod resize;
mod tag;
mod terms;
mod title;
mod wish;
mod withdraw;

use faden_bdi::act::Act;
use faden_bdi::belief::product::Product;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::need::Need;
use faden_bdi::reconsider::session::Question;
use faden_classifier::kind::{Kind, Kinds};
use itertools::Itertools;

use self::clause::Clause;
use self::kind::{LIKELY, SERVICE};
use self::mention::{Article, Mention, MentionWord, Pointer};
use self::refer::Scope;
use self::tag::Sort;
pub(crate) use self::terms::search_terms;
use super::Context;
use super::classify::Classified;
use crate::language::cue::Cue;
use crate::search::Scene;
use crate::search::concept::Matcher;
use crate::search::hits::Level;

/// Reads one message. Each clause can change what the next one refers to.
struct Reader<'a> {
    scene: &'a Scene<'a>,
    context: &'a Context<'a>,
    matcher: Matcher<'a>,
    /// Of the whole message.
    kinds: Kinds,
    screen: Vec<ProductId>,
    focus: Option<ProductId>,
    /// A question may still be about it, and no order.
    turned_down: Option<ProductId>,
    /// What an earlier clause said to keep in the cart.
    kept: Vec<ProductId>,
    /// An earlier clause's wish, and the products that it was about.
    stated: Option<Need>,
    pool: Vec<&'a Product>,
    /// The clause only leads up to a wish that follows: "I have a puppy, and need food".
    is_preamble: bool,
    /// The words of such clauses.
    likes: Vec<String>,
    is_only_clause: bool,
    is_terse: bool,
    has_ordered: bool,
    /// An earlier clause told of something that this shop does not know.
    has_other_topic: bool,
    has_agreed: bool,
    has_objected: bool,
    is_sure: bool,
}

/// The acts, and whether the rules have explained every word.
pub(super) fn read(
    text: &str,
    mut classified: Classified,
    scene: &Scene,
    matcher: Matcher,
    context: &Context,
) -> (Vec<Act>, bool) {
    let mut tags = tag::tag(text, classified.tokens, matcher, scene.catalogue.beliefs, &|span| classified.scores(span));
    budget::mark_budgets(&mut tags, scene.policy.chat.around_percent, matcher.vocabulary());
    tags.iter().filter(|tag| matches!(tag.sort, Sort::Code(_))).for_each(|code| classified.mark_name(&code.span));
    let mut clauses = clause::clauses(&tags);
    let kinds = classified.kinds(&(0..text.len()), clauses.iter().any(Clause::asks_for_goods));
    let is_only_clause = clauses.len() == 1;
    for clause in &mut clauses {
        clause.kinds =
            if is_only_clause { kinds.clone() } else { classified.kinds(&clause.span, clause.asks_for_goods()) };
    }
    let said = clauses.clone();
    let says_this = advice::holds(&said, &matcher.language.demonstratives);
    let page = context.page.filter(|page| page.is_meant(says_this, context));
    let focus = page.map(|page| page.product.id()).or(context.agenda.focus().and_then(|item| item.only())).cloned();
    let mut reader = Reader {
        scene,
        context,
        matcher,
        kinds,
        screen: context.agenda.screen().to_vec(),
        focus: focus.clone(),
        turned_down: None,
        kept: Vec::new(),
        stated: None,
        pool: Vec::new(),
        is_preamble: false,
        likes: Vec::new(),
        is_only_clause,
        is_terse: classified.is_terse,
        has_ordered: false,
        has_other_topic: false,
        has_agreed: false,
        has_objected: false,
        is_sure: true,
    };
    let correction = reader.correction(&clauses);
    let last_added = reader.last_line().map(|(product, _)| product.id().clone());
    let is_bare_option = clauses.iter().flat_map(Clause::terms).all(|term| term.name < LIKELY)
        && clauses.iter().all(|it| !it.any(&[Cue::Yet, Cue::And]));
    let mut acts = combine::combine(reader.read_all(clauses));
    let is_weak = |act: &Act| match act {
        Act::Seek { need, .. } => !need.names_a_kind(),
        Act::Swap { item, .. } | Act::SetQuantity { item, .. } => item.is_guess,
        // "Mettez L" after an M may mean either.
        Act::Add { item, quantity: None } => item.only() == last_added.as_ref() && is_bare_option,
        act => matches!(act, Act::Unclear | Act::Wait | Act::No),
    };
    if let Some(correction) = correction.filter(|_| acts.iter().all(is_weak)) {
        acts = vec![correction];
    }
    reader.complete(&mut acts);
    (reader.screen, reader.focus) = (context.agenda.screen().to_vec(), focus);
    let acts = reader.advise(reader.doubt_unseen(acts, &said), &said, classified.tokens);
    let mut acts = reader.after_sale(acts, &said, text);
    if let Some(page) = page.filter(|_| says_this || said.iter().all(|clause| reader.spoken_of(clause).is_none())) {
        acts = acts.into_iter().map(|act| page.complete(act, says_this, context)).collect();
    }
    (acts, reader.is_sure)
}

impl<'a> Reader<'a> {
    /// Where the rules have found nothing to do, the message's kind decides.
    fn complete(&mut self, acts: &mut Vec<Act>) {
        let wants_others = self.kinds.share(&[Kind::Others]) >= LIKELY && self.context.agenda.active().is_some();
        let is_asked = self.context.agenda.question().is_some();
        let is_idle = |act: &Act| match act {
            Act::Unclear | Act::Wait => true,
            Act::No => wants_others && !is_asked,
            Act::Thank | Act::Dislike { .. } | Act::Help { .. } => wants_others,
            _ => false,
        };
        if acts.iter().all(is_idle) {
            self.is_sure = false;
            let is_waiting =
                |act: &Act| acts.contains(&Act::Wait) && matches!(act, Act::Remark | Act::No | Act::Checkout);
            if let Some(act) = self.by_kind(&self.kinds).filter(|act| !is_waiting(act)) {
                acts.retain(|act| matches!(act, Act::Dislike { .. }));
                acts.push(act);
            }
        }
        acts.extend(acts.is_empty().then_some(Act::Unclear));
    }

    fn read_all(&mut self, mut clauses: Vec<Clause<'a>>) -> Vec<Act> {
        let mut has_pointed = false;
        for clause in &mut clauses {
            // In "the third looks good, please place the order", the cart has yet to get it.
            let is_empty = self.context.beliefs.cart().lines.is_empty();
            if has_pointed
                && is_empty
                && clause.any(&[Cue::Checkout, Cue::Take])
                && clause.mentions.iter().all(|it| !it.has_head())
            {
                [Cue::Checkout, Cue::Help].into_iter().for_each(|cue| clause.cues.remove(cue));
                clause.cues.insert(Cue::Take);
                (clause.has_pronoun, clause.is_question) = (true, clause.is_question && !clause.has(Cue::Polite));
            }
            has_pointed |= clause
                .mentions
                .iter()
                .any(|mention| matches!(mention.pointer, Some(Pointer::Place(_) | Pointer::Last)));
            self.apply_kind(clause);
        }
        let wish = self.main_wish(&clauses);
        let mut acts = Vec::new();
        // The latest clause that ordered something, with the place of its acts.
        let (mut order, mut revoked) = (None::<(Clause, usize)>, None::<Clause>);
        for (place, mut clause) in clauses.into_iter().enumerate() {
            if let Some((earlier, start)) = order.take_if(|(earlier, _)| clause.revokes(earlier)) {
                acts.truncate(start);
                acts.push(Act::Wait);
                revoked = Some(earlier);
            }
            if revoked.is_some() && clause.mentions.is_empty() {
                continue;
            }
            if let Some(earlier) = revoked.take() {
                clause = earlier.corrected_by(clause);
            }
            self.is_preamble = wish.is_some_and(|wish| place < wish);
            let read = self.read(&mut clause);
            self.has_ordered |= read.iter().any(|act| matches!(act, Act::Add { item, .. } if !item.is_guess));
            if read.iter().any(Act::changes_cart) {
                order = Some((clause, acts.len()));
            }
            acts.extend(read);
        }
        acts
    }

    /// The clause that says which kind of thing is sought. One that asks for it beats one that only names it.
    fn main_wish(&self, clauses: &[Clause]) -> Option<usize> {
        let names_kind = |clause: &Clause| {
            let mut runs = clause.mentions.iter().flat_map(|mention| self.runs(mention));
            !clause.is_denied && runs.any(|run| self.noun_in(&run).is_some_and(|at| !run[at].term.is_place))
        };
        let is_asked = |clause: &Clause| clause.any(&[Cue::Seek, Cue::Want, Cue::Which]) && names_kind(clause);
        clauses.iter().position(is_asked).or_else(|| clauses.iter().position(names_kind))
    }

    fn read(&mut self, clause: &mut Clause) -> Vec<Act> {
        if self.kinds.share(&SERVICE) >= LIKELY && !self.shops(clause) {
            return self.service(clause);
        }
        if let Some(act) = self.remove_delisted(clause) {
            return vec![act];
        }
        self.read_numbers(clause);
        self.extend_exclusions(clause);
        if clause.has(Cue::Compare) {
            clause.mentions = clause.mentions.iter().flat_map(|mention| self.split_names(mention)).collect();
        }
        if clause.is_question && self.focus.is_none() {
            self.focus = self.turned_down.take();
        }
        // The "of course" in "oops, 41 of course" agrees to nothing.
        let is_assent = clause.mentions.is_empty() || clause.opening.has(Cue::Yes);
        self.has_agreed |= clause.has(Cue::Yes) && is_assent && !clause.has_reservation;
        self.has_objected |= clause.has(Cue::No)
            && !clause.has(Cue::Thank)
            && !matches!(self.context.agenda.question(), Some(Question::Confirm { .. }));
        let acts = self.decide(clause);
        let acts = self.weigh(clause, acts);
        self.has_objected |= clause.any(&[Cue::Change, Cue::Retract]);
        for act in &acts {
            match act {
                Act::Unclear | Act::Wait => {
                    self.is_sure &= *act == Act::Wait;
                    self.focus = self.spoken_of(clause).or(self.focus.take());
                }
                Act::Dislike { item } => (self.focus, self.turned_down) = (None, item.only().cloned()),
                // No position counts in a list that the shopper has yet to see.
                Act::Seek { need, .. } if !need.kinds.is_empty() => {
                    let only = Some(&self.pool).filter(|pool| pool.len() == 1).map(|pool| pool[0].id().clone());
                    (self.screen, self.focus) = (Vec::new(), only);
                }
                act => self.focus = act.item().and_then(|item| item.only()).cloned().or(self.focus.take()),
            }
        }
        // "The second book" under a list of mice is a guess, and no later "it" makes it more.
        let is_position =
            clause.mentions.iter().any(|it| matches!(it.pointer, Some(Pointer::Place(_) | Pointer::Last)));
        let shown = self.context.agenda.products();
        self.focus.take_if(|product| is_position && !shown.contains(product));
        acts
    }

    /// The one product that a clause points at or calls by its name.
    fn spoken_of(&self, clause: &Clause) -> Option<ProductId> {
        let particular = clause.mentions.iter().filter_map(|mention| {
            let referent = self.refer(mention, clause, Scope::View);
            let is_pointed = mention.pointer.is_some() && mention.article == Article::Definite && referent.is_in_view;
            referent.item.only().filter(|_| referent.is_proper || is_pointed).cloned()
        });
        particular.exactly_one().ok()
    }

    /// A bare number may be a position, as in "the 2" and "1 and 3", or part of a name, as in "the 900".
    fn read_numbers(&self, clause: &mut Clause) {
        if matches!(self.context.agenda.question(), Some(Question::Variant { .. })) {
            return;
        }
        let is_digit = |term: &MentionWord| mention::digit(term).is_some_and(|place| place <= self.screen.len());
        let terms = || clause.mentions.iter().flat_map(|mention| &mention.terms);
        let places =
            clause.mentions.iter().filter(|it| matches!(it.pointer, Some(Pointer::Place(_))) && it.quantity.is_none());
        let is_list = terms().count() > 0
            && terms().count() + places.count() > 1
            && terms().all(is_digit)
            && !clause.any(&[Cue::InsteadOf, Cue::Not]);
        if is_list && (clause.any(&[Cue::Compare, Cue::And, Cue::Or])) {
            let place = |term| Mention { pointer: mention::digit(term).map(Pointer::Place), ..Mention::default() };
            let pointed = clause.mentions.iter().filter(|mention| mention.pointer.is_some());
            let pointed = pointed.map(|mention| Mention { terms: Vec::new(), ..mention.clone() });
            clause.mentions = pointed.chain(terms().map(place)).collect();
        }
        for mention in clause.mentions.iter_mut().filter(|it| it.article == Article::Definite && !it.has_head()) {
            if let Some(place) = mention::place(mention).filter(|place| *place <= self.screen.len()) {
                (mention.pointer, mention.terms) = (Some(Pointer::Place(place)), Vec::new());
            } else if let Some(term) = mention.terms.first_mut().filter(|term| self.is_model_number(term)) {
                term.sort = Sort::Word;
            }
        }
    }

    /// Whether it is no size of the products at hand, and stands in a title of their kinds.
    fn is_model_number(&self, term: &MentionWord) -> bool {
        if !matches!(term.sort, Sort::Number { .. }) || term.lead.any(&[Cue::Size, Cue::In]) {
            return false;
        }
        let at_hand = [self.in_view(), self.cart_products()].concat();
        let concepts = self.matcher.concepts(std::slice::from_ref(&term.text));
        let mut titled = concepts.into_iter().flat_map(|concept| concept.hits.at_least(Level::Name).0);
        let is_akin = |document| {
            let kind = self.matcher.snapshot.entry(document).product.category();
            at_hand.iter().any(|product| product.category() == kind)
        };
        bind::axis_of(term, &at_hand).is_none() && titled.any(|hit| is_akin(hit.document))
    }

    /// The products that our open question is about.
    fn asked_products(&self) -> Vec<&'a Product> {
        let act = self.context.agenda.question().and_then(Question::act);
        self.products(match act {
            Some(Act::Swap { item, to }) if item.only().is_some() => &to.candidates[..],
            act => act.and_then(Act::item).map_or(&[][..], |item| &item.candidates),
        })
    }

    fn in_view(&self) -> Vec<&'a Product> {
        self.products(self.focus.iter().chain(&self.screen))
    }

    fn cart_products(&self) -> Vec<&'a Product> {
        let lines = self.context.beliefs.cart().lines.iter();
        let mut products: Vec<&Product> = Vec::new();
        for product in lines.filter_map(|line| self.scene.catalogue.beliefs.product_of(line.sku.as_str())) {
            products.extend(products.iter().all(|known| known.id() != product.id()).then_some(&**product));
        }
        products
    }

    fn is_in_cart(&self, product: &ProductId) -> bool {
        self.cart_products().iter().any(|known| known.id() == product)
    }

    /// The cart line that was changed last, if it is still there.
    fn last_line(&self) -> Option<(&'a Product, &'a Sku)> {
        let sku = self.context.agenda.last_line().filter(|sku| self.context.beliefs.cart().quantity(sku) > 0)?;
        Some((self.scene.catalogue.beliefs.product_of(sku.as_str())?, sku))
    }
}
