//! Sessions: opening one, a shopper's turn, and the news that reaches one between turns.

mod answer;
mod cart_write;
pub(crate) mod customer;
pub(crate) mod draft;
mod identity;
mod locks;
mod news;
mod turn;

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::command::LineChange;
use faden_bdi::id::{CustomerId, SessionId};
use faden_bdi::time::Time;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use utoipa::ToSchema;

pub use self::answer::{Answer, CartItem, CartView, Exchange, Resumed};
use self::draft::Draft;
pub(crate) use self::locks::Locks;
use crate::shop::Pass;
use crate::store::journal::Mind;
use crate::store::kpi;
use crate::{Agent, Error, random_hex};

const ID_BYTES: usize = 16;
const TOKEN_BYTES: usize = 32;

/// All that is stored of a session besides its journal and its replies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    token_hash: String,
    pub locale: Arc<str>,
    pub opened_at: Time,
    pub customer: Option<CustomerId>,
    /// The shop vouched for `customer`, and its word that they have left ends the conversation.
    is_proven: bool,
    /// How often the conversation has been wiped.
    pub epoch: u32,
    /// Of the latest wipe.
    #[serde(default)]
    departure: Option<Departure>,
    /// The health figure does not count it yet.
    #[serde(default)]
    is_idle: bool,
    pub mind: Mind,
    pub quotes: Arc<Quotes>,
    /// The latest message of a visit whose note has yet to be written.
    unnoted_since: Option<Time>,
    unfinished: Option<Unfinished>,
    /// The markers of the latest queue events.
    seen: Vec<String>,
    replies: u64,
    entries: u64,
}

/// A customer's logout. Word of their order may come after it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Departure {
    at: Time,
    /// How many were counted as abandoned.
    purchases: u32,
}

/// A turn that has decided on a cart change, and has not recorded its outcome yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Unfinished {
    message: String,
    changes: Vec<LineChange>,
    since: Time,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Opened {
    #[schema(value_type = String)]
    pub session: SessionId,
    pub token: String,
}

/// A request on behalf of a session, not yet checked.
#[derive(Clone)]
pub struct Caller {
    pub session: SessionId,
    pub token: String,
    pub pass: Option<Pass>,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub id: String,
    pub text: String,
}

fn hash_token(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

impl Session {
    fn opens_with(&self, token: &str) -> bool {
        hash_token(token).as_bytes().ct_eq(self.token_hash.as_bytes()).into()
    }
}

/// Keeps a caller's text out of the store's key syntax.
pub(crate) fn is_session_id(id: &SessionId) -> bool {
    id.as_str().len() == 2 * ID_BYTES && id.as_str().bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Agent {
    /// Runs `flow` at a desk, after all earlier work on the caller's session.
    async fn attend<T, F>(
        &self,
        caller: Caller,
        flow: impl Fn(Self, Caller) -> F + Send + Sync + 'static,
    ) -> Result<T, Error>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Error>> + Send + 'static,
    {
        self.admit(|agent| async move {
            let _in_order = agent.locks.take(&caller.session).await?;
            agent.desks.run(|| flow(agent.clone(), caller.clone())).await
        })
        .await
    }

    pub async fn open_session(&self, locale: &str, customer: Option<CustomerId>) -> Result<Opened, Error> {
        self.open(locale, customer, false).await
    }

    /// An idle session counts for the health figure only from its first message.
    pub async fn open(&self, locale: &str, customer: Option<CustomerId>, is_idle: bool) -> Result<Opened, Error> {
        let (id, token, now) = (SessionId::from(random_hex(ID_BYTES)), random_hex(TOKEN_BYTES), Utc::now());
        let session = Session {
            token_hash: hash_token(&token),
            locale: locale.into(),
            opened_at: now,
            customer,
            is_proven: false,
            epoch: 0,
            departure: None,
            is_idle,
            mind: Mind::default(),
            quotes: Arc::default(),
            unnoted_since: None,
            unfinished: None,
            seen: Vec::new(),
            replies: 0,
            entries: 0,
        };
        self.admit(|agent| async move {
            let mut draft = Draft::new(agent, id.clone(), session, None);
            draft.writes.extend((!is_idle).then(|| kpi::count_session(now)));
            draft.commit().await?;
            Ok(Opened { session: id, token })
        })
        .await
    }
}
