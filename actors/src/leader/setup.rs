//! What all replicas must agree on, since any of them may come to lead.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use crate::digest_hex;
use crate::ports::shop::Shop;
use crate::shared::Dependencies;
use crate::store::record::encode;

/// By what a message calls each part.
pub(super) type Digests = BTreeMap<String, String>;

pub(super) struct Setup {
    settings: Digests,
    shop: Arc<dyn Shop>,
}

fn digest(section: &impl Serialize) -> String {
    digest_hex(encode(section), 6)
}

impl Setup {
    pub fn of(Dependencies { policy, shop, .. }: &Dependencies) -> Self {
        let sections = [
            ("strategy", digest(&policy.strategy)),
            ("beliefs", digest(&policy.beliefs)),
            ("desires", digest(&policy.desires)),
            ("chat", digest(&policy.chat)),
        ];
        Self { settings: sections.map(|(name, it)| (format!("the [{name}] settings"), it)).into(), shop: shop.clone() }
    }

    pub fn now(&self) -> Digests {
        let file = self.shop.file_digest().map(|digest| ("the product file".to_owned(), digest));
        self.settings.clone().into_iter().chain(file).collect()
    }

    pub fn differences_from(&self, leaders: &Digests) -> Option<String> {
        let own = self.now();
        let parts =
            own.keys().chain(leaders.keys()).unique().filter(|it| own.get(*it) != leaders.get(*it)).join(" and ");
        (!parts.is_empty()).then(|| {
            format!(
                "this replica differs from the leader in {parts}, so a change of leader would change what is decided"
            )
        })
    }
}
