//! The production core as a policy in the market.

use chrono::TimeDelta;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::command::ShopCommand;
use faden_bdi::id::{ProductId, Source};
use faden_bdi::intention::{Kind, Status};
use faden_bdi::percept::{ClaimedPrice, Percept, ShopNews};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::{Step, Strategy};
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use std::collections::HashMap;

use super::assortment::Assortment;
use super::market::{Merchandiser, Signal, Storefront};

/// 2026-01-01. No figure depends on the date.
pub(super) const START: Time = Time::from_timestamp_nanos(1_767_225_600 * 1_000_000_000);

pub(super) struct Agent<'a> {
    assortment: &'a Assortment,
    places: HashMap<&'a ProductId, usize>,
    policy: Policy,
    beliefs: ShopBeliefs,
    strategy: Strategy,
    source: Source,
    now: Time,
    steps: u64,
}

impl<'a> Agent<'a> {
    pub fn new(assortment: &'a Assortment, policy: Policy) -> Self {
        let places = assortment.sheets.iter().enumerate().map(|(place, sheet)| (&sheet.id, place)).collect();
        let (beliefs, strategy) = Default::default();
        Self { assortment, places, policy, beliefs, strategy, source: "feed".into(), now: START, steps: 0 }
    }

    fn step(&mut self, news: ShopNews, front: &mut Storefront) {
        self.steps += 1;
        let percept = Percept::new(self.source.clone(), self.now, news);
        let revision = self.beliefs.revise(&percept, self.now, &self.policy.beliefs);
        let step = Step { beliefs: &self.beliefs, policy: &self.policy, now: self.now, number: self.steps };
        let decision = self.strategy.reconsider(&percept.content, &revision, step);
        front.tally.deliberations += u64::from(decision.weighed);
        let abandoned =
            decision.shifts.iter().filter(|shift| shift.kind == Kind::Discount && shift.to == Status::Abandoned);
        front.tally.campaigns_abandoned += abandoned.count() as u64;
        for id in &decision.changed {
            let place = self.places[id];
            for (is_steered, variant) in front.steered[place].iter_mut().zip(&self.assortment.sheets[place].variants) {
                *is_steered = self.strategy.steers(id, &variant.sku);
            }
        }
        if !decision.commands.is_empty() {
            self.carry_out(&decision.commands, front);
        }
    }

    fn carry_out(&mut self, commands: &[ShopCommand], front: &mut Storefront) {
        for command in commands {
            front.discounts[self.places[command.product()]] = match command {
                ShopCommand::StartPromotion { percent, .. } => {
                    front.tally.campaigns_started += 1;
                    *percent
                }
                ShopCommand::EndPromotion { .. } => 0,
            };
        }
        let outbox = self.strategy.outbox();
        let done =
            outbox.map(|(product, command)| ShopNews::Done { product: product.clone(), command: command.clone() });
        for news in done.collect::<Vec<_>>() {
            self.step(news, front);
        }
    }

    fn claim(&self, product: usize, price: Option<f64>) -> ClaimedPrice {
        let amount = price.map(|price| Decimal::new((price * 100.0).round() as i64, 2));
        ClaimedPrice { amount, currency: Some(self.assortment.sheets[product].currency) }
    }
}

impl Merchandiser for Agent<'_> {
    fn begin_day(&mut self, day: u32, front: &mut Storefront) {
        self.now = START + TimeDelta::days(day.into());
        if day == 0 {
            for sheet in &self.assortment.sheets {
                self.step(ShopNews::Listed { sheet: sheet.clone().into() }, front);
            }
        }
        let due: Vec<_> = self.strategy.due(&self.beliefs, self.now, &self.policy).cloned().collect();
        for product in due {
            self.step(ShopNews::Due { product }, front);
        }
    }

    fn hear(&mut self, signal: Signal, front: &mut Storefront) {
        let sheets = &self.assortment.sheets;
        let sku = |product: usize, variant: usize| sheets[product].variants[variant].sku.as_str().to_owned();
        let news = match signal {
            Signal::CompetitorPrice { product, competitor, price } => ShopNews::CompetitorPrice {
                subject: sheets[product].id.as_str().to_owned(),
                competitor: competitor.to_string(),
                price: self.claim(product, price),
                evidence: None,
            },
            Signal::OwnPrice { product, variant, price } => {
                ShopNews::Price { subject: sku(product, variant), price: self.claim(product, price) }
            }
            Signal::Stock { product, variant, units } => {
                ShopNews::Stock { subject: sku(product, variant), quantity: units.map(i64::from) }
            }
            Signal::Sold { product, variant } => ShopNews::Sold { subject: sku(product, variant), quantity: 1 },
        };
        self.step(news, front);
    }
}

/// The beliefs of a shop that has just loaded its catalogue.
pub(super) fn believed(assortment: &Assortment, policy: &Policy) -> ShopBeliefs {
    let mut beliefs = ShopBeliefs::default();
    for sheet in &assortment.sheets {
        beliefs.revise(
            &Percept::new("catalog", START, ShopNews::Listed { sheet: sheet.clone().into() }),
            START,
            &policy.beliefs,
        );
    }
    beliefs
}
