//! Reading the shop: all of it now and then, and in between what it has said to have changed.
//!
//! One task does both, so that an older read is never committed after a newer one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::belief::product::Product;
use faden_bdi::id::ProductId;
use faden_bdi::percept::{Percept, ProductSheet, ShopNews};
use faden_bdi::time::Time;
use futures_util::StreamExt;
use itertools::Itertools;
use tokio::time::Instant;

use super::Backoff;
use super::batches::BATCH;
use super::writer::{Change, Term};
use crate::Error;
use crate::queue::SHOP_SOURCE;
use crate::queue::event::{Body, Event, Who};
use crate::shop::{Order, ShopError};
use crate::store::{Take, Write, keys};

const PROGRESS_EVERY: Duration = Duration::from_secs(5);
const WHILE_UNCONNECTED: Duration = Duration::from_millis(500);

/// Something to read from the shop, by its key there.
#[derive(Clone, Debug)]
pub(super) enum Unread {
    Product(String),
    Order(String),
    Everything,
}

impl Unread {
    /// Asking again for what still waits moves it to the end, so a read that has begun does not count for it.
    pub fn ask(unread: Vec<Self>, change: &mut Change) {
        let asked = &mut change.world.head.reads_asked;
        let member = |unread| {
            *asked += 1;
            let member = match unread {
                Self::Product(id) => format!("product {id}"),
                Self::Order(id) => format!("order {id}"),
                Self::Everything => "everything".to_owned(),
            };
            (member.into_bytes(), *asked)
        };
        let members = unread.into_iter().map(member).collect_vec();
        change.writes.extend((!members.is_empty()).then(|| Write::Mark { key: keys::UNREAD.into(), members }));
    }

    fn parse(member: &[u8]) -> Self {
        match String::from_utf8_lossy(member).split_once(' ') {
            Some(("product", id)) => Self::Product(id.to_owned()),
            Some(("order", id)) => Self::Order(id.to_owned()),
            _ => Self::Everything,
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum Hitch {
    #[error(transparent)]
    Shop(#[from] ShopError),
    #[error(transparent)]
    Own(#[from] Error),
}

struct Reader {
    term: Arc<Term>,
    next_sync: Option<Instant>,
    /// While a sync runs: the products read apart from it, and when.
    read_meanwhile: Option<HashMap<ProductId, Time>>,
}

pub(super) async fn run(term: Arc<Term>) -> Result<(), Error> {
    let (agent, mut backoff) = (term.agent.clone(), Backoff::default());
    let mut reader = Reader { term, next_sync: Some(Instant::now()), read_meanwhile: None };
    let mut world = agent.world.subscribe();
    loop {
        if reader.next_sync.is_some_and(|due| due <= Instant::now()) {
            reader.next_sync = None;
            let pause = match agent.retriever.ledger.note("catalogue", reader.sync().await) {
                Err(Hitch::Own(error)) => return Err(error),
                Err(Hitch::Shop(ShopError::NotConnected(_))) => Some(WHILE_UNCONNECTED),
                Err(Hitch::Shop(_)) => Some(backoff.next()),
                Ok(()) => {
                    backoff = Backoff::default();
                    agent.parts.shop.reconcile_every()
                }
            };
            reader.read_meanwhile = None;
            reader.next_sync = reader.next_sync.or(pause.and_then(|pause| Instant::now().checked_add(pause)));
        }
        match agent.retriever.ledger.note("changes", reader.read_changes().await) {
            Err(Hitch::Own(error)) => return Err(error),
            Err(Hitch::Shop(_)) => tokio::time::sleep(backoff.next().min(PROGRESS_EVERY)).await,
            Ok(()) => {}
        }
        let asked = async { world.wait_for(|world| world.head.reads_asked > world.head.reads_done).await.is_ok() };
        let _ = tokio::time::timeout_at(reader.next_sync.unwrap_or(Instant::now() + Duration::from_secs(3600)), asked)
            .await;
    }
}

impl Reader {
    async fn sync(&mut self) -> Result<(), Hitch> {
        let agent = self.term.agent.clone();
        let (mut pages, mut listed) = (agent.parts.shop.catalogue(), HashSet::new());
        let (mut variants, mut reported) = (0, Instant::now());
        self.read_meanwhile = Some(HashMap::new());
        while let Some(page) = pages.next().await {
            let mut page = page?;
            variants += page.sheets.iter().map(|sheet| sheet.variants.len()).sum::<usize>();
            listed.extend(page.sheets.iter().map(|sheet| sheet.id.clone()));
            let read_at = |id: &ProductId| self.read_meanwhile.as_ref().and_then(|read| read.get(id));
            page.sheets.retain(|sheet| read_at(&sheet.id).is_none_or(|at| *at < page.observed_at));
            self.list(page.sheets, Vec::new(), page.observed_at).await?;
            if reported.elapsed() >= PROGRESS_EVERY {
                tracing::info!(variants, expected = page.expected, "reading the catalogue");
                reported = Instant::now();
            }
            // What cannot be read now still waits, and must not cost the sync its progress.
            if let Err(Hitch::Own(error)) = self.read_changes().await {
                return Err(error.into());
            }
        }
        let world = agent.world();
        if listed.is_empty() && world.beliefs.products().len() > 0 {
            return Err(ShopError::Refused("it lists no product at all, so the known ones are kept".into()).into());
        }
        listed.extend(self.read_meanwhile.take().unwrap_or_default().into_keys());
        let gone = world.beliefs.products().map(|product| product.id()).filter(|id| !listed.contains(*id));
        self.list(Vec::new(), gone.cloned().collect(), Utc::now()).await?;
        self.term.amend(|change| change.world.head.listed_at = Some(Utc::now())).await?;
        agent.is_ready.store(true, Ordering::Release);
        tracing::info!(products = listed.len(), variants, "the catalogue is read");
        Ok(())
    }

    async fn list(&self, sheets: Vec<ProductSheet>, gone: Vec<ProductId>, at: Time) -> Result<(), Error> {
        let source = self.term.agent.parts.shop.source();
        let gone = gone.into_iter().map(|product| ShopNews::Delisted { product });
        let news = gone.chain(sheets.into_iter().map(|sheet| ShopNews::Listed { sheet: Box::new(sheet) }));
        self.term.absorb(news.map(|news| Percept::new(source.clone(), at, news)).collect()).await.map(drop)
    }

    /// One batch of what waits to be read.
    async fn read_changes(&mut self) -> Result<(), Hitch> {
        let agent = self.term.agent.clone();
        let head = agent.world().head.clone();
        if head.reads_asked == head.reads_done {
            return Ok(());
        }
        let waiting =
            agent.store().marks(keys::UNREAD, 0..=head.reads_asked, Take::First(BATCH)).await.map_err(Error::from)?;
        let through =
            waiting.last().map(|(_, score)| *score).filter(|_| waiting.len() == BATCH).unwrap_or(head.reads_asked);
        let (mut shop_ids, mut refusal) = (Vec::new(), None);
        // A refusal would block all that waits behind it. The next sync reads the same again.
        let mut unless_refused = |result| match result {
            Err(Hitch::Shop(error @ ShopError::Refused(_))) => Ok(refusal.replace(error)),
            other => other.map(|()| None),
        };
        for (member, _) in &waiting {
            match Unread::parse(member) {
                Unread::Product(id) => shop_ids.push(id),
                Unread::Order(id) => drop(unless_refused(self.read_order(&id, &mut shop_ids).await)?),
                Unread::Everything => self.next_sync = Some(Instant::now()),
            }
        }
        for shop_ids in shop_ids.into_iter().unique().collect_vec().chunks(BATCH) {
            unless_refused(self.read_products(shop_ids).await)?;
        }
        let done = |change: &mut Change| {
            change.world.head.reads_done = through;
            change.writes.push(Write::UnmarkThrough { key: keys::UNREAD.into(), score: through });
        };
        self.term.amend(done).await?;
        agent.retriever.ledger.report("refused changes", refusal);
        Ok(())
    }

    async fn read_order(&self, shop_id: &str, products: &mut Vec<String>) -> Result<(), Hitch> {
        let (agent, world) = (&self.term.agent, self.term.agent.world());
        let Some(Order { placed_at, customer, sessions, lines, .. }) = agent.parts.shop.order(shop_id).await? else {
            return Ok(());
        };
        // An order changes stock without any word from the shop about the product.
        products.extend(
            lines.iter().filter_map(|(sku, _)| world.beliefs.product_of(sku.as_str())?.shop_id()).map(str::to_owned),
        );
        let body = Body::Ordered { lines, who: Who { customer, sessions } };
        let event = Event { source: SHOP_SOURCE.into(), id: format!("order {shop_id}"), time: Some(placed_at), body };
        agent.queue.push_past_limit(&event).await?;
        Ok(())
    }

    async fn read_products(&mut self, shop_ids: &[String]) -> Result<(), Hitch> {
        // A deleted variant no longer leads the shop to its product, so that is asked for in a second round.
        let parents = self.read_round(shop_ids).await?;
        for parents in parents.chunks(BATCH) {
            self.read_round(parents).await?;
        }
        Ok(())
    }

    /// Returns the products that have lost a variant and were not read.
    async fn read_round(&mut self, shop_ids: &[String]) -> Result<Vec<String>, Hitch> {
        let page = self.term.agent.parts.shop.products(shop_ids).await?;
        let world = self.term.agent.world();
        let read: HashMap<_, _> =
            page.sheets.iter().filter_map(|sheet| Some((sheet.shop_id.as_deref()?, &sheet.id))).collect();
        let gone: HashSet<_> = page.gone.iter().map(String::as_str).collect();
        let may_be_renamed = page.sheets.iter().any(|sheet| world.beliefs.product(sheet.id.as_str()).is_none());
        let (mut delisted, mut parents) = (Vec::new(), Vec::new());
        let has_lost_variant = |product: &Product| {
            product.variants().iter().filter_map(|variant| variant.shop_id()).any(|id| gone.contains(id))
        };
        for product in world.beliefs.products().take_while(|_| may_be_renamed || !gone.is_empty()) {
            let Some(key) = product.shop_id() else { continue };
            match read.get(key) {
                Some(id) if *id == product.id() => {}
                Some(_) => delisted.push(product.id().clone()),
                None if gone.contains(key) => delisted.push(product.id().clone()),
                None if has_lost_variant(product) => parents.push(key.to_owned()),
                None => {}
            }
        }
        if let Some(meanwhile) = &mut self.read_meanwhile {
            let ids = page.sheets.iter().map(|sheet| &sheet.id).chain(&delisted);
            meanwhile.extend(ids.map(|id| (id.clone(), page.observed_at)));
        }
        self.list(page.sheets, delisted, page.observed_at).await?;
        Ok(parents)
    }
}
