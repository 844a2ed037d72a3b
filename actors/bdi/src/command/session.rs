//! What the Planner asks of the other actors during a turn.

use serde::{Deserialize, Serialize};

use crate::act::Topic;
use crate::advice::{Facet, Rationale, Split};
use crate::cart::Shortage;
use crate::delivery::{Delivery, Shipment};
use crate::id::{ProductId, Sku};
use crate::money::Money;
use crate::need::{Need, Options, Record, Unmet, has_options};
use crate::offer::{Offer, OfferedVariant};
use crate::request::News;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum SessionCommand {
    /// For the Retriever.
    Search { query: Box<Query> },
    /// For the Retriever: something that goes with this product.
    FindAddOn { product: ProductId },
    /// For the Retriever.
    QuoteDelivery { shipment: Shipment },
    /// For the Retriever: the shopper's latest orders, and the one with this number if it is hers.
    ReadOrders { number: Option<String> },
    /// For the Cart Manager, in this order.
    SetLines { changes: Vec<LineChange> },
    /// For the Chatter. It ends the turn.
    Reply { speech: Vec<Say> },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub need: Need,
    /// The latest first. One applies only where this kind of product comes in that size.
    pub earlier_sizes: Vec<String>,
    pub skip: Vec<ProductId>,
    /// What the purchase has asked about already.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub asked: Vec<Facet>,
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
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    pub options: Options,
    /// The variant that `price` is for: the cheapest of those that fit best.
    pub sku: Option<Sku>,
    pub price: Option<Money>,
    pub is_buyable: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rationale: Option<Rationale>,
}

impl Showing {
    pub fn of(offer: &Offer, options: &Options) -> Self {
        Self::for_need(offer, &Need { options: options.clone(), ..Need::default() })
    }

    pub(crate) fn for_need(offer: &Offer, need: &Need) -> Self {
        let options = offer.applicable(&need.options);
        let best = offer.variants.iter().min_by_key(|variant| {
            let amount = variant.price.map(|price| price.amount);
            let misfit = !has_options(&variant.options, &options) || need.excludes(&variant.options);
            (amount.is_none(), misfit, !variant.is_buyable(), amount.map(|amount| need.budget.miss(amount)), amount)
        });
        let is_buyable = offer.buyable(&options).next().is_some();
        Self {
            product: offer.id.clone(),
            sku: best.map(|variant| variant.sku.clone()),
            price: best.and_then(|variant| variant.price),
            is_buyable,
            options,
            rationale: None,
        }
    }

    pub(crate) fn of_variant(offer: &Offer, variant: &OfferedVariant) -> Self {
        Self { sku: Some(variant.sku.clone()), price: variant.price, ..Self::of(offer, &variant.options) }
    }
}

/// One thing to tell the shopper. The Chatter takes titles and figures from the offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "say", rename_all = "snake_case")]
pub enum Say {
    List {
        items: Vec<Showing>,
        kind: ListKind,
        has_more: bool,
    },
    Comparison {
        items: Vec<Showing>,
    },
    /// The item's rationale says why.
    Pick {
        item: Showing,
    },
    /// The products' texts do not tell which is better for what was asked.
    NoPick,
    AskSplit {
        split: Split,
    },
    Delivery {
        shipment: Shipment,
        deliveries: Vec<Delivery>,
    },
    NotSold {
        label: String,
    },
    Unmet {
        unmet: Unmet,
        need: Box<Need>,
    },
    NothingMore,
    NothingCheaper,
    NothingDearer,
    /// A second wish in one message, which waits its turn.
    Later {
        label: String,
    },
    KeptSize {
        size: String,
    },
    OfferSize {
        size: String,
    },
    Answer {
        item: Showing,
        topic: Topic,
        is_remembered: bool,
    },
    NotRemembered,
    /// No product has this name, or has it any longer.
    NotListed {
        name: String,
    },
    Discount {
        product: ProductId,
    },
    /// The shop has taken the promotion with this label out of the cart.
    DiscountGone {
        label: String,
    },
    /// Other products than those sought are reduced. They get no cards, so that the list stays.
    ReducedElsewhere {
        items: Vec<Showing>,
    },
    NoBargain,
    Confidential,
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
        options: Options,
    },
    /// What can be had when one of `options` is changed.
    OtherVariants {
        product: ProductId,
        options: Options,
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
        min: u32,
        max: u32,
        step: u32,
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
    /// With `is_corrected`, the shop has already changed the line.
    LineShort {
        sku: Sku,
        shortage: Shortage,
        is_corrected: bool,
    },
    NotInCart,
    NothingToUndo,
    Cart,
    Total,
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
    AskRemove {
        product: ProductId,
    },
    AskQuantity {
        product: ProductId,
        quantity: i64,
    },
    AskSwap {
        product: ProductId,
        to: Showing,
    },
    AskUndo,
    AskClear,
    AskFitCart,
    Outdated,
    AskDirection {
        current: String,
        other: String,
    },
    OfferAddOn {
        item: Showing,
    },
    LeadBackToCart {
        product: ProductId,
    },
    LeadBackToList {
        label: String,
        products: Vec<ProductId>,
    },
    Dropped {
        label: String,
    },
    Farewell,
    Noted,
    Greeting,
    Welcome,
    Help {
        departments: Vec<String>,
    },
    Service {
        entry: Option<String>,
    },
    AfterSale {
        news: News,
    },
    HandOver,
    Contact,
    /// Which languages faden speaks.
    Languages,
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
    Reduced,
    /// For a need that was told by its use.
    Suited,
    Record(Record),
}

/// A reply's cards: its latest list or, without one, the products that it speaks of.
pub fn cards(speech: &[Say], limit: usize) -> Vec<&Showing> {
    let is_list = |say: &&Say| matches!(say, Say::List { .. } | Say::Comparison { .. } | Say::AskWhich { .. });
    if let Some(list) = speech.iter().rfind(is_list) {
        return list.showings().iter().take(limit).collect();
    }
    let mut cards: Vec<&Showing> = Vec::new();
    let carded = speech.iter().filter(|say| !matches!(say, Say::ReducedElsewhere { .. } | Say::AskSwap { .. }));
    for showing in carded.flat_map(Say::showings) {
        if cards.len() < limit && cards.iter().all(|card| card.product != showing.product) {
            cards.push(showing);
        }
    }
    cards
}

impl Say {
    /// The products that it shows with a price.
    pub fn showings(&self) -> &[Showing] {
        match self {
            Self::List { items, .. }
            | Self::Comparison { items }
            | Self::AskWhich { items }
            | Self::ReducedElsewhere { items } => items,
            Self::Answer { item, .. }
            | Self::Pick { item }
            | Self::AskAdd { item }
            | Self::OfferAddOn { item }
            | Self::AskSwap { to: item, .. } => std::slice::from_ref(item),
            _ => &[],
        }
    }

    /// The products that the Chatter needs among the offers to say this.
    pub fn products(&self) -> Vec<&ProductId> {
        match self {
            Self::LineSet { change } | Self::LineCorrected { change, .. } => vec![&change.product],
            Self::AskSwap { product, to } => vec![product, &to.product],
            Self::LeadBackToList { products, .. } => products.iter().collect(),
            Self::Discount { product }
            | Self::PriceMoved { product, .. }
            | Self::SoldOut { product, .. }
            | Self::NoSuchVariant { product, .. }
            | Self::OtherVariants { product, .. }
            | Self::NotForSale { product }
            | Self::OnlyLeft { product, .. }
            | Self::AlreadyInCart { product, .. }
            | Self::AskOption { product, .. }
            | Self::AskRemove { product }
            | Self::AskQuantity { product, .. }
            | Self::LeadBackToCart { product } => vec![product],
            _ => self.showings().iter().map(|item| &item.product).collect(),
        }
    }
}
