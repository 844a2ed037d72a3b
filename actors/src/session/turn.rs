//! A shopper's turn: message → Retriever → Planner → commands, whose outcomes are percepts again, until the reply.

use chrono::Utc;
use faden_bdi::command::{Say, SessionCommand};

use super::draft::{Draft, REPLIES_KEPT, until_unopposed};
use super::identity::Presence;
use super::{Answer, Caller, CartView, Exchange, Message, Resumed};
use crate::chatter::{Polish, Speak};
use crate::retriever::Stimulus;
use crate::store::record::{decode, encode};
use crate::store::{Write, journal, keys, kpi};
use crate::{Agent, Error};

/// Far more than the longest message has acts.
const MAX_COMMANDS: usize = 256;
const TRANSCRIPT_EXCHANGES: usize = 50;

impl Agent {
    /// Answers a message. The same `id` again gets the same answer and changes nothing.
    pub async fn say(&self, caller: Caller, message: Message) -> Result<Answer, Error> {
        self.attend(caller, move |agent, caller| answer(agent, caller, message.clone())).await
    }

    /// Where the conversation stands, after asking the shop whether the same person is still there.
    pub async fn resume(&self, caller: Caller) -> Result<Resumed, Error> {
        self.attend(caller, |agent, caller| async move {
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

async fn answer(agent: Agent, caller: Caller, message: Message) -> Result<Answer, Error> {
    let answer = until_unopposed(|| take_turn(&agent, &caller, &message)).await;
    if let Err(Error::Quarantined { .. }) = answer {
        until_unopposed(|| quarantine(&agent, &caller, &message)).await?;
    }
    answer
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
    pub(super) async fn carry_out(
        &mut self,
        mut command: Option<SessionCommand>,
        message: &str,
    ) -> Result<Answer, Error> {
        for _ in 0..MAX_COMMANDS {
            let outcome = match command.ok_or_else(|| Error::Failed("the Planner left a message unanswered".into()))? {
                SessionCommand::Reply { speech } => return self.reply(speech, message).await,
                SessionCommand::Search { query } => Stimulus::Search(query),
                SessionCommand::FindAddOn { product } => Stimulus::AddOnFor(product),
                SessionCommand::SetLines { changes } => self.write_cart(message, changes).await?,
            };
            command = self.draft.step(outcome).await?;
        }
        Err(Error::Failed(format!("the Planner issued more than {MAX_COMMANDS} commands for one message")))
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
