//! What Linux says of a process, and what Redis can do by itself.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::daemon::stock;
use crate::redis_server::Redis;

/// Linux counts CPU time in hundredths of a second towards user space.
const TICK: Duration = Duration::from_millis(10);

/// User and system time, with that of children that have ended, such as Redis's rewrites.
pub fn cpu(pid: u32) -> Duration {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
    TICK * fields.skip(11).take(4).map(|ticks| ticks.parse::<u32>().unwrap()).sum::<u32>()
}

/// `field` is `VmRSS` for now, or `VmHWM` for the peak.
pub fn megabytes(pid: u32, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
}

pub fn percentile(values: &mut [f64], percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}

pub struct Xadd {
    pub cpu_us: f64,
    pub per_second: f64,
}

/// Appends stock events to a Redis of its own, from one connection with `pipeline` commands in flight.
pub fn xadd(count: u32, pipeline: u32) -> Xadd {
    let redis = Redis::start();
    let options = format!("-h 127.0.0.1 -p {} -q -c 1 -n {count} -P {pipeline} XADD yardstick * event", redis.port);
    let (before, start) = (cpu(redis.pid()), Instant::now());
    let run = Command::new("redis-benchmark").args(options.split(' ')).arg(stock("P1-1", 9).to_string()).output();
    assert!(run.expect("the benchmark needs the package redis-tools").status.success());
    let per_second = f64::from(count) / start.elapsed().as_secs_f64();
    Xadd { cpu_us: (cpu(redis.pid()) - before).as_secs_f64() * 1e6 / f64::from(count), per_second }
}
