//! The routes behind the admin token.

use actix_web::web::{self, Data, Path, Query, ServiceConfig};
use faden_actors::store::history::Seen;
use faden_actors::store::journal::{self, ShopEntry};
use faden_actors::store::kpi::{self, Counts};
use faden_actors::store::{EntryId, Take};
use faden_bdi::intention::Level;
use faden_bdi::reconsider::strategy::StrategyIntention;
use faden_bdi::time::Time;
use rust_decimal::prelude::ToPrimitive;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Operator, Problem, Site, resource};

type Reply = Result<web::Json<Value>, Problem>;

const MAX_RESULTS: usize = 1000;
const MAX_ENDED_INTENTIONS: usize = 10_000;

pub(super) fn routes(config: &mut ServiceConfig) {
    config.service(resource("/v1/beliefs/{sku:.+}").get(beliefs));
    config.service(resource("/v1/intentions").get(intentions));
    config.service(resource("/v1/search").get(search));
    config.service(resource("/v1/kpi").get(kpi));
    config.service(resource("/v1/journal").get(latest_steps));
    config.service(resource("/v1/sessions/{session}").get(session));
}

#[derive(Deserialize)]
struct AsOf {
    at: Option<String>,
}

/// An unescaped `+` before the offset arrives as a space.
fn time(text: &str) -> Result<Time, Problem> {
    let time = text.parse().or_else(|_| text.replace(' ', "+").parse());
    time.map_err(|_| Problem::bad_request("`at` must be an RFC 3339 time, such as 2026-12-01T08:00:00Z"))
}

async fn beliefs(_: Operator, site: Data<Site>, sku: Path<String>, query: Query<AsOf>) -> Reply {
    let beliefs = site.agent.beliefs(&sku, query.at.as_deref().map(time).transpose()?).await?;
    let units =
        |seen: Seen| json!({"value": seen.value.to_i64(), "source": seen.source, "observed_at": seen.observed_at});
    let competitors: Map<_, _> = beliefs.competitors.into_iter().map(|(name, seen)| (name, json!(seen))).collect();
    Ok(web::Json(json!({
        "sku": beliefs.sku,
        "product": beliefs.product,
        "price": beliefs.price,
        "stock": beliefs.stock.map(units),
        "cost": beliefs.cost,
        "competitors": competitors,
    })))
}

#[derive(Deserialize)]
struct Whose {
    session: Option<String>,
    level: Option<Level>,
}

fn strategy_intention(intention: &StrategyIntention) -> Value {
    let mut json = json!(intention);
    if let StrategyIntention::Discount(discount) = intention {
        json["percent"] = discount.plan.percent.into();
    }
    json
}

async fn intentions(_: Operator, site: Data<Site>, query: Query<Whose>) -> Reply {
    let intentions = match (query.session.as_deref(), query.level) {
        (Some(id), None | Some(Level::Session)) => {
            json!(site.agent.session(&id.into()).await?.mind.agenda.intentions())
        }
        (None, None | Some(Level::Strategy)) => {
            site.agent.strategy_intentions(MAX_ENDED_INTENTIONS).await?.iter().map(strategy_intention).collect()
        }
        _ => return Err(Problem::bad_request("give either `session` or `level=strategy`")),
    };
    Ok(web::Json(json!({"intentions": intentions})))
}

#[derive(Deserialize)]
struct Search {
    q: String,
    limit: Option<usize>,
    locale: Option<String>,
}

async fn search(_: Operator, site: Data<Site>, Query(query): Query<Search>) -> Reply {
    let (limit, characters) = (query.limit.unwrap_or(10), site.settings.limits.message_characters);
    if limit > MAX_RESULTS || query.q.chars().count() > characters.get() {
        let detail = format!("`limit` may be at most {MAX_RESULTS}, and `q` may have at most {characters} characters");
        return Err(Problem::bad_request(detail));
    }
    let ids = site.agent.search(query.q, query.locale.unwrap_or_default(), limit).await?;
    let world = site.agent.world();
    let cards = ids.iter().filter_map(|id| world.beliefs.product(id.as_str())).map(|product| {
        let price = product.price_of(None).map(|price| price.rounded());
        json!({"id": product.id(), "title": product.listing().title, "price": price, "currency": product.currency()})
    });
    Ok(web::Json(json!({"products": cards.collect::<Value>()})))
}

async fn kpi(_: Operator, site: Data<Site>) -> Reply {
    let counts = Counts::sum(kpi::by_day(site.agent.store().as_ref()).await?.values());
    let mut json = json!(counts);
    json["abandoned_per_1k_sessions"] = counts.per_1k_sessions(counts.abandoned).into();
    Ok(web::Json(json))
}

#[derive(Deserialize)]
struct Latest {
    limit: Option<usize>,
}

/// The shop's latest steps, the latest first.
async fn latest_steps(_: Operator, site: Data<Site>, query: Query<Latest>) -> Reply {
    let limit = query.limit.unwrap_or(20).min(100);
    let entries = journal::of_shop(site.agent.store().as_ref(), EntryId::MIN, Take::Last(limit)).await?;
    let steps = entries.into_iter().flat_map(|(_, entry)| match entry {
        ShopEntry::Steps(steps) => steps.into_iter().rev(),
        _ => Vec::new().into_iter().rev(),
    });
    Ok(web::Json(json!({"steps": steps.take(limit).collect::<Vec<_>>()})))
}

async fn session(_: Operator, site: Data<Site>, id: Path<String>) -> Reply {
    let id = id.into_inner().into();
    let session = site.agent.session(&id).await?;
    let entries = journal::of_session(site.agent.store().as_ref(), &id).await?;
    Ok(web::Json(json!({
        "locale": session.locale,
        "customer": session.customer,
        "opened_at": session.opened_at,
        "beliefs": session.mind.beliefs,
        "intentions": session.mind.agenda.intentions(),
        "steps": entries.into_iter().flat_map(|(_, entry)| entry.steps).collect::<Vec<_>>(),
    })))
}
