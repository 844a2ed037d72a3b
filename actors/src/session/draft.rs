//! A session as loaded, with the steps taken since. Nothing of it counts until `commit`.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::session::Cart;
use faden_bdi::command::SessionCommand;
use faden_bdi::id::{ProductId, SessionId};
use faden_bdi::shelf::Shelf;
use faden_bdi::time::{Time, after};

use super::{Session, is_session_id};
use crate::planner::Reconsider;
use crate::retriever::{Interpret, Perceive, Perceived, ReadQuotes, Stimulus};
use crate::shop::Shopper;
use crate::store::journal::{self, SessionEntry, SessionStep};
use crate::store::record::{decode, decode_some, encode};
use crate::store::{Bytes, Guard, Transaction, Write, keys, kpi};
use crate::world::World;
use crate::{Agent, Error};

/// A visit is over after this much silence.
pub(super) const VISIT_GAP: Duration = Duration::from_secs(30 * 60);
/// At least this many of a session's latest replies are kept for a message that is sent again.
pub(super) const REPLIES_KEPT: u64 = 512;
const CHECKPOINT_EVERY: u64 = 32;
const JOURNAL_ENTRIES: usize = 256;

pub(crate) struct Draft {
    pub agent: Agent,
    pub id: SessionId,
    pub session: Session,
    /// As stored. `None` for a new session.
    version: Option<u64>,
    /// As loaded, where the shop has no carts.
    kept_cart: Option<Bytes>,
    pub world: Arc<World>,
    pub customer: Option<Arc<CustomerBeliefs>>,
    /// Set where the shop can be asked for this shopper's prices.
    pub quoting: Option<Arc<Shopper>>,
    /// All that has been on the shelf since loading, and has been quoted if it could be.
    products: Arc<BTreeSet<ProductId>>,
    pub shelf: Arc<Shelf>,
    pub was_handed_over: bool,
    /// It stands in for a session that the caller may not see, and is never stored.
    pub is_scratch: bool,
    pub entry: SessionEntry,
    /// They come before the session's own.
    pub writes: Vec<Write>,
}

impl Draft {
    pub fn new(agent: Agent, id: SessionId, session: Session, version: Option<u64>) -> Self {
        let (world, (products, shelf, was_handed_over, entry, writes)) = (agent.world(), Default::default());
        Self {
            agent,
            id,
            session,
            version,
            kept_cart: None,
            world,
            customer: None,
            quoting: None,
            products,
            shelf,
            was_handed_over,
            is_scratch: false,
            entry,
            writes,
        }
    }

    /// Also gives the stored reply to `message`, if there is one.
    pub async fn load(
        agent: &Agent,
        id: &SessionId,
        message: Option<&str>,
    ) -> Result<Option<(Self, Option<Bytes>)>, Error> {
        if !is_session_id(id) {
            return Ok(None);
        }
        let (key, replies) = (keys::session(id), keys::replies(id));
        let mut wanted = [keys::VERSION, keys::RECORD, keys::CART].map(|field| (key.as_str(), field)).to_vec();
        wanted.extend(message.into_iter().flat_map(|message| replies.iter().map(move |key| (key.as_str(), message))));
        let mut found = agent.store().fields(&wanted).await?.into_iter();
        let Some((version, record)) = found.next().flatten().zip(found.next().flatten()) else { return Ok(None) };
        let draft =
            Self::new(agent.clone(), id.clone(), decode(&record)?, String::from_utf8_lossy(&version).parse().ok());
        let draft = Self { kept_cart: found.next().flatten(), ..draft };
        Ok(Some((draft, found.flatten().next())))
    }

    pub fn kept_cart(&self) -> Result<Cart, Error> {
        Ok(decode_some(self.kept_cart.as_ref())?.unwrap_or_default())
    }

    pub fn keep_cart(&mut self, cart: &Cart) {
        self.writes.push(Write::set(&keys::session(&self.id), keys::CART, encode(cart)));
    }

    /// One percept through the Retriever and the Planner.
    pub async fn step(&mut self, stimulus: Stimulus) -> Result<Option<SessionCommand>, Error> {
        let now = Utc::now();
        let mut perceived = self.perceive(stimulus.clone(), now).await?;
        let has_new_prices = self.stock_shelf(&perceived, now).await?;
        if has_new_prices && matches!(stimulus, Stimulus::Search(_)) {
            // The budget was compared with estimates.
            perceived = self.perceive(stimulus, now).await?;
            self.stock_shelf(&perceived, now).await?;
        }
        let Perceived { percept, verdict, beliefs } = perceived;
        let mut mind = self.session.mind.clone();
        mind.beliefs = beliefs;
        let job = Reconsider {
            session: self.id.clone(),
            percept: percept.clone(),
            mind: mind.clone(),
            products: self.products.clone(),
            quotes: self.session.quotes.clone(),
            world: self.world.clone(),
            now,
        };
        let decided = self.agent.planner.ask(job).await?;
        mind.agenda = decided.agenda;
        let before = std::mem::replace(&mut self.session.mind, mind);
        if self.entry.steps.is_empty() && self.session.entries.is_multiple_of(CHECKPOINT_EVERY) {
            self.entry.checkpoint = Some(before);
        }
        self.shelf = decided.shelf.clone();
        let command = decided.decision.command.clone();
        self.was_handed_over |= command.as_ref().is_some_and(super::news::hands_over);
        self.entry.steps.push(SessionStep { now, percept, verdict, shelf: decided.shelf, decision: decided.decision });
        Ok(command)
    }

    async fn perceive(&self, stimulus: Stimulus, now: Time) -> Result<Perceived, Error> {
        let Session { mind, quotes, locale, .. } = &self.session;
        let (mind, quotes, locale) = (mind.clone(), quotes.clone(), locale.clone());
        let (customer, world) = (self.customer.clone(), self.world.clone());
        let job = Perceive { stimulus, mind, customer, quotes, locale, world, now };
        match self.agent.models().bear_on(&job.stimulus) {
            true => self.agent.retriever.ask(Interpret(job)).await,
            false => self.agent.retriever.ask(job).await,
        }
    }

    /// Adds what ρ may need for this percept. Returns whether the shop has quoted other prices than were believed.
    async fn stock_shelf(&mut self, perceived: &Perceived, now: Time) -> Result<bool, Error> {
        let beliefs = &self.world.beliefs;
        let in_cart = perceived.beliefs.cart().lines.iter().filter_map(|line| beliefs.product_of(line.sku.as_str()));
        let named = [self.session.mind.agenda.products(), perceived.percept.content.products()];
        let named = named.iter().flatten().filter_map(|id| beliefs.product(id.as_str()));
        let products = Arc::make_mut(&mut self.products);
        let new: Arc<[_]> =
            named.chain(in_cart).filter(|product| products.insert(product.id().clone())).cloned().collect();
        let Some(shopper) = self.quoting.clone().filter(|_| !new.is_empty()) else { return Ok(false) };
        let job = ReadQuotes { shopper, products: new, quotes: self.session.quotes.clone(), now };
        let revised = self.agent.retriever.ask(job).await?;
        Ok(revised.map(|quotes| self.session.quotes = quotes).is_some())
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
            self.session.entries += u64::from(!entry.steps.is_empty());
            self.journal(&entry, now, &mut writes);
        }
        let version = self.version.map_or(1, |version| version + 1);
        let fields =
            vec![(keys::VERSION.into(), version.to_string().into()), (keys::RECORD.into(), encode(&self.session))];
        writes.push(Write::Set { key: key.clone(), fields });
        self.index(now, &mut writes);
        let known = self.version.map(|version| version.to_string());
        let guards = vec![Guard::holds(&key, keys::VERSION, known.as_deref().map(str::as_bytes))];
        if !self.agent.store().commit(Transaction { guards, writes }).await?.is_done() {
            return Err(Error::Conflict);
        }
        self.version = Some(version);
        let mut tally = self.agent.tally.lock();
        entry.steps.iter().for_each(|step| tally.count("session", step.verdict));
        tally.turns += u64::from(entry.answer.is_some());
        Ok(())
    }

    fn journal(&self, entry: &SessionEntry, now: Time, writes: &mut Vec<Write>) {
        let (log, fields) = (keys::session_journal(&self.id), vec![(journal::RECORD, encode(entry))]);
        writes.push(Write::Append { log, id: None, fields, keep: Some(JOURNAL_ENTRIES) });
        let shifts = entry.steps.iter().flat_map(|step| &step.decision.shifts);
        writes.extend(shifts.filter_map(|shift| kpi::count_end(shift.to, shift.reason, now)));
        if entry.misses().next().is_some() {
            writes.push(Write::mark(keys::MISSES, self.id.as_str(), now));
        }
    }

    /// Renews the expiry of all that is the session's, and its place in the lists that lead to it.
    fn index(&self, now: Time, writes: &mut Vec<Write>) {
        let (id, lifetime) = (self.id.as_str(), self.agent.parts.tuning.retention.sessions);
        let replies = keys::replies(&self.id).into_iter().take(self.session.replies.div_ceil(REPLIES_KEPT) as usize);
        let own = [keys::session(&self.id), keys::session_journal(&self.id)].into_iter().chain(replies);
        writes.extend(own.map(|key| Write::Expire { key, after: lifetime }));
        writes.push(Write::mark(keys::SESSIONS, id, now));
        let end_of_visit = self.session.unnoted_since.map(|since| after(since, VISIT_GAP));
        writes.push(match self.session.mind.agenda.next_deadline().into_iter().chain(end_of_visit).min() {
            // The id must not long outlive a session that expires first.
            Some(deadline) => Write::mark(keys::DEADLINES, id, deadline.min(after(now, lifetime * 2))),
            None => Write::unmark(keys::DEADLINES, id),
        });
        if let Some(key) = self.session.customer.as_ref().map(keys::customer_sessions) {
            let outlived = faden_bdi::time::before(now, lifetime).timestamp_millis();
            writes.push(Write::mark(&key, id, now));
            writes.push(Write::UnmarkThrough { key: key.clone(), score: outlived });
            writes.push(Write::Expire { key, after: lifetime });
        }
    }
}

/// Repeats `attempt` while it loses against another replica.
pub(crate) async fn until_unopposed<T, F>(mut attempt: impl FnMut() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    const ATTEMPTS: u64 = 16;
    for round in 1..ATTEMPTS {
        match attempt().await {
            Err(Error::Conflict) => tokio::time::sleep(Duration::from_millis(rand::random_range(0..=5 * round))).await,
            other => return other,
        }
    }
    attempt().await
}
