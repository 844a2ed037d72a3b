//! The Store API, called as one shopper. Nothing in here keeps or reports that shopper's token.

use std::sync::Arc;
use std::time::Duration;

use faden_actors::ports::shop::{Identity, Pass, ShopError};
use faden_bdi::money::Currency;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, Method, StatusCode};
use rust_decimal::Decimal;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::channel::{Channel, Channels};
use super::http::{Failure, Patience, send};
use super::row::or_default;
use super::{Settings, is_id};

/// The most products that one request returns.
const MAX_LIMIT: usize = 100;
const MAX_TOKEN_BYTES: usize = 255;
const CONTEXT: &str = "/store-api/context?includes[sales_channel_context][]=customer\
                       &includes[sales_channel_context][]=currency&includes[currency][]=isoCode\
                       &includes[customer][]=id&includes[customer][]=guest";

pub(super) struct Store {
    client: Client,
    base: String,
    timeout: Duration,
    pub patience: Patience,
    channels: Arc<Channels>,
}

/// Who holds a token, as Shopware proves it.
#[derive(Deserialize)]
pub(super) struct Context {
    currency: Coded,
    customer: Option<Customer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Coded {
    pub iso_code: Currency,
}

#[derive(Deserialize)]
struct Customer {
    id: String,
}

impl Context {
    pub fn currency(&self) -> Currency {
        self.currency.iso_code
    }

    /// A guest is a customer from the address form on.
    pub fn identity(&self) -> Identity {
        self.customer.as_ref().map_or(Identity::Anonymous, |customer| Identity::Customer(customer.id.as_str().into()))
    }
}

/// A variant at this shopper's prices.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Offered {
    pub id: String,
    pub product_number: String,
    pub available: Option<bool>,
    pub calculated_price: Calculated,
    #[serde(default, deserialize_with = "or_default")]
    pub calculated_prices: Vec<Calculated>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Calculated {
    pub unit_price: Decimal,
    #[serde(default)]
    pub quantity: u32,
    pub reference_price: Option<Reference>,
    pub list_price: Option<Stated>,
    pub regulation_price: Option<Stated>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Reference {
    pub price: Decimal,
    pub reference_unit: Decimal,
    pub unit_name: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Stated {
    pub price: Decimal,
}

impl Offered {
    /// Each with its least quantity. An entry's `quantity` is its upper bound, but for the last one's.
    pub fn tiers(&self) -> impl Iterator<Item = (u32, &Calculated)> {
        let starts = self.calculated_prices.iter().map(|tier| tier.quantity.saturating_add(1));
        std::iter::once(1).chain(starts).zip(&self.calculated_prices)
    }

    pub fn price_for(&self, quantity: u32) -> &Calculated {
        self.tiers().filter(|(from, _)| *from <= quantity.max(1)).last().map_or(&self.calculated_price, |(_, it)| it)
    }
}

impl Store {
    pub fn new(client: Client, url: &Url, settings: &Settings, channels: Arc<Channels>) -> Self {
        let longest_pause = Duration::from_secs(1);
        let patience =
            Patience { first_pause: settings.retry_after, retries: 3, longest_pause, outlasts_timeouts: false };
        Self { client, base: super::base(url).to_owned(), timeout: settings.store_timeout, patience, channels }
    }

    pub async fn context(&self, pass: &Pass) -> Result<Context, ShopError> {
        let context = self.patience.retry(|| self.once(pass, Method::GET, CONTEXT, None)).await;
        context.map_err(|failure| failure.at("/store-api/context"))
    }

    /// What the channel does not sell is left out.
    pub async fn products(&self, pass: &Pass, ids: &[&str]) -> Result<Vec<Offered>, ShopError> {
        #[derive(Deserialize)]
        struct Found {
            elements: Vec<Offered>,
        }
        let includes = json!({
            "product": ["id", "productNumber", "calculatedPrice", "calculatedPrices", "calculatedMaxPurchase", "available"],
            "calculated_price": ["unitPrice", "quantity", "referencePrice", "listPrice", "regulationPrice"],
            "cart_price_reference": ["price", "referenceUnit", "unitName"],
            "cart_list_price": ["price", "percentage"],
            "cart_regulation_price": ["price"],
        });
        let mut offered = Vec::new();
        for ids in ids.chunks(MAX_LIMIT) {
            let found: Found =
                self.read(pass, "/store-api/product", &json!({"ids": ids, "includes": includes})).await?;
            offered.extend(found.elements);
        }
        Ok(offered)
    }

    pub async fn read<T: DeserializeOwned>(&self, pass: &Pass, route: &str, body: &Value) -> Result<T, ShopError> {
        let answer = self.patience.retry(|| self.once(pass, Method::POST, route, Some(body))).await;
        answer.map_err(|failure| failure.at(route))
    }

    /// Never repeats a request that Shopware may have carried out.
    pub async fn once<T: DeserializeOwned>(
        &self,
        pass: &Pass,
        method: Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<T, Failure> {
        let headers = headers(pass)?;
        let request = |channel: Arc<Channel>| {
            let request = self.client.request(method.clone(), format!("{}{route}", self.base)).timeout(self.timeout);
            let request = request.headers(headers.clone()).header("sw-access-key", &channel.access_key);
            send(match body {
                Some(body) => request.json(body),
                None => request,
            })
        };
        match request(self.in_time(self.channels.current()).await?).await {
            // The merchant has generated a new access key.
            Err(Failure::Answered { status: StatusCode::PRECONDITION_FAILED, code, .. })
                if code == "FRAMEWORK__ROUTING_SALES_CHANNEL_NOT_FOUND" => {}
            outcome => return outcome.map_err(Failure::without_detail),
        }
        request(self.in_time(self.channels.refresh()).await?).await.map_err(Failure::without_detail)
    }

    /// The Admin API is given more time than a shopper has.
    async fn in_time<T>(&self, work: impl Future<Output = Result<T, ShopError>>) -> Result<T, Failure> {
        Ok(tokio::time::timeout(self.timeout, work).await.map_err(|_| Failure::TimedOut)??)
    }
}

/// A visitor with an empty cart. Shopware takes any made-up token for one.
pub(super) fn passer_by() -> Pass {
    Pass { token: hex::encode(rand::random::<[u8; 16]>()).into(), language_id: None, currency_id: None }
}

/// The token alone does not carry the page's language and currency.
fn headers(pass: &Pass) -> Result<HeaderMap, ShopError> {
    let malformed = |field| ShopError::Refused(format!("shop.{field} is not one of Shopware's"));
    let token = pass.token.expose_secret();
    let is_token = (1..=MAX_TOKEN_BYTES).contains(&token.len()) && token.bytes().all(|byte| byte.is_ascii_graphic());
    let mut token = HeaderValue::from_str(token).ok().filter(|_| is_token).ok_or_else(|| malformed("token"))?;
    token.set_sensitive(true);
    let mut headers = HeaderMap::new();
    headers.insert("sw-context-token", token);
    let ids =
        [("sw-language-id", "language_id", &pass.language_id), ("sw-currency-id", "currency_id", &pass.currency_id)];
    for (header, field, id) in ids {
        if let Some(id) = id.as_deref().filter(|id| !id.is_empty()) {
            headers.insert(header, id.parse().ok().filter(|_| is_id(id)).ok_or_else(|| malformed(field))?);
        }
    }
    Ok(headers)
}
