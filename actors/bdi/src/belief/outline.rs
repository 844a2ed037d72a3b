//! A product apart from its variants, so that a new stock figure is stored without the texts and the other sizes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::product::{Product, Variant};
use crate::id::{ProductId, Sku};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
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
        };
        Self { product, skus: whole.variants.iter().map(|variant| variant.sku.clone()).collect() }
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
