//! Looking now and then whether the promotions still hold in the shop, and for orders whose webhooks were lost.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::time::before;
use itertools::Itertools;

use crate::Error;
use crate::leader::Writer;
use crate::ports::shop::Promotion;
use crate::store::unread::Unread;
use crate::supervision::Role;

/// Orders are listed from a little before the last audit, since one may have been saved late.
const ORDER_OVERLAP: Duration = Duration::from_secs(5 * 60);
/// A voucher that the merchant has made since the last audit stacks on a running promotion.
const AUDIT_EVERY: Duration = Duration::from_secs(60);
const OUTBOX_PATIENCE: Duration = Duration::from_secs(5);

pub(crate) async fn run(writer: Arc<Writer>) -> Result<(), Error> {
    let shop = &writer.shared.deps.shop;
    let Some(every) = shop.reconcile_every().filter(|_| shop.has_carts()) else { return std::future::pending().await };
    let mut worlds = writer.shared.worlds.clone();
    let _ = worlds.wait_for(|world| world.head.listed_at.is_some()).await;
    futures_util::try_join!(audit_every(&writer, every.min(AUDIT_EVERY)), super::past_sales::read_once(&writer))
        .map(drop)
}

async fn audit_every(writer: &Arc<Writer>, every: Duration) -> Result<(), Error> {
    let mut worlds = writer.shared.worlds.clone();
    loop {
        // A promotion whose end is still on its way would look like a stray.
        let _ =
            tokio::time::timeout(OUTBOX_PATIENCE, worlds.wait_for(|world| world.strategy.outbox().next().is_none()))
                .await;
        audit(writer).await?;
        let shared = &writer.shared;
        let silence = shared.world().head.silent_since(every, Utc::now()).map(|since| shared.deps.shop.silence(since));
        shared.health.actor(Role::Retriever).report("webhooks", silence);
        tokio::time::sleep(every).await;
    }
}

async fn audit(writer: &Arc<Writer>) -> Result<(), Error> {
    let _alone = writer.promotions.lock().await;
    let (shared, world, now) = (&writer.shared, writer.shared.world(), Utc::now());
    let discounts = world.strategy.by_product().filter_map(|(_, intentions)| intentions.discount.as_ref());
    let running = discounts.filter(|discount| discount.is_active()).filter_map(|discount| {
        let product = world.beliefs.product(discount.plan.product.as_str())?.clone();
        Some(Promotion {
            intention: discount.id.clone(),
            product,
            percent: discount.plan.percent,
            until: discount.deadline,
            audience: discount.plan.audience,
        })
    });
    let running = running.collect_vec();
    writer.renew().await?;
    let audited = shared.deps.shop.audit(&running, before(world.head.audited_at.unwrap_or(now), ORDER_OVERLAP)).await;
    let Ok(mut audit) = shared.health.actor(Role::Retriever).note("audit", audited) else { return Ok(()) };
    shared
        .health
        .actor(Role::Planner)
        .report("shop", Some(audit.warnings.join("; ")).filter(|warnings| !warnings.is_empty()));
    // A promotion that has yet to be created is missing from the shop through no one's hand.
    audit.switched_off.retain(|id| world.strategy.outbox().all(|(_, command)| command.intention() != id));
    writer.submit_switched_off(&audit.switched_off).await?;
    writer
        .amend(|change| {
            change.world.head.audited_at = Some(now);
            change.world.head.displacement = audit.displacement;
            // The margin floor must hold also while no webhook arrives.
            let discounted = running.iter().filter_map(|it| Some(Unread::Product(it.product.shop_id()?.to_owned())));
            Unread::ask(audit.orders.into_iter().map(Unread::Order).chain(discounted).collect(), change);
        })
        .await
}
