//! From a need to products.
