//! `faden simulate`: a seeded shop in virtual time, run under several policies.

mod agent;
mod assortment;
mod contender;
mod estimate;
mod market;
mod oracle;
mod report;
mod rules;
mod scenario;
mod sessions;
mod study;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use assortment::Assortment;
use clap::ValueEnum;
use contender::Contender;
use faden_bdi::policy::Audience;
use indicatif::{ProgressBar, ProgressStyle};
use report::Report;
use scenario::Scenario;
use study::Study;

use crate::import::catalog::file::ProductFile;
use crate::settings::{Settings, Shop};

const DEMO_CATALOG: &[u8] = include_bytes!("../demo/alpine-shop.csv");
/// Reports start far from the seeds that tuning uses.
const FIRST_TUNING_SEED: u64 = 1;
const FIRST_REPORTED_SEED: u64 = 1001;
const DEFAULT_RUNS: u32 = 10;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A product file with prices and costs [default: shop.catalog, or else the demo shop]
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// A TOML file with the assumptions to change
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Print the default scenario, with every assumption explained
    #[arg(long)]
    print_scenario: bool,
    /// The first seed [default: 1001, or 1 with --tune]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many seeds to run [default: 10, or 1 with --seed]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: Option<u32>,
    /// The policies to compare with doing nothing [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    policy: Vec<Contender>,
    /// Also vary the speed of the market and the cost of a campaign
    #[arg(long)]
    sweep: bool,
    /// Search the best thresholds for rules-guarded and faden-tuned, and print them as a scenario
    #[arg(long, conflicts_with_all = ["sweep", "policy", "json", "html", "plots"])]
    tune: bool,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// Write a self-contained report with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the plots as SVG files into this folder
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
}

pub async fn run(args: &Args, settings: &Settings) -> anyhow::Result<()> {
    let text = output(args, settings).await?;
    Ok(writeln!(std::io::stdout(), "{}", text.trim_end())?)
}

/// Runs the simulation, writes the files that `args` asks for, and returns what is to be printed.
async fn output(args: &Args, settings: &Settings) -> anyhow::Result<String> {
    if args.print_scenario {
        return Ok(scenario::DEFAULT.to_owned());
    }
    let (mut scenario, assortment) =
        (Scenario::load(args.scenario.as_deref())?, args.assortment(&settings.shop).await?);
    scenario.check_size(assortment.products.len())?;
    let settings = &settings.policy();
    if settings.strategy.audience == Audience::Everyone {
        scenario.shoppers.subscribing_share = 1.0;
    }
    args.check_destinations()?;
    let (seeds, contenders) = (args.seeds(), args.contenders());
    let progress = ProgressBar::new(0).with_style(ProgressStyle::with_template("{wide_bar} {percent} %, {eta} left")?);
    let study = Study {
        assortment: &assortment,
        scenario: &scenario,
        settings,
        contenders: &contenders,
        seeds: &seeds,
        progress: &progress,
    };
    if args.tune {
        let tuned = study.tune();
        progress.finish_and_clear();
        return Ok(toml::to_string(&tuned)?);
    }
    let (policies, sweep) = study.compare(args.sweep);
    let sessions = sessions::compare(&assortment, &scenario.sessions, settings, &seeds);
    progress.finish_and_clear();
    let (currency, products) = (assortment.sheets[0].currency, assortment.sheets.len());
    let report = Report { currency, products, seeds, policies, sessions, sweep, scenario };
    args.write_files(&report)?;
    Ok(if args.json { serde_json::to_string_pretty(&report)? } else { report.text() })
}

impl Args {
    async fn assortment(&self, shop: &Shop) -> anyhow::Result<Assortment> {
        let named = self.catalog.as_deref().or(shop.catalog.as_deref()).map(ProductFile::named);
        let catalog = named.unwrap_or(ProductFile::BuiltIn(DEMO_CATALOG)).read(&shop.defaults()).await?;
        catalog.problems.iter().for_each(|problem| eprintln!("{problem}"));
        let listed = catalog.sheets.len();
        let assortment = Assortment::of(catalog.sheets)?;
        if assortment.sheets.len() < listed {
            eprintln!(
                "{} of {listed} products lack a price or a cost and are left out",
                listed - assortment.sheets.len()
            );
        }
        Ok(assortment)
    }

    fn seeds(&self) -> Vec<u64> {
        let first = self.seed.unwrap_or(if self.tune { FIRST_TUNING_SEED } else { FIRST_REPORTED_SEED });
        let runs = self.runs.unwrap_or(if self.seed.is_some() { 1 } else { DEFAULT_RUNS });
        (0..runs).map(|run| first.wrapping_add(run.into())).collect()
    }

    fn contenders(&self) -> Vec<Contender> {
        let is_wanted = |contender: &Contender| {
            self.policy.is_empty() || self.policy.contains(contender) || *contender == Contender::Nothing
        };
        Contender::value_variants().iter().copied().filter(is_wanted).collect()
    }

    /// A wrong path is better found before a long run than after it.
    fn check_destinations(&self) -> anyhow::Result<()> {
        if let Some(folder) = &self.plots {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        if let Some(path) = &self.html {
            let file = std::fs::OpenOptions::new().append(true).create(true).open(path);
            file.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    fn write_files(&self, report: &Report) -> anyhow::Result<()> {
        let write = |path: &Path, text: &str| {
            std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
        };
        if let Some(path) = &self.html {
            write(path, &report.html()?)?;
        }
        if let Some(folder) = &self.plots {
            for plot in report.plots()? {
                write(&folder.join(plot.file), &plot.svg)?;
            }
        }
        Ok(())
    }
}
