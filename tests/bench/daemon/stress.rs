//! More work than the daemon can do, and the loss of the replica that leads.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;

use crate::daemon::{CATALOG, Daemon, answer, stock};
use crate::load::{demo_visit, events, generated_visit};
use crate::meter::percentile;
use crate::redis_server::Redis;
use crate::rig::{Rig, daemon_on};
use crate::{against_target, catalogue, figure};

pub async fn overload() {
    too_many_shoppers().await;
    flood_of_events().await;
}

async fn too_many_shoppers() {
    let redis = Redis::start();
    let rig = Rig { daemon: Daemon::start(&[("store.url", &redis.url), ("limits.in_flight", "64")]).await, redis };
    let (sessions, [search, ..]) = (rig.open(800).await, demo_visit(0));
    for round in ["first", "second", "third"] {
        let end = Instant::now() + Duration::from_secs(5);
        let press = async |session| {
            let mut statuses = Vec::new();
            while Instant::now() < end {
                statuses.push(answer(rig.daemon.message(session, &json!({"text": search}))).await.0);
            }
            statuses
        };
        let statuses = join_all(sessions.iter().map(press)).await.concat();
        assert!(statuses.iter().all(|status| [200, 503].contains(status)));
        let shed = statuses.iter().filter(|status| **status == 503).count() as f64 / statuses.len() as f64;
        let name = format!("800 clients, 64 in flight, {round} 5 s: {:.0} % shed, memory", 100.0 * shed);
        figure(&name, rig.megabytes(), "MB");
    }
}

async fn flood_of_events() {
    const SKUS: usize = 10_000;
    let file = catalogue::generate(SKUS);
    let rig = Rig::start(&file).await;
    rig.publish(&events(400_000, SKUS));
    let mut latencies = Vec::new();
    while rig.backlog() > 0 {
        latencies.extend(rig.play(&rig.open(5).await, generated_visit).await);
    }
    figure("a turn during a flood of events: median", percentile(&mut latencies, 50), "ms");
    figure("a turn during a flood of events: 99th percentile", percentile(&mut latencies, 99), "ms");
}

pub async fn takeover() {
    let Rig { daemon: leader, redis } = Rig::start(CATALOG).await;
    let follower = daemon_on(&redis, CATALOG).await;
    let start = Instant::now();
    drop(leader);
    follower.observe(stock("KAMM-42", 17)).await;
    against_target("from kill -9 of the leader to the next percept", start.elapsed().as_secs_f64(), "s", ..10.0);
}
