//! The periodic look at what Shopware sends no word of: promotions, lost orders and its own webhooks.

use std::collections::BTreeSet;

use chrono::Utc;
use faden_actors::shop::{Audit, Promotion, ShopError};
use faden_bdi::time::Time;
use serde::Deserialize;
use serde_json::json;

use super::admin::{Admin, MAX_LIMIT};
use super::row::{Name, or_default};
use super::{Shopware, orders, promotion, routes, webhook};

pub(super) const REVIVE_WEBHOOKS: &str = "Make sure that the shop reaches http.public_url, write the app again with \
                                          `faden shopware app`, and run `bin/console app:refresh`.";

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
    let mut audit = promotions(&shop.admin, running).await?;
    audit.orders = orders::since(&shop.admin, orders_since).await?;
    let dead = dead_webhooks(shop).await?;
    if !dead.is_empty() {
        audit
            .warnings
            .push(format!("Shopware's webhook is switched off or missing for {}. {REVIVE_WEBHOOKS}", dead.join(", ")));
    }
    let channel = shop.channels.refresh().await?;
    if channel.maintenance || !channel.active {
        audit.warnings.push("The sales channel is inactive or in maintenance mode, so carts are unavailable.".into());
    }
    Ok(audit)
}

async fn promotions(admin: &Admin, running: &[Promotion]) -> Result<Audit, ShopError> {
    let (active, mut audit) = (Active::read(admin).await?, Audit::default());
    let ids: Vec<_> = running.iter().map(|own| promotion::id(&own.intention)).collect();
    for (batch, ids) in running.chunks(100).zip(ids.chunks(100)) {
        let stored = promotion::read(admin, ids).await?;
        for (own, id) in batch.iter().zip(ids) {
            match stored.iter().find(|stored| stored.id == *id) {
                Some(stored) => promotion::inspect(admin, own, stored, &active, &mut audit).await?,
                None if own.product.promotion() == Some(&own.intention) => {
                    audit.switched_off.push(own.intention.clone())
                }
                // It is still being started.
                None => {}
            }
        }
    }
    // Left by a lost store, or created late by a replica that had frozen.
    for stray in active.0.iter().filter(|row| promotion::is_own(&row.id) && !row.is_over() && !ids.contains(&row.id)) {
        promotion::switch_off(admin, &stray.id).await?;
        let name = stray.translated.text();
        audit
            .warnings
            .push(format!("The promotion {name:?} is switched off, because no intention watches its margin."));
    }
    let mut said = BTreeSet::new();
    audit.warnings.retain(|warning| said.insert(warning.clone()));
    Ok(audit)
}

/// The events that Shopware would not send here. It switches a webhook off after some failures, and tells nobody.
pub(super) async fn dead_webhooks(shop: &Shopware) -> Result<Vec<&'static str>, ShopError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Webhook {
        event_name: String,
        url: String,
        active: bool,
    }
    let criteria = json!({"includes": {"webhook": ["eventName", "url", "active", "errorCount"]}});
    let (webhooks, url) = (shop.admin.search::<Webhook>("webhook", &criteria).await?, shop.own_url(routes::WEBHOOK));
    let is_alive = |event: &str| webhooks.iter().any(|hook| hook.active && hook.event_name == event && hook.url == url);
    Ok(webhook::EVENTS.into_iter().filter(|event| !is_alive(event)).collect())
}

/// The shop's active promotions.
pub(super) struct Active(Vec<Listed>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    id: String,
    translated: Name,
    priority: i64,
    use_codes: bool,
    valid_from: Option<Time>,
    valid_until: Option<Time>,
    #[serde(default, deserialize_with = "or_default")]
    discounts: Vec<Scoped>,
}

#[derive(Deserialize)]
struct Scoped {
    scope: String,
}

impl Listed {
    fn is_over(&self) -> bool {
        self.valid_until.is_some_and(|until| until < Utc::now())
    }
}

impl Active {
    pub async fn read(admin: &Admin) -> Result<Self, ShopError> {
        let criteria = json!({
            "filter": [{"type": "equals", "field": "active", "value": true}],
            "limit": MAX_LIMIT,
            "associations": {"discounts": {}},
            "includes": {
                "promotion": ["id", "translated", "priority", "useCodes", "validFrom", "validUntil", "discounts"],
                "promotion_discount": ["scope"],
            },
        });
        admin.search("promotion", &criteria).await.map(Self)
    }

    /// Excluding free shipping would silence faden's promotion in every cart.
    fn rivals(&self) -> impl Iterator<Item = &Listed> {
        let is_for_delivery = |row: &Listed| {
            !row.discounts.is_empty() && row.discounts.iter().all(|discount| discount.scope == "delivery")
        };
        self.0.iter().filter(move |row| !promotion::is_own(&row.id) && !is_for_delivery(row))
    }

    pub fn exclusions(&self) -> BTreeSet<&str> {
        self.rivals().map(|row| row.id.as_str()).collect()
    }

    /// What the merchant should know about their promotions that overlap with this one.
    pub fn conflicts(&self, own: &Promotion) -> Vec<String> {
        let mut warnings = Vec::new();
        let overlaps = |row: &&Listed| !row.is_over() && row.valid_from.is_none_or(|from| from < own.until);
        for row in self.rivals().filter(overlaps).filter(|row| !row.discounts.is_empty()) {
            let name = row.translated.text();
            if !row.use_codes {
                warnings.push(format!(
                    "Your promotion {name:?} needs no code, so it silences faden's discounts in every cart that meets \
                     its conditions, even if it discounts other products. Give it a cart condition or a code."
                ));
            }
            if row.priority <= 0 {
                warnings.push(format!(
                    "Your promotion {name:?} has priority {}, so faden's discounts may displace it. Raise it to 1.",
                    row.priority
                ));
            }
        }
        if self.0.len() >= MAX_LIMIT {
            warnings.push(format!(
                "The shop has {MAX_LIMIT} or more active promotions, and faden's discounts may stack on some. \
                 Deactivate those that have ended."
            ));
        }
        warnings
    }
}
