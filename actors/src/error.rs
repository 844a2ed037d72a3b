//! Why the agent could not do what it was asked.

use crate::ports::store::StoreError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("a stored record cannot be read: {0}")]
    Unreadable(String),
    #[error("the catalogue is not loaded yet")]
    NotReady,
    #[error("faden is shutting down")]
    Stopping,
    #[error("too much work is in flight (limits.in_flight)")]
    Busy,
    #[error("too many messages of this session are waiting")]
    SessionBusy,
    #[error("the queue is full (limits.queue_length)")]
    QueueFull,
    /// One answer for both, so that a guess learns nothing.
    #[error("there is no such session, or the token is not its own")]
    WrongToken,
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error("that is further back than beliefs are kept (retention.journal)")]
    Forgotten,
    #[error("it is stored, and takes effect once the queue before it is worked off")]
    Backlog,
    #[error("another replica changed the same record first")]
    Conflict,
    #[error("the {actor} failed three times on the job \"{job}\", so it was quarantined")]
    Quarantined { actor: &'static str, job: &'static str },
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn is_store_full(&self) -> bool {
        matches!(self, Self::Store(error) if error.is_full())
    }
}
