//! What holds for every conversation, whatever is said and whatever happens to the shop meanwhile.

use std::collections::HashMap;
use std::sync::LazyLock;

use chrono::TimeDelta;
use faden_bdi::intention::Status;
use faden_bdi::percept::{OrderLine, SessionEvent};
use faden_text::summary::fold;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::shop::{Chat, KITCHEN, Shop};

static SHOP: LazyLock<Shop> = LazyLock::new(|| Shop::of(KITCHEN));

const MESSAGES: &str = "Pfanne 28 cm|Messer bis 100 Franken|auch noch einen Wok|lieber einen Topf|Mixer|Backformen|Deckel|\
    Wasserkocher|Schneidebrett|Fondue|ich nehme das erste|das zweite in den Warenkorb|Ferro in 24 kaufen|\
    zwei Santoku bitte|noch eins|mach 90 daraus|doch lieber in 28|nimm es raus|Warenkorb leeren|rückgängig|günstiger|mehr|\
    zurück zu den Pfannen|vergiss die Messer|ich gebe auf|was kostet der Wok?|vergleiche die beiden|ja|nein|24|rot|\
    ohne Gusseisen|Wie wird das Wetter?|zur Kasse|das erste gefällt mir nicht";
const PIECES: &str = "ich|nehme|nicht|den|die|das|in|Warenkorb|und|oder|statt|aber|,|.|?|!|zweite|letzte|beide|alle|Ferro|Pfanne|\
    Santoku|28|cm|-5|0|3x|99999999999999999999999999999999|1'300.–|0,5|160x210|bis|ab|um|zwischen|CHF|rot|ohne|noch|raus|\
    lieber|tausche|günstigste|Nr.|Grösse|kg|<b>|🙂|ß|e\u{308}|take|the|one|of|it|FERRO-28|2100000000050";
const ORDERS: [&str; 6] = [
    "ich nehme das erste",
    "ich kaufe zwei Santoku Hana",
    "ich nehme die Ferro in 28",
    "ich möchte das Brotmesser Kruste",
    "ich entferne den Wetzstahl",
    "ich leere den Warenkorb",
];

#[derive(Clone, Debug)]
enum Event {
    Say(String),
    Stock(&'static str, i64),
    Price(&'static str, u32),
    Order,
    Hours(i64),
}

fn message() -> impl Strategy<Value = String> {
    select(MESSAGES.split('|').collect::<Vec<_>>()).prop_map(str::to_owned)
}

fn babble() -> impl Strategy<Value = String> {
    let pieces = prop::collection::vec(select(PIECES.split('|').collect::<Vec<_>>()), 0..14);
    prop_oneof![4 => pieces.clone().prop_map(|it| it.join(" ")), 1 => pieces.prop_map(|it| it.concat()), 1 => ".{0,60}"]
}

fn event() -> impl Strategy<Value = Event> {
    let sku = select(&["FERRO-24", "FERRO-28", "SANTO", "BROT", "WOK-30"][..]);
    prop_oneof![
        16 => message().prop_map(Event::Say),
        6 => babble().prop_map(Event::Say),
        2 => (sku.clone(), 0..4i64).prop_map(|(sku, units)| Event::Stock(sku, units)),
        1 => (sku, 60..110u32).prop_map(|(sku, amount)| Event::Price(sku, amount)),
        1 => Just(Event::Order),
        1 => (1..6i64).prop_map(Event::Hours),
    ]
}

/// Plays the event, and checks what must hold for each reply.
fn play(chat: &mut Chat, event: &Event) {
    match event {
        Event::Say(text) => {
            let before = chat.state.beliefs.cart().clone();
            let reply = chat.say(text);
            assert!(!reply.text.trim().is_empty() && reply.products.len() <= chat.shop.policy.chat.max_products);
            for card in &reply.products {
                let mut variants = chat.shop.beliefs.product(card.id.as_str()).unwrap().variants().iter();
                assert!(variants.any(|variant| variant.price().map(|price| price.value().amount) == card.price));
            }
            for line in chat.state.beliefs.cart().lines.iter().filter(|line| line.quantity > before.quantity(&line.sku))
            {
                let sku = line.sku.as_str();
                let units = chat.shop.beliefs.product_of(sku).unwrap().variant(sku).unwrap().units();
                assert!(Some(line.quantity) <= units, "{text}: {line:?} with {units:?} in stock");
            }
        }
        Event::Stock(sku, units) => chat.shop.set_stock(sku, *units),
        Event::Price(sku, amount) => chat.shop.set_price(sku, *amount),
        Event::Order => {
            let line = |(sku, quantity): (&str, u32)| OrderLine {
                sku: sku.into(),
                quantity,
                category: None,
                is_credited: false,
            };
            chat.step(SessionEvent::Ordered { lines: chat.cart().into_iter().map(line).collect() });
        }
        Event::Hours(hours) => {
            chat.shop.now += TimeDelta::hours(*hours);
            chat.step(SessionEvent::Due);
        }
    }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn only_legal_transitions_occur_and_one_purchase_is_active(events in prop::collection::vec(event(), 1..30)) {
        let mut chat = SHOP.chat("de-CH");
        for event in &events {
            play(&mut chat, event);
            prop_assert!(chat.state.agenda.intentions().iter().filter(|intention| intention.is_active()).count() <= 1);
        }
        let mut statuses = HashMap::new();
        for change in &chat.status_changes {
            prop_assert_eq!(statuses.insert(&change.intention, change.to), change.from);
            prop_assert!(change.from.map_or(change.to == Status::Proposed, |from| from.may_become(change.to)));
        }
    }

    #[test]
    fn no_text_panics_and_a_stored_session_goes_on_alike(
        locale in select(&["de-CH", "en"][..]),
        texts in prop::collection::vec(prop_oneof![message(), babble(), babble()], 1..12),
    ) {
        let mut chat = SHOP.chat(locale);
        for text in &texts {
            let mut restored = chat.clone();
            let stored = serde_json::to_string(&(&chat.state.beliefs, &chat.state.agenda)).unwrap();
            (restored.state.beliefs, restored.state.agenda) = serde_json::from_str(&stored).unwrap();
            prop_assert_eq!(chat.say(text), restored.say(text));
            chat.shop.search(text);
        }
    }

    #[test]
    fn an_order_that_is_repeated_changes_nothing(
        before in prop::collection::vec(message(), 0..6),
        order in select(&ORDERS[1..]),
    ) {
        let mut chat = SHOP.chat("de-CH");
        before.iter().for_each(|text| drop(chat.say(text)));
        chat.say(order);
        let once = chat.state.beliefs.cart().clone();
        chat.say(order);
        prop_assert_eq!(chat.state.beliefs.cart(), &once);
    }

    #[test]
    fn no_denial_question_or_condition_changes_the_cart(
        before in prop::collection::vec(message(), 0..6),
        order in select(&ORDERS[..]),
        form in select(&["_ nicht", "_?", "_, wenn es regnet", "_ vielleicht", "_ morgen", "Angenommen, _"][..]),
    ) {
        let mut chat = SHOP.chat("de-CH");
        before.iter().for_each(|text| drop(chat.say(text)));
        let cart = chat.state.beliefs.cart().clone();
        chat.say(&form.replace('_', order));
        // "I won't take it" may take a line out, and never puts one in.
        let is_withdrawal = form == "_ nicht" && ORDERS[..4].contains(&order);
        let after = chat.state.beliefs.cart();
        prop_assert!(*after == cart || (is_withdrawal && after.lines.iter().all(|line| cart.lines.contains(line))));
    }
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 0, ..seeded(2) })]

    #[test]
    fn a_session_stays_bounded(events in prop::collection::vec(event(), 600)) {
        let mut chat = SHOP.chat("de-CH");
        for event in &events {
            play(&mut chat, event);
            chat.step(SessionEvent::Summarized { summary: fold(&chat.state.beliefs, chat.shop.policy.chat.kept_turns, None) });
            let bytes = serde_json::to_vec(&(&chat.state.beliefs, &chat.state.agenda)).unwrap().len();
            prop_assert!(bytes < 40_000, "{} bytes after {} turns", bytes, chat.state.beliefs.turn_count());
        }
    }
}
