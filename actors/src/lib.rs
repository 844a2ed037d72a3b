//! faden's five actors, their supervision, and the traits that they need from outside.

pub mod chatter;
pub mod language;
pub mod queue;
pub mod retriever;
pub mod shop;
pub mod store;
pub mod summarizer;
