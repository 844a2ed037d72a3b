//! The widget in Chromium, on the stand-in's pages.

use std::collections::BTreeMap;
use std::time::Duration;

use fantoccini::Locator;
use fantoccini::key::Key;
use serde_json::json;

use super::site::{Site, TRAIL_SHOES};
use crate::browser::Browser;
use crate::daemon::eventually;
use crate::recorded::{http, id};
use crate::stand_in::Fault;

const ASIDE: &str = "Übrigens, was kostet der wasserdichte Wanderschuh, den ich letzte Woche angeschaut habe?";

impl Site {
    pub(super) async fn visit(&self, browser: &Browser, path: &str) {
        browser.goto(&format!("{}{path}", self.shop.url)).await.unwrap();
        browser.part(".launcher").await;
    }

    async fn lose_the_session_and_go_on(&self, browser: &Browser) {
        let session = browser.session().await;
        let keys: Vec<String> = self.redis.run(("KEYS", format!("*{}*", &session["session=".len()..])));
        self.redis.run::<()>(("DEL", keys));
        browser.write("Hallo").await;
        browser
            .until("root.querySelector('.you')?.textContent.endsWith('Hallo') && root.querySelector('.answer')")
            .await;
        assert_eq!((browser.texts(".note").await.len(), browser.texts(".you").await.len()), (1, 1));
        assert_ne!(browser.session().await, session);
    }
}

pub(super) async fn consent(browser: &Browser) {
    browser.find(Locator::Id("accept")).await.unwrap().click().await.unwrap();
}

#[tokio::test]
async fn the_aside_is_played_through_the_widget() {
    let (site, browser) = (Site::start().await, Browser::start().await);
    site.visit(&browser, "/account/login?anna").await;

    site.visit(&browser, "/p/MORAENE-43").await;
    consent(&browser).await;
    browser.until("localStorage.length").await;
    let first_visit = browser.session_path().await;
    let has_view = async || site.daemon.get(&first_visit).await["beliefs"]["views"][0]["value"] == "MORAENE";
    eventually("the view is known", async || has_view().await.then_some(())).await;
    browser.eval("(localStorage.clear(), document.cookie = 'faden-memory=; path=/; max-age=0')").await;
    // Without consent this later view stays unknown.
    site.visit(&browser, "/p/SAUM-43").await;
    assert_eq!(
        browser.eval("performance.getEntriesByType('resource').some(it => it.name.includes('/v1/'))").await,
        false
    );

    site.visit(&browser, "/").await;
    browser.snap("desktop-closed").await;
    browser.open_chat().await;
    assert!(browser.texts(".header").await[0].contains("Automatischer Assistent"));
    browser.ask(TRAIL_SHOES).await;
    let (titles, session) = (browser.texts(".card .name span:first-child").await, browser.session().await);
    assert_eq!(titles.len(), 3);
    browser.until("root.querySelector('.card img').naturalWidth").await;
    browser.snap("desktop-list").await;
    let purchase = site.intends(&session, "purchase", "active").await;

    browser.ask("Das zweite sieht gut aus.").await;
    browser.until("document.getElementById('badge').textContent === '1'").await;
    assert!(browser.texts(".cart li").await[0].contains(&titles[1]));

    // A card's link leads to the product's page, where the conversation goes on.
    browser.click("a.card").await;
    browser.until("location.pathname.startsWith('/p/') && root.querySelectorAll('.answer').length === 2").await;
    let aside = browser.ask(ASIDE).await;
    assert!(["Moräne", "259", &titles[1]].iter().all(|word| aside.contains(word)), "{aside}");
    assert_eq!(site.intends(&session, "purchase", "active").await["id"], purchase["id"]);
    browser.click("summary").await;
    browser.snap("desktop-aside").await;

    browser.click(".cart .checkout").await;
    browser.until("location.pathname === '/checkout/confirm'").await;
    site.visit(&browser, "/checkout/order").await;
    assert_eq!(site.intends(&session, "purchase", "achieved").await["id"], purchase["id"]);

    site.visit(&browser, "/account/logout").await;
    browser.open_chat().await;
    eventually("the session is wiped", async || site.daemon.intentions(&session).await.is_empty().then_some(())).await;
    assert_eq!(browser.texts(".answer, .you, .cart li").await, [""; 0]);
    assert!(!browser.eval("JSON.stringify([localStorage, sessionStorage])").await.to_string().contains("Moräne"));
}

#[tokio::test]
async fn on_a_phone_it_fills_the_screen_and_choices_can_be_tapped() {
    let (site, browser) = (Site::start().await, Browser::phone().await);
    site.visit(&browser, "/en/").await;
    let bar = "document.querySelector('.cookie-permission-container').getBoundingClientRect()";
    browser.until(&format!("root.querySelector('.launcher').getBoundingClientRect().bottom <= {bar}.top")).await;
    browser.snap("phone-closed").await;
    browser.open_chat().await;
    let size = "['width', 'height'].map(side => root.querySelector('dialog:modal').getBoundingClientRect()[side])";
    assert_eq!(browser.eval(size).await, json!([375, 700]));

    let listed = browser.ask("I am looking for trail running shoes").await;
    assert!(listed.contains("from EUR 234.33") && listed.matches("Ridge Runner").count() == 1, "{listed}");
    browser.snap("phone-list").await;
    browser.ask("Put the Ridge Runner in my cart").await;
    browser.snap("phone-choices").await;
    let at = browser.texts(".choice").await.iter().position(|choice| choice.contains("43")).unwrap();
    browser.answer_to(browser.click(&format!(".choice:nth-child({})", at + 1))).await;
    let line = browser.texts(".cart li").await.remove(0);
    assert!(line.contains("Ridge Runner 2026, 43") && line.contains("EUR 234.33"), "{line}");
    assert_eq!(browser.eval("root.querySelector('.log').scrollWidth").await, 375);
    browser.snap("phone-cart").await;

    browser.click("a.card").await;
    browser.until("location.pathname.startsWith('/en/p/') && root.querySelector('.launcher')").await;
    assert_eq!(browser.eval("root.querySelector('dialog').open").await, false, "it must not cover the new page");
}

#[tokio::test]
async fn a_french_or_italian_storefront_gets_the_widget_and_its_session_in_that_language() {
    let (site, browser) = (Site::start().await, Browser::phone().await);
    for (path, locale, automated, welcome) in [
        ("/fr/", "fr-CH", "Assistant automatique", "Que cherchez-vous"),
        ("/it/", "it-CH", "Assistente automatico", "Che cosa sta cercando"),
    ] {
        site.visit(&browser, path).await;
        browser.open_chat().await;
        assert!(browser.texts(".header").await[0].contains(automated), "{locale}");
        assert!(browser.texts(".log").await[0].contains(welcome), "{locale}");
        browser.ask("Gratläufer").await;
        assert_eq!(browser.eval("root.querySelector('.frame').lang").await, locale);
        assert_eq!(browser.eval("root.querySelector('dialog').scrollWidth").await, 375);
        browser.snap(&format!("phone-{locale}")).await;
        assert_eq!(site.daemon.get(&browser.session_path().await).await["locale"], locale);
        browser.eval("(localStorage.clear(), sessionStorage.clear())").await;
    }
}

#[test]
fn every_language_has_every_text() {
    let texts = include_str!("../../../src/web/widget/texts.json");
    let texts: BTreeMap<&str, BTreeMap<&str, String>> = serde_json::from_str(texts).unwrap();
    let is_formal =
        |text: &&String| text.split(|c: char| !c.is_alphabetic()).any(|it| it == "Sie" || it.starts_with("Ihr"));
    let formal = texts["de"].iter().filter(|(_, text)| is_formal(text)).map(|(key, _)| key);
    assert!(formal.eq(texts["du"].keys()));
    for language in ["de", "fr", "it"] {
        assert!(texts[language].keys().eq(texts["en"].keys()), "{language}");
    }
}

#[tokio::test]
async fn a_guest_who_closes_the_chat_and_buys_in_the_storefront_ends_the_purchase() {
    let (site, browser) = (Site::start().await, Browser::phone().await);
    site.visit(&browser, "/").await;
    browser.open_chat().await;
    browser.ask(TRAIL_SHOES).await;
    let session = browser.session().await;
    let token = browser.get_named_cookie("session-").await.unwrap().value().to_owned();
    site.shop.world().put_in_cart(&token, "KAMM-43", 1);
    site.visit(&browser, "/account/login?guest").await;
    site.visit(&browser, "/checkout/confirm").await;
    let path = format!("/v1/sessions/{}", &session["session=".len()..]);
    eventually("the guest is known", async || (site.daemon.get(&path).await["customer"] == id("guest")).then_some(()))
        .await;
    site.visit(&browser, "/checkout/order").await;
    site.intends(&session, "purchase", "achieved").await;
}

#[tokio::test]
async fn it_works_by_keyboard_keeps_text_as_text_and_is_not_reached_by_the_theme() {
    let (site, browser) = (Site::start().await, Browser::start().await);
    let markup = "Kammflug <img src=x onerror=document.title='broken'>";
    site.shop
        .act(|world| {
            world.catalogue.own(&id("KAMM"))["translated"]["name"] = markup.into();
            world.edit("KAMM-43", "stock", 19.into());
        })
        .await;
    site.believes("KAMM-43", "stock", 19).await;
    site.visit(&browser, "/").await;

    browser.part(".launcher").await.send_keys(&Key::Enter).await.unwrap();
    browser.until("root.activeElement?.matches('input')").await;
    let answer = browser.ask(&format!("{TRAIL_SHOES} <b>")).await;
    assert!(answer.contains(markup), "{answer}");
    assert_eq!(browser.eval("root.querySelectorAll('b, [onerror]').length").await, 0);
    assert!(browser.texts("[role=status]").await[0].contains(markup), "a screen reader hears the list");
    let unnamed =
        "[...root.querySelectorAll('button, input, a')].filter(it => !it.ariaLabel && !it.textContent).length";
    assert_eq!(browser.eval(unnamed).await, 0);

    let style =
        |node: &str| format!("['textTransform', 'letterSpacing', 'fontSize'].map(it => getComputedStyle({node})[it])");
    assert_eq!(browser.eval(&style("root.querySelector('.bubble')")).await, json!(["none", "normal", "15px"]));
    let theme = browser.eval(&style("document.getElementById('theme-text')")).await;
    assert_eq!(theme, json!(["uppercase", "3px", "20px"]));
    assert_eq!(browser.eval("typeof Chat + typeof STYLE").await, "undefinedundefined");

    browser.part("input").await.send_keys(&Key::Escape).await.unwrap();
    browser.until("root.activeElement?.matches('.launcher')").await;
}

#[tokio::test]
async fn it_outlasts_maintenance_a_restart_and_an_expired_session_and_follows_the_storefronts_cart() {
    let (mut site, browser) = (Site::start().await, Browser::start().await);
    site.visit(&browser, "/checkout/cart").await;
    browser.open_chat().await;
    browser.ask(TRAIL_SHOES).await;
    site.shop.world().set_maintenance(true);
    assert!(browser.ask("Ich nehme den ersten.").await.contains("Warenkorb gerade nicht"));
    site.shop.world().set_maintenance(false);

    site.stop().await;
    browser.write("Ich nehme den Kammflug Pro.").await;
    browser.part(".trouble button").await;
    browser.snap("desktop-trouble").await;
    site.resume().await;
    browser.eval("window.isOldPage = true").await;
    browser.click(".trouble button").await;
    // The cart's page is loaded again, since it lists the lines.
    browser.until("!window.isOldPage && root").await;
    browser.until("root.querySelectorAll('.you').length === 3").await;

    let token = browser.get_named_cookie("session-").await.unwrap().value().to_owned();
    site.shop.world().put_in_cart(&token, "KAMM-43", 2);
    browser.eval("PluginManager.getPluginInstances('CartWidget')[0].fetch()").await;
    browser.until("root.querySelector('.cart li').textContent.includes('43') && root.querySelector('.quantity').textContent === '3'").await;

    site.visit(&browser, "/").await;
    browser.open_chat().await;
    browser.until("root.querySelectorAll('.you').length === 3").await;
    site.lose_the_session_and_go_on(&browser).await;
}

#[tokio::test]
async fn a_session_that_ends_while_it_is_being_read_is_said_to_have_ended() {
    let (site, browser) = (Site::start().await, Browser::start().await);
    site.visit(&browser, "/").await;
    browser.open_chat().await;
    browser.ask(TRAIL_SHOES).await;
    site.shop.fail("/store-api/checkout/cart", [Fault::Stall(Duration::from_secs(2))]);
    browser.eval("document.dispatchEvent(new CustomEvent('faden:open'))").await;
    eventually("the shop is being asked", async || site.shop.world().faults.is_empty().then_some(())).await;
    site.lose_the_session_and_go_on(&browser).await;
}

#[tokio::test]
async fn with_an_earlier_app_it_stays_out_of_a_storefront_that_faden_does_not_serve() {
    let site = Site::before_installing(&[("shopware.sales_channel", "Alpine")]).await;
    site.shop.world().add_outlet();
    site.install().await;
    site.shop.downgrade_app();
    site.daemon.ready().await;
    let browser = Browser::start().await;
    site.visit(&browser, "/").await;
    browser.goto(&format!("{}/en/", site.shop.url)).await.unwrap();
    let state = "[document.readyState, !!document.querySelector('script[src$=\"widget.js\"]'), !!root]";
    assert_eq!(browser.eval(state).await, json!(["complete", true, false]));
}

#[tokio::test]
async fn the_script_is_small_and_cached_and_the_demos_routes_are_not_served() {
    let site = Site::before_installing(&[]).await;
    let url = format!("{}/widget.js", site.daemon.url);
    let response = http().get(&url).send().await.unwrap();
    let tag = response.headers()["etag"].clone();
    assert!(response.text().await.unwrap().len() < 64 << 10);
    assert_eq!(http().get(&url).header("if-none-match", tag).send().await.unwrap().status(), 304);
    assert_eq!(site.daemon.status("/demo/live").await, 404);
}
