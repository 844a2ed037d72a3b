//! The console's long lists, its error pages, and its files in a spreadsheet.

use chrono::{TimeDelta, Utc};
use regex::Regex;
use reqwest::Method;
use serde_json::json;

use crate::daemon::{Daemon, event, eventually, stock};
use crate::harness::{Visitor, assert_holds};
use crate::redis_server::Redis;

fn sessions_on(page: &str) -> Vec<String> {
    Regex::new(r#"href="/console/sessions/(\w+)""#).unwrap().captures_iter(page).map(|it| it[1].to_owned()).collect()
}

#[tokio::test]
async fn conversations_are_paged_filtered_and_searched_by_their_latest_message() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url), ("limits.per_client", "false")]).await;
    let (first, visitor) = (daemon.open_session(None).await, Visitor::logged_in(&daemon).await);
    daemon.say(&first, "Rufen Sie mich zurück, Frau Müller, 079/123 45 67").await;
    for _ in 0..55 {
        daemon.say(&daemon.open_session(None).await, "Hallo").await;
    }
    let later = Utc::now().timestamp_millis();
    let view_only: Vec<_> = (0..10_001).map(|number| (later, format!("{number:032x}"))).collect();
    redis.run::<()>(("ZADD", "faden:sessions", &view_only));
    daemon.observe(event("product.viewed", "GRAT", json!({"session": first.id}))).await;

    let last = visitor.text("/console/sessions?page=99").await;
    assert_holds(&last, &["56 in all", "Page 2 of 2"]);
    assert_eq!((sessions_on(&last).len(), sessions_on(&last).pop()), (6, Some(first.id.clone())));
    for query in ["filter=request", "q=m%C3%BCller+0791234567", "q=ZURUECK&filter=request"] {
        assert_eq!(
            sessions_on(&visitor.text(&format!("/console/sessions?{query}")).await),
            [first.id.as_str()],
            "{query}"
        );
    }
    assert_holds(&visitor.text("/console/sessions?q=hallo&filter=cart").await, &["No conversation is found"]);
}

#[tokio::test]
async fn conversations_that_were_stored_without_a_digest_are_listed_with_their_failures() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let session = daemon.open_session(None).await;
    daemon.say(&session, "Habt ihr Steigeisen?").await;
    let misses = daemon.get("/v1/misses").await;
    daemon.stop().await;
    redis.run::<()>(("HDEL", format!("faden:{{s:{}}}", session.id), "digest"));
    redis.run::<()>(("DEL", "faden:conversations", "faden:migrated"));
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    eventually("it is migrated", async || (daemon.get("/v1/misses").await == misses).then_some(())).await;
    assert_eq!(sessions_on(&Visitor::logged_in(&daemon).await.text("/console/sessions").await), [session.id]);
}

#[tokio::test]
async fn dead_letters_are_named_paged_and_discarded() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let lines = json!([{"sku": "GRAT-43", "quantity": 1}, {"sku": "GLIMM", "quantity": 0}]);
    let faulty = event("order.placed", "order-77", json!({"lines": lines})).to_string();
    for event in [faulty].into_iter().chain((0..50).map(|number| format!("rubbish {number}"))) {
        redis.run::<()>(("XADD", "faden:percepts", "*", "event", event));
    }
    daemon.observe(stock("GRAT-43", 9)).await;
    let visitor = Visitor::logged_in(&daemon).await;
    let latest = visitor.text("/console/activity").await;
    let older = Regex::new(r#"/console/activity\?from=([\d-]+)"#).unwrap().captures(&latest).unwrap();
    assert_holds(&visitor.text(&older[0]).await, &["51 in all", "test · order.placed · order-77", "line 2 of `lines`"]);
    assert_eq!(visitor.submit("/console/discard", &[("id", &older[1])]).await.status(), 303);
    assert!(daemon.get("/v1/status").await["dead_letters"] == 50 && !redis.contents().contains("order-77"));
}

#[tokio::test]
async fn a_wrong_address_keeps_the_menu_and_a_notice_a_working_language_link() {
    let daemon = Daemon::start(&[]).await;
    let visitor = Visitor::logged_in(&daemon).await;
    for path in ["/console/sessions/wrong", "/console/intentions/wrong", "/console/nowhere"] {
        let response = visitor.get(path).await;
        assert_eq!(response.status(), 404);
        assert_holds(&response.text().await.unwrap(), &["<nav>", "may be mistyped"]);
    }
    let notice = visitor.submit("/console/export", &[("id", "nobody")]).await.text().await.unwrap();
    assert_holds(&notice, &["language=de&amp;to=%2Fconsole%2Fprivacy\"", "Nothing is held"]);
}

#[tokio::test]
async fn a_logout_holds_although_redis_is_away_and_the_outage_is_told_in_the_merchants_words() {
    let mut redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let visitor = Visitor::logged_in(&daemon).await;
    redis.kill();
    let page = visitor.request(Method::GET, "/console").header("accept-language", "de").send().await.unwrap();
    assert_holds(&page.text().await.unwrap(), &["seine eigene Datenbank (Redis)", "Abmelden"]);
    let logout = visitor.submit("/console/logout", &[]).await;
    assert!(logout.headers()["set-cookie"].to_str().unwrap().starts_with("faden_login=;"));
    redis.resume();
    assert_eq!(visitor.get("/console").await.status(), 303);
    eventually("the login is deleted", async || (!redis.contents().contains("faden:login:")).then_some(())).await;
}

#[tokio::test]
async fn a_day_without_neighbours_is_drawn() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let day = (Utc::now() - TimeDelta::days(40)).date_naive();
    redis.run::<()>(("HSET", "faden:kpi", &[(format!("{day} sessions"), 8), (format!("{day} achieved ordered"), 1)]));
    assert_holds(&Visitor::logged_in(&daemon).await.text("/console?days=90").await, &["<circle", "Achieved: 125"]);
}

#[tokio::test]
#[ignore = "it needs LibreOffice: install the package libreoffice-calc-nogui, and pass --ignored"]
async fn libreoffice_reads_shoppers_words_as_text() {
    let daemon = Daemon::start(&[]).await;
    let messages = [
        "=1+1 Steigeisen",
        "+SUM(A1) Steigeisen",
        "Steigeisen bis 50,- Franken",
        "Steigeisen\";=2+2;\"\n=3+3",
        "00417",
    ];
    for text in messages {
        daemon.say(&daemon.open_session(None).await, text).await;
    }
    let (visitor, folder) = (Visitor::logged_in(&daemon).await, tempfile::tempdir().unwrap());
    // Each language's file with its own separator, and with that of the other.
    for (language, separator) in itertools::iproduct!(["en", "de"], [b',', b';']) {
        let file = visitor
            .request(Method::GET, "/console/misses.csv")
            .header("accept-language", language)
            .send()
            .await
            .unwrap();
        std::fs::write(folder.path().join("misses.csv"), file.bytes().await.unwrap()).unwrap();
        let mut office = tokio::process::Command::new("soffice");
        office
            .arg(format!("-env:UserInstallation=file://{}/profile", folder.path().display()))
            .current_dir(folder.path());
        office.args(["--headless", &format!("--infilter=CSV:{separator},34,76"), "--convert-to", "fods", "misses.csv"]);
        assert!(office.output().await.expect("this test needs LibreOffice").status.success());
        let sheet = std::fs::read_to_string(folder.path().join("misses.fods")).unwrap();
        assert!(!sheet.contains("table:formula") && !sheet.contains("office:value=\"417\""), "{language} {separator}");
        if (language == "de") == (separator == b';') {
            assert_holds(&sheet, &["00417", "<text:p>Steigeisen bis 50,- Franken</text:p>", "=1+1 Steigeisen"]);
        }
    }
}
