//! Listing proposals, and deciding one or several.

use anyhow::ensure;
use itertools::Itertools;
use reqwest::Method;
use serde_json::{Value, json};

use super::{Remote, show};
use crate::explain::proposal::Selection;
use crate::web::api::operator::intentions::Outcome;
use crate::web::api::operator::proposals::Proposals;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Listing {
    #[command(flatten)]
    selection: Selection,
    /// Print only ID:TERMS, for `faden approve` or `faden reject`
    #[arg(long)]
    ids: bool,
}

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Chosen {
    /// As `faden proposals` lists them. With :TERMS, an approval holds only for the figures that were listed
    #[arg(value_name = "ID[:TERMS]", required = true)]
    ids: Vec<String>,
}

impl Remote {
    pub(super) async fn proposals(&self, Listing { selection, ids }: Listing) -> anyhow::Result<()> {
        let only_ids = |all: Proposals| all.proposals.iter().map(|it| format!("{}:{}", it.id, it.terms)).join("\n");
        let request = self.request(Method::GET, &["proposals"])?.query(&selection);
        self.show(request, if ids { only_ids } else { show::proposals }).await
    }

    /// One that is refused does not keep the others from being decided.
    pub(super) async fn decide(&self, Chosen { ids }: Chosen, word: &str) -> anyhow::Result<()> {
        let request = |named: &str| {
            let (id, terms) = named.split_once(':').map_or((named, None), |(id, terms)| (id, Some(terms)));
            anyhow::Ok(self.request(Method::POST, &["intentions", id, word])?.json(&json!({"terms": terms})))
        };
        if let [only] = &ids[..] {
            return self.show(request(only)?, show::outcome).await;
        }
        let mut outcomes = Vec::new();
        for named in &ids {
            match self.client.send::<Value>(request(named)?).await {
                Ok(outcome) => outcomes.push(outcome),
                Err(error) => eprintln!("faden: {}", crate::terminal::printable(&format!("{named}: {error:#}"))),
            }
        }
        let refused = ids.len() - outcomes.len();
        self.print(outcomes.into(), |all: Vec<Outcome>| all.into_iter().map(show::outcome).join("\n"))?;
        ensure!(refused == 0, "{refused} of {} were not decided", ids.len());
        Ok(())
    }
}
