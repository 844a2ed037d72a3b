//! What was believed about a product or a variant when it was delisted. It counts again if that returns.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::demand::Demand;
use super::product::{Product, Rival, Variant};
use crate::id::Sku;
use crate::money::Currency;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Former {
    pub(super) currency: Currency,
    /// Without one, it is about the product as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) variant: Option<Arc<Variant>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) rivals: Vec<Rival>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) demand: Option<Arc<Demand>>,
}

impl Former {
    /// All that `old` has and `new` lacks.
    pub fn between(old: &Product, new: Option<&Product>) -> Vec<Self> {
        let kept = new.map(Product::by_sku).unwrap_or_default();
        let gone = old.variants.iter().filter(|variant| !kept.contains_key(variant.sku.as_str()));
        let former = |variant: Option<&Arc<Variant>>| Self {
            currency: old.currency,
            variant: variant.cloned(),
            rivals: old.rivals.iter().filter(|rival| rival.sku() == variant.map(|it| &it.sku)).cloned().collect(),
            demand: old.demand.clone().filter(|_| variant.is_none()),
        };
        gone.map(Some).chain(new.is_none().then_some(None)).map(former).collect()
    }

    pub fn sku(&self) -> Option<&Sku> {
        self.variant.as_deref().map(Variant::sku)
    }
}
