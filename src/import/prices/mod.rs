//! Competitor price files: rows, matched against the catalogue, as percepts and a report.

mod columns;
mod offer;
mod row;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use anyhow::ensure;
use chrono::{NaiveTime, TimeDelta};
use faden_actors::digest_hex;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::market::gap_percent;
use faden_bdi::money::{Currency, Money};
use faden_bdi::policy::BeliefPolicy;
use faden_bdi::time::Time;
use itertools::Itertools;
use row::Layout;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::columns::{Column, Role, correction};
pub use super::Problem;
use super::cell::quote;
use super::table::Table;
pub use crate::explain::words::Language;
use crate::explain::words::say;

const MAX_ROWS: usize = 500_000;
const SOURCE: &str = "price-file";

/// What a file cannot say for itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The competitor, for rows that name none
    #[arg(long)]
    pub competitor: Option<String>,
    /// What the prices count
    #[arg(long, value_enum, default_value_t)]
    pub unit: Unit,
    /// Take a column for something else, as in "Last seen=date" or "Stock=ignored". It can be repeated
    #[arg(long = "column", value_name = "LABEL=ROLE", value_parser = correction)]
    pub columns: Vec<(String, Role)>,
}

/// What one unit of each currency is worth in the shop's.
pub type Rates = BTreeMap<Currency, Decimal>;

/// What a file is read against.
pub struct Context<'a> {
    pub beliefs: &'a ShopBeliefs,
    pub policy: &'a BeliefPolicy,
    pub rates: &'a Rates,
    pub now: Time,
    /// Of the console's page. Without one, messages are English and name the command line's flags.
    pub page: Option<Language>,
}

impl Context<'_> {
    fn language(&self) -> Language {
        self.page.unwrap_or_default()
    }

    fn with_flag(&self, message: String, flag: &str) -> String {
        if self.page.is_some() { message } else { format!("{message} ({flag})") }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// 189.00
    #[default]
    Whole,
    /// 18900
    Cents,
    /// 189000000
    Micros,
}

/// One competitor's price for something that the shop sells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub line: u64,
    pub product: ProductId,
    /// `None` where the row speaks of the whole product.
    pub sku: Option<Sku>,
    pub competitor: String,
    /// With shipping, in the shop's currency. `None` where it is sold out.
    pub price: Option<Money>,
    pub our_price: Money,
    /// `None` where the row has no date: it counts as observed on import.
    pub observed_at: Option<Time>,
}

/// What a file says. Nothing is believed until its [`events`](Self::events) are put on the queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub imported_at: Time,
    pub columns: Vec<Column>,
    /// In the file's order.
    pub taken: Vec<Observation>,
    /// The offers that are sold out. Each is among the problems too.
    pub withdrawn: Vec<Observation>,
    /// Rows that gave way to a newer or lower price for the same offer.
    pub superseded: usize,
    pub problems: Vec<Problem>,
}

/// Fails only where the file as a whole cannot be read. A file whose rows are all bad gives an empty import.
pub fn parse(bytes: &[u8], options: &Options, context: &Context) -> anyhow::Result<Import> {
    let l = context.language();
    let called = [say!(l, "file-key-column"), say!(l, "file-price-column")];
    let required = [(called[0].as_str(), Role::Product.names()), (called[1].as_str(), Role::Price.names())];
    let renamed = options.columns.iter().map(|(label, role)| (label.as_str(), role.names()[0])).collect_vec();
    let mut table = Table::parse(bytes, &required, &renamed, l)?;
    for (label, _) in renamed {
        let is_there = table.columns.iter().any(|column| column.is_labelled(label));
        ensure!(is_there, say!(l, "file-unknown-column", column = quote(label)));
    }
    let mut problems = std::mem::take(&mut table.problems);
    ensure!(table.rows.len() + problems.len() > 0, say!(l, "file-no-rows"));
    ensure!(table.rows.len() <= MAX_ROWS, say!(l, "file-many-rows", limit = MAX_ROWS));
    let (layout, mut observations) = (Layout::of(&table, options, context)?, Vec::new());
    for row in &table.rows {
        match layout.observation(row) {
            Ok(observation) => observations.push(observation),
            Err(cause) => problems.push(row.problem(say!(l, "row-left-out", cause = cause))),
        }
    }
    let read = observations.len();
    let (taken, withdrawn): (Vec<_>, Vec<_>) =
        one_per_offer(observations, context.beliefs).into_iter().partition(|seen| seen.price.is_some());
    let sold_out = |seen: &Observation| say!(l, "row-sold-out", competitor = quote(&seen.competitor));
    problems.extend(withdrawn.iter().map(|seen| Problem { line: seen.line, message: sold_out(seen) }));
    problems.sort_by_key(|problem| problem.line);
    let (columns, superseded) = (layout.roles.columns(&table), read - taken.len() - withdrawn.len());
    Ok(Import { imported_at: context.now, columns, superseded, taken, withdrawn, problems })
}

/// The newest price, and the lowest of equally new ones. Sending them all would replay the file's history each time.
fn one_per_offer(observations: Vec<Observation>, beliefs: &ShopBeliefs) -> Vec<Observation> {
    let seller = |seen: &Observation| (seen.product.clone(), seen.competitor.to_lowercase());
    let product_wide: HashSet<_> = observations.iter().filter(|seen| seen.sku.is_none()).map(seller).collect();
    let offer = |seen: &Observation| {
        // As in τ, a variant at the product's price is the same offer as the product.
        let at_products_price =
            beliefs.product(seen.product.as_str()).and_then(|product| product.price_of(None)) == Some(seen.our_price);
        (seller(seen), seen.sku.clone().filter(|_| !(at_products_price && product_wide.contains(&seller(seen)))))
    };
    let newest_first = observations
        .into_iter()
        .sorted_by_key(|seen| (Reverse(seen.observed_at.unwrap_or(Time::MAX_UTC)), seen.amount()));
    newest_first.unique_by(offer).sorted_by_key(|seen| seen.line).collect()
}

impl Observation {
    pub fn subject(&self) -> &str {
        self.sku.as_ref().map_or(self.product.as_str(), Sku::as_str)
    }

    fn amount(&self) -> Decimal {
        self.price.map_or(Decimal::MAX, |price| price.amount)
    }

    fn fingerprint(&self) -> String {
        format!("{} {} {} {:?}", self.subject(), self.competitor.to_lowercase(), self.amount(), self.observed_at)
    }
}

impl Import {
    /// CloudEvents, the deepest undercut first, so that no discount is started only to be replaced by the next row.
    ///
    /// Their ids are new with each import, so that it refreshes undated prices. A row's `evidence` stays the same in
    /// whichever file it turns up, so that it never confirms its own held price.
    pub fn events(&self) -> impl Iterator<Item = Value> {
        let all = || self.withdrawn.iter().chain(&self.taken);
        let import = digest(&format!("{} {}", all().map(Observation::fingerprint).join("\n"), self.imported_at));
        let gap = |seen: &Observation| seen.price.map_or(Decimal::MAX, |price| gap_percent(seen.our_price, price));
        all().sorted_by_cached_key(|seen| Reverse(gap(seen))).map(move |seen| {
            let data = match seen.price {
                Some(Money { amount, currency }) => json!({
                    "competitor": seen.competitor,
                    "amount": amount.to_string(),
                    "currency": currency,
                    "evidence": digest(&seen.fingerprint()),
                }),
                None => json!({"competitor": seen.competitor, "available": false}),
            };
            json!({
                "specversion": "1.0",
                "id": format!("{import}-{}", seen.line),
                "source": SOURCE,
                "type": "competitor_price.observed",
                "time": self.time_of(seen),
                "subject": seen.subject(),
                "data": data,
            })
        })
    }

    /// Today's date without a time means now, or it would lose against a price that came earlier today.
    fn time_of(&self, seen: &Observation) -> Time {
        let is_today = |time: &Time| time.time() == NaiveTime::MIN && self.imported_at - *time < TimeDelta::days(1);
        seen.observed_at.filter(|time| !is_today(time)).unwrap_or(self.imported_at).min(self.imported_at)
    }
}

fn digest(text: &str) -> String {
    digest_hex(text, 8)
}
