//! The Summarizer keeps sessions bounded.

pub mod fold;
