//! `faden import prices`.

use std::io::{IsTerminal, stderr};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use faden_actors::code;
use faden_actors::ports::store::EntryId;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::Method;
use serde_json::json;

use super::{Remote, show};
use crate::import::intake::Report;
use crate::import::{self, prices::Options};
use crate::web::api::operator::beliefs::Import;
use crate::web::api::operator::status::Status;

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// Where a bar cannot be drawn, as in a log.
const LINE_EVERY: Duration = Duration::from_secs(2);
const STANDSTILL_LIMIT: Duration = Duration::from_secs(60);

impl Remote {
    pub(super) async fn import(&self, file: &Path, options: Options, dry_run: bool) -> anyhow::Result<()> {
        let (bytes, Options { competitor, unit, columns }) = (import::load(file)?, options);
        let columns = columns
            .iter()
            .map(|(label, role)| format!("{label}={}", code(role)))
            .reduce(|all, one| format!("{all};{one}"));
        let spinner = ProgressBar::new_spinner().with_message(format!("Checking {}", file.display()));
        spinner.enable_steady_tick(LOOK_EVERY);
        let request = self.request(Method::POST, &["prices"])?.query(&Import { dry_run, competitor, unit, columns });
        let report = self.client.send::<Report>(request.body(bytes)).await;
        spinner.finish_and_clear();
        let report = report.with_context(|| file.display().to_string())?;
        if let Some(last) = report.last_entry {
            self.follow(last, report.taken).await?;
        }
        self.print(json!(report), show::import)?;
        ensure!(report.taken + report.withdrawn > 0, "no row of {} can be used", file.display());
        Ok(())
    }

    /// Shows progress until the queue is worked off through `last`.
    async fn follow(&self, last: EntryId, prices: usize) -> anyhow::Result<()> {
        let style = ProgressStyle::with_template("Importing {wide_bar} {pos}/{len}")?;
        let bar = ProgressBar::new(prices as u64).with_style(style);
        let (mut reached, mut moved_at, mut told_at) = (EntryId::MIN, Instant::now(), Instant::now());
        loop {
            let status = self.client.send::<Status>(self.request(Method::GET, &["status"])?).await;
            let queue = status.context("the prices are queued, and their progress is unknown")?.queue;
            if queue.done >= last {
                bar.finish_and_clear();
                return Ok(());
            }
            if std::mem::replace(&mut reached, queue.done) != queue.done {
                moved_at = Instant::now();
            }
            ensure!(moved_at.elapsed() < STANDSTILL_LIMIT, "the prices are queued, but the queue stands still");
            bar.set_position(bar.position().max(prices.saturating_sub(queue.length) as u64));
            if !stderr().is_terminal() && told_at.elapsed() >= LINE_EVERY {
                eprintln!("Importing: {} of {prices}", bar.position());
                told_at = Instant::now();
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }
}
