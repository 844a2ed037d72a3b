//! The catalogue as the market model sees it.

use anyhow::ensure;
use faden_bdi::need::SIZE;
use faden_bdi::percept::ProductSheet;
use itertools::Itertools;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

/// How many products of the same category, the nearest in price, a flexible shopper looks at.
pub(super) const SIMILAR: usize = 3;

pub(super) struct Assortment {
    /// In the order of `products`, and with their variants in the same order.
    pub sheets: Vec<ProductSheet>,
    pub products: Vec<Product>,
}

pub(super) struct Product {
    pub variants: Vec<Variant>,
    /// The lowest among its variants, which a competitor's price is compared with.
    pub price: f64,
    pub similar: Vec<usize>,
}

pub(super) struct Variant {
    pub size: Option<String>,
    pub price: f64,
    pub net_price: f64,
    pub cost: f64,
    pub stock: Option<u32>,
    /// Its part of the product's demand.
    pub share: f64,
}

pub(super) fn float(amount: Decimal) -> f64 {
    amount.to_f64().unwrap_or_default()
}

impl Assortment {
    /// Keeps what has both a price and a cost, because nothing else has a profit.
    pub fn of(mut sheets: Vec<ProductSheet>) -> anyhow::Result<Self> {
        for sheet in &mut sheets {
            sheet.variants.retain(|variant| variant.price.is_some() && variant.cost.is_some());
        }
        sheets.retain(|sheet| !sheet.variants.is_empty());
        ensure!(
            !sheets.is_empty(),
            "no product has both a price and a cost_of_goods_sold, so there is no profit to compare"
        );
        let mut products = sheets.iter().map(Product::of).collect_vec();
        let categories = (0..sheets.len()).into_group_map_by(|index| &sheets[*index].listing.category);
        for (_, mut members) in categories.into_iter().filter(|(category, _)| !category.as_str().is_empty()) {
            members.sort_by(|a, b| products[*a].price.total_cmp(&products[*b].price));
            for (place, &index) in members.iter().enumerate() {
                let around = &members[place.saturating_sub(SIMILAR)..members.len().min(place + SIMILAR + 1)];
                let distance = |other: &usize| (products[*other].price - products[index].price).abs();
                let others = around.iter().copied().filter(|other| *other != index);
                products[index].similar =
                    others.sorted_by(|a, b| distance(a).total_cmp(&distance(b))).take(SIMILAR).collect();
            }
        }
        Ok(Self { sheets, products })
    }
}

impl Product {
    fn of(sheet: &ProductSheet) -> Self {
        let sizes = sheet.variants.iter().map(|variant| variant.options.get(SIZE)).collect_vec();
        let range = sizes.iter().unique().collect_vec();
        // Sizes in the middle of the range, as the file orders it, sell the most.
        let weight = |size| {
            range.iter().position(|other| *other == size).map_or(1, |place| (place + 1).min(range.len() - place))
        };
        let total: usize = sizes.iter().map(weight).sum();
        let variants = sheet.variants.iter().zip(&sizes).map(|(variant, size)| {
            let price = float(variant.price.unwrap_or_default());
            Variant {
                size: size.cloned(),
                price,
                net_price: price / (1.0 + float(variant.vat_percent) / 100.0),
                cost: float(variant.cost.unwrap_or_default()),
                stock: variant.stock,
                share: weight(size) as f64 / total as f64,
            }
        });
        let variants = variants.collect_vec();
        Self {
            price: variants.iter().map(|variant| variant.price).fold(f64::INFINITY, f64::min),
            variants,
            similar: Vec::new(),
        }
    }
}
