//! What holds after every step of any sequence of percepts, under any settings.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::command::ShopCommand;
use faden_bdi::intention::Status;
use faden_bdi::listing::PricePoint;
use faden_bdi::money::{Currency, Money};
use faden_bdi::percept::{ClaimedPrice, MerchantDecision, Percept, ShopEvent};
use faden_bdi::policy::{Mode, StrategyPolicy};
use faden_bdi::reconsider::strategy::{Decision, Strategy as Intentions};
use faden_bdi::time::{after, before};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rust_decimal::{Decimal, dec};

use crate::shop::{COMMITMENTS, DAY, PRODUCTS, SIZES, Shop, sheet};

const HOUR: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Debug)]
enum Event {
    Shop { event: ShopEvent, hours_old: u32 },
    Rule(Index, MerchantDecision),
    Confirm,
    Wait { hours: u32 },
}

fn product() -> impl Strategy<Value = &'static str> {
    select(PRODUCTS.map(|product| product.0).to_vec())
}

fn sku() -> impl Strategy<Value = String> {
    (product(), select(SIZES.to_vec())).prop_map(|(product, size)| format!("{product}-{size}"))
}

fn subject() -> impl Strategy<Value = String> {
    prop_oneof![3 => product().prop_map(String::from), 1 => sku()]
}

fn cents(range: std::ops::Range<i64>) -> impl Strategy<Value = Decimal> {
    range.prop_map(|cents| Decimal::new(cents, 2))
}

fn claim(usual: std::ops::Range<i64>) -> impl Strategy<Value = ClaimedPrice> {
    let odd =
        select(vec![None, Some(dec!(0)), Some(dec!(-5)), Some(dec!(2.19)), Some(dec!(99999)), Some(Decimal::MAX)]);
    let currency = prop_oneof![18 => Just(Some(Currency::CHF)), 1 => Just(Some(Currency::EUR)), 1 => Just(None)];
    (prop_oneof![6 => cents(usual).prop_map(Some), 1 => odd], currency)
        .prop_map(|(amount, currency)| ClaimedPrice { amount, currency })
}

fn listing() -> impl Strategy<Value = ShopEvent> {
    let cost = || prop::option::weighted(0.9, cents(6_000..15_000));
    let tier = prop::option::of((cents(15_000..22_000), cost()));
    (product(), 0..SIZES.len(), cost(), tier, prop::bool::weighted(0.1)).prop_map(|(id, size, cost, tier, moves)| {
        let mut sheet = sheet(id);
        sheet.variants[size].cost = cost;
        sheet.variants[size]
            .other_prices
            .extend(tier.map(|(net, cost)| PricePoint { net: Money::new(net, Currency::EUR), cost }));
        if moves {
            sheet.listing.category = "Shoes > Hiking".into();
        }
        ShopEvent::listed(sheet)
    })
}

fn shop_event() -> impl Strategy<Value = ShopEvent> {
    let competitor =
        (subject(), select(vec!["a", "b"]), claim(14_000..24_000)).prop_map(|(subject, competitor, price)| {
            ShopEvent::CompetitorPrice { subject, competitor: competitor.into(), price, evidence: None }
        });
    prop_oneof![
        30 => competitor,
        20 => (sku(), prop::option::weighted(0.9, -2..25i64)).prop_map(|(subject, quantity)| ShopEvent::Stock { subject, quantity }),
        6 => (subject(), claim(18_000..26_000)).prop_map(|(subject, price)| ShopEvent::Price { subject, price }),
        4 => (sku(), 1..15u32).prop_map(|(subject, quantity)| ShopEvent::Sold { subject, quantity }),
        8 => listing(),
        1 => product().prop_map(|product| ShopEvent::Delisted { product: product.into() }),
        2 => prop::bool::weighted(0.25).prop_map(|paused| ShopEvent::Pause { paused }),
        3 => product().prop_map(|product| ShopEvent::Due { product: product.into() }),
    ]
}

fn event() -> impl Strategy<Value = Event> {
    let decision = select(vec![
        MerchantDecision::Approve,
        MerchantDecision::Approve,
        MerchantDecision::Approve,
        MerchantDecision::Reject,
        MerchantDecision::End,
        MerchantDecision::SwitchedOff,
    ]);
    prop_oneof![
        12 => (shop_event(), prop_oneof![5 => Just(0), 1 => 0..200u32]).prop_map(|(event, hours_old)| Event::Shop { event, hours_old }),
        3 => (any::<Index>(), decision).prop_map(|(which, decision)| Event::Rule(which, decision)),
        2 => Just(Event::Confirm),
        2 => (1..120u32).prop_map(|hours| Event::Wait { hours }),
    ]
}

fn settings() -> impl Strategy<Value = StrategyPolicy> {
    let bounds = (select(vec![1, 2, 1_000]), select(vec![12, 50]), select(vec![0, 3]), 10..30u8);
    (select(vec![Mode::Auto, Mode::Propose]), select(COMMITMENTS.to_vec()), bounds).prop_map(
        |(mode, commitment, (max_running_discounts, max_discount_percent, pause_days, floor))| StrategyPolicy {
            mode,
            commitment,
            max_running_discounts,
            max_discount_percent,
            pause_between_discounts: DAY * pause_days,
            margin_floor_percent: floor.into(),
            ..StrategyPolicy::default()
        },
    )
}

fn shop_events_of(event: Event, shop: &mut Shop) -> Vec<ShopEvent> {
    match event {
        Event::Shop { event, .. } => vec![event],
        Event::Rule(which, decision) => {
            let open =
                shop.strategy.by_product().flat_map(|(id, intentions)| intentions.all().map(move |open| (id, open)));
            let decisions: Vec<_> = open
                .map(|(id, open)| ShopEvent::MerchantDecision {
                    terms: None,
                    product: id.clone(),
                    intention: open.id().clone(),
                    decision,
                })
                .collect();
            if decisions.is_empty() { decisions } else { vec![which.get(&decisions).clone()] }
        }
        Event::Confirm => {
            let outbox = shop.strategy.outbox();
            outbox
                .map(|(product, command)| ShopEvent::Done { product: product.clone(), command: command.clone() })
                .collect()
        }
        Event::Wait { hours } => {
            shop.now = after(shop.now, HOUR * hours);
            shop.due().into_iter().map(|product| ShopEvent::Due { product }).collect()
        }
    }
}

/// Calls `check` with the shop before and after every step of many seeded histories.
fn after_every_step(check: impl Fn(&Shop, &Percept<ShopEvent>, &Decision, &Shop)) {
    let config =
        ProptestConfig { rng_seed: RngSeed::Fixed(1995), failure_persistence: None, ..ProptestConfig::default() };
    proptest!(config, |(settings in settings(), events in prop::collection::vec(event(), 1..80))| {
        let mut shop = Shop::with(|policy| *policy = settings);
        for event in events {
            let age = if let Event::Shop { hours_old, .. } = event { HOUR * hours_old } else { Duration::ZERO };
            for event in shop_events_of(event, &mut shop) {
                let (earlier, percept) = (shop.clone(), Percept::new("feed", before(shop.now, age), event));
                let (_, decision) = shop.step(&percept);
                check(&earlier, &percept, &decision, &shop);
            }
        }
    });
}

#[test]
fn no_null_or_worthless_value_ever_becomes_a_belief() {
    after_every_step(|earlier, percept, _, shop| {
        let is_worthless = match &percept.content {
            ShopEvent::Price { price, .. } | ShopEvent::CompetitorPrice { price, .. } => {
                price.amount.is_none_or(|amount| amount <= dec!(0)) || price.currency != Some(Currency::CHF)
            }
            ShopEvent::Stock { quantity, .. } => quantity.is_none(),
            _ => false,
        };
        assert!(!is_worthless || (shop.beliefs == earlier.beliefs && shop.strategy == earlier.strategy));
        for variant in shop.beliefs.products().flat_map(|product| product.variants()) {
            assert!(variant.price().is_some_and(|price| price.value().amount > dec!(0)) && variant.stock().is_some());
        }
    });
}

#[test]
fn no_discount_passes_the_margin_floor_for_any_variant_tier_or_currency() {
    after_every_step(|_, _, _, shop| {
        let settings = &shop.policy.strategy;
        for discount in shop.open_discounts() {
            assert!((settings.min_discount_percent..=settings.max_discount_percent).contains(&discount.plan.percent));
            let keeps_floor = |price: Decimal, vat: Decimal, cost: Option<Decimal>| {
                let paid = (price * Decimal::from(100 - discount.plan.percent) / dec!(100)).trunc_with_scale(2);
                paid * (dec!(100) - settings.margin_floor_percent) >= cost.unwrap() * (dec!(100) + vat)
            };
            for variant in shop.beliefs.product(&discount.subject).unwrap().variants() {
                let cost = variant.cost().map(|cost| cost.value().amount);
                assert!(keeps_floor(variant.price().unwrap().value().amount, variant.vat_percent(), cost));
                assert!(variant.other_prices().iter().all(|point| keeps_floor(point.net.amount, dec!(0), point.cost)));
            }
        }
    });
}

#[test]
fn no_active_intention_contradicts_another_or_a_limit() {
    after_every_step(|_, _, _, shop| {
        let mut discounted = BTreeSet::new();
        for discount in shop.open_discounts().filter(|discount| discount.is_active()) {
            assert!(discounted.insert(&discount.subject), "two discounts on {}", discount.subject);
            assert!(shop.strategy.steers_on(&discount.plan.product).is_empty(), "{} is steered", discount.subject);
            assert!(
                shop.strategy
                    .intentions_for(&discount.plan.product)
                    .and_then(|intentions| intentions.rests_until)
                    .is_none_or(|end| end <= shop.now)
            );
        }
        assert!(discounted.len() <= shop.policy.strategy.max_running_discounts);
        assert_eq!(shop.steers().len(), BTreeSet::from_iter(shop.steers()).len());
        assert!(!shop.beliefs.is_paused() || (shop.steers().is_empty() && shop.discounts().is_empty()));
    });
}

#[test]
fn only_legal_transitions_occur_and_no_intention_goes_missing() {
    use Status::{Abandoned, Achieved, Active, Expired, Proposed};
    after_every_step(|_, _, decision, shop| {
        let mut statuses = BTreeMap::new();
        for change in &shop.status_changes {
            assert_eq!(statuses.insert(&change.intention, change.to), change.from);
            assert!(matches!(
                (change.from, change.to),
                (None, Proposed)
                    | (Some(Proposed), Active | Abandoned | Expired)
                    | (Some(Active), Achieved | Abandoned | Expired)
            ));
        }
        let held =
            shop.strategy.by_product().flat_map(|(_, intentions)| intentions.all()).map(|open| open.id().clone());
        statuses.retain(|_, status| status.is_open());
        assert_eq!(BTreeSet::from_iter(held), statuses.into_keys().cloned().collect());
        assert_eq!(decision.ended.len(), decision.status_changes.iter().filter(|change| !change.to.is_open()).count());
    });
}

#[test]
fn promotions_follow_active_discounts_and_a_proposal_needs_its_approval() {
    after_every_step(|earlier, percept, decision, shop| {
        let active =
            |shop: &Shop| shop.open_discounts().filter(|open| open.is_active()).map(|open| open.id.clone()).collect();
        let mut running: BTreeSet<_> = active(earlier);
        for command in &decision.commands {
            let id = command.intention();
            let starts = matches!(command, ShopCommand::StartPromotion { .. });
            assert!(if starts { running.insert(id.clone()) } else { running.remove(id) });
            let is_approval = matches!(&percept.content, ShopEvent::MerchantDecision { intention, decision: MerchantDecision::Approve, .. } if intention == id);
            assert!(!starts || is_approval || shop.policy.strategy.mode == Mode::Auto);
        }
        assert_eq!(running, active(shop));
    });
}

#[test]
fn one_step_settles_what_is_due() {
    after_every_step(|_, percept, _, shop| {
        assert!(!matches!(&percept.content, ShopEvent::Due { product } if shop.due().contains(product)));
    });
}

#[test]
fn repeating_a_percept_changes_nothing() {
    after_every_step(|earlier, percept, _, shop| {
        // A second sale, or a second sighting of a held price, is news. The store drops true repeats by their id.
        let verdict = earlier.clone().step(percept).0.verdict;
        if matches!(percept.content, ShopEvent::Sold { .. }) || verdict.parts().0 == "held" {
            return;
        }
        let mut again = shop.clone();
        let (revision, decision) = again.step(percept);
        if revision.verdict.parts().1 != faden_bdi::belief::Why::Confirmed {
            assert_eq!((decision.status_changes, decision.commands), (vec![], vec![]));
            assert_eq!(again.beliefs, shop.beliefs);
            assert_eq!(again.strategy, shop.strategy);
        }
    });
}

#[test]
fn the_records_that_a_step_names_restore_its_state() {
    fn stored<T: serde::Serialize + serde::de::DeserializeOwned>(record: &T) -> T {
        serde_json::from_slice(&serde_json::to_vec(record).unwrap()).unwrap()
    }
    after_every_step(|earlier, percept, decision, shop| {
        let by_product = decision.changed.iter().map(|id| (id.clone(), shop.strategy.intentions_for(id).map(stored)));
        assert_eq!(Intentions::restored(earlier.strategy.clone(), by_product), shop.strategy);
        let revision = earlier.beliefs.clone().revise(percept, shop.now, &shop.policy);
        let commanded =
            if let ShopEvent::Done { command, .. } = &percept.content { Some(command.product().clone()) } else { None };
        let product = commanded
            .or(revision.product)
            .map(|id| (id.clone(), shop.beliefs.product(id.as_str()).map(|product| stored(&**product))));
        assert_eq!(
            ShopBeliefs::restored(earlier.beliefs.clone(), product)
                .with_pause(shop.beliefs.is_paused())
                .with_response(shop.beliefs.response().map(stored)),
            shop.beliefs
        );
    });
}
