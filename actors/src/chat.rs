//! The shopper's way in: opening a session, a message, a view of a product, and coming back to the conversation.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::cart::Cart;
use faden_bdi::catalogue::Catalogue;
use faden_bdi::id::{CustomerId, SessionId};
use faden_bdi::percept::{Percept, SessionEvent};
use faden_bdi::step::session::SessionState;
use faden_text::action::Action;
use faden_text::wording::{Setting, word};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::answer::{Answer, CartView, Exchange, Noted, Resumed};
use crate::messages::{FinishTurn, Perceive, ReadShopper, Remember, Stimulus};
use crate::ports::shop::Shopper;
use crate::session::digest::{Failure, FailureKind};
use crate::session::locks::Locks;
use crate::session::transaction::{Request, SessionTransaction};
use crate::session::{Caller, ID_BYTES, Session, retry_on_conflict, views};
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
    /// The page's, which becomes the session's.
    pub locale: Option<String>,
}

impl Message {
    pub fn new(text: impl Into<String>) -> Self {
        Self { id: random_hex(8), text: text.into(), page: None, action: None, locale: None }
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

    /// The shopper has opened a product's page.
    pub async fn viewed(&self, caller: Caller, subject: String) -> Result<Noted, Error> {
        let (chat, session) = (self.clone(), caller.session.clone());
        self.in_order(session, async move { retry_on_conflict(|| chat.note_view(&caller, &subject)).await }).await
    }

    /// The shopper has withdrawn her consent: the session's views go, and the customer's.
    pub async fn forget_views(&self, caller: Caller) -> Result<(), Error> {
        let (chat, session) = (self.clone(), caller.session.clone());
        let forget = async move {
            retry_on_conflict(|| async { views::forget(&chat.shared, chat.enter(&caller, None).await?).await }).await
        };
        self.in_order(session, forget).await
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
            if let Some(locale) = &message.locale {
                session.record.locale = locale.as_str().into();
            }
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

    /// Any read of a Shopware cart uses up the shop's own notice of a line that it has taken out.
    async fn follow_cart(&self, caller: &Caller) -> Result<SessionTransaction, Error> {
        let session = self.enter(caller, None).await?;
        let (known, is_free) = (session.record.state.beliefs.cart(), session.record.unfinished.is_none());
        let read = session.request.as_ref().and_then(|request| request.cart.clone());
        match read.filter(|cart| is_free && self.shared.deps.shop.has_carts() && cart.lines != known.lines) {
            Some(cart) => {
                let stimulus = Stimulus::now(self.shared.deps.shop.source(), SessionEvent::CartRead { cart });
                self.perceive.ask(Perceive { session, stimulus }).await
            }
            None => Ok(session),
        }
    }

    /// The cart as it was just read, and what is to be said of it.
    fn standing(&self, session: &SessionTransaction) -> (CartView, Option<String>) {
        let (SessionTransaction { record, shop, request, faq, .. }, deps) = (session, &self.shared.deps);
        let cart = request.as_ref().and_then(|request| request.cart.clone()).unwrap_or_default();
        let SessionState { beliefs, agenda } = &record.state;
        let skus = cart.lines.iter().map(|line| &line.sku).chain(agenda.known_lines().iter().map(|line| &line.sku));
        let products = skus.filter_map(|sku| shop.product_of(sku.as_str())).map(|found| found.id());
        let catalogue = Catalogue { beliefs: shop, quotes: &record.quotes, now: Utc::now() };
        let (offers, locale) = (&catalogue.offers(&self.shared.world().strategy, products), &record.reply_locale());
        let (language, contact, policy) = (session.language(), &deps.tuning.contact, &deps.policy);
        let setting = Setting { language, locale, offers, beliefs, agenda, faq, contact, policy };
        let notice = word(&agenda.corrections(&cart, offers), None, &setting).text;
        (CartView::of(&cart, offers, record, deps), Some(notice).filter(|notice| !notice.is_empty()))
    }

    async fn read_conversation(&self, caller: &Caller) -> Result<Resumed, Error> {
        let session = self.follow_cart(caller).await?;
        let journal = match session.request.as_ref().is_some_and(|request| request.is_in_doubt) {
            true => Vec::new(),
            false => journal::of_session(self.shared.store().as_ref(), &session.id).await?,
        };
        let since_reply = journal.iter().rev().take_while(|(_, entry)| entry.answer.is_none());
        let has_ordered = since_reply.flat_map(|(_, entry)| &entry.steps).any(|step| match &step.percept.content {
            // Word of the order may come later than its empty cart.
            SessionEvent::CartRead { cart } => cart.is_empty(),
            event => matches!(event, SessionEvent::Ordered { .. }),
        });
        let mut transcript = journal::transcript(journal.into_iter().map(|(_, entry)| entry));
        transcript.drain(..transcript.len().saturating_sub(TRANSCRIPT_EXCHANGES));
        if let Some(Exchange { answer: Answer { reply, .. }, .. }) = transcript.last_mut().filter(|_| has_ordered) {
            (reply.choices, reply.actions, reply.wants_checkout) = Default::default();
        }
        let (cart, notice) = self.standing(&session);
        Ok(Resumed { cart, epoch: session.record.epoch, transcript, notice })
    }

    async fn note_view(&self, caller: &Caller, subject: &str) -> Result<Noted, Error> {
        let mut session = self.follow_cart(caller).await?;
        let product = session.shop.resolve(subject).ok_or(Error::NotFound("product"))?.0.id().clone();
        let percept = Arc::new(Percept::new("shopper", Utc::now(), SessionEvent::Viewed { product }));
        let (_, notice) = self.standing(&session);
        // Without the request, the shop is asked for no prices.
        let is_in_doubt = session.request.take().is_some_and(|request| request.is_in_doubt);
        let session = self.perceive.ask(Perceive { session, stimulus: Stimulus::Percept(percept.clone()) }).await?;
        if let Some(customer) = session.record.customer.filter(|_| !is_in_doubt) {
            self.remember.ask(Remember { customer, percept }).await?;
        }
        Ok(Noted { epoch: session.record.epoch, notice })
    }
}
