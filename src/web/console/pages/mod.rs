//! One module for each page.

pub(super) mod activity;
pub(super) mod import;
pub(super) mod inbox;
pub(super) mod intentions;
pub(super) mod misses;
pub(super) mod overview;
pub(super) mod privacy;
pub(super) mod products;
pub(super) mod proposals;
pub(super) mod sessions;
pub(super) mod teach;
