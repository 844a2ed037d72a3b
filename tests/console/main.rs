//! The merchant's side of the real binary: the console, the operator's routes and commands, audit and data rights.

#[path = "../support/browser.rs"]
mod browser;
#[path = "../support/console.rs"]
mod console;
#[path = "../support/daemon.rs"]
mod daemon;
#[path = "../support/redis.rs"]
mod redis_server;
#[path = "../support/smtp.rs"]
mod smtp;

mod approvals;
mod audit;
mod commands;
mod earnings;
mod guards;
mod handover;
mod harness;
mod lists;
mod metrics;
mod openapi;
mod pages;
mod prices;
mod privacy;
mod proposals;
mod teaching;

const TRAIL_SHOES: &str = "Ich suche Trail-Running-Schuhe, Grösse 43, rund 220 Franken.";
const PROPOSE: (&str, &str) = ("strategy.mode", "propose");
