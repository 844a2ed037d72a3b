//! What the search needs from a full-text index.

use std::sync::Arc;

use faden_bdi::belief::product::Product;
use faden_bdi::id::ProductId;

use super::{Field, Vocabulary};

#[derive(Debug, thiserror::Error)]
#[error("the search index could not be updated: {0}")]
pub struct IndexError(pub Box<dyn std::error::Error + Send + Sync>);

pub trait Index: Send + Sync {
    /// Blocks until the changes are searchable.
    fn update(&self, changed: &[Arc<Product>], gone: &[ProductId]) -> Result<(), IndexError>;

    /// These groups hold besides those of the settings, in the place of all that were taught before.
    fn teach(&self, synonyms: &[Vec<String>]) -> Result<(), IndexError>;

    /// The index as it is now. Later updates do not change it.
    fn snapshot(&self) -> Arc<dyn Snapshot>;
}

pub trait Snapshot: Send + Sync {
    fn vocabulary(&self) -> &Vocabulary;

    /// Calls `visit` with each document that has the word in this field, in rising order, and with the word's
    /// frequency there relative to the field's length, as BM25 has it.
    fn postings(&self, word: &str, field: Field, visit: &mut dyn FnMut(u32, f32));

    fn entry(&self, document: u32) -> &Entry;

    fn document(&self, product: &ProductId) -> Option<u32>;
}

/// A document of the index.
#[derive(Clone, Debug)]
pub struct Entry {
    /// As it was listed: its texts and options hold, its prices and stock may be outdated.
    pub product: Arc<Product>,
    /// Equal for the products of one category.
    pub kind: u32,
}
