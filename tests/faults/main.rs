//! Two replicas of the real binary under mixed load, while a seeded sequence of faults hits them, their Redis, the
//! shop and the model. Afterwards the journals and the shop must agree with all that was acknowledged.

#[path = "../support/daemon.rs"]
mod daemon;
#[path = "../support/model.rs"]
mod model;
#[allow(dead_code, reason = "each test crate uses a part")]
#[path = "../shopware/recorded.rs"]
mod recorded;
#[path = "../support/redis.rs"]
mod redis_server;
#[allow(dead_code, unused_imports, reason = "each test crate uses a part")]
#[path = "../shopware/stand_in/mod.rs"]
mod stand_in;

mod cluster;
mod door;
mod feed;
mod havoc;
mod proxy;
mod shopper;

use std::time::Duration;

use futures_util::future::join_all;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tokio_util::sync::CancellationToken;

use self::cluster::Cluster;

const SHOPPERS: u64 = 4;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_acknowledged_is_lost_and_nothing_is_doubled() {
    let (kills, seed) = (setting("FAULT_KILLS", 14), setting("FAULT_SEED", 1));
    println!("{kills} kills, seed {seed}");
    let (mut cluster, calm) = (Cluster::start().await, CancellationToken::new());
    let (door, shop) = (cluster.door.clone(), cluster.shop.clone());
    let random = |stream: u64| ChaCha8Rng::seed_from_u64(seed << 8 | stream);
    let shoppers =
        (0..SHOPPERS).map(|n| tokio::spawn(shopper::shop(door.clone(), shop.clone(), random(n), calm.clone())));
    let shoppers = join_all(shoppers);
    let feed = tokio::spawn(feed::send(door.clone(), shop.clone(), random(SHOPPERS), calm.clone()));

    let (mut random, mut faults) = (random(SHOPPERS + 1), 0);
    while cluster.kills < kills {
        let mut round = havoc::ROUND;
        round.shuffle(&mut random);
        for fault in round {
            tokio::time::sleep(Duration::from_millis(random.random_range(0..500))).await;
            fault.strike(&mut cluster, &mut random).await;
            faults += 1;
        }
    }
    cluster.heal();
    calm.cancel();

    let visits: Vec<_> = shoppers.await.into_iter().flat_map(Result::unwrap).collect();
    let events = feed.await.unwrap();
    let promotions = feed::check(&cluster, &events).await;
    for visit in &visits {
        visit.check(&cluster).await;
    }
    let replay = cluster.faden(0).arg("replay").output().unwrap();
    assert!(replay.status.success(), "{}", String::from_utf8_lossy(&[replay.stdout, replay.stderr].concat()));
    let (turns, units) = visits.iter().fold((0, 0), |sum, visit| (sum.0 + visit.turns(), sum.1 + visit.units));
    assert!(units > 0 && promotions > 0, "the load never got through");
    println!(
        "{} kills in {faults} faults: {} events, {turns} turns, {units} units in carts and {promotions} promotions agree",
        cluster.kills,
        events.len()
    );
}
