//! The console's and the explanations' sentences, in German and English.

use std::fmt::Display;
use std::sync::LazyLock;
use std::time::Duration;

use faden_bdi::time::Time;
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

/// `say!(language, "id", name = value, …)`. A value is anything that can be displayed.
macro_rules! say {
    ($language:expr, $id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $language.say($id, &[$((stringify!($name), &$value as &dyn std::fmt::Display)),*])
    };
}
pub(crate) use say;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    De,
    #[default]
    En,
}

const DAY_SECONDS: u64 = 24 * 60 * 60;

type Bundle = FluentBundle<FluentResource>;

const SOURCES: [&str; 2] = [
    concat!(include_str!("pages.de.ftl"), include_str!("why.de.ftl"), include_str!("import.de.ftl")),
    concat!(include_str!("pages.en.ftl"), include_str!("why.en.ftl"), include_str!("import.en.ftl")),
];

static BUNDLES: LazyLock<[Bundle; 2]> = LazyLock::new(|| {
    Language::ALL.map(|language| {
        let mut bundle =
            Bundle::new_concurrent(language.code().parse::<unic_langid::LanguageIdentifier>().into_iter().collect());
        bundle.set_use_isolating(false);
        let resource = FluentResource::try_new(SOURCES[language as usize].to_owned());
        bundle.add_resource(resource.expect("the built-in messages parse")).expect("each message is there once");
        bundle
    })
});

impl Language {
    pub(crate) const ALL: [Self; 2] = [Self::De, Self::En];

    pub(crate) fn code(self) -> &'static str {
        match self {
            Self::De => "de",
            Self::En => "en",
        }
    }

    pub(crate) fn of_code(code: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.code() == code)
    }

    pub(crate) fn find(self, id: &str, values: &[(&str, &dyn Display)]) -> Option<String> {
        let bundle = &BUNDLES[self as usize];
        let mut arguments = FluentArgs::new();
        for (name, value) in values {
            // `count` alone picks a plural. Any other number is a SKU or a figure that is spelled already.
            match value.to_string() {
                text if *name == "count" => arguments.set(*name, text.parse::<i64>().unwrap_or_default()),
                text => arguments.set(*name, text),
            }
        }
        Some(bundle.format_pattern(bundle.get_message(id)?.value()?, Some(&arguments), &mut Vec::new()).into_owned())
    }

    pub(crate) fn say(self, id: &str, values: &[(&str, &dyn Display)]) -> String {
        self.find(id, values).unwrap_or_else(|| id.to_owned())
    }

    /// In days where it is whole days, and otherwise as a setting spells it.
    pub(crate) fn span(self, span: Duration) -> String {
        match (span.as_secs() / DAY_SECONDS, span.as_secs() % DAY_SECONDS) {
            (days @ 1.., 0) => say!(self, "days", count = days),
            _ => humantime::format_duration(span).to_string(),
        }
    }

    /// The words for a variant of one of the core's enums, or its stored name where it has none yet.
    pub(crate) fn term(self, family: &str, variant: &impl Serialize) -> String {
        let name = name_of(variant);
        self.find(&format!("{family}-{name}"), &[]).unwrap_or_else(|| name.replace('_', " "))
    }
}

/// The name under which a variant is stored, however its enum is tagged.
pub(crate) fn name_of(variant: &impl Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    let tag = ["act", "command", "type"].iter().find_map(|tag| value.get(tag)?.as_str());
    value.as_str().or(tag).or_else(|| Some(value.as_object()?.keys().next()?)).unwrap_or_default().to_owned()
}

pub(crate) fn percent(value: impl Into<Decimal>) -> String {
    format!("{}\u{a0}%", value.into().round_dp(1).normalize())
}

pub(crate) fn utc(time: Time) -> String {
    time.format("%Y-%m-%d %H:%M UTC").to_string()
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use faden_actors::admin::audit::ActionKind;
    use faden_bdi::belief::Why;
    use faden_bdi::desire::Desire;
    use faden_bdi::intention::{Reason, Status};
    use faden_bdi::reconsider::strategy::Blocker;
    use regex::Regex;
    use serde::de::DeserializeOwned;

    use super::*;

    fn variables_by_message(source: &str) -> BTreeMap<&str, BTreeSet<&str>> {
        let (mut messages, mut id) = (BTreeMap::<_, BTreeSet<_>>::new(), "");
        let variable = Regex::new(r"\$\w+").unwrap();
        for line in source.lines().filter(|line| !line.starts_with('#')) {
            id = line.split_once(" =").filter(|_| !line.starts_with(' ')).map_or(id, |(id, _)| id);
            messages.entry(id).or_default().extend(variable.find_iter(line).map(|found| found.as_str()));
        }
        messages
    }

    #[test]
    fn both_languages_have_the_same_messages_and_variables() {
        assert_eq!(variables_by_message(SOURCES[0]), variables_by_message(SOURCES[1]));
    }

    #[test]
    fn every_message_that_the_code_names_exists() {
        let named = Regex::new(r#"say!\(\s*[\w.]+,\s*"([\w-]+)""#).unwrap();
        let mut folders = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src")];
        let mut count = 0;
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else if path.extension().is_some_and(|end| end == "rs") && !path.ends_with("words/mod.rs") {
                    for found in named.captures_iter(&std::fs::read_to_string(&path).unwrap()) {
                        assert!(Language::De.find(&found[1], &[]).is_some(), "{}: {}", path.display(), &found[1]);
                        count += 1;
                    }
                }
            }
        }
        assert!(count > 100, "only {count} messages were found in the code");
    }

    /// serde's refusal of an unknown variant lists the known ones.
    fn unworded<T: DeserializeOwned>(family: &str) -> Vec<String> {
        let refusal = serde_json::from_str::<T>("\"?\"").err().unwrap().to_string();
        let ids = refusal.split('`').skip(3).step_by(2).map(|name| format!("{family}-{name}"));
        ids.filter(|id| Language::En.find(id, &[]).is_none()).collect()
    }

    #[test]
    fn every_code_of_the_core_has_words() {
        let unworded = [
            unworded::<Reason>("reason"),
            unworded::<Status>("status"),
            unworded::<Why>("because"),
            unworded::<Desire>("desire"),
            unworded::<Blocker>("blocker"),
            unworded::<ActionKind>("action"),
        ];
        assert_eq!(unworded.concat(), [""; 0], "add these to the .ftl files in src/explain/words");
    }
}
