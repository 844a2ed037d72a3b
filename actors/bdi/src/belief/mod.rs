//! Beliefs, and τ, the only code that can change them.
//!
//! Every field of a belief set is private to this module. Other code gets shared references, and the
//! only methods that take `&mut self` are τ's, and have `revise` in their name.
//!
//! ```compile_fail
//! fn overwrite(price: &mut faden_bdi::belief::Belief<u32>) {
//!     price.value = 5;
//! }
//! ```

pub mod customer;
pub mod demand;
pub mod former;
pub mod habits;
pub mod outline;
pub(crate) mod outlook;
pub mod product;
pub mod quotes;
pub mod response;
mod revise_demand;
mod revise_listing;
mod revise_market;
mod revise_repeat;
mod sales;
pub mod session;
pub mod shop;
mod tracked;

use serde::{Deserialize, Serialize};

use crate::id::Source;
use crate::percept::Percept;
use crate::time::Time;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Belief<T> {
    value: T,
    source: Source,
    observed_at: Time,
}

impl<T> Belief<T> {
    fn from_percept<P>(value: T, percept: &Percept<P>, now: Time) -> Self {
        // A sender whose clock runs ahead must not lock out the observations that follow.
        Self { value, source: percept.source.clone(), observed_at: percept.observed_at.min(now) }
    }

    pub fn value(&self) -> &T {
        &self.value
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn observed_at(&self) -> Time {
        self.observed_at
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "verdict", content = "reason", rename_all = "snake_case")]
pub enum Verdict {
    // The order is the rank among the verdicts on one percept's variants: the lowest stands for all.
    Adopted(Why),
    Held(Why),
    Unchanged(Why),
    Rejected(Why),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    FirstObservation,
    NewerObservation,
    Confirmed,
    ShopSaysSo,
    ShopperSaysSo,
    Outcome,
    Outdated,
    SameValue,
    NoClaim,
    Implausible,
    ShopOutranks,
    OperatorSaysSo,
    Duplicate,
    OlderObservation,
    TooOld,
    FromTheFuture,
    NoValue,
    NotAPrice,
    NoCurrency,
    ForeignCurrency,
    UnknownSubject,
    SoldOut,
}

/// A changed figure, spelled out for whoever reads the journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub belief: String,
    pub subject: String,
    pub from: Option<String>,
    pub to: Option<String>,
}

impl Verdict {
    pub fn is_adopted(self) -> bool {
        matches!(self, Self::Adopted(_))
    }

    pub fn is_rejected(self) -> bool {
        matches!(self, Self::Rejected(_))
    }

    /// The verdict's and the reason's names, as the journal spells them.
    pub fn parts(self) -> (&'static str, Why) {
        match self {
            Self::Adopted(why) => ("adopted", why),
            Self::Held(why) => ("held", why),
            Self::Unchanged(why) => ("unchanged", why),
            Self::Rejected(why) => ("rejected", why),
        }
    }
}
