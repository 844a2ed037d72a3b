//! A session as loaded, with the steps taken since. Nothing of it counts until `commit`.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::cart::Cart;
use faden_bdi::id::{IntentionId, ProductId, SessionId};
use faden_bdi::intention::Kind;
use faden_bdi::step::session::SessionState;
use faden_bdi::time::{Time, after};
use faden_text::language::{Faq, Language};

use super::digest::Digest;
use super::{Session, VISIT_GAP, is_session_id};
use crate::answer::Answer;
use crate::ports::shop::Shopper;
use crate::ports::store::{Bytes, Guard, Transaction, Write};
use crate::settings::Way;
use crate::shared::Shared;
use crate::store::journal::{self, SessionEntry, SessionStep};
use crate::store::record::{decode, decode_some, encode};
use crate::store::{keys, kpi, offered};
use crate::{Error, random_hex};

/// At least this many of a session's latest replies are kept for a message that is sent again.
const REPLIES_KEPT: u64 = 512;
const CHECKPOINT_EVERY: u64 = 32;
const JOURNAL_ENTRIES: usize = 256;

#[derive(Clone)]
pub(crate) struct SessionTransaction {
    shared: Arc<Shared>,
    pub id: SessionId,
    pub record: Session,
    pub digest: Digest,
    /// The latest request and its count of notices, as far as those are queued.
    noticed: Option<(IntentionId, u32)>,
    /// As stored. `None` for a new session.
    version: Option<u64>,
    /// As loaded, where the shop has no carts.
    kept_cart: Option<Bytes>,
    /// All steps of a turn see the shop in one state.
    pub shop: ShopBeliefs,
    pub faq: Arc<Faq>,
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
        Self {
            shared: shared.clone(),
            id,
            noticed: notices(&record),
            record,
            digest: Digest::default(),
            version: None,
            kept_cart: None,
            shop: shared.world().beliefs.clone(),
            faq: shared.faq(),
            products: Arc::default(),
            request: None,
            is_scratch: false,
            entry: SessionEntry::default(),
            writes: Vec::new(),
            answer: None,
        }
    }

    /// With the stored answer to `message`, if there is one.
    pub async fn load(shared: &Arc<Shared>, id: &SessionId, message: Option<&str>) -> Result<Option<Self>, Error> {
        if !is_session_id(id) {
            return Ok(None);
        }
        let (key, replies) = (keys::session(id), keys::replies(id));
        let mut wanted =
            [keys::VERSION, keys::RECORD, keys::CART, keys::DIGEST].map(|field| (key.as_str(), field)).to_vec();
        wanted.extend(message.into_iter().flat_map(|message| replies.iter().map(move |key| (key.as_str(), message))));
        let mut found = shared.store().fields(&wanted).await?.into_iter();
        let Some((version, record)) = found.next().flatten().zip(found.next().flatten()) else { return Ok(None) };
        let (kept_cart, digest) = (found.next().flatten(), decode_some(found.next().flatten())?);
        let mut session = Self {
            version: String::from_utf8_lossy(&version).parse().ok(),
            kept_cart,
            answer: decode_some(found.flatten().next())?,
            ..Self::new(shared, id.clone(), decode(&record)?)
        };
        match digest {
            Some(digest) => session.digest = digest,
            None if session.record.state.beliefs.turn_count() > 0 => session.digest_journal().await?,
            None => {}
        }
        Ok(Some(session))
    }

    async fn digest_journal(&mut self) -> Result<(), Error> {
        let language = self.shared.deps.languages.for_locale(&self.record.reply_locale());
        for (_, entry) in journal::of_session(self.shared.store().as_ref(), &self.id).await? {
            self.digest.take(&entry, language);
        }
        self.digest.is_customer = self.record.owner().is_some();
        Ok(())
    }

    pub fn language(&self) -> &Language {
        self.shared.deps.languages.for_locale(&self.record.reply_locale())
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
        let now = Utc::now();
        self.attribute(&answer, now);
        let (record, writes) = (&mut self.record, &mut self.writes);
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

    fn attribute(&mut self, answer: &Answer, now: Time) {
        let Session { state: SessionState { beliefs, agenda }, shown, .. } = &mut self.record;
        let added = agenda.changes_in(beliefs.turn_count()).iter().filter(|change| change.to > change.from);
        let cards = answer.reply.products.iter().map(|card| &card.id);
        cards.chain(added.map(|change| &change.product)).for_each(|product| shown.note(product, now));
        self.writes.extend((beliefs.turn_count() == 1).then(|| kpi::count_conversation(now)));
        if beliefs.cart().lines.iter().any(|line| shown.has(&line.sku, &self.shop, now)) {
            self.count_cart(now);
        }
    }

    /// Once in a conversation.
    pub fn count_cart(&mut self, now: Time) {
        self.writes.extend((!std::mem::replace(&mut self.digest.has_cart, true)).then(|| kpi::count_cart(now)));
    }

    /// Stores the state, its journal entry and all that depends on them, unless another replica was faster.
    pub async fn commit(&mut self) -> Result<(), Error> {
        if self.is_scratch {
            return Ok(());
        }
        // A session that stays in use outlives the retention, and its first entries with it.
        let (mut entry, kept) = (std::mem::take(&mut self.entry), self.shared.deps.tuning.retention.sessions * 2);
        self.writes.extend(offered::set_aside(self.shared.store().as_ref(), &mut entry, kept).await?);
        let writes = self.writes_for(&entry);
        self.commit_guarded(writes).await?;
        (self.version, self.noticed) = (Some(self.next_version()), notices(&self.record));
        let mut counters = self.shared.counters.lock();
        entry.steps.iter().for_each(|step| counters.count("session", step.verdict));
        counters.turns += u64::from(entry.answer.is_some());
        Ok(())
    }

    /// It is no activity, and so renews no expiry.
    pub async fn commit_digest(&self) -> Result<(), Error> {
        let mut writes = Vec::new();
        self.write_digest(&mut writes);
        if writes.is_empty() { Ok(()) } else { self.commit_guarded(writes).await }
    }

    async fn commit_guarded(&self, writes: Vec<Write>) -> Result<(), Error> {
        let known = self.version.map(|version| version.to_string());
        let guards = vec![Guard::holds(&keys::session(&self.id), keys::VERSION, known.as_deref().map(str::as_bytes))];
        let outcome = self.shared.store().commit(Transaction { guards, writes }).await?;
        if outcome.is_done() { Ok(()) } else { Err(Error::Conflict) }
    }

    fn next_version(&self) -> u64 {
        self.version.map_or(1, |version| version + 1)
    }

    /// All that a commit writes. A new session can so land in another one's commit.
    pub fn writes_for(&mut self, entry: &SessionEntry) -> Vec<Write> {
        let (mut writes, now) = (std::mem::take(&mut self.writes), Utc::now());
        if !entry.steps.is_empty() || entry.quarantined.is_some() {
            // An entry without steps has no checkpoint, so it must not take a checkpoint's turn.
            self.record.entries += u64::from(!entry.steps.is_empty());
            self.journal(entry, now, &mut writes);
        }
        let version = self.next_version().to_string();
        let record = match self.record.quotes.cut_to(self.record.state.beliefs.cart()) {
            Some(quotes) => encode(&Session { quotes: quotes.into(), ..self.record.clone() }),
            None => encode(&self.record),
        };
        let fields = vec![(keys::VERSION.into(), version.into()), (keys::RECORD.into(), record)];
        writes.push(Write::Set { key: keys::session(&self.id), fields });
        self.digest.take(entry, self.shared.deps.languages.for_locale(&self.record.reply_locale()));
        self.digest.has_request = !self.record.state.agenda.requests().is_empty();
        self.digest.is_customer = self.record.owner().is_some();
        self.write_digest(&mut writes);
        self.write_request(now, &mut writes);
        self.index(now, &mut writes);
        writes
    }

    fn journal(&self, entry: &SessionEntry, now: Time, writes: &mut Vec<Write>) {
        let (log, fields) = (keys::session_journal(&self.id), vec![(journal::RECORD, encode(entry))]);
        writes.push(Write::Append { log, id: None, fields, keep: Some(JOURNAL_ENTRIES) });
        let status_changes = entry.steps.iter().flat_map(|step| &step.decision.status_changes);
        let of_purchases = status_changes.filter(|change| change.kind == Kind::Purchase);
        writes.extend(of_purchases.filter_map(|change| kpi::count_end(change.to, change.reason, now)));
    }

    fn write_digest(&self, writes: &mut Vec<Write>) {
        let Some(at) = self.digest.last_message_at else { return };
        writes.push(Write::set(&keys::session(&self.id), keys::DIGEST, encode(&self.digest)));
        writes.push(Write::mark(keys::CONVERSATIONS, self.id.as_str(), at));
        writes.extend(self.digest.failures.last().map(|latest| Write::mark(keys::MISSES, self.id.as_str(), latest.at)));
    }

    /// A notice is queued in the commit that causes it, and so is never lost.
    fn write_request(&self, now: Time, writes: &mut Vec<Write>) {
        let (id, Some(request)) = (self.id.as_str(), self.record.state.agenda.requests().last()) else { return };
        writes.push(Write::mark(keys::REQUESTS, id, now));
        writes.push(if request.is_open() { Write::mark(keys::INBOX, id, now) } else { Write::unmark(keys::INBOX, id) });
        if notices(&self.record) != self.noticed {
            let (ways, stamp) =
                (&self.shared.deps.tuning.ways_to_staff, format!("{} {}", now.timestamp_millis(), random_hex(4)));
            writes.extend(ways.iter().map(|way| Write::set(&keys::notices(*way), id, stamp.clone())));
        }
    }

    /// Renews the expiry of all that is the session's, and its place in the lists that lead to it.
    fn index(&self, now: Time, writes: &mut Vec<Write>) {
        let (id, lifetime) = (self.id.as_str(), self.shared.deps.tuning.retention.sessions);
        // The hashes of replies come last, and exist once they are needed.
        let own = keys::of_session(&self.id).take(2 + self.record.replies.div_ceil(REPLIES_KEPT) as usize);
        writes.extend(own.map(|key| Write::Expire { key, after: lifetime }));
        writes.push(Write::mark(keys::SESSIONS, id, now));
        let end_of_visit = self.record.unnoted_since.map(|since| after(since, VISIT_GAP));
        writes.push(match self.record.state.agenda.next_deadline().into_iter().chain(end_of_visit).min() {
            // The id must not long outlive a session that expires first.
            Some(deadline) => Write::mark(keys::DEADLINES, id, deadline.min(after(now, lifetime * 2))),
            None => Write::unmark(keys::DEADLINES, id),
        });
        if let Some(key) = self.record.owner().map(keys::customer_sessions) {
            let outlived = faden_bdi::time::before(now, lifetime).timestamp_millis();
            writes.push(Write::mark(&key, id, now));
            writes.push(Write::UnmarkThrough { key: key.clone(), score: outlived });
            writes.push(Write::Expire { key, after: lifetime });
        }
    }
}

fn notices(record: &Session) -> Option<(IntentionId, u32)> {
    record.state.agenda.requests().last().map(|request| (request.id.clone(), request.plan.notices))
}

/// Takes a session out of all lists that lead to it for what was said in it.
pub(crate) fn unlist(id: &SessionId) -> impl Iterator<Item = Write> {
    let notices = Way::ALL.map(|way| Write::Unset { key: keys::notices(way), fields: vec![id.to_string()] });
    keys::SELECTIONS.map(|key| Write::unmark(key, id.as_str())).into_iter().chain(notices)
}
