//! Finding conversations, and the turns that failed, among all that are kept.

use std::cmp::Reverse;

use faden_bdi::id::SessionId;
use faden_bdi::time::Time;
use faden_text::language::token::words;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sessions::Sessions;
use crate::Error;
use crate::session::digest::{Digest, Failure};
use crate::session::selections::{self, SESSIONS_A_READ};
use crate::session::{Session, customer};
use crate::store::keys;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    #[default]
    All,
    Request,
    Failure,
    Cart,
    Order,
    Customer,
}

pub struct Conversation {
    pub id: SessionId,
    pub last_message_at: Time,
    pub session: Session,
    pub digest: Digest,
}

/// A turn that failed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Miss {
    #[schema(value_type = String)]
    pub session: SessionId,
    #[serde(flatten)]
    pub failure: Failure,
}

impl Filter {
    pub const ALL: [Self; 6] = [Self::All, Self::Request, Self::Failure, Self::Cart, Self::Order, Self::Customer];

    fn passes(self, digest: &Digest) -> bool {
        match self {
            Self::All => true,
            Self::Request => digest.has_request,
            Self::Failure => !digest.failures.is_empty(),
            Self::Cart => digest.has_cart,
            Self::Order => digest.has_order,
            Self::Customer => digest.is_customer,
        }
    }
}

/// Without case, accents and gaps, so that "079 123" finds "079/123".
fn searchable(text: &str) -> String {
    words(text).concat().replace(|c: char| !c.is_alphanumeric(), "")
}

impl Sessions {
    /// By their latest message. `query` is the id of a session or a customer, or words that the shopper wrote.
    pub async fn find(&self, query: &str, filter: Filter) -> Result<Vec<SessionId>, Error> {
        let all = selections::members(&self.shared, keys::CONVERSATIONS).await?;
        if query.is_empty() && filter == Filter::All {
            return Ok(all);
        }
        let own = customer::sessions_of(&self.shared, &query.into(), usize::MAX).await?;
        let sought = query.split_whitespace().map(searchable).collect_vec();
        let mut found = Vec::new();
        for part in all.chunks(SESSIONS_A_READ) {
            for (id, digest) in selections::read::<Digest>(&self.shared, part, keys::DIGEST).await? {
                let has_words = || {
                    let said = digest.messages.iter().map(|text| searchable(text)).join(" ");
                    sought.iter().all(|word| said.contains(word))
                };
                let is_match = filter.passes(&digest) && (own.contains(&id) || id.as_str() == query || has_words());
                found.extend(is_match.then_some(id));
            }
        }
        Ok(found)
    }

    pub async fn conversations(&self, ids: &[SessionId]) -> Result<Vec<Conversation>, Error> {
        let digests = selections::read::<Digest>(&self.shared, ids, keys::DIGEST).await?;
        let mut digests = std::collections::BTreeMap::from_iter(digests);
        let with_digest = |(id, session): (SessionId, Session)| {
            let digest = digests.remove(&id)?;
            Some(Conversation { last_message_at: digest.last_message_at?, id, session, digest })
        };
        Ok(selections::read(&self.shared, ids, keys::RECORD).await?.into_iter().filter_map(with_digest).collect())
    }

    /// The latest first.
    pub async fn misses(&self, limit: usize) -> Result<Vec<Miss>, Error> {
        let (mut sessions, mut misses) = (selections::members(&self.shared, keys::MISSES).await?, Vec::new());
        sessions.truncate(limit);
        for part in sessions.chunks(SESSIONS_A_READ) {
            for (session, digest) in selections::read::<Digest>(&self.shared, part, keys::DIGEST).await? {
                misses.extend(digest.failures.into_iter().map(|failure| Miss { session: session.clone(), failure }));
            }
        }
        Ok(misses.into_iter().sorted_by_key(|miss| Reverse(miss.failure.at)).take(limit).collect())
    }
}
