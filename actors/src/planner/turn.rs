//! A session's intentions while its turn runs: ρ, a command, its outcome, ρ again, until the reply.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use faden_bdi::catalogue::Catalogue;
use faden_bdi::command::{LineChange, Say, SessionCommand};
use faden_bdi::offer::OfferSnapshot;
use faden_bdi::percept::SessionEvent;
use faden_bdi::request::News;
use faden_bdi::step::session::{SessionState, Step};
use faden_bdi::time::after;

use super::Planner;
use crate::Error;
use crate::answer::{Answer, CartView};
use crate::messages::{
    FinishTurn, Occasion, Reconsider, Retrieve, SessionRevision, SetLines, Speak, Stimulus, Summarize,
};
use crate::ports::shop::Claim;
use crate::session::Unfinished;
use crate::session::transaction::SessionTransaction;
use crate::store::journal::SessionStep;

/// Far more than the longest message has acts.
const MAX_COMMANDS: usize = 256;
const RENEW_EVERY: Duration = Duration::from_millis(500);
const CLAIM_LASTS: Duration = Duration::from_secs(2);
/// The time beyond the claim is for its last write to land, and for clocks that differ.
const TAKE_OVER_AFTER: Duration = Duration::from_secs(3);
/// A cart change that is older than this would surprise the shopper.
const LIFETIME: Duration = Duration::from_secs(10 * 60);

/// A turn whose Planner fails is sent again, and then starts from the session's last commit.
struct Turn<'a> {
    planner: &'a Planner,
    session: SessionTransaction,
    /// The id of the message that it answers. An event between turns has none, and gets no reply.
    message: Option<String>,
}

impl Planner {
    pub(super) async fn reconsider(&self, job: Reconsider) -> Result<SessionTransaction, Error> {
        let message = job.session.request.as_ref().and_then(|request| request.message.clone());
        Turn { planner: self, session: job.session, message }.run(job.revision).await
    }

    pub(super) async fn finish_turn(&self, FinishTurn(session): FinishTurn) -> Result<SessionTransaction, Error> {
        let Some(Unfinished { message, changes, since }) = session.record.unfinished.clone() else {
            return Ok(session);
        };
        if Utc::now() < after(since, TAKE_OVER_AFTER) {
            tokio::time::sleep(TAKE_OVER_AFTER / 12).await;
            return Err(Error::Conflict);
        }
        let mut turn = Turn { planner: self, session, message: Some(message) };
        let revision = if Utc::now() < after(since, LIFETIME) {
            turn.set_lines(changes).await?
        } else {
            let cart = turn.session.request.as_ref().and_then(|request| request.cart.clone());
            let outcome = SessionEvent::CartWritten { asked: changes, cart };
            turn.retrieve(Stimulus::now(self.shared.deps.shop.source(), outcome)).await?
        };
        turn.run(revision).await
    }
}

impl Turn<'_> {
    async fn run(mut self, mut revision: SessionRevision) -> Result<SessionTransaction, Error> {
        for _ in 0..MAX_COMMANDS {
            let (command, offers) = self.reconsider(revision);
            revision = match command.filter(|_| self.message.is_some()) {
                None => return self.session.commit().await.map(|()| self.session),
                Some(SessionCommand::Reply { speech }) => return self.reply(speech, offers).await,
                Some(SessionCommand::Search { query }) => self.retrieve(Stimulus::Search(query)).await?,
                Some(SessionCommand::FindAddOn { product }) => self.retrieve(Stimulus::AddOnFor(product)).await?,
                Some(SessionCommand::QuoteDelivery { shipment }) => self.retrieve(Stimulus::Delivery(shipment)).await?,
                Some(SessionCommand::ReadOrders { number }) => self.retrieve(Stimulus::Orders(number)).await?,
                Some(SessionCommand::SetLines { changes }) => self.set_lines(changes).await?,
            };
        }
        Err(Error::Failed(format!("the Planner issued more than {MAX_COMMANDS} commands for one message")))
    }

    fn reconsider(&mut self, revision: SessionRevision) -> (Option<SessionCommand>, Arc<OfferSnapshot>) {
        let (SessionRevision { percept, now, verdict, beliefs, quotes, products }, session) =
            (revision, &mut self.session);
        let catalogue = Catalogue { beliefs: &session.shop, quotes: &quotes, now };
        let offers = Arc::new(catalogue.offers(&self.planner.strategy, products.iter()));
        let mut state = SessionState { beliefs, agenda: session.record.state.agenda.clone() };
        let step = Step { session: &session.id, percept: &percept, policy: &self.planner.shared.deps.policy, now };
        let decision = step.deliberate(&mut state, &offers);
        if let (SessionEvent::CartWritten { cart, .. }, Some(request)) = (&percept.content, &mut session.request) {
            request.cart.clone_from(cart);
        }
        (session.record.quotes, session.products) = (quotes, products);
        let command = decision.command.clone();
        session.add_step(SessionStep { now, percept, verdict, offers: offers.clone(), decision }, state);
        (command, offers)
    }

    async fn retrieve(&self, stimulus: Stimulus) -> Result<SessionRevision, Error> {
        self.planner.retrieve.ask(Retrieve { session: self.session.clone(), stimulus }).await
    }

    /// The decision is stored before a shop with carts hears of it, so that it is never made twice.
    async fn set_lines(&mut self, changes: Vec<LineChange>) -> Result<SessionRevision, Error> {
        let cart_manager = &self.planner.set_lines;
        if !self.planner.shared.deps.shop.has_carts() {
            // This cart lands with the turn's reply or not at all, so it needs no claim.
            let revision = cart_manager.ask(SetLines { session: self.session.clone(), changes, claim: None }).await?;
            self.session.keep_cart(revision.beliefs.cart());
            return Ok(revision);
        }
        let claim = Claim::until(self.claim(&changes).await?);
        let job = SetLines { session: self.session.clone(), changes: changes.clone(), claim: Some(claim.clone()) };
        let mut written = std::pin::pin!(cart_manager.ask(job));
        loop {
            match tokio::time::timeout(RENEW_EVERY, &mut written).await {
                Ok(revision) => return revision,
                Err(_) => claim.extend(self.claim(&changes).await?),
            }
        }
    }

    /// Returns until when no other replica will take this turn over.
    async fn claim(&mut self, changes: &[LineChange]) -> Result<Instant, Error> {
        let (end, since) = (Instant::now() + CLAIM_LASTS, Utc::now());
        self.session.record.unfinished =
            self.message.clone().map(|message| Unfinished { message, changes: changes.to_vec(), since });
        self.session.commit().await.map(|()| end)
    }

    async fn reply(self, speech: Vec<Say>, offers: Arc<OfferSnapshot>) -> Result<SessionTransaction, Error> {
        let Self { planner, mut session, message } = self;
        let (deps, beliefs) = (&planner.shared.deps, session.record.state.beliefs.clone());
        let locale = session.record.reply_locale();
        let occasion = match speech
            .iter()
            .any(|say| matches!(say, Say::Service { .. } | Say::HandOver | Say::AfterSale { news: News::PassedOn }))
        {
            true => Some(Occasion::HandOver),
            false => {
                (beliefs.turns().len() >= 2 * deps.policy.chat.kept_turns.max(1)).then_some(Occasion::LongConversation)
            }
        };
        let cart = CartView::of(beliefs.cart(), &offers, &session.record, deps);
        let state = session.record.state.clone();
        let reply = planner.speak.ask(Speak { speech: speech.into(), offers, state, locale: locale.into() }).await?;
        session.add_answer(&message.unwrap_or_default(), Answer { reply, cart, epoch: session.record.epoch });
        session.commit().await?;
        if let Some(occasion) = occasion.filter(|_| !session.is_scratch) {
            // Off the reply's path.
            let (summarizer, job) = (planner.summarize.clone(), Summarize { session: session.clone(), occasion });
            let summarize = async move {
                summarizer
                    .ask(job)
                    .await
                    .inspect_err(|error| tracing::debug!(%error, "a summary is left for the next turn"))
            };
            planner.shared.work.spawn_on(summarize, &planner.shared.runtime);
        }
        Ok(session)
    }
}
