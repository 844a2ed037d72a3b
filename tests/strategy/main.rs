//! The merchant's files, the simulator and replay.

mod catalog;
mod prices;
