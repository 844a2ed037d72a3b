//! Each failure is found, and comes with its cure.

use crate::harness::{Client, connected, settings};
use crate::stand_in::{StandIn, World};

/// The failed checks, each as its name, finding and cure.
async fn failures(client: &Client) -> Vec<String> {
    let checks = client.replica(|_| {}).doctor().await.into_iter();
    checks.filter_map(|check| Some(format!("{}: {}. {}", check.name, check.finding, check.mend?))).collect()
}

#[tokio::test]
async fn a_sound_shop_passes_every_check_and_is_not_written_to() {
    let (shop, client) = connected().await;
    let checks = client.shopware.doctor().await;
    assert!(checks.len() == 6 && checks.iter().all(|check| check.mend.is_none()), "{checks:#?}");
    assert!(["_action", "/api/promotion", "line-item"].iter().all(|route| shop.calls(route).is_empty()));
}

#[tokio::test]
async fn a_shop_that_has_not_registered_is_told_how() {
    let shop = StandIn::start();
    let failures = failures(&Client::start(settings(&shop.url))).await;
    assert!(matches!(&failures[..], [one] if one.contains("app:install --activate")), "{failures:?}");
}

#[tokio::test]
async fn each_fault_fails_its_own_check() {
    type Case = (fn(&mut World), [&'static str; 3]);
    let cases: [Case; 7] = [
        (|world| world.app.is_active = false, ["Admin API", "refuses", "app:activate"]),
        (|world| world.app.shopware_version = "6.5.8.0".into(), ["Admin API", "6.5.8.0", "Update"]),
        (
            |world| world.app.privileges.retain(|it| it != "media:read"),
            ["permissions", "media:read", "app:refresh --force"],
        ),
        (
            |world| world.app.webhooks[4]["active"] = false.into(),
            ["webhooks", "checkout.order.placed", "app:refresh --force"],
        ),
        (|world| world.channels.clear(), ["sales channel", "Storefront", "shopware.sales_channel"]),
        (
            |world| world.channels[0]["domains"][0]["url"] = "https://shop.example".into(),
            ["sales channel", "HTTPS", "public_url"],
        ),
        (|world| world.set_maintenance(true), ["Store API", "503", "End the"]),
    ];
    for (fault, words) in cases {
        let (shop, client) = connected().await;
        fault(&mut shop.world());
        let failures = failures(&client).await;
        assert!(matches!(&failures[..], [one] if words.iter().all(|word| one.contains(word))), "{failures:?}");
    }
}

#[tokio::test]
async fn an_earlier_app_passes_and_is_told_what_a_refresh_adds() {
    let (shop, client) = connected().await;
    assert_eq!(client.shopware.what_a_refresh_adds().await, None);
    shop.downgrade_app();
    assert_eq!(failures(&client).await, [""; 0]);
    let gains = client.shopware.what_a_refresh_adds().await.unwrap();
    assert!(["main categories", "edited", "Administration", "--force"].iter().all(|it| gains.contains(it)), "{gains}");
}

#[tokio::test]
async fn an_uninstalled_app_is_to_be_installed_and_nothing_else() {
    let (shop, client) = connected().await;
    shop.switch_app_off("app.deleted").await;
    for said in [failures(&client).await.concat(), client.catalogue().await.unwrap_err().to_string()] {
        assert!(said.contains("app:install") && !said.contains("app:activate") && !said.contains("rotate"), "{said}");
    }
    client.install(&shop).await.unwrap();
    assert_eq!(failures(&client).await, [""; 0]);
}

#[tokio::test]
async fn a_shop_that_has_moved_registers_again_with_nothing_forgotten() {
    let (shop, client) = connected().await;
    let new_url = shop.url.replace("127.0.0.1", "localhost");
    assert!(shop.move_to(&new_url).await.unwrap_err().contains("shopware.url"));
    let moved = Client::start(settings(&new_url));
    moved.vault.0.lock().clone_from(&client.vault.0.lock());
    assert!(failures(&moved).await.concat().contains("move-shop-permanently"));
    moved.install(&shop).await.unwrap();
    assert_eq!(failures(&moved).await, [""; 0]);
}
