//! The operator's word. It arrives as a percept, so any replica takes it and a journal holds it.

use std::sync::Arc;
use std::time::Duration;

use faden_bdi::id::{IntentionId, SessionId};
use faden_bdi::intention::{Kind, Reason, Status};
use faden_bdi::percept::{MerchantDecision, SessionEvent, ShopEvent};

use super::inspect::trail;
use crate::admin::audit::{self, ActionKind, Channel};
use crate::messages::{Perceive, Stimulus};
use crate::ports::store::{EntryId, Guard, Take, Transaction};
use crate::queue::dead_letters;
use crate::queue::event::{Body, Event};
use crate::session::locks::Locks;
use crate::session::retry_on_conflict;
use crate::session::transaction::SessionTransaction;
use crate::shared::Shared;
use crate::store::keys;
use crate::supervision::Recipient;
use crate::{Error, random_hex};

const PATIENCE: Duration = Duration::from_secs(10);
pub(super) const SOURCE: &str = "operator";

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
        via: Channel,
    ) -> Result<Decided, Error> {
        let (status, reason) = match session {
            Some(session) => self.decide_in_session(id, session, decision, via).await?,
            None => self.decide_on_strategy(id, decision, terms, via).await?,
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
        via: Channel,
    ) -> Result<(Status, Reason), Error> {
        if let Some(product) = self.shared.world().strategy.holder_of(id).cloned() {
            let kind = match decision {
                MerchantDecision::Approve => ActionKind::Approve,
                MerchantDecision::Reject => ActionKind::Reject,
                MerchantDecision::End | MerchantDecision::SwitchedOff => ActionKind::End,
            };
            audit::note(&self.shared, via, kind, Some(id.to_string())).await?;
            self.send(ShopEvent::MerchantDecision { product, intention: id.clone(), decision, terms }).await?;
        }
        let last = trail(&self.shared, id).await?.intention.transitions().last().copied();
        last.map(|last| (last.status, last.reason)).ok_or(Error::NotFound("intention"))
    }

    async fn decide_in_session(
        &self,
        id: &IntentionId,
        session: &SessionId,
        decision: MerchantDecision,
        via: Channel,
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
                session.writes.push(audit::entry(via, action, None));
                let stimulus = Stimulus::now(SOURCE, SessionEvent::EndedByHand { intention: id.clone() });
                session = self.perceive.ask(Perceive { session, stimulus }).await?;
            }
            standing(&session)
        })
        .await
    }

    /// Pausing ends all strategy intentions and their promotions.
    pub async fn pause(&self, paused: bool, via: Channel) -> Result<(), Error> {
        audit::note(&self.shared, via, if paused { ActionKind::Pause } else { ActionKind::Resume }, None).await?;
        self.send(ShopEvent::Pause { paused }).await
    }

    /// Moves a dead letter back onto the queue, and returns its place there.
    pub async fn retry(&self, letter: EntryId, via: Channel) -> Result<EntryId, Error> {
        let found = self.shared.store().entries(keys::DEAD_LETTERS, letter..=letter, Take::First(1)).await?;
        found.first().ok_or(Error::NotFound("dead letter"))?;
        audit::note(&self.shared, via, ActionKind::RetryDeadLetter, Some(letter.to_string())).await?;
        self.shared.queue.retry(letter).await
    }

    pub async fn discard(&self, letter: EntryId, via: Channel) -> Result<(), Error> {
        let mut writes = Vec::from(dead_letters::destroy(vec![letter]));
        writes.push(audit::entry(via, ActionKind::DiscardDeadLetter, Some(letter.to_string())));
        let guards = vec![Guard::HasEntry { log: keys::DEAD_LETTERS.into(), id: letter }];
        let outcome = self.shared.store().commit(Transaction { guards, writes }).await?;
        if outcome.is_done() { Ok(()) } else { Err(Error::NotFound("dead letter")) }
    }

    async fn send(&self, event: ShopEvent) -> Result<(), Error> {
        let event = Event { source: SOURCE.into(), id: random_hex(8), time: None, body: Body::Shop(event) };
        let entry = self.shared.queue.push_past_limit(&event).await?;
        let is_taken = self.shared.settled(entry, PATIENCE).await || self.shared.world().head.queue >= entry;
        if is_taken { Ok(()) } else { Err(Error::Backlog) }
    }
}
