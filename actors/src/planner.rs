//! The Planner ranks desires and reconsiders intentions, for the shop and for each session, and issues commands.

use std::collections::BTreeSet;
use std::sync::Arc;

use actix::{Actor, Context, Handler, MessageResult};
use faden_bdi::belief::Verdict;
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::belief::shop::{Revision, Trace};
use faden_bdi::id::{ProductId, SessionId};
use faden_bdi::percept::{Percept, SessionNews, ShopNews};
use faden_bdi::reconsider::session::{self, Agenda};
use faden_bdi::reconsider::strategy::{self, Strategy};
use faden_bdi::shelf::Shelf;
use faden_bdi::time::Time;

use crate::Parts;
use crate::retriever::Arrival;
use crate::store::journal::Mind;
use crate::supervision::{Job, Ledger, Letter};
use crate::world::World;

pub(crate) struct Planner {
    parts: Arc<Parts>,
}

impl Planner {
    pub fn new(parts: Arc<Parts>, _: Arc<Ledger>) -> Self {
        Self { parts }
    }
}

impl Actor for Planner {
    type Context = Context<Self>;
}

/// δ and ρ for the shop, after each of a batch of revisions.
#[derive(Clone)]
pub(crate) struct Deliberate {
    pub world: Arc<World>,
    pub arrivals: Arc<Vec<Arrival>>,
    pub revisions: Arc<Vec<(Revision, Trace)>>,
    pub now: Time,
}

pub(crate) struct Deliberated {
    pub strategy: Strategy,
    /// One for each arrival. `None` for a routine look that found nothing, which takes no place in the journal.
    pub decisions: Vec<Option<strategy::Decision>>,
}

impl Job for Deliberate {
    type Output = Deliberated;
    const NAME: &'static str = "deliberate";
}

impl Handler<Letter<Deliberate>> for Planner {
    type Result = MessageResult<Letter<Deliberate>>;

    fn handle(&mut self, letter: Letter<Deliberate>, _: &mut Context<Self>) -> Self::Result {
        letter.open(|Deliberate { world, arrivals, revisions, now }| {
            let mut beliefs = world.beliefs.clone();
            let (mut strategy, mut number) = (world.strategy.clone(), world.head.steps + 1);
            let decide = |(arrival, (revision, trace)): (&Arrival, &(Revision, Trace))| {
                beliefs = std::mem::take(&mut beliefs).following(trace);
                let news = &arrival.percept.content;
                let step = strategy::Step { beliefs: &beliefs, policy: &self.parts.policy, now, number };
                let decision = strategy.reconsider(news, revision, step);
                let is_routine = matches!(news, ShopNews::Listed { .. } | ShopNews::Due { .. })
                    && matches!(revision.verdict, Verdict::Unchanged(_))
                    && decision.changed.is_empty();
                number += u64::from(!is_routine);
                (!is_routine).then_some(decision)
            };
            let decisions = arrivals.iter().zip(revisions.iter()).map(decide).collect();
            Deliberated { strategy, decisions }
        })
    }
}

/// δ and ρ for one session, whose beliefs have been revised with `percept`.
#[derive(Clone)]
pub(crate) struct Reconsider {
    pub session: SessionId,
    pub percept: Arc<Percept<SessionNews>>,
    pub mind: Mind,
    /// What goes on the shelf, where strategy and session meet.
    pub products: Arc<BTreeSet<ProductId>>,
    pub quotes: Arc<Quotes>,
    pub world: Arc<World>,
    pub now: Time,
}

pub(crate) struct Reconsidered {
    pub agenda: Arc<Agenda>,
    pub shelf: Arc<Shelf>,
    pub decision: session::Decision,
}

impl Job for Reconsider {
    type Output = Reconsidered;
    const NAME: &'static str = "reconsider";
}

impl Handler<Letter<Reconsider>> for Planner {
    type Result = MessageResult<Letter<Reconsider>>;

    fn handle(&mut self, letter: Letter<Reconsider>, _: &mut Context<Self>) -> Self::Result {
        letter.open(|job| {
            let shelf = job.world.catalogue(&job.quotes, job.now).shelf(job.products.iter());
            let (session, beliefs, policy) = (&job.session, job.mind.beliefs.as_ref(), &self.parts.policy);
            let mut agenda = Agenda::clone(&job.mind.agenda);
            let step = session::Step { session, beliefs, shelf: &shelf, policy, now: job.now };
            let decision = agenda.reconsider(&job.percept.content, step);
            Reconsidered { agenda: Arc::new(agenda), shelf: Arc::new(shelf), decision }
        })
    }
}
