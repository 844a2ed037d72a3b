//! Staff are told of a request by mail and by webhook, whatever happens in between.

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::daemon::{Daemon, Session, answer, eventually};
use crate::harness::{Peer, Visitor, assert_holds};
use crate::redis_server::Redis;
use crate::smtp::{self, Smtp};

const COMPLAINT: &str = "Meine Jacke ist nach einer Woche gerissen.";

async fn complain(daemon: &Daemon, more: &str) -> Session {
    let session = daemon.open_session(None).await;
    daemon.say(&session, &format!("{COMPLAINT} {more}")).await;
    session
}

async fn posted(peer: &Peer, count: usize) -> Vec<Value> {
    let bodies = eventually("the webhook is told", async || Some(peer.accepted()).filter(|it| it.len() >= count)).await;
    bodies.iter().map(|body| serde_json::from_str(body).unwrap()).collect()
}

#[tokio::test]
async fn a_request_reaches_staff_after_an_outage_of_both_ways_and_a_crash() {
    let (redis, mut smtp, peer) = (Redis::start(), Smtp::away(), Peer::start(503, ""));
    let url = smtp.url.clone();
    let settings = [
        ("store.url", redis.url.as_str()),
        ("store.lease", "1s"),
        ("handover.url", &format!("{}/secret-path", peer.url)),
        ("handover.smtp", &url),
        ("handover.to", "a@shop.example, b@shop.example"),
        ("handover.language", "de"),
    ];
    let mut daemon = Daemon::start(&settings).await;
    let session = complain(&daemon, "anna@example.ch").await;
    daemon.logged("handover.smtp: cannot send mail").await;
    daemon.logged("handover.url: the webhook answered with 503").await;
    assert!(["secret-path", "anna@", "Jacke"].iter().all(|it| !daemon.log().contains(it)));
    assert_holds(&daemon.try_command(&["status"]).await.out, &["Open requests", "1", "handover_mail"]);
    daemon.signal(Signal::KILL);
    daemon.exit().await;

    smtp.listen().await;
    peer.answer_with(200, "");
    let daemon = Daemon::start(&settings).await;
    let mail = smtp.mail_with("Neues Anliegen: Reklamation").await;
    assert_eq!(mail.header_raw("X-RcptTo").unwrap().trim(), "a@shop.example, b@shop.example");
    let (body, item) = (posted(&peer, 1).await.remove(0), daemon.get("/v1/inbox").await["items"][0].take());
    for told in [&body, &item] {
        assert_eq!(
            json!([told["session"], told["kind"], told["contact"]]),
            json!([session.id, "handover", "anna@example.ch"])
        );
        assert_holds(told["note"].as_str().unwrap(), &[COMPLAINT]);
    }
    assert_holds(&daemon.command(&["inbox"]).await, &["Complaint", "> anna@example.ch", COMPLAINT]);
    let id = item["id"].as_str().unwrap();
    for _ in 0..2 {
        assert_holds(&daemon.command(&["inbox", "close", id]).await, &["is achieved: staff closed it"]);
    }
    assert_holds(&daemon.command(&["why", id]).await, &["Request to staff: Complaint", COMPLAINT, "Staff closed"]);
    assert_eq!(daemon.get("/v1/kpi").await["achieved"], 0, "a request is no purchase");
}

#[tokio::test]
async fn a_shoppers_words_stay_quoted_text_and_nobody_else_is_mailed() {
    let smtp = Smtp::start().await;
    let daemon = Daemon::start(&[("handover.smtp", &smtp.url), ("handover.to", "team@shop.example")]).await;
    complain(&daemon, "\r\nBcc: third@example.com\r\n.\r\nRCPT TO:<third@example.com>\r\n<b>Grüsse</b>").await;
    let mail = smtp.mail_with("> <b>Grüsse</b>").await;
    assert_holds(&smtp::text(&mail), &["\n> Bcc: third@example.com", "\n> .", "\n> RCPT TO:<third@example.com>"]);
    let headers: String = mail.headers_raw().map(|(name, value)| format!("{name}:{value}")).collect();
    assert!(!headers.contains("third@") && !headers.contains("Jacke") && headers.contains("text/plain"), "{headers}");
    assert_eq!((mail.header_raw("X-RcptTo").unwrap().trim(), smtp.mails().len()), ("team@shop.example", 1));
}

#[tokio::test]
async fn past_the_hours_allowance_requests_share_one_message() {
    let (redis, peer) = (Redis::start(), Peer::start(200, ""));
    let settings =
        [("store.url", redis.url.as_str()), ("handover.url", &peer.url), ("handover.messages_per_hour", "2")];
    let daemon = Daemon::start(&settings).await;
    for _ in 0..12 {
        complain(&daemon, "").await;
    }
    let sent = "faden:notices:webhook:sent";
    let members = eventually("two are sent", async || {
        Some(redis.run::<Vec<String>>(("ZRANGE", sent, 0, -1))).filter(|it| it.len() == 2)
    })
    .await;
    for member in members {
        redis.run::<()>(("ZINCRBY", sent, -16 * 60 * 1000, member));
    }
    let bodies = posted(&peer, 3).await;
    assert_eq!((bodies.len(), bodies[2]["items"].as_array().unwrap().len()), (3, 10));
}

#[tokio::test]
async fn an_unclosed_request_expires_with_a_last_mail_in_its_thread() {
    let smtp = Smtp::start().await;
    let settings =
        [("handover.smtp", smtp.url.as_str()), ("handover.to", "team@shop.example"), ("chat.request_deadline", "1s")];
    let daemon = Daemon::start(&settings).await;
    complain(&daemon, "").await;
    let mail = smtp.mail_with("Request expired unanswered").await;
    assert!(mail.in_reply_to().as_text().unwrap().ends_with(".1@shop.example"));
    assert_eq!(daemon.get("/v1/inbox").await["items"], json!([]));
    assert_holds(&Visitor::logged_in(&daemon).await.text("/console/inbox?ended=true").await, &["expired", COMPLAINT]);
}

#[tokio::test]
async fn what_the_shopper_adds_while_staff_read_keeps_the_request_open() {
    let daemon = Daemon::start(&[]).await;
    let (session, visitor) = (complain(&daemon, "").await, Visitor::logged_in(&daemon).await);
    let item = daemon.get("/v1/inbox").await["items"][0].take();
    daemon.say(&session, "079 123 45 67").await;
    let form =
        [("id", item["id"].as_str().unwrap()), ("session", &session.id), ("revision", &item["revision"].to_string())];
    assert_eq!(visitor.submit("/console/inbox", &form).await.headers()["location"], "/console/inbox?notice=added-to");
    assert_eq!(daemon.get("/v1/inbox").await["items"][0]["contact"], "079 123 45 67");
}

#[tokio::test]
async fn erasure_and_retention_take_a_request_that_has_not_been_sent() {
    let (redis, peer) = (Redis::start(), Peer::start(503, ""));
    let daemon =
        Daemon::start(&[("store.url", &redis.url), ("handover.url", &peer.url), ("retention.sessions", "5s")]).await;
    let (erased, expiring) = (complain(&daemon, "anna@example.ch").await, complain(&daemon, "ben@example.ch").await);
    let path = format!("/v1/sessions/{}", erased.id);
    assert_holds(&daemon.get(&format!("{path}/export")).await.to_string(), &["anna@example.ch"]);
    assert_eq!(answer(daemon.as_operator(Method::DELETE, &path)).await.0, 200);
    assert!(["anna@", &erased.id].iter().all(|trace| !redis.contents().contains(trace)));
    let is_gone = async || ["ben@", &expiring.id].iter().all(|trace| !redis.contents().contains(trace)).then_some(());
    eventually("the other has expired", is_gone).await;
}
