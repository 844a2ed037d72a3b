//! What an answer needs from the shop: its cross-sellings, its shipping terms, and the shopper's orders.

use faden_bdi::delivery::Shipment;
use faden_bdi::id::ProductId;
use faden_bdi::order::Orders;
use faden_bdi::percept::{Findings, Percept, SessionEvent};
use faden_bdi::time::Time;
use faden_text::search::find_add_on;

use super::Retriever;
use crate::ports::shop::{Goods, ShopError};
use crate::session::transaction::SessionTransaction;

impl Retriever {
    /// While the merchant's own choice cannot be read, nothing is offered in its place.
    pub(super) async fn add_on(&self, session: &SessionTransaction, id: ProductId, now: Time) -> Percept<SessionEvent> {
        let mut findings = Findings::default();
        if let Some((request, product)) = session.request.as_ref().zip(session.shop.product(id.as_str()))
            && let Some(chosen) = self.noted(self.shared.deps.shop.cross_sellings(&request.shopper, product).await)
        {
            let found = self
                .in_scene(session, now, move |scene, context| find_add_on(&id, &chosen, context.beliefs.cart(), scene));
            findings = found.await;
        }
        Percept::new("search", now, SessionEvent::Found { findings })
    }

    pub(super) async fn delivery(
        &self,
        session: &SessionTransaction,
        shipment: &Shipment,
        now: Time,
    ) -> Percept<SessionEvent> {
        let (shop, mut deliveries) = (&self.shared.deps.shop, Vec::new());
        let goods = match shipment {
            Shipment::Cart => Some(Goods::Cart),
            Shipment::Variant(sku) => {
                session.shop.product_of(sku.as_str()).and_then(|it| it.variant(sku.as_str())).map(Goods::Variant)
            }
            Shipment::Anything => Some(Goods::Any),
        };
        if let Some((request, goods)) = session.request.as_ref().zip(goods) {
            deliveries = self.noted(shop.deliveries(&request.shopper, goods).await).unwrap_or_default();
        }
        Percept::new(shop.source(), now, SessionEvent::DeliveryQuoted { deliveries })
    }

    pub(super) async fn orders(
        &self,
        session: &SessionTransaction,
        number: Option<&str>,
        now: Time,
    ) -> Percept<SessionEvent> {
        let (shop, mut orders) = (&self.shared.deps.shop, None);
        if let Some(request) = &session.request {
            orders = self.noted(shop.own_orders(&request.shopper, number).await);
        }
        Percept::new(shop.source(), now, SessionEvent::OrdersRead { orders: orders.unwrap_or(Orders::Unavailable) })
    }

    fn noted<T>(&self, answer: Result<T, ShopError>) -> Option<T> {
        self.monitor().report("advice", answer.as_ref().err().and_then(ShopError::as_outage));
        answer.ok()
    }
}
