//! Lets a model write advice, from the Planner's decision and the products' own passages.

use faden_bdi::act::Topic;
use faden_bdi::advice::Rationale;
use faden_bdi::command::{ListKind, Say};
use faden_bdi::offer::{Offer, OfferSnapshot};
use faden_text::language::{Language, Languages};
use faden_text::wording::{Prose, passages};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::acts::MAX_MESSAGE_CHARS;
use super::advice_check::check;
use super::mask::mask;
use super::passages::speaks_of_money_or_cart;
use super::{LanguageModel, schema};
use crate::ports::model::{Prompt, Task};
use crate::supervision::Monitor;

const MAX_PRODUCTS: usize = 6;
const MAX_TITLE_CHARS: usize = 80;
const MAX_PASSAGE_CHARS: usize = 240;
/// For all passages, with the JSON around each.
const MAX_TEXT_CHARS: usize = 5000;
const FRAME_CHARS: usize = 24;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Advice {
    pub sentences: Vec<Sentence>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Sentence {
    pub text: String,
    pub passages: Vec<usize>,
}

/// All that the model may draw on.
pub(crate) struct Brief<'a> {
    /// The place in the speech of what is to be put into words.
    at: usize,
    pub(super) decision: &'static str,
    pub(super) offers: Vec<&'a Offer>,
    /// Each with the place of its product. They are numbered from 1.
    pub(super) passages: Vec<(usize, String)>,
    pub(super) language: &'a Language,
    pub(super) languages: &'a Languages,
}

/// A list is worth words where the shopper has told more than a noun. A pick by rating, orders or price has no passage.
fn decision(say: &Say) -> Option<&'static str> {
    let has_words = say.showings().iter().any(|item| matches!(item.rationale, Some(Rationale::Words(_))));
    match say {
        Say::List { kind: ListKind::Suited, .. } => Some("list"),
        Say::List { kind: ListKind::Matches, .. } if has_words => Some("list"),
        Say::Comparison { .. } => Some("compare"),
        Say::Pick { .. } if has_words => Some("pick"),
        Say::Answer { topic: Topic::Details | Topic::Fact(_) | Topic::Unstated, is_remembered: false, .. } => {
            Some("answer")
        }
        _ => None,
    }
}

impl LanguageModel {
    /// `None` where advice is switched off, or this speech has nothing to advise on.
    pub(crate) fn brief<'a>(
        &self,
        speech: &[Say],
        offers: &'a OfferSnapshot,
        (language, languages): (&'a Language, &'a Languages),
    ) -> Option<Brief<'a>> {
        self.uses.advise.as_ref()?;
        let (at, decision) = speech.iter().enumerate().find_map(|(at, say)| Some((at, decision(say)?)))?;
        let shown = speech[at].showings().iter().take(MAX_PRODUCTS);
        let offers: Vec<_> = shown.map(|item| offers.offer(&item.product)).collect::<Option<_>>()?;
        let of_product = |(place, offer): (usize, &&Offer)| {
            let mut room = MAX_TEXT_CHARS / offers.len();
            let quotable = passages(offer, language).filter(|passage| !speaks_of_money_or_cart(passage, languages));
            let fits =
                |it: &String| room.checked_sub(it.chars().count() + FRAME_CHARS).inspect(|left| room = *left).is_some();
            quotable.map(|it| mask(&it, MAX_PASSAGE_CHARS)).take_while(fits).map(|it| (place, it)).collect_vec()
        };
        let passages = offers.iter().enumerate().flat_map(of_product).collect_vec();
        (!passages.is_empty()).then_some(Brief { at, decision, offers, passages, language, languages })
    }

    pub(crate) async fn advise(&self, brief: &Brief<'_>, question: &str, monitor: &Monitor) -> Option<Prose> {
        let product = |(place, offer): (usize, &&Offer)| {
            let own = brief.passages.iter().zip(1..).filter(|((of, _), _)| *of == place);
            let passages = own.map(|((_, text), number)| json!({"number": number, "text": text})).collect_vec();
            json!({"number": place + 1, "title": mask(&offer.title, MAX_TITLE_CHARS), "passages": passages})
        };
        let input = json!({
            "decision": brief.decision,
            "language": brief.language.code(),
            "products": brief.offers.iter().enumerate().map(product).collect_vec(),
            "question": mask(question, MAX_MESSAGE_CHARS),
            "style": self.uses.advise,
        });
        let instructions = include_str!("instructions/advise.txt");
        let prompt =
            Prompt { task: Task::Advise, instructions, input: input.to_string(), schema: schema::of::<Advice>() };
        let (pieces, sources) = self.consult(prompt, monitor, |advice: Advice| check(&advice.sentences, brief)).await?;
        Some(Prose { at: brief.at, pieces, sources })
    }
}
