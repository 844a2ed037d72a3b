//! Decimal amounts with a currency.

use std::str::FromStr;

use derive_more::Display;
use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy, dec};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

/// Prices outside this range are noise, and refusing them keeps all later arithmetic from overflowing.
const PRICE_RANGE: std::ops::RangeInclusive<Decimal> = dec!(0.005)..=dec!(1_000_000_000);

/// An ISO 4217 code.
#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Debug, Display, SerializeDisplay, DeserializeFromStr,
)]
#[debug("{self}")]
#[display("{}", self.as_str())]
pub struct Currency([u8; 3]);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a currency: expected three letters, such as CHF")]
pub struct NotACurrency(String);

impl Currency {
    pub const CHF: Self = Self(*b"CHF");
    pub const EUR: Self = Self(*b"EUR");

    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl FromStr for Currency {
    type Err = NotACurrency;

    fn from_str(code: &str) -> Result<Self, NotACurrency> {
        <[u8; 3]>::try_from(code.trim().as_bytes())
            .ok()
            .filter(|letters| letters.iter().all(u8::is_ascii_alphabetic))
            .map(|letters| Self(letters.map(|letter| letter.to_ascii_uppercase())))
            .ok_or_else(|| NotACurrency(code.chars().take(20).collect()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[display("{currency} {}", self.rounded())]
pub struct Money {
    pub amount: Decimal,
    pub currency: Currency,
}

impl Money {
    pub fn new(amount: Decimal, currency: Currency) -> Self {
        Self { amount, currency }
    }

    /// The amount with exactly two decimals, as a shop displays it.
    pub fn rounded(self) -> Decimal {
        let mut amount = self.amount.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero);
        amount.rescale(2);
        amount
    }

    pub fn times(self, quantity: u32) -> Self {
        Self::new(self.amount.saturating_mul(quantity.into()), self.currency)
    }

    /// Whether anything could really be sold or bought for this amount.
    pub fn is_price(self) -> bool {
        PRICE_RANGE.contains(&self.amount)
    }
}

/// `part` as a percentage of `whole`, or zero where there is no whole.
pub fn percent_of(part: Decimal, whole: Decimal) -> Decimal {
    part.saturating_mul(Decimal::ONE_HUNDRED).checked_div(whole).unwrap_or_default()
}

/// `percent` percent of `whole`.
pub fn share(percent: Decimal, whole: Decimal) -> Decimal {
    whole.saturating_mul(percent) / Decimal::ONE_HUNDRED
}

/// For estimates. What is charged stays decimal.
pub(crate) fn float(amount: Decimal) -> f32 {
    amount.to_f32().unwrap_or_default()
}

/// An estimate with this many decimals.
pub(crate) fn decimal(estimate: f32, decimals: u32) -> Decimal {
    Decimal::new(libm::roundf(estimate * 10_u32.pow(decimals) as f32) as i64, decimals)
}
