//! faden against a stand-in for Shopware, which is itself held to exchanges recorded with a real one.

mod amqp;
#[path = "../support/browser.rs"]
mod browser;
mod cart;
mod catalogue;
mod conformance;
#[path = "../support/console.rs"]
mod console;
#[path = "../support/daemon.rs"]
mod daemon;
mod details;
mod doctor;
mod faults;
mod harness;
mod orders;
mod promotions;
#[path = "../support/rabbit.rs"]
mod rabbit;
mod recorded;
mod recordings;
#[path = "../support/redis.rs"]
mod redis_server;
mod registration;
#[path = "../support/smtp.rs"]
mod smtp;
mod stand_in;
mod webhooks;
mod whole;
