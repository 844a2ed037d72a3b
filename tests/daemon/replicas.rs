//! Several daemons on one Redis, and a Redis behind a password, TLS or Sentinel.

use std::process::{Command, Stdio};

use rustix::process::Signal;
use serde_json::json;

use crate::daemon::{Daemon, answer, competitor, eventually, faden, stock};
use crate::queue::units;
use crate::redis_server::{Redis, free_port};
use crate::routes::with_one_pair_in_the_cart;

#[tokio::test]
async fn any_replica_serves_any_turn_and_racing_turns_each_act_once() {
    let redis = Redis::start();
    let settings = [("store.url", redis.url.as_str())];
    let replicas = [Daemon::start(&settings).await, Daemon::start(&settings).await];
    let session = with_one_pair_in_the_cart(&replicas[0]).await;
    let send = async |n: usize| {
        let body = json!({"id": (n / 2).to_string(), "text": "Noch ein Paar davon."});
        let is_answered =
            async || Some(answer(replicas[n % 2].message(&session, &body)).await).filter(|(status, _)| *status != 503);
        eventually("it is answered", is_answered).await
    };
    let replies = futures_util::future::join_all((0..8).map(send)).await;
    assert!(replies.chunks(2).all(|same_id| same_id[0] == same_id[1] && same_id[0].0 == 200), "{replies:?}");
    assert_eq!(replicas[1].say(&session, "Was ist im Warenkorb?").await["cart"][0]["quantity"], 5);
    replicas[1].observe(stock("KAMM-42", 17)).await;
    assert_eq!([units(&replicas[0], "KAMM-42").await, units(&replicas[1], "KAMM-42").await], [17, 17]);
    assert!(!replicas[1].log().contains("this replica has the lease"));
}

#[tokio::test]
async fn a_replica_frozen_past_its_lease_is_replaced_and_then_follows() {
    let redis = Redis::start();
    let settings = [("store.url", redis.url.as_str()), ("store.lease", "2s")];
    let (first, second) = (Daemon::start(&settings).await, Daemon::start(&settings).await);
    first.freeze();
    second.observe(json!([stock("KAMM-42", 17), competitor("GRAT", "189.00")])).await;
    first.signal(Signal::CONT);
    first.observe(competitor("GRAT", "188.00")).await;
    assert_eq!(units(&first, "KAMM-42").await, 17);
    let discounts =
        first.intentions("level=strategy").await.into_iter().filter(|intention| intention["kind"] == "discount");
    assert_eq!(discounts.count(), 1);
    drop(second);
    first.observe(stock("KAMM-42", 16)).await;
    assert_eq!(units(&first, "KAMM-42").await, 16);
}

#[tokio::test]
async fn a_password_from_a_file_is_used_and_never_logged() {
    let redis = Redis::start_with(&["--requirepass", "s3cret-word"]);
    let (url, file) =
        (|password| format!("redis://:{password}@127.0.0.1:{}", redis.port), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, url("s3cret-word") + "\n").unwrap();
    let right = Daemon::start(&[("store.url_file", file.path().to_str().unwrap()), ("log.level", "trace")]).await;
    with_one_pair_in_the_cart(&right).await;
    let wrong = Daemon::launch(&[("store.url", &url("s3cret-typo")), ("log.level", "trace")]).await;
    wrong.logged("WRONGPASS").await;
    for log in [right.log(), wrong.log()] {
        assert!(!log.contains("s3cret") && !log.contains(crate::daemon::ADMIN_TOKEN), "{log}");
    }
}

#[tokio::test]
async fn redis_is_reached_over_tls_only_with_a_trusted_certificate() {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port().to_string());
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let made =
        Command::new("openssl").args(request.split_whitespace()).current_dir(&folder).stderr(Stdio::null()).status();
    assert!(made.expect("this test needs the package openssl").success());
    let options =
        ["--tls-port", &port, "--tls-cert-file", "cert.pem", "--tls-key-file", "key.pem", "--tls-auth-clients", "no"];
    let (redis, url) = (Redis::start_in(folder, &options), format!("rediss://127.0.0.1:{port}"));
    Daemon::launch(&[("store.url", &url)]).await.logged("certificate").await;
    let mut trusting = faden(&[("store.url", &url)]);
    let daemon = Daemon::launch_as(trusting.arg("serve").env("SSL_CERT_FILE", redis.folder().join("cert.pem"))).await;
    daemon.ready().await;
    with_one_pair_in_the_cart(&daemon).await;
}

#[tokio::test]
async fn after_a_sentinel_failover_the_conversation_goes_on() {
    let secured = ["--requirepass", "word", "--masterauth", "word", "--repl-diskless-sync-delay", "0"];
    let mut master = Redis::start_with(&secured);
    let mut replica =
        Redis::start_with(&[&secured[..], &["--replicaof", "127.0.0.1", &master.port.to_string()]].concat());
    for redis in [&mut master, &mut replica] {
        redis.url = format!("redis://:word@127.0.0.1:{}", redis.port);
    }
    let replication =
        |redis: &Redis, field: &str| redis.run::<redis::InfoDict>(("INFO", "replication")).get::<String>(field);
    eventually("the replica is in step", async || (replication(&replica, "master_link_status")? == "up").then_some(()))
        .await;
    let sentinel = Redis::sentinel(&format!(
        "sentinel monitor shop 127.0.0.1 {} 1\nsentinel auth-pass shop word\nsentinel down-after-milliseconds shop 2000\n\
         sentinel failover-timeout shop 5000\n",
        master.port
    ));
    let sentinels = json!([format!("redis://127.0.0.1:{}", free_port()), sentinel.url]).to_string();
    let settings =
        [("store.url", "redis://:word@127.0.0.1"), ("store.sentinels", &sentinels), ("store.sentinel_master", "shop")];
    let daemon = Daemon::start(&settings).await;
    let session = with_one_pair_in_the_cart(&daemon).await;
    daemon.observe(stock("KAMM-41", 18)).await;
    let offset = |redis| replication(redis, "master_repl_offset")?.parse::<u64>().ok();
    let written = offset(&master);
    let knows_replica = || !sentinel.run::<Vec<redis::Value>>(("SENTINEL", "REPLICAS", "shop")).is_empty();
    eventually("all is replicated", async || (offset(&replica) >= written && knows_replica()).then_some(())).await;
    master.kill();
    let more = json!({"id": "after", "text": "Noch ein Paar davon."});
    let is_answered = async || Some(answer(daemon.message(&session, &more)).await).filter(|(status, _)| *status != 503);
    assert_eq!(eventually("the new master serves", is_answered).await.1["cart"][0]["quantity"], 2);
    daemon.observe(stock("KAMM-42", 17)).await;
    assert_eq!([units(&daemon, "KAMM-42").await, units(&daemon, "KAMM-41").await], [17, 18]);
}
