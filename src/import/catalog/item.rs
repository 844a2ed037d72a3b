//! Which column holds what, and one row as a variant.

use faden_bdi::id::ProductId;
use faden_bdi::money::{Currency, Money};
use faden_bdi::percept::VariantSheet;
use faden_bdi::time::Time;
use itertools::Itertools;
use rust_decimal::Decimal;

use super::columns::*;
use super::extra::{self, Extra};
use super::{Defaults, IGNORED, Problem};
use crate::import::cell::{self, Notation, quote, stated};
use crate::import::period::Periods;
use crate::import::table::{Names, Row, Table};

const INACTIVE: &str = "0 -1 false falsch no nein inactive inaktiv disabled deaktiviert draft entwurf archived private";
const YES: &str = "1 x true wahr yes ja";

const MAX_ID_CHARS: usize = 255;

/// One row that can be loaded.
pub(super) struct Item<'a> {
    pub row: &'a Row,
    pub product: ProductId,
    pub names_group: bool,
    pub variant: VariantSheet,
    pub link: Option<&'a str>,
    pub image: Option<&'a str>,
    pub rating: Option<Decimal>,
    pub changes_at: Option<Time>,
}

/// A column of numbers.
struct Figures {
    column: Option<usize>,
    label: String,
    notation: Notation,
    currency: Option<Currency>,
}

pub(super) struct Layout {
    /// A shop has one: that of most prices.
    pub currency: Currency,
    pub title: Option<usize>,
    pub brand: Option<usize>,
    pub categories: Vec<usize>,
    pub further_categories: Option<usize>,
    pub description: Option<usize>,
    pub cross_sellings: Option<usize>,
    pub extras: Vec<Extra>,
    rating: Figures,
    id: Option<usize>,
    group: Option<usize>,
    axes: Vec<(&'static str, Option<usize>)>,
    price: Figures,
    sale_price: Figures,
    periods: Periods,
    cost: Figures,
    currency_column: Option<usize>,
    quantity: Figures,
    availability: Option<usize>,
    gtin: Option<usize>,
    mpn: Option<usize>,
    link: Option<usize>,
    image: Option<usize>,
    active: Vec<usize>,
    blocked: Option<usize>,
    vat: Figures,
    vat_percent: Decimal,
    now: Time,
}

impl Figures {
    fn of(table: &Table, names: Names) -> anyhow::Result<Self> {
        let column = table.column(names)?;
        let header = column.map(|column| &table.columns[column]);
        Ok(Self {
            column,
            label: header.map(|header| header.label.clone()).unwrap_or_default(),
            notation: Notation::of(table.cells(column)),
            currency: header.and_then(|header| header.currency),
        })
    }

    fn read<T>(&self, row: &Row, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>, String> {
        let text = Some(row.get(self.column)).filter(|text| !text.is_empty());
        text.map(|text| parse(text).map_err(|fault| format!("{} {} {fault}", self.label, quote(text)))).transpose()
    }
}

impl Layout {
    pub fn of(table: &Table, defaults: &Defaults, now: Time, problems: &mut Vec<Problem>) -> anyhow::Result<Self> {
        let axes = AXES.iter().map(|(axis, names)| table.column(names).map(|column| (*axis, column)));
        let known = ROLES.into_iter().chain(AXES).flat_map(|(_, names)| table.all_named(names));
        let price = Figures::of(table, PRICE)?;
        let periods = if table.column(SALE_PRICE)?.is_some() { Periods::of(table)? } else { Periods::default() };
        let figures =
            |names| Figures::of(table, names).map(|it| Figures { notation: it.notation.or(price.notation), ..it });
        let mut layout = Self {
            currency: defaults.currency,
            title: table.column(TITLE)?,
            brand: table.column(BRAND)?,
            categories: table.all_named(CATEGORY).collect(),
            description: table.column(DESCRIPTION)?,
            cross_sellings: table.all_named(CROSS_SELLINGS).next(),
            rating: Figures::of(table, RATING)?,
            extras: extra::fit_for_shoppers(table, &known.chain(periods.columns()).collect_vec()),
            id: table.column(ID)?,
            group: table.column(GROUP)?,
            axes: axes.try_collect()?,
            sale_price: figures(SALE_PRICE)?,
            periods,
            cost: figures(COST)?,
            currency_column: table.column(CURRENCY)?,
            quantity: figures(QUANTITY)?,
            availability: table.column(AVAILABILITY)?,
            gtin: table.column(GTIN)?,
            mpn: table.all_named(MPN).next(),
            link: table.column(LINK)?,
            image: table.column(IMAGE)?,
            active: table.all_named(ACTIVE).collect(),
            blocked: table.all_named(BLOCKED).next(),
            further_categories: table.column(FURTHER_CATEGORIES)?,
            vat: Figures::of(table, VAT)?,
            price,
            vat_percent: defaults.vat_percent,
            now,
        };
        layout.currency = layout.usual_currency(table).unwrap_or(defaults.currency);
        problems.extend(layout.overlooked_price(table));
        Ok(layout)
    }

    /// Each column's label, and what it is taken for.
    pub fn roles(&self, table: &Table) -> Vec<(String, &'static str)> {
        let role = |column: usize| {
            let is_read = |names: Names| {
                let count = if names == CATEGORY || names == ACTIVE { usize::MAX } else { 1 };
                table.all_named(names).take(count).contains(&column)
            };
            let extra = self.extras.iter().any(|extra| extra.column == column).then_some("option or attribute");
            let period = self.periods.columns().contains(&column).then_some("sale_price_effective_date");
            ROLES.into_iter().chain(AXES).find(|(_, names)| is_read(names)).map(|(role, _)| role).or(period).or(extra)
        };
        table.columns.iter().enumerate().map(|(at, it)| (it.label.clone(), role(at).unwrap_or(IGNORED))).collect()
    }

    pub fn is_for_sale(&self, row: &Row) -> bool {
        let says = |words: &str, text: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(text));
        !says(YES, row.get(self.blocked)) && !self.active.iter().any(|column| says(INACTIVE, row.get(*column)))
    }

    fn usual_currency(&self, table: &Table) -> Option<Currency> {
        let prices = table.rows.iter().filter_map(|row| self.money(&self.price, row, row.get(self.price.column)).ok());
        let counts = prices.map(|price| price.currency).counts();
        counts
            .into_iter()
            .max_by_key(|(currency, count)| (*count, *currency == self.currency, *currency))
            .map(|most| most.0)
    }

    /// Without this remark, a header such as `net price` would quietly leave a shop that sells nothing.
    fn overlooked_price(&self, table: &Table) -> Option<Problem> {
        let similar =
            table.columns.iter().find(|column| ["price", "preis", "vk"].iter().any(|part| column.key.contains(part)));
        let label = quote(&similar.filter(|_| self.price.column.is_none())?.label);
        let message =
            format!("no column is called price, so nothing can be bought; rename {label} if it is the gross price");
        Some(Problem { line: table.header_line, message })
    }

    /// The variant on this row. `remarks` gets the values that it has to do without.
    pub fn item<'a>(&self, row: &'a Row, remarks: &mut Vec<String>) -> Result<Item<'a>, String> {
        let sku = identifier(row.get(self.id), "id")?.ok_or("the id is empty")?;
        let product = identifier(row.get(self.group), "item_group_id")?.unwrap_or(sku).into();
        stated(row.get(self.title)).ok_or_else(|| format!("id {} has no title", quote(sku)))?;
        let price = self.amount(&self.price, row)?;
        let sale = or_remark(self.sale(row, price), remarks);
        let option =
            |(axis, column): &(&str, _)| Some((axis.to_string(), cell::plain_number(stated(row.get(*column))?).into()));
        let gtin = stated(row.get(self.gtin))
            .map(|text| cell::gtin(text).map_err(|fault| format!("gtin {} {fault}", quote(text))));
        let variant = VariantSheet {
            sku: sku.into(),
            gtin: or_remark(gtin.transpose(), remarks),
            mpn: stated(row.get(self.mpn)).map(str::to_owned),
            options: self.axes.iter().filter_map(option).collect(),
            price: sale.and_then(|sale| sale.price).or(price),
            regular_price: sale.and_then(|sale| sale.price).and(price),
            cost: or_remark(self.amount(&self.cost, row), remarks),
            vat_percent: self.vat.read(row, |text| vat_percent(self.vat.notation, text))?.unwrap_or(self.vat_percent),
            stock: self.stock(row)?,
            ..VariantSheet::default()
        };
        let [link, image] = [self.link, self.image].map(|column| or_remark(web_address(row.get(column)), remarks));
        let rating = or_remark(self.rating(row), remarks);
        let names_group = stated(row.get(self.group)).is_some();
        Ok(Item {
            row,
            product,
            names_group,
            variant,
            link,
            image,
            rating,
            changes_at: sale.and_then(|sale| sale.changes_at),
        })
    }

    fn money(&self, figures: &Figures, row: &Row, text: &str) -> Result<Money, String> {
        let amount = figures.notation.amount(text)?;
        let beside = stated(row.get(self.currency_column))
            .map(|word| cell::currency(word).ok_or_else(|| format!("is in the unknown currency {}", quote(word))));
        let currency = amount.currency.or(figures.currency).or(beside.transpose()?);
        Ok(Money::new(amount.value, currency.unwrap_or(self.currency)))
    }

    fn amount(&self, figures: &Figures, row: &Row) -> Result<Option<Decimal>, String> {
        figures.read(row, |text| match self.money(figures, row, text)? {
            money if money.currency != self.currency => {
                Err(format!("is not in the file's currency, {}", self.currency))
            }
            money if !money.is_price() => Err("is not between 0.01 and a billion".to_owned()),
            money if money.amount.scale() < 2 => Ok(money.rounded()),
            money => Ok(money.amount),
        })
    }

    fn sale(&self, row: &Row, regular: Option<Decimal>) -> Result<Option<Sale>, String> {
        let Some(price) = self.amount(&self.sale_price, row)? else { return Ok(None) };
        if regular.is_some_and(|regular| price > regular) {
            return Err(format!("sale_price {price} is above the price"));
        }
        let period = self.periods.on(row, Default::default()).map_err(|fault| format!("sale_price: {fault}"))?;
        let changes_at = [period.start, period.end].into_iter().find(|time| (self.now..Time::MAX_UTC).contains(time));
        Ok(Some(Sale { price: period.contains(&self.now).then_some(price), changes_at }))
    }

    /// Exports write 0 for a product that nobody has rated.
    fn rating(&self, row: &Row) -> Result<Option<Decimal>, String> {
        let stars = self.rating.read(row, |text| match self.rating.notation.amount(text)?.value {
            stars if (Decimal::ZERO..=5.into()).contains(&stars) => Ok(stars),
            _ => Err("is not between 0 and 5".to_owned()),
        });
        Ok(stars?.filter(|stars| !stars.is_zero()))
    }

    fn stock(&self, row: &Row) -> Result<Option<u32>, String> {
        let quantity = self.quantity.read(row, |text| self.quantity.notation.whole_number(text))?;
        // An oversold variant has none left.
        let units = quantity.map(|quantity| u32::try_from(quantity.max(0)).unwrap_or(u32::MAX));
        let availability = row.get(self.availability);
        match availability.to_lowercase().replace([' ', '_', '-', '.'], "").as_str() {
            "" | "instock" | "limitedavailability" | "auflager" | "verfügbar" | "lieferbar" => Ok(units),
            "outofstock" | "soldout" | "discontinued" | "nichtauflager" | "nichtverfügbar" | "ausverkauft" => {
                Ok(Some(0))
            }
            // Orders are taken whatever is on the shelf.
            "preorder" | "backorder" | "availablefororder" | "vorbestellt" | "vorbestellbar" => Ok(None),
            _ => Err(format!(
                "availability {} is not in_stock, out_of_stock, preorder or backorder",
                quote(availability)
            )),
        }
    }
}

#[derive(Clone, Copy)]
struct Sale {
    /// `None` outside the sale's period.
    price: Option<Decimal>,
    changes_at: Option<Time>,
}

fn or_remark<T>(value: Result<Option<T>, String>, remarks: &mut Vec<String>) -> Option<T> {
    value.map_err(|remark| remarks.push(remark)).ok().flatten()
}

fn identifier<'a>(text: &'a str, column: &str) -> Result<Option<&'a str>, String> {
    if text.chars().count() > MAX_ID_CHARS {
        Err(format!("{column} {} is longer than {MAX_ID_CHARS} characters", quote(text)))
    } else if text.contains("E+") && cell::plain_number(text) != text {
        Err(format!("{column} {} was rounded by a spreadsheet: format the column as text", quote(text)))
    } else {
        Ok(stated(text))
    }
}

/// These end up in links on a shopper's screen, so no other scheme will do.
fn web_address(text: &str) -> Result<Option<&str>, String> {
    let is_web = |text: &str| url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    match stated(text) {
        Some(text) if !is_web(text) => Err(format!("the link {} does not begin with https:// or http://", quote(text))),
        address => Ok(address),
    }
}
