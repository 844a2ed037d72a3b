//! What makes the stand-in strict: a request must have the very shape of a recorded one.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::Call;
use crate::recorded;

/// Fields whose value is free. Every other value, such as a field's name in a filter, belongs to the shape.
const FREE: &str = "id ids referencedId ruleId salesChannelId identifiers exclusionIds value gt limit quantity name \
                    validUntil faden client_id client_secret";
/// Headers that any call may carry or leave out.
const OPTIONAL_HEADERS: [&str; 3] = ["sw-language-id", "sw-currency-id", "sw-context-token"];

static KNOWN: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let exchanges = recorded::FILES
        .iter()
        .chain(&[recorded::ADVICE, recorded::ORDERS])
        .flat_map(|name| recorded::sent_by("app", name));
    exchanges.map(|exchange| Call::recorded(&exchange["request"])).chain(checked()).map(|call| shape(&call)).collect()
});

/// The requests that no recording holds. `docs/shopware.md` lists each with the source that backs it.
fn checked() -> [Call; 2] {
    let mut large_family = Call::recorded(&recorded::noted("2-catalogue", "the whole catalogue")["request"]);
    let family = &recorded::noted("2-catalogue", "re-read")["request"]["body"]["filter"][0];
    large_family.body["filter"].as_array_mut().unwrap().push(family.clone());

    let mut currencies = Call::recorded(&recorded::noted("2-catalogue", "are the webhooks")["request"]);
    currencies.path = "/api/search/currency".into();
    currencies.body = json!({"includes": {"currency": ["id", "isoCode", "factor"]}});
    [large_family, currencies]
}

/// The fields that some recorded requests lack. `docs/shopware.md` lists these too.
const CHECKED_FIELDS: [(&str, &str); 5] = [
    ("order", "currencyFactor"),
    ("product", "manufacturerNumber"),
    ("product", "ratingAverage"),
    ("product", "releaseDate"),
    ("price", "listPrice"),
];

pub fn check(call: &Call) -> Result<(), String> {
    let shape = shape(call);
    if KNOWN.contains(&shape) { Ok(()) } else { Err(shape) }
}

fn shape(call: &Call) -> String {
    let mut call = call.clone();
    for (entity, field) in CHECKED_FIELDS {
        if let Some(Value::Array(fields)) = call.body.pointer_mut(&format!("/includes/{entity}")) {
            fields.retain(|name| name != field);
        }
    }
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
