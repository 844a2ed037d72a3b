//! How deep a discount should be, if any: by the cost model, or by matching the competitor.

use rust_decimal::{Decimal, dec};

use super::review::Review;
use super::{Awaited, Blocker, Discount, Inputs};
use crate::belief::product::Product;
use crate::forecast::{Forecast, Forecaster};
use crate::id::ProductId;
use crate::intention::{Intention, Reason};
use crate::market::Threat;
use crate::policy::Mode;

/// The best of many forecasts tends to be one that errs upwards, so this share of its range is taken off.
/// A trial may fall short by as much.
const CAUTION: Decimal = dec!(0.35);

impl<'a> Review<'a> {
    /// Whether the cost model decides. Until there are sales to go by, the competitor is matched.
    pub(super) fn weighs_profit(&self) -> bool {
        let Inputs { beliefs, policy, now, .. } = self.inputs;
        policy.seeks_profit() && beliefs.response().is_some_and(|response| response.is_telling(now))
    }

    /// `matching` is the plan that meets the competitor, and the deepest that is considered.
    pub(super) fn choose_depth(
        &mut self,
        matching: Discount,
        target: &'a Product,
        threat: &Threat,
    ) -> Result<Discount, Awaited> {
        let Inputs { beliefs, policy, now, .. } = self.inputs;
        let forecaster = self.weighs_profit().then(|| Forecaster::new(beliefs, target, threat.undercut(), now, policy));
        let Some(forecaster) = forecaster.flatten() else { return self.match_competitor(matching) };
        let holder = matching.answers.clone();
        let best = forecaster.best(self.limits.min_discount_percent..=matching.percent).ok_or(Awaited::Market)?;
        let running = self.discount_for(&holder).filter(|it| it.is_active() && it.plan.product == matching.product);
        let has_narrowed = running
            .is_some_and(|it| self.is_material(it.committed_on.threat.undercut_percent() - threat.undercut_percent()));
        let kept = running.map(|it| forecaster.at(it.plan.percent).without_cost());
        if kept.is_some() && beliefs.tally(target, now, policy).is_some_and(|tally| tally.is_clear_loss()) {
            // The model would start it again, so it counts as turned down until the market moves.
            let grounds = self.product(&holder).and_then(|product| self.grounds_for(product));
            self.edit(&holder, |intentions, _| intentions.declined = grounds);
            self.end_discounts(&holder, Reason::Losing, |_| true);
            return Err(Awaited::Market);
        }
        let to_beat = kept.as_ref().map_or(Decimal::ZERO, |kept| kept.gain.max(Decimal::ZERO));
        let caution = best.gain.saturating_sub(best.low) * CAUTION;
        let pays =
            best.gain.saturating_sub(caution) > to_beat && kept.as_ref().is_none_or(|it| it.percent != best.percent);
        let may_pay = kept.is_none() && best.gain > -caution && beliefs.response().is_some_and(|it| it.is_thin());
        let is_losing = |kept: &Forecast| kept.high < Decimal::ZERO || (has_narrowed && kept.gain < Decimal::ZERO);
        // In `propose` mode, its successor may be long in coming.
        if let Some(losing) = kept.clone().filter(|kept| is_losing(kept) && !(pays && self.limits.mode == Mode::Auto)) {
            self.end_discounts(&holder, Reason::Unprofitable, Intention::is_active);
            self.block(target.id(), Blocker::Unprofitable(losing.into()));
        }
        if pays || (may_pay && self.has_place_for_trial(&holder)) {
            let plan = Discount { percent: best.percent, is_trial: !pays, forecast: Some(best.into()), ..matching };
            return if self.keep_proposal(&plan, &forecaster, to_beat) { Err(Awaited::Market) } else { Ok(plan) };
        }
        self.end_discounts(&holder, Reason::Unprofitable, |it| !it.is_active() || it.plan.product != *target.id());
        if kept.is_none() {
            self.block(target.id(), Blocker::Unprofitable(best.into()));
        }
        match may_pay && self.limits.max_trials > 0 {
            true => self.wait_for(Awaited::Trial, target.id(), Blocker::TooManyTrials),
            false => Err(Awaited::Market),
        }
    }

    /// Where orders come in, matching without a forecast is a trial.
    fn match_competitor(&mut self, matching: Discount) -> Result<Discount, Awaited> {
        self.justify_switch(&matching)?;
        let is_trial = self.inputs.policy.seeks_profit() && self.inputs.beliefs.response().is_some();
        if is_trial && !self.has_place_for_trial(&matching.answers) {
            return self.wait_for(Awaited::Trial, &matching.product, Blocker::TooManyTrials);
        }
        Ok(Discount { is_trial, ..matching })
    }

    /// A proposal that is about as good as `best` stays with a new forecast, so that the merchant is not asked anew
    /// each day. Returns whether there is one.
    fn keep_proposal(&mut self, best: &Discount, forecaster: &Forecaster, to_beat: Decimal) -> bool {
        let proposal = self.latest_for(&best.answers).filter(|it| !it.is_active() && it.plan.product == best.product);
        let is_near = |percent: &u8| percent.abs_diff(best.percent) <= self.limits.switch_cost_percent;
        let forecast = proposal.map(|it| it.plan.percent).filter(is_near).map(|percent| forecaster.at(percent));
        let Some(forecast) = forecast.filter(|it| if best.is_trial { it.high } else { it.gain } > to_beat) else {
            return false;
        };
        self.edit(&best.answers, |intentions, _| {
            if let Some(proposal) = intentions.successor.as_mut().or(intentions.discount.as_mut()) {
                (proposal.plan.is_trial, proposal.plan.forecast) = (best.is_trial, Some(forecast.into()));
            }
        });
        true
    }

    /// A product keeps its place when its trial is replaced.
    pub(super) fn has_place_for_trial(&self, holder: &ProductId) -> bool {
        self.strategy.trials.contains(holder) || self.strategy.trials.len() < self.limits.max_trials
    }
}
