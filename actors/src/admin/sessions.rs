//! A shopper's past, read back from the journals: τ has no settings here, so running it again gives what it gave.

use std::sync::Arc;

use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::id::{CustomerId, IntentionId, SessionId};
use faden_bdi::intention::{Intention, Kind, Plan, Reason, Status, Transition};
use faden_bdi::percept::SessionEvent;
use faden_bdi::step::session::SessionState;
use faden_bdi::time::Time;
use serde::Serialize;

use crate::Error;
use crate::session::selections::{self, SESSIONS_A_READ};
use crate::session::transaction::SessionTransaction;
use crate::session::{Session, customer};
use crate::shared::Shared;
use crate::store::journal::{self, SessionEntry, SessionStep};
use crate::store::keys;

/// No key leads to a session's intention, so it is sought among this many of the latest conversations.
const SESSIONS_SEARCHED: usize = 10_000;

/// One turn, or one event between turns, and the state that it left.
#[derive(Clone, Debug)]
pub struct Moment {
    pub at: Time,
    pub entry: SessionEntry,
    /// `None` where the journal has been trimmed past the checkpoint that it would start from.
    pub state: Option<State>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct State {
    pub beliefs: Arc<SessionBeliefs>,
    pub intentions: Vec<Standing>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    pub id: IntentionId,
    pub subject: String,
    pub status: Status,
    pub reason: Reason,
    pub transitions: Vec<Transition>,
}

impl<P: Plan> From<&Intention<P>> for Standing {
    fn from(intention: &Intention<P>) -> Self {
        Self {
            id: intention.id.clone(),
            subject: intention.subject.clone(),
            status: intention.status(),
            reason: intention.reason(),
            transitions: intention.transitions().to_vec(),
        }
    }
}

impl From<&SessionState> for State {
    fn from(SessionState { beliefs, agenda }: &SessionState) -> Self {
        let (purchases, requests) =
            (agenda.intentions().iter().map(Into::into), agenda.requests().iter().map(Into::into));
        Self { beliefs: beliefs.clone(), intentions: purchases.chain(requests).collect() }
    }
}

impl State {
    fn take(&mut self, step: &SessionStep) {
        Arc::make_mut(&mut self.beliefs).revise(&step.percept, step.now);
        for change in &step.decision.status_changes {
            let (status, reason) = (change.to, change.reason);
            let transition = Transition { status, reason, at: step.now };
            match self.intentions.iter_mut().find(|known| known.id == change.intention) {
                Some(known) => {
                    (known.status, known.reason) = (status, reason);
                    known.transitions.push(transition);
                }
                None => {
                    let (id, subject) = (change.intention.clone(), change.subject.clone());
                    self.intentions.push(Standing { id, subject, status, reason, transitions: vec![transition] });
                }
            }
        }
    }
}

impl Moment {
    /// What the shopper wrote.
    pub fn message(&self) -> Option<&str> {
        let written = self.entry.steps.iter().find_map(|step| match &step.percept.content {
            SessionEvent::Message { text, .. } => Some(text.as_str()),
            _ => None,
        });
        written.or(self.entry.quarantined.as_deref())
    }
}

#[derive(Clone)]
pub struct Sessions {
    pub(crate) shared: Arc<Shared>,
}

impl Sessions {
    pub async fn record(&self, id: &SessionId) -> Result<Session, Error> {
        Ok(SessionTransaction::load(&self.shared, id, None).await?.ok_or(Error::NotFound("session"))?.record)
    }

    /// The oldest first.
    pub async fn moments(&self, id: &SessionId) -> Result<Vec<Moment>, Error> {
        let (mut moments, mut state) = (Vec::<Moment>::new(), None);
        for (place, entry) in journal::of_session(self.shared.store().as_ref(), id).await? {
            state = entry.checkpoint.as_ref().map(State::from).or(state);
            state.iter_mut().for_each(|state| entry.steps.iter().for_each(|step| state.take(step)));
            let at = entry.steps.last().map_or(place.time(), |step| step.now);
            // A turn that changes the cart commits twice.
            let is_outcome = |step: &SessionStep| matches!(step.percept.content, SessionEvent::CartWritten { .. });
            let is_open = |last: &&mut Moment| last.entry.answer.is_none() && last.message().is_some();
            match moments.last_mut().filter(is_open).filter(|_| entry.steps.first().is_some_and(is_outcome)) {
                Some(turn) => {
                    turn.entry.steps.extend(entry.steps);
                    (turn.at, turn.entry.answer, turn.state) = (at, entry.answer, state.clone());
                }
                None => moments.push(Moment { at, entry, state: state.clone() }),
            }
        }
        Ok(moments)
    }

    /// What was believed and intended in a session at `at`.
    pub async fn session_state(&self, id: &SessionId, at: Time) -> Result<State, Error> {
        if at < self.record(id).await?.opened_at {
            return Err(Error::NotFound("session at that time"));
        }
        let moments = self.moments(id).await?;
        let is_whole = moments.first().is_none_or(|first| first.entry.checkpoint == Some(SessionState::default()));
        match moments.into_iter().rfind(|moment| moment.at <= at) {
            Some(moment) => moment.state.ok_or(Error::NotFound("record of this session that far back")),
            None if is_whole => Ok(State::default()),
            None => Err(Error::NotFound("record of this session that far back")),
        }
    }

    /// What was believed about a customer at `at`, or is now.
    pub async fn customer_beliefs(&self, id: &CustomerId, at: Option<Time>) -> Result<CustomerBeliefs, Error> {
        let present = customer::load(&self.shared, id).await?.0.beliefs;
        let Some(at) = at else { return Ok(Arc::unwrap_or_clone(present)) };
        let entries = customer::journal_of(&self.shared, id).await?;
        let is_whole = entries.first().is_none_or(|first| first.checkpoint == Some(Arc::default()));
        let mut beliefs = is_whole.then(CustomerBeliefs::default);
        for entry in entries.into_iter().take_while(|entry| entry.now <= at) {
            beliefs = entry.checkpoint.map(Arc::unwrap_or_clone).or(beliefs);
            if let Some(beliefs) = &mut beliefs {
                beliefs.revise(&entry.percept, entry.now);
            }
        }
        beliefs.ok_or(Error::NotFound("record of this customer that far back"))
    }

    pub async fn session_with(&self, intention: &IntentionId) -> Result<SessionId, Error> {
        let quoted = format!("\"id\":{}", serde_json::Value::from(intention.as_str()));
        let holds = |record: &Vec<u8>| String::from_utf8_lossy(record).contains(&quoted);
        let among = if Kind::Handover.has(intention) { keys::REQUESTS } else { keys::CONVERSATIONS };
        let listed = selections::members(&self.shared, among).await?;
        for part in listed[..listed.len().min(SESSIONS_SEARCHED)].chunks(SESSIONS_A_READ) {
            let records = selections::raw(&self.shared, part, keys::RECORD).await?;
            if let Some(place) = records.iter().position(|record| record.as_ref().is_some_and(holds)) {
                return Ok(part[place].clone());
            }
        }
        Err(Error::NotFound("intention in the latest conversations: name its session"))
    }
}
