//! The shopper's own cart and prices.

use std::time::Duration;

use faden_actors::ports::shop::{Identity, Shop, ShopError, Shopper};
use futures_util::future::join_all;

use crate::harness::{Client, connected, line, shopper, spelled};
use crate::recorded::{self, id};
use crate::stand_in::{Fault, TaxState};

fn in_euros(token: &str) -> Shopper {
    let mut shopper = shopper(token);
    let pass = shopper.pass.as_mut().unwrap();
    (pass.language_id, pass.currency_id) = (Some(recorded::ENGLISH.into()), Some(recorded::EUROS.into()));
    shopper
}

#[tokio::test]
async fn a_target_is_added_set_or_removed_and_repeating_it_changes_nothing() {
    let (shop, client) = connected().await;
    let steps = [
        (1, "1 × GRAT-43 at CHF 219.00 = CHF 219.00"),
        (3, "3 × GRAT-43 at CHF 219.00 = CHF 657.00"),
        (0, "= CHF 0.00"),
    ];
    for (quantity, expected) in steps {
        for _ in 0..2 {
            assert_eq!(spelled(&client.set_line("t", "GRAT-43", quantity).await.unwrap()), expected);
        }
    }
    assert_eq!(shop.calls("/line-item").len(), 3);
}

#[tokio::test]
async fn what_the_shopper_does_in_the_storefront_is_what_is_read() {
    let (shop, client) = connected().await;
    client.set_line("t", "GRAT-43", 1).await.unwrap();
    shop.world().put_in_cart("t", "GRAT-43", 1);
    shop.world().put_in_cart("t", "NURLINK", 1);
    assert_eq!(spelled(&client.cart("t").await), "2 × GRAT-43 at CHF 219.00 + 1 × NURLINK at CHF 10.00 = CHF 448.00");
    shop.world().edit("GRAT-43", "stock", 0.into());
    assert_eq!(spelled(&client.cart("t").await), "1 × NURLINK at CHF 10.00 = CHF 17.90");
}

#[tokio::test]
async fn a_corrected_or_refused_quantity_is_reported_as_it_is_after_one_write() {
    let (shop, client) = connected().await;
    let cases = [
        ("GRAT-44", 50, 12),
        ("WIESE-43", 1, 0),
        ("GRAT", 1, 0),
        ("INAKTIV", 1, 0),
        ("INTERN", 1, 0),
        ("KARTE", 3, 3),
        ("GEL", 1, 6),
        ("GEL", 10, 6),
        ("GEL", 100, 24),
    ];
    for (sku, asked, actual) in cases {
        let cart = client.set_line(&format!("{sku}{asked}"), sku, asked).await.unwrap();
        assert_eq!(cart.quantity(&sku.into()), actual, "{asked} × {sku}");
    }
    assert_eq!(shop.calls("/line-item").len(), cases.len());
}

#[tokio::test]
async fn a_plugins_lines_are_found_by_the_product_they_refer_to() {
    let (shop, client) = connected().await;
    for name in ["gift-wrapped", "engraved"] {
        shop.world().put_in_cart("t", "LUX400", 2);
        shop.world().visitor("t").lines.last_mut().unwrap().id = name.into();
    }
    assert_eq!(spelled(&client.cart("t").await), "4 × LUX400 at CHF 59.00 = CHF 236.00");
    for quantity in [5, 1, 0] {
        assert_eq!(client.set_line("t", "LUX400", quantity).await.unwrap().quantity(&"LUX400".into()), quantity);
    }
    assert_eq!(shop.world().cart("t"), []);
}

#[tokio::test]
async fn a_lock_a_lost_write_or_a_lost_answer_still_ends_at_the_target() {
    let (shop, client) = connected().await;
    shop.world().lock_cart(2);
    client.set_line("locked", "GRAT-43", 2).await.unwrap();
    shop.fail("/line-item", [Fault::LostWrite]);
    client.set_line("overwritten", "GRAT-43", 2).await.unwrap();
    shop.fail("/line-item", [Fault::LostAnswer]);
    client.set_line("unanswered", "GRAT-43", 2).await.unwrap();
    for token in ["locked", "overwritten", "unanswered"] {
        assert_eq!(shop.world().cart(token), [("GRAT-43".into(), 2)], "{token}");
    }
}

#[tokio::test]
async fn a_lock_that_lasts_is_an_honest_failure_that_does_not_name_the_token() {
    let (shop, client) = connected().await;
    shop.world().lock_cart(100);
    let error = client.set_line("SwhREtSClQ42k5w9PW4tccoe1j4cpIFh", "GRAT-43", 1).await.unwrap_err();
    assert!(
        matches!(&error, ShopError::Unavailable(why) if why.contains("CART_LOCKED") && !why.contains("SwhRE")),
        "{error}"
    );
}

#[tokio::test]
async fn a_write_that_times_out_is_not_sent_again() {
    let (shop, client) = connected().await;
    let impatient = client.replica(|settings| settings.store_timeout = Duration::from_secs(3));
    client.cart("t").await;
    shop.fail("/line-item", [Fault::Stall(Duration::from_secs(600))]);
    crate::harness::eventually("the line", async || impatient.set_line(&shopper("t"), &line("GRAT-43", 1)).await.ok())
        .await;
    assert_eq!(shop.world().cart("t"), [("GRAT-43".into(), 1)]);
    assert_eq!(shop.calls("/line-item").len(), 1);
}

#[tokio::test]
async fn two_tabs_on_one_cart_write_one_after_the_other() {
    let (shop, client) = connected().await;
    let outcomes = join_all((0..6).map(|_| client.set_line("t", "GRAT-43", 1))).await;
    assert!(outcomes.iter().all(Result::is_ok));
    assert_eq!(shop.world().cart("t"), [("GRAT-43".into(), 1)]);
    assert_eq!(shop.calls("/line-item").len(), 1);
}

#[tokio::test]
async fn shopware_proves_who_holds_a_token_through_login_and_logout() {
    let (shop, client) = connected().await;
    let look = async |token: &str| {
        let visit = client.shopware.shopper_context(&shopper(token)).await.unwrap();
        (visit.identity, visit.cart.lines.len())
    };
    client.set_line("made-up", "GRAT-43", 1).await.unwrap();
    assert_eq!(look("made-up").await, (Identity::Anonymous, 1));
    let token = shop.world().log_in("made-up", "anna");
    assert_eq!(look(&token).await, (Identity::Customer(id("anna").into()), 1));
    assert_eq!(look("made-up").await, (Identity::Anonymous, 0));
    shop.world().log_out(&token);
    assert_eq!(look(&token).await, (Identity::Anonymous, 0));
}

#[tokio::test]
async fn a_missing_or_malformed_pass_is_refused_without_a_request() {
    let (shop, client) = connected().await;
    let mut foreign = shopper("t");
    foreign.pass.as_mut().unwrap().currency_id = Some("EUR".into());
    for shopper in
        [Shopper { pass: None, ..shopper("") }, shopper(""), shopper("a\r\nb"), shopper(&"x".repeat(300)), foreign]
    {
        assert!(matches!(client.shopware.shopper_context(&shopper).await, Err(ShopError::Refused(_))));
    }
    assert!(shop.calls("/store-api").is_empty());
}

async fn quotes(client: &Client, shopper: &Shopper, number: &str) -> Vec<faden_bdi::belief::quotes::Quote> {
    let product = client.product(number).await;
    client.shopware.quote(shopper, &Vec::from_iter(product.variants().iter().map(AsRef::as_ref))).await.unwrap().quotes
}

async fn quoted(client: &Client, shopper: &Shopper, number: &str) -> String {
    let quotes = quotes(client, shopper, number).await;
    let quote = quotes.iter().min_by_key(|quote| &quote.sku).unwrap();
    let tiers = quote.tiers.iter().map(|tier| format!(", from {} {}", tier.from, tier.price));
    format!("{}{}", quote.price, tiers.collect::<String>())
}

#[tokio::test]
async fn a_quote_has_this_shoppers_tax_state_currency_and_tiers() {
    let (shop, client) = connected().await;
    shop.world().visitor("dealer").tax = TaxState::Net;
    shop.world().visitor("abroad").tax = TaxState::Free;
    assert_eq!(quoted(&client, &shopper("t"), "GRAT").await, "CHF 219.00");
    assert_eq!(quoted(&client, &shopper("dealer"), "GRAT").await, "CHF 202.59");
    assert_eq!(quoted(&client, &shopper("abroad"), "GRAT").await, "CHF 202.59");
    assert_eq!(quoted(&client, &in_euros("t"), "GRAT").await, "EUR 234.33");
    assert_eq!(quoted(&client, &Shopper { pass: None, ..shopper("") }, "FLASCHE").await, "CHF 32.90, from 3 CHF 29.90");
    shop.world().edit("FLASCHE", "minPurchase", 4.into());
    assert_eq!(quoted(&client, &shopper("t"), "FLASCHE").await, "CHF 29.90");

    let cart = client.shopware.set_line(&in_euros("t"), &line("GRAT-43", 1)).await.unwrap();
    assert_eq!(spelled(&cart), "1 × GRAT-43 at EUR 234.33 = EUR 234.33");
    assert_eq!(
        spelled(&client.set_line("dealer", "GRAT-43", 1).await.unwrap()),
        "1 × GRAT-43 at CHF 202.59 = CHF 219.00"
    );
}

#[tokio::test]
async fn more_variants_than_the_store_api_returns_at_once_are_all_quoted() {
    let (shop, client) = connected().await;
    (50..170).for_each(|size| shop.world().catalogue.add_variant("GRAT", &size.to_string(), 5));
    assert_eq!(quotes(&client, &shopper("t"), "GRAT").await.len(), 127);
}
