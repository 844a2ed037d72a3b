//! What an operator can ask. None of it changes anything.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::id::{IntentionId, ProductId, Sku};
use faden_bdi::listing::Listing;
use faden_bdi::reconsider::strategy::StrategyIntention;
use faden_bdi::time::{Time, after, before};
use itertools::Itertools;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::Error;
use crate::messages::Rank;
use crate::ports::store::{Bytes, Take};
use crate::shared::Shared;
use crate::store::history::{self, Dating, Doubted, Figure, Figures, Seen};
use crate::store::journal::ShopStep;
use crate::store::keys;
use crate::store::record::{decode, decode_some};
use crate::supervision::Recipient;
use crate::world::World;

const RECORDS_A_READ: usize = 1000;
/// A course has up to twice this many points for a figure.
const POINTS: usize = 300;
const DOUBTS_KEPT: usize = 50;

#[derive(Clone, Debug, Serialize)]
pub struct VariantBeliefs {
    pub sku: Sku,
    pub product: ProductId,
    pub listing: Option<Arc<Listing>>,
    pub price: Option<Seen>,
    pub stock: Option<Seen>,
    pub cost: Option<Seen>,
    pub competitors: Vec<(String, Seen)>,
}

/// An intention with the steps that made and changed it.
#[derive(Clone, Debug, Serialize)]
pub struct Trail {
    pub intention: StrategyIntention,
    pub steps: Vec<ShopStep>,
}

/// A figure's values, the oldest first. Each holds until the next, and `None` is a time without one.
pub type Points = Vec<(Time, Option<Decimal>)>;

/// A product's figures from `since` until now.
pub struct Course {
    pub since: Time,
    pub figures: BTreeMap<Figure, Points>,
    /// The latest first.
    pub doubted: Vec<(Time, Doubted)>,
}

#[derive(Clone)]
pub struct Inspector {
    pub(crate) shared: Arc<Shared>,
    pub(crate) rank: Recipient<Rank>,
}

impl Inspector {
    /// What is believed about a variant, or was at `at`.
    pub async fn beliefs(&self, sku: &str, at: Option<Time>) -> Result<VariantBeliefs, Error> {
        let (world, unknown) = (self.shared.world(), Error::NotFound("SKU"));
        let listed = world.beliefs.product_of(sku);
        let product = match listed {
            Some(product) => product.id().clone(),
            None if at.is_none() => return Err(unknown),
            None => decode_some(self.shared.store().field(&keys::former(sku), keys::RECORD).await?)?.ok_or(unknown)?,
        };
        let present = world.beliefs.product(product.as_str()).map(AsRef::as_ref);
        let dating = if at.is_some() { Dating::Journaled } else { Dating::Latest };
        let (mut figures, mut listing) = (history::figures(present, dating), present.map(Product::listing).cloned());
        let sku = Sku::from(sku);
        if let Some(at) = at {
            let listed_at = listed.and_then(|product| product.variant(sku.as_str())).map(Variant::listed_at);
            listing = self.go_back(&product, &sku, listed_at, at, &mut figures).await?.or(listing);
        }
        let competitors = figures.iter().filter_map(|(figure, seen)| match figure {
            Figure::Rival(name, of) if of.as_ref().is_none_or(|of| *of == sku) => Some((name.clone(), seen.clone())),
            _ => None,
        });
        let competitors = competitors.collect();
        let [price, stock, cost] = own_figures(&sku).map(|figure| figures.remove(&figure));
        let was_listed = listed.and_then(|it| it.variant(sku.as_str())).is_some_and(|it| Some(it.listed_at()) <= at);
        if at.is_some() && !was_listed && price.is_none() && stock.is_none() {
            return Err(Error::NotFound("belief about this SKU at that time"));
        }
        Ok(VariantBeliefs { sku, product, listing, price, stock, cost, competitors })
    }

    /// Returns the texts of that time, if they have changed since.
    async fn go_back(
        &self,
        product: &ProductId,
        sku: &Sku,
        mut listed_at: Option<Time>,
        at: Time,
        figures: &mut Figures,
    ) -> Result<Option<Arc<Listing>>, Error> {
        self.check_kept(at)?;
        let mut listing = None;
        let mut pass = |time: Time, figures: &mut Figures| {
            if listed_at.take_if(|listed_at| time < *listed_at).is_some() {
                figures.retain(|figure, _| !own_figures(sku).contains(figure));
            }
        };
        let undo = |mark: history::Mark| {
            pass(mark.at, figures);
            mark.undo(figures);
            listing = mark.listing.or(listing.take());
        };
        history::walk_back(self.shared.store().as_ref(), product, at, undo).await?;
        pass(at, figures);
        // A product that is gone no longer knows when it came.
        figures.retain(|figure, seen| matches!(figure, Figure::Rival(..)) || seen.observed_at <= at);
        // No mark tells when a competitor's price was last renewed before then.
        figures.values_mut().for_each(|seen| seen.observed_at = seen.observed_at.min(at));
        Ok(listing)
    }

    fn kept_since(&self) -> Time {
        before(Utc::now(), self.shared.deps.tuning.retention.journal)
    }

    fn check_kept(&self, at: Time) -> Result<(), Error> {
        if at < self.kept_since() { Err(Error::Forgotten) } else { Ok(()) }
    }

    /// It begins later than `since` where the product or the retention does.
    pub async fn course(&self, product: &Product, since: Time) -> Result<Course, Error> {
        let (listed_at, now) = (product.variants().iter().map(|variant| variant.listed_at()).min(), Utc::now());
        let since = since.max(self.kept_since()).max(listed_at.unwrap_or(since));
        let (mut figures, finest) = (history::figures(Some(product), Dating::Journaled), (now - since) / POINTS as i32);
        let mut course = Course { since, figures: BTreeMap::new(), doubted: Vec::new() };
        for (figure, seen) in figures.iter().filter(|(figure, _)| matches!(figure, Figure::Rival(..))) {
            let outdated_at = after(seen.observed_at, self.shared.deps.policy.beliefs.competitor_price_max_age);
            course.figures.extend((outdated_at < now).then(|| (figure.clone(), vec![(outdated_at, None)])));
        }
        let visit = |mark: history::Mark| {
            for (figure, before) in &mark.before {
                let (points, value) = (course.figures.entry(figure.clone()).or_default(), figures.get(figure));
                let is_crowded = points.len() >= POINTS && points.last().is_some_and(|(at, _)| *at - mark.at < finest);
                let [value, before] = [value, before.as_ref()].map(|seen| seen.map(|seen| seen.value));
                points.extend((value != before && !is_crowded).then_some((mark.at, value)));
            }
            mark.undo(&mut figures);
            course.doubted.extend(mark.doubted.filter(|_| course.doubted.len() < DOUBTS_KEPT).map(|it| (mark.at, it)));
        };
        history::walk_back(self.shared.store().as_ref(), product.id(), since, visit).await?;
        for (figure, seen) in figures {
            course.figures.entry(figure).or_default().push((since, Some(seen.value)));
        }
        course.figures.values_mut().for_each(|points| points.reverse());
        Ok(course)
    }

    /// All open strategy intentions, then up to `ended` ended ones, the latest first.
    pub async fn strategy_intentions(&self, ended: usize) -> Result<Vec<StrategyIntention>, Error> {
        let world = self.shared.world();
        self.open_and(&world, self.shared.store().marks(keys::ENDED, 0..=i64::MAX, Take::Last(ended)).await?).await
    }

    /// As they are now: all that may have been open at `at`, and up to `ended` that had ended by then.
    pub async fn strategy_intentions_at(&self, at: Time, ended: usize) -> Result<Vec<StrategyIntention>, Error> {
        self.check_kept(at)?;
        let (world, at) = (self.shared.world(), at.timestamp_millis());
        let mut marks = self.shared.store().marks(keys::ENDED, at..=i64::MAX, Take::Last(usize::MAX)).await?;
        marks.extend(self.shared.store().marks(keys::ENDED, 0..=at - 1, Take::Last(ended)).await?);
        self.open_and(&world, marks).await
    }

    async fn open_and(&self, world: &World, marks: Vec<(Bytes, i64)>) -> Result<Vec<StrategyIntention>, Error> {
        let mut ended = Vec::<StrategyIntention>::new();
        for marks in marks.chunks(RECORDS_A_READ) {
            let keys = marks.iter().map(|(id, _)| keys::intention(&String::from_utf8_lossy(id).as_ref().into()));
            let keys = keys.collect_vec();
            let records =
                self.shared.store().fields(&keys.iter().map(|key| (key.as_str(), keys::RECORD)).collect_vec()).await?;
            for record in records.iter().flatten() {
                ended.push(decode(record)?);
            }
        }
        // The store may be ahead of this replica's world.
        let ended_ids: HashSet<_> = ended.iter().map(|ended| ended.id().clone()).collect();
        let open = world.strategy.by_product().flat_map(|(_, intentions)| intentions.all());
        Ok(open.filter(|open| !ended_ids.contains(open.id())).chain(ended).collect())
    }

    pub async fn trail(&self, id: &IntentionId) -> Result<Trail, Error> {
        trail(&self.shared, id).await
    }

    /// The search that the chat uses, best first.
    pub async fn search(&self, text: String, locale: Option<String>, limit: usize) -> Result<Vec<ProductId>, Error> {
        let retriever = self.rank.clone();
        self.shared.admit(async move { retriever.ask(Rank { text, locale, limit }).await }).await
    }
}

fn own_figures(sku: &Sku) -> [Figure; 3] {
    [Figure::Price(sku.clone()), Figure::Stock(sku.clone()), Figure::Cost(sku.clone())]
}

pub(super) async fn trail(shared: &Shared, id: &IntentionId) -> Result<Trail, Error> {
    let world = shared.world();
    let mut fields = shared.store().hash(&keys::intention(id)).await?;
    let intentions = world.strategy.holder_of(id).and_then(|holder| world.strategy.intentions_for(holder));
    let open = intentions.and_then(|intentions| intentions.all().find(|intention| intention.id() == id));
    let intention = decode_some(fields.remove(keys::RECORD))?.or(open).ok_or(Error::NotFound("intention"))?;
    let mut steps: Vec<ShopStep> = fields.values().map(|step| decode(step)).try_collect()?;
    steps.sort_by_key(|step| step.number);
    Ok(Trail { intention, steps })
}
