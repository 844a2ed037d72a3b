//! Shoppers' requests to staff.

use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use faden_actors::admin::audit::Author;
use faden_actors::admin::inbox::Closing;
use faden_actors::{Error, code};
use faden_bdi::intention::{Reason, Status};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Reply;
use super::intentions::{Outcome, Within};
use crate::explain::request::Item;
use crate::explain::session_of;
use crate::web::problem::Problem;
use crate::web::site::Site;
use crate::web::token::Operator;

#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Inbox {
    pub items: Vec<Item>,
}

/// The open requests for staff, the oldest first
#[utoipa::path(get, path = "/v1/inbox", responses((status = OK, body = Inbox)))]
pub(crate) async fn inbox(_: Operator, site: Data<Site>) -> Reply<Inbox> {
    let (open, language) = (site.agent.inbox.open().await?, site.settings.handover.language);
    Ok(Json(Inbox { items: open.iter().map(|held| Item::of(held, &site.agent, language)).collect() }))
}

/// Close a request that staff have dealt with
#[utoipa::path(
    post, path = "/v1/inbox/{id}/close", params(("id" = String, Path), Within), responses((status = OK, body = Outcome))
)]
pub(crate) async fn close(
    _: Operator,
    site: Data<Site>,
    id: Path<String>,
    Query(within): Query<Within>,
) -> Reply<Outcome> {
    let (agent, id) = (&site.agent, id.as_str().into());
    let session = session_of(agent, &id, within.session).await?.ok_or(Error::NotFound("request"))?;
    if let Closing::Ended(status) = agent.inbox.close(&id, &session, None, Author::Api).await? {
        return Err(Problem::new(StatusCode::CONFLICT, format!("cannot close {id}, which is {}", code(&status))));
    }
    Ok(Json(Outcome { id: id.to_string(), status: code(&Status::Achieved), reason: code(&Reason::Closed) }))
}
