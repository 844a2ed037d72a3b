//! The purchase intention and its life cycle.

use serde::{Deserialize, Serialize};

use super::turn::Deliberation;
use crate::advice::Facet;
use crate::command::Showing;
use crate::desire::Progress;
use crate::id::{Category, IntentionId, ProductId};
use crate::intention::{Intention, Kind, Plan, Proposal, Reason, Status};
use crate::need::Need;
use crate::offer::Offer;
use crate::percept::OrderLine;
use crate::time::after;

const MAX_OPEN: usize = 8;
const MAX_INTENTIONS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Purchase {
    pub need: Need,
    pub progress: Progress,
    /// The latest list, as it was quoted.
    pub shown: Vec<Showing>,
    /// What went into the cart for it.
    pub chosen: Option<Showing>,
    /// The questions by which it has narrowed the search.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub asked: Vec<Facet>,
    /// Shown since the need last changed, so that "more" brings others.
    pub(super) seen: Vec<ProductId>,
    pub(super) disliked: Vec<ProductId>,
    /// The other kind of product that the shopper keeps asking about, and how often.
    pub(super) drift: Option<(Category, u32)>,
}

/// The need as it was believed at the commitment, and the turn that stated it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grounds {
    pub need: Need,
    pub turn: u64,
}

impl Plan for Purchase {
    const KIND: Kind = Kind::Purchase;
    type Grounds = Grounds;
}

impl Purchase {
    pub(super) fn covers(&self, offer: &Offer) -> bool {
        self.need.kinds.contains(&offer.category) || self.shows(&offer.id)
    }

    pub fn is_met_by(&self, line: &OrderLine) -> bool {
        line.category.as_ref().is_some_and(|category| self.need.kinds.contains(category))
            || self.chosen.iter().chain(&self.shown).any(|showing| showing.sku.as_ref() == Some(&line.sku))
    }

    pub(super) fn shows(&self, product: &ProductId) -> bool {
        self.shown.iter().any(|showing| showing.product == *product)
    }

    pub(super) fn is_in_cart(&self) -> bool {
        self.progress == Progress::InCart
    }
}

impl Deliberation<'_> {
    pub(super) fn purchase(&self, id: &IntentionId) -> Option<&Purchase> {
        self.agenda.open().find(|intention| intention.id == *id).map(|intention| &intention.plan)
    }

    pub(super) fn purchase_mut(&mut self, id: &IntentionId) -> Option<&mut Purchase> {
        let found = self.agenda.intentions.iter_mut().find(|intention| intention.id == *id && intention.is_open());
        found.map(|intention| &mut intention.plan)
    }

    pub(super) fn active_id(&self) -> Option<IntentionId> {
        self.agenda.active().map(|intention| intention.id.clone())
    }

    /// The active purchase if it passes the test, else the most recent open one that does.
    pub(super) fn find_purchase(&self, test: impl Fn(&Purchase) -> bool) -> Option<IntentionId> {
        let mut candidates = self.agenda.active().into_iter().chain(self.agenda.open());
        candidates.find(|intention| test(&intention.plan)).map(|intention| intention.id.clone())
    }

    /// The purchase that "cheaper" or "in blue" is about: the active one, unless it only waits for the order.
    pub(super) fn current_id(&self) -> Option<IntentionId> {
        let is_choosing = self.agenda.active().is_some_and(|active| !active.plan.is_in_cart());
        let listed = self.agenda.screen.first().filter(|_| !is_choosing);
        listed.and_then(|product| self.find_purchase(|plan| plan.shows(product))).or_else(|| self.active_id())
    }

    pub(super) fn propose(&mut self, need: Need) -> IntentionId {
        self.make_room();
        self.agenda.proposed += 1;
        let inputs = self.inputs;
        let proposal = Proposal {
            seed: format!("{} {}", inputs.session, self.agenda.proposed),
            subject: need.label(),
            grounds: Grounds { need: need.clone(), turn: inputs.beliefs.turn_count() },
            plan: Purchase {
                need,
                progress: Progress::Searching,
                shown: Vec::new(),
                chosen: None,
                asked: Vec::new(),
                seen: Vec::new(),
                disliked: Vec::new(),
                drift: None,
            },
            commitment: inputs.policy.chat.commitment,
            deadline: after(inputs.now, inputs.policy.chat.purchase_deadline),
            reason: Reason::StatedNeed,
        };
        let intention = Intention::propose(proposal, inputs.now, &mut self.status_changes);
        let id = intention.id.clone();
        self.agenda.intentions.push(intention);
        id
    }

    /// A purchase that began with a question is called after the answer.
    pub(super) fn rename(&mut self, id: &IntentionId) {
        let found = self.agenda.intentions.iter_mut().find(|known| known.id == *id && !known.plan.asked.is_empty());
        if let Some(intention) = found.filter(|intention| intention.committed_on.need.is_any_kind) {
            intention.subject = intention.plan.need.label();
        }
    }

    fn make_room(&mut self) {
        if self.agenda.open().count() >= MAX_OPEN {
            // One that has nothing in the cart is the smaller loss.
            let waiting = self.agenda.intentions.iter().filter(|known| known.is_open() && !known.is_active());
            if let Some(id) = waiting.min_by_key(|known| known.plan.is_in_cart()).map(|known| known.id.clone()) {
                self.turn(&id, Status::Abandoned, Reason::TooManyOpen);
            }
        }
        if self.agenda.intentions.len() >= MAX_INTENTIONS
            && let Some(oldest) = self.agenda.intentions.iter().position(|known| !known.is_open())
        {
            self.agenda.intentions.remove(oldest);
        }
    }

    pub(super) fn turn(&mut self, id: &IntentionId, status: Status, reason: Reason) {
        let Some(intention) = self.agenda.intentions.iter_mut().find(|known| known.id == *id) else { return };
        intention.turn(status, reason, self.inputs.now, &mut self.status_changes);
        if !intention.is_open() {
            (intention.plan.seen, intention.plan.disliked) = (Vec::new(), Vec::new());
        }
    }

    /// Makes this the one active purchase.
    pub(super) fn activate(&mut self, id: &IntentionId) {
        let Some(position) = self.agenda.intentions.iter().position(|known| known.id == *id && known.is_open()) else {
            return;
        };
        if let Some(other) = self.active_id().filter(|other| other != id) {
            self.suspend(&other);
        }
        let mut intention = self.agenda.intentions.remove(position);
        let reason = if intention.status() == Status::Proposed { Reason::StatedNeed } else { Reason::Resumed };
        intention.turn(Status::Active, reason, self.inputs.now, &mut self.status_changes);
        self.agenda.intentions.push(intention);
    }

    pub(super) fn suspend(&mut self, id: &IntentionId) {
        let is_in_cart = self.purchase(id).is_some_and(Purchase::is_in_cart);
        self.turn(id, Status::Suspended, if is_in_cart { Reason::AwaitingOrder } else { Reason::SecondNeed });
    }

    /// Takes up a need without displacing the active purchase.
    pub(super) fn queue(&mut self, need: Need) -> IntentionId {
        let is_busy = self.agenda.active().is_some();
        let id = self.propose(need);
        self.turn(&id, Status::Active, Reason::StatedNeed);
        if is_busy {
            self.turn(&id, Status::Suspended, Reason::SecondNeed);
        }
        id
    }

    /// The purchase to return to: one that is still to be decided comes before one that is in the cart.
    pub(super) fn waiting_id(&self) -> Option<IntentionId> {
        let waiting = self.agenda.open().filter(|intention| !intention.is_active());
        waiting.min_by_key(|intention| intention.plan.is_in_cart()).map(|intention| intention.id.clone())
    }

    pub(super) fn resume_if_idle(&mut self) {
        if self.agenda.active().is_none()
            && let Some(id) = self.waiting_id()
        {
            self.activate(&id);
            self.agenda.work.is_aside = true;
        }
    }

    pub(super) fn end_all(&mut self, test: impl Fn(&Intention<Purchase>) -> bool, status: Status, reason: Reason) {
        let ids: Vec<_> = self.agenda.open().filter(|known| test(known)).map(|known| known.id.clone()).collect();
        for id in ids {
            self.turn(&id, status, reason);
        }
    }

    pub(super) fn expire(&mut self) {
        let now = self.inputs.now;
        self.end_all(|intention| intention.deadline <= now, Status::Expired, Reason::Deadline);
    }

    /// A shopper who is still talking has not left.
    pub(super) fn extend_deadlines(&mut self) {
        let deadline = after(self.inputs.now, self.inputs.policy.chat.purchase_deadline);
        for intention in self.agenda.intentions.iter_mut().filter(|intention| intention.is_open()) {
            intention.deadline = deadline;
        }
    }

    pub(super) fn achieve(&mut self, lines: &[OrderLine]) {
        let is_new = |line: &&OrderLine| !line.is_credited;
        self.end_all(
            |it| lines.iter().filter(is_new).any(|line| it.plan.is_met_by(line)),
            Status::Achieved,
            Reason::Ordered,
        );
        self.end_all(
            |it| lines.iter().any(|line| it.plan.is_met_by(line)),
            Status::Abandoned,
            Reason::OrderedElsewhere,
        );
        self.agenda.undo.clear();
        self.agenda.lines.clear();
        self.agenda.discounts.clear();
        self.agenda.question = None;
        self.resume_if_idle();
    }
}
