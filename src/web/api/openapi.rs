//! The OpenAPI document, put together from the handlers and their types.

use actix_web::web::Json;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};

use super::operator::{beliefs, inbox, intentions, metrics, people, proposals, records, status};
use super::{health, percepts, shopper};
use crate::web::problem;

#[derive(OpenApi)]
#[openapi(
    info(title = "faden"),
    paths(
        shopper::open,
        shopper::say,
        shopper::resume,
        shopper::view,
        shopper::forget_views,
        shopper::rate,
        health::alive,
        health::ready
    ),
    components(schemas(problem::Details))
)]
struct Public;

#[derive(OpenApi)]
#[openapi(paths(
    percepts::take,
    metrics::metrics,
    status::status,
    status::sync,
    status::kpi,
    beliefs::beliefs,
    beliefs::search,
    beliefs::import_prices,
    intentions::intentions,
    intentions::why,
    proposals::proposals,
    proposals::why_product,
    intentions::approve,
    intentions::reject,
    intentions::end,
    intentions::pause,
    intentions::resume_strategy,
    inbox::inbox,
    inbox::close,
    records::latest_steps,
    records::actions,
    records::misses,
    records::dead_letters,
    records::discard,
    records::retry,
    people::session,
    people::export_session,
    people::erase_session,
    people::customer,
    people::export_customer,
    people::erase_customer,
))]
struct Guarded;

fn operations(api: &mut utoipa::openapi::OpenApi) -> impl Iterator<Item = &mut utoipa::openapi::path::Operation> {
    api.paths.paths.values_mut().flat_map(|path| [&mut path.get, &mut path.post, &mut path.delete]).flatten()
}

pub(super) async fn document() -> Json<utoipa::openapi::OpenApi> {
    let mut guarded = Guarded::openapi();
    for operation in operations(&mut guarded) {
        operation.security = Some(vec![SecurityRequirement::new("admin_token", [""; 0])]);
    }
    let mut api = Public::openapi().merge_from(guarded);
    let details = Content::new(Some(Ref::from_schema_name(problem::Details::name())));
    let refusal =
        ResponseBuilder::new().description("A problem (RFC 9457)").content(problem::MEDIA_TYPE, details).build();
    for operation in operations(&mut api) {
        operation.responses.responses.insert("default".to_owned(), refusal.clone().into());
    }
    for name in ["admin_token", "session_token"] {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        api.components.get_or_insert_default().add_security_scheme(name, bearer);
    }
    Json(api)
}
