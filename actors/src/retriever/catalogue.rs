//! Reading the shop: all of it now and then, and in between what it has said to have changed.
//!
//! One task does both, so that an older read is never committed after a newer one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::percept::{Percept, ProductSheet, ShopEvent, VariantSheet};
use faden_bdi::time::{Time, after, before};
use futures_util::StreamExt;
use itertools::Itertools;
use tokio::time::Instant;

use super::delisting;
use crate::Error;
use crate::leader::{BATCH, Writer};
use crate::ports::shop::{Order, ShopError, retry_pauses};
use crate::ports::store::{Take, Write};
use crate::queue::SHOP_SOURCE;
use crate::queue::event::{Body, Event, Who};
use crate::store::shop_transaction::ShopTransaction;
use crate::store::unread::Unread;
use crate::store::{delisted, keys};
use crate::supervision::Role;
use crate::world::{SyncReport, World};

const PROGRESS_EVERY: Duration = Duration::from_secs(5);
const WHILE_UNCONNECTED: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
enum ReadError {
    #[error(transparent)]
    Shop(#[from] ShopError),
    #[error(transparent)]
    Own(#[from] Error),
}

struct Reader {
    writer: Arc<Writer>,
    next_sync: Option<Instant>,
    /// Someone may be waiting to hear how the next sync ends.
    is_asked: bool,
    /// The start of this leader's latest complete sync. What changed while no faden ran had nobody to be announced to.
    synced_from: Option<Time>,
    /// While a sync runs: the products read apart from it, and when.
    read_meanwhile: Option<HashMap<ProductId, Time>>,
    /// The products that the latest sync lacked, and whose delisting is held.
    held: HashSet<ProductId>,
    /// The last SKU of the latest product file that was believed, if that ended with a line break.
    file_end: Option<Sku>,
}

pub(crate) async fn run(writer: Arc<Writer>) -> Result<(), Error> {
    let (shared, mut pauses) = (writer.shared.clone(), retry_pauses());
    let (is_asked, synced_from, read_meanwhile, held, file_end) = Default::default();
    let mut reader =
        Reader { writer, next_sync: Some(Instant::now()), is_asked, synced_from, read_meanwhile, held, file_end };
    let mut world = shared.worlds.clone();
    loop {
        if reader.next_sync.is_some_and(|due| due <= Instant::now()) {
            reader.next_sync = None;
            let (began_at, is_asked) = (Utc::now(), std::mem::take(&mut reader.is_asked));
            let synced = reader.sync(began_at).await;
            if let (Err(ReadError::Shop(cause)), true) = (&synced, is_asked) {
                let report = SyncReport { began_at, failure: Some(cause.to_string()) };
                reader.writer.amend(|change| change.world.head.sync = Some(report)).await?;
            }
            let pause = match shared.health.actor(Role::Retriever).note("catalogue", synced) {
                Err(ReadError::Own(error)) => return Err(error),
                Err(ReadError::Shop(ShopError::NotConnected(_))) => Some(WHILE_UNCONNECTED),
                Err(ReadError::Shop(_)) => pauses.next(),
                Ok(()) => {
                    pauses = retry_pauses();
                    let held = delisting::held_until(&shared).map(|until| (until - Utc::now()).to_std());
                    let held = held.map(|left| left.unwrap_or_default().max(WHILE_UNCONNECTED));
                    shared.deps.shop.reconcile_every().into_iter().chain(held).min()
                }
            };
            reader.read_meanwhile = None;
            reader.next_sync = reader.next_sync.or(pause.and_then(|pause| Instant::now().checked_add(pause)));
        }
        match shared.health.actor(Role::Retriever).note("changes", reader.read_changes().await) {
            Err(ReadError::Own(error)) => return Err(error),
            Err(ReadError::Shop(_)) => tokio::time::sleep(pauses.next().unwrap_or_default().min(PROGRESS_EVERY)).await,
            Ok(()) => {}
        }
        let asked = async { world.wait_for(|world| world.head.reads_asked > world.head.reads_done).await.is_ok() };
        let _ = tokio::time::timeout_at(reader.next_sync.unwrap_or(Instant::now() + Duration::from_secs(3600)), asked)
            .await;
    }
}

impl Reader {
    async fn sync(&mut self, began_at: Time) -> Result<(), ReadError> {
        let shared = self.writer.shared.clone();
        let (mut pages, mut listed) = (shared.deps.shop.catalogue(), HashSet::new());
        let (mut variants, mut reported, mut has_found_change) = (0, Instant::now(), false);
        let (known, is_confirmed) =
            (delisting::variants(&shared.world().beliefs), delisting::is_confirmed(&shared).await?);
        let mut doubt = None;
        self.read_meanwhile = Some(HashMap::new());
        while let Some(page) = pages.next().await {
            let mut page = page?;
            variants += page.sheets.iter().map(|sheet| sheet.variants.len()).sum::<usize>();
            listed.extend(page.sheets.iter().map(|sheet| sheet.id.clone()));
            let read_at = |id: &ProductId| self.read_meanwhile.as_ref().and_then(|read| read.get(id));
            page.sheets.retain(|sheet| read_at(&sheet.id).is_none_or(|at| *at < page.observed_at));
            let world = shared.world();
            if let Some(end) = &page.file_end {
                doubt = delisting::doubt_file(&page.sheets, (end, self.file_end.as_ref()), &world.beliefs);
                doubt = doubt.filter(|_| !is_confirmed);
                match doubt {
                    Some(_) => page.sheets.retain(|sheet| delisting::is_whole(sheet, end, &world.beliefs)),
                    None => self.file_end = delisting::whole_end(&page.sheets, end),
                }
            }
            has_found_change |= page.sheets.iter().any(|sheet| is_news_for_a_webhook(sheet, &world.beliefs));
            self.list(page.sheets, Vec::new(), page.observed_at).await?;
            if reported.elapsed() >= PROGRESS_EVERY {
                tracing::info!(variants, expected = page.expected, "reading the catalogue");
                reported = Instant::now();
            }
            // What cannot be read now still waits, and must not cost the sync its progress.
            if let Err(ReadError::Own(error)) = self.read_changes().await {
                return Err(error.into());
            }
        }
        let world = shared.world();
        if listed.is_empty() && world.beliefs.products().len() > 0 {
            return Err(ShopError::Refused("it lists no product at all, so the known ones are kept".into()).into());
        }
        listed.extend(self.read_meanwhile.take().unwrap_or_default().into_keys());
        let doubt = doubt.or_else(|| delisting::doubt_size(known, variants).filter(|_| !is_confirmed));
        let gone = world.beliefs.products().map(|product| product.id()).filter(|id| !listed.contains(*id)).cloned();
        self.held.clear();
        match doubt {
            Some(_) => self.held.extend(gone),
            None => self.list(Vec::new(), gone.collect(), Utc::now()).await?,
        }
        let held_at = doubt.as_ref().map(|_| world.head.delisting_held_at.unwrap_or(began_at));
        let until = after(held_at.unwrap_or(began_at), shared.deps.tuning.delisting_hold);
        let failure = doubt.map(|doubt| delisting::message(&doubt, until));
        let changed_since = self.synced_from.replace(began_at).filter(|_| has_found_change);
        let done = |ShopTransaction { world: World { head, .. }, writes, .. }: &mut ShopTransaction| {
            (head.listed_at, head.delisting_held_at) = (Some(Utc::now()), held_at);
            head.sync = Some(SyncReport { began_at, failure: failure.clone() });
            changed_since.into_iter().for_each(|since| head.note_change(since, Utc::now()));
            writes.extend(is_confirmed.then(|| Write::Delete { key: keys::DELISTING_CONFIRMED.into() }));
        };
        self.writer.amend(done).await?;
        shared.health.actor(Role::Retriever).report("delisting", failure);
        shared.is_ready.store(true, Ordering::Release);
        tracing::info!(products = listed.len(), variants, "the catalogue is read");
        Ok(())
    }

    async fn list(&self, mut sheets: Vec<ProductSheet>, gone: Vec<ProductId>, at: Time) -> Result<(), Error> {
        let shared = &self.writer.shared;
        let percept = |event| Percept::new(shared.deps.shop.source(), at, event);
        self.writer.submit(gone.into_iter().map(|product| percept(ShopEvent::Delisted { product })).collect()).await?;
        while !sheets.is_empty() {
            let (sheets, world) = (sheets.drain(..sheets.len().min(BATCH)).collect_vec(), shared.world());
            let former = match world.head.listed_at {
                Some(_) => delisted::recall(shared.store().as_ref(), &sheets, &world.beliefs).await?,
                None => vec![Vec::new(); sheets.len()],
            };
            let listed =
                sheets.into_iter().zip(former).map(|(sheet, former)| ShopEvent::Listed { sheet: sheet.into(), former });
            self.writer.submit(listed.map(percept).collect()).await?;
        }
        Ok(())
    }

    /// One batch of what waits to be read.
    async fn read_changes(&mut self) -> Result<(), ReadError> {
        let shared = self.writer.shared.clone();
        let head = shared.world().head.clone();
        if head.reads_asked == head.reads_done {
            return Ok(());
        }
        let waiting =
            shared.store().marks(keys::UNREAD, 0..=head.reads_asked, Take::First(BATCH)).await.map_err(Error::from)?;
        let through =
            waiting.last().map(|(_, score)| *score).filter(|_| waiting.len() == BATCH).unwrap_or(head.reads_asked);
        let (mut shop_ids, mut refusal) = (Vec::new(), None);
        // A refusal would block all that waits behind it. The next sync reads the same again.
        let mut unless_refused = |result| match result {
            Err(ReadError::Shop(error @ ShopError::Refused(_))) => Ok(refusal.replace(error)),
            other => other.map(|()| None),
        };
        for (member, _) in &waiting {
            match Unread::parse(member) {
                Unread::Product(id) => shop_ids.push(id),
                Unread::Order(id) => drop(unless_refused(self.read_order(&id, &mut shop_ids).await)?),
                Unread::Everything => (self.next_sync, self.is_asked) = (Some(Instant::now()), true),
            }
        }
        for shop_ids in shop_ids.into_iter().unique().collect_vec().chunks(BATCH) {
            unless_refused(self.read_products(shop_ids).await)?;
        }
        let done = |change: &mut ShopTransaction| {
            change.world.head.reads_done = through;
            change.writes.push(Write::UnmarkThrough { key: keys::UNREAD.into(), score: through });
        };
        self.writer.amend(done).await?;
        shared.health.actor(Role::Retriever).report("refused changes", refusal);
        Ok(())
    }

    async fn read_order(&self, shop_id: &str, products: &mut Vec<String>) -> Result<(), ReadError> {
        let (shared, world) = (&self.writer.shared, self.writer.shared.world());
        let Some(Order { placed_at, customer, sessions, lines, amounts, .. }) = shared.deps.shop.order(shop_id).await?
        else {
            return Ok(());
        };
        if self.synced_from.is_some_and(|since| since < placed_at) && world.head.unannounced_at.is_none() {
            let since = before(placed_at, shared.deps.policy.beliefs.max_clock_skew);
            self.writer.amend(|change| change.world.head.note_change(since, Utc::now())).await?;
        }
        // An order changes stock without any word from the shop about the product.
        products.extend(
            lines.iter().filter_map(|(sku, _)| world.beliefs.product_of(sku.as_str())?.shop_id()).map(str::to_owned),
        );
        let body = Body::Ordered { lines, amounts, who: Who { customer, sessions } };
        let event = Event { source: SHOP_SOURCE.into(), id: format!("order {shop_id}"), time: Some(placed_at), body };
        shared.queue.push_past_limit(&event).await?;
        Ok(())
    }

    async fn read_products(&mut self, shop_ids: &[String]) -> Result<(), ReadError> {
        // A deleted variant no longer leads the shop to its product, so that is asked for in a second round.
        let parents = self.read_round(shop_ids).await?;
        for parents in parents.chunks(BATCH) {
            self.read_round(parents).await?;
        }
        Ok(())
    }

    /// Returns the products that have lost a variant and were not read.
    async fn read_round(&mut self, shop_ids: &[String]) -> Result<Vec<String>, ReadError> {
        let page = self.writer.shared.deps.shop.products(shop_ids).await?;
        let world = self.writer.shared.world();
        let read: HashMap<_, _> =
            page.sheets.iter().filter_map(|sheet| Some((sheet.shop_id.as_deref()?, &sheet.id))).collect();
        let gone: HashSet<_> = page.gone.iter().map(String::as_str).collect();
        let may_be_renamed = page.sheets.iter().any(|sheet| world.beliefs.product(sheet.id.as_str()).is_none());
        let (mut delisted, mut missing, mut parents) = (Vec::new(), Vec::new(), Vec::new());
        let has_lost_variant = |product: &Product| {
            product.variants().iter().filter_map(|variant| variant.shop_id()).any(|id| gone.contains(id))
        };
        for product in world.beliefs.products().take_while(|_| may_be_renamed || !gone.is_empty()) {
            let Some(key) = product.shop_id() else { continue };
            match read.get(key) {
                Some(id) if *id == product.id() => {}
                Some(_) => delisted.push(product.id().clone()),
                None if gone.contains(key) => missing.push(product.id().clone()),
                None if has_lost_variant(product) => parents.push(key.to_owned()),
                None => {}
            }
        }
        let needs_sync = if world.head.delisting_held_at.is_some() {
            page.sheets.iter().filter(|sheet| self.held.remove(&sheet.id)).count() > 0
        } else if delisting::is_for_a_sync(&missing, &world) {
            true
        } else {
            delisted.append(&mut missing);
            false
        };
        if needs_sync {
            self.next_sync = Some(Instant::now());
        }
        if let Some(meanwhile) = &mut self.read_meanwhile {
            let ids = page.sheets.iter().map(|sheet| &sheet.id).chain(&delisted);
            meanwhile.extend(ids.map(|id| (id.clone(), page.observed_at)));
        }
        self.list(page.sheets, delisted, page.observed_at).await?;
        Ok(parents)
    }
}

/// A title, stock figure or plain price has changed. A rule's price, a category or a tax rate changes without a word.
fn is_news_for_a_webhook(sheet: &ProductSheet, beliefs: &ShopBeliefs) -> bool {
    let Some(product) = beliefs.product(sheet.id.as_str()).filter(|_| sheet.shop_id.is_some()) else { return false };
    let differs = |(known, read): (&Arc<Variant>, &VariantSheet)| {
        let is_repriced = known.price().zip(read.price).is_some_and(|(old, new)| old.value().amount != new);
        let is_plain = read.other_prices.is_empty() && known.other_prices().is_empty();
        *known.sku() == read.sku && (known.stock().map(|it| *it.value()) != read.stock || (is_repriced && is_plain))
    };
    product.listing().title != sheet.listing.title || product.variants().iter().zip(&sheet.variants).any(differs)
}
