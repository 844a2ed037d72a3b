//! ρ for one shopper.
