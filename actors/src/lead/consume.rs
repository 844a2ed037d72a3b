//! Working off the queue.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use faden_bdi::percept::{OrderLine, Percept, SessionNews, ShopNews};
use futures_util::future::OptionFuture;
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use rayon::prelude::*;

use super::batches::{BATCH, Unit};
use super::reader::Unread;
use super::writer::Term;
use crate::queue::event::{Body, Event, Who};
use crate::retriever::Arrival;
use crate::store::{Entry, keys};
use crate::world::World;
use crate::{Agent, Error, queue};

const PATIENCE: Duration = Duration::from_secs(1);
const ENTRIES_A_READ: usize = 8 * BATCH;
const SHOPPERS_AT_ONCE: usize = 16;

/// The part of an event that is about a shopper. It never reaches the shop's journal.
struct Personal {
    unit: usize,
    who: Who,
    percept: Percept<SessionNews>,
    marker: String,
}

pub(super) async fn run(term: Arc<Term>) -> Result<(), Error> {
    let agent = &term.agent;
    // Before the catalogue is there, τ would reject every percept for its unknown subject.
    while !agent.is_ready.load(Ordering::Acquire) || agent.world().head.listed_at.is_none() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let mut entries = Vec::new();
    loop {
        while entries.is_empty() {
            entries = agent.store().receive(ENTRIES_A_READ, PATIENCE).await?;
        }
        // A full read means a backlog, whose next part can arrive while this one is worked off.
        let last = entries.get(ENTRIES_A_READ - 1).map(|entry| entry.id);
        let (mut units, personal) = sort(agent, entries).await?;
        for (unit, cause) in deliver(agent, personal).await? {
            units[unit] = Unit { entry: units[unit].entry.take(), fault: Some(cause), ..Unit::default() };
        }
        let ahead = OptionFuture::from(last.map(|last| agent.store().receive_ahead(last, ENTRIES_A_READ)));
        let (ahead, worked_off) = tokio::join!(ahead, term.work_off(&units));
        worked_off?;
        entries = ahead.transpose()?.unwrap_or_default();
    }
}

async fn sort(agent: &Agent, entries: Vec<Entry>) -> Result<(Vec<Unit>, Vec<Personal>), Error> {
    let read = |entry| queue::read(entry).map(|event| (event.marker(), event));
    // Redis has nothing to do meanwhile, so its core can help.
    let events: Vec<_> = entries.par_iter().with_min_len(BATCH).map(read).collect();
    let markers = events.iter().flatten().map(|(marker, _)| marker.clone().into_bytes()).collect_vec();
    let mut are_known = agent.store().are_marked(keys::SEEN, &markers).await?.into_iter();
    let (world, mut in_batch) = (agent.world(), HashSet::new());
    let (mut units, mut personal) = (Vec::with_capacity(entries.len()), Vec::new());
    for (entry, event) in entries.into_iter().zip(events) {
        let mut unit = Unit::default();
        match event {
            Err(cause) => unit.fault = Some(cause),
            Ok((marker, mut event)) => {
                let is_duplicate = are_known.next().unwrap_or_default() || !in_batch.insert(marker.clone());
                event.time.get_or_insert(entry.id.time());
                let about_shopper = split(event, is_duplicate, &world, &mut unit);
                personal.extend(about_shopper.map(|(who, percept)| Personal {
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
    Ok((units, personal))
}

/// Puts what `event` says about the shop into `unit`, and returns what it says about a shopper.
fn split(event: Event, is_duplicate: bool, world: &World, unit: &mut Unit) -> Option<(Who, Percept<SessionNews>)> {
    let Event { source, id, time, body } = event;
    let at = time?;
    let arrival = |news, event| Arrival { percept: Percept::new(source.clone(), at, news), event, is_duplicate };
    match body {
        Body::Shop(news) => unit.arrivals.push(arrival(news, Some(id))),
        _ if is_duplicate => {}
        Body::ProductsChanged { shop_ids } => unit.unread.extend(shop_ids.into_iter().map(Unread::Product)),
        Body::OrderPlaced { shop_id } => unit.unread.push(Unread::Order(shop_id)),
        Body::ShopChanged => unit.unread.push(Unread::Everything),
        Body::Viewed { subject, who } => {
            let product = world.beliefs.resolve(&subject)?.0.id().clone();
            return Some((who, Percept::new(source, at, SessionNews::Viewed { product })));
        }
        Body::Ordered { lines, who } => {
            // An order's id leads to a person, so the sales go on record without it.
            let sales =
                lines.iter().map(|(sku, quantity)| ShopNews::Sold { subject: sku.to_string(), quantity: *quantity });
            unit.arrivals.extend(sales.map(|sale| arrival(sale, None)));
            let lines = lines.into_iter().map(|(sku, quantity)| {
                let category = world.beliefs.product_of(sku.as_str()).map(|product| product.category().clone());
                OrderLine { sku, quantity, category }
            });
            return Some((who, Percept::new(source, at, SessionNews::Ordered { lines: lines.collect() })));
        }
    }
    None
}

/// Each shopper's news stays in order. Returns the units that cannot be delivered, with the cause.
async fn deliver(agent: &Agent, personal: Vec<Personal>) -> Result<Vec<(usize, String)>, Error> {
    let by_shopper =
        personal.into_iter().into_group_map_by(|news| (news.who.customer.clone(), news.who.sessions.clone()));
    let deliver_all = |all: Vec<Personal>| async move {
        let mut faults = Vec::new();
        for Personal { unit, who, percept, marker } in all {
            match agent.deliver(&who, percept, &marker).await {
                Err(cause @ (Error::Quarantined { .. } | Error::Unreadable(_))) => {
                    faults.push((unit, cause.to_string()))
                }
                other => other?,
            }
        }
        Ok::<_, Error>(faults)
    };
    stream::iter(by_shopper.into_values()).map(deliver_all).buffer_unordered(SHOPPERS_AT_ONCE).try_concat().await
}
