//! The product index.
