//! The real binary, on a real Redis, next to the stand-in.

mod advice;
mod after_sale;
mod demo;
mod events;
mod outages;
mod pricing;
mod shoppers;
mod site;
mod taps;
mod widget;
mod window;
