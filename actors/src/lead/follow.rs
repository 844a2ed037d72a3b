//! Bringing this replica's world and search index up to what the store holds.

use std::collections::BTreeSet;
use std::sync::Arc;

use faden_bdi::belief::product::Product;
use faden_bdi::id::ProductId;
use itertools::Itertools;
use serde::de::DeserializeOwned;

use crate::store::journal::TOUCHED;
use crate::store::record::{decode, decode_some};
use crate::store::{EntryId, Take, keys, products};
use crate::world::{Head, World};
use crate::{Agent, Error};

const ENTRIES_A_READ: usize = 32;
const RECORDS_A_READ: usize = 500;

/// The records may be newer than `head`. The entries after it name them, so they are read again in time.
pub(super) async fn catch_up(agent: &Agent, head: Head) -> Result<(), Error> {
    let known = agent.world();
    if known.head == head {
        return Ok(());
    }
    let (mut world, touched) = match touched_since(agent, known.head.journal, head.journal).await? {
        Some(touched) => (load_some(agent, World::clone(&known), &touched).await?, touched),
        None => {
            let world = load_all(agent).await?;
            let all =
                known.beliefs.products().chain(world.beliefs.products()).map(|product| product.id().clone()).collect();
            (world, all)
        }
    };
    world.beliefs = world.beliefs.with_pause(head.is_paused);
    world.head = head;
    publish(agent, Arc::new(world), &touched).await;
    Ok(())
}

/// `None` where the journal does not lead from `known` to `latest`: at the start, or after a trim or a restore.
async fn touched_since(
    agent: &Agent,
    mut known: EntryId,
    latest: EntryId,
) -> Result<Option<BTreeSet<ProductId>>, Error> {
    let mut touched = BTreeSet::new();
    while known != latest {
        let entries = agent.store().entries(keys::JOURNAL, known..=latest, Take::First(ENTRIES_A_READ)).await?;
        let Some((_, later)) = entries.split_first().filter(|(first, later)| first.id == known && !later.is_empty())
        else {
            return Ok(None);
        };
        for entry in later {
            touched.extend(decode_some::<Vec<ProductId>>(entry.field(TOUCHED))?.unwrap_or_default());
            known = entry.id;
        }
    }
    Ok(Some(touched))
}

async fn load_some(agent: &Agent, mut world: World, ids: &BTreeSet<ProductId>) -> Result<World, Error> {
    for ids in ids.iter().collect_vec().chunks(RECORDS_A_READ) {
        let outlines = records(agent, keys::BELIEFS, ids).await?;
        world.beliefs = world.beliefs.restored(products::complete(agent.store().as_ref(), outlines).await?);
        world.strategy = world.strategy.restored(records(agent, keys::STANCES, ids).await?);
    }
    Ok(world)
}

async fn records<T: DeserializeOwned>(
    agent: &Agent,
    key: &str,
    ids: &[&ProductId],
) -> Result<Vec<(ProductId, Option<T>)>, Error> {
    let found = agent.store().fields(&ids.iter().map(|id| (key, id.as_str())).collect_vec()).await?;
    ids.iter().zip(found).map(|(id, record)| Ok(((*id).clone(), decode_some(record)?))).collect()
}

async fn load_all(agent: &Agent) -> Result<World, Error> {
    let (mut world, mut cursor) = (World::default(), Some(0));
    while let Some(outlines) = next_page(agent, keys::BELIEFS, &mut cursor).await? {
        world.beliefs = world.beliefs.restored(products::complete(agent.store().as_ref(), outlines).await?);
    }
    cursor = Some(0);
    while let Some(stances) = next_page(agent, keys::STANCES, &mut cursor).await? {
        world.strategy = world.strategy.restored(stances);
    }
    Ok(world)
}

async fn next_page<T: DeserializeOwned>(
    agent: &Agent,
    key: &str,
    cursor: &mut Option<u64>,
) -> Result<Option<Vec<(ProductId, Option<T>)>>, Error> {
    let Some(at) = *cursor else { return Ok(None) };
    let (fields, next) = agent.store().scan(key, at).await?;
    *cursor = (next != 0).then_some(next);
    fields.into_iter().map(|(id, record)| Ok((id.into(), Some(decode(&record)?)))).try_collect().map(Some)
}

/// Makes `world` the one that turns see, and returns once a search finds what it lists.
pub(super) async fn publish(agent: &Agent, world: Arc<World>, touched: &BTreeSet<ProductId>) {
    let mut unindexed = agent.unindexed.lock().await;
    let known = agent.world();
    let is_relisted = |id: &&ProductId| match (known.beliefs.product(id.as_str()), world.beliefs.product(id.as_str())) {
        (Some(old), Some(new)) => !is_listed_alike(old, new),
        (old, new) => old.is_some() != new.is_some(),
    };
    unindexed.extend(touched.iter().filter(is_relisted).cloned());
    agent.world.send_replace(world.clone());
    // An update's cost grows with the index. Nobody searches during the first sync, so it waits until that doubles.
    let can_wait = world.head.listed_at.is_none() && 2 * unindexed.len() < world.beliefs.products().len();
    if unindexed.is_empty() || can_wait {
        return;
    }
    let (changed, gone): (Vec<_>, Vec<_>) = unindexed
        .iter()
        .map(|id| world.beliefs.product(id.as_str()).cloned().ok_or_else(|| id.clone()))
        .partition_result();
    let index = agent.parts.index.clone();
    let update = tokio::task::spawn_blocking(move || index.update(&changed, &gone).map_err(|error| error.to_string()));
    let updated = update.await.unwrap_or_else(|panic| Err(panic.to_string()));
    if agent
        .retriever
        .ledger
        .note("index", updated.map_err(|cause| format!("the search index is behind: {cause}")))
        .is_ok()
    {
        unindexed.clear();
    }
}

fn is_listed_alike(old: &Product, new: &Product) -> bool {
    let mut variants = old.variants().iter().zip(new.variants());
    old.listing() == new.listing()
        && old.variants().len() == new.variants().len()
        && variants
            .all(|(old, new)| old.sku() == new.sku() && old.gtin() == new.gtin() && old.options() == new.options())
}
