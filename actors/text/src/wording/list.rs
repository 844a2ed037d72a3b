//! Lists, comparisons, and why a search found less than was asked.

use faden_bdi::command::{ListKind, Showing};
use faden_bdi::money::{Currency, Money};
use faden_bdi::need::{Need, Record, Unmet, split_unit};
use itertools::Itertools;

use super::Writer;
use crate::action::Action;
use crate::search::concept::EITHER;

impl Writer<'_> {
    pub(super) fn list(&mut self, items: &[Showing], kind: ListKind, has_more: bool) {
        let id = match kind {
            ListKind::Matches => "list-matches",
            ListKind::Nearest => "list-nearest",
            ListKind::Alternatives => "list-alternatives",
            ListKind::Again => "list-again",
            ListKind::Reduced => "list-reduced",
            ListKind::Suited => "list-suited",
            ListKind::Record(Record::Sales) => "list-bestsellers",
            ListKind::Record(Record::Novelty) => "list-novelties",
        };
        self.tell(id, &[("count", &items.len().to_string())]);
        self.numbered(items);
        if has_more {
            self.tell("list-more", &[]);
            self.suggest("choice-more", Action::More);
            self.suggest("choice-cheaper", Action::Cheaper);
        }
        if items.len() > 1 {
            self.suggest("choice-recommend", Action::Recommend);
        }
    }

    pub(super) fn ask_which(&mut self, items: &[Showing]) {
        self.tell("ask-which", &[]);
        self.numbered(items);
        let titles: Vec<_> = items.iter().map(|item| self.title(&item.product)).collect();
        let place = |place: usize| self.fill("choice-place", &[("place", &place.to_string())]);
        let labels = if titles.iter().all_unique() { titles } else { (1..=items.len()).map(place).collect() };
        self.answers = labels.into_iter().zip(items.iter().map(|item| Action::choose(&item.product))).collect();
    }

    pub(super) fn numbered(&mut self, items: &[Showing]) {
        for (place, item) in (1..).zip(items) {
            let (place, product, price) = (u32::to_string(&place), self.title(&item.product), self.reduced_price(item));
            self.line("list-line", &[("place", &place), ("product", &product), ("price", &price)]);
        }
    }

    /// With the regular price, where it is on sale.
    fn reduced_price(&self, item: &Showing) -> String {
        match self.shown_variant(item).and_then(|variant| variant.regular_price) {
            Some(regular) => {
                self.fill("price-reduced", &[("price", &self.price(item)), ("regular", &self.money(regular))])
            }
            None => self.price(item),
        }
    }

    pub(super) fn reduced_elsewhere(&mut self, items: &[Showing]) {
        let named = items.iter().map(|item| format!("{} ({})", self.title(&item.product), self.reduced_price(item)));
        self.tell("reduced-elsewhere", &[("products", &self.enumerate("and", &named.collect_vec()))]);
    }

    pub(super) fn comparison(&mut self, items: &[Showing]) {
        self.tell("comparison", &[]);
        for (place, item) in (1_u32..).zip(items) {
            let Some(offer) = self.offer(&item.product) else { continue };
            let facts = self.outline(offer, item);
            let (product, price) = (self.title(&item.product), self.price(item));
            self.line(
                "comparison-line",
                &[("place", &place.to_string()), ("product", &product), ("price", &price), ("facts", &facts)],
            );
        }
        let priced = items.iter().filter_map(|item| Some((item.price?, item)));
        if let Some([(low, cheaper), (high, _)]) = priced.sorted_by_key(|(price, _)| price.amount).collect_array()
            && low.currency == high.currency
            && low.amount < high.amount
        {
            let (product, gap) = (self.title(&cheaper.product), Money::new(high.amount - low.amount, low.currency));
            self.tell("comparison-cheapest", &[("product", &product), ("difference", &self.money(gap))]);
        }
    }

    pub(super) fn unmet(&mut self, unmet: &Unmet, need: &Need) {
        match unmet {
            Unmet::Budget => {
                let written = |amount| self.money(Money::new(amount, self.currency()));
                let (min, max) = (need.budget.min.map(written), need.budget.max.map(written));
                let id = match (&min, &max) {
                    (Some(_), Some(_)) => "unmet-range",
                    (Some(_), None) => "unmet-min",
                    _ => "unmet-max",
                };
                self.tell(id, &[("min", &min.unwrap_or_default()), ("max", &max.unwrap_or_default())]);
            }
            Unmet::Option(axis) => match need.options.get(axis) {
                Some(value) => self.tell("unmet-option", &[("option", &self.option(axis, value))]),
                None => self.tell("unmet-other-option", &[("axis", &self.axis(axis))]),
            },
            Unmet::Word(word) => self.tell("unmet-word", &[("word", &self.quoted(word))]),
            Unmet::Exclusion(word) => self.tell("unmet-exclusion", &[("word", &self.quoted(word))]),
            Unmet::Availability => self.tell("unmet-availability", &[("label", &need.label())]),
            Unmet::Record(Record::Sales) => self.tell("unmet-sales", &[]),
            Unmet::Record(Record::Novelty) => self.tell("unmet-novelty", &[]),
            Unmet::Kind => self.tell("not-sold", &[("label", &need.label())]),
        }
    }

    /// A need's word as the shopper would write it. A figure's unit is kept under one name for all languages.
    fn quoted(&self, word: &str) -> String {
        let (figure, unit) = split_unit(word);
        match self.setting.language.lexicon.unit_name(unit).filter(|_| figure.ends_with(|c: char| c.is_ascii_digit())) {
            Some(name) => format!("{figure} {name}"),
            None => word.replace(EITHER, " / "),
        }
    }

    /// A budget is in the currency of the prices that the shopper sees.
    pub(super) fn currency(&self) -> Currency {
        let mut variants = self.setting.offers.iter().flat_map(|offer| &offer.variants);
        variants.find_map(|variant| variant.price).map_or(Currency::CHF, |price| price.currency)
    }
}
