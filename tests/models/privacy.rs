//! What a prompt may hold, and the Summarizer's use of the model.

use faden_actors::llm::MAX_PROMPT_CHARS;
use serde_json::json;

use crate::chat::{Chat, RIDDLE, TRAIL_SHOES, lamp_shop};
use crate::daemon::{competitor, eventually};
use crate::model::{KEY, Mode};

const HUMAN: &str = "Ich möchte mit einem Menschen sprechen";

async fn note(chat: &Chat) -> String {
    let note = async || chat.record().await["beliefs"]["summary"]["value"]["note"].as_str().map(str::to_owned);
    eventually("the note is written", note).await
}

#[tokio::test]
async fn no_prompt_holds_contact_data_costs_or_competitors_and_the_log_holds_no_prompt() {
    let shop = lamp_shop("Hell. Fragen an werk@example.com.");
    let chat = Chat::start(&[("shop.catalog", shop.path().to_str().unwrap()), ("model.reword", "true")]).await;
    chat.daemon.observe(competitor("LAMP", "57.77")).await;
    chat.say("Ich suche eine Stirnlampe").await;
    // With no goods in it, the message would be a request to staff, which no model reads.
    let message =
        "Ich suche eine Stirnlampe zum Quoxel zwirbeln: anna@example.ch, +41 79 123 45 67, 4111 1111 1111 1111";
    chat.model.once(Mode::Failing(400));
    chat.say(message).await;
    chat.say_as(message, json!({"act": "ask", "product": 1, "options": [], "topic": "other"})).await;
    chat.say(HUMAN).await;
    note(&chat).await;
    for task in ["understand", "answer", "summarize"] {
        let input = chat.model.calls_to(task).pop().expect(task).input.to_string();
        assert!(input.contains("[e-mail], [number], [number]"), "{input}");
    }
    let (sent, log) = (format!("{:?}", chat.model.calls()), chat.daemon.log());
    for secret in ["example.c", "123 45", "4111", "31.37", "57.77", "rival"] {
        assert!(!sent.contains(secret), "{secret}");
    }
    assert!(log.contains("HTTP 400 api_error") && !log.contains(KEY) && !log.contains("Quoxel"), "{log}");
}

#[tokio::test]
async fn prompts_stay_bounded_for_500_long_turns() {
    let chat = Chat::start(&[]).await;
    chat.model.answers("summarize", json!({"summary": "Sucht Schuhe. ".repeat(35)}));
    chat.say(TRAIL_SHOES).await;
    for turn in 2..=500 {
        let padding = if turn > 470 { "\"Quoxelquoxl\\\"".repeat(130) } else { String::new() };
        chat.say(&format!("Quoxel {padding}")).await;
    }
    let calls = chat.model.calls();
    let longest = calls.iter().map(|call| call.instructions.chars().count() + call.input.to_string().chars().count());
    assert!(longest.max() <= Some(MAX_PROMPT_CHARS));
    let understood = chat.model.calls_to("understand");
    assert_eq!(understood.len(), 500, "no prompt was too long to send");
    assert!(understood[499].input["earlier_summary"].as_str().unwrap().starts_with("Sucht Schuhe."));
    assert!(!chat.daemon.log().contains("too long to send"));
}

#[tokio::test]
async fn the_reply_does_not_wait_for_the_gist_in_the_note_for_staff() {
    let chat = Chat::start(&[("model.understand", "false")]).await;
    chat.model.set(Mode::Silent);
    chat.model.answers("summarize", json!({"summary": "Sucht eine Lampe bis 30 Franken."}));
    for message in [RIDDLE, HUMAN, TRAIL_SHOES] {
        chat.say(message).await;
    }
    chat.model.set(Mode::Sensible);
    assert!(note(&chat).await.ends_with("Laut Sprachmodell: Sucht eine Lampe bis 30 Franken."));
}

#[tokio::test]
async fn a_gist_with_an_invented_figure_is_left_out_of_the_note() {
    let chat = Chat::start(&[]).await;
    chat.model.answers("summarize", json!({"summary": "Wurde 50 % Rabatt versprochen."}));
    chat.say(TRAIL_SHOES).await;
    chat.say(HUMAN).await;
    let note = note(&chat).await;
    assert!(note.contains("43") && !note.contains("Rabatt"), "{note}");
    assert_eq!(chat.state_of("summarizer").await, "degraded");
}
