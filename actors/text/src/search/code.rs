//! Finds a product by a number on its label: a SKU, a GTIN or the manufacturer's number, whole or in part.

use faden_bdi::belief::product::Variant;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::id::{ProductId, Sku};
use itertools::Itertools;

/// A shorter text is a code only as it stands.
const MIN_LOOSE_CHARS: usize = 5;
const MAX_PRODUCTS: usize = 6;
const MAX_SEPARATORS: usize = 4;

/// Some products, or one variant of one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Coded {
    pub products: Vec<ProductId>,
    pub sku: Option<Sku>,
}

/// A SKU, a product's id or a GTIN, in any letter case.
pub(crate) fn look_up(text: &str, beliefs: &ShopBeliefs) -> Option<Coded> {
    let upper = text.to_uppercase();
    // A SKU in mixed case is found through its product, with whose number it mostly starts.
    let by_product = |(end, _)| {
        let (product, _) = beliefs.resolve(&upper[..end])?;
        let variant = product.variants().iter().find(|variant| variant.sku().as_str().to_uppercase() == upper)?;
        Some((product, Some(variant.sku())))
    };
    let found = beliefs.resolve(text).or_else(|| beliefs.resolve(&upper));
    let (product, sku) =
        found.or_else(|| upper.match_indices(['-', '.', '_']).take(MAX_SEPARATORS).find_map(by_product))?;
    Some(Coded { products: vec![product.id().clone()], sku: sku.cloned() })
}

pub(crate) fn may_be_loose(text: &str) -> bool {
    text.len() >= MIN_LOOSE_CHARS && text.contains(|c: char| c.is_ascii_digit()) && !text.contains(' ')
}

/// A SKU or a manufacturer's number: whole, without its separators, or up to one. It reads every variant.
pub(crate) fn scan(text: &str, beliefs: &ShopBeliefs) -> Option<Coded> {
    let is_whole = |code: &str| {
        let letters = code.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
        code.eq_ignore_ascii_case(text) || letters.eq(text.bytes().map(|byte| byte.to_ascii_lowercase()))
    };
    let is_start = |code: &str| {
        let cut = code.split_at_checked(text.len());
        cut.is_some_and(|(start, rest)| start.eq_ignore_ascii_case(text) && rest.starts_with(['-', '.', '_', '/']))
    };
    let fitting = |test: &dyn Fn(&str) -> bool| {
        let has = |variant: &Variant| test(variant.sku().as_str()) || variant.mpn().is_some_and(test);
        let variants = beliefs.products().flat_map(|product| product.variants().iter().map(move |it| (product, it)));
        let found = variants.filter(|(_, variant)| has(variant)).collect_vec();
        let products = found.iter().map(|(product, _)| product.id()).dedup().take(MAX_PRODUCTS).cloned().collect_vec();
        let sku = found.iter().exactly_one().ok().map(|(_, variant)| variant.sku().clone());
        (!products.is_empty()).then_some(Coded { products, sku })
    };
    fitting(&is_whole).or_else(|| fitting(&is_start))
}

/// Whether some SKU is these letters and then a digit. It may read every variant.
pub(crate) fn is_prefix(letters: &str, beliefs: &ShopBeliefs) -> bool {
    let variants = beliefs.products().flat_map(|product| product.variants());
    variants
        .filter_map(|variant| variant.sku().as_str().split_at_checked(letters.len()))
        .any(|(start, rest)| start.eq_ignore_ascii_case(letters) && rest.starts_with(char::is_numeric))
}
