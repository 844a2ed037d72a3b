//! `faden replay` and `faden journal export`. Both only read: no command is run and nothing is stored.

mod mismatch;
mod outcome;
mod report;
mod run;
mod session;
mod shop;
mod source;
mod trial;

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write, stdin, stdout};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};
use faden_actors::ports::store::Store;
use faden_actors::store::record::decode;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;

use self::report::Report;
use self::shop::ShopReplay;
use self::source::Part;
use crate::settings::Settings;
use crate::terminal::printable;

/// As with `diff`, 1 stands for a difference and 2 for trouble.
const TROUBLE: u8 = 2;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An exported journal, or - for standard input [default: the journal at store.url]
    file: Option<PathBuf>,
    /// Use the settings that each decision was made under, not the present ones
    #[arg(long)]
    as_recorded: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
pub enum JournalCommand {
    /// Write the journal at store.url to a file that `faden replay` reads
    Export {
        /// [default: standard output]
        file: Option<PathBuf>,
        /// Add the sessions. They hold what shoppers wrote, and no erasure reaches the file
        #[arg(long)]
        sessions: bool,
    },
}

pub async fn run(args: Args, settings: anyhow::Result<Settings>) -> ExitCode {
    let report = match async { replay(&args, &settings?).await }.await {
        Ok(report) => report,
        Err(error) => {
            eprintln!("faden: {}", printable(&format!("{error:#}")));
            return ExitCode::from(TROUBLE);
        }
    };
    let text = if args.json { format!("{:#}", serde_json::json!(report)) } else { printable(&report.text()) };
    match writeln!(stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            eprintln!("faden: cannot write the report: {error}");
            ExitCode::from(TROUBLE)
        }
        _ => ExitCode::from(u8::from(!report.is_same())),
    }
}

async fn replay(args: &Args, settings: &Settings) -> anyhow::Result<Report> {
    let (mut shop, mut report) = (ShopReplay::new((!args.as_recorded).then(|| settings.policy())), Report::default());
    let style = ProgressStyle::with_template("{spinner} {human_pos} steps replayed")?;
    let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let take = |part| {
        progress.set_position(report.shop_steps + report.session_steps);
        match part {
            Part::Shop { id, entry } => {
                let entry = decode(entry.get().as_bytes()).with_context(|| format!("the journal entry {id}"))?;
                shop.take(id.time(), entry, &mut report)
            }
            Part::Session { id, entries, offered } => {
                let offered = offered.into_iter().map(|(digest, record)| (digest, record.get().into())).collect();
                let entries = entries.iter().map(|entry| decode(entry.get().as_bytes())).try_collect();
                session::replay(
                    &id,
                    entries.with_context(|| format!("the session {id}"))?,
                    &offered,
                    &shop,
                    &mut report,
                )
            }
        }
    };
    match &args.file {
        None => source::read_store(open_store(settings)?.as_ref(), true, take).await?,
        Some(path) if is_standard_stream(path) => source::read_file(stdin().lock(), take).context("the input")?,
        Some(path) => {
            let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
            source::read_file(BufReader::new(file), take).with_context(|| format!("the journal {}", path.display()))?;
        }
    }
    shop.finish(&mut report);
    Ok(report)
}

impl JournalCommand {
    pub async fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let (Self::Export { file, sessions }, store) = (self, open_store(settings)?);
        let Some(path) = file.filter(|path| !is_standard_stream(path)) else {
            return source::export(store.as_ref(), sessions, BufWriter::new(stdout())).await;
        };
        let unwritable = || format!("cannot write {}", path.display());
        ensure!(!path.exists() || path.is_file(), "{} is no ordinary file: redirect standard output", path.display());
        // An export that fails must not destroy the one before. It holds costs, so it is its owner's alone.
        let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
        let file = File::options().write(true).create_new(true).mode(0o600).open(&partial).with_context(unwritable)?;
        let exported = source::export(store.as_ref(), sessions, BufWriter::new(&file)).await;
        let kept =
            exported.and_then(|()| file.sync_all().and_then(|()| fs::rename(&partial, &path)).with_context(unwritable));
        kept.inspect_err(|_| drop(fs::remove_file(&partial)))
    }
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn open_store(settings: &Settings) -> anyhow::Result<Arc<dyn Store>> {
    ensure!(
        !settings.store.is_memory(),
        "store.url is \"memory\", which keeps no journal outside its daemon: set it to the daemon's Redis. \
         A file given with --config replaces settings.toml, so it needs store.url too"
    );
    crate::adapters::store::open(&settings.store)
}
