//! What the shop says about shipping.

use serde::{Deserialize, Serialize};

use crate::id::Sku;
use crate::money::Money;
use crate::time::Time;

/// One way of shipping, for a cart or in general.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    pub method: String,
    pub costs: Option<Money>,
    /// The earliest and the latest day of arrival, for a cart.
    pub arrives: Option<(Time, Time)>,
    /// In the shop's words, such as "1-3 days".
    pub takes: Option<String>,
    /// The cart value from which it costs nothing.
    pub free_from: Option<Money>,
}

/// What is to be shipped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shipment {
    Cart,
    /// This variant on its own.
    Variant(Sku),
    /// Nothing yet, so the shop's general terms.
    Anything,
}
