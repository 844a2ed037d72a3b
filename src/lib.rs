//! The faden daemon. This library exists for the binary and its tests: it is no stable interface.

pub mod faq;
pub mod files;
pub mod queue;
pub mod replay;
pub mod search;
pub mod shopware;
pub mod simulate;
pub mod widget;
