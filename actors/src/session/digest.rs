//! What the console's lists need of a conversation, so that they read no journals.

use faden_bdi::act::{Act, Topic};
use faden_bdi::command::{Say, SessionCommand};
use faden_bdi::need::Unmet;
use faden_bdi::percept::SessionEvent;
use faden_bdi::time::Time;
use faden_text::action::Action;
use faden_text::gist;
use faden_text::language::Language;
use faden_text::wording::Reply;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::store::journal::{SessionEntry, SessionStep};

const MAX_TEXT_CHARS: usize = 500;
const MAX_MESSAGES_BYTES: usize = 16 << 10;
const MAX_FAILURES: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Digest {
    pub last_message_at: Option<Time>,
    /// The shopper's, the oldest first.
    pub messages: Vec<String>,
    pub failures: Vec<Failure>,
    pub has_request: bool,
    pub has_cart: bool,
    pub has_order: bool,
    pub is_customer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// Or nothing that met every wish.
    NothingFound,
    NotUnderstood,
    NoAnswer,
    ThumbsDown,
}

/// A turn that did not help.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    #[schema(value_type = String, format = DateTime)]
    pub at: Time,
    pub kind: FailureKind,
    /// The message's.
    pub id: Option<String>,
    pub message: String,
    pub reply: String,
    pub language: String,
    /// The goods, or else the message's telling words.
    pub sought: String,
    /// The FAQ topic that the message names.
    pub topic: Option<String>,
    #[schema(value_type = Vec<serde_json::Value>)]
    pub unmet: Vec<Unmet>,
}

fn cut(text: &str) -> String {
    text.chars().take(MAX_TEXT_CHARS).collect()
}

impl Failure {
    pub(crate) fn new(
        kind: FailureKind,
        id: Option<String>,
        (message, reply): (&str, &Reply),
        language: &Language,
        at: Time,
    ) -> Self {
        let message = cut(message);
        let topic = gist::topic(&message, language).filter(|_| kind != FailureKind::NothingFound);
        let (sought, language) = (gist::keywords(&message, language), language.code().to_owned());
        Self { at, kind, id, message, reply: cut(&reply.text), language, sought, topic, unmet: Vec::new() }
    }

    /// What there is to teach: the word that no product had, or else all that was sought.
    pub fn unknown(&self) -> &str {
        let word = self.unmet.iter().find_map(|unmet| if let Unmet::Word(word) = unmet { Some(word) } else { None });
        word.unwrap_or(&self.sought)
    }
}

impl Digest {
    pub(crate) fn take(&mut self, entry: &SessionEntry, language: &Language) {
        for step in &entry.steps {
            if let SessionEvent::Message { text, .. } = &step.percept.content {
                self.last_message_at = Some(step.now);
                self.messages.push(cut(text));
            }
        }
        while self.messages.iter().map(|text| text.len() + 1).sum::<usize>() > MAX_MESSAGES_BYTES {
            self.messages.remove(0);
        }
        if let Some(failure) = self.messages.last().and_then(|message| failure(entry, message, language)) {
            self.fail(failure);
        }
    }

    pub(crate) fn fail(&mut self, failure: Failure) {
        self.failures.push(failure);
        self.failures.drain(..self.failures.len().saturating_sub(MAX_FAILURES));
    }
}

/// An add-on that was not found is none, and nor is the end of a list.
fn failure(entry: &SessionEntry, message: &str, language: &Language) -> Option<Failure> {
    let (last, reply) = (entry.steps.last()?, &entry.answer.as_ref()?.reply);
    let Some(SessionCommand::Reply { speech }) = &last.decision.command else { return None };
    let of_kind = |kind| Failure::new(kind, entry.message.clone(), (message, reply), language, last.now);
    let not_found = |sought, unmet| Failure { sought, unmet, ..of_kind(FailureKind::NothingFound) };
    let by_search =
        entry.steps.windows(2).find_map(|pair| match (&pair[0].decision.command, &pair[1].percept.content) {
            (Some(SessionCommand::Search { query }), SessionEvent::Found { findings }) => {
                let is_miss = !findings.unmet.is_empty() || (findings.products.is_empty() && query.skip.is_empty());
                is_miss.then(|| not_found(query.need.label(), findings.unmet.clone()))
            }
            _ => None,
        });
    let by_act = || {
        acts(entry.steps.first()?).iter().find_map(|act| match act {
            Act::Unmatched { words } => Some(not_found(words.join(" "), vec![Unmet::Kind])),
            Act::Remark => Some(of_kind(FailureKind::NotUnderstood)),
            _ => None,
        })
    };
    let by_speech = || {
        speech.iter().find_map(|say| match say {
            Say::NotListed { name } => Some(not_found(name.clone(), vec![Unmet::Kind])),
            Say::Unclear | Say::AskWhat | Say::Languages => Some(of_kind(FailureKind::NotUnderstood)),
            Say::Service { entry: None } | Say::NoPick => Some(of_kind(FailureKind::NoAnswer)),
            // A language model may have found the answer after all, and then nobody is referred to staff.
            Say::Answer { topic: Topic::Unstated, .. } if reply.actions.contains(&Action::Human) => {
                Some(of_kind(FailureKind::NoAnswer))
            }
            _ => None,
        })
    };
    by_search.or_else(by_speech).or_else(by_act)
}

fn acts(step: &SessionStep) -> &[Act] {
    if let SessionEvent::Message { acts, .. } = &step.percept.content { acts } else { &[] }
}
