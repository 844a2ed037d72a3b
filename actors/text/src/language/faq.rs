//! The merchant's answers on shipping, returns, payment and the like.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Language;
use super::token::words;

/// The topics that need no keywords.
pub const TOPICS: [&str; 11] = [
    "shipping",
    "returns",
    "payment",
    "warranty",
    "hours",
    "order_status",
    "order_change",
    "complaint",
    "invoice",
    "account",
    "voucher",
];

/// Entries by topic.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Faq(pub BTreeMap<String, Entry>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<Keyword>,
    /// By language code.
    pub answer: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Keyword {
    pub text: String,
    words: Vec<String>,
}

impl From<String> for Keyword {
    fn from(text: String) -> Self {
        Self { words: words(&text), text }
    }
}

impl From<Keyword> for String {
    fn from(keyword: Keyword) -> Self {
        keyword.text
    }
}

impl Keyword {
    pub fn is_among(&self, stems: &[String], language: &Language) -> bool {
        let phrase: Vec<_> = self.words.iter().map(|word| language.stem(word)).collect();
        !phrase.is_empty() && stems.windows(phrase.len()).any(|window| window == phrase)
    }
}

impl Faq {
    /// The topics that have no text to answer with.
    pub fn unanswered(&self) -> impl Iterator<Item = &str> {
        let is_blank = |entry: &Entry| entry.answer.values().all(|text| text.trim().is_empty());
        self.0.iter().filter(move |(_, entry)| is_blank(entry)).map(|(topic, _)| topic.as_str())
    }

    /// The topic with the longest keyword among these words.
    pub fn by_keyword(&self, words: &[String], language: &Language) -> Option<&str> {
        let keywords = self.0.iter().flat_map(|(topic, entry)| entry.keywords.iter().map(move |word| (topic, word)));
        keywords.clone().next()?;
        let stems: Vec<_> = words.iter().map(|word| language.stem(word)).collect();
        let found = keywords.filter(|(_, keyword)| keyword.is_among(&stems, language));
        found.max_by_key(|(_, keyword)| keyword.words.concat().len()).map(|(topic, _)| topic.as_str())
    }

    /// Within a topic, keywords add up, and the other's answers replace these.
    pub fn merge(&mut self, other: Self) {
        for (topic, Entry { mut keywords, answer }) in other.0 {
            let entry = self.0.entry(topic).or_default();
            keywords.retain(|keyword| !entry.keywords.contains(keyword));
            entry.keywords.extend(keywords);
            entry.answer.extend(answer);
        }
    }

    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn covers(&self, topic: &str) -> bool {
        self.0.contains_key(topic)
    }

    /// The answer in this language or, failing that, in another.
    pub fn answer(&self, topic: &str, language: &Language) -> Option<&str> {
        let answers = &self.0.get(topic)?.answer;
        let texts = answers.get(language.code()).into_iter().chain(answers.values());
        texts.map(|text| text.trim()).find(|text| !text.is_empty())
    }
}
