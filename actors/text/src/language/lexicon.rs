//! A language's `words.toml`, and the look-up table made from it.

use std::collections::{BTreeMap, HashMap, HashSet};

use faden_bdi::need::Order;
use serde::Deserialize;

use super::cue::{Cue, Cues};
use super::token::{Token, words};
use super::typo::Spellable;

const MIN_GUESSED_LETTERS: usize = 6;
/// A word with one of these is never guessed from a typo that may be another word.
const WEIGHTY: [Cue; 9] =
    [Cue::Take, Cue::Put, Cue::Want, Cue::Remove, Cue::Clear, Cue::Undo, Cue::GiveUp, Cue::Forget, Cue::Yes];
const MAX_NUMBER_PARTS: usize = 6;

/// Phrases separated by commas. `dear(er|est)` stands for both words, and `pair(|s)` for `pair` and `pairs`.
#[derive(Debug, Default, Deserialize, derive_more::From)]
#[serde(transparent)]
#[from(&str)]
pub(super) struct Phrases(String);

impl Phrases {
    /// Each phrase as its folded words.
    pub(super) fn iter(&self) -> impl Iterator<Item = Vec<String>> {
        self.0.split(',').flat_map(expand).map(|phrase| folded(&phrase)).filter(|phrase| !phrase.is_empty())
    }

    pub(super) fn single_words<C: FromIterator<String>>(&self) -> C {
        self.iter().flatten().collect()
    }
}

/// An apostrophe at the end is that of an elision, which in a message has a vowel after it.
fn folded(phrase: &str) -> Vec<String> {
    let is_elided = phrase.trim_end().ends_with(['\'', '’']);
    let mut words = words(&[phrase.trim_end(), if is_elided { "a" } else { "" }].concat());
    words.pop_if(|last| is_elided && last == "a");
    words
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
    /// Lines of the form `dialect, slang = plain words`.
    #[serde(default)]
    spellings: String,
    /// The letters by which a dialect differs, and their plain spelling.
    #[serde(default)]
    sounds: Vec<(String, String)>,
    /// What a figure of a size can measure: "length".
    #[serde(default)]
    pub dimensions: Phrases,
    #[serde(default)]
    pub demonstratives: Phrases,
    #[serde(default)]
    pub whole_shop: Phrases,
    #[serde(default)]
    pub order_markers: Phrases,
    #[serde(default)]
    pub received: Phrases,
    #[serde(default)]
    pub not_ordered: Phrases,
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
    pub head_first: bool,
    pub collectives: Phrases,
    pub participles: Phrases,
    pub accessories: Phrases,
    pub object_markers: Phrases,
    pub purpose_markers: Phrases,
    pub compounds: bool,
    pub linkers: Phrases,
    pub vague_heads: Phrases,
    pub opaque: Phrases,
    pub suited_to: Phrases,
    pub derivations: Vec<String>,
    pub negating_prefixes: Phrases,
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
pub struct Meaning {
    pub cues: Cues,
    pub number: Option<i64>,
    pub ordinal: Option<usize>,
    pub days_ago: Option<i64>,
    pub unit: Option<String>,
    /// The letter size or the amount that this phrase spells out.
    pub size: Option<String>,
    pub service: Option<String>,
    pub order: Option<Order>,
    /// The words and units by which a product's text answers this question.
    pub fact: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Lexicon {
    meanings: HashMap<String, Meaning>,
    /// For each first word, the length of the longest phrase that it starts.
    reach: HashMap<String, usize>,
    /// Every word of every phrase.
    words: HashSet<String>,
    spellable: Spellable,
    /// What this language calls each unit.
    unit_names: HashMap<String, String>,
    spellings: HashMap<String, Vec<String>>,
    sounds: Vec<(String, String)>,
}

impl Lexicon {
    pub(super) fn new(file: &WordsFile) -> Result<Self, String> {
        let mut lexicon = Self { sounds: file.sounds.clone(), ..Self::default() };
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
            lexicon.unit_names.extend(phrases.iter().next().map(|name| (unit.clone(), name.join(" "))));
        }
        for (size, phrases) in &file.sizes {
            lexicon.enter(phrases, |meaning| meaning.size = Some(size.clone()));
        }
        for (topic, phrases) in &file.services {
            lexicon.enter(phrases, |meaning| meaning.service = Some(topic.clone()));
        }
        for Superlative { words, unit, highest } in &file.superlatives {
            lexicon.enter(words, |meaning| {
                meaning.order = Some(Order { unit: unit.clone(), highest: *highest, record: None })
            });
        }
        for Fact { asked_by, told_by } in &file.facts {
            lexicon.enter(asked_by, |meaning| meaning.fact.extend(told_by.single_words::<Vec<_>>()));
        }
        for (odd, plain) in file.spellings.lines().filter_map(|line| line.split_once('=')) {
            let odd: Vec<_> = Phrases::from(odd).single_words();
            lexicon.spellings.extend(odd.into_iter().map(|word| (word, folded(plain))));
        }
        Ok(lexicon)
    }

    fn enter(&mut self, phrases: &Phrases, mark: impl Fn(&mut Meaning)) {
        for phrase in phrases.iter() {
            let reach = self.reach.entry(phrase[0].clone()).or_default();
            *reach = phrase.len().max(*reach);
            phrase.iter().for_each(|word| self.spellable.insert(word));
            self.words.extend(phrase.iter().cloned());
            mark(self.meanings.entry(phrase.join(" ")).or_default());
        }
    }

    pub fn word(&self, word: &str) -> Option<&Meaning> {
        self.meanings.get(word)
    }

    /// The longest phrase at the start of `tokens`, with its length.
    pub fn phrase(&self, tokens: &[Token]) -> Option<(usize, &Meaning)> {
        let reach = *self.reach.get(&tokens.first()?.text)?;
        let (mut key, mut longest) = (String::new(), None);
        for (index, token) in tokens.iter().take(reach).take_while(|token| token.is_text()).enumerate() {
            key.extend((index > 0).then_some(' '));
            key.push_str(&token.text);
            longest = self.meanings.get(&key).map(|meaning| (index + 1, meaning)).or(longest);
        }
        longest
    }

    pub fn knows(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn unit_name(&self, unit: &str) -> Option<&str> {
        self.unit_names.get(unit).map(String::as_str)
    }

    /// A dialect's word with the standard language's letters.
    pub fn sounded(&self, word: &str) -> String {
        self.sounds.iter().fold(word.to_owned(), |word, (from, to)| word.replace(from, to))
    }

    pub fn spelling(&self, word: &str) -> Option<&[String]> {
        self.spellings.get(word).map(Vec::as_slice)
    }

    /// The known word behind a typo or a dialect's spelling.
    pub fn near(&self, word: &str) -> Option<&str> {
        let is_harmless = |known: &str| self.word(known).is_some_and(|meaning| !meaning.cues.any(&WEIGHTY));
        let near =
            |word: &str| self.spellable.near(word, |known| word.len() >= MIN_GUESSED_LETTERS && is_harmless(known));
        let plain = self.sounded(word);
        near(word).or_else(|| self.words.get(&plain).map(String::as_str)).or_else(|| near(&plain))
    }

    /// A number that is spelt in several parts, apart as in "forty three" or joined, with its length in tokens.
    pub fn number(&self, tokens: &[Token]) -> Option<(usize, i64)> {
        let (mut parts, mut length) = (Vec::new(), 0);
        for token in tokens.iter().take(MAX_NUMBER_PARTS) {
            let Some(more) = self.number_parts(&token.text).filter(|more| !more.is_empty()) else { break };
            let is_round = |part: i64| part >= 20 && part % 10 == 0;
            let goes_on = |last: &i64| (is_round(*last) && more[0] < 10.max(last / 100 * 100)) || more[0] % 100 == 0;
            if !parts.last().is_none_or(goes_on) {
                break;
            }
            parts.extend(more);
            length += 1;
        }
        let add = |sum: i64, part: &i64| match part {
            100 | 1000 if (1..*part).contains(&(sum % 1000)) => sum + sum % 1000 * (part - 1),
            _ => sum + part,
        };
        (parts.len() > 1).then(|| (length, parts.iter().fold(0, add)))
    }

    fn number_parts(&self, word: &str) -> Option<Vec<i64>> {
        const MAX_LETTERS: usize = 40;
        if word.is_empty() || word.len() > MAX_LETTERS {
            return word.is_empty().then(Vec::new);
        }
        let (meaning, rest) = (3..=word.len()).rev().find_map(|end| {
            let meaning = self.word(word.get(..end)?)?;
            (meaning.number.is_some() || meaning.cues.has(Cue::And)).then(|| (meaning, &word[end..]))
        })?;
        Some(meaning.number.into_iter().chain(self.number_parts(rest)?).collect())
    }
}
