//! Folding turns into a summary.
