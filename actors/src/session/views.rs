//! Forgetting which products a shopper has looked at.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::{Verdict, Why};
use faden_bdi::percept::{Percept, SessionEvent};
use faden_bdi::step::session::SessionState;

use super::customer;
use super::transaction::SessionTransaction;
use crate::Error;
use crate::ports::store::Write;
use crate::shared::Shared;
use crate::store::record::encode;
use crate::store::{journal, keys};

pub(crate) fn is_view(percept: &Percept<SessionEvent>) -> bool {
    matches!(percept.content, SessionEvent::Viewed { .. })
}

pub(crate) async fn forget(shared: &Shared, mut session: SessionTransaction) -> Result<(), Error> {
    let strip = |state: &mut SessionState| state.beliefs = state.beliefs.without_views().into();
    let log = keys::session_journal(&session.id);
    session.writes.push(Write::Delete { key: log.clone() });
    for (id, mut entry) in journal::of_session(shared.store().as_ref(), &session.id).await? {
        entry.checkpoint.iter_mut().for_each(strip);
        // The step stays, since a purchase may have expired in it.
        for step in entry.steps.iter_mut().filter(|step| is_view(&step.percept)) {
            step.percept = Arc::new(Percept::new("shopper", step.now, SessionEvent::Due));
            (step.verdict, step.offers) = (Verdict::Unchanged(Why::NoClaim), Arc::default());
        }
        let fields = vec![(journal::RECORD, encode(&entry))];
        session.writes.push(Write::Append { log: log.clone(), id: Some(id), fields, keep: None });
    }
    strip(&mut session.record.state);
    // First, since the browser asks again only until the session has answered.
    if let Some(id) = &session.record.customer {
        let note = |record: &mut customer::Customer| record.views_erased_at = Some(Utc::now());
        customer::forget(shared, id, CustomerBeliefs::without_views, is_view, note).await?;
    }
    session.commit().await
}
