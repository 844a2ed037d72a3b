//! The Admin API, with the app's own token.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use faden_actors::ports::shop::ShopError;
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use url::Url;

use super::http::{Failure, Patience, send};
use super::registration::Registry;
use super::remedy;
use super::settings::{MAX_LIMIT, Settings};

const TOKEN_ROUTE: &str = "/api/oauth/token";
const MAX_PAGES: usize = 200;
const TOKEN_MARGIN: Duration = Duration::from_secs(30);
/// After twenty failed logins, Shopware throttles an address that tries more often than this.
const LONGEST_LOGIN_PAUSE: Duration = Duration::from_secs(60);

pub(super) struct Admin {
    client: Client,
    base: String,
    timeout: Duration,
    patience: Patience,
    registry: Arc<Registry>,
    /// Locked while a new one is fetched, since Shopware limits how often that may happen.
    token: Mutex<Option<Arc<Token>>>,
    /// The shop's `shopware.api.max_limit`, once a refusal has told it.
    limit: AtomicUsize,
    rebuff: parking_lot::Mutex<Option<ApiError>>,
}

/// Credentials that Shopware has refused, and how long they rest.
struct ApiError {
    api_key: String,
    at: Instant,
    pause: Duration,
}

#[derive(Deserialize)]
struct Token {
    access_token: SecretString,
    expires_in: u64,
    #[serde(skip, default = "Instant::now")]
    issued: Instant,
}

#[derive(Deserialize)]
pub(super) struct Found<T> {
    pub total: usize,
    pub data: Vec<T>,
}

impl Admin {
    pub fn new(client: Client, url: &Url, settings: &Settings, registry: Arc<Registry>) -> Self {
        let longest_pause = Duration::from_secs(30);
        let patience =
            Patience { first_pause: settings.retry_after, retries: 4, longest_pause, outlasts_timeouts: true };
        let base = super::base(url).to_owned();
        let (token, rebuff) = Default::default();
        Self {
            client,
            base,
            timeout: settings.admin_timeout,
            patience,
            registry,
            token,
            limit: MAX_LIMIT.into(),
            rebuff,
        }
    }

    /// The app's state has changed, so refused credentials are worth a try at once.
    pub fn forget_rebuff(&self) {
        self.rebuff.lock().take();
    }

    pub async fn search<T: DeserializeOwned>(&self, entity: &str, criteria: &Value) -> Result<Vec<T>, ShopError> {
        Ok(self.search_with(entity, criteria, &[]).await?.data)
    }

    /// The most rows that a search brings. It is lower after a search that asked for too many.
    pub fn limit(&self) -> usize {
        self.limit.load(Ordering::Relaxed)
    }

    /// Every row of an entity that has no `autoIncrement` to page by.
    pub async fn search_all<T: DeserializeOwned>(
        &self,
        entity: &str,
        mut criteria: Value,
    ) -> Result<Vec<T>, ShopError> {
        criteria["limit"] = MAX_LIMIT.into();
        let mut rows: Vec<T> = self.search(entity, &criteria).await?;
        if rows.len() < self.limit() {
            return Ok(rows);
        }
        rows.clear();
        criteria["sort"] = json!([{"field": "id"}]);
        for page in 1..=MAX_PAGES {
            criteria["page"] = page.into();
            rows.extend(self.search(entity, &criteria).await?);
            if rows.len() < page * self.limit() {
                return Ok(rows);
            }
        }
        Err(ShopError::Refused(format!("it has over {} rows of {entity}", rows.len())))
    }

    pub async fn search_with<T: DeserializeOwned>(
        &self,
        entity: &str,
        criteria: &Value,
        headers: &[(&'static str, &str)],
    ) -> Result<Found<T>, ShopError> {
        let route = format!("/api/search/{entity}");
        let request = || {
            let mut criteria = criteria.clone();
            if criteria["limit"].as_u64() > Some(self.limit() as u64) {
                criteria["limit"] = self.limit().into();
            }
            let request = self.request(Method::POST, &route).json(&criteria);
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value))
        };
        let mut found = self.call(request).await;
        if let Err(Failure::LimitExceeded(limit @ 1..)) = found {
            self.limit.fetch_min(limit, Ordering::Relaxed);
            found = self.call(request).await;
        }
        found.map_err(|failure| failure.at(&route))
    }

    /// Only for writes that are safe to repeat. Shopware answers without a body, so one with a body proves nothing.
    pub async fn write(&self, method: Method, route: &str, body: &Value) -> Result<(), Failure> {
        self.call(|| self.request(method.clone(), route).json(body)).await
    }

    pub async fn upsert_rules(&self, rules: &[Value]) -> Result<(), ShopError> {
        #[derive(Deserialize)]
        struct Synced {
            #[serde(rename = "data")]
            _written: Written,
        }
        #[derive(Deserialize)]
        struct Written {
            #[serde(rename = "rule")]
            _ids: Vec<String>,
        }
        let (route, body) = ("/api/_action/sync", json!([{"entity": "rule", "action": "upsert", "payload": rules}]));
        let synced = self.call(|| self.request(Method::POST, route).json(&body)).await;
        synced.map(|_: Synced| ()).map_err(|failure| failure.at(route))
    }

    pub async fn version(&self) -> Result<String, ShopError> {
        let route = "/api/_info/version";
        let info: Value = self.call(|| self.request(Method::GET, route)).await.map_err(|failure| failure.at(route))?;
        Ok(info["version"].as_str().unwrap_or_default().to_owned())
    }

    /// Where the merchant finds a promotion.
    pub fn promotion_page(&self, id: &str) -> String {
        format!("{}/admin#/sw/promotion/v2/detail/{id}", self.base)
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{route}", self.base)).timeout(self.timeout)
    }

    async fn call<T: DeserializeOwned>(&self, request: impl Fn() -> RequestBuilder) -> Result<T, Failure> {
        let signed = |token: &Token| send(request().bearer_auth(token.access_token.expose_secret()));
        let attempt = || async {
            let token = self.token(None).await?;
            match signed(&token).await {
                // An expired token gets 401, and one from before a rotation 403.
                Err(Failure::Answered { status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, .. }) => {}
                outcome => return outcome,
            }
            signed(&*self.token(Some(&token)).await?).await
        };
        self.patience.retry(attempt).await
    }

    async fn token(&self, refused: Option<&Arc<Token>>) -> Result<Arc<Token>, Failure> {
        let mut held = self.token.lock().await;
        let is_good = |token: &Arc<Token>| {
            let is_fresh = token.issued.elapsed() + TOKEN_MARGIN < Duration::from_secs(token.expires_in);
            is_fresh && !refused.is_some_and(|refused| Arc::ptr_eq(refused, token))
        };
        let token = match held.take().filter(is_good) {
            Some(token) => token,
            None => Arc::new(self.new_token().await?),
        };
        Ok(held.insert(token).clone())
    }

    async fn new_token(&self) -> Result<Token, Failure> {
        let shop = self.registry.connected().await?;
        let refused = || {
            let why = format!("Shopware refuses the app's credentials: {}", remedy::activate(&self.registry.app_name));
            Failure::Earlier(ShopError::NotConnected(why))
        };
        let pause = match self.rebuff.lock().as_ref().filter(|rebuff| rebuff.api_key == shop.api_key) {
            Some(rebuff) if rebuff.at.elapsed() < rebuff.pause => return Err(refused()),
            Some(rebuff) => rebuff.pause.saturating_mul(2),
            None => self.patience.first_pause,
        };
        let grant =
            json!({"grant_type": "client_credentials", "client_id": shop.api_key, "client_secret": shop.secret_key});
        match send(self.request(Method::POST, TOKEN_ROUTE).json(&grant)).await {
            Err(failure) if failure.status() == Some(StatusCode::UNAUTHORIZED) => {
                let pause = pause.min(LONGEST_LOGIN_PAUSE);
                *self.rebuff.lock() = Some(ApiError { api_key: shop.api_key, at: Instant::now(), pause });
                Err(refused())
            }
            outcome => outcome.inspect(|_| self.forget_rebuff()),
        }
    }
}

pub(super) fn page(limit: usize, after: u64, filter: Option<Value>) -> Value {
    let mut filters = vec![json!({"type": "range", "field": "autoIncrement", "parameters": {"gt": after}})];
    filters.extend(filter);
    json!({"limit": limit, "sort": [{"field": "autoIncrement"}], "filter": filters})
}
