//! Intentions: named, stored commitments with a life cycle.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::desire::Desire;
use crate::id::IntentionId;
use crate::policy::Commitment;
use crate::time::Time;

/// A shopper can switch between two purchases for ever; the record keeps its start and its latest part.
const MAX_TRANSITIONS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Session,
    Strategy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Purchase,
    Handover,
    Discount,
    Steer,
}

impl Kind {
    pub fn level(self) -> Level {
        match self {
            Self::Purchase | Self::Handover => Level::Session,
            Self::Discount | Self::Steer => Level::Strategy,
        }
    }

    /// Whether this is the id of such an intention.
    pub fn has(self, id: &IntentionId) -> bool {
        Self::of(id.as_str()) == Some(self)
    }

    /// The kind of intention that has such an id.
    pub fn of(id: &str) -> Option<Self> {
        let name = id.split_once('-')?.0;
        [Self::Purchase, Self::Handover, Self::Discount, Self::Steer].into_iter().find(|kind| kind.serves().0 == name)
    }

    fn serves(self) -> (&'static str, Desire) {
        match self {
            Self::Purchase => ("purchase", Desire::Convert),
            Self::Handover => ("handover", Desire::ReduceBounce),
            Self::Discount => ("discount", Desire::DefendMarketShare),
            Self::Steer => ("steer", Desire::AvoidStockOut),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Proposed,
    Active,
    Suspended,
    Achieved,
    Abandoned,
    Expired,
}

impl Status {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Proposed | Self::Active | Self::Suspended)
    }

    pub fn may_become(self, next: Self) -> bool {
        match next {
            Self::Proposed => false,
            Self::Active => matches!(self, Self::Proposed | Self::Suspended),
            Self::Suspended => self == Self::Active,
            Self::Achieved => matches!(self, Self::Active | Self::Suspended),
            Self::Abandoned | Self::Expired => self.is_open(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    StatedNeed,
    SecondNeed,
    Resumed,
    AwaitingOrder,
    Ordered,
    ChangedMind,
    Withdrawn,
    DesireShifted,
    Unavailable,
    TooManyOpen,
    Deadline,
    StockScarce,
    Restocked,
    SoldOut,
    Outranked,
    Undercut,
    NeighbourUndercut,
    Approved,
    Rejected,
    MarginFloor,
    Delisted,
    PriceMatched,
    CompetitorRetreated,
    CompetitorPriceStale,
    NeighbourUnfit,
    Replanned,
    Superseded,
    EndedByHand,
    SwitchedOff,
    Paused,
    LimitReached,
    LeftAlone,
    LoggedOut,
    OrderedElsewhere,
    NeedsStaff,
    Closed,
    Unprofitable,
    Losing,
    OwnPriceCut,
    CompetitorSoldOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    pub status: Status,
    pub reason: Reason,
    pub at: Time,
}

/// A transition as the journal holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatusChange {
    pub intention: IntentionId,
    pub kind: Kind,
    pub subject: String,
    pub from: Option<Status>,
    pub to: Status,
    pub reason: Reason,
}

/// What an intention does, how far it has got, and on which beliefs it was committed.
pub trait Plan {
    const KIND: Kind;
    type Grounds;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "P: Serialize, P::Grounds: Serialize"))]
#[serde(bound(deserialize = "P: Deserialize<'de>, P::Grounds: Deserialize<'de>"))]
pub struct Intention<P: Plan> {
    pub id: IntentionId,
    pub level: Level,
    pub kind: Kind,
    pub subject: String,
    pub desire: Desire,
    pub plan: P,
    pub committed_on: P::Grounds,
    pub commitment: Commitment,
    pub deadline: Time,
    status: Status,
    reason: Reason,
    transitions: Vec<Transition>,
}

/// The parts of a new intention.
pub(crate) struct Proposal<P: Plan> {
    /// Tells this intention from all others of its subject that are proposed at the same time.
    pub seed: String,
    pub subject: String,
    pub plan: P,
    pub grounds: P::Grounds,
    pub commitment: Commitment,
    pub deadline: Time,
    pub reason: Reason,
}

impl<P: Plan> Intention<P> {
    pub(crate) fn propose(proposal: Proposal<P>, now: Time, status_changes: &mut Vec<StatusChange>) -> Self {
        let Proposal { seed, subject, plan, grounds, commitment, deadline, reason } = proposal;
        let (name, desire) = P::KIND.serves();
        // The time keeps ids apart from those of a store that was lost.
        let digest = Sha256::digest(format!("{seed} {subject} {now}"));
        let intention = Self {
            id: format!("{name}-{}", hex::encode(&digest[..6])).into(),
            level: P::KIND.level(),
            kind: P::KIND,
            subject,
            desire,
            plan,
            committed_on: grounds,
            commitment,
            deadline,
            status: Status::Proposed,
            reason,
            transitions: vec![Transition { status: Status::Proposed, reason, at: now }],
        };
        status_changes.push(intention.shift_from(None));
        intention
    }

    /// Moves on in the life cycle. A move that the life cycle lacks changes nothing.
    pub(crate) fn turn(&mut self, status: Status, reason: Reason, now: Time, status_changes: &mut Vec<StatusChange>) {
        let from = self.status;
        if !from.may_become(status) {
            return;
        }
        (self.status, self.reason) = (status, reason);
        self.transitions.push(Transition { status, reason, at: now });
        if self.transitions.len() > MAX_TRANSITIONS {
            // A suspension goes with its resumption, so that what remains is a legal path.
            self.transitions.drain(2..4);
        }
        status_changes.push(self.shift_from(Some(from)));
    }

    fn shift_from(&self, from: Option<Status>) -> StatusChange {
        StatusChange {
            intention: self.id.clone(),
            kind: self.kind,
            subject: self.subject.clone(),
            from,
            to: self.status,
            reason: self.reason,
        }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn reason(&self) -> Reason {
        self.reason
    }

    pub fn transitions(&self) -> &[Transition] {
        &self.transitions
    }

    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    pub fn is_open(&self) -> bool {
        self.status.is_open()
    }
}
