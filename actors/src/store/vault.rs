//! A durable place for a shop connection's credentials, which all replicas share.

use async_trait::async_trait;

#[derive(Clone, Debug, thiserror::Error)]
#[error("the store is unavailable: {0}")]
pub struct StoreError(pub String);

#[async_trait]
pub trait Vault: Send + Sync {
    async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError>;

    /// Writes `value`, or deletes the entry, if it still holds `expected`. Returns whether it did.
    async fn replace(&self, name: &str, expected: Option<&[u8]>, value: Option<&[u8]>) -> Result<bool, StoreError>;
}
