//! What each column of a price file is taken for.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::import::period::{self, Periods};
use crate::import::table::{Names, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Role {
    /// A SKU, product or GTIN.
    Product,
    Competitor,
    Price,
    SalePrice,
    SalePeriod,
    Shipping,
    Currency,
    Date,
    Availability,
    Condition,
    Ignored,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = ImportedColumn)]
pub struct Column {
    pub label: String,
    pub role: Role,
}

/// The narrowest first. `id` comes last, because it may only number the rows.
#[rustfmt::skip]
const KEYS: Names = &[
    "sku", "artikelnummer", "artikelnr", "artnr", "produktnummer", "productnumber", "productcode", "offerid", "itemid",
    "gtin", "ean", "gtin13", "ean13", "eancode", "eangtin", "gtinean", "upc", "barcode",
    "productid", "produktid", "itemgroupid", "product", "produkt", "artikel", "subject", "id",
];
/// Where a plain `price` stands beside a longer name, it is our own.
#[rustfmt::skip]
const PRICES: Names = &[
    "competitorprice", "konkurrenzpreis", "wettbewerberpreis", "wettbewerbspreis", "mitbewerberpreis", "benchmark",
    "benchmarkprice", "benchmarkpriceamountmicros", "benchmarkpricemicros", "price", "preis", "amount", "betrag", "prix",
    "bruttopreis", "verkaufspreis", "pricecents", "pricemicros", "amountmicros",
];
#[rustfmt::skip]
const COMPETITORS: Names = &[
    "competitor", "competitorname", "konkurrent", "konkurrenz", "wettbewerber", "mitbewerber", "händler", "haendler",
    "anbieter", "shop", "shopname", "seller", "merchant", "retailer", "store", "domain", "sellername", "merchantname",
    "storename", "retailername", "marchand", "vendeur", "venditore",
];
#[rustfmt::skip]
const CURRENCIES: Names = &[
    "benchmarkcurrency", "benchmarkpricecurrencycode", "competitorcurrency", "currency", "currencycode", "währung",
    "waehrung", "devise", "valuta",
];
#[rustfmt::skip]
const DATES: Names = &[
    "observedat", "date", "datum", "timestamp", "zeitstempel", "zeitpunkt", "stand", "lastchecked", "lastupdate",
    "lastupdated", "updatedat", "time", "data",
];
const AVAILABILITIES: Names = &["competitoravailability", "availability", "verfügbarkeit", "instock", "lieferbar"];

/// A label with one of these speaks of the competitor, and a label that starts with one of those of the shop itself.
const THEIRS: Names = &["competitor", "konkurren", "wettbewerb", "mitbewerb", "rival", "benchmark", "their"];
const OURS: Names = &["our", "own", "my", "your", "eigen", "unser", "mein", "ihr"];

impl Role {
    /// The labels that settle it, the preferred first.
    pub(super) fn names(self) -> Names {
        match self {
            Self::Product => KEYS,
            Self::Competitor => COMPETITORS,
            Self::Price => PRICES,
            Self::SalePrice => &["competitorsaleprice"],
            Self::SalePeriod => period::WHOLE,
            Self::Shipping => &["competitorshipping"],
            Self::Currency => CURRENCIES,
            Self::Date => DATES,
            Self::Availability => AVAILABILITIES,
            Self::Condition => &["competitorcondition"],
            Self::Ignored => &["ignored"],
        }
    }

    /// Failing those: parts of a label that suggest it, and parts that rule it out.
    #[rustfmt::skip]
    fn hints(self) -> (Names, Names) {
        const TIMES: Names = &["date", "datum", "time", "zeit", "day", "tage", "dauer", "délai", "weight", "gewicht",
            "method", "art", "country", "land", "from", "until", "incl", "inkl", "total", "percent", "prozent", "status"];
        match self {
            Self::SalePrice => (
                &["saleprice", "specialprice", "promoprice", "discountprice", "discountedprice", "reducedprice",
                    "offerprice", "dealprice", "aktionspreis", "angebotspreis", "sonderpreis", "prixpromo", "prixsoldé"],
                TIMES,
            ),
            Self::Shipping => (
                &["shipping", "postage", "deliverycost", "deliveryfee", "deliveryprice", "deliverycharge", "versand",
                    "porto", "lieferkosten", "fraisdeport", "fraisdelivraison", "spedizione"],
                TIMES,
            ),
            Self::Date => (
                &["date", "datum", "time", "zeitpunkt", "scraped", "crawled", "checked", "seen", "fetched", "collected",
                    "captured", "recorded", "observed", "retrieved", "erfasst", "geprüft", "aktualisiert", "abgerufen", "erhoben"],
                &["deliver", "liefer", "ship", "versand", "valid", "gültig", "until", "effective", "release", "avail",
                    "lead", "zone", "start", "enddat", "expir", "price", "preis", "candidate"],
            ),
            Self::Availability => (
                &["stock", "availab", "verfügbar", "verfuegbar", "lieferbar", "lieferstatus", "lager", "bestand",
                    "vorrätig", "disponib"],
                // A column that says the opposite would be read the wrong way round.
                &["date", "datum", "outof", "unavail", "notin", "stockcode", "lagerort"],
            ),
            Self::Condition => (&["condition", "zustand", "état", "condizion"], &["conditions"]),
            _ => (&[], &[]),
        }
    }
}

/// `Label=role`.
pub fn correction(text: &str) -> Result<(String, Role), String> {
    let role = text.rsplit_once('=').and_then(|(label, role)| Some((label, Role::from_str(role.trim(), true).ok()?)));
    role.map(|(label, role)| (label.trim().to_owned(), role)).ok_or_else(|| {
        let roles: Vec<_> = Role::value_variants().iter().map(faden_actors::code).collect();
        format!("write LABEL=ROLE, where ROLE is one of {}", roles.join(", "))
    })
}

pub(super) struct Roles {
    /// Each row takes the first of them that the shop knows.
    pub keys: Vec<usize>,
    pub periods: Periods,
    others: BTreeMap<Role, usize>,
}

impl Roles {
    pub fn of(table: &Table) -> anyhow::Result<Self> {
        let mut keys: Vec<_> = table.all_named(KEYS).collect();
        if keys.len() > 1 {
            keys.pop_if(|last| table.columns[*last].key == "id");
        }
        let mut roles = Self { keys, periods: Periods::of(table)?, others: BTreeMap::new() };
        let is_single = |role: &&Role| !matches!(role, Role::Product | Role::SalePeriod | Role::Ignored);
        for role in Role::value_variants().iter().filter(is_single) {
            roles.others.extend(table.column(role.names())?.map(|column| (*role, column)));
        }
        let has = |column: usize, parts: Names| parts.iter().any(|part| table.columns[column].key.contains(part));
        // In a file with both prices, a plain "sale price" is ours too.
        let is_mixed = table.all_named(PRICES).count() > 1 && roles.get(Role::Price).is_some_and(|it| has(it, THEIRS));
        for role in [Role::SalePrice, Role::Shipping, Role::Availability, Role::Condition, Role::Date] {
            let (wanted, unwanted) = role.hints();
            let fits = |column: &usize| {
                let is_ours = OURS.iter().any(|start| table.columns[*column].key.starts_with(start))
                    || (is_mixed && role == Role::SalePrice && !has(*column, THEIRS));
                roles.role_of(*column) == Role::Ignored && has(*column, wanted) && !has(*column, unwanted) && !is_ours
            };
            let guess = (0..table.columns.len()).filter(fits).min_by_key(|column| !has(*column, THEIRS));
            if let Some(column) = guess {
                roles.others.entry(role).or_insert(column);
            }
        }
        if roles.get(Role::SalePrice).is_none() {
            roles.periods = Periods::default();
        }
        Ok(roles)
    }

    pub fn get(&self, role: Role) -> Option<usize> {
        self.others.get(&role).copied()
    }

    fn role_of(&self, column: usize) -> Role {
        let keys = self.keys.iter().map(|key| (Role::Product, *key));
        let others = self.others.iter().map(|(role, own)| (*role, *own));
        let mut all = keys.chain(others).chain(self.periods.columns().map(|own| (Role::SalePeriod, own)));
        all.find(|(_, own)| *own == column).map_or(Role::Ignored, |(role, _)| role)
    }

    pub fn columns(&self, table: &Table) -> Vec<Column> {
        let labelled = table.columns.iter().enumerate().filter(|(_, column)| !column.label.is_empty());
        labelled.map(|(at, column)| Column { label: column.label.clone(), role: self.role_of(at) }).collect()
    }
}
