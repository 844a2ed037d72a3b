//! Keeps the work on one session in order within a replica. Between replicas, its version does.

use std::collections::HashMap;
use std::sync::Arc;

use faden_bdi::id::SessionId;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use crate::Error;

/// So that one session cannot take all permits for work in flight.
const MAX_WAITING: usize = 64;

type Lock = Arc<tokio::sync::Mutex<()>>;

/// Holds an entry only while someone works on the session or waits to.
#[derive(Default)]
pub(crate) struct Locks(Mutex<HashMap<SessionId, (Lock, usize)>>);

pub(crate) struct Held<'a> {
    locks: &'a Locks,
    session: SessionId,
    guard: Option<OwnedMutexGuard<()>>,
}

impl Locks {
    pub async fn take(&self, session: &SessionId) -> Result<Held<'_>, Error> {
        let (lock, waiting) = {
            let mut locks = self.0.lock();
            let (lock, waiting) = locks.entry(session.clone()).or_default();
            *waiting += 1;
            (lock.clone(), *waiting)
        };
        let mut held = Held { locks: self, session: session.clone(), guard: None };
        if waiting > MAX_WAITING {
            return Err(Error::SessionBusy);
        }
        held.guard = Some(lock.lock_owned().await);
        Ok(held)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        let mut locks = self.locks.0.lock();
        let Some((_, waiting)) = locks.get_mut(&self.session) else { return };
        *waiting -= 1;
        if *waiting == 0 {
            locks.remove(&self.session);
        }
    }
}
