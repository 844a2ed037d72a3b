//! `faden doctor`.

use std::cmp::Reverse;
use std::io::{Write, stdout};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use chrono::Utc;
use faden_actors::ports::shop::Shop;
use faden_actors::ports::store::Store;
use faden_actors::store::keys;
use faden_actors::world::Head;
use faden_actors::{ports, store_health};
use faden_bdi::listing::Listing;
use faden_text::language::Languages;
use faden_text::search::language_of;
use itertools::Itertools;

use crate::adapters::shopware::Check;
use crate::adapters::{amqp, models, store};
use crate::daemon::assembly::AnyShop;
use crate::import::catalog::Catalog;
use crate::import::catalog::file::ProductFile;
use crate::settings::Settings;
use crate::terminal::printable;

#[derive(Default)]
struct Report {
    checks: Vec<Check>,
    warnings: Vec<String>,
}

impl Report {
    fn add(&mut self, name: &'static str, outcome: Result<String, impl Into<anyhow::Error>>, mend: &str) -> bool {
        let (finding, mend) = match outcome {
            Ok(finding) => (finding, None),
            Err(error) => (format!("{:#}", error.into()), Some(mend.to_owned())),
        };
        let has_passed = mend.is_none();
        self.checks.push(Check { name, finding, mend });
        has_passed
    }

    async fn check_store(&mut self, settings: &Settings, store: &dyn Store) -> bool {
        let name = if settings.store.is_memory() { "Store" } else { "Redis" };
        let answers = store.risks().await.map(|risks| self.warnings.extend(risks)).map(|()| "it answers".to_owned());
        if !self.add(name, answers, "Start Redis, or correct store.url.") {
            return false;
        }
        // It writes nothing, and takes the way of all writes, which an ACL may deny.
        let commit = store.commit(vec![ports::store::Write::EvenIfFull].into());
        match tokio::try_join!(store.check_room(), commit) {
            Ok(_) => self.warnings.extend(store.usage().await.ok().flatten().and_then(store_health::shortage)),
            Err(error) => drop(self.add("Writing", Err(error), "faden can store nothing until that is mended.")),
        }
        self.warnings.extend(store_health::recent_loss(store).await.ok().flatten());
        let lengths = tokio::try_join!(store.length(keys::QUEUE), store.length(keys::DEAD_LETTERS));
        let lengths = lengths.map(|(waiting, dead)| format!("{waiting} events wait, and {dead} are dead letters"));
        self.add(
            "Queue",
            lengths,
            &format!(
                "{} and {} must be streams that faden may read.",
                settings.store.key(keys::QUEUE),
                settings.store.key(keys::DEAD_LETTERS)
            ),
        )
    }

    /// Stems and compounds depend on it.
    fn check_language<'a>(&mut self, settings: &Settings, listings: impl IntoIterator<Item = &'a Listing>) {
        let found = Languages::load(settings.shop.languages.as_deref(), settings.shop.address)
            .map_err(anyhow::Error::from)
            .and_then(|languages| {
                let code = |position: usize| languages.all()[position].code();
                if let Some(given) = &settings.shop.language {
                    let position =
                        languages.position(given).with_context(|| format!("faden does not speak {given:?}"))?;
                    return Ok(format!("{}, by shop.language", code(position)));
                }
                let counts = listings.into_iter().filter_map(|listing| language_of(listing, &languages)).counts();
                let most = counts.into_iter().max_by_key(|(position, count)| (*count, Reverse(*position)));
                Ok(match most {
                    Some((position, _)) => {
                        format!("{}. If the products' texts are in another, set shop.language", code(position))
                    }
                    None => format!("not known, so {} is assumed. Set shop.language", code(0)),
                })
            });
        self.add("Catalogue's language", found, "Correct shop.language or shop.languages.");
    }

    async fn check_shop(&mut self, settings: &Settings, store: &Arc<dyn Store>, has_store: bool) {
        match AnyShop::open(settings, store) {
            Err(error) => drop(self.add("Shop", Err(error), "Correct that setting or file.")),
            Ok(AnyShop::Shopware(shopware)) if has_store => {
                let checks = shopware.doctor().await;
                if checks.iter().all(|check| check.mend.is_none()) {
                    self.warnings.extend(shopware.what_a_refresh_adds().await);
                }
                self.checks.extend(checks);
                let head = Head::read(store.as_ref()).await.unwrap_or_default();
                if let Some(since) = head.silent_since(settings.shopware.reconcile_every, Utc::now()) {
                    let (finding, mend) = ("they look active, and do not arrive".into(), Some(shopware.silence(since)));
                    self.checks.push(Check { name: "Shopware webhooks", finding, mend });
                }
                let listing = Listing { language: shopware.language(), ..Listing::default() };
                self.check_language(settings, [&listing]);
            }
            Ok(AnyShop::Shopware(_)) => {
                self.warnings.push("Shopware was not checked: its credentials are in the store".into())
            }
            Ok(AnyShop::File(_)) => self.check_product_file(settings).await,
        }
        let head = if has_store { Head::read(store.as_ref()).await.ok() } else { None };
        let held = head.filter(|head| head.delisting_held_at.is_some());
        self.warnings.extend(held.and_then(|head| head.sync?.failure));
    }

    async fn check_product_file(&mut self, settings: &Settings) {
        let Some(file) = settings.shop.catalog.as_deref().map(ProductFile::named) else { return };
        let Catalog { sheets, problems, reading, .. } = match file.read(&settings.shop.defaults()).await {
            Ok(catalog) => catalog,
            Err(error) => {
                self.add("Product file", Err(error), "Correct the file.");
                return;
            }
        };
        self.warnings.extend(problems.iter().map(|problem| format!("product file: {problem}")));
        let mut finding = format!("{} products", sheets.len());
        finding.extend(reading.export_of.map(|shop| format!(", from an export of {shop}")));
        finding.extend((reading.inactive > 0).then(|| format!(". Rows that are not for sale: {}", reading.inactive)));
        let columns = reading.columns.iter().filter(|(label, _)| !label.is_empty());
        finding.extend(columns.map(|(label, role)| format!("\n      {label:<28} {role}")));
        self.checks.push(Check { name: "Product file", finding, mend: None });
        self.check_language(settings, sheets.iter().map(|sheet| &sheet.listing));
    }
}

pub(super) async fn run(settings: &Settings) -> anyhow::Result<ExitCode> {
    let (store, mut report) = (store::open(&settings.store)?, Report::default());
    let has_store = report.check_store(settings, store.as_ref()).await;
    if settings.amqp.url.is_some() {
        report.add("AMQP", amqp::probe(&settings.amqp).await, "Start the broker, or correct amqp.url and amqp.queue.");
    }
    report.check_shop(settings, &store, has_store).await;
    let loaded = super::load_model(settings).await;
    if let Some(outcome) = models::probe(&settings.model).await {
        // A failed load explains a failed call, and is no fault by itself: a proxy may refuse Ollama's own routes.
        let outcome = outcome.map_err(|error| loaded.err().unwrap_or(error));
        report.add("Language model", outcome, "Start its server, or correct the [model] settings.");
    }
    if let Some(mailer) = settings.handover.mailer()? {
        report.add("Mail", mailer.probe().await, "Correct handover.smtp.");
    }
    if settings.handover.ways().is_empty() {
        report.warnings.push("nobody is told of shoppers' requests: set handover.smtp or handover.url".into());
    }
    if settings.http.admin_token.is_none() {
        report.warnings.push("http.admin_token is not set, so the operator routes and the console are closed".into());
    }
    for Check { name, finding, mend } in &report.checks {
        match mend {
            None => writeln!(stdout(), "ok    {name}: {}", printable(finding))?,
            Some(mend) => writeln!(stdout(), "FAIL  {name}: {}\n      {mend}", printable(finding))?,
        }
    }
    for warning in &report.warnings {
        writeln!(stdout(), "warn  {}", printable(warning))?;
    }
    Ok(ExitCode::from(u8::from(report.checks.iter().any(|check| check.mend.is_some()))))
}
