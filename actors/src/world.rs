//! The shop's beliefs and strategy as last committed. Readers share a snapshot and never wait for the writer.

use faden_bdi::belief::response::Response;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::reconsider::strategy::Strategy;
use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};

use crate::ports::store::EntryId;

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
    /// Counts the commits, and fences off a writer that has missed one.
    pub version: u64,
    /// Counts the leases.
    pub epoch: u64,
    pub steps: u64,
    /// The latest entry of the journal.
    pub journal: EntryId,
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
}
