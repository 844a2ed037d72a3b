//! The files that a merchant hands in, read as people really save them.

pub mod catalog;
mod cell;
mod date;
pub mod download;
pub mod faq;
pub mod intake;
mod period;
pub mod poll;
pub mod prices;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Context;
use serde::{Deserialize, Serialize};

/// The largest file that is read.
pub const MAX_BYTES: usize = 512 << 20;

/// What is wrong with one line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[display("line {line}: {message}")]
pub struct Problem {
    pub line: u64,
    pub message: String,
}

/// A file's bytes, but only one more than [`MAX_BYTES`], which is enough for the parsers to refuse it.
pub fn load(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}
