//! All that the model of demand needs to know of one product, as it stands now.

use std::borrow::Cow;

use super::demand::{Demand, Prior, Spell, Tally};
use super::habits::{Habits, Similar};
use super::product::{Product, Variant};
use super::response::Response;
use super::shop::ShopBeliefs;
use crate::market::Threat;
use crate::money::float;
use crate::policy::Policy;
use crate::time::{Time, days_between};

/// A discount is taken to draw on this many products, the nearest in price within its category.
const SIMILAR: usize = 3;

pub(crate) struct Outlook<'a> {
    pub response: &'a Response,
    pub demand: Cow<'a, Demand>,
    pub prior: Prior,
    /// The best guess.
    pub habits: Habits,
    pub similar: Vec<Similar>,
    /// Of an average unit at its list price.
    pub net_price: f32,
    pub margin: f32,
}

/// The share of the variants that can be bought.
pub(super) fn stocked(product: &Product) -> f32 {
    product.variants.iter().filter(|variant| variant.is_buyable()).count() as f32 / product.variants.len().max(1) as f32
}

pub(super) fn undercut(product: &Product, now: Time, policy: &Policy) -> f32 {
    Threat::to(product, now, policy).map_or(0.0, |threat| threat.undercut().max(0.0))
}

/// The net price and the margin of one unit. One of unknown cost is taken to earn nothing.
pub(super) fn earnings(variant: &Variant) -> (f32, f32) {
    let net = variant.price().map_or(0.0, |it| float(it.value.amount) / (1.0 + float(variant.vat_percent) / 100.0));
    let net = if net.is_finite() { net } else { 0.0 };
    (net, variant.cost().map_or(0.0, |cost| net - float(cost.value.amount)))
}

fn mean_earnings(product: &Product) -> (f32, f32) {
    let (each, count) = (product.variants.iter().map(|it| earnings(it)), product.variants.len().max(1) as f32);
    each.fold((0.0, 0.0), |(nets, margins), (net, margin)| (nets + net / count, margins + margin / count))
}

impl ShopBeliefs {
    /// A product that has had no news since the shop's first day has been on sale since, as it is now.
    pub(super) fn demand_of<'a>(
        product: &'a Product,
        response: &Response,
        now: Time,
        policy: &Policy,
    ) -> Cow<'a, Demand> {
        product.demand.as_deref().map_or_else(
            || {
                let since = product.listed_at().max(response.began_at());
                Cow::Owned(Demand::starting(Spell::starting(since, undercut(product, now, policy), stocked(product))))
            },
            Cow::Borrowed,
        )
    }

    fn prior_of(&self, product: &Product, demand: &Demand, response: &Response, now: Time) -> Prior {
        let was_there = product.listed_at() <= response.began_at() || demand.earlier_units > 0.0;
        let earlier_days = if was_there { response.history_days() } else { 0.0 };
        let typical = response.rate(now) / self.products().len().max(1) as f32;
        Prior::new(typical, demand.earlier_units, earlier_days, days_between(response.began_at(), now))
    }

    /// The discounts on similar products are their means from `since` until now. `None` before the first sale.
    pub(crate) fn outlook<'a>(
        &'a self,
        product: &'a Product,
        since: Time,
        now: Time,
        policy: &Policy,
    ) -> Option<Outlook<'a>> {
        let response = self.response()?;
        let (habits, price) = (response.habits(policy.strategy.audience), product.price_of(None)?);
        let similar = self.nearest_in_price(product, SIMILAR).map(|(its_price, other)| {
            let (demand, (net_price, margin)) = (Self::demand_of(other, response, now, policy), mean_earnings(other));
            let discount = other.run.map_or(0.0, |run| run.mean_between(since, now));
            Similar {
                rate: demand.rate(self.prior_of(other, &demand, response, now), &habits),
                undercut: demand.spell.undercut,
                discount,
                price_ratio: float(its_price) / float(price.amount),
                margin: margin - discount * net_price,
            }
        });
        let (demand, (net_price, margin)) = (Self::demand_of(product, response, now, policy), mean_earnings(product));
        let prior = self.prior_of(product, &demand, response, now);
        Some(Outlook { response, demand, prior, habits, similar: similar.collect(), net_price, margin })
    }

    /// What the discount that runs on `product` has done so far.
    pub(crate) fn tally(&self, product: &Product, now: Time, policy: &Policy) -> Option<Tally> {
        let (discount, since) = (product.running_discount()?, product.demand.as_ref().map_or(now, |it| it.spell.since));
        let outlook = self.outlook(product, since, now, policy)?;
        Some(outlook.tally_with(&outlook.demand.spell.counted_to(now), discount))
    }
}

impl Outlook<'_> {
    pub fn undercut(&self) -> f32 {
        self.demand.spell.undercut
    }

    pub fn rate(&self, habits: &Habits) -> f32 {
        self.demand.rate(self.prior, habits)
    }

    /// Units a day with all variants in stock: to those whom the discount does not reach, and to those whom it does.
    pub fn sales(&self, habits: &Habits, undercut: f32, discount: f32) -> (f32, f32) {
        let (rate, pull) = (self.rate(habits), self.habits.pull(discount, &self.similar));
        let own = rate * habits.reached(undercut, discount, pull);
        (rate * habits.unreached(undercut), own + habits.inflow(discount, &self.similar).units)
    }

    /// An order does not say whether it had the discount, so the habits share the units out.
    pub(super) fn tally_with(&self, spell: &Spell, discount: f32) -> Tally {
        let (tally, habits) = (self.demand.tally.unwrap_or_default(), &self.habits);
        let (unreached, reached) = self.sales(habits, spell.undercut, discount);
        let given_away = discount * spell.revenue * reached / (reached + unreached).max(f32::MIN_POSITIVE);
        let pull = habits.pull(0.0, &self.similar);
        let units_without = spell.days * self.rate(habits) * habits.at_list_price(spell.undercut, pull);
        let displaced = spell.days * habits.inflow(discount, &self.similar).displaced_margin;
        Tally {
            units: tally.units + spell.units,
            profit: tally.profit + spell.margin - given_away,
            units_without: tally.units_without + units_without,
            profit_without: tally.profit_without + units_without * self.margin + displaced,
        }
    }
}
