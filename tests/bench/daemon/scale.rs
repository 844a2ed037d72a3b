//! What grows with the catalogue, with the number of sessions and with their length.

use std::time::Instant;

use futures_util::future::join_all;

use crate::daemon::{CATALOG, Session};
use crate::load::{demo_visit, events, generated_visit};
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

pub async fn sessions() {
    let rig = Rig::start(CATALOG).await;
    let mut open = 0;
    for wanted in [1_000, 100_000] {
        let (sessions, [search, ..]) = (rig.open(wanted - open).await, demo_visit(0));
        for wave in sessions.chunks(32) {
            join_all(wave.iter().map(|session| rig.daemon.say(session, &search))).await;
        }
        open = wanted;
        figure(&format!("{open} open sessions: CPU for a turn"), rig.turn_cpu_us(600, demo_visit).await, "µs");
        figure(&format!("{open} open sessions: the daemon's memory"), rig.megabytes(), "MB");
    }
    let used = rig.redis.run::<redis::InfoDict>(("INFO", "memory")).get::<f64>("used_memory").unwrap();
    figure("Redis's memory for a session", used / open as f64 / 1e3, "kB");
    drop(rig);
    long_sessions().await;
}

async fn long_sessions() {
    let rig = Rig::start(CATALOG).await;
    let sessions = rig.open(100).await;
    let five_turns = async |sessions: &[Session]| {
        let [search, refine, ask, add, _] = demo_visit(0);
        for session in sessions {
            for text in [&search, &refine, &ask, &add, "Leere den Warenkorb."] {
                rig.daemon.say(session, text).await;
            }
        }
    };
    let measure = async || {
        let twenty_turns = async {
            for _ in 0..4 {
                five_turns(&sessions).await;
            }
        };
        rig.cpu_us(20 * sessions.len(), twenty_turns).await
    };
    five_turns(&sessions).await;
    figure("turns 6 to 25: CPU for a turn", measure().await, "µs");
    for _ in 0..95 {
        join_all(sessions.chunks(4).map(five_turns)).await;
    }
    figure("turns 501 to 520: CPU for a turn", measure().await, "µs");
}
