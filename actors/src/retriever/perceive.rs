//! A session's beliefs: making a percept of a stimulus, and τ. What a model gave goes into the percept, so a replay
//! needs no model.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::act::Act;
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::command::Query;
use faden_bdi::id::ProductId;
use faden_bdi::need::Unmet;
use faden_bdi::percept::{Percept, SessionEvent};
use faden_bdi::step::session::Step;
use faden_bdi::time::Time;
use faden_text::ranking::rank_with;
use faden_text::search::{Scene, find, find_similar};
use faden_text::understand::{self, Page, understand, understand_tap};
use itertools::Either;

use super::Retriever;
use crate::Error;
use crate::chat::Message;
use crate::messages::{Perceive, Rank, Reconsider, Retrieve, SessionRevision, Stimulus};
use crate::session::transaction::SessionTransaction;
use crate::shared::Dependencies;
use crate::supervision::offload;

impl Retriever {
    pub(super) async fn perceive(&self, job: Perceive) -> Result<SessionTransaction, Error> {
        let mut session = job.session;
        session.shop = self.snapshot.borrow().beliefs.clone();
        let revision = self.revise(&session, &job.stimulus).await;
        self.reconsider.ask(Reconsider { session, revision }).await
    }

    pub(super) async fn retrieve(
        &self,
        Retrieve { mut session, stimulus }: Retrieve,
    ) -> Result<SessionRevision, Error> {
        let revision = self.revise(&session, &stimulus).await;
        if !matches!(stimulus, Stimulus::Search(_)) || revision.quotes == session.record.quotes {
            return Ok(revision);
        }
        // The budget was compared with estimates, and the shop may not sell all that was found.
        (session.record.quotes, session.products) = (revision.quotes, revision.products);
        Ok(self.revise(&session, &stimulus).await)
    }

    pub(super) async fn rank(&self, Rank { text, locale, limit }: Rank) -> Result<Vec<ProductId>, Error> {
        let (shared, beliefs) = (self.shared.clone(), self.snapshot.borrow().beliefs.clone());
        let similar = match &shared.deps.models.embeddings {
            Some(embeddings) => embeddings.nearest(&text).await,
            None => Vec::new(),
        };
        let locale = locale.unwrap_or_else(|| shared.deps.index.snapshot().vocabulary().language().code().to_owned());
        let rank =
            move || rank_with(&similar, &text, limit, &shared.deps.scene(&locale, &beliefs, Quotes::NONE, Utc::now()));
        Ok(offload(rank).await)
    }

    async fn revise(&self, session: &SessionTransaction, stimulus: &Stimulus) -> SessionRevision {
        let (now, mut state) = (Utc::now(), session.record.state.clone());
        let percept = match stimulus.clone() {
            Stimulus::Percept(percept) => percept,
            Stimulus::Message(message) => self.read(session, message, now).await.into(),
            Stimulus::Search(query) => self.search(session, query.into(), now).await.into(),
            Stimulus::AddOnFor(product) => self.add_on(session, product, now).await.into(),
            Stimulus::Delivery(shipment) => self.delivery(session, &shipment, now).await.into(),
            Stimulus::Orders(number) => self.orders(session, number.as_deref(), now).await.into(),
        };
        let step = Step { session: &session.id, percept: &percept, policy: &self.shared.deps.policy, now };
        let verdict = step.revise(&mut state);
        let products = Arc::new(&step.products(&state, &session.shop) | &*session.products);
        let mut revision = SessionRevision {
            percept,
            now,
            verdict,
            beliefs: state.beliefs,
            quotes: session.record.quotes.clone(),
            products,
        };
        self.quote(session, &mut revision).await;
        revision
    }

    /// Runs work on words off the actor's thread.
    pub(super) async fn in_scene<T: Send + 'static>(
        &self,
        session: &SessionTransaction,
        now: Time,
        work: impl FnOnce(&Scene, &understand::Context) -> T + Send + 'static,
    ) -> T {
        let (shared, session) = (self.shared.clone(), session.clone());
        offload(move || {
            let (scene, context) = situation(&shared.deps, &session, None, now);
            work(&scene, &context)
        })
        .await
    }

    async fn read(&self, session: &SessionTransaction, message: Arc<Message>, now: Time) -> Percept<SessionEvent> {
        let (shared, held, said) = (self.shared.clone(), session.clone(), message.clone());
        let read = offload(move || {
            let (scene, context) = situation(&shared.deps, &held, said.page.as_deref(), now);
            match &said.action {
                Some(action) => Either::Left(understand_tap(action, &scene, &context)),
                None => Either::Right(understand(&said.text, &scene, &context)),
            }
        });
        let (text, deps) = (message.text.clone(), &self.shared.deps);
        let (source, acts) = match (read.await, deps.models.language.as_ref().filter(|model| model.uses.understand)) {
            (Either::Left(tapped), _) => ("shopper, by a tap", tapped),
            (Either::Right(rules), None) => ("shopper", rules.acts),
            (Either::Right(rules), Some(model)) => {
                let (scene, context) = situation(deps, session, message.page.as_deref(), now);
                let by_model = model.understand(&text, &rules, &scene, &context, self.monitor()).await;
                by_model.map_or(("shopper", rules.acts), |acts| ("shopper, read by the model", acts))
            }
        };
        let cart = session.request.as_ref().and_then(|request| request.cart.clone());
        Percept::new(source, now, SessionEvent::Message { text, acts, cart })
    }

    /// Meaning is tried only where the words name no product.
    async fn search(&self, session: &SessionTransaction, query: Arc<Query>, now: Time) -> Percept<SessionEvent> {
        let by_words = query.clone();
        let (mut source, mut findings) =
            ("search", self.in_scene(session, now, move |scene, _| find(&by_words, scene)).await);
        if let Some(embeddings) =
            self.shared.deps.models.embeddings.as_ref().filter(|_| findings.unmet == [Unmet::Kind])
        {
            let similar = embeddings.nearest(&wording_of(&query, &session.record.state.beliefs)).await;
            if let Some(near) = self.in_scene(session, now, move |scene, _| find_similar(&query, &similar, scene)).await
            {
                (source, findings) = ("semantic search", near);
            }
        }
        Percept::new(source, now, SessionEvent::Found { findings })
    }
}

fn situation<'a>(
    deps: &'a Dependencies,
    session: &'a SessionTransaction,
    page: Option<&str>,
    now: Time,
) -> (Scene<'a>, understand::Context<'a>) {
    let (record, customer) =
        (&session.record, session.request.as_ref().and_then(|request| request.customer.as_deref()));
    let context = understand::Context {
        beliefs: &record.state.beliefs,
        agenda: &record.state.agenda,
        customer,
        faq: &session.faq,
        page: page.and_then(|subject| Page::of(subject, &session.shop)),
        is_connected: deps.shop.has_carts(),
        can_hand_over: !session.is_scratch,
        knows_meaning: deps.models.embeddings.is_some(),
    };
    (deps.scene(&record.reply_locale(), &session.shop, &record.quotes, now), context)
}

/// The message that stated the need, since its words alone have lost their spelling and their order.
fn wording_of(query: &Query, beliefs: &SessionBeliefs) -> String {
    let need = &query.need;
    let states_it = |act: &Act| matches!(act, Act::Seek { need: stated, .. } if stated.words == need.words && stated.with == need.with);
    let turn = beliefs.turns().iter().rev().find(|turn| turn.acts.iter().any(states_it));
    turn.map_or_else(|| [&need.words[..], &need.with].concat().join(" "), |turn| turn.text.clone())
}
