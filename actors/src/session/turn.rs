//! A shopper's turn: message → Retriever → Planner → commands, whose outcomes are percepts again, until the reply.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::command::{LineChange, Say, SessionCommand};
use faden_bdi::percept::{Percept, SessionNews};
use faden_bdi::time::after;

use super::draft::{Draft, until_unopposed};
use super::identity::Presence;
use super::{Answer, Caller, CartView, Exchange, Message, Resumed, Unfinished};
use crate::cart_manager::SetLines;
use crate::chatter::{Polish, Speak};
use crate::retriever::Stimulus;
use crate::store::record::{decode, encode};
use crate::store::{Write, journal, keys, kpi};
use crate::{Agent, Error};

/// Far more than the longest message has acts.
const MAX_COMMANDS: usize = 256;
/// At least this many of a session's latest replies are kept for a message that is sent again.
const REPLIES_KEPT: u64 = 512;
/// Another replica may still be at a turn that is unfinished and younger than this.
const UNFINISHED_GRACE: Duration = Duration::from_secs(3);
/// A cart change that is older than this would surprise the shopper.
const UNFINISHED_LIFETIME: Duration = Duration::from_secs(10 * 60);
const TRANSCRIPT_EXCHANGES: usize = 50;

impl Agent {
    /// Answers a message. The same `id` again gets the same answer and changes nothing.
    pub async fn say(&self, caller: Caller, message: Message) -> Result<Answer, Error> {
        self.admit(|agent| async move {
            let _in_order = agent.locks.take(&caller.session).await?;
            let answer = until_unopposed(|| take_turn(&agent, &caller, &message)).await;
            if let Err(Error::Quarantined { .. }) = answer {
                until_unopposed(|| quarantine(&agent, &caller, &message)).await?;
            }
            answer
        })
        .await
    }

    /// Where the conversation stands, after asking the shop whether the same person is still there.
    pub async fn resume(&self, caller: Caller) -> Result<Resumed, Error> {
        self.admit(|agent| async move {
            let _in_order = agent.locks.take(&caller.session).await?;
            let Presence { draft, cart, is_in_doubt, .. } =
                until_unopposed(|| Presence::enter(&agent, &caller, None)).await?;
            let journal =
                if is_in_doubt { Vec::new() } else { journal::of_session(agent.store().as_ref(), &draft.id).await? };
            let mut transcript = Exchange::all(journal.into_iter().map(|(_, entry)| entry));
            transcript.drain(..transcript.len().saturating_sub(TRANSCRIPT_EXCHANGES));
            let cart = cart.unwrap_or_default();
            let in_cart = cart.lines.iter().filter_map(|line| draft.world.beliefs.product_of(line.sku.as_str()));
            let shelf =
                draft.world.catalogue(&draft.session.quotes, Utc::now()).shelf(in_cart.map(|product| product.id()));
            let cart = CartView::of(&cart, &shelf, agent.parts.languages.for_locale(&draft.session.locale));
            Ok(Resumed { cart, epoch: draft.session.epoch, transcript })
        })
        .await
    }
}

async fn take_turn(agent: &Agent, caller: &Caller, message: &Message) -> Result<Answer, Error> {
    let mut presence = Presence::enter(agent, caller, Some(&message.id)).await?;
    if let Some(reply) = &presence.reply {
        return decode(reply);
    }
    if let Some(unfinished) = presence.draft.session.unfinished.clone() {
        let answer = presence.settle(&unfinished).await?;
        if unfinished.message == message.id {
            return Ok(answer);
        }
    }
    let stimulus = Stimulus::Message { text: message.text.clone(), cart: presence.cart.clone() };
    let command = presence.draft.step(stimulus).await?;
    let answer = presence.carry_out(command, &message.id).await?;
    agent.summarize_if_due(&presence.draft);
    Ok(answer)
}

/// Keeps the message for whoever looks into the failure, and frees the session of it.
async fn quarantine(agent: &Agent, caller: &Caller, message: &Message) -> Result<(), Error> {
    let Some((mut draft, _)) = Draft::load(agent, &caller.session, None).await? else { return Ok(()) };
    draft.entry.quarantined = Some(message.text.clone());
    draft.session.unfinished = None;
    draft.commit().await
}

impl Presence {
    /// Finishes a turn that a crash or a lost connection cut off around its cart change.
    async fn settle(&mut self, unfinished: &Unfinished) -> Result<Answer, Error> {
        if Utc::now() < after(unfinished.since, UNFINISHED_GRACE) {
            tokio::time::sleep(UNFINISHED_GRACE / 12).await;
            return Err(Error::Conflict);
        }
        let is_expired = after(unfinished.since, UNFINISHED_LIFETIME) < Utc::now();
        let outcome = self.write_cart(unfinished.changes.clone(), !is_expired).await?;
        let command = self.draft.step(outcome).await?;
        self.carry_out(command, &unfinished.message).await
    }

    async fn carry_out(&mut self, mut command: Option<SessionCommand>, message: &str) -> Result<Answer, Error> {
        for _ in 0..MAX_COMMANDS {
            let outcome = match command.ok_or_else(|| Error::Failed("the Planner left a message unanswered".into()))? {
                SessionCommand::Reply { speech } => return self.reply(speech, message).await,
                SessionCommand::Search { query } => Stimulus::Search(query),
                SessionCommand::FindAddOn { product } => Stimulus::AddOnFor(product),
                SessionCommand::SetLines { changes } => {
                    // The decision is stored before the shop hears of it, so that it is never made twice.
                    let unfinished =
                        Unfinished { message: message.to_owned(), changes: changes.clone(), since: Utc::now() };
                    self.draft.session.unfinished = Some(unfinished);
                    self.draft.commit().await?;
                    self.write_cart(changes, true).await?
                }
            };
            command = self.draft.step(outcome).await?;
        }
        Err(Error::Failed(format!("the Planner issued more than {MAX_COMMANDS} commands for one message")))
    }

    async fn write_cart(&mut self, changes: Vec<LineChange>, is_wanted: bool) -> Result<Stimulus, Error> {
        let Draft { agent, world, .. } = &self.draft;
        if let Some(cart) = self.cart.take_if(|_| is_wanted) {
            let job = SetLines { shopper: self.shopper.clone(), changes: changes.clone(), cart, world: world.clone() };
            self.cart = agent.cart_manager.ask(job).await?;
        }
        let news = SessionNews::CartWritten { asked: changes, cart: self.cart.clone() };
        Ok(Stimulus::News(Arc::new(Percept::new(agent.parts.shop.source(), Utc::now(), news))))
    }

    async fn reply(&mut self, speech: Vec<Say>, message: &str) -> Result<Answer, Error> {
        let Draft { agent, id, session, shelf, entry, writes, .. } = &mut self.draft;
        let (beliefs, locale) = (session.mind.beliefs.clone(), session.locale.clone());
        let cart = CartView::of(beliefs.cart(), shelf, agent.parts.languages.for_locale(&locale));
        let job = Speak { speech: speech.into(), shelf: shelf.clone(), beliefs, locale };
        let reply = match agent.models().polish(&job.speech) {
            true => agent.chatter.ask(Polish(job)).await?,
            false => agent.chatter.ask(job).await?,
        };
        let answer = Answer { reply, cart, epoch: session.epoch };
        let key = &keys::replies(id)[(session.replies / REPLIES_KEPT % 2) as usize];
        if session.replies >= 2 * REPLIES_KEPT && session.replies.is_multiple_of(REPLIES_KEPT) {
            writes.push(Write::Delete { key: key.clone() });
        }
        writes.push(Write::set(key, message, encode(&answer)));
        writes.extend(std::mem::take(&mut session.is_idle).then(|| kpi::count_session(Utc::now())));
        session.replies += 1;
        (session.unfinished, session.unnoted_since) = (None, Some(Utc::now()));
        entry.answer = Some(answer.clone());
        self.draft.commit().await?;
        Ok(answer)
    }
}
