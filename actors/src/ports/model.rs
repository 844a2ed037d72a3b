//! What the actors need from a language model and from an embedding model.

use async_trait::async_trait;
use faden_text::search::Similar;
use serde_json::Value;

#[async_trait]
pub trait Embeddings: Send + Sync {
    /// The products nearest in meaning, the best first. Empty while the model is loading or too busy.
    async fn nearest(&self, text: &str) -> Vec<Similar>;

    fn progress(&self) -> Indexing;
}

/// In products.
#[derive(Clone, Debug)]
pub struct Indexing {
    pub indexed: usize,
    pub waiting: usize,
    /// Those since the start whose vector was not in the cache.
    pub encoded: usize,
    pub trouble: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Task {
    Understand,
    Answer,
    Advise,
    Reword,
    Summarize,
}

impl Task {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

pub struct Prompt {
    pub task: Task,
    /// Constant, so that no outside text has their authority.
    pub instructions: &'static str,
    /// JSON, in which outside text cannot leave its string.
    pub input: String,
    /// Only of the keywords that both APIs enforce.
    pub schema: Value,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// Its text goes to the health log, so it quotes neither a prompt nor an output.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("the language model is at its concurrency cap")]
    Busy,
    #[error("the language model is being loaded")]
    Loading,
    #[error("the language model is paused after: {0}")]
    Paused(String),
    #[error("the language model failed: {0}")]
    Failed(String),
    #[error("the language model's latest output was not used: {0}")]
    Rejected(&'static str),
}

#[async_trait]
pub trait Client: Send + Sync {
    /// Sets `usage` also when the output is of no use.
    async fn complete(&self, prompt: &Prompt, usage: &mut Usage) -> Result<Value, ModelError>;

    /// Keeps the model in its server's memory, for as long as it is awaited.
    async fn keep_loaded(&self);
}
