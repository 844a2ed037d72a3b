//! The Retriever revises beliefs: it understands messages, searches and reads the shop.

pub mod find;
pub mod understand;
