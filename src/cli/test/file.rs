//! A scenario file. `docs/scenarios.md` is its reference.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use faden_text::action::Action;
use rust_decimal::Decimal;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    /// Relative to the file's folder.
    pub catalog: Option<PathBuf>,
    /// In the place of `shop.faq` and `shop.contact`.
    pub faq: Option<PathBuf>,
    pub contact: Option<String>,
    #[serde(rename = "scenario")]
    pub scenarios: Vec<Scenario>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scenario {
    pub name: String,
    pub locale: Option<String>,
    pub customer: Option<String>,
    pub steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Step {
    pub say: Option<Phrasings>,
    pub page: Option<String>,
    pub action: Option<Action>,
    pub id: Option<String>,
    pub event: Option<String>,
    pub subject: Option<String>,
    pub data: toml::Table,
    pub hours_ago: f64,
    pub shows: Option<Shows>,
    pub cart: Option<BTreeMap<String, u32>>,
    pub mentions: Vec<String>,
    pub mentions_any: Vec<String>,
    pub never: Vec<String>,
    pub language: Option<String>,
    pub asks: Option<bool>,
    pub purchase: Option<Purchase>,
    pub abandoned: Option<usize>,
    pub belief: Option<Belief>,
    pub active: Vec<Strategy>,
    pub inactive: Vec<Strategy>,
    pub ever: Option<Strategy>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a message, or a list of messages")]
pub(super) enum Phrasings {
    One(String),
    Several(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Shows {
    pub min: Option<usize>,
    pub max: Option<usize>,
    pub among: Option<Vec<String>>,
    pub not: Vec<String>,
    pub first_not: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub size: Option<String>,
    pub color: Option<String>,
    pub min_price: Option<Decimal>,
    pub max_price: Option<Decimal>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Purchase {
    Same,
    New,
    Achieved,
    None,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Belief {
    pub sku: String,
    pub price: Option<Decimal>,
    pub stock: Option<Decimal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Strategy {
    pub kind: Kind,
    pub among: Option<Vec<String>>,
    pub min_percent: Option<Decimal>,
    pub max_percent: Option<Decimal>,
    pub count: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Discount,
    Steer,
}

impl File {
    pub(super) fn read(path: &Path) -> anyhow::Result<Self> {
        let mut file: Self = toml::from_str(&std::fs::read_to_string(path)?)?;
        [file.catalog, file.faq] = [file.catalog, file.faq].map(|named| Some(path.with_file_name("").join(named?)));
        for scenario in &file.scenarios {
            ensure!(!scenario.steps.is_empty(), "{:?} has no steps", scenario.name);
            for (step, number) in scenario.steps.iter().zip(1..) {
                step.validate().with_context(|| format!("{:?}, step {number}", scenario.name))?;
            }
        }
        Ok(file)
    }
}

impl Scenario {
    /// How often it is played.
    pub(super) fn phrasings(&self) -> usize {
        self.steps.iter().filter_map(|step| Some(step.say.as_ref()?.all().len())).max().unwrap_or(1)
    }
}

impl Phrasings {
    pub(super) fn all(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Several(texts) => texts,
        }
    }
}

impl Step {
    /// A key that would be ignored is refused, since the scenario would pass without checking it.
    fn validate(&self) -> anyhow::Result<()> {
        let has_event_keys = self.subject.is_some() || !self.data.is_empty() || self.hours_ago != 0.0;
        let mut words = self.mentions.iter().chain(&self.mentions_any).chain(&self.never);
        let rules = [
            (self.say.is_none() || self.event.is_none(), "a step has `say` or `event`, not both"),
            (self.say.as_ref().is_none_or(|say| !say.all().is_empty()), "`say` is an empty list"),
            (self.cart.is_none() || self.say.is_some(), "`cart` needs a `say`"),
            (self.say.is_some() || (self.page.is_none() && self.action.is_none()), "`page` and `action` need a `say`"),
            (self.event.is_none() || self.subject.is_some(), "`event` needs a `subject`"),
            (self.event.is_some() || !has_event_keys, "`subject`, `data` and `hours_ago` need an `event`"),
            (self.hours_ago.abs() <= 1e6, "`hours_ago` must be at most 1000000"),
            (words.all(|word| !word.is_empty()), "`mentions`, `mentions_any` or `never` holds an empty word"),
            (self.ever.as_ref().is_none_or(|ever| ever.count.is_some()), "`ever` needs a `count`"),
            (self.active.iter().chain(&self.inactive).all(|it| it.count.is_none()), "only `ever` takes a `count`"),
            (
                self.belief.as_ref().is_none_or(|belief| belief.price.or(belief.stock).is_some()),
                "`belief` needs a `price` or a `stock`",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(anyhow::anyhow!(rule)))
    }
}
