//! What a shopper is after, and whether a variant fits it.

use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::id::Category;

/// The one option that belongs to the shopper and so outlives a purchase.
pub const SIZE: &str = "size";
pub const COLOR: &str = "color";
/// The label of a need that any kind of product can meet.
pub const ANYTHING: &str = "anything";

const MAX_WORDS: usize = 8;

/// Each unit with its base unit and how many of those it is.
const UNITS: [(&str, &str, u32); 9] = [
    ("g", "g", 1),
    ("kg", "g", 1000),
    ("ml", "ml", 1),
    ("cl", "ml", 10),
    ("dl", "ml", 100),
    ("l", "ml", 1000),
    ("mm", "mm", 1),
    ("cm", "mm", 10),
    ("m", "mm", 1000),
];

/// Option values by axis, such as `size` → `43`.
pub type Options = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub min: Option<Decimal>,
    pub max: Option<Decimal>,
}

impl Budget {
    pub fn is_open(&self) -> bool {
        self.min.is_none() && self.max.is_none()
    }

    /// How far a price lies outside the budget.
    pub fn miss(&self, price: Decimal) -> Decimal {
        let under = self.min.map_or(Decimal::ZERO, |min| min.saturating_sub(price));
        let over = self.max.map_or(Decimal::ZERO, |max| price.saturating_sub(max));
        under.max(over).max(Decimal::ZERO)
    }

    pub fn allows(&self, price: Decimal) -> bool {
        self.min.is_none_or(|min| price >= min) && self.max.is_none_or(|max| price <= max)
    }
}

/// What to put first: the lowest or highest price, figure in some unit, or record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    #[serde(default)]
    pub unit: Option<String>,
    pub highest: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<Record>,
}

/// What the shop's own records tell of a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Sales,
    Novelty,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Need {
    /// The words that say what kind of thing it is, its noun last. Empty in a mere refinement.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
    /// The categories that those words lead to. Without any, the shop has no such thing. Where products have no
    /// category, the noun stands for one.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub kinds: BTreeSet<Category>,
    /// Any kind will do: "something for 10 francs".
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_any_kind: bool,
    /// Words for a brand or a quality that it must have. A figure may carry a bound, as in `<300g`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// Words from what the shopper told on the side. They order the matches and exclude none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub likes: Vec<String>,
    /// Words that tell what it is for. Without `words`, they choose the products.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub purpose: Vec<String>,
    #[serde(skip_serializing_if = "Options::is_empty")]
    pub options: Options,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without_options: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Budget::is_open")]
    pub budget: Budget,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Order>,
    /// Constraints that the shopper has taken back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<Waiver>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Waiver {
    Budget,
    Option(String),
    Word(String),
}

/// A constraint that no product meets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unmet {
    Budget,
    /// The axis on which the wanted value is not to be had.
    Option(String),
    /// A word of the need that none of these products has.
    Word(String),
    /// A word that the shopper excluded and all of these products have.
    Exclusion(String),
    /// The shop has this kind of thing, but none can be bought.
    Availability,
    /// Nothing is on record to order them by.
    Record(Record),
    Kind,
}

impl Need {
    /// A wish for advice and nothing more.
    pub fn vague() -> Self {
        Self { is_any_kind: true, ..Self::default() }
    }

    /// Adds what the shopper has just stated. A newer statement replaces an older one on the same point.
    pub fn refine(&mut self, stated: &Need) {
        // "The pans" is a shorter name for "the frying pans", not a wider search.
        let is_shorthand = stated.kinds.len() > self.kinds.len() && stated.kinds.is_superset(&self.kinds);
        if stated.names_a_kind() && !(self.names_a_kind() && is_shorthand) {
            self.words.clone_from(&stated.words);
            self.kinds.clone_from(&stated.kinds);
        }
        self.is_any_kind = (self.is_any_kind || stated.is_any_kind) && !self.names_a_kind();
        stated.waived.iter().for_each(|waiver| self.waive(waiver));
        self.with.retain(|word| !stated.without.contains(word));
        self.without.retain(|word| !stated.with.contains(word));
        self.without_options.retain(|(axis, _)| !stated.options.contains_key(axis));
        self.options.retain(|axis, value| !stated.without_options.contains(&(axis.clone(), value.clone())));
        append_new(&mut self.with, &stated.with, MAX_WORDS);
        append_new(&mut self.likes, &stated.likes, MAX_WORDS);
        append_new(&mut self.without, &stated.without, MAX_WORDS);
        append_new(&mut self.without_options, &stated.without_options, MAX_WORDS);
        if !stated.purpose.is_empty() {
            self.purpose.clone_from(&stated.purpose);
        }
        self.options.extend(stated.options.clone());
        if !stated.budget.is_open() {
            self.budget = stated.budget;
        }
        self.order.clone_from(&stated.order);
    }

    pub fn waive(&mut self, waiver: &Waiver) {
        match waiver {
            Waiver::Budget => self.budget = Budget::default(),
            Waiver::Option(axis) => {
                self.options.remove(axis);
                self.without_options.retain(|(excluded, _)| excluded != axis);
            }
            Waiver::Word(word) => {
                self.with.retain(|known| known != word);
                self.without.retain(|known| known != word);
            }
        }
    }

    pub fn names_a_kind(&self) -> bool {
        !self.words.is_empty() || !self.kinds.is_empty()
    }

    pub fn allows_options(&self, offered: &Options) -> bool {
        has_options(offered, &self.options) && !self.excludes(offered)
    }

    pub fn excludes(&self, offered: &Options) -> bool {
        self.without_options.iter().any(|(axis, value)| offered.get(axis).is_some_and(|has| fits(has, value)))
    }

    pub fn shares_kind_with(&self, other: &Need) -> bool {
        !self.kinds.is_disjoint(&other.kinds)
    }

    /// What to call it: the shop's name for a single kind, else the shopper's words, else the kinds' department.
    pub fn label(&self) -> String {
        let only = self.kinds.first().filter(|_| self.kinds.len() == 1);
        match only.and_then(|kind| kind.levels().next_back()) {
            Some(name) => name.to_owned(),
            None if self.is_any_kind => ANYTHING.to_owned(),
            None if !self.words.is_empty() => self.words.join(" "),
            None if !self.with.is_empty() || self.kinds.is_empty() => self.with.join(" "),
            None => self.department().unwrap_or(ANYTHING).to_owned(),
        }
    }

    fn department(&self) -> Option<&str> {
        let (first, last) = self.kinds.first().zip(self.kinds.last())?;
        first.levels().zip(last.levels()).take_while(|(a, b)| a == b).last().map(|(level, _)| level)
    }
}

/// Whether a size can carry over from one run of sizes to another. Shoes come in 7, 7.5 and 8, and dresses in 4, 6
/// and 8: among small numbers, only the run tells which is meant.
pub fn is_same_scale<'a>(a: impl Iterator<Item = &'a str>, b: impl Iterator<Item = &'a str>) -> bool {
    fn is_in_twos<'a>(sizes: impl Iterator<Item = &'a str>) -> Option<bool> {
        let numbers: BTreeSet<Decimal> = sizes.filter_map(|size| compact(size).parse().ok()).collect();
        (numbers.len() > 2).then(|| numbers.iter().all(|number| (number % Decimal::TWO).is_zero()))
    }
    is_in_twos(a).zip(is_in_twos(b)).is_none_or(|(a, b)| a == b)
}

/// Moves `more` to the end of `list`, which keeps its latest `limit` entries.
pub fn append_new<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T], limit: usize) {
    for item in more {
        list.retain(|known| known != item);
        list.push(item.clone());
    }
    list.drain(..list.len().saturating_sub(limit));
}

pub fn has_options(offered: &Options, wanted: &Options) -> bool {
    wanted.iter().all(|(axis, value)| offered.get(axis).is_some_and(|has| fits(has, value)))
}

/// Whether an offered option value satisfies a wanted one: `M` and `m`, `43-46` and `44`, `28 cm` and `28`,
/// `1 kg` and `1000g`, `dark blue` and `blue`.
pub fn fits(offered: &str, wanted: &str) -> bool {
    if offered.eq_ignore_ascii_case(wanted) {
        return true;
    }
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if is_digits(offered) {
        return is_digits(wanted.trim_end_matches(char::is_alphabetic)) && fits_figure(offered, wanted);
    }
    let (whole, wanted) = (compact(offered), compact(wanted));
    if whole == wanted {
        return true;
    }
    if wanted.starts_with(|c: char| c.is_ascii_digit()) {
        return fits_figure(&whole, &wanted) || offered.split(['(', ')', ';']).any(|part| compact(part) == wanted);
    }
    // A shade ends in its colour's name, but `XXL` is no kind of `XL`.
    let is_word = wanted.len() > 2 && !wanted.ends_with("xl") && !wanted.ends_with("xs");
    let mut parts = offered.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
    parts.any(|part| part == wanted || (is_word && part.ends_with(&wanted)))
}

fn fits_figure(offered: &str, wanted: &str) -> bool {
    let (figure, unit) = split_unit(offered.trim_start_matches(char::is_alphabetic));
    let (wanted_figure, wanted_unit) = split_unit(wanted);
    if figure.is_empty() || unit == "xl" || wanted_unit == "xl" {
        return false;
    }
    if !unit.is_empty() && !wanted_unit.is_empty() && unit != wanted_unit {
        return measure(figure, unit).is_some_and(|offered| Some(offered) == measure(wanted_figure, wanted_unit));
    }
    let number = |text: &str| text.parse::<Decimal>().ok();
    let (from, to) = figure.split_once(['-', '/']).unwrap_or((figure, figure));
    let range = number(from).zip(number(to)).zip(number(wanted_figure));
    figure == wanted_figure || range.is_some_and(|((from, to), wanted)| (from..=to).contains(&wanted))
}

/// `28cm` as `28` and `cm`.
pub fn split_unit(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(char::is_alphabetic).len())
}

/// A figure in its base unit, so that 1 kg and 1000 g are equal.
pub fn measure<'a>(figure: &str, unit: &'a str) -> Option<(Decimal, &'a str)> {
    let known = UNITS.iter().find(|(name, ..)| *name == unit);
    let (base, factor) = known.map_or((unit, 1), |(_, base, factor)| (*base, *factor));
    Some((figure.parse::<Decimal>().ok()?.checked_mul(factor.into())?.normalize(), base))
}

/// One spelling for an option value.
pub fn compact(value: &str) -> String {
    let letters = value.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase);
    letters
        .map(|c| match c {
            ',' => '.',
            '×' => 'x',
            '–' => '-',
            other => other,
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_value_fits_its_other_spellings_and_the_numbers_in_its_range() {
        let spellings = [("M", "m"), ("160 x 210 cm", "160x210"), ("42,5", "42.5"), ("EU 43", "43"), ("28", "28cm")];
        let parts = [("43-46", "44"), ("28 cm", "28"), ("1 kg", "1000g"), ("dunkelblau", "blau"), ("S/M", "M")];
        for (offered, wanted) in spellings.into_iter().chain(parts).chain([("08", "8"), ("8", "08")]) {
            assert!(fits(offered, wanted), "{offered} should fit {wanted}");
        }
    }

    #[test]
    fn a_value_does_not_fit_one_that_only_looks_alike() {
        let sizes = [("XL", "L"), ("XXXL", "XXL"), ("2XL", "2"), ("2", "2xl"), ("43-46", "42"), ("160x210", "160")];
        for (offered, wanted) in
            sizes.into_iter().chain([("42", "43"), ("28 cm", "2"), ("1 kg", "1l"), ("blaubeere", "blau")])
        {
            assert!(!fits(offered, wanted), "{offered} should not fit {wanted}");
        }
    }
}
