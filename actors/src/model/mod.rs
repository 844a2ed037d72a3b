//! What the actors ask of a language model, and the checks on what it returns.
//!
//! A model only proposes. Each use has a result without it, which stands when the call or a check fails.

mod acts;
mod mask;
mod passages;
mod reword;
mod slots;
mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::retriever::find::Similar;
use crate::supervision::Ledger;

/// Of the instructions and the input together. Every part of an input has its own bound, so this is a last resort.
pub const MAX_PROMPT_CHARS: usize = 10_000;

/// Both are off by default.
#[derive(Clone, Default)]
pub struct Models {
    pub language: Option<Arc<LanguageModel>>,
    pub embeddings: Option<Arc<dyn Embeddings>>,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    Understand,
    Answer,
    Reword,
    Summarize,
}

impl Task {
    pub fn name(self) -> &'static str {
        match self {
            Self::Understand => "understand",
            Self::Answer => "answer",
            Self::Reword => "reword",
            Self::Summarize => "summarize",
        }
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
}

/// What the merchant lets the model do.
pub struct Uses {
    pub understand: bool,
    pub answer: bool,
    /// The style to reword in.
    pub reword: Option<String>,
    pub summarize: bool,
}

/// One task's calls since the start.
#[derive(Clone, Debug, Default)]
pub struct Figures {
    pub outcomes: BTreeMap<&'static str, u64>,
    pub usage: Usage,
    pub waited: Duration,
}

pub struct LanguageModel {
    client: Box<dyn Client>,
    pub(crate) uses: Uses,
    figures: Mutex<BTreeMap<Task, Figures>>,
}

impl LanguageModel {
    pub fn new(client: Box<dyn Client>, uses: Uses) -> Self {
        Self { client, uses, figures: Mutex::default() }
    }

    pub fn figures(&self) -> BTreeMap<Task, Figures> {
        self.figures.lock().clone()
    }

    /// One real call, with the largest schema and no shopper's words.
    pub async fn probe(&self) -> Result<(), ModelError> {
        let prompt = acts::prompt(&json!({"message": "Hello!", "products": []}));
        self.client.complete(&prompt, &mut Usage::default()).await.map(drop)
    }

    /// The only way to a model's output leads through `check`.
    async fn consult<Output: DeserializeOwned, Checked>(
        &self,
        prompt: Prompt,
        ledger: &Ledger,
        check: impl FnOnce(Output) -> Result<Checked, &'static str>,
    ) -> Option<Checked> {
        let (started, mut usage) = (Instant::now(), Usage::default());
        let output = match prompt.instructions.chars().count() + prompt.input.chars().count() {
            ..=MAX_PROMPT_CHARS => self.client.complete(&prompt, &mut usage).await,
            _ => Err(ModelError::Rejected("the prompt was too long to send")),
        };
        let checked = output.and_then(|output| {
            let output = serde_json::from_value(output).map_err(|_| "it does not follow the schema");
            output.and_then(check).map_err(ModelError::Rejected)
        });
        let outcome = match checked {
            Ok(_) => "used",
            Err(ModelError::Busy) => "busy",
            Err(ModelError::Paused(_)) => "paused",
            Err(ModelError::Failed(_)) => "failed",
            Err(ModelError::Rejected(_)) => "rejected",
        };
        self.count(prompt.task, outcome, usage, started.elapsed());
        ledger.note("model", checked).ok()
    }

    fn count(&self, task: Task, outcome: &'static str, usage: Usage, waited: Duration) {
        let mut figures = self.figures.lock();
        let figures = figures.entry(task).or_default();
        *figures.outcomes.entry(outcome).or_default() += 1;
        figures.usage.input_tokens = figures.usage.input_tokens.saturating_add(usage.input_tokens);
        figures.usage.output_tokens = figures.usage.output_tokens.saturating_add(usage.output_tokens);
        figures.waited += waited;
    }
}

/// The schema of an object with exactly these fields.
fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> = fields.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn list_of(kind: &str) -> Value {
    json!({"type": "array", "items": {"type": kind}})
}
