//! Taking in a competitor price file, whether it comes from the command line, the console or a URL.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use actix_web::web::Bytes;
use chrono::Utc;
use faden_actors::admin::audit::{ActionKind, Author};
use faden_actors::ports::store::EntryId;
use faden_actors::queue::event::{Body, Event};
use faden_actors::world::World;
use faden_actors::{Agent, Error};
use faden_bdi::belief::Verdict;
use faden_bdi::id::ProductId;
use faden_bdi::percept::{Percept, ShopEvent};
use faden_bdi::policy::Policy;
use faden_bdi::step::shop::Step;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use utoipa::ToSchema;

use crate::import::{self, prices};

/// A report lists this many prices, discounts and problems, and counts the rest.
const LISTED: usize = 1000;
const EVENTS_A_PUSH: usize = 1000;
/// Without the shop's rates, a row in another currency is left out with that cause.
const RATES_PATIENCE: Duration = Duration::from_secs(5);
const ROOM_PATIENCE: Duration = Duration::from_secs(60);

/// A file and its rows are held in memory, so there is one at a time.
static IMPORTS: Semaphore = Semaphore::const_new(1);

/// What a file says, and what faden makes of it if nothing else changes meanwhile.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = ImportReport)]
pub(crate) struct Report {
    pub dry_run: bool,
    /// What each column is taken for.
    pub columns: Vec<prices::Column>,
    pub taken: usize,
    /// Offers that are sold out, and so take an earlier price back. They are among the rows left out.
    pub withdrawn: usize,
    /// Rows that gave way to a newer or lower price for the same offer.
    pub superseded: usize,
    /// Rows that cannot be used.
    pub left_out: usize,
    /// How many prices get each of τ's verdicts.
    pub verdicts: BTreeMap<String, usize>,
    /// Up to 1,000: those that τ doubts, then the deepest undercuts.
    pub prices: Vec<Price>,
    /// How many discounts the prices lead to, or proposals of one.
    pub new_discounts: usize,
    /// Up to 1,000 of them.
    pub discounts: Vec<Forecast>,
    /// Up to 1,000, each with `line` and `message`.
    #[schema(value_type = Vec<Object>)]
    pub problems: Vec<import::Problem>,
    /// The prices have taken effect once `queue.done` of the status has reached this.
    #[schema(value_type = Option<String>)]
    pub last_entry: Option<EntryId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ImportedPrice)]
pub(crate) struct Price {
    /// A SKU or product.
    pub subject: String,
    pub competitor: String,
    pub price: Decimal,
    pub our_price: Decimal,
    pub currency: String,
    /// With `verdict` and `reason`.
    #[schema(value_type = Object)]
    pub revision: Verdict,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Forecast {
    #[schema(value_type = String)]
    pub product: ProductId,
    pub percent: u8,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{0:#}")]
    Unreadable(anyhow::Error),
    #[error("another price file is being imported")]
    Busy,
    #[error("only {queued} of {of} prices were queued, so import the file again: {cause}")]
    CutShort { queued: usize, of: usize, cause: Error },
    #[error(transparent)]
    Agent(#[from] Error),
}

pub(crate) struct Request {
    pub bytes: Bytes,
    pub options: prices::Options,
    pub dry_run: bool,
    pub by: Author,
    /// Of the console's page, if that is where it comes from.
    pub page: Option<prices::Language>,
}

/// Runs to its end, also if the caller goes away. The settings' `rates` go before a connected shop's.
pub(crate) async fn import(agent: &Agent, rates: &prices::Rates, request: Request) -> Result<Report, Refusal> {
    agent.readiness().await?;
    let of_shop = tokio::time::timeout(RATES_PATIENCE, agent.rates()).await.ok().and_then(Result::ok);
    let rates: prices::Rates = of_shop.into_iter().flatten().chain(rates.clone()).collect();
    let (permit, agent) = (IMPORTS.try_acquire().map_err(|_| Refusal::Busy)?, agent.clone());
    let task = tokio::spawn(async move {
        let (_permit, by, reader) = (permit, request.by, agent.clone());
        let read = tokio::task::spawn_blocking(move || read(&request, &reader.world(), reader.policy(), &rates));
        let (mut report, events) = read.await.map_err(|error| Error::Failed(error.to_string()))??;
        if !report.dry_run && !events.is_empty() {
            agent.audit.note(by, ActionKind::ImportPrices, Some(events.len().to_string())).await?;
            report.last_entry = Some(enqueue(&agent, &events).await?);
        }
        Ok(report)
    });
    task.await.map_err(|error| Error::Failed(error.to_string()))?
}

/// Parses the file, and runs τ and ρ over a copy of the world.
fn read(
    request: &Request,
    world: &World,
    policy: &Policy,
    rates: &prices::Rates,
) -> Result<(Report, Vec<Vec<u8>>), Refusal> {
    let now = Utc::now();
    let context = prices::Context { beliefs: &world.beliefs, policy: &policy.beliefs, rates, now, page: request.page };
    let import = prices::parse(&request.bytes, &request.options, &context).map_err(Refusal::Unreadable)?;
    let mut report = Report {
        dry_run: request.dry_run,
        columns: import.columns.clone(),
        taken: import.taken.len(),
        withdrawn: import.withdrawn.len(),
        superseded: import.superseded,
        left_out: import.problems.len(),
        problems: import.problems.iter().take(LISTED).cloned().collect(),
        ..Report::default()
    };
    let (mut then, mut events, mut doubted) = (world.clone(), Vec::new(), Vec::new());
    for (number, event) in (world.head.steps + 1..).zip(import.events()) {
        events.extend((!request.dry_run).then(|| event.to_string().into_bytes()));
        let Ok(Event { source, time, body: Body::Shop(event), .. }) = Event::from_json(&event) else { continue };
        let percept = Percept::new(source, time.unwrap_or(now), event);
        let (revision, _) = Step { percept: &percept, policy, now }.run(number, &mut then.beliefs, &mut then.strategy);
        if matches!(percept.content, ShopEvent::CompetitorSoldOut { .. }) {
            continue;
        }
        *report.verdicts.entry(revision.verdict.parts().0.to_owned()).or_default() += 1;
        let is_doubted = matches!(revision.verdict, Verdict::Held(_) | Verdict::Rejected(_));
        let list = if is_doubted { &mut doubted } else { &mut report.prices };
        if list.len() < LISTED {
            list.extend(Price::of(percept.content, revision.verdict, world));
        }
    }
    report.prices = doubted.into_iter().chain(report.prices).take(LISTED).collect();
    let new = then.strategy.by_product().flat_map(|(holder, intentions)| {
        let known = world.strategy.intentions_for(holder);
        intentions
            .discounts()
            .filter(move |new| known.is_none_or(|known| known.discounts().all(|old| old.id != new.id)))
    });
    let forecasts = new.map(|new| Forecast { product: new.plan.product.clone(), percent: new.plan.percent });
    report.discounts = forecasts.collect();
    report.new_discounts = report.discounts.len();
    report.discounts.truncate(LISTED);
    Ok((report, events))
}

impl Price {
    fn of(event: ShopEvent, revision: Verdict, world: &World) -> Option<Self> {
        let ShopEvent::CompetitorPrice { subject, competitor, price, .. } = event else { return None };
        let ours = world.beliefs.resolve(&subject).and_then(|(product, sku)| product.price_of(sku))?;
        let (our_price, currency) = (ours.rounded(), ours.currency.to_string());
        Some(Self { subject, competitor, price: price.amount?, our_price, currency, revision })
    }
}

/// A file may hold more prices than the queue does, so it waits for room.
async fn enqueue(agent: &Agent, events: &[Vec<u8>]) -> Result<EntryId, Refusal> {
    let (mut last, size) = (EntryId::MIN, EVENTS_A_PUSH.min(agent.queue().capacity().div_ceil(2)).max(1));
    for (done, part) in events.chunks(size).enumerate() {
        let start = Instant::now();
        last = loop {
            match agent.queue().push(part.iter().cloned()).await {
                Ok(entry) => break entry,
                Err(Error::QueueFull) if start.elapsed() < ROOM_PATIENCE => {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
                Err(cause) => return Err(Refusal::CutShort { queued: done * size, of: events.len(), cause }),
            }
        };
    }
    Ok(last)
}
