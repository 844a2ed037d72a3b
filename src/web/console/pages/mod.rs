//! One module for each page.

pub(super) mod activity;
mod campaigns;
pub(super) mod import;
mod import_report;
pub(super) mod inbox;
pub(super) mod intentions;
pub(super) mod misses;
pub(super) mod overview;
pub(super) mod privacy;
pub(super) mod products;
mod proposal;
pub(super) mod proposals;
pub(super) mod sessions;
pub(super) mod teach;
