//! All that the actors are sent. `system` says who may send what.
//!
//! A shopper's message:
//!
//! ```text
//! chat ─ReadShopper, Perceive─▶ Retriever ─Reconsider─▶ Planner ─Retrieve──▶ Retriever
//!                                                               ─SetLines──▶ Cart Manager ─Retrieve─▶ Retriever
//!                                                               ─Speak─────▶ Chatter; then the Planner commits
//!                                                               ─Summarize─▶ Summarizer ─Perceive─▶ Retriever
//! ```
//!
//! A competitor's price:
//!
//! ```text
//! queue ─▶ writer ─Revise────▶ Retriever ─Deliberate─▶ Planner; then the writer commits
//!          writer ─Committed─▶ Retriever ─Committed──▶ Planner
//! outbox ─Dispatch─▶ Planner ─Promote─▶ Cart Manager ─▶ writer ─Revise─▶ Retriever
//! ```

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::Verdict;
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::belief::shop::{Revision, ShopBeliefs};
use faden_bdi::command::{LineChange, Query, Say, ShopCommand};
use faden_bdi::delivery::Shipment;
use faden_bdi::id::{CustomerId, ProductId, Source};
use faden_bdi::offer::OfferSnapshot;
use faden_bdi::percept::{Percept, SessionEvent, ShopEvent};
use faden_bdi::step::session::SessionState;
use faden_bdi::time::Time;
use faden_text::wording::Reply;

use crate::chat::Message;
use crate::ports::shop::Claim;
use crate::queue::event::Who;
use crate::session::Caller;
use crate::session::attribution::Credit;
use crate::session::transaction::SessionTransaction;
use crate::store::shop_transaction::ShopTransaction;
use crate::supervision::Job;
use crate::world::World;

/// Each job with its name in the log, and with what its sender gets back.
macro_rules! jobs {
    ($($job:ident $name:literal -> $output:ty;)*) => {$(
        impl Job for $job {
            type Output = $output;
            const NAME: &'static str = $name;
        }
    )*};
}

jobs! {
    // To the Retriever
    ReadShopper "read shopper" -> SessionTransaction;
    Perceive "perceive" -> SessionTransaction;
    Retrieve "retrieve" -> SessionRevision;
    Deliver "deliver" -> Credit;
    Remember "remember" -> ();
    Rank "rank" -> Vec<ProductId>;
    Committed "committed" -> ();
    // To the Planner
    Reconsider "reconsider" -> SessionTransaction;
    FinishTurn "finish turn" -> SessionTransaction;
    Dispatch "dispatch" -> ();
    // To the Cart Manager
    SetLines "set lines" -> SessionRevision;
    Promote "promote" -> Result<Vec<String>, String>;
    // To the Chatter
    Speak "speak" -> Reply;
    // To the Summarizer
    Summarize "summarize" -> ();
}

/// Loads the caller's session, and asks the shop who they are and what is in their cart.
#[derive(Clone)]
pub(crate) struct ReadShopper {
    pub caller: Caller,
    /// The id of the message that is to be answered.
    pub message: Option<String>,
}

/// What the Retriever makes a percept of.
#[derive(Clone, Debug)]
pub(crate) enum Stimulus {
    Message(Arc<Message>),
    Search(Box<Query>),
    AddOnFor(ProductId),
    Delivery(Shipment),
    /// With the number that the shopper has named.
    Orders(Option<String>),
    Percept(Arc<Percept<SessionEvent>>),
}

impl Stimulus {
    pub fn now(source: impl Into<Source>, event: SessionEvent) -> Self {
        Self::Percept(Arc::new(Percept::new(source, Utc::now(), event)))
    }
}

/// Something has happened to a session: τ, and on to the Planner. The session comes back committed.
#[derive(Clone)]
pub(crate) struct Perceive {
    pub session: SessionTransaction,
    pub stimulus: Stimulus,
}

/// τ for a search or for a command's outcome, in the middle of a turn.
#[derive(Clone)]
pub(crate) struct Retrieve {
    pub session: SessionTransaction,
    pub stimulus: Stimulus,
}

/// What τ has made of one percept about a session.
#[derive(Clone)]
pub(crate) struct SessionRevision {
    pub percept: Arc<Percept<SessionEvent>>,
    pub now: Time,
    pub verdict: Verdict,
    pub beliefs: Arc<SessionBeliefs>,
    pub quotes: Arc<Quotes>,
    /// All whose offers ρ has needed in this turn. They have been quoted if they could be.
    pub products: Arc<BTreeSet<ProductId>>,
}

/// Takes a queued event to the sessions and the customer that it is about. A repeated `marker` changes nothing.
#[derive(Clone)]
pub(crate) struct Deliver {
    pub who: Who,
    pub percept: Arc<Percept<SessionEvent>>,
    pub marker: String,
}

/// τ for what is believed about a customer between visits.
#[derive(Clone)]
pub(crate) struct Remember {
    pub customer: CustomerId,
    pub percept: Arc<Percept<SessionEvent>>,
}

/// The search that the chat uses, for the operator.
#[derive(Clone)]
pub(crate) struct Rank {
    pub text: String,
    /// Without one, the text is in the catalogue's language.
    pub locale: Option<String>,
    pub limit: usize,
}

/// A percept about the shop on its way to τ.
#[derive(Clone, Debug)]
pub(crate) struct Arrival {
    pub percept: Percept<ShopEvent>,
    /// The `id` of the CloudEvent.
    pub event_id: Option<String>,
    pub is_duplicate: bool,
}

/// τ for a batch of percepts about the shop, and on to the Planner. Nothing counts until the sender commits it.
#[derive(Clone)]
pub(crate) struct Revise {
    pub arrivals: Arc<Vec<Arrival>>,
    pub now: Time,
    /// One where the sender will try each percept alone after a failure.
    pub attempts: u32,
}

impl Job for Revise {
    type Output = ShopTransaction;
    const NAME: &'static str = "revise";

    fn attempts(&self) -> u32 {
        self.attempts
    }
}

/// δ and ρ for the shop, after each of a batch's revisions.
#[derive(Clone)]
pub(crate) struct Deliberate {
    pub batch: Revise,
    pub before: Arc<World>,
    /// One for each arrival, with the beliefs that it left.
    pub revisions: Arc<Vec<(Revision, ShopBeliefs)>>,
}

impl Job for Deliberate {
    type Output = ShopTransaction;
    const NAME: &'static str = "deliberate";

    fn attempts(&self) -> u32 {
        self.batch.attempts
    }
}

/// The store now holds this, by this replica's commit or another's. Nothing else changes what an actor holds.
#[derive(Clone)]
pub(crate) struct Committed(pub Arc<World>);

/// δ and ρ for a session. The Planner carries out what it decides, until the reply, and commits.
#[derive(Clone)]
pub(crate) struct Reconsider {
    pub session: SessionTransaction,
    pub revision: SessionRevision,
}

/// Finishes a turn that a crash or a lost connection has cut off around its cart change.
#[derive(Clone)]
pub(crate) struct FinishTurn(pub SessionTransaction);

/// Has the Planner send those of the strategy's commands that the shop has not confirmed.
#[derive(Clone)]
pub(crate) struct Dispatch;

/// The cart as read back goes to the Retriever, whose revision is the answer.
#[derive(Clone)]
pub(crate) struct SetLines {
    pub session: SessionTransaction,
    pub changes: Vec<LineChange>,
    /// `None` for a cart that the session keeps.
    pub claim: Option<Claim>,
}

/// Starts or ends a promotion. Gives warnings for the merchant, or why it has failed.
#[derive(Clone)]
pub(crate) struct Promote {
    /// The product whose intentions hold the command.
    pub holder: ProductId,
    pub command: ShopCommand,
}

#[derive(Clone)]
pub(crate) struct Speak {
    pub speech: Arc<[Say]>,
    pub offers: Arc<OfferSnapshot>,
    pub state: SessionState,
    pub locale: Arc<str>,
}

/// The summary goes to the Retriever as a percept.
#[derive(Clone)]
pub(crate) struct Summarize {
    pub session: SessionTransaction,
    pub occasion: Occasion,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Occasion {
    LongConversation,
    HandOver,
    /// With the time of the visit's last message.
    VisitOver(Time),
}
