//! What goods are for and what goes with them, from a language's `uses.txt`.

use std::collections::{HashMap, HashSet};

use super::Language;
use super::lexicon::Phrases;

/// The phrases on one side of a line, each as its folded words.
pub type Names = Vec<Vec<String>>;

#[derive(Default)]
pub struct Uses {
    /// From a word of the shopper's to the kinds of goods that serve it.
    pub goods: Table,
    /// From a word of the shopper's to the words by which a description meets it.
    pub qualities: Table,
    /// From a kind of goods to those that go with it.
    pub companions: Table,
    /// The stems of the names of all its goods.
    pub nouns: HashSet<String>,
}

#[derive(Default)]
pub struct Table {
    entries: Vec<Names>,
    by_key: HashMap<String, Vec<usize>>,
    /// By the single words of its longer phrases.
    by_part: HashMap<String, Vec<usize>>,
}

impl Table {
    fn enter(&mut self, keys: &str, names: &str, language: &Language) {
        let at = self.entries.len();
        let list = |known: &mut Vec<usize>| known.extend((known.last() != Some(&at)).then_some(at));
        for phrase in Phrases::from(keys).iter() {
            list(self.by_key.entry(language.key(&phrase)).or_default());
            for word in phrase.iter().filter(|_| phrase.len() > 1) {
                list(self.by_part.entry(language.stem(word)).or_default());
            }
        }
        self.entries.push(Phrases::from(names).iter().collect());
    }

    /// `key` is a phrase's stems.
    pub fn get(&self, key: &str) -> impl ExactSizeIterator<Item = &Names> {
        self.by_key.get(key).map_or(&[][..], Vec::as_slice).iter().map(|at| &self.entries[*at])
    }

    /// The entries with a longer phrase that has this stem.
    pub fn with_part(&self, stem: &str) -> impl Iterator<Item = &Names> {
        self.by_part.get(stem).into_iter().flatten().map(|at| &self.entries[*at])
    }
}

impl Uses {
    pub(super) fn parse(text: &str, language: &Language) -> Result<Self, String> {
        let (mut uses, mut section) = (Self::default(), "");
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            match (line.strip_prefix("## "), line.split_once(':'), section) {
                (Some(heading), ..) => section = heading,
                _ if line.is_empty() || line.starts_with('#') => {}
                (_, Some((names, keys)), "goods") => {
                    uses.goods.enter(keys, names, language);
                    uses.nouns.extend(Phrases::from(names).iter().map(|name| language.key(&name)));
                }
                (_, Some((names, keys)), "qualities") => {
                    uses.qualities.enter(&format!("{names},{keys}"), names, language);
                }
                (_, Some((keys, names)), "companions") => uses.companions.enter(keys, names, language),
                (_, None, _) => return Err(format!("line {number} has no colon")),
                _ => return Err(format!("line {number} is not under `## goods`, `## qualities` or `## companions`")),
            }
        }
        Ok(uses)
    }

    pub fn knows(&self, key: &str) -> bool {
        self.goods.by_key.contains_key(key) || self.qualities.by_key.contains_key(key)
    }
}
