//! Perceiving with a model's help. What a model gave goes into the percept, so a replay needs none.

use std::sync::Arc;

use actix::{Context, Handler, ResponseFuture};
use faden_bdi::act::Act;
use faden_bdi::belief::session::{Cart, SessionBeliefs};
use faden_bdi::command::Query;
use faden_bdi::percept::{Percept, SessionNews, Unmet};

use super::find::{find, find_similar};
use super::understand::{self, understand};
use super::{Perceive, Perceived, Retriever, Stimulus};
use crate::model::{Embeddings, LanguageModel, Models};
use crate::supervision::{Job, Letter};

/// Like `Perceive`, and it may wait for a model.
#[derive(Clone)]
pub(crate) struct Interpret(pub Perceive);

impl Job for Interpret {
    type Output = Perceived;
    const NAME: &'static str = "interpret";
    const IS_SLOW: bool = true;
}

impl Models {
    pub(crate) fn bear_on(&self, stimulus: &Stimulus) -> bool {
        match stimulus {
            Stimulus::Message { .. } => self.language.as_ref().is_some_and(|model| model.uses.understand),
            Stimulus::Search(_) => self.embeddings.is_some(),
            _ => false,
        }
    }
}

impl Handler<Letter<Interpret>> for Retriever {
    type Result = ResponseFuture<Perceived>;

    fn handle(&mut self, letter: Letter<Interpret>, _: &mut Context<Self>) -> Self::Result {
        let retriever = Self::new(self.parts.clone(), self.ledger.clone());
        letter.open_async(|Interpret(mut job)| async move {
            let Models { language, embeddings } = &retriever.parts.models;
            let percept = match (&job.stimulus, language, embeddings) {
                (Stimulus::Message { text, cart }, Some(model), _) => retriever.read(text, cart, model, &job).await,
                (Stimulus::Search(query), _, Some(model)) => retriever.search(query, model.as_ref(), &job).await,
                _ => return retriever.perceive(job),
            };
            job.stimulus = Stimulus::News(Arc::new(percept));
            retriever.perceive(job)
        })
    }
}

impl Retriever {
    async fn read(
        &self,
        text: &str,
        cart: &Option<Cart>,
        model: &LanguageModel,
        job: &Perceive,
    ) -> Percept<SessionNews> {
        let scene = self.scene(&job.locale, &job.world, &job.quotes, job.now);
        let (beliefs, agenda, faq) = (&*job.mind.beliefs, &*job.mind.agenda, &self.parts.faq);
        let context = understand::Context { beliefs, agenda, customer: job.customer.as_deref(), faq };
        let grammar = understand(text, &scene, &context);
        let (source, acts) = match model.understand(text, &grammar, &scene, &context, &self.ledger).await {
            Some(acts) => ("shopper, read by the model", acts),
            None => ("shopper", grammar.acts),
        };
        Percept::new(source, job.now, SessionNews::Message { text: text.to_owned(), acts, cart: cart.clone() })
    }

    /// Meaning is tried only where the words name no product.
    async fn search(&self, query: &Query, embeddings: &dyn Embeddings, job: &Perceive) -> Percept<SessionNews> {
        let scene = self.scene(&job.locale, &job.world, &job.quotes, job.now);
        let (mut source, mut findings) = ("search", find(query, &scene));
        if findings.unmet == [Unmet::Kind] {
            let similar = embeddings.nearest(&wording_of(query, &job.mind.beliefs)).await;
            if let Some(near) = find_similar(query, &similar, &scene) {
                (source, findings) = ("semantic search", near);
            }
        }
        Percept::new(source, job.now, SessionNews::Found { findings })
    }
}

/// The message that stated the need, since its words alone have lost their spelling and their order.
fn wording_of(query: &Query, beliefs: &SessionBeliefs) -> String {
    let need = &query.need;
    let states_it = |act: &Act| matches!(act, Act::Seek { need: stated, .. } if stated.words == need.words && stated.with == need.with);
    let turn = beliefs.turns().iter().rev().find(|turn| turn.acts.iter().any(states_it));
    turn.map_or_else(|| [&need.words[..], &need.with].concat().join(" "), |turn| turn.text.clone())
}
