//! Intake from an AMQP queue. A message is acknowledged only once faden's own queue has stored it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use backon::{BackoffBuilder, ExponentialBuilder, Retryable};
use faden_actors::queue::{Intake, Offered};
use futures_util::StreamExt;
use lapin::message::Delivery;
use lapin::options::{BasicNackOptions, ExchangeDeclareOptions, QueueDeclareOptions};
use lapin::types::{AMQPValue, FieldTable};
use lapin::uri::AMQPUri;
use lapin::{Channel, Connection, ConnectionProperties, Consumer, ExchangeKind};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_STORE_PAUSE: Duration = Duration::from_secs(2);
const DEAD_SUFFIX: &str = ".dead";
/// AMQP allows 255 bytes.
const MAX_NAME_BYTES: usize = 255 - DEAD_SUFFIX.len();

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Without it, no AMQP queue is read.
    pub url: Option<SecretString>,
    /// A fanout exchange, which is what Symfony Messenger declares.
    pub exchange: String,
    /// Malformed messages go to the queue of this name with `.dead` appended.
    pub queue: String,
    /// `false` reads `queue` as someone else has declared it.
    pub declare: bool,
    /// How many messages the broker sends ahead.
    pub prefetch: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self { url: None, exchange: "faden".into(), queue: "faden.percepts".into(), declare: true, prefetch: 64 }
    }
}

impl Settings {
    /// Fails on settings that no retry would mend.
    pub fn check(&self) -> anyhow::Result<()> {
        self.uri().map(drop)
    }

    fn uri(&self) -> anyhow::Result<AMQPUri> {
        for (setting, name) in [("exchange", &self.exchange), ("queue", &self.queue)] {
            ensure!((1..=MAX_NAME_BYTES).contains(&name.len()), "amqp.{setting} must have 1 to {MAX_NAME_BYTES} bytes");
        }
        ensure!(self.prefetch > 0, "amqp.prefetch must be at least 1");
        // The parser's own message may quote the password.
        let uri = self.url.as_ref().context("amqp.url is not set")?.expose_secret().parse();
        uri.map_err(|_| anyhow!("amqp.url must look like amqp://user:password@host:5672/%2f"))
    }
}

/// For the health log: `Ok` while messages are being read, or else the cause.
pub type Status = Result<(), String>;

/// Relays messages until `shutdown`, and connects again after any failure of the broker.
pub async fn run(
    settings: Settings,
    intake: Arc<dyn Intake>,
    status: watch::Sender<Status>,
    shutdown: CancellationToken,
) {
    let backoff = ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_delay(LONGEST_PAUSE);
    let backoff = backoff.without_max_times().with_jitter();
    let mut pauses = backoff.build();
    while let Some(subscribed) = shutdown.run_until_cancelled(subscribe(&settings)).await {
        let error = match subscribed {
            Ok((connection, consumer)) => {
                status.send_replace(Ok(())).ok();
                tracing::info!(queue = settings.queue, "reading percepts from AMQP");
                let since = tokio::time::Instant::now();
                let relayed = shutdown.run_until_cancelled(relay(consumer, &*intake, &status)).await;
                // The broker puts back whatever was not acknowledged.
                close(connection).await;
                let Some(Err(error)) = relayed else { return };
                if since.elapsed() > LONGEST_PAUSE {
                    pauses = backoff.build();
                }
                error
            }
            Err(error) => error,
        };
        let (cause, pause) = (format!("{error:#}"), pauses.next().unwrap_or(LONGEST_PAUSE));
        tracing::warn!(cause, ?pause, "the AMQP queue is not being read");
        status.send_replace(Err(cause)).ok();
        shutdown.run_until_cancelled(tokio::time::sleep(pause)).await;
    }
}

/// For `faden doctor`: says how many messages wait. It takes none.
pub async fn probe(settings: &Settings) -> anyhow::Result<String> {
    let (connection, channel) = connect(settings).await?;
    let passive = QueueDeclareOptions { passive: true, ..QueueDeclareOptions::default() };
    let queue = channel.queue_declare(settings.queue.as_str().into(), passive, FieldTable::default()).await;
    close(connection).await;
    let queue = queue.with_context(|| format!("cannot find the queue {}", settings.queue))?;
    Ok(format!(
        "{} holds {} messages and has {} readers",
        settings.queue,
        queue.message_count(),
        queue.consumer_count()
    ))
}

async fn connect(settings: &Settings) -> anyhow::Result<(Connection, Channel)> {
    let uri = settings.uri()?;
    let broker = format!("{}:{}", uri.authority.host, uri.authority.port);
    let connecting = async {
        let properties = ConnectionProperties::default().with_connection_name("faden".into());
        let connection = Connection::connect_uri(uri, properties).await?;
        let channel = connection.create_channel().await?;
        if settings.declare {
            declare(&channel, settings).await.context("cannot declare the exchange and queues (see amqp.declare)")?;
        }
        anyhow::Ok((connection, channel))
    };
    let outcome = tokio::time::timeout(CONNECT_TIMEOUT, connecting).await;
    outcome.unwrap_or_else(|_| Err(anyhow!("no answer in time"))).with_context(|| format!("AMQP broker {broker}"))
}

async fn declare(channel: &Channel, settings: &Settings) -> lapin::Result<()> {
    let (exchange, queue) = (settings.exchange.as_str(), settings.queue.as_str());
    let dead = format!("{queue}{DEAD_SUFFIX}");
    let mut dead_letters = FieldTable::default();
    dead_letters.insert("x-dead-letter-exchange".into(), AMQPValue::LongString("".into()));
    dead_letters.insert("x-dead-letter-routing-key".into(), AMQPValue::LongString(dead.as_str().into()));
    let durable = ExchangeDeclareOptions { durable: true, ..ExchangeDeclareOptions::default() };

    channel.exchange_declare(exchange.into(), ExchangeKind::Fanout, durable, FieldTable::default()).await?;
    channel.queue_declare(dead.into(), QueueDeclareOptions::durable(), FieldTable::default()).await?;
    channel.queue_declare(queue.into(), QueueDeclareOptions::durable(), dead_letters).await?;
    channel.queue_bind(queue.into(), exchange.into(), "".into(), Default::default(), FieldTable::default()).await
}

async fn subscribe(settings: &Settings) -> anyhow::Result<(Connection, Consumer)> {
    let (connection, channel) = connect(settings).await?;
    channel.basic_qos(settings.prefetch, Default::default()).await?;
    let queue = settings.queue.as_str();
    let consumer = channel.basic_consume(queue.into(), "".into(), Default::default(), FieldTable::default()).await;
    Ok((connection, consumer.with_context(|| format!("cannot read the queue {queue}"))?))
}

/// One at a time, which keeps the sender's order. Ends only with an error.
async fn relay(mut consumer: Consumer, intake: &dyn Intake, status: &watch::Sender<Status>) -> anyhow::Result<()> {
    while let Some(delivery) = consumer.next().await {
        settle(delivery.context("the connection broke")?, intake, status).await?;
    }
    bail!("the broker has ended the subscription")
}

async fn settle(delivery: Delivery, intake: &dyn Intake, status: &watch::Sender<Status>) -> anyhow::Result<()> {
    // The message is held, not handed back: a quorum queue counts each delivery, and gives up after twenty.
    let pauses = ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_delay(LONGEST_STORE_PAUSE);
    let offer = (|| intake.offer(&delivery.data)).retry(pauses.without_max_times());
    let offered = offer.notify(|error, _| drop(status.send_replace(Err(error.to_string())))).await?;
    status.send_if_modified(|status| std::mem::replace(status, Ok(())).is_err());
    match offered {
        Offered::Queued => delivery.ack(Default::default()).await?,
        Offered::Malformed(cause) => {
            tracing::warn!(cause, "a malformed AMQP message is dead-lettered");
            delivery.nack(BasicNackOptions { requeue: false, ..BasicNackOptions::default() }).await?
        }
    };
    Ok(())
}

async fn close(connection: Connection) {
    // A broken connection is closed already.
    drop(tokio::time::timeout(CLOSE_TIMEOUT, connection.close(200, "OK".into())).await);
}
