//! `faden demo`: the worked examples on a built-in shop, through the real actors.

mod examples;

use std::io::{Write, stdout};
use std::net::SocketAddr;
use std::sync::Arc;

use faden_actors::ports::store::Store;
use faden_actors::{Agent, Dependencies, random_hex};
use faden_bdi::policy::Mode;
use secrecy::ExposeSecret;

use crate::adapters::store::MemoryStore;
use crate::daemon::assembly::{self, AnyShop};
use crate::daemon::{self, Daemon};
use crate::import::catalog::file::ProductFile;
use crate::settings::{LogLevel, Settings, local_url};

pub const CATALOG: &[u8] = include_bytes!("alpine-shop.csv");

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to serve afterwards [default: http.listen]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
}

pub async fn run(args: Args, mut settings: Settings) -> anyhow::Result<()> {
    // Whatever the environment says, the demo touches no real store, queue or shop.
    (settings.store, settings.amqp, settings.shopware, settings.prices, settings.announce) = Default::default();
    (settings.strategy.mode, settings.log.level) = (Mode::Auto, LogLevel::Warn);
    settings.shop.checkout_url = None;
    settings.http.listen = args.listen.unwrap_or(settings.http.listen);
    let token = match &settings.http.admin_token {
        Some(_) => "as in your settings".to_owned(),
        None => settings.http.admin_token.insert(random_hex(16).into()).expose_secret().to_owned(),
    };
    daemon::log::start(&settings.log);
    let agent = Agent::start(fresh_shop(&settings)?.0);
    examples::play(&agent).await?;
    agent.drain().await;
    drop(agent);
    let (dependencies, shop) = fresh_shop(&settings)?;
    let daemon = Daemon::start(settings, dependencies, shop, true)?;
    daemon.site.agent.ready().await;
    let url = local_url(daemon.address);
    let lines = [
        "\nNow it is your turn. A fresh copy of the shop is served until Ctrl-C.".to_owned(),
        format!("  Storefront   {url}/"),
        format!("  Console      {url}/console"),
        format!("  Admin token  {token}"),
        format!("  Terminal     faden chat --url {url}"),
    ];
    writeln!(stdout(), "{}", lines.join("\n"))?;
    daemon.run().await
}

fn fresh_shop(settings: &Settings) -> anyhow::Result<(Dependencies, AnyShop)> {
    let store: Arc<dyn Store> = Arc::new(MemoryStore::default());
    let shop = AnyShop::of_file(ProductFile::BuiltIn(CATALOG), settings)?;
    Ok((assembly::dependencies(settings, store, &shop)?, shop))
}
