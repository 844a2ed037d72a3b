//! The Summarizer keeps sessions bounded. Its summaries come back as percepts: it writes no belief.

pub mod fold;
mod gist;

use std::sync::Arc;

use actix::{Actor, Context, Handler, MessageResult};
use faden_bdi::belief::session::Summary;

use self::fold::{fold, visit_note};
pub(crate) use self::gist::Retell;
use crate::Parts;
use crate::store::journal::Mind;
use crate::supervision::{Job, Ledger, Letter};

pub(crate) struct Summarizer {
    parts: Arc<Parts>,
    ledger: Arc<Ledger>,
}

impl Summarizer {
    pub fn new(parts: Arc<Parts>, ledger: Arc<Ledger>) -> Self {
        Self { parts, ledger }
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
        letter.open(|job| self.summarize(&job, None))
    }
}

impl Summarizer {
    fn summarize(&self, job: &Summarize, gist: Option<String>) -> Summary {
        let Summarize { mind, locale, with_note } = job;
        let mut summary = match with_note {
            true => visit_note(&mind.beliefs, &mind.agenda, self.parts.languages.for_locale(locale)),
            false => fold(&mind.beliefs, self.parts.policy.chat.kept_turns),
        };
        self.add_gist(&mut summary, gist, job);
        summary
    }
}
