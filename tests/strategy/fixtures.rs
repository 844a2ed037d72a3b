//! Journals and Redis dumps of each stored format, which every later version must open.
//!
//! Only what was stored is asserted, since a later version may decide or speak otherwise.

use std::fs;
use std::path::{Path, PathBuf};

use faden_actors::store::record::FORMAT;
use serde_json::{Value, json};

use crate::command::run;
use crate::daemon::{CATALOG, Daemon, Session, eventually};
use crate::redis_server::Redis;
use crate::replay::{SAME, TRAIL_SHOES, a_busy_day};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/strategy/fixtures");
const PRODUCTS: [&str; 5] = ["id,", "GRAT-", "KAMM-", "TOBEL-", "MORAENE-"];
/// A fixture gets older than anything that is normally kept.
const FOR_EVER: [(&str, &str); 4] = [
    ("retention.journal", "90years"),
    ("retention.sessions", "90years"),
    ("retention.customers", "90years"),
    ("retention.kpi", "90years"),
];

fn path(folder: &Path, file: &str) -> String {
    folder.join(file).to_str().unwrap().to_owned()
}

async fn record(folder: &Path) {
    let (redis, catalog) = (Redis::start(), path(folder, "products.csv"));
    let rows = fs::read_to_string(CATALOG).unwrap();
    let rows = rows.split_inclusive('\n').filter(|row| PRODUCTS.iter().any(|start| row.starts_with(start)));
    fs::create_dir_all(folder).unwrap();
    fs::write(&catalog, rows.collect::<String>()).unwrap();
    let settings = [("store.url", redis.url.as_str()), ("shop.catalog", &catalog)];
    let daemon = Daemon::start(&[&settings[..], &[("retention.journal", "6s")]].concat()).await;
    let has_snapshot = async || run(&settings, &["journal", "export"]).out.contains(r#"{"snapshot":"#).then_some(());
    eventually("a snapshot is written", has_snapshot).await;
    daemon.stop().await;
    let daemon = Daemon::start(&[&settings[..], &FOR_EVER].concat()).await;
    let Session { id, token } = a_busy_day(&daemon).await;
    let intentions = [daemon.intentions("level=strategy").await, daemon.intentions(&format!("session={id}")).await];
    let intentions = intentions.concat().iter().map(|intention| intention["id"].clone()).collect::<Vec<_>>();
    daemon.stop().await;
    run(&settings, &["journal", "export", "--sessions", &path(folder, "journal.jsonl")]).says(0, &[]);
    let replayed = run(&settings, &["replay", "--json"]).json();
    let steps = &replayed["shop_steps"];
    let contents = json!({"session": id, "token": token, "intentions": intentions, "shop_steps": steps});
    fs::write(folder.join("contents.json"), format!("{contents:#}\n")).unwrap();
    for key in redis.run::<Vec<String>>(("KEYS", "*")) {
        redis.run::<()>(("PERSIST", key));
    }
    redis.run::<()>("SAVE");
    fs::copy(redis.folder().join("dump.rdb"), folder.join("dump.rdb")).unwrap();
}

async fn open(folder: &Path) {
    let contents: Value = serde_json::from_slice(&fs::read(folder.join("contents.json")).unwrap()).unwrap();
    let (copy, catalog) = (tempfile::tempdir().unwrap(), path(folder, "products.csv"));
    fs::copy(folder.join("dump.rdb"), copy.path().join("dump.rdb")).unwrap();
    let redis = Redis::start_in(copy, &["--appendonly", "no"]);
    let settings = [&[("store.url", redis.url.as_str()), ("shop.catalog", &catalog)], &FOR_EVER[..]].concat();
    for source in [&[path(folder, "journal.jsonl").as_str()][..], &[]] {
        let ran = run(&settings, &[&["replay", "--as-recorded", "--json"], source].concat());
        assert!(ran.status < 2, "{} cannot be opened: {}", folder.display(), ran.err);
        assert_eq!((&ran.json()["shop_steps"], &ran.json()["sessions"]), (&contents["shop_steps"], &json!(1)));
    }

    let (daemon, session) = (Daemon::start(&settings).await, serde_json::from_value(contents.clone()).unwrap());
    let Session { id, .. } = &session;
    let known = [daemon.intentions("level=strategy").await, daemon.intentions(&format!("session={id}")).await].concat();
    for id in contents["intentions"].as_array().unwrap() {
        assert!(known.iter().any(|intention| intention["id"] == *id), "{id} is lost");
    }
    assert_eq!(daemon.get("/v1/beliefs/GRAT-43").await["stock"]["value"], 4);
    assert_eq!(daemon.get("/v1/beliefs/TOBEL-43").await["price"]["value"], "199.00");
    assert_eq!(daemon.say(&session, TRAIL_SHOES).await["cart"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn the_journal_and_the_dump_of_every_format_open() {
    for format in 1..=FORMAT {
        open(&Path::new(FIXTURES).join(format!("format-{format}"))).await;
    }
}

/// `scripts/record-fixtures` keeps this recording.
#[tokio::test]
async fn a_fresh_recording_opens_and_replays() {
    let scratch = tempfile::tempdir().unwrap();
    let kept = std::env::var_os("RECORD_FIXTURES").map(|_| PathBuf::from(format!("{FIXTURES}/format-{FORMAT}")));
    let folder = kept.as_deref().unwrap_or(scratch.path());
    record(folder).await;
    open(folder).await;
    run(&[], &["replay", &path(folder, "journal.jsonl")]).says(0, &[SAME]);
}
