//! What the shop charges this shopper, whose currency, tax state and tiers may differ from the catalogue's.

use std::collections::BTreeMap;
use std::time::Duration;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::product::Variant;
use super::{Belief, Verdict, Why};
use crate::cart::{Cart, Shortage};
use crate::id::Sku;
use crate::listing::{PriceDetails, Tier};
use crate::money::{Currency, Money};
use crate::percept::Percept;
use crate::time::{Time, after};

const MAX_KEPT_QUOTES: usize = 96;
const MAX_SHORTAGES: usize = 256;
/// By then the product has been read again, unless the shop withholds it from this shopper alone.
const SHORTAGE_HOLDS: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub sku: Sku,
    /// The catalogue price at the time, which tells when the quote is out of date.
    pub listed: Money,
    /// For the smallest quantity.
    pub price: Money,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiers: Vec<Tier>,
    /// The one that the shop strikes through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub regular_price: Option<Money>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<PriceDetails>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quoted {
    pub quotes: Vec<Quote>,
    /// The variants that are believed to be for sale, and that the shop does not sell.
    pub shortages: Vec<(Sku, Shortage)>,
    pub eligibility: Eligibility,
}

/// What decides whether this shopper gets one of faden's discounts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Eligibility {
    pub subscription: Subscription,
    pub displacement: Displacement,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subscription {
    #[default]
    Unknown,
    NotLoggedIn,
    Missing,
    Confirmed,
}

/// The carts in which a promotion of the merchant's that needs no code takes the place of faden's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Displacement {
    #[default]
    Nowhere,
    InSome,
    Everywhere,
}

impl Eligibility {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Quotes {
    by_sku: BTreeMap<Sku, Belief<Quote>>,
    /// The usual ratio of this shopper's prices to the catalogue's.
    rate: Option<(Decimal, Currency)>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    shortages: BTreeMap<Sku, Belief<Shortage>>,
    #[serde(skip_serializing_if = "Eligibility::is_default")]
    eligibility: Eligibility,
}

impl Quotes {
    pub const NONE: &'static Self = &Self {
        by_sku: BTreeMap::new(),
        rate: None,
        shortages: BTreeMap::new(),
        eligibility: Eligibility { subscription: Subscription::Unknown, displacement: Displacement::Nowhere },
    };

    /// τ.
    pub fn revise(&mut self, percept: &Percept<Quoted>, now: Time) -> Verdict {
        let Quoted { quotes, shortages, eligibility } = &percept.content;
        let is_sold = |sku: &Sku| quotes.iter().any(|quote| quote.sku == *sku);
        self.shortages.retain(|sku, known| !is_sold(sku) && after(known.observed_at, SHORTAGE_HOLDS) > now);
        let room = MAX_SHORTAGES.saturating_sub(self.shortages.len());
        let seen = shortages.iter().map(|(sku, it)| (sku.clone(), Belief::from_percept(*it, percept, now)));
        self.shortages.extend(seen.take(room));
        self.eligibility.displacement = eligibility.displacement;
        if eligibility.subscription != Subscription::Unknown {
            self.eligibility.subscription = eligibility.subscription;
        }
        self.revise_prices(percept, now)
    }

    fn revise_prices(&mut self, percept: &Percept<Quoted>, now: Time) -> Verdict {
        let quotes: Vec<_> = percept.content.quotes.iter().filter(|quote| quote.price.is_price()).collect();
        if quotes.iter().all(|quote| self.quote(&quote.sku) == Some(quote)) {
            return Verdict::Unchanged(Why::SameValue);
        }
        // A login or another currency changes all prices, not only those that were quoted again.
        let has_changed = |quote: &&Quote| self.quote(&quote.sku).is_some_and(|known| known != *quote);
        if quotes.iter().any(has_changed) {
            self.by_sku.clear();
        }
        let mut rates = Vec::new();
        for quote in quotes {
            rates.extend(quote.price.amount.checked_div(quote.listed.amount).map(|rate| (rate, quote.price.currency)));
            self.by_sku.insert(quote.sku.clone(), Belief::from_percept(quote.clone(), percept, now));
        }
        rates.sort();
        self.rate = rates.get(rates.len() / 2).copied();
        let currency = self.currency();
        self.by_sku.retain(|_, known| Some(known.value.price.currency) == currency);
        Verdict::Adopted(Why::ShopSaysSo)
    }

    /// What is kept between turns, where that is less: a turn has its products quoted again.
    pub fn cut_to(&self, cart: &Cart) -> Option<Self> {
        (self.by_sku.len() > MAX_KEPT_QUOTES).then(|| {
            let own =
                cart.lines.iter().filter_map(|line| Some((line.sku.clone(), self.by_sku.get(&line.sku)?.clone())));
            Self { by_sku: own.collect(), shortages: self.shortages.clone(), ..*self }
        })
    }

    pub fn quote(&self, sku: &Sku) -> Option<&Quote> {
        self.by_sku.get(sku).map(Belief::value)
    }

    pub fn shortage(&self, sku: &Sku, now: Time) -> Option<Shortage> {
        self.shortages.get(sku).filter(|known| after(known.observed_at, SHORTAGE_HOLDS) > now).map(|known| known.value)
    }

    pub fn eligibility(&self) -> Eligibility {
        self.eligibility
    }

    pub fn currency(&self) -> Option<Currency> {
        self.rate.map(|(_, currency)| currency)
    }

    /// The shop's own figure, unless the catalogue price has moved since.
    pub fn current(&self, variant: &Variant) -> Option<&Quote> {
        self.quote(&variant.sku).filter(|quote| Some(quote.listed) == variant.price.value())
    }

    /// The quoted price or else an estimate, which is good for a search and not for a reply.
    pub fn estimate(&self, variant: &Variant) -> Option<Money> {
        let listed = variant.price.value()?;
        let Some((rate, currency)) = self.rate else { return Some(listed) };
        let scaled = || Money::new(listed.amount.saturating_mul(rate).round_dp(2), currency);
        Some(self.current(variant).map_or_else(scaled, |quote| quote.price))
    }
}
