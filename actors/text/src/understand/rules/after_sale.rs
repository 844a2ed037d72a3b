//! Which messages about the shop's service ask for an order's status, and which only staff can settle.

use faden_bdi::act::Act;
use faden_bdi::request::{Details, Matter};
use faden_classifier::kind::{Kind, Kinds};

use super::Reader;
use super::advice::holds;
use super::clause::Clause;
use super::kind::{LIKELY, POSSIBLE, SERVICE, SURE};
use crate::language::cue::Cue;
use crate::understand::figures::order_number;

const FOR_STAFF: [Kind; 3] = [Kind::OrderChange, Kind::Return, Kind::Complaint];

impl Reader<'_> {
    pub(super) fn after_sale(&self, mut acts: Vec<Act>, said: &[Clause], text: &str) -> Vec<Act> {
        let is_service = |act: &Act| matches!(act, Act::Service { .. } | Act::Contact | Act::Delivery { .. });
        if !acts.iter().any(|act| is_service(act) || *act == Act::Human) {
            return acts;
        }
        let has_number = order_number(text, self.scene).is_some();
        if let Some(matter) = self.matter(said, has_number).filter(|_| self.context.can_hand_over) {
            acts.retain(|act| !matches!(act, Act::Delivery { .. }));
            acts.push(Act::Request { details: Details { matter, ..Details::default() } });
        } else if self.context.is_connected && self.asks_for_status(has_number) {
            let is_own = |entry: &String| !["shipping", "order_status"].contains(&entry.as_str());
            acts.retain(|act| !is_service(act) || matches!(act, Act::Service { entry: Some(it) } if is_own(it)));
            let entry = self.context.faq.covers("order_status").then(|| "order_status".to_owned());
            acts.insert(0, Act::OrderStatus { number: None, entry });
        }
        acts
    }

    fn asks_for_status(&self, has_number: bool) -> bool {
        match self.kinds.likeliest(&SERVICE) {
            Some(Kind::OrderStatus) => self.kinds.share(&[Kind::OrderStatus]) >= POSSIBLE,
            Some(Kind::Shipping | Kind::Payment) => has_number,
            _ => false,
        }
    }

    fn matter(&self, said: &[Clause], has_number: bool) -> Option<Matter> {
        let is_surely =
            |kinds: &&Kinds| kinds.share(&FOR_STAFF) >= SURE && self.kinds.share(&FOR_STAFF) >= POSSIBLE / 2.0;
        let whole = Some(&self.kinds).filter(|kinds| kinds.share(&FOR_STAFF) >= LIKELY);
        let kind = whole.or_else(|| said.iter().map(|clause| &clause.kinds).find(is_surely))?.likeliest(&FOR_STAFF)?;
        let has = |cues: &[Cue]| said.iter().any(|clause| clause.any(cues));
        let has_nothing_yet = holds(said, &self.matcher.language.not_ordered);
        let is_owned = has(&[Cue::Bought, Cue::Past]) || holds(said, &self.matcher.language.received);
        let is_real = has_number || (is_owned && !has_nothing_yet);
        let is_supposed = (has(&[Cue::If]) || has_nothing_yet) && !is_real;
        match kind {
            Kind::Complaint if !is_supposed => Some(Matter::Complaint),
            Kind::OrderChange if !is_supposed => Some(Matter::OrderChange),
            // Most who speak of returns ask for the terms, before they buy.
            Kind::Return => {
                let is_told = |it: &Clause| {
                    (!it.is_question || it.has(Cue::Polite)) && it.any(&[Cue::Speaker, Cue::Want, Cue::Please])
                };
                (is_real || (!is_supposed && said.iter().any(is_told))).then_some(Matter::Return)
            }
            _ => None,
        }
    }
}
