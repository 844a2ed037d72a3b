//! The way onto faden's queue. `Ok` means stored.

use async_trait::async_trait;

use crate::store::vault::StoreError;

#[async_trait]
pub trait Intake: Send + Sync {
    /// Takes a message from another queue: a CloudEvent, bare or in a Symfony Messenger envelope.
    async fn offer(&self, message: &[u8]) -> Result<Offered, StoreError>;

    /// Has the products or variants with these keys read again. A repeated `event_id` is dropped.
    async fn products_changed(&self, event_id: &str, shop_ids: Vec<String>) -> Result<(), StoreError>;

    /// Has the order with this key read. It counts once, however often it is named.
    async fn order_placed(&self, shop_id: &str) -> Result<(), StoreError>;

    /// Has the whole catalogue read again soon, as after a registration.
    async fn shop_changed(&self) -> Result<(), StoreError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Offered {
    Queued,
    /// It is kept among faden's dead letters, with this cause.
    Malformed(String),
}
