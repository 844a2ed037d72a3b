//! Intake from an AMQP queue.
