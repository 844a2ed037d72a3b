//! What the shopper has seen binds: prices, cart lines, the open page and the questions that she taps on.

use faden_text::action::Action;

use crate::shop::{Chat, OUTDOOR, Shop};

fn set(sku: &str, quantity: u32) -> Action {
    Action::Set { sku: sku.into(), quantity, price: None }
}

fn with_cart(lines: &[(&str, u32)]) -> Chat {
    let mut chat = Shop::of(OUTDOOR).chat("en");
    chat.shop.policy.desires.upsell = 0.into();
    lines.iter().for_each(|(sku, quantity)| drop(chat.act(&set(sku, *quantity))));
    chat
}

#[test]
fn every_way_into_the_cart_asks_again_after_a_rise_and_none_after_a_fall() {
    let ways = [
        (&["Tobelspur 3 in size 43"][..], "yes"),
        (&["How much is the Tobelspur 3?", "show me headlamps"], "add the Tobelspur 3 in size 43"),
        (&["add the Tobelspur 3 in size 43"], "make it two"),
        (&["add the Tobelspur 3 in size 42"], "change it to size 43"),
        (&["add the Tobelspur 3 in size 43", "remove it"], "undo"),
    ];
    for (before, order) in ways {
        let chat = with_cart(&[]).after(before);
        let (mut risen, mut fallen) = (chat.clone(), chat.clone());
        risen.shop.set_price("TOBEL-43", 259);
        fallen.shop.set_price("TOBEL-43", 199);
        let asked = risen.say(order);
        assert!(asked.text.contains("205.00 to CHF 259.00") && risen.cart() == chat.cart(), "{order}: {asked:?}");
        risen.tap(&asked, "Yes");
        fallen.say(order);
        assert!(risen.cart() == fallen.cart() && risen.cart() != chat.cart(), "{order}: {:?}", risen.cart());
    }
}

#[test]
fn a_tap_on_an_old_card_or_an_old_yes_buys_nothing() {
    let mut chat = with_cart(&[]);
    let asked = chat.act(&Action::Set { sku: "LUX400".into(), quantity: 1, price: Some(49.into()) });
    assert!(asked.text.contains("49.00 to CHF 59.00"), "{asked:?}");
    assert!(chat.say("Glimmer Mini").text.contains("Glimmer"));
    chat.say("the first");
    assert!(chat.tap(&asked, "Yes").text.contains("no longer open") && chat.cart().is_empty());
    assert!(chat.act(&set("NOTHING", 1)).text.contains("does not sell “NOTHING”"));
}

#[test]
fn checkout_waits_until_the_cart_holds_only_what_can_be_had() {
    let mut chat = with_cart(&[("TOBEL-43", 1), ("LUX400", 3), ("GLIMM", 1), ("FLASCHE", 1)]);
    chat.shop.set_stock("TOBEL-43", 0);
    chat.shop.set_stock("LUX400", 2);
    chat.shop.delist("GLIMM");
    let told = chat.say("thanks").text;
    assert!(
        ["Tobelspur 3", "only 2 left", "Glimmer Mini in your cart: no longer"].iter().all(|it| told.contains(it)),
        "{told}"
    );
    assert!(!chat.say("thanks").text.contains("sold out"), "it is told once");
    let held = chat.say("checkout");
    assert!(
        !held.wants_checkout && held.text.contains("Glimmer Mini: no longer sold") && held.text.contains("CHF 152.90"),
        "{held:?}"
    );
    assert!(chat.say("yes").wants_checkout);
    assert_eq!(chat.cart(), [("LUX400", 2), ("FLASCHE", 1)]);
}

#[test]
fn a_delisted_line_is_removed_by_its_name_or_a_tap() {
    let mut chat = with_cart(&[("LUX900", 1), ("GLIMM", 1), ("LUX400", 1)]);
    ["GLIMM", "LUX900"].into_iter().for_each(|product| chat.shop.delist(product));
    let mut tapping = chat.clone();
    assert!(chat.say("remove the Glimmer Mini").text.contains("I took Glimmer Mini out"));
    chat.say("remove the Nachtsteig 900");
    assert_eq!(chat.cart(), [("LUX400", 1)]);
    tapping.act(&set("LUX900", 0));
    assert_eq!(tapping.cart(), [("GLIMM", 1), ("LUX400", 1)]);
}

#[test]
fn this_is_the_open_page_and_it_stays_what_was_spoken_of() {
    let mut chat = with_cart(&[]);
    chat.page = Some("TOBEL-43");
    assert!(chat.say("How much is it?").text.contains("Tobelspur 3"));
    chat.say("How much is the Nachtsteig 400?");
    assert_eq!(chat.clone().after(&["add it to my cart"]).cart(), [("LUX400", 1)]);
    assert_eq!(chat.clone().after(&["add this to my cart"]).cart(), [("TOBEL-43", 1)]);
    assert_eq!(chat.clone().after(&["add this in size 44"]).cart(), [("TOBEL-44", 1)]);
    assert!(chat.state.beliefs.views().latest_first().is_empty());
}

#[test]
fn sizes_are_in_their_order_in_the_text_and_on_the_card() {
    let rows = ["XL", "S", "L", "M"].map(|size| format!("H-{size},H,Hemd Anton,{size},49\n")).concat();
    let mut chat = Shop::of(&format!("id,item_group_id,title,size,price\n{rows}")).chat("de-CH");
    let card = chat.say("Was kostet das Hemd Anton?").products.remove(0);
    assert!(card.variants.iter().map(|variant| variant.sku.as_str()).eq(["H-S", "H-M", "H-L", "H-XL"]));
    assert_eq!(chat.act(&Action::Add { product: "H".into() }).choices, ["S", "M", "L", "XL"]);
}
