//! A reply with a model's help. The template's reply stands wherever the model fails.

use actix::{Context, Handler, ResponseFuture};
use faden_bdi::act::Topic;
use faden_bdi::command::Say;

use super::wording::Reply;
use super::{Chatter, Speak};
use crate::model::{LanguageModel, Models};
use crate::supervision::{Job, Letter};

/// Like `Speak`, and it waits for at most one call to the model.
#[derive(Clone)]
pub(crate) struct Polish(pub Speak);

impl Job for Polish {
    type Output = Reply;
    const NAME: &'static str = "polish";
    const IS_SLOW: bool = true;
}

impl Models {
    pub(crate) fn polish(&self, speech: &[Say]) -> bool {
        let uses = self.language.as_ref().map(|model| &model.uses);
        uses.is_some_and(|uses| uses.reword.is_some() || (uses.answer && speech.iter().any(is_unanswered)))
    }
}

fn is_unanswered(say: &Say) -> bool {
    matches!(say, Say::Answer { topic: Topic::Unstated, .. })
}

impl Handler<Letter<Polish>> for Chatter {
    type Result = ResponseFuture<Reply>;

    fn handle(&mut self, letter: Letter<Polish>, _: &mut Context<Self>) -> Self::Result {
        let chatter = Self::new(self.parts.clone(), self.ledger.clone());
        letter.open_async(|Polish(job)| async move {
            match &chatter.parts.models.language {
                Some(model) if model.uses.answer && job.speech.iter().any(is_unanswered) => {
                    let speech = chatter.answered(&job, model).await.map_or(job.speech.clone(), Into::into);
                    chatter.speak(&Speak { speech, ..job })
                }
                Some(model) => {
                    let (draft, language) = (chatter.speak(&job), chatter.parts.languages.for_locale(&job.locale));
                    let text = model.reword(&draft.text, &job.speech, &job.shelf, language, &chatter.ledger).await;
                    Reply { text: text.unwrap_or(draft.text), ..draft }
                }
                None => chatter.speak(&job),
            }
        })
    }
}

impl Chatter {
    /// The speech, with its first open question answered by passages of the product's text.
    async fn answered(&self, job: &Speak, model: &LanguageModel) -> Option<Vec<Say>> {
        let mut speech = job.speech.to_vec();
        let Say::Answer { item, topic, .. } = speech.iter_mut().find(|say| is_unanswered(say))? else { return None };
        let (question, offer) = (&job.beliefs.turns().last()?.text, job.shelf.offer(&item.product)?);
        let languages = (self.parts.languages.for_locale(&job.locale), self.parts.languages.as_ref());
        *topic = Topic::Quoted(model.passages(question, offer, languages, &self.ledger).await?);
        Some(speech)
    }
}
