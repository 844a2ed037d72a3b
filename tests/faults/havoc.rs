//! The faults.

use std::time::{Duration, Instant};

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rustix::process::Signal;
use tokio::time::sleep;

use self::Havoc::*;
use crate::cluster::Cluster;
use crate::model::Mode;
use crate::stand_in::{Answer, Fault};

const CART_WRITE: &str = "/checkout/cart/line-item";
const PROMOTION_WRITE: &str = "/api/promotion";
/// Longer than the shop's lease, and than a turn's claim on its cart.
const FREEZE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug)]
pub enum Havoc {
    Kill,
    /// Both replicas die after the shop has carried out a write on this route, and before its answer.
    KillAfter(&'static str),
    RestartRedis,
    FillRedis,
    CutRedis,
    UpsetShop,
    UpsetModel,
    Freeze,
}

/// Every round holds every fault.
#[rustfmt::skip]
pub const ROUND: [Havoc; 19] = [
    Kill, Kill, Kill, Kill, Kill, Kill, Kill, Kill, KillAfter(CART_WRITE), KillAfter(CART_WRITE),
    KillAfter(PROMOTION_WRITE), RestartRedis, FillRedis, CutRedis, CutRedis, UpsetShop, UpsetShop, UpsetModel, Freeze,
];

impl Havoc {
    pub async fn strike(self, cluster: &mut Cluster, random: &mut ChaCha8Rng) {
        let (replica, moment) = (random.random_range(0..2), Duration::from_millis(random.random_range(50..600)));
        cluster.shop.world().calls.clear();
        match self {
            Kill => cluster.kill(&[replica]).await,
            KillAfter(route) => {
                stall_next(cluster, route).await;
                cluster.kill(&[0, 1]).await;
            }
            RestartRedis => {
                cluster.redis.kill();
                sleep(moment).await;
                cluster.redis.resume();
            }
            FillRedis => {
                cluster.redis.run::<()>(("CONFIG", "SET", "maxmemory", 1));
                sleep(moment).await;
                cluster.redis.run::<()>(("CONFIG", "SET", "maxmemory", 0));
            }
            CutRedis => cluster.proxy.cut(random.random_range(1..8)),
            UpsetShop => {
                let route = ["/", "/api/", "/store-api/", CART_WRITE, PROMOTION_WRITE].choose(random).unwrap();
                cluster.shop.fail(route, (0..6).map(|_| shop_fault(route, random)).collect::<Vec<_>>());
            }
            UpsetModel => {
                let modes = [Mode::Slow(moment * 4), Mode::Failing(500), Mode::Nonsense, Mode::Foreign, Mode::CutOff];
                (0..12).for_each(|_| cluster.model.once(modes.choose(random).unwrap().clone()));
            }
            Freeze => {
                cluster.replicas[replica].freeze();
                sleep(FREEZE + moment).await;
                cluster.replicas[replica].signal(Signal::CONT);
            }
        }
    }
}

/// Returns once a request on `route` has been carried out and hangs, or none has come for a while.
async fn stall_next(cluster: &Cluster, route: &str) {
    cluster.shop.world().faults.clear();
    cluster.shop.fail(route, [Fault::Stall(Duration::from_secs(2))]);
    let deadline = Instant::now() + Duration::from_secs(8);
    while !cluster.shop.world().faults.is_empty() && Instant::now() < deadline {
        sleep(Duration::from_millis(5)).await;
    }
}

fn shop_fault(route: &str, random: &mut ChaCha8Rng) -> Fault {
    let json = |body: &str| Fault::Answer(Answer::body(200, "application/json", body.to_owned()));
    match random.random_range(0..8) {
        0 => Fault::Stall(Duration::from_millis(random.random_range(100..3500))),
        1 => Fault::LostAnswer,
        2 => Fault::Answer(Answer::error(429, "FRAMEWORK__RATE_LIMIT_EXCEEDED", route)),
        3 => Fault::Answer(Answer::page(500, "<h1>Oops</h1>".into())),
        4 => Fault::Answer(Answer::page(200, "<h1>Welcome to nginx</h1>".into())),
        5 => json(r#"{"data": [{"id": "#),
        6 => json(r#"{"data": 7, "lineItems": "none"}"#),
        _ => json("{}"),
    }
}
