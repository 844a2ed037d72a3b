//! A durable place for a shop connection's credentials, which all replicas share.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Guard, Store, Transaction, Write, keys};

#[derive(Clone, Debug, thiserror::Error)]
#[error("the store is unavailable: {0}")]
pub struct StoreError(pub String);

#[async_trait]
pub trait Vault: Send + Sync {
    async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError>;

    /// Writes `value`, or deletes the entry, if it still holds `expected`. Returns whether it did.
    async fn replace(&self, name: &str, expected: Option<&[u8]>, value: Option<&[u8]>) -> Result<bool, StoreError>;
}

#[async_trait]
impl Vault for Arc<dyn Store> {
    async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.field(keys::VAULT, name).await
    }

    async fn replace(&self, name: &str, expected: Option<&[u8]>, value: Option<&[u8]>) -> Result<bool, StoreError> {
        let write = match value {
            Some(value) => Write::set(keys::VAULT, name, value),
            None => Write::Unset { key: keys::VAULT.to_owned(), fields: vec![name.to_owned()] },
        };
        let guards = vec![Guard::holds(keys::VAULT, name, expected)];
        Ok(self.commit(Transaction { guards, writes: vec![write] }).await?.is_done())
    }
}
