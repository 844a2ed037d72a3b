//! All settings. `settings.toml` explains each.

mod handover;
mod layers;
mod widget;

use std::net::{Ipv4Addr, SocketAddr};
use std::num::{NonZeroU16, NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, ensure};
use faden_actors::settings::{Retention, Tuning};
use faden_actors::supervision::Supervision;
use faden_bdi::money::Currency;
use faden_bdi::policy::{BeliefPolicy, ChatPolicy, Policy, StrategyPolicy, Weights};
use faden_text::language::Address;
use ipnet::IpNet;
use rust_decimal::{Decimal, dec};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer};
use url::Url;

pub use self::handover::Handover;
pub use self::widget::Widget;
use crate::adapters::models::{EmbeddingSettings, ModelSettings};
use crate::adapters::{amqp, shopware, store};
use crate::explain::words::Language;
use crate::import::catalog::Defaults;
use crate::import::poll;

const DEFAULT_FILE: &str = "settings.toml";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub http: Http,
    pub store: store::Settings,
    pub shop: Shop,
    pub shopware: shopware::Settings,
    pub amqp: amqp::Settings,
    pub search: Search,
    pub model: ModelSettings,
    pub embeddings: EmbeddingSettings,
    pub chat: ChatPolicy,
    pub widget: Widget,
    pub beliefs: BeliefPolicy,
    pub desires: Weights,
    pub strategy: StrategyPolicy,
    pub prices: poll::Settings,
    pub announce: Announce,
    pub handover: Handover,
    pub limits: Limits,
    pub supervision: Supervision,
    pub retention: Retention,
    pub log: Log,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Http {
    pub listen: SocketAddr,
    pub admin_token: Option<SecretString>,
    pub public_url: Option<Url>,
    #[serde(deserialize_with = "origins")]
    pub allowed_origins: Vec<Url>,
    #[serde(deserialize_with = "networks")]
    pub trusted_proxies: Vec<IpNet>,
}

impl Default for Http {
    fn default() -> Self {
        let (admin_token, public_url, allowed_origins, trusted_proxies) = Default::default();
        Self { listen: ([127, 0, 0, 1], 8484).into(), admin_token, public_url, allowed_origins, trusted_proxies }
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected an address, or a list of addresses")]
    enum Given {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Given::deserialize(deserializer)? {
        Given::One(text) => text.split(',').map(|part| part.trim().to_owned()).collect(),
        Given::Many(texts) => texts,
    })
}

fn origins<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Url>, D::Error> {
    let origin = |text: &String| {
        let url = Url::parse(text).ok().filter(|url| url.origin().is_tuple());
        url.ok_or_else(|| serde::de::Error::custom(format!("{text:?} is no address such as https://shop.example")))
    };
    one_or_many(deserializer)?.iter().map(origin).collect()
}

/// An address stands for the network of itself alone.
fn networks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<IpNet>, D::Error> {
    let network = |text: &String| {
        let network = text.parse().or_else(|_| text.parse::<std::net::IpAddr>().map(IpNet::from));
        network.map_err(|_| serde::de::Error::custom(format!("{text:?} is no address or network, such as 10.0.0.0/8")))
    };
    one_or_many(deserializer)?.iter().map(network).collect()
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shop {
    pub catalog: Option<PathBuf>,
    #[serde(with = "humantime_serde")]
    pub fetch_every: Duration,
    #[serde(with = "humantime_serde")]
    pub delisting_hold: Duration,
    pub currency: Currency,
    pub vat_percent: Decimal,
    pub faq: Option<PathBuf>,
    pub contact: String,
    pub checkout_url: Option<String>,
    pub address: Address,
    pub language: Option<String>,
    pub languages: Option<PathBuf>,
}

impl Default for Shop {
    fn default() -> Self {
        let (catalog, faq, contact, checkout_url, address, language, languages) = Default::default();
        Self {
            catalog,
            fetch_every: Duration::from_secs(60 * 60),
            delisting_hold: Tuning::default().delisting_hold,
            currency: Currency::CHF,
            vat_percent: dec!(8.1),
            faq,
            contact,
            checkout_url,
            address,
            language,
            languages,
        }
    }
}

impl Shop {
    pub fn defaults(&self) -> Defaults {
        Defaults { currency: self.currency, vat_percent: self.vat_percent }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    pub synonyms: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub per_client: bool,
    pub messages_per_session: NonZeroU32,
    pub messages_per_address: NonZeroU32,
    pub sessions_per_address: NonZeroU32,
    pub message_characters: NonZeroUsize,
    pub body_kilobytes: NonZeroU16,
    pub upload_megabytes: NonZeroU16,
    pub nesting: NonZeroUsize,
    pub batch: NonZeroUsize,
    pub in_flight: NonZeroU16,
    pub queue_length: NonZeroUsize,
}

impl Default for Limits {
    fn default() -> Self {
        macro_rules! limit {
            ($value:expr) => {
                const { std::num::NonZero::new($value).unwrap() }
            };
        }
        Self {
            per_client: true,
            messages_per_session: limit!(60),
            messages_per_address: limit!(300),
            sessions_per_address: limit!(60),
            message_characters: limit!(2000),
            body_kilobytes: limit!(64),
            upload_megabytes: limit!(16),
            nesting: limit!(32),
            batch: limit!(10_000),
            in_flight: limit!(512),
            queue_length: limit!(500_000),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    pub format: LogFormat,
    pub level: LogLevel,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogLevel {
    Error,
    Warn,
    #[default]
    Info,
    Debug,
    Trace,
}

impl Settings {
    /// Reads `file`, or else `settings.toml` if there is one, and then the environment.
    pub fn load(file: Option<&Path>) -> anyhow::Result<Self> {
        Self::load_only(file.or(Some(Path::new(DEFAULT_FILE)).filter(|file| file.exists())))
    }

    /// Like `load`, with no file unless one is named.
    pub fn load_only(file: Option<&Path>) -> anyhow::Result<Self> {
        Self::from_layers(file, std::env::vars_os())
    }

    pub fn from_layers<S: Into<std::ffi::OsString>>(
        file: Option<&Path>,
        environment: impl IntoIterator<Item = (S, S)>,
    ) -> anyhow::Result<Self> {
        let environment = environment.into_iter().map(|(name, value)| (name.into(), value.into()));
        let mut settings: Self = layers::merge(file, environment)?;
        settings.check()?;
        // Two storefronts' fadens in one Redis must not take each other for replicas.
        settings.store.prefix.get_or_insert_with(|| settings.shopware.app_name.to_lowercase());
        Ok(settings)
    }

    pub fn policy(&self) -> Policy {
        let Self { beliefs, desires, strategy, chat, .. } = self.clone();
        Policy { beliefs, desires, strategy, chat, ..Policy::default() }
    }

    pub fn tuning(&self) -> Tuning {
        Tuning {
            supervision: self.supervision.clone(),
            retention: self.retention.clone(),
            lease: self.store.lease,
            delisting_hold: self.shop.delisting_hold,
            in_flight: self.limits.in_flight.get().into(),
            queue_length: self.limits.queue_length.get(),
            contact: self.shop.contact.clone(),
            checkout_url: self.shop.checkout_url.clone(),
            ways_to_staff: self.handover.ways(),
        }
    }

    fn check(&self) -> anyhow::Result<()> {
        let Self { http, store, shop, chat, beliefs, desires, supervision, retention, .. } = self;
        self.strategy.check().map_err(|rule| anyhow!(rule))?;
        self.model.check()?;
        self.embeddings.check()?;
        self.widget.check()?;
        self.shopware.check_names()?;
        self.handover.mailer()?;
        if self.amqp.url.is_some() {
            self.amqp.check()?;
        }
        let is_token = |token: &str| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        let is_web = |url: &SecretString| {
            Url::parse(url.expose_secret()).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        };
        let is_percent = |percent: Decimal| (dec!(0)..dec!(100)).contains(&percent);
        let rules = [
            (self.prices.rates.values().all(|rate| *rate > Decimal::ZERO), "each of prices.rates must be above 0"),
            (
                http.admin_token.as_ref().is_none_or(|token| is_token(token.expose_secret())),
                "http.admin_token must be ASCII text without spaces, such as `openssl rand -hex 32` gives",
            ),
            (
                shop.checkout_url.as_deref().is_none_or(|url| is_web(&url.into()) || url.starts_with('/')),
                "shop.checkout_url must start with https://, http:// or /",
            ),
            (
                shop.checkout_url.is_none() || self.shopware.url.is_none(),
                "shop.checkout_url is for a product file: Shopware has its own checkout",
            ),
            (self.prices.url.as_ref().is_none_or(is_web), "prices.url must start with https:// or http://"),
            (self.announce.url.as_ref().is_none_or(is_web), "announce.url must start with https:// or http://"),
            (self.handover.url.as_ref().is_none_or(is_web), "handover.url must start with https:// or http://"),
            (
                store.prefix.as_ref().is_none_or(|it| is_token(it) && !it.contains([':', '{', '}'])),
                "store.prefix must be ASCII text without spaces, colons or braces",
            ),
            (store.lease >= Duration::from_millis(500), "store.lease must be at least 500ms"),
            (shop.fetch_every >= Duration::from_secs(1), "shop.fetch_every must be at least 1s"),
            (is_percent(shop.vat_percent), "shop.vat_percent must be at least 0 and under 100"),
            ((1..=20).contains(&chat.max_products), "chat.max_products must be from 1 to 20"),
            (is_percent(chat.around_percent), "chat.around_percent must be at least 0 and under 100"),
            (chat.max_quantity > 0, "chat.max_quantity must be at least 1"),
            ((1..=100).contains(&chat.kept_turns), "chat.kept_turns must be from 1 to 100"),
            (beliefs.hold_factor > Decimal::ONE, "beliefs.hold_factor must be above 1"),
            (
                is_percent(beliefs.confirm_within_percent),
                "beliefs.confirm_within_percent must be at least 0 and under 100",
            ),
        ];
        for (holds, rule) in rules {
            ensure!(holds, rule);
        }
        let weights = [
            ("convert", desires.convert),
            ("protect_margin", desires.protect_margin),
            ("defend_market_share", desires.defend_market_share),
            ("avoid_stock_out", desires.avoid_stock_out),
            ("upsell", desires.upsell),
            ("reduce_bounce", desires.reduce_bounce),
        ];
        for (key, weight) in weights {
            ensure!(weight >= Decimal::ZERO, "desires.{key} must not be negative");
        }
        let spans = [
            ("store.timeout", store.timeout),
            ("chat.purchase_deadline", chat.purchase_deadline),
            ("chat.request_deadline", chat.request_deadline),
            ("beliefs.competitor_price_max_age", beliefs.competitor_price_max_age),
            ("prices.every", self.prices.every),
            ("supervision.log_every", supervision.log_every),
            ("supervision.stall_after", supervision.stall_after),
            ("supervision.restart_window", supervision.restart_window),
            ("retention.sessions", retention.sessions),
            ("retention.customers", retention.customers),
            ("retention.journal", retention.journal),
            ("retention.dead_letters", retention.dead_letters),
            ("retention.duplicate_markers", retention.duplicate_markers),
            ("retention.kpi", retention.kpi),
        ];
        let allowed = Duration::from_millis(10)..=Duration::from_secs(100 * 366 * 24 * 60 * 60);
        for (key, span) in spans {
            ensure!(allowed.contains(&span), "{key} must be from 10ms to 100 years");
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Announce {
    /// Whoever knows a chat's webhook can post to it.
    pub url: Option<SecretString>,
    pub language: Language,
}

impl Http {
    /// Where staff reach this page of the console.
    pub(crate) fn console_url(&self, page: &str) -> Option<String> {
        self.public_url.as_ref().map(|base| format!("{}/console/{page}", base.as_str().trim_end_matches('/')))
    }
}

/// Where a program on this machine reaches a daemon that listens on `listen`.
pub(crate) fn local_url(listen: SocketAddr) -> String {
    let is_any = listen.ip().is_unspecified();
    format!("http://{}", if is_any { (Ipv4Addr::LOCALHOST, listen.port()).into() } else { listen })
}
