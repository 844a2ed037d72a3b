//! The journal of what operators did. It lives as long as the shop's journal, so it names no shopper.

use chrono::Utc;
use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::store::record::encode;
use crate::store::{EntryId, Take, Write, journal, keys};
use crate::{Agent, Error};

const KEPT: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Action {
    #[schema(value_type = String, format = DateTime)]
    pub at: Time,
    pub via: Channel,
    pub action: Deed,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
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
}

pub(crate) fn entry(via: Channel, action: Deed, subject: Option<String>) -> Write {
    let fields = vec![(journal::RECORD, encode(&Action { at: Utc::now(), via, action, subject }))];
    Write::Append { log: keys::ACTIONS.to_owned(), id: None, fields, keep: Some(KEPT) }
}

impl Agent {
    /// Called before the deed, so that none goes unrecorded.
    pub async fn note(&self, via: Channel, action: Deed, subject: Option<String>) -> Result<(), Error> {
        self.store().commit(vec![entry(via, action, subject)].into()).await?;
        Ok(())
    }

    /// The latest first.
    pub async fn actions(&self, limit: usize) -> Result<Vec<Action>, Error> {
        let entries = self.store().entries(keys::ACTIONS, EntryId::MIN..=EntryId::MAX, Take::Last(limit)).await?;
        Ok(journal::records(entries)?.into_iter().map(|(_, action)| action).collect())
    }
}
