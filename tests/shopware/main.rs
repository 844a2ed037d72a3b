//! faden against a stand-in for Shopware, which is itself held to exchanges recorded with a real one.

mod amqp;
mod cart;
mod catalogue;
mod conformance;
mod doctor;
mod faults;
mod harness;
mod orders;
mod promotions;
#[path = "../support/rabbit.rs"]
mod rabbit;
mod recorded;
mod recordings;
mod registration;
mod stand_in;
mod webhooks;
