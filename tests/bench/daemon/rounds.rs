//! On a shared machine, one round differs from the next by up to a third. So each has its own yardstick.

pub const ROUNDS: usize = 7;
pub const SLICES: usize = 20;

/// The means of a figure and its yardstick over short slices, so that the machine's changes of pace reach both alike.
pub async fn by_turns(slice: impl AsyncFn(usize) -> (f64, f64)) -> (f64, f64) {
    let mut sums = (0.0, 0.0);
    for number in 0..SLICES {
        let (figure, yardstick) = slice(number).await;
        sums = (sums.0 + figure, sums.1 + yardstick);
    }
    (sums.0 / SLICES as f64, sums.1 / SLICES as f64)
}

/// Of rounds that each give a figure and its yardstick, the one with the median ratio. Prints all ratios.
pub fn median_round(mut rounds: Vec<(f64, f64)>) -> (f64, f64) {
    let ratio = |(figure, yardstick): &(f64, f64)| figure / yardstick;
    rounds.sort_by(|one, other| ratio(one).total_cmp(&ratio(other)));
    println!("  figure to yardstick, by round: {:.3?}", rounds.iter().map(ratio).collect::<Vec<_>>());
    rounds[rounds.len() / 2]
}
