//! A competitor who cuts and retreats, and a merchant who changes stock.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use faden_actors::ports::store::{EntryId, Take};
use faden_actors::store::journal::{self, ShopEntry};
use faden_bdi::belief::{Verdict, Why};
use faden_bdi::time::Time;
use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::cluster::Cluster;
use crate::daemon::{ADMIN_TOKEN, competitor, eventually};
use crate::door::Door;
use crate::recorded;
use crate::stand_in::StandIn;

const RESTOCKED: &str = "GRAT-41";

/// Returns the ids of the events that were acknowledged.
pub async fn send(door: Door, shop: Arc<StandIn>, mut random: ChaCha8Rng, calm: CancellationToken) -> Vec<String> {
    // Each price differs from the one before, since an unchanged one is not journaled.
    let (mut acknowledged, mut cents) = (Vec::new(), (0..100).cycle());
    while !calm.is_cancelled() {
        let price = if random.random_bool(0.5) { 189 } else { 225 };
        let events = cents
            .by_ref()
            .take(random.random_range(1..20))
            .map(|cents| competitor("GRAT", &format!("{price}.{cents:02}")));
        let events = events.collect_vec();
        door.post("/v1/percepts".into(), ADMIN_TOKEN.into(), json!(events), &mut random).await;
        acknowledged.extend(events.iter().map(|event| recorded::text(&event["id"]).to_owned()));
        let stock = json!(random.random_range(20..90));
        // A webhook that meets a dead or frozen replica is lost.
        let edit = shop.act(|world| world.edit(RESTOCKED, "stock", stock));
        let _ = tokio::time::timeout(Duration::from_millis(300), edit).await;
        tokio::time::sleep(Duration::from_millis(random.random_range(50..300))).await;
    }
    acknowledged
}

/// Returns how many promotions were created.
pub async fn check(cluster: &Cluster, acknowledged: &[String]) -> usize {
    let daemon = &cluster.replicas[0];
    eventually("the queue is empty", async || {
        (cluster.redis.run::<usize>(("XLEN", "faden:percepts")) == 0).then_some(())
    })
    .await;
    assert_eq!(cluster.redis.run::<usize>(("XLEN", "faden:dead-letters")), 0);
    let revisions = revisions_by_event(cluster).await;
    for id in acknowledged {
        assert_eq!(revisions.get(id), Some(&1), "how often τ has seen the event {id}");
    }
    for replica in &cluster.replicas {
        replica.ready().await;
        let stock = cluster.shop.world().catalogue.own(&recorded::id(RESTOCKED))["stock"].clone();
        let believed = async || replica.get(&format!("/v1/beliefs/{RESTOCKED}")).await["stock"]["value"].take();
        eventually("lost webhooks are made up for", async || (believed().await == stock).then_some(())).await;
    }
    let running = || cluster.shop.world().promotions.iter().filter(|promotion| promotion["active"] == true).count();
    for (price, wanted) in [("189.00", 1), ("225.00", 0)] {
        daemon.observe(competitor("GRAT", price)).await;
        eventually(&format!("{wanted} promotion runs"), async || (running() == wanted).then_some(())).await;
    }
    let intentions = daemon.intentions("level=strategy").await;
    let discounts = intentions.iter().filter(|intention| intention["kind"] == "discount").collect_vec();
    let is_explained = |discount: &&Value| discount["reason"] == "competitor_retreated";
    assert!(discounts.iter().all(is_explained), "a fault has ended a discount: {discounts:#?}");
    // A promotion ends with its discount, and so tells which one it belongs to.
    let second = |time: &Value| recorded::text(time).parse::<Time>().unwrap().timestamp();
    let deadlines = discounts.iter().counts_by(|discount| second(&discount["deadline"]));
    let ends = cluster.shop.world().promotions.iter().counts_by(|promotion| second(&promotion["validUntil"]));
    assert!(ends.iter().all(|(end, count)| Some(count) <= deadlines.get(end)), "{ends:?} for {deadlines:?}");
    ends.values().sum()
}

async fn revisions_by_event(cluster: &Cluster) -> HashMap<String, usize> {
    let entries = journal::of_shop(cluster.store().as_ref(), EntryId::MIN, Take::First(usize::MAX)).await.unwrap();
    let steps = entries.into_iter().flat_map(|(_, entry)| match entry {
        ShopEntry::Steps(steps) => steps,
        _ => Vec::new(),
    });
    let steps = steps.collect_vec();
    assert!(steps.iter().map(|step| step.number).eq(1..=steps.len() as u64), "the journal has a gap or a repeat");
    let revised = steps.into_iter().filter(|step| step.revision.verdict != Verdict::Rejected(Why::Duplicate));
    revised.filter_map(|step| step.event_id).counts()
}
