//! τ, δ and ρ on the strategy level, driven as the daemon drives them.

mod beliefs;
mod commitment;
mod examples;
mod limits;
mod neighbours;
mod properties;
mod rulings;
mod shop;
