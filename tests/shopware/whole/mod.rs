//! The real binary, on a real Redis, next to the stand-in.

mod advice;
mod after_sale;
mod connection;
mod demo;
mod events;
mod module;
mod outages;
mod pages;
mod pricing;
mod shoppers;
mod site;
mod storefronts;
mod taps;
mod truth;
mod widget;
mod window;
