//! A file of example messages: one on each line, under a `## kind`, with `[goods]` and `{names}` marked.

use std::path::Path;

use crate::goods::Label;
use crate::kind::Kind;
use crate::token::{Token, tokenize};

#[derive(Clone)]
pub struct Example {
    pub kind: Kind,
    /// Without the marks.
    pub text: String,
    pub tokens: Vec<Token>,
    pub labels: Vec<Label>,
}

/// The examples in all `.txt` files of a folder. An error names the file and the line.
pub fn read_folder(folder: &Path) -> Result<Vec<Example>, String> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.map_err(|cause| cause.to_string())?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt")));
    paths.sort();
    let mut examples = Vec::new();
    for path in paths {
        let read = std::fs::read_to_string(&path).map_err(|cause| cause.to_string()).and_then(|text| parse(&text));
        examples.extend(read.map_err(|cause| format!("{}: {cause}", path.file_name().unwrap_or_default().display()))?);
    }
    Ok(examples)
}

pub fn parse(file: &str) -> Result<Vec<Example>, String> {
    let (mut examples, mut kind) = (Vec::new(), None);
    for (number, line) in (1..).zip(file.trim_start_matches('\u{feff}').lines().map(str::trim)) {
        if let Some(name) = line.strip_prefix("##").map(str::trim) {
            kind = Some(name.parse().map_err(|_| format!("line {number}: {name:?} is no kind of message"))?);
        } else if !line.is_empty() && !line.starts_with("# ") {
            let kind = kind.ok_or_else(|| format!("line {number}: a line such as `## need` must come first"))?;
            examples.push(Example::new(kind, line));
        }
    }
    Ok(examples)
}

impl Example {
    fn new(kind: Kind, line: &str) -> Self {
        // The label of each byte of the text.
        let (mut text, mut marks, mut label) = (String::new(), Vec::new(), Label::Other);
        for letter in line.chars() {
            match letter {
                '[' => label = Label::Goods,
                '{' => label = Label::Name,
                ']' | '}' => label = Label::Other,
                _ => text.push(letter),
            }
            marks.resize(text.len(), label);
        }
        let tokens = tokenize(&text);
        let labels = tokens.iter().map(|token| marks[token.span.end - 1]).collect();
        Self { kind, text, tokens, labels }
    }
}
