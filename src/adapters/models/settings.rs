//! The `[model]` and `[embeddings]` sections.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use faden_actors::llm::Uses;
use faden_text::language::Address;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use super::protocol::{Api, OWN_FIELDS};

/// Well under the time after which the supervisor takes a waiting actor for stalled.
const MAX_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_CONCURRENCY: usize = 1024;
const MAX_STYLE_CHARS: usize = 300;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    pub(super) api: Option<Api>,
    pub(super) url: Option<Url>,
    pub(super) name: String,
    pub(super) key: Option<SecretString>,
    understand: bool,
    only_when_unsure: bool,
    answer: bool,
    advise: bool,
    reword: bool,
    summarize: bool,
    style: String,
    /// For one call with all its retries.
    #[serde(with = "humantime_serde")]
    pub(super) timeout: Duration,
    pub(super) retries: usize,
    pub(super) concurrency: usize,
    pub(super) max_tokens: u32,
    pub(super) pause_after_failures: u32,
    #[serde(with = "humantime_serde")]
    pub(super) pause: Duration,
    /// Further fields of every request.
    pub(super) extra: Map<String, Value>,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self {
            api: None,
            url: None,
            name: String::new(),
            key: None,
            understand: true,
            only_when_unsure: false,
            answer: true,
            advise: false,
            reword: false,
            summarize: true,
            style: "friendly and brief".into(),
            timeout: Duration::from_secs(5),
            retries: 2,
            concurrency: 8,
            max_tokens: 512,
            pause_after_failures: 3,
            pause: Duration::from_secs(30),
            extra: Map::new(),
        }
    }
}

impl ModelSettings {
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        if self.api.is_none() {
            let is_unset = self.url.is_none() && self.name.is_empty();
            ensure!(is_unset, "model.api is not set: choose \"openai\" or \"anthropic\"");
            return Ok(());
        }
        let url = self.url()?;
        ensure!(["http", "https"].contains(&url.scheme()), "model.url must start with https:// or http://");
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "model.url must hold no password: use model.key"
        );
        ensure!(!self.name.trim().is_empty(), "model.name is not set: give the model's name as its server knows it");
        let is_in_range = !self.timeout.is_zero() && self.timeout <= MAX_TIMEOUT;
        ensure!(is_in_range, "model.timeout must be longer than zero and at most {MAX_TIMEOUT:?}");
        let is_in_range = (1..=MAX_CONCURRENCY).contains(&self.concurrency);
        ensure!(is_in_range, "model.concurrency must be from 1 to {MAX_CONCURRENCY}");
        ensure!(self.max_tokens > 0, "model.max_tokens must be at least 1");
        ensure!(self.pause_after_failures > 0, "model.pause_after_failures must be at least 1");
        ensure!(self.style.chars().count() <= MAX_STYLE_CHARS, "model.style is over {MAX_STYLE_CHARS} characters");
        for field in OWN_FIELDS {
            ensure!(!self.extra.contains_key(field), "model.extra must not set `{field}`, which faden fills in");
        }
        Ok(())
    }

    pub(super) fn url(&self) -> anyhow::Result<&Url> {
        self.url.as_ref().context("model.url is not set: give the API's address, such as http://127.0.0.1:11434/v1")
    }

    pub(super) fn uses(&self, address: Address) -> Uses {
        let Self { understand, only_when_unsure, answer, advise, reword, summarize, .. } = *self;
        let you = if address == Address::Informal { "du" } else { "Sie" };
        let advise = advise.then(|| format!("{}; in German with \"{you}\"", self.style));
        Uses { understand, only_when_unsure, answer, advise, summarize, reword: reword.then(|| self.style.clone()) }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EmbeddingSettings {
    /// A name on the model hub.
    pub(super) model: Option<String>,
    pub(super) folder: Option<PathBuf>,
    pub(super) cache: Option<PathBuf>,
    pub(super) min_similarity: f32,
}

impl Default for EmbeddingSettings {
    fn default() -> Self {
        Self { model: None, folder: None, cache: None, min_similarity: 0.45 }
    }
}

impl EmbeddingSettings {
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        ensure!(
            self.model.is_none() || self.folder.is_none(),
            "embeddings.model and embeddings.folder are both set: keep one"
        );
        ensure!((0.0..=1.0).contains(&self.min_similarity), "embeddings.min_similarity must be from 0 to 1");
        Ok(())
    }
}
