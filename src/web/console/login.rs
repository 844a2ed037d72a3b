//! Logging in with the admin token. A login is kept in the store, so every replica knows it and a logout ends it.

use std::time::Duration;

use actix_web::http::{StatusCode, header};
use actix_web::web::{Data, Form, Query};
use actix_web::{HttpRequest, HttpResponse};
use backon::{ConstantBuilder, Retryable};
use cookie::{Cookie, CookieBuilder, SameSite};
use faden_actors::admin::audit::Author;
use faden_actors::ports::store::{StoreError, Write};
use faden_actors::random_hex;
use faden_actors::store::keys;
use maud::html;
use serde::Deserialize;

use super::Page;
use super::layout::{brand, document, language_link, link};
use super::module;
use super::request::{
    BY_TOKEN, LANGUAGE_COOKIE, LOGIN_COOKIE, Login, Submitted, language_of, module_cookie, module_cookie_name,
};
use crate::explain::words::{Language, say};
use crate::web::problem::Problem;
use crate::web::site::Site;

pub(super) const LOGIN_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);
const MAX_ENDED_LOGINS: usize = 1000;
const LANGUAGE_LIFETIME: Duration = Duration::from_secs(365 * 24 * 60 * 60);

#[derive(Deserialize)]
pub(super) struct Fields {
    #[serde(default)]
    to: String,
    #[serde(default)]
    admin_token: String,
    #[serde(default)]
    language: Language,
}

pub(super) fn console_cookie<'c>(pair: (&'c str, &'c str), lifetime: Duration) -> CookieBuilder<'c> {
    Cookie::build(pair).path("/console").http_only(true).max_age(lifetime.try_into().unwrap_or_default())
}

pub(super) async fn remember(site: &Site, login: &Login, record: &str, by: Author) -> Result<(), Problem> {
    let writes = [Write::set(&login.key, keys::RECORD, record), Write::expire(&login.key, LOGIN_LIFETIME)];
    Ok(site.agent.audit.log_in(by, writes).await?)
}

/// Sets a cookie and leads on to `to`, but never out of the console.
fn lead_on(site: &Site, request: &HttpRequest, to: &str, cookie: (&str, &str), lifetime: Duration) -> HttpResponse {
    let is_https = request.connection_info().scheme() == "https"
        || request.headers().get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"))
        || site.settings.http.public_url.as_ref().is_some_and(|url| {
            url.scheme() == "https" && request.headers().get(header::HOST).is_some_and(|host| host == url.authority())
        });
    let is_framed = cookie.0 != LOGIN_COOKIE && module_cookie(request).is_some();
    let cookie = match is_framed {
        true => module::framed(cookie, lifetime),
        false => console_cookie(cookie, lifetime).secure(is_https).same_site(SameSite::Lax),
    };
    let is_inside = to.starts_with("/console") && !to.contains("/.") && to.bytes().all(|byte| byte.is_ascii_graphic());
    HttpResponse::SeeOther()
        .insert_header((header::LOCATION, if is_inside { to } else { "/console" }))
        .insert_header((header::SET_COOKIE, cookie.to_string()))
        .finish()
}

fn page(status: StatusCode, site: &Site, language: Language, to: &str) -> HttpResponse {
    let body = html! {
        main { form.card.narrow method="post" action="/console/login" {
            .row.spread { (brand()) (language_link(language, &link("/console/login", &[("to", to)]))) }
            h1 { (say!(language, "login")) }
            @if !site.settings.shopware.admin_users.is_empty() { p { (say!(language, "login-module")) } }
            @if site.settings.http.admin_token.is_none() {
                p.notice.warn { (say!(language, "login-closed")) }
            } @else {
                @if !status.is_success() { p.notice.bad role="alert" { (say!(language, "login-wrong")) } }
                input type="hidden" name="to" value=(to);
                label {
                    span.label { (say!(language, "login-token")) }
                    input type="password" name="admin_token" autocomplete="current-password" required autofocus;
                }
                button.primary { (say!(language, "login")) }
                small { (say!(language, "login-hint")) }
            }
        } }
    };
    document(status, language, &say!(language, "login"), body)
}

pub(super) async fn form(site: Data<Site>, request: HttpRequest, query: Query<Fields>) -> HttpResponse {
    page(StatusCode::OK, &site, language_of(&request), &query.to)
}

pub(super) async fn log_in(site: Data<Site>, request: HttpRequest, Form(form): Form<Fields>) -> Page {
    let cookie = random_hex(32);
    let Some(login) = Login::of(&site, &cookie).filter(|_| site.is_admin_token(form.admin_token.trim())) else {
        return Ok(page(StatusCode::FORBIDDEN, &site, language_of(&request), &form.to));
    };
    remember(&site, &login, BY_TOKEN, Author::Console).await?;
    let mut response = lead_on(&site, &request, &form.to, (LOGIN_COOKIE, &cookie), LOGIN_LIFETIME);
    // A module's login that has ended would stand in front of this one.
    if module_cookie(&request).is_some() {
        module::set_cookie(&mut response, module::framed((&module_cookie_name(&site), ""), Duration::ZERO));
    }
    Ok(response)
}

/// While the store is away, the login cannot be checked, and ends all the same.
pub(super) async fn log_out(
    site: Data<Site>,
    http: HttpRequest,
    form: actix_web::Result<Submitted<Fields>>,
) -> actix_web::Result<HttpResponse> {
    if let Err(refusal) = form
        && refusal.as_response_error().status_code() != StatusCode::SERVICE_UNAVAILABLE
    {
        return Err(refusal);
    }
    if let Some(Login { key, .. }) = Login::claimed(&http)
        && forget(&site, &key).await.is_err()
    {
        forget_later(site.clone(), key);
    }
    Ok(lead_on(&site, &http, "/console/login", (LOGIN_COOKIE, ""), Duration::ZERO))
}

async fn forget(site: &Site, key: &str) -> Result<(), StoreError> {
    site.agent.store().commit(vec![Write::Delete { key: key.to_owned() }].into()).await.map(drop)
}

fn forget_later(site: Data<Site>, key: String) {
    let mut ended = site.ended_logins.lock();
    if ended.len() < MAX_ENDED_LOGINS && ended.insert(key.clone()) {
        drop(ended);
        tokio::spawn(async move {
            _ = (|| forget(&site, &key)).retry(ConstantBuilder::new().without_max_times()).await;
            site.ended_logins.lock().remove(&key);
        });
    }
}

pub(super) async fn choose_language(site: Data<Site>, request: HttpRequest, query: Query<Fields>) -> HttpResponse {
    lead_on(&site, &request, &query.to, (LANGUAGE_COOKIE, query.language.code()), LANGUAGE_LIFETIME)
}
