//! The merchant's cross-sellings, and whether the shop shows ratings. The Store API needs no permission for either.

use faden_actors::ports::shop::{ShopError, Shopper};
use faden_bdi::belief::product::Product;
use reqwest::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::is_id;
use super::store::{Store, passer_by};

#[derive(Deserialize)]
struct Group {
    products: Vec<Related>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Related {
    product_number: String,
}

/// In the merchant's order. They may be parents or variants.
pub(super) async fn cross_sellings(
    store: &Store,
    shopper: &Shopper,
    product: &Product,
) -> Result<Vec<String>, ShopError> {
    let Some(id) = product.shop_id().filter(|id| is_id(id)) else { return Ok(Vec::new()) };
    let includes = json!({
        "cross_selling_element": ["crossSelling", "products"],
        "product_cross_selling": ["translated", "name", "position"],
        "product": ["id", "parentId", "productNumber"],
    });
    let (pass, route) =
        (shopper.pass.clone().unwrap_or_else(passer_by), format!("/store-api/product/{id}/cross-selling"));
    let groups: Vec<Group> = store.read(&pass, &route, &json!({"includes": includes})).await?;
    Ok(groups.into_iter().flat_map(|group| group.products).map(|related| related.product_number).collect())
}

/// The averages stay in the database when the merchant switches reviews off, and only this route tells.
pub(super) async fn shows_ratings(store: &Store, rated: &str) -> bool {
    let body = json!({
        "limit": 1,
        "sort": [{"field": "createdAt", "order": "DESC"}],
        "includes": {"product_review": ["title", "content", "points", "languageId"]},
    });
    let route = format!("/store-api/product/{rated}/reviews");
    let answer = store.once::<IgnoredAny>(&passer_by(), Method::POST, &route, Some(&body)).await;
    !answer.is_err_and(|failure| failure.has_code("PRODUCT__REVIEW_NOT_ACTIVE"))
}
