//! τ, δ and ρ on the strategy level, driven as the daemon drives them.

mod approvals;
mod beliefs;
mod commitment;
mod examples;
mod limits;
mod neighbours;
mod profit;
mod promises;
mod properties;
mod shop;
