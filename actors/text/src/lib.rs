//! All that faden does with words: understanding a message, searching the catalogue, and wording a reply.
//!
//! Everything here is a plain function of its arguments. What differs by language is data, under `languages/`.

pub mod action;
pub mod gist;
pub mod language;
pub mod ranking;
pub mod search;
mod sizes;
pub mod summary;
pub mod understand;
pub mod wording;
