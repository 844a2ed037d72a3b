//! Sessions and customers: what is believed about them, handing all of it out, and erasing it.

use std::sync::Arc;

use actix_web::web::{Data, Json, Path, Query};
use faden_actors::admin::audit::Author;
use faden_actors::admin::privacy::{Erased, Export, Person};
use faden_actors::store::journal::{self, SessionStep};
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::time::Time;
use serde::Serialize;
use utoipa::ToSchema;

use super::intentions::{Intention, of_session};
use super::{AsOf, Reply};
use crate::web::site::Site;
use crate::web::token::Operator;

#[derive(Serialize, ToSchema)]
pub(crate) struct Session {
    locale: String,
    customer: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    opened_at: Time,
    #[schema(value_type = Object)]
    beliefs: Arc<SessionBeliefs>,
    intentions: Vec<Intention>,
    /// Each percept with its verdict and the decision, the oldest first.
    #[schema(value_type = Vec<Object>)]
    steps: Vec<SessionStep>,
}

/// What is believed and intended in a session, or was
#[utoipa::path(
    get, path = "/v1/sessions/{session}", params(("session" = String, Path), AsOf),
    responses((status = OK, body = Session)),
)]
pub(crate) async fn session(_: Operator, site: Data<Site>, id: Path<String>, as_of: Query<AsOf>) -> Reply<Session> {
    let (agent, id, at) = (&site.agent, id.into_inner().into(), as_of.time()?);
    let session = agent.sessions.record(&id).await?;
    let steps = journal::of_session(agent.store().as_ref(), &id).await?.into_iter().flat_map(|(_, entry)| entry.steps);
    Ok(Json(Session {
        locale: session.locale.to_string(),
        customer: session.customer.map(|id| id.to_string()),
        opened_at: session.opened_at,
        beliefs: match at {
            Some(at) => agent.sessions.session_state(&id, at).await?.beliefs,
            None => session.state.beliefs,
        },
        intentions: of_session(agent, &id, at).await?,
        steps: steps.filter(|step| at.is_none_or(|at| step.now <= at)).collect(),
    }))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Customer {
    /// With `views`, `bought` and `last_visit`. They are empty for an unknown customer.
    #[schema(value_type = Object)]
    beliefs: CustomerBeliefs,
}

/// What is believed about a customer, or was
#[utoipa::path(
    get, path = "/v1/customers/{customer}", params(("customer" = String, Path), AsOf),
    responses((status = OK, body = Customer)),
)]
pub(crate) async fn customer(_: Operator, site: Data<Site>, id: Path<String>, as_of: Query<AsOf>) -> Reply<Customer> {
    Ok(Json(Customer { beliefs: site.agent.sessions.customer_beliefs(&id.trim().into(), as_of.time()?).await? }))
}

/// All that is held on a session
#[utoipa::path(
    get, path = "/v1/sessions/{session}/export", params(("session" = String, Path)),
    responses((status = OK, body = Export)),
)]
pub(crate) async fn export_session(_: Operator, site: Data<Site>, id: Path<String>) -> Reply<Export> {
    Ok(Json(site.agent.privacy.export(&Person::Session(id.trim().into()), Author::Api).await?))
}

/// All that is held on a customer
#[utoipa::path(
    get, path = "/v1/customers/{customer}/export", params(("customer" = String, Path)),
    responses((status = OK, body = Export)),
)]
pub(crate) async fn export_customer(_: Operator, site: Data<Site>, id: Path<String>) -> Reply<Export> {
    Ok(Json(site.agent.privacy.export(&Person::Customer(id.trim().into()), Author::Api).await?))
}

/// Erase a session
#[utoipa::path(
    delete, path = "/v1/sessions/{session}", params(("session" = String, Path)), responses((status = OK, body = Erased))
)]
pub(crate) async fn erase_session(_: Operator, site: Data<Site>, id: Path<String>) -> Reply<Erased> {
    Ok(Json(site.agent.privacy.erase(&Person::Session(id.trim().into()), Author::Api).await?))
}

/// Erase a customer, with all their sessions
#[utoipa::path(
    delete, path = "/v1/customers/{customer}", params(("customer" = String, Path)),
    responses((status = OK, body = Erased)),
)]
pub(crate) async fn erase_customer(_: Operator, site: Data<Site>, id: Path<String>) -> Reply<Erased> {
    Ok(Json(site.agent.privacy.erase(&Person::Customer(id.trim().into()), Author::Api).await?))
}
