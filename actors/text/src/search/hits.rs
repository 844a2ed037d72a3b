//! Sets of documents with scores, and the two ways to combine them.

use itertools::Itertools;

/// How directly a word names a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The texts deny it.
    Denied,
    /// It starts a longer word of the description.
    Hint,
    Mention,
    /// It starts a longer word of the title.
    TitlePart,
    CategoryPart,
    /// It is a word of the title or the brand.
    Name,
    /// It is what the category is called.
    Kind,
}

/// Whether a product is what a word names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// It is made for that thing, or only speaks of it.
    Object,
    /// Another noun follows the word. "Coffee beans" are coffee, and a "mouse trap" is no mouse.
    Attribute,
    Head,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub document: u32,
    pub score: f32,
    pub level: Level,
    pub part: Part,
}

impl Hit {
    /// The product is the thing itself.
    pub fn is_subject(&self) -> bool {
        self.part > Part::Object
    }
}

/// Hits in the order of their documents, each document once.
#[derive(Clone, Debug, Default)]
pub struct Hits(pub Vec<Hit>);

impl Hits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn top_level(&self) -> Option<Level> {
        self.0.iter().map(|hit| hit.level).max()
    }

    pub(super) fn top_score(&self) -> Option<f32> {
        self.0.iter().filter(|hit| hit.level >= Level::Name).map(|hit| hit.score).reduce(f32::max)
    }

    pub fn at_least(mut self, level: Level) -> Self {
        self.0.retain(|hit| hit.level >= level);
        self
    }

    pub fn subjects(&self) -> Self {
        Self(self.0.iter().filter(|hit| hit.is_subject()).copied().collect())
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().any(|hit| other.get(hit.document).is_some())
    }

    /// For a word that describes products, and names none.
    pub(super) fn at_most(mut self, level: Level) -> Self {
        self.0.iter_mut().for_each(|hit| (hit.level, hit.part) = (hit.level.min(level), Part::Object));
        self
    }

    pub fn get(&self, document: u32) -> Option<&Hit> {
        self.0.binary_search_by_key(&document, |hit| hit.document).ok().map(|index| &self.0[index])
    }

    /// The documents in both, with their scores added.
    pub(super) fn and(&self, other: &Self, level: impl Fn(Level, Level) -> Level) -> Self {
        let mut others = other.0.iter().peekable();
        let both = self.0.iter().filter_map(|hit| {
            while others.next_if(|other| other.document < hit.document).is_some() {}
            let other = others.next_if(|other| other.document == hit.document)?;
            Some(Hit { score: hit.score + other.score, level: level(hit.level, other.level), ..*hit })
        });
        Self(both.collect())
    }

    /// The documents in either, each at its best. A denial outweighs a mere mention.
    pub(crate) fn or(mut self, other: Self) -> Self {
        if self.is_empty() {
            return other;
        }
        self.0.extend(other.0);
        self.0.sort_by_key(|hit| hit.document);
        self.0.dedup_by(|later, kept| {
            let is_same = later.document == kept.document;
            if is_same {
                let (low, high) = (kept.level.min(later.level), kept.level.max(later.level));
                kept.level = if low == Level::Denied && high < Level::Name { low } else { high };
                (kept.score, kept.part) = (kept.score.max(later.score), kept.part.max(later.part));
            }
            is_same
        });
        self
    }

    pub(super) fn scaled(mut self, factor: f32) -> Self {
        self.0.iter_mut().for_each(|hit| hit.score *= factor);
        self
    }

    pub fn best(&self, limit: usize) -> Vec<Hit> {
        self.0.iter().copied().sorted_by(|a, b| b.score.total_cmp(&a.score)).take(limit).collect()
    }
}

/// One word, or a few that belong together, with all that matches it.
#[derive(Clone, Debug, Default)]
pub struct Concept {
    /// The words as they were given.
    pub words: Vec<String>,
    pub hits: Hits,
    /// The documents whose texts deny it.
    pub denied: Hits,
    /// The edits by which it was corrected.
    pub edits: usize,
    /// Only one part of the compound matches.
    pub is_loose: bool,
}
