//! The Chatter puts the Planner's decision into the shopper's language.

mod polish;
pub mod wording;

use std::sync::Arc;

use actix::{Actor, Context, Handler, MessageResult};
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::command::Say;
use faden_bdi::shelf::Shelf;

pub(crate) use self::polish::Polish;
use self::wording::{Reply, Setting, word};
use crate::Parts;
use crate::supervision::{Job, Ledger, Letter};

pub(crate) struct Chatter {
    parts: Arc<Parts>,
    ledger: Arc<Ledger>,
}

impl Chatter {
    pub fn new(parts: Arc<Parts>, ledger: Arc<Ledger>) -> Self {
        Self { parts, ledger }
    }
}

impl Actor for Chatter {
    type Context = Context<Self>;
}

#[derive(Clone)]
pub(crate) struct Speak {
    pub speech: Arc<[Say]>,
    pub shelf: Arc<Shelf>,
    pub beliefs: Arc<SessionBeliefs>,
    pub locale: Arc<str>,
}

impl Job for Speak {
    type Output = Reply;
    const NAME: &'static str = "speak";
}

impl Handler<Letter<Speak>> for Chatter {
    type Result = MessageResult<Letter<Speak>>;

    fn handle(&mut self, letter: Letter<Speak>, _: &mut Context<Self>) -> Self::Result {
        letter.open(|job| self.speak(&job))
    }
}

impl Chatter {
    fn speak(&self, job: &Speak) -> Reply {
        let Parts { languages, faq, policy, tuning, .. } = self.parts.as_ref();
        let setting = Setting {
            language: languages.for_locale(&job.locale),
            locale: &job.locale,
            shelf: &job.shelf,
            cart: job.beliefs.cart(),
            faq,
            contact: &tuning.contact,
            policy,
        };
        word(&job.speech, &setting)
    }
}
