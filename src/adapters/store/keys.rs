//! The names of keys in a Redis that the fadens of several storefronts share.

use std::borrow::Cow;

use super::Settings;

const USUAL: &str = "faden";

pub(super) struct Keys(Option<String>);

impl Keys {
    pub fn of(settings: &Settings) -> Self {
        Self(settings.prefix.clone().filter(|prefix| prefix != USUAL))
    }

    pub fn name<'k>(&self, key: &'k str) -> Cow<'k, str> {
        match self.0.as_ref().zip(key.strip_prefix(USUAL)) {
            Some((prefix, rest)) => [prefix, rest].concat().into(),
            None => key.into(),
        }
    }
}
