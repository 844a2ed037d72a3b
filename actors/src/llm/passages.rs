//! Answers an open question from the product's own text. The model only chooses passages, and writes no word.

use faden_bdi::offer::Offer;
use faden_text::language::cue::Cue;
use faden_text::language::token::words;
use faden_text::language::{Language, Languages};
use faden_text::wording::passages;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::acts::MAX_MESSAGE_CHARS;
use super::mask::mask;
use super::{LanguageModel, schema};
use crate::ports::model::{Prompt, Task};
use crate::supervision::Monitor;

const MAX_CHOSEN: usize = 2;
const MAX_TITLE_CHARS: usize = 80;
const MAX_PASSAGE_CHARS: usize = 320;
const MAX_TEXT_CHARS: usize = 5000;
/// What the number and the JSON around a passage take.
const FRAME_CHARS: usize = 24;

#[derive(Deserialize, JsonSchema)]
struct Choice {
    passages: Vec<usize>,
}

impl LanguageModel {
    /// The passages that answer the question, if any do.
    pub(crate) async fn passages(
        &self,
        question: &str,
        offer: &Offer,
        (language, languages): (&Language, &Languages),
        monitor: &Monitor,
    ) -> Option<Vec<String>> {
        let mut room = MAX_TEXT_CHARS;
        let fits = |passage: &String| {
            let chars = passage.chars().count().min(MAX_PASSAGE_CHARS) + FRAME_CHARS;
            room.checked_sub(chars).inspect(|left| room = *left).is_some()
        };
        let quotable = passages(offer, language).filter(|passage| !speaks_of_money_or_cart(passage, languages));
        let given = quotable.take_while(fits).collect_vec();
        if given.is_empty() {
            return None;
        }
        let numbered = given.iter().zip(1..);
        let input = json!({
            "passages": numbered.map(|(text, n)| json!({"number": n, "text": mask(text, MAX_PASSAGE_CHARS)})).collect_vec(),
            "product": mask(&offer.title, MAX_TITLE_CHARS),
            "question": mask(question, MAX_MESSAGE_CHARS),
        });
        let prompt = Prompt {
            task: Task::Answer,
            instructions: include_str!("instructions/answer.txt"),
            input: input.to_string(),
            schema: schema::of::<Choice>(),
        };
        let check = |Choice { passages }| {
            let passage = |number: usize| given.get(number.checked_sub(1)?).cloned();
            let chosen: Option<Vec<_>> = passages.into_iter().unique().take(MAX_CHOSEN).map(passage).collect();
            chosen.ok_or("a passage is not among those given")
        };
        self.consult(prompt, monitor, check).await.filter(|chosen| !chosen.is_empty())
    }
}

/// Prices and the cart are told from beliefs, never from a text that may be stale or planted.
pub(super) fn speaks_of_money_or_cart(passage: &str, languages: &Languages) -> bool {
    let words = words(passage);
    let meanings = languages.all().iter().cartesian_product(&words).filter_map(|(it, word)| it.lexicon.word(word));
    meanings.into_iter().any(|meaning| meaning.cues.any(&[Cue::Currency, Cue::Cart, Cue::Bargain]))
}
