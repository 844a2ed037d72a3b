//! The journal of what operators did. It lives as long as the shop's journal, so it names no shopper.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Error;
use crate::ports::store::{EntryId, Take, Write};
use crate::shared::Shared;
use crate::store::record::encode;
use crate::store::{journal, keys};

const KEPT: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Action {
    #[schema(value_type = String, format = DateTime)]
    pub at: Time,
    pub via: Channel,
    /// The id of the user, in Shopware's Administration.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    pub action: ActionKind,
    /// A strategy intention, a dead letter, or the number of prices.
    pub subject: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// The command line uses the API.
    Api,
    Console,
    Schedule,
    /// The console inside Shopware's Administration.
    Administration,
}

/// Who acts, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Api,
    Console,
    Schedule,
    /// By the id in Shopware.
    User(u128),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ActionKind)]
pub enum ActionKind {
    Approve,
    Reject,
    End,
    EndPurchase,
    Pause,
    Resume,
    ImportPrices,
    RetryDeadLetter,
    Export,
    Erase,
    LogIn,
    DiscardDeadLetter,
    CloseRequest,
    Teach,
    Unteach,
    Sync,
}

pub(crate) fn entry(by: Author, action: ActionKind, subject: Option<String>) -> Write {
    let (via, user) = match by {
        Author::Api => (Channel::Api, None),
        Author::Console => (Channel::Console, None),
        Author::Schedule => (Channel::Schedule, None),
        Author::User(id) => (Channel::Administration, Some(format!("{id:032x}"))),
    };
    let fields = vec![(journal::RECORD, encode(&Action { at: Utc::now(), via, user, action, subject }))];
    Write::Append { log: keys::ACTIONS.to_owned(), id: None, fields, keep: Some(KEPT) }
}

/// Called before the action, so that none goes unrecorded.
pub(crate) async fn note(
    shared: &Shared,
    by: Author,
    action: ActionKind,
    subject: Option<String>,
) -> Result<(), Error> {
    shared.store().commit(vec![entry(by, action, subject)].into()).await?;
    Ok(())
}

#[derive(Clone)]
pub struct AuditLog {
    pub(crate) shared: Arc<Shared>,
}

impl AuditLog {
    pub async fn note(&self, by: Author, action: ActionKind, subject: Option<String>) -> Result<(), Error> {
        note(&self.shared, by, action, subject).await
    }

    /// Stores a login with its note, also in a full store: the console has the switch that pauses.
    pub async fn log_in(&self, by: Author, login: [Write; 2]) -> Result<(), Error> {
        let writes = Vec::from_iter([Write::EvenIfFull, entry(by, ActionKind::LogIn, None)].into_iter().chain(login));
        self.shared.store().commit(writes.into()).await?;
        Ok(())
    }

    /// The latest first.
    pub async fn actions(&self, limit: usize) -> Result<Vec<Action>, Error> {
        let entries =
            self.shared.store().entries(keys::ACTIONS, EntryId::MIN..=EntryId::MAX, Take::Last(limit)).await?;
        Ok(journal::records(entries)?.into_iter().map(|(_, action)| action).collect())
    }
}
