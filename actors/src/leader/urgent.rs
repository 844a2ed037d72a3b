//! The operator's orders to stop something. They have a log of their own, so that nothing that holds up the queue holds
//! them up: a backlog, a catalogue that is not read yet, a full store.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::percept::{Percept, ShopEvent};

use super::{BATCH, Writer};
use crate::Error;
use crate::admin::approvals::SOURCE;
use crate::ports::store::{EntryId, Outcome, Take, Write};
use crate::shared::Shared;
use crate::store::record::encode;
use crate::store::{journal, keys};

const LOOK_EVERY: Duration = Duration::from_millis(100);

/// Returns its place in the log, which it leaves once it is carried out.
pub(crate) async fn request(shared: &Shared, order: ShopEvent, audit: Option<Write>) -> Result<EntryId, Error> {
    let fields = vec![(journal::RECORD, encode(&order))];
    let append = Write::Append { log: keys::URGENT.into(), id: None, fields, keep: None };
    let writes = Vec::from_iter([Write::EvenIfFull].into_iter().chain(audit).chain([append]));
    match shared.store().commit(writes.into()).await? {
        Outcome::Done { last_appended } => Ok(last_appended.unwrap_or_default()),
        Outcome::Refused => Err(Error::Conflict),
    }
}

pub(crate) async fn run(writer: Arc<Writer>) -> Result<(), Error> {
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        work_off(&writer).await?;
    }
}

/// After a crash they are carried out again, which changes nothing.
pub(super) async fn work_off(writer: &Arc<Writer>) -> Result<(), Error> {
    let entries = writer.shared.store().entries(keys::URGENT, EntryId::MIN..=EntryId::MAX, Take::First(BATCH)).await?;
    let Some(id) = entries.last().map(|last| last.id.next()) else { return Ok(()) };
    let orders = journal::records(entries)?.into_iter().map(|(_, order)| Percept::new(SOURCE, Utc::now(), order));
    writer.submit(orders.collect()).await?;
    writer.write(vec![Write::EvenIfFull, Write::TrimBefore { log: keys::URGENT.into(), id }]).await
}
