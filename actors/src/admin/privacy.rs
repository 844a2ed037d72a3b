//! A person's rights: all that is held on a customer or a session, and erasing it.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::id::{CustomerId, SessionId};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::Error;
use crate::admin::audit::{self, ActionKind, Author};
use crate::ports::store::{Entry, EntryId, Take, Write};
use crate::queue::dead_letters::{DeadLetter, destroy};
use crate::queue::persons::concerns;
use crate::session::customer::{self, Customer};
use crate::session::transaction::{SessionTransaction, unlist};
use crate::session::{Session, is_session_id};
use crate::shared::Shared;
use crate::store::journal::{self, CustomerEntry, SessionEntry};
use crate::store::keys;
use crate::store::record::{decode, decode_some};

const ENTRIES_A_READ: usize = 2000;

#[derive(Clone, Debug)]
pub enum Person {
    Customer(CustomerId),
    Session(SessionId),
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Export {
    /// With `id`, `beliefs` and `journal`.
    #[schema(value_type = Option<Object>)]
    customer: Option<CustomerExport>,
    /// Each with its record, its `journal` and its `stored_replies`.
    #[schema(value_type = Vec<Object>)]
    sessions: Vec<SessionExport>,
    /// Events that still wait on the queue.
    queued: Vec<String>,
    dead_letters: Vec<DeadLetter>,
}

#[derive(Debug, Serialize)]
struct CustomerExport {
    id: CustomerId,
    beliefs: CustomerBeliefs,
    journal: Vec<CustomerEntry>,
}

#[derive(Debug, Serialize)]
struct SessionExport {
    id: SessionId,
    #[serde(flatten)]
    session: Session,
    /// The built-in cart of a shop that is a product file.
    cart: Option<Value>,
    /// What the console's lists keep of it.
    digest: Option<Value>,
    journal: Vec<SessionEntry>,
    /// By message id.
    stored_replies: BTreeMap<String, Value>,
}

/// How many of each were erased.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Erased {
    pub customers: usize,
    pub sessions: usize,
    pub queued: usize,
    pub dead_letters: usize,
}

impl Export {
    pub fn is_empty(&self) -> bool {
        self.customer.is_none() && self.sessions.is_empty() && self.queued.is_empty() && self.dead_letters.is_empty()
    }
}

#[derive(Clone)]
pub struct Privacy {
    pub(crate) shared: Arc<Shared>,
}

impl Privacy {
    pub async fn export(&self, person: &Person, by: Author) -> Result<Export, Error> {
        let person = &self.identify(person).await?;
        let sessions = self.sessions_about(person).await?;
        audit::note(&self.shared, by, ActionKind::Export, None).await?;
        let mut export = Export::default();
        if let Person::Customer(id) = person {
            export.customer = self.export_customer(id).await?;
        }
        for id in &sessions {
            export.sessions.extend(self.export_session(id).await?);
        }
        let queued = self.entries_about(keys::QUEUE, person, &sessions).await?;
        export.queued = queued.iter().map(|entry| DeadLetter::from(entry).event).collect();
        let dead_letters = self.entries_about(keys::DEAD_LETTERS, person, &sessions).await?;
        export.dead_letters = dead_letters.iter().map(Into::into).collect();
        Ok(export)
    }

    async fn export_customer(&self, id: &CustomerId) -> Result<Option<CustomerExport>, Error> {
        let beliefs = CustomerBeliefs::clone(&customer::load(&self.shared, id).await?.0.beliefs);
        let journal = customer::journal_of(&self.shared, id).await?;
        let is_known = beliefs != CustomerBeliefs::default() || !journal.is_empty();
        Ok(is_known.then(|| CustomerExport { id: id.clone(), beliefs, journal }))
    }

    async fn export_session(&self, id: &SessionId) -> Result<Option<SessionExport>, Error> {
        let store = self.shared.store().as_ref();
        let mut fields = store.hash(&keys::session(id)).await?;
        let Some(session) = decode_some(fields.remove(keys::RECORD))? else { return Ok(None) };
        let mut stored_replies = BTreeMap::new();
        for key in keys::replies(id) {
            for (message, reply) in store.hash(&key).await? {
                stored_replies.insert(message, decode(&reply)?);
            }
        }
        let journal = journal::of_session(store, id).await?.into_iter().map(|(_, entry)| entry).collect();
        let cart = decode_some(fields.remove(keys::CART))?;
        let digest = decode_some(fields.remove(keys::DIGEST))?;
        Ok(Some(SessionExport { id: id.clone(), session, cart, digest, journal, stored_replies }))
    }

    /// Work that is under way cannot bring anything back: its commit checks a version that is gone.
    pub async fn erase(&self, person: &Person, by: Author) -> Result<Erased, Error> {
        let person = &self.identify(person).await?;
        let sessions = self.sessions_about(person).await?;
        let versions = sessions.iter().map(keys::session).collect_vec();
        let present =
            self.shared.store().fields(&versions.iter().map(|key| (key.as_str(), keys::VERSION)).collect_vec()).await?;
        let (mut writes, mut customers) = (Vec::new(), 0);
        let owner = match person {
            Person::Customer(id) => {
                // A record that cannot be read must still go.
                customers = usize::from(!matches!(self.export_customer(id).await, Ok(None)));
                writes.push(Write::Delete { key: keys::customer_journal(id) });
                writes.extend(customer::write(
                    &self.shared,
                    id,
                    &Customer { erased_at: Some(Utc::now()), ..Customer::default() },
                ));
                Some(id.clone())
            }
            Person::Session(id) => self.forget_notes_of_owner(id).await?,
        };
        for id in &sessions {
            writes.extend(owner.iter().map(|owner| Write::unmark(&keys::customer_sessions(owner), id.as_str())));
            let own = [keys::session(id), keys::session_journal(id)].into_iter().chain(keys::replies(id));
            writes.extend(own.map(|key| Write::Delete { key }));
            writes.extend([keys::SESSIONS, keys::DEADLINES].map(|key| Write::unmark(key, id.as_str())));
            writes.extend(unlist(id));
        }
        let queued = self.ids_about(keys::QUEUE, person, &sessions).await?;
        let mut dead_letters = self.ids_about(keys::DEAD_LETTERS, person, &sessions).await?;
        writes.push(Write::Remove { log: keys::QUEUE.to_owned(), ids: queued.clone() });
        writes.extend(destroy(dead_letters.clone()));
        // A full Redis refuses a script that starts with anything but a deletion.
        writes.sort_by_key(|write| !matches!(write, Write::Delete { .. }));
        writes.push(audit::entry(by, ActionKind::Erase, None));
        self.shared.store().commit(writes.into()).await?;
        if !queued.is_empty() {
            // The writer may have buried one of them between the look and the commit.
            let late = self.ids_about(keys::DEAD_LETTERS, person, &sessions).await?;
            dead_letters.extend(&late);
            self.shared.store().commit(Vec::from(destroy(late)).into()).await?;
        }
        let sessions = present.iter().flatten().count();
        let erased = Erased { customers, sessions, queued: queued.len(), dead_letters: dead_letters.len() };
        tracing::info!(erased.sessions, erased.queued, erased.dead_letters, "the operator has erased a person's data");
        Ok(erased)
    }

    /// A visit's note quotes its conversation, and is kept with the customer. Returns that customer.
    async fn forget_notes_of_owner(&self, id: &SessionId) -> Result<Option<CustomerId>, Error> {
        let owner = match SessionTransaction::load(&self.shared, id, None).await {
            Err(Error::Unreadable(_)) => None,
            other => other?.and_then(|session| session.record.owner().cloned()),
        };
        if let Some(owner) = &owner {
            customer::forget_notes(&self.shared, owner).await?;
        }
        Ok(owner)
    }

    /// Shopware's customer ids look like session ids, and whoever asks may not know which she has.
    async fn identify(&self, person: &Person) -> Result<Person, Error> {
        let Person::Customer(id) = person else { return Ok(person.clone()) };
        let session = SessionId::from(id.as_str().to_ascii_lowercase());
        let is_session = is_session_id(&session)
            && self.shared.store().field(&keys::session(&session), keys::VERSION).await?.is_some();
        Ok(if is_session { Person::Session(session) } else { person.clone() })
    }

    async fn sessions_about(&self, person: &Person) -> Result<Vec<SessionId>, Error> {
        match person {
            Person::Customer(id) => customer::sessions_of(&self.shared, id, usize::MAX).await,
            Person::Session(id) if is_session_id(id) => Ok(vec![id.clone()]),
            Person::Session(_) => Err(Error::NotFound("session")),
        }
    }

    async fn ids_about(&self, log: &str, person: &Person, sessions: &[SessionId]) -> Result<Vec<EntryId>, Error> {
        Ok(self.entries_about(log, person, sessions).await?.iter().map(|entry| entry.id).collect())
    }

    async fn entries_about(&self, log: &str, person: &Person, sessions: &[SessionId]) -> Result<Vec<Entry>, Error> {
        let customer = if let Person::Customer(id) = person { Some(id) } else { None };
        // A session may be gone, and still be named by a dead letter.
        let as_session = customer.map(|id| SessionId::from(id.as_str())).filter(is_session_id);
        let sessions = sessions.iter().cloned().chain(as_session).collect_vec();
        let (mut found, mut from) = (Vec::new(), EntryId::MIN);
        loop {
            let page = self.shared.store().entries(log, from..=EntryId::MAX, Take::First(ENTRIES_A_READ)).await?;
            let is_last = page.len() < ENTRIES_A_READ;
            from = page.last().map_or(from, |last| last.id.next());
            found.extend(page.into_iter().filter(|entry| concerns(entry, customer, &sessions)));
            if is_last {
                return Ok(found);
            }
        }
    }
}
