//! The app, and who may hand faden credentials.

use chrono::Utc;
use faden::adapters::shopware::{Shopware, forget, write_app};
use faden_actors::ports::shop::{Shop, ShopError};
use serde_json::{Value, json};

use crate::harness::{Client, Queued, connected, settings};
use crate::recorded::{self, http, id, text};
use crate::stand_in::{StandIn, sign};

async fn apply(client: &Client, shop_url: &str, age: i64, app_secret: &str, shop_secret: Option<&str>) -> (u16, Value) {
    let query = format!("shop-id=other&shop-url={shop_url}&timestamp={}", Utc::now().timestamp() - age);
    let mut request = http().get(format!("{}/shopware/register?{query}", client.base()));
    request = request.header("shopware-app-signature", sign(app_secret, &query));
    if let Some(secret) = shop_secret {
        request = request.header("shopware-shop-signature", sign(secret, &query));
    }
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

#[test]
fn the_app_holds_all_of_the_recorded_one() {
    let folder = tempfile::tempdir().unwrap();
    let app =
        write_app(&settings(recorded::SHOP_URL), &"http://127.0.0.1:8484".parse().unwrap(), folder.path()).unwrap();
    let version = regex::Regex::new(r"<version>1\.0\.\d+<").unwrap();
    let snippets = ["Resources/snippet/faden.de-DE.json", "Resources/snippet/faden.en-GB.json"];
    for file in ["manifest.xml", "Resources/views/storefront/base.html.twig"].into_iter().chain(snippets) {
        let written = std::fs::read_to_string(app.join(file)).unwrap();
        let (written, recorded) =
            (version.replace(&written, "<version>0.1.0<"), recorded::file(&format!("Faden/{file}")));
        let mut lines = written.lines();
        for line in recorded.lines().filter(|line| !line.starts_with("{#")) {
            assert!(lines.any(|written| written == line), "{file} lacks {line}");
        }
    }
}

#[test]
fn the_cookie_is_explained_in_the_storefronts_language() {
    let folder = tempfile::tempdir().unwrap();
    let app =
        write_app(&settings(recorded::SHOP_URL), &"https://chat.example".parse().unwrap(), folder.path()).unwrap();
    for (locale, word) in [
        ("de-CH", "Produkte"),
        ("fr-CH", "produits"),
        ("fr-FR", "produits"),
        ("it-CH", "prodotti"),
        ("it-IT", "prodotti"),
    ] {
        let file = std::fs::read(app.join(format!("Resources/snippet/faden.{locale}.json"))).unwrap();
        let cookie = &serde_json::from_slice::<serde_json::Value>(&file).unwrap()["faden"]["cookie"];
        assert!(cookie["name"].is_string() && recorded::text(&cookie["description"]).contains(word), "{locale}");
    }
}

#[test]
fn a_secret_with_markup_stays_text_in_the_manifest() {
    let (folder, mut settings) = (tempfile::tempdir().unwrap(), settings(recorded::SHOP_URL));
    settings.app_secret = Some("a<b&c".into());
    let app = write_app(&settings, &"https://chat.example/faden/".parse().unwrap(), folder.path()).unwrap();
    let manifest = std::fs::read_to_string(app.join("manifest.xml")).unwrap();
    assert!(
        manifest.contains("<secret>a&lt;b&amp;c<")
            && manifest.contains(">https://chat.example/faden/shopware/register<")
    );
}

#[tokio::test]
async fn a_missing_secret_or_a_wrong_setting_is_named() {
    let client = Client::start(settings(recorded::SHOP_URL));
    let error = |change: fn(&mut faden::adapters::shopware::Settings)| {
        let mut settings = client.settings.clone();
        change(&mut settings);
        Shopware::new(settings, client.url.clone(), client.vault.clone(), client.inbox.clone())
            .err()
            .unwrap()
            .to_string()
    };
    assert!(error(|settings| settings.app_secret = Some(" ".into())).contains("shopware.app_secret"));
    assert!(error(|settings| settings.url = "shop:8000".parse().ok()).contains("shopware.url"));
    assert!(error(|settings| settings.page_size = 501).contains("shopware.page_size"));
}

#[tokio::test]
async fn installing_connects_the_shop_and_asks_for_a_sync() {
    let shop = StandIn::start();
    let client = Client::start(settings(&shop.url));
    let error = client.catalogue().await.unwrap_err();
    assert!(matches!(&error, ShopError::NotConnected(why) if why.contains("app:install")), "{error}");
    client.install(&shop).await.unwrap();
    assert!(client.inbox.take().contains(&Queued::Shop));
    assert!(client.catalogue().await.unwrap().contains_key("GRAT"));
}

#[tokio::test]
async fn a_wrong_secret_another_shop_or_a_stale_timestamp_is_refused_and_stores_nothing() {
    let client = Client::start(settings(recorded::SHOP_URL));
    let cases = [
        (recorded::SHOP_URL, 0, "guessed", 401, "app_secret"),
        ("http://127.0.0.1:8001", 0, recorded::APP_SECRET, 403, "APP_URL"),
        (recorded::SHOP_URL, 3600, recorded::APP_SECRET, 401, "stale"),
        (recorded::SHOP_URL, -3600, recorded::APP_SECRET, 401, "stale"),
    ];
    for (url, age, secret, expected, cause) in cases {
        let (status, body) = apply(&client, url, age, secret, None).await;
        assert!(status == expected && text(&body["error"]).contains(cause), "{status} {body}");
    }
    assert!(client.vault.0.lock().is_empty());
}

#[tokio::test]
async fn the_manifest_alone_cannot_replace_the_credentials_even_after_an_uninstall() {
    let (shop, client) = connected().await;
    shop.switch_app_off("app.deleted").await;
    let before = client.vault.0.lock().clone();
    for guess in [None, Some(recorded::APP_SECRET)] {
        assert_eq!(apply(&client, &shop.url, 0, recorded::APP_SECRET, guess).await.0, 401);
    }
    assert_eq!(*client.vault.0.lock(), before);
    client.install(&shop).await.unwrap();
    assert_eq!(client.sheet("GRAT").await.variants.len(), 7);
}

#[tokio::test]
async fn a_new_secret_counts_only_once_it_is_confirmed() {
    let (shop, client) = connected().await;
    let current = shop.world().app.shop_secret.clone().unwrap();
    let (_, offer) = apply(&client, &shop.url, 0, recorded::APP_SECRET, Some(&current)).await;
    for (secret, status) in [(text(&offer["secret"]), 401), (&current, 204)] {
        shop.world().app.shop_secret = Some(secret.into());
        shop.world().edit("GRAT-43", "stock", 4.into());
        assert_eq!(shop.deliver().await, [status]);
    }

    let stale =
        json!({"apiKey": "k", "secretKey": "s", "timestamp": "1", "shopUrl": shop.url, "shopId": "other"}).to_string();
    let request = http()
        .post(text(&offer["confirmation_url"]))
        .header("shopware-shop-signature", sign(text(&offer["secret"]), &stale));
    let response = request.header("shopware-shop-signature-previous", sign(&current, &stale)).body(stale).send().await;
    assert_eq!(response.unwrap().status(), 401);
    assert_eq!(client.sheet("GRAT").await.variants.len(), 7);
}

#[tokio::test]
async fn after_a_rotation_every_replica_takes_the_403_as_a_cue_for_a_new_token() {
    let (shop, client) = connected().await;
    let replica = client.replica(|_| {});
    replica.products(&[id("GRAT")]).await.unwrap();
    shop.register().await.unwrap();
    assert_eq!(replica.products(&[id("GRAT")]).await.unwrap().sheets.len(), 1);
    assert_eq!(shop.calls("/oauth/token").len(), 2);
}

#[tokio::test]
async fn a_shop_that_has_lost_its_secret_comes_back_once_the_registration_is_forgotten() {
    let (shop, client) = connected().await;
    shop.world().app.shop_secret = None;
    shop.world().app.shop_id = "changed".into();
    assert!(shop.register().await.unwrap_err().contains("faden shopware forget"));
    assert!(forget(&*client.vault).await.unwrap());
    assert!(!forget(&*client.vault).await.unwrap());
    shop.register().await.unwrap();
    assert_eq!(client.sheet("GRAT").await.variants.len(), 7);
}

#[tokio::test]
async fn after_a_lost_store_a_rotation_works_as_a_first_registration() {
    let (shop, client) = connected().await;
    client.vault.0.lock().clear();
    shop.register().await.unwrap();
    assert_eq!(client.sheet("GRAT").await.variants.len(), 7);
}

#[tokio::test]
async fn only_the_channels_domains_are_origins_also_after_a_restart_with_the_admin_api_down() {
    let (shop, client) = connected().await;
    shop.world().channels[0]["domains"][1]["url"] = "https://en.shop.example/outdoor".into();
    client.catalogue().await.unwrap();
    shop.world().app.is_active = false;
    let restarted = client.replica(|_| {});
    restarted.shopper_context(&crate::harness::shopper("t")).await.unwrap();
    for shopware in [&*client.shopware, &restarted] {
        assert!(shopware.allows_origin(&shop.url) && shopware.allows_origin("https://en.shop.example"));
        for other in ["http://en.shop.example", "https://en.shop.example.org", "https://shop.example", "null", ""] {
            assert!(!shopware.allows_origin(other), "{other}");
        }
    }
}
