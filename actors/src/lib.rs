//! faden's five actors, their supervision, and the traits that they need from outside.
//!
//! No actor waits for another. A flow (a shopper's turn in `session`, a batch of events in `lead`) carries
//! each result to the next actor and commits at the end, so a failure anywhere leaves nothing half done.

pub mod actions;
mod agent;
mod cart_manager;
pub mod chatter;
mod error;
pub mod inspect;
pub mod language;
mod lead;
pub mod model;
mod planner;
pub mod privacy;
pub mod queue;
pub mod recall;
pub mod retriever;
pub mod rulings;
pub mod session;
pub mod settings;
pub mod shop;
pub mod store;
pub mod summarizer;
pub mod supervision;
pub mod tally;
pub mod world;

pub use self::agent::{Agent, Parts};
pub use self::error::Error;

/// The name under which a unit variant is stored.
pub fn code(variant: &impl serde::Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

/// `bytes` bytes from a cryptographic generator.
pub fn random_hex(bytes: usize) -> String {
    hex::encode((0..bytes).map(|_| rand::random::<u8>()).collect::<Vec<_>>())
}
