//! The ids of what faden creates in the shop. They tell it from the merchant's, and from another faden's, even after
//! a lost store.

use faden_actors::digest_hex;
use faden_bdi::id::IntentionId;

use super::settings::DEFAULT_APP_NAME;

const FAMILY: &str = "fade";

#[derive(Clone)]
pub(super) struct Ids {
    prefix: String,
}

impl Ids {
    pub fn of(app_name: &str) -> Self {
        let own = if app_name == DEFAULT_APP_NAME { "0001".into() } else { digest_hex(app_name, 4) };
        Self { prefix: format!("{FAMILY}{own}") }
    }

    pub fn derive(&self, owner: &str, part: &str) -> String {
        let digest = digest_hex(format!("{part}\n{owner}"), 16);
        format!("{}{}", self.prefix, &digest[..32 - self.prefix.len()])
    }

    pub fn promotion(&self, intention: &IntentionId) -> String {
        self.derive(intention.as_str(), "promotion")
    }

    pub fn is_own(&self, id: &str) -> bool {
        id.starts_with(&self.prefix)
    }

    /// Whether it may be any faden's.
    pub fn is_of_the_family(id: &str) -> bool {
        id.starts_with(FAMILY)
    }
}
