//! One connection to Redis that comes back by itself, through Sentinel if there is one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use faden_actors::store::StoreError;
use redis::aio::MultiplexedConnection;
use redis::sentinel::{Sentinel, SentinelNodeConnectionInfo};
use redis::{AsyncConnectionConfig, Client, ConnectionAddr, RedisResult, TlsMode};
use secrecy::ExposeSecret;
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use super::Settings;

/// All who ask within this time share one failed attempt to connect, and do not each wait for their own.
const FAILURE_HOLDS: Duration = Duration::from_millis(100);

pub(super) struct Link {
    dialer: Arc<Dialer>,
    /// The connection's driver must outlive any actor whose job happened to open it.
    runtime: Handle,
    state: Mutex<State>,
}

enum State {
    Closed,
    Open(Arc<MultiplexedConnection>),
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
        Ok(Self { dialer: Arc::new(dialer), runtime: Handle::current(), state: Mutex::new(State::Closed) })
    }

    /// Any error closes the connection: it may lead to a replica by now, or hold half an answer.
    pub async fn run<T, F>(&self, command: impl FnOnce(MultiplexedConnection) -> F) -> Result<T, StoreError>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let connection = self.connection().await?;
        let error = match command(MultiplexedConnection::clone(&connection)).await {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let mut state = self.state.lock().await;
        if matches!(&*state, State::Open(open) if Arc::ptr_eq(open, &connection)) {
            *state = State::Closed;
        }
        Err(StoreError(error.to_string()))
    }

    async fn connection(&self) -> Result<Arc<MultiplexedConnection>, StoreError> {
        let mut state = self.state.lock().await;
        match &*state {
            State::Open(connection) => return Ok(connection.clone()),
            State::Failed(error, at) if at.elapsed() < FAILURE_HOLDS => return Err(error.clone()),
            _ => {}
        }
        let dialed = self.runtime.spawn(self.dialer.clone().dial()).await.unwrap_or_else(|error| Err(error.into()));
        let dialed = dialed.map(Arc::new).map_err(|error| StoreError(format!("{error:#}")));
        *state = dialed.clone().map_or_else(|error| State::Failed(error, Instant::now()), State::Open);
        dialed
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
