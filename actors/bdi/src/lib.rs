//! faden's reasoning: belief revision (τ), desires (δ) and reconsideration (ρ).
//!
//! Nothing here does I/O, reads a clock or draws a random number. Time is an argument, so the same
//! input always leads to the same decision.

pub mod act;
pub mod advice;
pub mod belief;
pub mod cart;
pub mod catalogue;
pub mod command;
pub mod delivery;
pub mod desire;
pub mod forecast;
pub mod id;
pub mod intention;
pub mod listing;
pub mod market;
pub mod money;
pub mod need;
pub mod offer;
pub mod order;
pub mod percept;
pub mod policy;
pub mod reconsider;
pub mod request;
pub mod step;
pub mod summary;
pub mod time;
