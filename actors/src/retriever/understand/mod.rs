//! From a message to dialogue acts.
