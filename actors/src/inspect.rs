//! What an operator can ask. None of it changes anything.

use chrono::Utc;
use faden_bdi::belief::product::Variant;
use faden_bdi::id::{IntentionId, ProductId, SessionId, Sku};
use faden_bdi::reconsider::strategy::StrategyIntention;
use faden_bdi::time::{Time, before};
use itertools::Itertools;
use serde::Serialize;

use crate::retriever::Rank;
use crate::session::Session;
use crate::session::draft::Draft;
use crate::store::history::{self, Figure, Figures, Seen};
use crate::store::journal::ShopStep;
use crate::store::record::{decode, decode_some};
use crate::store::{Take, keys};
use crate::{Agent, Error};

#[derive(Clone, Debug, Serialize)]
pub struct VariantBeliefs {
    pub sku: Sku,
    pub product: ProductId,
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

impl Agent {
    /// What is believed about a variant, or was at `at`.
    pub async fn beliefs(&self, sku: &str, at: Option<Time>) -> Result<VariantBeliefs, Error> {
        let (world, unknown) = (self.world(), Error::NotFound("SKU"));
        let listed = world.beliefs.product_of(sku);
        let product = match listed {
            Some(product) => product.id().clone(),
            None if at.is_none() => return Err(unknown),
            None => decode_some(self.store().field(&keys::former(sku), keys::RECORD).await?)?.ok_or(unknown)?,
        };
        let mut figures = history::figures(world.beliefs.product(product.as_str()).map(AsRef::as_ref));
        let sku = Sku::from(sku);
        if let Some(at) = at {
            let listed_at = listed.and_then(|product| product.variant(sku.as_str())).map(Variant::listed_at);
            self.go_back(&product, &sku, listed_at, at, &mut figures).await?;
        }
        let competitors = figures.iter().filter_map(|(figure, seen)| match figure {
            Figure::Rival(name, of) if of.as_ref().is_none_or(|of| *of == sku) => Some((name.clone(), seen.clone())),
            _ => None,
        });
        let competitors = competitors.collect();
        let [price, stock, cost] = own_figures(&sku).map(|figure| figures.remove(&figure));
        if at.is_some() && price.is_none() && stock.is_none() {
            return Err(Error::NotFound("belief about this SKU at that time"));
        }
        Ok(VariantBeliefs { sku, product, price, stock, cost, competitors })
    }

    async fn go_back(
        &self,
        product: &ProductId,
        sku: &Sku,
        mut listed_at: Option<Time>,
        at: Time,
        figures: &mut Figures,
    ) -> Result<(), Error> {
        if at < before(Utc::now(), self.parts.tuning.retention.journal) {
            return Err(Error::Forgotten);
        }
        let mut pass = |time: Time, figures: &mut Figures| {
            if listed_at.take_if(|listed_at| time < *listed_at).is_some() {
                figures.retain(|figure, _| !own_figures(sku).contains(figure));
            }
        };
        let undo = |mark: history::Mark| {
            pass(mark.at, figures);
            mark.undo(figures);
        };
        history::walk_back(self.store().as_ref(), product, at, undo).await?;
        pass(at, figures);
        Ok(())
    }

    /// All open strategy intentions, then up to `ended` ended ones, the latest first.
    pub async fn strategy_intentions(&self, ended: usize) -> Result<Vec<StrategyIntention>, Error> {
        let world = self.world();
        let marks = self.store().marks(keys::ENDED, 0..=i64::MAX, Take::Last(ended)).await?;
        let keys =
            marks.iter().map(|(id, _)| keys::intention(&String::from_utf8_lossy(id).as_ref().into())).collect_vec();
        let records = self.store().fields(&keys.iter().map(|key| (key.as_str(), keys::RECORD)).collect_vec()).await?;
        let ended: Vec<StrategyIntention> = records.iter().flatten().map(|record| decode(record)).try_collect()?;
        // The store may be ahead of this replica's world.
        let ended_ids: std::collections::HashSet<_> = ended.iter().map(|ended| ended.id().clone()).collect();
        let open = world.strategy.stances().flat_map(|(_, stance)| stance.intentions());
        Ok(open.filter(|open| !ended_ids.contains(open.id())).chain(ended).collect())
    }

    pub async fn trail(&self, id: &IntentionId) -> Result<Trail, Error> {
        let world = self.world();
        let mut fields = self.store().hash(&keys::intention(id)).await?;
        let stance = world.strategy.holder_of(id).and_then(|holder| world.strategy.stance(holder));
        let open = stance.and_then(|stance| stance.intentions().find(|intention| intention.id() == id));
        let intention = decode_some(fields.remove(keys::RECORD))?.or(open).ok_or(Error::NotFound("intention"))?;
        let mut steps: Vec<ShopStep> = fields.values().map(|step| decode(step)).try_collect()?;
        steps.sort_by_key(|step| step.number);
        Ok(Trail { intention, steps })
    }

    pub async fn session(&self, id: &SessionId) -> Result<Session, Error> {
        Ok(Draft::load(self, id, None).await?.ok_or(Error::NotFound("session"))?.0.session)
    }

    /// The search that the chat uses, best first.
    pub async fn search(&self, text: String, locale: String, limit: usize) -> Result<Vec<ProductId>, Error> {
        let world = self.world();
        self.admit(|agent| async move {
            let similar = match &agent.models().embeddings {
                Some(embeddings) => embeddings.nearest(&text).await,
                None => Vec::new(),
            };
            agent.retriever.ask(Rank { world, text, similar, locale, limit, now: Utc::now() }).await
        })
        .await
    }
}

fn own_figures(sku: &Sku) -> [Figure; 3] {
    [Figure::Price(sku.clone()), Figure::Stock(sku.clone()), Figure::Cost(sku.clone())]
}
