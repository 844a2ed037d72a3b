//! Orders as the shop has told them, and the request to staff.

use faden_bdi::order::{Parcel, PlacedOrder};
use faden_bdi::request::{Missing, News};
use itertools::Itertools;

use super::Writer;
use crate::action::Action;

const GOODS_TOLD: usize = 3;

impl Writer<'_> {
    pub(super) fn after_sale(&mut self, news: &News) {
        match news {
            News::Orders { orders, others } => {
                orders.iter().for_each(|order| self.order(order));
                self.offer_orders(others, |number| Action::Orders { number: Some(number) });
                self.offer_person();
            }
            News::NoSuchOrder { number } => self.tell("order-unknown", &[("number", number)]),
            News::NoOrders => self.tell("orders-none", &[]),
            News::LogIn => {
                self.tell("orders-log-in", &[]);
                self.wants_login = true;
            }
            News::OrdersUnavailable => self.tell("orders-unavailable", &[]),
            News::PassedOn => self.tell("request-passed-on", &[]),
            News::Added => self.tell("request-added", &[]),
            News::AlreadyPassedOn => self.tell("request-open", &[]),
            News::Attached { number, others } => {
                self.tell(
                    if others.is_empty() { "request-order" } else { "request-order-assumed" },
                    &[("number", number)],
                );
                self.offer_orders(others, |number| Action::Attach { number });
            }
            News::OrderStands => self.tell("request-order-stands", &[]),
            News::ContactNoted { contact } => self.line("request-contact", &[("contact", contact)]),
            News::Ask { missing } => {
                let id = match missing {
                    Missing::Contact => "request-ask-contact",
                    Missing::Explanation => "request-ask-matter",
                    Missing::Both => "request-ask-both",
                };
                self.tell(id, &[]);
                self.suggest("choice-withdraw", Action::Withdraw);
            }
            News::Unreachable => self.tell("request-unreachable", &[]),
            News::Withdrawn => self.tell("request-withdrawn", &[]),
        }
    }

    pub(super) fn offer_person(&mut self) {
        if self.setting.agenda.request().is_none() {
            self.suggest("choice-human", Action::Human);
        }
    }

    fn offer_orders(&mut self, numbers: &[String], action: fn(String) -> Action) {
        for number in numbers {
            self.suggestions.push((self.fill("choice-order", &[("number", number)]), action(number.clone())));
        }
    }

    fn order(&mut self, PlacedOrder { number, placed_at, total, state, payment, goods, parcels }: &PlacedOrder) {
        if self.text.ends_with('\n') {
            self.text.push('\n');
        }
        let named = goods.iter().take(GOODS_TOLD).map(|(name, quantity)| format!("{quantity} × {name}"));
        let goods = named.chain((goods.len() > GOODS_TOLD).then(|| "…".to_owned())).join(", ");
        let (date, total) = (self.date(*placed_at), self.money(*total));
        self.line("order", &[("number", number), ("date", &date), ("state", state)]);
        self.line("order-goods", &[("goods", &goods), ("total", &total)]);
        payment.iter().for_each(|state| self.line("order-payment", &[("state", state)]));
        parcels.iter().for_each(|parcel| self.parcel(parcel));
    }

    fn parcel(&mut self, Parcel { method, state, arrives, tracking }: &Parcel) {
        let state = [state.clone()].into_iter().chain(arrives.map(|days| self.arrival(days))).join(", ");
        self.line("order-delivery", &[("method", method), ("state", &state)]);
        for tracking in tracking {
            self.line("order-tracking", &[("tracking", tracking)]);
            self.links.extend(tracking.starts_with("http").then(|| tracking.clone()));
        }
    }
}
