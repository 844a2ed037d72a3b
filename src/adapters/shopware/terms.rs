//! A promotion's terms as Shopware has them, and whether they are the committed ones.

use std::collections::BTreeSet;

use chrono::Utc;
use faden_actors::ports::shop::{Promotion, ShopError};
use faden_bdi::policy::Audience;
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

use super::admin::Admin;
use super::ids::Ids;
use super::promotion::NEWSLETTER;
use super::row::or_default;

pub(super) const IDS_PER_REQUEST: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Terms {
    pub id: String,
    pub active: bool,
    pub valid_from: Option<Time>,
    pub valid_until: Option<Time>,
    pub priority: i64,
    pub use_codes: bool,
    use_set_groups: bool,
    pub prevent_combination: bool,
    customer_restriction: bool,
    max_redemptions_global: Option<u64>,
    max_redemptions_per_customer: Option<u64>,
    #[serde(deserialize_with = "or_default")]
    pub exclusion_ids: BTreeSet<String>,
    #[serde(deserialize_with = "or_default")]
    discounts: Vec<Discount>,
    #[serde(deserialize_with = "or_default")]
    persona_rules: Vec<Rule>,
    #[serde(deserialize_with = "or_default")]
    cart_rules: Vec<Rule>,
    #[serde(deserialize_with = "or_default")]
    order_rules: Vec<Rule>,
    #[serde(deserialize_with = "or_default")]
    sales_channels: Vec<Assignment>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Discount {
    scope: String,
    #[serde(rename = "type")]
    kind: String,
    value: Decimal,
    max_value: Option<Decimal>,
    consider_advanced_rules: bool,
    applier_key: Option<String>,
    usage_key: Option<String>,
    #[serde(deserialize_with = "or_default")]
    discount_rules: Vec<Rule>,
}

#[derive(Deserialize)]
struct Rule {
    id: String,
    invalid: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Assignment {
    sales_channel_id: String,
}

pub(super) async fn read(admin: &Admin, ids: &[String]) -> Result<Vec<Terms>, ShopError> {
    let mut all = Vec::new();
    for ids in ids.chunks(IDS_PER_REQUEST) {
        let criteria = json!({
            "ids": ids,
            "associations": {
                "discounts": {"associations": {"discountRules": {}}}, "personaRules": {}, "cartRules": {},
                "orderRules": {}, "salesChannels": {},
            },
            "includes": {
                "promotion": [
                    "id", "active", "validFrom", "validUntil", "priority", "useCodes", "useSetGroups",
                    "preventCombination", "customerRestriction", "maxRedemptionsGlobal", "maxRedemptionsPerCustomer",
                    "exclusionIds", "discounts", "personaRules", "cartRules", "orderRules", "salesChannels",
                ],
                "promotion_discount": [
                    "scope", "type", "value", "maxValue", "considerAdvancedRules", "sorterKey", "applierKey",
                    "usageKey", "discountRules",
                ],
                "promotion_sales_channel": ["salesChannelId"],
                "rule": ["id", "invalid"],
            },
        });
        all.extend(admin.search::<Terms>("promotion", &criteria).await?);
    }
    Ok(all)
}

/// A rule with all its conditions, however they are nested.
#[derive(Deserialize)]
pub(super) struct Conditions {
    pub id: String,
    conditions: Vec<Condition>,
}

#[derive(Deserialize)]
struct Condition {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    value: Value,
}

/// No recording backs this request, so a refusal leaves the rules unchecked, and the rest of the audit at work.
pub(super) async fn read_conditions(admin: &Admin, rules: &[String]) -> Result<Vec<Conditions>, ShopError> {
    let mut all = Vec::new();
    for ids in rules.chunks(IDS_PER_REQUEST) {
        let includes = json!({"rule": ["id", "conditions"], "rule_condition": ["type", "value"]});
        match admin.search("rule", &json!({"ids": ids, "associations": {"conditions": {}}, "includes": includes})).await
        {
            Err(error @ ShopError::Refused(_)) => {
                tracing::warn!(%error, "the conditions of faden's rules are not checked")
            }
            found => all.extend(found?),
        }
    }
    Ok(all)
}

impl Conditions {
    pub fn are_just(&self, (kind, value): &(&str, Value)) -> bool {
        let tests: Vec<_> =
            self.conditions.iter().filter(|it| !matches!(&*it.kind, "andContainer" | "orContainer")).collect();
        matches!(tests[..], [only] if only.kind == *kind && only.value == *value)
    }
}

impl Terms {
    pub fn is_over(&self) -> bool {
        self.valid_until.is_some_and(|until| until < Utc::now())
    }

    pub fn has_begun(&self) -> bool {
        self.valid_from.is_none_or(|from| from <= Utc::now())
    }

    pub fn is_in(&self, channel: &str) -> bool {
        self.sales_channels.iter().any(|it| it.sales_channel_id == channel)
    }

    pub fn has_discounts(&self) -> bool {
        !self.discounts.is_empty()
    }

    pub fn is_for_delivery(&self) -> bool {
        self.has_discounts() && self.discounts.iter().all(|discount| discount.scope == "delivery")
    }

    /// Whether some carts or customers do not get it.
    pub fn has_conditions(&self) -> bool {
        let has_rules = [&self.persona_rules, &self.cart_rules, &self.order_rules].iter().any(|it| !it.is_empty());
        has_rules || self.use_set_groups || self.is_restricted()
    }

    fn is_restricted(&self) -> bool {
        let limits = [self.max_redemptions_global, self.max_redemptions_per_customer];
        self.customer_restriction || limits.into_iter().flatten().any(|limit| limit > 0)
    }

    /// The margin floor was checked, and shoppers are told, only for the committed terms.
    pub fn difference(&self, promotion: &Promotion, channel: &str, ids: &Ids) -> Option<&'static str> {
        let only = |rules: &[Rule], owner| matches!(rules, [it] if it.id == ids.derive(owner, "rule") && !it.invalid);
        let (owner, is_for_all) = (promotion.intention.as_str(), promotion.audience == Audience::Everyone);
        let [discount] = &self.discounts[..] else { return Some("it does not have exactly one discount") };
        let takes_all = [&discount.applier_key, &discount.usage_key].iter().all(|key| key.as_deref() == Some("ALL"));
        let terms = [
            (discount.kind == "percentage" && discount.scope == "cart", "its discount is no percentage off the goods"),
            (discount.value == promotion.percent.into(), "its percentage is not the committed one"),
            (discount.max_value.is_none_or(|most| most.is_zero()) && takes_all, "it does not cover every unit in full"),
            (
                discount.consider_advanced_rules
                    && only(&discount.discount_rules, owner)
                    && only(&self.cart_rules, owner),
                "it is not limited to its product",
            ),
            (!is_for_all || self.persona_rules.is_empty(), "it is not open to all shoppers"),
            (is_for_all || only(&self.persona_rules, NEWSLETTER), "it is not limited to newsletter subscribers"),
            (
                !self.use_codes && !self.use_set_groups && !self.is_restricted() && self.order_rules.is_empty(),
                "it has a code, a limit or a condition that was not committed",
            ),
            (self.priority == 0 && !self.prevent_combination, "it could displace your own promotions"),
            (self.sales_channels.len() == 1 && self.is_in(channel), "its sales channel is not the committed one"),
            (
                self.has_begun()
                    && self.valid_until.map(|until| until.timestamp()) == Some(promotion.until.timestamp()),
                "its start or end is not the committed one",
            ),
        ];
        terms.into_iter().find(|(holds, _)| !holds).map(|(_, difference)| difference)
    }
}
