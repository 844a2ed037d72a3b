//! The operator's word. It goes through the queue like any percept, so any replica takes it and the journal holds it.

use std::time::Duration;

use faden_bdi::id::IntentionId;
use faden_bdi::percept::{Ruling, ShopNews};
use faden_bdi::reconsider::strategy::StrategyIntention;

use crate::queue::event::{Body, Event};
use crate::{Agent, Error, random_hex};

const PATIENCE: Duration = Duration::from_secs(10);

impl Agent {
    /// Returns the intention as it is afterwards: an approval that no longer fits the beliefs ends it.
    pub async fn rule(&self, id: &IntentionId, ruling: Ruling) -> Result<StrategyIntention, Error> {
        if let Some(product) = self.world().strategy.holder_of(id).cloned() {
            self.order(ShopNews::Ruling { product, intention: id.clone(), ruling }).await?;
        }
        Ok(self.trail(id).await?.intention)
    }

    /// Pausing ends all strategy intentions and their promotions.
    pub async fn pause(&self, paused: bool) -> Result<(), Error> {
        self.order(ShopNews::Pause { paused }).await
    }

    async fn order(&self, news: ShopNews) -> Result<(), Error> {
        let event = Event { source: "operator".into(), id: random_hex(8), time: None, body: Body::Shop(news) };
        let entry = self.queue.push_past_limit(&event).await?;
        let is_taken = self.settled(entry, PATIENCE).await || self.world().head.queue >= entry;
        if is_taken { Ok(()) } else { Err(Error::Backlog) }
    }
}
