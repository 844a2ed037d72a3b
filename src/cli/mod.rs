//! The command line.

pub(crate) mod chat;
pub(crate) mod client;
mod doctor;
mod operator;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::adapters::{shopware, store};
use crate::daemon::{self, assembly};
use crate::settings::Settings;
use crate::{demo, replay, simulate};

/// A shopping assistant and merchandiser for Shopware 6 that keeps its intentions.
#[derive(Parser)]
#[command(name = "faden", version)]
pub struct Cli {
    /// The settings [default: settings.toml, if there is one]. FADEN_<SECTION>__<KEY> overrides each
    #[arg(long, global = true, value_name = "FILE", env = "FADEN_CONFIG")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play the worked examples on a built-in shop, then keep serving it
    Demo(demo::Args),
    /// Run the daemon
    Serve,
    /// Talk to a running daemon as a shopper
    Chat(chat::Args),
    /// Check the store, the queues and the shop, and say how to mend each failure
    Doctor,
    /// Play scenario files against your catalogue and model. No live shop or store is touched
    Test(test::Args),
    #[command(flatten)]
    Operator(operator::Command),
    /// Print the script that completes faden's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Decide the journal's steps again under the present settings, and show what differs
    Replay(replay::Args),
    /// Work with the journal
    #[command(subcommand)]
    Journal(replay::JournalCommand),
    /// Compare pricing policies in a simulated shop
    Simulate(simulate::Args),
    /// Set up the connection to Shopware
    #[command(subcommand)]
    Shopware(ShopwareCommand),
}

#[derive(Subcommand)]
enum ShopwareCommand {
    /// Write the Shopware app to DIR/Faden and DIR/Faden.zip, or under shopware.app_name
    App { dir: PathBuf },
    /// Delete the shop's credentials, so that a shop that has lost its secret can register
    Forget,
}

impl Cli {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let config = self.config.as_deref();
        let settings = || Settings::load(config);
        match self.command {
            Command::Demo(args) => demo::run(args, Settings::load_only(config)?).await?,
            Command::Serve => {
                let settings = settings()?;
                daemon::log::start(&settings.log);
                daemon::serve(settings).await?;
            }
            Command::Chat(args) => chat::run(args, &settings()?).await?,
            Command::Doctor => return doctor::run(&settings()?).await,
            Command::Test(args) => return Ok(test::run(args, settings()).await),
            Command::Operator(command) => command.run(&settings()?).await?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "faden", &mut script);
                std::io::Write::write_all(&mut std::io::stdout(), &script)?;
            }
            Command::Replay(args) => return Ok(replay::run(args, settings()).await),
            Command::Journal(command) => command.run(&settings()?).await?,
            Command::Simulate(args) => simulate::run(&args, &settings()?).await?,
            Command::Shopware(command) => command.run(&settings()?).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl ShopwareCommand {
    async fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let name = &settings.shopware.app_name;
        match self {
            Self::App { dir } => {
                let app = shopware::write_app(&settings.shopware, &assembly::public_url(settings)?, &dir)?;
                println!(
                    "Wrote {0} and {0}.zip. With `faden serve` running, upload the zip in the Administration, or \
                     install the folder from the shop's custom/apps:",
                    app.display()
                );
                println!("  bin/console app:install --activate {name}");
                println!("If it is installed already:\n  bin/console app:refresh --force");
            }
            Self::Forget => {
                shopware::forget(&store::open(&settings.store)?).await?;
                println!(
                    "The shop's credentials are deleted. To register again:\n  bin/console app:secret:rotate {name}"
                );
            }
        }
        Ok(())
    }
}

async fn load_model(settings: &Settings) -> anyhow::Result<()> {
    crate::adapters::models::load(&settings.model, || eprintln!("Waiting for Ollama to load the model …")).await
}
