//! One scenario in one phrasing, on an agent of its own.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use chrono::{TimeDelta, Utc};
use faden_actors::chat::Message;
use faden_actors::queue::event::Event;
use faden_actors::session::Caller;
use faden_actors::{Agent, random_hex};
use faden_bdi::id::IntentionId;
use faden_bdi::intention::Status;
use faden_text::wording::{Card, Reply};
use itertools::Itertools;
use regex::Regex;
use serde_json::{Map, Value, json};

use super::file::{Scenario, Step};
use crate::settings::Settings;

const DEFAULT_LOCALE: &str = "de-CH";
const PATIENCE: Duration = Duration::from_secs(60);

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([0-9]+|last|cheapest)(?:\.(title|price))?\}").expect("a constant"));

pub(super) struct Play<'a> {
    pub agent: &'a Agent,
    settings: &'a Settings,
    pub caller: Caller,
    pub reply: Reply,
    /// The latest checked list of two or more, which placeholders refer to.
    pub listed: Vec<Card>,
    cart: BTreeMap<String, u32>,
    /// The cart has changed, and not as the shopper asked.
    pub has_wrong_cart: bool,
    pub first_purchase: Option<IntentionId>,
    answers: HashMap<String, Value>,
    pub transcript: Vec<String>,
}

impl<'a> Play<'a> {
    pub(super) async fn open(agent: &'a Agent, settings: &'a Settings, scenario: &Scenario) -> anyhow::Result<Self> {
        let locale = scenario.locale.as_deref().unwrap_or(DEFAULT_LOCALE);
        let customer = scenario.customer.as_deref().filter(|id| !id.is_empty()).map(Into::into);
        let opened = agent.chat.open_session(locale, customer).await?;
        let caller = Caller { session: opened.session, token: opened.token, pass: None };
        let (reply, listed, cart, has_wrong_cart, first_purchase, answers, transcript) = Default::default();
        Ok(Self { agent, settings, caller, reply, listed, cart, has_wrong_cart, first_purchase, answers, transcript })
    }

    pub(super) async fn run(&mut self, scenario: &Scenario, phrasing: usize) -> anyhow::Result<()> {
        for (step, number) in scenario.steps.iter().zip(1..) {
            self.step(step, phrasing).await.with_context(|| format!("step {number}"))?;
        }
        Ok(())
    }

    async fn step(&mut self, step: &Step, phrasing: usize) -> anyhow::Result<()> {
        if let Some(kind) = &step.event {
            self.observe(kind, step).await?;
        }
        if let Some(texts) = step.say.as_ref().map(|say| say.all()) {
            self.say(self.resolve(&texts[phrasing % texts.len()])?, step).await?;
        }
        self.check(step).await?;
        if step.say.is_some() && self.first_purchase.is_none() {
            self.first_purchase = self.purchases(Status::Active).await?.into_iter().next();
        }
        Ok(())
    }

    async fn observe(&mut self, kind: &str, step: &Step) -> anyhow::Result<()> {
        let mut data: Map<String, Value> = serde_json::from_value(json!(step.data))?;
        data.values_mut().filter(|value| **value == "null").for_each(|value| *value = Value::Null);
        if data.contains_key("amount") {
            data.entry("currency").or_insert(json!(self.settings.shop.currency));
        }
        if let Some(Value::Array(lines)) = data.get_mut("lines") {
            for sku in lines.iter_mut().filter_map(|line| line.get_mut("sku")) {
                *sku = self.resolve(sku.as_str().context("a line's `sku` must be text")?)?.into();
            }
            data.insert("session".into(), json!(self.caller.session));
        }
        let subject = self.resolve(step.subject.as_deref().unwrap_or_default())?;
        self.transcript.push(format!("* {kind} {subject} {}", json!(data)));
        let event = json!({
            "specversion": "1.0",
            "id": step.id.clone().unwrap_or_else(|| random_hex(8)),
            "source": "scenario",
            "type": kind,
            "time": Utc::now() - TimeDelta::seconds((step.hours_ago * 3600.0) as i64),
            "subject": subject,
            "data": data,
        });
        Event::from_json(&event).map_err(|cause| anyhow!("the event is refused: {cause}"))?;
        let entry = self.agent.queue().push([event.to_string().into_bytes()]).await?;
        ensure!(self.agent.settled(entry, PATIENCE).await, "the event was not worked off in {PATIENCE:?}");
        Ok(())
    }

    async fn say(&mut self, text: String, step: &Step) -> anyhow::Result<()> {
        let limit = self.settings.limits.message_characters.get();
        ensure!(text.chars().count() <= limit, "the message is over {limit} characters (limits.message_characters)");
        self.transcript.push(format!("> {text}"));
        let id = step.id.clone().unwrap_or_else(|| random_hex(8));
        let message =
            Message { locale: None, id: id.clone(), text, page: step.page.clone(), action: step.action.clone() };
        let answer = self.agent.chat.say(self.caller.clone(), message).await?;
        let cards = answer.reply.products.iter().map(|card| &card.id).join(", ");
        let cards = if cards.is_empty() { cards } else { format!(" [{cards}]") };
        self.transcript.push(format!("< {}{cards}", answer.reply.text.replace('\n', "\n    ")));
        ensure!(!answer.reply.text.trim().is_empty(), "the reply is empty");
        ensure!(*self.answers.entry(id).or_insert(json!(answer)) == json!(answer), "the repeated reply differs");
        let before = self.cart.clone();
        if let Some(cart) = &step.cart {
            self.cart = cart.iter().map(|(sku, count)| anyhow::Ok((self.resolve(sku)?, *count))).try_collect()?;
        }
        let found: BTreeMap<_, _> = answer.cart.cart.iter().map(|line| (line.sku.to_string(), line.quantity)).collect();
        self.has_wrong_cart = found != self.cart && found != before;
        ensure!(found == self.cart, "the cart holds {}, and should hold {}", lines(&found), lines(&self.cart));
        self.reply = answer.reply;
        self.check_cards()
    }

    /// Replaces `{1}`, `{last}`, `{cheapest}`, `{2.title}` and `{2.price}`.
    pub(super) fn resolve(&self, text: &str) -> anyhow::Result<String> {
        let (mut resolved, mut done) = (String::new(), 0);
        for found in PLACEHOLDER.captures_iter(text) {
            let card = match &found[1] {
                "last" => self.listed.last(),
                "cheapest" => self.listed.iter().min_by_key(|card| (card.price.is_none(), card.price)),
                place => place.parse::<usize>().ok().and_then(|place| self.listed.get(place.checked_sub(1)?)),
            };
            let card = card.with_context(|| format!("no {} is in a list that `shows` has checked", &found[0]))?;
            resolved += &text[done..found.get_match().start()];
            resolved += &match found.get(2).map(|field| field.as_str()) {
                Some("title") => card.title.clone(),
                Some(_) => card.price.with_context(|| format!("{} has no price", card.id))?.trunc().to_string(),
                None => card.id.to_string(),
            };
            done = found.get_match().end();
        }
        Ok(resolved + &text[done..])
    }
}

fn lines(cart: &BTreeMap<String, u32>) -> String {
    match cart.is_empty() {
        true => "nothing".into(),
        false => cart.iter().map(|(sku, quantity)| format!("{quantity} × {sku}")).join(", "),
    }
}
