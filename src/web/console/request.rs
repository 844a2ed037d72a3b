//! A request from someone who has logged in.

use actix_web::dev::Payload;
use actix_web::http::StatusCode;
use actix_web::http::header::{self, AcceptLanguage, Header};
use actix_web::web::{Data, Form};
use actix_web::{FromRequest, HttpRequest};
use cookie::Cookie;
use faden_actors::Agent;
use faden_actors::admin::audit::Author;
use faden_actors::store::keys;
use futures_util::future::LocalBoxFuture;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::module;
use crate::explain::words::Language;
use crate::settings::Settings;
use crate::web::problem::Problem;
use crate::web::site::{Site, site_of};

pub(super) const LOGIN_COOKIE: &str = "faden_login";
/// The record of a login with the admin token. Any other is the id of a user of the Administration.
pub(super) const BY_TOKEN: &str = "1";
pub(super) const LANGUAGE_COOKIE: &str = "faden_language";

pub(super) struct ConsoleRequest {
    pub site: Data<Site>,
    pub http: HttpRequest,
    pub language: Language,
    pub login: Login,
    pub author: Author,
    pub open_requests: usize,
}

/// What follows from a cookie and the admin token, so that a new token ends every login.
pub(super) struct Login {
    pub key: String,
    /// Every form carries it, and no other site can know it.
    pub form_token: String,
}

impl Login {
    /// It may have ended, or never have begun.
    pub fn claimed(http: &HttpRequest) -> Option<Self> {
        Self::of(&site_of(http), &module_cookie(http).or_else(|| cookie(http, LOGIN_COOKIE))?)
    }

    pub fn of(site: &Site, cookie: &str) -> Option<Self> {
        let Settings { http, shopware, .. } = &site.settings;
        let token = http.admin_token.as_ref().or(shopware.app_secret.as_ref())?.expose_secret();
        let digest = |purpose: &str| hex::encode(Sha256::digest(format!("{purpose} {token} {cookie}")));
        Some(Self { key: keys::login(&digest("key")), form_token: digest("form") })
    }
}

/// Cookies know no port, and the fadens of two storefronts may share a host.
pub(super) fn module_cookie_name(site: &Site) -> String {
    format!("faden_module_{}", site.settings.shopware.app_name)
}

pub(super) fn module_cookie(http: &HttpRequest) -> Option<String> {
    cookie(http, &module_cookie_name(&site_of(http)))
}

fn cookie(http: &HttpRequest, name: &str) -> Option<String> {
    let lines = http.headers().get_all(header::COOKIE).map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}

pub(super) fn language_of(http: &HttpRequest) -> Language {
    let accepted = || {
        let ranked = AcceptLanguage::parse(http).ok()?.ranked();
        ranked.iter().find_map(|wanted| Language::of_code(wanted.item()?.primary_language()))
    };
    cookie(http, LANGUAGE_COOKIE).and_then(|code| Language::of_code(&code)).or_else(accepted).unwrap_or_default()
}

pub(super) fn path_of(http: &HttpRequest) -> &str {
    http.uri().path_and_query().map_or("/console", |path| path.as_str())
}

impl ConsoleRequest {
    pub fn agent(&self) -> &Agent {
        &self.site.agent
    }

    pub fn check_form(&self, token: &str) -> Result<(), Problem> {
        match token.as_bytes().ct_eq(self.login.form_token.as_bytes()).into() {
            true => Ok(()),
            false => Err(Problem::new(StatusCode::FORBIDDEN, "this form is not from this login: load the page again")),
        }
    }
}

impl FromRequest for ConsoleRequest {
    type Error = Problem;
    type Future = LocalBoxFuture<'static, Result<Self, Problem>>;

    fn from_request(http: &HttpRequest, _: &mut Payload) -> Self::Future {
        let http = http.clone();
        Box::pin(async move {
            let (site, stranger) = (site_of(&http), || Problem::new(StatusCode::UNAUTHORIZED, "log in first"));
            let login = Login::claimed(&http).filter(|login| !site.ended_logins.lock().contains(&login.key));
            let login = login.ok_or_else(stranger)?;
            let record = site.agent.store().field(&login.key, keys::RECORD).await?.ok_or_else(stranger)?;
            let author = match &*String::from_utf8_lossy(&record) {
                BY_TOKEN => Author::Console,
                // Whom the settings no longer name is out at once.
                user => module::author(&site, user).ok_or_else(stranger)?,
            };
            let open_requests = site.agent.inbox.count().await?;
            Ok(Self { language: language_of(&http), site, http, login, author, open_requests })
        })
    }
}

/// A form that one of the console's own pages has sent.
pub(super) struct Submitted<T>(pub ConsoleRequest, pub T);

#[derive(Deserialize)]
struct Signed<T> {
    #[serde(default)]
    form_token: String,
    #[serde(flatten)]
    fields: T,
}

impl<T: DeserializeOwned + 'static> FromRequest for Submitted<T> {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, actix_web::Result<Self>>;

    fn from_request(http: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (http, mut payload) = (http.clone(), payload.take());
        Box::pin(async move {
            let request = ConsoleRequest::extract(&http).await?;
            let Form(signed) = Form::<Signed<T>>::from_request(&http, &mut payload).await?;
            request.check_form(&signed.form_token)?;
            Ok(Self(request, signed.fields))
        })
    }
}
