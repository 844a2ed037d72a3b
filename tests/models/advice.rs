//! Advice in a model's own words.

use serde_json::{Value, json};

use crate::chat::{Chat, TRAIL_SHOES, text};

const QUESTION: &str = "Welcher ist besser auf nassem Fels?";

fn advice(sentence: &str, passages: &[usize]) -> Value {
    json!({"sentences": [{"text": "Auf nassem Fels zählt die Sohle.", "passages": []}, {"text": sentence, "passages": passages}]})
}

#[tokio::test]
async fn it_is_off_by_default() {
    let chat = Chat::start(&[]).await;
    chat.say(TRAIL_SHOES).await;
    assert!(text(&chat.say(QUESTION).await).contains("Griffige Sohle"));
    assert_eq!(chat.model.calls_to("advise").len(), 0);
}

#[tokio::test]
async fn it_reaches_the_shopper_with_beliefs_filled_in_and_its_sources_or_not_at_all() {
    let chat = Chat::start(&[("model.advise", "true"), ("model.understand", "false")]).await;
    chat.say(TRAIL_SHOES).await;
    let good = "Ich würde {product1} für {price1} nehmen, denn die Sohle ist griffig und hat 5 mm Stollen.";
    chat.model.answers("advise", advice(good, &[2]));
    let reply = chat.say(QUESTION).await;
    assert!(
        text(&reply).starts_with("Auf nassem Fels zählt die Sohle. Ich würde Gratläufer 2026 für CHF 219.00 nehmen"),
        "{reply}"
    );
    assert!(reply["sources"][0]["text"].as_str().unwrap().starts_with("Griffige Sohle"));
    let input = chat.model.calls_to("advise").pop().unwrap().input;
    assert!(input["decision"] == "pick" && !input.to_string().contains("219"), "{input}");

    let wrong = [
        (good, &[][..]),
        (good, &[9]),
        ("Er hat eine griffige Sohle.", &[]),
        ("{product1} hat 9 mm Stollen.", &[2]),
        ("{product1} kostet nur fünf Franken.", &[2]),
        ("{product1} gibt es mit Rabatt.", &[2]),
        ("{product1} liegt im Warenkorb.", &[2]),
        ("{product1} ist an Lager.", &[2]),
        ("{product1} kommt mit Garantie.", &[2]),
        ("{product1} heisst Gratläufer 2026.", &[2]),
        ("{product2} ist griffig.", &[2]),
        ("Für {price1} ist {product1} griffig.", &[2]),
        ("{product1} steht auf shop.example.", &[2]),
        ("<b>{product1}</b>", &[2]),
    ];
    for (sentence, passages) in wrong {
        chat.model.answers("advise", advice(sentence, passages));
        let reply = chat.say(QUESTION).await;
        assert!(
            text(&reply).starts_with("Ich würde Gratläufer 2026 (CHF 219.00)") && reply["sources"].is_null(),
            "{sentence}: {reply}"
        );
    }
}
