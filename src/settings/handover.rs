//! How staff are told of a shopper's request.

use std::num::NonZeroU16;

use anyhow::ensure;
use faden_actors::settings::Way;
use secrecy::SecretString;
use serde::Deserialize;

use crate::adapters::mail::Mailer;
use crate::explain::words::Language;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Handover {
    pub url: Option<SecretString>,
    pub smtp: Option<SecretString>,
    pub from: Option<String>,
    #[serde(deserialize_with = "super::one_or_many")]
    pub to: Vec<String>,
    pub language: Language,
    pub messages_per_hour: NonZeroU16,
}

impl Default for Handover {
    fn default() -> Self {
        let (url, smtp, from, to, language) = Default::default();
        Self { url, smtp, from, to, language, messages_per_hour: const { NonZeroU16::new(30).unwrap() } }
    }
}

impl Handover {
    pub fn mailer(&self) -> anyhow::Result<Option<Mailer>> {
        ensure!(self.smtp.is_some() != self.to.is_empty(), "handover.smtp and handover.to need each other");
        self.smtp.as_ref().map(|smtp| Mailer::new(smtp, self.from.as_deref(), &self.to)).transpose()
    }

    pub fn ways(&self) -> Vec<Way> {
        self.smtp.iter().map(|_| Way::Mail).chain(self.url.iter().map(|_| Way::Webhook)).collect()
    }
}
