//! What happens to the demo shop. All that faden makes of it is read back from the journals.

use std::io::{Write, stdout};
use std::time::Duration;

use anyhow::{Context, ensure};
use chrono::{TimeDelta, Utc};
use faden_actors::answer::Answer;
use faden_actors::chat::Message;
use faden_actors::ports::store::{EntryId, Take};
use faden_actors::session::Caller;
use faden_actors::store::journal::{self, ShopEntry};
use faden_actors::{Agent, random_hex};
use serde_json::{Value, json};

use crate::explain::Explainer;
use crate::explain::words::Language;
use crate::terminal::shown;

const PATIENCE: Duration = Duration::from_secs(60);
const CUSTOMER: &str = "demo-customer";

const SIZE_43: &str = "I often run on technical trails. I need trail running shoes in size 43, around 220 francs.";
const LEGEND: &str = "\
faden demo: an invented Swiss outdoor shop, whose flagship trail runner, the Gratläufer 2026, costs CHF 219.

  percept    something that faden notices
  belief     whether it believes that, and what changes
  desires    what it wants now, the strongest first
  intention  what it has committed to, and keeps until there is a reason to change";

struct Stage<'a> {
    agent: &'a Agent,
    caller: Caller,
    /// How far the shop's and the session's journal have been told.
    told: (EntryId, EntryId),
}

fn print(text: &str) -> anyhow::Result<()> {
    Ok(writeln!(stdout(), "{text}")?)
}

pub(super) async fn play(agent: &Agent) -> anyhow::Result<()> {
    tokio::time::timeout(PATIENCE, agent.ready()).await.context("the demo shop did not load")?;
    let opened = agent.chat.open_session("de-CH", Some(CUSTOMER.into())).await?;
    let caller = Caller { session: opened.session, token: opened.token, pass: None };
    let mut stage = Stage { agent, caller, told: Default::default() };
    stage.observe_at(7, "product.viewed", "MORAENE", json!({"customer": CUSTOMER})).await?;
    stage.told.0 = agent.world().head.journal;
    print(LEGEND)?;
    stage.the_aside().await?;
    stage.the_flicker().await?;
    stage.the_threshold().await?;
    stage.where_rules_fail().await?;
    stage.advice().await
}

impl Stage<'_> {
    async fn the_aside(&mut self) -> anyhow::Result<()> {
        print("\n━━ 1. The aside: a question about something else does not end the purchase")?;
        print("A returning customer looked at a hiking boot last week. Today she wants trail shoes.")?;
        self.say("Ich suche Trail-Running-Schuhe, Grösse 43, rund 220 Franken.").await?;
        let answer = self.say("Das zweite sieht gut aus.").await?;
        self.say("Übrigens, was kostet der wasserdichte Wanderschuh, den ich letzte Woche angeschaut habe?").await?;
        let lines: Value =
            answer.cart.cart.iter().map(|line| json!({"sku": line.sku, "quantity": line.quantity})).collect();
        let order = json!({"session": self.caller.session, "lines": lines});
        self.observe("She orders.", "order.placed", "10001", order).await
    }

    async fn the_flicker(&mut self) -> anyhow::Result<()> {
        print("\n━━ 2. The flicker: a feed's nonsense does not become a belief")?;
        let price = |amount: Option<&str>| json!({"amount": amount, "currency": "CHF"});
        self.observe("The feed says CHF 199.", "price.observed", "GRAT", price(Some("199.00"))).await?;
        self.observe("The feed says null.", "price.observed", "GRAT", price(None)).await?;
        self.observe("The price goes back to CHF 219.", "price.observed", "GRAT", price(Some("219.00"))).await
    }

    async fn the_threshold(&mut self) -> anyhow::Result<()> {
        print("\n━━ 3. The threshold: a competitor's cut matters only when it is large enough")?;
        self.competitor("A competitor asks CHF 216.", "216.00").await?;
        self.competitor("The competitor drops to CHF 189.", "189.00").await?;
        self.competitor("The competitor retreats to CHF 225.", "225.00").await
    }

    async fn where_rules_fail(&mut self) -> anyhow::Result<()> {
        print("\n━━ 4. Where rules fail: no discount on the shoe that is about to sell out")?;
        self.new_shopper().await?;
        self.say(SIZE_43).await?;
        self.observe("Size 43 is down to four pairs.", "stock.observed", "GRAT-43", json!({"quantity": 4})).await?;
        self.observe("Size 44 is down to six.", "stock.observed", "GRAT-44", json!({"quantity": 6})).await?;
        self.competitor("The competitor drops to CHF 153.", "153.00").await?;
        print("\nThe same question now gets an alternative first, with its discount.")?;
        self.new_shopper().await?;
        self.say(SIZE_43).await.map(drop)
    }

    async fn advice(&mut self) -> anyhow::Result<()> {
        print("\n━━ 5. Advice: for a shopper who does not know what to ask for")?;
        self.new_shopper().await?;
        for text in ["Can you advise me?", "Something for running on trails", "Which is better for wet rock?"] {
            self.say(text).await?;
        }
        Ok(())
    }

    async fn new_shopper(&mut self) -> anyhow::Result<()> {
        let opened = self.agent.chat.open_session("en-GB", None).await?;
        (self.caller.session, self.caller.token, self.told.1) = (opened.session, opened.token, EntryId::MIN);
        Ok(())
    }

    async fn say(&mut self, text: &str) -> anyhow::Result<Answer> {
        print(&format!("\nShopper: {text}"))?;
        let answer = self.agent.chat.say(self.caller.clone(), Message::new(text)).await?;
        self.tell().await?;
        print(&format!("faden:   {}", shown(&answer).replace('\n', "\n         ")))?;
        Ok(answer)
    }

    async fn competitor(&mut self, story: &str, amount: &str) -> anyhow::Result<()> {
        let data = json!({"competitor": "rival", "amount": amount, "currency": "CHF"});
        self.observe(story, "competitor_price.observed", "GRAT", data).await
    }

    async fn observe(&mut self, story: &str, kind: &str, subject: &str, data: Value) -> anyhow::Result<()> {
        print(&format!("\n{story}"))?;
        self.observe_at(0, kind, subject, data).await?;
        self.tell().await
    }

    async fn observe_at(&self, days_ago: i64, kind: &str, subject: &str, data: Value) -> anyhow::Result<()> {
        let (id, time) = (random_hex(8), Utc::now() - TimeDelta::days(days_ago));
        let event = json!({
            "specversion": "1.0", "id": id, "source": "demo", "time": time, "type": kind, "subject": subject, "data": data,
        });
        let entry = self.agent.queue().push([event.to_string().into_bytes()]).await?;
        ensure!(self.agent.settled(entry, PATIENCE).await, "the event {kind} was not worked off");
        Ok(())
    }

    async fn tell(&mut self) -> anyhow::Result<()> {
        let (store, mut lines) = (self.agent.store().as_ref(), Vec::new());
        let world = self.agent.world();
        let explainer = Explainer { language: Language::En, beliefs: &world.beliefs };
        for (id, entry) in journal::of_session(store, &self.caller.session).await? {
            if id > self.told.1 {
                lines.extend(entry.steps.iter().flat_map(|step| explainer.narrate_session(step)));
                self.told.1 = id;
            }
        }
        if !lines.is_empty() {
            lines.extend(explainer.narrate_kept(&self.agent.sessions.record(&self.caller.session).await?.state.agenda));
        }
        for (id, entry) in journal::of_shop(store, self.told.0.next(), Take::First(usize::MAX)).await? {
            if let ShopEntry::Steps(steps) = entry {
                lines.extend(steps.iter().flat_map(|step| explainer.narrate_shop(step)));
            }
            self.told.0 = id;
        }
        lines.iter().try_for_each(|(label, text)| print(&format!("  {label:<10} {text}")))
    }
}
