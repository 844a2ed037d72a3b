//! The cost model: what is learned from orders, and which discounts follow.

use faden_bdi::belief::product::Product;
use faden_bdi::belief::response::Response;
use faden_bdi::forecast::Forecast;
use faden_bdi::intention::{Kind, Reason, Status};
use faden_bdi::percept::ShopEvent;
use faden_bdi::policy::{Audience, Mode, Rule, StrategyPolicy};
use faden_bdi::reconsider::strategy::{Blocker, StrategyIntention};
use rust_decimal::{Decimal, dec};

use crate::shop::{DAY, NONE, PRODUCTS, Shop, blockers};

const USUAL: u32 = 6;

fn sell(shop: &mut Shop, product: &str, units: u32) {
    for _ in 0..units {
        shop.hear(ShopEvent::Sold { subject: format!("{product}-43"), quantity: 1 });
    }
}

/// Eight weeks in which a competitor undercuts each product by 15 % for a week at a time, and nobody answers.
/// Meanwhile it sells `undercut` units a day.
fn after_trading(undercut: u32, settings: impl FnOnce(&mut StrategyPolicy)) -> Shop {
    let mut shop = Shop::with(settings);
    shop.hear(ShopEvent::Pause { paused: true });
    for (id, ..) in PRODUCTS {
        shop.list(id, |sheet| sheet.variants.iter_mut().for_each(|variant| variant.stock = Some(900)));
    }
    for day in 0..57 {
        for (id, _, price, _) in PRODUCTS {
            let is_cut = day / 7 % 2 == 1;
            shop.undercut(id, if is_cut { price * 85 / 100 } else { price });
            sell(&mut shop, id, if is_cut { undercut } else { USUAL });
        }
        shop.wait_days(1);
    }
    shop.hear(ShopEvent::Pause { paused: false });
    shop
}

fn forecast(shop: &Shop) -> Forecast {
    *shop.open_discounts().last().unwrap().plan.forecast.clone().unwrap()
}

#[test]
fn the_same_undercut_is_answered_where_shoppers_leave_and_not_where_they_stay() {
    let mut hunters = after_trading(1, |_| {});
    hunters.undercut("BOOT", 187);
    let paying = forecast(&hunters);
    assert!(paying.low > Decimal::ZERO && paying.low < paying.gain && paying.gain < paying.high, "{paying:?}");
    assert_eq!(paying.gain, paying.won - paying.given_away - paying.stock - dec!(25));
    assert!((dec!(75)..dec!(90)).contains(&paying.evidence.lost_percent), "five of six leave: {paying:?}");
    assert!((dec!(36)..dec!(48)).contains(&paying.evidence.weekly_units), "{paying:?}");

    let mut loyal = after_trading(USUAL, |settings| settings.max_trials = 0);
    let [Blocker::Unprofitable(losing)] = &blockers(&loyal.undercut("BOOT", 187))[..] else { panic!("no forecast") };
    assert!(losing.gain < Decimal::ZERO && losing.evidence.lost_percent < dec!(10), "{losing:?}");
    assert_eq!(loyal.discounts(), NONE);
}

#[test]
fn the_rule_match_minds_no_evidence() {
    let mut shop = after_trading(USUAL, |settings| settings.rule = Rule::Match);
    shop.undercut("BOOT", 187);
    assert_eq!(shop.discounts(), ["BOOT 15"]);
}

#[test]
fn the_campaigns_cost_and_scant_stock_count_against_a_discount() {
    let mut dear = after_trading(1, |settings| settings.campaign_cost = dec!(9000));
    assert!(matches!(blockers(&dear.undercut("BOOT", 187))[..], [Blocker::Unprofitable(_)]));
    let with_stock = |units| {
        let mut shop = after_trading(1, |_| {});
        shop.stock("BOOT-43", units);
        shop.undercut("BOOT", 187);
        forecast(&shop)
    };
    let (ample, scant) = (with_stock(900), with_stock(170));
    assert!(ample.stock.is_zero() && scant.stock > Decimal::ZERO && scant.gain < ample.gain, "{ample:?} {scant:?}");
}

#[test]
fn the_best_depth_can_be_less_than_matching_and_never_passes_the_floor() {
    let mut shop = after_trading(4, |_| {});
    shop.undercut("BOOT", 160);
    let percent = shop.open_discounts().map(|it| it.plan.percent).max().unwrap_or_default();
    assert!(percent < 28, "{percent} % would match");
    let mut shop = after_trading(1, |settings| settings.margin_floor_percent = dec!(40));
    shop.undercut("BOOT", 187);
    assert_eq!(shop.discounts(), ["BOOT 9"]);
}

#[test]
fn while_evidence_is_thin_only_so_many_trials_run() {
    for (limit, expected) in [(0, &NONE[..]), (1, &["FLAG 14"]), (3, &["BOOT 15", "FLAG 14"])] {
        let mut shop = Shop::with(|settings| settings.max_trials = limit);
        sell(&mut shop, "FAR", 1);
        shop.undercut("FLAG", 189);
        let blocked = blockers(&shop.undercut("BOOT", 187));
        assert_eq!(shop.discounts(), expected);
        assert_eq!(blocked == [Blocker::TooManyTrials], limit < 3);
        shop.undercut("FLAG", 219);
        assert_eq!(shop.discounts().len(), limit.min(1), "a free place goes to the next");
    }
}

#[test]
fn a_discount_that_wins_nothing_is_given_up_and_its_loss_is_on_record() {
    let mut shop =
        after_trading(2, |settings| (settings.audience, settings.discount_duration) = (Audience::Everyone, 30 * DAY));
    let mut ended = Vec::new();
    for _ in 0..25 {
        ended.extend(shop.undercut("BOOT", 187).ended);
        sell(&mut shop, "BOOT", 1);
        shop.wait_days(1);
    }
    assert_eq!(shop.ends(Kind::Discount), [(Status::Abandoned, Reason::Losing)]);
    assert_eq!(shop.discounts(), NONE, "it is not started again");
    let Some(StrategyIntention::Discount(first)) = ended.first() else { panic!("none has ended") };
    let outcome = first.plan.outcome.as_ref().unwrap();
    assert!(outcome.gain() < Decimal::ZERO && outcome.gross_profit < outcome.units * dec!(93), "{outcome:?}");
    assert!(outcome.units_without > outcome.units * dec!(1.4), "{outcome:?}");
}

#[test]
fn a_proposal_is_not_made_anew_each_day() {
    let mut shop = after_trading(1, |settings| settings.mode = Mode::Propose);
    for _ in 0..2 {
        shop.undercut("BOOT", 187);
        sell(&mut shop, "BOOT", 1);
        shop.wait_days(1);
    }
    assert_eq!(shop.discounts_ever(), 1);
}

#[test]
fn a_discount_for_everyone_reaches_more_shoppers() {
    let units = |audience| {
        let mut shop = after_trading(1, |settings| settings.audience = audience);
        shop.undercut("BOOT", 187);
        assert_eq!(shop.open_discounts().last().unwrap().plan.audience, audience);
        forecast(&shop).units
    };
    assert!(units(Audience::Everyone) > units(Audience::Subscribers));
}

#[test]
fn what_is_learned_is_read_back_to_the_bit() {
    let shop = after_trading(1, |_| {});
    let (response, product) = (shop.beliefs.response().unwrap(), shop.beliefs.product("BOOT").unwrap());
    assert_eq!(serde_json::from_str::<Response>(&serde_json::to_string(response).unwrap()).unwrap(), *response);
    assert_eq!(serde_json::from_str::<Product>(&serde_json::to_string(product).unwrap()).unwrap(), **product);
}
