//! Product files in the shapes that real shops have.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::fmt::Write;

use tempfile::NamedTempFile;

/// Five turns that list wide products, ask about one and put it in the cart.
pub const VISIT: [&str; 5] = [
    "Ich suche Wanderschuhe",
    "Gibt es günstigere?",
    "Was kostet der erste?",
    "Zeig mir Wanderschuhe in Grösse 42",
    "Leg P0-2 in den Warenkorb",
];

/// One category. `units` gives the stock from a product's and a variant's number.
pub fn one_category(products: usize, variants: usize, units: impl Fn(usize, usize) -> usize) -> NamedTempFile {
    let mut rows = "id,item_group_id,title,product_type,size,color,price,cost_of_goods_sold,quantity\n".to_owned();
    for (product, variant) in itertools::iproduct!(0..products, 0..variants) {
        let (size, color, price) = (40 + variant % 10, variant / 10, 100 + product * 37 % 200);
        let (title, units) = (format!("Modell X{product}"), units(product, variant));
        writeln!(
            rows,
            "P{product}-{variant},P{product},{title},Wanderschuhe,{size},Ton{color},{price}.00,40.00,{units}"
        )
        .unwrap();
    }
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, rows).unwrap();
    file
}

/// A third is scarce, and the rest has a long tail.
pub fn long_tailed(product: usize, variant: usize) -> usize {
    match (product * 7919 + variant * 104_729) % 101 {
        lot @ ..34 => 1 + lot % 3,
        lot => 12 + 2000 / (lot - 33),
    }
}
