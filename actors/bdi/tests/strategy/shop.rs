//! A small shop around the core, with a clock that the test moves.

use std::time::Duration;

use faden_bdi::belief::Verdict;
use faden_bdi::belief::shop::{Revision, ShopBeliefs};
use faden_bdi::id::{IntentionId, ProductId};
use faden_bdi::intention::{Intention, Kind, Reason, Status, StatusChange};
use faden_bdi::listing::Listing;
use faden_bdi::money::{Currency, Money};
use faden_bdi::percept::{MerchantDecision, Percept, ProductSheet, ShopEvent, VariantSheet};
use faden_bdi::policy::{Commitment, Mode, Policy, StrategyPolicy};
use faden_bdi::reconsider::strategy::{Blocker, Decision, Discount, Strategy};
use faden_bdi::step::shop::Step;
use faden_bdi::time::{Time, after};
use rust_decimal::{Decimal, dec};

pub const COMMITMENTS: [Commitment; 3] = [Commitment::Blind, Commitment::SingleMinded, Commitment::OpenMinded];
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
pub const NONE: [&str; 0] = [];

/// Id, category, gross price and net cost. Each comes in three sizes, twenty of each.
pub const PRODUCTS: [(&str, &str, u32, u32); 5] = [
    ("FLAG", "Shoes > Trail", 219, 120),
    ("NEAR", "Shoes > Trail", 229, 125),
    ("FAR", "Shoes > Trail", 205, 115),
    ("THIN", "Shoes > Trail", 129, 93),
    ("BOOT", "Shoes > Hiking", 220, 110),
];
pub const SIZES: [u32; 3] = [42, 43, 44];

pub fn sheet(id: &str) -> ProductSheet {
    let (_, category, price, cost) = PRODUCTS.into_iter().find(|product| product.0 == id).unwrap_or(PRODUCTS[0]);
    let variants = SIZES.map(|size| VariantSheet {
        sku: format!("{id}-{size}").into(),
        options: [("size".to_owned(), size.to_string())].into(),
        price: Some(price.into()),
        cost: Some(cost.into()),
        vat_percent: dec!(8.1),
        stock: Some(20),
        ..VariantSheet::default()
    });
    let listing =
        Listing { title: id.into(), brand: format!("{id} AG"), category: category.into(), ..Listing::default() };
    ProductSheet { id: id.into(), shop_id: None, currency: Currency::CHF, listing, variants: variants.into() }
}

pub fn francs(amount: impl Into<Decimal>) -> Money {
    Money::new(amount.into(), Currency::CHF)
}

pub fn rival(subject: &str, competitor: &str, amount: impl Into<Decimal>) -> ShopEvent {
    let (subject, competitor) = (subject.into(), competitor.into());
    ShopEvent::CompetitorPrice { subject, competitor, price: francs(amount).into(), evidence: None }
}

#[derive(Clone)]
pub struct Shop {
    pub beliefs: ShopBeliefs,
    pub strategy: Strategy,
    pub policy: Policy,
    pub now: Time,
    pub status_changes: Vec<StatusChange>,
    steps: u64,
}

impl Shop {
    /// In `auto` mode, unless `settings` says otherwise.
    pub fn with(settings: impl FnOnce(&mut StrategyPolicy)) -> Self {
        let mut policy = Policy::default();
        policy.strategy.mode = Mode::Auto;
        settings(&mut policy.strategy);
        policy.strategy.check().unwrap();
        let (beliefs, strategy, status_changes) = Default::default();
        let mut shop =
            Self { beliefs, strategy, policy, now: "2026-03-02T08:00:00Z".parse().unwrap(), status_changes, steps: 0 };
        for (id, ..) in PRODUCTS {
            shop.list(id, |_| {});
        }
        shop
    }

    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn proposing() -> Self {
        Self::with(|settings| settings.mode = Mode::Propose)
    }

    pub fn committed(commitment: Commitment) -> Self {
        Self::with(|settings| settings.commitment = commitment)
    }

    /// One step of the core. Its commands stay unconfirmed.
    pub fn step(&mut self, percept: &Percept<ShopEvent>) -> (Revision, Decision) {
        self.steps += 1;
        let step = Step { percept, policy: &self.policy, now: self.now };
        let (revision, decision) = step.run(self.steps, &mut self.beliefs, &mut self.strategy);
        self.status_changes.extend(decision.status_changes.clone());
        (revision, decision)
    }

    pub fn verdict(&mut self, event: ShopEvent, age: Duration) -> Verdict {
        self.step(&Percept::new("feed", faden_bdi::time::before(self.now, age), event)).0.verdict
    }

    pub fn hear(&mut self, event: ShopEvent) -> Decision {
        self.now = after(self.now, Duration::from_secs(1));
        let (_, decision) = self.step(&Percept::new("feed", self.now, event));
        let outbox: Vec<_> =
            self.strategy.outbox().map(|(product, command)| (product.clone(), command.clone())).collect();
        for (product, command) in outbox {
            self.step(&Percept::new("shop", self.now, ShopEvent::Done { product, command }));
        }
        decision
    }

    pub fn list(&mut self, id: &str, change: impl FnOnce(&mut ProductSheet)) -> Decision {
        let mut sheet = sheet(id);
        change(&mut sheet);
        self.hear(ShopEvent::listed(sheet))
    }

    pub fn undercut(&mut self, subject: &str, amount: u32) -> Decision {
        self.hear(rival(subject, "rival", amount))
    }

    pub fn price(&mut self, subject: &str, amount: u32) -> Decision {
        self.hear(ShopEvent::Price { subject: subject.into(), price: francs(amount).into() })
    }

    pub fn stock(&mut self, sku: &str, quantity: i64) -> Decision {
        self.hear(ShopEvent::Stock { subject: sku.into(), quantity: Some(quantity) })
    }

    pub fn rule(&mut self, intention: &IntentionId, decision: MerchantDecision) -> Decision {
        let product = self.strategy.holder_of(intention).cloned().unwrap_or("FLAG".into());
        self.hear(ShopEvent::MerchantDecision { product, intention: intention.clone(), decision, terms: None })
    }

    pub fn due(&self) -> Vec<ProductId> {
        self.strategy.due(&self.beliefs, self.now, &self.policy).cloned().collect()
    }

    pub fn wait_days(&mut self, days: u32) {
        self.now = after(self.now, DAY * days);
        for product in self.due() {
            self.hear(ShopEvent::Due { product });
        }
    }

    /// As at a restart with other settings, or after a pause.
    pub fn review_all(&mut self) {
        for (id, ..) in PRODUCTS {
            self.hear(ShopEvent::Due { product: id.into() });
        }
    }

    pub fn open_discounts(&self) -> impl Iterator<Item = &Intention<Discount>> {
        self.strategy.by_product().flat_map(|(_, intentions)| intentions.discounts())
    }

    /// Such as `FLAG 14`, with a question mark for a proposal.
    pub fn discounts(&self) -> Vec<String> {
        let spell = |discount: &Intention<Discount>| {
            format!("{} {}{}", discount.subject, discount.plan.percent, if discount.is_active() { "" } else { "?" })
        };
        self.open_discounts().map(spell).collect()
    }

    pub fn latest_discount(&self) -> IntentionId {
        self.open_discounts().last().unwrap().id.clone()
    }

    pub fn steers(&self) -> Vec<&str> {
        self.strategy
            .by_product()
            .flat_map(|(_, intentions)| &intentions.steers)
            .map(|steer| steer.subject.as_str())
            .collect()
    }

    pub fn discounts_ever(&self) -> usize {
        self.status_changes.iter().filter(|change| change.kind == Kind::Discount && change.from.is_none()).count()
    }

    pub fn ends(&self, kind: Kind) -> Vec<(Status, Reason)> {
        let ends = self.status_changes.iter().filter(|change| change.kind == kind && !change.to.is_open());
        ends.map(|change| (change.to, change.reason)).collect()
    }
}

pub fn blockers(decision: &Decision) -> Vec<Blocker> {
    decision.blocked.iter().map(|blocked| blocked.by.clone()).collect()
}
