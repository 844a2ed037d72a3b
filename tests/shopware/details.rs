//! The irregularities of a real catalogue, as the later recordings have them.

use chrono::{TimeDelta, Utc};
use faden_actors::ports::shop::Shop;
use faden_bdi::cart::Shortage;
use faden_bdi::percept::ProductSheet;
use faden_bdi::policy::StrategyPolicy;
use rust_decimal::dec;
use serde_json::json;

use crate::harness::{Client, connected, shopper};
use crate::recorded::{self, DETAILS, id, text};
use crate::stand_in::{Answer, Fault, StandIn};

async fn detailed() -> (StandIn, Client) {
    let (shop, client) = connected().await;
    shop.world().catalogue.add_details();
    (shop, client)
}

fn categories(sheet: &ProductSheet) -> Vec<&str> {
    sheet.listing.categories().map(|category| category.as_str()).collect()
}

#[tokio::test]
async fn the_category_is_the_one_that_the_recorded_storefront_shows() {
    let (_shop, client) = detailed().await;
    let catalogue = client.catalogue().await.unwrap();
    let answers = recorded::lines(DETAILS).into_iter().filter(|it| text(&it["note"]).starts_with("the right answer"));
    let products: Vec<_> = answers.map(|mut it| it["response"]["body"]["product"].take()).collect();
    assert_eq!(products.len(), 4);
    for product in products {
        let sheet = &catalogue[text(&product["productNumber"]).split('-').next().unwrap()];
        assert_eq!(sheet.listing.category.levels().next_back(), product["seoCategory"]["name"].as_str());
    }
    assert_eq!(categories(&catalogue["SAUM"]), ["Schuhe > Wanderschuhe"], "not the inactive one");
    assert_eq!(categories(&catalogue["TOBEL"]), ["Schuhe > Trailrunning-Schuhe"], "not the other channel's");
}

#[tokio::test]
async fn the_highest_floor_of_all_categories_that_list_a_product_holds_also_with_an_earlier_app() {
    let (shop, client) = detailed().await;
    let floors = [("Rucksäcke".into(), dec!(45)), ("Aktionen".into(), dec!(10))].into();
    let policy = StrategyPolicy { margin_floor_by_category: floors, ..StrategyPolicy::default() };
    let both = ["Ausrüstung > Rucksäcke", "Aktionen > Sommer > Unter 150 Franken"];
    let vest = client.sheet("WESTE").await;
    assert_eq!((categories(&vest), policy.floor_for(&vest.listing)), (both.into(), dec!(45)));
    shop.downgrade_app();
    let vest = client.sheet("WESTE").await;
    assert_eq!((categories(&vest), policy.floor_for(&vest.listing)), (vec![both[1], both[0]], dec!(45)));
    shop.world().catalogue.category("Unter 150 Franken")["visible"] = false.into();
    assert_eq!(categories(&client.catalogue().await.unwrap()["WESTE"]), both);
}

#[tokio::test]
async fn a_hidden_property_is_left_out_and_search_keywords_are_kept() {
    let (_shop, client) = detailed().await;
    assert!(!format!("{:?}", client.sheet("KAMM").await).contains("Südhafen"));
    assert_eq!(client.sheet("LUX400").await.listing.keywords, ["Kopflicht", "Frontale"]);
}

#[tokio::test]
async fn a_rule_price_is_the_price_where_a_visitor_pays_it_and_the_floor_still_covers_the_base_price() {
    let (shop, client) = detailed().await;
    let variant = client.sheet("HUETTE").await.variants.remove(0);
    assert_eq!((variant.price, variant.other_prices[0].net.to_string()), (Some(dec!(159)), "CHF 184.09".into()));
    shop.world().set_maintenance(true);
    assert!(client.sheet("HUETTE").await.variants[0].is_price_unsure);
    shop.world().set_maintenance(false);
    let rule = text(&shop.world().catalogue.own(&id("HUETTE"))["prices"][0]["ruleId"]).to_owned();
    shop.world().closed_rules.insert(rule);
    assert_eq!(client.sheet("HUETTE").await.variants[0].price, Some(dec!(199)));
}

#[tokio::test]
async fn the_recorded_quotes_give_unit_list_and_lowest_prices_and_what_is_withheld() {
    let (shop, client) = detailed().await;
    let mut products = Vec::new();
    for number in ["HUETTE", "GEL", "LUX400", "ZELT"] {
        products.push(client.product(number).await);
    }
    shop.fail("/store-api/product", [Fault::Answer(Answer::recorded(&recorded::noted(DETAILS, "what a visitor")))]);
    let variants: Vec<_> = products.iter().map(|product| &*product.variants()[0]).collect();
    let quoted = client.shopware.quote(&shopper("t"), &variants).await.unwrap();
    let [hut, gel, lamp] = &quoted.quotes[..] else { panic!("{quoted:?}") };
    let (per_unit, unit) = gel.details.clone().unwrap().per_unit.unwrap();
    assert_eq!((hut.price.amount, per_unit.amount, unit.as_str()), (dec!(159), dec!(6.25), "100 Gramm"));
    let lowest = lamp.details.clone().unwrap().lowest_before;
    assert_eq!([lamp.regular_price, lowest].map(|it| it.unwrap().amount), [dec!(79), dec!(69)]);
    assert_eq!(quoted.shortages, [("ZELT".into(), Shortage::Delisted)]);
}

#[tokio::test]
async fn a_lowered_limit_changes_neither_the_catalogue_nor_the_audit_nor_the_doctor() {
    let (shop, client) = detailed().await;
    let expected = client.catalogue().await.unwrap();
    for number in 0..12 {
        let world = &mut shop.world();
        world.merchant_promotion(&format!("Gutschein {number}"), Some("CODE"));
        let token = world.log_in("none", "anna");
        world.put_in_cart(&token, "KARTE", 1);
        let order = world.order(&token);
        world.cancel(&order);
    }
    shop.world().max_limit = Some(5);
    assert_eq!(client.catalogue().await.unwrap(), expected);
    let promotion = client.promotion("discount-1", "KAMM", 25).await;
    client.replica(|_| {}).start_promotion(&promotion).await.unwrap();
    assert_eq!(json!(shop.world().promotions[12]["exclusionIds"].as_array().unwrap().len()), 12);
    let audit = client.replica(|_| {}).audit(&[promotion], Utc::now() - TimeDelta::hours(1)).await.unwrap();
    assert_eq!((audit.orders.len(), audit.warnings.len(), audit.switched_off.len()), (12, 0, 0));
    assert!(client.replica(|_| {}).doctor().await.iter().all(|check| check.mend.is_none()));
}

#[tokio::test]
async fn a_storefront_that_is_added_later_does_not_disconnect_the_one_that_is_served() {
    let (shop, client) = connected().await;
    let expected = client.sheet("GRAT").await;
    shop.world().add_outlet();
    assert_eq!(client.catalogue().await.unwrap()["GRAT"], expected);
    assert!(client.replica(|_| {}).doctor().await.iter().all(|check| check.mend.is_none()), "also after a restart");
}
