//! After the sale: a customer's orders, her request on its way to staff, and what the merchant teaches.

use fantoccini::Locator;
use serde_json::json;

use super::site::{Site, assert_says};
use crate::browser::Browser;
use crate::daemon::eventually;
use crate::recorded::{id, text};
use crate::smtp::{self, Smtp};

impl Site {
    /// Returns the customer's token, and the ids of her orders.
    fn customer_with_orders(&self, name: &str, skus: &[&str]) -> (String, Vec<String>) {
        let mut world = self.shop.world();
        let token = world.log_in("none", name);
        let order = |sku: &&str| {
            world.put_in_cart(&token, sku, 1);
            world.order(&token)
        };
        let orders = skus.iter().map(order).collect();
        (token, orders)
    }
}

#[tokio::test]
async fn a_customer_gets_her_own_orders_and_a_visitor_the_way_to_the_login() {
    let site = Site::start().await;
    let (anna, orders) = site.customer_with_orders("anna", &["KAMM-43", "GLIMM", "GLIMM", "GLIMM", "GLIMM", "LUX400"]);
    site.customer_with_orders("ben", &["TAG22"]);
    site.shop.world().ship(&orders[0]);
    site.shop.world().cancel(&orders[4]);
    let session = site.daemon.open_session(None).await;

    let latest = site.say(&session, &anna, "Wo bleibt meine Bestellung?").await;
    assert_says(&latest, "Offen\n1 × Nachtsteig 400, zusammen CHF 66.90\nZahlung: Offen\nLieferung (Standard): Offen");
    assert_says(&latest, "Abgebrochen\n1 × Glimmer Mini, zusammen CHF 37.40\n\nBestellung 10003");
    assert_eq!(latest["choices"], json!(["Bestellung 10002", "Bestellung 10001", "Mit einem Menschen sprechen"]));
    let oldest = site.say(&session, &anna, "10000").await;
    assert_says(&oldest, "Zahlung: Bezahlt\nLieferung (Standard): Versandt\nSendungsverfolgung: https://post.example/");
    assert_eq!(oldest["links"][0], "https://post.example/track?code=99.00.123456.00000001");
    let foreign = site.say(&session, &anna, "Und wo ist die Bestellung 10006?").await;
    assert_says(&foreign, "finde ich die Nummer 10006 nicht");
    assert!(!text(&foreign["text"]).contains("Tagestour"), "{foreign}");

    let visitor = site.say(&site.daemon.open_session(None).await, "v", "Wo ist meine Bestellung 10000?").await;
    assert_says(&visitor, "Bitte melden Sie sich an");
    assert!(visitor["wants_login"] == true && !text(&visitor["text"]).contains("Kammflug"), "{visitor}");
}

#[tokio::test]
async fn a_cancellation_goes_to_staff_with_its_order_and_outlasts_a_logout() {
    let site = Site::start().await;
    let (anna, _) = site.customer_with_orders("anna", &["KAMM-43", "GLIMM"]);
    let (session, before) = (site.daemon.open_session(None).await, site.shop.world().orders.clone());
    let reply = site.say(&session, &anna, "Bitte stornieren Sie meine Bestellung mit dem Kammflug").await;
    assert_says(&reply, "es geht um die Bestellung 10000");
    assert_says(&reply, "gilt sie weiter");
    let tap = json!({"id": "t", "text": reply["choices"][0], "action": reply["actions"][0]});
    assert_says(&site.call(&session, "messages", &anna, tap).await, "Die Bestellung 10001 habe ich dazu vermerkt");
    site.say(&session, &anna, "anna@example.ch").await;
    assert_eq!(site.shop.world().orders, before);

    let next = site.shop.world().log_out(&anna);
    assert_eq!(site.call(&session, "resume", &next, json!({})).await["transcript"], json!([]));
    let held = site.daemon.get(&format!("/v1/sessions/{}/export", session.id)).await.to_string();
    assert!(!held.contains("anna@") && !held.contains("stornieren"), "{held}");
    let item = site.daemon.get("/v1/inbox").await["items"][0].take();
    let facts = ["matter", "order", "is_order_verified", "contact", "customer"].map(|field| item[field].clone());
    assert_eq!(json!(facts), json!(["order_change", "10001", true, "anna@example.ch", id("anna")]));

    site.say(&session, &next, "Ich will die Bestellung 10000 stornieren").await;
    let items = site.daemon.get("/v1/inbox").await["items"].take();
    assert_eq!((&items[1]["order"], &items[1]["is_order_verified"]), (&json!("10000"), &json!(false)));
    assert!(site.run(&["customer", "erase", &id("anna")]).await.0);
    assert_eq!(site.daemon.get("/v1/inbox").await["items"], json!([items[1]]));
}

#[tokio::test]
async fn a_complaint_goes_from_the_widget_to_the_mail_and_the_inbox_where_it_is_closed() {
    let smtp = Smtp::start().await;
    let site = Site::start_with(&[("handover.smtp", &smtp.url), ("handover.to", "team@shop.example")]).await;
    let (_, orders) = site.customer_with_orders("anna", &["LUX400"]);
    site.shop.world().ship(&orders[0]);
    let browser = Browser::phone().await;
    site.visit(&browser, "/").await;
    browser.open_chat().await;
    browser.ask("Wo ist mein Paket?").await;
    assert_eq!(browser.eval("root.querySelector('.log a.checkout').pathname").await, "/account/order");
    site.visit(&browser, "/account/login?anna").await;
    browser.open_chat().await;
    browser.part(".answer").await;
    let told = browser.ask("Wo ist mein Paket?").await;
    assert_eq!(browser.eval("root.querySelector('.bubble a').host").await, "post.example", "{told}");
    browser.snap("service-orders").await;
    let asked = browser.ask("Meine Nachtsteig 400 ist nach einer Woche kaputt, sie lädt nicht mehr.").await;
    assert!(asked.contains("Bestellung 10000") && asked.contains("Telefonnummer"), "{asked}");
    assert!(browser.ask("079 123 45 67").await.contains("meldet sich"));
    browser.snap("service-request").await;
    let session = browser.session().await;

    let mail = smtp::text(&smtp.mail_with("> 079 123 45 67").await);
    assert!(mail.contains("> Meine Nachtsteig 400 ist") && mail.contains("Order 10000 of"), "{mail}");
    let staff = Browser::start().await;
    staff.log_in(&site.daemon).await;
    assert_eq!(staff.evaluate("document.querySelector('nav [href$=inbox] .count').innerText").await, "1");
    staff.goto(mail.split_whitespace().last().unwrap()).await.unwrap();
    let inbox = staff.read().await;
    assert!(
        ["Complaint", "lädt nicht mehr", "079 123 45 67", "Order 10000"].iter().all(|it| inbox.contains(it)),
        "{inbox}"
    );
    staff.inspect("service-inbox").await;
    staff.press("Close as done").await;
    assert!(staff.read().await.contains("There is no request here"));
    assert_eq!(site.intends(&session, "handover", "achieved").await["reason"], "closed");
}

#[tokio::test]
async fn a_failed_search_and_a_thumbs_down_are_listed_and_the_taught_answer_holds() {
    let (site, shopper, merchant) = (Site::start().await, Browser::start().await, Browser::start().await);
    site.visit(&shopper, "/").await;
    shopper.open_chat().await;
    shopper.ask("Habt ihr Steigeisen?").await;
    shopper.ask("Zeig mir Stirnlampen").await;
    shopper.click(".answer:not([data-old]) .thumb").await;
    let kinds =
        async || Some(site.daemon.get("/v1/misses").await["misses"].take()).filter(|it| it[0]["kind"] == "thumbs_down");
    assert_eq!(eventually("the thumbs-down is listed", kinds).await[0]["message"], "Zeig mir Stirnlampen");
    shopper.snap("service-thumb").await;
    shopper.ask("steigeisen").await;

    merchant.log_in(&site.daemon).await;
    merchant.press("Sessions").await;
    merchant.press("Failed turns").await;
    merchant.inspect("service-misses").await;
    merchant.find(Locator::Css("td a[href*=teach]")).await.unwrap().click().await.unwrap();
    merchant.wait().for_element(Locator::Css("#reply")).await.unwrap();
    merchant.type_into("[name=answer]", "Steigeisen vermieten wir <nur> im Laden.").await;
    merchant.press("Save the answer").await;
    assert_eq!(
        merchant.evaluate("document.querySelector('#reply').innerText").await,
        "Steigeisen vermieten wir <nur> im Laden."
    );
    merchant.inspect("service-teach").await;
    assert!(shopper.ask("Ich brauche Steigeisen für den Gletscher").await.contains("vermieten wir <nur> im Laden"));
}
