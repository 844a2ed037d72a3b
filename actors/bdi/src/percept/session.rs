//! News about one shopper.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::act::Act;
use crate::advice::{Rationale, Split};
use crate::cart::Cart;
use crate::command::LineChange;
use crate::delivery::Delivery;
use crate::id::{Category, IntentionId, ProductId, Sku};
use crate::need::Unmet;
use crate::order::Orders;
use crate::summary::Summary;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SessionEvent {
    /// What the shopper wrote and what it means. `cart` is `None` when the shop could not be read.
    Message {
        text: String,
        acts: Vec<Act>,
        cart: Option<Cart>,
    },
    Found {
        findings: Findings,
    },
    /// The cart as read back after `asked`, or `None` when the shop could not be reached.
    CartWritten {
        asked: Vec<LineChange>,
        cart: Option<Cart>,
    },
    /// A connected shop's cart, between two messages.
    CartRead {
        cart: Cart,
    },
    /// Empty where the shop could not tell.
    DeliveryQuoted {
        deliveries: Vec<Delivery>,
    },
    OrdersRead {
        orders: Orders,
    },
    Viewed {
        product: ProductId,
    },
    Ordered {
        lines: Vec<OrderLine>,
    },
    Summarized {
        summary: Summary,
    },
    Due,
    /// The merchant has ended this purchase or request.
    EndedByHand {
        intention: IntentionId,
    },
    /// Staff have dealt with this request.
    Closed {
        intention: IntentionId,
    },
}

impl SessionEvent {
    /// The products that this event speaks of.
    pub fn products(&self) -> Vec<ProductId> {
        match self {
            Self::Message { acts, .. } => acts.iter().flat_map(Act::products).cloned().collect(),
            Self::Found { findings } => findings.products.clone(),
            Self::CartWritten { asked, .. } => asked.iter().map(|change| change.product.clone()).collect(),
            Self::Viewed { product } => vec![product.clone()],
            Self::CartRead { .. }
            | Self::DeliveryQuoted { .. }
            | Self::OrdersRead { .. }
            | Self::Closed { .. }
            | Self::Ordered { .. }
            | Self::Summarized { .. }
            | Self::Due
            | Self::EndedByHand { .. } => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderLine {
    pub sku: Sku,
    pub quantity: u32,
    pub category: Option<Category>,
    /// It has achieved a purchase in another of the customer's sessions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_credited: bool,
}

/// What a search came back with, best first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub products: Vec<ProductId>,
    /// The constraints that nothing met: `products` are then the nearest.
    pub unmet: Vec<Unmet>,
    /// The size from an earlier purchase that applies to this kind of product.
    pub kept_size: Option<String>,
    /// Whether `products` leaves out further matches.
    pub has_more: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rationales: BTreeMap<ProductId, Rationale>,
    /// Where more fit than a list holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<Split>,
}
