//! A session as loaded, with the steps taken since. Nothing of it counts until `commit`.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::cart::Cart;
use faden_bdi::id::{ProductId, SessionId};
use faden_bdi::step::session::SessionState;
use faden_bdi::time::{Time, after};

use super::{Session, VISIT_GAP, is_session_id};
use crate::Error;
use crate::answer::Answer;
use crate::ports::shop::Shopper;
use crate::ports::store::{Bytes, Guard, Transaction, Write};
use crate::shared::Shared;
use crate::store::journal::{self, SessionEntry, SessionStep};
use crate::store::record::{decode, decode_some, encode};
use crate::store::{keys, kpi};

/// At least this many of a session's latest replies are kept for a message that is sent again.
const REPLIES_KEPT: u64 = 512;
const CHECKPOINT_EVERY: u64 = 32;
const JOURNAL_ENTRIES: usize = 256;

#[derive(Clone)]
pub(crate) struct SessionTransaction {
    shared: Arc<Shared>,
    pub id: SessionId,
    pub record: Session,
    /// As stored. `None` for a new session.
    version: Option<u64>,
    /// As loaded, where the shop has no carts.
    kept_cart: Option<Bytes>,
    /// All steps of a turn see the shop in one state.
    pub shop: ShopBeliefs,
    /// All whose offers ρ has needed since loading.
    pub products: Arc<BTreeSet<ProductId>>,
    /// Set while the shopper is there.
    pub request: Option<Request>,
    /// It stands in for a session that the caller may not see, and is never stored.
    pub is_scratch: bool,
    pub entry: SessionEntry,
    /// They come before the session's own.
    pub writes: Vec<Write>,
    /// To the request's message, whether it was stored or has just been given.
    pub answer: Option<Answer>,
}

/// What is known of the shopper for the length of one request.
#[derive(Clone)]
pub(crate) struct Request {
    /// The id of the message that is to be answered.
    pub message: Option<String>,
    pub shopper: Arc<Shopper>,
    /// As last read. `None` while the shop is out of reach.
    pub cart: Option<Cart>,
    pub customer: Option<Arc<CustomerBeliefs>>,
    /// The shop can be asked for this shopper's prices.
    pub can_quote: bool,
    /// The shop could not say whether the customer is still logged in.
    pub is_in_doubt: bool,
}

impl SessionTransaction {
    pub fn new(shared: &Arc<Shared>, id: SessionId, record: Session) -> Self {
        let (version, kept_cart, products, request, is_scratch, entry, writes, answer) = Default::default();
        let (shop, shared) = (shared.world().beliefs.clone(), shared.clone());
        Self { shared, id, record, version, kept_cart, shop, products, request, is_scratch, entry, writes, answer }
    }

    /// With the stored answer to `message`, if there is one.
    pub async fn load(shared: &Arc<Shared>, id: &SessionId, message: Option<&str>) -> Result<Option<Self>, Error> {
        if !is_session_id(id) {
            return Ok(None);
        }
        let (key, replies) = (keys::session(id), keys::replies(id));
        let mut wanted = [keys::VERSION, keys::RECORD, keys::CART].map(|field| (key.as_str(), field)).to_vec();
        wanted.extend(message.into_iter().flat_map(|message| replies.iter().map(move |key| (key.as_str(), message))));
        let mut found = shared.store().fields(&wanted).await?.into_iter();
        let Some((version, record)) = found.next().flatten().zip(found.next().flatten()) else { return Ok(None) };
        Ok(Some(Self {
            version: String::from_utf8_lossy(&version).parse().ok(),
            kept_cart: found.next().flatten(),
            answer: decode_some(found.flatten().next())?,
            ..Self::new(shared, id.clone(), decode(&record)?)
        }))
    }

    pub fn kept_cart(&self) -> Result<Cart, Error> {
        Ok(decode_some(self.kept_cart.as_ref())?.unwrap_or_default())
    }

    pub fn keep_cart(&mut self, cart: &Cart) {
        self.writes.push(Write::set(&keys::session(&self.id), keys::CART, encode(cart)));
    }

    pub fn add_step(&mut self, step: SessionStep, state: SessionState) {
        let before = std::mem::replace(&mut self.record.state, state);
        if self.entry.steps.is_empty() && self.record.entries.is_multiple_of(CHECKPOINT_EVERY) {
            self.entry.checkpoint = Some(before);
        }
        self.entry.steps.push(step);
    }

    /// Ends the turn of the message with this id.
    pub fn add_answer(&mut self, message: &str, answer: Answer) {
        let (record, writes, now) = (&mut self.record, &mut self.writes, Utc::now());
        let key = &keys::replies(&self.id)[(record.replies / REPLIES_KEPT % 2) as usize];
        if record.replies >= 2 * REPLIES_KEPT && record.replies.is_multiple_of(REPLIES_KEPT) {
            writes.push(Write::Delete { key: key.clone() });
        }
        writes.push(Write::set(key, message, encode(&answer)));
        writes.extend(std::mem::take(&mut record.is_idle).then(|| kpi::count_session(now)));
        (record.replies, record.unfinished, record.unnoted_since) = (record.replies + 1, None, Some(now));
        self.entry.message = Some(message.to_owned());
        (self.entry.answer, self.answer) = (Some(answer.clone()), Some(answer));
    }

    /// Stores the state, its journal entry and all that depends on them, unless another replica was faster.
    pub async fn commit(&mut self) -> Result<(), Error> {
        if self.is_scratch {
            return Ok(());
        }
        let (key, now) = (keys::session(&self.id), Utc::now());
        let entry = std::mem::take(&mut self.entry);
        let mut writes = std::mem::take(&mut self.writes);
        if !entry.steps.is_empty() || entry.quarantined.is_some() {
            // An entry without steps has no checkpoint, so it must not take a checkpoint's turn.
            self.record.entries += u64::from(!entry.steps.is_empty());
            self.journal(&entry, now, &mut writes);
        }
        let version = self.version.map_or(1, |version| version + 1);
        let fields =
            vec![(keys::VERSION.into(), version.to_string().into()), (keys::RECORD.into(), encode(&self.record))];
        writes.push(Write::Set { key: key.clone(), fields });
        self.index(now, &mut writes);
        let known = self.version.map(|version| version.to_string());
        let guards = vec![Guard::holds(&key, keys::VERSION, known.as_deref().map(str::as_bytes))];
        if !self.shared.store().commit(Transaction { guards, writes }).await?.is_done() {
            return Err(Error::Conflict);
        }
        self.version = Some(version);
        let mut counters = self.shared.counters.lock();
        entry.steps.iter().for_each(|step| counters.count("session", step.verdict));
        counters.turns += u64::from(entry.answer.is_some());
        Ok(())
    }

    fn journal(&self, entry: &SessionEntry, now: Time, writes: &mut Vec<Write>) {
        let (log, fields) = (keys::session_journal(&self.id), vec![(journal::RECORD, encode(entry))]);
        writes.push(Write::Append { log, id: None, fields, keep: Some(JOURNAL_ENTRIES) });
        let status_changes = entry.steps.iter().flat_map(|step| &step.decision.status_changes);
        writes.extend(status_changes.filter_map(|change| kpi::count_end(change.to, change.reason, now)));
        if entry.misses().next().is_some() {
            writes.push(Write::mark(keys::MISSES, self.id.as_str(), now));
        }
    }

    /// Renews the expiry of all that is the session's, and its place in the lists that lead to it.
    fn index(&self, now: Time, writes: &mut Vec<Write>) {
        let (id, lifetime) = (self.id.as_str(), self.shared.deps.tuning.retention.sessions);
        let replies = keys::replies(&self.id).into_iter().take(self.record.replies.div_ceil(REPLIES_KEPT) as usize);
        let own = [keys::session(&self.id), keys::session_journal(&self.id)].into_iter().chain(replies);
        writes.extend(own.map(|key| Write::Expire { key, after: lifetime }));
        writes.push(Write::mark(keys::SESSIONS, id, now));
        let end_of_visit = self.record.unnoted_since.map(|since| after(since, VISIT_GAP));
        writes.push(match self.record.state.agenda.next_deadline().into_iter().chain(end_of_visit).min() {
            // The id must not long outlive a session that expires first.
            Some(deadline) => Write::mark(keys::DEADLINES, id, deadline.min(after(now, lifetime * 2))),
            None => Write::unmark(keys::DEADLINES, id),
        });
        if let Some(key) = self.record.customer.as_ref().map(keys::customer_sessions) {
            let outlived = faden_bdi::time::before(now, lifetime).timestamp_millis();
            writes.push(Write::mark(&key, id, now));
            writes.push(Write::UnmarkThrough { key: key.clone(), score: outlived });
            writes.push(Write::Expire { key, after: lifetime });
        }
    }
}
