//! Every key that faden uses. `docs/architecture.md` says what each holds.

use faden_bdi::id::{CustomerId, IntentionId, ProductId, SessionId};

use crate::digest_hex;
use crate::settings::Way;

pub const QUEUE: &str = "faden:percepts";
pub const DEAD_LETTERS: &str = "faden:dead-letters";

pub const LEASE: &str = "faden:lease";
pub const SHOP: &str = "faden:shop";
pub const BELIEFS: &str = "faden:beliefs";
pub const VARIANTS: &str = "faden:variants";
pub const PRODUCT_INTENTIONS: &str = "faden:stances";
pub const JOURNAL: &str = "faden:journal";
pub const REPEATS: &str = "faden:repeats";
pub const URGENT: &str = "faden:urgent";
pub const DELISTING_CONFIRMED: &str = "faden:delisting-confirmed";
pub const LOSS: &str = "faden:loss";
pub const ENDED: &str = "faden:ended";
pub const SEEN: &str = "faden:seen";
pub const UNREAD: &str = "faden:unread";
pub const VAULT: &str = "faden:vault";

pub const SESSIONS: &str = "faden:sessions";
pub const DEADLINES: &str = "faden:deadlines";
pub const CONVERSATIONS: &str = "faden:conversations";
pub const REQUESTS: &str = "faden:requests";
pub const INBOX: &str = "faden:inbox";
pub const MISSES: &str = "faden:misses";
pub const KPI: &str = "faden:kpi";
pub const ACTIONS: &str = "faden:actions";
pub const ANNOUNCED: &str = "faden:announced";
pub const TAUGHT: &str = "faden:taught";
pub const MIGRATED: &str = "faden:migrated";

/// The timelines that lead to some of the sessions.
pub const SELECTIONS: [&str; 4] = [CONVERSATIONS, REQUESTS, INBOX, MISSES];

/// The fields of the lease, and that of the shop's hash.
pub const HOLDER: &str = "holder";
pub const BEAT: &str = "beat";
pub const SETUP: &str = "setup";
pub const HEAD: &str = "head";

/// The fields of a session's or a customer's hash.
pub const VERSION: &str = "version";
pub const RECORD: &str = "record";
pub const CART: &str = "cart";
pub const DIGEST: &str = "digest";

pub fn history(product: &ProductId) -> String {
    format!("faden:history:{product}")
}

/// Leads from a SKU that is no longer listed to its product's history.
pub fn former(sku: &str) -> String {
    format!("faden:former:{sku}")
}

/// What was believed when a product, or a variant of it, was delisted. The field is the SKU, or empty.
pub fn delisted(product: &ProductId) -> String {
    format!("faden:delisted:{product}")
}

/// The variants of a wide product as they were offered. Sessions' journals share it.
pub fn offered(digest: &str) -> String {
    format!("faden:offered:{digest}")
}

pub fn intention(id: &IntentionId) -> String {
    format!("faden:intention:{id}")
}

pub fn session(id: &SessionId) -> String {
    format!("faden:{{s:{id}}}")
}

pub fn session_journal(id: &SessionId) -> String {
    format!("faden:{{s:{id}}}:journal")
}

/// Two hashes take turns, so that the older one can be dropped whole.
pub fn replies(id: &SessionId) -> [String; 2] {
    [0, 1].map(|half| format!("faden:{{s:{id}}}:replies:{half}"))
}

/// All that is one session's own.
pub fn of_session(id: &SessionId) -> impl Iterator<Item = String> + use<> {
    [session(id), session_journal(id)].into_iter().chain(replies(id))
}

/// Hashed, so that the note of an erasure does not name whom it erased.
pub fn customer(id: &CustomerId) -> String {
    format!("faden:{{c:{}}}", digest_hex(id.as_str(), 16))
}

pub fn customer_journal(id: &CustomerId) -> String {
    customer(id) + ":journal"
}

pub fn customer_sessions(id: &CustomerId) -> String {
    customer(id) + ":sessions"
}

/// The sessions of whose request staff have yet to be told in this way.
pub fn notices(way: Way) -> String {
    format!("faden:notices:{way}")
}

pub fn notices_sent(way: Way) -> String {
    notices(way) + ":sent"
}

pub fn login(digest: &str) -> String {
    format!("faden:login:{digest}")
}

/// It exists until the price file at a URL is to be fetched again.
pub fn price_poll(digest: &str) -> String {
    format!("faden:price-poll:{digest}")
}

/// The console's report on a price file.
pub fn import(id: &str) -> String {
    format!("faden:import:{id}")
}
