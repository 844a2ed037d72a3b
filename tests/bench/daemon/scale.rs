//! What grows with the catalogue.

use std::time::Instant;

use crate::load::{events, generated_visit};
use crate::rig::Rig;
use crate::{against_target, catalogue, figure, meter};

pub async fn catalogue() {
    let (small, large) = (with_catalogue(10_000).await, with_catalogue(100_000).await);
    let growths = [("a turn", 2.0), ("a percept", 2.0), ("start-up", 10.0), ("memory", 10.0)];
    for (index, (name, limit)) in growths.into_iter().enumerate() {
        against_target(&format!("growth of {name}"), large[index] / small[index], "×", ..limit);
    }
    against_target("peak memory at 100,000 SKUs", large[3], "MB", ..500.0);
}

async fn with_catalogue(skus: usize) -> [f64; 4] {
    let (file, start) = (catalogue::generate(skus), Instant::now());
    let rig = Rig::start(&file).await;
    let start_up = start.elapsed().as_secs_f64();
    let (turn, events) = (rig.turn_cpu_us(600, generated_visit).await, events(100_000, skus));
    let percept = rig.cpu_us(events.len(), rig.work_off(&events)).await;
    let peak = meter::megabytes(rig.daemon.pid(), "VmHWM");
    figure(&format!("{skus} SKUs: CPU for a turn"), turn, "µs");
    figure(&format!("{skus} SKUs: CPU for a percept"), percept, "µs");
    figure(&format!("{skus} SKUs: start-up on an empty Redis"), start_up, "s");
    figure(&format!("{skus} SKUs: peak memory"), peak, "MB");
    [turn, percept, start_up, peak]
}
