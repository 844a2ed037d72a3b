//! The clock's percepts: deadlines of the shop and of sessions fall due without any traffic.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::id::{ProductId, SessionId};
use faden_bdi::percept::{Percept, SessionEvent, ShopEvent};
use faden_bdi::time::{Time, after};
use itertools::Itertools;

use crate::Error;
use crate::leader::Writer;
use crate::messages::{Occasion, Perceive, Stimulus, Summarize};
use crate::ports::store::{Take, Write};
use crate::session::VISIT_GAP;
use crate::session::transaction::SessionTransaction;
use crate::store::keys;
use crate::supervision::Recipient;

const SOURCE: &str = "clock";
const TICK: Duration = Duration::from_millis(500);
const SESSIONS_A_READ: usize = 200;
/// How long a session that cannot take its deadline is left alone.
const AFTER_A_FAILURE: Duration = Duration::from_secs(3600);

pub(crate) struct Deadlines {
    pub writer: Arc<Writer>,
    pub perceive: Recipient<Perceive>,
    pub summarize: Recipient<Summarize>,
}

impl Deadlines {
    pub async fn run(self) -> Result<(), Error> {
        let (shared, mut quarantined) = (&self.writer.shared, HashSet::new());
        // A new leader may bring new settings, so it starts with a look at everything. So does the end of a pause.
        let mut reviewed_at_pause_count = None;
        loop {
            let (world, now) = (shared.world(), Utc::now());
            let is_new = reviewed_at_pause_count.replace(world.head.pauses) != Some(world.head.pauses);
            let due = match is_new {
                true => world.beliefs.products().map(|product| product.id().clone()).collect_vec(),
                false => Vec::new(),
            };
            self.review(due).await?;
            let due =
                world.strategy.due(&world.beliefs, now, &shared.deps.policy).filter(|id| !quarantined.contains(*id));
            let due = due.cloned().collect_vec();
            drop(world);
            if !self.review(due.clone()).await? {
                for id in due {
                    if !self.review(vec![id.clone()]).await? {
                        quarantined.insert(id);
                    }
                }
            }
            if !self.wake_sessions(now).await? {
                tokio::time::sleep(TICK).await;
            }
        }
    }

    async fn review(&self, products: Vec<ProductId>) -> Result<bool, Error> {
        let due = |product| Percept::new(SOURCE, Utc::now(), ShopEvent::Due { product });
        self.writer.submit(products.into_iter().map(due).collect()).await
    }

    /// Returns whether more are due.
    async fn wake_sessions(&self, now: Time) -> Result<bool, Error> {
        let shared = &self.writer.shared;
        let due = shared
            .store()
            .marks(keys::DEADLINES, i64::MIN..=now.timestamp_millis() - 1, Take::First(SESSIONS_A_READ))
            .await?;
        for (member, _) in &due {
            match self.fall_due(&SessionId::from(String::from_utf8_lossy(member).as_ref())).await {
                Ok(()) | Err(Error::Conflict) => {}
                Err(error @ (Error::Quarantined { .. } | Error::Unreadable(_))) => {
                    tracing::error!(%error, "a session's deadline is put off");
                    let later = Write::mark(keys::DEADLINES, member.clone(), after(now, AFTER_A_FAILURE));
                    shared.store().commit(vec![later].into()).await?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(due.len() == SESSIONS_A_READ)
    }

    /// A deadline of this session has passed, or its visit is over.
    async fn fall_due(&self, id: &SessionId) -> Result<(), Error> {
        let (shared, now) = (&self.writer.shared, Utc::now());
        let Some(mut session) = SessionTransaction::load(shared, id, None).await? else {
            shared.store().commit(vec![Write::unmark(keys::DEADLINES, id.as_str())].into()).await?;
            return Ok(());
        };
        if session.record.state.agenda.next_deadline().is_some_and(|deadline| deadline <= now) {
            session =
                self.perceive.ask(Perceive { session, stimulus: Stimulus::now(SOURCE, SessionEvent::Due) }).await?;
        }
        match session.record.unnoted_since.take_if(|since| after(*since, VISIT_GAP) <= now) {
            Some(since) => self.summarize.ask(Summarize { session, occasion: Occasion::VisitOver(since) }).await,
            // It moves the session's place among the deadlines on.
            None => session.commit().await,
        }
    }
}
