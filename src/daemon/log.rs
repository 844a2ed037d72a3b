//! The log, on standard error.

use std::io::IsTerminal;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::settings::{Log, LogFormat, LogLevel};

pub fn start(settings: &Log) {
    let level = match settings.level {
        LogLevel::Error => Level::ERROR,
        LogLevel::Warn => Level::WARN,
        LogLevel::Info => Level::INFO,
        LogLevel::Debug => Level::DEBUG,
        LogLevel::Trace => Level::TRACE,
    };
    // At their finer levels, libraries log what goes over the wire, secrets included.
    let filter = Targets::new().with_default(level.min(Level::WARN)).with_target("faden", level);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    let lines = match settings.format {
        LogFormat::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(filter).init();
    // A panic's own message may quote the text that it stumbled over, and the log holds nothing personal.
    std::panic::set_hook(Box::new(|panic| {
        let (place, thread) = (panic.location().map(ToString::to_string), std::thread::current());
        tracing::error!(place, thread = thread.name(), cause = panic.payload().downcast_ref::<&str>(), "panic");
    }));
}
