//! One session in the production core. A filter stands in for the search, and a list for the shop's cart.

use faden_bdi::act::Act;
use faden_bdi::belief::product::Variant;
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::catalogue::Catalogue;
use faden_bdi::command::{Query, SessionCommand};
use faden_bdi::id::ProductId;
use faden_bdi::intention::Status;
use faden_bdi::need::Unmet;
use faden_bdi::order::Orders;
use faden_bdi::percept::{Findings, OrderLine, Percept, SessionEvent};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::Strategy;
use faden_bdi::step::session::{SessionState, Step};
use faden_bdi::time::{Time, after};

use crate::simulate::agent::START;

#[derive(Default)]
pub(super) struct Counts {
    pub achieved: u32,
    pub abandoned: u32,
    pub expired: u32,
    pub threads_lost: u32,
}

pub(super) struct SimulatedSession<'a> {
    shop: &'a ShopBeliefs,
    policy: &'a Policy,
    replans: bool,
    counts: &'a mut Counts,
    state: SessionState,
    now: Time,
    is_sold_out: bool,
}

impl<'a> SimulatedSession<'a> {
    pub fn new(shop: &'a ShopBeliefs, policy: &'a Policy, replans: bool, counts: &'a mut Counts) -> Self {
        Self { shop, policy, replans, counts, state: SessionState::default(), now: START, is_sold_out: false }
    }

    pub fn say(&mut self, act: Act) {
        let cart = Some(self.state.beliefs.cart().clone());
        self.hear(SessionEvent::Message { text: String::new(), acts: vec![act], cart });
    }

    /// An assistant that plans from the latest message alone has no reason left for the purchase.
    pub fn digress(&mut self, act: Act) {
        if self.replans {
            self.say(Act::GiveUp);
        }
        self.say(act);
    }

    pub fn screen(&self) -> &[ProductId] {
        self.state.agenda.screen()
    }

    pub fn note_lost_thread(&mut self) {
        self.counts.threads_lost += 1;
    }

    /// From now on, searches find nothing that can be bought.
    pub fn sell_out(&mut self) {
        self.is_sold_out = true;
    }

    pub fn order(&mut self) {
        let lines = self.state.beliefs.cart().lines.iter().map(|line| OrderLine {
            is_credited: false,
            sku: line.sku.clone(),
            quantity: line.quantity,
            category: self.shop.product_of(line.sku.as_str()).map(|product| product.category().clone()),
        });
        self.hear(SessionEvent::Ordered { lines: lines.collect() });
    }

    pub fn leave(mut self) {
        self.now = after(self.now, self.policy.chat.purchase_deadline);
        self.hear(SessionEvent::Due);
    }

    fn hear(&mut self, event: SessionEvent) {
        let mut next = Some(event);
        while let Some(event) = next {
            next = self.step(event).and_then(|command| self.carry_out(command));
        }
    }

    fn step(&mut self, event: SessionEvent) -> Option<SessionCommand> {
        let (now, percept) = (self.now, Percept::new("shopper", self.now, event));
        let step = Step { session: &"simulated".into(), percept: &percept, policy: self.policy, now };
        let (decision, _) = step.run(
            &mut self.state,
            Catalogue { beliefs: self.shop, quotes: Quotes::NONE, now },
            &Strategy::default(),
        );
        for change in decision.status_changes {
            match change.to {
                Status::Achieved => self.counts.achieved += 1,
                Status::Abandoned => self.counts.abandoned += 1,
                Status::Expired => self.counts.expired += 1,
                Status::Proposed | Status::Active | Status::Suspended => {}
            }
        }
        decision.command
    }

    fn carry_out(&self, command: SessionCommand) -> Option<SessionEvent> {
        match command {
            SessionCommand::QuoteDelivery { .. } => Some(SessionEvent::DeliveryQuoted { deliveries: Vec::new() }),
            SessionCommand::ReadOrders { .. } => Some(SessionEvent::OrdersRead { orders: Orders::Unavailable }),
            SessionCommand::Search { query } => Some(SessionEvent::Found { findings: self.search(&query) }),
            SessionCommand::FindAddOn { .. } => Some(SessionEvent::Found { findings: Findings::default() }),
            SessionCommand::SetLines { changes } => {
                let mut cart = self.state.beliefs.cart().clone();
                changes.iter().for_each(|change| cart.set(&change.sku, change.to));
                Some(SessionEvent::CartWritten { asked: changes, cart: Some(cart) })
            }
            SessionCommand::Reply { .. } => None,
        }
    }

    fn search(&self, query: &Query) -> Findings {
        let need = &query.need;
        let fits = |variant: &Variant| {
            let is_affordable = variant.price().is_some_and(|price| need.budget.allows(price.value().amount));
            variant.is_buyable() && is_affordable && need.allows_options(variant.options())
        };
        let candidates = need.kinds.iter().flat_map(|kind| self.shop.in_category(kind)).filter(|_| !self.is_sold_out);
        let found = candidates.filter(|product| {
            !query.skip.contains(product.id()) && product.variants().iter().any(|variant| fits(variant))
        });
        let products: Vec<_> = found.take(self.policy.chat.max_products).map(|product| product.id().clone()).collect();
        let unmet = if products.is_empty() { vec![Unmet::Availability] } else { Vec::new() };
        Findings { products, unmet, ..Findings::default() }
    }
}
