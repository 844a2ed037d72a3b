//! Proposals, the merchant's decisions and the pause switch.

use faden_bdi::command::ShopCommand;
use faden_bdi::intention::{Kind, Reason, Status};
use faden_bdi::percept::{MerchantDecision, ShopEvent};
use faden_bdi::policy::Mode;
use faden_bdi::reconsider::strategy::{Blocker, StrategyIntention};
use faden_bdi::time::after;
use rust_decimal::dec;

use crate::shop::{COMMITMENTS, DAY, NONE, Shop, blockers};

#[test]
fn a_proposal_reaches_the_shop_on_approval_and_runs_ten_days_from_then() {
    let mut shop = Shop::proposing();
    assert_eq!(shop.undercut("FLAG", 189).commands, []);
    shop.wait_days(2);
    let intention = shop.latest_discount();
    let commands = shop.rule(&intention, MerchantDecision::Approve).commands;
    assert!(matches!(commands[..], [ShopCommand::StartPromotion { until, .. }] if until == after(shop.now, 10 * DAY)));
    for decision in [MerchantDecision::Approve, MerchantDecision::Reject] {
        assert_eq!(shop.rule(&intention, decision).changed, []);
    }
}

#[test]
fn approval_starts_nothing_that_no_longer_holds() {
    let approve_after = |change: fn(&mut Shop)| {
        let mut shop = Shop::proposing();
        shop.undercut("FLAG", 153);
        let intention = shop.latest_discount();
        change(&mut shop);
        assert_eq!(shop.rule(&intention, MerchantDecision::Approve).commands, []);
        shop.ends(Kind::Discount)[0].1
    };
    assert_eq!(approve_after(|shop| shop.now = after(shop.now, 4 * DAY)), Reason::Deadline);
    assert_eq!(approve_after(|shop| shop.policy.strategy.margin_floor_percent = dec!(30)), Reason::MarginFloor);
    assert_eq!(
        approve_after(|shop| shop.policy.beliefs.competitor_price_max_age = std::time::Duration::ZERO),
        Reason::CompetitorPriceStale
    );
    assert_eq!(approve_after(|shop| drop(shop.stock("FLAG-43", 1))), Reason::StockScarce);
    assert_eq!(approve_after(|shop| drop(shop.undercut("FLAG", 190))), Reason::Replanned);
}

#[test]
fn an_approved_discount_runs_on_until_its_successor_is_approved() {
    let mut shop = Shop::proposing();
    shop.undercut("FLAG", 189);
    shop.rule(&shop.latest_discount(), MerchantDecision::Approve);
    for (price, discounts) in
        [(170, &["FLAG 14", "FLAG 23?"][..]), (188, &["FLAG 14"]), (153, &["FLAG 14", "FLAG 24?"])]
    {
        assert_eq!(shop.undercut("FLAG", price).commands, []);
        assert_eq!(shop.discounts(), discounts);
    }
    let mut refused = shop.clone();
    refused.rule(&shop.latest_discount(), MerchantDecision::Reject);
    refused.undercut("FLAG", 152);
    assert_eq!(refused.discounts(), ["FLAG 14"]);
    let commands = shop.rule(&shop.latest_discount(), MerchantDecision::Approve).commands;
    assert!(matches!(
        commands[..],
        [ShopCommand::EndPromotion { .. }, ShopCommand::StartPromotion { percent: 24, .. }]
    ));
}

#[test]
fn what_the_merchant_turned_down_comes_back_only_after_a_material_change() {
    for (mode, decision, reason) in [
        (Mode::Propose, MerchantDecision::Reject, Reason::Rejected),
        (Mode::Propose, MerchantDecision::End, Reason::EndedByHand),
        (Mode::Auto, MerchantDecision::End, Reason::EndedByHand),
        (Mode::Auto, MerchantDecision::SwitchedOff, Reason::SwitchedOff),
    ] {
        let mut shop = Shop::with(|settings| settings.mode = mode);
        shop.undercut("FLAG", 189);
        shop.rule(&shop.latest_discount(), decision);
        assert_eq!(shop.ends(Kind::Discount), [(Status::Abandoned, reason)]);
        shop.wait_days(20);
        shop.review_all();
        assert_eq!(blockers(&shop.undercut("FLAG", 185)), [Blocker::Rejection]);
        shop.undercut("FLAG", 175);
        assert_eq!(shop.discounts_ever(), 2);
    }
}

#[test]
fn a_discount_ended_by_hand_is_not_replaced_by_one_that_waited_for_the_product() {
    let mut shop = Shop::new();
    shop.stock("FLAG-43", 4);
    shop.undercut("FLAG", 153);
    shop.undercut("NEAR", 200);
    let (product, intention) = ("NEAR".into(), shop.latest_discount());
    shop.hear(ShopEvent::MerchantDecision { product, intention, decision: MerchantDecision::SwitchedOff, terms: None });
    shop.stock("FLAG-44", 4);
    assert_eq!(shop.discounts(), NONE);
}

#[test]
fn steering_ended_by_hand_returns_with_the_next_shortage() {
    let mut shop = Shop::new();
    shop.stock("FLAG-43", 4);
    shop.rule(&shop.strategy.steers_on(&"FLAG".into())[0].id.clone(), MerchantDecision::End);
    shop.stock("FLAG-43", 1);
    assert_eq!(shop.steers(), NONE);
    shop.stock("FLAG-43", 20);
    shop.stock("FLAG-43", 3);
    assert_eq!(shop.steers(), ["FLAG-43"]);
}

#[test]
fn the_pause_ends_every_intention_and_promotion_until_it_is_lifted() {
    for commitment in COMMITMENTS {
        let mut shop = Shop::committed(commitment);
        shop.stock("FLAG-43", 4);
        shop.undercut("FLAG", 153);
        assert!(matches!(
            shop.hear(ShopEvent::Pause { paused: true }).commands[..],
            [ShopCommand::EndPromotion { .. }]
        ));
        shop.undercut("BOOT", 176);
        assert_eq!((shop.strategy.by_product().count(), shop.beliefs.product("NEAR").unwrap().promotion()), (0, None));
        shop.hear(ShopEvent::Pause { paused: false });
        shop.review_all();
        assert_eq!(shop.discounts(), ["BOOT 20", "NEAR 24"]);
    }
}

#[test]
fn open_proposals_start_when_the_mode_becomes_auto() {
    let mut shop = Shop::proposing();
    shop.undercut("FLAG", 189);
    shop.policy.strategy.mode = Mode::Auto;
    shop.review_all();
    assert_eq!((shop.discounts().concat().as_str(), shop.discounts_ever()), ("FLAG 14", 1));
}

#[test]
fn an_ended_intention_is_read_back_with_its_history() {
    let mut shop = Shop::proposing();
    let before = shop.now;
    shop.undercut("FLAG", 189);
    let proposed = shop.now;
    let ended = shop.rule(&shop.latest_discount(), MerchantDecision::Reject).ended.remove(0);
    let stored: StrategyIntention = serde_json::from_str(&serde_json::to_string(&ended).unwrap()).unwrap();
    assert_eq!((&stored, stored.product().as_str()), (&ended, "FLAG"));
    let statuses = [before, proposed, shop.now]
        .map(|time| stored.transitions().iter().rfind(|it| it.at <= time).map(|it| it.status));
    assert_eq!(statuses, [None, Some(Status::Proposed), Some(Status::Abandoned)]);
}
