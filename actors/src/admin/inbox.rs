//! Shoppers' requests, for the staff who close them.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::id::{IntentionId, SessionId};
use faden_bdi::intention::{Intention, Status};
use faden_bdi::percept::SessionEvent;
use faden_bdi::request::Request;
use faden_bdi::time::before;

use super::approvals::SOURCE;
use super::audit::{self, ActionKind, Author};
use crate::Error;
use crate::messages::{Perceive, Stimulus};
use crate::ports::store::Take;
use crate::session::locks::Locks;
use crate::session::transaction::SessionTransaction;
use crate::session::{Session, retry_on_conflict, selections};
use crate::shared::Shared;
use crate::store::keys;
use crate::supervision::Recipient;

/// A request with the session that holds it.
#[derive(Clone, Debug)]
pub struct Held {
    pub id: SessionId,
    pub session: Arc<Session>,
    pub request: Intention<Request>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Closed,
    /// The shopper has added something that staff have not seen, so it stays open.
    Changed,
    Ended(Status),
}

#[derive(Clone)]
pub struct Inbox {
    pub(crate) shared: Arc<Shared>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) perceive: Recipient<Perceive>,
}

impl Inbox {
    pub async fn count(&self) -> Result<usize, Error> {
        let kept_from = before(Utc::now(), self.shared.deps.tuning.retention.sessions).timestamp_millis();
        Ok(self.shared.store().marks(keys::INBOX, kept_from..=i64::MAX, Take::First(usize::MAX)).await?.len())
    }

    /// The oldest first.
    pub async fn open(&self) -> Result<Vec<Held>, Error> {
        let mut open = self.among(&selections::members(&self.shared, keys::INBOX).await?).await?;
        open.retain(|held| held.request.is_open());
        open.sort_by_key(|held| held.request.transitions().first().map(|first| first.at));
        Ok(open)
    }

    /// The latest first.
    pub async fn ended(&self) -> Result<Vec<Held>, Error> {
        let mut ended = self.among(&selections::members(&self.shared, keys::REQUESTS).await?).await?;
        ended.retain(|held| !held.request.is_open());
        ended.sort_by_key(|held| std::cmp::Reverse(held.request.transitions().last().map(|last| last.at)));
        Ok(ended)
    }

    /// All requests of these sessions.
    pub async fn among(&self, sessions: &[SessionId]) -> Result<Vec<Held>, Error> {
        let mut all = Vec::new();
        for (id, session) in selections::read::<Arc<Session>>(&self.shared, sessions, keys::RECORD).await? {
            let held = |request: &Intention<Request>| Held {
                id: id.clone(),
                session: session.clone(),
                request: request.clone(),
            };
            all.extend(session.state.agenda.requests().iter().map(held));
        }
        Ok(all)
    }

    /// `seen` is the revision that staff have read. Closing it again changes nothing.
    pub async fn close(
        &self,
        id: &IntentionId,
        session: &SessionId,
        seen: Option<u32>,
        by: Author,
    ) -> Result<Closing, Error> {
        let _in_order = self.locks.take(session).await?;
        retry_on_conflict(|| async {
            let loaded = SessionTransaction::load(&self.shared, session, None).await?;
            let mut session = loaded.ok_or(Error::NotFound("session"))?;
            let request = session.record.state.agenda.requests().iter().find(|request| request.id == *id);
            let request = request.ok_or(Error::NotFound("request"))?;
            match request.status() {
                Status::Achieved => return Ok(Closing::Closed),
                status if !status.is_open() => return Ok(Closing::Ended(status)),
                _ if seen.is_some_and(|seen| seen != request.plan.revision) => return Ok(Closing::Changed),
                _ => {}
            }
            session.writes.push(audit::entry(by, ActionKind::CloseRequest, None));
            let stimulus = Stimulus::now(SOURCE, SessionEvent::Closed { intention: id.clone() });
            self.perceive.ask(Perceive { session, stimulus }).await.map(|_| Closing::Closed)
        })
        .await
    }
}
