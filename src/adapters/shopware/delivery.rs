//! Shipping costs and times. Only a cart has exact ones, so a single product is tried in a cart of its own.

use faden_actors::ports::shop::{Goods, Pass, ShopError, Shopper};
use faden_bdi::delivery::Delivery;
use faden_bdi::money::{Currency, Money};
use itertools::Itertools;
use reqwest::Method;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::contents::with_includes;
use super::row::{Name, Translated, or_default};
use super::store::passer_by;
use super::{Shopware, cart};

const METHODS: &str = "/store-api/shipping-method?onlyAvailable=1";
const MAX_METHODS: usize = 4;
const BY_CART_VALUE: u8 = 2;

#[derive(Deserialize)]
struct Methods {
    elements: Vec<ShippingMethod>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ShippingMethod {
    translated: Name,
    delivery_time: Option<Translated<Name>>,
    #[serde(default, deserialize_with = "or_default")]
    prices: Vec<Rate>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rate {
    rule_id: Option<String>,
    calculation_rule_id: Option<String>,
    calculation: Option<u8>,
    quantity_start: Option<Decimal>,
    #[serde(default, deserialize_with = "or_default")]
    currency_price: Vec<RatePrice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RatePrice {
    currency_id: String,
    gross: Decimal,
    net: Decimal,
}

pub(super) async fn read(shop: &Shopware, shopper: &Shopper, goods: Goods<'_>) -> Result<Vec<Delivery>, ShopError> {
    let (store, mut pass) = (&shop.store, shopper.pass.clone().unwrap_or_else(passer_by));
    if let Goods::Variant(variant) = goods {
        let Some(id) = variant.shop_id() else { return Ok(Vec::new()) };
        pass.token = passer_by().token;
        let line = with_includes(cart::new_line(id, variant.limits().min, "trial"));
        store
            .once::<IgnoredAny>(&pass, Method::POST, cart::LINES, Some(&line))
            .await
            .map_err(|it| it.at(cart::LINES))?;
    }
    let (context, contents) = tokio::try_join!(store.context(&pass), cart::read(store, &pass))?;
    match (goods, contents.deliveries.first()) {
        (Goods::Any, _) => in_general(shop, &pass, context.currency(), contents.is_gross()).await,
        (_, None) => Ok(Vec::new()),
        (_, Some(first)) => Ok(vec![Delivery {
            method: first.shipping_method.translated.text().to_owned(),
            costs: Some(Money::new(contents.shipping(), context.currency())),
            arrives: Some((first.delivery_date.earliest, first.delivery_date.latest)),
            ..Delivery::default()
        }]),
    }
}

async fn in_general(
    shop: &Shopware,
    pass: &Pass,
    currency: Currency,
    is_gross: bool,
) -> Result<Vec<Delivery>, ShopError> {
    let body = json!({
        "associations": {"prices": {}, "deliveryTime": {}},
        "includes": {
            "shipping_method": ["id", "translated", "name", "deliveryTime", "prices"],
            "delivery_time": ["min", "max", "unit", "translated", "name"],
            "shipping_method_price":
                ["calculation", "quantityStart", "quantityEnd", "currencyPrice", "ruleId", "calculationRuleId"],
            "price": ["currencyId", "gross", "net"],
        },
    });
    let (methods, channel) = (shop.store.read::<Methods>(pass, METHODS, &body).await?, shop.channels.current().await?);
    // The thresholds are in one currency only, so a shopper with another hears the times alone.
    let amount = |rate: &Rate| {
        let is_plain =
            rate.rule_id.is_none() && rate.calculation_rule_id.is_none() && currency == channel.currency.iso_code;
        let price = rate.currency_price.iter().find(|price| is_plain && price.currency_id == channel.currency.id)?;
        Some(Money::new(if is_gross { price.gross } else { price.net }, currency))
    };
    let delivery = |method: &ShippingMethod| {
        let (costs, free_from) = match method.prices.iter().sorted_by_key(|rate| rate.quantity_start).collect_vec()[..]
        {
            [only] => (amount(only), None),
            [first, last]
                if last.calculation == Some(BY_CART_VALUE) && amount(last).is_some_and(|it| it.amount.is_zero()) =>
            {
                (amount(first), last.quantity_start.map(|value| Money::new(value, currency)))
            }
            _ => (None, None),
        };
        let takes = method.delivery_time.as_ref().map(|time| time.translated.text().to_owned());
        Delivery { method: method.translated.text().to_owned(), costs, free_from, takes, arrives: None }
    };
    Ok(methods.elements.iter().take(MAX_METHODS).map(delivery).collect())
}
