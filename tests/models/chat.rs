//! One shopper, a daemon and the stand-in model.

use std::process::Output;

use serde_json::{Value, json};

use crate::daemon::{Daemon, Session};
use crate::model::Model;

/// No grammar knows these words.
pub const RIDDLE: &str = "Ich suche ein Quoxel fürs Hirnikäppi, höchstens 30 Franken";
pub const TRAIL_SHOES: &str = "Ich suche Trailschuhe in Grösse 43";

pub struct Chat {
    pub model: Model,
    pub daemon: Daemon,
    pub session: Session,
}

impl Chat {
    /// Rewording is off, and the model has all the time it needs.
    pub async fn start(more: &[(&str, &str)]) -> Self {
        let (model, own) = (Model::start(), [("model.reword", "false"), ("model.timeout", "60s")]);
        let daemon = Daemon::start(&model.settings(&[&own[..], more].concat())).await;
        Self { session: daemon.open_session(None).await, model, daemon }
    }

    pub async fn begin_anew(&mut self) {
        self.session = self.daemon.open_session(None).await;
    }

    pub async fn say(&self, text: &str) -> Value {
        self.daemon.say(&self.session, text).await
    }

    /// The reply to `text`, where the model reads it as `act`.
    pub async fn say_as(&self, text: &str, act: Value) -> Value {
        let before = self.model.calls_to("understand").len();
        self.model.answers("understand", json!({"acts": [act]}));
        let reply = self.say(text).await;
        assert!(self.model.calls_to("understand").len() > before, "the model was not asked about {text:?}");
        reply
    }

    pub async fn record(&self) -> Value {
        self.daemon.get(&format!("/v1/sessions/{}", self.session.id)).await
    }

    pub async fn state_of(&self, actor: &str) -> Value {
        self.daemon.get("/healthz").await["actors"][actor].take()
    }
}

/// The right reading of `RIDDLE`, with `changes`.
pub fn headlamp(changes: Value) -> Value {
    let mut act = json!({"act": "seek", "kind": "Stirnlampen", "said": "Quoxel", "price_max": 30});
    act.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
    act
}

pub fn ids(reply: &Value) -> Vec<&str> {
    reply["products"].as_array().unwrap().iter().map(|card| card["id"].as_str().unwrap()).collect()
}

pub fn text(reply: &Value) -> &str {
    reply["text"].as_str().unwrap()
}

pub fn printed(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

/// A product file with one lamp.
pub fn lamp_shop(description: &str) -> tempfile::NamedTempFile {
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    let row = format!("LAMP,Funkel,Licht > Stirnlampen,59.00 CHF,31.37 CHF,9,\"{description}\"");
    std::fs::write(&file, format!("id,title,product_type,price,cost_of_goods_sold,quantity,description\n{row}\n"))
        .unwrap();
    file
}
