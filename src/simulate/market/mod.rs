//! The market, day by day. It sees a policy only through the [`Storefront`].
//!
//! Competitors, arrivals, budgets and delivery times draw from streams that no policy can disturb, so that one
//! seed puts every policy in front of the same people.

mod competitors;
mod shoppers;
mod warehouse;

use competitors::Rivals;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shoppers::{Choice, Crowd, Shelves, Shopper};
use warehouse::Warehouse;

use super::assortment::Assortment;
use super::scenario::Scenario;

const DAYS_PER_YEAR: f64 = 365.0;

/// What a policy is told. `None` is a null in the feed.
#[derive(Clone, Copy)]
pub(super) enum Signal {
    CompetitorPrice { product: usize, competitor: usize, price: Option<f64> },
    OwnPrice { product: usize, variant: usize, price: Option<f64> },
    Stock { product: usize, variant: usize, units: Option<u32> },
    Sold { product: usize, variant: usize },
}

pub(super) trait Merchandiser {
    fn begin_day(&mut self, day: u32, front: &mut Storefront);
    fn hear(&mut self, signal: Signal, front: &mut Storefront);
}

/// All that a policy can do, and the count of what it did.
pub(super) struct Storefront {
    /// By product, in percent.
    pub discounts: Vec<u8>,
    /// By product and variant.
    pub steered: Vec<Vec<bool>>,
    pub counters: Counters,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Counters {
    /// Net revenue less the cost of the goods.
    pub margin: f64,
    pub units_sold: u64,
    pub lost_to_stock_outs: u64,
    pub lost_to_competitors: u64,
    pub campaigns_started: u64,
    pub campaigns_abandoned: u64,
    pub deliberations: u64,
}

impl Counters {
    pub fn gross_profit(&self, campaign_cost: f64) -> f64 {
        self.margin - campaign_cost * self.campaigns_started as f64
    }
}

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Shoppers,
    Competitors,
    Deliveries,
    PriceFeed,
    StockFeed,
    Sessions,
}

pub(super) fn stream(seed: u64, stream: Stream) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream as u64);
    rng
}

/// Whether something that takes `days` on average happens today.
fn happens(rng: &mut ChaCha8Rng, days: f64) -> bool {
    rng.random::<f64>() * days < 1.0
}

struct Market<'a> {
    assortment: &'a Assortment,
    scenario: &'a Scenario,
    policy: &'a mut dyn Merchandiser,
    front: Storefront,
    rivals: Rivals<'a>,
    warehouse: Warehouse<'a>,
    price_feed: ChaCha8Rng,
    stock_feed: ChaCha8Rng,
}

/// Units a day by product under this seed, at list prices and with no competitor. Only the oracle asks.
pub(super) fn usual_sales(scenario: &Scenario, products: usize, seed: u64) -> Vec<f64> {
    Crowd::new(&scenario.shoppers, products, seed).usual_sales()
}

pub(super) fn run(
    assortment: &Assortment,
    scenario: &Scenario,
    seed: u64,
    policy: &mut dyn Merchandiser,
    after_each_day: impl Fn(),
) -> Counters {
    let products = &assortment.products;
    let mut crowd = Crowd::new(&scenario.shoppers, products.len(), seed);
    let steered = products.iter().map(|product| vec![false; product.variants.len()]).collect();
    let mut market = Market {
        assortment,
        scenario,
        policy,
        front: Storefront { discounts: vec![0; products.len()], steered, counters: Counters::default() },
        rivals: Rivals::new(&scenario.competitors, products, seed),
        warehouse: Warehouse::new(&scenario.stock, products, &crowd.usual_sales(), seed),
        price_feed: stream(seed, Stream::PriceFeed),
        stock_feed: stream(seed, Stream::StockFeed),
    };
    for day in 0..scenario.days {
        market.open(day);
        for shopper in crowd.arrivals(products) {
            market.serve(&shopper, day);
        }
        after_each_day();
    }
    market.front.counters
}

impl Market<'_> {
    fn open(&mut self, day: u32) {
        self.policy.begin_day(day, &mut self.front);
        for (product, variant) in self.warehouse.receive(day) {
            self.report_stock(product, variant);
        }
        for (product, competitor, price) in self.rivals.reprice() {
            let price = self.as_reported(price);
            self.policy.hear(Signal::CompetitorPrice { product, competitor, price }, &mut self.front);
        }
        // Our own prices stand still, so the only news about them is the feed's flicker and its correction.
        for (product, listed) in self.assortment.products.iter().enumerate() {
            let (variant, real) = (0, listed.variants[0].price);
            let reported = self.as_reported(real);
            if reported != Some(real) {
                for price in [reported, Some(real)] {
                    self.policy.hear(Signal::OwnPrice { product, variant, price }, &mut self.front);
                }
            }
        }
    }

    fn as_reported(&mut self, price: f64) -> Option<f64> {
        let (feed, luck) = (&self.scenario.feed, self.price_feed.random::<f64>());
        (luck >= feed.null_share)
            .then(|| if luck < feed.null_share + feed.garbled_share { price / 100.0 } else { price })
    }

    fn report_stock(&mut self, product: usize, variant: usize) {
        let Some(units) = self.warehouse.units(product, variant) else { return };
        if self.stock_feed.random_bool(self.scenario.feed.null_share) {
            self.policy.hear(Signal::Stock { product, variant, units: None }, &mut self.front);
        }
        self.policy.hear(Signal::Stock { product, variant, units: Some(units) }, &mut self.front);
    }

    fn serve(&mut self, shopper: &Shopper, day: u32) {
        let products = &self.assortment.products;
        let shelves = Shelves { products, front: &self.front, warehouse: &self.warehouse, rivals: &self.rivals };
        match shopper.choose(&shelves) {
            Choice::Nothing => {}
            Choice::Competitor => self.front.counters.lost_to_competitors += 1,
            Choice::SizeGone => self.front.counters.lost_to_stock_outs += 1,
            Choice::Buy { product, variant, paid_share } => {
                let bought = &products[product].variants[variant];
                self.front.counters.margin += bought.net_price * paid_share - bought.cost;
                self.front.counters.units_sold += 1;
                self.warehouse.take(product, variant, day);
                self.policy.hear(Signal::Sold { product, variant }, &mut self.front);
                self.report_stock(product, variant);
            }
        }
    }
}
