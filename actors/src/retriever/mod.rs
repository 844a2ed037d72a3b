//! The Retriever revises beliefs (τ): it understands messages, searches, and does all reading of the shop.
//!
//! `catalogue` and `audit` read for minutes at a time, so they are tasks beside its thread that send it what they find.

pub(crate) mod audit;
pub(crate) mod catalogue;
pub(crate) mod delisting;
mod delivery;
mod enquiry;
mod past_sales;
mod perceive;
mod quote;
mod revise;
mod shopper;

use std::sync::Arc;

use actix::{Actor, Context};
use tokio::sync::watch;

use crate::messages::{
    Committed, Deliberate, Deliver, Perceive, Rank, ReadShopper, Reconsider, Remember, Retrieve, Revise,
};
use crate::shared::Shared;
use crate::supervision::{Monitor, Recipient, Role, handlers};
use crate::world::World;

#[derive(Clone)]
pub(crate) struct Retriever {
    pub shared: Arc<Shared>,
    /// The shop's beliefs as last committed. All others can only read them.
    pub snapshot: watch::Sender<Arc<World>>,
    pub reconsider: Recipient<Reconsider>,
    pub deliberate: Recipient<Deliberate>,
    pub committed: Recipient<Committed>,
}

impl Actor for Retriever {
    type Context = Context<Self>;
}

handlers! { Retriever:
    ReadShopper => read_shopper,
    Perceive => perceive,
    Retrieve => retrieve,
    Deliver => deliver,
    Remember => remember,
    Rank => rank,
    Revise => revise_shop,
    Committed => publish,
}

impl Retriever {
    fn monitor(&self) -> &Monitor {
        self.shared.health.actor(Role::Retriever)
    }
}
