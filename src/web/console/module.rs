//! The console as the app's module, in a frame of Shopware's Administration.

use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::http::header::{self, HeaderValue};
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use cookie::{CookieBuilder, SameSite};
use faden_actors::admin::audit::Author;
use faden_actors::random_hex;
use maud::{Markup, html};

use super::Page;
use super::layout::{brand, document, see_other};
use super::login::{LOGIN_LIFETIME, console_cookie, remember};
use super::request::{LANGUAGE_COOKIE, Login, language_of, module_cookie_name};
use crate::adapters::shopware::AdminUser;
use crate::explain::words::{Language, say};
use crate::web::problem::Problem;
use crate::web::site::Site;

pub(super) const ENTRY: &str = "/shopware/admin";

/// `None` for a user whom the settings do not name.
pub(super) fn author(site: &Site, user: &str) -> Option<Author> {
    site.settings.shopware.admin_users.name_of(user)?;
    u128::from_str_radix(user, 16).ok().map(Author::User)
}

/// The origin that may frame this page. The entry must be able to say that nobody may come in.
pub(super) fn framer(site: &Site, path: &str) -> Option<String> {
    let shopware = &site.settings.shopware;
    let shop = shopware.url.as_ref().filter(|_| path == ENTRY || !shopware.admin_users.is_empty());
    shop.map(|url| url.origin().ascii_serialization())
}

/// Only such a cookie comes back from a frame on another site.
pub(super) fn framed<'c>(pair: (&'c str, &'c str), lifetime: Duration) -> CookieBuilder<'c> {
    console_cookie(pair, lifetime).secure(true).same_site(SameSite::None).partitioned(true)
}

pub(super) fn set_cookie(response: &mut HttpResponse, cookie: CookieBuilder) {
    if let Ok(value) = HeaderValue::try_from(cookie.to_string()) {
        response.headers_mut().append(header::SET_COOKIE, value);
    }
}

pub(super) async fn enter(site: Data<Site>, request: HttpRequest) -> Page {
    let shopware =
        site.shopware.as_ref().ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "there is no such page"))?;
    let AdminUser { id, locale } = match shopware.admin_user(request.query_string()).await {
        Ok(user) => user,
        Err((status, cause)) => {
            let l = language_of(&request);
            return Ok(refusal(status, l, html! { p { (say!(l, "module-link")) } p.soft lang="en" { (cause) } }));
        }
    };
    let (l, cookie) = (locale.split('-').next().and_then(Language::of_code).unwrap_or_default(), random_hex(32));
    let Some((by, login)) = author(&site, &id).zip(Login::of(&site, &cookie)) else {
        return Ok(refusal(StatusCode::FORBIDDEN, l, html! { p { (say!(l, "module-closed")) } p { code { (id) } } }));
    };
    remember(&site, &login, &id, by).await?;
    let mut response = see_other("/console");
    for pair in [(module_cookie_name(&site).as_str(), cookie.as_str()), (LANGUAGE_COOKIE, l.code())] {
        set_cookie(&mut response, framed(pair, LOGIN_LIFETIME));
    }
    Ok(response)
}

fn refusal(status: StatusCode, l: Language, cause: Markup) -> HttpResponse {
    let title = say!(l, "module-refused");
    document(status, l, &title, html! { main { .card.narrow { (brand()) h1 { (title) } (cause) } } })
}
