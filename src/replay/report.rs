//! What a replay found, as JSON and in plain words.

use std::collections::BTreeMap;

use faden_bdi::intention::Kind;
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::Blocker;
use faden_bdi::time::Time;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::mismatch::{Aspect, Mismatch, words};
use super::outcome::{Course, Divergence};

const MAX_LISTED: usize = 200;
const MAX_ASPECT_CHARS: usize = 240;
/// How much of their common beginning two long values keep.
const CONTEXT_CHARS: usize = 40;

#[derive(Default, Serialize)]
pub(super) struct Report {
    pub shop_steps: u64,
    pub from: Option<Time>,
    pub until: Option<Time>,
    pub sessions: u64,
    pub session_steps: u64,
    /// The settings that were not always as they are now.
    settings: BTreeMap<String, Setting>,
    /// What the present settings would have changed.
    pub intentions: Vec<Divergence>,
    pub verdicts: Vec<Mismatch>,
    pub conversations: Vec<Mismatch>,
    /// Steps that come out otherwise under their own settings.
    pub not_reproduced: Vec<Mismatch>,
}

#[derive(Serialize)]
struct Setting {
    present: Value,
    recorded: Vec<Value>,
}

impl Report {
    pub fn is_same(&self) -> bool {
        self.intentions.is_empty()
            && [&self.verdicts, &self.conversations, &self.not_reproduced].iter().all(|steps| steps.is_empty())
    }

    pub fn note_settings(&mut self, recorded: &Policy, present: &Policy) {
        let (recorded, present) = (json!(recorded), json!(present));
        for (section, keys) in present.as_object().into_iter().flatten() {
            for (key, present) in keys.as_object().into_iter().flatten() {
                let recorded = &recorded[section][key];
                if recorded != present {
                    let new = || Setting { present: present.clone(), recorded: Vec::new() };
                    let values = &mut self.settings.entry(format!("{section}.{key}")).or_insert_with(new).recorded;
                    values.extend((!values.contains(recorded)).then(|| recorded.clone()));
                }
            }
        }
    }

    pub fn text(&self) -> String {
        let mut paragraphs = vec![self.summary()];
        paragraphs.extend(self.changed_settings());
        for (kind, noun) in [(Kind::Discount, "discount"), (Kind::Steer, "steer")] {
            let of_kind = self.intentions.iter().filter(|divergence| divergence.kind == kind);
            let by_fate = of_kind.map(|divergence| (divergence.fate(), divergence.text())).into_group_map();
            let fates = by_fate.into_iter().sorted();
            paragraphs.extend(fates.filter_map(|((_, fate), items)| list(noun, fate, items)));
        }
        let steps = [
            ("percept", "would have been judged otherwise", &self.verdicts),
            ("conversation", "would have taken another turn", &self.conversations),
            ("step", "could not be reproduced under the settings of the time", &self.not_reproduced),
        ];
        paragraphs.extend(steps.iter().filter_map(|(noun, fate, of)| list(noun, fate, of.iter().map(step).collect())));
        paragraphs.extend(self.is_same().then(|| "Every decision comes out the same.".to_owned()));
        paragraphs.join("\n\n")
    }

    fn summary(&self) -> String {
        let period = self.from.zip(self.until).map(|(from, until)| format!(" from {} to {} UTC", at(from), at(until)));
        let sessions = (self.sessions > 0)
            .then(|| format!(", and {} of {}", count(self.session_steps, "step"), count(self.sessions, "session")));
        let steps = count(self.shop_steps, "step");
        format!("Replayed {steps} of the shop{}{}.", period.unwrap_or_default(), sessions.unwrap_or_default())
    }

    fn changed_settings(&self) -> Option<String> {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut changes = self.settings.iter().map(|(key, Setting { present, recorded })| {
            format!("{key} = {} instead of {}", plain(present), recorded.iter().map(plain).join(" or "))
        });
        (!self.settings.is_empty()).then(|| format!("With {}:", changes.join(",\nand ")))
    }
}

impl Divergence {
    /// With its place in the report.
    fn fate(&self) -> (u8, &'static str) {
        let has_run = |course: &Option<Course>| course.as_ref().map(|course| course.started_at.is_some());
        match (has_run(&self.recorded), has_run(&self.replayed)) {
            (Some(true), None) => (0, "would not have run"),
            (Some(true), Some(false)) => (1, "would only have been proposed"),
            (None | Some(false), Some(true)) => (2, "would also have run"),
            (Some(true), Some(true)) => (3, "would have run otherwise"),
            (Some(false), None) => (4, "would not have been proposed"),
            (None, _) => (5, "would also have been proposed"),
            (Some(false), Some(false)) => (6, "would have been proposed otherwise"),
        }
    }

    fn text(&self) -> String {
        let subject = &self.subject;
        match (&self.recorded, &self.replayed) {
            (Some(was), Some(would_be)) => format!("{subject}: {}\n    instead of {}", would_be.text(), was.text()),
            (one, other) => {
                let why = self.blocked_by.as_ref().map(|blocker| format!("\n    because {}", cause(blocker)));
                format!("{subject}: {}{}", one.iter().chain(other).map(Course::text).join(""), why.unwrap_or_default())
            }
        }
    }
}

impl Course {
    fn text(&self) -> String {
        let depth = self.percent.map(|percent| format!("{percent} % ")).unwrap_or_default();
        let end = match (self.ended_at, self.deadline) {
            (Some(end), _) => format!(" to {} ({}: {})", at(end), words(&self.status), words(&self.reason)),
            (None, Some(deadline)) => format!(", due to end {}", at(deadline)),
            (None, None) => ", still open".to_owned(),
        };
        match self.started_at {
            Some(start) => format!("{depth}from {}{end}", at(start)),
            None => format!("{depth}proposed from {}{end}", at(self.proposed_at)),
        }
    }
}

fn cause(blocker: &Blocker) -> &'static str {
    match blocker {
        Blocker::Intention(_) => "another intention on the product stands in its way",
        Blocker::MarginFloor => "the margin floor leaves no room",
        Blocker::SoldOut => "the product is sold out",
        Blocker::NoNeighbour => "no neighbour can stand in",
        Blocker::AlreadyCheaper => "the product is cheaper already",
        Blocker::Rejection => "it was turned down before",
        Blocker::SwitchCost => "the switch gains less than it costs",
        Blocker::LeftAlone => "the product is to be left alone",
        Blocker::Resting => "the product rests after a discount",
        Blocker::TooManyRunning => "too many discounts run at once",
        Blocker::Unprofitable(_) => "it is not expected to pay",
        Blocker::TooManyTrials => "too many trials run at once",
    }
}

fn step(Mismatch { at: time, session, percept, subject, aspects }: &Mismatch) -> String {
    let session = session.as_ref().map(|id| format!(" in session {id}")).unwrap_or_default();
    let lines = aspects.iter().map(|Aspect { name, recorded, replayed }| {
        let is_long = recorded.len().max(replayed.len()) > MAX_ASPECT_CHARS;
        let shared = recorded.chars().zip(replayed.chars()).take_while(|(one, other)| is_long && one == other).count();
        let [recorded, replayed] = [recorded, replayed].map(|text| excerpt(text, shared.saturating_sub(CONTEXT_CHARS)));
        format!("\n    {name}: {replayed}\n      instead of {recorded}")
    });
    format!("{subject}: {percept} at {}{session}{}", at(*time), lines.format(""))
}

fn excerpt(text: &str, skip: usize) -> String {
    let dots = |is_cut| if is_cut { "…" } else { "" };
    let mut rest = text.chars().skip(skip);
    let shown: String = rest.by_ref().take(MAX_ASPECT_CHARS).collect();
    format!("{}{shown}{}", dots(skip > 0), dots(rest.next().is_some()))
}

fn list(noun: &str, fate: &str, items: Vec<String>) -> Option<String> {
    let these = match items.len() {
        0 => return None,
        1 => format!("This {noun}"),
        many => format!("These {many} {noun}s"),
    };
    let rest = items.len().checked_sub(MAX_LISTED + 1).map(|rest| format!("and {} more, which --json lists", rest + 1));
    Some(format!("{these} {fate}:\n  {}", items.into_iter().take(MAX_LISTED).chain(rest).join("\n  ")))
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn at(time: Time) -> String {
    time.format("%Y-%m-%d %H:%M:%S").to_string()
}
