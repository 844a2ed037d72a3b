//! A turn's cart change. The decision is stored before a shop with carts hears of it, so that it is never made twice.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use faden_bdi::belief::session::Cart;
use faden_bdi::command::LineChange;
use faden_bdi::percept::{Percept, SessionNews};
use faden_bdi::time::after;

use super::identity::Presence;
use super::{Answer, Unfinished};
use crate::Error;
use crate::cart_manager::SetLines;
use crate::retriever::Stimulus;
use crate::shop::Claim;

const RENEW_EVERY: Duration = Duration::from_millis(500);
const CLAIM_LASTS: Duration = Duration::from_secs(2);
/// The time beyond the claim is for its last write to land, and for clocks that differ.
const TAKE_OVER_AFTER: Duration = Duration::from_secs(3);
/// A cart change that is older than this would surprise the shopper.
const LIFETIME: Duration = Duration::from_secs(10 * 60);

impl Presence {
    /// Finishes a turn that a crash or a lost connection cut off around its cart change.
    pub(super) async fn settle(&mut self, unfinished: &Unfinished) -> Result<Answer, Error> {
        let Unfinished { message, changes, since } = unfinished;
        if Utc::now() < after(*since, TAKE_OVER_AFTER) {
            tokio::time::sleep(TAKE_OVER_AFTER / 12).await;
            return Err(Error::Conflict);
        }
        let outcome = match Utc::now() < after(*since, LIFETIME) {
            true => self.write_cart(message, changes.clone()).await?,
            false => self.outcome(changes.clone()),
        };
        let command = self.draft.step(outcome).await?;
        self.carry_out(command, message).await
    }

    pub(super) async fn write_cart(&mut self, message: &str, changes: Vec<LineChange>) -> Result<Stimulus, Error> {
        self.cart = match self.draft.agent.parts.shop.has_carts() {
            true => self.write_to_shop(message, &changes).await?,
            false => self.write_kept_cart(&changes).await?,
        };
        Ok(self.outcome(changes))
    }

    async fn write_to_shop(&mut self, message: &str, changes: &[LineChange]) -> Result<Option<Cart>, Error> {
        let claim = Claim::until(self.claim(message, changes).await?);
        let mut written = std::pin::pin!(self.set_lines(changes, Some(claim.clone())));
        loop {
            match tokio::time::timeout(RENEW_EVERY, &mut written).await {
                Ok(cart) => return cart,
                Err(_) => claim.extend(self.claim(message, changes).await?),
            }
        }
    }

    /// It lands with the turn's reply or not at all, so it needs no claim.
    async fn write_kept_cart(&mut self, changes: &[LineChange]) -> Result<Option<Cart>, Error> {
        Ok(self.set_lines(changes, None).await?.inspect(|cart| self.draft.keep_cart(cart)))
    }

    fn set_lines(
        &mut self,
        changes: &[LineChange],
        claim: Option<Claim>,
    ) -> impl Future<Output = Result<Option<Cart>, Error>> + use<> {
        let (agent, world, shopper) = (self.draft.agent.clone(), self.draft.world.clone(), self.shopper.clone());
        let job = self.cart.take().map(|cart| SetLines { shopper, changes: changes.to_vec(), cart, claim, world });
        async move {
            let Some(job) = job else { return Ok(None) };
            agent.cart_manager.ask(job).await
        }
    }

    /// Returns until when no other replica will take this turn over.
    async fn claim(&mut self, message: &str, changes: &[LineChange]) -> Result<Instant, Error> {
        let (end, since) = (Instant::now() + CLAIM_LASTS, Utc::now());
        self.draft.session.unfinished =
            Some(Unfinished { message: message.to_owned(), changes: changes.to_vec(), since });
        self.draft.commit().await.map(|()| end)
    }

    fn outcome(&self, asked: Vec<LineChange>) -> Stimulus {
        let news = SessionNews::CartWritten { asked, cart: self.cart.clone() };
        Stimulus::News(Arc::new(Percept::new(self.draft.agent.parts.shop.source(), Utc::now(), news)))
    }
}
