//! A person's rights: all that is held on a customer or a session, and erasing it.

use chrono::Utc;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::id::{CustomerId, SessionId};
use serde::Serialize;

use crate::queue::concerns;
use crate::queue::dead_letters::DeadLetter;
use crate::session::customer::{self, Customer};
use crate::session::{Session, is_session_id};
use crate::store::journal::{self, CustomerEntry, SessionEntry};
use crate::store::{Entry, EntryId, Take, Write, keys};
use crate::{Agent, Error};

const ENTRIES_A_READ: usize = 2000;

#[derive(Clone, Debug)]
pub enum Person {
    Customer(CustomerId),
    Session(SessionId),
}

#[derive(Debug, Default, Serialize)]
pub struct Export {
    pub customer: Option<CustomerExport>,
    pub sessions: Vec<SessionExport>,
    /// Events that still wait on the queue.
    pub queued: Vec<String>,
    pub dead_letters: Vec<DeadLetter>,
}

#[derive(Debug, Serialize)]
pub struct CustomerExport {
    pub id: CustomerId,
    pub beliefs: CustomerBeliefs,
    pub journal: Vec<CustomerEntry>,
}

#[derive(Debug, Serialize)]
pub struct SessionExport {
    pub id: SessionId,
    #[serde(flatten)]
    pub session: Session,
    pub journal: Vec<SessionEntry>,
}

#[derive(Debug, Serialize)]
pub struct Erased {
    pub sessions: usize,
    pub queued: usize,
    pub dead_letters: usize,
}

impl Agent {
    pub async fn export(&self, person: &Person) -> Result<Export, Error> {
        let (store, sessions) = (self.store().as_ref(), self.sessions_about(person).await?);
        let mut export = Export::default();
        if let Person::Customer(id) = person {
            let beliefs = CustomerBeliefs::clone(&customer::load(self, id).await?.0.beliefs);
            let journal = journal::whole(store, &keys::customer_journal(id)).await?.into_iter().map(|(_, entry)| entry);
            export.customer = Some(CustomerExport { id: id.clone(), beliefs, journal: journal.collect() });
        }
        for id in &sessions {
            let session = match self.session(id).await {
                Err(Error::NotFound(_)) => continue,
                other => other?,
            };
            let journal = journal::of_session(store, id).await?.into_iter().map(|(_, entry)| entry).collect();
            export.sessions.push(SessionExport { id: id.clone(), session, journal });
        }
        let queued = self.entries_about(keys::QUEUE, person, &sessions).await?;
        export.queued = queued.iter().map(|entry| DeadLetter::from(entry).event).collect();
        export.dead_letters =
            self.entries_about(keys::DEAD_LETTERS, person, &sessions).await?.iter().map(Into::into).collect();
        Ok(export)
    }

    /// Work that is under way cannot bring anything back: its commit checks a version that is gone.
    pub async fn erase(&self, person: &Person) -> Result<Erased, Error> {
        let sessions = self.sessions_about(person).await?;
        let mut writes = Vec::new();
        for id in &sessions {
            let owner = self.session(id).await.ok().and_then(|session| session.customer);
            writes.extend(owner.map(|owner| Write::unmark(&keys::customer_sessions(&owner), id.as_str())));
            let own = [keys::session(id), keys::session_journal(id)].into_iter().chain(keys::replies(id));
            writes.extend(own.map(|key| Write::Delete { key }));
            writes.extend([keys::SESSIONS, keys::DEADLINES, keys::MISSES].map(|key| Write::unmark(key, id.as_str())));
        }
        if let Person::Customer(id) = person {
            writes.push(Write::Delete { key: keys::customer_journal(id) });
            writes.extend(customer::write(self, id, &Customer { erased_at: Some(Utc::now()), ..Customer::default() }));
        }
        let mut removed = [0; 2];
        for (log, count) in [keys::QUEUE, keys::DEAD_LETTERS].into_iter().zip(&mut removed) {
            let ids: Vec<_> = self.entries_about(log, person, &sessions).await?.iter().map(|entry| entry.id).collect();
            *count = ids.len();
            writes.push(Write::Remove { log: log.to_owned(), ids });
        }
        let ids = sessions.iter().map(keys::session).collect::<Vec<_>>();
        let present =
            self.store().fields(&ids.iter().map(|key| (key.as_str(), keys::VERSION)).collect::<Vec<_>>()).await?;
        self.store().commit(writes.into()).await?;
        let erased =
            Erased { sessions: present.iter().flatten().count(), queued: removed[0], dead_letters: removed[1] };
        tracing::info!(erased.sessions, erased.queued, erased.dead_letters, "the operator has erased a person's data");
        Ok(erased)
    }

    async fn sessions_about(&self, person: &Person) -> Result<Vec<SessionId>, Error> {
        match person {
            Person::Customer(id) => self.sessions_of(id, usize::MAX).await,
            Person::Session(id) if is_session_id(id) => Ok(vec![id.clone()]),
            Person::Session(_) => Err(Error::NotFound("session")),
        }
    }

    async fn entries_about(&self, log: &str, person: &Person, sessions: &[SessionId]) -> Result<Vec<Entry>, Error> {
        let mut ids: Vec<_> = sessions.iter().map(SessionId::as_str).collect();
        if let Person::Customer(id) = person {
            ids.push(id.as_str());
        }
        let (mut found, mut from) = (Vec::new(), EntryId::MIN);
        loop {
            let page = self.store().entries(log, from..=EntryId::MAX, Take::First(ENTRIES_A_READ)).await?;
            let Some(last) = page.last() else { return Ok(found) };
            from = last.id.next();
            found.extend(page.into_iter().filter(|entry| concerns(entry, &ids)));
        }
    }
}
