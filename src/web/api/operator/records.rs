//! What has happened: the shop's journal, operators' actions, turns that failed, and dead letters.

use actix_web::web::{Data, Json, Path, Query};
use faden_actors::admin::audit::{Action, Author};
use faden_actors::admin::conversations::Miss;
use faden_actors::ports::store::{EntryId, Take};
use faden_actors::queue::dead_letters::DeadLetter;
use faden_actors::store::journal::{self, ShopEntry, ShopStep};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{Limit, Reply};
use crate::web::site::Site;
use crate::web::token::Operator;

/// One entry may hold 500 steps.
const MAX_JOURNAL_ENTRIES: usize = 100;

#[derive(Serialize, ToSchema)]
pub(crate) struct Steps {
    /// Each with `number`, `now`, `percept`, `revision` and `decision`.
    #[schema(value_type = Vec<Object>)]
    steps: Vec<ShopStep>,
}

/// The steps of the shop's latest 100 commits, the latest first
#[utoipa::path(get, path = "/v1/journal", params(Limit), responses((status = OK, body = Steps)))]
pub(crate) async fn latest_steps(_: Operator, site: Data<Site>, limit: Query<Limit>) -> Reply<Steps> {
    let limit = limit.or(20)?;
    let take = Take::Last(limit.min(MAX_JOURNAL_ENTRIES));
    let entries = journal::of_shop(site.agent.store().as_ref(), EntryId::MIN, take).await?;
    let steps = entries.into_iter().flat_map(|(_, entry)| match entry {
        ShopEntry::Steps(steps) => steps.into_iter().rev(),
        _ => Vec::new().into_iter().rev(),
    });
    Ok(Json(Steps { steps: steps.take(limit).collect() }))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Actions {
    actions: Vec<Action>,
}

/// What operators did, the latest first
#[utoipa::path(get, path = "/v1/actions", params(Limit), responses((status = OK, body = Actions)))]
pub(crate) async fn actions(_: Operator, site: Data<Site>, limit: Query<Limit>) -> Reply<Actions> {
    Ok(Json(Actions { actions: site.agent.audit.actions(limit.or(100)?).await? }))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Misses {
    misses: Vec<Miss>,
}

/// The turns that failed, the latest first
#[utoipa::path(get, path = "/v1/misses", params(Limit), responses((status = OK, body = Misses)))]
pub(crate) async fn misses(_: Operator, site: Data<Site>, limit: Query<Limit>) -> Reply<Misses> {
    Ok(Json(Misses { misses: site.agent.sessions.misses(limit.or(100)?).await? }))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct DeadLetters {
    pub dead_letters: Vec<DeadLetter>,
}

/// Events that could not be used, the latest first
#[utoipa::path(get, path = "/v1/dead-letters", params(Limit), responses((status = OK, body = DeadLetters)))]
pub(crate) async fn dead_letters(_: Operator, site: Data<Site>, limit: Query<Limit>) -> Reply<DeadLetters> {
    Ok(Json(DeadLetters { dead_letters: site.agent.queue().dead_letters(EntryId::MAX, limit.or(100)?).await? }))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Retried {
    /// Its new place on the queue.
    #[schema(value_type = String)]
    pub entry: EntryId,
}

/// Put a dead letter back onto the queue
///
/// If it fails again, it becomes a dead letter with a new id.
#[utoipa::path(
    post, path = "/v1/dead-letters/{id}/retry", params(("id" = String, Path)), responses((status = OK, body = Retried))
)]
pub(crate) async fn retry(_: Operator, site: Data<Site>, id: Path<EntryId>) -> Reply<Retried> {
    Ok(Json(Retried { entry: site.agent.approvals.retry(*id, Author::Api).await? }))
}

/// Discard a dead letter
#[utoipa::path(
    delete, path = "/v1/dead-letters/{id}", params(("id" = String, Path)),
    responses((status = OK, body = Object, example = json!({}))),
)]
pub(crate) async fn discard(_: Operator, site: Data<Site>, id: Path<EntryId>) -> Reply<Value> {
    site.agent.approvals.discard(*id, Author::Api).await?;
    Ok(Json(json!({})))
}
