//! Reads the languages' folders: the built-in ones, and a merchant's.

use std::collections::BTreeMap;
use std::path::Path;

use faden_classifier::{Classifier, Model, example};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

/// The build script has put the trained classifiers in the place of the examples.
static BUILT_IN: Dir = include_dir!("$OUT_DIR/languages");
pub(super) const WORDS: &str = "words.toml";
pub(super) const REPLIES: &str = "replies.ftl";
pub(super) const USES: &str = "uses.txt";
const INFORMAL: &str = "informal.ftl";
const EXAMPLES: &str = "examples";
/// For a locale that no language serves, and for a reply that a language lacks.
pub(super) const FALLBACK: &str = "en";

/// How German replies address the shopper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Address {
    #[default]
    #[serde(rename = "Sie", alias = "sie")]
    Formal,
    #[serde(rename = "du", alias = "Du")]
    Informal,
}

#[derive(Debug, thiserror::Error)]
#[error("language file {file}: {cause}")]
pub struct LanguageError {
    file: String,
    cause: String,
}

impl LanguageError {
    pub(super) fn new(file: impl std::fmt::Display, cause: impl ToString) -> Self {
        Self { file: file.to_string(), cause: cause.to_string() }
    }
}

/// A language's files. Later replies override earlier ones.
#[derive(Default)]
pub(super) struct Sources {
    pub words: String,
    pub uses: String,
    pub replies: Vec<String>,
    pub classifier: Option<Classifier>,
    /// Its class in the model that tells the built-in languages apart.
    pub class: Option<usize>,
}

fn built_in(path: impl AsRef<Path>) -> &'static [u8] {
    BUILT_IN.get_file(path).map_or(&[], |file| file.contents())
}

pub(super) fn language_model() -> Model {
    Model(built_in("languages.model").into())
}

/// By language code.
pub(super) fn read(extra_folder: Option<&Path>, address: Address) -> Result<BTreeMap<String, Sources>, LanguageError> {
    let mut sources = BTreeMap::new();
    for (class, folder) in BUILT_IN.dirs().map(Dir::path).enumerate() {
        let text = |name| String::from_utf8_lossy(built_in(folder.join(name)));
        let model = |name| Model(built_in(folder.join(name)).into());
        let (kinds, goods) = (model("kinds.model"), model("goods.model"));
        let informal = (address == Address::Informal).then(|| text(INFORMAL).into());
        let files = Sources {
            words: text(WORDS).into(),
            uses: text(USES).into(),
            replies: [text(REPLIES).into()].into_iter().chain(informal).collect(),
            classifier: Some(Classifier {
                kinds,
                goods,
                goods_named: text("goods.txt"),
                everyday_words: text("everyday.txt"),
                chat_words: text("chat.txt"),
            }),
            class: Some(class),
        };
        sources.insert(folder.display().to_string(), files);
    }
    extra_folder.map_or(Ok(()), |folder| read_folder(folder, &mut sources))?;
    Ok(sources)
}

fn read_folder(folder: &Path, sources: &mut BTreeMap<String, Sources>) -> Result<(), LanguageError> {
    let fallback = sources.get(FALLBACK).map(|files| files.replies.clone()).unwrap_or_default();
    let unreadable = |cause| LanguageError::new(folder.display(), cause);
    for entry in folder.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let code = entry.file_name().to_string_lossy().to_lowercase();
        if !entry.path().is_dir() || code.starts_with('.') {
            continue;
        }
        let is_new = !sources.contains_key(&code);
        let read = |name| {
            let path = entry.path().join(name);
            let text = (is_new || path.exists()).then(|| std::fs::read_to_string(&path));
            text.transpose().map_err(|cause| LanguageError::new(path.display(), cause))
        };
        let files = sources.entry(code).or_insert_with(|| Sources { replies: fallback.clone(), ..Sources::default() });
        files.replies.extend(read(REPLIES)?);
        if let Some(words) = read(WORDS)? {
            files.words = words;
        }
        if entry.path().join(USES).exists() {
            // The merchant's lines go first, so that an error has their numbers.
            files.uses = format!("{}\n{}", read(USES)?.unwrap_or_default(), files.uses);
        }
        let path = entry.path().join(EXAMPLES);
        if path.exists() {
            let examples = example::read_folder(&path).map_err(|cause| LanguageError::new(path.display(), cause))?;
            if examples.is_empty() {
                return Err(LanguageError::new(path.display(), "it has no .txt file with examples"));
            }
            files.classifier = Some(Classifier::train(&examples));
        }
    }
    Ok(())
}
