//! What is learned from example messages: a message's language, its kind, and which of its words are goods or names.
//!
//! It is a crate of its own so that the build script of `faden-text` can train the built-in languages.

pub mod example;
pub mod goods;
pub mod kind;
pub mod language;
mod linear;
pub mod token;

use std::borrow::Cow;

use self::example::Example;
use self::goods::Label;
use self::kind::Kind;
pub use self::linear::Model;

/// All that one language's examples teach.
pub struct Classifier {
    pub kinds: Model,
    pub goods: Model,
    /// The goods that the examples name, one on each line.
    pub goods_named: Cow<'static, str>,
    /// Their other words, likewise.
    pub everyday_words: Cow<'static, str>,
    /// The words that belong to talking with a shop, and tell no use of goods.
    pub chat_words: Cow<'static, str>,
}

impl Classifier {
    pub fn train(examples: &[Example]) -> Self {
        // Who tells of a problem names things that she does not want to buy, and the examples leave those unmarked.
        let is_story = |example: &Example| {
            matches!(example.kind, Kind::Advice | Kind::Recommend)
                && example.labels.iter().all(|it| *it == Label::Other)
        };
        let (stories, marked): (Vec<_>, Vec<_>) = examples.iter().cloned().partition(is_story);
        let goods = goods::train(&marked);
        let (goods_named, everyday_words) = (goods::named(&marked).into(), goods::everyday(&marked).into());
        let all: Vec<_> =
            marked.into_iter().chain(stories.into_iter().map(|story| goods::marked(story, &goods))).collect();
        Self { kinds: kind::train(&all), goods, goods_named, everyday_words, chat_words: kind::chat_words(&all).into() }
    }
}
