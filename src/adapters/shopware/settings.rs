//! The `[shopware]` section.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, ensure};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

/// The most rows that one search returns.
pub(super) const MAX_LIMIT: usize = 500;
pub const DEFAULT_APP_NAME: &str = "Faden";
const MAX_APP_NAME_CHARS: usize = 40;

/// Who may open the console in the Administration, by the ids of their users.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a list of user ids, or a table of ids with names")]
pub enum AdminUsers {
    One(String),
    Ids(Vec<String>),
    Named(BTreeMap<String, String>),
}

impl AdminUsers {
    /// Each id with its name, which is the id where none is given.
    fn all(&self) -> Vec<(&str, &str)> {
        match self {
            Self::One(ids) => ids.split(',').map(|id| (id.trim(), id.trim())).collect(),
            Self::Ids(ids) => ids.iter().map(|id| (id.as_str(), id.as_str())).collect(),
            Self::Named(names) => names.iter().map(|(id, name)| (id.as_str(), name.as_str())).collect(),
        }
    }

    /// `None` for a user who may not.
    pub fn name_of(&self, user: &str) -> Option<&str> {
        self.all().into_iter().find(|(id, _)| id.eq_ignore_ascii_case(user)).map(|(_, name)| name)
    }

    pub fn is_empty(&self) -> bool {
        self.all().is_empty()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The shop's `APP_URL`. No other shop may register.
    pub url: Option<Url>,
    pub app_secret: Option<SecretString>,
    /// Each storefront's faden needs its own.
    pub app_name: String,
    pub admin_users: AdminUsers,
    /// Name or id. Needed only if there are several storefronts.
    pub sales_channel: Option<String>,
    #[serde(with = "humantime_serde")]
    pub reconcile_every: Duration,
    /// Products and variants per request of a full read.
    pub page_size: usize,
    #[serde(with = "humantime_serde")]
    pub admin_timeout: Duration,
    /// For one request on which a shopper waits.
    #[serde(with = "humantime_serde")]
    pub store_timeout: Duration,
    /// The first pause before a retry. It doubles each time.
    #[serde(with = "humantime_serde")]
    pub retry_after: Duration,
    /// How far a registration's timestamp may be from this machine's clock.
    #[serde(with = "humantime_serde")]
    pub max_clock_skew: Duration,
    pub max_webhook_megabytes: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            url: None,
            app_secret: None,
            app_name: DEFAULT_APP_NAME.into(),
            admin_users: AdminUsers::Ids(Vec::new()),
            sales_channel: None,
            reconcile_every: Duration::from_secs(10 * 60),
            page_size: MAX_LIMIT,
            admin_timeout: Duration::from_secs(30),
            store_timeout: Duration::from_secs(3),
            retry_after: Duration::from_millis(100),
            max_clock_skew: Duration::from_secs(5 * 60),
            max_webhook_megabytes: 64,
        }
    }
}

impl Settings {
    pub(super) fn url(&self) -> anyhow::Result<&Url> {
        self.url.as_ref().context("shopware.url is not set: give it the shop's APP_URL")
    }

    pub(super) fn app_secret(&self) -> anyhow::Result<&SecretString> {
        let secret = self.app_secret.as_ref().filter(|secret| !secret.expose_secret().trim().is_empty());
        secret.context("shopware.app_secret is not set: choose one, for example with `openssl rand -hex 32`")
    }

    /// What holds also before a shop is named.
    pub fn check_names(&self) -> anyhow::Result<()> {
        let name = &self.app_name;
        let is_plain =
            name.starts_with(|c: char| c.is_ascii_uppercase()) && name.bytes().all(|it| it.is_ascii_alphanumeric());
        ensure!(
            is_plain && name.len() <= MAX_APP_NAME_CHARS,
            "shopware.app_name must be a capital and further letters or digits, up to {MAX_APP_NAME_CHARS}, such as FadenOutlet"
        );
        for (id, _) in self.admin_users.all() {
            ensure!(super::is_id(&id.to_lowercase()), "shopware.admin_users: {id:?} is no user id of 32 hex digits");
        }
        Ok(())
    }

    pub(super) fn check(&self, public_url: &Url) -> anyhow::Result<()> {
        check_url("shopware.url", self.url()?)?;
        check_url("http.public_url", public_url)?;
        self.app_secret()?;
        let most = MAX_LIMIT;
        ensure!((1..=most).contains(&self.page_size), "shopware.page_size must be from 1 to {most}");
        ensure!(self.max_webhook_megabytes > 0, "shopware.max_webhook_megabytes must be at least 1");
        let spans = [
            ("reconcile_every", self.reconcile_every),
            ("admin_timeout", self.admin_timeout),
            ("store_timeout", self.store_timeout),
        ];
        for (name, span) in spans {
            ensure!(!span.is_zero(), "shopware.{name} must be longer than zero");
        }
        Ok(())
    }
}

pub(super) fn check_url(setting: &str, url: &Url) -> anyhow::Result<()> {
    ensure!(["http", "https"].contains(&url.scheme()), "{setting} must start with https:// or http://");
    let is_plain = url.username().is_empty() && url.password().is_none() && url.query().or(url.fragment()).is_none();
    ensure!(is_plain, "{setting} must hold no user name, password, query or fragment");
    Ok(())
}
