//! A product or variant as the Admin API shows it, and the request that brings these fields.

use faden_actors::ports::shop::ShopError;
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

/// Adds the associations and fields of a `Row` to a search.
pub(super) fn criteria(mut search: Value, with_main_categories: bool) -> Value {
    search["associations"] = json!({
        "options": {"associations": {"group": {}}},
        "properties": {"associations": {"group": {}}},
        "manufacturer": {},
        "cover": {"associations": {"media": {}}},
        "tax": {},
        "visibilities": {},
        "prices": {},
    });
    if with_main_categories {
        search["associations"]["mainCategories"] = json!({});
    }
    // `translated` must be asked for whole: `translated.name` silently brings nothing.
    search["includes"] = json!({
        "product": [
            "id", "parentId", "autoIncrement", "productNumber", "ean", "childCount", "active", "stock", "isCloseout",
            "minPurchase", "maxPurchase", "purchaseSteps", "price", "purchasePrices", "prices", "translated", "options",
            "properties", "manufacturer", "cover", "tax", "visibilities", "createdAt", "updatedAt",
            "manufacturerNumber", "ratingAverage", "releaseDate", "categoryIds", "streamIds", "mainCategories",
        ],
        "price": ["currencyId", "net", "gross", "listPrice"],
        "product_price": ["ruleId", "quantityStart", "quantityEnd", "price"],
        "property_group_option": ["translated", "group"],
        "property_group": ["translated", "visibleOnProductDetailPage"],
        "main_category": ["salesChannelId", "categoryId"],
        "product_manufacturer": ["translated"],
        "product_media": ["media"],
        "media": ["url"],
        "tax": ["taxRate"],
        "product_visibility": ["salesChannelId", "visibility"],
    });
    search
}

pub(super) fn lacks_main_categories(error: &ShopError) -> bool {
    matches!(error, ShopError::Refused(why) if why.contains("main_category:read"))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row {
    pub id: String,
    pub parent_id: Option<String>,
    pub auto_increment: u64,
    pub product_number: String,
    pub ean: Option<String>,
    pub manufacturer_number: Option<String>,
    pub rating_average: Option<Decimal>,
    pub release_date: Option<Time>,
    /// Zero, or too low, until Shopware's indexer has run.
    #[serde(default, deserialize_with = "or_default")]
    pub child_count: usize,
    #[serde(default, deserialize_with = "or_default")]
    pub active: bool,
    pub stock: Option<i64>,
    #[serde(default, deserialize_with = "or_default")]
    pub is_closeout: bool,
    pub min_purchase: Option<i64>,
    pub max_purchase: Option<i64>,
    pub purchase_steps: Option<i64>,
    #[serde(default, deserialize_with = "or_default")]
    pub price: Vec<Price>,
    #[serde(default, deserialize_with = "or_default")]
    pub purchase_prices: Vec<Price>,
    #[serde(default, deserialize_with = "or_default")]
    pub prices: Vec<Tier>,
    pub translated: Texts,
    #[serde(default, deserialize_with = "or_default")]
    pub options: Vec<Property>,
    #[serde(default, deserialize_with = "or_default")]
    pub properties: Vec<Property>,
    #[serde(default, deserialize_with = "or_default")]
    pub category_ids: Vec<String>,
    /// The dynamic product groups that it is in.
    #[serde(default, deserialize_with = "or_default")]
    pub stream_ids: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub main_categories: Vec<MainCategory>,
    pub manufacturer: Option<Translated<Name>>,
    pub cover: Option<Cover>,
    pub tax: Option<Tax>,
    #[serde(default, deserialize_with = "or_default")]
    pub visibilities: Vec<Visibility>,
}

impl Row {
    /// The id of the product that it is, or is a variant of.
    pub fn family(&self) -> &str {
        self.parent_id.as_deref().unwrap_or(&self.id)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Price {
    pub currency_id: String,
    pub net: Decimal,
    pub gross: Decimal,
    pub list_price: Option<ListPrice>,
}

#[derive(Deserialize)]
pub(super) struct ListPrice {
    pub gross: Decimal,
}

#[derive(Deserialize)]
pub(super) struct Tier {
    #[serde(default, deserialize_with = "or_default")]
    pub price: Vec<Price>,
}

#[derive(Deserialize)]
pub(super) struct Translated<T> {
    pub translated: T,
}

// The `default` on these lets them read PHP's empty map, `[]`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Name {
    name: Option<String>,
}

impl Name {
    pub fn text(&self) -> &str {
        self.name.as_deref().unwrap_or_default().trim()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Texts {
    pub name: Option<String>,
    /// HTML.
    pub description: Option<String>,
    /// A list, which PHP writes as a map once it has a gap.
    custom_search_keywords: Value,
}

impl Texts {
    pub fn keywords(&self) -> impl Iterator<Item = &str> {
        let (list, map) = (self.custom_search_keywords.as_array(), self.custom_search_keywords.as_object());
        let all = list.into_iter().flatten().chain(map.into_iter().flat_map(|map| map.values()));
        all.filter_map(Value::as_str).map(str::trim).filter(|keyword| !keyword.is_empty())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MainCategory {
    pub sales_channel_id: String,
    pub category_id: String,
}

#[derive(Deserialize)]
pub(super) struct Property {
    pub translated: Name,
    pub group: Option<Group>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Group {
    pub translated: Name,
    pub visible_on_product_detail_page: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Cover {
    pub media: Option<Media>,
}

#[derive(Deserialize)]
pub(super) struct Media {
    pub url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Tax {
    pub tax_rate: Decimal,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Visibility {
    pub sales_channel_id: String,
    pub visibility: u8,
}

pub(super) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(field: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(field)?.unwrap_or_default())
}
