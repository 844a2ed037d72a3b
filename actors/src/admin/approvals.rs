//! The operator's word. It arrives as a percept, so any replica takes it and a journal holds it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use faden_bdi::id::{IntentionId, SessionId};
use faden_bdi::intention::{Kind, Reason, Status};
use faden_bdi::percept::{MerchantDecision, SessionEvent, ShopEvent};
use faden_bdi::time::Time;

use super::inspect::trail;
use crate::admin::audit::{self, ActionKind, Author};
use crate::leader::urgent;
use crate::messages::{Perceive, Stimulus};
use crate::ports::store::{EntryId, Guard, Take, Transaction, Write};
use crate::queue::dead_letters;
use crate::queue::event::{Body, Event};
use crate::retriever::delisting;
use crate::session::locks::Locks;
use crate::session::retry_on_conflict;
use crate::session::transaction::SessionTransaction;
use crate::shared::Shared;
use crate::store::keys;
use crate::supervision::Recipient;
use crate::world::World;
use crate::{Error, random_hex};

const PATIENCE: Duration = Duration::from_secs(10);
pub(crate) const SOURCE: &str = "operator";

/// Where an intention stands after a decision.
#[derive(Clone, Copy, Debug)]
pub struct Decided {
    pub status: Status,
    pub reason: Reason,
    /// Whether that is what the operator wanted. An approval that no longer fits the beliefs is not followed.
    pub is_followed: bool,
}

#[derive(Clone)]
pub struct Approvals {
    pub(crate) shared: Arc<Shared>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) perceive: Recipient<Perceive>,
}

impl Approvals {
    /// `session` names where a purchase is, and `terms` are those that the merchant saw. Giving the same decision
    /// again changes nothing.
    pub async fn decide(
        &self,
        id: &IntentionId,
        session: Option<&SessionId>,
        decision: MerchantDecision,
        terms: Option<String>,
        by: Author,
    ) -> Result<Decided, Error> {
        let (status, reason) = match session {
            Some(session) => self.decide_in_session(id, session, decision, by).await?,
            None => self.decide_on_strategy(id, decision, terms, by).await?,
        };
        let is_followed = match decision {
            MerchantDecision::Approve => session.is_none() && status == Status::Active,
            MerchantDecision::Reject => reason == Reason::Rejected,
            MerchantDecision::End => reason == Reason::EndedByHand,
            MerchantDecision::SwitchedOff => reason == Reason::SwitchedOff,
        };
        Ok(Decided { status, reason, is_followed })
    }

    async fn decide_on_strategy(
        &self,
        id: &IntentionId,
        decision: MerchantDecision,
        terms: Option<String>,
        by: Author,
    ) -> Result<(Status, Reason), Error> {
        if let Some(product) = self.shared.world().strategy.holder_of(id).cloned() {
            let kind = match decision {
                MerchantDecision::Approve => ActionKind::Approve,
                MerchantDecision::Reject => ActionKind::Reject,
                MerchantDecision::End | MerchantDecision::SwitchedOff => ActionKind::End,
            };
            let event = ShopEvent::MerchantDecision { product, intention: id.clone(), decision, terms };
            if decision == MerchantDecision::End {
                self.send_urgently(event, audit::entry(by, kind, Some(id.to_string()))).await?;
            } else {
                audit::note(&self.shared, by, kind, Some(id.to_string())).await?;
                self.send(event).await?;
            }
        }
        let last = trail(&self.shared, id).await?.intention.transitions().last().copied();
        last.map(|last| (last.status, last.reason)).ok_or(Error::NotFound("intention"))
    }

    async fn decide_in_session(
        &self,
        id: &IntentionId,
        session: &SessionId,
        decision: MerchantDecision,
        by: Author,
    ) -> Result<(Status, Reason), Error> {
        let standing = |session: &SessionTransaction| {
            let agenda = &session.record.state.agenda;
            let purchase = agenda.intentions().iter().find(|it| it.id == *id).map(|it| (it.status(), it.reason()));
            let request = || agenda.requests().iter().find(|it| it.id == *id).map(|it| (it.status(), it.reason()));
            purchase.or_else(request).ok_or(Error::NotFound("intention"))
        };
        let _in_order = self.locks.take(session).await?;
        retry_on_conflict(|| async {
            let loaded = SessionTransaction::load(&self.shared, session, None).await?;
            let mut session = loaded.ok_or(Error::NotFound("session"))?;
            if decision == MerchantDecision::End && standing(&session)?.0.is_open() {
                let action = if Kind::Handover.has(id) { ActionKind::CloseRequest } else { ActionKind::EndPurchase };
                session.writes.push(audit::entry(by, action, None));
                let stimulus = Stimulus::now(SOURCE, SessionEvent::EndedByHand { intention: id.clone() });
                session = self.perceive.ask(Perceive { session, stimulus }).await?;
            }
            standing(&session)
        })
        .await
    }

    /// Pausing ends all strategy intentions and their promotions.
    pub async fn pause(&self, paused: bool, by: Author) -> Result<(), Error> {
        let action = audit::entry(by, if paused { ActionKind::Pause } else { ActionKind::Resume }, None);
        match self.send_urgently(ShopEvent::Pause { paused }, action).await?.beliefs.is_paused() == paused {
            true => Ok(()),
            false => Err(Error::Conflict),
        }
    }

    /// Has the whole catalogue read, and a mass delisting in it believed if `confirms`. Returns the time from which a
    /// sync counts for this.
    pub async fn sync(&self, confirms: bool, by: Author) -> Result<Time, Error> {
        // The queue is not read before the first sync has ended.
        self.shared.check_open()?;
        let mut writes = vec![audit::entry(by, ActionKind::Sync, confirms.then(|| "--confirm".to_owned()))];
        writes.extend(confirms.then(delisting::confirmation).into_iter().flatten());
        self.shared.store().commit(writes.into()).await?;
        let (asked_at, body) = (Utc::now(), Body::ShopChanged);
        self.shared
            .queue
            .push_past_limit(&Event { source: SOURCE.into(), id: random_hex(8), time: None, body })
            .await?;
        Ok(asked_at)
    }

    /// Moves a dead letter back onto the queue, and returns its place there.
    pub async fn retry(&self, letter: EntryId, by: Author) -> Result<EntryId, Error> {
        let found = self.shared.store().entries(keys::DEAD_LETTERS, letter..=letter, Take::First(1)).await?;
        found.first().ok_or(Error::NotFound("dead letter"))?;
        audit::note(&self.shared, by, ActionKind::RetryDeadLetter, Some(letter.to_string())).await?;
        self.shared.queue.retry(letter).await
    }

    pub async fn discard(&self, letter: EntryId, by: Author) -> Result<(), Error> {
        let mut writes = Vec::from(dead_letters::destroy(vec![letter]));
        writes.push(audit::entry(by, ActionKind::DiscardDeadLetter, Some(letter.to_string())));
        let guards = vec![Guard::HasEntry { log: keys::DEAD_LETTERS.into(), id: letter }];
        let outcome = self.shared.store().commit(Transaction { guards, writes }).await?;
        if outcome.is_done() { Ok(()) } else { Err(Error::NotFound("dead letter")) }
    }

    async fn send(&self, event: ShopEvent) -> Result<(), Error> {
        let event = Event { source: SOURCE.into(), id: random_hex(8), time: None, body: Body::Shop(event) };
        let entry = self.shared.queue.push_past_limit(&event).await?;
        self.outcome(keys::QUEUE, entry).await.map(drop)
    }

    async fn send_urgently(&self, event: ShopEvent, action: Write) -> Result<Arc<World>, Error> {
        self.outcome(keys::URGENT, urgent::request(&self.shared, event, Some(action)).await?).await
    }

    /// The world in which the entry has been carried out. A shop that is away is not waited for to the end.
    async fn outcome(&self, log: &str, entry: EntryId) -> Result<Arc<World>, Error> {
        let (shared, start) = (&self.shared, Instant::now());
        let then = shared.within(PATIENCE, shared.taken(log, entry)).await.ok_or(Error::Backlog)?;
        shared.within(PATIENCE.saturating_sub(start.elapsed()), shared.commands_done(&then)).await;
        Ok(then)
    }
}
