//! The requests of which staff have yet to be told, and how many messages they may get.

use std::num::NonZeroU16;

use chrono::{TimeDelta, Utc};
use faden_bdi::id::SessionId;
use faden_bdi::intention::Reason;
use itertools::Itertools;

use super::inbox::{Held, Inbox};
use crate::ports::store::{Bytes, Guard, Take, Transaction, Write};
use crate::settings::Way;
use crate::store::keys;
use crate::{Error, random_hex};

/// Past the hour's allowance, what has come in shares one message this often.
const COLLECT_FOR: TimeDelta = TimeDelta::minutes(15);
const REQUESTS_A_MESSAGE: usize = 100;

/// One message to staff.
pub struct Notice {
    /// It may be empty, where all have been erased or closed meanwhile.
    pub requests: Vec<Held>,
    stamps: Vec<(String, Bytes)>,
}

impl Inbox {
    /// The notice that may be sent now. It comes again until it is `settled`.
    pub async fn next_notice(&self, way: Way, per_hour: NonZeroU16) -> Result<Option<Notice>, Error> {
        let (store, now) = (self.shared.store(), Utc::now());
        let waiting = store.hash(&keys::notices(way)).await?;
        if waiting.is_empty() {
            return Ok(None);
        }
        let hour = (now - TimeDelta::hours(1)).timestamp_millis()..=i64::MAX;
        let sent = store.marks(&keys::notices_sent(way), hour, Take::Last(per_hour.get().into())).await?;
        let count = match sent.first() {
            _ if sent.len() < per_hour.get().into() => 1,
            Some((_, latest)) if *latest > (now - COLLECT_FOR).timestamp_millis() => return Ok(None),
            _ => REQUESTS_A_MESSAGE,
        };
        // A stamp starts with its time.
        let stamps = waiting.into_iter().sorted_by(|a, b| a.1.cmp(&b.1)).take(count).collect_vec();
        let all = self.among(&stamps.iter().map(|(id, _)| SessionId::from(id.as_str())).collect_vec()).await?;
        let mut requests = all.into_iter().rev().unique_by(|held| held.id.clone()).collect_vec();
        requests.retain(|held| !matches!(held.request.reason(), Reason::Closed | Reason::EndedByHand));
        requests.reverse();
        Ok(Some(Notice { requests, stamps }))
    }

    /// A request that has changed since it was read keeps its notice.
    pub async fn settled(&self, way: Way, Notice { requests, stamps }: Notice) -> Result<(), Error> {
        let (store, key, now) = (self.shared.store(), keys::notices(way), Utc::now());
        if !requests.is_empty() {
            let (sent, score) = (keys::notices_sent(way), (now - TimeDelta::hours(1)).timestamp_millis());
            store
                .commit(vec![Write::mark(&sent, random_hex(8), now), Write::UnmarkThrough { key: sent, score }].into())
                .await?;
        }
        for (session, stamp) in stamps {
            let guards = vec![Guard::holds(&key, &session, Some(&stamp))];
            store
                .commit(Transaction { guards, writes: vec![Write::Unset { key: key.clone(), fields: vec![session] }] })
                .await?;
        }
        Ok(())
    }
}
