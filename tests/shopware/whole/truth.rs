//! The chat says what Shopware will charge, show and deliver.

use serde_json::{Value, json};

use super::site::{Site, assert_says, cart, lines};
use crate::daemon::{competitor, eventually};
use crate::recorded::{id, list, text};
use crate::stand_in::{TaxState, item, price};

const TOKEN: &str = "token";
const CART: &str = "Was ist in meinem Warenkorb?";
const PRICE: &str = "Was kostet der Kammflug Pro?";
const TAKE: &str = "Ich nehme den Kammflug Pro in Grösse 43.";

impl Site {
    async fn with_details(overrides: &[(&str, &str)]) -> Self {
        let site = Self::before_installing(overrides).await;
        site.shop.world().catalogue.add_details();
        site.install().await;
        site.daemon.ready().await;
        site
    }

    async fn ask(&self, token: &str, question: &str) -> Value {
        self.say(&self.daemon.open_session(None).await, token, question).await
    }
}

#[track_caller]
fn assert_lacks(reply: &Value, words: &str) {
    assert!(!text(&reply["text"]).contains(words), "{words:?} is in {reply}");
}

fn shown(reply: &Value) -> Vec<&str> {
    list(&reply["products"]).iter().map(|card| text(&card["id"])).collect()
}

#[tokio::test]
async fn the_total_is_what_will_be_charged_with_all_that_explains_it() {
    let site = Site::start().await;
    site.shop.world().visitor("net").tax = TaxState::Net;
    let added = site.ask("net", "Leg die Nachtsteig 400 in den Warenkorb.").await;
    assert_says(&added, "Total: CHF 66.90. Darin: Versand CHF 7.31 und MwSt. CHF 5.01.");
    assert_eq!(added["total"], "66.90");

    let mut bundle = item("set", "container", "", &json!("Starterset"), 1, 120.0);
    bundle["children"] = json!([item("part", "product", &id("LUX400"), &json!("Lux 400"), 2, 60.0)]);
    site.shop.world().visitor(TOKEN).extras.push(bundle);
    let reply = site.ask(TOKEN, "Zur Kasse").await;
    assert_says(&reply, "1 × Starterset (2 × Lux 400): CHF 120.00\nTotal: CHF 120.00.");
    assert_eq!(reply["wants_checkout"], true);

    site.shop.world().merchant_promotion("Winter", Some("WINTER"));
    site.shop.world().put_in_cart(TOKEN, "KAMM-43", 1);
    site.shop.world().visitor(TOKEN).codes.push("WINTER".into());
    site.shop.world().visitor(TOKEN).extras = vec![item("c", "credit", "", &json!("Gutschrift"), 1, -20.0)];
    let listed = "CHF 229.00\nWinter: CHF -22.90\nGutschrift: CHF -20.00\nTotal: CHF 186.10.";
    assert_says(&site.ask(TOKEN, CART).await, listed);
}

#[tokio::test]
async fn a_competitor_is_compared_with_the_rule_price() {
    let site = Site::with_details(&[]).await;
    site.believes("HUETTE", "price", "159.00").await;
    site.daemon.observe(competitor("HUETTE", "165.00")).await;
    site.shop.world().set_maintenance(true);
    assert!(site.run(&["sync"]).await.0);
    site.believes("HUETTE", "price", "159.00").await;
    assert_eq!(site.daemon.intentions("level=strategy").await.iter().filter(|it| it["kind"] == "discount").count(), 0);
}

#[tokio::test]
async fn a_product_is_found_by_each_category_keyword_and_number_and_not_by_a_hidden_property() {
    let site = Site::with_details(&[]).await;
    let cases = [
        ("Ich suche Wanderschuhe", "SAUM"),
        ("Zeig mir Wintersport", "FIRN"),
        ("Was habt ihr für den Sommer?", "WESTE"),
        ("Ich suche ein Kopflicht", "LUX400"),
        ("Habt ihr HL-4471-X?", "LUX400"),
    ];
    for (question, product) in cases {
        let reply = site.ask(TOKEN, question).await;
        assert!(shown(&reply).contains(&product), "{question}: {reply}");
    }
    assert_eq!(site.daemon.get("/v1/search?q=Südhafen").await["products"], json!([]));
    assert_lacks(&site.ask(TOKEN, "Wer ist der Lieferant vom Kammflug Pro?").await, "Südhafen");
}

#[tokio::test]
async fn a_card_has_its_variants_link_and_price_and_all_that_the_shop_notes_beside_it() {
    let site = Site::with_details(&[]).await;
    let card = site.ask(TOKEN, "Was kostet GRAT-46?").await["products"][0].take();
    assert_eq!(card["price"], "229.00");
    assert!(
        text(&card["link"]).ends_with(&id("GRAT-46")) && text(&card["variants"][0]["link"]).ends_with(&id("GRAT-40"))
    );

    let gel = site.ask(TOKEN, "Was kostet Artikel GEL?").await;
    assert_says(&gel, "CHF 2.50 (CHF 6.25 / 100 Gramm)");
    assert_eq!(gel["products"][0]["price_note"], "CHF 6.25 / 100 Gramm");
    site.shop.world().catalogue.own(&id("LUX400"))["price"][0]["listPrice"] = price(79.0)[0].clone();
    assert_eq!(
        site.ask(TOKEN, "Was kostet die Nachtsteig 400?").await["products"][0]["regular_price_text"],
        "CHF 79.00"
    );
    site.shop.world().visitor("net").tax = TaxState::Net;
    let net = site.ask("net", PRICE).await;
    assert_says(&net, "CHF 211.84 (zzgl. MwSt.)");
    assert_eq!(net["products"][0]["price_note"], "zzgl. MwSt.");

    let coming = site.ask(TOKEN, "Ist der Kocher Glutnest an Lager?").await;
    assert_says(&coming, "erscheint am 01.03.2099");
    assert_lacks(&coming, "an Lager");
    assert_eq!(coming["products"][0]["release"], "erscheint am 01.03.2099");
}

#[tokio::test]
async fn a_discount_is_promised_as_this_shopper_will_get_it() {
    let site = Site::start_with(&[("shopware.reconcile_every", "1s")]).await;
    site.shop.world().merchant_promotion("Winter", Some("WINTER"));
    site.discount("KAMM", "199.00").await;
    let (customer, subscriber) = site.shop.act(|world| (world.log_in("t", "ben"), world.subscriber("anna"))).await;
    assert_says(&site.ask(TOKEN, PRICE).await, "Mit Login und bestätigtem Newsletter-Abo gibt es 14 %");
    assert_says(&site.ask(&customer, PRICE).await, "Mit der Anmeldung zum Newsletter");
    let session = site.daemon.open_session(None).await;
    assert_says(&site.say(&session, &subscriber, PRICE).await, "Dank Ihrem Newsletter-Abo");
    assert_says(&site.say(&session, &subscriber, TAKE).await, "Die 14 % Rabatt auf Kammflug Pro sind im Warenkorb");

    site.shop.world().visitor(&subscriber).codes.push("WINTER".into());
    let displaced = site.say(&session, &subscriber, PRICE).await;
    assert_says(&displaced, "Der Rabatt «Newsletter 14 %: Kammflug Pro» gilt für den Warenkorb nicht mehr.");
    assert_says(&displaced, "nicht mit anderen Aktionen");

    site.shop.world().merchant_promotion("Alles", None);
    let is_silent = async || (!text(&site.ask(TOKEN, PRICE).await["text"]).contains('%')).then_some(());
    eventually("the discount is no longer promised", is_silent).await;
}

#[tokio::test]
async fn a_line_that_vanishes_is_told_also_without_a_webhook_and_at_the_checkout() {
    let site = Site::start().await;
    for (token, sku, field, value, cause) in [
        ("a", "KAMM-43", "stock", json!(0), "ausverkauft"),
        ("b", "GRAT-43", "active", json!(false), "nicht mehr im Sortiment"),
    ] {
        let session = site.daemon.open_session(None).await;
        // She fills the cart in the storefront, and the chat only looks.
        [sku, "LUX400"].iter().for_each(|sku| site.shop.world().put_in_cart(token, sku, 1));
        assert_eq!(site.call(&session, "resume", token, json!({})).await["notice"], Value::Null);
        site.shop.world().catalogue.own(&id(sku))[field] = value;
        for (route, body) in [("resume", json!({})), ("views", json!({"subject": "ZELT"}))] {
            let notice = site.call(&session, route, token, body).await["notice"].take();
            assert!(text(&notice).contains("Grösse 43") && text(&notice).contains(cause), "{notice}");
        }
        let reply = site.say(&session, token, "Zur Kasse").await;
        assert_says(&reply, cause);
        assert_eq!(reply["wants_checkout"], false);
        site.shop.world().visitor(token).lines.clear();
        assert_eq!(
            site.call(&session, "resume", token, json!({})).await["notice"],
            Value::Null,
            "that was her own doing"
        );
    }
    assert!(site.run(&["replay"]).await.0);
}

#[tokio::test]
async fn what_the_store_api_withholds_is_not_offered_and_is_read_again() {
    let site = Site::start().await;
    site.shop.world().withheld.insert(id("LUX400"));
    let reply = site.ask(TOKEN, "Ich suche eine Stirnlampe").await;
    assert!(!shown(&reply).is_empty() && !shown(&reply).contains(&"LUX400"), "{reply}");

    site.shop.world().delete("KAMM-43");
    site.shop.world().outbox.clear();
    assert_eq!(cart(&site.ask(TOKEN, TAKE).await), []);
    site.believes("KAMM-43", "stock", Value::Null).await;
    assert!(site.shop.calls("line-item").is_empty());
}

#[tokio::test]
async fn an_edited_order_moves_the_stock_and_a_renumbered_line_can_be_removed() {
    let site = Site::start().await;
    let (session, token) = (site.daemon.open_session(None).await, site.shop.world().log_in(TOKEN, "anna"));
    site.say(&session, &token, TAKE).await;
    let order = site.shop.act(|world| world.order(&token)).await;
    site.believes("KAMM-43", "stock", 19).await;
    site.shop.act(|world| world.edit_order(&order, 2)).await;
    site.believes("KAMM-43", "stock", 17).await;

    site.say(&session, &token, TAKE).await;
    site.shop.act(|world| world.edit("KAMM-43", "productNumber", "NEU-43".into())).await;
    site.believes("NEU-43", "stock", 17).await;
    let listed = site.say(&session, &token, CART).await;
    assert_lacks(&listed, "Sortiment");
    assert_eq!(cart(&listed), lines(&[("NEU-43", 1)]));
    assert_eq!(cart(&site.say(&session, &token, "Nimm den Kammflug wieder raus.").await), []);
}
