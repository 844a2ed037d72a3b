//! When a sale price holds: by Google's one column, or by a column each for its first and its last day.

use std::ops::Range;

use chrono::{DateTime, NaiveTime, TimeDelta, Utc};
use faden_bdi::time::Time;

use super::cell::{iso_time, quote, stated};
use super::date::Calendar;
use super::table::{Column, Names, Row, Table};
use crate::explain::words::{Language, say};

pub(super) const WHOLE: Names = &["salepriceeffectivedate", "sonderangebotszeitraum"];
/// A label that has one of these as a part speaks of a sale, and names one of its ends by a word from the other lists.
const SALE: Names = &["sale", "special", "promo", "aktion", "angebot", "sonderpreis", "valid", "gültig"];
const FIRST: Names = &["start", "starts", "from", "begin", "beginn", "beginnt", "von", "ab"];
const LAST: Names = &["end", "ends", "to", "until", "ende", "endet", "bis"];

#[derive(Default)]
pub(super) struct Periods {
    whole: Option<usize>,
    first: Option<usize>,
    last: Option<usize>,
    calendar: Calendar,
}

fn names_an_end(column: &Column, ends: Names) -> bool {
    let label = column.label.to_lowercase();
    let is_end = |word: &str| {
        // As in "Aktionsende".
        let stem = SALE.iter().find_map(|sale| word.strip_prefix(sale)).map(|rest| rest.trim_start_matches('s'));
        ends.iter().any(|end| word == *end || stem == Some(end.trim_start_matches('s')))
    };
    SALE.iter().any(|part| column.key.contains(part)) && label.split(|c: char| !c.is_alphabetic()).any(is_end)
}

impl Periods {
    pub fn of(table: &Table) -> anyhow::Result<Self> {
        let [first, last] = [FIRST, LAST].map(|ends| table.columns.iter().position(|it| names_an_end(it, ends)));
        let calendar = Calendar::of(table.cells(first).chain(table.cells(last)));
        Ok(Self { whole: table.column(WHOLE)?, first, last, calendar })
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> + use<> {
        [self.whole, self.first, self.last].into_iter().flatten()
    }

    /// An end that the row leaves open lies as far away as time goes.
    pub fn on(&self, row: &Row, l: Language) -> Result<Range<Time>, String> {
        // A last day without a time of day counts in full.
        let in_full = |end: Time, is_day: bool| end.checked_add_signed(TimeDelta::days(is_day.into())).unwrap_or(end);
        if let Some(text) = stated(row.get(self.whole)) {
            let period = text.split_once('/');
            let period = period.and_then(|(from, to)| Some(iso_time(from)?..in_full(iso_time(to)?, !to.contains(':'))));
            return period.ok_or_else(|| say!(l, "row-no-period", value = quote(text)));
        }
        let time = |column: Option<usize>| {
            let read = |text| self.calendar.time(text).map_err(|fault| l.say(fault, &[("value", &quote(text))]));
            stated(row.get(column)).map(read).transpose()
        };
        let end = time(self.last)?.map(|end| in_full(end, end.time() == NaiveTime::MIN));
        Ok(time(self.first)?.unwrap_or(DateTime::<Utc>::MIN_UTC)..end.unwrap_or(DateTime::<Utc>::MAX_UTC))
    }
}
