//! Dates as spreadsheets and people write them.

use std::sync::LazyLock;

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta};
use faden_bdi::time::Time;
use regex::Regex;

use super::cell::iso_time;

const NOT_A_DATE: &str = "row-no-date";
/// The first three letters, in English and German.
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar mär mrz", "apr", "may mai", "jun", "jul", "aug", "sep", "oct okt", "nov", "dec dez"];
/// 1970-01-01 as a spreadsheet counts days.
const SERIAL_EPOCH: f64 = 25_569.0;

static PARTS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\w+)([-./, ]+)(\w+)[-./, ]+(\d+)(?:[, T]+(.+))?$").expect("the pattern is valid"));

/// Whether a column puts the day or the month first, as far as its dates tell.
#[derive(Clone, Copy, Default)]
pub(super) struct Calendar {
    day_first: bool,
    month_first: bool,
}

impl Calendar {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut calendar = Self::default();
        for parts in cells.filter_map(|text| PARTS.captures(text)) {
            if let (Ok(first @ ..=31), Ok(second)) = (parts[1].parse::<u32>(), parts[3].parse::<u32>()) {
                calendar.day_first |= first > 12;
                calendar.month_first |= second > 12;
            }
        }
        calendar
    }

    /// The error is the id of a message about the cell.
    pub fn time(self, text: &str) -> Result<Time, &'static str> {
        if let Some(time) = iso_time(text).or_else(|| counted(text)) {
            return Ok(time);
        }
        let parts = PARTS.captures(text).ok_or(NOT_A_DATE)?;
        let (first, second, third) = (&parts[1], &parts[3], &parts[4]);
        let is_word = |part: &str| part.starts_with(char::is_alphabetic);
        let day_first = date(third, second, first);
        let date = match (day_first, date(third, first, second)) {
            _ if first.len() == 4 && !is_word(first) => date(first, second, third),
            // Nobody writes the month first with points.
            _ if parts[2].starts_with('.') && !is_word(first) => day_first,
            (Some(a), Some(b)) if a != b && self.day_first == self.month_first => {
                return Err("row-unclear-date");
            }
            (a, b) if self.month_first => b.or(a),
            (a, b) => a.or(b),
        };
        let time = parts.get(5).map_or(Some(NaiveTime::MIN), |time| time_of_day(time.as_str()));
        date.zip(time).map(|(date, time)| date.and_time(time).and_utc()).ok_or(NOT_A_DATE)
    }
}

fn date(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let name: String = month.to_lowercase().chars().take(3).collect();
    let named =
        || (1..).zip(MONTHS).find(|(_, names)| names.split(' ').any(|known| known == name)).map(|month| month.0);
    let century = if year.len() == 2 { 2000 } else { 0 };
    NaiveDate::from_ymd_opt(year.parse::<i32>().ok()? + century, month.parse().ok().or_else(named)?, day.parse().ok()?)
}

fn time_of_day(text: &str) -> Option<NaiveTime> {
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    formats.iter().find_map(|format| NaiveTime::parse_from_str(text.trim_end_matches(" Uhr"), format).ok())
}

/// A bare number: a spreadsheet's day count, `20261223`, or Unix seconds or milliseconds.
fn counted(text: &str) -> Option<Time> {
    match text.split(['.', ',']).next()?.len() {
        5 => {
            let seconds =
                (text.replace(',', ".").parse::<f64>().ok().filter(|days| days.is_finite())? - SERIAL_EPOCH) * 86_400.0;
            DateTime::UNIX_EPOCH.checked_add_signed(TimeDelta::try_seconds(seconds.round() as i64)?)
        }
        8 => Some(NaiveDate::parse_from_str(text, "%Y%m%d").ok()?.and_time(NaiveTime::MIN).and_utc()),
        10 => DateTime::from_timestamp(text.parse().ok()?, 0),
        13 => DateTime::from_timestamp_millis(text.parse().ok()?),
        _ => None,
    }
}
