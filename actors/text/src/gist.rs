//! What a message is about, in few enough words that others like it can be grouped with it.

use itertools::Itertools;

use crate::language::Language;
use crate::language::token::{Shape, tokenize};

const MAX_WORDS: usize = 4;

/// The FAQ topic that the message names.
pub fn topic(text: &str, language: &Language) -> Option<String> {
    let tokens = tokenize(text);
    (0..tokens.len()).find_map(|at| language.lexicon.phrase(&tokens[at..])?.1.service.clone())
}

/// Its first words that are no part of any talk with a shop, as they were written.
pub fn keywords(text: &str, language: &Language) -> String {
    let telling = tokenize(text).into_iter().filter(|it| it.shape == Shape::Word && !language.is_chat(&it.text));
    telling.filter_map(|token| text.get(token.span)).unique().take(MAX_WORDS).join(" ")
}
