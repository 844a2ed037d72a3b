//! A price file fetched from a URL on a schedule.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, ensure};
use faden_actors::Agent;
use faden_actors::admin::audit::Author;
use faden_actors::digest_hex;
use faden_actors::ports::store::{Guard, Transaction, Write};
use faden_actors::store::keys;
use faden_actors::supervision::Component;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::download::download;
use super::intake::{Request, import};
use crate::import::prices::{Options, Rates, Role, Unit};

const AFTER_A_FAILURE: Duration = Duration::from_secs(5 * 60);
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// The section `[prices]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// It may hold a password or a key.
    pub url: Option<SecretString>,
    #[serde(with = "humantime_serde")]
    pub every: Duration,
    pub competitor: Option<String>,
    pub unit: Unit,
    pub columns: BTreeMap<String, Role>,
    /// For every price file, not only the fetched one.
    pub rates: Rates,
}

impl Default for Settings {
    fn default() -> Self {
        let (url, competitor, unit, columns, rates) = Default::default();
        Self { url, every: Duration::from_secs(6 * 60 * 60), competitor, unit, columns, rates }
    }
}

/// Only the leading replica fetches, and the store remembers when, so that a restart does not fetch again.
pub(crate) async fn run(agent: Agent, settings: Settings, max_megabytes: usize) {
    let Some(url) = settings.url.as_ref().map(ExposeSecret::expose_secret) else { return };
    let key = keys::price_poll(&digest_hex(url, 8));
    loop {
        tokio::time::sleep(LOOK_EVERY.min(settings.every)).await;
        if !agent.is_leading() {
            agent.report(Component::PricePoll, None);
            continue;
        }
        if !matches!(agent.store().field(&key, keys::RECORD).await, Ok(None)) || agent.readiness().await.is_err() {
            continue;
        }
        // The claim is short, in case this replica dies with it.
        let writes =
            vec![Write::set(&key, keys::RECORD, "1"), Write::expire(&key, AFTER_A_FAILURE.min(settings.every))];
        let claim = Transaction { guards: vec![Guard::holds(&key, keys::RECORD, None)], writes };
        if !agent.store().commit(claim).await.is_ok_and(|outcome| outcome.is_done()) {
            continue;
        }
        let polled = poll(&agent, &settings, url, max_megabytes).await;
        if polled.is_ok() {
            let writes = vec![Write::set(&key, keys::RECORD, "1"), Write::expire(&key, settings.every)];
            let _ = agent.store().commit(writes.into()).await;
        }
        agent.report(Component::PricePoll, polled.err().map(|error| format!("prices.url: {error:#}")));
    }
}

async fn poll(agent: &Agent, settings: &Settings, url: &str, max_megabytes: usize) -> anyhow::Result<()> {
    let bytes = download(url, (max_megabytes, "limits.upload_megabytes")).await;
    let bytes = bytes.context("cannot fetch the price file")?.bytes.into();
    let columns = settings.columns.clone().into_iter().collect();
    let options = Options { competitor: settings.competitor.clone(), unit: settings.unit, columns };
    let report =
        import(agent, &settings.rates, Request { bytes, options, dry_run: false, by: Author::Schedule, page: None })
            .await?;
    let first_problem = report.problems.first().map(ToString::to_string).unwrap_or_default();
    ensure!(report.taken + report.withdrawn > 0, "no row of the price file can be used; {first_problem}");
    tracing::info!(report.taken, report.left_out, first_problem, "imported the price file at prices.url");
    Ok(())
}
