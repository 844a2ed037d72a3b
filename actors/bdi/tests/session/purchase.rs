//! The life cycle of a purchase.

use std::time::Duration;

use faden_bdi::act::{Act, Manner, Topic};
use faden_bdi::command::Say;
use faden_bdi::intention::Reason::*;
use faden_bdi::intention::Status::*;
use faden_bdi::money::{Currency, Money};
use faden_bdi::percept::{OrderLine, SessionEvent, ShopEvent};
use faden_bdi::policy::Commitment;

use crate::chat::{Chat, add, item, need, seek};

const HOUR: Duration = Duration::from_secs(3600);

fn ask_price(product: &str) -> [Act; 1] {
    [Act::Ask { item: item(product), topic: Topic::Price }]
}

#[test]
fn an_aside_is_answered_and_leads_back_to_the_same_purchase() {
    let mut chat = Chat::new();
    chat.say([add("SOFT-43")]);
    let speech = chat.say(ask_price("BOOT"));
    assert!(matches!(&speech[..], [Say::Answer { .. }, Say::LeadBackToCart { product }] if product.as_str() == "SOFT"));
    assert_eq!(chat.purchases(), [("shoes", Active, StatedNeed)]);
}

#[test]
fn asides_about_one_kind_add_up_until_the_shopper_is_asked() {
    let mut chat = Chat::new();
    let is_asked = [(); 3].map(|()| matches!(chat.say(ask_price("BOOT")).last(), Some(Say::AskDirection { .. })));
    assert_eq!(is_asked, [false, false, true]);
    chat.say([Act::Yes]);
    assert_eq!(chat.purchases(), [("boots", Active, StatedNeed), ("shoes", Abandoned, ChangedMind)]);
}

#[test]
fn a_second_need_suspends_the_first_which_resumes_afterwards() {
    let mut chat = Chat::new();
    chat.say([seek("lamps", Manner::Also)]);
    assert_eq!(chat.purchases(), [("lamps", Active, StatedNeed), ("shoes", Suspended, SecondNeed)]);
    chat.say([add("LAMP")]);
    assert_eq!(chat.purchases(), [("lamps", Suspended, AwaitingOrder), ("shoes", Active, Resumed)]);
}

#[test]
fn only_an_open_minded_session_drops_a_purchase_for_a_new_wish() {
    use Commitment::*;
    for (commitment, shoes) in [(Blind, Suspended), (SingleMinded, Suspended), (OpenMinded, Abandoned)] {
        let mut chat = Chat::about_shoes(|policy| policy.chat.commitment = commitment);
        chat.say([seek("lamps", Manner::Plain)]);
        assert_eq!(chat.purchases()[1].1, shoes, "{commitment:?}");
    }
}

#[test]
fn only_a_blind_session_keeps_a_purchase_that_has_sold_out() {
    use Commitment::*;
    for (commitment, shoes) in [(Blind, Active), (SingleMinded, Abandoned), (OpenMinded, Abandoned)] {
        let mut chat = Chat::about_shoes(|policy| policy.chat.commitment = commitment);
        for sku in ["FAST-42", "FAST-43", "SOFT-42", "SOFT-43", "WIDE-42", "WIDE-43"] {
            chat.observe(ShopEvent::Stock { subject: sku.into(), quantity: Some(0) });
        }
        chat.say([seek("shoes", Manner::Plain)]);
        assert_eq!(chat.purchases()[0].1, shoes, "{commitment:?}");
    }
}

#[test]
fn the_shopper_can_withdraw_even_from_a_blind_commitment() {
    let mut chat = Chat::about_shoes(|policy| policy.chat.commitment = Commitment::Blind);
    chat.say([Act::Drop { need: need("shoes") }]);
    assert_eq!(chat.purchases(), [("shoes", Abandoned, Withdrawn)]);
}

#[test]
fn an_order_achieves_the_purchase_of_its_kind_and_no_other() {
    let mut chat = Chat::new();
    chat.say([seek("lamps", Manner::Also)]);
    let line = OrderLine { sku: "LAMP".into(), quantity: 1, category: Some("lamps".into()), is_credited: false };
    chat.perceive(SessionEvent::Ordered { lines: vec![line] });
    assert_eq!(chat.purchases(), [("lamps", Achieved, Ordered), ("shoes", Active, Resumed)]);
}

#[test]
fn a_purchase_expires_after_four_hours_of_silence() {
    let mut chat = Chat::new();
    chat.wait(3 * HOUR);
    chat.say([Act::Thank]);
    chat.wait(3 * HOUR);
    assert_eq!(chat.purchases()[0].1, Active);
    chat.wait(HOUR);
    assert_eq!(chat.purchases(), [("shoes", Expired, Deadline)]);
}

#[test]
fn a_quoted_price_that_moves_is_told_once() {
    let mut chat = Chat::new();
    chat.observe(ShopEvent::Price { subject: "SOFT".into(), price: Money::new(209.into(), Currency::CHF).into() });
    let is_told = [(); 2].map(|()| chat.say([Act::Thank]).iter().any(|say| matches!(say, Say::PriceMoved { .. })));
    assert_eq!(is_told, [true, false]);
}

#[test]
fn cheaper_means_below_all_that_was_shown() {
    let mut chat = Chat::about_shoes(|policy| policy.chat.max_products = 2);
    chat.say([Act::Cheaper { than: None }]);
    assert_eq!(chat.state.agenda.screen(), ["WIDE".into()]);
    assert_eq!(chat.say([Act::Cheaper { than: None }])[0], Say::NothingCheaper);
}
