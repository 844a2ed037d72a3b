//! The shop's beliefs and strategy as last committed. Readers share a snapshot and never wait for the writer.

use std::time::Duration;

use faden_bdi::belief::quotes::Displacement;
use faden_bdi::belief::response::Response;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::reconsider::strategy::Strategy;
use faden_bdi::time::{Time, after};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Error;
use crate::ports::store::{EntryId, Store};
use crate::store::keys;
use crate::store::record::decode_some;

#[derive(Clone, Debug, Default)]
pub struct World {
    pub beliefs: ShopBeliefs,
    pub strategy: Strategy,
    pub head: Head,
}

/// Where the shop's writer stands. Every commit rewrites it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Head {
    /// Drawn at the first commit, so that an emptied store is known for another.
    pub store_id: Option<String>,
    /// Counts the commits, and fences off a writer that has missed one.
    pub version: u64,
    /// Counts the leases.
    pub epoch: u64,
    pub steps: u64,
    /// The latest entry of the journal.
    pub journal: EntryId,
    /// Counts the commits that have changed a product without a word in the journal.
    pub repeats: u64,
    /// The first entry of each complete snapshot in the journal.
    pub snapshots: Vec<EntryId>,
    /// The latest entry taken off the queue.
    pub queue: EntryId,
    /// Counts the requests to read something from the shop, and those of them that are done.
    pub reads_asked: i64,
    pub reads_done: i64,
    /// When the catalogue was last read to its end.
    pub listed_at: Option<Time>,
    /// When the shop was last audited.
    pub audited_at: Option<Time>,
    pub is_paused: bool,
    /// How often the pause switch has moved.
    pub pauses: u64,
    /// The belief that is about no one product.
    pub response: Option<Response>,
    /// The shop's past orders have been read.
    pub has_past_sales: bool,
    /// The latest read of the whole catalogue that has ended. One that fails counts only if it was asked for.
    pub sync: Option<SyncReport>,
    /// Since when a mass delisting is held.
    pub delisting_held_at: Option<Time>,
    /// When the shop's latest webhook was worked off.
    pub announced_at: Option<Time>,
    /// When a change was first found, since then, that the shop should have announced.
    pub unannounced_at: Option<Time>,
    /// As of the latest audit.
    pub displacement: Displacement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SyncReport {
    #[schema(value_type = String, format = DateTime)]
    pub began_at: Time,
    /// Why it has not taken effect, or not in full.
    pub failure: Option<String>,
}

/// A worker may be this late with a webhook.
const WEBHOOK_PATIENCE: Duration = Duration::from_secs(60);

impl Head {
    /// As last committed.
    pub async fn read(store: &(dyn Store + 'static)) -> Result<Self, Error> {
        Ok(decode_some(store.field(keys::SHOP, keys::HEAD).await?)?.unwrap_or_default())
    }

    /// Since when the shop's webhooks are known not to arrive.
    pub fn silent_since(&self, reconcile_every: Duration, now: Time) -> Option<Time> {
        self.unannounced_at.filter(|at| after(*at, WEBHOOK_PATIENCE.min(reconcile_every)) <= now)
    }

    /// A change has been found that was made at or after `since`.
    pub(crate) fn note_change(&mut self, since: Time, now: Time) {
        if self.announced_at.is_none_or(|at| at < since) {
            self.unannounced_at.get_or_insert(now);
        }
    }
}
