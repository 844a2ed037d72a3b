//! The order of sizes.

use faden_bdi::need::{compact, measure, split_unit};
use rust_decimal::Decimal;

const LETTERS: [&str; 11] = ["xxxs", "xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl", "xxxxl", "xxxxxl"];

/// Letter sizes come before figures, and `W32/L34` counts by its width first.
fn rank(size: &str) -> Option<Vec<Decimal>> {
    let size = compact(size);
    let first = size.split(['/', '-', '(']).next()?;
    let spelt = match first.split_at_checked(1) {
        Some((count @ ("2" | "3" | "4" | "5"), end @ ("xl" | "xs"))) => "x".repeat(count.parse().ok()?) + &end[1..],
        _ => first.to_owned(),
    };
    if let Some(place) = LETTERS.iter().position(|letters| *letters == spelt) {
        return Some(vec![Decimal::NEGATIVE_ONE, place.into()]);
    }
    let figure = |part: &str| {
        let (figure, unit) = split_unit(part.trim_start_matches(char::is_alphabetic));
        Some(measure(figure, unit)?.0)
    };
    let figures: Vec<_> = size.split(['/', '-', 'x', '(']).map_while(figure).collect();
    (!figures.is_empty()).then_some(figures)
}

pub(crate) fn is_ordered(size: &str) -> bool {
    rank(size).is_some()
}

/// From small to large. Values that are no sizes, such as colours, come last and keep their order.
pub(crate) fn sort<T: AsRef<str>>(values: &mut [T]) {
    values.sort_by_cached_key(|value| {
        let rank = rank(value.as_ref());
        (rank.is_none(), rank)
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_go_from_small_to_large() {
        for sizes in [
            &["2XS", "XS", "S", "M/L", "XL", "XXL", "3XL", "one size"][..],
            &["9", "9,5", "10", "EU 42", "43-46"],
            &["250 g", "500g", "1 kg"],
            &["W30/L34", "W32/L30", "W32/L32"],
            &["90x200", "160 x 200 cm", "160 x 210 cm"],
        ] {
            let mut sorted: Vec<_> = sizes.iter().rev().copied().collect();
            super::sort(&mut sorted);
            assert_eq!(sorted, sizes);
        }
    }
}
