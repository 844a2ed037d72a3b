//! One pass of ρ: from the product that a percept touched to all whose intentions depend on it.

use std::collections::VecDeque;

use super::{Decision, Stance, Step, Strategy};
use crate::belief::product::Product;
use crate::command::ShopCommand;
use crate::desire::{Ranking, Situation, rank};
use crate::id::ProductId;
use crate::market::{Threat, room_percent};
use crate::percept::{Ruling, ShopNews};

/// One discount can displace another only by being deeper, so chains are short. This bounds them anyway.
const MAX_WEIGHINGS: usize = 256;

pub(super) struct Review<'a> {
    pub strategy: &'a mut Strategy,
    pub step: Step<'a>,
    pub decision: Decision,
    to_weigh: VecDeque<ProductId>,
}

impl<'a> Review<'a> {
    pub fn new(strategy: &'a mut Strategy, step: Step<'a>) -> Self {
        Self { strategy, step, decision: Decision::default(), to_weigh: VecDeque::new() }
    }

    pub fn run(mut self, product: &ProductId, news: &ShopNews) -> Decision {
        if let ShopNews::Done { command, .. } = news {
            self.settle(product, command);
            return self.decision;
        }
        self.review_steering(product);
        let holder = self.strategy.discounted.get(product).filter(|holder| *holder != product).cloned();
        for id in std::iter::once(product).chain(&holder) {
            self.check_discount(id);
            self.weigh_later(id);
        }
        if let ShopNews::Ruling { intention, ruling, .. } = news {
            self.follow_ruling(product, intention, *ruling == Ruling::Approve);
        }
        self.wake_those_waiting_for(product);
        for _ in 0..MAX_WEIGHINGS {
            let Some(id) = self.to_weigh.pop_front() else { break };
            self.weigh(&id);
        }
        self.decision
    }

    fn settle(&mut self, holder: &ProductId, command: &ShopCommand) {
        self.edit(holder, |stance, _| {
            stance.outbox.retain(|pending| pending != command);
            if let Some(discount) = stance.discount.as_mut().filter(|discount| discount.id == *command.intention()) {
                discount.plan.is_running = true;
            }
        });
    }

    pub fn weigh_later(&mut self, product: &ProductId) {
        if !self.to_weigh.contains(product) {
            self.to_weigh.push_back(product.clone());
        }
    }

    /// `product` has changed: it may now serve as a neighbour, or be free for a discount of its own.
    pub fn wake_those_waiting_for(&mut self, product: &ProductId) {
        let Some(changed) = self.product(product) else { return };
        let could_use_it = |id: &&ProductId| {
            self.product(id).is_some_and(|waiting| {
                waiting.category() == changed.category() && (*id == product || self.is_neighbour(changed, waiting))
            })
        };
        let woken: Vec<_> = self.strategy.waiting.iter().filter(could_use_it).cloned().collect();
        woken.iter().for_each(|id| self.weigh_later(id));
    }

    pub fn product(&self, id: &ProductId) -> Option<&'a Product> {
        self.step.beliefs.product(id.as_str()).map(AsRef::as_ref)
    }

    pub fn threat(&self, product: &Product) -> Option<Threat> {
        Threat::to(product, self.step.now, self.step.policy)
    }

    /// δ for a product whose scarcest variant has `scarce_units` left.
    pub fn desires(&self, product: &Product, scarce_units: Option<u32>) -> Ranking {
        let policy = self.step.policy;
        // A scarce product is answered through a neighbour, whose room is checked when it is chosen.
        let room = match scarce_units {
            Some(_) => policy.strategy.min_discount_percent,
            None => room_percent(product, &policy.strategy),
        };
        let situation = Situation {
            undercut_percent: self.threat(product).map(|threat| threat.undercut_percent()),
            room_percent: Some(room),
            scarce_units,
            ..Situation::default()
        };
        rank(&situation, policy)
    }

    pub fn edit(&mut self, id: &ProductId, change: impl FnOnce(&mut Stance, &mut Decision)) {
        let before = self.strategy.stance(id);
        let mut stance = before.cloned().unwrap_or_default();
        change(&mut stance, &mut self.decision);
        if *before.unwrap_or(&Stance::default()) != stance {
            self.strategy.put(id, stance);
            if !self.decision.changed.contains(id) {
                self.decision.changed.push(id.clone());
            }
        }
    }

    pub fn seed(&self) -> String {
        format!("{} {}", self.step.number, self.decision.shifts.len())
    }
}
