//! The threshold, the scarce flagship, and their edges. All of it holds under every commitment strategy.

use faden_bdi::catalogue::Catalogue;
use faden_bdi::command::ShopCommand;
use faden_bdi::desire::Desire::{self, AvoidStockOut, DefendMarketShare, ProtectMargin};
use faden_bdi::intention::{Kind, Reason, Status};
use faden_bdi::listing::PricePoint;
use faden_bdi::money::{Currency, Money};
use faden_bdi::percept::{Percept, ShopEvent};
use faden_bdi::reconsider::strategy::{Blocker, Decision};
use faden_bdi::time::after;
use rust_decimal::dec;

use crate::shop::{COMMITMENTS, DAY, NONE, Shop, blockers, rival};

fn under_every_commitment(example: impl Fn(Shop)) {
    COMMITMENTS.into_iter().map(Shop::committed).for_each(example);
}

fn ranking(decision: &Decision) -> Vec<Desire> {
    decision.desires[0].1.0.iter().map(|ranked| ranked.desire).collect()
}

#[test]
fn three_francs_under_our_price_change_a_belief_and_thirty_start_a_discount() {
    under_every_commitment(|mut shop| {
        let small = shop.undercut("FLAG", 216);
        assert_eq!(ranking(&small), [ProtectMargin, DefendMarketShare]);
        assert!(!small.weighed && small.changed.is_empty());
        let large = shop.undercut("FLAG", 189);
        assert_eq!(ranking(&large), [DefendMarketShare, ProtectMargin]);
        let (intention, until) = (shop.latest_discount(), after(shop.now, 10 * DAY));
        assert_eq!(
            large.commands,
            [ShopCommand::StartPromotion {
                intention,
                product: "FLAG".into(),
                percent: 14,
                until,
                audience: Default::default()
            }]
        );
    });
}

#[test]
fn ten_small_cuts_end_in_one_discount_committed_at_195() {
    under_every_commitment(|mut shop| {
        let weighed_at: Vec<_> =
            (1..=10).map(|cut| 219 - 3 * cut).filter(|price| shop.undercut("FLAG", *price).weighed).collect();
        assert_eq!((weighed_at, shop.discounts_ever()), (vec![195], 1));
        assert_eq!(shop.open_discounts().next().unwrap().committed_on.threat.theirs.value().amount, dec!(195));
    });
}

#[test]
fn a_jittering_competitor_does_not_make_the_plan_oscillate() {
    under_every_commitment(|mut shop| {
        for price in [195, 199, 194, 205, 196] {
            shop.undercut("FLAG", price);
        }
        assert_eq!((shop.discounts(), shop.discounts_ever()), (vec!["FLAG 11".to_owned()], 1));
    });
}

#[test]
fn the_lowest_of_several_competitors_counts() {
    under_every_commitment(|mut shop| {
        for (competitor, price) in [("a", 210), ("b", 189), ("c", 230)] {
            shop.hear(rival("FLAG-43", competitor, price));
        }
        assert_eq!(shop.discounts(), ["FLAG 14"]);
    });
}

#[test]
fn with_scarce_sizes_the_nearest_neighbour_is_discounted_and_steering_goes_on() {
    under_every_commitment(|mut shop| {
        shop.stock("FLAG-43", 4);
        shop.stock("FLAG-44", 6);
        let decision = shop.undercut("FLAG", 153);
        assert_eq!(ranking(&decision), [AvoidStockOut, DefendMarketShare, ProtectMargin]);
        assert_eq!(blockers(&decision), [Blocker::Intention(shop.strategy.steers_on(&"FLAG".into())[0].id.clone())]);
        assert_eq!(shop.steers(), ["FLAG-43"]);
        assert_eq!(shop.discounts(), ["NEAR 24"]);
    });
}

#[test]
fn a_discount_moves_on_whenever_its_product_gets_scarce() {
    under_every_commitment(|mut shop| {
        shop.undercut("FLAG", 189);
        for (sku, discounts) in [("FLAG-43", &["NEAR 18"][..]), ("NEAR-42", &["FAR 8"]), ("FAR-44", &[])] {
            shop.stock(sku, 2);
            assert_eq!(shop.discounts(), discounts);
        }
        assert_eq!(shop.ends(Kind::Discount), [(Status::Abandoned, Reason::StockScarce); 3]);
    });
}

#[test]
fn a_product_without_a_neighbour_gets_one_when_a_delivery_comes() {
    under_every_commitment(|mut shop| {
        for (sku, units) in [("FLAG-43", 4), ("NEAR-43", 7), ("FAR-43", 0)] {
            shop.stock(sku, units);
        }
        assert!(blockers(&shop.undercut("FLAG", 153)).contains(&Blocker::NoNeighbour));
        assert!(!shop.stock("FLAG-42", 19).weighed && !shop.undercut("FLAG", 155).weighed);
        shop.stock("FAR-43", 8);
        assert_eq!(shop.discounts(), ["FAR 22"]);
    });
}

#[test]
fn a_sold_out_product_is_discounted_once_it_is_back() {
    under_every_commitment(|mut shop| {
        shop.list("FLAG", |sheet| sheet.variants.iter_mut().for_each(|variant| variant.stock = Some(0)));
        assert_eq!(blockers(&shop.undercut("FLAG", 189)), [Blocker::SoldOut]);
        shop.stock("FLAG-42", 10);
        assert_eq!(shop.discounts(), ["FLAG 14"]);
    });
}

#[test]
fn scarcity_begins_at_four_units_and_ends_at_eight() {
    under_every_commitment(|mut shop| {
        for (units, is_steered) in [(5, false), (4, true), (7, true), (8, false), (5, false)] {
            shop.stock("FLAG-43", units);
            assert_eq!(shop.steers().len(), usize::from(is_steered), "at {units} units");
        }
        assert_eq!(shop.ends(Kind::Steer), [(Status::Achieved, Reason::Restocked)]);
    });
}

#[test]
fn steering_is_renewed_at_its_deadline_while_stock_is_short() {
    under_every_commitment(|mut shop| {
        shop.stock("FLAG-43", 4);
        shop.stock("FLAG-43", 6);
        shop.wait_days(30);
        assert_eq!(
            (shop.ends(Kind::Steer), shop.steers()),
            (vec![(Status::Expired, Reason::Deadline)], vec!["FLAG-43"])
        );
    });
}

#[test]
fn stock_that_sets_no_limit_is_never_scarce() {
    under_every_commitment(|mut shop| {
        shop.list("FLAG", |sheet| sheet.variants[1].limits.sells_without_stock = true);
        shop.stock("FLAG-43", 1);
        shop.undercut("FLAG", 153);
        assert_eq!(shop.discounts(), ["FLAG 24"]);
    });
}

#[test]
fn a_thin_margin_or_an_unknown_cost_means_no_discount() {
    under_every_commitment(|mut shop| {
        shop.list("FLAG", |sheet| sheet.variants[2].cost = None);
        for (product, price) in [("THIN", 99), ("FLAG", 189)] {
            assert_eq!(blockers(&shop.undercut(product, price)), [Blocker::MarginFloor]);
        }
        assert_eq!(shop.discounts(), NONE);
    });
}

#[test]
fn a_running_discount_is_replaced_or_ended_when_a_cost_or_tier_price_moves() {
    under_every_commitment(|mut shop| {
        let tier = |cost| vec![PricePoint { net: Money::new(dec!(200), Currency::EUR), cost }];
        shop.undercut("FLAG", 153);
        shop.list("FLAG", |sheet| sheet.variants[0].cost = Some(dec!(130)));
        assert_eq!(shop.discounts(), ["FLAG 17"]);
        shop.list("FLAG", |sheet| sheet.variants[1].other_prices = tier(Some(dec!(140.4))));
        assert_eq!(shop.discounts(), ["FLAG 10"]);
        shop.list("FLAG", |sheet| sheet.variants[1].other_prices = tier(None));
        assert_eq!(shop.discounts(), NONE);
        assert_eq!(shop.ends(Kind::Discount), [(Status::Abandoned, Reason::MarginFloor); 3]);
    });
}

#[test]
fn a_discount_is_achieved_when_the_list_price_comes_down_to_the_competitor() {
    under_every_commitment(|mut shop| {
        shop.undercut("FLAG", 189);
        shop.price("FLAG", 189);
        assert_eq!(shop.ends(Kind::Discount), [(Status::Achieved, Reason::PriceMatched)]);
        assert_eq!(shop.discounts(), NONE);
    });
}

#[test]
fn delisting_ends_all_that_concerns_a_product() {
    under_every_commitment(|mut shop| {
        shop.stock("FLAG-43", 4);
        shop.undercut("FLAG", 153);
        shop.hear(ShopEvent::Delisted { product: "NEAR".into() });
        assert_eq!(shop.discounts(), ["FAR 22"]);
        shop.hear(ShopEvent::Delisted { product: "FLAG".into() });
        assert_eq!(shop.strategy.by_product().count(), 0);
    });
}

#[test]
fn a_discount_expires_without_traffic_and_is_renewed_only_on_a_current_price() {
    under_every_commitment(|mut shop| {
        shop.undercut("FLAG", 189);
        shop.wait_days(6);
        shop.undercut("FLAG", 189);
        shop.wait_days(4);
        assert_eq!((shop.ends(Kind::Discount), shop.discounts_ever()), (vec![(Status::Expired, Reason::Deadline)], 2));
        shop.wait_days(10);
        assert_eq!(shop.discounts(), NONE);
    });
}

#[test]
fn shoppers_hear_of_a_discount_only_once_the_shop_has_confirmed_it() {
    let mut shop = Shop::new();
    let offered = |shop: &Shop| {
        let catalogue = Catalogue { beliefs: &shop.beliefs, quotes: &Default::default(), now: shop.now };
        catalogue.offers(&shop.strategy, [&"FLAG".into()]).iter().next().unwrap().discount
    };
    shop.step(&Percept::new("feed", shop.now, rival("FLAG", "rival", 189)));
    assert_eq!((offered(&shop), shop.strategy.outbox().count()), (None, 1));
    shop.stock("BOOT-42", 19);
    assert_eq!((offered(&shop).map(|discount| discount.percent), shop.strategy.outbox().count()), (Some(14), 0));
}

#[test]
fn a_step_with_too_much_to_weigh_leaves_the_rest_due() {
    let mut shop = Shop::new();
    shop.stock("NEAR-43", 0);
    shop.stock("FAR-43", 0);
    shop.stock("FLAG-43", 0);
    for copy in 0..100 {
        shop.list(&format!("COPY{copy}"), |sheet| sheet.variants[1].stock = Some(1));
        shop.undercut(&format!("COPY{copy}"), 189);
    }
    shop.stock("NEAR-43", 20);
    assert!(!shop.due().is_empty());
    shop.wait_days(0);
    assert_eq!((shop.due().len(), shop.discounts()), (0, vec!["NEAR 18".to_owned()]));
}
