//! The production core as a policy in the market.

use std::collections::HashMap;

use chrono::TimeDelta;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::command::ShopCommand;
use faden_bdi::id::{ProductId, Source};
use faden_bdi::intention::{Kind, Status};
use faden_bdi::market::room_percent;
use faden_bdi::percept::{ClaimedPrice, Percept, ProductSheet, ShopEvent};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::Strategy;
use faden_bdi::step::shop::Step;
use faden_bdi::time::Time;
use rust_decimal::Decimal;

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

    fn step(&mut self, event: ShopEvent, front: &mut Storefront) {
        self.steps += 1;
        let percept = Percept::new(self.source.clone(), self.now, event);
        let step = Step { percept: &percept, policy: &self.policy, now: self.now };
        let (_, decision) = step.run(self.steps, &mut self.beliefs, &mut self.strategy);
        front.counters.deliberations += u64::from(decision.weighed);
        let abandoned = decision
            .status_changes
            .iter()
            .filter(|change| change.kind == Kind::Discount && change.to == Status::Abandoned);
        front.counters.campaigns_abandoned += abandoned.count() as u64;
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
                    front.counters.campaigns_started += 1;
                    *percent
                }
                ShopCommand::EndPromotion { .. } => 0,
            };
        }
        let outbox = self.strategy.outbox();
        let done =
            outbox.map(|(product, command)| ShopEvent::Done { product: product.clone(), command: command.clone() });
        for event in done.collect::<Vec<_>>() {
            self.step(event, front);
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
                self.step(ShopEvent::listed(sheet.clone()), front);
            }
        }
        let due: Vec<_> = self.strategy.due(&self.beliefs, self.now, &self.policy).cloned().collect();
        for product in due {
            self.step(ShopEvent::Due { product }, front);
        }
    }

    fn hear(&mut self, signal: Signal, front: &mut Storefront) {
        let sheets = &self.assortment.sheets;
        let sku = |product: usize, variant: usize| sheets[product].variants[variant].sku.as_str().to_owned();
        let event = match signal {
            Signal::CompetitorPrice { product, competitor, price } => ShopEvent::CompetitorPrice {
                subject: sheets[product].id.as_str().to_owned(),
                competitor: competitor.to_string(),
                price: self.claim(product, price),
                evidence: None,
            },
            Signal::OwnPrice { product, variant, price } => {
                ShopEvent::Price { subject: sku(product, variant), price: self.claim(product, price) }
            }
            Signal::Stock { product, variant, units } => {
                ShopEvent::Stock { subject: sku(product, variant), quantity: units.map(i64::from) }
            }
            Signal::Sold { product, variant } => ShopEvent::Sold { subject: sku(product, variant), quantity: 1 },
        };
        self.step(event, front);
    }
}

/// The beliefs of a shop that has just loaded its catalogue.
pub(super) fn believed(assortment: &Assortment, policy: &Policy) -> ShopBeliefs {
    let mut beliefs = ShopBeliefs::default();
    for sheet in &assortment.sheets {
        beliefs.revise(&Percept::new("catalog", START, ShopEvent::listed(sheet.clone())), START, policy);
    }
    beliefs
}

/// By product: the deepest discount that faden's margin floor and settings allow.
pub(super) fn deepest_discounts(assortment: &Assortment, policy: &Policy) -> Vec<u8> {
    let (beliefs, limits) = (believed(assortment, policy), &policy.strategy);
    let deepest = |sheet: &ProductSheet| {
        let product = beliefs.product(sheet.id.as_str()).filter(|product| !product.is_left_alone(limits));
        product.map_or(0, |product| room_percent(product, limits).min(limits.max_discount_percent))
    };
    assortment.sheets.iter().map(deepest).collect()
}
