//! Understanding, search and the session level, with no model.

mod acts;
mod advice;
mod after_sale;
mod guard;
mod languages;
mod marketplace;
mod properties;
mod screen;
mod search;
mod service;
mod shop;
