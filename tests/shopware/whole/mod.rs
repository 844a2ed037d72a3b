//! The real binary, on a real Redis, next to the stand-in.

mod demo;
mod events;
mod outages;
mod shoppers;
mod site;
mod widget;
mod window;
