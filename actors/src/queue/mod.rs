//! The way onto faden's queue. `Ok` means stored.

pub mod dead_letters;
pub mod event;
pub(crate) mod persons;

use std::sync::Arc;

use async_trait::async_trait;
use chrono::Utc;

use self::event::{Body, Event};
use crate::ports::store::{Bytes, Entry, EntryId, Guard, Outcome, Store, StoreError, Transaction, Write};
use crate::store::keys;
use crate::store::record::{decode, encode};
use crate::{Error, random_hex};

/// The fields of a queue entry: a CloudEvent, Symfony Messenger's envelope, or an `Event` of faden's own.
const EVENT: &str = "event";
const MESSAGE: &str = "message";
pub(crate) const OWN: &str = "own";

pub(crate) const SHOP_SOURCE: &str = "shop";

#[async_trait]
pub trait Intake: Send + Sync {
    /// Takes a message from another queue: a CloudEvent, bare or in a Symfony Messenger envelope.
    async fn offer(&self, message: &[u8]) -> Result<Offered, StoreError>;

    /// Has the products or variants with these keys read again. A repeated `event_id` is dropped.
    async fn products_changed(&self, event_id: &str, shop_ids: Vec<String>) -> Result<(), StoreError>;

    /// Has the order with this key read, and its products again. The order counts once, however often it is named.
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

#[derive(Clone)]
pub struct Queue {
    store: Arc<dyn Store>,
    capacity: usize,
}

impl Queue {
    pub fn new(store: Arc<dyn Store>, capacity: usize) -> Self {
        Self { store, capacity }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Stores all these CloudEvents or none, and returns the place of the last.
    pub async fn push(&self, events: impl IntoIterator<Item = Bytes>) -> Result<EntryId, Error> {
        self.append(events.into_iter().map(|event| (EVENT, event)).collect(), true).await
    }

    /// For what must not wait for room: the operator's word, and an order that has been read already.
    pub(crate) async fn push_past_limit(&self, event: &Event) -> Result<EntryId, Error> {
        self.append(vec![(OWN, encode(event))], false).await
    }

    async fn append(&self, entries: Vec<(&'static str, Bytes)>, is_bounded: bool) -> Result<EntryId, Error> {
        let log = || keys::QUEUE.to_owned();
        let room = Guard::NoLongerThan { log: log(), entries: self.capacity.saturating_sub(entries.len()) };
        let writes =
            entries.into_iter().map(|field| Write::Append { log: log(), id: None, fields: vec![field], keep: None });
        let transaction =
            Transaction { guards: is_bounded.then_some(room).into_iter().collect(), writes: writes.collect() };
        match self.store.commit(transaction).await? {
            Outcome::Done { last_appended } => Ok(last_appended.unwrap_or_default()),
            Outcome::Refused => Err(Error::QueueFull),
        }
    }

    /// Has a product read again of which the shop has sent no word. A repeated `id` is dropped.
    pub(crate) async fn doubt(&self, id: &str, shop_id: &str) -> Result<EntryId, Error> {
        let body = Body::ProductsChanged { shop_ids: vec![shop_id.to_owned()] };
        self.append(vec![(OWN, encode(&Event { source: "quote".into(), id: id.into(), time: None, body }))], true).await
    }

    async fn push_from_shop(&self, id: String, body: Body) -> Result<(), StoreError> {
        let event = Event { source: SHOP_SOURCE.into(), id, time: None, body };
        stored(self.append(vec![(OWN, encode(&event))], true).await)
    }
}

fn stored<T>(result: Result<T, Error>) -> Result<(), StoreError> {
    result.map(drop).map_err(|error| match error {
        Error::Store(error) => error,
        other => StoreError(other.to_string()),
    })
}

#[async_trait]
impl Intake for Queue {
    async fn offer(&self, message: &[u8]) -> Result<Offered, StoreError> {
        let Err(cause) = Event::parse(message) else {
            return stored(self.push([message.to_vec()]).await).map(|()| Offered::Queued);
        };
        let entry = Entry { id: EntryId::at(Utc::now()), fields: vec![(EVENT.to_owned(), message.to_vec())] };
        self.store.commit(vec![dead_letters::bury(&entry, &cause)].into()).await?;
        Ok(Offered::Malformed(cause))
    }

    async fn products_changed(&self, event_id: &str, shop_ids: Vec<String>) -> Result<(), StoreError> {
        self.push_from_shop(format!("change {event_id}"), Body::ProductsChanged { shop_ids }).await
    }

    async fn order_placed(&self, shop_id: &str) -> Result<(), StoreError> {
        self.push_from_shop(random_hex(8), Body::OrderPlaced { shop_id: shop_id.to_owned() }).await
    }

    async fn shop_changed(&self) -> Result<(), StoreError> {
        self.push_from_shop(random_hex(8), Body::ShopChanged).await
    }
}

/// The event in a queue entry, or why there is none.
pub(crate) fn read(entry: &Entry) -> Result<Event, String> {
    match (entry.field(OWN), entry.field(EVENT).or(entry.field(MESSAGE))) {
        (Some(own), _) => decode(own).map_err(|error| error.to_string()),
        (None, Some(message)) => Event::parse(message),
        (None, None) => Err(format!("the entry has no field `{EVENT}`")),
    }
}
