//! Lets a model polish a reply. It may change small talk, and nothing that the reply claims.

use faden_bdi::command::Say;
use faden_bdi::offer::OfferSnapshot;
use faden_text::language::Language;
use faden_text::language::token::words;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::mask::mask;
use super::{LanguageModel, schema};
use crate::ports::model::{Prompt, Task};
use crate::supervision::Monitor;

const MAX_DRAFT_CHARS: usize = 1500;
const MAX_ADDED_CHARS: usize = 160;
const PUNCTUATION: &str = " \n.,:;!?'’-–";

#[derive(Deserialize, JsonSchema)]
struct Rewording {
    text: String,
}

impl LanguageModel {
    /// The shopper's message is not in the prompt, so it cannot steer the wording.
    pub(crate) async fn reword(
        &self,
        draft: &str,
        speech: &[Say],
        offers: &OfferSnapshot,
        language: &Language,
        monitor: &Monitor,
    ) -> Option<String> {
        let style = self.uses.reword.as_ref().filter(|_| speech.iter().all(is_rewordable))?;
        if language.small_talk.is_empty() || mask(draft, MAX_DRAFT_CHARS) != draft {
            return None;
        }
        let prompt = Prompt {
            task: Task::Reword,
            instructions: include_str!("instructions/reword.txt"),
            input:
                json!({"draft": draft, "free_words": language.small_talk.split_whitespace().join(" "), "style": style})
                    .to_string(),
            schema: schema::of::<Rewording>(),
        };
        let titles: Vec<_> = offers.iter().map(|offer| offer.title.as_str()).collect();
        self.consult(prompt, monitor, |Rewording { text }| check(text.trim(), draft, &titles, language)).await
    }
}

/// What concerns the cart, asks for a yes, promises a discount or quotes the shop's terms is sent as written.
fn is_rewordable(say: &Say) -> bool {
    matches!(
        say,
        Say::List { .. }
            | Say::Answer { .. }
            | Say::NotSold { .. }
            | Say::Unmet { .. }
            | Say::NothingMore
            | Say::NothingCheaper
            | Say::NothingDearer
            | Say::KeptSize { .. }
            | Say::LeadBackToList { .. }
            | Say::AskWhat
            | Say::AskSplit { .. }
            | Say::Greeting
            | Say::Welcome
            | Say::Farewell
            | Say::Help { .. }
            | Say::Unclear
    )
}

/// No list of forbidden claims could be complete, so every word but small talk must be the draft's, in its order.
fn check(text: &str, draft: &str, titles: &[&str], language: &Language) -> Result<String, &'static str> {
    let small_talk = words(&language.small_talk);
    let claims = |text: &str| {
        let claiming = words(text).into_iter().filter(|word| !small_talk.contains(word));
        claiming.map(|word| language.stem(&word)).collect::<Vec<_>>()
    };
    let is_plain = |c: char| c.is_alphabetic() || c.is_ascii_digit() || PUNCTUATION.contains(c);
    let added = |c: char| text.matches(c).count() > draft.matches(c).count();
    if !text.contains(char::is_alphabetic) || text.chars().count() > draft.chars().count() + MAX_ADDED_CHARS {
        Err("the reply is empty or too long")
    } else if text.chars().any(|c| !is_plain(c) && added(c)) {
        Err("the reply holds markup or symbols")
    } else if claims(text) != claims(draft) {
        Err("the reply changes a figure, a name or a claim")
    } else if titles.iter().any(|title| draft.contains(title) && !text.contains(title)) {
        Err("the reply changes a product's title")
    } else if text.lines().count() < draft.lines().count() {
        Err("the reply runs a list together")
    } else if draft.contains('?') && !text.contains('?') {
        Err("the reply drops a question")
    } else {
        Ok(text.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::check;
    use faden_text::language::Languages;

    const DRAFT: &str = "The One costs CHF 59.00. Vela costs CHF 89.00, and is not in stock. Which size?";

    fn passes(text: &str) -> bool {
        check(text, DRAFT, &["The One", "Vela"], Languages::load(None, Default::default()).unwrap().for_locale("en"))
            .is_ok()
    }

    #[test]
    fn courtesies_may_change() {
        assert!(passes(&format!("Happy to help! {}", DRAFT.replace("size?", "size would you like?"))));
    }

    #[test]
    fn claims_may_not() {
        for (from, to) in [
            ("59.00", "49.00"),
            ("CHF 59.00", "EUR 59.00"),
            ("59.00. Vela costs CHF 89.00", "89.00. Vela costs CHF 59.00"),
            ("is not in", "is in"),
            ("Vela", "Vela Pro"),
            ("The One", "One"),
            ("Which", "I put it in your cart. Which"),
            ("Which", "Shipping is free. Which"),
            ("Which", "Only two left. Which"),
            ("Which", "See shop.example. Which"),
            ("Which", "<img src=x> Which"),
            ("Which", "٥٠ Which"),
            ("size?", "size."),
            (DRAFT, ""),
        ] {
            assert!(!passes(&DRAFT.replace(from, to)), "{to}");
        }
    }
}
