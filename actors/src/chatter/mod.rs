//! The Chatter puts the Planner's decision into the shopper's language.

pub mod wording;

use std::sync::Arc;

use actix::{Actor, Context, Handler, MessageResult};
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::command::Say;
use faden_bdi::shelf::Shelf;

use self::wording::{Reply, Setting, word};
use crate::Parts;
use crate::supervision::{Job, Ledger, Letter};

pub(crate) struct Chatter {
    parts: Arc<Parts>,
}

impl Chatter {
    pub fn new(parts: Arc<Parts>, _: Arc<Ledger>) -> Self {
        Self { parts }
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
        letter.open(|job| {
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
        })
    }
}
