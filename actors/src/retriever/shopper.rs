//! Letting a caller into a session, and following the shop's word on who they are.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::intention::{Reason, Status};
use faden_bdi::step::session::SessionState;

use super::Retriever;
use crate::messages::ReadShopper;
use crate::ports::shop::{Identity, ShopError, Shopper};
use crate::ports::store::Write;
use crate::session::digest::Digest;
use crate::session::transaction::{Request, SessionTransaction, unlist};
use crate::session::{Departure, ID_BYTES, Session, customer};
use crate::settings::Way;
use crate::shared::Shared;
use crate::store::journal::SessionEntry;
use crate::store::{keys, kpi};
use crate::{Error, random_hex};

impl Retriever {
    pub(super) async fn read_shopper(
        &self,
        ReadShopper { caller, message }: ReadShopper,
    ) -> Result<SessionTransaction, Error> {
        let loaded = SessionTransaction::load(&self.shared, &caller.session, message.as_deref()).await?;
        let mut session = loaded.filter(|session| session.record.opens_with(&caller.token)).ok_or(Error::WrongToken)?;
        let (shop, shopper) =
            (&self.shared.deps.shop, Arc::new(Shopper { session: caller.session, pass: caller.pass }));
        let context = shop.shopper_context(&shopper).await;
        self.monitor().report("carts", context.as_ref().err().and_then(ShopError::as_outage));
        // Leaving the cart's token out must not be a way around a logout.
        if session.record.is_proven && matches!(context, Err(ShopError::Refused(_))) {
            (session.record, session.is_scratch, session.answer) = (session.record.blank(), true, None);
        }
        let context = context.ok();
        let identity = context.as_ref().map_or(&Identity::Unknown, |context| &context.identity);
        let is_in_doubt = session.record.is_proven && *identity == Identity::Unknown;
        if follow(&self.shared, &mut session, identity).await? {
            session.answer = None;
        }
        let customer = match session.record.customer.as_ref().filter(|_| !is_in_doubt) {
            Some(id) => Some(customer::load(&self.shared, id).await?.0.beliefs),
            None => None,
        };
        let can_quote = context.is_some() && shopper.pass.is_some();
        let cart = if shop.has_carts() {
            context.map(|context| context.cart.named_by(&session.shop))
        } else {
            Some(session.kept_cart()?)
        };
        session.request = Some(Request { message, shopper, cart, customer, can_quote, is_in_doubt });
        Ok(session)
    }
}

/// Returns whether the conversation was wiped.
async fn follow(shared: &Arc<Shared>, session: &mut SessionTransaction, identity: &Identity) -> Result<bool, Error> {
    let present = match identity {
        Identity::Customer(id) => Some(id),
        Identity::Anonymous if session.record.is_proven => None,
        Identity::Anonymous | Identity::Unknown => return Ok(false),
    };
    if present == session.record.customer.as_ref() && session.record.is_proven {
        return Ok(false);
    }
    let has_left = session.record.customer.as_ref().is_some_and(|known| Some(known) != present);
    if has_left {
        keep_requests(shared, session).await?;
        wipe(session);
    }
    if let Some(buyer) = session.record.buyer.take().filter(|buyer| Some(buyer) != present) {
        session.writes.push(Write::unmark(&keys::customer_sessions(&buyer), session.id.as_str()));
    }
    (session.record.customer, session.record.is_proven) = (present.cloned(), present.is_some());
    session.commit().await?;
    Ok(has_left)
}

/// A logout must not lose a request. It moves to a session of the customer's own, which no browser can open.
async fn keep_requests(shared: &Arc<Shared>, session: &mut SessionTransaction) -> Result<(), Error> {
    let Session { locale, customer, opened_at, state, .. } = &session.record;
    if state.agenda.requests().is_empty() {
        return Ok(());
    }
    let mut record = Session::new(&random_hex(ID_BYTES), locale, customer.clone(), *opened_at);
    record.state = SessionState { beliefs: state.beliefs.clone(), agenda: state.agenda.with_requests_alone().into() };
    let mut kept = SessionTransaction::new(shared, random_hex(ID_BYTES).into(), record);
    for key in Way::ALL.map(keys::notices) {
        let waiting = shared.store().field(&key, session.id.as_str()).await?;
        kept.writes.extend(waiting.map(|stamp| Write::set(&key, kept.id.as_str(), stamp)));
    }
    session.writes.extend(kept.writes_for(&SessionEntry::default()));
    Ok(())
}

/// Whoever uses this browser next must find nothing of the customer who has left.
fn wipe(session: &mut SessionTransaction) {
    let (record, now) = (&session.record, Utc::now());
    let purchases = record.state.agenda.intentions().iter().filter(|intention| intention.is_open()).count() as u32;
    session.writes.extend((0..purchases).filter_map(|_| kpi::count_end(Status::Abandoned, Reason::LoggedOut, now)));
    let traces = keys::replies(&session.id).into_iter().chain([keys::session_journal(&session.id)]);
    session.writes.extend(traces.map(|key| Write::Delete { key }));
    session
        .writes
        .extend(record.customer.iter().map(|id| Write::unmark(&keys::customer_sessions(id), session.id.as_str())));
    session.writes.extend(unlist(&session.id));
    session.writes.push(Write::Unset { key: keys::session(&session.id), fields: vec![keys::DIGEST.into()] });
    let departure =
        Some(Departure { at: now, purchases, shown: record.shown.clone(), has_cart: session.digest.has_cart });
    (session.record, session.digest) = (record.blank(), Digest::default());
    (session.record.epoch, session.record.departure) = (session.record.epoch + 1, departure);
}
