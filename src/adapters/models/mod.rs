//! The optional models: a language model behind HTTP, and an embedding model in the process.

mod body;
mod breaker;
mod client;
mod dialect;
pub(crate) mod metrics;
mod ollama;
mod protocol;
#[cfg(feature = "embeddings")]
mod semantic;
mod settings;

use std::sync::Arc;
use std::time::{Duration, Instant};

use faden_actors::Agent;
use faden_actors::llm::LanguageModel;
use faden_actors::ports::model::Embeddings;
use faden_actors::supervision::Component;
use faden_text::language::Address;
use faden_text::search::Index;

use self::client::HttpClient;
pub use self::settings::{EmbeddingSettings, ModelSettings};

const LOOK_EVERY: Duration = Duration::from_secs(1);

type Searches = (Arc<dyn Index>, Option<Arc<dyn Embeddings>>);

pub(crate) fn language_model(settings: &ModelSettings, address: Address) -> anyhow::Result<Option<Arc<LanguageModel>>> {
    let Some(api) = settings.api else { return Ok(None) };
    Ok(Some(Arc::new(LanguageModel::new(Box::new(HttpClient::new(api, settings)?), settings.uses(address)))))
}

/// If the server is an Ollama that has yet to load the model, calls `announce` and waits for that.
pub(crate) async fn load(settings: &ModelSettings, announce: impl FnOnce()) -> anyhow::Result<()> {
    let Some(api) = settings.api else { return Ok(()) };
    HttpClient::new(api, settings)?.ollama.await_load(announce).await
}

pub(crate) async fn keep_loaded(agent: Agent) {
    if let Some(model) = &agent.models().language {
        model.keep_loaded().await;
    }
}

/// Calls the language model once, if there is one.
pub(crate) async fn probe(settings: &ModelSettings) -> Option<anyhow::Result<String>> {
    let (model, started) = (language_model(settings, Address::default()).transpose()?, Instant::now());
    let called = async { anyhow::Ok(model?.probe().await?) }.await;
    Some(called.map(|()| format!("{} answers in {} ms", settings.name, started.elapsed().as_millis())))
}

/// The index to give to the agent, and the semantic search that follows its changes.
pub(crate) fn with_embeddings(words: Arc<dyn Index>, settings: &EmbeddingSettings) -> anyhow::Result<Searches> {
    match settings.model.is_some() || settings.folder.is_some() {
        false => Ok((words, None)),
        #[cfg(feature = "embeddings")]
        true => {
            let search = semantic::SemanticSearch::start(words, settings)?;
            Ok((search.clone(), Some(search)))
        }
        #[cfg(not(feature = "embeddings"))]
        true => anyhow::bail!("[embeddings] names a model, so faden must be built with `--features embeddings`"),
    }
}

/// Keeps the semantic search's trouble in the health log.
pub(crate) async fn report_indexing(agent: Agent) {
    let Some(embeddings) = &agent.models().embeddings else { return };
    loop {
        agent.report(Component::Embeddings, embeddings.progress().trouble);
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
