//! A turn and a percept, beside what Redis needs for an XADD.

use futures_util::future::join_all;

use crate::daemon::CATALOG;
use crate::load::{demo_visit, events};
use crate::meter::{percentile, xadd};
use crate::rig::Rig;
use crate::rounds::{ROUNDS, median_round};
use crate::{against_target, catalogue, figure};

const CLIENTS: usize = 32;

pub async fn turn() {
    let (rig, mut alone, mut together) = (Rig::start(CATALOG).await, Vec::new(), Vec::new());
    against_target("idle memory on the demo shop", rig.megabytes(), "MB", ..40.0);
    for _ in 0..ROUNDS {
        let turn = rig.turn_cpu_us(1000, demo_visit).await;
        let yardstick = xadd(50_000, 1).cpu_us;
        alone.push((turn, yardstick));
        let sessions = rig.open(CLIENTS * 30).await;
        let visits = join_all(sessions.chunks(30).map(|own| rig.play(own, demo_visit)));
        together.push((rig.cpu_us(sessions.len() * 5, visits).await, yardstick));
    }
    for (clients, rounds) in [("one client", alone), ("32 clients", together)] {
        let (turn, yardstick) = median_round(rounds);
        figure("Redis's CPU for one unpipelined XADD", yardstick, "µs");
        figure(&format!("CPU for a turn, daemon and Redis, with {clients}"), turn, "µs");
        against_target("in XADDs", turn / yardstick, "×", ..=29.0);
    }
}

pub async fn percepts() {
    const SKUS: usize = 10_000;
    let (file, mut rounds) = (catalogue::generate(SKUS), Vec::new());
    for _ in 0..ROUNDS {
        let yardstick = xadd(500_000, 100).per_second;
        let (rig, events) = (Rig::start(&file).await, events(200_000, SKUS));
        rounds.push((events.len() as f64 / rig.work_off(&events).await.as_secs_f64(), yardstick));
    }
    let (rate, yardstick) = median_round(rounds);
    figure("Redis's pipelined XADD rate", yardstick, "a second");
    figure("percepts revised, deliberated and journaled", rate, "a second");
    against_target("share of the XADD rate", 100.0 * rate / yardstick, "%", 10.0..);
}

pub async fn latency() {
    let rig = Rig::start(CATALOG).await;
    let sessions = rig.open(CLIENTS * 100).await;
    let mut latencies = join_all(sessions.chunks(100).map(|own| rig.play(own, demo_visit))).await.concat();
    let [median, p99] = [50, 99].map(|percent| percentile(&mut latencies, percent));
    figure("median with 32 clients", median, "ms");
    figure("99th percentile", p99, "ms");
    against_target("99th percentile in medians", p99 / median, "×", ..5.0);
}
