//! A generated product file. The kinds stay the same as it grows, so a search has ever more matches to rank.

use std::io::Write;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::NamedTempFile;

pub const SIZES: [u32; 5] = [40, 41, 42, 43, 44];
pub const KINDS: [&str; 20] = [
    "Trailschuhe",
    "Wanderschuhe",
    "Laufschuhe",
    "Sandalen",
    "Winterstiefel",
    "Kletterschuhe",
    "Hausschuhe",
    "Gummistiefel",
    "Skischuhe",
    "Veloschuhe",
    "Regenjacken",
    "Fleecejacken",
    "Wanderhosen",
    "Laufshirts",
    "Socken",
    "Gamaschen",
    "Einlagen",
    "Steigeisen",
    "Schneeschuhe",
    "Schlittschuhe",
];
const SYLLABLES: &str = "al ber dor fi gra hal ir jo ka lu mon ne or pi ra sen tal ur vi wen zo bri cla dun";
const TRAITS: &str = "leicht robust wasserdicht atmungsaktiv gedämpft griffig warm kompakt stabil bequem schmal breit \
                      gefüttert reflektierend verstärkt waschbar";
const COLORS: [&str; 6] = ["Schwarz", "Blau", "Rot", "Grün", "Grau", "Gelb"];

pub fn sku(number: usize) -> String {
    format!("P{}-{}", number / SIZES.len(), SIZES[number % SIZES.len()])
}

pub fn price(sku_number: usize) -> usize {
    60 + sku_number / SIZES.len() * 37 % 240
}

pub fn generate(skus: usize) -> NamedTempFile {
    let (mut random, mut file) = (ChaCha8Rng::seed_from_u64(1), NamedTempFile::new().unwrap());
    let [syllables, traits] = [SYLLABLES, TRAITS].map(|words| words.split(' ').collect::<Vec<_>>());
    let mut rows =
        "id,item_group_id,title,brand,product_type,size,color,price,cost_of_goods_sold,quantity,description\n"
            .to_owned();
    for product in 0..skus / SIZES.len() {
        let name: String = syllables.sample(&mut random, 4).copied().collect();
        let described = traits.sample(&mut random, 4).copied().collect::<Vec<_>>().join(" und ");
        let (kind, color) = (KINDS.choose(&mut random).unwrap(), COLORS.choose(&mut random).unwrap());
        let (brand, grams) = (syllables.choose(&mut random).unwrap(), random.random_range(100..900));
        for (number, size) in (product * SIZES.len()..).zip(SIZES) {
            let (sku, price, quantity) = (sku(number), price(number), random.random_range(10..60));
            rows += &format!(
                "{sku},P{product},X{name},M{brand}werk,Outdoor > {kind},{size},{color},{price}.00 CHF,{}.00 CHF,\
                 {quantity},Dieses Modell ist {described}. Es wiegt {grams} g und eignet sich für lange Tage draussen.\n",
                price / 2
            );
        }
    }
    file.write_all(rows.as_bytes()).unwrap();
    file
}
