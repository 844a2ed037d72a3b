//! Errors as RFC 9457 problem details.

use std::fmt::Display;
use std::time::Duration;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, Resource, ResponseError, Route, web};
use faden_actors::Error;
use faden_actors::ports::store::StoreError;
use serde_json::json;

#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub(crate) struct Problem {
    pub status: StatusCode,
    pub detail: String,
    retry_after: Duration,
}

pub(super) const OUTAGE: &str = "faden's own database (Redis) is unavailable";
pub(super) const MEDIA_TYPE: &str = "application/problem+json";

#[derive(serde::Serialize, utoipa::ToSchema)]
#[schema(as = Problem)]
pub(super) struct Details<'a> {
    r#type: &'a str,
    title: Option<&'a str>,
    status: u16,
    /// The cause.
    detail: &'a str,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Display) -> Self {
        Self { status, detail: detail.to_string(), retry_after: Duration::from_secs(1) }
    }

    pub fn bad_request(detail: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn to_json(&self) -> serde_json::Value {
        let Self { status, detail, .. } = self;
        json!(Details { r#type: "about:blank", title: status.canonical_reason(), status: status.as_u16(), detail })
    }

    pub fn too_large(detail: impl Display) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    }

    pub fn too_many(detail: impl Display, retry_after: Duration) -> Self {
        Self { retry_after, ..Self::new(StatusCode::TOO_MANY_REQUESTS, detail) }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Store(cause) if cause.is_full() => {
                return Self::new(StatusCode::SERVICE_UNAVAILABLE, "the store is full");
            }
            // Its cause names hosts, and is the health log's to tell.
            Error::Store(_) => return Self::new(StatusCode::SERVICE_UNAVAILABLE, OUTAGE),
            Error::NotReady | Error::Stopping | Error::Busy | Error::QueueFull | Error::Conflict => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            Error::SessionBusy => StatusCode::TOO_MANY_REQUESTS,
            Error::WrongToken => StatusCode::UNAUTHORIZED,
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Forgotten => StatusCode::GONE,
            Error::Backlog => StatusCode::GATEWAY_TIMEOUT,
            Error::Unreadable(_) | Error::Quarantined { .. } | Error::Failed(_) => {
                tracing::error!(%error, "a request failed");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        Self::new(status, error)
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        Error::Store(error).into()
    }
}

impl ResponseError for Problem {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        let Self { status, retry_after, .. } = self;
        let mut response = HttpResponse::build(*status);
        match *status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                response.insert_header((header::RETRY_AFTER, retry_after.as_millis().div_ceil(1000).max(1).to_string()))
            }
            StatusCode::UNAUTHORIZED => response.insert_header((header::WWW_AUTHENTICATE, "Bearer")),
            _ => &mut response,
        };
        response.content_type(MEDIA_TYPE).body(self.to_json().to_string())
    }
}

/// A resource that refuses other methods with a problem detail.
pub(crate) fn resource(path: &str) -> Resource {
    web::resource(path).default_service(refusal(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method"))
}

pub(super) fn refusal(status: StatusCode, detail: &'static str) -> Route {
    web::to(move || async move { Err::<HttpResponse, _>(Problem::new(status, detail)) })
}
