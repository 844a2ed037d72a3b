//! A language's `words.toml`, and the look-up table made from it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use faden_bdi::need::Order;
use serde::Deserialize;

use super::cue::{Cue, Cues};
use super::token::{Token, words};

const MIN_LONG_WORD: usize = 6;

/// Phrases separated by commas. `dear(er|est)` stands for both words, and `pair(|s)` for `pair` and `pairs`.
#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Phrases(String);

impl Phrases {
    /// Each phrase as its folded words.
    pub(super) fn iter(&self) -> impl Iterator<Item = Vec<String>> {
        self.0.split(',').flat_map(expand).map(|phrase| words(&phrase)).filter(|phrase| !phrase.is_empty())
    }

    pub(super) fn single_words<C: FromIterator<String>>(&self) -> C {
        self.iter().flatten().collect()
    }
}

impl From<&str> for Phrases {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

fn expand(pattern: &str) -> Vec<String> {
    let Some((start, (choices, end))) = pattern.split_once('(').and_then(|(a, b)| Some((a, b.split_once(')')?))) else {
        return vec![pattern.to_owned()];
    };
    let ends = expand(end);
    choices.split('|').flat_map(|choice| ends.iter().map(move |end| format!("{start}{choice}{end}"))).collect()
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WordsFile {
    pub stemmer: rust_stemmers::Algorithm,
    /// The words that a language model may add to a reply or take out of it.
    #[serde(default)]
    pub small_talk: String,
    #[serde(default)]
    pub search: SearchWords,
    #[serde(default)]
    cues: BTreeMap<Cue, Phrases>,
    #[serde(default)]
    numbers: BTreeMap<String, Phrases>,
    #[serde(default)]
    ordinals: BTreeMap<String, Phrases>,
    #[serde(default)]
    days_ago: BTreeMap<String, Phrases>,
    #[serde(default)]
    units: BTreeMap<String, Phrases>,
    #[serde(default)]
    sizes: BTreeMap<String, Phrases>,
    #[serde(default)]
    services: BTreeMap<String, Phrases>,
    #[serde(default)]
    superlatives: Vec<Superlative>,
    #[serde(default)]
    facts: Vec<Fact>,
    /// By the code of the other language: lines of the form `word, word = word, word`.
    #[serde(default)]
    pub glossary: BTreeMap<String, String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SearchWords {
    pub respell: Vec<(String, String)>,
    pub compounds: bool,
    pub linkers: Phrases,
    pub vague_heads: Phrases,
    pub opaque: Phrases,
    pub stop_words: Phrases,
    pub negators: Phrases,
    pub free_of: Phrases,
    /// One group a line.
    pub synonyms: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Superlative {
    words: Phrases,
    unit: Option<String>,
    highest: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Fact {
    asked_by: Phrases,
    told_by: Phrases,
}

/// All that a phrase can mean.
#[derive(Clone, Debug, Default)]
pub(crate) struct Meaning {
    pub cues: Cues,
    pub number: Option<i64>,
    pub ordinal: Option<usize>,
    pub days_ago: Option<i64>,
    pub unit: Option<String>,
    /// The letter size that this word spells out.
    pub size: Option<String>,
    pub service: Option<String>,
    pub order: Option<Order>,
    /// The words and units by which a product's text answers this question.
    pub fact: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    meanings: HashMap<String, Meaning>,
    /// For each first word, the length of the longest phrase that it starts.
    reach: HashMap<String, usize>,
    /// By first letter, the words that are long enough to be recognised with a typo.
    long_words: HashMap<u8, BTreeSet<String>>,
}

impl Lexicon {
    pub(super) fn new(file: &WordsFile) -> Result<Self, String> {
        let mut lexicon = Self::default();
        let integer = |key: &str| key.parse::<u16>().map_err(|_| format!("{key:?} is not a whole number"));
        for (cue, phrases) in &file.cues {
            lexicon.enter(phrases, |meaning| meaning.cues.insert(*cue));
        }
        for (key, phrases) in &file.numbers {
            let number = integer(key)?;
            lexicon.enter(phrases, |meaning| meaning.number = Some(number.into()));
        }
        for (key, phrases) in &file.ordinals {
            let place = integer(key)?;
            lexicon.enter(phrases, |meaning| meaning.ordinal = Some(place.into()));
        }
        for (key, phrases) in &file.days_ago {
            let days = integer(key)?;
            lexicon.enter(phrases, |meaning| {
                meaning.days_ago = Some(days.into());
                meaning.cues.insert(Cue::Remembered);
            });
        }
        for (unit, phrases) in &file.units {
            lexicon.enter(phrases, |meaning| meaning.unit = Some(unit.clone()));
        }
        for (size, phrases) in &file.sizes {
            lexicon.enter(phrases, |meaning| meaning.size = Some(size.clone()));
        }
        for (topic, phrases) in &file.services {
            lexicon.enter(phrases, |meaning| meaning.service = Some(topic.clone()));
        }
        for Superlative { words, unit, highest } in &file.superlatives {
            lexicon.enter(words, |meaning| meaning.order = Some(Order { unit: unit.clone(), highest: *highest }));
        }
        for Fact { asked_by, told_by } in &file.facts {
            lexicon.enter(asked_by, |meaning| meaning.fact.extend(told_by.single_words::<Vec<_>>()));
        }
        Ok(lexicon)
    }

    fn enter(&mut self, phrases: &Phrases, mark: impl Fn(&mut Meaning)) {
        for phrase in phrases.iter() {
            let reach = self.reach.entry(phrase[0].clone()).or_default();
            *reach = phrase.len().max(*reach);
            if let [word] = phrase.as_slice()
                && word.len() >= MIN_LONG_WORD
            {
                self.long_words.entry(word.as_bytes()[0]).or_default().insert(word.clone());
            }
            mark(self.meanings.entry(phrase.join(" ")).or_default());
        }
    }

    pub(crate) fn word(&self, word: &str) -> Option<&Meaning> {
        self.meanings.get(word)
    }

    /// The longest phrase at the start of `tokens`, with its length.
    pub(crate) fn phrase(&self, tokens: &[Token]) -> Option<(usize, &Meaning)> {
        let reach = *self.reach.get(&tokens.first()?.text)?;
        let (mut key, mut longest) = (String::new(), None);
        for (index, token) in tokens.iter().take(reach).take_while(|token| token.is_text()).enumerate() {
            key.extend((index > 0).then_some(' '));
            key.push_str(&token.text);
            longest = self.meanings.get(&key).map(|meaning| (index + 1, meaning)).or(longest);
        }
        longest
    }

    /// A word that is one slip of the finger away from this one.
    pub(crate) fn near(&self, word: &str) -> Option<&str> {
        let first = word.bytes().next()?;
        let alike = self.long_words.get(&first)?.iter().filter(|known| known.len().abs_diff(word.len()) <= 1);
        let shares_end = |known: &&String| {
            known.get(..3) == word.get(..3) || known.get(known.len() - 3..) == word.get(word.len().saturating_sub(3)..)
        };
        alike.filter(shares_end).find(|known| strsim::osa_distance(known, word) == 1).map(String::as_str)
    }
}
