//! The merchant's console: pages rendered on the server, which load nothing from elsewhere.

mod chart;
mod layout;
mod login;
mod module;
mod pages;
mod request;
mod sheet;

use actix_web::body::{BoxBody, MessageBody};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header::{self, HeaderValue};
use actix_web::http::{Method, StatusCode};
use actix_web::middleware::{Next, from_fn};
use actix_web::web::{self, FormConfig, ServiceConfig};
use actix_web::{FromRequest, HttpRequest, HttpResponse};
use maud::html;

use self::layout::{document, link, see_other};
use self::pages::{
    activity, import, inbox, intentions, misses, overview, privacy, products, proposals, sessions, teach,
};
use self::request::ConsoleRequest;
use crate::explain::words::say;
use crate::web::problem::{OUTAGE, Problem, refusal, resource};
use crate::web::site::site_of;

type Page = Result<HttpResponse, Problem>;

const POLICY: &str =
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'";

pub(crate) fn routes(config: &mut ServiceConfig) {
    let asset = |path, kind: &'static str, text: &'static str| {
        resource(path).get(move || async move { HttpResponse::Ok().content_type(kind).body(text) })
    };
    let scope = web::scope("/console")
        .wrap(from_fn(guard))
        .app_data(FormConfig::default().error_handler(|error, _| Problem::bad_request(error).into()))
        .service(asset("/console.css", "text/css; charset=utf-8", include_str!("assets/console.css")))
        .service(asset("/console.js", "text/javascript; charset=utf-8", include_str!("assets/console.js")))
        .service(asset("/icon.svg", "image/svg+xml", include_str!("assets/icon.svg")))
        .service(resource("/login").get(login::form).post(login::log_in))
        .service(resource("/logout").post(login::log_out))
        .service(resource("/language").get(login::choose_language))
        .service(resource("").get(overview::show))
        .service(resource("/").get(async || see_other("/console")))
        .service(resource("/pause").post(proposals::pause))
        .service(resource("/inbox").get(inbox::list).post(inbox::close))
        .service(resource("/proposals").get(proposals::list).post(proposals::decide))
        .service(resource("/intentions").get(intentions::list))
        .service(resource("/intentions.csv").get(intentions::csv))
        .service(resource("/intentions/{id}").get(intentions::why).post(intentions::rule))
        .service(resource("/products").get(products::list))
        .service(resource("/product").get(products::show))
        .service(resource("/sessions").get(sessions::list))
        .service(resource("/sessions/{id}").get(sessions::show))
        .service(resource("/misses").get(misses::list))
        .service(resource("/misses.csv").get(misses::csv))
        .service(resource("/teach").get(teach::show).post(teach::take))
        .service(resource("/unteach").post(teach::remove))
        .service(resource("/faq.toml").get(teach::faq_file))
        .service(resource("/synonyms.toml").get(teach::synonyms_file))
        .service(resource("/import").get(import::show).post(import::take))
        .service(resource("/import/checked").post(import::take_checked))
        .service(resource("/privacy").get(privacy::form))
        .service(resource("/export").post(privacy::export))
        .service(resource("/erase").post(privacy::erase))
        .service(resource("/activity").get(activity::show))
        .service(resource("/discard").post(activity::discard))
        .service(resource("/retry").post(activity::retry))
        .default_service(refusal(StatusCode::NOT_FOUND, "there is no such page"));
    config.service(scope).service(resource(module::ENTRY).get(module::enter).wrap(from_fn(guard)));
}

/// Refuses what another site has sent, and shows a problem as a page.
async fn guard(request: ServiceRequest, next: Next<impl MessageBody + 'static>) -> actix_web::Result<ServiceResponse> {
    let mut response = if request.method() == Method::GET || is_from_the_console(request.request()) {
        next.call(request).await?.map_into_boxed_body()
    } else {
        request.error_response(Problem::new(StatusCode::FORBIDDEN, "another site has sent this form"))
    };
    if let Some(problem) = response.response().error().map(ToString::to_string) {
        let page = problem_page(response.request(), response.status(), &problem).await;
        response = response.into_response::<BoxBody>(page);
    }
    let framer = module::framer(&site_of(response.request()), response.request().path());
    let policy = format!("{POLICY}; frame-ancestors {}", framer.as_deref().unwrap_or("'none'"));
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::try_from(policy)?);
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    if framer.is_none() {
        headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
    }
    Ok(response)
}

/// A browser says where a form comes from. The shop's own storefront is as foreign here as any other site.
fn is_from_the_console(request: &HttpRequest) -> bool {
    let header = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let public_url = site_of(request).settings.http.public_url.as_ref().map(|url| url.origin().ascii_serialization());
    match (header("sec-fetch-site"), header("origin")) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) => {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == header("host"))
                || public_url.as_deref() == Some(origin)
        }
        (None, None) => true,
    }
}

async fn problem_page(request: &HttpRequest, status: StatusCode, detail: &str) -> HttpResponse {
    if status == StatusCode::UNAUTHORIZED {
        let back = if request.method() == Method::GET { request::path_of(request) } else { "/console" };
        return see_other(&link("/console/login", &[("to", back)]));
    }
    let language = request::language_of(request);
    let title =
        language.find(&format!("problem-{}", status.as_u16()), &[]).unwrap_or_else(|| say!(language, "problem"));
    let is_outage = detail == OUTAGE;
    let about = language.find(&format!("problem-{}-about", status.as_u16()), &[]);
    let card = html! {
        .card.narrow {
            h1 { (title) }
            @if is_outage { p { (say!(language, "problem-outage")) } }
            @else if let Some(about) = about { p { (about) } }
            @else { p.soft lang="en" { (detail) } }
            a.button href="/console" { (say!(language, "problem-back")) }
            @if is_outage { form method="post" action="/console/logout" { button { (say!(language, "logout")) } } }
        }
    };
    let logged_in = if is_outage { None } else { ConsoleRequest::extract(request).await.ok() };
    match logged_in {
        Some(request) => document(status, language, &title, request.frame(None, card)),
        None => document(status, language, &title, html! { main { (card) } }),
    }
}
