//! The figures of `docs/performance.md`, from the real binary on a real Redis with its append-only file on.

#[path = "../../support/daemon.rs"]
mod daemon;
#[path = "../../support/redis.rs"]
mod redis_server;
#[path = "../../support/shapes.rs"]
mod shapes;

mod catalogue;
mod growth;
mod load;
mod meter;
mod rig;
mod speed;
mod stress;

const PARTS: [&str; 5] = ["turns", "catalogues", "shapes", "overload", "takeover"];

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    assert!(chosen.iter().all(|part| PARTS.contains(&part.as_str())), "the parts are {PARTS:?}");
    for part in PARTS.into_iter().filter(|part| chosen.is_empty() || chosen.iter().any(|chosen| chosen == part)) {
        println!("\n{part}");
        match part {
            "turns" => speed::turns().await,
            "catalogues" => speed::catalogues().await,
            "shapes" => growth::shapes().await,
            "overload" => stress::overload().await,
            _ => stress::takeover().await,
        }
    }
}

fn figure(name: &str, value: f64, unit: &str) {
    println!("  {name:<58} {value:>10.2} {unit}");
}

fn against_target(name: &str, value: f64, unit: &str, target: impl std::ops::RangeBounds<f64> + std::fmt::Debug) {
    let verdict = if target.contains(&value) { "met" } else { "MISSED" };
    figure(name, value, &format!("{unit:<8} target {target:?}: {verdict}"));
}
