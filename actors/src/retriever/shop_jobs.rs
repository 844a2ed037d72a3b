//! The Retriever's work on the shop's beliefs.

use std::sync::Arc;

use actix::{Context, Handler, MessageResult};
use faden_bdi::belief::Why;
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::belief::shop::{Revision, ShopBeliefs, Trace};
use faden_bdi::id::ProductId;
use faden_bdi::percept::{Percept, ShopNews};
use faden_bdi::time::Time;

use super::Retriever;
use super::find::{Scene, Similar, rank_with};
use crate::supervision::{Job, Letter};
use crate::world::World;

/// A percept on its way to τ.
#[derive(Clone, Debug)]
pub(crate) struct Arrival {
    pub percept: Percept<ShopNews>,
    /// The `id` of the CloudEvent.
    pub event: Option<String>,
    pub is_duplicate: bool,
}

/// τ for a batch of percepts, in order.
#[derive(Clone)]
pub(crate) struct Revise {
    pub world: Arc<World>,
    pub arrivals: Arc<Vec<Arrival>>,
    pub now: Time,
}

pub(crate) struct Revised {
    /// One for each arrival.
    pub revisions: Arc<Vec<(Revision, Trace)>>,
    pub beliefs: ShopBeliefs,
}

impl Job for Revise {
    type Output = Revised;
    const NAME: &'static str = "revise";
}

impl Handler<Letter<Revise>> for Retriever {
    type Result = MessageResult<Letter<Revise>>;

    fn handle(&mut self, letter: Letter<Revise>, _: &mut Context<Self>) -> Self::Result {
        letter.open(|Revise { world, arrivals, now }| {
            let mut beliefs = world.beliefs.clone();
            let revise = |arrival: &Arrival| match arrival.is_duplicate {
                true => (Revision::rejected(Why::Duplicate), Trace::default()),
                false => beliefs.revise_traced(&arrival.percept, now, &self.parts.policy.beliefs),
            };
            Revised { revisions: Arc::new(arrivals.iter().map(revise).collect()), beliefs }
        })
    }
}

/// The search that the chat uses, for the operator.
#[derive(Clone)]
pub(crate) struct Rank {
    pub world: Arc<World>,
    pub text: String,
    pub similar: Vec<Similar>,
    /// Without one, the text is in the catalogue's language.
    pub locale: Option<String>,
    pub limit: usize,
    pub now: Time,
}

impl Job for Rank {
    type Output = Vec<ProductId>;
    const NAME: &'static str = "rank";
}

impl Handler<Letter<Rank>> for Retriever {
    type Result = MessageResult<Letter<Rank>>;

    fn handle(&mut self, letter: Letter<Rank>, _: &mut Context<Self>) -> Self::Result {
        letter.open(|job| {
            let locale = job.locale.unwrap_or_else(|| self.parts.index.snapshot().vocabulary().language().code.clone());
            rank_with(&job.similar, &job.text, job.limit, &self.scene(&locale, &job.world, Quotes::NONE, job.now))
        })
    }
}

impl Retriever {
    pub(super) fn scene<'a>(&'a self, locale: &str, world: &'a World, quotes: &'a Quotes, now: Time) -> Scene<'a> {
        Scene {
            language: self.parts.languages.for_locale(locale),
            index: self.parts.index.as_ref(),
            stock: world.catalogue(quotes, now),
            policy: &self.parts.policy,
        }
    }
}
