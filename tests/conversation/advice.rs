//! Advice without a model: questions, needs told by their use, picks, reasons and add-ons.

use chrono::TimeDelta;
use faden_bdi::advice::Facet;
use faden_text::action::Action;
use faden_text::language::{Address, Languages};

use crate::shop::{OUTDOOR, Shop, cards};

const GAMES: &str = "id,title,product_type,price,description,cross_sellings,rating
KICKER,Kicker Arena,Spiele > Tischfussball,499,Massives Gestell.,,\"4,2\"
PROFI,Kicker Profi,Spiele > Tischfussball,899,Für Turniere.,BLUMEN;GONE,\"4,8\"
BILLARD,Billard Salon,Spiele > Billardtische,1999,Schieferplatte.,,
BLUMEN,Blumenarrangement,Wohnen > Dekoration,39,Schmückt jeden Tisch.,,
HAUBE,Haube Grau,Wohnen > Abdeckungen,59,Staubschutz für Billardtische.,,
";

#[test]
fn a_vague_wish_gets_two_questions_at_most_and_then_products_in_one_purchase() {
    let mut chat = Shop::of(OUTDOOR).chat("de-CH");
    let first = chat.say("Ich weiss nicht so recht, was ich suche");
    assert_eq!(first.choices, ["Schuhe", "Ausrüstung", "Bekleidung", "Einfach etwas zeigen"]);
    let second = chat.tap(&first, "Schuhe");
    assert!(second.products.is_empty() && second.text.ends_with('?'), "{second:?}");
    // A client without actions sends the label.
    let list = chat.say("Trailrunning-Schuhe");
    assert!(list.products.len() == 4 && !list.text.contains('?'), "{list:?}");
    let [purchase] = chat.state.agenda.intentions() else { panic!("not one purchase") };
    assert_eq!(
        (&purchase.plan.asked[..], purchase.subject.as_str()),
        (&[Facet::Kind, Facet::Kind][..], "Trailrunning-Schuhe")
    );
}

#[test]
fn who_cannot_answer_sees_one_product_of_each_kind() {
    let mut chat = Shop::of(OUTDOOR).chat("en").after(&["Can you advise me?"]);
    let shown = chat.say("no idea");
    let kind = |id: &&str| chat.shop.beliefs.product(id).unwrap().category().clone();
    assert_eq!(cards(&shown).iter().map(kind).collect::<std::collections::BTreeSet<_>>().len(), 4, "{shown:?}");
}

#[test]
fn a_long_list_comes_with_the_question_that_splits_it_and_each_card_with_a_reason() {
    let mut chat = Shop::of(OUTDOOR).chat("en");
    let list = chat.say("waterproof shoes or not, show me shoes");
    assert!(list.products.iter().all(|card| card.reason.is_some()) && list.text.ends_with('?'), "{list:?}");
    let narrowed = chat.tap(&list, "Strassenlaufschuhe");
    assert_eq!(cards(&narrowed).len(), 2);
    let lamps = Shop::of(OUTDOOR).chat("de-CH").say("Stirnlampe mit Batterien");
    assert!(lamps.products[0].reason.as_ref().unwrap().contains("mit Batterien"), "{lamps:?}");
}

#[test]
fn bestsellers_and_novelties_come_from_the_records_or_are_said_to_be_unknown() {
    let mut shop = Shop::of(OUTDOOR);
    assert!(shop.chat("en").say("what are your bestsellers?").text.starts_with("I have no recent orders"));
    assert!(shop.chat("en").say("show me new arrivals").text.starts_with("I cannot tell what is new"));
    [("GLIMM", 2), ("KAMM-42", 5)].into_iter().for_each(|(sku, units)| shop.sell(sku, units));
    assert_eq!(cards(&shop.chat("en").say("what are your bestsellers?")), ["KAMM", "GLIMM"]);
    assert_eq!(cards(&shop.chat("en").say("what is your most popular headlamp?")), ["GLIMM"]);
    shop.now += TimeDelta::days(3);
    shop.list("id,title,product_type,price\nNEU,Wärmflasche,Ausrüstung > Wärme,19\n");
    assert_eq!(cards(&shop.chat("en").say("show me new arrivals")), ["NEU"]);
    let cheapest = shop.chat("en").after(&["headlamps"]).say("what is the cheapest thing in the shop?");
    assert_eq!((cards(&cheapest)[0], cheapest.products[0].reason.as_deref()), ("NEU", Some("Lowest price")));
}

#[test]
fn a_pick_quotes_its_reason_or_admits_that_the_texts_are_silent() {
    let chat = Shop::of(OUTDOOR).chat("en").after(&["trail running shoes in size 43 around 220 francs"]);
    let mut wet = chat.clone();
    let pick = wet.say("Which is better for wet rock?");
    assert!(cards(&pick) == ["GRAT"] && pick.text.contains("Griffige Sohle"), "{pick:?}");
    wet.say("I'll take it");
    assert_eq!(wet.cart(), [("GRAT-43", 1)]);
    assert!(chat.clone().say("Which is better for vegans?").text.starts_with("Their descriptions do not say."));
    assert_eq!(cards(&chat.clone().act(&Action::Recommend)), ["TOBEL"], "the cheapest, for want of other grounds");
    let rated = Shop::of(GAMES).chat("de-CH").after(&["Tischfussball"]).say("Welchen empfehlen Sie?");
    assert!(cards(&rated) == ["PROFI"] && rated.text.contains("4.8 von 5"), "{rated:?}");
}

#[test]
fn an_add_on_is_the_merchants_choice_or_has_evidence() {
    let offered = |catalog, sku: &str| {
        let reply = Shop::of(catalog).chat("de-CH").act(&Action::Set { sku: sku.into(), quantity: 1, price: None });
        cards(&reply).concat()
    };
    assert_eq!(["KICKER", "PROFI", "BILLARD"].map(|sku| offered(GAMES, sku)), ["", "BLUMEN", "HAUBE"]);
    assert_eq!(["GRAT-42", "SAUM-42"].map(|sku| offered(OUTDOOR, sku)), ["MERINO", "POLSTER"]);
}

#[test]
fn du_is_one_switch_for_all_replies() {
    let languages = Languages::load(None, Address::Informal).unwrap();
    let ids =
        include_str!("../../actors/text/languages/de/replies.ftl").lines().filter_map(|line| line.split_once(" ="));
    for (id, _) in ids.filter(|(id, _)| !id.starts_with([' ', '#'])) {
        let text = languages.for_locale("de").text(id, &Default::default());
        assert!(
            text.split(|c: char| !c.is_alphabetic()).all(|it| it != "Sie" && !it.starts_with("Ih")),
            "{id}: {text}"
        );
    }
}
