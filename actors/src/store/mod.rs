//! What the actors need from a store.

pub mod vault;
