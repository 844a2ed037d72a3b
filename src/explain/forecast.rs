//! The cost model's figures in words, and why a product has no discount.

use faden_actors::world::World;
use faden_bdi::belief::product::Product;
use faden_bdi::forecast::{Forecast, Outcome};
use faden_bdi::id::{IntentionId, ProductId};
use faden_bdi::market::Threat;
use faden_bdi::money::Currency;
use faden_bdi::percept::{Percept, ShopEvent};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::{Blocker, Discount};
use faden_bdi::step::shop::Step;
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Explainer;
use super::words::{percent, say};

/// Why a product has a discount, or none.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Standing {
    #[schema(value_type = String)]
    pub product: ProductId,
    /// The open discount on it, or on its account.
    #[schema(value_type = Option<String>)]
    pub discount: Option<IntentionId>,
    pub lines: Vec<String>,
}

/// An estimate, in whole units and with its sign.
pub(crate) fn signed(amount: Decimal, currency: Currency) -> String {
    let sign = if amount < Decimal::ZERO { '−' } else { '+' };
    format!("{sign}{currency}\u{a0}{}", amount.abs())
}

impl Explainer<'_> {
    /// A catalogue has one, so a product that has gone had it too.
    pub fn currency(self) -> Currency {
        self.beliefs.products().next().map_or(Currency::CHF, |product| product.currency())
    }

    fn whole(self, amount: Decimal) -> String {
        format!("{}\u{a0}{amount}", self.currency())
    }

    pub fn range(self, forecast: &Forecast) -> String {
        let [low, high] = [forecast.low, forecast.high].map(|it| signed(it, self.currency()));
        say!(self.language, "forecast-range", low = low, high = high)
    }

    /// The sum, and what it rests on.
    pub fn forecast(self, forecast: &Forecast) -> [String; 2] {
        let (l, evidence) = (self.language, &forecast.evidence);
        let sum = say!(
            l,
            "forecast",
            percent = percent(forecast.percent),
            gain = signed(forecast.gain, self.currency()),
            range = self.range(forecast),
            days = forecast.days,
            units = forecast.units,
            without = forecast.units_without,
            won = self.whole(forecast.won),
            given = self.whole(forecast.given_away),
            stock = self.whole(forecast.stock),
            cost = self.whole(forecast.campaign_cost),
        );
        let rests_on = say!(
            l,
            "forecast-evidence",
            weekly = evidence.weekly_units,
            lost = percent(evidence.lost_percent),
            sold = evidence.units_sold,
            undercut = evidence.undercut_days,
            discounted = evidence.discount_days,
        );
        [sum, rests_on]
    }

    /// What a discount was expected to earn. Nothing where it only matches the competitor by rule.
    pub fn expectation(self, plan: &Discount) -> impl Iterator<Item = String> {
        let trial = plan.is_trial.then(|| say!(self.language, "forecast-trial"));
        plan.forecast.iter().flat_map(move |forecast| self.forecast(forecast)).chain(trial)
    }

    pub fn outcome(self, outcome: &Outcome) -> String {
        say!(
            self.language,
            "outcome",
            units = outcome.units,
            units_without = outcome.units_without,
            profit = self.whole(outcome.gross_profit),
            profit_without = self.whole(outcome.gross_profit_without),
            cost = self.whole(outcome.campaign_cost),
            gain = signed(outcome.gain(), self.currency()),
        )
    }

    /// It runs ρ on a copy, so that the answer is the present one, also where the journal holds none.
    pub fn standing(self, product: &Product, world: &World, now: Time, policy: &Policy) -> Standing {
        let (l, id, strategy) = (self.language, product.id(), &world.strategy);
        let open = strategy.discount_on(id).or_else(|| strategy.intentions_for(id)?.discount.as_ref());
        let threat = Threat::to(product, now, policy).filter(|threat| threat.undercut_percent() > Decimal::ZERO);
        let lines = match (open, threat) {
            (Some(open), _) => vec![format!("{}.", self.discount(&open.plan)), self.discount_grounds(open)],
            _ if world.beliefs.is_paused() => vec![say!(l, "paused")],
            (None, None) => vec![say!(l, "standing-not-undercut")],
            (None, Some(threat)) => {
                let (mut then, due) =
                    (world.clone(), Percept::new("clock", now, ShopEvent::Due { product: id.clone() }));
                let (_, decision) = Step { percept: &due, policy, now }.run(0, &mut then.beliefs, &mut then.strategy);
                let mut lines = vec![self.undercut(id, &threat)];
                for blocked in &decision.blocked {
                    lines.push(self.blocked(blocked).text);
                    if let Blocker::Unprofitable(forecast) = &blocked.by {
                        lines.extend(self.forecast(forecast));
                    }
                }
                if then.strategy.intentions_for(id).is_some_and(|intentions| intentions.discount.is_some()) {
                    lines.push(say!(l, "standing-next-price"));
                } else if decision.blocked.is_empty() {
                    lines.push(say!(l, "standing-small-gap"));
                }
                lines
            }
        };
        Standing { product: id.clone(), discount: open.map(|open| open.id.clone()), lines }
    }
}
