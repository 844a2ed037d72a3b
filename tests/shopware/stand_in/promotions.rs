//! Rules and promotions: how they are written, shown and applied to a cart.

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::cart::{Visitor, cents, item};
use super::world::stamp;
use super::{Answer, World};
use crate::recorded::{self, list, text};

pub fn upsert_rules(world: &mut World, rules: &Value) -> Answer {
    let ids: Vec<_> = list(rules).iter().map(|rule| &rule["id"]).collect();
    let conditions: Vec<_> = list(rules).iter().flat_map(conditions).map(|condition| &condition["id"]).collect();
    world.rules.extend(list(rules).iter().map(|rule| (text(&rule["id"]).into(), rule.clone())));
    let data = json!({"rule": ids, "rule_condition": conditions});
    Answer::json(200, &json!({"extensions": [], "data": data, "notFound": [], "deleted": []}))
}

/// Every condition of a rule, each before its children.
fn conditions(node: &Value) -> Vec<&Value> {
    let children = list(&node["conditions"]).iter().chain(list(&node["children"]));
    children.flat_map(|child| [vec![child], conditions(child)].concat()).collect()
}

pub fn create(world: &mut World, promotion: &Value) -> Answer {
    if world.promotions.iter().any(|known| known["id"] == promotion["id"]) {
        return Answer::recorded(&recorded::noted("6-promotions", "the same request again"));
    }
    let lists = [&promotion["personaRules"], &promotion["cartRules"], &promotion["discounts"][0]["discountRules"]];
    if lists.into_iter().flat_map(list).any(|rule| !world.rules.contains_key(text(&rule["id"]))) {
        return world.refuse("a promotion that names a rule which does not exist".into());
    }
    world.add_promotion(promotion.clone());
    Answer::empty(204)
}

pub fn update(world: &mut World, id: &str, fields: &Value) -> Answer {
    let Some(promotion) = world.promotions.iter_mut().find(|known| known["id"] == id) else {
        return world.refuse("a change to a promotion which does not exist".into());
    };
    promotion.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    mirror_exclusions(world, id);
    Answer::empty(204)
}

/// An exclusion holds both ways.
fn mirror_exclusions(world: &mut World, id: &str) {
    let excluded = world.promotion(id)["exclusionIds"].clone();
    for other in world.promotions.iter_mut().filter(|other| other["id"] != id) {
        let mut ids: Vec<_> = list(&other["exclusionIds"]).iter().filter(|known| *known != id).cloned().collect();
        ids.extend(list(&excluded).contains(&other["id"]).then(|| json!(id)));
        other["exclusionIds"] = ids.into();
    }
}

pub fn show(world: &World, promotion: &Value) -> Value {
    let rules = |rules: &Value| -> Vec<Value> {
        let invalid = |rule: &Value| world.rules[text(&rule["id"])]["invalid"] == true;
        list(rules).iter().map(|rule| json!({"id": rule["id"], "invalid": invalid(rule), "apiAlias": "rule"})).collect()
    };
    let mut shown = promotion.clone();
    for discount in shown["discounts"].as_array_mut().unwrap() {
        discount["discountRules"] = rules(&discount["discountRules"]).into();
        discount["maxValue"] = discount["maxValue"].take();
        discount["apiAlias"] = "promotion_discount".into();
    }
    let is_unset = |(field, _): &(&str, Value)| promotion[*field].is_null();
    let no = ["useSetGroups", "customerRestriction", "preventCombination"].map(|field| (field, json!(false)));
    let none = ["maxRedemptionsGlobal", "maxRedemptionsPerCustomer"].map(|field| (field, Value::Null));
    no.into_iter().chain(none).filter(is_unset).for_each(|(field, value)| shown[field] = value);
    for assignment in shown["salesChannels"].as_array_mut().unwrap() {
        assignment["apiAlias"] = "promotion_sales_channel".into();
    }
    for field in ["personaRules", "cartRules", "orderRules"] {
        shown[field] = rules(&promotion[field]).into();
    }
    for field in ["validFrom", "validUntil"] {
        shown[field] = json!(time(&promotion[field]).map(stamp));
    }
    shown["translated"] = json!({"name": promotion["name"], "customFields": {}});
    (shown["orderCount"], shown["apiAlias"]) = (0.into(), "promotion".into());
    shown
}

pub fn show_rule(rule: &Value) -> Value {
    let condition = |it: &Value| json!({"type": it["type"], "value": it["value"], "apiAlias": "rule_condition"});
    json!({"id": rule["id"], "conditions": Vec::from_iter(conditions(rule).into_iter().map(condition)), "apiAlias": "rule"})
}

fn time(value: &Value) -> Option<DateTime<Utc>> {
    value.as_str().map(|time| time.parse().unwrap())
}

/// The cart's discount lines. A voucher that another promotion excludes is reported in `errors`.
pub fn apply(world: &World, visitor: &Visitor, items: &[Value], errors: &mut Vec<(String, String)>) -> Vec<Value> {
    let is_offered = |promotion: &&Value| {
        let channel = visitor.channel.as_deref().unwrap_or(recorded::CHANNEL);
        promotion["active"] == true
            && list(&promotion["salesChannels"]).iter().any(|it| it["salesChannelId"] == channel)
            && time(&promotion["validFrom"]).is_none_or(|from| from <= world.now())
            && time(&promotion["validUntil"]).is_none_or(|until| until >= world.now())
            && (promotion["useCodes"] == false || visitor.codes.iter().any(|code| promotion["code"] == *code))
    };
    let holds = |rules: &Value| list(rules).is_empty() || items.iter().any(|item| fits(world, visitor, rules, item));
    let mut offered: Vec<_> = world.promotions.iter().filter(is_offered).collect();
    offered.retain(|promotion| holds(&promotion["personaRules"]) && holds(&promotion["cartRules"]));
    offered
        .sort_by_key(|promotion| (promotion["preventCombination"] != true, -promotion["priority"].as_i64().unwrap()));

    let (mut lines, mut excluded) = (Vec::new(), Vec::new());
    for promotion in &offered {
        if excluded.contains(&&promotion["id"]) {
            errors.extend((promotion["useCodes"] == true).then(|| ("promotion-excluded".into(), String::new())));
            continue;
        }
        excluded.extend(list(&promotion["exclusionIds"]));
        if promotion["preventCombination"] == true {
            excluded.extend(offered.iter().map(|other| &other["id"]));
        }
        lines.extend(discount_line(world, visitor, promotion, items));
    }
    lines
}

fn discount_line(world: &World, visitor: &Visitor, promotion: &Value, items: &[Value]) -> Option<Value> {
    let discount = &promotion["discounts"][0];
    let is_covered = |item: &&Value| {
        discount["considerAdvancedRules"] != true || fits(world, visitor, &discount["discountRules"], item)
    };
    let covered: f64 = items.iter().filter(is_covered).filter_map(|item| item["price"]["totalPrice"].as_f64()).sum();
    let (units, value) =
        (items.iter().filter(is_covered).filter_map(|it| it["quantity"].as_f64()), discount["value"].as_f64()?);
    let is_unit_price = discount["type"] == "fixed_unit";
    let amount = cents(if is_unit_price { covered - units.sum::<f64>() * value } else { covered * value / 100.0 });
    let line = item(text(&discount["id"]), "promotion", text(&promotion["code"]), &promotion["name"], 1, -amount);
    (discount["scope"] == "cart" && amount > 0.0).then_some(line)
}

fn fits(world: &World, visitor: &Visitor, rules: &Value, item: &Value) -> bool {
    let product = world.catalogue.show(text(&item["referencedId"]), false, None).unwrap();
    let customer = visitor.customer.as_ref().and_then(|id| world.customers.get(id));
    let is_met = |condition: &Value| match text(&condition["type"]) {
        "cartLineItem" => {
            list(&condition["value"]["identifiers"]).iter().any(|id| *id == product["id"] || *id == product["parentId"])
        }
        "customerIsNewsletterRecipient" => matches!(customer.and_then(|it| it.newsletter), Some("optIn" | "direct")),
        _container => true,
    };
    list(rules).iter().any(|rule| conditions(&world.rules[text(&rule["id"])]).into_iter().all(is_met))
}

impl World {
    pub fn add_promotion(&mut self, promotion: Value) {
        let id = text(&promotion["id"]).to_owned();
        self.promotions.push(promotion);
        mirror_exclusions(self, &id);
    }

    pub fn promotion(&mut self, id: &str) -> &mut Value {
        self.promotions.iter_mut().find(|known| known["id"] == id).unwrap()
    }

    /// Adds the merchant's own 10 % off the cart, at Shopware's default priority, and returns it for changes.
    pub fn merchant_promotion(&mut self, name: &str, code: Option<&str>) -> &mut Value {
        let discount = json!({"id": recorded::id(&format!("{name} discount")), "scope": "cart", "type": "percentage", "value": 10});
        self.add_promotion(json!({
            "id": recorded::id(name), "name": name, "active": true, "priority": 1,
            "useCodes": code.is_some(), "code": code, "discounts": [discount],
            "salesChannels": [{"salesChannelId": recorded::CHANNEL}],
        }));
        self.promotion(&recorded::id(name))
    }

    /// Adds a rule that holds for one product and its variants, and returns it as a promotion lists rules.
    pub fn product_rule(&mut self, number: &str) -> Value {
        let id = recorded::id(&format!("{number} rule"));
        let condition = json!({"type": "cartLineItem", "value": {"identifiers": [recorded::id(number)]}});
        self.rules.insert(id.clone(), json!({"id": id, "conditions": [condition]}));
        json!([{"id": id}])
    }
}
