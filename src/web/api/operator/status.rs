//! How the daemon is doing, and how purchases end.

use std::collections::BTreeMap;
use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Query};
use chrono::{Days, NaiveDate, Utc};
use faden_actors::admin::audit::Author;
use faden_actors::ports::store::{EntryId, Take};
use faden_actors::store::keys;
use faden_actors::store::kpi::{Counts, by_day};
use faden_actors::supervision::{ComponentHealth, Health};
use faden_actors::world::SyncReport;
use faden_actors::{Agent, Error, code};
use faden_bdi::money::Currency;
use faden_bdi::policy::Mode;
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use crate::web::problem::Problem;
use crate::web::site::Site;
use crate::web::token::Operator;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Status {
    pub version: String,
    /// Whether this replica holds the shop's lease.
    pub leading: bool,
    /// `propose` or `auto`.
    #[schema(value_type = String)]
    pub mode: Mode,
    pub paused: bool,
    pub products: usize,
    /// Discounts that wait for approval.
    pub proposals: usize,
    /// Discounts that are active.
    pub discounts: usize,
    pub steers: usize,
    /// Commands that the shop has not confirmed yet.
    pub open_commands: usize,
    pub queue: Backlog,
    pub dead_letters: usize,
    /// Shoppers' requests that staff have yet to close.
    #[serde(default)]
    pub open_requests: usize,
    /// The latest read of the whole catalogue that has ended.
    #[serde(default)]
    pub sync: Option<SyncReport>,
    /// Of this replica.
    pub actors: Vec<Health>,
    /// The other parts of this replica.
    #[serde(default)]
    pub components: Vec<ComponentHealth>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Backlog {
    pub length: usize,
    /// The age of the oldest event that waits.
    pub lag_seconds: f64,
    /// The latest entry that has been worked off.
    #[schema(value_type = String)]
    pub done: EntryId,
}

impl Status {
    /// Each behind the name of the part that has it.
    pub fn troubles(&self) -> impl Iterator<Item = String> {
        let of_actors = self.actors.iter().map(|health| (code(&health.actor), &health.troubles));
        let all = of_actors.chain(self.components.iter().map(|health| (code(&health.component), &health.troubles)));
        all.flat_map(|(part, troubles)| troubles.iter().map(move |trouble| format!("{part}: {trouble}")))
    }

    pub async fn of(agent: &Agent) -> Result<Self, Error> {
        let store = agent.store();
        let oldest = store.entries(keys::QUEUE, EntryId::MIN..=EntryId::MAX, Take::First(1));
        let (length, oldest, dead_letters) =
            tokio::try_join!(store.length(keys::QUEUE), oldest, store.length(keys::DEAD_LETTERS))?;
        let lag = oldest.first().and_then(|entry| (Utc::now() - entry.id.time()).to_std().ok()).unwrap_or_default();
        let world = agent.world();
        let by_product = || world.strategy.by_product().map(|(_, intentions)| intentions);
        let discounts = || by_product().flat_map(|intentions| intentions.discounts());
        Ok(Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            leading: agent.is_leading(),
            mode: agent.policy().strategy.mode,
            paused: world.beliefs.is_paused(),
            products: world.beliefs.products().len(),
            proposals: world.strategy.proposals().count(),
            discounts: discounts().filter(|discount| discount.is_active()).count(),
            steers: by_product().map(|intentions| intentions.steers.len()).sum(),
            open_commands: world.strategy.outbox().count(),
            queue: Backlog { length, lag_seconds: lag.as_millis() as f64 / 1000.0, done: world.head.queue },
            dead_letters,
            open_requests: agent.inbox.count().await?,
            sync: world.head.sync.clone(),
            actors: agent.health().into(),
            components: agent.component_health(),
        })
    }
}

/// The actors, the queue and the strategy at a glance
#[utoipa::path(get, path = "/v1/status", responses((status = OK, body = Status)))]
pub(crate) async fn status(_: Operator, site: Data<Site>) -> Reply<Status> {
    Ok(Json(Status::of(&site.agent).await?))
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct SyncAsked {
    /// It is done once `sync.began_at` of the status has reached this.
    #[schema(value_type = String, format = DateTime)]
    pub asked_at: Time,
}

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct SyncOptions {
    /// Believe it even if much of the catalogue is gone
    #[arg(long)]
    #[param(required = false)]
    #[serde(default)]
    confirm: bool,
}

/// Read the whole catalogue now
#[utoipa::path(post, path = "/v1/sync", params(SyncOptions), responses((status = ACCEPTED, body = SyncAsked)))]
pub(crate) async fn sync(_: Operator, site: Data<Site>, options: Query<SyncOptions>) -> Result<HttpResponse, Problem> {
    let asked_at = site.agent.approvals.sync(options.confirm, Author::Api).await?;
    Ok(HttpResponse::Accepted().json(SyncAsked { asked_at }))
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Kpi {
    /// The first day that counts, in UTC. Null for all that is kept.
    pub since: Option<NaiveDate>,
    pub sessions: u64,
    pub abandoned: u64,
    pub achieved: u64,
    pub expired: u64,
    pub abandoned_per_1k_sessions: f64,
    pub achieved_per_1k_sessions: f64,
    pub expired_per_1k_sessions: f64,
    /// The number of purchases for each reason.
    pub abandoned_by_reason: BTreeMap<String, u64>,
    /// Sessions in which the shopper has written or tapped.
    pub conversations: u64,
    /// Conversations after which a product that the assistant showed or added was in the cart.
    pub assisted_carts: u64,
    /// Orders with such a product. That is attribution, and no proof of cause.
    pub assisted_orders: u64,
    /// Of those lines alone.
    pub assisted_revenue: Decimal,
    #[schema(value_type = Option<String>)]
    pub currency: Option<Currency>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Period {
    /// A first day such as `2026-12-01`, or a span such as `7d`, which ends with today.
    since: Option<String>,
}

/// The first of the latest `days` days.
pub(crate) fn first_of(days: u64) -> NaiveDate {
    Utc::now().date_naive().checked_sub_days(Days::new(days.saturating_sub(1))).unwrap_or(NaiveDate::MIN)
}

fn first_day(since: &str) -> Result<NaiveDate, Problem> {
    let span = || humantime::parse_duration(since).map(|span| first_of(span.as_secs().div_ceil(DAY.as_secs())));
    let day = since.parse().or_else(|_| span());
    day.map_err(|_| Problem::bad_request("`since` must be a span such as 7d, or a day such as 2026-12-01"))
}

/// The catalogue has one.
pub(crate) fn currency(agent: &Agent) -> Option<Currency> {
    let world = agent.world();
    world.beliefs.products().flat_map(|product| product.variants()).find_map(|it| Some(it.price()?.value().currency))
}

/// How purchases ended, per 1,000 sessions, and what conversations led to
#[utoipa::path(get, path = "/v1/kpi", params(Period), responses((status = OK, body = Kpi)))]
pub(crate) async fn kpi(_: Operator, site: Data<Site>, period: Query<Period>) -> Reply<Kpi> {
    let since = period.since.as_deref().map(first_day).transpose()?;
    let days = by_day(site.agent.store().as_ref()).await?.split_off(&since.unwrap_or(NaiveDate::MIN));
    let counts = Counts::sum(days.values());
    Ok(Json(Kpi {
        since,
        sessions: counts.sessions,
        abandoned: counts.abandoned,
        achieved: counts.achieved,
        expired: counts.expired,
        abandoned_per_1k_sessions: counts.per_1k_sessions(counts.abandoned),
        achieved_per_1k_sessions: counts.per_1k_sessions(counts.achieved),
        expired_per_1k_sessions: counts.per_1k_sessions(counts.expired),
        conversations: counts.conversations,
        assisted_carts: counts.assisted_carts,
        assisted_orders: counts.assisted_orders,
        assisted_revenue: counts.assisted_revenue(),
        currency: currency(&site.agent),
        abandoned_by_reason: counts.abandoned_by_reason,
    }))
}
