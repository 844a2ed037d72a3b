//! Replies as server-sent events.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::chat::{Chat, RIDDLE, TRAIL_SHOES, headlamp, ids};
use crate::daemon::{Session, answer, succeed};
use crate::model::Mode;

fn streamed(request: RequestBuilder) -> RequestBuilder {
    request.header("accept", "text/event-stream")
}

fn events(body: &str) -> Vec<(&str, Value)> {
    let events = body.split_terminator("\n\n").map(|event| event.strip_prefix("event: ")?.split_once("\ndata: "));
    events.map(|event| event.expect(body)).map(|(name, data)| (name, serde_json::from_str(data).unwrap())).collect()
}

#[tokio::test]
async fn the_pieces_add_up_to_the_stored_reply() {
    let chat = Chat::start(&[]).await;
    let request = || chat.daemon.message(&chat.session, &json!({"id": "m1", "text": TRAIL_SHOES}));
    let response = streamed(request()).send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    let (body, stored) = (response.text().await.unwrap(), succeed(request()).await);
    let events = events(&body);
    let pieces: Vec<_> = events.iter().filter(|(name, _)| *name == "text").map(|(_, it)| &it["text"]).collect();
    assert!(pieces.len() > 1);
    assert_eq!(pieces.iter().filter_map(|piece| piece.as_str()).collect::<String>(), stored["text"]);
    assert_eq!(events.last(), Some(&("reply", stored)));
}

#[tokio::test]
async fn a_slow_turn_is_kept_alive_and_no_unchecked_word_is_sent() {
    let chat = Chat::start(&[("model.reword", "true")]).await;
    chat.model.set(Mode::Silent);
    chat.model.answers("understand", json!({"acts": [headlamp(Value::Null)]}));
    chat.model.answers("reword", json!({"text": "Heute gratis!"}));
    let mut response = streamed(chat.daemon.message(&chat.session, &json!({"text": RIDDLE}))).send().await.unwrap();
    assert!(response.chunk().await.unwrap().unwrap().starts_with(b"event: working\n"));
    chat.model.set(Mode::Sensible);
    let body = response.text().await.unwrap();
    assert_eq!(ids(&events(&body).pop().unwrap().1), ["GLIMM"]);
    assert!(!body.contains("gratis") && chat.model.calls_to("reword").len() == 1);
}

#[tokio::test]
async fn a_refusal_keeps_its_status() {
    let chat = Chat::start(&[]).await;
    let stranger = Session { token: "another".into(), ..chat.session.clone() };
    assert_eq!(answer(streamed(chat.daemon.message(&stranger, &json!({"text": "Hallo"})))).await.0, 401);
    let long = json!({"text": "a".repeat(2001)});
    assert_eq!(answer(streamed(chat.daemon.message(&chat.session, &long))).await.0, 413);
}
