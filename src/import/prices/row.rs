//! One row of a price file as an observation.

use anyhow::ensure;
use chrono::TimeDelta;
use faden_bdi::belief::product::Product;
use faden_bdi::id::Sku;
use faden_bdi::money::{Currency, Money};
use faden_bdi::time::{Time, after};
use rust_decimal::{Decimal, dec};

use super::columns::{Role, Roles};
use super::{Context, Observation, Options, Unit, offer};
use crate::explain::words::{Language, say};
use crate::import::cell::{self, Notation, quote, stated};
use crate::import::date::Calendar;
use crate::import::table::{Row, Table};

const BENCHMARK: &str = "benchmark";
const MAX_NAME_CHARS: usize = 100;
/// A price this many times ours, or this small a part of it, is in another unit.
const UNIT_FACTOR: Decimal = dec!(20);
/// A date or time without an offset is read as UTC, and local clocks are at most this far ahead.
const MAX_ZONE_OFFSET: TimeDelta = TimeDelta::hours(14);

pub(super) struct Layout<'a> {
    table: &'a Table,
    pub roles: Roles,
    notation: Notation,
    unit: Unit,
    default_competitor: Option<String>,
    calendar: Calendar,
    context: &'a Context<'a>,
    l: Language,
}

impl<'a> Layout<'a> {
    pub fn of(table: &'a Table, options: &Options, context: &'a Context) -> anyhow::Result<Self> {
        let (roles, l) = (Roles::of(table)?, context.language());
        let header = &table.columns[roles.get(Role::Price).unwrap_or_default()];
        for (unit, name) in [(Unit::Micros, "micros"), (Unit::Cents, "cents")] {
            let fault = say!(l, "file-counts", column = quote(&header.label), unit = name);
            let is_settled = !header.key.ends_with(name) || options.unit == unit;
            ensure!(is_settled, context.with_flag(fault, &format!("--unit {name}")));
        }
        let named = options.competitor.as_deref().map(cell::clean).filter(|name| !name.is_empty()).map(String::from);
        let default_competitor = named.or(header.key.starts_with(BENCHMARK).then(|| BENCHMARK.to_owned()));
        ensure!(
            roles.get(Role::Competitor).is_some() || default_competitor.is_some(),
            context.with_flag(say!(l, "file-no-competitor"), "--competitor")
        );
        let amounts = [Role::Price, Role::SalePrice].into_iter().flat_map(|role| table.cells(roles.get(role)));
        let (notation, calendar) =
            (Notation::of(amounts).speaking(l), Calendar::of(table.cells(roles.get(Role::Date))));
        Ok(Self { table, roles, notation, unit: options.unit, default_competitor, calendar, context, l })
    }

    fn cell<'r>(&self, row: &'r Row, role: Role) -> Option<&'r str> {
        stated(row.get(self.roles.get(role)))
    }

    pub fn observation(&self, row: &Row) -> Result<Observation, String> {
        let ((product, sku), l) = (self.subject(row)?, self.l);
        let our_price =
            product.price_of(sku).ok_or_else(|| say!(l, "row-unpriced", product = quote(product.id().as_str())))?;
        let competitor = self.cell(row, Role::Competitor).or(self.default_competitor.as_deref());
        let competitor = competitor.ok_or_else(|| say!(l, "row-no-competitor"))?;
        if competitor.chars().count() > MAX_NAME_CHARS {
            return Err(say!(l, "row-long-competitor", value = quote(competitor), limit = MAX_NAME_CHARS));
        }
        if let Some(condition) = self.cell(row, Role::Condition).filter(|text| !offer::is_new(text)) {
            return Err(say!(l, "row-not-new", value = quote(condition)));
        }
        let is_available = self
            .cell(row, Role::Availability)
            .map(|text| offer::is_available(text).ok_or_else(|| say!(l, "row-availability", value = quote(text))));
        Ok(Observation {
            line: row.line,
            product: product.id().clone(),
            sku: sku.cloned(),
            competitor: competitor.to_owned(),
            price: is_available.unwrap_or(Ok(true))?.then(|| self.price(row, our_price)).transpose()?,
            our_price,
            observed_at: self.observed_at(row)?,
        })
    }

    /// The first of the row's keys that the shop knows.
    fn subject(&self, row: &Row) -> Result<(&'a Product, Option<&'a Sku>), String> {
        let mut cause = None;
        for &column in &self.roles.keys {
            let Some(text) = stated(row.get(column)) else { continue };
            let gtin = cell::gtin(text);
            let is_rounded = gtin.is_err() && text.to_uppercase().contains("E+");
            let number = if is_rounded { text.into() } else { cell::plain_number(text) };
            let spellings =
                [text, &number, gtin.as_deref().unwrap_or(text), &text.to_uppercase(), &text.to_lowercase()];
            if let Some((product, sku)) = spellings.iter().find_map(|key| self.context.beliefs.resolve(key)) {
                return Ok((product, sku));
            }
            let key = format!("{} {}", self.table.columns[column].label, quote(text));
            cause.get_or_insert_with(|| match is_rounded {
                true => say!(self.l, "row-rounded-key", key = key),
                false => say!(self.l, "row-unknown-key", key = key),
            });
        }
        Err(cause.unwrap_or_else(|| say!(self.l, "row-no-key")))
    }

    /// What a shopper would pay there: the lower of its two prices, with shipping.
    fn price(&self, row: &Row, ours: Money) -> Result<Money, String> {
        let (l, regular) = (self.l, row.get(self.roles.get(Role::Price)));
        let read = |role, text| self.amount(row, role, text, ours.currency).map(|amount| (amount, text));
        let on_sale = self.cell(row, Role::SalePrice).map(|text| read(Role::SalePrice, text)).transpose()?;
        let on_sale = match on_sale.filter(|(amount, _)| !amount.is_zero()) {
            Some(sale) => self.roles.periods.on(row, l)?.contains(&self.context.now).then_some(sale),
            None => None,
        };
        let regular = Some(regular).filter(|text| !text.is_empty()).map(|text| read(Role::Price, text)).transpose()?;
        let lowest = regular.into_iter().chain(on_sale).min();
        let (amount, text) = lowest.ok_or_else(|| say!(l, "row-no-price"))?;
        let (price, value) = (Money::new(amount, ours.currency), quote(text));
        if !price.is_price() && amount <= ours.amount {
            return Err(say!(l, "row-zero-price", value = value));
        } else if amount > ours.amount * UNIT_FACTOR {
            return Err(self.context.with_flag(say!(l, "row-high-price", value = value, ours = ours), "--unit"));
        } else if self.unit != Unit::Whole && amount * UNIT_FACTOR < ours.amount {
            let fault = say!(l, "row-low-price", value = value, price = price, ours = ours);
            return Err(self.context.with_flag(fault, "--unit"));
        }
        let charged = self.cell(row, Role::Shipping).filter(|text| !offer::is_free(text));
        let shipping = charged.map(|text| read(Role::Shipping, text)).transpose()?;
        match shipping.map(|(shipping, text)| (Money::new(amount.saturating_add(shipping), ours.currency), text)) {
            Some((total, text)) if total.amount < amount || !total.is_price() => {
                Err(say!(l, "row-shipping", value = quote(text)))
            }
            total => Ok(Money::new(total.map_or(price, |(total, _)| total).rounded(), ours.currency)),
        }
    }

    /// In whole units of the shop's currency.
    fn amount(&self, row: &Row, role: Role, text: &str, ours: Currency) -> Result<Decimal, String> {
        let (l, value) = (self.l, quote(text));
        let what = if role == Role::Shipping { say!(l, "row-the-shipping") } else { say!(l, "row-the-price") };
        let amount = self.notation.amount(text).map_err(|fault| format!("{what} {value} {fault}"))?;
        let per_whole = match self.unit {
            Unit::Whole => dec!(1),
            Unit::Cents => dec!(100),
            Unit::Micros => dec!(1_000_000),
        };
        let currency = amount.currency.or(self.stated_currency(row, role)?).unwrap_or(ours);
        let rate = (currency == ours).then_some(Decimal::ONE).or_else(|| self.context.rates.get(&currency).copied());
        let rate =
            rate.ok_or_else(|| say!(l, "row-currency", what = what, value = value, currency = currency, ours = ours))?;
        Ok((amount.value / per_whole).saturating_mul(rate))
    }

    fn stated_currency(&self, row: &Row, role: Role) -> Result<Option<Currency>, String> {
        let Some(word) = self.cell(row, Role::Currency) else {
            let in_header = |role| self.table.columns[self.roles.get(role)?].currency;
            let in_price = || self.notation.amount(self.cell(row, Role::Price)?).ok()?.currency;
            return Ok(in_header(role).or_else(in_price).or_else(|| in_header(Role::Price)));
        };
        cell::currency(word).map(Some).ok_or_else(|| say!(self.l, "row-no-currency", value = quote(word)))
    }

    fn observed_at(&self, row: &Row) -> Result<Option<Time>, String> {
        let Some(text) = Some(row.get(self.roles.get(Role::Date))).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let (l, value, Context { now, policy, .. }) = (self.l, quote(text), self.context);
        let time = self.calendar.time(text).map_err(|fault| l.say(fault, &[("value", &value)]))?;
        if time > *now + MAX_ZONE_OFFSET {
            Err(say!(l, "row-future-date", value = value))
        } else if after(time, policy.competitor_price_max_age) < *now {
            Err(say!(l, "row-old-date", value = value, age = l.span(policy.competitor_price_max_age)))
        } else {
            Ok(Some(time))
        }
    }
}
