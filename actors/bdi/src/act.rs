//! The closed set of things that a shopper's message can mean.

use serde::{Deserialize, Serialize};

use crate::id::{ProductId, Sku};
use crate::need::{Need, Options};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "act", rename_all = "snake_case")]
pub enum Act {
    /// Look for something, or narrow the search that is under way.
    Seek {
        need: Need,
        manner: Manner,
    },
    Cheaper,
    More,
    Add {
        item: Item,
        quantity: Option<i64>,
    },
    SetQuantity {
        item: Item,
        quantity: i64,
    },
    ChangeQuantity {
        item: Item,
        by: i64,
    },
    Remove {
        item: Item,
    },
    /// Exchange a cart line for the variant with the item's options.
    Swap {
        item: Item,
    },
    /// A product named with nothing said about it: an answer to a question, or a wish to see it.
    Point {
        item: Item,
    },
    Undo,
    ClearCart,
    ShowCart,
    Checkout,
    Ask {
        item: Item,
        topic: Topic,
    },
    Compare {
        products: Vec<ProductId>,
    },
    /// Go back to an earlier purchase, or see the list again.
    Resume {
        need: Need,
    },
    /// Give up the purchase of this kind of thing.
    Drop {
        need: Need,
    },
    GiveUp,
    Dislike {
        item: Item,
    },
    Yes,
    No,
    Greet,
    Thank,
    /// Shipping, returns, payment and the like.
    Service,
    Unclear,
}

/// How a wish relates to the purchase that is under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    #[default]
    Plain,
    Also,
    Instead,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// What the shopper's words can refer to. Anything but exactly one leads to a question.
    pub candidates: Vec<ProductId>,
    pub options: Options,
    /// Set when the shopper gave a SKU or a GTIN.
    pub sku: Option<Sku>,
    /// A fuzzy reading, which must be confirmed before it changes the cart.
    pub is_guess: bool,
    /// Found among the products that this shopper looked at earlier.
    pub is_remembered: bool,
}

impl Item {
    pub fn of(product: ProductId) -> Self {
        Self { candidates: vec![product], ..Self::default() }
    }

    pub fn only(&self) -> Option<&ProductId> {
        match self.candidates.as_slice() {
            [product] => Some(product),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Price,
    Stock,
    Details,
}

impl Act {
    pub fn item(&self) -> Option<&Item> {
        match self {
            Self::Add { item, .. }
            | Self::SetQuantity { item, .. }
            | Self::ChangeQuantity { item, .. }
            | Self::Remove { item }
            | Self::Swap { item }
            | Self::Point { item }
            | Self::Ask { item, .. }
            | Self::Dislike { item } => Some(item),
            _ => None,
        }
    }

    pub fn item_mut(&mut self) -> Option<&mut Item> {
        match self {
            Self::Add { item, .. }
            | Self::SetQuantity { item, .. }
            | Self::ChangeQuantity { item, .. }
            | Self::Remove { item }
            | Self::Swap { item }
            | Self::Point { item }
            | Self::Ask { item, .. }
            | Self::Dislike { item } => Some(item),
            _ => None,
        }
    }

    pub fn products(&self) -> &[ProductId] {
        match self {
            Self::Compare { products } => products,
            _ => self.item().map_or(&[], |item| &item.candidates),
        }
    }
}
