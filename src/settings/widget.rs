//! The `[widget]` section. The script gets it as it is.

use std::collections::BTreeMap;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

const MAX_TITLE_CHARS: usize = 60;
const MAX_WELCOME_CHARS: usize = 500;
const MAX_STARTERS: usize = 6;
const MAX_STARTER_CHARS: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Widget {
    title: Option<Localized<String>>,
    welcome: Option<Localized<String>>,
    starters: Option<Localized<Vec<String>>>,
    product_starters: Option<Localized<Vec<String>>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected text (for starters, a list of texts), or a table of that by language code")]
enum Localized<T> {
    ForAll(T),
    ByLanguage(BTreeMap<String, T>),
}

impl<T> Localized<T> {
    fn holds(&self, key: &str, rule: impl Fn(&T) -> bool) -> anyhow::Result<bool> {
        let by_language = match self {
            Self::ForAll(value) => return Ok(rule(value)),
            Self::ByLanguage(by_language) => by_language,
        };
        for code in by_language.keys() {
            let is_code = (2..=3).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_lowercase());
            ensure!(is_code, "widget.{key}: {code:?} is no language code, such as de");
        }
        Ok(by_language.values().all(rule))
    }
}

impl Widget {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        let fits = |text: &String, most: usize| (1..=most).contains(&text.trim().chars().count());
        for (key, text, most) in
            [("title", &self.title, MAX_TITLE_CHARS), ("welcome", &self.welcome, MAX_WELCOME_CHARS)]
        {
            let holds = text.as_ref().map_or(Ok(true), |text| text.holds(key, |text| fits(text, most)))?;
            ensure!(holds, "widget.{key} must have 1 to {most} characters");
        }
        let are_few =
            |texts: &Vec<String>| texts.len() <= MAX_STARTERS && texts.iter().all(|it| fits(it, MAX_STARTER_CHARS));
        for (key, texts) in [("starters", &self.starters), ("product_starters", &self.product_starters)] {
            let holds = texts.as_ref().map_or(Ok(true), |texts| texts.holds(key, are_few))?;
            ensure!(holds, "widget.{key} takes up to {MAX_STARTERS} texts of 1 to {MAX_STARTER_CHARS} characters");
        }
        Ok(())
    }
}
