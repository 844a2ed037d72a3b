//! Bringing this replica's world up to what the store holds.

use std::collections::BTreeSet;
use std::sync::Arc;

use faden_bdi::id::ProductId;
use itertools::Itertools;
use serde::de::DeserializeOwned;

use super::writer::Writer;
use crate::Error;
use crate::ports::store::{EntryId, Take};
use crate::shared::Shared;
use crate::store::journal::TOUCHED;
use crate::store::record::{decode, decode_some};
use crate::store::{keys, products};
use crate::world::{Head, World};

const ENTRIES_A_READ: usize = 32;
const RECORDS_A_READ: usize = 500;

/// The records may be newer than `head`. The entries after it name them, so they are read again in time.
pub(super) async fn catch_up(writer: &Writer, head: Head) -> Result<(), Error> {
    let (shared, known) = (&*writer.shared, writer.shared.world());
    if known.head == head {
        return Ok(());
    }
    let (mut world, touched) = match changed_since(shared, &known.head, &head).await? {
        Some(touched) => (load_some(shared, World::clone(&known), &touched).await?, touched),
        None => {
            let world = load_all(shared).await?;
            let all =
                known.beliefs.products().chain(world.beliefs.products()).map(|product| product.id().clone()).collect();
            (world, all)
        }
    };
    world.beliefs = world.beliefs.with_pause(head.is_paused).with_response(head.response.clone());
    world.head = head;
    writer.publish(Arc::new(world), &touched).await
}

/// `None` where the logs do not lead from `known` to `latest`: at the start, or after a trim or a restore.
async fn changed_since(shared: &Shared, known: &Head, latest: &Head) -> Result<Option<BTreeSet<ProductId>>, Error> {
    let Some(mut touched) = touched_since(shared, known.journal, latest.journal).await? else { return Ok(None) };
    if known.repeats != latest.repeats {
        let ids = EntryId(known.repeats + 1, 0)..=EntryId(latest.repeats, 0);
        let entries = shared.store().entries(keys::REPEATS, ids, Take::First(usize::MAX)).await?;
        if known.repeats + entries.len() as u64 != latest.repeats {
            return Ok(None);
        }
        for entry in entries {
            touched.extend(decode_some::<Vec<ProductId>>(entry.field(TOUCHED))?.unwrap_or_default());
        }
    }
    Ok(Some(touched))
}

async fn touched_since(
    shared: &Shared,
    mut known: EntryId,
    latest: EntryId,
) -> Result<Option<BTreeSet<ProductId>>, Error> {
    let mut touched = BTreeSet::new();
    while known != latest {
        let entries = shared.store().entries(keys::JOURNAL, known..=latest, Take::First(ENTRIES_A_READ)).await?;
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

async fn load_some(shared: &Shared, mut world: World, ids: &BTreeSet<ProductId>) -> Result<World, Error> {
    for ids in ids.iter().collect_vec().chunks(RECORDS_A_READ) {
        let outlines = records(shared, keys::BELIEFS, ids).await?;
        world.beliefs = world.beliefs.restored(products::complete(shared.store().as_ref(), outlines).await?);
        world.strategy = world.strategy.restored(records(shared, keys::PRODUCT_INTENTIONS, ids).await?);
    }
    Ok(world)
}

async fn records<T: DeserializeOwned>(
    shared: &Shared,
    key: &str,
    ids: &[&ProductId],
) -> Result<Vec<(ProductId, Option<T>)>, Error> {
    let found = shared.store().fields(&ids.iter().map(|id| (key, id.as_str())).collect_vec()).await?;
    ids.iter().zip(found).map(|(id, record)| Ok(((*id).clone(), decode_some(record)?))).collect()
}

async fn load_all(shared: &Shared) -> Result<World, Error> {
    let (mut world, mut cursor) = (World::default(), Some(0));
    while let Some(outlines) = next_page(shared, keys::BELIEFS, &mut cursor).await? {
        world.beliefs = world.beliefs.restored(products::complete(shared.store().as_ref(), outlines).await?);
    }
    cursor = Some(0);
    while let Some(by_product) = next_page(shared, keys::PRODUCT_INTENTIONS, &mut cursor).await? {
        world.strategy = world.strategy.restored(by_product);
    }
    Ok(world)
}

async fn next_page<T: DeserializeOwned>(
    shared: &Shared,
    key: &str,
    cursor: &mut Option<u64>,
) -> Result<Option<Vec<(ProductId, Option<T>)>>, Error> {
    let Some(at) = *cursor else { return Ok(None) };
    let (fields, next) = shared.store().scan(key, at).await?;
    *cursor = (next != 0).then_some(next);
    fields.into_iter().map(|(id, record)| Ok((id.into(), Some(decode(&record)?)))).try_collect().map(Some)
}
