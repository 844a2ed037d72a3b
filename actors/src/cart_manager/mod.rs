//! The Cart Manager carries out commands on the shop, and reports to the Retriever what really happened.

use std::sync::Arc;

use actix::{Actor, Context};
use chrono::Utc;
use faden_bdi::cart::Cart;
use faden_bdi::command::{LineChange, ShopCommand};
use faden_bdi::percept::{Percept, SessionEvent, ShopEvent};

use crate::Error;
use crate::leader::Writer;
use crate::messages::{Promote, Retrieve, SessionRevision, SetLines, Stimulus};
use crate::ports::shop::{Audit, LineTarget, Promotion, ShopError, Shopper};
use crate::session::transaction::Request;
use crate::shared::Shared;
use crate::supervision::{Recipient, Role, handlers};

#[derive(Clone)]
pub(crate) struct CartManager {
    pub shared: Arc<Shared>,
    pub retrieve: Recipient<Retrieve>,
    /// The way to the Retriever for percepts about the shop.
    pub writer: Arc<Writer>,
}

impl Actor for CartManager {
    type Context = Context<Self>;
}

handlers!(CartManager: SetLines => set_lines, Promote => promote);

impl CartManager {
    async fn set_lines(&self, job: SetLines) -> Result<SessionRevision, Error> {
        let mut cart = None;
        if let Some(Request { shopper, cart: Some(before), .. }) = &job.session.request {
            let written = self.write_lines(&job, shopper, before.clone()).await;
            let outage = written.as_ref().err().and_then(ShopError::as_outage);
            self.shared.health.actor(Role::CartManager).report("carts", outage);
            cart = written.ok();
        }
        let outcome = SessionEvent::CartWritten { asked: job.changes, cart };
        let stimulus = Stimulus::now(self.shared.deps.shop.source(), outcome);
        self.retrieve.ask(Retrieve { session: job.session, stimulus }).await
    }

    /// Gives the cart as read back.
    async fn write_lines(&self, job: &SetLines, shopper: &Shopper, mut cart: Cart) -> Result<Cart, ShopError> {
        for LineChange { sku, from, to, .. } in job.changes.iter().cloned() {
            // An earlier attempt got through, or the shopper has changed the line since: either way it stands.
            if cart.quantity(&sku) != from {
                continue;
            }
            let Some(claim) = job.claim.clone() else {
                cart.set(&sku, to);
                continue;
            };
            let variant = job.session.shop.product_of(sku.as_str()).and_then(|product| product.variant(sku.as_str()));
            let in_cart = cart.lines.iter().find(|line| line.sku == sku).and_then(|line| line.shop_id.as_deref());
            let shop_id = in_cart.or(variant.and_then(|variant| variant.shop_id())).map(str::to_owned);
            let line = LineTarget { sku: sku.clone(), shop_id, quantity: to, claim };
            cart = self.shared.deps.shop.set_line(shopper, &line).await?.named_by(&job.session.shop);
            // Of a swap whose new line the shop has refused, the old line must stay.
            if to > from && cart.quantity(&sku) == from {
                break;
            }
        }
        Ok(cart)
    }

    async fn promote(&self, Promote { holder, command }: Promote) -> Result<Result<Vec<String>, String>, Error> {
        let (shop, world) = (&self.shared.deps.shop, self.shared.world());
        if world.strategy.outbox().all(|(_, open)| *open != command) {
            return Ok(Ok(Vec::new()));
        }
        // A replica that was frozen past its lease finds out here, before it touches the shop.
        self.writer.renew().await?;
        let outcome = match command.clone() {
            ShopCommand::EndPromotion { intention, .. } => {
                shop.end_promotion(&intention).await.map(|()| Audit::default())
            }
            ShopCommand::StartPromotion { intention, product, percent, until, audience } => {
                match world.beliefs.product(product.as_str()) {
                    Some(product) => {
                        shop.start_promotion(&Promotion {
                            intention,
                            product: product.clone(),
                            percent,
                            until,
                            audience,
                        })
                        .await
                    }
                    None => Err(ShopError::Refused(format!("{product} is no longer for sale"))),
                }
            }
        };
        let audit = match outcome {
            Ok(audit) => audit,
            Err(error) => return Ok(Err(error.to_string())),
        };
        let done = Percept::new(shop.source(), Utc::now(), ShopEvent::Done { product: holder, command });
        if !self.writer.submit(vec![done]).await? {
            return Ok(Err("its outcome was quarantined".to_owned()));
        }
        self.writer.submit_switched_off(&audit.switched_off).await.map(|()| Ok(audit.warnings))
    }
}
