//! An approval holds for the figures that were seen, a discount for its time, and a reason names what has changed.

use faden_bdi::belief::{Verdict, Why};
use faden_bdi::intention::{Kind, Reason, Status};
use faden_bdi::percept::{MerchantDecision, ShopEvent};
use faden_bdi::policy::Edition;
use faden_bdi::reconsider::strategy::Terms;
use rust_decimal::dec;

use crate::shop::{DAY, NONE, Shop, rival};

fn terms(shop: &Shop) -> Terms {
    Terms::of(shop.open_discounts().last().unwrap(), &shop.beliefs, shop.now, &shop.policy).unwrap()
}

fn approve(shop: &mut Shop, terms: String) {
    let (intention, decision) = (shop.latest_discount(), MerchantDecision::Approve);
    shop.hear(ShopEvent::MerchantDecision { product: "FLAG".into(), intention, decision, terms: Some(terms) });
}

fn sold_out(subject: &str) -> ShopEvent {
    ShopEvent::CompetitorSoldOut { subject: subject.into(), competitor: "RIVAL".into() }
}

#[test]
fn an_approval_starts_nothing_once_a_figure_has_moved() {
    let changes: [fn(&mut Shop); 4] = [
        |shop| drop(shop.price("FLAG", 215)),
        |shop| drop(shop.list("FLAG", |sheet| sheet.variants[2].cost = Some(dec!(124)))),
        |shop| drop(shop.stock("FLAG-42", 11)),
        |shop| drop(shop.undercut("FLAG", 188)),
    ];
    for change in changes {
        let mut shop = Shop::proposing();
        shop.undercut("FLAG", 189);
        let seen = terms(&shop).digest;
        shop.undercut("FLAG", 189);
        assert_eq!(terms(&shop).digest, seen, "the same price again changes no figure");
        change(&mut shop);
        approve(&mut shop, seen);
        assert_eq!(shop.discounts(), ["FLAG 14?"]);
        let present = terms(&shop).digest;
        approve(&mut shop, present);
        assert_eq!(shop.discounts(), ["FLAG 14"]);
    }
}

#[test]
fn a_price_stands_with_its_own_variants_margin() {
    let mut shop = Shop::proposing();
    shop.price("FLAG-44", 259);
    shop.undercut("FLAG-44", 220);
    let terms = terms(&shop);
    let margins = [terms.reduced_margin_percent, terms.lowest_margin_percent].map(|it| it.unwrap().round_dp(1));
    assert_eq!((terms.reduced_price.rounded(), margins), (dec!(217.56), [dec!(40.4), dec!(29.5)]));
}

#[test]
fn a_discount_runs_its_ten_days_on_one_sighting_and_is_not_renewed_on_it() {
    for (edition, on_day_nine, end) in [
        (Edition::Second, &["FLAG 14"][..], (Status::Expired, Reason::Deadline)),
        (Edition::First, &NONE, (Status::Abandoned, Reason::CompetitorPriceStale)),
    ] {
        let mut shop = Shop::new();
        shop.policy.edition = edition;
        shop.undercut("FLAG", 189);
        shop.wait_days(8);
        shop.hear(rival("FLAG", "dearer", 230));
        shop.price("FLAG", 240);
        shop.wait_days(1);
        assert_eq!(shop.discounts(), on_day_nine);
        shop.wait_days(2);
        assert_eq!((shop.ends(Kind::Discount), shop.due().len()), (vec![end], 0));
    }
}

#[test]
fn our_own_cut_is_the_reason_also_when_it_comes_with_the_catalogue() {
    let mut shop = Shop::new();
    shop.undercut("FLAG", 189);
    let mut sheet = crate::shop::sheet("FLAG");
    sheet.variants.iter_mut().for_each(|variant| variant.price = Some(dec!(195)));
    let (revision, _) = shop.step(&faden_bdi::percept::Percept::new("file", shop.now, ShopEvent::listed(sheet)));
    assert_eq!((revision.changes[0].belief.as_str(), revision.changes[0].to.as_deref()), ("price", Some("CHF 195.00")));
    assert_eq!(shop.ends(Kind::Discount), [(Status::Abandoned, Reason::OwnPriceCut)]);
}

#[test]
fn an_offer_that_is_sold_out_is_withdrawn_until_a_newer_price() {
    let mut shop = Shop::new();
    shop.undercut("FLAG", 189);
    assert_eq!(shop.verdict(sold_out("FLAG"), DAY), Verdict::Rejected(Why::OlderObservation));
    shop.hear(sold_out("FLAG-42"));
    assert_eq!(shop.discounts(), ["FLAG 14"], "one size is not the product");
    shop.hear(sold_out("FLAG"));
    assert_eq!(shop.ends(Kind::Discount), [(Status::Abandoned, Reason::CompetitorSoldOut)]);
    assert_eq!(shop.verdict(rival("FLAG", "rival", 189), DAY), Verdict::Rejected(Why::OlderObservation));
    shop.undercut("FLAG", 189);
    assert_eq!(shop.discounts(), ["FLAG 14"]);
}

#[test]
fn of_too_many_offers_the_cheapest_stays() {
    let mut shop = Shop::new();
    shop.undercut("FLAG", 189);
    (0..300).for_each(|other| drop(shop.hear(rival("FLAG", &format!("shop {other}"), 215))));
    let rivals = shop.beliefs.product("FLAG").unwrap().rivals();
    assert!(rivals.len() == 256 && rivals.iter().any(|rival| rival.name() == "rival"));
}
