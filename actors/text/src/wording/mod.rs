//! Fills a language's templates with what the Planner decided. Every title and figure comes from the offers.

mod advice;
mod after_sale;
mod answer;
mod card;
mod cart;
mod delivery;
mod discount;
mod list;
mod passage;
mod prose;
mod say;
mod style;

use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::command::{Say, cards};
use faden_bdi::offer::OfferSnapshot;
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::session::Agenda;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::card::{Card, CardVariant, PriceNotes, Quantities};
pub use self::cart::Charge;
pub use self::passage::passages;
pub use self::prose::{Piece, Prose, Source};
pub use self::style::{Style, title};
use crate::action::Action;
use crate::language::{Faq, Language};

const MAX_CHOICES: usize = 14;

/// All that a reply may draw on.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub language: &'a Language,
    pub locale: &'a str,
    pub offers: &'a OfferSnapshot,
    pub beliefs: &'a SessionBeliefs,
    pub agenda: &'a Agenda,
    pub faq: &'a Faq,
    /// How a shopper reaches a person. It may be empty.
    pub contact: &'a str,
    pub policy: &'a Policy,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Reply {
    /// Plain text with line breaks.
    pub text: String,
    pub products: Vec<Card>,
    /// Answers to tap. Each is sent back as the shopper's message.
    pub choices: Vec<String>,
    /// One for each choice, to be sent with it.
    pub actions: Vec<Action>,
    /// The passages that a language model's advice rests on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    /// The addresses in `text` that come from the shop, and may be shown as links.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    pub wants_checkout: bool,
    /// Only a customer who has logged in can be told this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wants_login: bool,
}

/// A reply in the making.
struct Writer<'a> {
    setting: &'a Setting<'a>,
    style: Style<'a>,
    text: String,
    /// The answers to the reply's question, and what to offer if it asks none.
    answers: Vec<(String, Action)>,
    suggestions: Vec<(String, Action)>,
    links: Vec<String>,
    wants_checkout: bool,
    wants_login: bool,
    has_told_contact: bool,
}

/// With `prose`, a language model's sentences stand for one part of the speech.
pub fn word(speech: &[Say], prose: Option<&Prose>, setting: &Setting) -> Reply {
    let style = Style::new(setting.language, setting.locale);
    let (text, answers, suggestions, links, wants_checkout, wants_login, has_told_contact) = Default::default();
    let mut writer =
        Writer { setting, style, text, answers, suggestions, links, wants_checkout, wants_login, has_told_contact };
    for (at, say) in speech.iter().enumerate() {
        match prose.filter(|prose| prose.at == at) {
            Some(prose) => writer.prose(say, prose),
            None => writer.say(say),
        }
    }
    let cards = cards(speech, setting.policy.chat.max_products);
    let is_list = speech.iter().any(|say| matches!(say, Say::List { .. }));
    let products = cards.into_iter().filter_map(|showing| writer.card(showing, is_list)).collect();
    let choices = std::mem::take(if writer.answers.is_empty() { &mut writer.suggestions } else { &mut writer.answers });
    let (choices, actions) = choices.into_iter().unique_by(|(label, _)| label.clone()).take(MAX_CHOICES).unzip();
    let sources = prose.map(|prose| prose.sources.clone()).unwrap_or_default();
    let Writer { text, links, wants_checkout, wants_login, .. } = writer;
    Reply { text: text.trim_end().to_owned(), products, choices, actions, sources, links, wants_checkout, wants_login }
}

impl Writer<'_> {
    fn push(&mut self, sentence: &str) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push(' ');
        }
        self.text.push_str(sentence);
    }

    fn tell(&mut self, id: &str, args: &[(&str, &str)]) {
        self.push(&self.fill(id, args));
    }

    /// Tells it on a line of its own.
    fn line(&mut self, id: &str, args: &[(&str, &str)]) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(self.fill(id, args).trim_end());
        self.text.push('\n');
    }

    fn ask_yes_or_no(&mut self, id: &str, args: &[(&str, &str)]) {
        self.tell(id, args);
        let answer = |yes| Action::Answer { yes, turn: self.setting.beliefs.turn_count() };
        self.answers = vec![(self.fill("choice-yes", &[]), answer(true)), (self.fill("choice-no", &[]), answer(false))];
    }

    fn suggest(&mut self, id: &str, action: Action) {
        self.suggestions.push((self.fill(id, &[]), action));
    }
}
