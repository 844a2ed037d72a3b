//! Creates, reads back and ends faden's promotions. Every id derives from the intention, so a repeat changes nothing.

use std::collections::BTreeSet;

use chrono::SecondsFormat;
use faden_actors::ports::shop::{Audit, Promotion, ShopError};
use faden_bdi::id::IntentionId;
use faden_bdi::policy::Audience;
use reqwest::Method;
use serde_json::{Value, json};

use super::Shopware;
use super::active::Active;
use super::admin::Admin;
use super::ids::Ids;
use super::terms::{self, Conditions, Terms};

pub(super) const NEWSLETTER: &str = "newsletter";
const MAX_TITLE_CHARS: usize = 120;

/// As shoppers see it in the cart, and the merchant in the list of promotions.
pub(super) fn name(promotion: &Promotion) -> String {
    let title: String = promotion.product.listing().title.chars().take(MAX_TITLE_CHARS).collect();
    let whom = if promotion.audience == Audience::Subscribers { "Newsletter " } else { "" };
    format!("{whom}{} %: {title}", promotion.percent)
}

pub(super) async fn start(shop: &Shopware, promotion: &Promotion) -> Result<Audit, ShopError> {
    let Shopware { admin, ids, .. } = shop;
    if promotion.product.shop_id().is_none() {
        return Err(ShopError::Refused(format!("{} is no product of Shopware's", promotion.product.id())));
    }
    let active = Active::read(shop, false).await?;

    admin.upsert_rules(&rules(promotion, ids)).await?;
    // Unlike an upsert, a create cannot revive what the merchant has switched off.
    let route = "/api/promotion";
    match admin.write(Method::POST, route, &recipe(promotion, &active.channel, &active.exclusions(), ids)).await {
        Err(failure) if !failure.has_code("FRAMEWORK__WRITE_TYPE_INTEND_ERROR") => return Err(failure.at(route)),
        _created_now_or_before => {}
    }

    let lost = || ShopError::Unavailable("a promotion that was just created cannot be read back yet".into());
    let stored = terms::read(admin, &[ids.promotion(&promotion.intention)]).await?.pop().ok_or_else(lost)?;
    let mut audit = Audit::default();
    inspect(shop, promotion, (&stored, &[]), &active, &mut audit).await?;
    Ok(audit)
}

pub(super) async fn end(Shopware { admin, ids, .. }: &Shopware, intention: &IntentionId) -> Result<(), ShopError> {
    let id = ids.promotion(intention);
    let outcome = match terms::read(admin, std::slice::from_ref(&id)).await {
        Ok(stored) if stored.iter().any(|it| it.active || !it.exclusion_ids.is_empty()) => switch_off(admin, &id).await,
        outcome => outcome.map(drop),
    };
    outcome.map_err(|error| match error {
        ShopError::NotConnected(why) => ShopError::NotConnected(format!(
            "{why}. A promotion runs on: switch it off at {}",
            admin.promotion_page(&id)
        )),
        other => other,
    })
}

/// Holds a promotion and its rules to what was committed, and keeps it from stacking on the merchant's.
pub(super) async fn inspect(
    Shopware { admin, ids, .. }: &Shopware,
    promotion: &Promotion,
    (stored, rules): (&Terms, &[Conditions]),
    active: &Active,
    audit: &mut Audit,
) -> Result<(), ShopError> {
    let is_edited = |(owner, condition): &(&str, _)| {
        let id = ids.derive(owner, "rule");
        rules.iter().any(|rule| rule.id == id && !rule.are_just(condition))
    };
    let edited = || conditions(promotion).iter().any(is_edited).then_some("one of its rules has been edited");
    if !stored.active {
        audit.switched_off.push(promotion.intention.clone());
    } else if let Some(difference) = stored.difference(promotion, &active.channel, ids).or_else(edited) {
        switch_off(admin, &stored.id).await?;
        audit.switched_off.push(promotion.intention.clone());
        audit.warnings.push(format!(
            "The promotion {:?} is switched off, because {difference}. For other terms, create a promotion of your own.",
            name(promotion)
        ));
    } else {
        let exclusions = active.exclusions();
        if !stored.exclusion_ids.iter().map(String::as_str).eq(exclusions.iter().copied()) {
            patch(admin, &stored.id, json!({"exclusionIds": exclusions})).await?;
        }
        audit.warnings.extend(active.conflicts(promotion));
    }
    Ok(())
}

/// A used promotion cannot be deleted, and editing one can change old orders. Shopware takes its id out of the
/// promotions that it no longer excludes.
pub(super) async fn switch_off(admin: &Admin, id: &str) -> Result<(), ShopError> {
    patch(admin, id, json!({"active": false, "exclusionIds": []})).await
}

async fn patch(admin: &Admin, id: &str, fields: Value) -> Result<(), ShopError> {
    let route = format!("/api/promotion/{id}");
    admin.write(Method::PATCH, &route, &fields).await.map_err(|failure| failure.at(&route))
}

/// The owner of each of its rules, with the type and value of that rule's one condition.
pub(super) fn conditions(promotion: &Promotion) -> Vec<(&str, (&'static str, Value))> {
    // A parent's id covers its variants.
    let products = ("cartLineItem", json!({"operator": "=", "identifiers": [promotion.product.shop_id()]}));
    let subscribers = ("customerIsNewsletterRecipient", json!({"isNewsletterRecipient": true}));
    let audience = (promotion.audience == Audience::Subscribers).then_some((NEWSLETTER, subscribers));
    [(promotion.intention.as_str(), products)].into_iter().chain(audience).collect()
}

fn rules(promotion: &Promotion, ids: &Ids) -> Vec<Value> {
    let rule = |(owner, (kind, value)): (&str, (&str, Value))| {
        let (id, part) = (ids.derive(owner, "rule"), |part| ids.derive(owner, part));
        let name = if owner == NEWSLETTER { owner.to_owned() } else { name(promotion) };
        let condition = json!({"id": part("condition"), "ruleId": id, "type": kind, "value": value});
        let all = json!({"id": part("and"), "ruleId": id, "type": "andContainer", "children": [condition]});
        let any = json!({"id": part("or"), "type": "orContainer", "children": [all]});
        json!({"id": id, "name": format!("faden: {name}"), "priority": 1, "conditions": [any]})
    };
    conditions(promotion).into_iter().map(rule).collect()
}

/// Without `considerAdvancedRules` it would discount the whole cart. Priority 0 lets the merchant's promotions win.
fn recipe(promotion: &Promotion, channel: &str, exclusions: &BTreeSet<&str>, ids: &Ids) -> Value {
    let owner = promotion.intention.as_str();
    let products = json!([{"id": ids.derive(owner, "rule")}]);
    let mut recipe = json!({
        "id": ids.promotion(&promotion.intention),
        "name": name(promotion),
        "active": true,
        "useCodes": false,
        "priority": 0,
        "validUntil": promotion.until.to_rfc3339_opts(SecondsFormat::Secs, false),
        "customerRestriction": false,
        "exclusionIds": exclusions,
        "cartRules": products,
        "salesChannels": [{"id": ids.derive(owner, "channel"), "salesChannelId": channel, "priority": 1}],
        "discounts": [{
            "id": ids.derive(owner, "discount"), "scope": "cart", "type": "percentage", "value": promotion.percent,
            "considerAdvancedRules": true, "sorterKey": "PRICE_ASC", "applierKey": "ALL", "usageKey": "ALL",
            "discountRules": products,
        }],
    });
    if promotion.audience == Audience::Subscribers {
        recipe["personaRules"] = json!([{"id": ids.derive(NEWSLETTER, "rule")}]);
    }
    recipe
}
