//! The storefront of `faden demo`.

use fantoccini::Locator;

use crate::browser::Browser;
use crate::daemon::{self, Daemon};

const TRACE_IS_VISIBLE: &str = "(box => box.top > 0 && box.top + 40 < root.querySelector('dialog').getBoundingClientRect().top)\
    (document.querySelector('#trace dl').getBoundingClientRect())";

async fn demo() -> Daemon {
    Daemon::launch_as(daemon::faden(&[]).arg("demo")).await
}

impl Browser {
    async fn play(&self, example: usize, step: usize) {
        let button = format!("[data-example='{example}'][data-step='{step}']");
        if step == 0 && example > 0 {
            self.find_all(Locator::Css(".guide summary")).await.unwrap()[example].click().await.unwrap();
        }
        self.find(Locator::Css(&button)).await.unwrap().click().await.unwrap();
        self.until(&format!("document.querySelector(\"{button}.done\")")).await;
    }

    async fn shows(&self, selector: &str, words: &str) {
        self.until(&format!(
            "[...document.querySelectorAll('{selector}')].some(it => it.textContent.includes('{words}'))"
        ))
        .await;
    }
}

#[tokio::test]
async fn its_buttons_play_the_worked_examples_and_the_live_view_follows() {
    let (demo, browser) = (demo().await, Browser::start().await);
    browser.goto(&demo.url).await.unwrap();
    browser.shows("#inspector", "CHF 219.00").await;
    browser.snap("demo-start").await;
    browser.find(Locator::Css("[data-step='3']")).await.unwrap().click().await.unwrap();
    browser.shows("#problem", "cart is empty").await;

    browser.answer_to(browser.play(0, 0)).await;
    browser.answer_to(browser.play(0, 1)).await;
    let aside = browser.answer_to(browser.play(0, 2)).await;
    assert!(aside.contains("Moräne") && aside.contains("259"), "{aside}");
    browser.shows("[data-status=active]", "Purchase").await;
    browser.shows("#inspector", "Moräne Dry").await;
    browser.snap("demo-aside").await;
    browser.play(0, 3).await;
    browser.shows("[data-status=achieved]", "Purchase").await;
    browser.until("root.querySelector('.cart').hidden").await;

    browser.play(1, 0).await;
    browser.play(1, 1).await;
    browser.shows("#trace dl:first-child", "Rejected").await;
    browser.shows("#goods", "CHF 199.00").await;

    browser.play(2, 0).await;
    browser.play(2, 1).await;
    browser.shows("[data-status=active]", "off Gratläufer").await;

    let first = "[...root.querySelectorAll('.cards')].at(-1).querySelector('.name span').textContent";
    browser.answer_to(browser.play(3, 0)).await;
    assert_eq!(browser.eval(first).await, "Gratläufer 2026");
    browser.play(3, 1).await;
    browser.play(3, 2).await;
    browser.shows("[data-status=active]", "Steer away from Gratläufer 2026 (43)").await;
    browser.shows("[data-status=active]", "off Kammflug").await;
    browser.answer_to(browser.play(3, 3)).await;
    assert_ne!(browser.eval(first).await, "Gratläufer 2026");
    browser.shows("#trace", "so the list shows it last").await;
    browser.snap("demo-rules").await;
    browser.click("a.card").await;
    browser.until("document.querySelector('article') && root.querySelector('.answer')").await;
    browser.find(Locator::Css("#buy input:enabled")).await.unwrap().click().await.unwrap();
    let buy = async { browser.find(Locator::Css("#buy button")).await.unwrap().click().await.unwrap() };
    assert!(browser.answer_to(buy).await.contains("in your cart"));
    browser.snap("demo-product").await;
}

#[tokio::test]
async fn on_a_tablet_its_advice_is_explained_above_the_chat() {
    let (demo, browser) = (demo().await, Browser::sized(820, 1100).await);
    browser.goto(&demo.url).await.unwrap();
    assert!(browser.answer_to(browser.play(4, 0)).await.contains("Schuhe"));
    browser.answer_to(browser.play(4, 1)).await;
    let pick = browser.answer_to(browser.play(4, 2)).await;
    assert!(pick.contains("Gratläufer") && pick.contains("Griffige Sohle"), "{pick}");
    browser.shows("#trace", "Recommend Gratläufer").await;
    browser.snap("demo-tablet").await;
    browser.until(TRACE_IS_VISIBLE).await;
}

#[tokio::test]
async fn it_fits_a_phone() {
    let (demo, browser) = (demo().await, Browser::phone().await);
    browser.goto(&format!("{}/?chat=de", demo.url)).await.unwrap();
    browser.shows("#inspector", "Desires").await;
    assert_eq!(browser.eval("document.documentElement.scrollWidth").await, 375);
    browser.snap("demo-phone").await;
    assert!(browser.answer_to(browser.play(0, 0)).await.contains("Gratläufer"));
    browser.until(TRACE_IS_VISIBLE).await;
    browser.snap("demo-phone-chat").await;
}

#[tokio::test]
async fn its_chat_can_be_switched_to_french_and_italian() {
    let (demo, browser) = (demo().await, Browser::start().await);
    browser.goto(&demo.url).await.unwrap();
    for (link, locale, title, said) in
        [("Français", "fr-CH", "Conseil", "Je cherche"), ("Italiano", "it-CH", "Assistente", "Cerco")]
    {
        browser.find(Locator::LinkText(link)).await.unwrap().click().await.unwrap();
        browser.until(&format!("root.querySelector('.launcher').textContent.includes('{title}')")).await;
        assert_eq!(browser.eval("document.querySelectorAll('[data-say]').length").await, 8);
        browser.answer_to(browser.play(0, 0)).await;
        assert!(browser.texts(".you").await[0].contains(said), "{locale}");
        browser.snap(&format!("demo-{locale}")).await;
        assert_eq!(demo.get(&browser.session_path().await).await["locale"], locale);
        browser.eval("localStorage.clear()").await;
    }
}
