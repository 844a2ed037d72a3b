//! One shopper in a small shop. A filter stands in for the search, and a list for the shop's cart.

use std::time::Duration;

use faden_bdi::act::{Act, Item, Manner};
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::catalogue::Catalogue;
use faden_bdi::command::{Query, Say, SessionCommand};
use faden_bdi::intention::{Reason, Status};
use faden_bdi::listing::Listing;
use faden_bdi::money::Currency;
use faden_bdi::need::{Need, SIZE, Unmet};
use faden_bdi::order::Orders;
use faden_bdi::percept::{Findings, Percept, ProductSheet, SessionEvent, ShopEvent, VariantSheet};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::Strategy;
use faden_bdi::step::session::{SessionState, Step};
use faden_bdi::time::{Time, after};

/// Id, category and price. Shoes and boots come in the sizes 42 and 43, five of each.
const PRODUCTS: [(&str, &str, u32); 5] = [
    ("FAST", "shoes", 219),
    ("SOFT", "shoes", 199),
    ("WIDE", "shoes", 149),
    ("BOOT", "boots", 259),
    ("LAMP", "lamps", 59),
];

pub struct Chat {
    pub state: SessionState,
    pub policy: Policy,
    /// The most that the shop puts on one line, whatever it is asked for.
    pub line_limit: u32,
    shop: ShopBeliefs,
    now: Time,
}

pub fn need(kind: &str) -> Need {
    Need { kinds: [kind.into()].into(), ..Need::default() }
}

pub fn seek(kind: &str, manner: Manner) -> Act {
    Act::Seek { need: need(kind), manner }
}

/// A product, or with a dash one size of it.
pub fn item(name: &str) -> Item {
    let (product, size) = name.split_once('-').unwrap_or((name, ""));
    let options = (!size.is_empty()).then(|| (SIZE.to_owned(), size.to_owned()));
    Item { options: options.into_iter().collect(), ..Item::of(product.into()) }
}

pub fn add(name: &str) -> Act {
    Act::Add { item: item(name), quantity: None }
}

impl Chat {
    /// The shopper has asked for shoes, and sees three.
    pub fn about_shoes(settings: impl FnOnce(&mut Policy)) -> Self {
        let (state, mut policy, shop) = Default::default();
        settings(&mut policy);
        let mut chat = Self { state, policy, shop, line_limit: u32::MAX, now: "2026-03-02T08:00:00Z".parse().unwrap() };
        for (id, category, price) in PRODUCTS {
            let names = if id == "LAMP" { vec![id.to_owned()] } else { vec![format!("{id}-42"), format!("{id}-43")] };
            let variant = |name: String| VariantSheet {
                options: item(&name).options,
                sku: name.into(),
                price: Some(price.into()),
                stock: Some(5),
                ..VariantSheet::default()
            };
            let listing = Listing { title: id.into(), category: category.into(), ..Listing::default() };
            let variants = names.into_iter().map(variant).collect();
            let sheet = ProductSheet { id: id.into(), shop_id: None, currency: Currency::CHF, listing, variants };
            chat.observe(ShopEvent::listed(sheet));
        }
        chat.say([seek("shoes", Manner::Plain)]);
        chat
    }

    pub fn new() -> Self {
        Self::about_shoes(|_| {})
    }

    pub fn observe(&mut self, event: ShopEvent) {
        self.shop.revise(&Percept::new("feed", self.now, event), self.now, &self.policy);
    }

    pub fn wait(&mut self, time: Duration) {
        self.now = after(self.now, time);
        self.perceive(SessionEvent::Due);
    }

    pub fn say(&mut self, acts: impl Into<Vec<Act>>) -> Vec<Say> {
        let cart = Some(self.state.beliefs.cart().clone());
        self.perceive(SessionEvent::Message { text: String::new(), acts: acts.into(), cart })
    }

    /// Carries out commands until the reply.
    pub fn perceive(&mut self, event: SessionEvent) -> Vec<Say> {
        let (percept, now) = (Percept::new("test", self.now, event), self.now);
        let step = Step { session: &"test".into(), percept: &percept, policy: &self.policy, now };
        let catalogue = Catalogue { beliefs: &self.shop, quotes: Quotes::NONE, now };
        let outcome = match step.run(&mut self.state, catalogue, &Strategy::default()).0.command {
            None => return Vec::new(),
            Some(SessionCommand::Reply { speech }) => return speech,
            Some(SessionCommand::Search { query }) => SessionEvent::Found { findings: self.search(&query) },
            Some(SessionCommand::FindAddOn { .. }) => SessionEvent::Found { findings: Findings::default() },
            Some(SessionCommand::QuoteDelivery { .. }) => SessionEvent::DeliveryQuoted { deliveries: Vec::new() },
            Some(SessionCommand::ReadOrders { .. }) => SessionEvent::OrdersRead { orders: Orders::Unavailable },
            Some(SessionCommand::SetLines { changes }) => {
                let mut cart = self.state.beliefs.cart().clone();
                changes.iter().for_each(|change| cart.set(&change.sku, change.to.min(self.line_limit)));
                SessionEvent::CartWritten { asked: changes, cart: Some(cart) }
            }
        };
        self.perceive(outcome)
    }

    fn search(&self, Query { need, skip, .. }: &Query) -> Findings {
        let members = need.kinds.iter().flat_map(|kind| self.shop.in_category(kind));
        let fitting = members.filter(|product| {
            let mut variants =
                product.variants().iter().filter(|it| it.is_buyable() && need.allows_options(it.options()));
            !skip.contains(product.id()) && variants.any(|it| need.budget.allows(it.price().unwrap().value().amount))
        });
        let products = Vec::from_iter(fitting.map(|product| product.id().clone()));
        let unmet = Vec::from_iter(products.is_empty().then_some(Unmet::Availability));
        Findings { products, unmet, ..Findings::default() }
    }

    /// By subject.
    pub fn purchases(&self) -> Vec<(&str, Status, Reason)> {
        let mut all =
            Vec::from_iter(self.state.agenda.intentions().iter().map(|it| (&*it.subject, it.status(), it.reason())));
        all.sort_by_key(|(subject, ..)| *subject);
        all
    }

    pub fn cart(&self) -> Vec<(&str, u32)> {
        self.state.beliefs.cart().lines.iter().map(|line| (line.sku.as_str(), line.quantity)).collect()
    }
}
