//! A product apart from its variants, so that a new stock figure is stored without the texts and the other sizes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::product::{Product, Variant};
use crate::id::{ProductId, Sku};

#[derive(Debug, Serialize, Deserialize)]
pub struct Outline {
    product: Product,
    skus: Vec<Sku>,
}

impl Outline {
    pub fn of(whole: &Product) -> Self {
        let product = Product {
            id: whole.id.clone(),
            shop_id: whole.shop_id.clone(),
            currency: whole.currency,
            listing: whole.listing.clone(),
            variants: Vec::new(),
            rivals: whole.rivals.clone(),
            promotion: whole.promotion.clone(),
            run: whole.run,
            demand: whole.demand.clone(),
        };
        Self { product, skus: whole.variants.iter().map(|variant| variant.sku.clone()).collect() }
    }

    /// Whether both have the same outline, without making either.
    pub fn is_shared_by(one: &Product, other: &Product) -> bool {
        let Product { id, shop_id, currency, listing, variants, rivals, promotion, run, demand } = one;
        let is_same_sku =
            |(one, other): (&Arc<Variant>, &Arc<Variant>)| Arc::ptr_eq(one, other) || one.sku == other.sku;
        (id, shop_id, currency, rivals) == (&other.id, &other.shop_id, &other.currency, &other.rivals)
            && (listing, promotion, variants.len()) == (&other.listing, &other.promotion, other.variants.len())
            && (run, demand) == (&other.run, &other.demand)
            && variants.iter().zip(&other.variants).all(is_same_sku)
    }

    pub fn id(&self) -> &ProductId {
        &self.product.id
    }

    pub fn skus(&self) -> &[Sku] {
        &self.skus
    }

    pub fn filled(self, variants: Vec<Arc<Variant>>) -> Product {
        Product { variants, ..self.product }
    }
}
