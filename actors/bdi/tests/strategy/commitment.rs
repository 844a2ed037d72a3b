//! Where the three commitment strategies part, and the cost model.

use faden_bdi::intention::{Kind, Reason, Status};
use faden_bdi::reconsider::strategy::Blocker;
use rust_decimal::dec;

use crate::shop::{COMMITMENTS, NONE, Shop, blockers};

/// Why the first intention of `kind` was abandoned by a blind, a single-minded and an open-minded agent.
fn abandoned(kind: Kind, story: impl Fn(&mut Shop)) -> [Option<Reason>; 3] {
    COMMITMENTS.map(|commitment| {
        let mut shop = Shop::committed(commitment);
        story(&mut shop);
        shop.ends(kind).first().filter(|(status, _)| *status == Status::Abandoned).map(|(_, reason)| *reason)
    })
}

#[test]
fn only_the_open_minded_follow_a_competitor_who_retreats_moves_or_falls_silent() {
    let after_189 = |next: fn(&mut Shop)| {
        abandoned(Kind::Discount, |shop| {
            shop.undercut("FLAG", 189);
            next(shop);
        })
    };
    assert_eq!(after_189(|shop| drop(shop.undercut("FLAG", 209))), [None, None, Some(Reason::CompetitorRetreated)]);
    assert_eq!(after_189(|shop| drop(shop.undercut("FLAG", 170))), [None, None, Some(Reason::Replanned)]);
    assert_eq!(after_189(|shop| shop.wait_days(8)), [None; 3]);
}

#[test]
fn only_the_blind_keep_what_has_become_unattainable() {
    let sold_out = |shop: &mut Shop| {
        shop.undercut("FLAG", 189);
        shop.list("FLAG", |sheet| sheet.variants.iter_mut().for_each(|variant| variant.stock = Some(0)));
    };
    assert_eq!(abandoned(Kind::Discount, sold_out), [None, Some(Reason::SoldOut), Some(Reason::SoldOut)]);
    let last_unit_gone = |shop: &mut Shop| {
        shop.stock("FLAG-43", 1);
        shop.stock("FLAG-43", 0);
    };
    assert_eq!(abandoned(Kind::Steer, last_unit_gone), [None, Some(Reason::SoldOut), Some(Reason::SoldOut)]);
    let neighbour_lacks_the_size = |shop: &mut Shop| {
        shop.stock("FLAG-43", 4);
        shop.undercut("FLAG", 153);
        shop.stock("NEAR-43", 0);
    };
    let unfit = Some(Reason::NeighbourUnfit);
    assert_eq!(abandoned(Kind::Discount, neighbour_lacks_the_size), [None, unfit, unfit]);
}

#[test]
fn the_open_minded_bring_the_discount_back_to_a_restocked_product() {
    let discounts = COMMITMENTS.map(|commitment| {
        let mut shop = Shop::committed(commitment);
        shop.stock("FLAG-43", 4);
        shop.undercut("FLAG", 153);
        shop.stock("FLAG-43", 30);
        shop.discounts().concat()
    });
    assert_eq!(discounts, ["NEAR 24", "NEAR 24", "FLAG 24"]);
}

#[test]
fn change_is_measured_since_commitment_and_not_since_the_last_percept() {
    let mut shop = Shop::new();
    shop.undercut("FLAG", 195);
    let weighed = [192, 189, 186, 183].map(|price| shop.undercut("FLAG", price).weighed);
    assert_eq!(weighed, [false, false, false, true]);
    assert_eq!(shop.discounts(), ["FLAG 17"]);
}

#[test]
fn a_switch_must_gain_more_than_it_costs_and_is_not_weighed_twice_on_the_same_market() {
    let mut shop = Shop::new();
    shop.undercut("FLAG", 172);
    assert_eq!(blockers(&shop.undercut("FLAG", 153)), [Blocker::SwitchCost]);
    assert!(!shop.stock("FLAG-42", 19).weighed);
    assert_eq!(shop.discounts(), ["FLAG 22"]);
}

#[test]
fn a_product_carries_one_discount_and_the_deeper_need_wins() {
    let mut shop = Shop::new();
    shop.undercut("NEAR", 205);
    shop.stock("FLAG-43", 4);
    shop.undercut("FLAG", 153);
    assert_eq!(shop.discounts(), ["NEAR 24"]);
    assert_eq!(shop.ends(Kind::Discount), [(Status::Abandoned, Reason::Superseded)]);
    shop.undercut("FLAG", 219);
    assert_eq!(shop.discounts(), ["NEAR 11"]);
}

#[test]
fn weights_move_both_thresholds_together() {
    let mut shop = Shop::new();
    shop.policy.desires.defend_market_share = dec!(3);
    for price in [210, 211, 210] {
        shop.undercut("FLAG", price);
    }
    assert_eq!((shop.discounts().concat().as_str(), shop.discounts_ever()), ("FLAG 5", 1));
    shop.policy.desires.defend_market_share = dec!(0);
    shop.review_all();
    assert_eq!(shop.discounts(), NONE);
}
