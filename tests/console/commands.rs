//! The operator's commands, as tables and as JSON.

use serde_json::json;

use crate::daemon::{Daemon, competitor, event, eventually, faden, stock};
use crate::harness::{assert_holds, now};
use crate::redis_server::Redis;
use crate::{PROPOSE, TRAIL_SHOES};

#[tokio::test]
async fn a_proposal_is_found_explained_approved_and_ended_from_the_terminal() {
    let daemon = Daemon::start(&[PROPOSE]).await;
    daemon.observe(json!([competitor("GRAT", "189.00"), competitor("KAMM", "189.00")])).await;
    let [first, second] = daemon.discounts("proposed").await.try_into().unwrap();
    assert_holds(&daemon.command(&["status"]).await, &["0 active, 2 waiting", "retriever running", "summarizer"]);
    assert_holds(&daemon.command(&["intentions"]).await, &["ID SUBJECT", &format!("{first} GRAT 14 % proposed")]);
    assert_holds(&daemon.command(&["approve", &first]).await, &["is active: the merchant approved it"]);
    assert_eq!(daemon.json_of(&["reject", &second]).await["reason"], "rejected");
    let open = daemon.command(&["intentions", "--open"]).await;
    assert!(open.contains(&first) && !open.contains(&second));
    let stages = ["off Gratläufer 2026 (active)", "Noticed", "Believed", "Wanted", "Decided", "Commanded", "Outcome"];
    assert_holds(&daemon.command(&["why", &first]).await, &stages);
    assert_holds(&daemon.command(&["why", &first, "--language", "de"]).await, &["Rabatt"]);
    let refused = daemon.try_command(&["approve", &second]).await;
    assert!(!refused.has_succeeded && refused.err.contains("the merchant rejected it"), "{}", refused.err);
    assert_holds(&daemon.command(&["end", &first]).await, &["ended by hand"]);
    assert_holds(&daemon.command(&["pause"]).await, &["is paused"]);
    assert_eq!(daemon.json_of(&["status"]).await["paused"], true);
    assert_eq!(daemon.json_of(&["resume"]).await["paused"], false);
}

#[tokio::test]
async fn beliefs_are_shown_as_of_a_time_and_outside_text_cannot_steer_the_terminal() {
    let (daemon, before) = (Daemon::start(&[]).await, now().await);
    let mut rival = competitor("GRAT", "216.00");
    rival["data"]["competitor"] = "Red\u{1b}[31m\nShop".into();
    daemon.observe(json!([stock("GRAT-43", 9), rival])).await;
    let present = daemon.command(&["beliefs", "GRAT-43"]).await;
    assert_holds(&present, &["Gratläufer", "price 219.00", "stock 9 test", "competitor Red [31m Shop 216.00"]);
    assert_eq!(daemon.json_of(&["beliefs", "GRAT-43", "--at", &before]).await["stock"]["value"], 12);
    for (at, cause) in [("2h", "no such belief"), ("2001-02-03 04:05", "retention.journal"), ("noon", "such as")] {
        let refused = daemon.try_command(&["beliefs", "GRAT-43", "--at", at]).await;
        assert!(!refused.has_succeeded && refused.err.contains(cause), "{}", refused.err);
    }
}

#[tokio::test]
async fn the_kpi_counts_the_days_that_are_asked_for() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    let long_ago = (chrono::Utc::now() - chrono::TimeDelta::days(10)).date_naive();
    redis.run::<()>(("HSET", "faden:kpi", format!("{long_ago} sessions"), 6));
    let (session, _) = (daemon.open_session(None).await, daemon.open_session(None).await);
    daemon.say(&session, TRAIL_SHOES).await;
    daemon.say(&session, "Vergiss die Trailschuhe.").await;
    let table = daemon.command(&["kpi", "--since", "7d"]).await;
    assert_holds(&table, &[": 2\n", "achieved 0 0.0", "expired 0 0.0", "abandoned 1 500.0", " 1 500.0"]);
    assert_eq!(daemon.json_of(&["kpi"]).await["abandoned_per_1k_sessions"], 125.0);
    assert_eq!(daemon.json_of(&["kpi", "--since", &long_ago.to_string()]).await["sessions"], 8);
    assert!(daemon.try_command(&["kpi", "--since", "lately"]).await.err.contains("such as 7d"));
    let purchase = daemon.json_of(&["intentions", "--session", &session.id]).await["intentions"][0]["id"].take();
    let story = daemon.command(&["why", purchase.as_str().unwrap()]).await;
    assert_holds(&story, &["The shopper wrote", "Search for", "Vergiss die Trailschuhe", "abandoned"]);
}

#[tokio::test]
async fn dead_letters_are_listed_and_retried() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[("store.url", &redis.url)]).await;
    assert_holds(&daemon.command(&["dead-letters"]).await, &["There is no dead letter."]);
    // An event that is sound, as after a fault that has passed.
    let sound = stock("GRAT-43", 9).to_string();
    let id: String = redis.run(("XADD", "faden:dead-letters", "*", "event", sound, "cause", "an actor failed"));
    redis.run::<()>(("XADD", "faden:percepts", "*", "event", event("price.guessed", "GRAT", json!({})).to_string()));
    daemon.logged("an event went to the dead letters").await;
    daemon.observe(stock("GRAT-44", 12)).await;
    assert_holds(&daemon.command(&["dead-letters", "list"]).await, &["price.guessed", &id, "an actor failed"]);
    assert_eq!(daemon.json_of(&["dead-letters", "retry", &id]).await, json!({"retried": [id]}));
    assert!(daemon.try_command(&["dead-letters", "retry", &id]).await.err.contains("no such dead letter"));
    assert_holds(&daemon.command(&["dead-letters", "retry", "--all"]).await, &["Back on the queue: 1."]);
    let letters = eventually("it has failed again", async || {
        Some(daemon.json_of(&["dead-letters"]).await["dead_letters"].take()).filter(|letters| *letters != json!([]))
    });
    assert_eq!(letters.await.as_array().unwrap().len(), 1);
    assert_eq!(daemon.get("/v1/beliefs/GRAT-43").await["stock"]["value"], 9);
}

#[test]
fn bash_completes_commands_and_their_options() {
    let script = String::from_utf8(faden(&[]).args(["completions", "bash"]).output().unwrap().stdout).unwrap();
    let script = crate::harness::file(script);
    let typed = r#"source "$0"; COMP_WORDS=(faden import prices --dr); COMP_CWORD=3; _faden faden --dr prices
        echo "${COMPREPLY[@]}""#;
    let completed = std::process::Command::new("bash").args(["-c", typed]).arg(&script).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&completed.stdout), "--dry-run\n");
}
