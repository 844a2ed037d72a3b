//! Semantic search. The model loads and the products are encoded in the background, while the word search serves.

mod cache;
mod encoder;
mod vectors;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use faden_actors::ports::model::{Embeddings, Indexing};
use faden_bdi::belief::product::Product;
use faden_bdi::id::ProductId;
use faden_bdi::listing::Listing;
use faden_text::search::{Index, IndexError, Similar, Snapshot};
use parking_lot::{Mutex, RwLock};
use sha2::{Digest, Sha256};
use tokio::sync::{Notify, Semaphore};
use tokio::task::{AbortHandle, spawn_blocking};

use self::cache::{Cache, Stamp};
use self::encoder::{Encoder, Source};
use self::vectors::{MAX_SEARCHES, Vectors};
use super::EmbeddingSettings;

/// Products between two writes to the cache, and between two chances to stop.
const BATCH: usize = 32;
const MAX_TEXT_CHARS: usize = 400;
const CANDIDATES: usize = 50;
/// A search that finds the encoder busy for longer goes on with words alone.
const PATIENCE: Duration = Duration::from_millis(500);
const REPORT_EVERY: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_secs(60);

pub(super) struct SemanticSearch {
    words: Arc<dyn Index>,
    shared: Arc<Shared>,
    searches: Arc<Semaphore>,
    min_similarity: f32,
    worker: AbortHandle,
}

struct Shared {
    cache: Option<Cache>,
    loaded: OnceLock<Loaded>,
    /// The latest listing of each product that has yet to be encoded. `None` for one that is gone.
    waiting: Mutex<BTreeMap<ProductId, Option<Arc<Listing>>>>,
    has_work: Notify,
    encoded: AtomicUsize,
    trouble: Mutex<Option<String>>,
}

struct Loaded {
    encoder: Encoder,
    fingerprint: Stamp,
    vectors: RwLock<Vectors>,
}

impl SemanticSearch {
    pub(super) fn start(words: Arc<dyn Index>, settings: &EmbeddingSettings) -> anyhow::Result<Arc<Self>> {
        let source = Source::of(settings)?;
        let file = settings.cache.clone().unwrap_or_else(|| hf_hub::hf_home().join("faden").join("vectors.redb"));
        // Another faden on this machine may hold the file.
        let cache = Cache::open(&file);
        let cache =
            cache.inspect_err(|error| tracing::warn!(error = format!("{error:#}"), "vectors are not cached")).ok();
        let (loaded, waiting, has_work, encoded, trouble) = Default::default();
        let shared = Arc::new(Shared { cache, loaded, waiting, has_work, encoded, trouble });
        Ok(Arc::new(Self {
            words,
            worker: tokio::spawn(shared.clone().work(source)).abort_handle(),
            shared,
            searches: Arc::new(Semaphore::new(MAX_SEARCHES)),
            min_similarity: settings.min_similarity,
        }))
    }
}

impl Drop for SemanticSearch {
    fn drop(&mut self) {
        self.worker.abort();
    }
}

impl Shared {
    async fn work(self: Arc<Self>, source: Source) {
        loop {
            let Err(error) = self.follow(&source).await;
            let trouble = format!("semantic search: {error:#}");
            tracing::warn!(trouble, "trying again in {RETRY_AFTER:?}");
            *self.trouble.lock() = Some(trouble);
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    async fn follow(self: &Arc<Self>, source: &Source) -> anyhow::Result<std::convert::Infallible> {
        if self.loaded.get().is_none() {
            let files = source.files().await?;
            let loaded = spawn_blocking(move || Loaded::new(Encoder::load(&files)?)).await??;
            self.loaded.get_or_init(|| loaded);
        }
        let mut reported = Instant::now();
        loop {
            if self.waiting.lock().is_empty() {
                self.has_work.notified().await;
                continue;
            }
            let shared = self.clone();
            spawn_blocking(move || shared.index_batch()).await??;
            *self.trouble.lock() = None;
            let Indexing { indexed, waiting, encoded, .. } = self.progress();
            if waiting == 0 || reported.elapsed() >= REPORT_EVERY {
                tracing::info!(indexed, waiting, encoded, "semantic index");
                reported = Instant::now();
            }
        }
    }

    /// A product waits until its vector is searchable, so a failure loses none.
    fn index_batch(&self) -> anyhow::Result<()> {
        let Some(Loaded { encoder, fingerprint, vectors }) = self.loaded.get() else { return Ok(()) };
        let batch: Vec<_> = self.waiting.lock().iter().take(BATCH).map(|(id, it)| (id.clone(), it.clone())).collect();
        let (mut encoded, mut gone) = (Vec::new(), Vec::new());
        for (product, listing) in &batch {
            let Some(text) = listing.as_deref().map(text_of) else {
                vectors.write().remove(product)?;
                gone.push(product.clone());
                continue;
            };
            let stamp = Sha256::new().chain_update(fingerprint).chain_update(&text).finalize().into();
            if vectors.read().holds(product, &stamp) {
                continue;
            }
            if let Some(vector) = self.with_cache(|cache| cache.read(product, &stamp)).flatten() {
                vectors.write().put(product, stamp, &vector)?;
            } else {
                let vector = encoder.encode(&text)?;
                vectors.write().put(product, stamp, &vector)?;
                encoded.push((product.clone(), stamp, vector));
            }
        }
        if !encoded.is_empty() || !gone.is_empty() {
            self.with_cache(|cache| cache.write(&encoded, &gone));
        }
        self.encoded.fetch_add(encoded.len(), Ordering::Relaxed);
        let mut waiting = self.waiting.lock();
        for (product, listing) in &batch {
            // One that has changed again in the meantime stays.
            if waiting.get(product) == Some(listing) {
                waiting.remove(product);
            }
        }
        Ok(())
    }

    /// A full disk costs time at the next start, and not the search.
    fn with_cache<T>(&self, work: impl FnOnce(&Cache) -> anyhow::Result<T>) -> Option<T> {
        work(self.cache.as_ref()?).inspect_err(|error| tracing::warn!(%error, "the vector cache failed")).ok()
    }

    fn progress(&self) -> Indexing {
        let waiting = self.waiting.lock().len();
        Indexing {
            waiting,
            indexed: self.loaded.get().map_or(0, |loaded| loaded.vectors.read().len()),
            encoded: self.encoded.load(Ordering::Relaxed),
            trouble: self.trouble.lock().clone(),
        }
    }
}

impl Loaded {
    fn new(encoder: Encoder) -> anyhow::Result<Self> {
        let vectors = RwLock::new(Vectors::new(encoder.dimensions)?);
        Ok(Self { fingerprint: encoder.fingerprint()?, vectors, encoder })
    }
}

fn text_of(listing: &Listing) -> String {
    let kind = listing.category.levels().next_back().unwrap_or_default();
    let parts = [&listing.title, kind, &listing.description].into_iter().filter(|part| !part.is_empty());
    parts.flat_map(|part| part.chars().chain(". ".chars())).take(MAX_TEXT_CHARS).collect()
}

impl Index for SemanticSearch {
    fn update(&self, changed: &[Arc<Product>], gone: &[ProductId]) -> Result<(), IndexError> {
        self.words.update(changed, gone)?;
        let mut waiting = self.shared.waiting.lock();
        waiting.extend(gone.iter().map(|product| (product.clone(), None)));
        waiting.extend(changed.iter().map(|product| (product.id().clone(), Some(product.listing().clone()))));
        self.shared.has_work.notify_one();
        Ok(())
    }

    fn teach(&self, synonyms: &[Vec<String>]) -> Result<(), IndexError> {
        self.words.teach(synonyms)
    }

    fn snapshot(&self) -> Arc<dyn Snapshot> {
        self.words.snapshot()
    }
}

#[async_trait]
impl Embeddings for SemanticSearch {
    async fn nearest(&self, text: &str) -> Vec<Similar> {
        if !text.contains(char::is_alphanumeric) {
            return Vec::new();
        }
        let Ok(Ok(permit)) = tokio::time::timeout(PATIENCE, self.searches.clone().acquire_owned()).await else {
            return Vec::new();
        };
        let (shared, min_similarity) = (self.shared.clone(), self.min_similarity);
        let text: String = text.chars().take(MAX_TEXT_CHARS).collect();
        let search = spawn_blocking(move || {
            let _permit = permit;
            let Some(Loaded { encoder, vectors, .. }) = shared.loaded.get() else { return Ok(Vec::new()) };
            let vector = encoder.encode(&text)?;
            vectors.read().nearest(&vector, CANDIDATES, min_similarity)
        });
        let found = search.await.unwrap_or_else(|panic| Err(panic.into()));
        found.inspect_err(|error| tracing::warn!(%error, "a semantic search failed")).unwrap_or_default()
    }

    fn progress(&self) -> Indexing {
        self.shared.progress()
    }
}
