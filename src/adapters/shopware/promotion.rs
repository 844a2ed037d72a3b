//! Creates, reads back and ends faden's promotions. Every id derives from the intention, so a repeat changes nothing.

use std::collections::BTreeSet;

use chrono::SecondsFormat;
use faden_actors::ports::shop::{Audit, Promotion, ShopError};
use faden_bdi::id::IntentionId;
use faden_bdi::policy::Audience;
use faden_bdi::time::Time;
use reqwest::Method;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::active::{Active, OWN_PREFIX};
use super::admin::Admin;
use super::row::or_default;

const NEWSLETTER: &str = "newsletter";
const MAX_TITLE_CHARS: usize = 120;

fn derive(owner: &str, part: &str) -> String {
    format!("{OWN_PREFIX}{}", hex::encode(&Sha256::digest(format!("{part}\n{owner}"))[..12]))
}

pub(super) fn id(intention: &IntentionId) -> String {
    derive(intention.as_str(), "promotion")
}

/// As shoppers see it in the cart, and the merchant in the list of promotions.
pub(super) fn name(promotion: &Promotion) -> String {
    let title: String = promotion.product.listing().title.chars().take(MAX_TITLE_CHARS).collect();
    let whom = if promotion.audience == Audience::Subscribers { "Newsletter " } else { "" };
    format!("{whom}{} %: {title}", promotion.percent)
}

pub(super) async fn start(admin: &Admin, channel: &str, promotion: &Promotion) -> Result<Audit, ShopError> {
    let missing = || ShopError::Refused(format!("{} is no product of Shopware's", promotion.product.id()));
    let product = promotion.product.shop_id().ok_or_else(missing)?;
    let active = Active::read(admin).await?;

    admin.upsert_rules(&rules(promotion, product)).await?;
    // Unlike an upsert, a create cannot revive what the merchant has switched off.
    let route = "/api/promotion";
    match admin.write(Method::POST, route, &recipe(promotion, channel, &active.exclusions())).await {
        Err(failure) if !failure.has_code("FRAMEWORK__WRITE_TYPE_INTEND_ERROR") => return Err(failure.at(route)),
        _created_now_or_before => {}
    }

    let lost = || ShopError::Unavailable("a promotion that was just created cannot be read back yet".into());
    let stored = read(admin, &[id(&promotion.intention)]).await?.pop().ok_or_else(lost)?;
    let mut audit = Audit::default();
    inspect(admin, promotion, &stored, &active, &mut audit).await?;
    Ok(audit)
}

pub(super) async fn end(admin: &Admin, intention: &IntentionId) -> Result<(), ShopError> {
    let id = id(intention);
    let outcome = match read(admin, std::slice::from_ref(&id)).await {
        Ok(stored) if stored.iter().any(|stored| stored.active) => switch_off(admin, &id).await,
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

/// Holds a promotion to what was committed, and keeps it from stacking on the merchant's.
pub(super) async fn inspect(
    admin: &Admin,
    promotion: &Promotion,
    stored: &Stored,
    active: &Active,
    audit: &mut Audit,
) -> Result<(), ShopError> {
    if !stored.active {
        audit.switched_off.push(promotion.intention.clone());
    } else if let Some(difference) = stored.difference(promotion) {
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

/// A used promotion cannot be deleted, and editing one can change old orders.
pub(super) async fn switch_off(admin: &Admin, id: &str) -> Result<(), ShopError> {
    patch(admin, id, json!({"active": false})).await
}

async fn patch(admin: &Admin, id: &str, fields: Value) -> Result<(), ShopError> {
    let route = format!("/api/promotion/{id}");
    admin.write(Method::PATCH, &route, &fields).await.map_err(|failure| failure.at(&route))
}

fn rules(promotion: &Promotion, product: &str) -> [Value; 2] {
    let rule = |owner: &str, name: &str, kind: &str, value: Value| {
        let id = derive(owner, "rule");
        let condition = json!({"id": derive(owner, "condition"), "ruleId": id, "type": kind, "value": value});
        let all = json!({"id": derive(owner, "and"), "ruleId": id, "type": "andContainer", "children": [condition]});
        let any = json!({"id": derive(owner, "or"), "type": "orContainer", "children": [all]});
        json!({"id": id, "name": name, "priority": 1, "conditions": [any]})
    };
    // A parent's id covers its variants.
    let products = json!({"operator": "=", "identifiers": [product]});
    [
        rule(promotion.intention.as_str(), &format!("faden: {}", name(promotion)), "cartLineItem", products),
        rule(NEWSLETTER, "faden: newsletter", "customerIsNewsletterRecipient", json!({"isNewsletterRecipient": true})),
    ]
}

/// Without `considerAdvancedRules` it would discount the whole cart. Priority 0 lets the merchant's promotions win.
fn recipe(promotion: &Promotion, channel: &str, exclusions: &BTreeSet<&str>) -> Value {
    let owner = promotion.intention.as_str();
    let products = json!([{"id": derive(owner, "rule")}]);
    let mut recipe = json!({
        "id": id(&promotion.intention),
        "name": name(promotion),
        "active": true,
        "useCodes": false,
        "priority": 0,
        "validUntil": promotion.until.to_rfc3339_opts(SecondsFormat::Secs, false),
        "customerRestriction": false,
        "exclusionIds": exclusions,
        "cartRules": products,
        "salesChannels": [{"id": derive(owner, "channel"), "salesChannelId": channel, "priority": 1}],
        "discounts": [{
            "id": derive(owner, "discount"), "scope": "cart", "type": "percentage", "value": promotion.percent,
            "considerAdvancedRules": true, "sorterKey": "PRICE_ASC", "applierKey": "ALL", "usageKey": "ALL",
            "discountRules": products,
        }],
    });
    if promotion.audience == Audience::Subscribers {
        recipe["personaRules"] = json!([{"id": derive(NEWSLETTER, "rule")}]);
    }
    recipe
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stored {
    pub id: String,
    active: bool,
    valid_until: Option<Time>,
    #[serde(default, deserialize_with = "or_default")]
    exclusion_ids: BTreeSet<String>,
    discounts: Vec<Discount>,
    persona_rules: Vec<Rule>,
    cart_rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Discount {
    value: Decimal,
    consider_advanced_rules: bool,
    discount_rules: Vec<Rule>,
}

#[derive(Deserialize)]
struct Rule {
    id: String,
    invalid: bool,
}

pub(super) async fn read(admin: &Admin, ids: &[String]) -> Result<Vec<Stored>, ShopError> {
    let criteria = json!({
        "ids": ids,
        "associations": {"discounts": {"associations": {"discountRules": {}}}, "personaRules": {}, "cartRules": {}},
        "includes": {
            "promotion": [
                "id", "active", "validUntil", "orderCount", "exclusionIds", "discounts", "personaRules", "cartRules",
            ],
            "promotion_discount": ["value", "considerAdvancedRules", "discountRules"],
            "rule": ["id", "invalid"],
        },
    });
    admin.search("promotion", &criteria).await
}

impl Stored {
    /// The margin floor was checked, and shoppers are told, only for the committed terms.
    fn difference(&self, promotion: &Promotion) -> Option<&'static str> {
        let only = |rules: &[Rule], owner| matches!(rules, [rule] if rule.id == derive(owner, "rule") && !rule.invalid);
        let owner = promotion.intention.as_str();
        let [discount] = &self.discounts[..] else { return Some("it does not have exactly one discount") };
        if discount.value != promotion.percent.into() {
            Some("its percentage is not the committed one")
        } else if !(discount.consider_advanced_rules
            && only(&discount.discount_rules, owner)
            && only(&self.cart_rules, owner))
        {
            Some("it is not limited to its product")
        } else if promotion.audience == Audience::Everyone && !self.persona_rules.is_empty() {
            Some("it is not open to all shoppers")
        } else if promotion.audience == Audience::Subscribers && !only(&self.persona_rules, NEWSLETTER) {
            Some("it is not limited to newsletter subscribers")
        } else if self.valid_until.map(|until| until.timestamp()) != Some(promotion.until.timestamp()) {
            Some("its end is not the committed one")
        } else {
            None
        }
    }
}
