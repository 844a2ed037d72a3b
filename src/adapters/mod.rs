//! The outside world behind the actors' ports.

pub mod amqp;
pub mod index;
pub mod mail;
pub mod models;
pub mod product_file;
pub mod shopware;
pub mod store;
pub(crate) mod webhook;
