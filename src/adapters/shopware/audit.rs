//! The periodic look at what Shopware sends no word of: promotions, lost orders and its own webhooks.

use std::collections::BTreeSet;

use faden_actors::ports::shop::{Audit, Promotion, ShopError};
use faden_bdi::time::Time;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::active::Active;
use super::{Shopware, orders, promotion, remedy, routes, terms, webhook};

/// Of those that an earlier faden has left in the merchant's exclusions.
const RELEASED_AN_AUDIT: usize = 50;

pub(super) async fn run(shop: &Shopware, running: &[Promotion], orders_since: Time) -> Result<Audit, ShopError> {
    look(shop, running, orders_since).await.map_err(|error| match error {
        ShopError::NotConnected(why) if !running.is_empty() => {
            let names: Vec<_> = running.iter().map(|own| format!("{:?}", promotion::name(own))).collect();
            let names = names.join(", ");
            ShopError::NotConnected(format!("{why}. These promotions run on, and faden cannot end them: {names}"))
        }
        other => other,
    })
}

async fn look(shop: &Shopware, running: &[Promotion], orders_since: Time) -> Result<Audit, ShopError> {
    let mut audit = promotions(shop, running).await?;
    audit.orders = orders::since(&shop.admin, orders_since).await?;
    let dead = dead_webhooks(shop, &webhook::EVENTS).await?.join(", ");
    if !dead.is_empty() {
        audit
            .warnings
            .push(format!("Shopware's webhook is switched off or missing for {dead}. {}", remedy::revive_webhooks()));
    }
    let channel = shop.channels.refresh().await?;
    if channel.maintenance || !channel.active {
        audit.warnings.push("The sales channel is inactive or in maintenance mode, so carts are unavailable.".into());
    }
    Ok(audit)
}

async fn promotions(shop: &Shopware, running: &[Promotion]) -> Result<Audit, ShopError> {
    let (Shopware { admin, ids, .. }, active) = (shop, Active::read(shop, true).await?);
    let mut audit = Audit { displacement: active.displacement(), ..Audit::default() };
    let owners = running.iter().flat_map(promotion::conditions).map(|(owner, _)| ids.derive(owner, "rule"));
    let rules = terms::read_conditions(admin, &owners.unique().collect_vec()).await?;
    let watched: Vec<_> = running.iter().map(|own| ids.promotion(&own.intention)).collect();
    for (own, id) in running.iter().zip(&watched) {
        match active.own().iter().find(|stored| stored.id == *id) {
            Some(stored) => promotion::inspect(shop, own, (stored, &rules), &active, &mut audit).await?,
            None if own.product.promotion() == Some(&own.intention) => audit.switched_off.push(own.intention.clone()),
            // It is still being started.
            None => {}
        }
    }
    // Left by a lost store, or created late by a replica that had frozen.
    for stray in active.own().iter().filter(|it| !watched.contains(&it.id)) {
        promotion::switch_off(admin, &stray.id).await?;
        let name = active.name(&stray.id);
        let warning = format!("The promotion {name:?} is switched off, because no intention watches its margin.");
        audit.warnings.extend((!stray.is_over()).then_some(warning));
    }
    let ended = active.excluded_in_vain().into_iter().filter(|id| ids.is_own(id) && !watched.contains(id));
    let ended = terms::read(admin, &ended.cloned().collect_vec()).await?;
    for stored in ended.iter().filter(|it| !it.active && !it.exclusion_ids.is_empty()).take(RELEASED_AN_AUDIT) {
        promotion::switch_off(admin, &stored.id).await?;
    }
    let mut said = BTreeSet::new();
    audit.warnings.retain(|warning| said.insert(warning.clone()));
    Ok(audit)
}

/// Those of `events` that Shopware would not send here. It switches a webhook off after some failures, and tells nobody.
pub(super) async fn dead_webhooks(shop: &Shopware, events: &[&'static str]) -> Result<Vec<&'static str>, ShopError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Webhook {
        event_name: String,
        url: String,
        active: bool,
    }
    let criteria = json!({"includes": {"webhook": ["eventName", "url", "active", "errorCount"]}});
    let (webhooks, url) = (shop.admin.search_all::<Webhook>("webhook", criteria).await?, shop.own_url(routes::WEBHOOK));
    let is_alive = |event: &str| webhooks.iter().any(|hook| hook.active && hook.event_name == event && hook.url == url);
    Ok(events.iter().copied().filter(|event| !is_alive(event)).collect())
}
