//! What one shopper would pay, with their tax state, currency and tiers, and whether she has the newsletter.

use std::collections::HashMap;

use faden_actors::ports::shop::{ShopError, Shopper};
use faden_bdi::belief::product::Variant;
use faden_bdi::belief::quotes::{Quote, Quoted, Subscription};
use faden_bdi::cart::Shortage;
use faden_bdi::listing::{PriceDetails, Tier};
use faden_bdi::money::{Currency, Money};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::json;

use super::store::{Offered, Reference, Store, passer_by};

const NEWSLETTER: &str = "/store-api/account/newsletter-recipient";

pub(super) async fn read(store: &Store, shopper: &Shopper, variants: &[&Variant]) -> Result<Quoted, ShopError> {
    let (ids, mut quoted) = (Vec::from_iter(variants.iter().filter_map(|it| it.shop_id())), Quoted::default());
    if ids.is_empty() {
        return Ok(quoted);
    }
    // Even someone unknown may pay an advanced price rather than the catalogue's.
    let pass = shopper.pass.clone().unwrap_or_else(passer_by);
    let (context, offered) = tokio::try_join!(store.context(&pass), store.products(&pass, &ids))?;
    let offered: HashMap<_, _> = offered.iter().map(|offer| (offer.id.as_str(), offer)).collect();
    for (variant, offer) in variants.iter().filter_map(|it| Some((it, offered.get(it.shop_id()?)))) {
        let shortage = match offer {
            None => Some(Shortage::Delisted),
            Some(offer) => (offer.available == Some(false) && variant.units() != Some(0)).then_some(Shortage::SoldOut),
        };
        quoted.shortages.extend(shortage.map(|shortage| (variant.sku().clone(), shortage)));
        quoted.quotes.extend(offer.and_then(|offer| quote(variant, offer, context.currency())));
    }
    Ok(quoted)
}

fn quote(variant: &Variant, offer: &Offered, currency: Currency) -> Option<Quote> {
    // A tier below the least quantity that is sold is nobody's price.
    let (least, money) = (variant.limits().min, |amount| Money::new(amount, currency));
    let (price, higher) = (offer.price_for(least), offer.tiers().filter(|(from, _)| *from > least));
    let per_unit = |Reference { price, reference_unit, unit_name }: &Reference| {
        Some((money(*price), format!("{} {}", reference_unit.normalize(), unit_name.as_ref()?)))
    };
    let details = PriceDetails {
        per_unit: price.reference_price.as_ref().and_then(per_unit),
        lowest_before: price.regulation_price.as_ref().map(|lowest| money(lowest.price)).filter(|it| it.is_price()),
    };
    Some(Quote {
        sku: variant.sku().clone(),
        listed: *variant.price()?.value(),
        price: money(price.unit_price),
        tiers: higher.map(|(from, tier)| Tier { from, price: money(tier.unit_price) }).collect(),
        regular_price: price.list_price.as_ref().filter(|it| it.price > price.unit_price).map(|it| money(it.price)),
        details: (details != PriceDetails::default()).then(|| details.into()),
    })
}

pub(super) async fn subscription(store: &Store, shopper: &Shopper) -> Result<Subscription, ShopError> {
    #[derive(Deserialize)]
    struct Recipient {
        status: String,
    }
    let (Some(pass), body) = (&shopper.pass, json!({})) else { return Ok(Subscription::NotLoggedIn) };
    match store.patience.retry(|| store.once::<Recipient>(pass, Method::POST, NEWSLETTER, Some(&body))).await {
        Ok(it) if matches!(it.status.as_str(), "optIn" | "direct") => Ok(Subscription::Confirmed),
        Ok(_) => Ok(Subscription::Missing),
        Err(failure) if failure.status() == Some(StatusCode::FORBIDDEN) => Ok(Subscription::NotLoggedIn),
        Err(failure) => Err(failure.at(NEWSLETTER)),
    }
}
