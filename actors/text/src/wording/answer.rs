//! Answers about one product: its price, its stock and what its text says.

use faden_bdi::act::Topic;
use faden_bdi::command::Showing;
use faden_bdi::id::ProductId;
use faden_bdi::need::{Options, fits};
use faden_bdi::offer::{Offer, OfferedVariant};
use itertools::Itertools;

use super::{Writer, passage};
use crate::action::Action;
use crate::sizes;

const MAX_PRICES: usize = 6;
const MAX_VARIANTS: usize = 10;

impl Writer<'_> {
    pub(super) fn answer(&mut self, item: &Showing, topic: &Topic, is_remembered: bool) {
        let Some(offer) = self.offer(&item.product) else { return };
        let (language, title, price) = (self.setting.language, self.title(&offer.id), self.price(item));
        if is_remembered {
            self.tell("remembered", &[("product", &title)]);
        }
        let about = [("product", title.as_str()), ("price", &price)];
        let with = |facts| [about[0], about[1], ("facts", facts)];
        match topic {
            Topic::Price => self.answer_price(offer, item),
            Topic::Stock => self.answer_stock(offer, item),
            Topic::Details => self.tell("answer-details", &with(&self.outline(offer, item))),
            Topic::Fact(words) => self.tell("answer-details", &with(&passage::about(words, offer, language))),
            Topic::Quoted(chosen) => self.tell("answer-details", &with(&passage::bounded(chosen.iter().cloned()))),
            Topic::Unstated => {
                self.tell("answer-unstated", &about);
                let facts = passage::outline(offer, language);
                if !facts.is_empty() {
                    self.tell("answer-description", &[("facts", &facts)]);
                }
                self.refer_to_staff();
            }
        }
    }

    /// What its texts say first, how it is rated, and what can be had of it.
    pub(super) fn outline(&self, offer: &Offer, item: &Showing) -> String {
        let rating = self.rating(offer).map(|rating| self.fill("answer-rating", &[("facts", &rating)]));
        let parts = [
            passage::outline(offer, self.setting.language),
            rating.unwrap_or_default(),
            self.availability(offer, item),
        ];
        parts.iter().filter(|part| !part.is_empty()).join(" ")
    }

    fn answer_price(&mut self, offer: &Offer, item: &Showing) {
        let Some(price) = item.price else {
            return self.tell("answer-no-price", &[("product", &self.title(&offer.id))]);
        };
        let fitting = offer.fitting(&item.options).filter(|variant| variant.price.is_some()).collect_vec();
        let is_uniform = offer.variants.iter().all(|variant| variant.price == Some(price));
        let product =
            if is_uniform || fitting.is_empty() { self.title(&offer.id) } else { self.name(&offer.id, &item.options) };
        match self.price_steps(&fitting) {
            Some(prices) => self.tell("answer-prices", &[("product", &product), ("prices", &self.noted(prices, None))]),
            None => self.tell("answer-price", &[("product", &product), ("price", &self.price(item))]),
        }
        let priced = fitting.iter().find(|variant| Some(&variant.sku) == item.sku.as_ref());
        for tier in priced.into_iter().flat_map(|variant| &variant.tiers).filter(|tier| tier.from > 1) {
            self.tell("answer-tier", &[("quantity", &tier.from.to_string()), ("price", &self.money(tier.price))]);
        }
        if !item.is_buyable {
            self.answer_stock(offer, item);
        }
    }

    /// Each price with its option, where one axis decides between a few prices.
    fn price_steps(&self, variants: &[&OfferedVariant]) -> Option<String> {
        if variants.iter().map(|variant| variant.price).all_equal() {
            return None;
        }
        variants.first()?.options.keys().find_map(|axis| {
            let steps = variants.iter().filter_map(|variant| Some((variant.options.get(axis)?, variant.price?)));
            let steps = steps.unique_by(|(value, price)| (*value, price.amount)).collect_vec();
            let written = steps.iter().map(|(value, price)| format!("{} ({value})", self.money(*price)));
            let decides = steps.len() <= MAX_PRICES && steps.iter().map(|(value, _)| value).all_unique();
            decides.then(|| self.enumerate("or", &written.collect_vec()))
        })
    }

    fn answer_stock(&mut self, offer: &Offer, item: &Showing) {
        let (product, price) = (self.name(&offer.id, &item.options), self.price_for(item));
        let buyable = offer.buyable(&item.options).collect_vec();
        match buyable.as_slice() {
            [] if offer.fitting(&item.options).next().is_none() => self.no_such_variant(&offer.id, &item.options),
            [] if item.price.is_none() => self.tell("not-for-sale", &[("product", &product)]),
            [] => self.tell("sold-out", &[("product", &product)]),
            _ if offer.comes_at.is_some() => {
                self.tell("answer-price", &[("product", &product), ("price", &self.price(item))]);
                self.push(&self.availability(offer, item));
            }
            [OfferedVariant { units: Some(units), options, .. }] => {
                let product = self.name(&offer.id, options);
                self.tell("answer-units", &[("product", &product), ("price", &price), ("units", &units.to_string())]);
            }
            _ => {
                self.tell("answer-in-stock", &[("product", &product), ("price", &price)]);
                self.push(&self.availability(offer, item));
            }
        }
        if buyable.is_empty() {
            self.other_variants(&offer.id, &item.options);
        }
    }

    /// The values that can be had on each axis that is still open, or that nothing can.
    pub(super) fn availability(&self, offer: &Offer, item: &Showing) -> String {
        if !item.is_buyable && item.price.is_some() {
            return self.fill("sold-out", &[("product", &self.name(&offer.id, &item.options))]);
        }
        if let Some(release) = self.release_sentence(offer) {
            return release;
        }
        let axes = offer.variants.first().into_iter().flat_map(|variant| variant.options.keys());
        let open = axes.filter(|axis| !item.options.contains_key(*axis)).filter_map(|axis| {
            let mut values = Some(offer.values(axis, &item.options)).filter(|values| !values.is_empty())?;
            sizes::sort(&mut values);
            Some(self.fill("answer-values", &[("axis", &self.axis(axis)), ("values", &self.enumerate("and", &values))]))
        });
        open.collect_vec().join(" ")
    }

    pub(super) fn release_sentence(&self, offer: &Offer) -> Option<String> {
        Some(self.fill("answer-coming", &[("product", &self.title(&offer.id)), ("date", &self.date(offer.comes_at?))]))
    }

    pub(super) fn no_such_variant(&mut self, product: &ProductId, options: &Options) {
        self.tell("no-such-variant", &[("product", &self.title(product)), ("options", &self.options(options))]);
    }

    /// Tells of the variants that differ least from `options`, each by what differs.
    pub(super) fn other_variants(&mut self, product: &ProductId, options: &Options) -> Vec<(String, Action)> {
        let variants = self.offer(product).into_iter().flat_map(|offer| &offer.variants);
        let differences = variants.filter(|variant| variant.is_buyable()).map(|variant| {
            let mut own = Options::clone(&variant.options);
            own.retain(|axis, value| options.get(axis).is_some_and(|wanted| !fits(value, wanted)));
            own
        });
        let nearest = differences.filter(|own| !own.is_empty()).min_set_by_key(Options::len);
        let name = |own: &Options| own.values().join(" ");
        let mut names = nearest.iter().map(name).unique().take(MAX_VARIANTS).collect_vec();
        sizes::sort(&mut names);
        if !names.is_empty() {
            self.tell("other-variants", &[("variants", &self.enumerate("or", &names))]);
        }
        let choice = |label: String| {
            let options = nearest.iter().find(|own| name(own) == label)?.clone();
            Some((label, Action::Choose { product: product.clone(), options }))
        };
        names.into_iter().filter_map(choice).collect()
    }
}
