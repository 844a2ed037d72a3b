//! ρ for one session: which purchase to pursue, and what to do next in a turn.
//!
//! A message's acts are worked off in order. An act that needs the Retriever or the Cart Manager ends the step
//! with a command, and the outcome takes the work up again. When no act is left, δ picks the follow-up.

mod advise;
mod after_sale;
mod answer;
mod cart;
mod lines;
mod purchase;
mod quoted;
mod seek;
mod turn;
mod variant;
mod watch;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

pub use self::lines::KnownLine;
pub use self::purchase::{Grounds, Purchase};
use self::quoted::QuotedPrices;
use self::turn::Deliberation;
use crate::act::{Act, Item, Manner};
use crate::advice::Split;
use crate::belief::session::SessionBeliefs;
use crate::command::{LineChange, Say, SessionCommand};
use crate::delivery::Shipment;
use crate::desire::Ranking;
use crate::id::{IntentionId, ProductId, SessionId, Sku};
use crate::intention::{Intention, StatusChange};
use crate::need::Need;
use crate::offer::OfferSnapshot;
use crate::percept::SessionEvent;
use crate::policy::Policy;
use crate::request::{Details, Request};
use crate::time::Time;

/// All that one step of ρ may read.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub session: &'a SessionId,
    /// Already revised with the step's event.
    pub beliefs: &'a SessionBeliefs,
    pub offers: &'a OfferSnapshot,
    pub policy: &'a Policy,
    pub now: Time,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub desires: Ranking,
    #[serde(rename = "shifts")]
    pub status_changes: Vec<StatusChange>,
    pub command: Option<SessionCommand>,
}

/// A session's intentions, and where the conversation about them stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Agenda {
    /// The one that was active last comes last.
    intentions: Vec<Intention<Purchase>>,
    proposed: u64,
    /// Only the last one can be open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requests: Vec<Intention<Request>>,
    /// The cards of the latest numbered reply, which "the second" refers to.
    screen: Vec<ProductId>,
    /// The products of the latest reply that spoke of several: "the cheaper one" is among them.
    compared: Vec<ProductId>,
    /// What "it" refers to.
    focus: Option<Item>,
    question: Option<Question>,
    /// The latest reply's question about the search.
    #[serde(skip_serializing_if = "Option::is_none")]
    split: Option<Split>,
    /// The product on whose page the latest message was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<ProductId>,
    #[serde(skip_serializing_if = "QuotedPrices::is_empty")]
    quoted: QuotedPrices,
    /// The cart as of the latest reply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<KnownLine>,
    /// The labels of that cart's discounts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    discounts: Vec<String>,
    /// Constraints that were stated before any kind of product.
    early: Option<Need>,
    /// The cart changes of the latest turn that made any.
    undo: Vec<LineChange>,
    undo_turn: u64,
    has_offered_add_on: bool,
    has_offered_size: bool,
    #[serde(skip_serializing_if = "Work::is_idle")]
    work: Work,
}

/// What the latest reply asked, and so what a short answer means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "question", rename_all = "snake_case")]
pub enum Question {
    /// `act` lacks an option, or its variant cannot be had. A yes takes `offered` as the size.
    Variant {
        act: Act,
        offered: Option<String>,
    },
    /// `act` has several candidates.
    Which {
        act: Act,
    },
    /// `act` is done on a yes.
    Confirm {
        act: Act,
    },
    AddOn {
        product: ProductId,
    },
    /// Whether to go on with the active purchase or turn to `other`.
    Direction {
        other: Need,
    },
}

impl Question {
    pub fn act(&self) -> Option<&Act> {
        match self {
            Self::Variant { act, .. } | Self::Which { act } | Self::Confirm { act } => Some(act),
            Self::AddOn { .. } | Self::Direction { .. } => None,
        }
    }
}

/// The state of a turn between two of its steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Work {
    acts: VecDeque<Act>,
    speech: Vec<Say>,
    awaited: Option<Awaited>,
    /// The question that this message may answer.
    asked: Option<Question>,
    usual_sizes: Vec<String>,
    added: Option<ProductId>,
    is_cart_unread: bool,
    /// Whether an act served the active purchase, and whether one led away from it.
    is_on_topic: bool,
    is_aside: bool,
}

impl Work {
    fn is_idle(&self) -> bool {
        self.awaited.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Awaited {
    Findings(Box<Search>),
    /// `then` follows once the cart is as asked, so that a failed swap keeps the old line.
    Cart {
        then: Option<LineChange>,
        is_undo: bool,
    },
    AddOn,
    Delivery {
        shipment: Shipment,
        entry: Option<String>,
    },
    OrderStatus {
        number: Option<String>,
        entry: Option<String>,
    },
    Attachment(Box<Details>),
}

/// A search that is under way. Intentions change only once it is known what the shop has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Search {
    purchase: Option<IntentionId>,
    need: Need,
    purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Purpose {
    Wish(Manner),
    Cheaper,
    Dearer,
    More,
    Alternatives,
}

impl Agenda {
    /// ρ.
    pub(crate) fn reconsider(&mut self, event: &SessionEvent, inputs: Inputs) -> Decision {
        Deliberation::new(self, inputs).run(event)
    }

    pub fn intentions(&self) -> &[Intention<Purchase>] {
        &self.intentions
    }

    pub fn active(&self) -> Option<&Intention<Purchase>> {
        self.intentions.iter().find(|intention| intention.is_active())
    }

    /// The purchases that have not ended, the most recent first.
    pub fn open(&self) -> impl Iterator<Item = &Intention<Purchase>> {
        self.intentions.iter().rev().filter(|intention| intention.is_open())
    }

    pub fn requests(&self) -> &[Intention<Request>] {
        &self.requests
    }

    /// The request that staff have yet to close.
    pub fn request(&self) -> Option<&Intention<Request>> {
        self.requests.last().filter(|request| request.is_open())
    }

    pub fn with_requests_alone(&self) -> Self {
        Self { requests: self.requests.clone(), ..Self::default() }
    }

    pub fn next_deadline(&self) -> Option<Time> {
        self.open().map(|purchase| purchase.deadline).chain(self.request().map(|request| request.deadline)).min()
    }

    /// All that ρ may need offers for, besides the products of the event and of the cart.
    pub fn products(&self) -> Vec<ProductId> {
        let planned = self.open().flat_map(|intention| intention.plan.shown.iter().chain(&intention.plan.chosen));
        let questions = self.question.iter().chain(&self.work.asked);
        let add_ons = questions.clone().filter_map(|question| match question {
            Question::AddOn { product } => Some(product),
            _ => None,
        });
        let acts = questions.filter_map(Question::act).chain(&self.work.acts);
        let mut products: Vec<_> = (planned.map(|showing| &showing.product))
            .chain(self.screen.iter().chain(&self.compared))
            .chain(self.focus.iter().flat_map(|item| &item.candidates))
            .chain(acts.flat_map(Act::products).chain(add_ons))
            .chain(self.undo.iter().map(|change| &change.product))
            .chain(self.lines.iter().map(|line| &line.product))
            .chain(self.work.speech.iter().flat_map(Say::products))
            .cloned()
            .collect();
        products.sort_unstable();
        products.dedup();
        products
    }

    pub fn screen(&self) -> &[ProductId] {
        &self.screen
    }

    pub fn compared(&self) -> &[ProductId] {
        &self.compared
    }

    pub fn focus(&self) -> Option<&Item> {
        self.focus.as_ref()
    }

    pub fn question(&self) -> Option<&Question> {
        self.question.as_ref()
    }

    pub fn split(&self) -> Option<&Split> {
        self.split.as_ref()
    }

    pub fn page(&self) -> Option<&ProductId> {
        self.page.as_ref()
    }

    pub fn known_lines(&self) -> &[KnownLine] {
        &self.lines
    }

    /// The cart line that was last added or changed.
    pub fn last_line(&self) -> Option<&Sku> {
        self.undo.iter().rev().find(|change| change.to > 0).map(|change| &change.sku)
    }

    /// The cart changes of this turn, if it is the latest that made any.
    pub fn changes_in(&self, turn: u64) -> &[LineChange] {
        if self.undo_turn == turn { &self.undo } else { &[] }
    }
}
