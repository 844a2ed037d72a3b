//! The cost model: what a discount is expected to earn, and what one has earned.

use libm::{hypotf, sqrtf};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::belief::demand::Tally;
use crate::belief::habits::Habits;
use crate::belief::outlook::Outlook;
use crate::belief::product::Product;
use crate::belief::shop::ShopBeliefs;
use crate::money::{decimal, float};
use crate::policy::Policy;
use crate::time::Time;

/// Four in five lie within this many deviations.
const RANGE_DEVIATIONS: f32 = 1.28;
/// The others who find their variant sold out take another, or come back.
const LOST_WHEN_SOLD_OUT: f32 = 0.7;
/// A similar product is taken to earn at least this share of the discounted one's margin. Moving shoppers over from
/// one that earns less is no answer to a competitor, and too uncertain to count as a gain.
const LEAST_DISPLACED: f32 = 0.85;
const SECONDS_A_DAY: f32 = 86_400.0;

/// The extra gross profit of a discount, in whole units of the product's currency.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    pub percent: u8,
    /// `won`, less the three that follow it.
    pub gain: Decimal,
    /// The margin of the extra sales.
    pub won: Decimal,
    /// To those who would have bought this or a similar product anyway.
    pub given_away: Decimal,
    /// The margin of stock that would have sold at its full price.
    pub stock: Decimal,
    pub campaign_cost: Decimal,
    /// The true expectation lies between these four times in five. Chance spreads a single campaign further.
    pub low: Decimal,
    pub high: Decimal,
    /// How long the undercut is expected to last, within the discount's duration.
    pub days: Decimal,
    pub units: Decimal,
    pub units_without: Decimal,
    pub evidence: Evidence,
}

/// What a forecast rests on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The product's, at its list price and with no cheaper competitor.
    pub weekly_units: Decimal,
    /// Of those, to the present undercut.
    pub lost_percent: Decimal,
    /// In the whole shop.
    pub units_sold: u64,
    pub undercut_days: u32,
    pub discount_days: u32,
}

/// A discount that has ended, against what was expected without it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub units: Decimal,
    pub units_without: Decimal,
    pub gross_profit: Decimal,
    /// With what similar products would have earned from its buyers.
    pub gross_profit_without: Decimal,
    pub campaign_cost: Decimal,
}

impl Outcome {
    pub(crate) fn new(tally: Tally, campaign_cost: Decimal) -> Self {
        Self {
            units: decimal(tally.units, 0),
            units_without: decimal(tally.units_without, 1),
            gross_profit: decimal(tally.profit, 0),
            gross_profit_without: decimal(tally.profit_without, 0),
            campaign_cost: campaign_cost.round(),
        }
    }

    pub fn gain(&self) -> Decimal {
        self.gross_profit.saturating_sub(self.gross_profit_without).saturating_sub(self.campaign_cost)
    }
}

impl Forecast {
    /// For a discount that runs already, and so has been paid for.
    pub(crate) fn without_cost(self) -> Self {
        let [gain, low, high] = [self.gain, self.low, self.high].map(|it| it.saturating_add(self.campaign_cost));
        Self { gain, low, high, campaign_cost: Decimal::ZERO, ..self }
    }
}

/// Puts figures on the discounts that one product could get now.
pub(crate) struct Forecaster<'a> {
    outlook: Outlook<'a>,
    policy: &'a Policy,
    undercut: f32,
    days: f32,
    /// Of each variant that can be bought: its share of the product's demand, and its units if they are counted.
    shelves: Vec<(f32, Option<f32>)>,
}

#[derive(Clone, Copy)]
struct Parts {
    units: f32,
    units_without: f32,
    won: f32,
    given_away: f32,
    stock: f32,
}

impl Parts {
    fn gain(self) -> f32 {
        self.won - self.given_away - self.stock
    }
}

impl<'a> Forecaster<'a> {
    /// `answered` is the undercut that the discount answers, which is another product's for a neighbour.
    pub fn new(
        beliefs: &'a ShopBeliefs,
        product: &'a Product,
        answered: f32,
        now: Time,
        policy: &'a Policy,
    ) -> Option<Self> {
        let mut outlook = beliefs.outlook(product, now, now, policy)?;
        outlook.similar.iter_mut().for_each(|other| other.margin = other.margin.max(LEAST_DISPLACED * outlook.margin));
        let weights = || product.variants().iter().map(|it| (1.0 + it.recent_sales(now) as f32, it));
        let total: f32 = weights().map(|(weight, _)| weight).sum();
        let shelves = weights().filter(|(_, variant)| variant.is_buyable());
        let shelves = shelves.map(|(weight, variant)| (weight / total, variant.units().map(|units| units as f32)));
        let duration = policy.strategy.discount_duration.as_secs_f32() / SECONDS_A_DAY;
        let (undercut, days) = (outlook.undercut(), outlook.response.lasting(answered, duration));
        Some(Self { policy, undercut, days, shelves: shelves.collect(), outlook })
    }

    fn parts(&self, habits: &Habits, percent: u8) -> Parts {
        let (outlook, discount) = (&self.outlook, f32::from(percent) / 100.0);
        let days_on_sale = self.days * self.shelves.iter().map(|(share, _)| share).sum::<f32>();
        let ((unreached, before), (_, reached)) =
            (outlook.sales(habits, self.undercut, 0.0), outlook.sales(habits, self.undercut, discount));
        let (extra, rebate) = (reached - before, discount * outlook.net_price);
        let displaced = habits.inflow(discount, &outlook.similar).displaced_margin;
        // The next delivery is as likely on any day within this many. Units that run out before it would have sold.
        let wait = self.policy.strategy.restock_duration.as_secs_f32() / SECONDS_A_DAY;
        let needed = (wait * outlook.rate(habits)).max(f32::MIN_POSITIVE);
        let short = |&(share, units): &(f32, Option<f32>)| {
            let (needed, units) = (share * needed, units?);
            let shortfall = |left: f32| (needed - left.max(0.0)).max(0.0).powi(2) / (2.0 * needed) - left.min(0.0);
            Some(shortfall(units - share * extra * self.days) - shortfall(units))
        };
        Parts {
            units: days_on_sale * (unreached + reached),
            units_without: days_on_sale * (unreached + before),
            won: days_on_sale * extra * (outlook.margin - rebate),
            given_away: days_on_sale * (before * rebate + displaced),
            stock: self.shelves.iter().filter_map(short).sum::<f32>() * outlook.margin * LOST_WHEN_SOLD_OUT,
        }
    }

    /// The one of these depths that earns the most.
    pub fn best(&self, depths: impl Iterator<Item = u8>) -> Option<Forecast> {
        let gains = depths.map(|percent| (self.parts(&self.outlook.habits, percent).gain(), percent));
        gains.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, percent)| self.at(percent))
    }

    pub fn at(&self, percent: u8) -> Forecast {
        let Outlook { response, habits, demand, prior, .. } = &self.outlook;
        let (parts, strategy) = (self.parts(habits, percent), &self.policy.strategy);
        let by_habits = response.deviation(strategy.audience, |habits| self.parts(habits, percent).gain());
        let range = decimal(RANGE_DEVIATIONS * hypotf(by_habits, parts.gain() / sqrtf(demand.weight(*prior))), 0);
        let [won, given_away, stock, campaign_cost] =
            [parts.won, parts.given_away, parts.stock, float(strategy.campaign_cost)].map(|it| decimal(it, 0));
        let gain = [given_away, stock, campaign_cost].into_iter().fold(won, Decimal::saturating_sub);
        Forecast {
            percent,
            gain,
            won,
            given_away,
            stock,
            campaign_cost,
            low: gain.saturating_sub(range),
            high: gain.saturating_add(range),
            days: decimal(self.days, 0),
            units: decimal(parts.units, 1),
            units_without: decimal(parts.units_without, 1),
            evidence: Evidence {
                weekly_units: decimal(7.0 * self.outlook.rate(habits), 1),
                lost_percent: decimal(100.0 * (1.0 - habits.staying(self.undercut)), 0),
                units_sold: response.units(),
                undercut_days: response.undercut_days(),
                discount_days: response.discount_days(),
            },
        }
    }
}
