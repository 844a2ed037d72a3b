//! Discounts and steering, in words.

use faden_actors::admin::inspect::Trail;
use faden_actors::store::journal::ShopStep;
use faden_bdi::belief::{self, Change, Verdict};
use faden_bdi::command::ShopCommand;
use faden_bdi::forecast::Outcome;
use faden_bdi::id::{ProductId, Source};
use faden_bdi::intention::{Intention, Kind, Reason, Status, StatusChange};
use faden_bdi::market::Threat;
use faden_bdi::money::Money;
use faden_bdi::percept::{ClaimedPrice, ShopEvent};
use faden_bdi::reconsider::strategy::{Blocked, Blocker, Discount, StrategyIntention};
use faden_bdi::time::Time;
use itertools::Itertools;

use super::{Explainer, Line, Stage, Step, Why};
use crate::explain::words::{name_of, percent, say, utc};

/// One step may touch every product of a shop.
const LINES_A_STAGE: usize = 8;

pub(crate) fn state_of(intention: &StrategyIntention) -> (Status, Reason, Time) {
    match intention {
        StrategyIntention::Steer(steer) => (steer.status(), steer.reason(), steer.deadline),
        StrategyIntention::Discount(discount) => (discount.status(), discount.reason(), discount.deadline),
    }
}

pub(crate) fn outcome_of(intention: &StrategyIntention) -> Option<&Outcome> {
    let StrategyIntention::Discount(discount) = intention else { return None };
    discount.plan.outcome.as_deref()
}

/// The discounted or steered product, and the undercut one if that is another.
pub(crate) fn products_of(intention: &StrategyIntention) -> [&ProductId; 2] {
    match intention {
        StrategyIntention::Steer(steer) => [&steer.plan.product; 2],
        StrategyIntention::Discount(discount) => [&discount.plan.product, &discount.plan.answers],
    }
}

impl Explainer<'_> {
    pub(super) fn tell_strategy(self, Trail { intention, steps }: &Trail) -> Why {
        let (status, reason, deadline) = state_of(intention);
        let is_unconfirmed = matches!(intention, StrategyIntention::Discount(discount) if !discount.plan.is_running);
        let standing = match status {
            Status::Proposed => say!(self.language, "why-waits", until = utc(deadline)),
            Status::Active if is_unconfirmed => say!(self.language, "why-unconfirmed"),
            Status::Active => say!(self.language, "why-runs", until = utc(deadline)),
            _ => {
                let outcome = outcome_of(intention).map(|outcome| self.outcome(outcome));
                [self.ending(status, reason)].into_iter().chain(outcome).join(" ")
            }
        };
        Why {
            id: intention.id().clone(),
            session: None,
            product: Some(intention.product().clone()),
            title: self.intention(intention),
            status,
            reason,
            grounds: self.grounds(intention),
            steps: steps.iter().map(|step| Step { at: step.now, lines: self.step(step, intention) }).collect(),
            standing,
        }
    }

    pub fn intention(self, intention: &StrategyIntention) -> String {
        match intention {
            StrategyIntention::Steer(steer) => say!(self.language, "why-steer", product = self.name(&steer.subject)),
            StrategyIntention::Discount(discount) => self.discount(&discount.plan),
        }
    }

    pub fn discount(self, plan: &Discount) -> String {
        say!(self.language, "why-discount", percent = percent(plan.percent), product = self.title(&plan.product))
    }

    pub fn grounds(self, intention: &StrategyIntention) -> String {
        match intention {
            StrategyIntention::Steer(steer) => {
                let (product, units) = (self.name(&steer.subject), steer.committed_on.value());
                say!(self.language, "why-steer-grounds", product = product, count = units)
            }
            StrategyIntention::Discount(discount) => self.discount_grounds(discount),
        }
    }

    /// As they were when it was chosen.
    pub fn discount_grounds(self, discount: &Intention<Discount>) -> String {
        let then = &discount.committed_on;
        [self.market(discount, &then.threat, then.room_percent)]
            .into_iter()
            .chain(self.expectation(&discount.plan))
            .join(" ")
    }

    pub(super) fn undercut(self, product: &ProductId, threat: &Threat) -> String {
        say!(
            self.language,
            "why-undercut",
            competitor = threat.competitor,
            product = threat.sku.as_ref().map_or_else(|| self.title(product), |sku| self.name(sku.as_str())),
            theirs = threat.theirs.value(),
            ours = threat.ours,
            gap = percent(threat.undercut_percent()),
        )
    }

    pub fn market(self, discount: &Intention<Discount>, threat: &Threat, room_percent: u8) -> String {
        let (plan, grounds) = (&discount.plan, &discount.committed_on);
        let neighbour = (plan.product != plan.answers).then(|| {
            let scarce = grounds.scarce.iter().take(LINES_A_STAGE).map(|sku| self.name(sku.as_str())).join(", ");
            say!(self.language, "why-neighbour", scarce = scarce, product = self.title(&plan.product))
        });
        let room = say!(self.language, "why-room", room = percent(room_percent));
        [self.undercut(&plan.answers, threat)].into_iter().chain(neighbour).chain([room]).join(" ")
    }

    fn step(self, step: &ShopStep, intention: &StrategyIntention) -> Vec<Line> {
        let ShopStep { percept, revision, decision, .. } = step;
        let heard = self.shop_event(&percept.source, &percept.content);
        if matches!(percept.content, ShopEvent::Done { .. }) {
            return vec![Stage::Outcome.says(heard)];
        }
        let (id, products) = (intention.id(), products_of(intention));
        let is_near = |subject: &str| {
            products.contains(&self.beliefs.resolve(subject).map_or(&subject.into(), |(product, _)| product.id()))
        };
        let mut lines = vec![Stage::Percept.says(heard)];
        if revision.verdict != Verdict::Unchanged(belief::Why::NoClaim) {
            let changes = revision.changes.iter().take(LINES_A_STAGE).map(|change| self.change(change));
            lines.push(Stage::Belief.says(changes.chain([self.verdict(revision.verdict)]).join(" ")));
        }
        let desires =
            decision.desires.iter().filter(|(product, ranking)| products.contains(&product) && !ranking.0.is_empty());
        lines.extend(desires.map(|(product, ranking)| {
            let (product, ranking) = (self.title(product), self.ranking(ranking));
            Stage::Desires.says(say!(self.language, "why-desires", product = product, ranking = ranking))
        }));
        lines.extend(decision.weighed.then(|| Stage::Decision.says(say!(self.language, "why-weighed"))));
        let blocked = decision.blocked.iter().filter(|blocked| products.contains(&&blocked.discount_on));
        for blocked in blocked {
            lines.push(self.blocked(blocked));
            if let Blocker::Unprofitable(forecast) = &blocked.by {
                lines.push(Stage::Decision.says(self.forecast(forecast).join(" ")));
            }
        }
        let others =
            decision.status_changes.iter().filter(|change| change.intention != *id && is_near(&change.subject));
        let others = others.rev().unique_by(|change| &change.intention).take(LINES_A_STAGE);
        lines.extend(others.map(|change| self.other_status_change(change)));
        let own = decision.status_changes.iter().rfind(|change| change.intention == *id);
        lines.extend(own.map(|change| {
            Stage::Decision.says(self.status_change(self.intention(intention), change.to, change.reason))
        }));
        let commands = decision.commands.iter().filter(|command| command.intention() == id);
        lines.extend(commands.map(|command| Stage::Command.says(self.command(command))));
        lines
    }

    fn other_status_change(self, change: &StatusChange) -> Line {
        let what = match change.kind {
            Kind::Steer => say!(self.language, "why-steer", product = self.name(&change.subject)),
            _ => say!(self.language, "why-other-discount", product = self.title(&change.subject.as_str().into())),
        };
        Line {
            see: Some(change.intention.clone()),
            ..Stage::Decision.says(self.status_change(what, change.to, change.reason))
        }
    }

    pub fn blocked(self, Blocked { discount_on, by }: &Blocked) -> Line {
        let see = match by {
            Blocker::Intention(id) => Some(id.clone()),
            _ => None,
        };
        let cause = match &see {
            Some(id) if Kind::Steer.has(id) => say!(self.language, "blocker-steer"),
            _ => self.language.term("blocker", by),
        };
        let text = say!(self.language, "why-blocked", product = self.title(discount_on), cause = cause);
        Line { see, ..Stage::Decision.says(text) }
    }

    pub(super) fn change(self, Change { belief, subject, from, to }: &Change) -> String {
        let what = match belief.as_str() {
            "competitor_price" => say!(self.language, "belief-competitor_price"),
            _ => format!("{} {}", self.language.term("belief", belief), self.name(subject)),
        };
        let [from, to] = [from, to].map(|value| value.clone().unwrap_or_else(|| say!(self.language, "unknown")));
        format!("{what}: {from} → {to}.")
    }

    pub(super) fn command(self, command: &ShopCommand) -> String {
        let product = self.title(command.product());
        match command {
            ShopCommand::StartPromotion { percent: off, until, .. } => {
                say!(self.language, "why-start", product = product, percent = percent(*off), until = utc(*until))
            }
            ShopCommand::EndPromotion { .. } => say!(self.language, "why-end", product = product),
        }
    }

    pub fn shop_event(self, source: &Source, event: &ShopEvent) -> String {
        let l = self.language;
        let nothing = || say!(l, "no-value");
        let claim = |price: &ClaimedPrice| match (price.amount, price.currency) {
            (Some(amount), Some(currency)) if amount.scale() <= 2 => Money::new(amount, currency).to_string(),
            (Some(amount), Some(currency)) => format!("{currency} {amount}"),
            (amount, _) => amount.map_or_else(nothing, |amount| amount.to_string()),
        };
        match event {
            ShopEvent::Listed { sheet, .. } => say!(l, "news-listed", source = source, product = sheet.listing.title),
            ShopEvent::Delisted { product } => say!(l, "news-delisted", product = self.title(product)),
            ShopEvent::Price { subject, price } => {
                say!(l, "news-price", source = source, product = self.name(subject), price = claim(price))
            }
            ShopEvent::Stock { subject, quantity } => {
                let units = quantity.map_or_else(nothing, |units| units.to_string());
                say!(l, "news-stock", source = source, product = self.name(subject), units = units)
            }
            ShopEvent::CompetitorPrice { subject, competitor, price, .. } => {
                let (product, price) = (self.name(subject), claim(price));
                say!(l, "news-competitor", source = source, competitor = competitor, product = product, price = price)
            }
            ShopEvent::CompetitorSoldOut { subject, competitor } => {
                say!(
                    l,
                    "news-competitor-sold-out",
                    source = source,
                    competitor = competitor,
                    product = self.name(subject)
                )
            }
            ShopEvent::Sold { subject, quantity } | ShopEvent::SoldEarlier { subject, quantity } => {
                say!(l, "news-sold", product = self.name(subject), count = quantity)
            }
            ShopEvent::MerchantDecision { decision, .. } => l.term("news-decision", decision),
            ShopEvent::Pause { paused: true } => say!(l, "news-paused"),
            ShopEvent::Pause { paused: false } => say!(l, "news-resumed"),
            ShopEvent::Done { command, .. } => l.term("news-done", &name_of(command)),
            ShopEvent::Due { product } => say!(l, "news-due", product = self.title(product)),
        }
    }
}
