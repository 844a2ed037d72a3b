//! Intentions: listing them, explaining one, and the operator's word on them.

use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use chrono::Utc;
use faden_actors::admin::approvals::Decided;
use faden_actors::admin::audit::Author;
use faden_actors::admin::sessions::Standing;
use faden_actors::{Agent, Error, code};
use faden_bdi::id::{IntentionId, SessionId};
use faden_bdi::intention::{Kind, Level, Reason, Status, Transition};
use faden_bdi::percept::MerchantDecision;
use faden_bdi::reconsider::strategy::{StrategyIntention, Terms};
use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::{AsOf, Reply};
use crate::explain::words::Language;
use crate::explain::{Why, explain, session_of};
use crate::web::body;
use crate::web::problem::Problem;
use crate::web::site::Site;
use crate::web::token::Operator;

pub(crate) const MAX_ENDED: usize = 10_000;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Intentions {
    pub intentions: Vec<Intention>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Intention {
    #[schema(value_type = String)]
    pub id: IntentionId,
    /// `session` or `strategy`.
    #[schema(value_type = String)]
    pub level: Level,
    /// `purchase`, `handover`, `discount` or `steer`.
    #[schema(value_type = String)]
    pub kind: Kind,
    /// What is sought, a request's matter, the discounted product, or the scarce SKU.
    pub subject: String,
    /// `proposed`, `active`, `suspended`, `achieved`, `abandoned` or `expired`.
    #[schema(value_type = String)]
    pub status: Status,
    /// Why it last changed status.
    #[schema(value_type = String)]
    pub reason: Reason,
    /// Of a discount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<u8>,
    /// Of a proposal. It changes whenever a figure on its card does.
    #[serde(skip_serializing_if = "Option::is_none")]
    terms: Option<String>,
    desire: Option<String>,
    commitment: Option<String>,
    /// With `at`, it leaves out progress.
    #[schema(value_type = Option<Object>)]
    plan: Option<Value>,
    /// The beliefs on which it was committed.
    #[schema(value_type = Option<Object>)]
    committed_on: Option<Value>,
    /// Null with `at`.
    #[schema(value_type = Option<String>, format = DateTime)]
    deadline: Option<Time>,
    /// Each with `status`, `reason` and `at`.
    #[schema(value_type = Vec<Object>)]
    pub transitions: Vec<Transition>,
}

impl Intention {
    /// The core's intentions of both levels have these fields.
    pub(super) fn of(stored: &impl Serialize) -> Result<Self, Error> {
        let intention = serde_json::to_value(stored).and_then(serde_json::from_value::<Self>);
        let intention = intention.map_err(|error| Error::Failed(error.to_string()))?;
        let percent = intention.plan.as_ref().and_then(|plan| plan["percent"].as_u64()?.try_into().ok());
        Ok(Self { percent, ..intention })
    }

    /// Without all that was not so yet at `at`, or may not have been. `None` before it was proposed.
    fn back_to(mut self, at: Time) -> Option<Self> {
        self.transitions.retain(|transition| transition.at <= at);
        let Transition { status, reason, .. } = *self.transitions.last()?;
        let mut plan = self.plan.filter(|_| self.level == Level::Strategy);
        plan.as_mut().and_then(Value::as_object_mut).and_then(|plan| plan.remove("is_running"));
        Some(Self { status, reason, plan, deadline: None, ..self })
    }

    /// The journal knows every transition, and purchases that the session's record has dropped.
    fn from_journal(standing: Standing, kept: Option<Self>) -> Self {
        let Standing { id, subject, status, reason, transitions } = standing;
        let (desire, commitment, committed_on) =
            kept.map(|kept| (kept.desire, kept.commitment, kept.committed_on)).unwrap_or_default();
        let kind = if Kind::Handover.has(&id) { Kind::Handover } else { Kind::Purchase };
        let (level, (percent, terms, plan, deadline)) = (Level::Session, Default::default());
        Self {
            id,
            level,
            kind,
            subject,
            status,
            reason,
            percent,
            terms,
            desire,
            commitment,
            plan,
            committed_on,
            deadline,
            transitions,
        }
    }
}

pub(super) async fn of_session(agent: &Agent, id: &SessionId, at: Option<Time>) -> Result<Vec<Intention>, Error> {
    let agenda = agent.sessions.record(id).await?.state.agenda;
    let (purchases, requests) =
        (agenda.intentions().iter().map(Intention::of), agenda.requests().iter().map(Intention::of));
    let mut kept = purchases.chain(requests).collect::<Result<Vec<_>, _>>()?;
    let Some(at) = at else { return Ok(kept) };
    let then = agent.sessions.session_state(id, at).await?.intentions.into_iter().map(|standing| {
        let place = kept.iter().position(|kept| kept.id == standing.id);
        Intention::from_journal(standing, place.map(|place| kept.remove(place)))
    });
    Ok(then.collect())
}

async fn of_strategy(agent: &Agent, at: Option<Time>) -> Result<Vec<Intention>, Error> {
    let Some(at) = at else {
        let (world, all) = (agent.world(), agent.inspector.strategy_intentions(MAX_ENDED).await?);
        let terms = |stored: &StrategyIntention| match stored {
            StrategyIntention::Discount(it) if it.status() == Status::Proposed => {
                Terms::of(it, &world.beliefs, Utc::now(), agent.policy()).map(|terms| terms.digest)
            }
            _ => None,
        };
        return all.iter().map(|stored| Ok(Intention { terms: terms(stored), ..Intention::of(stored)? })).collect();
    };
    let stored = agent.inspector.strategy_intentions_at(at, MAX_ENDED).await?;
    stored.iter().filter_map(|stored| Intention::of(stored).map(|now| now.back_to(at)).transpose()).collect()
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Whose {
    /// This session's purchases. Without it, the strategy's intentions.
    session: Option<String>,
    /// `strategy`, or `session` together with `session`.
    #[param(value_type = Option<String>, pattern = "^(session|strategy)$")]
    level: Option<Level>,
}

/// A session's or the strategy's intentions, ended ones included
#[utoipa::path(get, path = "/v1/intentions", params(Whose, AsOf), responses((status = OK, body = Intentions)))]
pub(crate) async fn intentions(
    _: Operator,
    site: Data<Site>,
    whose: Query<Whose>,
    as_of: Query<AsOf>,
) -> Reply<Intentions> {
    let intentions = match (whose.session.as_deref(), whose.level) {
        (Some(id), None | Some(Level::Session)) => of_session(&site.agent, &id.into(), as_of.time()?).await?,
        (None, None | Some(Level::Strategy)) => of_strategy(&site.agent, as_of.time()?).await?,
        _ => return Err(Problem::bad_request("give either `session` or `level=strategy`")),
    };
    Ok(Json(Intentions { intentions }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Within {
    /// A purchase's session. Without it, the latest 10,000 sessions are searched.
    #[param(value_type = Option<String>)]
    pub session: Option<SessionId>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Wording {
    #[param(inline)]
    pub language: Option<Language>,
}

/// An intention's story in plain words
#[utoipa::path(
    get, path = "/v1/intentions/{id}/why", params(("id" = String, Path), Within, Wording),
    responses((status = OK, body = Why)),
)]
pub(crate) async fn why(
    _: Operator,
    site: Data<Site>,
    id: Path<String>,
    Query(within): Query<Within>,
    wording: Query<Wording>,
) -> Reply<Why> {
    Ok(Json(explain(&site.agent, &id.as_str().into(), within.session, wording.language.unwrap_or_default()).await?))
}

/// Where an intention stands after the operator's word.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Outcome {
    pub id: String,
    pub status: String,
    pub reason: String,
}

async fn rule(
    site: &Site,
    id: &str,
    session: Option<SessionId>,
    decision: MerchantDecision,
    terms: Option<String>,
) -> Reply<Outcome> {
    let (id, agent) = (IntentionId::from(id), &site.agent);
    let session = session_of(agent, &id, session).await?;
    let Decided { status, reason, is_followed } =
        agent.approvals.decide(&id, session.as_ref(), decision, terms, Author::Api).await?;
    if (decision, status) == (MerchantDecision::Approve, Status::Proposed) {
        let detail = format!("cannot approve {id} on those terms: its figures have changed, so look at it again");
        return Err(Problem::new(StatusCode::CONFLICT, detail));
    }
    if !is_followed {
        let (word, status, cause) = (code(&decision), code(&status), Language::En.term("reason", &reason));
        return Err(Problem::new(StatusCode::CONFLICT, format!("cannot {word} {id}, which is {status}: {cause}")));
    }
    Ok(Json(Outcome { id: id.to_string(), status: code(&status), reason: code(&reason) }))
}

#[derive(Default, Deserialize, ToSchema)]
pub(crate) struct Approval {
    /// As listed with the proposal. Without them, it starts on whatever its figures are by now.
    terms: Option<String>,
}

/// Approve a proposal
///
/// The answer is 409 if `terms` are no longer the present ones, or if it no longer fits the beliefs and so ends.
#[utoipa::path(
    post, path = "/v1/intentions/{id}/approve", params(("id" = String, Path)), request_body = Option<Approval>,
    responses((status = OK, body = Outcome)),
)]
pub(crate) async fn approve(
    _: Operator,
    site: Data<Site>,
    id: Path<String>,
    body::Json(approval): body::Json<Option<Approval>>,
) -> Reply<Outcome> {
    rule(&site, &id, None, MerchantDecision::Approve, approval.unwrap_or_default().terms).await
}

/// Reject a proposal
///
/// It is not proposed again until something material changes.
#[utoipa::path(
    post, path = "/v1/intentions/{id}/reject", params(("id" = String, Path)), responses((status = OK, body = Outcome))
)]
pub(crate) async fn reject(_: Operator, site: Data<Site>, id: Path<String>) -> Reply<Outcome> {
    rule(&site, &id, None, MerchantDecision::Reject, None).await
}

/// End any intention, and its promotion
#[utoipa::path(
    post, path = "/v1/intentions/{id}/end", params(("id" = String, Path), Within),
    responses((status = OK, body = Outcome)),
)]
pub(crate) async fn end(
    _: Operator,
    site: Data<Site>,
    id: Path<String>,
    Query(within): Query<Within>,
) -> Reply<Outcome> {
    rule(&site, &id, within.session, MerchantDecision::End, None).await
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Switch {
    pub paused: bool,
    /// Commands that the shop has not confirmed yet. Until it has, a promotion may still run there.
    pub open_commands: usize,
}

async fn switch(agent: &Agent, paused: bool) -> Reply<Switch> {
    agent.approvals.pause(paused, Author::Api).await?;
    Ok(Json(Switch { paused, open_commands: agent.world().strategy.outbox().count() }))
}

/// Pause all strategy, and end its promotions
#[utoipa::path(post, path = "/v1/strategy/pause", responses((status = OK, body = Switch)))]
pub(crate) async fn pause(_: Operator, site: Data<Site>) -> Reply<Switch> {
    switch(&site.agent, true).await
}

/// Resume the strategy
#[utoipa::path(post, path = "/v1/strategy/resume", responses((status = OK, body = Switch)))]
pub(crate) async fn resume_strategy(_: Operator, site: Data<Site>) -> Reply<Switch> {
    switch(&site.agent, false).await
}
