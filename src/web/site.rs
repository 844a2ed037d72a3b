//! What the routes share.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use actix_web::web::Data;
use faden_actors::Agent;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::clients::Clients;
use crate::adapters::shopware::Shopware;
use crate::settings::Settings;

/// Memory for this many uploads of the largest size, or for more small ones.
const LARGEST_UPLOADS_AT_ONCE: usize = 4;
/// Anyone can make up origins, and must not fill the log with them.
const MAX_LOGGED_ORIGINS: usize = 100;

pub struct Site {
    pub agent: Agent,
    pub settings: Settings,
    pub shopware: Option<Arc<Shopware>>,
    pub is_demo: bool,
    pub(super) clients: Clients,
    /// A permit for each kilobyte of upload that may be in memory.
    pub(super) upload_room: Arc<Semaphore>,
    /// The keys of console logins that have ended while the store was away.
    pub(super) ended_logins: Mutex<HashSet<String>>,
    /// By their hashes.
    refused_origins: Mutex<HashSet<u64>>,
}

impl Site {
    pub fn new(agent: Agent, settings: Settings, shopware: Option<Arc<Shopware>>, is_demo: bool) -> Self {
        let kilobytes = usize::from(settings.limits.upload_megabytes.get()) * 1024 * LARGEST_UPLOADS_AT_ONCE;
        let (clients, upload_room) = (Clients::new(&settings), Arc::new(Semaphore::new(kilobytes)));
        let (ended_logins, refused_origins) = Default::default();
        Self { agent, settings, shopware, is_demo, clients, upload_room, ended_logins, refused_origins }
    }

    pub(super) fn is_first_refusal(&self, origin: &str) -> bool {
        let mut refused = self.refused_origins.lock();
        let hash = refused.hasher().hash_one(origin);
        refused.len() < MAX_LOGGED_ORIGINS && refused.insert(hash)
    }

    /// Keeps the memory of the rate limits in proportion to the clients of the last minutes.
    pub async fn forget_idle_clients(&self) {
        self.clients.forget_idle().await;
    }
}

pub(crate) fn site_of(request: &actix_web::HttpRequest) -> Data<Site> {
    request.app_data::<Data<Site>>().expect("the app is built with its site").clone()
}
