use std::io::{Error, ErrorKind};
use std::process::ExitCode;

use clap::Parser;
use faden::cli::Cli;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(Cli::parse().run());
    // A stalled task must not keep the process from ending.
    runtime.shutdown_background();
    Ok(outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            eprintln!("faden: {error:#}");
        }
        ExitCode::FAILURE
    }))
}
