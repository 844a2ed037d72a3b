//! The Admin API.

use serde_json::{Value, json};

use super::wire::project;
use super::world::random_id;
use super::{Answer, Call, World, promotions};
use crate::recorded::{self, list, text};

const MAX_LIMIT: u64 = 500;

pub fn answer(world: &mut World, call: &Call) -> Answer {
    if call.path == "/api/oauth/token" {
        return issue_token(world, &call.body);
    }
    let bearer = call.header("authorization").and_then(|header| header.strip_prefix("Bearer "));
    let client = bearer.and_then(|token| world.tokens.get(token));
    let app = world.other_apps.iter().find(|app| Some(&app.client_id) == client).unwrap_or(&world.app);
    let Some(client) = client.filter(|_| app.is_active) else {
        return Answer::error(401, "9", "The JWT string must have two dots");
    };
    // A token from before a rotation is still valid, but its client has no privileges left.
    let has = |privilege: &String| *client == app.client_id && app.privileges.contains(privilege);
    let missing: Vec<_> = privileges_needed(call).into_iter().filter(|privilege| !has(privilege)).collect();
    if !missing.is_empty() {
        let detail = format!(r#"{{"message":"Missing privilege","missingPrivileges":{}}}"#, json!(missing));
        return Answer::error(403, "FRAMEWORK__MISSING_PRIVILEGE_ERROR", &detail);
    }
    match call.path.split('/').skip(2).collect::<Vec<_>>()[..] {
        ["_info", "version"] => Answer::json(200, &json!({"version": world.app.shopware_version})),
        ["search", entity] => search(world, entity, call).unwrap_or_else(|refusal| refusal),
        ["_action", "sync"] => promotions::upsert_rules(world, &call.body[0]["payload"]),
        ["promotion"] => promotions::create(world, &call.body),
        ["promotion", id] => promotions::update(world, id, &call.body),
        _ => world.refuse(call.path.clone()),
    }
}

fn issue_token(world: &mut World, body: &Value) -> Answer {
    let app = world.other_apps.iter().find(|app| body["client_id"] == app.client_id).unwrap_or(&world.app);
    if !app.is_active || body["client_id"] != app.client_id || body["client_secret"] != app.client_secret {
        return Answer::recorded(&recorded::noted("2-catalogue", "a wrong secret"));
    }
    let token = random_id();
    world.tokens.insert(token.clone(), app.client_id.clone());
    Answer::json(200, &json!({"token_type": "Bearer", "expires_in": 600, "access_token": token}))
}

fn privileges_needed(call: &Call) -> Vec<String> {
    let each = |verb: &str, entities: &str| entities.split(' ').map(|entity| format!("{entity}:{verb}")).collect();
    match call.path.split('/').skip(2).collect::<Vec<_>>()[..] {
        ["search", entity] => {
            let mut entities = vec![entity.replace('-', "_")];
            associated(&call.body, &mut entities);
            each("read", &entities.join(" "))
        }
        ["_action", "sync"] => [each("create", "rule rule_condition"), each("update", "rule rule_condition")].concat(),
        ["promotion"] => each(
            "create",
            "promotion promotion_discount promotion_sales_channel promotion_discount_rule promotion_cart_rule \
             promotion_persona_rule",
        ),
        ["promotion", _] => each("update", "promotion"),
        _ => Vec::new(),
    }
}

fn associated(criteria: &Value, entities: &mut Vec<String>) {
    for (name, nested) in criteria["associations"].as_object().into_iter().flatten() {
        entities.push(String::from(match name.as_str() {
            "options" | "properties" => "property_group_option",
            "group" => "property_group",
            "categories" => "category",
            "manufacturer" => "product_manufacturer",
            "cover" => "product_media",
            "visibilities" => "product_visibility",
            "prices" => "product_price",
            "domains" => "sales_channel_domain",
            "languages" => "language",
            "orderCustomer" => "order_customer",
            "lineItems" => "order_line_item",
            "discounts" => "promotion_discount",
            "discountRules" | "personaRules" | "cartRules" | "orderRules" => "rule",
            "conditions" => "rule_condition",
            "salesChannels" => "promotion_sales_channel",
            "mainCategories" => "main_category",
            "nope" => continue,
            same => same,
        }));
        associated(nested, entities);
    }
}

fn search(world: &World, entity: &str, call: &Call) -> Result<Answer, Answer> {
    let criteria = &call.body;
    check(criteria)?;
    let most = world.max_limit.unwrap_or(MAX_LIMIT);
    if criteria["limit"].as_u64() > Some(most) {
        let mut refusal = recorded::noted(recorded::DETAILS, "the shop has lowered");
        refusal["response"]["body"]["errors"][0]["meta"]["parameters"]["maxLimit"] = most.into();
        return Err(Answer::recorded(&refusal));
    }
    let limit =
        criteria["limit"].as_u64().unwrap_or(if criteria["ids"].is_array() { MAX_LIMIT } else { most }) as usize;
    let skipped = limit * (criteria["page"].as_u64().unwrap_or(1) as usize - 1);
    let mut rows = match entity {
        "product" => products(world, call, limit),
        _ => others(world, entity).into_iter().filter(|row| matches(row, criteria)).skip(skipped).take(limit).collect(),
    };
    rows.iter_mut().for_each(|row| project(row, &criteria["includes"]));
    let total = if criteria["total-count-mode"] == 1 { world.catalogue.len() } else { rows.len() };
    if call.header("accept") != Some("application/json") {
        let resources: Vec<_> = rows.iter().map(|row| json!({"id": row["id"], "attributes": row})).collect();
        return Ok(Answer::json(200, &json!({"data": resources, "included": [], "meta": {"total": total}})));
    }
    let mut page = json!({"total": total, "aggregations": []});
    page["data"] = Value::Array(rows);
    Ok(Answer::json(200, &page))
}

fn check(criteria: &Value) -> Result<(), Answer> {
    let note = if criteria["limit"].as_u64() > Some(MAX_LIMIT) {
        "too large a page"
    } else if criteria["ids"] == json!([]) {
        "no ids"
    } else if criteria["filter"][0]["field"] == "nope" {
        "an unknown field"
    } else if criteria["associations"].get("nope").is_some() {
        "an unknown association"
    } else {
        return Ok(());
    };
    Err(Answer::recorded(&recorded::noted("2-catalogue", note)))
}

fn products(world: &World, call: &Call, limit: usize) -> Vec<Value> {
    let (catalogue, filters) = (&world.catalogue, list(&call.body["filter"]));
    let after = filters.iter().find_map(|filter| filter["parameters"]["gt"].as_u64()).unwrap_or(0);
    let mut ids: Vec<&str> = match (filters.iter().find(|filter| filter["type"] == "multi"), &call.body["ids"]) {
        (Some(either), _) => catalogue.families(list(&either["queries"][0]["value"]), after),
        (None, Value::Array(ids)) => ids.iter().map(text).collect(),
        (None, _) if call.body["sort"].is_null() => catalogue.ids_after(after).collect(),
        (None, _) => catalogue.ids_after(after).take(limit).collect(),
    };
    if call.body["sort"].is_null() {
        ids.sort_unstable();
    }
    let show = |id| catalogue.show(id, call.header("sw-inheritance").is_some(), call.header("sw-language-id"));
    let mut rows: Vec<_> = ids.into_iter().filter_map(show).take(limit).collect();
    if call.body["associations"].get("mainCategories").is_none() {
        rows.iter_mut().for_each(|row| drop(row.as_object_mut().unwrap().remove("mainCategories")));
    }
    rows
}

fn others(world: &World, entity: &str) -> Vec<Value> {
    let currency = |id, code, factor: f64| json!({"id": id, "isoCode": code, "factor": factor, "apiAlias": "currency"});
    match entity {
        "sales-channel" => world.channels.clone(),
        "currency" => vec![currency(recorded::FRANCS, "CHF", 1.0), currency(recorded::EUROS, "EUR", world.euro_factor)],
        "tax" => vec![json!({"id": recorded::id("tax"), "taxRate": 8.1, "apiAlias": "tax"})],
        "product-price" => {
            let rows = world.catalogue.price_rows.iter();
            rows.map(|(id, product)| json!({"id": id, "productId": product, "apiAlias": "product_price"})).collect()
        }
        "category" => world.catalogue.categories.clone(),
        "rule" => world.rules.values().map(promotions::show_rule).collect(),
        "webhook" => world.apps().flat_map(|app| app.webhooks.clone()).collect(),
        "order" => world.orders.clone(),
        "promotion" => world.promotions.iter().map(|promotion| promotions::show(world, promotion)).collect(),
        _ => unreachable!("the shape check lets no other entity through"),
    }
}

fn matches(row: &Value, criteria: &Value) -> bool {
    let passes = |filter: &Value| match (text(&filter["type"]), text(&filter["field"])) {
        (_, "typeId") => true,
        ("range", field) => row[field].as_u64() > filter["parameters"]["gt"].as_u64(),
        (_, field) => row[field] == filter["value"],
    };
    criteria["ids"].as_array().is_none_or(|ids| ids.contains(&row["id"]))
        && list(&criteria["filter"]).iter().all(passes)
}
