//! The Summarizer keeps sessions bounded. Its summaries come back as percepts: it writes no belief.

pub mod fold;

use std::sync::Arc;

use actix::{Actor, Context, Handler, MessageResult};
use faden_bdi::belief::session::Summary;

use self::fold::{fold, visit_note};
use crate::Parts;
use crate::store::journal::Mind;
use crate::supervision::{Job, Ledger, Letter};

pub(crate) struct Summarizer {
    parts: Arc<Parts>,
}

impl Summarizer {
    pub fn new(parts: Arc<Parts>, _: Arc<Ledger>) -> Self {
        Self { parts }
    }
}

impl Actor for Summarizer {
    type Context = Context<Self>;
}

#[derive(Clone)]
pub(crate) struct Summarize {
    pub mind: Mind,
    pub locale: Arc<str>,
    /// Asks for the note for staff and for the next visit.
    pub with_note: bool,
}

impl Job for Summarize {
    type Output = Summary;
    const NAME: &'static str = "summarize";
}

impl Handler<Letter<Summarize>> for Summarizer {
    type Result = MessageResult<Letter<Summarize>>;

    fn handle(&mut self, letter: Letter<Summarize>, _: &mut Context<Self>) -> Self::Result {
        letter.open(|Summarize { mind, locale, with_note }| match with_note {
            true => visit_note(&mind.beliefs, &mind.agenda, self.parts.languages.for_locale(&locale)),
            false => fold(&mind.beliefs, self.parts.policy.chat.kept_turns),
        })
    }
}
