//! Reading a connected shop's past orders, once, so that the beliefs about demand have a start.

use std::sync::Arc;
use std::time::Duration;

use chrono::{TimeDelta, Utc};
use faden_bdi::belief::response::HISTORY_DAYS;
use faden_bdi::percept::ShopEvent;

use crate::Error;
use crate::leader::Writer;
use crate::ports::shop::{PastSale, retry_pauses};
use crate::queue::SHOP_SOURCE;
use crate::queue::event::{Body, Event};
use crate::supervision::Role;

/// Later orders come by webhook or with the audit.
const UNTIL_AGO: TimeDelta = TimeDelta::minutes(10);

pub(super) async fn read_once(writer: &Arc<Writer>) -> Result<(), Error> {
    let (shared, mut pauses) = (&writer.shared, retry_pauses());
    while !shared.world().head.has_past_sales {
        let now = Utc::now();
        let read = shared.deps.shop.past_sales(now - TimeDelta::days(HISTORY_DAYS.into())..now - UNTIL_AGO).await;
        let Ok(sales) = shared.health.actor(Role::Retriever).note("past orders", read) else {
            tokio::time::sleep(pauses.next().unwrap_or(Duration::from_secs(60))).await;
            continue;
        };
        // Each has the same id after a crash, and so counts once.
        for PastSale { id, sku, quantity, at } in sales {
            let body = Body::Shop(ShopEvent::SoldEarlier { subject: sku.to_string(), quantity });
            shared.queue.push_past_limit(&Event { source: SHOP_SOURCE.into(), id, time: Some(at), body }).await?;
        }
        writer.amend(|change| change.world.head.has_past_sales = true).await?;
    }
    Ok(())
}
