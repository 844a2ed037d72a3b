//! The handshake by which the shop hands over its credentials, and their place in the vault.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use faden_actors::ports::shop::ShopError;
use faden_actors::ports::store::{StoreError, Vault};
use hmac::{Hmac, KeyInit, Mac};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use url::Url;

use super::{Settings, remedy};

const ENTRY: &str = "shopware-registration";
const FORMAT: u32 = 1;

/// Why a request from the shop is turned down. Shopware shows the text to whoever installs the app.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("the signature does not match shopware.app_secret: write the app again with `faden shopware app`")]
    WrongAppSecret,
    #[error("the signature is missing or wrong")]
    WrongSignature,
    #[error(
        "a shop is registered already, and this request is not signed with its secret. \
         If the shop has lost that secret, run `faden shopware forget` and try again"
    )]
    NotTheRegisteredShop,
    #[error("the shop's APP_URL is not the one in shopware.url: correct that setting, and restart faden")]
    OtherShop,
    #[error("the timestamp is stale: compare the clocks of the shop and faden")]
    Stale,
    #[error("another registration came between: try again")]
    Overtaken,
    #[error("the request is malformed: {0}")]
    Malformed(String),
    #[error("the body is larger than {0} bytes")]
    TooLarge(usize),
    #[error("too many large requests at once")]
    Busy,
    #[error(transparent)]
    Store(#[from] StoreError),
}

// None of these derives `Debug`: they hold secrets.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    format: u32,
    /// Kept also after the app is uninstalled, so that only the same shop can come back.
    confirmed: Option<Credentials>,
    pending: Option<Pending>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Credentials {
    pub shop_id: String,
    shop_secret: String,
    pub api_key: String,
    pub secret_key: String,
    /// Its `APP_URL` when it registered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shop_url: Option<String>,
    /// The shop has said that the app is uninstalled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_uninstalled: bool,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    shop_id: String,
    shop_secret: String,
}

/// Any user of the Administration can have a query signed, but only with further keys.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Application {
    shop_id: String,
    shop_url: String,
    timestamp: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Confirmation {
    api_key: String,
    secret_key: String,
    timestamp: String,
    shop_url: String,
    shop_id: String,
}

pub(super) struct Offer {
    pub proof: String,
    pub secret: String,
}

pub(super) struct Registry {
    pub app_name: String,
    shop_url: Url,
    app_secret: SecretString,
    max_clock_skew: Duration,
    /// Read at each use, so that all replicas see a rotation at once.
    vault: Arc<dyn Vault>,
}

impl Registry {
    pub fn new(settings: &Settings, vault: Arc<dyn Vault>) -> anyhow::Result<Self> {
        let (shop_url, app_secret) = (settings.url()?.clone(), settings.app_secret()?.clone());
        Ok(Self {
            app_name: settings.app_name.clone(),
            shop_url,
            app_secret,
            max_clock_skew: settings.max_clock_skew,
            vault,
        })
    }

    pub async fn credentials(&self) -> Result<Option<Credentials>, StoreError> {
        Ok(self.load().await?.1.confirmed)
    }

    pub async fn connected(&self) -> Result<Credentials, ShopError> {
        let credentials = self.credentials().await.map_err(|error| ShopError::Unavailable(error.to_string()))?;
        let why = match credentials {
            Some(shop) if !shop.is_uninstalled => return Ok(shop),
            Some(_) => format!("the app is uninstalled: {}", remedy::install(&self.app_name)),
            None => format!("it has not registered. {}", remedy::register(&self.app_name)),
        };
        Err(ShopError::NotConnected(why))
    }

    /// It holds until the next registration.
    pub async fn note_uninstalled(&self) -> Result<(), Refusal> {
        let (stored, mut record) = self.load().await?;
        record.confirmed.iter_mut().for_each(|shop| shop.is_uninstalled = true);
        self.save(stored, record).await
    }

    /// `query` is as it came: Shopware signs it with `shop-url` not percent-encoded.
    pub async fn register(&self, query: &str, by_app: &str, by_shop: &str) -> Result<Offer, Refusal> {
        if !is_signed(self.app_secret.expose_secret(), query.as_bytes(), by_app) {
            return Err(Refusal::WrongAppSecret);
        }
        let application = actix_web::web::Query::<Application>::from_query(query);
        let Application { shop_id, shop_url, timestamp } =
            application.map_err(|error| Refusal::Malformed(error.to_string()))?.into_inner();
        self.check_sender(&shop_url, &timestamp)?;
        let (stored, mut record) = self.load().await?;
        record.check_successor(query.as_bytes(), by_shop)?;

        let proof = mac(self.app_secret.expose_secret(), format!("{shop_id}{shop_url}{}", self.app_name).as_bytes());
        let secret = hex::encode(rand::random::<[u8; 32]>());
        record.pending = Some(Pending { shop_id, shop_secret: secret.clone() });
        self.save(stored, record).await?;
        Ok(Offer { proof: hex::encode(proof.finalize().into_bytes()), secret })
    }

    pub async fn confirm(&self, body: &[u8], by_new: &str, by_previous: &str) -> Result<(), Refusal> {
        let (stored, mut record) = self.load().await?;
        let pending = record.pending.take().filter(|pending| is_signed(&pending.shop_secret, body, by_new));
        let Pending { shop_id, shop_secret } = pending.ok_or(Refusal::WrongSignature)?;
        record.check_successor(body, by_previous)?;
        let confirmation: Confirmation = serde_json::from_slice(body)
            .map_err(|_| Refusal::Malformed("expected apiKey, secretKey, timestamp, shopUrl and shopId".into()))?;
        self.check_sender(&confirmation.shop_url, &confirmation.timestamp)?;
        if confirmation.shop_id != shop_id {
            return Err(Refusal::Malformed("shopId is not the one that registered".into()));
        }
        let Confirmation { api_key, secret_key, shop_url, .. } = confirmation;
        let shop_url = Some(shop_url);
        record.confirmed =
            Some(Credentials { shop_id, shop_secret, api_key, secret_key, shop_url, is_uninstalled: false });
        self.save(stored, record).await
    }

    pub fn is_the_shop(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| super::base(&url) == super::base(&self.shop_url))
    }

    pub fn check_sender(&self, url: &str, timestamp: &str) -> Result<(), Refusal> {
        if !self.is_the_shop(url) {
            return Err(Refusal::OtherShop);
        }
        let skew = timestamp.parse().map(|sent| Utc::now().timestamp().abs_diff(sent));
        if skew.is_ok_and(|seconds| seconds <= self.max_clock_skew.as_secs()) { Ok(()) } else { Err(Refusal::Stale) }
    }

    async fn load(&self) -> Result<(Option<Vec<u8>>, Record), StoreError> {
        let Some(stored) = self.vault.read(ENTRY).await? else { return Ok((None, Record::default())) };
        let record = serde_json::from_slice(&stored).ok().filter(|record: &Record| record.format == FORMAT);
        let unreadable =
            || StoreError("the shop's registration is in an unknown format: run `faden shopware forget`".into());
        Ok((Some(stored), record.ok_or_else(unreadable)?))
    }

    async fn save(&self, stored: Option<Vec<u8>>, record: Record) -> Result<(), Refusal> {
        let bytes =
            serde_json::to_vec(&Record { format: FORMAT, ..record }).map_err(|error| StoreError(error.to_string()))?;
        let is_saved = self.vault.replace(ENTRY, stored.as_deref(), Some(&bytes)).await?;
        if is_saved { Ok(()) } else { Err(Refusal::Overtaken) }
    }
}

impl Record {
    /// The manifest's secret alone must not be enough to take a registered shop's place.
    fn check_successor(&self, message: &[u8], signature: &str) -> Result<(), Refusal> {
        match &self.confirmed {
            Some(shop) if !shop.has_signed(message, signature) => Err(Refusal::NotTheRegisteredShop),
            _ => Ok(()),
        }
    }
}

impl Credentials {
    pub fn has_signed(&self, message: &[u8], signature: &str) -> bool {
        is_signed(&self.shop_secret, message, signature)
    }
}

/// Lets the shop register as if for the first time. Returns whether there was a registration.
pub async fn forget(vault: &dyn Vault) -> Result<bool, StoreError> {
    let Some(stored) = vault.read(ENTRY).await? else { return Ok(false) };
    if !vault.replace(ENTRY, Some(&stored), None).await? {
        return Err(StoreError("the shop was registering at this very moment: try again".into()));
    }
    Ok(true)
}

fn mac(secret: &str, message: &[u8]) -> Hmac<Sha256> {
    Hmac::new_from_slice(secret.as_bytes())
        .map(|mac: Hmac<Sha256>| mac.chain_update(message))
        .expect("HMAC takes any key")
}

fn is_signed(secret: &str, message: &[u8], signature: &str) -> bool {
    hex::decode(signature).is_ok_and(|signature| mac(secret, message).verify_slice(&signature).is_ok())
}
