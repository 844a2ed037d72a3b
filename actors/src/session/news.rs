//! What reaches a session between turns: views, orders, summaries and the passing of time.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::Utc;
use faden_bdi::command::{Say, SessionCommand};
use faden_bdi::id::{CustomerId, SessionId};
use faden_bdi::percept::{Percept, SessionNews};
use faden_bdi::time::{Time, after};

use super::draft::{Draft, VISIT_GAP, until_unopposed};
use super::identity::Presence;
use super::{Caller, customer};
use crate::queue::event::Who;
use crate::retriever::Stimulus;
use crate::store::{Take, Write, keys, kpi};
use crate::summarizer::{Retell, Summarize};
use crate::{Agent, Error};

/// The shop's own markers catch a repeat. These only bridge a crash before that commit.
const MARKERS_KEPT: usize = 16;
/// An order or a view reaches this many of a customer's latest sessions.
const SESSIONS_REACHED: usize = 8;

pub(super) fn is_new(seen: &mut Vec<String>, marker: Option<&str>) -> bool {
    let Some(marker) = marker else { return true };
    let is_new = !seen.iter().any(|known| known == marker);
    seen.extend(is_new.then(|| marker.to_owned()));
    seen.drain(..seen.len().saturating_sub(MARKERS_KEPT));
    is_new
}

fn news(source: &str, at: Time, news: SessionNews) -> Arc<Percept<SessionNews>> {
    Arc::new(Percept::new(source, at, news))
}

fn summary_job(draft: &Draft, with_note: bool) -> Summarize {
    Summarize { mind: draft.session.mind.clone(), locale: draft.session.locale.clone(), with_note }
}

impl Agent {
    /// The shopper has opened a product's page. Returns the session's epoch.
    pub async fn viewed(&self, caller: Caller, subject: String) -> Result<u32, Error> {
        self.attend(caller, move |agent, caller| {
            let subject = subject.clone();
            async move { until_unopposed(|| agent.note_view(&caller, &subject)).await }
        })
        .await
    }

    async fn note_view(&self, caller: &Caller, subject: &str) -> Result<u32, Error> {
        let Presence { mut draft, is_in_doubt, .. } = Presence::enter(self, caller, None).await?;
        let (product, _) = draft.world.beliefs.resolve(subject).ok_or(Error::NotFound("product"))?;
        let percept = news("shopper", Utc::now(), SessionNews::Viewed { product: product.id().clone() });
        draft.quoting = None;
        draft.step(Stimulus::News(percept.clone())).await?;
        draft.commit().await?;
        if let Some(id) = draft.session.customer.as_ref().filter(|_| !is_in_doubt) {
            customer::notice(self, id, &percept, None).await?;
        }
        Ok(draft.session.epoch)
    }

    /// Takes a queue event to all whom it is about. Doing so again with the same `marker` changes nothing.
    pub(crate) async fn deliver(&self, who: &Who, percept: Percept<SessionNews>, marker: &str) -> Result<(), Error> {
        let percept = Arc::new(percept);
        let mut sessions = BTreeSet::from_iter(who.sessions.iter().cloned());
        let mut customers = BTreeSet::from_iter(who.customer.clone());
        if let Some(id) = who.customer.as_ref().filter(|_| matches!(percept.content, SessionNews::Ordered { .. })) {
            sessions.extend(self.sessions_of(id, SESSIONS_REACHED).await?);
        }
        for id in &sessions {
            let customer = until_unopposed(|| self.tell(id, &percept, marker)).await?;
            customers.extend(customer.filter(|_| who.customer.is_none()));
        }
        for id in &customers {
            customer::notice(self, id, &percept, Some(marker)).await?;
        }
        Ok(())
    }

    /// It takes no lock, since a turn that waits for the shop must not hold up the queue. The version decides.
    async fn tell(
        &self,
        id: &SessionId,
        percept: &Arc<Percept<SessionNews>>,
        marker: &str,
    ) -> Result<Option<CustomerId>, Error> {
        let Some((mut draft, _)) = Draft::load(self, id, None).await? else { return Ok(None) };
        let is_past_order = matches!(percept.content, SessionNews::Ordered { .. })
            && after(percept.observed_at, self.policy().beliefs.max_clock_skew) < draft.session.opened_at;
        if let Some(departure) = draft.session.departure.as_mut().filter(|left| percept.observed_at <= left.at) {
            // It is about the customer who has left. Shopware can log a guest out right after the order.
            if matches!(percept.content, SessionNews::Ordered { .. }) && departure.purchases > 0 {
                draft.writes.extend(kpi::recount_as_ordered(std::mem::take(&mut departure.purchases), departure.at));
                draft.commit().await?;
            }
            return Ok(None);
        }
        if !is_past_order && is_new(&mut draft.session.seen, Some(marker)) {
            draft.step(Stimulus::News(percept.clone())).await?;
            if let (SessionNews::Ordered { lines }, false) = (&percept.content, self.parts.shop.has_carts()) {
                let (mut cart, left) = (draft.kept_cart()?, draft.session.mind.beliefs.cart());
                lines.iter().for_each(|line| cart.set(&line.sku, left.quantity(&line.sku)));
                draft.keep_cart(&cart);
            }
            draft.commit().await?;
        }
        Ok(draft.session.customer)
    }

    /// The latest first.
    pub(crate) async fn sessions_of(&self, id: &CustomerId, limit: usize) -> Result<Vec<SessionId>, Error> {
        let marks = self.store().marks(&keys::customer_sessions(id), 0..=i64::MAX, Take::Last(limit)).await?;
        Ok(marks.into_iter().map(|(id, _)| String::from_utf8_lossy(&id).as_ref().into()).collect())
    }

    /// A deadline of this session has passed, or its visit is over.
    pub(crate) async fn fall_due(&self, id: &SessionId) -> Result<(), Error> {
        let Some((mut draft, _)) = Draft::load(self, id, None).await? else {
            self.store().commit(vec![Write::unmark(keys::DEADLINES, id.as_str())].into()).await?;
            return Ok(());
        };
        let now = Utc::now();
        if draft.session.mind.agenda.next_deadline().is_some_and(|deadline| deadline <= now) {
            draft.step(Stimulus::News(news("clock", now, SessionNews::Due))).await?;
        }
        if let Some(since) = draft.session.unnoted_since.take_if(|since| after(*since, VISIT_GAP) <= now) {
            // With no model, which would hold up every other session's deadline.
            let summary = self.summarizer.ask(summary_job(&draft, true)).await?;
            let note = news("summarizer", since, SessionNews::Summarized { summary });
            if let Some(customer) = &draft.session.customer {
                customer::notice(self, customer, &note, None).await?;
            }
            draft.step(Stimulus::News(note)).await?;
        }
        draft.commit().await
    }

    /// Off the reply's path: folds a long conversation, and writes the note of one that was handed to staff.
    pub(super) fn summarize_if_due(&self, draft: &Draft) {
        let is_long = draft.session.mind.beliefs.turns().len() >= 2 * self.policy().chat.kept_turns.max(1);
        if draft.is_scratch || (!is_long && !draft.was_handed_over) {
            return;
        }
        let (agent, with_note) = (self.clone(), draft.was_handed_over);
        let draft = Draft::new(self.clone(), draft.id.clone(), draft.session.clone(), None);
        let summarize = async move {
            let summarized = async {
                let job = summary_job(&draft, with_note);
                let summary = match agent.models().language.as_ref().is_some_and(|model| model.uses.summarize) {
                    true => agent.summarizer.ask(Retell(job)).await?,
                    false => agent.summarizer.ask(job).await?,
                };
                let summary = news("summarizer", Utc::now(), SessionNews::Summarized { summary });
                let _in_order = agent.locks.take(&draft.id).await?;
                let latest = Draft::load(&agent, &draft.id, None).await?;
                let Some((mut latest, _)) = latest.filter(|(latest, _)| latest.session.epoch == draft.session.epoch)
                else {
                    return Ok(());
                };
                latest.step(Stimulus::News(summary)).await?;
                latest.commit().await
            };
            if let Err(error) = summarized.await {
                tracing::debug!(%error, "a summary is left for the next turn");
            }
        };
        self.work.spawn_on(summarize, &self.runtime);
    }
}

/// Whether the reply sends the shopper to a person.
pub(super) fn hands_over(command: &SessionCommand) -> bool {
    matches!(command, SessionCommand::Reply { speech } if speech.iter().any(|say| matches!(say, Say::Service { .. } | Say::HandOver)))
}
