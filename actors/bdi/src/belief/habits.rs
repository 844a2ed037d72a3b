//! The model of demand: how shoppers answer to a cheaper competitor and to a discount. All shares are fractions.

use libm::expf;

/// A discount wins most of the shoppers that it can win within about this depth.
const REACH_DEPTH: f32 = 0.2;
/// What a first choice is worth over a similar product, on average.
const PREFERENCE: f32 = 0.12;

/// One guess at what is to be learned about a shop's shoppers.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    /// The share who would buy from a competitor.
    pub comparing: f32,
    /// The premium that those pay to buy here, on average.
    pub loyalty: f32,
    /// The share who get a discount.
    pub reach: f32,
    /// By how many percent a price that is one percent lower widens the circle of those who can afford it.
    pub elasticity: f32,
    /// The share who would take a similar product.
    pub switching: f32,
}

/// A product near in price and of the same category, as the product in question sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Similar {
    /// Its usual units a day.
    pub rate: f32,
    pub undercut: f32,
    pub discount: f32,
    /// Its price over that of the product in question.
    pub price_ratio: f32,
    /// What a unit of it earns at its discount.
    pub margin: f32,
}

/// Units a day that a discount draws from those who came for similar products.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Inflow {
    pub units: f32,
    /// What the similar products would have earned with some of them.
    pub displaced_margin: f32,
}

fn tempted(advantage: f32) -> f32 {
    1.0 - expf(-advantage.max(0.0) / PREFERENCE)
}

impl Habits {
    /// The share who stay although a competitor is this much cheaper.
    pub fn staying(&self, undercut: f32) -> f32 {
        1.0 - self.comparing * (1.0 - expf(-undercut.max(0.0) / self.loyalty))
    }

    /// How many can afford the product, for each who can at its list price. A dearer product has a negative discount.
    fn affording(&self, discount: f32) -> f32 {
        if discount < 0.0 {
            return expf(self.elasticity * discount);
        }
        1.0 + self.elasticity * REACH_DEPTH * (1.0 - expf(-discount / REACH_DEPTH))
    }

    /// The share of those who would switch that discounts on similar products draw away.
    pub(crate) fn pull(&self, discount: f32, similar: &[Similar]) -> f32 {
        let of = |other: &Similar| {
            let affordable = self.affording(1.0 - (1.0 - other.discount) * other.price_ratio.max(1.0));
            tempted(other.discount - discount) * affordable.min(1.0)
        };
        1.0 - similar.iter().map(|other| 1.0 - of(other)).product::<f32>()
    }

    /// Sales to those whom a discount does not reach, as a share of the usual.
    pub(crate) fn unreached(&self, undercut: f32) -> f32 {
        (1.0 - self.reach) * self.staying(undercut)
    }

    /// Sales to those whom it reaches, likewise.
    pub(crate) fn reached(&self, undercut: f32, discount: f32, pull: f32) -> f32 {
        self.reach * self.staying(undercut - discount) * self.affording(discount) * (1.0 - self.switching * pull)
    }

    pub(crate) fn at_list_price(&self, undercut: f32, pull: f32) -> f32 {
        self.staying(undercut) * (1.0 - self.reach * self.switching * pull)
    }

    pub(crate) fn inflow(&self, discount: f32, similar: &[Similar]) -> Inflow {
        let mut inflow = Inflow::default();
        for other in similar.iter().filter(|other| other.discount < discount) {
            let (open, advantage) = (other.rate * self.reach * self.switching, discount - other.discount);
            let (gap, buying) = (other.undercut - other.discount, self.affording(other.discount));
            let affording = self.affording(1.0 - (1.0 - discount) / other.price_ratio.min(1.0));
            let switching = open * tempted(advantage) * affording.min(buying);
            let priced_out = open * (affording - buying).max(0.0);
            inflow.units += switching * self.staying(gap - advantage / 2.0) + priced_out * self.staying(gap);
            inflow.displaced_margin += switching * self.staying(gap) * other.margin;
        }
        inflow
    }
}
