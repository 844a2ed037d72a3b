//! Exchanges recorded with a real Shopware 6.7.10.1, and the constants of that shop.

use md5::{Digest, Md5};
use serde_json::Value;

pub const FILES: [&str; 7] =
    ["1-registration", "2-catalogue", "3-webhooks", "4-cart", "5-customers-and-orders", "6-promotions", "7-delivery"];

/// Of the same shop, once it had further products.
pub const DETAILS: &str = "9-product-details";
pub const TWO_APPS: &str = "12-two-apps-and-the-module";
pub const EDITS: &str = "13-edits";
pub const ADVICE: &str = "10-advice";
pub const ORDERS: &str = "11-orders";

pub const SHOP_URL: &str = "http://127.0.0.1:8000";
pub const SHOP_ID: &str = "LdGeIqcwG2ZXdFq1";
pub const APP_SECRET: &str = "setup-secret-of-the-recorded-app";
pub const CHANNEL: &str = "01a2af7b95c7729b85ba34d3c2627cd7";
pub const GERMAN: &str = "2fbb5fe2e29a4d70aa5854ce7ce3e20b";
pub const ENGLISH: &str = "01a2af7b82ee7b4380a48f956aa9c31b";
pub const FRANCS: &str = "b7d2554b0ce847cd82f3ac9bd1c0dfca";
pub const EUROS: &str = "01a2af7b833a729790f999b346cdb6e1";

/// The recorded shop's id for a product number, a customer or a promotion.
pub fn id(name: &str) -> String {
    hex::encode(Md5::digest(name))
}

pub fn file(name: &str) -> String {
    let path = format!("{}/tests/shopware/recordings/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub fn lines(name: &str) -> Vec<Value> {
    file(&format!("{name}.jsonl")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The exchanges of one file that `sender` began: `app`, `browser` or `shopware`.
pub fn sent_by(sender: &str, name: &str) -> Vec<Value> {
    lines(name).into_iter().filter(|line| line["from"] == sender).collect()
}

/// The first exchange whose note starts with these words.
pub fn noted(name: &str, note: &str) -> Value {
    let found = lines(name).into_iter().find(|line| text(&line["note"]).starts_with(note));
    found.unwrap_or_else(|| panic!("{name} has no exchange noted {note:?}"))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A recorded request, addressed to `base`.
pub fn request(base: &str, exchange: &Value) -> reqwest::RequestBuilder {
    let recorded = &exchange["request"];
    let url = format!("{base}{}", text(&recorded["path"]));
    let mut request = http().request(text(&recorded["method"]).parse().unwrap(), url);
    for (name, value) in recorded["headers"].as_object().unwrap() {
        request = request.header(name, text(value));
    }
    match &recorded["body"] {
        Value::Null => request.body(text(&recorded["raw_body"]).to_owned()),
        body => request.body(body.to_string()),
    }
}

/// Keeps no connections, since each test has a runtime of its own.
pub fn http() -> reqwest::Client {
    static CLIENT: std::sync::LazyLock<reqwest::Client> = std::sync::LazyLock::new(|| {
        let builder = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0);
        builder.redirect(reqwest::redirect::Policy::none()).build().unwrap()
    });
    CLIENT.clone()
}
