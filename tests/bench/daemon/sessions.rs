//! What grows with the number of sessions, and with their length.

use futures_util::future::join_all;

use crate::daemon::{CATALOG, Session};
use crate::load::demo_visit;
use crate::rig::Rig;
use crate::rounds::{ROUNDS, SLICES, by_turns, median_round};
use crate::{against_target, figure};

const VISITS: usize = 500;
/// "The same cost" allows for noise, and for the summary that a long session holds.
const SAME: f64 = 1.1;

pub async fn many() {
    let (many, mut few_megabytes, mut rounds) = (with_sessions(100_000).await, 0.0, Vec::new());
    let used = many.redis.run::<redis::InfoDict>(("INFO", "memory")).get::<f64>("used_memory").unwrap();
    for _ in 0..ROUNDS {
        // The visits that are measured open the other half.
        let few = with_sessions(1_000 - VISITS).await;
        let visits = async |rig: &Rig| rig.turn_cpu_us(VISITS / SLICES, demo_visit).await;
        rounds.push(by_turns(async |_| (visits(&many).await, visits(&few).await)).await);
        few_megabytes = few.megabytes();
    }
    let (turn, yardstick) = median_round(rounds);
    figure("1,000 open sessions: CPU for a turn", yardstick, "µs");
    figure("100,000 open sessions: CPU for a turn", turn, "µs");
    against_target("growth", turn / yardstick, "×", ..SAME);
    figure("1,000 open sessions: the daemon's memory", few_megabytes, "MB");
    figure("100,000 open sessions: the daemon's memory", many.megabytes(), "MB");
    figure("Redis's memory for a session", used / 100_000.0 / 1e3, "kB");
}

/// Each has made one search.
async fn with_sessions(count: usize) -> Rig {
    let (rig, [search, ..]) = (Rig::start(CATALOG).await, demo_visit(0));
    for wave in rig.open(count).await.chunks(32) {
        join_all(wave.iter().map(|session| rig.daemon.say(session, &search))).await;
    }
    rig.redis_at_rest().await;
    rig
}

pub async fn long() {
    const SESSIONS: usize = 100;
    let (rig, mut rounds) = (Rig::start(CATALOG).await, Vec::new());
    let after_turns = async |turns: usize| {
        let sessions = rig.open(SESSIONS).await;
        join_all(sessions.chunks(4).map(|own| shop_again(&rig, own, turns))).await;
        sessions
    };
    let measure = async |sessions: &[Session], slice: usize| {
        let own = &sessions[slice * SESSIONS / SLICES..][..SESSIONS / SLICES];
        rig.redis_at_rest().await;
        rig.cpu_us(20 * own.len(), shop_again(&rig, own, 20)).await
    };
    let old = after_turns(500).await;
    for _ in 0..ROUNDS {
        let young = after_turns(5).await;
        rounds.push(by_turns(async |slice| (measure(&old, slice).await, measure(&young, slice).await)).await);
    }
    let (turn, yardstick) = median_round(rounds);
    figure("turns 6 to 25: CPU for a turn", yardstick, "µs");
    figure("twenty turns after the 500th: CPU for a turn", turn, "µs");
    against_target("growth", turn / yardstick, "×", ..SAME);
}

/// Repeats a visit that ends with an empty cart.
async fn shop_again(rig: &Rig, sessions: &[Session], turns: usize) {
    let [search, refine, ask, add, _] = demo_visit(0);
    let texts = [search, refine, ask, add, "Leere den Warenkorb.".to_owned()];
    for _ in 0..turns / texts.len() {
        for session in sessions {
            for text in &texts {
                rig.daemon.say(session, text).await;
            }
        }
    }
}
