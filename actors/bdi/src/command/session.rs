//! Commands on behalf of one shopper.

use serde::{Deserialize, Serialize};

use crate::act::Topic;
use crate::id::{ProductId, Sku};
use crate::money::Money;
use crate::need::{Need, Options};
use crate::percept::Unmet;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum SessionCommand {
    /// For the Retriever.
    Search { query: Query },
    /// For the Retriever: something that goes with this product.
    FindAddOn { product: ProductId },
    /// For the Cart Manager, in this order.
    SetLines { changes: Vec<LineChange> },
    /// For the Chatter. It ends the turn.
    Reply { speech: Vec<Say> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub need: Need,
    /// Applies only where this kind of product comes in that size.
    pub earlier_size: Option<String>,
    pub skip: Vec<ProductId>,
}

/// "Set this line to `to`."
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineChange {
    pub product: ProductId,
    pub sku: Sku,
    pub from: u32,
    pub to: u32,
}

/// A product as a reply shows it: priced for the variants that fit `options`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Showing {
    pub product: ProductId,
    pub options: Options,
    pub price: Option<Money>,
}

/// One thing to tell the shopper. The Chatter takes titles and figures from the shelf.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "say", rename_all = "snake_case")]
pub enum Say {
    List {
        items: Vec<Showing>,
        kind: ListKind,
    },
    NotSold {
        words: Vec<String>,
    },
    NoMatchFor {
        words: Vec<String>,
    },
    Unmet {
        unmet: Unmet,
        need: Box<Need>,
    },
    NothingMore,
    NothingCheaper,
    KeptSize {
        size: String,
    },
    Answer {
        item: Showing,
        topic: Topic,
        is_remembered: bool,
    },
    NotRemembered,
    Discount {
        product: ProductId,
    },
    PriceMoved {
        product: ProductId,
        from: Money,
        to: Money,
    },
    SoldOut {
        product: ProductId,
        options: Options,
    },
    NoSuchVariant {
        product: ProductId,
        axis: String,
        value: String,
    },
    NotForSale {
        product: ProductId,
    },
    OnlyLeft {
        product: ProductId,
        sku: Sku,
        units: u32,
    },
    BadQuantity {
        max: u32,
    },
    LineSet {
        change: LineChange,
    },
    AlreadyInCart {
        product: ProductId,
        sku: Sku,
        quantity: u32,
    },
    /// The shop set the line to something else than was asked.
    LineCorrected {
        change: LineChange,
        actual: u32,
    },
    NotInCart,
    NothingToUndo,
    Cart,
    Checkout,
    CartUnavailable,
    AskOption {
        product: ProductId,
        axis: String,
        values: Vec<String>,
    },
    AskWhich {
        items: Vec<Showing>,
    },
    AskWhat,
    AskAdd {
        item: Showing,
    },
    AskChange {
        product: ProductId,
    },
    AskDirection {
        current: Vec<String>,
        other: ProductId,
    },
    OfferAddOn {
        item: Showing,
    },
    LeadBackToCart {
        product: ProductId,
    },
    LeadBackToList {
        items: Vec<Showing>,
    },
    Dropped,
    Farewell,
    Noted,
    Greeting,
    Welcome,
    Service,
    Unclear,
    OfferHelp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ListKind {
    Matches,
    Nearest,
    Alternatives,
    Again,
    Comparison,
}
