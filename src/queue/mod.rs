//! Queues besides the store's own.

pub mod amqp;
