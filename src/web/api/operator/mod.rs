//! The routes behind the admin token.

pub(crate) mod beliefs;
pub(crate) mod inbox;
pub(crate) mod intentions;
pub(crate) mod metrics;
pub(crate) mod people;
pub(crate) mod proposals;
pub(crate) mod records;
pub(crate) mod status;

use actix_web::web::{self, ServiceConfig};
use faden_bdi::time::Time;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::web::problem::{Problem, resource};

type Reply<T> = Result<web::Json<T>, Problem>;

const MAX_RESULTS: usize = 1000;

pub(super) fn routes(config: &mut ServiceConfig) {
    config
        .service(resource("/metrics").get(metrics::metrics))
        .service(resource("/v1/status").get(status::status))
        .service(resource("/v1/sync").post(status::sync))
        .service(resource("/v1/proposals").get(proposals::proposals))
        .service(resource("/v1/products/{product}/why").get(proposals::why_product))
        .service(resource("/v1/kpi").get(status::kpi))
        .service(resource("/v1/beliefs/{sku:.+}").get(beliefs::beliefs))
        .service(resource("/v1/search").get(beliefs::search))
        .service(resource("/v1/prices").post(beliefs::import_prices))
        .service(resource("/v1/intentions").get(intentions::intentions))
        .service(resource("/v1/intentions/{id}/why").get(intentions::why))
        .service(resource("/v1/intentions/{id}/approve").post(intentions::approve))
        .service(resource("/v1/intentions/{id}/reject").post(intentions::reject))
        .service(resource("/v1/intentions/{id}/end").post(intentions::end))
        .service(resource("/v1/strategy/pause").post(intentions::pause))
        .service(resource("/v1/strategy/resume").post(intentions::resume_strategy))
        .service(resource("/v1/inbox").get(inbox::inbox))
        .service(resource("/v1/inbox/{id}/close").post(inbox::close))
        .service(resource("/v1/journal").get(records::latest_steps))
        .service(resource("/v1/actions").get(records::actions))
        .service(resource("/v1/misses").get(records::misses))
        .service(resource("/v1/dead-letters").get(records::dead_letters))
        .service(resource("/v1/dead-letters/{id}").delete(records::discard))
        .service(resource("/v1/dead-letters/{id}/retry").post(records::retry))
        .service(resource("/v1/sessions/{session}").get(people::session).delete(people::erase_session))
        .service(resource("/v1/sessions/{session}/export").get(people::export_session))
        .service(resource("/v1/customers/{customer}").get(people::customer).delete(people::erase_customer))
        .service(resource("/v1/customers/{customer}/export").get(people::export_customer));
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct AsOf {
    /// Answers as of this time.
    #[param(format = DateTime)]
    at: Option<String>,
}

impl AsOf {
    fn time(&self) -> Result<Option<Time>, Problem> {
        // An unescaped `+` before the offset arrives as a space.
        let time = |text: &str| text.parse().or_else(|_| text.replace(' ', "+").parse());
        let time = self.at.as_deref().map(time).transpose();
        time.map_err(|_| Problem::bad_request("`at` must be an RFC 3339 time, such as 2026-12-01T08:00:00Z"))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Limit {
    #[param(maximum = 1000)]
    limit: Option<usize>,
}

impl Limit {
    fn or(&self, default: usize) -> Result<usize, Problem> {
        let limit = Some(self.limit.unwrap_or(default)).filter(|limit| *limit <= MAX_RESULTS);
        limit.ok_or_else(|| Problem::bad_request(format!("`limit` may be at most {MAX_RESULTS}")))
    }
}
