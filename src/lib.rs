//! The faden daemon. This library exists for the binary and its tests: it is no stable interface.

pub mod cli;
pub mod console;
pub mod daemon;
pub mod demo;
pub mod faq;
pub mod file_shop;
pub mod files;
pub mod http;
pub mod models;
pub mod prices;
pub mod queue;
pub mod replay;
pub mod search;
pub mod settings;
pub mod shopware;
pub mod simulate;
pub mod store;
mod widget;
