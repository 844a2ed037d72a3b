//! Views and orders from the queue, and what is remembered of a customer.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::Utc;
use faden_bdi::id::{CustomerId, SessionId};
use faden_bdi::percept::{OrderLine, Percept, SessionEvent};
use faden_bdi::time::{Time, after};
use itertools::Itertools;

use super::Retriever;
use crate::Error;
use crate::messages::{Deliver, Perceive, Remember, Stimulus};
use crate::session::attribution::Credit;
use crate::session::transaction::SessionTransaction;
use crate::session::{customer, retry_on_conflict, views};
use crate::store::journal::CustomerEntry;
use crate::store::kpi;

/// The shop's own markers catch a repeat. These only bridge a crash before that commit.
const MARKERS_KEPT: usize = 16;
/// An order or a view reaches this many of a customer's latest sessions.
const SESSIONS_REACHED: usize = 16;

impl Retriever {
    pub(super) async fn remember(&self, job: Remember) -> Result<(), Error> {
        retry_on_conflict(|| self.revise_customer(&job.customer, &job.percept, None)).await
    }

    pub(super) async fn deliver(&self, job: Deliver) -> Result<Credit, Error> {
        let (Deliver { who, percept, marker }, mut credit) = (&job, Credit::default());
        let (mut sessions, mut customers) = (who.sessions.clone(), BTreeSet::from_iter(who.customer.clone()));
        if let Some(id) = who.customer.as_ref().filter(|_| matches!(percept.content, SessionEvent::Ordered { .. })) {
            sessions.extend(customer::sessions_of(&self.shared, id, SESSIONS_REACHED).await?);
        }
        // Those that the order names come first, then the latest.
        for id in sessions.iter().unique() {
            let (customer, own) = retry_on_conflict(|| self.tell(id, &job, &credit)).await?;
            customers.extend(customer.filter(|_| who.customer.is_none()));
            credit.add(own);
        }
        for id in &customers {
            retry_on_conflict(|| self.revise_customer(id, percept, Some(marker))).await?;
        }
        Ok(credit)
    }

    /// It takes no lock, since a turn that waits for the shop must not hold up the queue. The version decides.
    async fn tell(&self, id: &SessionId, job: &Deliver, given: &Credit) -> Result<(Option<CustomerId>, Credit), Error> {
        let Some(mut session) = SessionTransaction::load(&self.shared, id, None).await? else {
            return Ok(Default::default());
        };
        let Deliver { percept, marker, .. } = job;
        let has_left = session.record.departure.as_ref().is_some_and(|left| percept.observed_at <= left.at);
        let customer = session.record.customer.clone().filter(|_| !has_left);
        if !is_new(&mut session.record.seen, Some(marker)) {
            let known = session.record.credits.iter().find(|(known, _)| known == marker);
            return Ok((customer, known.map(|(_, credit)| credit.clone()).unwrap_or_default()));
        }
        let SessionEvent::Ordered { lines } = &percept.content else {
            if !has_left {
                self.perceive(Perceive { session, stimulus: Stimulus::Percept(percept.clone()) }).await?;
            }
            return Ok((customer, Credit::default()));
        };
        let placed_by = after(percept.observed_at, self.shared.deps.policy.beliefs.max_clock_skew);
        if placed_by < session.record.opened_at {
            return Ok((customer, Credit::default()));
        }
        let credited =
            |line: &OrderLine| OrderLine { is_credited: given.achieving.contains(&line.sku), ..line.clone() };
        let lines = lines.iter().map(credited).collect_vec();
        let credit = if has_left {
            credit_departure(&mut session, &lines, placed_by, given)
        } else {
            credit(&mut session, &lines, placed_by, given)
        };
        let credits = &mut session.record.credits;
        credits.push((marker.clone(), credit.clone()));
        credits.drain(..credits.len().saturating_sub(MARKERS_KEPT));
        if has_left {
            return session.commit().await.map(|()| (None, credit));
        }
        if !self.shared.deps.shop.has_carts() {
            let mut cart = session.kept_cart()?;
            lines.iter().for_each(|line| cart.take_out(&line.sku, line.quantity));
            session.keep_cart(&cart);
        }
        if session.record.owner().is_none() {
            session.record.buyer.clone_from(&job.who.customer);
        }
        let percept = Percept::new(percept.source.clone(), percept.observed_at, SessionEvent::Ordered { lines });
        self.perceive(Perceive { session, stimulus: Stimulus::Percept(percept.into()) }).await?;
        Ok((customer, credit))
    }

    async fn revise_customer(
        &self,
        id: &CustomerId,
        percept: &Percept<SessionEvent>,
        marker: Option<&str>,
    ) -> Result<(), Error> {
        let ((mut record, version), now) = (customer::load(&self.shared, id).await?, Utc::now());
        let erased_at = record.erased_at.max(record.notes_erased_at.filter(|_| customer::is_note(percept)));
        let erased_at = erased_at.max(record.views_erased_at.filter(|_| views::is_view(percept)));
        if erased_at.is_some_and(|erased_at| percept.observed_at <= erased_at) || !is_new(&mut record.seen, marker) {
            return Ok(());
        }
        let checkpoint = record.entries.is_multiple_of(customer::CHECKPOINT_EVERY).then(|| record.beliefs.clone());
        let verdict = Arc::make_mut(&mut record.beliefs).revise(percept, now);
        record.entries += 1;
        let entry = CustomerEntry { checkpoint, now, percept: percept.clone(), verdict };
        customer::commit(&self.shared, id, &record, version, vec![customer::append(id, &entry)]).await?;
        self.shared.counters.lock().count("customer", verdict);
        Ok(())
    }
}

/// What was shown counts also after its purchase has ended.
fn credit(session: &mut SessionTransaction, lines: &[OrderLine], placed_by: Time, given: &Credit) -> Credit {
    let assisted = session.record.shown.use_up(lines, &session.shop, placed_by);
    if given.lacks_any(&assisted) {
        // She may have filled the cart in the storefront, where the chat does not see it.
        session.count_cart(Utc::now());
        session.digest.has_order = true;
    }
    let is_achieving = |line: &&OrderLine| session.record.state.agenda.open().any(|it| it.plan.is_met_by(line));
    Credit { assisted, achieving: lines.iter().filter(is_achieving).map(|line| line.sku.clone()).collect() }
}

/// The order of the customer who has left. Shopware can log a guest out right after it.
fn credit_departure(session: &mut SessionTransaction, lines: &[OrderLine], placed_by: Time, given: &Credit) -> Credit {
    let Some(departure) = &mut session.record.departure else { return Credit::default() };
    let mut credit =
        Credit { assisted: departure.shown.use_up(lines, &session.shop, placed_by), achieving: Vec::new() };
    if given.lacks_any(&credit.assisted) && !std::mem::replace(&mut departure.has_cart, true) {
        session.writes.push(kpi::count_cart(Utc::now()));
    }
    if departure.purchases > 0 && lines.iter().any(|line| !line.is_credited) {
        session.writes.extend(kpi::recount_as_ordered(std::mem::take(&mut departure.purchases), departure.at));
        credit.achieving = lines.iter().map(|line| line.sku.clone()).collect();
    }
    credit
}

fn is_new(seen: &mut Vec<String>, marker: Option<&str>) -> bool {
    let Some(marker) = marker else { return true };
    let is_new = !seen.iter().any(|known| known == marker);
    seen.extend(is_new.then(|| marker.to_owned()));
    seen.drain(..seen.len().saturating_sub(MARKERS_KEPT));
    is_new
}
