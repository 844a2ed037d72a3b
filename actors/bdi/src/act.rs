//! The closed set of things that a shopper's message can mean.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::advice::Pick;
use crate::id::{ProductId, Sku};
use crate::need::{Need, Options};
use crate::request::Details;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "act", rename_all = "snake_case")]
pub enum Act {
    /// Look for something, or narrow the search that is under way.
    Seek {
        need: Need,
        manner: Manner,
    },
    /// Below the price of `than` or, without it, below all that was just shown.
    Cheaper {
        than: Option<ProductId>,
    },
    Dearer,
    More,
    /// Make sure that the cart holds the item. A `quantity` is the line's target.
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
    /// Exchange the cart line of `item` for `to`, which is the same product where it has no candidates.
    Swap {
        item: Item,
        to: Item,
    },
    /// A product named with nothing said about it: an answer to a question, or a wish to see it.
    Point {
        item: Item,
    },
    Undo,
    ClearCart,
    /// Lower each cart line to what can be had, and go on to the checkout.
    FitCart,
    ShowCart,
    Checkout,
    Ask {
        item: Item,
        topic: Topic,
    },
    Compare {
        products: Vec<ProductId>,
    },
    /// Which of these to take. The best-founded pick comes first, and there is none where their texts are silent.
    Recommend {
        products: Vec<ProductId>,
        picks: Vec<Pick>,
    },
    /// Shipping costs and time, in a shop that can tell them. `entry` is the FAQ's on shipping.
    Delivery {
        item: Item,
        entry: Option<String>,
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
    /// Understood, and nothing is to be done: "not yet", "let me think".
    Wait,
    Greet,
    Thank,
    Bye,
    /// What the shop sells and what the assistant can do.
    Help {
        departments: Vec<String>,
    },
    /// Shipping, returns, payment and the like, with the FAQ entry that answers it.
    Service {
        entry: Option<String>,
    },
    /// Where an order stands, in a shop that can tell. `entry` is the FAQ's on that.
    OrderStatus {
        number: Option<String>,
        entry: Option<String>,
    },
    /// Open a request to staff, or add to the open one.
    Request {
        details: Details,
    },
    WithdrawRequest,
    /// A wish to talk to staff that has not become a request.
    Human,
    /// How to reach staff, for a matter that an FAQ entry may not settle.
    Contact,
    /// Haggling, or a question about discounts, with the products that may have one.
    Bargain {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        reduced: Vec<ProductId>,
    },
    /// A question about costs, margins or competitors.
    Pry,
    /// The size that this customer had on an earlier visit. It is offered, never assumed.
    Recall {
        size: String,
    },
    /// The message was written on this product's page.
    OnPage {
        product: ProductId,
    },
    /// The message tells of goods or a use that nothing in the shop answers to.
    Unmatched {
        words: Vec<String>,
    },
    /// A tap on an answer to a question that is no longer open.
    Outdated,
    /// Small talk, or something said on the side.
    Remark,
    /// The shopper writes in this language, and is answered in it from now on.
    SwitchLanguage {
        code: String,
    },
    /// A message in a language that faden does not speak.
    Foreign,
    /// A cart change without an item, which needs a yes first.
    Confirm {
        change: Box<Act>,
    },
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
    /// It is one of the choices that a question offered.
    Chosen,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    /// What the shopper's words can refer to. Anything but exactly one leads to a question.
    pub candidates: Vec<ProductId>,
    #[serde(skip_serializing_if = "Options::is_empty")]
    pub options: Options,
    /// Set when one variant is meant, as by its SKU or GTIN.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sku: Option<Sku>,
    /// A fuzzy reading, which must be confirmed before it changes the cart.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_guess: bool,
    /// The name that the shopper gave, where no product has it and the candidates only share a part of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_name: Option<String>,
    /// Sought among the products that this shopper looked at earlier.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_remembered: bool,
    /// The price on the card that was tapped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen_price: Option<Decimal>,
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
    /// The passages of the product's text that hold one of these words.
    Fact(Vec<String>),
    /// These passages of the product's text, which a language model chose.
    Quoted(Vec<String>),
    /// Something on which the product's text is silent.
    Unstated,
}

impl Act {
    pub fn item(&self) -> Option<&Item> {
        match self {
            Self::Add { item, .. }
            | Self::SetQuantity { item, .. }
            | Self::ChangeQuantity { item, .. }
            | Self::Remove { item }
            | Self::Swap { item, .. }
            | Self::Point { item }
            | Self::Ask { item, .. }
            | Self::Delivery { item, .. }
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
            | Self::Swap { item, .. }
            | Self::Point { item }
            | Self::Ask { item, .. }
            | Self::Delivery { item, .. }
            | Self::Dislike { item } => Some(item),
            _ => None,
        }
    }

    pub fn products(&self) -> impl Iterator<Item = &ProductId> {
        let further = match self {
            Self::Compare { products } | Self::Recommend { products, .. } | Self::Bargain { reduced: products } => {
                products.as_slice()
            }
            Self::Swap { to, .. } => &to.candidates,
            Self::Cheaper { than } => than.as_slice(),
            _ => &[],
        };
        self.item().into_iter().flat_map(|item| &item.candidates).chain(further)
    }

    pub fn changes_cart(&self) -> bool {
        matches!(
            self,
            Self::Add { .. }
                | Self::SetQuantity { .. }
                | Self::ChangeQuantity { .. }
                | Self::Remove { .. }
                | Self::Swap { .. }
                | Self::Undo
                | Self::ClearCart
                | Self::FitCart
        )
    }
}
