//! The discounts that wait for approval, and why a product has none.

use actix_web::web::{Data, Json, Path, Query};
use chrono::Utc;
use faden_actors::Error;
use faden_bdi::forecast::Forecast;
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Reply;
use super::intentions::Wording;
use crate::explain::Explainer;
use crate::explain::forecast::Standing;
use crate::explain::proposal::{Selection, Waiting};
use crate::explain::words::Language;
use crate::web::site::Site;
use crate::web::token::Operator;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Proposals {
    pub proposals: Vec<Proposal>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Proposal {
    pub id: String,
    /// It changes whenever a figure of the proposal does. Send it with the approval.
    pub terms: String,
    pub product: String,
    pub title: String,
    pub percent: u8,
    pub currency: String,
    /// Of one variant, with the discount.
    pub price: Decimal,
    pub margin_percent: Option<Decimal>,
    pub competitor: String,
    pub competitor_price: Decimal,
    pub is_trial: bool,
    /// With `gain`, `low`, `high`, the parts of the gain and its `evidence`. Null without sales on record.
    #[schema(value_type = Option<Object>)]
    pub forecast: Option<Box<Forecast>>,
    #[schema(value_type = String, format = DateTime)]
    pub deadline: Time,
}

/// The discounts that wait for approval, with their present figures
#[utoipa::path(get, path = "/v1/proposals", params(Selection), responses((status = OK, body = Proposals)))]
pub(crate) async fn proposals(_: Operator, site: Data<Site>, selection: Query<Selection>) -> Reply<Proposals> {
    let world = site.agent.world();
    let explainer = Explainer { language: Language::En, beliefs: &world.beliefs };
    let describe = |(proposal, terms): Waiting| Proposal {
        id: proposal.id.to_string(),
        terms: terms.digest,
        product: proposal.plan.product.to_string(),
        title: explainer.title(&proposal.plan.product),
        percent: proposal.plan.percent,
        currency: terms.price.currency.to_string(),
        price: terms.reduced_price.rounded(),
        margin_percent: terms.reduced_margin_percent.map(|margin| margin.round_dp(1)),
        competitor_price: terms.threat.theirs.value().rounded(),
        competitor: terms.threat.competitor,
        is_trial: proposal.plan.is_trial,
        forecast: proposal.plan.forecast.clone(),
        deadline: proposal.deadline,
    };
    Ok(Json(Proposals { proposals: selection.of(&world, site.agent.policy()).into_iter().map(describe).collect() }))
}

/// Why a product has a discount, or none
#[utoipa::path(
    get, path = "/v1/products/{product}/why", params(("product" = String, Path), Wording),
    responses((status = OK, body = Standing)),
)]
pub(crate) async fn why_product(
    _: Operator,
    site: Data<Site>,
    subject: Path<String>,
    wording: Query<Wording>,
) -> Reply<Standing> {
    let world = site.agent.world();
    let (product, _) = world.beliefs.resolve(&subject).ok_or(Error::NotFound("intention or product"))?;
    let explainer = Explainer { language: wording.language.unwrap_or_default(), beliefs: &world.beliefs };
    Ok(Json(explainer.standing(product, &world, Utc::now(), site.agent.policy())))
}
