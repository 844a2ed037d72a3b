//! An intention's story in plain words: percept, belief change, desires, ρ's decision, commands, outcome.

pub(crate) mod forecast;
pub(crate) mod narration;
pub(crate) mod proposal;
pub(crate) mod purchase;
pub(crate) mod request;
pub(crate) mod strategy;
pub(crate) mod words;

use faden_actors::{Agent, Error};
use faden_bdi::belief::Verdict;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::desire::Ranking;
use faden_bdi::id::{IntentionId, ProductId, SessionId};
use faden_bdi::intention::{Kind, Reason, Status};
use faden_bdi::time::Time;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::explain::words::{Language, say};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Why {
    #[schema(value_type = String)]
    pub id: IntentionId,
    /// Of a purchase or a request.
    #[schema(value_type = Option<String>)]
    pub session: Option<SessionId>,
    /// Of a strategy intention.
    #[schema(value_type = Option<String>)]
    pub product: Option<ProductId>,
    pub title: String,
    #[schema(value_type = String)]
    pub status: Status,
    #[schema(value_type = String)]
    pub reason: Reason,
    /// The beliefs on which it was committed.
    pub grounds: String,
    /// The oldest first.
    pub steps: Vec<Step>,
    /// Where it stands now.
    pub standing: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Step {
    #[schema(value_type = String, format = DateTime)]
    pub at: Time,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Line {
    pub stage: Stage,
    pub text: String,
    /// Another intention of which the line speaks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub see: Option<IntentionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    Percept,
    Belief,
    Desires,
    Decision,
    Command,
    Outcome,
}

impl Stage {
    fn says(self, text: String) -> Line {
        Line { stage: self, text, see: None }
    }
}

/// The session that holds `id` if it is a purchase or a request. Naming it spares a search.
pub(crate) async fn session_of(
    agent: &Agent,
    id: &IntentionId,
    named: Option<SessionId>,
) -> Result<Option<SessionId>, Error> {
    match named {
        _ if !Kind::Purchase.has(id) && !Kind::Handover.has(id) => Ok(None),
        Some(session) => Ok(Some(session)),
        None => agent.sessions.session_with(id).await.map(Some),
    }
}

pub(crate) async fn explain(
    agent: &Agent,
    id: &IntentionId,
    session: Option<SessionId>,
    language: Language,
) -> Result<Why, Error> {
    let world = agent.world();
    let explainer = Explainer { language, beliefs: &world.beliefs };
    match session_of(agent, id, session).await? {
        None => Ok(explainer.tell_strategy(&agent.inspector.trail(id).await?)),
        Some(session) => {
            let (state, moments) =
                (agent.sessions.record(&session).await?.state, agent.sessions.moments(&session).await?);
            explainer.tell_in_session(id, session, &state, &moments).ok_or(Error::NotFound("intention"))
        }
    }
}

/// Puts the core's records into words.
#[derive(Clone, Copy)]
pub(crate) struct Explainer<'a> {
    pub language: Language,
    pub beliefs: &'a ShopBeliefs,
}

impl Explainer<'_> {
    /// A product's title, with the options where `subject` is one of several variants.
    pub fn name(self, subject: &str) -> String {
        let Some((product, sku)) = self.beliefs.resolve(subject) else { return subject.to_owned() };
        let variant = sku.and_then(|sku| product.variant(sku.as_str())).filter(|_| product.variants().len() > 1);
        match variant.map(|variant| variant.options().values().join(", ")).filter(|options| !options.is_empty()) {
            Some(options) => format!("{} ({options})", product.listing().title),
            None => product.listing().title.clone(),
        }
    }

    pub fn title(self, product: &ProductId) -> String {
        let listed = self.beliefs.product(product.as_str());
        listed.map_or_else(|| product.to_string(), |product| product.listing().title.clone())
    }

    pub fn verdict(self, verdict: Verdict) -> String {
        let (name, why) = verdict.parts();
        format!("{}: {}.", self.language.term("verdict", &name), self.language.term("because", &why))
    }

    fn ranking(self, ranking: &Ranking) -> String {
        let ranked = ranking.0.iter();
        ranked
            .map(|ranked| format!("{} ({:.2})", self.language.term("desire", &ranked.desire), ranked.priority))
            .join(" › ")
    }

    fn status_change(self, what: String, status: Status, reason: Reason) -> String {
        let (status, reason) = (self.language.term("status", &status), self.language.term("reason", &reason));
        say!(self.language, "why-shift", what = what, status = status, reason = reason)
    }

    fn ending(self, status: Status, reason: Reason) -> String {
        let (status, reason) = (self.language.term("status", &status), self.language.term("reason", &reason));
        say!(self.language, "why-standing", status = status, reason = reason)
    }
}
