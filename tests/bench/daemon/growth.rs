//! Long-tailed stock, wide products and figures that come again and again.

use std::time::{Duration, Instant};

use chrono::{TimeDelta, Utc};
use futures_util::future::join_all;
use itertools::{Itertools, iproduct};
use reqwest::Method;
use serde_json::json;

use crate::daemon::{competitor, event, eventually, stock, succeed};
use crate::rig::{Rig, daemon_on};
use crate::shapes::{VISIT, long_tailed, one_category};
use crate::{against_target, figure, meter};

pub async fn shapes() {
    repeated_figures().await;
    daily_competitor_prices().await;
    undercut_category().await;
    wide_product().await;
    wide_sessions().await;
    pause().await;
    producers_without_a_length().await;
}

async fn repeated_figures() {
    const ROUNDS: usize = 10;
    let file = one_category(1000, 2, |_, _| 50);
    let rig = Rig::start(&file).await;
    let round = || {
        let of_variant = |sku: String| {
            let price = event("price.observed", &sku, json!({"amount": "310.00", "currency": "CHF"}));
            [stock(&sku, 40), price, competitor(&sku, "320.00")].map(|event| event.to_string())
        };
        iproduct!(0..1000, 0..2)
            .flat_map(|(product, variant)| of_variant(format!("P{product}-{variant}")))
            .collect_vec()
    };
    rig.work_off(&round()).await;
    let (marker, besides) = bytes_an_event(&rig, &(0..ROUNDS).flat_map(|_| round()).collect_vec()).await;
    figure("an event's duplicate marker", marker, "B");
    against_target("an unchanged figure besides that, over ten rounds", besides, "B", ..30.0);
}

async fn daily_competitor_prices() {
    let file = one_category(2000, 2, |_, _| 50);
    let rig = Rig::start(&file).await;
    let day = |days_ago: i64| {
        let offer = move |product: usize| {
            let mut offer = competitor(&format!("P{product}"), &format!("{}.90", 310 + product * 37 % 200));
            // As long as a UUID.
            offer["id"] = faden_actors::random_hex(16).into();
            offer["time"] = json!(Utc::now() - TimeDelta::days(days_ago));
            offer.to_string()
        };
        (0..2000).map(offer)
    };
    rig.work_off(&day(6).collect_vec()).await;
    let (_, besides) = bytes_an_event(&rig, &(0..6).rev().flat_map(day).collect_vec()).await;
    against_target("a competitor's unchanged price that comes once a day", besides, "B", ..30.0);
}

/// Those of its duplicate marker, and all others.
async fn bytes_an_event(rig: &Rig, events: &[String]) -> (f64, f64) {
    let sizes = || ["faden:*", "faden:seen"].map(|keys| rig.redis.bytes_of(keys) as f64 / events.len() as f64);
    let before = sizes();
    rig.work_off(events).await;
    let after = sizes();
    let [all, marker] = [0, 1].map(|at| after[at] - before[at]);
    (marker, all - marker)
}

async fn undercut_category() {
    let cost = async |products: usize| {
        let file = one_category(products, 5, long_tailed);
        let rig = Rig::start(&file).await;
        let undercut =
            |product: usize| competitor(&format!("P{product}"), &(88 + product * 37 % 200).to_string()).to_string();
        let seconds = rig.cpu_us(1, rig.work_off(&(0..products).map(undercut).collect_vec())).await / 1e6;
        figure(&format!("all {products} products of a category undercut: CPU"), seconds, "s");
        let Rig { daemon, redis } = rig;
        daemon.stop().await;
        let start = Instant::now();
        daemon_on(&redis, &file).await.observe(stock("P0-0", 50)).await;
        figure("  from a restart to the next percept", start.elapsed().as_secs_f64(), "s");
        seconds
    };
    let (small, large) = (cost(2000).await, cost(20_000).await);
    against_target("ten times the products cost", large / small, "times", ..15.0);
}

async fn wide_product() {
    const EVENTS: usize = 5000;
    let file = one_category(6, 250, long_tailed);
    let rig = Rig::start(&file).await;
    let offer = |number: usize| {
        let mut offer = competitor(&format!("P0-{}", number % 250), &format!("{}.{}", 85 + number % 10, number % 7));
        offer["data"]["competitor"] = format!("rival {}", number % 8).into();
        offer.to_string()
    };
    rig.work_off(&(0..256).map(offer).collect_vec()).await;
    let sale =
        |n: usize| stock(&format!("P0-{}", n % 250), (long_tailed(0, n % 250) + (n / 250 + 1) % 2) as u32).to_string();
    let each = rig.cpu_us(EVENTS, rig.work_off(&(0..EVENTS).map(sale).collect_vec())).await / 1e3;
    against_target("a stock event, with 250 variants and 256 offers: CPU", each, "ms", ..1.0);
    rig.publish(&(0..EVENTS).map(sale).collect_vec());
    let mut longest = Duration::ZERO;
    while rig.backlog() > 0 {
        let (session, start) = (rig.daemon.open_session(None).await, Instant::now());
        rig.daemon.say(&session, VISIT[0]).await;
        longest = longest.max(start.elapsed());
    }
    figure("  the longest turn meanwhile", longest.as_secs_f64() * 1e3, "ms");
}

async fn wide_sessions() {
    for variants in [5, 500, 5000] {
        let file = one_category(6, variants, long_tailed);
        let rig = Rig::start(&file).await;
        let session = rig.daemon.open_session(None).await;
        for text in VISIT {
            rig.daemon.say(&session, text).await;
        }
        figure(
            &format!("a visit, with {variants} variants a product"),
            rig.redis.bytes_of("faden:{s:*") as f64 / 1e3,
            "kB",
        );
        figure("  the variants that all sessions share", rig.redis.bytes_of("faden:offered:*") as f64 / 1e3, "kB");
        let start = Instant::now();
        for text in VISIT.iter().cycle().take(50) {
            rig.daemon.say(&session, text).await;
        }
        figure("  a turn", start.elapsed().as_secs_f64() * 1e3 / 50.0, "ms");
        let resume = rig.daemon.request(Method::POST, &format!("/v1/sessions/{}/resume", session.id));
        succeed(resume.bearer_auth(&session.token)).await;
        figure(
            "  the daemon's peak memory, with a resume after 55 turns",
            meter::megabytes(rig.daemon.pid(), "VmHWM"),
            "MB",
        );
    }
}

async fn pause() {
    let file = one_category(20_000, 5, |_, _| 2);
    let (rig, start) = (Rig::start(&file).await, Instant::now());
    figure("100,000 steers: the daemon's peak memory", meter::megabytes(rig.daemon.pid(), "VmHWM"), "MB");
    rig.daemon.post("/v1/strategy/pause", &json!({})).await;
    figure("  a pause is in effect after", start.elapsed().as_secs_f64(), "s");
    eventually("no steer is left", async || (rig.daemon.get("/v1/status").await["steers"] == 0).then_some(())).await;
    figure("  the last steer has ended after", start.elapsed().as_secs_f64(), "s");
    figure("  the peak memory by then", meter::megabytes(rig.daemon.pid(), "VmHWM"), "MB");
}

async fn producers_without_a_length() {
    const EACH: u32 = 250;
    let file = one_category(16, 5, long_tailed);
    let rig = Rig::start(&file).await;
    let produce = async |product: usize| {
        let mut refused = 0;
        for units in 0..EACH {
            let post = rig.daemon.begin_chunked_post(&stock(&format!("P{product}-0"), units)).await;
            refused += u32::from(post.end().await != 202);
        }
        refused
    };
    let refused: u32 = join_all((0..16).map(produce)).await.into_iter().sum();
    against_target("of 4,000 events without a length, from 16 producers", refused.into(), "refused", ..1.0);
}
