//! What a shopper is after, and whether a variant fits it.

use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::id::Category;

/// The one option that belongs to the shopper and so outlives a purchase.
pub const SIZE: &str = "size";
pub const COLOR: &str = "color";

const MAX_WORDS: usize = 12;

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
        let under = self.min.map_or(Decimal::ZERO, |min| min - price);
        let over = self.max.map_or(Decimal::ZERO, |max| price - max);
        under.max(over).max(Decimal::ZERO)
    }

    pub fn allows(&self, price: Decimal) -> bool {
        self.miss(price).is_zero()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Need {
    /// The words that say what kind of thing it is. Empty in a mere refinement.
    pub words: Vec<String>,
    /// The categories that those words lead to.
    pub kinds: BTreeSet<Category>,
    /// Words for a brand or a quality that it must have.
    pub with: Vec<String>,
    pub without: Vec<String>,
    pub options: Options,
    pub without_options: Vec<(String, String)>,
    pub budget: Budget,
}

impl Need {
    /// Adds what the shopper has just stated. A newer statement replaces an older one on the same point.
    pub fn refine(&mut self, stated: &Need) {
        // "The shoes" is a shorter name for "the trail shoes", not a wider search.
        let is_shorthand = stated.kinds.len() > self.kinds.len() && stated.kinds.is_superset(&self.kinds);
        if !stated.words.is_empty() && (self.words.is_empty() || !is_shorthand) {
            self.words.clone_from(&stated.words);
            self.kinds.clone_from(&stated.kinds);
        }
        self.with.retain(|word| !stated.without.contains(word));
        self.without.retain(|word| !stated.with.contains(word));
        self.without_options.retain(|(axis, _)| !stated.options.contains_key(axis));
        self.options.retain(|axis, value| !stated.without_options.contains(&(axis.clone(), value.clone())));
        append_new(&mut self.with, &stated.with);
        append_new(&mut self.without, &stated.without);
        append_new(&mut self.without_options, &stated.without_options);
        self.options.extend(stated.options.clone());
        if !stated.budget.is_open() {
            self.budget = stated.budget;
        }
    }

    pub fn allows_options(&self, offered: &Options) -> bool {
        let is_excluded = |(axis, value): &(String, String)| offered.get(axis).is_some_and(|has| fits(has, value));
        has_options(offered, &self.options) && !self.without_options.iter().any(is_excluded)
    }

    pub fn shares_kind_with(&self, other: &Need) -> bool {
        !self.kinds.is_disjoint(&other.kinds)
    }
}

fn append_new<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    list.retain(|item| !more.contains(item));
    list.extend_from_slice(more);
    list.drain(..list.len().saturating_sub(MAX_WORDS));
}

pub fn has_options(offered: &Options, wanted: &Options) -> bool {
    wanted.iter().all(|(axis, value)| offered.get(axis).is_some_and(|has| fits(has, value)))
}

/// Whether an offered option value satisfies a wanted one: `M` and `m`, `43-46` and `44`, `28 cm` and `28`.
pub fn fits(offered: &str, wanted: &str) -> bool {
    let (offered, wanted) = (compact(offered), compact(wanted));
    if offered == wanted {
        return true;
    }
    let without_unit = offered.trim_matches(char::is_alphabetic);
    let is_measure = without_unit.starts_with(|c: char| c.is_ascii_digit()) && !offered.ends_with("xl");
    if is_measure && without_unit == wanted {
        return true;
    }
    let number = |text: &str| text.parse::<Decimal>().ok();
    let range = without_unit.split_once(['-', '/']).and_then(|(from, to)| number(from).zip(number(to)));
    range.zip(number(&wanted)).is_some_and(|((from, to), wanted)| (from..=to).contains(&wanted))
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
        for (offered, wanted) in [
            ("M", "m"),
            ("43-46", "44"),
            ("28 cm", "28"),
            ("160 x 210 cm", "160x210"),
            ("42,5", "42.5"),
            ("EU 43", "43"),
        ] {
            assert!(fits(offered, wanted), "{offered} should fit {wanted}");
        }
        for (offered, wanted) in [("XL", "L"), ("43-46", "42"), ("28 cm", "2"), ("2XL", "2"), ("160x210", "160")] {
            assert!(!fits(offered, wanted), "{offered} should not fit {wanted}");
        }
    }
}
