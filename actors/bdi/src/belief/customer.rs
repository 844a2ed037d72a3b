//! What is believed about a customer from one visit to the next.

use serde::{Deserialize, Serialize};

use super::{Belief, Verdict, Why};
use crate::id::{ProductId, Sku};
use crate::percept::{Percept, SessionEvent};
use crate::summary::Summary;
use crate::time::Time;

const MAX_VIEWS: usize = 50;
const MAX_BOUGHT: usize = 20;

/// The products that someone has looked at, the latest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Views(Vec<Belief<ProductId>>);

impl Views {
    pub(super) fn note(&mut self, seen: Belief<ProductId>) -> Verdict {
        if self.0.iter().any(|known| known.value == seen.value && known.observed_at > seen.observed_at) {
            return Verdict::Rejected(Why::OlderObservation);
        }
        self.0.retain(|known| known.value != seen.value);
        let position = self.0.partition_point(|known| known.observed_at > seen.observed_at);
        self.0.insert(position, seen);
        self.0.truncate(MAX_VIEWS);
        Verdict::Adopted(Why::NewerObservation)
    }

    pub fn latest_first(&self) -> &[Belief<ProductId>] {
        &self.0
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CustomerBeliefs {
    views: Views,
    bought: Vec<Belief<Sku>>,
    last_visit: Option<Belief<Summary>>,
}

impl CustomerBeliefs {
    /// τ.
    pub fn revise(&mut self, percept: &Percept<SessionEvent>, now: Time) -> Verdict {
        match &percept.content {
            SessionEvent::Viewed { product } => self.views.note(Belief::from_percept(product.clone(), percept, now)),
            SessionEvent::Ordered { lines } => {
                for line in lines {
                    self.bought.retain(|known| known.value != line.sku);
                    self.bought.insert(0, Belief::from_percept(line.sku.clone(), percept, now));
                    self.bought.truncate(MAX_BOUGHT);
                }
                Verdict::Adopted(Why::ShopSaysSo)
            }
            SessionEvent::Summarized { summary } => {
                self.last_visit = Some(Belief::from_percept(summary.clone(), percept, now));
                Verdict::Adopted(Why::Outcome)
            }
            _ => Verdict::Unchanged(Why::NoClaim),
        }
    }

    /// These beliefs after an erasure of what was said.
    pub fn without_last_visit(&self) -> Self {
        Self { last_visit: None, ..self.clone() }
    }

    /// These beliefs after the customer has withdrawn her consent.
    pub fn without_views(&self) -> Self {
        Self { views: Views::default(), ..self.clone() }
    }

    pub fn views(&self) -> &Views {
        &self.views
    }

    /// The latest first.
    pub fn bought(&self) -> &[Belief<Sku>] {
        &self.bought
    }

    pub fn last_visit(&self) -> Option<&Belief<Summary>> {
        self.last_visit.as_ref()
    }
}
