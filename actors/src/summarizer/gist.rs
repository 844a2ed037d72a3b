//! Adds a model's gist to a summary.

use actix::{Context, Handler, ResponseFuture};
use faden_bdi::belief::session::Summary;
use fluent_bundle::FluentArgs;

use super::{Summarize, Summarizer};
use crate::supervision::{Job, Letter};

/// Like `Summarize`, and it waits for the model. Without an answer, the earlier gist stays.
#[derive(Clone)]
pub(crate) struct Retell(pub Summarize);

impl Job for Retell {
    type Output = Summary;
    const NAME: &'static str = "retell";
    const IS_SLOW: bool = true;
}

impl Handler<Letter<Retell>> for Summarizer {
    type Result = ResponseFuture<Summary>;

    fn handle(&mut self, letter: Letter<Retell>, _: &mut Context<Self>) -> Self::Result {
        let summarizer = Self::new(self.parts.clone(), self.ledger.clone());
        letter.open_async(|Retell(job)| async move {
            let language = summarizer.parts.languages.for_locale(&job.locale);
            let gist = match &summarizer.parts.models.language {
                Some(model) => model.gist(&job.mind.beliefs, language, &summarizer.ledger).await,
                None => None,
            };
            summarizer.summarize(&job, gist)
        })
    }
}

impl Summarizer {
    /// The note names the gist as a model's, since staff must not take it for a belief.
    pub(super) fn add_gist(&self, summary: &mut Summary, gist: Option<String>, job: &Summarize) {
        summary.gist = gist.or(summary.gist.take());
        if let (true, Some(note), Some(gist)) = (job.with_note, &mut summary.note, &summary.gist) {
            let args = FluentArgs::from_iter([("gist", gist.as_str()), ("region", "")]);
            *note = format!("{note}\n{}", self.parts.languages.for_locale(&job.locale).text("note-gist", &args));
        }
    }
}
