//! What the actors ask of a language model, and the checks on what it returns.
//!
//! A model only proposes. Each use has a result without it, which stands when the call or a check fails.

mod acts;
mod advice;
mod advice_check;
mod mask;
mod passages;
mod proposal;
mod reword;
mod schema;
mod slots;
mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::ports::model::{Client, Embeddings, ModelError, Prompt, Task, Usage};
use crate::supervision::Monitor;

/// Of the instructions and the input together. Every part of an input has its own bound, so this is a last resort.
pub const MAX_PROMPT_CHARS: usize = 10_000;

/// Both are off by default.
#[derive(Clone, Default)]
pub struct Models {
    pub language: Option<Arc<LanguageModel>>,
    pub embeddings: Option<Arc<dyn Embeddings>>,
}

/// What the merchant lets the model do.
pub struct Uses {
    pub understand: bool,
    /// Else it reads every message but a plain order.
    pub only_when_unsure: bool,
    pub answer: bool,
    /// The style to advise in.
    pub advise: Option<String>,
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

    pub async fn keep_loaded(&self) {
        self.client.keep_loaded().await;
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
        monitor: &Monitor,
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
            Err(ModelError::Paused(_) | ModelError::Loading) => "paused",
            Err(ModelError::Failed(_)) => "failed",
            Err(ModelError::Rejected(_)) => "rejected",
        };
        self.count(prompt.task, outcome, usage, started.elapsed());
        monitor.note("model", checked).ok()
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
