//! The widget without a keyboard, beside the shop's own controls, and while the daemon is away.

use std::time::Duration;

use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};
use serde_json::json;

use super::site::{Site, TRAIL_SHOES, lines};
use crate::browser::Browser;
use crate::daemon::{self, Daemon, eventually};
use crate::stand_in::Fault;

impl Browser {
    async fn token(&self) -> String {
        self.get_named_cookie("session-").await.unwrap().value().to_owned()
    }

    /// Whether this part of the widget lies over any of the page's own controls.
    async fn covers_a_control(&self, part: &str) -> bool {
        let overlaps = format!(
            "[...document.querySelectorAll('.btn-buy, .scroll-up-button, #accept')].some(it => {{
                const [a, b] = [it, root.querySelector('{part}')].map(node => node.getBoundingClientRect());
                return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
            }})"
        );
        self.eval(&overlaps).await.as_bool().unwrap()
    }
}

#[tokio::test]
async fn a_whole_purchase_takes_only_taps_on_a_phone() {
    let (site, browser) = (Site::start().await, Browser::phone().await);
    site.visit(&browser, "/").await;
    browser.open_chat().await;
    browser.snap("taps-starters").await;
    for label in ["Beratung", "Schuhe", "Trailrunning"] {
        browser.answer_to(browser.tap(".choice", label)).await;
        browser.snap(&format!("taps-{label}")).await;
    }
    let title = browser.texts(".card .name span:first-child").await.remove(0);
    browser.click(".add").await;
    assert_eq!(browser.texts(".hint").await[0], "Bitte zuerst wählen.");
    browser.tap(".product:first-child .chip", "42").await;
    let added = browser.answer_to(browser.click(".add")).await;
    assert!(added.contains(&format!("1 × {title} (Größe 42)")), "{added}");
    browser.answer_to(browser.tap(".choice", "Ja")).await;

    browser.click(".cart summary").await;
    browser.answer_to(browser.tap(".step.plus", &title)).await;
    browser.snap("taps-cart").await;
    browser.answer_to(browser.click(".cart li:last-child .bin")).await;
    browser.click(".cart .checkout").await;
    browser.until("location.pathname === '/checkout/confirm' && root && !root.querySelector('dialog').open").await;
    let token = browser.token().await;
    let cart = site.shop.world().cart(&token);
    assert!(matches!(&cart[..], [(sku, 2)] if sku.ends_with("-42")), "{cart:?}");
}

#[tokio::test]
async fn the_second_half_of_a_double_tap_does_not_say_yes() {
    let (site, browser) = (Site::start().await, Browser::start().await);
    site.visit(&browser, "/").await;
    browser.open_chat().await;
    // The page's timers stand still, as if no time passed between the two taps.
    browser.until("!root.querySelector('[data-settling]')").await;
    browser.eval("window.setTimeout = () => 0").await;
    browser.ask("Leg den Gratläufer in 43 in den Warenkorb").await;
    let onto = PointerAction::MoveToElement { element: browser.part(".choice").await, duration: None, x: 0.0, y: 0.0 };
    let [down, up] =
        [PointerAction::Down { button: MOUSE_BUTTON_LEFT }, PointerAction::Up { button: MOUSE_BUTTON_LEFT }];
    browser.perform_actions(MouseActions::new("finger".into()).then(onto).then(down).then(up)).await.unwrap();
    assert!(browser.ask("Warenkorb zeigen").await.contains("Gratläufer"));
    let token = browser.token().await;
    assert_eq!(site.shop.world().cart(&token), lines(&[("GRAT-43", 1)]));
}

#[tokio::test]
async fn it_covers_none_of_the_shops_controls_and_does_not_follow_the_shopper() {
    let (site, desktop) = (Site::start().await, Browser::start().await);
    site.visit(&desktop, "/p/GRAT-43").await;
    desktop.open_chat().await;
    let details = desktop.answer_to(desktop.tap(".choice", "diesem Produkt")).await;
    assert!(details.contains("Gratläufer 2026") && !desktop.covers_a_control("dialog").await, "{details}");
    desktop.snap("desktop-docked").await;
    site.visit(&desktop, "/checkout/cart").await;
    assert_eq!(
        desktop.eval("[root.querySelector('dialog').open, document.activeElement.tagName]").await,
        json!([false, "BODY"])
    );
    drop(desktop);

    let phone = Browser::phone().await;
    site.visit(&phone, "/p/GRAT-43").await;
    for top in [0, 40, 80, 400] {
        phone.eval(&format!("scrollTo(0, {top})")).await;
        eventually("the launcher is clear", async || (!phone.covers_a_control(".launcher").await).then_some(())).await;
    }
}

#[tokio::test]
async fn a_lost_reply_is_marked_until_it_is_settled_and_an_outage_is_told() {
    let (mut site, browser) = (Site::start().await, Browser::start().await);
    site.visit(&browser, "/").await;
    browser.open_chat().await;
    browser.ask(TRAIL_SHOES).await;
    site.shop.fail("/line-item", [Fault::Stall(Duration::from_secs(2))]);
    browser.write("Ich nehme den Kammflug Pro.").await;
    eventually("the cart is being written", async || site.shop.world().faults.is_empty().then_some(())).await;
    site.visit(&browser, "/").await;

    site.stop().await;
    browser.open_chat().await;
    browser.until("root.querySelector('.note')?.textContent.includes('nicht erreichbar')").await;
    browser.part(".trouble").await;
    browser.snap("desktop-offline").await;
    site.resume().await;
    browser.until("root.querySelectorAll('.answer').length === 2 && !root.querySelector('.note, .trouble')").await;
    let token = browser.token().await;
    assert_eq!((browser.texts(".you").await.len(), site.shop.world().cart(&token)), (2, lines(&[("KAMM-43", 1)])));
}

/// The widget on a page of the daemon's own origin, which has a product file.
async fn on_a_plain_page(daemon: &Daemon, browser: &Browser) {
    browser.goto(&format!("{}/healthz", daemon.url)).await.unwrap();
    let page = r#"<!doctype html><meta name="viewport" content="width=device-width"><body><script src="/widget.js" data-locale="de-CH" data-image-pattern="/none/{id}"></script>"#;
    browser.eval(&format!("(document.open(), document.write({}), document.close())", json!(page))).await;
    browser.open_chat().await;
}

#[tokio::test]
async fn with_a_product_file_the_merchants_texts_and_checkout_link_are_used() {
    let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    let title = "Hochleistungsstirnlampenersatzakkuladegerät";
    std::fs::write(&file, format!("id,title,price,product_type\nA/1,{title},1249.50 CHF,Ladegeräte\n")).unwrap();
    let settings = [
        ("shop.catalog", file.path().to_str().unwrap()),
        ("shop.checkout_url", "/healthz?lines={cart}"),
        ("shop.address", "du"),
        ("widget.title", "Frag uns"),
        ("widget.starters", r#"{ de = ["Ladegeräte"] }"#),
    ];
    let (daemon, browser) =
        (Daemon::launch_as(daemon::faden(&settings).arg("serve")).await, Browser::sized(320, 640).await);
    daemon.ready().await;
    on_a_plain_page(&daemon, &browser).await;
    assert_eq!(
        (browser.texts("h2").await, browser.texts(".choice").await),
        (vec!["Frag uns".into()], vec!["Ladegeräte".into()])
    );
    assert!(browser.texts(".bubble").await[0].contains("Was suchst du?"));
    browser.answer_to(browser.click(".choice")).await;
    browser.until("!root.querySelector('.card img')").await;
    assert_eq!(browser.texts(".card .price").await, ["CHF 1'249.50"]);
    browser.eval("document.addEventListener('faden:cart', event => (window.told = event.detail.lines))").await;
    assert!(browser.answer_to(browser.click(".add")).await.contains("1'249.50"));
    assert_eq!(browser.eval("told").await, json!([{"sku": "A/1", "quantity": 1}]));
    browser.click(".cart summary").await;
    browser.snap("phone-320").await;
    assert_eq!(
        browser.eval("[...root.querySelectorAll('.log, .cart ul')].some(it => it.scrollWidth > it.clientWidth)").await,
        false
    );
    browser.click(".cart .checkout").await;
    browser.until("location.search === '?lines=A%2F1:1'").await;

    let key = format!("faden:session:{}/v1/sessions", daemon.url);
    browser
        .eval(&format!("localStorage['{key}'] = JSON.stringify({{...JSON.parse(localStorage['{key}']), usedAt: 0}})"))
        .await;
    on_a_plain_page(&daemon, &browser).await;
    browser.until("root.querySelector('.note')?.textContent.includes('Warenkorb')").await;
}
