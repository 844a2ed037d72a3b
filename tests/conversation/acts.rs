//! From text to acts, in the demo shop. `?` marks what needs a yes.

use faden_bdi::act::{Act, Item};
use faden_bdi::need::Need;
use itertools::Itertools;

use crate::shop::{OUTDOOR, Shop};

const FAQ: &str = "shipping.answer.en = 'Two days.'\nreturns.answer.en = 'Thirty days.'";

fn item(item: &Item) -> String {
    let missing = item.missing_name.iter().map(|name| format!("for '{name}'"));
    let parts = [item.candidates.iter().join("|")].into_iter().chain(item.options.values().cloned()).chain(missing);
    parts.filter(|part| !part.is_empty()).join(" ") + if item.is_guess { "?" } else { "" }
}

fn need(need: &Need) -> String {
    let kind = match need.kinds.is_empty() {
        _ if need.is_any_kind => Some("anything".to_owned()),
        true => (!need.words.is_empty()).then(|| format!("'{}'", need.words.join(" "))),
        false => Some(need.kinds.iter().filter_map(|kind| kind.levels().next_back()).join("|")),
    };
    let bound = |amount: Option<rust_decimal::Decimal>| amount.map(|it| it.normalize().to_string()).unwrap_or_default();
    let budget = (!need.budget.is_open()).then(|| format!("{}..{}", bound(need.budget.min), bound(need.budget.max)));
    let (with, without) = (need.with.iter().map(|it| format!("+{it}")), need.without.iter().map(|it| format!("-{it}")));
    kind.into_iter().chain(with).chain(without).chain(need.options.values().cloned()).chain(budget).join(" ")
}

fn brief(act: &Act) -> String {
    let name = serde_json::to_value(act).unwrap()["act"].as_str().unwrap().to_owned();
    let details = match act {
        Act::Seek { need: it, .. } | Act::Resume { need: it } | Act::Drop { need: it } => need(it),
        Act::Add { item: it, quantity: Some(count @ 2..) }
        | Act::SetQuantity { item: it, quantity: count }
        | Act::ChangeQuantity { item: it, by: count } => format!("{count} {}", item(it)),
        Act::Swap { item: old, to } => format!("{} to {}", item(old), item(to)),
        Act::Service { entry } => entry.clone().unwrap_or_default(),
        Act::SwitchLanguage { code } => code.clone(),
        Act::Confirm { change } => brief(change),
        act => act.item().map(item).unwrap_or_default(),
    };
    format!("{name} {details}").trim_end().to_owned()
}

/// Each case is a locale, a message and its acts, after the German messages of `before`.
#[track_caller]
fn check(before: &[&str], cases: &[(&str, &str, &str)]) {
    let mut shop = Shop::of(OUTDOOR);
    shop.faq = toml::from_str(FAQ).unwrap();
    let state = shop.chat("de-CH").after(before).state;
    let wrong = cases.iter().filter_map(|(locale, text, expected)| {
        let mut chat = shop.chat(locale);
        chat.state = state.clone();
        let found = chat.read(text).iter().map(brief).join(", ");
        (found != *expected).then(|| format!("{text:?} gives {found:?}, not {expected:?}"))
    });
    let wrong = wrong.collect_vec();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_first_request_names_its_kind_with_size_and_budget() {
    check(
        &[],
        &[
            ("de", "trailschuhe gr 43 max 210.-", "seek Trailrunning-Schuhe 43 ..210"),
            ("de", "Ich möchte ein Zelt kaufen. Können Sie mir etwas empfehlen?", "seek Zelte"),
            ("de", "Wanderschuhe ohne Leder", "seek Wanderschuhe -leder"),
            ("en", "I want to buy a headlamp on Amazon", "seek Stirnlampen"),
            ("en", "a tent under 0.5k", "seek Zelte ..500"),
            ("en", "hiking boots around 200 francs", "seek Wanderschuhe 170..230"),
            ("en", "anything for 20 to 30 francs?", "seek anything 20..30"),
            ("fr", "je cherche une lampe frontale à moins de 60 francs", "seek Stirnlampen ..60"),
            ("it", "cerco una tenda tra i 200 e i 500 franchi", "seek Zelte 200..500"),
        ],
    );
}

#[test]
fn goods_that_the_shop_lacks_have_no_kind_whatever_word_they_share() {
    check(
        &[],
        &[
            ("de", "Ich suche eine Kaffeemaschine", "seek 'Kaffeemaschine'"),
            ("en", "do you sell carbon tennis rackets?", "seek 'carbon tennis rackets'"),
            ("en", "tent pegs", "seek 'tent pegs'"),
            ("fr", "avez-vous des machines à café ?", "seek 'machines café'"),
        ],
    );
}

#[test]
fn a_follow_up_refines_the_purchase_unless_it_asks_for_other_goods() {
    check(
        &["Ich suche eine Regenjacke"],
        &[
            ("de", "in blau", "seek blau"),
            ("de", "nicht von Talblick", "seek -talblick"),
            ("de", "die gefallen mir alle nicht", "more"),
            ("de", "zu teuer", "cheaper"),
            ("de", "ich brauche auch noch eine Stirnlampe", "seek Stirnlampen"),
            ("de", "Ändere die Lampe in meiner Küche zu rot", "unclear"),
            ("en", "I don't like these", "more"),
            ("en", "how are you today?", "remark"),
            ("fr", "plutôt en taille M", "seek M"),
            ("it", "ne avete altre?", "more"),
        ],
    );
}

#[test]
fn after_sales_gets_the_answer_or_the_contact_and_leaves_the_cart_alone() {
    check(
        &["Ich nehme die Glimmer Mini"],
        &[
            ("de", "Meine Bestellung 10234 ist noch nicht angekommen", "service"),
            ("de", "Bitte stornieren Sie meine Bestellung 20451", "request"),
            ("de", "Wie lange dauert der Versand?", "service shipping"),
            ("en", "I want to return the jacket I bought last week", "service returns, request"),
            ("en", "I forgot my password", "service"),
            ("fr", "je voudrais parler à quelqu'un", "request"),
            ("it", "non ho ricevuto la fattura", "service"),
        ],
    );
}

#[test]
fn an_order_is_unmistakable_or_asks() {
    check(
        &["Trailschuhe in 43"],
        &[
            ("de", "Ich nehme den zweiten", "add GRAT"),
            ("de", "den Gratläufer zweimal in den Warenkorb", "add 2 GRAT"),
            ("de", "vielleicht nehme ich den zweiten", "wait"),
            ("de", "für die Hälfte nehme ich den zweiten", "add GRAT?"),
            ("de", "Ich nehme den Nebelhorn Dry", "add MORAENE|SAUM for 'Nebelhorn Dry'?"),
            ("en", "the second looks good", "add GRAT"),
            ("en", "The second one is lovely. Please place the order for me.", "add GRAT"),
            ("fr", "je prends le deuxième", "add GRAT"),
            ("it", "prendo il secondo", "add GRAT"),
        ],
    );
}

#[test]
fn a_line_is_corrected_however_that_is_put() {
    check(
        &["Ich nehme den Gratläufer in 43"],
        &[
            ("de", "doch lieber in 44", "swap GRAT to 44"),
            ("de", "mach 2 draus", "set_quantity 2 GRAT"),
            ("de", "noch ein Paar", "change_quantity 1 GRAT"),
            ("de", "rückgängig", "undo"),
            ("en", "remove it", "remove GRAT"),
            ("fr", "c'est pas 43 qu'il me faut, c'est 44", "swap GRAT to 44"),
            ("it", "svuota il carrello", "clear_cart"),
        ],
    );
}

#[test]
fn a_sentence_sets_the_language_and_a_borrowed_word_does_not() {
    check(
        &[],
        &[
            ("de", "Bonjour, je cherche une tente", "seek Zelte, switch_language fr"),
            ("fr", "Hello, I am looking for a tent", "seek Zelte, switch_language en"),
            ("de", "merci, ich suche ein Zelt", "seek Zelte"),
            ("de", "Hola, estoy buscando una tienda de campaña", "foreign"),
            ("en", "Здравствуйте, у вас есть палатки?", "foreign"),
        ],
    );
}

#[test]
fn an_option_is_chosen_by_its_value_whatever_word_that_is() {
    let shop = Shop::of(
        "id,item_group_id,title,color,logo,fit,price\n\
         H1,H,Hoodie,Blue,Yes,,45.00\nH2,H,Hoodie,Blue,No,,42.00\nH3,H,Hoodie,Red,No,,42.00\n\
         J1,J,Jacket,,,Other,90.00\nJ2,J,Jacket,,,Regular,90.00\n",
    );
    let hoodie = "Add the hoodie in blue to my cart";
    for (order, answer, sku) in
        [(hoodie, "yes", "H1"), (hoodie, "No.", "H2"), (hoodie, "Logo: yes", "H1"), ("Add the jacket", "other", "J1")]
    {
        assert_eq!(shop.chat("en-GB").after(&[order, answer]).cart(), [(sku, 1)], "{answer}");
    }
    assert_eq!(shop.chat("en-GB").after(&[hoodie, "no, forget it"]).cart(), []);
}
