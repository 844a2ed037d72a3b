//! Tells the health log that the store is filling up, is full, or has lost data.

use std::sync::Arc;
use std::time::Duration;

use crate::Error;
use crate::ports::store::{Store, StoreError, Write};
use crate::shared::Shared;
use crate::store::keys;
use crate::store::record::{decode_some, encode};
use crate::supervision::Component;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Where it has no limit or denies `INFO`, the store is asked for its usage only at every so many looks.
const LOOKS_WITHOUT_USAGE: u64 = 5;
const WARN_FROM: f64 = 0.8;
const LOSS_SHOWN_FOR: Duration = Duration::from_secs(60 * 60);

/// A warning, once most of the store's memory is in use.
pub fn shortage(usage: f64) -> Option<String> {
    (usage >= WARN_FROM).then(|| {
        let percent = (usage * 20.0).floor().min(20.0) * 5.0;
        format!("Redis uses over {percent} % of its maxmemory. Raise that, or shorten the [retention] settings")
    })
}

/// In the store, so that `faden doctor` and a replica that starts later learn of it.
pub(crate) async fn note_loss(store: &dyn Store, loss: &str) -> Result<(), Error> {
    let note = Write::set(keys::LOSS, keys::RECORD, encode(&loss));
    store.commit(vec![Write::EvenIfFull, note, Write::expire(keys::LOSS, LOSS_SHOWN_FOR)].into()).await?;
    Ok(())
}

/// What the store was found to have lost within the last hour.
pub async fn recent_loss(store: &dyn Store) -> Result<Option<String>, Error> {
    decode_some(store.field(keys::LOSS, keys::RECORD).await?)
}

pub(crate) async fn is_short_of_room(store: &dyn Store) -> bool {
    store.check_room().await.is_err_and(|error| error.is_full())
        || store.usage().await.is_ok_and(|usage| usage.and_then(shortage).is_some())
}

pub(crate) async fn run(shared: Arc<Shared>) {
    let (monitor, store, mut usage) = (shared.health.component(Component::Store), shared.store(), None);
    for look in 0.. {
        tokio::time::sleep(LOOK_EVERY).await;
        if usage.is_some() || look % LOOKS_WITHOUT_USAGE == 0 {
            usage = store.usage().await.unwrap_or(usage);
        }
        let full = store.check_room().await.err().filter(StoreError::is_full);
        monitor.report("memory", full.map(|error| error.0).or_else(|| shortage(usage?)));
        if let Ok(loss) = recent_loss(store.as_ref()).await {
            monitor.report("loss", loss);
        }
    }
}
