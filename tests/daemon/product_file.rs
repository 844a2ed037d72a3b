//! A product file that changes under a running daemon, or comes from a URL.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Output;
use std::sync::Arc;

use itertools::Itertools;
use parking_lot::Mutex;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::daemon::{Daemon, competitor, eventually, faden, stock};
use crate::queue::units;
use crate::redis_server::Redis;

const HEADER: &str = "id,title,product_type,cost_of_goods_sold,quantity,price\n";

fn rows(count: usize) -> String {
    HEADER.to_owned() + &(0..count).map(|n| format!("P{n},Lampe {n},Licht,90.00,40,219.00\n")).join("")
}

pub fn file_of(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

pub fn name(file: &NamedTempFile) -> &str {
    file.path().to_str().unwrap()
}

pub fn command(daemon: &Daemon, arguments: &[&str]) -> Output {
    faden(&[]).args(arguments).args(["--url", &daemon.url]).output().unwrap()
}

async fn lists(daemon: &Daemon, count: usize) {
    eventually("the products are listed", async || (daemon.get("/v1/status").await["products"] == count).then_some(()))
        .await;
}

pub async fn is(daemon: &Daemon, health: &str) {
    eventually(health, async || (daemon.get("/healthz").await["status"] == health).then_some(())).await;
}

#[tokio::test]
async fn a_half_written_file_delists_nothing_and_gives_no_price() {
    let (whole, redis) = (rows(100), Redis::start());
    let file = file_of(&whole);
    let settings = [("shop.catalog", name(&file)), ("store.url", &redis.url)];
    let daemon = Daemon::start(&settings).await;
    daemon.observe(competitor("P50", "189.00")).await;
    let cuts = [(10, 5, "only 10 of 100 SKUs"), (100, 5, "looks cut off"), (95, 14, "in the middle of a row")];
    for (cut, cause) in cuts.map(|(count, lacking, cause)| (rows(count).len() - lacking, cause)) {
        std::fs::write(&file, &whole[..cut]).unwrap();
        daemon.logged(cause).await;
        is(&daemon, "degraded").await;
        for sku in ["P9", "P99"] {
            assert_eq!(daemon.get(&format!("/v1/beliefs/{sku}")).await["price"]["value"], "219.00");
        }
        assert!(String::from_utf8_lossy(&faden(&settings).arg("doctor").output().unwrap().stdout).contains(cause));
        std::fs::write(&file, &whole).unwrap();
        is(&daemon, "ok").await;
    }
    assert_eq!(daemon.intentions("level=strategy").await.iter().map(|it| &it["status"]).collect_vec(), ["active"]);
}

#[tokio::test]
async fn news_in_a_last_row_that_has_lost_its_line_break_waits_and_so_does_a_lost_price_column() {
    let whole = rows(20);
    let file = file_of(&whole);
    let daemon = Daemon::start(&[("shop.catalog", name(&file))]).await;
    let is_believed = |text: &str| {
        std::fs::write(&file, text).unwrap();
        command(&daemon, &["sync"]).status.success()
    };
    let price = async |sku: &str| daemon.get(&format!("/v1/beliefs/{sku}")).await["price"]["value"].take();
    let repriced = whole.strip_suffix("219.00\n").unwrap().to_owned() + "9";
    let (longer, shorter) = (format!("{whole}NEU,Spot,Licht,50.00,3,14"), rows(18).trim_end().to_owned());
    for text in [&repriced, &longer, &shorter, &whole.replace(",price\n", ",VK\n")] {
        assert!(!is_believed(text), "{text}");
        assert_eq!((price("P19").await, daemon.status("/v1/beliefs/NEU").await), (json!("219.00"), 404));
        assert!(is_believed(&whole));
    }
    // A file may simply be saved that way.
    assert!(is_believed(whole.trim_end()) && is_believed(&format!("{repriced}9.00")));
    assert_eq!(price("P19").await, "99.00");
}

#[tokio::test]
async fn a_mass_delisting_is_believed_once_confirmed_and_what_returns_keeps_what_was_known() {
    let (file, redis) = (file_of(&rows(100)), Redis::start());
    let settings = [("shop.catalog", name(&file)), ("store.url", &redis.url)];
    let daemon = Daemon::start(&settings).await;
    daemon.observe(json!([stock("P60", 0), competitor("P60", "230.00")])).await;
    std::fs::write(&file, rows(10)).unwrap();
    let refused = command(&daemon, &["sync"]);
    assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("sync --confirm"));
    assert!(command(&daemon, &["sync", "--confirm"]).status.success());
    assert_eq!(daemon.status("/v1/beliefs/P60").await, 404);
    std::fs::write(&file, rows(100)).unwrap();
    lists(&daemon, 100).await;
    assert_eq!(units(&daemon, "P60").await, 0);
    assert!(daemon.get("/v1/beliefs/P60").await["competitors"].to_string().contains("230.00"));
    assert!(faden(&settings).arg("replay").output().unwrap().status.success());
}

#[tokio::test]
async fn a_mass_delisting_that_lasts_is_believed() {
    let file = file_of(&rows(100));
    let daemon = Daemon::start(&[("shop.catalog", name(&file)), ("shop.delisting_hold", "1s")]).await;
    std::fs::write(&file, rows(10)).unwrap();
    lists(&daemon, 10).await;
    is(&daemon, "ok").await;
    assert!(daemon.log().contains("only 10 of 100 SKUs"));
}

#[tokio::test]
async fn a_url_is_fetched_again_and_its_key_is_never_logged() {
    let (listener, served) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Some(rows(3)))));
    let (url, body) = (format!("http://{}/feed?key=s3cret", listener.local_addr().unwrap()), served.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (status, text) = body.lock().clone().map_or((500, String::new()), |text| (200, text));
            let _ = stream.read(&mut [0; 4096]);
            let _ = write!(
                stream,
                "HTTP/1.1 {status} X\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{text}",
                text.len()
            );
        }
    });
    let settings = file_of(&format!("[shop]\ncatalog = {url:?}\nfetch_every = \"1s\""));
    let daemon = Daemon::launch_as(faden(&[("shop.catalog", "")]).args(["--config", name(&settings), "serve"])).await;
    lists(&daemon, 3).await;
    *served.lock() = None;
    daemon.logged("cannot fetch the product file").await;
    *served.lock() = Some(rows(5));
    lists(&daemon, 5).await;
    assert!(!daemon.log().contains("s3cret"));
}

#[tokio::test]
async fn a_replica_with_other_settings_or_another_file_says_so() {
    let (redis, files) = (Redis::start(), [rows(3), rows(4)].map(|text| file_of(&text)));
    let start = async |file, most| {
        Daemon::start(&[
            ("store.url", &redis.url),
            ("shop.catalog", name(file)),
            ("strategy.max_discount_percent", most),
        ])
        .await
    };
    let (_leader, other, odd) =
        (start(&files[0], "20").await, start(&files[1], "20").await, start(&files[0], "21").await);
    other.logged("differs from the leader in the product file,").await;
    odd.logged("differs from the leader in the [strategy] settings,").await;
    std::fs::write(&files[1], rows(3)).unwrap();
    is(&other, "ok").await;
}
