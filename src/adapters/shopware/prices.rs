//! A variant's prices in all tiers and currencies, which the margin floor must hold for.

use std::collections::{BTreeSet, HashMap};

use faden_actors::ports::shop::ShopError;
use faden_bdi::listing::PricePoint;
use faden_bdi::money::{Currency, Money};
use rust_decimal::{Decimal, RoundingStrategy, dec};
use serde_json::json;

use super::admin::Admin;
use super::channel::ShopCurrency;
use super::row::{Price, Row};
use super::store::{Offered, Store, passer_by};

/// The currency that every product has a price in. Its id is the same in every shop.
const DEFAULT_CURRENCY: &str = "b7d2554b0ce847cd82f3ac9bd1c0dfca";
/// A stored net price this close to what follows from the gross one is that price, rounded.
const ROUNDING: Decimal = dec!(0.005);

#[derive(Clone)]
pub(super) struct Rates {
    own: ShopCurrency,
    /// Read only once a product has a price or a cost of its own in another currency.
    all: Option<Vec<ShopCurrency>>,
}

pub(super) async fn all_currencies(admin: &Admin) -> Result<Vec<ShopCurrency>, ShopError> {
    admin.search("currency", &json!({"includes": {"currency": ["id", "isoCode", "factor"]}})).await
}

impl Rates {
    pub fn new(own: &ShopCurrency) -> Self {
        Self { own: own.clone(), all: None }
    }

    pub async fn learn<'r>(&mut self, admin: &Admin, mut rows: impl Iterator<Item = &'r Row>) -> Result<(), ShopError> {
        if self.all.is_some() || !rows.any(|row| currencies(row).any(|id| id != self.own.id)) {
            return Ok(());
        }
        self.all = Some(match all_currencies(admin).await {
            Err(error @ ShopError::Refused(_)) => {
                tracing::warn!(%error, "products with prices in other currencies get no discount");
                Vec::new()
            }
            found => found?,
        });
        Ok(())
    }

    pub fn gross(&self, row: &Row) -> Option<Decimal> {
        let gross = self.amount(&row.price, &self.own.id, |price| price.gross)?;
        Some(gross.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero))
    }

    /// The price that the storefront strikes through.
    pub fn list_price(&self, row: &Row) -> Option<Decimal> {
        let listed = |price: &Price| price.list_price.as_ref().map_or(Decimal::ZERO, |list| list.gross);
        let gross = self.amount(&row.price, &self.own.id, listed).filter(|gross| *gross > Decimal::ZERO)?;
        Some(gross.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero))
    }

    pub fn cost(&self, row: &Row) -> Option<Decimal> {
        self.cost_in(row, &self.own.id)
    }

    /// Every net price besides the one that follows from `gross`.
    pub fn other_prices(&self, row: &Row, gross: Option<Decimal>, vat_percent: Decimal) -> Vec<PricePoint> {
        let untaxed =
            |gross: Decimal| gross.checked_div(Decimal::ONE.saturating_add(vat_percent / Decimal::ONE_HUNDRED));
        // Net and gross need not be linked, and some shoppers pay each.
        let lower_net = |price: &Price| untaxed(price.gross).map_or(price.net, |net| net.min(price.net));
        let listed = gross.and_then(untaxed);
        let ids: BTreeSet<_> = currencies(row).chain([self.own.id.as_str()]).collect();
        let mut points = Vec::new();
        for (prices, id) in price_lists(row).flat_map(|prices| ids.iter().map(move |id| (prices, *id))) {
            let Some(net) = self.amount(prices, id, lower_net) else { continue };
            if id != self.own.id || listed.is_none_or(|listed| net.saturating_sub(listed).abs() > ROUNDING) {
                points.push(self.point(row, id, net.round_dp(4)));
            }
        }
        points.sort_by_key(|point| (point.net.currency, point.net.amount));
        points.dedup();
        points
    }

    /// A currency that cannot be looked up has no known cost, which rules a discount out.
    fn point(&self, row: &Row, id: &str, net: Decimal) -> PricePoint {
        let code: Option<Currency> = self.currency(id).map(|currency| currency.iso_code);
        PricePoint { net: Money::new(net, code.unwrap_or(self.own.iso_code)), cost: code.and(self.cost_in(row, id)) }
    }

    /// Shopware's forms save an empty cost as zero.
    fn cost_in(&self, row: &Row, id: &str) -> Option<Decimal> {
        let known = row.purchase_prices.iter().filter(|cost| cost.net > Decimal::ZERO);
        self.amount(known, id, |cost| cost.net).map(|cost| cost.round_dp(4))
    }

    /// As Shopware does it: the currency's own entry, or else the default currency's, converted.
    fn amount<'p>(
        &self,
        prices: impl IntoIterator<Item = &'p Price> + Clone,
        id: &str,
        side: impl Fn(&Price) -> Decimal,
    ) -> Option<Decimal> {
        let entry = |id| prices.clone().into_iter().find(|price| price.currency_id == id).map(&side);
        entry(id).or_else(|| entry(DEFAULT_CURRENCY)?.checked_mul(self.currency(id)?.factor))
    }

    fn currency(&self, id: &str) -> Option<&ShopCurrency> {
        std::iter::once(&self.own).chain(self.all.iter().flatten()).find(|currency| currency.id == id)
    }
}

/// What a visitor pays for the variants that have advanced prices. Only Shopware knows whose rule holds for her.
/// It is `None` while the Store API does not answer.
pub(super) struct RulePrices(Option<HashMap<String, Offered>>);

impl RulePrices {
    pub async fn read<'r>(store: &Store, rows: impl Iterator<Item = &'r Row>) -> Self {
        let ids: Vec<_> = rows.filter(|row| row.active && !row.prices.is_empty()).map(|row| row.id.as_str()).collect();
        let offered = store.products(&passer_by(), &ids).await;
        let offered = offered.inspect_err(|error| tracing::warn!(%error, "rule prices stay as they were last read"));
        Self(offered.ok().map(|all| all.into_iter().map(|offer| (offer.id.clone(), offer)).collect()))
    }

    pub fn is_unsure(&self, row: &Row) -> bool {
        self.0.is_none() && !row.prices.is_empty()
    }

    /// The gross price for the least quantity, and the one that is struck through beside it.
    pub fn apply(&self, row: &Row, rates: &Rates) -> (Option<Decimal>, Option<Decimal>) {
        let (base, least) = (rates.gross(row), row.min_purchase.and_then(|it| it.try_into().ok()).unwrap_or(1));
        let offer = self.0.as_ref().and_then(|all| all.get(&row.id)).filter(|it| !it.calculated_prices.is_empty());
        let Some((offer, base)) = offer.zip(base) else { return (base, rates.list_price(row)) };
        // A visitor may see net prices.
        let taxed = |amount: Decimal| match offer.calculated_price.unit_price {
            unit if unit == base || unit.is_zero() => Some(amount),
            unit => Some(amount.checked_mul(base)?.checked_div(unit)?.round_dp(2)),
        };
        let price = offer.price_for(least);
        (taxed(price.unit_price), price.list_price.as_ref().and_then(|listed| taxed(listed.price)))
    }
}

fn price_lists(row: &Row) -> impl Iterator<Item = &Vec<Price>> {
    std::iter::once(&row.price).chain(row.prices.iter().map(|tier| &tier.price))
}

fn currencies(row: &Row) -> impl Iterator<Item = &str> {
    price_lists(row).chain([&row.purchase_prices]).flatten().map(|price| price.currency_id.as_str())
}
