//! Advice: the question that narrows a search, and why a product is shown or recommended.

use serde::{Deserialize, Serialize};

use crate::id::{Category, ProductId};
use crate::need::Budget;

/// A purchase asks no more than these, so that the shopper soon sees something.
pub const MAX_QUESTIONS: usize = 2;

/// What the products that fit differ in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Facet {
    Kind,
    Option(String),
    Attribute(String),
    Brand,
    Budget,
}

/// One answer to the question about a facet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// A category with all that lies under it.
    Kind(Category),
    Option(String, String),
    Word(String),
    Budget(Budget),
}

/// The question that best splits the products that fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub facet: Facet,
    pub choices: Vec<Choice>,
}

/// Why a product is shown or recommended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rationale {
    /// Its own texts hold these words, or a figure in one of these units.
    Words(Vec<String>),
    Cheapest,
    Dearest,
    Sales,
    Novelty,
    Rating,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    pub product: ProductId,
    pub rationale: Rationale,
}

impl Choice {
    /// Its name in the catalogue. A budget has none.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Kind(category) => category.levels().next_back(),
            Self::Option(_, name) | Self::Word(name) => Some(name),
            Self::Budget(_) => None,
        }
    }
}
