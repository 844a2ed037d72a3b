//! The actix message around a job. Its receipt tells the job that broke an actor from those that only waited.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use actix::{Message, MessageResult, ResponseFuture};

use super::{Probe, Role};

/// It can be cloned because it may have to be sent again.
pub(crate) trait Job: Clone + Send + 'static {
    type Output: Send + 'static;
    const NAME: &'static str;
    /// It waits for the shop or a model, and lets other jobs pass meanwhile.
    const IS_SLOW: bool = false;
}

pub(crate) struct Letter<J> {
    pub(super) job: J,
    pub(super) receipt: Receipt,
    pub(super) probe: Option<(Probe, Role)>,
}

impl<J: Job> Message for Letter<J> {
    type Result = J::Output;
}

impl<J: Job> Letter<J> {
    pub fn open(self, work: impl FnOnce(J) -> J::Output) -> MessageResult<Self> {
        let (job, _at_work) = self.take_up();
        MessageResult(work(job))
    }

    pub fn open_async<F>(self, work: impl FnOnce(J) -> F) -> ResponseFuture<J::Output>
    where
        F: Future<Output = J::Output> + 'static,
    {
        let (job, at_work) = self.take_up();
        let work = work(job);
        Box::pin(async move {
            let _at_work = at_work;
            work.await
        })
    }

    fn take_up(self) -> (J, AtWork) {
        self.receipt.0.store(STARTED, Ordering::SeqCst);
        let at_work = AtWork(self.receipt);
        if let Some((probe, role)) = self.probe {
            probe(role, J::NAME);
        }
        (self.job, at_work)
    }
}

const STARTED: u8 = 1;
const ENDED: u8 = 2;
const PANICKED: u8 = 3;

#[derive(Clone, Default)]
pub(super) struct Receipt(Arc<AtomicU8>);

impl Receipt {
    pub fn is_at_work(&self) -> bool {
        self.0.load(Ordering::SeqCst) == STARTED
    }

    pub fn has_panicked(&self) -> bool {
        self.0.load(Ordering::SeqCst) == PANICKED
    }
}

struct AtWork(Receipt);

impl Drop for AtWork {
    fn drop(&mut self) {
        (self.0).0.store(if std::thread::panicking() { PANICKED } else { ENDED }, Ordering::SeqCst);
    }
}
