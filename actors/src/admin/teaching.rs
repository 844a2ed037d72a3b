//! The answers and synonyms that the merchant has taught. They live in the store, and every replica follows them.

use std::sync::Arc;
use std::time::Duration;

use faden_text::language::Faq;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::audit::{self, ActionKind, Author};
use crate::ports::store::{Bytes, Guard, Transaction, Write};
use crate::session::retry_on_conflict;
use crate::shared::Shared;
use crate::store::keys;
use crate::store::record::{decode_some, encode};
use crate::supervision::Component;
use crate::{Error, random_hex};

const FOLLOW_EVERY: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Taught {
    pub answers: Faq,
    pub synonyms: Vec<Vec<String>>,
}

#[derive(Clone)]
pub struct Teaching {
    shared: Arc<Shared>,
    applied: Arc<Mutex<Applied>>,
}

/// The version that holds on this replica, and its synonyms.
type Applied = (Option<Bytes>, Vec<Vec<String>>);

impl Teaching {
    pub(crate) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, applied: Arc::default() }
    }

    pub async fn taught(&self) -> Result<Taught, Error> {
        Ok(self.load().await?.0)
    }

    /// The file's answers with the taught ones.
    pub async fn faq(&self) -> Result<Arc<Faq>, Error> {
        self.catch_up().await.map(|()| self.shared.faq())
    }

    async fn load(&self) -> Result<(Taught, Option<Bytes>), Error> {
        let wanted = [(keys::TAUGHT, keys::RECORD), (keys::TAUGHT, keys::VERSION)];
        let mut found = self.shared.store().fields(&wanted).await?.into_iter();
        Ok((decode_some(found.next().flatten())?.unwrap_or_default(), found.next().flatten()))
    }

    /// It holds on this replica when this returns.
    pub async fn change(&self, by: Author, action: ActionKind, change: impl Fn(&mut Taught)) -> Result<(), Error> {
        retry_on_conflict(|| async {
            let (mut taught, version) = self.load().await?;
            change(&mut taught);
            let fields = vec![(keys::VERSION.into(), random_hex(8).into()), (keys::RECORD.into(), encode(&taught))];
            let writes = vec![Write::Set { key: keys::TAUGHT.into(), fields }, audit::entry(by, action, None)];
            let guards = vec![Guard::holds(keys::TAUGHT, keys::VERSION, version.as_deref())];
            let outcome = self.shared.store().commit(Transaction { guards, writes }).await?;
            if outcome.is_done() { Ok(()) } else { Err(Error::Conflict) }
        })
        .await?;
        self.catch_up().await
    }

    pub(crate) async fn catch_up(&self) -> Result<(), Error> {
        let mut applied = self.applied.lock().await;
        if self.shared.store().field(keys::TAUGHT, keys::VERSION).await? == applied.0 {
            return Ok(());
        }
        let (Taught { answers, synonyms }, version) = self.load().await?;
        if synonyms != applied.1 {
            let (index, synonyms) = (self.shared.deps.index.clone(), synonyms.clone());
            let taught = tokio::task::spawn_blocking(move || index.teach(&synonyms).map_err(|error| error.to_string()));
            taught.await.unwrap_or_else(|panic| Err(panic.to_string())).map_err(Error::Failed)?;
        }
        let mut faq = self.shared.deps.faq.clone();
        faq.merge(answers);
        (*self.shared.faq.lock(), *applied) = (faq.into(), (version, synonyms));
        Ok(())
    }

    pub(crate) async fn follow(self) {
        let for_ever = async {
            loop {
                // An outage is the store's to report.
                let trouble = self.catch_up().await.err().filter(|error| !matches!(error, Error::Store(_)));
                self.shared.health.component(Component::Teaching).report("itself", trouble);
                tokio::time::sleep(FOLLOW_EVERY).await;
            }
        };
        self.shared.stopping.run_until_cancelled(for_ever).await;
    }
}
