//! ρ on its two levels: I' = ρ(I, B').

pub mod session;
pub mod strategy;
