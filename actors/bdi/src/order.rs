//! A customer's own orders, as the shop tells them to that customer.

use serde::{Deserialize, Serialize};

use crate::money::Money;
use crate::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Orders {
    /// The latest first, and then one that was asked for by its number.
    Own(Vec<PlacedOrder>),
    NotLoggedIn,
    Unavailable,
}

/// Its states are in the shop's own words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlacedOrder {
    pub number: String,
    pub placed_at: Time,
    pub total: Money,
    pub state: String,
    pub payment: Option<String>,
    /// Each name with its quantity.
    pub goods: Vec<(String, u32)>,
    pub parcels: Vec<Parcel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parcel {
    pub method: String,
    pub state: String,
    /// The first and the last day, while those are still to be expected.
    pub arrives: Option<(Time, Time)>,
    /// Links, or bare codes where the carrier has none.
    pub tracking: Vec<String>,
}

impl PlacedOrder {
    pub fn has_number(&self, number: &str) -> bool {
        self.number.eq_ignore_ascii_case(number)
    }
}
