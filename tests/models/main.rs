//! The real binary with a stand-in language model, with the real embedding model, and as `faden test`.

#[path = "../support/daemon.rs"]
mod daemon;
#[path = "../support/model.rs"]
mod model;
#[path = "../support/redis.rs"]
mod redis_server;

mod chat;
mod failures;
mod privacy;
mod scenarios;
#[cfg(feature = "embeddings")]
mod semantic;
mod stream;
mod understanding;
mod wording;
