//! What surrounds a purchase: the FAQ, the hand-over, add-ons, reductions and returning customers.

use std::fs;

use faden_bdi::act::Act;
use faden_bdi::percept::{OrderLine, SessionEvent};
use faden_text::language::Languages;
use faden_text::summary::visit_note;
use rust_decimal::Decimal;

use crate::shop::{Chat, KITCHEN, OUTDOOR, Shop, cards};

const FAQ: &str = r#"
    shipping.answer = { de = "Wir liefern in zwei Tagen.", en = "We deliver in two days." }
    returns.answer.de = "Sie haben 30 Tage Zeit."
    payment.answer.de = "Rechnung oder Karte."
    engraving = { keywords = ["Gravur", "gravieren"], answer.de = "Wir gravieren gratis." }
"#;

fn read_faq(text: &str) -> anyhow::Result<faden_text::language::Faq> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("faq.toml"), text)?;
    faden::import::faq::read(folder.path().join("faq.toml"))
}

fn kitchen() -> Shop {
    let mut shop = Shop::of(KITCHEN);
    (shop.faq, shop.contact) = (read_faq(FAQ).unwrap(), "hilfe@shop.example");
    shop
}

#[test]
fn the_faq_answers_and_the_reply_leads_back() {
    let shop = kitchen();
    for (locale, question, answer) in [
        ("de", "Wie lange dauert die Lieferung?", "zwei Tagen"),
        ("de", "was kostet der versand nach Deutschland", "zwei Tagen"),
        ("de", "Kann ich sie zurückschicken, wenn sie mir nicht gefällt?", "30 Tage"),
        ("de", "Kann ich auf Rechnung zahlen?", "Rechnung oder Karte"),
        ("de", "Macht ihr Gravuren?", "gravieren gratis"),
        ("en", "when will it arrive?", "two days"),
        ("en", "what's your return policy", "30 Tage"),
    ] {
        let mut chat = shop.chat(locale);
        chat.say("Wok");
        let reply = chat.say(question);
        assert!(reply.text.contains(answer) && reply.text.contains("Wok Feuerring"), "{question}: {}", reply.text);
        assert_eq!(chat.cart(), []);
    }
}

#[test]
fn a_faulty_faq_file_is_refused_with_its_cause() {
    for (text, cause) in [("[shipping]\nanswer.de = ' '", "no answer for [shipping]"), ("a.anwser = 1", "anwser")] {
        assert!(format!("{:#}", read_faq(text).unwrap_err()).contains(cause), "{text}");
    }
}

#[test]
fn what_cannot_be_answered_gets_the_contact_and_a_place_in_the_note() {
    let mut chat = kitchen().chat("de-CH");
    chat.say("Ich nehme das Santoku Hana");
    for question in ["Wie lange ist die Garantie?", "Ist das Santoku rostfrei?", "Ich will mit einem Menschen reden"] {
        assert!(chat.say(question).text.contains("hilfe@shop.example"), "{question}");
    }
    let languages = Languages::load(None, Default::default()).unwrap();
    let note = visit_note(&chat.state.beliefs, &chat.state.agenda, languages.for_locale("de"), None).note.unwrap();
    assert!(note.contains("1 × SANTO") && note.contains("Garantie") && note.contains("rostfrei"), "{note}");
}

#[test]
fn one_fitting_add_on_is_offered_once_and_no_is_an_answer() {
    let mut chat = kitchen().chat("de-CH");
    let offer = chat.say("Ich nehme das Santoku Hana");
    assert!(matches!(cards(&offer)[..], ["WETZ" | "BRETT"]), "{offer:?}");
    assert_eq!(offer.choices, ["Ja", "Nein"]);
    assert!(chat.say("Nein danke").products.is_empty());
    assert!(chat.say("Ich nehme die Ferro in 28").products.is_empty());
    assert_eq!(chat.cart(), [("SANTO", 1), ("FERRO-28", 1)]);
}

#[test]
fn an_add_on_needs_a_yes() {
    for (answer, lines) in [("Ja gerne", 2), ("ok", 1), ("danke", 1), ("ja, aber was kostet der Versand?", 1)] {
        let mut chat = Shop::of(OUTDOOR).chat("de-CH");
        assert_eq!(cards(&chat.say("Ich nehme den Gratläufer in 43")), ["MERINO"]);
        chat.say(answer);
        assert_eq!(chat.cart(), [("GRAT-43", 1), ("MERINO-43-46", 1)][..lines], "{answer}");
    }
}

#[test]
fn without_the_upsell_desire_nothing_is_offered() {
    let mut shop = kitchen();
    shop.policy.desires.upsell = Decimal::ZERO;
    assert!(shop.chat("de").say("Ich nehme das Santoku Hana").products.is_empty());
}

fn returning() -> Chat {
    let mut chat = Shop::of(OUTDOOR).chat("de-CH");
    let line = OrderLine { sku: "QUAI-44".into(), quantity: 1, category: None, is_credited: false };
    chat.remember(SessionEvent::Ordered { lines: vec![line] }, 60);
    chat
}

#[test]
fn a_returning_customers_size_is_offered_and_not_assumed() {
    for (answer, cart) in [("Ja", &[("KAMM-44", 1)][..]), ("nein, 45", &[("KAMM-45", 1)]), ("nein", &[])] {
        let mut chat = returning();
        assert!(chat.say("Ich nehme den Kammflug").text.contains("Letztes Mal hatten Sie Grösse 44"));
        assert_eq!(chat.cart(), []);
        chat.say(answer);
        assert_eq!(chat.cart(), cart, "{answer}");
    }
}

#[test]
fn a_list_is_narrowed_to_the_usual_size_only_on_a_yes() {
    let mut chat = returning();
    assert!(cards(&chat.say("Wanderschuhe")).contains(&"SAUM"));
    assert!(!cards(&chat.say("ja")).contains(&"SAUM"));
}

#[test]
fn a_price_that_moves_and_a_size_that_sells_out_are_told_once() {
    let mut chat = kitchen().chat("de-CH");
    chat.say("Pfannen 28 cm");
    chat.shop.set_price("FERRO-28", 85);
    chat.shop.set_stock("INOX-28", 0);
    let text = chat.say("Hallo?").text;
    assert!(text.contains("von CHF 79.00 auf CHF 85.00") && text.contains("ausverkauft"), "{text}");
    assert!(!chat.say("Hallo?").text.contains("CHF 85.00"));
}

#[test]
fn every_choice_is_understood_when_it_is_tapped() {
    let openings = ["Messer", "Schuhe", "Ferro in den Warenkorb", "Santoku Hana", "Hilfe", "Sonntag rot 6 l kaufen"];
    let openings = openings.map(|text| ("de", text)).into_iter().chain([("en", "shoes"), ("en", "add the Ferro")]);
    let openings = openings.chain([("fr", "chaussures"), ("fr", "ajoute la Ferro"), ("fr", "Santoku Hana")]);
    let openings = openings.chain([("it", "scarpe"), ("it", "aggiungi la Ferro"), ("it", "Santoku Hana")]);
    let (shops, mut tapped) = ([kitchen(), Shop::of(OUTDOOR)], 0);
    for (locale, opening) in openings {
        for mut chat in shops.iter().map(|shop| shop.chat(locale)) {
            for choice in chat.say(opening).choices {
                let mut chat = chat.clone();
                chat.say(&choice);
                assert_ne!(chat.state.beliefs.turns().last().unwrap().acts, [Act::Unclear], "{opening}, then {choice}");
                tapped += 1;
            }
        }
    }
    assert!(tapped > 20);
}

#[test]
fn a_question_about_discounts_gets_what_is_on_sale_and_keeps_the_thread() {
    let shop = Shop::of(
        "id,title,product_type,price,sale_price\nA,Vase Ada,Vasen,50 CHF,39 CHF\nB,Vase Bo,Vasen,60 CHF,\n\
         C,Kerze Cy,Kerzen,9 CHF,\n",
    );
    let listed = shop.chat("en").say("Any discounts?");
    assert!(cards(&listed) == ["A"] && listed.text.contains("CHF 39.00 instead of CHF 50.00"), "{}", listed.text);
    let mut chat = shop.chat("de-CH").after(&["Ich suche eine Kerze"]);
    let aside = chat.say("Gibt es Rabatte?");
    assert!(aside.products.is_empty() && aside.text.contains("Vase Ada"), "{}", aside.text);
    assert_eq!(chat.state.agenda.screen(), ["C".into()]);
    assert!(Shop::of(KITCHEN).chat("en").say("Any discounts?").text.contains("no discount"));
}

#[test]
fn every_refusal_names_the_contact() {
    for message in ["Wie wird das Wetter morgen?", "Wo bleibt meine Bestellung?", "Mein Gutschein geht nicht"] {
        let reply = kitchen().chat("de-CH").say(message);
        assert!(reply.text.contains("hilfe@shop.example") && reply.products.is_empty(), "{message}: {}", reply.text);
    }
}
