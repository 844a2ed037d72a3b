//! `faden test`: plays scenarios on a product file with the merchant's settings. No real shop or store is touched.

mod check;
mod file;
mod play;

use std::collections::BTreeSet;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use faden_actors::llm::Models;
use faden_actors::{Agent, Dependencies};
use faden_bdi::policy::Mode;
use itertools::Itertools;

use self::file::{File, Scenario};
use self::play::Play;
use crate::adapters::store::MemoryStore;
use crate::daemon::assembly::{self, AnyShop};
use crate::import::catalog::file::ProductFile;
use crate::settings::{LogLevel, Settings};
use crate::terminal::printable;

const UNUSABLE: u8 = 2;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Scenario files (TOML)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Play only the scenarios whose name holds this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    /// The share of plays that must pass, from 0 to 1
    #[arg(long, default_value_t = 1.0)]
    share: f64,
    /// Print the conversations that pass too
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Default)]
struct Score {
    passed: u32,
    failed: u32,
    wrong_carts: u32,
    /// From the health log: a model that is down would else go unnoticed, since no turn fails for it.
    troubles: BTreeSet<String>,
}

/// Exits with 1 if too few pass, and with 2 if nothing could be played.
pub(super) async fn run(args: Args, settings: anyhow::Result<Settings>) -> ExitCode {
    match async { play_files(&args, settings?).await }.await {
        Ok(Score { passed, failed, .. }) if f64::from(passed) / f64::from(passed + failed) >= args.share => {
            ExitCode::SUCCESS
        }
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("faden: {}", printable(&format!("{error:#}")));
            ExitCode::from(UNUSABLE)
        }
    }
}

async fn play_files(args: &Args, mut settings: Settings) -> anyhow::Result<Score> {
    ensure!((0.0..=1.0).contains(&args.share), "--share must be from 0 to 1");
    // No step can approve a discount.
    (settings.strategy.mode, settings.log.level) = (Mode::Auto, LogLevel::Error);
    crate::daemon::log::start(&settings.log);
    let read = |path: &PathBuf| File::read(path).with_context(|| path.display().to_string());
    let files: Vec<_> = args.files.iter().map(read).try_collect()?;
    let mut score = Score::default();
    score.troubles.extend(super::load_model(&settings).await.err().map(|error| error.to_string()));
    for (path, file) in args.files.iter().zip(files) {
        play_file(path, file, args, &settings, &mut score).await.with_context(|| path.display().to_string())?;
    }
    match score.passed + score.failed {
        0 if args.only.is_empty() => bail!("there is no scenario to play"),
        0 => bail!("no scenario has {:?} in its name", args.only),
        _ => {}
    }
    score.troubles.iter().try_for_each(|trouble| writeln!(stdout(), "warning: {trouble}"))?;
    if score.wrong_carts > 0 {
        writeln!(stdout(), "wrong cart changes: {}", score.wrong_carts)?;
    }
    writeln!(stdout(), "{} passed, {} failed", score.passed, score.failed)?;
    Ok(score)
}

async fn play_file(path: &Path, file: File, args: &Args, settings: &Settings, score: &mut Score) -> anyhow::Result<()> {
    let mut settings = settings.clone();
    settings.shop.faq = file.faq.or(settings.shop.faq);
    settings.shop.contact = file.contact.unwrap_or(settings.shop.contact);
    let settings = &settings;
    let catalog = file.catalog.or(settings.shop.catalog.clone());
    let catalog = catalog.context("there is no product file: name one as `catalog`, or set shop.catalog")?;
    let shop = AnyShop::of_file(ProductFile::named(&catalog), settings)?;
    // No play changes the products' texts, so all share the index and the models.
    let shared = assembly::dependencies(settings, Arc::new(MemoryStore::default()), &shop)?;
    for scenario in file.scenarios.iter().filter(|scenario| scenario.name.contains(&args.only)) {
        for phrasing in 0..scenario.phrasings() {
            let agent = Agent::start(Dependencies { store: Arc::new(MemoryStore::default()), ..shared.clone() });
            let played = play(&agent, settings, scenario, phrasing, score).await;
            agent.drain().await;
            score.troubles.extend(agent.health().into_iter().flat_map(|health| health.troubles));
            score.troubles.extend(agent.component_health().into_iter().flat_map(|health| health.troubles));
            let (transcript, outcome) = played?;
            *if outcome.is_ok() { &mut score.passed } else { &mut score.failed } += 1;
            if outcome.is_err() || args.verbose {
                let verdict = if outcome.is_ok() { "ok" } else { "FAIL" };
                let title = format!("{verdict} {}: {} (phrasing {})", path.display(), scenario.name, phrasing + 1);
                let complaint = outcome.err().map(|error| format!("! {error:#}"));
                let mut lines = [title].into_iter().chain(transcript).chain(complaint);
                writeln!(stdout(), "{}\n", printable(&lines.join("\n  ")))?;
            }
        }
    }
    for (task, figures) in shared.models.language.iter().flat_map(|model| model.figures()) {
        let mut outcomes = figures.outcomes.iter().map(|(outcome, count)| format!("{count} {outcome}"));
        writeln!(stdout(), "model calls to {}: {}", task.name(), outcomes.join(", "))?;
    }
    Ok(())
}

/// The transcript, and what went wrong in the scenario.
async fn play(
    agent: &Agent,
    settings: &Settings,
    scenario: &Scenario,
    phrasing: usize,
    score: &mut Score,
) -> anyhow::Result<(Vec<String>, anyhow::Result<()>)> {
    agent.ready().await;
    await_vectors(agent.models()).await?;
    let mut play = Play::open(agent, settings, scenario).await?;
    let outcome = play.run(scenario, phrasing).await;
    score.wrong_carts += u32::from(play.has_wrong_cart);
    Ok((play.transcript, outcome))
}

/// The daemon serves while it indexes, but a test must give the same result each time.
async fn await_vectors(models: &Models) -> anyhow::Result<()> {
    const LOOK_EVERY: Duration = Duration::from_millis(20);
    const LOOKS_PER_REPORT: u32 = 250;
    let Some(embeddings) = &models.embeddings else { return Ok(()) };
    for look in 1u32.. {
        let progress = embeddings.progress();
        match progress.trouble {
            Some(trouble) => bail!(trouble),
            None if progress.waiting == 0 => break,
            None if look % LOOKS_PER_REPORT == 0 => eprintln!("semantic index: {} products to go", progress.waiting),
            None => {}
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
    Ok(())
}
