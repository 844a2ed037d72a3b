//! From a shopper's message to dialogue acts, without a language model.
//!
//! The text is tagged from the language's word lists and the catalogue's vocabulary, cut into clauses, and each
//! clause is read against what is on the screen, in the cart and under question.

mod ask;
mod bind;
mod budget;
mod cart;
mod clause;
mod combine;
mod decide;
mod mention;
mod refer;
mod tag;
mod terms;
mod wish;

use faden_bdi::act::Act;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::product::Product;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::need::SIZE;
use faden_bdi::reconsider::session::{Agenda, Question};

use self::clause::Clause;
use self::mention::{Article, Mention, Pointer};
pub(crate) use self::tag::code_in;
pub(crate) use self::terms::search_terms;
use super::find::Scene;
use super::find::concept::Matcher;
use crate::language::Faq;
use crate::language::cue::Cue;

const MAX_USUAL_SIZES: usize = 3;

/// The conversation before this message.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub beliefs: &'a SessionBeliefs,
    pub agenda: &'a Agenda,
    pub customer: Option<&'a CustomerBeliefs>,
    pub faq: &'a Faq,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Understanding {
    /// Never empty.
    pub acts: Vec<Act>,
    /// False where words were left unexplained, or a reading is a guess.
    pub is_sure: bool,
}

/// Reads one message. Each clause can change what the next one refers to.
struct Reader<'a> {
    scene: &'a Scene<'a>,
    context: &'a Context<'a>,
    matcher: Matcher<'a>,
    screen: Vec<ProductId>,
    focus: Option<ProductId>,
    /// The products that an earlier clause's wish was about.
    pool: Vec<&'a Product>,
    has_agreed: bool,
    has_objected: bool,
    is_sure: bool,
}

pub fn understand(text: &str, scene: &Scene, context: &Context) -> Understanding {
    let snapshot = scene.index.snapshot();
    let matcher = Matcher { snapshot: &*snapshot, language: scene.language };
    let (mut tags, is_whole) = tag::tag(text, matcher, scene.stock.beliefs);
    budget::mark_budgets(&mut tags, scene.policy.chat.around_percent, snapshot.vocabulary());
    let mut reader = Reader {
        scene,
        context,
        matcher,
        screen: context.agenda.screen().to_vec(),
        focus: context.agenda.focus().and_then(|item| item.only()).cloned(),
        pool: Vec::new(),
        has_agreed: false,
        has_objected: false,
        is_sure: is_whole,
    };
    let read = clause::clauses(&tags).into_iter().flat_map(|clause| reader.read(clause));
    let mut acts = combine::combine(read.collect());
    // The part of a long message that was not read may take an order back.
    acts.retain(|act| is_whole || !act.changes_cart());
    if acts.is_empty() {
        acts.push(Act::Unclear);
    }
    let is_sure =
        reader.is_sure && !acts.iter().any(|act| *act == Act::Unclear || act.item().is_some_and(|item| item.is_guess));
    if acts.iter().any(|act| matches!(act, Act::Seek { .. } | Act::Add { .. } | Act::Point { .. } | Act::Yes)) {
        acts.extend(reader.usual_sizes());
    }
    Understanding { acts, is_sure }
}

impl<'a> Reader<'a> {
    fn read(&mut self, mut clause: Clause) -> Vec<Act> {
        clause.mentions.iter_mut().for_each(|mention| self.read_position(mention));
        self.has_agreed |= clause.has(Cue::Yes) && !clause.has_reservation;
        self.has_objected |= clause.has(Cue::No)
            && !clause.has(Cue::Thank)
            && !matches!(self.context.agenda.question(), Some(Question::Confirm { .. }));
        let acts = self.decide(&clause);
        for act in &acts {
            match act {
                Act::Unclear => self.is_sure = false,
                Act::Dislike { .. } => self.focus = None,
                // No position counts in a list that the shopper has yet to see.
                Act::Seek { need, .. } if !need.kinds.is_empty() => (self.screen, self.focus) = (Vec::new(), None),
                act => self.focus = act.item().and_then(|item| item.only()).cloned().or(self.focus.take()),
            }
        }
        acts
    }

    /// "The 2" is a position, unless we asked for a size.
    fn read_position(&self, mention: &mut Mention) {
        let is_asked_size = matches!(self.context.agenda.question(), Some(Question::Variant { .. }));
        let place =
            ask::place(mention).filter(|place| mention.article == Article::Definite && *place <= self.screen.len());
        if let Some(place) = place.filter(|_| !is_asked_size) {
            (mention.pointer, mention.terms) = (Some(Pointer::Place(place)), Vec::new());
        }
    }

    fn usual_sizes(&self) -> Vec<Act> {
        let Some(customer) = self.context.customer else { return Vec::new() };
        let bought = customer.bought().iter().filter_map(|line| {
            let sku = line.value().as_str();
            self.scene.stock.beliefs.product_of(sku)?.variant(sku)?.options().get(SIZE)
        });
        let stated = customer.last_visit().into_iter().flat_map(|visit| &visit.value().sizes);
        let mut sizes: Vec<_> = bought.chain(stated).collect();
        sizes.dedup();
        sizes.into_iter().take(MAX_USUAL_SIZES).map(|size| Act::Recall { size: size.clone() }).collect()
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
        for product in lines.filter_map(|line| self.scene.stock.beliefs.product_of(line.sku.as_str())) {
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
        Some((self.scene.stock.beliefs.product_of(sku.as_str())?, sku))
    }
}
