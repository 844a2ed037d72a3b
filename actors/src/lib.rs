//! faden's five actors, their supervision, and the traits that they need from outside.
//!
//! Start with `system`, which wires the actors, and `messages`, which lists what they send each other.

pub mod admin;
pub mod answer;
mod cart_manager;
pub mod chat;
mod chatter;
pub mod counters;
mod deadlines;
mod error;
mod leader;
pub mod llm;
mod messages;
mod planner;
pub mod ports;
pub mod queue;
mod queue_consumer;
mod retriever;
pub mod session;
pub mod settings;
mod shared;
pub mod store;
pub mod store_health;
mod summarizer;
pub mod supervision;
mod system;
pub mod world;

use sha2::{Digest, Sha256};

pub use self::error::Error;
pub use self::shared::Dependencies;
pub use self::system::Agent;

/// The name under which a unit variant is stored.
pub fn code(variant: &impl serde::Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

/// `bytes` bytes from a cryptographic generator.
pub fn random_hex(bytes: usize) -> String {
    hex::encode((0..bytes).map(|_| rand::random::<u8>()).collect::<Vec<_>>())
}

/// The first `bytes` bytes of the SHA-256, of which there are 32.
pub fn digest_hex(data: impl AsRef<[u8]>, bytes: usize) -> String {
    hex::encode(&Sha256::digest(data)[..bytes])
}
