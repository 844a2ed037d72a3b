//! Letting a caller into a session, and following the shop's word on who they are.

use std::sync::Arc;

use chrono::Utc;
use faden_bdi::belief::session::Cart;
use faden_bdi::intention::{Reason, Status};

use super::draft::Draft;
use super::{Caller, Departure, Session, customer};
use crate::retriever::ReadVisit;
use crate::shop::{Identity, ShopError, Shopper};
use crate::store::{Bytes, Write, keys, kpi};
use crate::{Agent, Error};

/// A session with its shopper present.
pub(super) struct Presence {
    pub draft: Draft,
    pub shopper: Arc<Shopper>,
    /// As last read. `None` while the shop is out of reach.
    pub cart: Option<Cart>,
    /// The stored reply to the caller's message.
    pub reply: Option<Bytes>,
    /// The shop could not say whether the customer is still logged in.
    pub is_in_doubt: bool,
}

impl Presence {
    pub async fn enter(agent: &Agent, caller: &Caller, message: Option<&str>) -> Result<Self, Error> {
        let loaded = Draft::load(agent, &caller.session, message).await?;
        let (mut draft, mut reply) =
            loaded.filter(|(draft, _)| draft.session.opens_with(&caller.token)).ok_or(Error::WrongToken)?;
        let shopper = Arc::new(Shopper { session: caller.session.clone(), pass: caller.pass.clone() });
        let visit = agent.retriever.ask(ReadVisit(shopper.clone())).await?;
        // Leaving the cart's token out must not be a way around a logout.
        if draft.session.is_proven && matches!(visit, Err(ShopError::Refused(_))) {
            (draft.session, draft.is_scratch, reply) = (blank(&draft.session), true, None);
        }
        let visit = visit.ok();
        let identity = visit.as_ref().map_or(&Identity::Unknown, |visit| &visit.identity);
        let is_in_doubt = draft.session.is_proven && *identity == Identity::Unknown;
        if follow(&mut draft, identity).await? {
            reply = None;
        }
        if let Some(id) = draft.session.customer.as_ref().filter(|_| !is_in_doubt) {
            draft.customer = Some(customer::load(agent, id).await?.0.beliefs);
        }
        draft.quoting = (visit.is_some() && shopper.pass.is_some()).then(|| shopper.clone());
        let cart = if agent.parts.shop.has_carts() { visit.map(|visit| visit.cart) } else { Some(draft.kept_cart()?) };
        Ok(Self { draft, shopper, cart, reply, is_in_doubt })
    }
}

/// Returns whether the conversation was wiped.
async fn follow(draft: &mut Draft, identity: &Identity) -> Result<bool, Error> {
    let present = match identity {
        Identity::Customer(id) => Some(id),
        Identity::Anonymous if draft.session.is_proven => None,
        Identity::Anonymous | Identity::Unknown => return Ok(false),
    };
    if present == draft.session.customer.as_ref() && draft.session.is_proven {
        return Ok(false);
    }
    let has_left = draft.session.customer.as_ref().is_some_and(|known| Some(known) != present);
    if has_left {
        wipe(draft);
    }
    (draft.session.customer, draft.session.is_proven) = (present.cloned(), present.is_some());
    draft.commit().await?;
    Ok(has_left)
}

/// Whoever uses this browser next must find nothing of the customer who has left.
fn wipe(draft: &mut Draft) {
    let (session, now) = (&draft.session, Utc::now());
    let purchases = session.mind.agenda.intentions().iter().filter(|intention| intention.is_open()).count() as u32;
    draft.writes.extend((0..purchases).filter_map(|_| kpi::count_end(Status::Abandoned, Reason::LoggedOut, now)));
    let traces = keys::replies(&draft.id).into_iter().chain([keys::session_journal(&draft.id)]);
    draft.writes.extend(traces.map(|key| Write::Delete { key }));
    draft
        .writes
        .extend(session.customer.iter().map(|id| Write::unmark(&keys::customer_sessions(id), draft.id.as_str())));
    let departure = Some(Departure { at: now, purchases });
    draft.session = Session { epoch: session.epoch + 1, departure, ..blank(session) };
}

fn blank(session: &Session) -> Session {
    Session {
        mind: Default::default(),
        quotes: Arc::default(),
        unnoted_since: None,
        unfinished: None,
        entries: 0,
        ..session.clone()
    }
}
