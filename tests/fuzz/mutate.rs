//! Seeded mutations of good input: bytes, awkward tokens, and pieces of other samples.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Separated by `|`.
const AWKWARD: &str = "0|-0|-1|1e28|1e-28|1e999|0.0000000000000000000000000001|79228162514264337593543950335|\
    9223372036854775807|-9223372036854775808|4294967295|4294967296|99999999999999999999999999999999999|2.0E+12|NaN|\
    1'249.–|1.249,00|.-|%|€|CHF|x|×|½|²|٣|ß|İ|ǅ|ﬁ|a\u{308}|🙂|\u{0}|\u{feff}|\u{202e}|\u{a0}|\r|\n|\t|,|;|:|>|/|-|\"|\\|\
    '|{|}|[|]|null|true|{}|[]|<b>|&#x110000;|{ $x }|sep=;|s:1:\"|0000-01-01T00:00:00Z|9999-12-31T23:59:59-23:59|\
    +262142-12-31|31.02.2026|2958465.9";

struct Mutator {
    random: ChaCha8Rng,
    samples: Vec<Vec<u8>>,
    awkward: Vec<&'static str>,
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// `cases` inputs, times `FUZZ_FACTOR`. A test that fails prints the latest.
pub fn inputs(samples: impl IntoIterator<Item = impl Into<Vec<u8>>>, cases: u64) -> impl Iterator<Item = Input> {
    let (random, awkward) = (ChaCha8Rng::seed_from_u64(setting("FUZZ_SEED", 1)), AWKWARD.split('|').collect());
    let mut mutator = Mutator { random, samples: samples.into_iter().map(Into::into).collect(), awkward };
    (0..cases * setting("FUZZ_FACTOR", 1)).map(move |_| Input(mutator.next()))
}

pub struct Input(pub Vec<u8>);

impl Drop for Input {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the input was: {}", self.0.escape_ascii());
        }
    }
}

impl Mutator {
    fn next(&mut self) -> Vec<u8> {
        let mut input = self.sample();
        for _ in 0..self.random.random_range(0..5) {
            let place = self.place(&input);
            let replacement = match self.random.random_range(0..8) {
                0 => Vec::new(),
                1 => vec![self.random.random()],
                2 => input[place.clone()].repeat(self.random.random_range(2..40)),
                3 | 4 => {
                    let other = self.sample();
                    other[self.place(&other)].to_vec()
                }
                _ => self.awkward.choose(&mut self.random).unwrap().as_bytes().to_vec(),
            };
            input.splice(place, replacement);
        }
        input
    }

    fn sample(&mut self) -> Vec<u8> {
        self.samples.choose(&mut self.random).unwrap().clone()
    }

    /// Mostly a whole word or number, which leaves the syntax around it intact.
    fn place(&mut self, input: &[u8]) -> std::ops::Range<usize> {
        let at = self.random.random_range(0..=input.len());
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'.' || !byte.is_ascii();
        match self.random.random_range(0..4) {
            0 => at..input.len().min(at + self.random.random_range(0..24)),
            _ => {
                at - input[..at].iter().rev().take_while(is_part).count()
                    ..at + input[at..].iter().take_while(is_part).count()
            }
        }
    }
}
