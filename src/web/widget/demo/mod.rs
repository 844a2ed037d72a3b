//! The storefront of `faden demo`. Its routes take no token, so they are never served for a real shop.

mod examples;
mod inspector;
mod page;

use actix_web::HttpResponse;
use actix_web::web::{Data, Path, Query, ServiceConfig};
use faden_actors::Error;
use faden_bdi::id::SessionId;
use maud::Markup;
use serde::Deserialize;
use serde_json::json;

use self::page::Language;
use crate::web::body::Json;
use crate::web::problem::{Problem, resource};
use crate::web::site::Site;

/// The widget's styles are an inline element.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'";

pub(crate) fn routes(config: &mut ServiceConfig) {
    let file = |media_type: &'static str, text: &'static str| {
        move || async move { HttpResponse::Ok().content_type(media_type).body(text) }
    };
    config.service(resource("/").get(home));
    config.service(resource("/demo/products/{id}").get(product));
    config.service(resource("/demo/pictures/{id}").get(picture));
    config.service(resource("/demo/live").get(live));
    config.service(resource("/demo/steps").post(play));
    config.service(resource("/demo/demo.css").get(file("text/css; charset=utf-8", include_str!("demo.css"))));
    config.service(resource("/demo/demo.js").get(file("text/javascript; charset=utf-8", include_str!("demo.js"))));
}

#[derive(Deserialize)]
struct View {
    #[serde(default)]
    chat: Language,
    session: Option<SessionId>,
    product: Option<String>,
}

fn html(page: Markup) -> HttpResponse {
    let mut response = HttpResponse::Ok();
    response.content_type("text/html; charset=utf-8").insert_header(("content-security-policy", POLICY)).body(page.0)
}

async fn home(site: Data<Site>, view: Query<View>) -> HttpResponse {
    html(page::whole(&site.agent.world(), None, view.chat))
}

async fn product(site: Data<Site>, id: Path<String>, view: Query<View>) -> Result<HttpResponse, Problem> {
    let world = site.agent.world();
    let product = world.beliefs.product(&id).ok_or(Error::NotFound("product"))?;
    Ok(html(page::whole(&world, Some(product), view.chat)))
}

async fn picture(id: Path<String>) -> HttpResponse {
    HttpResponse::Ok()
        .content_type("image/svg+xml")
        .insert_header(("cache-control", "max-age=3600"))
        .body(page::picture(&id).0)
}

/// The parts of the page that change, by the id of the element that holds each.
async fn live(site: Data<Site>, view: Query<View>) -> Result<HttpResponse, Problem> {
    let (seen, world) = (inspector::Seen::read(&site.agent, view.session.as_ref()).await?, site.agent.world());
    let product = view.product.as_deref().and_then(|id| world.beliefs.product(id));
    let goods = page::goods(&world, product.map(AsRef::as_ref), view.chat);
    Ok(HttpResponse::Ok()
        .json(json!({"inspector": seen.inspector(&world).0, "trace": seen.trace(&world).0, "goods": goods.0})))
}

#[derive(Deserialize)]
struct Pressed {
    example: usize,
    step: usize,
    session: Option<SessionId>,
}

async fn play(site: Data<Site>, Json(pressed): Json<Pressed>) -> Result<HttpResponse, Problem> {
    examples::play(&site.agent, pressed.example, pressed.step, pressed.session.as_ref()).await?;
    Ok(HttpResponse::NoContent().finish())
}
