//! The merchant's files, the simulator and replay.

#[path = "../support/daemon.rs"]
mod daemon;
#[path = "../support/redis.rs"]
mod redis_server;

mod catalog;
mod command;
mod exports;
mod fixtures;
mod formats;
mod journal_file;
mod prices;
mod replay;
mod simulate;
