//! News about one shopper.

use serde::{Deserialize, Serialize};

use crate::act::Act;
use crate::belief::session::{Cart, Summary};
use crate::command::LineChange;
use crate::id::{Category, ProductId, Sku};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SessionNews {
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderLine {
    pub sku: Sku,
    pub quantity: u32,
    pub category: Option<Category>,
}

/// What a search came back with, best first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub products: Vec<ProductId>,
    /// Set when nothing met every constraint: `products` are then the nearest.
    pub unmet: Option<Unmet>,
    /// Whether the size from an earlier purchase applied to this kind of product.
    pub kept_size: bool,
    /// Words of the need that the catalogue does not know.
    pub unknown: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unmet {
    Budget,
    Option(String),
    Quality,
    /// The shop has this kind of thing, but none can be bought.
    Availability,
    Kind,
}
