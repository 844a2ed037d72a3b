//! The operator's word. It arrives as a percept, so any replica takes it and a journal holds it.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::id::{IntentionId, SessionId};
use faden_bdi::intention::{Reason, Status};
use faden_bdi::percept::{Percept, Ruling, SessionNews, ShopNews};

use crate::actions::{Channel, Deed};
use crate::queue::event::{Body, Event};
use crate::retriever::Stimulus;
use crate::session::draft::{Draft, until_unopposed};
use crate::store::{EntryId, Take, keys};
use crate::{Agent, Error, random_hex};

const PATIENCE: Duration = Duration::from_secs(10);
const SOURCE: &str = "operator";

/// Where an intention stands after a ruling.
#[derive(Clone, Copy, Debug)]
pub struct Ruled {
    pub status: Status,
    pub reason: Reason,
    /// Whether that is what the operator wanted. An approval that no longer fits the beliefs is not followed.
    pub is_followed: bool,
}

impl Agent {
    /// `session` names where a purchase is. Giving the same ruling again changes nothing.
    pub async fn rule(
        &self,
        id: &IntentionId,
        session: Option<&SessionId>,
        ruling: Ruling,
        via: Channel,
    ) -> Result<Ruled, Error> {
        let (status, reason) = match session {
            Some(session) => self.rule_purchase(id, session, ruling, via).await?,
            None => self.rule_strategy(id, ruling, via).await?,
        };
        let is_followed = match ruling {
            Ruling::Approve => session.is_none() && status == Status::Active,
            Ruling::Reject => reason == Reason::Rejected,
            Ruling::End => reason == Reason::EndedByHand,
            Ruling::SwitchedOff => reason == Reason::SwitchedOff,
        };
        Ok(Ruled { status, reason, is_followed })
    }

    async fn rule_strategy(&self, id: &IntentionId, ruling: Ruling, via: Channel) -> Result<(Status, Reason), Error> {
        if let Some(product) = self.world().strategy.holder_of(id).cloned() {
            let deed = match ruling {
                Ruling::Approve => Deed::Approve,
                Ruling::Reject => Deed::Reject,
                Ruling::End | Ruling::SwitchedOff => Deed::End,
            };
            self.note(via, deed, Some(id.to_string())).await?;
            self.order(ShopNews::Ruling { product, intention: id.clone(), ruling }).await?;
        }
        let last = self.trail(id).await?.intention.transitions().last().copied();
        last.map(|last| (last.status, last.reason)).ok_or(Error::NotFound("intention"))
    }

    async fn rule_purchase(
        &self,
        id: &IntentionId,
        session: &SessionId,
        ruling: Ruling,
        via: Channel,
    ) -> Result<(Status, Reason), Error> {
        let standing = |draft: &Draft| {
            let found = draft.session.mind.agenda.intentions().iter().find(|purchase| purchase.id == *id);
            found.map(|purchase| (purchase.status(), purchase.reason())).ok_or(Error::NotFound("intention"))
        };
        let _in_order = self.locks.take(session).await?;
        until_unopposed(|| async {
            let (mut draft, _) = Draft::load(self, session, None).await?.ok_or(Error::NotFound("session"))?;
            if ruling == Ruling::End && standing(&draft)?.0.is_open() {
                let news = SessionNews::EndedByHand { intention: id.clone() };
                draft.step(Stimulus::News(Arc::new(Percept::new(SOURCE, Utc::now(), news)))).await?;
                draft.writes.push(crate::actions::entry(via, Deed::EndPurchase, None));
                draft.commit().await?;
            }
            standing(&draft)
        })
        .await
    }

    /// Pausing ends all strategy intentions and their promotions.
    pub async fn pause(&self, paused: bool, via: Channel) -> Result<(), Error> {
        self.note(via, if paused { Deed::Pause } else { Deed::Resume }, None).await?;
        self.order(ShopNews::Pause { paused }).await
    }

    /// Moves a dead letter back onto the queue, and returns its place there.
    pub async fn retry(&self, letter: EntryId, via: Channel) -> Result<EntryId, Error> {
        let found = self.store().entries(keys::DEAD_LETTERS, letter..=letter, Take::First(1)).await?;
        found.first().ok_or(Error::NotFound("dead letter"))?;
        self.note(via, Deed::RetryDeadLetter, Some(letter.to_string())).await?;
        self.queue.retry(letter).await
    }

    async fn order(&self, news: ShopNews) -> Result<(), Error> {
        let event = Event { source: SOURCE.into(), id: random_hex(8), time: None, body: Body::Shop(news) };
        let entry = self.queue.push_past_limit(&event).await?;
        let is_taken = self.settled(entry, PATIENCE).await || self.world().head.queue >= entry;
        if is_taken { Ok(()) } else { Err(Error::Backlog) }
    }
}
