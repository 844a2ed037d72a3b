//! News about the shop and its market. None of it is personal.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::belief::former::Former;
use crate::command::ShopCommand;
use crate::id::{IntentionId, ProductId, Sku};
use crate::listing::{Limits, Listing, PricePoint};
use crate::money::{Currency, Money};
use crate::need::Options;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ShopEvent {
    /// The shop's own description of a product.
    Listed {
        sheet: Box<ProductSheet>,
        /// What was known of it, and of its variants, when they were last delisted.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        former: Vec<Former>,
    },
    Delisted {
        product: ProductId,
    },
    Price {
        subject: String,
        price: ClaimedPrice,
    },
    Stock {
        subject: String,
        quantity: Option<i64>,
    },
    CompetitorPrice {
        subject: String,
        competitor: String,
        price: ClaimedPrice,
        /// Names the document that the price was read from. Reading it again is no second observation.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        evidence: Option<String>,
    },
    CompetitorSoldOut {
        subject: String,
        competitor: String,
    },
    Sold {
        subject: String,
        quantity: u32,
    },
    /// From the shop's past orders, which may have been reported as they came.
    SoldEarlier {
        subject: String,
        quantity: u32,
    },
    /// The merchant's word on an intention that `product`'s intentions hold.
    #[serde(rename = "ruling")]
    MerchantDecision {
        product: ProductId,
        intention: IntentionId,
        #[serde(rename = "ruling")]
        decision: MerchantDecision,
        /// Those that the merchant saw. An approval of others is not followed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        terms: Option<String>,
    },
    /// The switch that stops all strategy.
    Pause {
        paused: bool,
    },
    /// A command has been carried out.
    Done {
        product: ProductId,
        command: ShopCommand,
    },
    /// Time has passed, or the settings may have changed.
    Due {
        product: ProductId,
    },
}

impl ShopEvent {
    pub fn listed(sheet: ProductSheet) -> Self {
        Self::Listed { sheet: sheet.into(), former: Vec::new() }
    }

    /// The SKU, product or GTIN of which a feed speaks.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Price { subject, .. }
            | Self::Stock { subject, .. }
            | Self::CompetitorPrice { subject, .. }
            | Self::CompetitorSoldOut { subject, .. }
            | Self::Sold { subject, .. }
            | Self::SoldEarlier { subject, .. } => Some(subject),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MerchantDecision {
    Approve,
    Reject,
    End,
    /// The merchant has switched the promotion off in the shop.
    SwitchedOff,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimedPrice {
    pub amount: Option<Decimal>,
    pub currency: Option<Currency>,
}

impl From<Money> for ClaimedPrice {
    fn from(money: Money) -> Self {
        Self { amount: Some(money.amount), currency: Some(money.currency) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProductSheet {
    pub id: ProductId,
    /// The key under which a connected shop knows the product. Such a shop outranks any feed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shop_id: Option<String>,
    pub currency: Currency,
    pub listing: Listing,
    pub variants: Vec<VariantSheet>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VariantSheet {
    pub sku: Sku,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shop_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gtin: Option<String>,
    /// The manufacturer's part number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mpn: Option<String>,
    pub options: Options,
    /// Gross.
    pub price: Option<Decimal>,
    /// The shop could not say whether another price replaces it, so a known one stands.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_price_unsure: bool,
    /// Gross. What it costs when it is not on sale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regular_price: Option<Decimal>,
    /// Net.
    pub cost: Option<Decimal>,
    pub vat_percent: Decimal,
    /// `None` where stock is not tracked.
    pub stock: Option<u32>,
    #[serde(skip_serializing_if = "Limits::is_default")]
    pub limits: Limits,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_prices: Vec<PricePoint>,
}
