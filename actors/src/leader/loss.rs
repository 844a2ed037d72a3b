//! Noticing that the store has been emptied, or set back to an earlier state.

use std::sync::atomic::Ordering;

use faden_bdi::percept::ShopEvent;

use super::urgent;
use crate::shared::Shared;
use crate::world::Head;
use crate::{Error, store_health};

/// Compares the stored `head` with the one known here. The pause is all that is carried over.
pub(super) async fn notice(shared: &Shared, head: &Head) -> Result<(), Error> {
    let known = &shared.world().head;
    let is_emptied = known.store_id.is_some() && known.store_id != head.store_id;
    if !is_emptied && head.version >= known.version {
        return Ok(());
    }
    if head.listed_at.is_none() {
        shared.is_ready.store(false, Ordering::Release);
    }
    let mut loss = match is_emptied {
        true => {
            "Redis has been emptied: beliefs, intentions, sessions, journals and a shop's registration are lost".into()
        }
        false => format!(
            "Redis has lost its latest {} commits, as after a failover or a restore",
            known.version - head.version
        ),
    };
    if known.is_paused && !head.is_paused {
        urgent::request(shared, ShopEvent::Pause { paused: true }, None).await?;
        loss += ". The pause has been carried over";
    }
    tracing::error!("{loss}");
    store_health::note_loss(shared.store().as_ref(), &loss).await
}
