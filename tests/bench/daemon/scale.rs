//! What grows with the catalogue.

use std::time::Instant;

use tempfile::NamedTempFile;

use crate::load::{events, generated_visit};
use crate::redis_server::Redis;
use crate::rig::{Rig, daemon_on};
use crate::rounds::{ROUNDS, median_round};
use crate::{against_target, catalogue, figure, meter};

pub async fn catalogue() {
    let (small, large) = (with_catalogue(10_000).await, with_catalogue(100_000).await);
    let growths = [("a turn", 2.0), ("a percept", 2.0), ("memory", 10.0)];
    for (index, (name, limit)) in growths.into_iter().enumerate() {
        against_target(&format!("growth of {name}"), large[index] / small[index], "×", ..limit);
    }
    against_target("peak memory at 100,000 SKUs", large[2], "MB", ..500.0);
    start_up().await;
}

async fn with_catalogue(skus: usize) -> [f64; 3] {
    let file = catalogue::generate(skus);
    let rig = Rig::start(&file).await;
    let (turn, events) = (rig.turn_cpu_us(600, generated_visit).await, events(100_000, skus));
    let percept = rig.cpu_us(events.len(), rig.work_off(&events)).await;
    let peak = meter::megabytes(rig.daemon.pid(), "VmHWM");
    figure(&format!("{skus} SKUs: CPU for a turn"), turn, "µs");
    figure(&format!("{skus} SKUs: CPU for a percept"), percept, "µs");
    figure(&format!("{skus} SKUs: peak memory"), peak, "MB");
    [turn, percept, peak]
}

async fn start_up() {
    let (small, large, mut rounds) = (catalogue::generate(10_000), catalogue::generate(100_000), Vec::new());
    let seconds = async |file: &NamedTempFile| {
        let (redis, start) = (Redis::start(), Instant::now());
        let _daemon = daemon_on(&redis, file).await;
        start.elapsed().as_secs_f64()
    };
    for _ in 0..ROUNDS {
        rounds.push((seconds(&large).await, seconds(&small).await));
    }
    let (large, small) = median_round(rounds);
    figure("10000 SKUs: start-up on an empty Redis", small, "s");
    figure("100000 SKUs: start-up on an empty Redis", large, "s");
    against_target("growth of start-up", large / small, "×", ..10.0);
}
