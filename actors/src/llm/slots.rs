//! Turns a model's proposals into acts, if the message and the catalogue back every slot.

use std::collections::BTreeSet;

use faden_bdi::act::{Act, Item, Manner, Topic};
use faden_bdi::id::Category;
use faden_bdi::need::{Budget, Need, Options, fits};
use faden_bdi::offer::Offer;
use faden_text::language::token::words;
use faden_text::search::concept::Matcher;
use faden_text::search::overview::{bargain, help};
use faden_text::search::select::Selection;
use faden_text::search::{Scene, Snapshot};
use faden_text::understand::Context;
use itertools::Itertools;
use rust_decimal::Decimal;
use serde_json::Number;

use super::proposal::{Proposal, Subject, Wish};

const MAX_SLOT_VALUES: usize = 6;
const MAX_KIND_WORDS: usize = 6;
/// This many products of a kind show which options it has.
const SAMPLED_PRODUCTS: usize = 200;

type Checked<T> = Result<T, &'static str>;

pub(super) struct Evidence<'a> {
    /// The message's, folded.
    words: Vec<String>,
    offers: &'a [Offer],
    scene: &'a Scene<'a>,
    context: &'a Context<'a>,
    snapshot: std::sync::Arc<dyn Snapshot>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(message: &str, offers: &'a [Offer], scene: &'a Scene<'a>, context: &'a Context<'a>) -> Self {
        Self { words: words(message), offers, scene, context, snapshot: scene.index.snapshot() }
    }

    pub(super) fn act(&self, proposal: Proposal) -> Checked<Act> {
        Ok(match proposal {
            Proposal::Seek(wish) => Act::Seek { manner: wish.manner, need: self.need(wish)? },
            Proposal::NotSold { said } if !self.says(&said) => {
                return Err("the message does not ask for that kind of product");
            }
            Proposal::NotSold { said } => {
                let words = said.split_whitespace().take(MAX_KIND_WORDS).map(str::to_owned).collect();
                Act::Seek { need: Need { words, ..Need::default() }, manner: Manner::Plain }
            }
            Proposal::Resume { kind } => Act::Resume { need: self.kind(&kind)? },
            Proposal::Drop { kind } => Act::Drop { need: self.kind(&kind)? },
            Proposal::Add { product, options, quantity } => Act::Add {
                item: self.item(self.offer(product)?, &options)?,
                quantity: quantity.filter(|count| *count != 1).map(|count| self.quantity(count)).transpose()?,
            },
            Proposal::SetQuantity { product, quantity } => {
                Act::SetQuantity { item: self.item(self.in_cart(product)?, &[])?, quantity: self.quantity(quantity)? }
            }
            Proposal::Remove { product } => Act::Remove { item: self.item(self.in_cart(product)?, &[])? },
            Proposal::ChangeQuantity { product, by } => {
                let count = if by.unsigned_abs() == 1 { 1 } else { self.quantity(by.unsigned_abs())? };
                Act::ChangeQuantity {
                    item: self.item(self.in_cart(product)?, &[])?,
                    by: count * i64::from(by.signum()),
                }
            }
            Proposal::Swap { options, to_product: None, .. } if options.is_empty() => {
                return Err("a swap names no variant");
            }
            Proposal::Swap { product, options, to_product } => Act::Swap {
                item: self.item(self.in_cart(product)?, &[])?,
                to: self.item(self.offer(to_product.unwrap_or(product))?, &options)?,
            },
            Proposal::Choose { product, options } => Act::Point { item: self.item(self.offer(product)?, &options)? },
            Proposal::Dislike { product } => Act::Dislike { item: self.item(self.offer(product)?, &[])? },
            Proposal::Ask { product, options, topic } => Act::Ask {
                item: self.item(self.offer(product)?, &options)?,
                topic: match topic {
                    Subject::Price => Topic::Price,
                    Subject::Stock => Topic::Stock,
                    Subject::Details => Topic::Details,
                    Subject::Other => Topic::Unstated,
                },
            },
            Proposal::Compare { products } => {
                let products = products.into_iter().unique().map(|number| Ok(self.offer(number)?.id.clone()));
                let products: Vec<_> = products.collect::<Checked<_>>()?;
                Act::Compare { products }
            }
            Proposal::Service { topic } | Proposal::AfterSales { topic } => {
                Act::Service { entry: Some(topic).filter(|topic| self.context.faq.covers(topic)) }
            }
            Proposal::Cheaper => Act::Cheaper { than: None },
            Proposal::Dearer => Act::Dearer,
            Proposal::More => Act::More,
            Proposal::ShowCart => Act::ShowCart,
            Proposal::Checkout => Act::Checkout,
            Proposal::Discounts => bargain(&[], self.scene, self.context.agenda),
            Proposal::Undo => Act::Undo,
            Proposal::ClearCart => Act::ClearCart,
            Proposal::GiveUp => Act::GiveUp,
            Proposal::Yes => Act::Yes,
            Proposal::No => Act::No,
            Proposal::Remark => Act::Remark,
            Proposal::Help => help(self.scene),
            Proposal::Human => Act::Human,
            Proposal::Greet => Act::Greet,
            Proposal::Thank => Act::Thank,
            Proposal::Unclear => Act::Unclear,
        })
    }

    fn matcher(&self) -> Matcher<'_> {
        Matcher { snapshot: &*self.snapshot, language: self.scene.language }
    }

    fn offer(&self, number: usize) -> Checked<&'a Offer> {
        number.checked_sub(1).and_then(|index| self.offers.get(index)).ok_or("a product is not among those given")
    }

    fn in_cart(&self, number: usize) -> Checked<&'a Offer> {
        let (offer, cart) = (self.offer(number)?, self.context.beliefs.cart());
        let is_in_cart = offer.variants.iter().any(|variant| cart.quantity(&variant.sku) > 0);
        is_in_cart.then_some(offer).ok_or("a product is not in the cart")
    }

    fn item(&self, offer: &Offer, values: &[String]) -> Checked<Item> {
        let offered: Vec<_> = offer.variants.iter().map(|variant| &*variant.options).collect();
        Ok(Item { options: self.options(values, &offered)?, ..Item::of(offer.id.clone()) })
    }

    fn need(&self, wish: Wish) -> Checked<Need> {
        let mut need = Need {
            with: self.qualities(&wish.with)?,
            without: self.qualities(&wish.without)?,
            budget: self.budget(&wish)?,
            ..Need::default()
        };
        if !wish.kind.trim().is_empty() {
            if !self.says(&wish.said) {
                return Err("the message does not ask for that kind of product");
            }
            Need { words: need.words, kinds: need.kinds, .. } = self.kind(&wish.kind)?;
        }
        let active = self.context.agenda.active().map(|purchase| &purchase.plan.need.kinds);
        let kinds = active.filter(|_| need.kinds.is_empty()).unwrap_or(&need.kinds);
        let members =
            kinds.iter().flat_map(|kind| self.scene.catalogue.beliefs.in_category(kind)).take(SAMPLED_PRODUCTS);
        let at_hand = self.offers.iter().flat_map(|offer| &offer.variants).map(|variant| &*variant.options);
        let offered = members.flat_map(|product| product.variants()).map(|variant| &**variant.options());
        // Products without a category are members of no kind.
        let offered = offered
            .chain(at_hand.filter(|_| self.scene.catalogue.beliefs.categories().all(|it| !kinds.contains(it))))
            .collect_vec();
        need.options = self.options(&wish.options, &offered)?;
        if need == Need::default() { Err("a search has no terms") } else { Ok(need) }
    }

    /// A category by its name or, failing that, words that select products. No name is no kind.
    fn kind(&self, name: &str) -> Checked<Need> {
        let is_named = |kind: &&Category| kind.levels().next_back() == Some(name.trim());
        let kinds: BTreeSet<_> = self.scene.catalogue.beliefs.categories().filter(is_named).cloned().collect();
        let (matcher, mut words) = (self.matcher(), words(name).into_iter().take(MAX_KIND_WORDS).collect_vec());
        if !kinds.is_empty() || words.is_empty() {
            return Ok(Need { kinds, ..Need::default() });
        }
        let mut concepts = matcher.concepts(&words);
        if matcher.vocabulary().language().is_head_first {
            concepts.reverse();
            words = concepts.iter().flat_map(|concept| concept.words.clone()).collect();
        }
        let selection = Selection::of_noun(concepts, &matcher);
        let need = selection.is_met().then(|| selection.need(words, &matcher, self.context.agenda));
        need.ok_or("the catalogue has no such kind of product")
    }

    fn qualities(&self, proposed: &[String]) -> Checked<Vec<String>> {
        if !proposed.iter().all(|quality| self.says(quality)) {
            return Err("a quality is not in the message");
        }
        let words = proposed.iter().flat_map(|quality| words(quality));
        let words =
            words.filter(|word| !self.scene.language.stop_words.contains(word)).take(MAX_SLOT_VALUES).collect_vec();
        let concepts = self.matcher().concepts(&words);
        let is_known = concepts.iter().all(|concept| !concept.hits.is_empty() || !concept.denied.is_empty());
        is_known.then_some(words).ok_or("a quality is not in the catalogue")
    }

    fn options(&self, values: &[String], offered: &[&Options]) -> Checked<Options> {
        let option = |value: &String| {
            if !self.says(value) && !self.words.iter().any(|word| fits(value, word)) {
                return Err("an option is not in the message");
            }
            let found = offered.iter().copied().flatten().find(|(_, has)| fits(has, value));
            found.map(|(axis, _)| (axis.clone(), value.clone())).ok_or("an option is not in the catalogue")
        };
        values.iter().take(MAX_SLOT_VALUES).map(option).collect()
    }

    fn budget(&self, wish: &Wish) -> Checked<Budget> {
        let stated = |figure: &Option<Number>| {
            let checked = figure.as_ref().map(|figure| figure.to_string().parse().ok().filter(|it| self.states(*it)));
            checked.map(|amount| amount.ok_or("a price is not in the message")).transpose()
        };
        let (min, max) = (stated(&wish.price_min)?, stated(&wish.price_max)?);
        let Some(around) = stated(&wish.price_around)? else {
            let is_empty = min.zip(max).is_some_and(|(min, max)| min > max);
            return if is_empty { Err("a price range is empty") } else { Ok(Budget { min, max }) };
        };
        let spread = (around / Decimal::ONE_HUNDRED).saturating_mul(self.scene.policy.chat.around_percent);
        Ok(Budget { min: Some(around.saturating_sub(spread)), max: Some(around.saturating_add(spread)) })
    }

    fn quantity(&self, count: u32) -> Checked<i64> {
        self.states(count.into()).then_some(count.into()).ok_or("a quantity is not in the message")
    }

    /// Whether the message holds this figure, in digits or spelt out.
    fn states(&self, figure: Decimal) -> bool {
        self.words.iter().flat_map(|word| word.split('-')).any(|word| {
            let mut spelt =
                self.snapshot.vocabulary().languages().all().iter().filter_map(|it| it.lexicon.word(word)?.number);
            word.parse() == Ok(figure) || spelt.any(|number| Decimal::from(number) == figure)
        })
    }

    /// Whether the message holds each word of `text`: in some form, as a synonym or in translation.
    fn says(&self, text: &str) -> bool {
        let (language, matcher, wanted) = (self.scene.language, self.matcher(), words(text));
        let is_said = |wanted: &String| {
            self.words.iter().any(|word| language.stem(word) == language.stem(wanted))
                || self.words.iter().any(|word| matcher.spellings(word).contains(wanted))
        };
        !wanted.is_empty() && wanted.iter().all(is_said)
    }
}
