//! faden next to the stand-in for a shop of 100,000 variants: what a sync costs, and how long a webhook waits.
//!
//! `cargo bench --bench shopware`. It needs Linux and redis-server, and fails if webhooks miss their target.
#![allow(dead_code, unused_imports, reason = "it uses a part of the tests' support")]

#[path = "../../support/daemon.rs"]
mod daemon;
#[path = "../../shopware/recorded.rs"]
mod recorded;
#[path = "../../support/redis.rs"]
mod redis_server;
#[path = "../../shopware/whole/site.rs"]
mod site;
#[path = "../../shopware/stand_in/mod.rs"]
mod stand_in;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::Value;

use self::recorded::{http, id};
use self::site::Site;

const PRODUCTS: usize = 20_000;
const SIZES: [&str; 5] = ["40", "41", "42", "43", "44"];
const WEBHOOKS: usize = 2000;
const BETWEEN_WEBHOOKS: Duration = Duration::from_millis(10);
const TARGET_P99: Duration = Duration::from_millis(20);

fn number(product: usize) -> String {
    format!("M{product}")
}

impl Site {
    fn stock_shelves(&self) {
        let catalogue = &mut self.shop.world().catalogue;
        for number in (0..PRODUCTS).map(number) {
            catalogue.add_product(&number, "KAMM");
            SIZES.iter().for_each(|size| catalogue.add_variant(&number, size, 20));
        }
        catalogue.run_indexer();
    }

    async fn has_synced(&self, times: usize) {
        while self.daemon.log().matches("the catalogue is read").count() < times {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// The daemon's figures since its start.
    fn report(&self, moment: &str) {
        let read = |file: &str| std::fs::read_to_string(format!("/proc/{}/{file}", self.daemon.pid())).unwrap();
        let word = |text: &str, label: &str| -> u64 {
            text.split_once(label).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
        };
        let ticks: u64 = read("stat").split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum();
        let (resident, peak) = (word(&read("status"), "VmRSS:") >> 10, word(&read("status"), "VmHWM:") >> 10);
        let redis = word(&self.redis.run::<String>(("INFO", "memory")), "used_memory:") >> 20;
        let seconds = ticks as f64 / 100.0;
        println!("{moment}: {resident} MiB resident, {peak} MiB at most, {seconds:.1} s of CPU; Redis {redis} MiB");
    }

    /// Sends the webhook that the shop has queued, on a new connection as PHP does.
    async fn time_webhook(&self) -> Duration {
        let (url, body, signature) = {
            let mut world = self.shop.world();
            let (event, payload) = world.outbox.pop().unwrap();
            world.app.webhook(&world.url, event, &payload).unwrap()
        };
        let request = http().post(url).header("shopware-shop-signature", signature).body(body);
        let start = Instant::now();
        assert_eq!(request.send().await.unwrap().status(), 204);
        start.elapsed()
    }

    /// Every tenth is an order's, and the others tell of a new stock. Returns the 99th percentile.
    async fn time_webhooks(&self, moment: &str, stock: u32) -> Duration {
        let mut times = Vec::new();
        for at in 0..WEBHOOKS {
            let sku = format!("{}-43", number(at));
            {
                let mut world = self.shop.world();
                if at % 10 == 0 {
                    let token = world.log_in("visitor", "anna");
                    world.put_in_cart(&token, &sku, 1);
                    world.order(&token);
                } else {
                    world.edit(&sku, "stock", stock.into());
                }
            }
            times.push(self.time_webhook().await);
            tokio::time::sleep(BETWEEN_WEBHOOKS).await;
        }
        self.believes(&format!("{}-43", number(WEBHOOKS - 1)), "stock", stock).await;
        times.sort();
        let [median, p99, longest] = [50, 99, 100].map(|percent| times[WEBHOOKS * percent / 100 - 1]);
        println!("{WEBHOOKS} webhooks {moment}: median {median:.1?}, p99 {p99:.1?}, longest {longest:.1?}");
        p99
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    let mut site = Site::before_installing(&[("shopware.reconcile_every", "1day")]).await;
    site.stock_shelves();
    site.report("empty");
    site.install().await;
    site.has_synced(1).await;
    site.report(&format!("after a sync of {} variants", PRODUCTS * SIZES.len()));
    // The registration has asked for another.
    site.has_synced(2).await;
    site.report("after a second sync");

    let at_rest = site.time_webhooks("between syncs", 30).await;
    site.shop.world().announce("product.written", (0..PRODUCTS).map(|product| id(&number(product))));
    println!("one webhook naming {PRODUCTS} products: {:.1?}", site.time_webhook().await);
    site.shop.act(|world| world.outbox.push(("app.activated", Value::Array(Vec::new())))).await;
    let busy = site.time_webhooks("while those are read again and a sync runs", 40).await;
    site.has_synced(3).await;
    site.report("after a third sync");

    site.stop().await;
    site.shop.world().app.is_active = false;
    let start = Instant::now();
    site.resume().await;
    site.report(&format!("ready {:.1?} after a restart without the Admin API", start.elapsed()));
    ExitCode::from(u8::from(at_rest.max(busy) >= TARGET_P99))
}
