//! The two stores: Redis for production, and one in memory for trying faden out.

mod keys;
mod link;
mod memory;
mod redis;
mod script;

use std::sync::Arc;
use std::time::Duration;

use faden_actors::ports::store::Store;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use self::keys::Keys;
pub use self::memory::MemoryStore;
use self::redis::RedisStore;

const MEMORY: &str = "memory";

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub url: SecretString,
    /// What all keys start with. Loading the settings fills it in.
    pub prefix: Option<String>,
    pub sentinels: Vec<SecretString>,
    pub sentinel_master: String,
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    #[serde(with = "humantime_serde")]
    pub lease: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            url: MEMORY.into(),
            prefix: None,
            sentinels: Vec::new(),
            sentinel_master: "mymaster".to_owned(),
            timeout: Duration::from_secs(3),
            lease: faden_actors::settings::Tuning::default().lease,
        }
    }
}

impl Settings {
    /// The key in Redis for one of `keys`.
    pub fn key(&self, key: &str) -> String {
        Keys::of(self).name(key).into_owned()
    }

    pub fn is_memory(&self) -> bool {
        self.url.expose_secret() == MEMORY
    }
}

/// Connects only when first used, so the daemon can start before its Redis.
pub fn open(settings: &Settings) -> anyhow::Result<Arc<dyn Store>> {
    Ok(if settings.is_memory() { Arc::new(MemoryStore::default()) } else { Arc::new(RedisStore::new(settings)?) })
}
