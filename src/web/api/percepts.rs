//! Taking in percepts over HTTP. A request is stored whole or not at all.

use std::collections::BTreeMap;
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::web::{self, Bytes, Data, Query};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use faden_actors::queue::event::{Event, MAX_EVENT_BYTES};
use itertools::Itertools;
use percent_encoding::percent_decode;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use crate::settings::Limits;
use crate::web::body::{Upload, check_nesting};
use crate::web::problem::Problem;
use crate::web::site::Site;
use crate::web::token::Operator;

/// Under the time-outs of common clients and proxies.
const PATIENCE: Duration = Duration::from_secs(25);
/// Checking more than this would keep a shopper on the same thread waiting.
const INLINE_BYTES: usize = 16 << 10;
const ATTRIBUTES: [&str; 6] = ["specversion", "id", "source", "type", "time", "subject"];

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Options {
    /// Answers once they are revised and deliberated, and the commands have run.
    #[param(required = false)]
    #[serde(default)]
    wait: bool,
}

/// Take in one CloudEvent, or an array of them
///
/// In binary mode, the attributes are `ce-` headers and the body is `data`.
#[utoipa::path(
    post, path = "/v1/percepts", params(Options),
    request_body(content = serde_json::Value, example = json!({
        "specversion": "1.0", "id": "e1", "source": "erp", "type": "stock.observed",
        "time": "2026-12-01T08:00:00Z", "subject": "SKU-1", "data": {"quantity": 12},
    })),
    responses(
        (status = OK, description = "Worked off", body = Object, example = json!({"stored": 1})),
        (status = ACCEPTED, description = "Stored", body = Object, example = json!({"stored": 1})),
    ),
)]
pub(super) async fn take(
    _: Operator,
    site: Data<Site>,
    options: Query<Options>,
    request: HttpRequest,
    upload: Upload,
) -> Result<HttpResponse, Problem> {
    let limits = site.settings.limits.clone();
    let body = match is_binary(&request) {
        true => structured(&request, &upload.bytes, &limits)?,
        false => upload.bytes.clone(),
    };
    let events = match body.len() {
        ..=INLINE_BYTES => split(&body, &limits)?,
        _ => web::block(move || split(&body, &limits)).await.map_err(|_| faden_actors::Error::Stopping)??,
    };
    let stored = events.len();
    let last = site.agent.queue().push(events).await?;
    drop(upload);
    let is_done = options.wait && site.agent.settled(last, PATIENCE).await;
    let status = if is_done { StatusCode::OK } else { StatusCode::ACCEPTED };
    Ok(HttpResponse::build(status).json(json!({"stored": stored})))
}

/// A sender of the structured mode may set the headers too.
fn is_binary(request: &HttpRequest) -> bool {
    request.headers().contains_key("ce-specversion")
        && !request.content_type().to_ascii_lowercase().starts_with("application/cloudevents")
}

/// The event of a request in binary mode.
fn structured(request: &HttpRequest, data: &[u8], limits: &Limits) -> Result<Bytes, Problem> {
    if data.len() > MAX_EVENT_BYTES {
        return Err(Problem::too_large(format!("an event may have at most {MAX_EVENT_BYTES} bytes")));
    }
    check_nesting(data, limits)?;
    let data: &RawValue =
        serde_json::from_slice(data).map_err(|error| Problem::bad_request(format!("the body is not JSON: {error}")))?;
    let mut attributes = BTreeMap::new();
    for (name, value) in
        ATTRIBUTES.into_iter().filter_map(|name| Some((name, request.headers().get(format!("ce-{name}"))?)))
    {
        let text = String::from_utf8(percent_decode(&unquoted(value.as_bytes())).collect());
        attributes.insert(name, text.map_err(|_| Problem::bad_request(format!("the header ce-{name} is not UTF-8")))?);
    }
    Ok(serde_json::to_vec(&Structured { attributes, data }).map_err(Problem::bad_request)?.into())
}

/// HTTP lets a header's value stand in quotes, where a backslash escapes the next byte.
fn unquoted(value: &[u8]) -> Vec<u8> {
    let [b'"', inside @ .., b'"'] = value else { return value.to_vec() };
    let bytes = inside.iter().copied();
    bytes.batching(|rest| rest.next().and_then(|byte| if byte == b'\\' { rest.next() } else { Some(byte) })).collect()
}

#[derive(Serialize)]
struct Structured<'a> {
    #[serde(flatten)]
    attributes: BTreeMap<&'a str, String>,
    data: &'a RawValue,
}

fn split(body: &[u8], limits: &Limits) -> Result<Vec<Vec<u8>>, Problem> {
    check_nesting(body, limits)?;
    if !body.trim_ascii_start().starts_with(b"[") {
        return Event::parse(body).map(|_| vec![body.to_vec()]).map_err(Problem::bad_request);
    }
    let events: Vec<&RawValue> =
        serde_json::from_slice(body).map_err(|error| Problem::bad_request(format!("not JSON: {error}")))?;
    for (key, limit) in [("batch", limits.batch), ("queue_length", limits.queue_length)] {
        if events.len() > limit.get() {
            return Err(Problem::too_large(format!("a batch may have at most {limit} events (limits.{key})")));
        }
    }
    let checked = events.iter().map(|event| event.get().as_bytes()).enumerate().map(|(index, event)| {
        let refused =
            |cause| Problem::bad_request(format!("nothing was stored, for the event at index {index}: {cause}"));
        Event::parse(event).map(|_| event.to_vec()).map_err(refused)
    });
    checked.collect()
}
