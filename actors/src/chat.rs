//! The shopper's way in: opening a session, a message, a view of a product, and coming back to the conversation.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::cart::Cart;
use faden_bdi::catalogue::Catalogue;
use faden_bdi::id::{CustomerId, SessionId};
use faden_bdi::percept::{Percept, SessionEvent};
use faden_text::action::Action;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::answer::{Answer, CartView, Exchange, Resumed};
use crate::messages::{FinishTurn, Perceive, ReadShopper, Remember, Stimulus};
use crate::ports::shop::Shopper;
use crate::session::digest::{Failure, FailureKind};
use crate::session::locks::Locks;
use crate::session::transaction::{Request, SessionTransaction};
use crate::session::{Caller, ID_BYTES, Session, retry_on_conflict};
use crate::shared::Shared;
use crate::store::{journal, kpi};
use crate::supervision::Recipient;
use crate::{Error, random_hex};

const TOKEN_BYTES: usize = 32;
const TRANSCRIPT_EXCHANGES: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Opened {
    #[schema(value_type = String)]
    pub session: SessionId,
    pub token: String,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub id: String,
    pub text: String,
    /// The product or SKU whose page is open.
    pub page: Option<String>,
    /// A tap, of which `text` is only the label.
    pub action: Option<Action>,
}

impl Message {
    pub fn new(text: impl Into<String>) -> Self {
        Self { id: random_hex(8), text: text.into(), page: None, action: None }
    }
}

#[derive(Clone)]
pub struct Chat {
    pub(crate) shared: Arc<Shared>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) read_shopper: Recipient<ReadShopper>,
    pub(crate) perceive: Recipient<Perceive>,
    pub(crate) remember: Recipient<Remember>,
    pub(crate) finish_turn: Recipient<FinishTurn>,
}

impl Chat {
    pub async fn open_session(&self, locale: &str, customer: Option<CustomerId>) -> Result<Opened, Error> {
        self.open(locale, customer, false).await
    }

    /// An idle session counts for the health figure only from its first message.
    pub async fn open(&self, locale: &str, customer: Option<CustomerId>, is_idle: bool) -> Result<Opened, Error> {
        let (id, token, now) = (SessionId::from(random_hex(ID_BYTES)), random_hex(TOKEN_BYTES), Utc::now());
        let mut session =
            SessionTransaction::new(&self.shared, id.clone(), Session::new(&token, locale, customer, now));
        session.record.is_idle = is_idle;
        session.writes.extend((!is_idle).then(|| kpi::count_session(now)));
        self.shared.admit(async move { session.commit().await }).await?;
        Ok(Opened { session: id, token })
    }

    /// Answers a message. The same `id` again gets the same answer and changes nothing.
    pub async fn say(&self, caller: Caller, message: Message) -> Result<Answer, Error> {
        let (chat, session) = (self.clone(), caller.session.clone());
        self.in_order(session, async move {
            let answer = retry_on_conflict(|| chat.take_turn(&caller, &message)).await;
            if let Err(Error::Quarantined { .. }) = answer {
                retry_on_conflict(|| chat.quarantine(&caller, &message)).await?;
            }
            answer
        })
        .await
    }

    /// Where the conversation stands, after asking the shop whether the same person is still there.
    pub async fn resume(&self, caller: Caller) -> Result<Resumed, Error> {
        let (chat, session) = (self.clone(), caller.session.clone());
        self.in_order(session, async move { retry_on_conflict(|| chat.read_conversation(&caller)).await }).await
    }

    /// The shopper has opened a product's page. Returns the session's epoch.
    pub async fn viewed(&self, caller: Caller, subject: String) -> Result<u32, Error> {
        let (chat, session) = (self.clone(), caller.session.clone());
        self.in_order(session, async move { retry_on_conflict(|| chat.note_view(&caller, &subject)).await }).await
    }

    /// The shopper's thumb on the reply to this message. A thumbs-up takes a thumbs-down back.
    pub async fn rate(&self, caller: Caller, message: String, is_helpful: bool) -> Result<(), Error> {
        let (chat, session) = (self.clone(), caller.session.clone());
        self.in_order(
            session,
            async move { retry_on_conflict(|| chat.note_rating(&caller, &message, is_helpful)).await },
        )
        .await
    }

    /// What a new visitor would be answered. Nothing is stored or counted.
    pub async fn rehearse(&self, locale: &str, text: &str) -> Result<Answer, Error> {
        let (id, message) = (SessionId::from(random_hex(ID_BYTES)), Message::new(text));
        let mut session = SessionTransaction::new(&self.shared, id.clone(), Session::new("", locale, None, Utc::now()));
        session.is_scratch = true;
        session.request = Some(Request {
            message: Some(message.id.clone()),
            shopper: Shopper { session: id, pass: None }.into(),
            cart: (!self.shared.deps.shop.has_carts()).then(Cart::default),
            customer: None,
            can_quote: false,
            is_in_doubt: false,
        });
        let chat = self.clone();
        self.shared.admit(async move { chat.answer(session, &message).await }).await
    }

    /// Runs `work` after all earlier work on the session.
    async fn in_order<T: Send + 'static>(
        &self,
        session: SessionId,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        let locks = self.locks.clone();
        let in_order = async move {
            let _held = locks.take(&session).await?;
            work.await
        };
        self.shared.admit(in_order).await
    }

    async fn enter(&self, caller: &Caller, message: Option<&Message>) -> Result<SessionTransaction, Error> {
        let message = message.map(|message| message.id.clone());
        self.read_shopper.ask(ReadShopper { caller: caller.clone(), message }).await
    }

    async fn take_turn(&self, caller: &Caller, message: &Message) -> Result<Answer, Error> {
        let mut session = self.enter(caller, Some(message)).await?;
        if session.answer.is_none()
            && let Some(unfinished) = &session.record.unfinished
        {
            let is_this_turn = unfinished.message == message.id;
            session = self.finish_turn.ask(FinishTurn(session)).await?;
            session.answer.take_if(|_| !is_this_turn);
        }
        self.answer(session, message).await
    }

    async fn answer(&self, mut session: SessionTransaction, message: &Message) -> Result<Answer, Error> {
        if session.answer.is_none() {
            session =
                self.perceive.ask(Perceive { session, stimulus: Stimulus::Message(message.clone().into()) }).await?;
        }
        session.answer.ok_or_else(|| Error::Failed("the Planner left a message unanswered".into()))
    }

    async fn note_rating(&self, caller: &Caller, message: &str, is_helpful: bool) -> Result<(), Error> {
        let mut session = self.enter(caller, None).await?;
        let journal = journal::of_session(self.shared.store().as_ref(), &session.id).await?;
        let transcript = journal::transcript(journal.into_iter().map(|(_, entry)| entry));
        let rated = transcript.into_iter().rfind(|exchange| exchange.id.as_deref() == Some(message));
        let Exchange { id, text, answer } = rated.filter(|_| !session.is_scratch).ok_or(Error::NotFound("message"))?;
        let failure = Failure::new(FailureKind::ThumbsDown, id, (&text, &answer.reply), session.language(), Utc::now());
        session.digest.failures.retain(|known| (known.kind, &known.id) != (failure.kind, &failure.id));
        if !is_helpful {
            session.digest.fail(failure);
        }
        session.commit().await
    }

    /// Keeps the message for whoever looks into the failure, and frees the session of it.
    async fn quarantine(&self, caller: &Caller, message: &Message) -> Result<(), Error> {
        let Some(mut session) = SessionTransaction::load(&self.shared, &caller.session, None).await? else {
            return Ok(());
        };
        (session.entry.quarantined, session.record.unfinished) = (Some(message.text.clone()), None);
        session.commit().await
    }

    async fn read_conversation(&self, caller: &Caller) -> Result<Resumed, Error> {
        let SessionTransaction { id, record, shop, request, .. } = self.enter(caller, None).await?;
        let journal = match request.as_ref().is_some_and(|request| request.is_in_doubt) {
            true => Vec::new(),
            false => journal::of_session(self.shared.store().as_ref(), &id).await?,
        };
        let mut transcript = journal::transcript(journal.into_iter().map(|(_, entry)| entry));
        transcript.drain(..transcript.len().saturating_sub(TRANSCRIPT_EXCHANGES));
        let cart = request.and_then(|request| request.cart).unwrap_or_default();
        let in_cart = cart.lines.iter().filter_map(|line| shop.product_of(line.sku.as_str())).map(|found| found.id());
        let catalogue = Catalogue { beliefs: &shop, quotes: &record.quotes, now: Utc::now() };
        let offers = catalogue.offers(&self.shared.world().strategy, in_cart);
        let cart = CartView::of(&cart, &offers, &record, &self.shared.deps);
        Ok(Resumed { cart, epoch: record.epoch, transcript })
    }

    async fn note_view(&self, caller: &Caller, subject: &str) -> Result<u32, Error> {
        let mut session = self.enter(caller, None).await?;
        let product = session.shop.resolve(subject).ok_or(Error::NotFound("product"))?.0.id().clone();
        let percept = Arc::new(Percept::new("shopper", Utc::now(), SessionEvent::Viewed { product }));
        // Without the request, the shop is asked for no prices.
        let is_in_doubt = session.request.take().is_some_and(|request| request.is_in_doubt);
        let session = self.perceive.ask(Perceive { session, stimulus: Stimulus::Percept(percept.clone()) }).await?;
        if let Some(customer) = session.record.customer.filter(|_| !is_in_doubt) {
            self.remember.ask(Remember { customer, percept }).await?;
        }
        Ok(session.record.epoch)
    }
}
