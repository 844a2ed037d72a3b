//! Connections to Redis that come back by themselves, through Sentinel if there is one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use faden_actors::ports::store::StoreError;
use redis::aio::MultiplexedConnection;
use redis::sentinel::{Sentinel, SentinelNodeConnectionInfo};
use redis::{AsyncConnectionConfig, Client, ConnectionAddr, RedisResult, TlsMode};
use secrecy::ExposeSecret;
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use super::Settings;

/// All who ask within this time share one failed attempt to connect, and do not each wait for their own.
const FAILURE_HOLDS: Duration = Duration::from_millis(100);
/// From a script, it comes without its code in some versions.
const OUT_OF_MEMORY: &str = "command not allowed when used memory";

pub(super) struct Link {
    dialer: Arc<Dialer>,
    /// A connection lives on the runtime that opened it, and an actor's own ends when the actor is rebuilt.
    runtime: Handle,
    state: Mutex<State>,
    /// How often a command has failed. A connection from before the latest time is not trusted.
    faults: AtomicU64,
}

#[derive(Default)]
enum State {
    #[default]
    Closed,
    Open(MultiplexedConnection, u64),
    Failed(StoreError, Instant),
}

struct Dialer {
    client: Client,
    sentinels: Vec<redis::ConnectionInfo>,
    master: String,
    connect_timeout: Duration,
    config: AsyncConnectionConfig,
}

impl Link {
    /// `blocks_for` is how long a command on this link may wait on purpose.
    pub fn new(settings: &Settings, blocks_for: Duration) -> anyhow::Result<Self> {
        // The library's error may quote the URL, and with it the password.
        let open = |url: &str| Client::open(url).map_err(|_| anyhow!("expected a URL such as redis://127.0.0.1:6379"));
        let sentinels =
            settings.sentinels.iter().map(|url| Ok(open(url.expose_secret())?.get_connection_info().clone()));
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(settings.timeout))
            .set_response_timeout(Some(settings.timeout + blocks_for));
        let dialer = Dialer {
            client: open(settings.url.expose_secret()).context("store.url is neither \"memory\" nor a Redis URL")?,
            sentinels: sentinels.collect::<anyhow::Result<_>>().context("store.sentinels")?,
            master: settings.sentinel_master.clone(),
            connect_timeout: settings.timeout,
            config,
        };
        Ok(Self {
            dialer: Arc::new(dialer),
            runtime: Handle::current(),
            state: Mutex::default(),
            faults: AtomicU64::new(0),
        })
    }

    /// Any error but a full Redis closes the connection: it may lead to a replica by now, or hold half an answer.
    pub async fn run<T, F>(&self, command: impl FnOnce(MultiplexedConnection) -> F) -> Result<T, StoreError>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let (connection, faults) = self.connection().await?;
        command(connection).await.map_err(|error| {
            if error.to_string().contains(OUT_OF_MEMORY) {
                return StoreError::full();
            }
            self.faults.fetch_max(faults + 1, Ordering::AcqRel);
            StoreError(error.to_string())
        })
    }

    async fn connection(&self) -> Result<(MultiplexedConnection, u64), StoreError> {
        let mut state = self.state.lock().await;
        let faults = self.faults.load(Ordering::Acquire);
        match &*state {
            State::Open(connection, since) if *since == faults => return Ok((connection.clone(), faults)),
            State::Failed(error, at) if at.elapsed() < FAILURE_HOLDS => return Err(error.clone()),
            _ => {}
        }
        let dialed = self.runtime.spawn(self.dialer.clone().dial()).await.unwrap_or_else(|panic| Err(panic.into()));
        let dialed = dialed.map_err(|error| StoreError(format!("{error:#}")));
        *state = match &dialed {
            Ok(connection) => State::Open(connection.clone(), faults),
            Err(error) => State::Failed(error.clone(), Instant::now()),
        };
        Ok((dialed?, faults))
    }
}

impl Dialer {
    async fn dial(self: Arc<Self>) -> anyhow::Result<MultiplexedConnection> {
        let client = if self.sentinels.is_empty() { self.client.clone() } else { self.find_master().await? };
        let connection = client.get_multiplexed_async_connection_with_config(&self.config).await;
        connection.with_context(|| format!("cannot connect to Redis at {}", client.get_connection_info().addr()))
    }

    /// Sentinel gives the address, and `store.url` the password, database and TLS.
    async fn find_master(&self) -> anyhow::Result<Client> {
        let own = self.client.get_connection_info();
        let mut node = SentinelNodeConnectionInfo::default().set_redis_connection_info(own.redis_settings().clone());
        if matches!(own.addr(), ConnectionAddr::TcpTls { .. }) {
            node = node.set_tls_mode(TlsMode::Secure);
        }
        let mut sentinel = Sentinel::build(self.sentinels.clone())?;
        let master =
            tokio::time::timeout(self.connect_timeout, sentinel.async_master_for(&self.master, Some(&node))).await;
        master
            .context("no Sentinel answers")?
            .with_context(|| format!("Sentinel names no master for {:?}", self.master))
    }
}
