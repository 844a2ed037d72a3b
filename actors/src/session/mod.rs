//! What is stored of a shopper, and the transaction in which it changes.

pub(crate) mod attribution;
pub(crate) mod customer;
pub mod digest;
pub(crate) mod locks;
pub(crate) mod selections;
pub(crate) mod transaction;
pub(crate) mod views;

use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::command::LineChange;
use faden_bdi::id::{CustomerId, SessionId};
use faden_bdi::step::session::SessionState;
use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use self::attribution::{Credit, Shown};
use crate::Error;
use crate::ports::shop::Pass;

pub(crate) const ID_BYTES: usize = 16;
/// A visit is over after this much silence.
pub(crate) const VISIT_GAP: Duration = Duration::from_secs(30 * 60);

/// All that is stored of a session besides its journal and its replies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Session {
    token_hash: String,
    pub locale: Arc<str>,
    pub opened_at: Time,
    pub customer: Option<CustomerId>,
    /// Whose order has named this guest's session. That opens nothing, and lets export and erasure find it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub buyer: Option<CustomerId>,
    /// The shop vouched for `customer`, and its word that they have left ends the conversation.
    pub(crate) is_proven: bool,
    /// How often the conversation has been wiped.
    pub epoch: u32,
    /// Of the latest wipe.
    #[serde(default)]
    pub(crate) departure: Option<Departure>,
    /// The health figure does not count it yet.
    #[serde(default)]
    pub(crate) is_idle: bool,
    #[serde(rename = "mind")]
    pub state: SessionState,
    pub quotes: Arc<Quotes>,
    /// The latest message of a visit whose note has yet to be written.
    pub(crate) unnoted_since: Option<Time>,
    pub(crate) unfinished: Option<Unfinished>,
    /// The markers of the latest queue events.
    pub(crate) seen: Vec<String>,
    #[serde(default)]
    pub(crate) shown: Shown,
    /// By the markers of the latest orders, so that one that is delivered again gets the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) credits: Vec<(String, Credit)>,
    pub(crate) replies: u64,
    pub(crate) entries: u64,
}

/// A customer's logout. Word of their order may come after it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Departure {
    pub(crate) at: Time,
    /// How many were counted as abandoned.
    pub(crate) purchases: u32,
    #[serde(default)]
    pub(crate) shown: Shown,
    /// Whether the conversation was counted as having led to a cart.
    #[serde(default)]
    pub(crate) has_cart: bool,
}

/// A turn that has decided on a cart change, and has not recorded its outcome yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Unfinished {
    pub(crate) message: String,
    pub(crate) changes: Vec<LineChange>,
    pub(crate) since: Time,
}

/// A request on behalf of a session, not yet checked.
#[derive(Clone)]
pub struct Caller {
    pub session: SessionId,
    pub token: String,
    pub pass: Option<Pass>,
}

fn hash_token(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

impl Session {
    pub(crate) fn new(token: &str, locale: &str, customer: Option<CustomerId>, opened_at: Time) -> Self {
        Self { token_hash: hash_token(token), locale: locale.into(), opened_at, customer, ..Self::default() }
    }

    /// The same session with nothing of its conversation.
    pub(crate) fn blank(&self) -> Self {
        let (state, quotes, shown) = Default::default();
        Self { state, quotes, shown, unnoted_since: None, unfinished: None, entries: 0, ..self.clone() }
    }

    /// The customer whose export and erasure cover it.
    pub fn owner(&self) -> Option<&CustomerId> {
        self.customer.as_ref().or(self.buyer.as_ref())
    }

    pub fn reply_locale(&self) -> String {
        self.state.beliefs.locale(&self.locale)
    }

    pub(crate) fn opens_with(&self, token: &str) -> bool {
        hash_token(token).as_bytes().ct_eq(self.token_hash.as_bytes()).into()
    }
}

/// Keeps a caller's text out of the store's key syntax.
pub(crate) fn is_session_id(id: &SessionId) -> bool {
    id.as_str().len() == 2 * ID_BYTES && id.as_str().bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Repeats `attempt` while it loses against another replica.
pub(crate) async fn retry_on_conflict<T, F>(attempt: impl FnMut() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    let pauses = ExponentialBuilder::new().with_min_delay(Duration::from_millis(2)).with_factor(1.25);
    attempt.retry(pauses.with_max_times(15).with_jitter()).when(|error| matches!(error, Error::Conflict)).await
}
