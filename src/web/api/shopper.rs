//! The routes that a shopper's browser calls.

use std::future::{Ready, ready};

use actix_cors::Cors;
use actix_web::dev::{Payload, RequestHead};
use actix_web::http::StatusCode;
use actix_web::http::header::{self, HeaderValue};
use actix_web::web::{self, Data, ServiceConfig};
use actix_web::{FromRequest, HttpRequest, HttpResponse};
use faden_actors::answer::{Answer, Noted, Resumed};
use faden_actors::chat::{Message, Opened};
use faden_actors::ports::shop::Pass;
use faden_actors::session::Caller;
use faden_actors::{Error, random_hex};
use faden_text::action::Action;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::stream;
use crate::web::body::Json;
use crate::web::problem::{Problem, resource};
use crate::web::site::{Site, site_of};
use crate::web::token::{Operator, bearer};

const DEFAULT_LOCALE: &str = "de-CH";
const MAX_LOCALE_BYTES: usize = 35;
const MAX_ID_BYTES: usize = 256;
const MAX_ACTION_BYTES: usize = 1024;
const PREFLIGHT_SECONDS: usize = 7200;

pub(super) fn routes(config: &mut ServiceConfig, site: &Data<Site>) {
    let cors = || {
        let site = site.clone();
        Cors::default()
            .allowed_origin_fn(move |origin, request| site.allows_origin(origin, request))
            .allowed_methods(["POST"])
            .allowed_headers([header::AUTHORIZATION, header::CONTENT_TYPE, header::ACCEPT])
            .expose_headers([header::RETRY_AFTER])
            .max_age(PREFLIGHT_SECONDS)
    };
    config.service(resource("/v1/sessions/{session}/messages").post(say).wrap(cors()));
    config.service(resource("/v1/sessions/{session}/resume").post(resume).wrap(cors()));
    config.service(resource("/v1/sessions/{session}/views").post(view).wrap(cors()));
    config.service(resource("/v1/sessions/{session}/views/forget").post(forget_views).wrap(cors()));
    config.service(resource("/v1/sessions/{session}/feedback").post(rate).wrap(cors()));
    config.service(resource("/v1/sessions").post(open).wrap(cors()));
}

impl Site {
    fn allows_origin(&self, origin: &HeaderValue, request: &RequestHead) -> bool {
        let (http, origin) = (&self.settings.http, origin.to_str().unwrap_or_default());
        let own_host = request.headers().get(header::HOST);
        let is_allowed = origin.split_once("://").is_some_and(|(_, host)| own_host.is_some_and(|own| own == host))
            || http
                .allowed_origins
                .iter()
                .chain(&http.public_url)
                .any(|url| url.origin().ascii_serialization() == origin)
            || self.shopware.as_ref().is_some_and(|shopware| shopware.allows_origin(origin));
        if !is_allowed && self.is_first_refusal(origin) {
            let origin: String = origin.chars().take(MAX_ID_BYTES).collect();
            tracing::warn!("refused a page of the origin {origin:?}: if it is yours, add it to http.allowed_origins");
        }
        is_allowed
    }

    /// A browser sends some requests without asking first, so withholding the answer would not be enough.
    fn check_origin(&self, request: &HttpRequest) -> Result<(), Problem> {
        match request.headers().get(header::ORIGIN) {
            Some(origin) if !self.allows_origin(origin, request.head()) => {
                Err(Problem::new(StatusCode::FORBIDDEN, "this origin is not the shop's (http.allowed_origins)"))
            }
            _ => Ok(()),
        }
    }
}

/// A request for a session from an allowed origin, within its rate. The agent checks the token.
pub(super) struct Claim(Caller);

impl FromRequest for Claim {
    type Error = Problem;
    type Future = Ready<Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let site = site_of(request);
        ready(site.check_origin(request).and_then(|()| {
            let token = bearer(request).ok_or(Error::WrongToken)?;
            site.clients.count_message(request, token)?;
            Ok(Self(Caller {
                session: request.match_info().query("session").into(),
                token: token.to_owned(),
                pass: None,
            }))
        }))
    }
}

impl Claim {
    fn with(self, pass: Option<Pass>) -> Caller {
        Caller { pass, ..self.0 }
    }
}

fn check_id(field: &str, id: &str) -> Result<(), Problem> {
    match id.len() {
        1..=MAX_ID_BYTES => Ok(()),
        _ => Err(Problem::bad_request(format!("`{field}` must have 1 to {MAX_ID_BYTES} bytes"))),
    }
}

fn language_tag(locale: &str) -> Result<String, Problem> {
    let locale = locale.replace('_', "-");
    let is_tag = locale.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if !is_tag || !(2..=MAX_LOCALE_BYTES).contains(&locale.len()) {
        return Err(Problem::bad_request("`locale` must be a language tag, such as de-CH"));
    }
    Ok(locale)
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Opening {
    locale: Option<String>,
    customer: Option<String>,
    /// It is opened to report views, and counts as a session only from its first message.
    #[serde(default)]
    idle: bool,
}

/// Open a session
#[utoipa::path(
    post, path = "/v1/sessions", request_body = Opening,
    security((), ("admin_token" = [])),
    responses((status = CREATED, body = Opened)),
)]
pub(super) async fn open(
    site: Data<Site>,
    request: HttpRequest,
    operator: Option<Operator>,
    Json(Opening { locale, customer, idle }): Json<Opening>,
) -> Result<HttpResponse, Problem> {
    site.check_origin(&request)?;
    if operator.is_none() {
        if customer.is_some() {
            return Err(Problem::new(StatusCode::FORBIDDEN, "`customer` may only be named with the admin token"));
        }
        site.clients.count_session(&request)?;
    }
    let locale = language_tag(locale.as_deref().unwrap_or(DEFAULT_LOCALE))?;
    let customer = customer.as_deref().map(str::trim);
    customer.map(|id| check_id("customer", id)).transpose()?;
    Ok(HttpResponse::Created().json(site.agent.chat.open(&locale, customer.map(Into::into), idle).await?))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Said {
    id: Option<String>,
    /// With an `action`, only its label for the transcript.
    text: String,
    page: Option<OpenPage>,
    action: Option<Action>,
    /// Changes the session's, as when the shopper has switched the page's language.
    locale: Option<String>,
    shop: Option<Pass>,
}

#[derive(Deserialize, ToSchema)]
pub(super) struct OpenPage {
    /// A product or a SKU. One that the shop does not list is ignored.
    product: Option<String>,
}

/// Answer a shopper's message
#[utoipa::path(
    post, path = "/v1/sessions/{session}/messages", request_body = Said,
    params(("session" = String, Path)), security(("session_token" = [])),
    responses((status = OK, content((Answer = "application/json"), (String = "text/event-stream")))),
)]
pub(super) async fn say(
    claim: Claim,
    site: Data<Site>,
    request: HttpRequest,
    Json(said): Json<Said>,
) -> Result<HttpResponse, Problem> {
    let (message, limit) = (
        Message {
            id: said.id.unwrap_or_else(|| random_hex(8)),
            text: said.text,
            page: said.page.and_then(|page| page.product),
            action: said.action,
            locale: said.locale.as_deref().map(language_tag).transpose()?,
        },
        site.settings.limits.message_characters,
    );
    check_id("id", &message.id)?;
    if message.action.as_ref().is_some_and(|action| json!(action).to_string().len() > MAX_ACTION_BYTES) {
        return Err(Problem::too_large(format!("an `action` may have at most {MAX_ACTION_BYTES} bytes")));
    }
    if message.text.chars().count() > limit.get() {
        let detail = format!("a message may have at most {limit} characters (limits.message_characters)");
        return Err(Problem::too_large(detail));
    }
    let turn = async move { site.agent.chat.say(claim.with(said.shop), message).await };
    if stream::is_wanted(&request) { stream::reply(turn).await } else { Ok(HttpResponse::Ok().json(turn.await?)) }
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Returning {
    shop: Option<Pass>,
}

/// Where a conversation stands
#[utoipa::path(
    post, path = "/v1/sessions/{session}/resume", request_body = Returning,
    params(("session" = String, Path)), security(("session_token" = [])),
    responses((status = OK, body = Resumed)),
)]
pub(super) async fn resume(
    claim: Claim,
    site: Data<Site>,
    Json(body): Json<Returning>,
) -> Result<web::Json<Resumed>, Problem> {
    Ok(web::Json(site.agent.chat.resume(claim.with(body.shop)).await?))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Viewing {
    /// A product or a SKU.
    subject: String,
    shop: Option<Pass>,
}

/// Note that the shopper has opened a product page
#[utoipa::path(
    post, path = "/v1/sessions/{session}/views", request_body = Viewing,
    params(("session" = String, Path)), security(("session_token" = [])),
    responses((status = OK, body = Noted)),
)]
pub(super) async fn view(
    claim: Claim,
    site: Data<Site>,
    Json(body): Json<Viewing>,
) -> Result<web::Json<Noted>, Problem> {
    Ok(web::Json(site.agent.chat.viewed(claim.with(body.shop), body.subject).await?))
}

/// Forget the product pages that the shopper has opened
#[utoipa::path(
    post, path = "/v1/sessions/{session}/views/forget", request_body = Returning,
    params(("session" = String, Path)), security(("session_token" = [])),
    responses((status = OK, body = Object, example = json!({}))),
)]
pub(super) async fn forget_views(
    claim: Claim,
    site: Data<Site>,
    Json(body): Json<Returning>,
) -> Result<web::Json<Value>, Problem> {
    site.agent.chat.forget_views(claim.with(body.shop)).await?;
    Ok(web::Json(json!({})))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Rating {
    /// The `id` of the message whose reply is meant.
    message: String,
    /// `true` takes a thumbs-down back.
    helpful: bool,
    shop: Option<Pass>,
}

/// Note a thumbs-down on a reply
#[utoipa::path(
    post, path = "/v1/sessions/{session}/feedback", request_body = Rating,
    params(("session" = String, Path)), security(("session_token" = [])),
    responses((status = OK, body = Object, example = json!({}))),
)]
pub(super) async fn rate(
    claim: Claim,
    site: Data<Site>,
    Json(body): Json<Rating>,
) -> Result<web::Json<Value>, Problem> {
    check_id("message", &body.message)?;
    site.agent.chat.rate(claim.with(body.shop), body.message, body.helpful).await?;
    Ok(web::Json(json!({})))
}
