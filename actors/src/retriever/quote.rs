//! Asking the shop what one shopper would pay for the products that are new to her turn.

use std::sync::Arc;

use faden_bdi::belief::product::Product;
use faden_bdi::belief::quotes::{Eligibility, Quoted, Subscription};
use faden_bdi::percept::Percept;
use faden_bdi::time::Time;
use itertools::Itertools;

use super::Retriever;
use crate::messages::SessionRevision;
use crate::ports::shop::ShopError;
use crate::session::transaction::SessionTransaction;

impl Retriever {
    pub(super) async fn quote(&self, session: &SessionTransaction, revision: &mut SessionRevision) {
        let new = revision.products.difference(&session.products).filter_map(|id| session.shop.product(id.as_str()));
        let (shop, new) = (&self.shared.deps.shop, new.collect_vec());
        let Some(request) = session.request.as_ref().filter(|request| request.can_quote && !new.is_empty()) else {
            return;
        };
        let variants = new.iter().flat_map(|product| product.variants()).map(Arc::as_ref).collect_vec();
        let subscription = async {
            match new.iter().any(|product| product.promotion().is_some()) {
                // Who cannot be looked up hears of all conditions.
                true => shop.subscription(&request.shopper).await.unwrap_or(Subscription::NotLoggedIn),
                false => Subscription::Unknown,
            }
        };
        let (quoted, subscription) = tokio::join!(shop.quote(&request.shopper, &variants), subscription);
        self.monitor().report("quotes", quoted.as_ref().err().and_then(ShopError::as_outage));
        let eligibility = Eligibility { subscription, displacement: self.shared.world().head.displacement };
        let (quoted, now) = (Quoted { eligibility, ..quoted.unwrap_or_default() }, revision.now);
        let unknown = quoted.shortages.iter().filter(|(sku, _)| revision.quotes.shortage(sku, now).is_none());
        let products = unknown.filter_map(|(sku, _)| session.shop.product_of(sku.as_str()));
        self.read_again(products.unique_by(|product| product.id()).collect(), now).await;
        Arc::make_mut(&mut revision.quotes).revise(&Percept::new(shop.source(), now, quoted), now);
    }

    /// What the shop does not sell to this shopper, it may sell to nobody. Each is read once a minute at most.
    async fn read_again(&self, products: Vec<&Arc<Product>>, now: Time) {
        for key in products.into_iter().filter_map(|product| product.shop_id()) {
            let asked = self.shared.queue.doubt(&format!("{key} {}", now.timestamp() / 60), key).await;
            asked.inspect_err(|error| tracing::debug!(%error, "a product is left to the next reconciliation")).ok();
        }
    }
}
