//! The console inside the Administration.

use fantoccini::Locator;

use super::site::Site;
use crate::browser::Browser;
use crate::daemon::competitor;
use crate::recorded::{self, http, id};
use crate::stand_in::sign;

async fn with_anna(overrides: &[(&str, &str)]) -> Site {
    let users = format!("{{{} = 'Anna'}}", id("anna"));
    Site::start_with(&[overrides, &[("shopware.admin_users", &users)]].concat()).await
}

#[tokio::test]
async fn a_named_user_decides_in_a_frame_on_another_site_and_is_on_record() {
    let address = format!("127.0.0.1:{}", crate::redis_server::free_port());
    let public = format!("http://{}", address.replace("127.0.0.1", "localhost"));
    let site =
        with_anna(&[("http.listen", &address), ("http.public_url", &public), ("strategy.mode", "propose")]).await;
    site.daemon.observe(competitor("KAMM", "199.00")).await;
    let browser = Browser::start().await;
    let open = async |shop: &str, user: &str| {
        browser.goto(&format!("{shop}/admin?{}", id(user))).await.unwrap();
        browser.until("document.title === 'sw-app-loaded'").await;
        browser.enter_frame(0).await.unwrap();
    };
    let click = async |selector: &str| {
        browser.wait().for_element(Locator::Css(selector)).await.unwrap().click().await.unwrap();
    };
    open(&site.shop.url, "ben").await;
    browser
        .until(&format!("document.body.textContent.includes('{}') && !document.querySelector('nav')", id("ben")))
        .await;

    open(&site.shop.url, "anna").await;
    click("nav a[href='/console/proposals']").await;
    click("button.primary[name=approve]").await;
    site.intends("level=strategy", "discount", "active").await;
    browser.until("document.querySelector('.notice')").await;
    click("nav a[href='/console/activity']").await;
    browser
        .until("document.documentElement.lang === 'de' && document.querySelector('main').textContent.includes('Anna')")
        .await;
    browser.snap("module").await;
    click(".account a").await;
    browser.until("document.documentElement.lang === 'en' && document.querySelector('nav')").await;
    let action = site.daemon.get("/v1/actions").await["actions"][0].take();
    assert_eq!([&action["action"], &action["via"], &action["user"]], ["approve", "administration", &id("anna")]);
}

#[tokio::test]
async fn only_a_fresh_link_of_the_shops_own_making_opens_it_and_only_the_shop_may_frame_it() {
    let site = with_anna(&[]).await;
    let link = |user: &str, own: &str| site.shop.world().app.module_link(&site.shop.url, &id(user), own);
    let secret = site.shop.world().app.shop_secret.clone().unwrap();
    let good = link("anna", "");
    let (address, query) = good.rsplit_once('&').unwrap().0.split_once('?').unwrap();
    let stale = regex::Regex::new(r"timestamp=\d+").unwrap().replace(query, "timestamp=1700000000");
    let cases = [
        (good.clone(), 303),
        (good.clone(), 303),
        (link("ben", ""), 403),
        (link("ben", "").replace(&id("ben"), &id("anna")), 401),
        (link("ben", &format!("sw-user-id={}&", id("anna"))), 400),
        (link("anna", "to=elsewhere&"), 400),
        (format!("{address}?{stale}&shopware-shop-signature={}", sign(&secret, &stale)), 401),
    ];
    for (link, status) in cases {
        let response = http().get(&link).send().await.unwrap();
        assert_eq!(
            (response.status().as_u16(), response.headers().contains_key("set-cookie")),
            (status, status == 303)
        );
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.ends_with(&format!("frame-ancestors {}", site.shop.url)), "{policy}");
    }
    let registration = http().get(format!("{}/shopware/register?{query}", site.daemon.url));
    let registration = registration.header("shopware-app-signature", sign(recorded::APP_SECRET, query));
    assert_eq!(
        registration.header("shopware-shop-signature", sign(&secret, query)).send().await.unwrap().status(),
        400
    );
    let login = http()
        .post(format!("{}/console/login", site.daemon.url))
        .header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(login.body(format!("admin_token={}", crate::daemon::ADMIN_TOKEN)).send().await.unwrap().status(), 303);
}

#[tokio::test]
async fn by_default_nobody_may_and_nothing_frames_the_console() {
    let site = Site::start().await;
    let link = site.shop.world().app.module_link(&site.shop.url, &id("anna"), "");
    assert_eq!(http().get(link).send().await.unwrap().status(), 403);
    let login = http().get(format!("{}/console/login", site.daemon.url)).send().await.unwrap();
    assert_eq!(login.headers()["x-frame-options"], "DENY");
}
