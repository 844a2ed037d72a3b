//! When the allocator gives freed memory back to the system.

use std::ffi::c_long;
use std::time::Duration;

use mimalloc::sys::mi_option_purge_delay as PURGE_DELAY;

/// While it lives, freed memory goes back at once. That is slow, and keeps a start's garbage from staying resident.
pub(super) struct Thrift {
    usual_delay: c_long,
}

impl Thrift {
    pub fn begin() -> Self {
        let usual_delay = mimalloc::option_get(PURGE_DELAY);
        mimalloc::option_set(PURGE_DELAY, 0);
        Self { usual_delay }
    }
}

impl Drop for Thrift {
    fn drop(&mut self) {
        mimalloc::option_set(PURGE_DELAY, self.usual_delay);
    }
}

/// The allocator gives memory back only while it is being used, so an idle daemon would stay at its peak.
pub(super) async fn keep_giving_back() {
    loop {
        tokio::time::sleep(Duration::from_secs(30)).await;
        mimalloc::collect(true);
    }
}
