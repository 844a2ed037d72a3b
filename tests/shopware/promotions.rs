//! faden's promotions among the merchant's.

use chrono::{TimeDelta, Utc};
use faden_actors::ports::shop::{Audit, Promotion, Shop, ShopError};
use faden_bdi::belief::quotes::Displacement;
use serde_json::{Value, json};

use crate::harness::{Client, connected};
use crate::recorded::id;
use crate::stand_in::{Answer, Fault, StandIn};

const FULL_PRICE: &str = "CHF 448.00";
const WITH_OURS: &str = "CHF 390.75";
const WITH_VOUCHER: &str = "CHF 403.20";

async fn start(client: &Client) -> (Promotion, Audit) {
    let promotion = client.promotion("discount-1", "KAMM", 25).await;
    let audit = client.shopware.start_promotion(&promotion).await.unwrap();
    (promotion, audit)
}

async fn audit(client: &Client, promotion: &Promotion) -> Audit {
    client.shopware.audit(std::slice::from_ref(promotion), Utc::now()).await.unwrap()
}

/// What the discounted shoe and another one cost together.
async fn total(shop: &StandIn, client: &Client, token: &str, code: Option<&str>) -> String {
    shop.world().visitor(token).lines.clear();
    shop.world().visitor(token).codes = Vec::from_iter(code.map(String::from));
    ["KAMM-43", "GRAT-43"].iter().for_each(|sku| shop.world().put_in_cart(token, sku, 1));
    client.cart(token).await.total.unwrap().to_string()
}

async fn subscribers_total(shop: &StandIn, client: &Client, code: Option<&str>) -> String {
    let token = shop.world().subscriber("anna");
    total(shop, client, &token, code).await
}

#[tokio::test]
async fn it_discounts_exactly_its_product_for_confirmed_subscribers_until_its_end() {
    let (shop, client) = connected().await;
    let (promotion, audit) = start(&client).await;
    assert!(audit.warnings.is_empty() && audit.switched_off.is_empty());
    assert_eq!(subscribers_total(&shop, &client, None).await, WITH_OURS);
    shop.world().customer("ben").newsletter = Some("notSet");
    let unconfirmed = shop.world().log_in("t", "ben");
    for token in ["visitor", &unconfirmed] {
        assert_eq!(total(&shop, &client, token, None).await, FULL_PRICE);
    }
    shop.world().clock = Some(promotion.until + TimeDelta::seconds(1));
    assert_eq!(subscribers_total(&shop, &client, None).await, FULL_PRICE);
}

#[tokio::test]
async fn an_answer_that_is_not_shopwares_does_not_count_as_a_write() {
    let (shop, client) = connected().await;
    let nonsense = || [Fault::Answer(Answer::json(200, &json!({})))];
    shop.fail("/api/_action/sync", nonsense());
    let (promotion, _) = start(&client).await;
    assert_eq!(subscribers_total(&shop, &client, None).await, WITH_OURS);
    shop.fail("/api/promotion/", nonsense());
    client.shopware.end_promotion(&promotion.intention).await.unwrap();
    assert_eq!(subscribers_total(&shop, &client, None).await, FULL_PRICE);
}

#[tokio::test]
async fn a_retry_makes_no_second_one_and_does_not_revive_what_the_merchant_switched_off() {
    let (shop, client) = connected().await;
    shop.fail("/api/promotion", [Fault::LostAnswer]);
    let (promotion, _) = start(&client).await;
    shop.world().promotions[0]["active"] = false.into();
    let audit = client.replica(|_| {}).start_promotion(&promotion).await.unwrap();
    assert_eq!(audit.switched_off, [promotion.intention]);
    let world = shop.world();
    assert_eq!((world.promotions.len(), world.rules.len(), &world.promotions[0]["active"]), (1, 2, &json!(false)));
}

#[tokio::test]
async fn the_merchants_voucher_wins_and_free_shipping_is_no_obstacle() {
    let (shop, client) = connected().await;
    shop.world().merchant_promotion("Winter", Some("WINTER"));
    shop.world().merchant_promotion("Gratisversand", None)["discounts"][0]["scope"] = "delivery".into();
    assert_eq!(start(&client).await.1.warnings, [""; 0]);
    assert_eq!(subscribers_total(&shop, &client, None).await, WITH_OURS);
    assert_eq!(subscribers_total(&shop, &client, Some("WINTER")).await, WITH_VOUCHER);

    shop.world().visitor("t").codes.push("WINTER".into());
    assert_eq!(client.set_line("t", "LUX400", 1).await.unwrap().total.unwrap().to_string(), "CHF 61.00");
}

#[tokio::test]
async fn a_voucher_made_later_stops_stacking_at_the_next_audit() {
    let (shop, client) = connected().await;
    let (promotion, _) = start(&client).await;
    shop.world().merchant_promotion("Winter", Some("WINTER"));
    assert_eq!(subscribers_total(&shop, &client, Some("WINTER")).await, "CHF 345.95");
    audit(&client, &promotion).await;
    audit(&client, &promotion).await;
    assert_eq!(subscribers_total(&shop, &client, Some("WINTER")).await, WITH_VOUCHER);
    assert_eq!(shop.calls("PATCH /api/promotion").len(), 1, "exclusions that are right are left alone");
}

#[tokio::test]
async fn two_of_fadens_apply_side_by_side() {
    let (shop, client) = connected().await;
    let (first, _) = start(&client).await;
    let second = client.promotion("discount-2", "GRAT", 10).await;
    client.shopware.start_promotion(&second).await.unwrap();
    assert_eq!(client.shopware.audit(&[first, second], Utc::now()).await.unwrap().warnings, [""; 0]);
    assert_eq!(subscribers_total(&shop, &client, None).await, "CHF 368.85");
}

#[tokio::test]
async fn the_merchant_is_warned_of_a_promotion_that_silences_or_ties_with_it() {
    let (shop, client) = connected().await;
    shop.world().merchant_promotion("Lampenwoche", None);
    shop.world().merchant_promotion("Treue", Some("TREUE"))["priority"] = 0.into();
    shop.world().merchant_promotion("Vorbei", None)["validUntil"] = "2020-01-01T00:00:00Z".into();
    let (promotion, created) = start(&client).await;
    for warnings in [created.warnings, audit(&client, &promotion).await.warnings] {
        let [silences, ties] = &warnings[..] else { panic!("{warnings:?}") };
        assert!(silences.contains("Lampenwoche") && silences.contains("silences"));
        assert!(ties.contains("Treue") && ties.contains("priority 0"));
    }
}

#[tokio::test]
async fn ending_switches_it_off_and_keeps_it() {
    let (shop, client) = connected().await;
    let (promotion, _) = start(&client).await;
    for intention in [&promotion.intention, &promotion.intention, &"never created".into()] {
        client.shopware.end_promotion(intention).await.unwrap();
    }
    assert_eq!((shop.calls("PATCH").len(), subscribers_total(&shop, &client, None).await.as_str()), (1, FULL_PRICE));
    assert_eq!(shop.world().promotions.len(), 1);
}

#[tokio::test]
async fn one_that_the_merchant_switches_off_or_deletes_is_reported_and_left_so() {
    let (shop, client) = connected().await;
    let (promotion, _) = start(&client).await;
    assert_eq!(audit(&client, &promotion).await.switched_off, []);
    shop.world().promotions[0]["active"] = false.into();
    assert_eq!(audit(&client, &promotion).await.switched_off, ["discount-1".into()]);
    shop.world().promotions.clear();
    assert_eq!(audit(&client, &promotion).await.switched_off, ["discount-1".into()]);
    assert!(shop.calls("PATCH").is_empty());
}

#[tokio::test]
async fn one_whose_terms_are_not_the_committed_ones_is_switched_off() {
    let (shop, client) = connected().await;
    let (promotion, _) = start(&client).await;
    let committed = shop.world().promotions[0].clone();
    let edits: [fn(&mut Value); 16] = [
        |stored| stored["discounts"][0]["value"] = 60.into(),
        |stored| stored["discounts"][0]["type"] = "fixed_unit".into(),
        |stored| stored["discounts"][0]["scope"] = "delivery".into(),
        |stored| stored["discounts"][0]["maxValue"] = 5.into(),
        |stored| stored["discounts"][0]["applierKey"] = "1".into(),
        |stored| stored["discounts"][0]["considerAdvancedRules"] = false.into(),
        |stored| stored["personaRules"] = json!([]),
        |stored| stored["orderRules"] = stored["cartRules"].clone(),
        |stored| stored["validUntil"] = Value::Null,
        |stored| stored["validFrom"] = stored["validUntil"].clone(),
        |stored| stored["useCodes"] = true.into(),
        |stored| stored["priority"] = 5.into(),
        |stored| stored["preventCombination"] = true.into(),
        |stored| stored["customerRestriction"] = true.into(),
        |stored| stored["maxRedemptionsGlobal"] = 3.into(),
        |stored| stored["salesChannels"][0]["salesChannelId"] = id("outlet").into(),
    ];
    for edit in edits {
        shop.world().promotions[0] = committed.clone();
        edit(&mut shop.world().promotions[0]);
        let audit = audit(&client, &promotion).await;
        assert_eq!((audit.switched_off.len(), audit.warnings.len()), (1, 1));
        assert_eq!(shop.world().promotions[0]["active"], false);
    }
}

#[tokio::test]
async fn with_the_app_deactivated_the_promotions_that_run_on_are_named() {
    let (shop, client) = connected().await;
    let (promotion, _) = start(&client).await;
    shop.switch_app_off("app.deactivated").await;
    assert_eq!(subscribers_total(&shop, &client, None).await, WITH_OURS);
    let error = client.shopware.audit(std::slice::from_ref(&promotion), Utc::now()).await.unwrap_err();
    assert!(matches!(&error, ShopError::NotConnected(why) if why.contains("Newsletter 25 %: Kammflug Pro")), "{error}");
    let error = client.shopware.end_promotion(&promotion.intention).await.unwrap_err();
    assert!(matches!(&error, ShopError::NotConnected(why) if why.contains("/admin#/sw/promotion")), "{error}");
}

#[tokio::test]
async fn one_left_over_from_a_lost_store_is_switched_off_and_not_taken_for_the_merchants() {
    let (shop, client) = connected().await;
    start(&client).await;
    shop.world().merchant_promotion("Winter", Some("WINTER"));
    let second = client.promotion("discount-2", "GRAT", 10).await;
    client.shopware.start_promotion(&second).await.unwrap();
    assert_eq!(shop.world().promotions[2]["exclusionIds"], json!([id("Winter")]));
    let warnings = audit(&client, &second).await.warnings;
    assert!(
        matches!(&warnings[..], [one] if one.contains("Kammflug Pro") && one.contains("no intention")),
        "{warnings:?}"
    );
    assert_eq!(subscribers_total(&shop, &client, None).await, "CHF 426.10");
}

#[tokio::test]
async fn one_that_is_still_being_started_does_not_count_as_deleted() {
    let (_shop, client) = connected().await;
    let starting =
        Promotion { product: client.product("KAMM").await, ..client.promotion("discount-1", "KAMM", 25).await };
    assert_eq!(audit(&client, &starting).await.switched_off, []);
}

#[tokio::test]
async fn one_for_everyone_reaches_a_visitor_and_passes_its_audit() {
    let (shop, client) = connected().await;
    let audience = faden_bdi::policy::Audience::Everyone;
    let promotion = Promotion { audience, ..client.promotion("discount-1", "KAMM", 25).await };
    client.shopware.start_promotion(&promotion).await.unwrap();
    assert!(audit(&client, &promotion).await.switched_off.is_empty());
    assert_eq!(total(&shop, &client, "visitor", None).await, WITH_OURS);
}

#[tokio::test]
async fn one_whose_rule_has_come_to_cover_another_product_is_switched_off() {
    let (shop, client) = connected().await;
    let (promotion, _) = start(&client).await;
    let rule = shop.world().promotions[0]["cartRules"][0]["id"].as_str().unwrap().to_owned();
    shop.world().rules.get_mut(&rule).unwrap()["conditions"][0]["children"][0]["children"][0]["value"]["identifiers"] =
        json!([id("KAMM"), id("GRAT")]);
    assert!(audit(&client, &promotion).await.warnings[0].contains("rules has been edited"));
    assert_eq!(subscribers_total(&shop, &client, None).await, FULL_PRICE);
}

#[tokio::test]
async fn the_audit_says_in_which_carts_the_merchants_promotions_take_its_place() {
    let (shop, client) = connected().await;
    let (promotion, _) = start(&client).await;
    shop.world().merchant_promotion("Winter", Some("WINTER"));
    shop.world().merchant_promotion("Gratisversand", None)["discounts"][0]["scope"] = "delivery".into();
    shop.world().merchant_promotion("Outlet", None)["salesChannels"][0]["salesChannelId"] = id("outlet").into();
    assert_eq!(audit(&client, &promotion).await.displacement, Displacement::Nowhere);
    let rule = shop.world().product_rule("LUX400");
    shop.world().merchant_promotion("Lampenwoche", None)["cartRules"] = rule;
    assert_eq!(audit(&client, &promotion).await.displacement, Displacement::InSome);
    shop.world().promotion(&id("Gratisversand"))["preventCombination"] = true.into();
    let audit = audit(&client, &promotion).await;
    assert_eq!(audit.displacement, Displacement::Everywhere);
    assert!(audit.warnings.iter().any(|it| it.contains("Gratisversand") && it.contains("combined")), "{audit:?}");
    assert_eq!(subscribers_total(&shop, &client, None).await, FULL_PRICE);
}

#[tokio::test]
async fn an_ended_one_leaves_the_merchants_exclusions_and_so_do_those_of_an_earlier_faden() {
    let (shop, client) = connected().await;
    shop.world().merchant_promotion("Winter", Some("WINTER"));
    let excluded = || shop.world().promotion(&id("Winter"))["exclusionIds"].as_array().unwrap().len();
    let (promotion, _) = start(&client).await;
    client.shopware.start_promotion(&client.promotion("discount-2", "GRAT", 10).await).await.unwrap();
    assert_eq!(excluded(), 2);
    client.shopware.end_promotion(&promotion.intention).await.unwrap();
    shop.world().promotions[2]["active"] = false.into();
    assert_eq!(excluded(), 1);
    client.shopware.audit(&[], Utc::now()).await.unwrap();
    assert_eq!(excluded(), 0);
}
