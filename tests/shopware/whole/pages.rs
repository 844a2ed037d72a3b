//! The widget across the storefront's pages, logins, languages and tabs.

use fantoccini::Locator;
use serde_json::json;

use super::site::{Site, TRAIL_SHOES};
use super::widget::consent;
use crate::browser::Browser;
use crate::daemon::eventually;
use crate::recorded::id;

const TAKE: &str = "Ich nehme den Kammflug Pro in Grösse 43.";
const LAMP: &str = "Leg die Nachtsteig 400 in den Warenkorb.";

async fn chat_at(site: &Site, browser: &Browser, path: &str, message: &str) {
    site.visit(browser, path).await;
    browser.open_chat().await;
    browser.ask(message).await;
}

async fn type_into(browser: &Browser, name: &str, text: &str) {
    browser.find(Locator::Css(&format!("[name={name}]"))).await.unwrap().send_keys(text).await.unwrap();
}

#[tokio::test]
async fn with_the_panel_closed_between_login_and_logout_the_next_customer_reads_nothing() {
    let site = Site::start().await;
    for customer in ["anna", "ben"] {
        let browser = Browser::phone().await;
        chat_at(&site, &browser, "/", TRAIL_SHOES).await;
        let path = browser.session_path().await;
        site.visit(&browser, "/account/login").await;
        browser.until("performance.getEntriesByType('resource').some(it => it.name.endsWith('/resume'))").await;
        site.visit(&browser, &format!("/account/login?{customer}")).await;
        let is_known = async || (site.daemon.get(&path).await["customer"] == id(customer)).then_some(());
        eventually("the login is known", is_known).await;
        site.visit(&browser, "/account/logout").await;
        let is_wiped = async || (!site.daemon.get(&path).await.to_string().contains("Trail")).then_some(());
        eventually("the conversation is wiped", is_wiped).await;
        browser.open_chat().await;
        assert_eq!((browser.ask("Hallo").await.is_empty(), browser.texts(".you").await.len()), (false, 1));
        site.shop.downgrade_app();
    }
}

#[tokio::test]
async fn a_page_is_left_without_the_conversation_and_a_logout_needs_no_daemon() {
    let (mut site, browser) = (Site::start().await, Browser::start().await);
    chat_at(&site, &browser, "/", TRAIL_SHOES).await;
    let left = "(dispatchEvent(new PageTransitionEvent('pagehide')), root.querySelectorAll('.you, .answer').length)";
    assert_eq!(browser.eval(left).await, 0);
    site.stop().await;
    // The script comes from the browser's cache.
    site.visit(&browser, "/account/login?anna").await;
    site.visit(&browser, "/account/logout").await;
    assert_eq!(browser.eval("Object.keys(localStorage)").await, json!([]));
}

#[tokio::test]
async fn withdrawing_consent_forgets_the_views() {
    let (site, browser) = (Site::start().await, Browser::start().await);
    site.visit(&browser, "/account/login?anna").await;
    site.visit(&browser, "/p/MORAENE-43").await;
    consent(&browser).await;
    let export = format!("/v1/customers/{}/export", id("anna"));
    let views = async || site.daemon.get(&export).await.to_string().matches("MORAENE").count();
    browser.until("Object.values(localStorage).some(it => it.includes('hasViews'))").await;
    assert!(views().await > 1);
    let withdraw = "(document.cookie = 'faden-memory=; path=/; max-age=0', document.$emitter.publish('CookieConfiguration_Update'))";
    browser.eval(withdraw).await;
    eventually("the views are gone", async || (views().await == 0).then_some(())).await;
    assert!(site.run(&["replay"]).await.0);
}

#[tokio::test]
async fn the_address_page_a_drawer_and_another_tab_follow_the_cart_and_keep_what_was_typed() {
    let (site, browser) = (Site::start().await, Browser::start().await);
    site.visit(&browser, "/checkout/cart").await;
    type_into(&browser, "code", "WINT").await;
    browser.eval("root.querySelector('input').value = 'Und noch'").await;
    let (first, second) = (browser.window().await.unwrap(), browser.new_window(true).await.unwrap().handle);
    browser.switch_to_window(second).await.unwrap();
    site.visit(&browser, "/checkout/register").await;
    type_into(&browser, "password", "geheim").await;
    browser.eval("PluginManager.getPluginInstances('OffCanvasCart')[0].openOffCanvas('/checkout/cart.json')").await;
    browser.open_chat().await;
    browser.ask(TAKE).await;
    let has =
        |selector: &str, text: &str| format!("document.querySelector('{selector}')?.textContent.includes('{text}')");
    browser.until(&format!("{} && {}", has(".checkout-aside", "KAMM-43"), has(".cart-offcanvas", "Kammflug"))).await;
    assert_eq!(browser.eval("document.querySelector('[name=password]').value").await, "geheim");

    browser.switch_to_window(first).await.unwrap();
    browser.until(&format!("{} && root", has(".checkout-aside", "KAMM-43"))).await;
    let typed = "[document.querySelector('[name=code]').value, root.querySelector('input').value, sessionStorage['faden:typed']]";
    assert_eq!(browser.eval(typed).await, json!(["WINT", "Und noch", null]));
}

#[tokio::test]
async fn the_conversation_outlasts_a_switch_of_language_and_its_offers_end_with_the_order() {
    let (site, browser) = (Site::start().await, Browser::start().await);
    site.visit(&browser, "/account/login?anna").await;
    chat_at(&site, &browser, "/", LAMP).await;
    browser.click("summary").await;
    assert_eq!(browser.texts(".charge").await, ["VersandCHF 7,90"]);
    browser.snap("desktop-charges").await;
    chat_at(&site, &browser, "/en/", "KAMM-43").await;
    browser.until("root.querySelectorAll('.answer').length === 2").await;
    assert!(browser.texts(".answer").await[1].contains("your cart") && browser.texts(".you").await[0].contains(LAMP));
    assert!(!browser.texts(".choice").await.is_empty());

    site.visit(&browser, "/checkout/order").await;
    browser.open_chat().await;
    browser.until("root.querySelectorAll('.answer').length === 2").await;
    assert_eq!(browser.texts(".choice, .log .checkout").await, [""; 0]);
}

#[tokio::test]
async fn a_vanished_line_is_told_at_the_checkout_while_the_panel_is_closed() {
    let (site, browser) = (Site::start().await, Browser::phone().await);
    chat_at(&site, &browser, "/", LAMP).await;
    site.visit(&browser, "/").await;
    let (token, path) =
        (browser.get_named_cookie("session-").await.unwrap().value().to_owned(), browser.session_path().await);
    site.shop.world().put_in_cart(&token, "KAMM-43", 1);
    browser.eval("PluginManager.getPluginInstances('CartWidget')[0].fetch()").await;
    eventually("the line is seen", async || site.daemon.get(&path).await.to_string().contains("KAMM-43").then_some(()))
        .await;
    site.shop.world().catalogue.own(&id("KAMM-43"))["stock"] = 0.into();
    site.visit(&browser, "/checkout/confirm").await;
    browser
        .until("root.querySelector('.frame > .notice')?.textContent.includes('Kammflug Pro (Größe 43): ausverkauft')")
        .await;
    browser.snap("phone-notice").await;
}

#[tokio::test]
async fn a_card_strikes_the_list_price_through_and_leads_to_the_chosen_size() {
    let (site, browser) = (Site::start().await, Browser::phone().await);
    site.shop.world().catalogue.own(&id("KAMM"))["price"][0]["listPrice"] = json!({"gross": 259});
    site.shop.world().catalogue.own(&id("KAMM"))["price"][0]["regulationPrice"] = json!({"gross": 249});
    chat_at(&site, &browser, "/", "Was kostet der Kammflug Pro?").await;
    assert_eq!(
        browser.texts(".card s, .price-note").await,
        ["statt CHF 259,00", "tiefster Preis der 30 Tage davor CHF 249,00"]
    );
    browser.tap(".chip", "45").await;
    browser.snap("phone-list-price").await;
    browser.click("a.card").await;
    browser.until("location.pathname === '/p/KAMM-45'").await;
}
