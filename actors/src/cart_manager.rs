//! The Cart Manager carries out commands on the shop, and reports what really happened.

use std::sync::Arc;

use actix::{Actor, Context, Handler, ResponseFuture};
use faden_bdi::belief::session::Cart;
use faden_bdi::command::{LineChange, ShopCommand};

use crate::Parts;
use crate::shop::{Audit, Claim, LineTarget, Promotion, Shop, ShopError, Shopper};
use crate::supervision::{Job, Ledger, Letter};
use crate::world::World;

pub(crate) struct CartManager {
    shop: Arc<dyn Shop>,
    ledger: Arc<Ledger>,
}

impl CartManager {
    pub fn new(parts: Arc<Parts>, ledger: Arc<Ledger>) -> Self {
        Self { shop: parts.shop.clone(), ledger }
    }
}

impl Actor for CartManager {
    type Context = Context<Self>;
}

/// Gives the cart as read back, or `None` if nobody knows what it holds.
#[derive(Clone)]
pub(crate) struct SetLines {
    pub shopper: Arc<Shopper>,
    pub changes: Vec<LineChange>,
    /// The cart as read in this turn.
    pub cart: Cart,
    /// `None` for a cart that the session keeps: the turn stores what comes back.
    pub claim: Option<Claim>,
    pub world: Arc<World>,
}

impl Job for SetLines {
    type Output = Option<Cart>;
    const NAME: &'static str = "set lines";
    const IS_SLOW: bool = true;
}

impl Handler<Letter<SetLines>> for CartManager {
    type Result = ResponseFuture<Option<Cart>>;

    fn handle(&mut self, letter: Letter<SetLines>, _: &mut Context<Self>) -> Self::Result {
        let (shop, ledger) = (self.shop.clone(), self.ledger.clone());
        letter.open_async(|job| async move {
            let written = set_lines(shop.as_ref(), job).await;
            ledger.report("carts", written.as_ref().err().and_then(ShopError::as_outage));
            written.ok()
        })
    }
}

async fn set_lines(shop: &dyn Shop, job: SetLines) -> Result<Cart, ShopError> {
    let SetLines { shopper, changes, mut cart, claim, world } = job;
    for LineChange { sku, from, to, .. } in changes {
        // An earlier attempt got through, or the shopper has changed the line since: either way it stands.
        if cart.quantity(&sku) != from {
            continue;
        }
        let Some(claim) = &claim else {
            cart.set(&sku, to);
            continue;
        };
        let variant = world.beliefs.product_of(sku.as_str()).and_then(|product| product.variant(sku.as_str()));
        let shop_id = variant.and_then(|variant| variant.shop_id()).map(str::to_owned);
        cart = shop
            .set_line(&shopper, &LineTarget { sku: sku.clone(), shop_id, quantity: to, claim: claim.clone() })
            .await?;
        // Of a swap whose new line the shop has refused, the old line must stay.
        if to > from && cart.quantity(&sku) == from {
            break;
        }
    }
    Ok(cart)
}

#[derive(Clone)]
pub(crate) struct Promote {
    pub command: ShopCommand,
    pub world: Arc<World>,
}

impl Job for Promote {
    type Output = Result<Audit, ShopError>;
    const NAME: &'static str = "promote";
    const IS_SLOW: bool = true;
}

impl Handler<Letter<Promote>> for CartManager {
    type Result = ResponseFuture<Result<Audit, ShopError>>;

    fn handle(&mut self, letter: Letter<Promote>, _: &mut Context<Self>) -> Self::Result {
        let shop = self.shop.clone();
        letter.open_async(|Promote { command, world }| async move {
            match command {
                ShopCommand::EndPromotion { intention, .. } => {
                    shop.end_promotion(&intention).await.map(|()| Audit::default())
                }
                ShopCommand::StartPromotion { intention, product, percent, until } => {
                    let gone = || ShopError::Refused(format!("{product} is no longer for sale"));
                    let product = world.beliefs.product(product.as_str()).ok_or_else(gone)?.clone();
                    shop.start_promotion(&Promotion { intention, product, percent, until }).await
                }
            }
        })
    }
}
