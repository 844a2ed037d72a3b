//! What makes the stand-in strict: a request must have the shape of a recorded one, and may ask only for the
//! associations and fields that recorded requests to its route have asked for.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::Call;
use crate::recorded;

/// Fields whose value is free. Every other value, such as a field's name in a filter, belongs to the shape.
const FREE: &str = "id ids referencedId ruleId salesChannelId identifiers exclusionIds value gt limit page quantity name \
                    validUntil faden client_id client_secret";
/// Headers that any call may carry or leave out.
const OPTIONAL_HEADERS: [&str; 3] = ["sw-language-id", "sw-currency-id", "sw-context-token"];

static KNOWN: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let later = [recorded::DETAILS, recorded::ADVICE, recorded::ORDERS, recorded::TWO_APPS, recorded::EDITS];
    let exchanges = recorded::FILES.iter().chain(&later).flat_map(|name| recorded::sent_by("app", name));
    let calls = exchanges.map(|exchange| Call::recorded(&exchange["request"])).chain(checked());
    calls.flat_map(|call| features(&call)).collect()
});

/// The requests that no recording holds. `docs/shopware.md` lists each with the source that backs it.
fn checked() -> [Call; 6] {
    let mut large_family = Call::recorded(&recorded::noted("2-catalogue", "the whole catalogue")["request"]);
    let family = &recorded::noted("2-catalogue", "re-read")["request"]["body"]["filter"][0];
    large_family.body["filter"].as_array_mut().unwrap().push(family.clone());

    let search = |entity: &str, body| Call {
        path: format!("/api/search/{entity}"),
        body,
        ..Call::recorded(&recorded::noted("2-catalogue", "are the webhooks")["request"])
    };
    let (active, by_id) = (json!([{"type": "equals", "field": "active", "value": true}]), json!([{"field": "id"}]));
    let conditions = json!({"rule": ["id", "conditions"], "rule_condition": ["type", "value"]});
    [
        large_family,
        search("currency", json!({"includes": {"currency": ["id", "isoCode", "factor"]}})),
        search("rule", json!({"ids": [""], "associations": {"conditions": {}}, "includes": conditions})),
        search("promotion", json!({"filter": active, "limit": 1, "sort": by_id, "page": 1})),
        search("webhook", json!({"limit": 1})),
        search("webhook", json!({"limit": 1, "sort": by_id, "page": 1})),
    ]
}

/// The fields that some recorded requests lack. `docs/shopware.md` lists these too.
const CHECKED_FIELDS: [(&str, &str); 2] = [("price", "listPrice"), ("cart_line_item", "children")];

pub fn check(call: &Call) -> Result<(), String> {
    features(call).into_iter().find(|feature| !KNOWN.contains(feature)).map_or(Ok(()), Err)
}

/// Its shape, and each association and field that it asks for.
fn features(call: &Call) -> Vec<String> {
    let mut call = call.clone();
    let mut take = |name| call.body.as_object_mut().and_then(|body| body.remove(name)).unwrap_or_default();
    let (includes, associations, mut asked) = (take("includes"), take("associations"), Vec::new());
    for (entity, fields) in includes.as_object().into_iter().flatten() {
        let fields = recorded::list(fields).iter().map(recorded::text);
        asked.extend(fields.filter(|it| !CHECKED_FIELDS.contains(&(entity, it))).map(|it| format!("{entity}.{it}")));
    }
    let associations = associations.as_object().into_iter().flatten();
    asked.extend(associations.map(|(name, nested)| format!("{name}{}", outline("", nested))));
    let shape = shape(&call);
    let route = shape.split(' ').nth(1).unwrap();
    asked.iter().map(|asked| format!("{route} {asked}")).chain([shape.clone()]).collect()
}

fn shape(call: &Call) -> String {
    let is_id = |segment: &str| segment.len() == 32 && segment.bytes().all(|byte| byte.is_ascii_hexdigit());
    let path: Vec<_> = call.path.split('/').map(|segment| if is_id(segment) { "{id}" } else { segment }).collect();
    let telling = |name: &&String| name.starts_with("sw-") || ["authorization", "cookie"].contains(&name.as_str());
    let headers: Vec<_> =
        call.headers.keys().filter(telling).filter(|name| !OPTIONAL_HEADERS.contains(&name.as_str())).collect();
    let query: Vec<_> = url::form_urlencoded::parse(call.query.as_bytes()).collect();
    let media = (call.header("accept"), call.header("content-type").filter(|_| call.method != "GET"));
    format!("{} {} {query:?} {headers:?} {media:?} {}", call.method, path.join("/"), outline("", &call.body))
}

fn outline(field: &str, value: &Value) -> String {
    let is_free = FREE.split(' ').any(|free| free == field);
    match value {
        Value::Object(fields) => {
            let fields: BTreeSet<_> =
                fields.iter().map(|(name, value)| format!("{name}:{}", outline(name, value))).collect();
            format!("{{{}}}", Vec::from_iter(fields).join(","))
        }
        Value::Array(items) if is_free && items.iter().all(Value::is_string) => "[id]".into(),
        Value::Array(items) => {
            let items: BTreeSet<_> = items.iter().map(|item| outline("", item)).collect();
            format!("[{}]", Vec::from_iter(items).join(","))
        }
        Value::String(_) if is_free => "text".into(),
        Value::Number(_) if is_free => "number".into(),
        fixed => fixed.to_string(),
    }
}
