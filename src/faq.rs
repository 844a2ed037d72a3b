//! The merchant's FAQ file.
