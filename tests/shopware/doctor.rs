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
        (|world| world.app.privileges.retain(|it| it != "media:read"), ["permissions", "media:read", "app:refresh"]),
        (|world| world.app.webhooks[4]["active"] = false.into(), ["webhooks", "checkout.order.placed", "app:refresh"]),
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
