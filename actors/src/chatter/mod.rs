//! The Chatter puts the Planner's decision into the shopper's language. The template's reply stands wherever a model
//! fails.

use std::sync::Arc;

use actix::{Actor, Context};
use faden_bdi::act::Topic;
use faden_bdi::command::Say;
use faden_text::wording::{Prose, Reply, Setting, word};

use crate::Error;
use crate::llm::LanguageModel;
use crate::messages::Speak;
use crate::shared::{Dependencies, Shared};
use crate::supervision::{Monitor, Role, handlers};

#[derive(Clone)]
pub(crate) struct Chatter {
    pub shared: Arc<Shared>,
}

impl Actor for Chatter {
    type Context = Context<Self>;
}

handlers!(Chatter: Speak => speak);

impl Chatter {
    /// It waits for at most one call to the model.
    async fn speak(&self, job: Speak) -> Result<Reply, Error> {
        let Some(model) = &self.shared.deps.models.language else { return Ok(self.fill_templates(&job, None)) };
        let (languages, question) = (self.shared.deps.languages.as_ref(), job.state.beliefs.turns().last());
        let language = languages.for_locale(&job.locale);
        if let Some(brief) = model.brief(&job.speech, &job.offers, (language, languages)) {
            let prose = model.advise(&brief, question.map_or("", |turn| &turn.text), self.monitor()).await;
            return Ok(self.fill_templates(&job, prose.as_ref()));
        }
        if model.uses.answer && job.speech.iter().any(is_unanswered) {
            let speech = self.answered(&job, model).await.map_or(job.speech.clone(), Into::into);
            return Ok(self.fill_templates(&Speak { speech, ..job }, None));
        }
        let draft = self.fill_templates(&job, None);
        let text = model.reword(&draft.text, &job.speech, &job.offers, language, self.monitor()).await;
        Ok(Reply { text: text.unwrap_or(draft.text), ..draft })
    }

    fn fill_templates(&self, Speak { speech, offers, state, locale }: &Speak, prose: Option<&Prose>) -> Reply {
        let (Dependencies { languages, policy, tuning, .. }, faq) = (&self.shared.deps, &self.shared.faq());
        let (language, contact, beliefs, agenda) =
            (languages.for_locale(locale), &tuning.contact, &state.beliefs, &state.agenda);
        word(speech, prose, &Setting { language, locale, offers, beliefs, agenda, faq, contact, policy })
    }

    /// The speech, with its first open question answered by passages of the product's text.
    async fn answered(&self, job: &Speak, model: &LanguageModel) -> Option<Vec<Say>> {
        let (mut speech, languages) = (job.speech.to_vec(), self.shared.deps.languages.as_ref());
        let Say::Answer { item, topic, .. } = speech.iter_mut().find(|say| is_unanswered(say))? else { return None };
        let (question, offer) = (&job.state.beliefs.turns().last()?.text, job.offers.offer(&item.product)?);
        let languages = (languages.for_locale(&job.locale), languages);
        *topic = Topic::Quoted(model.passages(question, offer, languages, self.monitor()).await?);
        Some(speech)
    }

    fn monitor(&self) -> &Monitor {
        self.shared.health.actor(Role::Chatter)
    }
}

fn is_unanswered(say: &Say) -> bool {
    matches!(say, Say::Answer { topic: Topic::Unstated, .. })
}
