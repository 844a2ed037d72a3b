//! `faden sync`.

use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use faden_actors::world::SyncReport;
use indicatif::ProgressBar;
use itertools::Itertools;
use reqwest::Method;
use serde_json::json;

use super::Remote;
use crate::terminal::printable;
use crate::web::api::operator::status::{Status, SyncAsked, SyncOptions};

const LOOK_EVERY: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(60 * 60);

impl Remote {
    pub(super) async fn sync(&self, options: SyncOptions) -> anyhow::Result<()> {
        let SyncAsked { asked_at } = self.client.send(self.request(Method::POST, &["sync"])?.query(&options)).await?;
        let (spinner, start) = (ProgressBar::new_spinner().with_message("Reading the catalogue"), Instant::now());
        loop {
            let status: Status = self.client.send(self.request(Method::GET, &["status"])?).await?;
            match status.sync.as_ref().filter(|sync| sync.began_at >= asked_at) {
                Some(SyncReport { failure: Some(cause), .. }) => bail!("{}", printable(cause)),
                Some(_) => {
                    spinner.finish_and_clear();
                    return self.print(json!(status), |it: Status| {
                        format!("The catalogue is read: {} products.", it.products)
                    });
                }
                None => {
                    ensure!(start.elapsed() < PATIENCE, "the sync has not ended yet. {}", status.troubles().join("; "))
                }
            }
            spinner.tick();
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }
}
