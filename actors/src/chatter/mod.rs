//! The Chatter puts the Planner's decision into the shopper's language.

pub mod wording;
