//! The real binary, started on a port of its own.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use reqwest::{Method, RequestBuilder};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub const ADMIN_TOKEN: &str = "admin-token-of-the-tests";
pub const CATALOG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/demo/alpine-shop.csv");
/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// `faden` with the demo catalogue, the memory store, automatic discounts and no rate limits. Each of `settings`,
/// such as `("store.url", …)`, overrides one, and an empty value leaves it unset.
pub fn faden(settings: &[(&str, &str)]) -> Command {
    let defaults = [
        ("http.listen", "127.0.0.1:0"),
        ("http.admin_token", ADMIN_TOKEN),
        ("shop.catalog", CATALOG),
        ("strategy.mode", "auto"),
        ("limits.per_client", "false"),
    ];
    // `TEST_BINARY` names another build, such as a release's.
    let mut command = Command::new(std::env::var_os("TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_faden").into()));
    command.current_dir(env!("CARGO_TARGET_TMPDIR")).stdin(Stdio::null());
    for (key, value) in defaults.iter().chain(settings) {
        command.env(format!("FADEN_{}", key.replace('.', "__").to_uppercase()), value);
    }
    command
}

/// Asks until `look` gives something.
pub async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// A CloudEvent observed now.
pub fn event(kind: &str, subject: &str, data: Value) -> Value {
    let (id, time) = (faden_actors::random_hex(8), chrono::Utc::now());
    json!({"specversion": "1.0", "id": id, "source": "test", "type": kind, "time": time, "subject": subject, "data": data})
}

pub fn stock(sku: &str, quantity: u32) -> Value {
    event("stock.observed", sku, json!({"quantity": quantity}))
}

pub fn competitor(product: &str, amount: &str) -> Value {
    event("competitor_price.observed", product, json!({"competitor": "rival", "amount": amount, "currency": "CHF"}))
}

#[derive(Clone, Debug, serde::Deserialize)]
pub struct Session {
    #[serde(rename = "session")]
    pub id: String,
    pub token: String,
}

pub struct Daemon {
    pub url: String,
    pub http: reqwest::Client,
    folder: TempDir,
    process: Child,
}

impl Daemon {
    /// Returns once it is ready.
    pub async fn start(settings: &[(&str, &str)]) -> Self {
        let daemon = Self::launch(settings).await;
        daemon.ready().await;
        daemon
    }

    /// Returns once it listens.
    pub async fn launch(settings: &[(&str, &str)]) -> Self {
        Self::launch_as(faden(settings).arg("serve")).await
    }

    /// The command's output must name the address that it listens on, in a line with `listening` or `Storefront`.
    pub async fn launch_as(command: &mut Command) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = File::create(folder.path().join("log")).unwrap();
        let process = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let http = reqwest::Client::builder()
            .no_proxy()
            .pool_idle_timeout(Duration::from_secs(1))
            .timeout(PATIENCE)
            .build()
            .unwrap();
        let mut daemon = Self { url: String::new(), http, folder, process };
        let address = regex::Regex::new(r"(?:listening|Storefront).*?(127\.0\.0\.1:\d+)\D").unwrap();
        daemon.url = eventually("faden listens", async || {
            assert!(daemon.process.try_wait().unwrap().is_none(), "faden has ended: {}", daemon.log());
            Some(format!("http://{}", &address.captures(&daemon.log())?[1]))
        })
        .await;
        daemon
    }

    pub async fn ready(&self) {
        eventually("faden is ready", async || (self.status("/readyz").await == 200).then_some(())).await;
    }

    fn log_path(&self) -> PathBuf {
        self.folder.path().join("log")
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log_path()).unwrap()).into_owned()
    }

    pub async fn logged(&self, text: &str) {
        eventually(&format!("the log holds {text:?}"), async || self.log().contains(text).then_some(())).await;
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    /// Returns once every thread stands still, which on a busy machine is well after the signal.
    pub fn freeze(&self) {
        self.signal(Signal::STOP);
        let until = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(Pid::from_child(&self.process)), until).unwrap();
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("faden ends", async || self.process.try_wait().unwrap()).await
    }

    /// Ends it as an operator would, which frees the lease.
    pub async fn stop(mut self) {
        self.signal(Signal::TERM);
        assert!(self.exit().await.success());
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url))
    }

    pub fn as_operator(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, path).bearer_auth(ADMIN_TOKEN)
    }

    pub async fn status(&self, path: &str) -> u16 {
        self.as_operator(Method::GET, path).send().await.unwrap().status().as_u16()
    }

    pub async fn get(&self, path: &str) -> Value {
        succeed(self.as_operator(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Value {
        succeed(self.as_operator(Method::POST, path).json(body)).await
    }

    /// Returns once the events, one or an array, are worked off.
    pub async fn observe(&self, events: Value) {
        let (status, body) = answer(self.as_operator(Method::POST, "/v1/percepts?wait=true").json(&events)).await;
        assert_eq!(status, 200, "{body}");
    }

    /// Sends an event without `Content-Length`, all but the end of the body.
    pub async fn begin_chunked_post(&self, event: &Value) -> ChunkedPost {
        let (mut stream, event) = (TcpStream::connect(&self.url[7..]).await.unwrap(), event.to_string());
        let head = format!("POST /v1/percepts HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {ADMIN_TOKEN}");
        let request = format!("{head}\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n{event}\r\n", event.len());
        stream.write_all(request.as_bytes()).await.unwrap();
        ChunkedPost(stream)
    }

    pub async fn open_session(&self, customer: Option<&str>) -> Session {
        serde_json::from_value(self.post("/v1/sessions", &json!({"locale": "de-CH", "customer": customer})).await)
            .unwrap()
    }

    pub fn message(&self, session: &Session, body: &Value) -> RequestBuilder {
        self.request(Method::POST, &format!("/v1/sessions/{}/messages", session.id))
            .bearer_auth(&session.token)
            .json(body)
    }

    pub async fn say(&self, session: &Session, text: &str) -> Value {
        succeed(self.message(session, &json!({"id": faden_actors::random_hex(8), "text": text}))).await
    }

    /// `query` is `level=strategy` or `session=…`.
    pub async fn intentions(&self, query: &str) -> Vec<Value> {
        serde_json::from_value(self.get(&format!("/v1/intentions?{query}")).await["intentions"].take()).unwrap()
    }
}

/// The status, and the body if it is JSON.
pub struct ChunkedPost(TcpStream);

impl ChunkedPost {
    /// Returns the answer's status.
    pub async fn end(mut self) -> u16 {
        let mut start = *b"HTTP/1.1 000";
        self.0.write_all(b"0\r\n\r\n").await.unwrap();
        self.0.read_exact(&mut start).await.unwrap();
        String::from_utf8_lossy(&start[9..]).parse().unwrap()
    }
}

pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap_or_default())
}

pub async fn succeed(request: RequestBuilder) -> Value {
    let (status, body) = answer(request).await;
    assert!((200..300).contains(&status), "{status}: {body}");
    body
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            let log = self.log();
            eprintln!("the end of faden's log:\n{}", &log[log.floor_char_boundary(log.len().saturating_sub(6000))..]);
        }
    }
}
