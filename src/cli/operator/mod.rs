//! The operator's commands. Each asks a running daemon, and prints a table or, with `--json`, the daemon's answer.

mod import;
mod proposals;
mod show;
mod sync;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Context;
use chrono::{NaiveDate, NaiveDateTime, NaiveTime, Utc};
use faden_actors::admin::privacy::Erased;
use faden_actors::ports::store::EntryId;
use faden_bdi::intention::Kind;
use faden_bdi::time::{Time, before};
use reqwest::{Method, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::{Client, Target};
use crate::explain::words::Language;
use crate::import::prices::Options;
use crate::settings::Settings;
use crate::web::api::operator::intentions::Intentions;
use crate::web::api::operator::records::{DeadLetters, Retried};
use crate::web::api::operator::status::SyncOptions;

const MAX_DEAD_LETTERS: usize = 1000;

#[derive(Debug, clap::Args)]
pub(super) struct Common {
    #[command(flatten)]
    target: Target,
    /// Print JSON instead of a table
    #[arg(long, global = true)]
    json: bool,
}

/// A command's own arguments, and those that all have.
#[derive(Debug, clap::Args)]
pub(super) struct With<T: clap::Args> {
    #[command(flatten)]
    own: T,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show the actors, the queue and the strategy at a glance
    Status(Common),
    /// List the strategy's intentions, or a session's
    Intentions(With<Listing>),
    /// List the discounts that wait for approval, with their expected gain
    Proposals(With<proposals::Listing>),
    /// Tell an intention's story in plain words, or why a product has no discount
    Why(With<Story>),
    /// Show what is believed about a variant, or was
    Beliefs(With<Variant>),
    /// Approve proposals, if they still fit the current beliefs
    Approve(With<proposals::Chosen>),
    /// Reject proposals
    Reject(With<proposals::Chosen>),
    /// End any intention, and its promotion
    End(With<Named>),
    /// Pause all strategy, and end its promotions
    Pause(Common),
    /// Resume the strategy
    Resume(Common),
    /// Read the whole catalogue now, and wait for that
    Sync(With<SyncOptions>),
    /// Show how purchases ended, per 1,000 sessions, and what conversations led to
    Kpi(With<Period>),
    /// List or close shoppers' requests to staff
    Inbox {
        #[command(subcommand)]
        command: Option<InboxCommand>,
        #[command(flatten)]
        common: Common,
    },
    /// List, retry or discard the events that could not be used
    DeadLetters {
        #[command(subcommand)]
        command: Option<DeadLetterCommand>,
        #[command(flatten)]
        common: Common,
    },
    /// Export or erase all that is held on a person
    #[command(subcommand)]
    Customer(CustomerCommand),
    /// Import a file
    #[command(subcommand)]
    Import(ImportCommand),
}

#[derive(Debug, clap::Args)]
pub(super) struct Listing {
    /// List this session's purchases
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Leave out those that have ended
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    as_of: AsOf,
}

#[derive(Debug, clap::Args)]
struct AsOf {
    /// As of a time: 2026-12-01T08:00:00+01:00, "2026-12-01 07:00" in UTC, or 2h for two hours ago
    #[arg(long, value_name = "TIME", value_parser = time)]
    at: Option<Time>,
}

#[derive(Debug, clap::Args)]
pub(super) struct Named {
    /// As `faden intentions` lists it
    id: String,
    /// A purchase's session, which spares a search
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

#[derive(Debug, clap::Args)]
pub(super) struct Story {
    #[command(flatten)]
    of: Named,
    /// The language of the story
    #[arg(long, value_enum, default_value_t)]
    language: Language,
}

#[derive(Debug, clap::Args)]
pub(super) struct Variant {
    /// The variant, as the shop numbers it
    sku: String,
    #[command(flatten)]
    as_of: AsOf,
}

#[derive(Debug, clap::Args)]
pub(super) struct Period {
    /// A span such as 7d, or a first day such as 2026-12-01 [default: all that is kept]
    #[arg(long)]
    since: Option<String>,
}

#[derive(clap::Subcommand)]
pub(super) enum InboxCommand {
    /// Close a request that has been dealt with
    Close {
        /// As `faden inbox` lists it
        id: String,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum DeadLetterCommand {
    /// List the latest 1,000, each with its cause
    List,
    /// Discard a dead letter for good
    Discard {
        /// As `list` shows it
        id: EntryId,
    },
    /// Put dead letters back onto the queue
    Retry {
        /// As `list` shows them
        #[arg(value_name = "ID", required_unless_present = "all")]
        ids: Vec<EntryId>,
        /// All that `list` shows, the oldest first
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum CustomerCommand {
    /// Print all that is held, as JSON
    Export(With<Person>),
    /// Erase all that is held. It cannot be undone
    Erase(With<Person>),
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
pub(super) struct Person {
    /// The customer's id
    customer: Option<String>,
    /// One session instead of a customer
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

#[derive(clap::Subcommand)]
pub(super) enum ImportCommand {
    /// Import competitors' prices from a CSV or TSV file
    Prices {
        /// The price file
        file: PathBuf,
        /// Report what the file would do, and import nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        common: Common,
    },
}

fn time(text: &str) -> Result<Time, &'static str> {
    let formats = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M"];
    let in_utc = formats.iter().find_map(|format| NaiveDateTime::parse_from_str(&text.replace('T', " "), format).ok());
    let in_utc = in_utc.or_else(|| Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN)));
    let ago = || humantime::parse_duration(text.trim_end_matches(" ago")).ok().map(|span| before(Utc::now(), span));
    let time = text.parse().ok().or(in_utc.map(|time| time.and_utc())).or_else(ago);
    time.ok_or("expected a time such as 2026-12-01T08:00:00Z, or a span such as 2h")
}

/// A connection to the daemon, and the form in which its answers are printed.
struct Remote {
    client: Client,
    json: bool,
}

impl Remote {
    fn new(Common { target, json }: Common, settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self { client: Client::new(target, settings)?, json })
    }

    fn request(&self, method: Method, path: &[&str]) -> anyhow::Result<RequestBuilder> {
        self.client.as_operator(method, &[&["v1"], path].concat())
    }

    fn print<T: DeserializeOwned>(&self, answer: Value, table: impl FnOnce(T) -> String) -> anyhow::Result<()> {
        let text = match self.json {
            true => format!("{answer:#}"),
            false => table(serde_json::from_value(answer).context("the daemon is of another version: try --json")?),
        };
        Ok(writeln!(stdout(), "{text}")?)
    }

    async fn show<T: DeserializeOwned>(&self, request: RequestBuilder, table: fn(T) -> String) -> anyhow::Result<()> {
        self.print(self.client.send(request).await?, table)
    }
}

impl Command {
    pub async fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let open = |common| Remote::new(common, settings);
        match self {
            Self::Status(common) => {
                let remote = open(common)?;
                remote.show(remote.request(Method::GET, &["status"])?, show::status).await
            }
            Self::Intentions(With { own, common }) => open(common)?.intentions(own).await,
            Self::Proposals(With { own, common }) => open(common)?.proposals(own).await,
            Self::Why(With { own: Story { of, language }, common }) if Kind::of(&of.id).is_none() => {
                let remote = open(common)?;
                let request = remote.request(Method::GET, &["products", &of.id, "why"])?;
                remote.show(request.query(&[("language", language.code())]), show::standing).await
            }
            Self::Why(With { own: Story { of, language }, common }) => {
                let remote = open(common)?;
                let request = remote.request(Method::GET, &["intentions", &of.id, "why"])?;
                let request = request.query(&[("session", of.session.as_deref()), ("language", Some(language.code()))]);
                remote.print(remote.client.send(request).await?, |why| show::why(&why, language))
            }
            Self::Beliefs(With { own, common }) => {
                let remote = open(common)?;
                let request = remote.request(Method::GET, &["beliefs", &own.sku])?.query(&[("at", own.as_of.at)]);
                remote.show(request, show::beliefs).await
            }
            Self::Approve(With { own, common }) => open(common)?.decide(own, "approve").await,
            Self::Reject(With { own, common }) => open(common)?.decide(own, "reject").await,
            Self::End(With { own, common }) => open(common)?.end(own).await,
            Self::Pause(common) => open(common)?.switch("pause").await,
            Self::Resume(common) => open(common)?.switch("resume").await,
            Self::Sync(With { own, common }) => open(common)?.sync(own).await,
            Self::Kpi(With { own, common }) => {
                let remote = open(common)?;
                remote.show(remote.request(Method::GET, &["kpi"])?.query(&[("since", own.since)]), show::kpi).await
            }
            Self::Inbox { command, common } => {
                let remote = open(common)?;
                match command {
                    None => remote.show(remote.request(Method::GET, &["inbox"])?, show::inbox).await,
                    Some(InboxCommand::Close { id }) => {
                        remote.show(remote.request(Method::POST, &["inbox", &id, "close"])?, show::outcome).await
                    }
                }
            }
            Self::DeadLetters { command, common } => open(common)?.dead_letters(command).await,
            Self::Customer(CustomerCommand::Export(With { own, common })) => open(common)?.export(&own).await,
            Self::Customer(CustomerCommand::Erase(With { own, common })) => {
                let remote = open(common)?;
                remote.show::<Erased>(remote.request(Method::DELETE, &own.path())?, show::erased).await
            }
            Self::Import(ImportCommand::Prices { file, dry_run, options, common }) => {
                open(common)?.import(&file, options, dry_run).await
            }
        }
    }
}

impl Person {
    fn path(&self) -> [&str; 2] {
        match &self.session {
            Some(id) => ["sessions", id],
            None => ["customers", self.customer.as_deref().unwrap_or_default()],
        }
    }
}

impl Remote {
    async fn intentions(&self, Listing { session, open, as_of }: Listing) -> anyhow::Result<()> {
        let request = self.request(Method::GET, &["intentions"])?.query(&[("session", session)]);
        let mut answer: Intentions = self.client.send(request.query(&[("at", as_of.at)])).await?;
        answer.intentions.retain(|intention| !open || intention.status.is_open());
        self.print(json!(answer), show::intentions)
    }

    async fn end(&self, Named { id, session }: Named) -> anyhow::Result<()> {
        let request = self.request(Method::POST, &["intentions", &id, "end"])?.query(&[("session", session)]);
        self.show(request, show::outcome).await
    }

    async fn switch(&self, position: &str) -> anyhow::Result<()> {
        self.show(self.request(Method::POST, &["strategy", position])?, show::switch).await
    }

    async fn dead_letters(&self, command: Option<DeadLetterCommand>) -> anyhow::Result<()> {
        let list = self.request(Method::GET, &["dead-letters"])?.query(&[("limit", MAX_DEAD_LETTERS)]);
        let (mut ids, all) = match command {
            Some(DeadLetterCommand::Retry { ids, all }) => (ids, all),
            Some(DeadLetterCommand::Discard { id }) => {
                let request = self.request(Method::DELETE, &["dead-letters", &id.to_string()])?;
                return self.show(request, |_: Value| "It is discarded.".to_owned()).await;
            }
            Some(DeadLetterCommand::List) | None => return self.show(list, show::dead_letters).await,
        };
        if all {
            let DeadLetters { dead_letters } = self.client.send(list).await?;
            ids.extend(dead_letters.iter().rev().map(|letter| letter.id));
        }
        for (done, id) in ids.iter().enumerate() {
            let request = self.request(Method::POST, &["dead-letters", &id.to_string(), "retry"])?;
            let retried = self.client.send::<Retried>(request).await;
            retried.with_context(|| format!("{done} went back onto the queue, and {id} did not"))?;
        }
        let text = format!("Back on the queue: {}. One that fails again is listed again.", ids.len());
        self.print(json!({"retried": ids}), |_: Value| text)
    }

    async fn export(&self, person: &Person) -> anyhow::Result<()> {
        let request = self.request(Method::GET, &[person.path().as_slice(), &["export"]].concat())?;
        let export: serde_json::Map<String, Value> = self.client.send(request).await?;
        let is_empty = export.values().all(|part| part.is_null() || part.as_array().is_some_and(Vec::is_empty));
        writeln!(stdout(), "{:#}", Value::Object(export))?;
        if is_empty {
            eprintln!("faden: nothing is held under this id");
        }
        Ok(())
    }
}
