//! Working off the queue.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::id::Sku;
use faden_bdi::percept::{OrderLine, Percept, SessionEvent, ShopEvent};
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::{Itertools, izip};
use rust_decimal::Decimal;

use crate::leader::{BATCH, Unit, Writer};
use crate::messages::{Arrival, Deliver};
use crate::ports::store::{Entry, Write};
use crate::queue::SHOP_SOURCE;
use crate::queue::event::{Body, Event, Who};
use crate::shared::Shared;
use crate::store::unread::Unread;
use crate::store::{keys, kpi};
use crate::supervision::Recipient;
use crate::world::World;
use crate::{Error, queue};

const PATIENCE: Duration = Duration::from_secs(1);
const ENTRIES_A_READ: usize = 8 * BATCH;
const SHOPPERS_AT_ONCE: usize = 16;

/// Each entry with its event, or with why it has none.
type Received = Vec<(Entry, Result<Marked, String>)>;

struct Marked {
    event: Event,
    marker: String,
    is_duplicate: bool,
}

/// The part of an event that is about a shopper. It never reaches the shop's journal.
struct Personal {
    unit: usize,
    who: Who,
    percept: Percept<SessionEvent>,
    marker: String,
    /// Of an order's lines.
    amounts: Amounts,
}

type Amounts = BTreeMap<Sku, Decimal>;

pub(crate) async fn run(writer: Arc<Writer>, retriever: Recipient<Deliver>) -> Result<(), Error> {
    let shared = &writer.shared;
    // Before the catalogue is there, τ would reject every percept for its unknown subject.
    while !shared.is_ready.load(Ordering::Acquire) || shared.world().head.listed_at.is_none() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    loop {
        let received = read(shared, shared.store().receive(ENTRIES_A_READ, PATIENCE).await?).await?;
        if received.is_empty() {
            continue;
        }
        let (mut units, personal) = sort(&shared.world(), received);
        for (unit, outcome) in deliver(&retriever, personal).await? {
            match outcome {
                Ok(counts) => units[unit].counts = counts,
                Err(cause) => {
                    units[unit] = Unit { entry: units[unit].entry.take(), fault: Some(cause), ..Unit::default() }
                }
            }
        }
        writer.work_off(&units).await?;
    }
}

async fn read(shared: &Shared, entries: Vec<Entry>) -> Result<Received, Error> {
    if entries.is_empty() {
        return Ok(Received::new());
    }
    let parse = |entry| {
        let event = queue::read(&entry).map(|event| Marked { marker: event.marker(), event, is_duplicate: false });
        (entry, event)
    };
    let parsed = tokio::task::spawn_blocking(move || entries.into_iter().map(parse).collect()).await;
    let mut received: Received = parsed.map_err(|error| Error::Failed(error.to_string()))?;
    let events = received.iter_mut().filter_map(|(_, event)| event.as_mut().ok()).collect_vec();
    let markers = events.iter().map(|event| event.marker.clone().into_bytes()).collect_vec();
    let are_stored = shared.store().are_marked(keys::SEEN, &markers).await?;
    let mut met = HashSet::new();
    for (event, marker, is_stored) in izip!(events, &markers, are_stored) {
        event.is_duplicate = is_stored || !met.insert(marker);
    }
    Ok(received)
}

fn sort(world: &World, received: Received) -> (Vec<Unit>, Vec<Personal>) {
    let (mut units, mut personal) = (Vec::with_capacity(received.len()), Vec::new());
    for (entry, event) in received {
        let mut unit = Unit::default();
        match event {
            Err(cause) => unit.fault = Some(cause),
            Ok(Marked { mut event, marker, is_duplicate }) => {
                // After Redis's clock has been ahead, ids stay in the future until that time has come.
                event.time.get_or_insert(entry.id.time().min(Utc::now()));
                let about_shopper = split(event, is_duplicate, world, &mut unit);
                personal.extend(about_shopper.map(|(who, percept, amounts)| Personal {
                    amounts,
                    unit: units.len(),
                    who,
                    percept,
                    marker: marker.clone(),
                }));
                unit.marker = (!is_duplicate).then_some(marker);
            }
        }
        units.push(Unit { entry: Some(entry), ..unit });
    }
    (units, personal)
}

/// Puts what `event` says about the shop into `unit`, and returns what it says about a shopper.
fn split(
    event: Event,
    is_duplicate: bool,
    world: &World,
    unit: &mut Unit,
) -> Option<(Who, Percept<SessionEvent>, Amounts)> {
    let Event { source, id, time, body } = event;
    let at = time?;
    unit.is_announcement = source.as_str() == SHOP_SOURCE
        && matches!(body, Body::ProductsChanged { .. } | Body::OrderPlaced { .. } | Body::ShopChanged);
    let arrival =
        |event, event_id| Arrival { percept: Percept::new(source.clone(), at, event), event_id, is_duplicate };
    match body {
        Body::Shop(event) => unit.arrivals.push(arrival(event, Some(id))),
        _ if is_duplicate => {}
        Body::ProductsChanged { shop_ids } => unit.unread.extend(shop_ids.into_iter().map(Unread::Product)),
        Body::OrderPlaced { shop_id } => unit.unread.push(Unread::Order(shop_id)),
        Body::ShopChanged => unit.unread.push(Unread::Everything),
        Body::Viewed { subject, who } => {
            let product = world.beliefs.resolve(&subject)?.0.id().clone();
            return Some((who, Percept::new(source, at, SessionEvent::Viewed { product }), Amounts::new()));
        }
        Body::Ordered { lines, amounts, who } => {
            let amounts = if amounts.is_empty() { at_believed_prices(&lines, world) } else { amounts };
            // An order's id leads to a person, so the sales go on record without it.
            let sales =
                lines.iter().map(|(sku, quantity)| ShopEvent::Sold { subject: sku.to_string(), quantity: *quantity });
            unit.arrivals.extend(sales.map(|sale| arrival(sale, None)));
            let lines = lines.into_iter().map(|(sku, quantity)| {
                let category = world.beliefs.product_of(sku.as_str()).map(|product| product.category().clone());
                OrderLine { sku, quantity, category, is_credited: false }
            });
            return Some((who, Percept::new(source, at, SessionEvent::Ordered { lines: lines.collect() }), amounts));
        }
    }
    None
}

fn at_believed_prices(lines: &[(Sku, u32)], world: &World) -> Amounts {
    let mut amounts = Amounts::new();
    for (sku, quantity) in lines {
        let price = world.beliefs.product_of(sku.as_str()).and_then(|product| product.variant(sku.as_str())?.price());
        let sum = amounts.entry(sku.clone()).or_default();
        *sum = sum.saturating_add(price.map_or(Decimal::ZERO, |price| price.value().times(*quantity).amount));
    }
    amounts
}

/// For each unit: what is to be counted, or why it cannot be delivered.
type Outcomes = Vec<(usize, Result<Vec<Write>, String>)>;

/// Each shopper's events stay in order.
async fn deliver(retriever: &Recipient<Deliver>, personal: Vec<Personal>) -> Result<Outcomes, Error> {
    let by_shopper =
        personal.into_iter().into_group_map_by(|event| (event.who.customer.clone(), event.who.sessions.clone()));
    let deliver_all = |all: Vec<Personal>| async move {
        let mut outcomes = Outcomes::new();
        for Personal { unit, who, percept, marker, mut amounts } in all {
            match retriever.ask(Deliver { who, percept: percept.into(), marker }).await {
                Err(cause @ (Error::Quarantined { .. } | Error::Unreadable(_))) => {
                    outcomes.push((unit, Err(cause.to_string())))
                }
                Err(error) => return Err(error),
                Ok(credit) if credit.assisted.is_empty() => {}
                Ok(credit) => {
                    amounts.retain(|sku, _| credit.assisted.contains(sku));
                    let revenue = amounts.into_values().fold(Decimal::ZERO, Decimal::saturating_add);
                    outcomes.push((unit, Ok(kpi::count_order(revenue, Utc::now()).into())));
                }
            }
        }
        Ok(outcomes)
    };
    stream::iter(by_shopper.into_values()).map(deliver_all).buffer_unordered(SHOPPERS_AT_ONCE).try_concat().await
}
