//! The daemon as a whole: its stores, actors, routes and replicas, on a real Redis.

#[path = "../support/daemon.rs"]
mod daemon;
#[path = "../support/redis.rs"]
mod redis_server;
#[path = "../support/shapes.rs"]
mod shapes;

mod agent;
mod backlog;
mod commands;
mod examples;
mod growth;
mod health;
mod journal;
mod limits;
mod product_file;
mod queue;
mod redis_mishaps;
mod replicas;
mod restarts;
mod routes;
mod settings;
mod store;
mod supervision;
mod systemd;

const TRAIL_SHOES: &str = "Ich suche Trail-Running-Schuhe, Grösse 43, rund 220 Franken.";
