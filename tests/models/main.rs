//! The real binary with a stand-in language model, with the real embedding model, and as `faden test`.

#[path = "../support/daemon.rs"]
mod daemon;
#[path = "../support/model.rs"]
mod model;
#[path = "../support/ollama.rs"]
mod ollama_server;
#[path = "../support/redis.rs"]
mod redis_server;

mod advice;
mod chat;
mod dialects;
mod failures;
mod ollama;
mod privacy;
mod real_ollama;
mod scenarios;
#[cfg(feature = "embeddings")]
mod semantic;
mod stream;
mod understanding;
mod wording;
