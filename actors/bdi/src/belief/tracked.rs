//! One figure that is observed again and again.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{Belief, Verdict, Why};
use crate::money::{Money, share};
use crate::policy::BeliefPolicy;
use crate::time::{Time, after};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Tracked<T> {
    #[serde(default = "Option::default", skip_serializing_if = "Option::is_none")]
    pub believed: Option<Belief<T>>,
    /// The latest report of the same value. It only keeps older observations out, so no journal needs it.
    #[serde(default = "Option::default", skip_serializing_if = "Option::is_none")]
    repeat: Option<Box<Belief<T>>>,
    /// An implausible observation that waits for a second one.
    #[serde(default = "Option::default", skip_serializing_if = "Option::is_none")]
    held: Option<Box<Held<T>>>,
    /// What the shop's listing last said, so that loading it again overrides no feed.
    #[serde(default = "Option::default", skip_serializing_if = "Option::is_none")]
    listed: Option<T>,
    /// A product file does not say how old its first figures are, so any dated observation beats them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    undated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Held<T> {
    seen: Belief<T>,
    evidence: Option<String>,
}

impl<T> Default for Tracked<T> {
    fn default() -> Self {
        Self { believed: None, repeat: None, held: None, listed: None, undated: false }
    }
}

impl<T: Copy + PartialEq> Tracked<T> {
    pub fn value(&self) -> Option<T> {
        self.believed.as_ref().map(|belief| belief.value)
    }

    pub fn latest(&self) -> Option<&Belief<T>> {
        self.held.as_ref().map(|held| &held.seen).or(self.believed.as_ref())
    }

    pub fn last_report(&self) -> Option<&Belief<T>> {
        self.repeat.as_deref().or(self.believed.as_ref())
    }

    pub fn repeat_after(&self, at: Time) -> Option<&Belief<T>> {
        self.repeat.as_deref().filter(|repeat| repeat.observed_at > at)
    }

    fn dated(&self) -> Option<Time> {
        self.repeat.as_deref().or(self.believed.as_ref().filter(|_| !self.undated)).map(|known| known.observed_at)
    }

    pub fn knows_newer_than(&self, at: Time) -> bool {
        self.dated() > Some(at)
    }

    pub fn note_repeat(&mut self, seen: Belief<T>) {
        if self.dated() < Some(seen.observed_at) {
            self.repeat = Some(seen.into());
        }
    }

    pub fn forget_if(&mut self, is_outdated: impl FnOnce(&mut Belief<T>) -> bool) {
        if self.believed.take_if(is_outdated).is_some() {
            self.repeat = None;
        }
    }

    /// Whether a report would change nothing but the time.
    pub fn is_repeated_by(&self, value: T, at: Time) -> bool {
        self.value() == Some(value) && self.held.is_none() && !self.knows_newer_than(at)
    }

    pub fn observe(&mut self, seen: Belief<T>) -> Verdict {
        if self.knows_newer_than(seen.observed_at) {
            return Verdict::Rejected(Why::OlderObservation);
        }
        let verdict = match self.value() {
            None => Verdict::Adopted(Why::FirstObservation),
            Some(value) if value == seen.value => Verdict::Unchanged(Why::SameValue),
            Some(_) => Verdict::Adopted(Why::NewerObservation),
        };
        self.held.take_if(|held| held.seen.observed_at <= seen.observed_at);
        (self.believed, self.repeat, self.undated) = (Some(seen), None, false);
        verdict
    }

    /// Takes in the figure of a connected shop, which needs no confirmation.
    pub fn dictate(&mut self, seen: Option<Belief<T>>) {
        if self.value() != seen.as_ref().map(|seen| seen.value) {
            *self = Self { believed: seen, ..Self::default() };
        }
    }

    /// Takes in the figure of a product file, which counts only when the merchant has changed it.
    pub fn list(&mut self, seen: Option<Belief<T>>) {
        let value = seen.as_ref().map(|seen| seen.value);
        let before = std::mem::replace(&mut self.listed, value);
        match seen {
            _ if before == value => {}
            None => *self = Self::default(),
            Some(seen) if self.believed.is_none() => (self.believed, self.undated) = (Some(seen), true),
            Some(seen) => drop(self.observe(seen)),
        }
    }
}

impl Tracked<Money> {
    /// Like `observe`, but a price that is not `plausible` needs a second observation of about that value.
    pub fn observe_price(
        &mut self,
        seen: Belief<Money>,
        plausible: bool,
        evidence: Option<&str>,
        policy: &BeliefPolicy,
    ) -> Verdict {
        if plausible || self.knows_newer_than(seen.observed_at) {
            return self.observe(seen);
        }
        let confirms = self.held.as_ref().is_some_and(|held| {
            is_about(seen.value.amount, held.seen.value.amount, policy)
                && (evidence.is_none() || evidence != held.evidence.as_deref())
                && seen.observed_at <= after(held.seen.observed_at, policy.competitor_price_max_age)
        });
        if confirms {
            self.held = None;
            self.observe(seen);
            return Verdict::Adopted(Why::Confirmed);
        }
        self.held = Some(Box::new(Held { seen, evidence: evidence.map(str::to_owned) }));
        Verdict::Held(Why::Implausible)
    }
}

pub(super) fn is_about(amount: Decimal, reference: Decimal, policy: &BeliefPolicy) -> bool {
    (amount - reference).abs() <= share(policy.confirm_within_percent, reference)
}
