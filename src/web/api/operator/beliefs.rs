//! What is believed about the catalogue, searching it, and adding competitors' prices to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use actix_web::http::StatusCode;
use actix_web::web::{Data, Json, Path, Query};
use faden_actors::admin::audit::Author;
use faden_actors::store::history::Seen;
use faden_bdi::listing::Listing;
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{AsOf, Limit, Reply};
use crate::import::intake::{self, Refusal, Report, Request};
use crate::import::prices::{Options, Unit, correction};
use crate::web::body::Upload;
use crate::web::problem::Problem;
use crate::web::site::Site;
use crate::web::token::Operator;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Beliefs {
    pub sku: String,
    pub product: String,
    /// The product's title, brand, category and description. Null once it is no longer listed.
    #[schema(value_type = Option<Object>)]
    pub listing: Option<Arc<Listing>>,
    /// Gross.
    pub price: Option<Seen>,
    pub stock: Option<Stock>,
    /// Net.
    pub cost: Option<Seen>,
    /// Each competitor's price, by name.
    pub competitors: BTreeMap<String, Seen>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Stock {
    pub value: u32,
    pub source: String,
    #[schema(value_type = String, format = DateTime)]
    pub observed_at: Time,
}

/// What is believed about a variant, or was
#[utoipa::path(
    get, path = "/v1/beliefs/{sku}", params(("sku" = String, Path), AsOf), responses((status = OK, body = Beliefs))
)]
pub(crate) async fn beliefs(_: Operator, site: Data<Site>, sku: Path<String>, as_of: Query<AsOf>) -> Reply<Beliefs> {
    let beliefs = site.agent.inspector.beliefs(&sku, as_of.time()?).await?;
    let stock = beliefs.stock.map(|Seen { value, source, observed_at }| Stock {
        value: value.to_u32().unwrap_or_default(),
        source: source.to_string(),
        observed_at,
    });
    Ok(Json(Beliefs {
        sku: beliefs.sku.to_string(),
        product: beliefs.product.to_string(),
        listing: beliefs.listing,
        price: beliefs.price,
        stock,
        cost: beliefs.cost,
        competitors: beliefs.competitors.into_iter().collect(),
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Search {
    q: String,
    /// The language of `q`, such as `de-CH`. By default that of the catalogue.
    locale: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Hits {
    /// The best first.
    products: Vec<Hit>,
}

#[derive(Serialize, ToSchema)]
struct Hit {
    id: String,
    title: String,
    /// The lowest of its variants.
    price: Option<Decimal>,
    currency: String,
}

/// The search that the chat uses
#[utoipa::path(get, path = "/v1/search", params(Search, Limit), responses((status = OK, body = Hits)))]
pub(crate) async fn search(
    _: Operator,
    site: Data<Site>,
    Query(query): Query<Search>,
    limit: Query<Limit>,
) -> Reply<Hits> {
    let characters = site.settings.limits.message_characters;
    if query.q.chars().count() > characters.get() {
        return Err(Problem::bad_request(format!("`q` may have at most {characters} characters")));
    }
    let ids = site.agent.inspector.search(query.q, query.locale, limit.or(10)?).await?;
    let world = site.agent.world();
    let hits = ids.iter().filter_map(|id| world.beliefs.product(id.as_str())).map(|product| Hit {
        id: product.id().to_string(),
        title: product.listing().title.clone(),
        price: product.price_of(None).map(|price| price.rounded()),
        currency: product.currency().to_string(),
    });
    Ok(Json(Hits { products: hits.collect() }))
}

/// A misspelt `dry_run` must not import.
#[derive(Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct Import {
    /// Reports what the file would do, and imports nothing.
    #[serde(default)]
    #[param(required = false)]
    pub dry_run: bool,
    /// For rows that name none.
    pub competitor: Option<String>,
    /// What the prices count: `whole`, `cents` or `micros`.
    #[serde(default)]
    #[param(value_type = Option<String>, pattern = "^(whole|cents|micros)$")]
    pub unit: Unit,
    /// Corrects what columns are taken for: `Last seen=date;Stock=ignored`.
    pub columns: Option<String>,
}

/// Import a competitor price file
#[utoipa::path(
    post, path = "/v1/prices", params(Import), request_body(content = String, content_type = "text/csv"),
    responses((status = OK, body = Report)),
)]
pub(crate) async fn import_prices(
    _: Operator,
    site: Data<Site>,
    Query(Import { dry_run, competitor, unit, columns }): Query<Import>,
    file: Upload,
) -> Reply<Report> {
    let columns = columns.iter().flat_map(|all| all.split_terminator(';')).map(correction).collect::<Result<_, _>>();
    let options = Options {
        competitor,
        unit,
        columns: columns.map_err(|cause| Problem::bad_request(format!("`columns`: {cause}")))?,
    };
    let request = Request { bytes: file.bytes.clone(), options, dry_run, by: Author::Api, page: None };
    Ok(Json(intake::import(&site.agent, &site.settings.prices.rates, request).await?))
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Unreadable(_) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, refusal),
            Refusal::Busy | Refusal::CutShort { .. } => Self::new(StatusCode::SERVICE_UNAVAILABLE, refusal),
            Refusal::Agent(error) => error.into(),
        }
    }
}
