//! One session in the production core. A filter stands in for the search, and a list for the shop's cart.

use faden_bdi::act::Act;
use faden_bdi::belief::product::Variant;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::command::{Query, SessionCommand};
use faden_bdi::id::ProductId;
use faden_bdi::intention::Status;
use faden_bdi::percept::{Findings, OrderLine, Percept, SessionNews, Unmet};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::session::{Agenda, Step};
use faden_bdi::shelf::Catalogue;
use faden_bdi::time::{Time, after};

use crate::simulate::agent::START;

#[derive(Default)]
pub(super) struct Counts {
    pub achieved: u32,
    pub abandoned: u32,
    pub expired: u32,
    pub threads_lost: u32,
}

pub(super) struct Visit<'a> {
    shop: &'a ShopBeliefs,
    policy: &'a Policy,
    replans: bool,
    counts: &'a mut Counts,
    beliefs: SessionBeliefs,
    agenda: Agenda,
    now: Time,
    is_sold_out: bool,
}

impl<'a> Visit<'a> {
    pub fn new(shop: &'a ShopBeliefs, policy: &'a Policy, replans: bool, counts: &'a mut Counts) -> Self {
        let (beliefs, agenda) = Default::default();
        Self { shop, policy, replans, counts, beliefs, agenda, now: START, is_sold_out: false }
    }

    pub fn say(&mut self, act: Act) {
        let cart = Some(self.beliefs.cart().clone());
        self.hear(SessionNews::Message { text: String::new(), acts: vec![act], cart });
    }

    /// An assistant that plans from the latest message alone has no reason left for the purchase.
    pub fn digress(&mut self, act: Act) {
        if self.replans {
            self.say(Act::GiveUp);
        }
        self.say(act);
    }

    pub fn screen(&self) -> &[ProductId] {
        self.agenda.screen()
    }

    pub fn note_lost_thread(&mut self) {
        self.counts.threads_lost += 1;
    }

    /// From now on, searches find nothing that can be bought.
    pub fn sell_out(&mut self) {
        self.is_sold_out = true;
    }

    pub fn order(&mut self) {
        let lines = self.beliefs.cart().lines.iter().map(|line| OrderLine {
            sku: line.sku.clone(),
            quantity: line.quantity,
            category: self.shop.product_of(line.sku.as_str()).map(|product| product.category().clone()),
        });
        self.hear(SessionNews::Ordered { lines: lines.collect() });
    }

    pub fn leave(mut self) {
        self.now = after(self.now, self.policy.chat.purchase_deadline);
        self.hear(SessionNews::Due);
    }

    fn hear(&mut self, news: SessionNews) {
        let mut next = Some(news);
        while let Some(news) = next {
            next = self.step(news).and_then(|command| self.carry_out(command));
        }
    }

    fn step(&mut self, news: SessionNews) -> Option<SessionCommand> {
        let (now, percept) = (self.now, Percept::new("shopper", self.now, news));
        self.beliefs.revise(&percept, now);
        let catalogue =
            Catalogue { beliefs: self.shop, strategy: &Default::default(), quotes: &Default::default(), now };
        let shelf = catalogue.shelf(self.agenda.products().iter().chain(&percept.content.products()));
        let step =
            Step { session: &"simulated".into(), beliefs: &self.beliefs, shelf: &shelf, policy: self.policy, now };
        let decision = self.agenda.reconsider(&percept.content, step);
        for shift in decision.shifts {
            match shift.to {
                Status::Achieved => self.counts.achieved += 1,
                Status::Abandoned => self.counts.abandoned += 1,
                Status::Expired => self.counts.expired += 1,
                Status::Proposed | Status::Active | Status::Suspended => {}
            }
        }
        decision.command
    }

    fn carry_out(&self, command: SessionCommand) -> Option<SessionNews> {
        match command {
            SessionCommand::Search { query } => Some(SessionNews::Found { findings: self.search(&query) }),
            SessionCommand::FindAddOn { .. } => Some(SessionNews::Found { findings: Findings::default() }),
            SessionCommand::SetLines { changes } => {
                let mut cart = self.beliefs.cart().clone();
                changes.iter().for_each(|change| cart.set(&change.sku, change.to));
                Some(SessionNews::CartWritten { asked: changes, cart: Some(cart) })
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
