//! A daemon on its own Redis, with ways to load it.

use std::path::Path;
use std::time::{Duration, Instant};

use futures_util::future::join_all;

use crate::daemon::{Daemon, Session};
use crate::load::Script;
use crate::meter;
use crate::redis_server::Redis;

const QUEUE: &str = "faden:percepts";

pub struct Rig {
    pub daemon: Daemon,
    pub redis: Redis,
}

impl Rig {
    pub async fn start(catalog: impl AsRef<Path>) -> Self {
        let redis = Redis::start();
        Self { daemon: daemon_on(&redis, catalog).await, redis }
    }

    pub fn megabytes(&self) -> f64 {
        meter::megabytes(self.daemon.pid(), "VmRSS")
    }

    pub fn redis_megabytes(&self) -> f64 {
        self.redis.run::<redis::InfoDict>(("INFO", "memory")).get::<f64>("used_memory").unwrap() / 1e6
    }

    /// Of daemon and Redis together, in microseconds for each of `count` pieces of `work`.
    pub async fn cpu_us(&self, count: usize, work: impl Future) -> f64 {
        let cpu = || meter::cpu(self.daemon.pid()) + meter::cpu(self.redis.pid());
        let before = cpu();
        work.await;
        (cpu() - before).as_secs_f64() * 1e6 / count as f64
    }

    pub async fn open(&self, count: usize) -> Vec<Session> {
        let mut sessions = Vec::new();
        while sessions.len() < count {
            let wave = (count - sessions.len()).min(32);
            sessions.extend(join_all((0..wave).map(|_| self.daemon.open_session(None))).await);
        }
        sessions
    }

    /// One turn at a time. Returns their latencies in milliseconds.
    pub async fn play(&self, sessions: &[Session], visit: fn(usize) -> Script) -> Vec<f64> {
        let mut latencies = Vec::new();
        for (number, session) in sessions.iter().enumerate() {
            let mut replies = Vec::new();
            for text in visit(number) {
                let start = Instant::now();
                replies.push(self.daemon.say(session, &text).await);
                latencies.push(start.elapsed().as_secs_f64() * 1e3);
            }
            // A price that has risen since the list needs a yes first.
            let is_taken = replies[4]["cart"][0].is_object() || replies[3]["actions"][0]["type"] == "answer";
            assert!(replies[0]["products"][0].is_object() && is_taken, "{replies:?}");
        }
        latencies
    }

    /// Over `visits` new sessions, after a tenth as many to warm up.
    pub async fn turn_cpu_us(&self, visits: usize, visit: fn(usize) -> Script) -> f64 {
        self.play(&self.open(visits / 10).await, visit).await;
        let sessions = self.open(visits).await;
        self.cpu_us(visits * 5, self.play(&sessions, visit)).await
    }

    pub fn publish(&self, events: &[String]) {
        let mut connection = redis::Client::open(self.redis.url.as_str()).unwrap().get_connection().unwrap();
        for chunk in events.chunks(1000) {
            let mut pipeline = redis::pipe();
            chunk.iter().for_each(|event| _ = pipeline.cmd("XADD").arg((QUEUE, "*", "event", event)).ignore());
            pipeline.exec(&mut connection).unwrap();
        }
    }

    pub fn backlog(&self) -> usize {
        self.redis.run(("XLEN", QUEUE))
    }

    /// From the first XADD until the last event is committed.
    pub async fn work_off(&self, events: &[String]) -> Duration {
        let start = Instant::now();
        self.publish(events);
        while self.backlog() > 0 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        assert_eq!(self.redis.run::<usize>(("XLEN", "faden:dead-letters")), 0);
        start.elapsed()
    }
}

pub async fn daemon_on(redis: &Redis, catalog: impl AsRef<Path>) -> Daemon {
    Daemon::start(&[("store.url", &redis.url), ("shop.catalog", catalog.as_ref().to_str().unwrap())]).await
}
