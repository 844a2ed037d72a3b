//! What a full read makes of Shopware's rows.

use faden_actors::ports::shop::{Shop, ShopError};
use faden_bdi::listing::Limits;
use faden_bdi::percept::VariantSheet;
use futures_util::{StreamExt, TryStreamExt};
use rust_decimal::dec;
use serde_json::{Value, json};

use crate::harness::{connected, connected_with};
use crate::recorded::{self, id};
use crate::stand_in::price;

#[tokio::test]
async fn a_variant_has_what_it_inherits_and_its_own_stock() {
    let (_shop, client) = connected().await;
    let catalogue = client.catalogue().await.unwrap();
    let expected = VariantSheet {
        sku: "GRAT-43".into(),
        shop_id: Some(id("GRAT-43")),
        gtin: Some("2000000000046".into()),
        options: [("size".into(), "43".into())].into(),
        price: Some(dec!(219)),
        cost: Some(dec!(120)),
        vat_percent: dec!(8.1),
        stock: Some(12),
        ..VariantSheet::default()
    };
    assert_eq!(catalogue["GRAT"].variants[3], expected);
    assert_eq!(catalogue["GRAT"].variants[6].price, Some(dec!(229)));
    assert_eq!(
        catalogue["BISE"].variants[0].options,
        [("color".into(), "rot".into()), ("size".into(), "S".into())].into()
    );
}

#[tokio::test]
async fn a_listing_has_plain_text_its_category_path_a_link_the_parents_cover_and_translations() {
    let (shop, client) = connected().await;
    let mut catalogue = client.catalogue().await.unwrap();
    let listing = catalogue.remove("GRAT").unwrap().listing;
    assert_eq!((listing.title.as_str(), listing.brand.as_str()), ("Gratläufer 2026", "Firnwerk"));
    assert_eq!(listing.description, "Unser Flaggschiff für technische Trails.\n5 mm Stollen\n275 g");
    assert_eq!(listing.category.as_str(), "Schuhe > Trailrunning-Schuhe");
    assert_eq!(listing.attributes["Material"], "Mesh");
    assert_eq!(listing.link.unwrap(), format!("{}/detail/{}", shop.url, id("GRAT")));
    assert!(listing.image.unwrap().contains("gratlaeufer.png"));
    assert_eq!(listing.translations["en"].title, "Ridge Runner 2026");
    assert!(catalogue["KAMM"].listing.translations.is_empty(), "a fallback is no translation");
}

#[tokio::test]
async fn a_variant_inherits_its_list_price_and_manufacturers_number() {
    let (shop, client) = connected().await;
    shop.world().catalogue.own(&id("GRAT"))["price"][0]["listPrice"] = price(259.0)[0].clone();
    shop.world().catalogue.own(&id("GRAT"))["manufacturerNumber"] = " FW-2026 ".into();
    let catalogue = client.catalogue().await.unwrap();
    let (inherits, has_own_price) = (&catalogue["GRAT"].variants[3], &catalogue["GRAT"].variants[6]);
    assert_eq!((inherits.regular_price, inherits.mpn.as_deref()), (Some(dec!(259)), Some("FW-2026")));
    assert_eq!(has_own_price.regular_price, None);
}

#[tokio::test]
async fn only_what_is_active_and_in_the_channel_is_for_sale() {
    let (shop, client) = connected().await;
    shop.world().catalogue.own(&id("ZELT"))["visibilities"][0]["salesChannelId"] = id("another channel").into();
    let catalogue = client.catalogue().await.unwrap();
    assert!(["INAKTIV", "INTERN", "ZELT"].iter().all(|number| !catalogue.contains_key(*number)));
    assert_eq!(
        catalogue.values().filter(|sheet| sheet.listing.is_hidden).map(|sheet| sheet.id.as_str()).collect::<Vec<_>>(),
        ["NURLINK"]
    );
    assert_eq!(
        catalogue["GEL"].variants[0].limits,
        Limits { min: 6, step: 6, max: Some(24), sells_without_stock: true }
    );
    let map = &catalogue["KARTE"].variants[0];
    assert!(map.stock == Some(0) && map.limits.sells_without_stock);
}

#[tokio::test]
async fn any_page_size_gives_the_same_whole_products_with_progress() {
    let (_shop, client) = connected().await;
    let expected = client.catalogue().await.unwrap();
    assert_eq!((expected.len(), expected.values().map(|sheet| sheet.variants.len()).sum::<usize>()), (28, 126));
    for size in [7, 144, 500] {
        let replica = client.replica(|settings| settings.page_size = size);
        let pages: Vec<_> = replica.catalogue().try_collect().await.unwrap();
        assert!(pages.iter().all(|page| page.expected == Some(144)));
        let sheets: Vec<_> = pages.into_iter().flat_map(|page| page.sheets).collect();
        assert!(
            sheets.len() == expected.len() && sheets.iter().all(|sheet| *sheet == expected[sheet.id.as_str()]),
            "{size}"
        );
    }
}

#[tokio::test]
async fn a_parent_that_the_indexer_has_not_counted_is_never_sold_itself() {
    let (shop, client) = connected_with(|settings| settings.page_size = 145).await;
    shop.world().catalogue.add_product("NEU", "KAMM");
    shop.world().catalogue.add_variant("NEU", "43", 5);
    shop.world().catalogue.add_variant("GRAT", "47", 5);
    let pages: Vec<_> = client.shopware.catalogue().try_collect().await.unwrap();
    let skus = |number: &str| -> Vec<Vec<String>> {
        let sheets = pages.iter().flat_map(|page| &page.sheets).filter(|sheet| sheet.id.as_str() == number);
        sheets.map(|sheet| sheet.variants.iter().map(|variant| variant.sku.to_string()).collect()).collect()
    };
    assert_eq!(skus("NEU"), [["NEU-43"]]);
    assert_eq!(skus("GRAT").last().unwrap().len(), 8);
    shop.world().catalogue.run_indexer();
    assert_eq!(client.catalogue().await.unwrap()["NEU"].variants.len(), 1);
}

#[tokio::test]
async fn a_product_with_more_variants_than_a_page_is_read_whole() {
    let (shop, client) = connected().await;
    shop.world().catalogue.add_product("SEIL", "KAMM");
    (0..620).for_each(|length| shop.world().catalogue.add_variant("SEIL", &length.to_string(), 5));
    let page = client.shopware.products(&[id("SEIL"), id("GRAT")]).await.unwrap();
    let mut sizes: Vec<_> = page.sheets.iter().map(|sheet| sheet.variants.len()).collect();
    sizes.sort_unstable();
    assert_eq!(sizes, [7, 620]);
}

#[tokio::test]
async fn a_page_is_not_fetched_before_it_is_wanted() {
    let (shop, client) = connected_with(|settings| settings.page_size = 10).await;
    client.shopware.catalogue().next().await.unwrap().unwrap();
    assert_eq!(shop.calls("/search/product").iter().filter(|call| call.body.get("sort").is_some()).count(), 1);
}

#[tokio::test]
async fn a_null_or_zero_cost_is_unknown_and_oversold_stock_is_none() {
    let (shop, client) = connected().await;
    shop.world().edit("ZELT", "purchasePrices", price(0.0));
    shop.world().edit("ZELT", "stock", (-3).into());
    let catalogue = client.catalogue().await.unwrap();
    let (tent, gel) = (&catalogue["ZELT"].variants[0], &catalogue["GEL"].variants[0]);
    assert_eq!((tent.cost, tent.stock, gel.cost), (None, Some(0), None));
}

#[tokio::test]
async fn empty_maps_and_missing_texts_are_read() {
    let (shop, client) = connected().await;
    shop.world().edit("ZELT", "translated", json!([]));
    shop.world().edit("ZELT", "categoryIds", json!([id("a deleted category")]));
    shop.world().edit("ZELT", "manufacturer", json!({"translated": []}));
    let listing = client.sheet("ZELT").await.listing;
    assert_eq!((listing.title.as_str(), listing.category.as_str(), listing.brand.as_str()), ("ZELT", "", ""));
}

fn points(variant: &VariantSheet) -> Vec<String> {
    variant
        .other_prices
        .iter()
        .map(|point| format!("{} over {:?}", point.net, point.cost.map(|cost| cost.normalize())))
        .collect()
}

fn with_euros(mut prices: Value, net: f64) -> Value {
    prices.as_array_mut().unwrap().push(json!({"currencyId": recorded::EUROS, "net": net, "gross": net * 1.081}));
    prices
}

#[tokio::test]
async fn every_tier_currency_and_unlinked_net_price_is_a_price_point_with_its_cost() {
    let (shop, client) = connected().await;
    assert_eq!(
        points(&client.sheet("FLASCHE").await.variants[0]),
        ["CHF 27.66 over Some(13)", "CHF 32.28 over Some(13)"]
    );
    assert!(shop.calls("/search/currency").is_empty(), "a shop without such prices needs only recorded requests");

    shop.world().edit("KAMM", "price", with_euros(price(229.0), 170.0));
    assert_eq!(points(&client.sheet("KAMM").await.variants[0]), ["EUR 170.00 over Some(133.75)"]);
    shop.world().edit("TOBEL", "purchasePrices", with_euros(price(108.1), 150.0));
    assert_eq!(points(&client.sheet("TOBEL").await.variants[0]), ["EUR 202.91 over Some(150)"]);
    shop.world().catalogue.own(&id("ZELT"))["price"][0]["net"] = 900.into();
    assert_eq!(points(&client.sheet("ZELT").await.variants[0]), ["CHF 900.00 over Some(690)"]);

    shop.world().app.privileges.retain(|privilege| privilege != "currency:read");
    assert_eq!(client.sheet("KAMM").await.variants[0].other_prices[0].cost, None);
}

#[tokio::test]
async fn a_channel_with_another_language_and_currency_is_read_in_those() {
    let (shop, client) = connected().await;
    shop.world().channels[0]["languageId"] = recorded::ENGLISH.into();
    shop.world().channels[0]["currency"] = json!({"id": recorded::EUROS, "isoCode": "EUR", "factor": 1.07});
    let sheet = client.sheet("GRAT").await;
    assert_eq!(
        (sheet.currency.as_str(), sheet.variants[0].price, sheet.variants[0].cost),
        ("EUR", Some(dec!(234.33)), Some(dec!(128.4)))
    );
    assert_eq!(
        (sheet.listing.title.as_str(), sheet.listing.translations["de"].title.as_str()),
        ("Ridge Runner 2026", "Gratläufer 2026")
    );
    assert!(sheet.listing.link.unwrap().contains("/en/detail/"));
}

#[tokio::test]
async fn of_several_storefronts_one_must_be_named() {
    let (shop, client) = connected().await;
    shop.world().add_outlet();
    let error = client.catalogue().await.unwrap_err();
    assert!(
        matches!(&error, ShopError::NotConnected(why) if why.contains("Alpine") && why.contains("Outlet")),
        "{error}"
    );
    for name in ["alpine", recorded::CHANNEL] {
        let replica = client.replica(|settings| settings.sales_channel = Some(name.into()));
        assert_eq!(replica.products(&[id("GRAT")]).await.unwrap().sheets.len(), 1);
    }
}
