//! Which product a phrase means: by position, name, superlative or pronoun, or from an earlier visit.

use faden_bdi::act::{Act, Item};
use faden_bdi::belief::product::Product;
use faden_bdi::id::ProductId;
use faden_bdi::need::{Options, Order, has_options};
use faden_bdi::reconsider::session::Question;
use rust_decimal::Decimal;

use super::Reader;
use super::bind::{MIN_UNLISTED_SIZE, axis_of};
use super::clause::Clause;
use super::mention::{Article, Mention, MentionWord, Pointer, Role};
use super::tag::Sort;
use crate::language::cue::Cue;
use crate::search::document::figure_of;
use crate::search::hits::{Concept, Level};
use crate::search::select::Selection;

const MAX_POOL: usize = 40;
pub(super) const MAX_CANDIDATES: usize = 6;

/// Where to look first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    View,
    Cart,
}

#[derive(Debug, Default)]
pub(super) struct Referent {
    pub item: Item,
    pub quantity: Option<i64>,
    /// The phrase's words that the product does not account for.
    pub unexplained: usize,
    /// It has a position, a code or a word that names a product or kind.
    pub is_explicit: bool,
    /// It is called by its own name, not by its kind.
    pub is_proper: bool,
    /// All of its title was said, and that is more than the name of a kind.
    pub is_titled: bool,
    /// It was on the screen, in the cart or spoken of.
    pub is_in_view: bool,
}

/// A phrase's words, by how directly they name anything.
struct Wording {
    named: Option<Selection>,
    describing: Vec<Concept>,
    excluded: Vec<Concept>,
    unknown: usize,
    is_fuzzy: bool,
    /// What follows a preposition may be about the shopper: "for my brother".
    optional: Vec<Concept>,
}

impl<'a> Reader<'a> {
    pub(super) fn refer(&self, mention: &Mention, clause: &Clause, scope: Scope) -> Referent {
        let wording = self.wording(mention, clause);
        let is_remembered =
            clause.any(&[Cue::Remembered, Cue::Bought]) && !matches!(mention.pointer, Some(Pointer::Place(_)));
        let mut referent = Referent {
            unexplained: wording.unknown + wording.named.as_ref().map_or(0, |named| named.unmet.len()),
            is_explicit: mention.pointer.is_some() || wording.named.is_some() || is_remembered,
            item: Item { is_guess: wording.is_fuzzy, is_remembered, ..Item::default() },
            ..Referent::default()
        };
        let mut pool = match &mention.pointer {
            Some(Pointer::Code(coded)) => {
                (referent.item.sku, referent.is_proper) = (coded.sku.clone(), true);
                self.products(&coded.products)
            }
            _ if is_remembered => self.remembered(&wording, clause),
            Some(_) => self.list(mention, &wording, scope, &mut referent),
            None => self.nearest(&wording, mention, scope, &mut referent),
        };
        let bound = self.bind(mention, &pool);
        if let Some(pointer) = &mention.pointer {
            pool = self.pick(pointer, pool, &bound.options);
        }
        for concept in wording.describing.iter().chain(&self.matcher.concepts(&bound.with)) {
            referent.unexplained += usize::from(!narrow(&mut pool, |product| self.matches(concept, product)));
        }
        wording.optional.iter().for_each(|concept| _ = narrow(&mut pool, |product| self.matches(concept, product)));
        wording.excluded.iter().for_each(|concept| _ = narrow(&mut pool, |product| !self.matches(concept, product)));
        narrow(&mut pool, |product| self.has_variant(product, &bound.options, Scope::View));
        narrow(&mut pool, |product| self.has_variant(product, &bound.options, scope));
        self.narrow_by_price(&mut pool, mention, &bound.options, &mut referent);
        self.narrow_by_title(&mut pool, mention, &mut referent);
        if wording.named.is_some() && mention.pointer.is_none() && !is_remembered && scope == Scope::View {
            referent.item.missing_name = self.missing_name(mention, &pool, clause);
            referent.item.is_guess |= referent.item.missing_name.is_some();
        }
        pool.truncate(if is_remembered { 1 } else { MAX_CANDIDATES });
        referent.item.candidates = pool.iter().map(|product| product.id().clone()).collect();
        referent.item.options = bound.options;
        referent.quantity = mention.quantity.or(bound.count);
        referent
    }

    fn wording(&self, mention: &Mention, clause: &Clause) -> Wording {
        let concepts = |role| self.matcher.concepts(&self.words(mention, role));
        let names = |concept: &Concept| {
            let term = mention.terms.iter().find(|term| concept.words == [term.text.as_str()]);
            (concept.hits.top_level() >= Some(Level::TitlePart)
                || (self.matcher.vocabulary().has_long_titles() && !concept.hits.subjects().is_empty()))
                && term.is_none_or(|term| self.may_name(term, concept))
        };
        let (mut heads, mut optional) = (concepts(Role::Head), concepts(Role::With));
        // "The price of the lamp", "the second of the lamps".
        if !heads.iter().any(names) && (mention.pointer.is_some() || !clause.has_pronoun) {
            heads.extend(
                optional.extract_if(.., |concept| concept.hits.top_level() >= Some(Level::Name) && names(concept)),
            );
        }
        if mention.article == Article::Definite && !mention.has_head() && !clause.is_inverted {
            heads.extend(optional.extract_if(.., |concept| !concept.hits.is_empty() && !concept.is_loose));
        }
        let terms = mention.terms.iter().filter(|term| term.role == Role::With && !term.is_purpose);
        let is_odd = |concept: &&Concept| {
            concept.hits.is_empty() && terms.clone().any(|term| concept.words.contains(&term.text))
        };
        let odd = optional.iter().filter(is_odd).count();
        let is_fuzzy = heads.iter().any(|concept| concept.is_loose || concept.edits > 1);
        let (naming, mut describing): (Vec<_>, Vec<_>) = heads.into_iter().partition(names);
        let is_unknown = |concept: &mut Concept| concept.hits.is_empty() || concept.is_loose;
        let unknown = describing.extract_if(.., is_unknown).count() + if clause.is_question { 0 } else { odd };
        if clause.is_inverted
            && !clause.has(Cue::Polite)
            && (!naming.is_empty() || self.focus.is_some() || mention.pointer.is_some())
        {
            // In "is the lamp waterproof?", the last word is the question and not part of the name.
            (describing, optional) = Default::default();
        }
        let named = (!naming.is_empty()).then(|| Selection::of(naming));
        Wording { named, describing, excluded: concepts(Role::Without), unknown, is_fuzzy, optional }
    }

    pub(super) fn matches(&self, concept: &Concept, product: &Product) -> bool {
        self.matcher.snapshot.document(product.id()).is_some_and(|document| concept.hits.get(document).is_some())
    }

    fn is_named(&self, wording: &Wording, product: &Product) -> bool {
        let document = || self.matcher.snapshot.document(product.id());
        wording.named.as_ref().is_none_or(|named| document().is_some_and(|document| named.hits.get(document).is_some()))
    }

    pub(super) fn best_of(&self, selection: &Selection) -> Vec<&'a Product> {
        let best = selection.hits.best(MAX_POOL).into_iter();
        self.products(best.map(|hit| self.matcher.snapshot.entry(hit.document).product.id()))
    }

    /// The groups of products that the shopper may have in mind, the likeliest first.
    fn circles(&self, scope: Scope, is_named: bool) -> Vec<Vec<&'a Product>> {
        let (agenda, cart) = (self.context.agenda, self.cart_products());
        let focus = self.products(&self.focus);
        if scope == Scope::Cart {
            let last = self.last_line().map(|(product, _)| product).into_iter().collect();
            let focus = focus.into_iter().filter(|product| self.is_in_cart(product.id())).collect();
            // "The lamp" with two lamps in the cart is a question, whichever came last.
            return if is_named {
                vec![self.asked_products(), cart]
            } else {
                vec![self.asked_products(), focus, last, cart]
            };
        }
        let offered = match agenda.question() {
            Some(Question::AddOn { product }) if is_named || self.has_agreed => self.products([product]),
            _ => Vec::new(),
        };
        let mut circles =
            vec![self.asked_products(), offered, focus, self.products(agenda.compared()), self.products(&self.screen)];
        if is_named {
            circles.push(self.context.page.map(|page| page.product).into_iter().collect());
            circles.extend(self.earlier_lists());
            circles.push(cart);
        }
        circles
    }

    fn earlier_lists(&self) -> impl Iterator<Item = Vec<&'a Product>> {
        let open = self.context.agenda.active().into_iter().chain(self.context.agenda.open());
        open.map(|intention| self.products(intention.plan.shown.iter().map(|showing| &showing.product)))
    }

    fn nearest(&self, wording: &Wording, mention: &Mention, scope: Scope, referent: &mut Referent) -> Vec<&'a Product> {
        let is_described = !wording.describing.is_empty() && mention.article == Article::Definite;
        let mut circles = self.circles(scope, wording.named.is_some() || is_described);
        circles.iter_mut().for_each(|circle| circle.retain(|product| self.is_named(wording, product)));
        circles.retain(|circle| !circle.is_empty());
        let in_view = circles.len();
        if let Some(named) = wording.named.as_ref().filter(|_| scope == Scope::View) {
            circles.push(self.best_of(named));
        }
        // "The Lamp 900" is not the Lamp 400 that was just spoken of.
        let fits = |circle: &Vec<&Product>| {
            let figures = self.matcher.concepts(&self.bind(mention, circle).with);
            circle
                .iter()
                .any(|product| wording.describing.iter().chain(&figures).all(|concept| self.matches(concept, product)))
        };
        // "I meant 44" is about the line that comes in sizes, whichever was added last.
        let is_option = |term: &&MentionWord| {
            !term.values.is_empty()
                || term.text.parse().map_or(term.sort == Sort::Measure, |number: i64| number >= MIN_UNLISTED_SIZE)
        };
        let has_options = |circle: &Vec<&Product>| {
            scope == Scope::Cart
                && fits(circle)
                && mention.terms.iter().filter(is_option).all(|term| axis_of(term, circle).is_some())
        };
        let position = circles.iter().position(has_options).or_else(|| circles.iter().position(fits)).unwrap_or(0);
        referent.is_in_view = position < in_view;
        referent.is_explicit |= is_described && circles.iter().any(fits);
        circles.into_iter().nth(position).unwrap_or_default()
    }

    /// The list that a position or superlative counts in.
    fn list(&self, mention: &Mention, wording: &Wording, scope: Scope, referent: &mut Referent) -> Vec<&'a Product> {
        let agenda = self.context.agenda;
        let is_position = matches!(
            mention.pointer,
            Some(Pointer::Place(_) | Pointer::Last | Pointer::Penultimate | Pointer::Middle | Pointer::Several { .. })
        );
        let is_choosing = matches!(agenda.question(), Some(Question::Which { .. }));
        let saw_cart = self.context.beliefs.turns().last().is_some_and(|turn| turn.acts.contains(&Act::ShowCart));
        let mut lists = vec![self.products(&self.screen)];
        if is_choosing || !is_position {
            lists.insert(0, self.products(agenda.compared()));
        }
        if scope == Scope::Cart && !is_choosing {
            lists.insert(if saw_cart || !is_position { 0 } else { lists.len() }, self.cart_products());
        }
        if wording.named.is_some() {
            lists.extend(self.earlier_lists());
        }
        lists.iter_mut().for_each(|list| list.retain(|product| self.is_named(wording, product)));
        let list = lists.into_iter().find(|list| !list.is_empty());
        referent.is_in_view = list.is_some();
        let unlisted = wording.named.as_ref().filter(|_| scope == Scope::View);
        // Of products that were never listed, none is the second, and the cheapest is worth a question.
        referent.item.is_guess |= list.is_none();
        list.or_else(|| unlisted.map(|named| self.best_of(named))).unwrap_or_default()
    }

    fn pick(&self, pointer: &Pointer, mut list: Vec<&'a Product>, options: &Options) -> Vec<&'a Product> {
        let place = match pointer {
            Pointer::Place(place) => place.checked_sub(1),
            Pointer::Last => list.len().checked_sub(1),
            Pointer::Penultimate => list.len().checked_sub(2),
            Pointer::Middle => (list.len() % 2 == 1).then_some(list.len() / 2),
            Pointer::Several { count, is_from_end } => {
                let start = if *is_from_end { list.len().saturating_sub(*count) } else { 0 };
                return list.into_iter().skip(start).take(*count).collect();
            }
            Pointer::Extreme(order) => return self.extreme(list, order, options),
            Pointer::Other => {
                list.retain(|product| Some(product.id()) != self.focus.as_ref());
                None
            }
            Pointer::Both | Pointer::All | Pointer::Code(..) => None,
        };
        match place.map(|place| list.get(place)) {
            Some(Some(product)) => vec![*product],
            Some(None) if list.len() == 1 => Vec::new(),
            _ => list,
        }
    }

    /// Those that tie for the extreme, or all where no text gives the figure.
    fn extreme(&self, mut list: Vec<&'a Product>, order: &Order, options: &Options) -> Vec<&'a Product> {
        let key = |product: &Product| match &order.unit {
            Some(unit) => figure_of(product, unit, self.matcher.vocabulary().languages()),
            None => self.quoted_price(product, options),
        };
        let keys = list.iter().filter_map(|product| key(product));
        if let Some(best) = if order.highest { keys.max() } else { keys.min() } {
            list.retain(|product| key(product) == Some(best));
        }
        list
    }

    /// The price that the shopper saw or, for another variant or product, the lowest.
    fn quoted_price(&self, product: &Product, options: &Options) -> Option<Decimal> {
        let mut shown = self.context.agenda.open().flat_map(|intention| &intention.plan.shown);
        let sku = shown
            .find(|showing| showing.product == *product.id() && options.is_empty())
            .and_then(|showing| showing.sku.as_ref());
        let meant = product
            .variants()
            .iter()
            .filter(|variant| sku.is_none_or(|sku| sku == variant.sku()) && has_options(variant.options(), options));
        meant.filter_map(|variant| self.scene.catalogue.price(variant)).map(|price| price.amount).min()
    }

    /// What the customer viewed or bought, the likeliest first.
    fn remembered(&self, wording: &Wording, clause: &Clause) -> Vec<&'a Product> {
        let (customer, beliefs) = (self.context.customer, self.scene.catalogue.beliefs);
        let views = customer.map(|customer| customer.views()).into_iter().chain([self.context.beliefs.views()]);
        let viewed = views
            .flat_map(|views| views.latest_first())
            .filter_map(|seen| Some((beliefs.product(seen.value().as_str())?, seen.observed_at(), false)));
        let bought = customer.into_iter().flat_map(|customer| customer.bought());
        let bought =
            bought.filter_map(|line| Some((beliefs.product_of(line.value().as_str())?, line.observed_at(), true)));
        let visit = customer.and_then(|customer| customer.last_visit()).into_iter().flat_map(|visit| {
            visit
                .value()
                .discussed
                .iter()
                .rev()
                .filter_map(|id| Some((beliefs.product(id.as_str())?, visit.observed_at(), false)))
        });
        let mut known: Vec<_> =
            viewed.chain(bought).chain(visit).filter(|(product, ..)| self.is_named(wording, product)).collect();
        let hours_ago = clause.meanings.iter().find_map(|meaning| meaning.days_ago).unwrap_or(0) * 24;
        known.sort_by_key(|(_, time, is_bought)| {
            (*is_bought != clause.has(Cue::Bought), ((self.scene.catalogue.now - *time).num_hours() - hours_ago).abs())
        });
        known.into_iter().map(|(product, ..)| &**product).collect()
    }

    pub(super) fn has_variant(&self, product: &Product, options: &Options, scope: Scope) -> bool {
        let mut fitting = product.variants().iter().filter(|variant| has_options(variant.options(), options));
        fitting.any(|variant| scope == Scope::View || self.context.beliefs.cart().quantity(variant.sku()) > 0)
    }

    /// "The one for 219".
    fn narrow_by_price(&self, pool: &mut Vec<&Product>, mention: &Mention, options: &Options, referent: &mut Referent) {
        let Some(amount) = mention.budget.max.or(mention.budget.min) else { return };
        let price = |product: &Product| self.quoted_price(product, options);
        let is_quoted =
            narrow(pool, |product| price(product).is_some_and(|price| (price - amount).abs() < Decimal::ONE));
        referent.is_explicit |= is_quoted && mention.article == Article::Definite;
        let is_met =
            is_quoted || narrow(pool, |product| price(product).is_some_and(|price| mention.budget.allows(price)));
        referent.unexplained += usize::from(!is_met);
    }

    pub(super) fn products<'p>(&self, ids: impl IntoIterator<Item = &'p ProductId>) -> Vec<&'a Product> {
        ids.into_iter()
            .filter_map(|id| self.scene.catalogue.beliefs.product(id.as_str()))
            .map(|product| &**product)
            .collect()
    }
}

/// Keeps those that pass, if any does.
pub(super) fn narrow(pool: &mut Vec<&Product>, test: impl Fn(&Product) -> bool) -> bool {
    let passing: Vec<_> = pool.iter().copied().filter(|product| test(product)).collect();
    let any = !passing.is_empty();
    if any {
        *pool = passing;
    }
    any
}
