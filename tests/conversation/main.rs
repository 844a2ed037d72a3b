//! Understanding, search and the session level, with no model.

mod properties;
mod search;
mod service;
mod shop;
