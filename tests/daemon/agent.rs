//! An agent in the test's own process, where faults can be put into its actors.

use std::sync::Arc;

use faden::daemon::assembly::{self, AnyShop};
use faden::settings::Settings;
use faden_actors::answer::Answer;
use faden_actors::chat::Message;
use faden_actors::ports::store::Store;
use faden_actors::session::Caller;
use faden_actors::{Agent, Dependencies, Error};
use serde_json::Value;

use crate::daemon::{CATALOG, PATIENCE};

pub async fn start(store: Arc<dyn Store>, change: impl FnOnce(&mut Dependencies)) -> Agent {
    let environment = [("FADEN_SHOP__CATALOG", CATALOG), ("FADEN_STRATEGY__MODE", "auto")];
    let settings = Settings::from_layers(None, environment).unwrap();
    let mut dependencies =
        assembly::dependencies(&settings, store.clone(), &AnyShop::open(&settings, &store).unwrap()).unwrap();
    change(&mut dependencies);
    let agent = Agent::start(dependencies);
    tokio::time::timeout(PATIENCE, agent.ready()).await.unwrap();
    agent
}

pub async fn shopper(agent: &Agent) -> Caller {
    let opened = agent.chat.open_session("de-CH", None).await.unwrap();
    Caller { session: opened.session, token: opened.token, pass: None }
}

pub async fn say(agent: &Agent, caller: &Caller, text: &str) -> Result<Answer, Error> {
    agent.chat.say(caller.clone(), Message::new(text)).await
}

pub async fn observe(agent: &Agent, events: &[Value]) {
    let last = agent.queue().push(events.iter().map(|event| event.to_string().into_bytes())).await.unwrap();
    assert!(agent.settled(last, PATIENCE).await);
}

pub async fn units(agent: &Agent, sku: &str) -> String {
    agent.inspector.beliefs(sku, None).await.unwrap().stock.unwrap().value.to_string()
}
