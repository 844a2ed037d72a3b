//! Requests to staff: what opens one, and what is asked for it.

use faden_bdi::intention::Status;
use faden_bdi::request::{Attachment, Matter, Request};

use crate::shop::{Chat, OUTDOOR, Shop, cards};

const PERSON: &str = "Ich will mit einem Menschen sprechen";

fn request(chat: &Chat) -> Option<&Request> {
    chat.state.agenda.request().map(|open| &open.plan)
}

#[test]
fn a_cancellation_return_or_complaint_opens_a_request_and_a_question_on_the_terms_does_not() {
    let shop = Shop::of(OUTDOOR);
    for (locale, text, expected) in [
        ("de", "Bitte stornieren Sie meine Bestellung 20451", Some((Matter::OrderChange, Some("20451")))),
        ("de", "Ich möchte die Jacke zurückschicken, sie ist zu klein", Some((Matter::Return, None))),
        ("en", "my order #812 arrived broken", Some((Matter::Complaint, Some("812")))),
        ("fr", "je veux annuler ma commande SW-10442", Some((Matter::OrderChange, Some("SW-10442")))),
        ("it", "la lampada è arrivata rotta", Some((Matter::Complaint, None))),
        ("de", "Kann ich die Schuhe zurückschicken, wenn sie nicht passen?", None),
        ("en", "the boots came today and pinch. how do I send them back?", Some((Matter::Return, None))),
        ("en", "I haven't ordered yet. Could I cancel later on?", None),
        ("de", "Hab noch nichts bestellt. Gilt das Rückgaberecht auch für Zelte?", None),
        (
            "en",
            "My German is poor, so I would rather have this in English on +41 79 123 45 67",
            Some((Matter::Question, None)),
        ),
        ("en", "what is your return policy?", None),
        ("en", "how long does shipping take?", None),
    ] {
        let chat = shop.chat(locale).after(&[text]);
        let found = request(&chat).map(|it| (it.matter, it.order.as_ref().map(Attachment::number)));
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn what_is_missing_is_asked_for_and_the_purchase_goes_on() {
    let mut chat = Shop::of(OUTDOOR).chat("de-CH").after(&["Stirnlampen"]);
    assert!(
        chat.say(PERSON)
            .text
            .ends_with("Worum geht es, und unter welcher E-Mail-Adresse oder Telefonnummer erreichen wir Sie?")
    );
    assert!(chat.say("079 123 45 67").text.ends_with("Worum geht es?"));
    assert!(chat.say("Sponsoring für unseren Skiclub").text.contains("Zurück zum Thema Stirnlampen"));
    let told = request(&chat).unwrap();
    assert_eq!(
        (told.contact.as_deref(), &told.messages[1][..]),
        (Some("079 123 45 67"), "Sponsoring für unseren Skiclub")
    );
    chat.say("Ich nehme die zweite");
    assert_eq!(chat.cart().len(), 1);
}

#[test]
fn a_contact_is_read_in_its_usual_spellings_and_a_code_or_date_is_none() {
    let (shop, asked) = (Shop::of(OUTDOOR), Shop::of(OUTDOOR).chat("de-CH").after(&[PERSON]));
    for contact in
        ["+41 79 123 45 67", "079/123.45.67", "(044) 123 45 67", "+49 (0) 30 1234567", "jörg.m+shop@example.co.uk"]
    {
        for (chat, text) in
            [(&asked, contact.to_owned()), (&shop.chat("de-CH"), format!("Rufen Sie mich bitte zurück: {contact}."))]
        {
            assert_eq!(
                request(&chat.clone().after(&[&text])).and_then(|it| it.contact.as_deref()),
                Some(contact),
                "{text}"
            );
        }
    }
    assert_eq!(request(&asked.clone().after(&["333 1234567"])).unwrap().contact.as_deref(), Some("333 1234567"));
    for text in ["2000000000046", "bestellt am 01.12.2026 10 Uhr", "Es geht um die Bestellung 123456789"] {
        assert_eq!(request(&asked.clone().after(&[text])).unwrap().contact, None, "{text}");
    }
    assert_eq!(cards(&shop.chat("de-CH").say("2000000000046")), ["GRAT"]);
}

#[test]
fn a_phone_number_after_an_unanswered_question_takes_that_question_to_staff() {
    let chat = Shop::of(OUTDOOR).chat("en").after(&["I need a copy of my invoice", "+41 79 123 45 67"]);
    let told = request(&chat).unwrap();
    assert_eq!((&told.messages[..], told.missing()), (&["I need a copy of my invoice".to_owned()][..], None));
}

#[test]
fn the_first_message_never_drops_out_and_staff_are_told_a_few_times_at_most() {
    let mut chat = Shop::of(OUTDOOR).chat("en").after(&["My tent arrived broken"]);
    for number in 0..40 {
        chat.say(&format!("My parcel {number} arrived damaged as well"));
    }
    chat.say("anna@example.ch");
    let told = request(&chat).unwrap();
    assert_eq!((told.messages[0].as_str(), told.messages.len(), told.notices), ("My tent arrived broken", 8, 5));
}

#[test]
fn a_request_can_be_withdrawn_and_opened_again_but_not_for_ever() {
    let mut chat = Shop::of(OUTDOOR).chat("de-CH").after(&["Stirnlampen"]);
    for _ in 0..5 {
        let asked = chat.say(PERSON);
        chat.tap(&asked, "Hat sich erledigt");
    }
    assert!(!chat.say(PERSON).text.contains("weitergegeben"));
    assert!(chat.state.agenda.requests().iter().map(|it| it.status()).eq([Status::Abandoned; 5]));
    assert!(chat.state.agenda.active().is_some());
}

#[test]
fn a_wish_for_one_adds_nothing_that_she_has_not_seen() {
    for text in ["clicked pay twice and now i have 2 tents coming. only want one", "I need a tent. I want one"] {
        assert_eq!(Shop::of(OUTDOOR).chat("en").after(&[text]).cart().len(), 0, "{text}");
    }
}
