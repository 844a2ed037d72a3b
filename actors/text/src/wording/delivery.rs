//! Shipping costs and times, as the shop has given them.

use faden_bdi::delivery::{Delivery, Shipment};
use faden_bdi::id::Sku;
use faden_bdi::time::Time;
use itertools::Itertools;

use super::Writer;

impl Writer<'_> {
    pub(super) fn delivery(&mut self, shipment: &Shipment, deliveries: &[Delivery]) {
        let skus = match shipment {
            Shipment::Cart => self.setting.beliefs.cart().lines.iter().map(|line| &line.sku).collect_vec(),
            Shipment::Variant(sku) => vec![sku],
            Shipment::Anything => Vec::new(),
        };
        let product = |sku: &Sku| self.setting.offers.variant(sku).map(|(offer, _)| offer);
        let title = skus.first().and_then(|sku| product(sku)).map(|offer| self.title(&offer.id)).unwrap_or_default();
        match shipment {
            Shipment::Cart => self.tell("delivery-cart", &[]),
            Shipment::Variant(_) => self.tell("delivery-product", &[("product", &title)]),
            Shipment::Anything => self.tell("delivery-general", &[]),
        }
        // The shop's dates take no account of a release that is still to come.
        let releases = skus.into_iter().filter_map(product).filter_map(|it| Some((it.listing.released_at?, &it.id)));
        let earliest = deliveries.iter().filter_map(|delivery| Some(delivery.arrives?.0)).min();
        let release = releases.filter(|(at, _)| earliest.is_some_and(|earliest| *at > earliest)).max();
        for delivery in deliveries {
            let terms = self.terms(delivery, delivery.arrives.filter(|_| release.is_none()));
            self.line("delivery-line", &[("method", &delivery.method), ("terms", &terms)]);
        }
        if let Some((at, product)) = release {
            self.tell("delivery-release", &[("product", &self.title(product)), ("date", &self.date(at))]);
        }
        self.tell("delivery-final", &[]);
    }

    fn terms(&self, delivery: &Delivery, arrives: Option<(Time, Time)>) -> String {
        let costs =
            delivery.costs.map(|it| if it.amount.is_zero() { self.fill("delivery-free", &[]) } else { self.money(it) });
        let free_from =
            delivery.free_from.map(|value| self.fill("delivery-free-from", &[("price", &self.money(value))]));
        let dates = arrives.map(|days| self.arrival(days));
        [costs, free_from, delivery.takes.clone(), dates].into_iter().flatten().join(", ")
    }

    pub(super) fn arrival(&self, (first, last): (Time, Time)) -> String {
        let (first, last) = (self.date(first), self.date(last));
        self.fill(if first == last { "delivery-on" } else { "delivery-between" }, &[("first", &first), ("last", &last)])
    }
}
