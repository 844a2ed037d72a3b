//! The words, reply templates and classifier of each language.

pub mod cue;
pub mod faq;
mod files;
pub mod lexicon;
pub(crate) mod typo;
pub mod uses;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

pub use faden_classifier::token;
use faden_classifier::{Classifier, Model};
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use rust_stemmers::Stemmer;

pub use self::faq::Faq;
pub use self::files::{Address, LanguageError};
use self::files::{FALLBACK, REPLIES, Sources, USES, WORDS};
use self::lexicon::{Lexicon, Phrases, WordsFile};
use self::typo::Spellable;
use self::uses::{Names, Uses};

/// From the stems of a phrase to other phrases that mean the same.
pub type Thesaurus = HashMap<String, Vec<Vec<String>>>;

pub struct Languages {
    all: Vec<Language>,
    fallback: usize,
    model: Model,
}

pub struct Language {
    pub code: String,
    stemmer: Stemmer,
    respell: Vec<(String, String)>,
    replies: FluentBundle<FluentResource>,
    pub lexicon: Lexicon,
    /// Without examples, a language is read by its rules alone.
    pub classifier: Option<Classifier>,
    class: Option<usize>,
    /// A noun comes before the words that describe it.
    pub is_head_first: bool,
    /// The stems of the nouns for goods that the examples name.
    nouns: HashSet<String>,
    everyday_words: HashSet<String>,
    chat_words: HashSet<String>,
    /// Endings by which a word describes a thing and does not name it: "gaming" is no game.
    participles: Vec<String>,
    /// The stems of nouns that name no kind of their own: "kit", "gear".
    collectives: HashSet<String>,
    /// The stems of nouns for what is made for other goods, and of the pairs in which they are not.
    accessories: HashSet<String>,
    /// In a title, what follows one of these is not the product: "for", "with".
    pub object_markers: HashSet<String>,
    /// Those of them that say what it is made for.
    pub purpose_markers: HashSet<String>,
    pub compounds: Option<Compounds>,
    pub small_talk: String,
    pub dimensions: Vec<String>,
    /// "This" and "these", which mean the product whose page is open.
    pub demonstratives: Names,
    /// They lift a question from the list on the screen to all products.
    pub whole_shop: Names,
    /// The words before an order's number.
    pub order_markers: HashSet<String>,
    /// They tell that goods are with the shopper.
    pub received: Names,
    pub not_ordered: Names,
    pub uses: Uses,
    pub stop_words: HashSet<String>,
    pub negators: HashSet<String>,
    /// Endings such as "free" that deny the word before them.
    pub free_of: Vec<String>,
    pub negating_prefixes: Vec<String>,
    /// What stands before and after the root in the stems of one word family.
    derivations: Vec<(String, String)>,
    pub synonyms: Thesaurus,
    /// By the code of the language that they lead to.
    pub glossaries: BTreeMap<String, Thesaurus>,
    /// This language's words in each glossary.
    pub glossed: BTreeMap<String, Spellable>,
}

/// How a language that joins its words does so.
pub struct Compounds {
    pub linkers: Vec<String>,
    /// Stems of last parts that say too little about a thing, such as "machine".
    pub vague_heads: HashSet<String>,
    /// Stems of compounds that are no kind of their last part.
    pub opaque: HashSet<String>,
    /// Stems of last parts that add nothing to the first, as "proof" in "ovenproof".
    pub suited_to: HashSet<String>,
}

impl Languages {
    /// The built-in languages, and those in the subfolders of `extra_folder`. There, a built-in language's
    /// `words.toml` and `examples` replace ours, and its `replies.ftl` overrides single replies.
    pub fn load(extra_folder: Option<&Path>, address: Address) -> Result<Self, LanguageError> {
        let (mut all, mut glossaries) = (Vec::new(), Vec::new());
        for (code, files) in files::read(extra_folder, address)? {
            let words: WordsFile =
                toml::from_str(&files.words).map_err(|cause| LanguageError::new(format!("{code}/{WORDS}"), cause))?;
            all.push(Language::new(&code, &words, files)?);
            glossaries.extend(words.glossary.into_iter().map(|(other, lines)| (code.clone(), other, lines)));
        }
        for (code, other, lines) in &glossaries {
            for language in &mut all {
                language.learn_glossary(code, other, lines);
            }
        }
        let fallback = all.iter().position(|language| language.code == FALLBACK).unwrap_or_default();
        Ok(Self { all, fallback, model: files::language_model() })
    }

    pub fn for_locale(&self, locale: &str) -> &Language {
        &self.all[self.position(locale).unwrap_or(self.fallback)]
    }

    /// Where the locale's language stands in `all`.
    pub fn position(&self, locale: &str) -> Option<usize> {
        let code = locale.split(['-', '_']).next().unwrap_or_default();
        self.all.iter().position(|language| language.code.eq_ignore_ascii_case(code))
    }

    pub fn all(&self) -> &[Language] {
        &self.all
    }

    /// The language of these folded words, or `None` for one that faden does not speak, with the probability.
    pub fn identify(&self, words: &[&str]) -> (Option<&Language>, f32) {
        // The model knows no language that a merchant has added. Such a one must know more of the words than any other.
        let known = |language: &&Language| {
            words.iter().filter(|word| language.lexicon.knows(word) || language.stop_words.contains(**word)).count()
        };
        let leads = |added: &&Language| {
            let mut others = self.all.iter().filter(|other| other.code != added.code);
            known(added) > 1 && others.all(|other| known(&other) < known(added))
        };
        if let Some(added) = self.all.iter().filter(|language| language.class.is_none()).find(leads) {
            return (Some(added), 1.0);
        }
        let (class, probability) = faden_classifier::language::predict(&self.model, words);
        (self.all.iter().find(|language| language.class == Some(class)), probability)
    }
}

impl Language {
    fn new(code: &str, file: &WordsFile, sources: Sources) -> Result<Self, LanguageError> {
        let (search, Sources { replies, classifier, class, uses, .. }) = (&file.search, sources);
        let affixes = search.derivations.iter().filter_map(|pattern| pattern.split_once('_'));
        let mut language = Self {
            code: code.to_owned(),
            stemmer: Stemmer::create(file.stemmer),
            respell: search.respell.clone(),
            replies: bundle(code, replies).map_err(|cause| LanguageError::new(format!("{code}/{REPLIES}"), cause))?,
            lexicon: Lexicon::new(file).map_err(|cause| LanguageError::new(format!("{code}/{WORDS}"), cause))?,
            everyday_words: classifier.iter().flat_map(|it| it.everyday_words.lines()).map(str::to_owned).collect(),
            chat_words: classifier.iter().flat_map(|it| it.chat_words.lines()).map(str::to_owned).collect(),
            participles: search.participles.single_words(),
            classifier,
            class,
            is_head_first: search.head_first,
            nouns: HashSet::new(),
            collectives: HashSet::new(),
            accessories: HashSet::new(),
            object_markers: search.object_markers.single_words(),
            purpose_markers: search.purpose_markers.single_words(),
            compounds: None,
            small_talk: file.small_talk.clone(),
            dimensions: file.dimensions.single_words(),
            demonstratives: file.demonstratives.iter().collect(),
            whole_shop: file.whole_shop.iter().collect(),
            order_markers: file.order_markers.single_words(),
            received: file.received.iter().collect(),
            not_ordered: file.not_ordered.iter().collect(),
            uses: Uses::default(),
            stop_words: search.stop_words.single_words(),
            negators: search.negators.single_words(),
            free_of: search.free_of.single_words(),
            synonyms: Thesaurus::new(),
            glossaries: BTreeMap::new(),
            glossed: BTreeMap::new(),
            negating_prefixes: search.negating_prefixes.single_words(),
            derivations: affixes.map(|(before, after)| (before.to_owned(), after.to_owned())).collect(),
        };
        let stems = |phrases: &Phrases| phrases.iter().map(|phrase| language.key(&phrase)).collect();
        let (collectives, accessories) = (stems(&search.collectives), stems(&search.accessories));
        language.compounds = search.compounds.then(|| Compounds {
            linkers: search.linkers.single_words(),
            vague_heads: stems(&search.vague_heads),
            opaque: stems(&search.opaque),
            suited_to: stems(&search.suited_to),
        });
        (language.collectives, language.accessories) = (collectives, accessories);
        let named = language.classifier.iter().flat_map(|classifier| classifier.goods_named.lines());
        let nouns =
            named.filter_map(|name| if search.head_first { name.split(' ').next() } else { name.rsplit(' ').next() });
        let nouns = nouns.filter(|noun| noun.len() > 2 && noun.bytes().all(|byte| byte.is_ascii_alphabetic()));
        language.nouns = nouns.map(|noun| language.stem(noun)).collect();
        let mut synonyms = Thesaurus::new();
        for line in search.synonyms.lines() {
            let (from, to) = line.split_once('=').unwrap_or((line, line));
            language.relate(&mut synonyms, Phrases::from(from).iter(), &Phrases::from(to).iter().collect::<Vec<_>>());
        }
        language.synonyms = synonyms;
        language.uses =
            Uses::parse(&uses, &language).map_err(|cause| LanguageError::new(format!("{code}/{USES}"), cause))?;
        Ok(language)
    }

    /// A glossary serves both of its languages.
    fn learn_glossary(&mut self, left: &str, right: &str, lines: &str) {
        let is_left = self.code == left;
        if !is_left && self.code != right {
            return;
        }
        let other = if is_left { right } else { left };
        let mut glossary = self.glossaries.remove(other).unwrap_or_default();
        for (left, right) in lines.lines().filter_map(|line| line.split_once('=')) {
            let (own, foreign) = if is_left { (left, right) } else { (right, left) };
            let glossed = self.glossed.entry(other.to_owned()).or_default();
            Phrases::from(own).iter().flatten().for_each(|word| glossed.insert(&word));
            self.relate(&mut glossary, Phrases::from(own).iter(), &Phrases::from(foreign).iter().collect::<Vec<_>>());
        }
        self.glossaries.insert(other.to_owned(), glossary);
    }

    /// Lets each phrase of `from` stand for those of `to`.
    pub fn relate(&self, thesaurus: &mut Thesaurus, from: impl Iterator<Item = Vec<String>>, to: &[Vec<String>]) {
        for phrase in from {
            let known = thesaurus.entry(self.key(&phrase)).or_default();
            let new: Vec<_> = to.iter().filter(|other| **other != phrase && !known.contains(other)).cloned().collect();
            known.extend(new);
        }
    }

    pub fn is_built_in(&self) -> bool {
        self.class.is_some()
    }

    pub fn code(&self) -> &str {
        &self.code
    }

    pub fn stem(&self, word: &str) -> String {
        if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return word.to_owned();
        }
        let mut respelled = format!("{word}$");
        for (from, to) in &self.respell {
            if respelled.contains(from.as_str()) {
                respelled = respelled.replace(from.as_str(), to);
            }
        }
        self.stemmer.stem(respelled.trim_end_matches('$')).to_ascii_lowercase()
    }

    /// The other stems that a word's family may have: "coated" and "coating".
    pub fn relatives(&self, stem: &str) -> Vec<String> {
        const MIN_ROOT: usize = 5;
        let roots =
            self.derivations.iter().filter_map(|(before, after)| stem.strip_prefix(before)?.strip_suffix(after));
        let Some(root) = roots.filter(|root| root.len() >= MIN_ROOT).min_by_key(|root| root.len()) else {
            return Vec::new();
        };
        let family = self.derivations.iter().map(|(before, after)| format!("{before}{root}{after}"));
        family.filter(|other| other != stem).collect()
    }

    /// Whether it is an everyday word for goods or their qualities, which no shop has coined.
    pub fn is_common(&self, word: &str) -> bool {
        self.is_common_phrase(&[word])
    }

    pub fn is_common_phrase(&self, phrase: &[impl AsRef<str>]) -> bool {
        let key = self.key(phrase);
        self.glossaries.values().chain([&self.synonyms]).any(|thesaurus| thesaurus.contains_key(&key))
    }

    /// Whether it is known as a noun for some kind of goods, which this shop need not sell.
    pub fn is_noun(&self, word: &str) -> bool {
        self.nouns.contains(&self.stem(word)) && !self.is_collective(word)
    }

    /// Whether people say it without meaning any goods.
    pub fn is_everyday(&self, word: &str) -> bool {
        self.everyday_words.contains(word)
            || self.everyday_words.contains(word.trim_end_matches('s'))
            || self.lexicon.knows(word)
    }

    /// Whether it says nothing about what goods are for.
    pub fn is_chat(&self, word: &str) -> bool {
        self.chat_words.contains(word)
            || self.stop_words.contains(word)
            || (self.lexicon.knows(word) && !self.uses.knows(&self.stem(word)))
    }

    pub fn is_participle(&self, word: &str) -> bool {
        self.participles.iter().any(|ending| word.ends_with(ending.as_str()))
    }

    /// Whether these two words name something that is made for the first: a "phone case", and no "tea bag".
    pub fn is_accessory(&self, first: &str, second: &str) -> bool {
        let second = self.stem(second);
        self.accessories.contains(&second) && !self.accessories.contains(&format!("{} {second}", self.stem(first)))
    }

    pub fn is_collective(&self, word: &str) -> bool {
        self.collectives.contains(&self.stem(word))
    }

    /// One key for all forms of a phrase. The link in "sac à main" is left out.
    pub fn key(&self, phrase: &[impl AsRef<str>]) -> String {
        let is_link = |at: usize, word: &str| (1..phrase.len() - 1).contains(&at) && self.stop_words.contains(word);
        let words = phrase.iter().map(AsRef::as_ref).enumerate().filter(|(at, word)| !is_link(*at, word));
        words.map(|(_, word)| self.stem(word)).collect::<Vec<_>>().join(" ")
    }

    /// A reply template filled in, or `None` where the language has no such template.
    pub fn try_text(&self, id: &str, args: &FluentArgs) -> Option<String> {
        let pattern = self.replies.get_message(id)?.value()?;
        let mut errors = Vec::new();
        let text = self.replies.format_pattern(pattern, Some(args), &mut errors).into_owned();
        if let Some(error) = errors.first() {
            tracing::warn!(language = self.code, reply = id, %error, "a reply template is faulty");
        }
        Some(text)
    }

    pub fn text(&self, id: &str, args: &FluentArgs) -> String {
        self.try_text(id, args).unwrap_or_else(|| format!("{{{id}}}"))
    }
}

fn bundle(code: &str, sources: Vec<String>) -> Result<FluentBundle<FluentResource>, String> {
    let locale = code.parse().map_err(|_| format!("{code:?} is not a language code, such as fr"))?;
    let mut bundle = FluentBundle::new_concurrent(vec![locale]);
    bundle.set_use_isolating(false);
    for source in sources {
        let resource = FluentResource::try_new(source).map_err(|(resource, errors)| {
            let line = |at: usize| resource.source().bytes().take(at).filter(|byte| *byte == b'\n').count() + 1;
            errors.first().map(|error| format!("line {}: {error}", line(error.pos.start))).unwrap_or_default()
        })?;
        bundle.add_resource_overriding(resource);
    }
    Ok(bundle)
}
