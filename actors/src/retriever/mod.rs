//! The Retriever revises beliefs: it understands messages, searches and reads the shop.

pub mod find;
mod interpret;
mod session_jobs;
mod shop_jobs;
pub mod understand;

use std::sync::Arc;

use actix::{Actor, Context};

pub(crate) use self::interpret::Interpret;
pub(crate) use self::session_jobs::*;
pub(crate) use self::shop_jobs::*;
use crate::Parts;
use crate::supervision::Ledger;

pub(crate) struct Retriever {
    parts: Arc<Parts>,
    ledger: Arc<Ledger>,
}

impl Retriever {
    pub fn new(parts: Arc<Parts>, ledger: Arc<Ledger>) -> Self {
        Self { parts, ledger }
    }
}

impl Actor for Retriever {
    type Context = Context<Self>;
}
