//! A redis-server of the test's own, on loopback, with its append-only file on.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use redis::{FromRedisValue, ToRedisArgs};
use tempfile::TempDir;

const SENTINEL_FILE: &str = "sentinel.conf";

pub struct Redis {
    pub url: String,
    pub port: u16,
    folder: TempDir,
    options: Vec<String>,
    process: Option<Child>,
}

/// For servers that cannot listen on port 0. The range lies below the one that the kernel hands out.
pub fn free_port() -> u16 {
    let mut ports = std::iter::repeat_with(|| rand::random_range(10_000..30_000));
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

impl Redis {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// `options` are further arguments of redis-server.
    pub fn start_with(options: &[&str]) -> Self {
        Self::start_in(tempfile::tempdir().unwrap(), options)
    }

    pub fn start_in(folder: TempDir, options: &[&str]) -> Self {
        let (port, options) = (free_port(), options.iter().map(|option| (*option).to_owned()).collect());
        let mut redis = Self { url: format!("redis://127.0.0.1:{port}"), port, folder, options, process: None };
        redis.resume();
        redis
    }

    /// A Sentinel with these lines as its configuration.
    pub fn sentinel(configuration: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(SENTINEL_FILE), configuration).unwrap();
        Self::start_in(folder, &["--sentinel", "--appendonly", "no"])
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Starts it again, on the same port and data.
    pub fn resume(&mut self) {
        let mut command = Command::new("redis-server");
        command.args(Some(self.folder().join(SENTINEL_FILE)).filter(|file| file.exists()));
        command.args(["--bind", "127.0.0.1", "--port", &self.port.to_string(), "--save", "", "--appendonly", "yes"]);
        command.args(&self.options).current_dir(self.folder.path()).stdout(Stdio::null());
        self.process = Some(command.spawn().expect("this test needs Redis: install the package redis-server"));
        let deadline = Instant::now() + Duration::from_secs(60);
        let is_loading = |error: redis::RedisError| error.code() == Some("LOADING");
        while TcpStream::connect(("127.0.0.1", self.port)).is_err() || self.try_run::<()>("PING").is_err_and(is_loading)
        {
            assert!(Instant::now() < deadline, "redis-server did not start");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Ends it as a crash would.
    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            process.wait().unwrap();
        }
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().unwrap().id()
    }

    pub fn try_run<T: FromRedisValue>(&self, command: impl ToRedisArgs) -> redis::RedisResult<T> {
        redis::Cmd::new().arg(command).query(&mut redis::Client::open(self.url.as_str())?)
    }

    /// Runs one command, such as `("XLEN", key)`.
    pub fn run<T: FromRedisValue>(&self, command: impl ToRedisArgs) -> T {
        self.try_run(command).unwrap()
    }

    /// The bytes that the keys of this pattern take.
    pub fn bytes_of(&self, pattern: &str) -> usize {
        let mut pipeline = redis::pipe();
        for key in self.run::<Vec<String>>(("KEYS", pattern)) {
            pipeline.cmd("MEMORY").arg(("USAGE", key, "SAMPLES", 0));
        }
        let mut client = redis::Client::open(self.url.as_str()).unwrap();
        pipeline.query::<Vec<Option<usize>>>(&mut client).unwrap_or_default().into_iter().flatten().sum()
    }

    /// Every key and value, as text.
    pub fn contents(&self) -> String {
        let read = |key: &String| -> redis::Value {
            match self.run::<String>(("TYPE", key)).as_str() {
                "hash" => self.run(("HGETALL", key)),
                "zset" => self.run(("ZRANGE", key, 0, -1)),
                "stream" => self.run(("XRANGE", key, "-", "+")),
                "set" => self.run(("SMEMBERS", key)),
                "list" => self.run(("LRANGE", key, 0, -1)),
                _ => self.run(("GET", key)),
            }
        };
        self.run::<Vec<String>>(("KEYS", "*")).iter().map(|key| format!("{key} {}\n", text(read(key)))).collect()
    }
}

fn text(value: redis::Value) -> String {
    match value {
        redis::Value::Array(items) => items.into_iter().map(text).collect::<Vec<_>>().join(" "),
        redis::Value::BulkString(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        other => format!("{other:?}"),
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.kill();
    }
}
