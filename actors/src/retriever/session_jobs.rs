//! The Retriever's work on one shopper's beliefs.

use std::sync::Arc;

use actix::{Context, Handler, MessageResult, ResponseFuture};
use faden_bdi::belief::Verdict;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::product::Product;
use faden_bdi::belief::quotes::{Quoted, Quotes};
use faden_bdi::belief::session::{Cart, SessionBeliefs};
use faden_bdi::command::Query;
use faden_bdi::id::ProductId;
use faden_bdi::percept::{Percept, SessionNews};
use faden_bdi::time::Time;

use super::Retriever;
use super::find::{find, find_add_on};
use super::understand::{self, understand};
use crate::shop::{ShopError, Shopper, Visit};
use crate::store::journal::Mind;
use crate::supervision::{Job, Letter};
use crate::world::World;

/// What there is to perceive.
#[derive(Clone, Debug)]
pub(crate) enum Stimulus {
    Message { text: String, cart: Option<Cart> },
    Search(Box<Query>),
    AddOnFor(ProductId),
    News(Arc<Percept<SessionNews>>),
}

/// Makes a percept of a stimulus, and revises the session's beliefs with it.
#[derive(Clone)]
pub(crate) struct Perceive {
    pub stimulus: Stimulus,
    pub mind: Mind,
    pub customer: Option<Arc<CustomerBeliefs>>,
    pub quotes: Arc<Quotes>,
    pub locale: Arc<str>,
    pub world: Arc<World>,
    pub now: Time,
}

pub(crate) struct Perceived {
    pub percept: Arc<Percept<SessionNews>>,
    pub verdict: Verdict,
    pub beliefs: Arc<SessionBeliefs>,
}

impl Job for Perceive {
    type Output = Perceived;
    const NAME: &'static str = "perceive";
}

impl Handler<Letter<Perceive>> for Retriever {
    type Result = MessageResult<Letter<Perceive>>;

    fn handle(&mut self, letter: Letter<Perceive>, _: &mut Context<Self>) -> Self::Result {
        letter.open(|job| self.perceive(job))
    }
}

impl Retriever {
    pub(super) fn perceive(&self, job: Perceive) -> Perceived {
        let percept = self.percept_of(&job);
        let mut beliefs = Arc::unwrap_or_clone(job.mind.beliefs);
        let verdict = beliefs.revise(&percept, job.now);
        Perceived { percept, verdict, beliefs: Arc::new(beliefs) }
    }

    fn percept_of(&self, job: &Perceive) -> Arc<Percept<SessionNews>> {
        let (scene, Mind { beliefs, agenda }) = (self.scene(&job.locale, &job.world, &job.quotes, job.now), &job.mind);
        let (source, news) = match &job.stimulus {
            Stimulus::News(percept) => return percept.clone(),
            Stimulus::Message { text, cart } => {
                let context =
                    understand::Context { beliefs, agenda, customer: job.customer.as_deref(), faq: &self.parts.faq };
                let acts = understand(text, &scene, &context).acts;
                ("shopper", SessionNews::Message { text: text.clone(), acts, cart: cart.clone() })
            }
            Stimulus::Search(query) => ("search", SessionNews::Found { findings: find(query, &scene) }),
            Stimulus::AddOnFor(product) => {
                ("search", SessionNews::Found { findings: find_add_on(product, beliefs.cart(), &scene) })
            }
        };
        Arc::new(Percept::new(source, job.now, news))
    }
}

/// τ for what is believed about a customer between visits.
#[derive(Clone)]
pub(crate) struct Remember {
    pub beliefs: Arc<CustomerBeliefs>,
    pub percept: Arc<Percept<SessionNews>>,
    pub now: Time,
}

impl Job for Remember {
    type Output = (Verdict, Arc<CustomerBeliefs>);
    const NAME: &'static str = "remember";
}

impl Handler<Letter<Remember>> for Retriever {
    type Result = MessageResult<Letter<Remember>>;

    fn handle(&mut self, letter: Letter<Remember>, _: &mut Context<Self>) -> Self::Result {
        letter.open(|job| {
            let mut beliefs = Arc::unwrap_or_clone(job.beliefs);
            (beliefs.revise(&job.percept, job.now), Arc::new(beliefs))
        })
    }
}

/// Asks the shop who this shopper is, and what is in their cart.
#[derive(Clone)]
pub(crate) struct ReadVisit(pub Arc<Shopper>);

impl Job for ReadVisit {
    type Output = Result<Visit, ShopError>;
    const NAME: &'static str = "read visit";
    const IS_SLOW: bool = true;
}

impl Handler<Letter<ReadVisit>> for Retriever {
    type Result = ResponseFuture<Result<Visit, ShopError>>;

    fn handle(&mut self, letter: Letter<ReadVisit>, _: &mut Context<Self>) -> Self::Result {
        let (shop, ledger) = (self.parts.shop.clone(), self.ledger.clone());
        letter.open_async(|ReadVisit(shopper)| async move {
            let visit = shop.visit(&shopper).await;
            ledger.report("carts", visit.as_ref().err().and_then(ShopError::as_outage));
            visit
        })
    }
}

/// Asks the shop what this shopper would pay. Gives the revised quotes, if they differ.
#[derive(Clone)]
pub(crate) struct ReadQuotes {
    pub shopper: Arc<Shopper>,
    pub products: Arc<[Arc<Product>]>,
    pub quotes: Arc<Quotes>,
    pub now: Time,
}

impl Job for ReadQuotes {
    type Output = Option<Arc<Quotes>>;
    const NAME: &'static str = "read quotes";
    const IS_SLOW: bool = true;
}

impl Handler<Letter<ReadQuotes>> for Retriever {
    type Result = ResponseFuture<Option<Arc<Quotes>>>;

    fn handle(&mut self, letter: Letter<ReadQuotes>, _: &mut Context<Self>) -> Self::Result {
        let (shop, ledger) = (self.parts.shop.clone(), self.ledger.clone());
        letter.open_async(|job| async move {
            let quoted = shop.quote(&job.shopper, &job.products).await;
            ledger.report("quotes", quoted.as_ref().err().and_then(ShopError::as_outage));
            let percept = Percept::new(shop.source(), job.now, Quoted { quotes: quoted.ok()? });
            let mut quotes = Arc::unwrap_or_clone(job.quotes);
            quotes.revise(&percept, job.now).is_adopted().then(|| Arc::new(quotes))
        })
    }
}
