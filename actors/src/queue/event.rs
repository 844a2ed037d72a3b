//! What stands on the queue, and reading a CloudEvent into it.
//!
//! No error here quotes a value that could be personal: causes reach the log.

use std::collections::BTreeMap;
use std::str::FromStr;

use chrono::DateTime;
use faden_bdi::id::{CustomerId, SessionId, Sku, Source};
use faden_bdi::money::Currency;
use faden_bdi::percept::{ClaimedPrice, ShopEvent};
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

pub const MAX_EVENT_BYTES: usize = 256 * 1024;
const MAX_NAME_CHARS: usize = 512;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub source: Source,
    pub id: String,
    /// Without one, the time at which it was queued counts.
    pub time: Option<Time>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Shop(ShopEvent),
    Viewed {
        subject: String,
        who: Who,
    },
    Ordered {
        lines: Vec<(Sku, u32)>,
        /// Where the shop has told what it charged.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        amounts: BTreeMap<Sku, Decimal>,
        who: Who,
    },
    // No CloudEvent turns into one of the following, nor into a merchant's decision: only faden itself queues them.
    ProductsChanged {
        shop_ids: Vec<String>,
    },
    OrderPlaced {
        shop_id: String,
    },
    ShopChanged,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Who {
    pub customer: Option<CustomerId>,
    pub sessions: Vec<SessionId>,
}

impl Event {
    /// What tells a repeated event from a new one.
    pub fn marker(&self) -> String {
        let digest = Sha256::new().chain_update(self.source.as_str()).chain_update([0xff]).chain_update(&self.id);
        hex::encode(&digest.finalize()[..12])
    }

    /// Reads a CloudEvent, bare or as Symfony Messenger wraps it.
    pub fn parse(message: &[u8]) -> Result<Self, String> {
        Self::from_json(&unwrap(message)?)
    }

    pub fn from_json(event: &Value) -> Result<Self, String> {
        if !event.is_object() {
            return Err("an event must be a JSON object".to_owned());
        }
        if event["specversion"] != "1.0" {
            return Err("`specversion` must be \"1.0\"".to_owned());
        }
        let time = match &event["time"] {
            Value::Null => None,
            time => {
                let time = time.as_str().and_then(|time| DateTime::parse_from_rfc3339(time).ok());
                Some(time.ok_or("`time` must be an RFC 3339 time, such as 2026-12-01T08:00:00Z")?.to_utc())
            }
        };
        Ok(Self { source: name(event, "source")?.into(), id: name(event, "id")?, time, body: body(event)? })
    }
}

/// The CloudEvent inside a message.
pub(crate) fn unwrap(message: &[u8]) -> Result<Value, String> {
    if message.len() > MAX_EVENT_BYTES {
        return Err(format!("an event may have at most {MAX_EVENT_BYTES} bytes"));
    }
    let json = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).map_err(|error| format!("not JSON: {error}"));
    let outer = json(inside_php_string(message).unwrap_or(message))?;
    match outer.get("body").and_then(Value::as_str) {
        Some(body) if outer.get("specversion").is_none() => json(body.as_bytes()),
        _ => Ok(outer),
    }
}

/// PHP's `serialize` writes a string as `s:<bytes>:"…";`.
fn inside_php_string(message: &[u8]) -> Option<&[u8]> {
    let rest = message.strip_prefix(b"s:")?.strip_suffix(b"\";")?;
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    rest[digits..].strip_prefix(b":\"")
}

fn body(event: &Value) -> Result<Body, String> {
    let (kind, data) = (name(event, "type")?, &event["data"]);
    if event.get("data_base64").is_some() && data.is_null() {
        return Err("`data_base64` is not read: send `data` as a JSON object".to_owned());
    }
    let subject = || name(event, "subject");
    let body = match kind.as_str() {
        "price.observed" => Body::Shop(ShopEvent::Price { subject: subject()?, price: price(data)? }),
        "stock.observed" => Body::Shop(ShopEvent::Stock { subject: subject()?, quantity: whole(data, "quantity")? }),
        "competitor_price.observed" if !is_available(data)? => {
            Body::Shop(ShopEvent::CompetitorSoldOut { subject: subject()?, competitor: name(data, "competitor")? })
        }
        "competitor_price.observed" => Body::Shop(ShopEvent::CompetitorPrice {
            subject: subject()?,
            competitor: name(data, "competitor")?,
            price: price(data)?,
            evidence: optional_name(data, "evidence")?,
        }),
        "product.viewed" => match who(data)? {
            who if who == Who::default() => return Err("`data` needs a `customer` or a `session`".to_owned()),
            who => Body::Viewed { subject: subject()?, who },
        },
        "order.placed" => Body::Ordered { lines: lines(data)?, amounts: BTreeMap::new(), who: who(data)? },
        _ => return Err(format!("unknown `type` {:?}", kind.chars().take(60).collect::<String>())),
    };
    if data.is_object() { Ok(body) } else { Err("`data` must be a JSON object".to_owned()) }
}

fn is_available(data: &Value) -> Result<bool, String> {
    let stated = Some(&data["available"]).filter(|value| !value.is_null());
    stated.map_or(Some(true), Value::as_bool).ok_or_else(|| "`available` must be true or false".to_owned())
}

fn optional_name(object: &Value, field: &str) -> Result<Option<String>, String> {
    let text = match &object[field] {
        Value::Null => return Ok(None),
        Value::String(text) => text.trim().to_owned(),
        // Article and order numbers often arrive as JSON numbers.
        Value::Number(number) if number.is_u64() => number.to_string(),
        _ => return Err(format!("`{field}` must be text")),
    };
    if text.chars().count() > MAX_NAME_CHARS {
        return Err(format!("`{field}` may have at most {MAX_NAME_CHARS} characters"));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

fn name(object: &Value, field: &str) -> Result<String, String> {
    optional_name(object, field)?.ok_or_else(|| format!("`{field}` is missing"))
}

fn number(object: &Value, field: &str) -> Result<Option<Decimal>, String> {
    let text = match &object[field] {
        Value::Null => return Ok(None),
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    let number = Decimal::from_str(&text).or_else(|_| Decimal::from_scientific(&text));
    number.map(Some).map_err(|_| format!("`{field}` must be a number, such as 12 or \"199.00\""))
}

fn whole(object: &Value, field: &str) -> Result<Option<i64>, String> {
    let whole = |number: Decimal| number.to_i64().filter(|_| number.is_integer());
    number(object, field)?.map(|number| whole(number).ok_or(format!("`{field}` must be a whole number"))).transpose()
}

fn price(data: &Value) -> Result<ClaimedPrice, String> {
    let currency = optional_name(data, "currency")?.map(|code| code.parse::<Currency>());
    let currency = currency.transpose().map_err(|_| "`currency` must be three letters, such as CHF")?;
    Ok(ClaimedPrice { amount: number(data, "amount")?, currency })
}

fn who(data: &Value) -> Result<Who, String> {
    let sessions = optional_name(data, "session")?.into_iter().map(SessionId::from).collect();
    Ok(Who { customer: optional_name(data, "customer")?.map(CustomerId::from), sessions })
}

fn lines(data: &Value) -> Result<Vec<(Sku, u32)>, String> {
    let line = |line: &Value| -> Result<(Sku, u32), String> {
        let quantity = whole(line, "quantity")?.and_then(|quantity| u32::try_from(quantity).ok());
        let quantity = quantity.filter(|quantity| *quantity > 0).ok_or("`quantity` must be 1 or more")?;
        Ok((name(line, "sku")?.into(), quantity))
    };
    let lines = data["lines"].as_array().ok_or("`lines` must be a list")?.iter().zip(1..);
    lines.map(|(it, number)| line(it).map_err(|cause| format!("line {number} of `lines`: {cause}"))).collect()
}
