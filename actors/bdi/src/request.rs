//! A shopper's request to the shop's staff.

use serde::{Deserialize, Serialize};

use crate::intention::{Kind, Plan};
use crate::order::PlacedOrder;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Matter {
    /// Anything else for which the shopper wants a person.
    #[default]
    Question,
    OrderChange,
    Return,
    Complaint,
}

/// What one message says to staff.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub matter: Matter,
    /// The shopper's own words.
    pub messages: Vec<String>,
    /// They say what it is about, and do not merely ask for a person.
    pub is_explained: bool,
    pub contact: Option<String>,
    pub order: Option<String>,
    /// The shop can be asked for this shopper's orders.
    pub reads_orders: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub matter: Matter,
    pub messages: Vec<String>,
    pub is_explained: bool,
    pub contact: Option<String>,
    pub order: Option<Attachment>,
    /// Rises with all that the shopper adds.
    pub revision: u32,
    /// Rises with what staff are to be told of.
    pub notices: u32,
    /// The latest question to the shopper, with its turn.
    pub asked: Option<(u64, Missing)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attachment {
    /// The shop vouches that it is this customer's, and she has named it or has no other.
    Own(PlacedOrder),
    /// One of several that are hers.
    Assumed(PlacedOrder),
    /// A number that anyone could have typed.
    Unverified(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    Contact,
    Explanation,
    Both,
}

impl Plan for Request {
    const KIND: Kind = Kind::Handover;
    type Grounds = Occasion;
}

/// The message that has opened a request.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occasion {
    pub turn: u64,
}

impl Matter {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Question => "question",
            Self::OrderChange => "order_change",
            Self::Return => "return",
            Self::Complaint => "complaint",
        }
    }
}

impl Request {
    pub fn missing(&self) -> Option<Missing> {
        match (self.contact.is_some(), self.is_explained) {
            (true, true) => None,
            (true, false) => Some(Missing::Explanation),
            (false, true) => Some(Missing::Contact),
            (false, false) => Some(Missing::Both),
        }
    }

    /// What the reply of this turn has asked for.
    pub fn asked_in(&self, turn: u64) -> Option<Missing> {
        self.asked.filter(|(asked_in, _)| *asked_in == turn).map(|(_, missing)| missing)
    }
}

impl Attachment {
    pub fn number(&self) -> &str {
        match self {
            Self::Own(order) | Self::Assumed(order) => &order.number,
            Self::Unverified(number) => number,
        }
    }
}

/// One thing to tell the shopper about her orders or her request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "news", rename_all = "snake_case")]
pub enum News {
    /// `others` are the numbers of further ones.
    Orders {
        orders: Vec<PlacedOrder>,
        others: Vec<String>,
    },
    NoSuchOrder {
        number: String,
    },
    NoOrders,
    LogIn,
    OrdersUnavailable,
    PassedOn,
    Added,
    AlreadyPassedOn,
    Attached {
        number: String,
        others: Vec<String>,
    },
    /// faden has changed nothing about the order.
    OrderStands,
    ContactNoted {
        contact: String,
    },
    Ask {
        missing: Missing,
    },
    Unreachable,
    Withdrawn,
}
