//! The relay against a real RabbitMQ. One broker serves all steps, since it is slow to start.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use faden::adapters::amqp::{self, Settings, Status};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::harness::{Inbox, Queued, eventually};
use crate::rabbit::Rabbit;
use crate::recorded::{self, text};

struct Relay {
    rabbit: Rabbit,
    inbox: Arc<Inbox>,
    status: watch::Receiver<Status>,
}

impl Relay {
    async fn until_reading(&self, is_reading: bool) {
        eventually("the relay's status", async || (self.status.borrow().is_ok() == is_reading).then_some(())).await;
    }

    async fn expect(&self, bodies: &[&str]) {
        eventually("the messages", async || (self.inbox.queued.lock().len() >= bodies.len()).then_some(())).await;
        assert_eq!(self.inbox.take(), bodies.iter().map(|body| Queued::Message((*body).into())).collect::<Vec<_>>());
    }

    async fn relays_in_order_and_dead_letters_what_is_malformed(&self) {
        let symfony = recorded::noted("8-messenger", "AMQP transport");
        self.rabbit.publish(text(&symfony["exchange"]), &[text(&symfony["body"]), "{broken", "2"]).await;
        self.expect(&[text(&symfony["body"]), "2"]).await;
        assert_eq!(
            eventually("the dead letter", async || self.rabbit.take("faden.percepts.dead").await).await,
            "{broken"
        );
    }

    async fn keeps_a_message_until_the_store_has_it(&self, exchange: &str) {
        let before = self.inbox.attempts.load(Ordering::SeqCst);
        self.inbox.is_down.store(true, Ordering::SeqCst);
        self.rabbit.publish(exchange, &["3", "4"]).await;
        eventually("a third attempt", async || (self.inbox.attempts.load(Ordering::SeqCst) > before + 2).then_some(()))
            .await;
        assert!(self.status.borrow().is_err());
        assert_eq!(self.rabbit.take("faden.percepts").await, None);
        self.inbox.is_down.store(false, Ordering::SeqCst);
        self.expect(&["3", "4"]).await;
        assert_eq!(self.rabbit.take("faden.percepts.dead").await, None);
    }

    async fn uses_up_no_delivery_of_a_quorum_queue(&mut self, settings: &Settings) {
        self.rabbit.declare_quorum_queue("quorum", "faden.percepts.dead").await;
        let settings = Settings { queue: "quorum".into(), declare: false, ..settings.clone() };
        let (report, shutdown) = (watch::Sender::new(Err("starting".into())), CancellationToken::new());
        let usual = std::mem::replace(&mut self.status, report.subscribe());
        let task = tokio::spawn(amqp::run(settings, self.inbox.clone(), report, shutdown.clone()));
        self.until_reading(true).await;
        self.keeps_a_message_until_the_store_has_it("quorum").await;
        shutdown.cancel();
        task.await.unwrap();
        self.status = usual;
    }

    async fn outlives_a_crash_of_the_broker(&mut self) {
        self.rabbit.kill();
        self.until_reading(false).await;
        self.rabbit.resume().await;
        self.until_reading(true).await;
        self.rabbit.publish("faden", &["5"]).await;
        // The crash may have undone acknowledgements, so earlier messages can come again.
        eventually("the new message", async || self.inbox.take().contains(&Queued::Message("5".into())).then_some(()))
            .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn messages_are_relayed_through_an_outage_of_the_store_and_a_crash_of_the_broker() {
    let (rabbit, inbox, shutdown) = (Rabbit::start().await, Arc::new(Inbox::default()), CancellationToken::new());
    let settings = Settings { url: Some(rabbit.url.as_str().into()), ..Settings::default() };
    let (report, status) = watch::channel(Err("starting".into()));
    let task = tokio::spawn(amqp::run(settings.clone(), inbox.clone(), report, shutdown.clone()));
    let mut relay = Relay { rabbit, inbox, status };
    relay.until_reading(true).await;

    relay.relays_in_order_and_dead_letters_what_is_malformed().await;
    relay.keeps_a_message_until_the_store_has_it("faden").await;
    relay.uses_up_no_delivery_of_a_quorum_queue(&settings).await;
    relay.outlives_a_crash_of_the_broker().await;

    shutdown.cancel();
    task.await.unwrap();
    relay.rabbit.publish("faden", &["6"]).await;
    assert!(amqp::probe(&settings).await.unwrap().ends_with("has 0 readers"));
    let stranger = Settings { url: Some(relay.rabbit.url.replace("guest@", "hunter2@").into()), ..settings };
    let error = format!("{:#}", amqp::probe(&stranger).await.unwrap_err());
    assert!(error.contains("ACCESS") && !error.contains("hunter2"), "{error}");
}

#[test]
fn a_malformed_url_is_named_but_not_quoted() {
    let error = Settings { url: Some("http://user:hunter2@".into()), ..Settings::default() }.check().unwrap_err();
    assert!(error.to_string().contains("amqp.url") && !format!("{error:?}").contains("hunter2"));
}
