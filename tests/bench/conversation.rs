//! The time that understanding, search, ρ and wording take for a turn, on made-up catalogues of two sizes.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../conversation/shop.rs"]
mod shop;

use std::fmt::Write;
use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::shop::Shop;

const SIZES: [u32; 5] = [40, 41, 42, 43, 44];
const CONVERSATIONS: usize = 500;
const USES: [&str; 8] = ["Wander", "Lauf", "Regen", "Winter", "Reise", "Kletter", "Garten", "Arbeits"];
const GOODS: [&str; 6] = ["schuhe", "jacken", "hosen", "socken", "westen", "hemden"];
const QUALITIES: [&str; 8] =
    ["wasserdicht", "atmungsaktiv", "gepolstert", "waschbar", "winddicht", "elastisch", "robust", "gefüttert"];
const SYLLABLES: [&str; 16] =
    ["ba", "dor", "fi", "gal", "ko", "lum", "mer", "no", "pia", "ras", "sil", "tur", "ven", "wo", "zan", "qui"];

fn coin(syllables: usize, random: &mut ChaCha8Rng) -> String {
    (0..syllables).map(|_| pick(&SYLLABLES, random)).collect()
}

fn pick<'a>(words: &[&'a str], random: &mut ChaCha8Rng) -> &'a str {
    words.choose(random).unwrap()
}

/// The product file and its titles. A larger one has more products of the same kinds.
fn catalogue(skus: usize, random: &mut ChaCha8Rng) -> (String, Vec<String>) {
    let mut csv = "id,item_group_id,title,brand,product_type,size,price,quantity,description\n".to_owned();
    let titles: Vec<_> = (0..skus / SIZES.len()).map(|_| format!("{} {}", coin(4, random), coin(2, random))).collect();
    for (number, title) in titles.iter().enumerate() {
        let (goods, brand, price) = (pick(&GOODS, random), coin(2, random), random.random_range(20..400));
        let kind = format!("{goods} > {}{goods}", pick(&USES, random));
        let (first, second, filling) = (pick(&QUALITIES, random), pick(&QUALITIES, random), coin(3, random));
        for size in SIZES {
            let text = format!("Für jeden Tag: {first} und {second} mit {filling} aus der Schweiz. {} g.", 100 + price);
            writeln!(csv, "P{number}-{size},P{number},{title},{brand}tex,{kind},{size},{price} CHF,9,{text}").unwrap();
        }
    }
    (csv, titles)
}

fn main() {
    println!("{:>7} {:>6} {:>9} {:>9} {:>9}", "SKUs", "turns", "mean", "median", "p99");
    for skus in [10_000, 100_000] {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let (csv, titles) = catalogue(skus, random);
        let (shop, mut times) = (Shop::of(&csv), Vec::new());
        for _ in 0..CONVERSATIONS {
            let kind = format!("{}{}", pick(&USES, random), pick(&GOODS, random));
            let messages = [
                format!("Ich suche {kind} in Grösse 43 bis {} Franken", random.random_range(150..400)),
                format!("sie sollten {} sein", pick(&QUALITIES, random)),
                "Gibt es etwas Günstigeres?".to_owned(),
                format!("Was kostet übrigens der {}?", titles.choose(random).unwrap()),
                "Wie wird morgen das Wetter?".to_owned(),
                "Ich nehme den ersten".to_owned(),
                "doch lieber in 44".to_owned(),
                "Was macht das zusammen?".to_owned(),
            ];
            let mut chat = shop.chat("de-CH");
            for message in &messages {
                let start = Instant::now();
                chat.say(message);
                times.push(start.elapsed());
            }
            assert!(matches!(chat.cart()[..], [(sku, 1)] if sku.ends_with("-44")), "{messages:?}");
        }
        let mean = times.iter().sum::<Duration>() / times.len() as u32;
        times.sort();
        let (turns, median, tail) = (times.len(), times[times.len() / 2], times[times.len() * 99 / 100]);
        println!("{skus:>7} {turns:>6} {mean:>9.0?} {median:>9.0?} {tail:>9.0?}");
    }
}
